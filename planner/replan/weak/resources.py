"""Resources: numbers of which more, or less, is never worse, and those that run out."""

from collections.abc import Iterable

import attrs

from planner.factored.ground import GroundAction, GroundTask, Outcome
from planner.factored.relaxation.relevance import behind, leanings, results_of, supports_of
from planner.replan.space import SearchSpace


def better_ways(space: SearchSpace) -> dict[int, int]:
    """For each resource, 1 if more is better, -1 if less is, and 0 if it makes no difference.

    Each condition asks for the moves that may make it true, and a move for those that may add to
    it. Where a number is asked to move only one way, a state that is further that way can copy
    each step of another, and stay ahead.
    """
    ground, supports = space.ground, supports_of(space.ground)
    asked = list(ground.goal)
    for action in ground.actions:
        space.limits.check()
        if not space.useful[action.index]:
            continue
        asked += [x for x in action.precondition if not _only_tops_up(ground, action, x)]
        for outcome in action.outcomes:
            for effect in outcome.conditional:
                asked += [*effect.condition, *[literal ^ 1 for literal in effect.condition]]
            for number, amount, _ in outcome.all_assignments():
                rising = leanings(amount)
                supports.setdefault(~(2 * number), []).extend(rising)
                supports.setdefault(~(2 * number + 1), []).extend([x ^ 1 for x in rising])
    moves = behind(asked, supports)
    return {
        number: (~(2 * number) in moves) - (~(2 * number + 1) in moves)
        for number in range(len(ground.numbers))
        if not moves.issuperset([~(2 * number), ~(2 * number + 1)])
    }


def _only_tops_up(ground: GroundTask, action: GroundAction, guard: int) -> bool:
    """Whether all that the action does is to bring a number as far as where this guard fails.

    A state that fails the guard is then no worse off without it, as with "charge unless full".
    """
    if not _bounds_one_number(ground, guard):
        return False
    (constant, ((number, weight),)), strict = ground.comparisons[guard >> 1]
    assert isinstance(number, int)
    if strict or weight != 1 or ground.numbers[number].denominator != 1:
        return False
    way, edge = (1, -constant) if guard & 1 else (-1, -constant - 1)
    for outcome in action.outcomes:
        if outcome.adds or outcome.deletes or outcome.conditional or len(outcome.assignments) > 1:
            return False
        for changed, (amount, terms), relative in outcome.assignments:
            if changed != number or terms or way * amount > (1 if relative else way * edge):
                return False
    return True


def burned_by(
    actions: Iterable[GroundAction], ways: dict[int, int]
) -> tuple[dict[int, int], dict[int, float]]:
    """The `ways` of the resources that fixed amounts are taken from, and each action's most."""
    resources: dict[int, int] = {}
    burned: dict[int, float] = {}
    for action in actions if ways else ():
        for outcome in action.outcomes:
            total = 0.0
            for number, (amount, terms), relative in outcome.assignments:
                if relative and not terms and (loss := -amount * ways.get(number, 0)) > 0:
                    resources[number], total = ways[number], total + loss
            if total > burned.get(action.index, 0):
                burned[action.index] = total
    return resources, burned


def with_worst_luck(space: SearchSpace) -> GroundTask | None:
    """The task in which each action always has an outcome that it can have only so often, if any.

    Such an outcome uses up what the action needs, and what no action gives back. A fair world may
    choose it every time, so a state that has no way to the goal in this task has no sure plan.
    """
    ground, supports = space.ground, supports_of(space.ground)
    useful = [action for action in ground.actions if space.useful[action.index]]
    outcomes = [outcome for action in useful for outcome in action.outcomes]
    made = {x for each in outcomes for change in each.changes() for x in results_of(change)}
    actions, is_changed = list(ground.actions), False
    for action in useful:
        space.limits.check()
        bounding = [x for x in action.precondition if _bounds_one_number(ground, x)]
        final = {supports[x ^ 1][0] for x in bounding if supports[x][0] not in made}
        finite = [outcome for outcome in action.outcomes if final & _shifts(outcome)]
        if finite and len(action.outcomes) > 1:
            worst = min(finite, key=lambda each: sum(space.relevant[x] for x in results_of(each)))
            actions[action.index], is_changed = attrs.evolve(action, outcomes=(worst,)), True
    return attrs.evolve(ground, actions=tuple(actions)) if is_changed else None


def _bounds_one_number(ground: GroundTask, literal: int) -> bool:
    comparison = ground.comparisons.get(literal >> 1)
    return bool(comparison and len(comparison[0].terms) == 1 and comparison[0].is_linear)


def _shifts(outcome: Outcome) -> set[int]:
    """The moves that the outcome is sure to make, each by a fixed amount."""
    return {
        ~(2 * number + (amount < 0))
        for number, (amount, terms), relative in outcome.assignments
        if relative and amount and not terms
    }
