"""Drops the memory of a plan whose choices do not depend on it."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import attrs

from planner.checking.coverage import Nearby, boxes_of, proved_choices
from planner.factored.derived import conjunction
from planner.plans.policies.memory import Remembering
from planner.plans.policies.policy import Policy
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP, GOAL, Branch, Step, unfold
from planner.support.errors import LimitReached, StateNotCovered

MOST_UNFOLDED = 5000  # states; rules that reach more keep their memory
MOST_COMPARED = 200_000  # pairs of boxes

Boxes = dict[int, list[tuple[Any, list[Any]]]]  # as in a `Proof`


class Forgetful(Remembering):
    """The same plan, which acts by a `table` for the original's states, and its `boxes`."""

    def __init__(self, policy: Remembering, table: StepTable, boxes: Boxes) -> None:
        super().__init__(policy.problem, policy.inner, policy.memory)
        self.table, self.boxes, self.remembers = table, boxes, False

    def action(self, state: Any) -> Any:
        return self.problem.given_action(self.table.action(self.state_of(state)))


def forgetful(policy: Policy, guarantee: str) -> Forgetful | None:
    """The policy without its memory, acting only where it is proved; or None if it needs that."""
    if not isinstance(policy, Remembering) or not policy.remembers or policy.problem is None:
        return None
    if policy.objective == "reward":
        return None
    if not isinstance(steps := policy.inner, StepTable):
        try:
            steps = StepTable(
                steps.problem, unfold(steps.problem, steps.action, most=MOST_UNFOLDED)
            )
        except (LimitReached, StateNotCovered):
            return None
    if (choices := _choices(policy, steps)) is None:
        return None
    proved = proved_choices(steps.problem, steps.columns, guarantee)
    if proved != steps.actions:
        return None
    boxes = _projected(policy, boxes_of(steps, guarantee, proved)) if steps.task else {}
    if boxes is None:
        return None
    table = StepTable(_with_invariants(policy.problem), _steps(policy, steps, choices))
    table.objective, nearby = policy.objective, Nearby(table.problem, boxes.copy)
    return Forgetful(policy, table.within(choices, nearby if boxes else None), boxes)


def _choices(policy: Remembering, steps: StepTable) -> dict[Any, Any] | None:
    """The choice in each of the original's states; or None, if one of them needs two."""
    memory, is_goal = policy.memory, policy.problem.original.is_goal
    choices: dict[Any, Any] = {}
    for whole, action in zip(*steps.columns[:2], strict=False):
        state = memory.own_state(whole)
        own = action if action is GIVE_UP else memory.own_action(action)
        if choices.setdefault(state, own) != own or is_goal(state):
            return None
    return choices


def _steps(policy: Remembering, steps: StepTable, choices: dict[Any, Any]) -> tuple[Step, ...]:
    """Each has the outcomes of all the steps that it stands for."""
    own_state, places = policy.memory.own_state, {x: place for place, x in enumerate(choices)}
    rows: dict[Any, dict[Any, Branch]] = {state: {} for state in choices}
    for step in steps.steps:
        row = rows[own_state(step.state)]
        for whole, cost, _ in step.branches:
            outcome = own_state(whole)
            worst = max(cost, row[outcome].cost) if outcome in row else cost
            row[outcome] = Branch(outcome, worst, places.get(outcome, GOAL))
    return tuple([Step(state, x, (*rows[state].values(),)) for state, x in choices.items()])


def _with_invariants(problem: Any) -> Any:
    """The original. A task's goal also has what must always hold, as its numbers may be off."""
    task = problem.inner.task
    if task is None or not task.ground.numbers:
        return problem.original
    goal = conjunction([task.ground.goal, *problem.invariants()]) or task.ground.goal
    return task._on(attrs.evolve(task.ground, goal=goal))


def _projected(policy: Remembering, boxes: Boxes) -> Boxes | None:
    """The slack without the memory; or None, if numbers that are off would leave a choice open."""
    product, found = policy.inner.problem.ground, Boxes()
    facts, numbers = product.seen_counts
    for bits, own in boxes.items():
        found.setdefault(bits & (1 << facts) - 1, []).extend(
            [(policy.memory.own_action(action), ends[: 2 * numbers]) for action, ends in own]
        )
    if not numbers:
        return {}
    if len(found) == len(boxes) and numbers == len(product.numbers):
        return found  # the facts tell the memory
    mixed = [own for own in found.values() if len({action for action, _ in own}) > 1]
    if sum([len(own) ** 2 for own in mixed]) > 2 * MOST_COMPARED:
        return None
    pairs = (pair for own in mixed for pair in combinations(own, 2))
    return None if any(a[0] != b[0] and _overlap(a[1], b[1]) for a, b in pairs) else found


def _overlap(one: list[Any], other: list[Any]) -> bool:
    def ordered(lows: Iterable[Any], highs: Iterable[Any]) -> bool:
        return all(a is None or b is None or a <= b for a, b in zip(lows, highs, strict=True))

    return ordered(one[::2], other[1::2]) and ordered(other[::2], one[1::2])
