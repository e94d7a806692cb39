"""The steps and branches of an explicit plan, and how to make and measure them."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from planner.dynamics import Dynamics
from planner.model.contract import step_cost
from planner.model.keys import ordered
from planner.model.problem import Problem
from planner.plans.wording import key_text
from planner.support.errors import GaveUp, LimitReached, ModelError
from planner.support.graphs import distances_to
from planner.support.limits import Limits
from planner.support.wording import brief


class _GiveUp:
    """The choice to give up. It has the fields of a ground action, so that a rule can hold it."""

    name, schema, index, precondition, outcomes, draw = "give up", None, -1, (), (), None
    has_fixed_odds = True

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return "GIVE_UP"  # it is known by its identity, which pickling must keep


GOAL = -1  # as a target: the run is over
GIVE_UP: Any = _GiveUp()  # as the action of a rule or a step


class Branch(NamedTuple):
    """One outcome of a step, and the number of the step that follows it (or `GOAL`)."""

    outcome: Any
    cost: float
    target: int


class Step(NamedTuple):
    """One decision point. Where the plan gives up, the action is `GIVE_UP`, with no branch."""

    state: Any
    action: Any
    branches: tuple[Branch, ...]

    @property
    def outcomes(self) -> list[Any]:
        return [branch.outcome for branch in self.branches]


class StepColumns(NamedTuple):
    """The same steps as flat lists or arrays, which are far quicker to make and to read.

    `states` has those of the steps, and then the goal states. The edges of step `n` are those from
    `starts[n]` to `starts[n + 1]`, and each of the `targets` is a place in `states`.
    """

    states: Sequence[Any]
    actions: Sequence[Any]
    starts: Sequence[int]
    targets: Sequence[int]
    costs: Sequence[float]
    chances: Sequence[float] | None = None
    mean_costs: Sequence[float] | None = None

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "StepColumns":
        branches = [branch for step in steps for branch in step.branches]
        goals: dict[Any, int] = {}
        targets = [
            goals.setdefault(outcome, len(steps) + len(goals)) if to == GOAL else to
            for outcome, _, to in branches
        ]
        return cls(
            [*[step.state for step in steps], *goals],
            [step.action for step in steps],
            [0, *accumulate([len(step.branches) for step in steps])],
            targets,
            [branch.cost for branch in branches],
        )

    def steps(self) -> tuple[Step, ...]:
        states, count = self.states, len(self.actions)
        branches = [
            Branch(states[to], whole(cost), to if to < count else GOAL)
            for to, cost in zip(self.targets, self.costs, strict=True)
        ]
        rows = zip(states, self.actions, pairwise(self.starts), strict=False)
        return tuple([Step(state, action, (*branches[a:b],)) for state, action, (a, b) in rows])


def whole(cost: float) -> float:
    """An int in place of a float that is one, since arrays keep all costs as floats."""
    return int(cost) if type(cost) is float and cost.is_integer() and cost < 2**53 else cost


class Bounds(NamedTuple):
    """What the worst run can take until it arrives or gives up: inf if there is a loop."""

    cost: float
    depth: float


UNBOUNDED = Bounds(math.inf, math.inf)


def unfold(
    problem: Problem[Any, Any],
    policy: Callable[[Any], Any],
    limits: Limits | None = None,
    most: float = math.inf,
    dynamics: Dynamics | None = None,
) -> tuple[Step, ...]:
    """A step for each state that the policy reaches, breadth first. `LimitReached` past `most`."""
    states = [] if problem.is_goal(problem.initial) else [problem.initial]
    numbers = dict.fromkeys(states, 0)
    steps, results = [], (dynamics or Dynamics(problem)).results
    for state in states:
        if limits is not None:
            limits.check()
        if len(states) > most:
            raise LimitReached("states")
        try:
            action, branches = policy(state), []
        except GaveUp:
            steps.append(Step(state, GIVE_UP, ()))
            continue
        for outcome in dict.fromkeys(ordered(results(state, action), problem)):
            target = numbers.get(outcome)
            if target is None:
                target = numbers[outcome] = GOAL if problem.is_goal(outcome) else len(states)
                if target != GOAL:
                    states.append(outcome)
            branches.append(Branch(outcome, step_cost(problem, state, action, outcome), target))
        steps.append(Step(state, action, tuple(branches)))
    return tuple(steps)


def numbering(
    first: Any, successors: Callable[[Any], Iterable[Any]], goals: Iterable[Any] = (GOAL,)
) -> tuple[list[Any], dict[Any, int]]:
    """The nodes that the first leads to, breadth first, and their numbers: `GOAL` for a goal."""
    numbers = dict.fromkeys(goals, GOAL)
    order = [] if first in numbers else [first]
    numbers.setdefault(first, 0)
    for node in order:
        for successor in successors(node):
            if successor not in numbers:
                numbers[successor] = len(order)
                order.append(successor)
    return order, numbers


def same_action(problem: Problem[Any, Any], state: Any, action: Any, source: Any) -> list[Any]:
    """In a list of one or none, the problem's action that equals the source's or has its key."""
    offered = list(problem.actions(state))
    if action in offered:
        return [offered[offered.index(action)]]
    key = key_text(action, source)
    return [each for each in offered if key_text(each, problem) == key][:1]


def odds_among(
    odds: Dynamics, state: Any, action: Any, outcomes: Sequence[Any]
) -> list[tuple[float, float]]:
    """The chance and the mean cost of each of the distinct outcomes that `results` gave."""
    found = {o: (p, cost) for o, p, cost in odds.odds(state, action)} if outcomes else {}
    pairs = [found.pop(outcome, (0.0, 0.0)) for outcome in outcomes]
    if found:
        raise ModelError(
            f"chances() for action {brief(action)} in state {brief(state)} gave the outcome "
            f"{brief(next(iter(found)))}, which results() does not list"
        )
    return pairs


def worst_case(steps: Sequence[Step]) -> Bounds:
    """The cost and the length of the worst runs from the first step."""
    figures = worst_cases(steps)
    return UNBOUNDED if figures is None else Bounds(figures[0][0], figures[1][0])


def worst_cases(steps: Sequence[Step]) -> tuple[list[float], list[int]] | None:
    """The worst cost and depth from each step, and last from `GOAL`. None if there is a loop."""
    entries = [0] * (len(steps) + 1)  # the last place is GOAL's
    for step in steps:
        for branch in step.branches:
            entries[branch.target] += 1
    order = [number for number in range(len(steps)) if not entries[number]]
    for number in order:
        for branch in steps[number].branches:
            entries[branch.target] -= 1
            if not entries[branch.target] and branch.target != GOAL:
                order.append(branch.target)
    if len(order) < len(steps):
        return None
    costs: list[float] = [0] * len(entries)
    depths = [0] * len(entries)
    for number in reversed(order):
        for _, cost, target in steps[number].branches:
            costs[number] = max(costs[number], cost + costs[target])
            depths[number] = max(depths[number], 1 + depths[target])
    return costs, depths


def distances(steps: Sequence[Step], ends: Sequence[int] = (GOAL,)) -> list[float]:
    """From each step, the length of the shortest run to one of the ends."""
    edges = [(number, to) for number, step in enumerate(steps) for _, _, to in step.branches]
    distance = distances_to(ends, edges)
    return [distance.get(number, math.inf) for number in range(len(steps))]
