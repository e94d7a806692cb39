"""Resources: numbers of which more, or less, is never worse for reaching the goal."""

from collections.abc import Iterable

from planner.factored.ground import Effect, GroundAction, GroundTask, Outcome
from planner.factored.relaxation.relevance import leanings, supports_of
from planner.replan.space import SearchSpace
from planner.support.graphs import postorder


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
            changes: list[Outcome | Effect] = [outcome, *outcome.conditional]
            for number, amount, _ in [each for change in changes for each in change.assignments]:
                rising = leanings(amount)
                supports.setdefault(~(2 * number), []).extend(rising)
                supports.setdefault(~(2 * number + 1), []).extend([x ^ 1 for x in rising])
    moves = set(postorder(asked, lambda literal: supports.get(literal, ())))
    return {
        number: (~(2 * number) in moves) - (~(2 * number + 1) in moves)
        for number in range(len(ground.numbers))
        if not moves.issuperset([~(2 * number), ~(2 * number + 1)])
    }


def _only_tops_up(ground: GroundTask, action: GroundAction, guard: int) -> bool:
    """Whether all that the action does is to bring a number as far as where this guard fails.

    A state that fails the guard is then no worse off without it, as with "charge unless full".
    """
    comparison = ground.comparisons.get(guard >> 1)
    if comparison is None or comparison.strict or len(comparison.expression.terms) > 1:
        return False
    constant, ((number, weight),) = comparison.expression
    if not isinstance(number, int) or weight != 1 or ground.numbers[number].denominator != 1:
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
    resources, burned = {}, {}
    for action in actions if ways else ():
        for outcome in action.outcomes:
            total = 0.0
            for number, (amount, terms), relative in outcome.assignments:
                if relative and not terms and (loss := -amount * ways.get(number, 0)) > 0:
                    resources[number], total = ways[number], total + loss
            if total > burned.get(action.index, 0):
                burned[action.index] = total
    return resources, burned
