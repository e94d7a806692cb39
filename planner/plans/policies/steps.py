# cython: initializedcheck=False
"""The steps and branches of an explicit plan, and how to make and measure them."""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, cast

from planner.dynamics import Dynamics, Trust
from planner.model.contract import step_cost
from planner.model.keys import ordered
from planner.model.problem import Problem
from planner.plans.wording import key_text
from planner.support.errors import GaveUp, LimitReached, ModelError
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
        states, count, make = self.states, len(self.actions), tuple.__new__
        plain = {cost: whole(cost) for cost in set(self.costs)}
        branches = tuple(
            [
                make(Branch, (states[to], plain[cost], to if to < count else GOAL))
                for to, cost in zip(self.targets, self.costs, strict=True)
            ]
        )
        rows = zip(states, self.actions, self.starts, self.starts[1:], strict=False)
        return tuple([make(Step, (state, action, branches[a:b])) for state, action, a, b in rows])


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
    also: Iterable[Any] = (),
) -> tuple[Step, ...]:
    """A step for each state that the policy reaches, breadth first. `LimitReached` past `most`.

    Those that it reaches from the states in `also`, which are no goals, come after them.
    """
    states = [] if problem.is_goal(problem.initial) else [problem.initial]
    numbers = dict.fromkeys(states, 0)
    steps, priced = [], priced_results(dynamics or Dynamics(problem), problem)
    for state in _with_more(states, numbers, also):
        if limits is not None:
            limits.check()
        if len(states) > most:
            raise LimitReached("states")
        try:
            action, branches = policy(state), []
        except GaveUp:
            steps.append(Step(state, GIVE_UP, ()))
            continue
        for outcome, cost in priced(state, action):
            target = numbers.get(outcome)
            if target is None:
                target = numbers[outcome] = GOAL if problem.is_goal(outcome) else len(states)
                if target != GOAL:
                    states.append(outcome)
            branches.append(tuple.__new__(Branch, (outcome, cost, target)))
        steps.append(tuple.__new__(Step, (state, action, tuple(branches))))
    return tuple(steps)


def _with_more(order: list[Any], numbers: dict[Any, int], more: Iterable[Any]) -> Iterable[Any]:
    """The nodes of a list that grows. Whenever it runs out, the next new one of `more` joins it."""
    if not more:
        return order

    def nodes() -> Iterator[Any]:
        taken = 0
        for node in [*order[:1], *more]:
            if node not in numbers:
                numbers[node] = len(order)
                order.append(node)
            while taken < len(order):
                yield order[taken]
                taken += 1

    return nodes()


def priced_results(dynamics: Dynamics, problem: Any) -> Callable[[Any, Any], list[tuple[Any, Any]]]:
    """What gives the distinct outcomes of a step, each with its cost."""
    if dynamics.task is not None and dynamics.trust >= Trust.COSTS:
        return dynamics.task.transitions.results

    def priced(state: Any, action: Any) -> list[tuple[Any, Any]]:
        outcomes = dict.fromkeys(ordered(dynamics.results(state, action), problem))
        return [(outcome, step_cost(problem, state, action, outcome)) for outcome in outcomes]

    return priced


def numbering(
    first: Any,
    successors: Callable[[Any], Iterable[Any]],
    goals: Iterable[Any] = (GOAL,),
    also: Iterable[Any] = (),
) -> tuple[list[Any], dict[Any, int]]:
    """The nodes that the first leads to, breadth first, and their numbers: `GOAL` for a goal."""
    numbers = dict.fromkeys(goals, GOAL)
    order = [] if first in numbers else [first]
    numbers.setdefault(first, 0)
    for node in _with_more(order, numbers, also):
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


class Edges:
    """A graph in flat arrays, laid out as in `StepColumns`. Its nodes from `count` on are goals."""

    def __init__(self, starts: Sequence[int], targets: Sequence[int], size: int) -> None:
        self.size, self.count = size, len(starts) - 1
        # Each array has a spare place, since a view of an empty one cannot be made.
        self._starts = array("i", starts) + array("i", [len(targets)]) * (size - self.count)
        self._targets = array("i", targets) + array("i", [0])
        self._reverse()

    def _reverse(self) -> None:
        self._first_source = array("i", [0]) * (self.size + 2)
        self._sources = array("i", [0]) * len(self._targets)
        for edge in range(self._starts[self.count]):
            self._first_source[self._targets[edge] + 1] += 1
        for node in range(self.size):
            self._first_source[node + 1] += self._first_source[node]
        filled = array("i", [0]) * (self.size + 1)
        for node in range(self.count):
            for edge in range(self._starts[node], self._starts[node + 1]):
                target = self._targets[edge]
                self._sources[self._first_source[target] + filled[target]] = node
                filled[target] += 1

    def sources(self, nodes: Iterable[int]) -> set[int]:
        """The nodes that have an edge to one of these."""
        found = set()
        for node in nodes:
            for edge in range(self._first_source[node], self._first_source[node + 1]):
                found.add(self._sources[edge])
        return found

    def distances(self, ends: Iterable[int]) -> list[float]:
        """From each node, the length of the shortest run to one of the ends."""
        far, queue = array("i", [-1]) * (self.size + 1), array("i", [0]) * (self.size + 1)
        taken = size = 0
        for node in set(ends):
            far[node], queue[size] = 0, node
            size += 1
        while taken < size:
            node = queue[taken]
            taken += 1
            for edge in range(self._first_source[node], self._first_source[node + 1]):
                source = self._sources[edge]
                if far[source] < 0:
                    far[source], queue[size] = far[node] + 1, source
                    size += 1
        never = math.inf
        return [never if far[node] < 0 else far[node] for node in range(self.size)]

    def ending(self) -> list[int]:
        """The nodes from which every run comes to one with no edge, each after all its targets."""
        waiting, order = array("i", [0]) * (self.size + 1), []
        for node in range(self.size):
            waiting[node] = self._starts[node + 1] - self._starts[node]
            if not waiting[node]:
                order.append(node)
        for node in order:
            for edge in range(self._first_source[node], self._first_source[node + 1]):
                source = self._sources[edge]
                waiting[source] -= 1
                if not waiting[source]:
                    order.append(source)
        return order

    def worst_cases(self, order: list[int], costs: Sequence[Any]) -> tuple[list[float], list[int]]:
        """The worst cost and depth from each node, where `ending` has given all of them."""
        worst: list[float] = [0] * self.size
        depths = [0] * self.size
        for node in order:
            depth = 0
            for edge in range(self._starts[node], self._starts[node + 1]):
                target = self._targets[edge]
                worst[node] = max(worst[node], costs[edge] + worst[target])
                depth = max(depth, 1 + depths[target])
            depths[node] = depth
        return worst, depths


def edges_of(steps: Sequence[Step] | StepColumns) -> tuple[Edges, Sequence[float]]:
    """The graph of the steps, and the cost of each edge."""
    if isinstance(steps, StepColumns):
        return Edges(steps.starts, steps.targets, len(steps.states)), steps.costs
    rows = [step.branches for step in cast("Sequence[Step]", steps)]
    branches, goal = [branch for row in rows for branch in row], len(rows)
    targets = [goal if branch[2] == GOAL else branch[2] for branch in branches]
    starts = [0, *accumulate(map(len, rows))]
    return Edges(starts, targets, goal + 1), [branch[1] for branch in branches]


def worst_case(steps: Sequence[Step] | StepColumns) -> Bounds:
    """The cost and the length of the worst runs from the first step."""
    if (figures := worst_cases(steps)) is None:
        return UNBOUNDED
    return Bounds(whole(figures[0][0]), figures[1][0]) if figures[0] else Bounds(0, 0)


def worst_cases(steps: Sequence[Step] | StepColumns) -> tuple[list[float], list[int]] | None:
    """The worst cost and depth from each step, and last from `GOAL`. None if there is a loop."""
    edges, costs = edges_of(steps)
    order = edges.ending()
    return edges.worst_cases(order, costs) if len(order) == edges.size else None


def distances(steps: Sequence[Step], ends: Sequence[int] = (GOAL,)) -> list[float]:
    """From each step, the length of the shortest run to one of the ends."""
    return edges_of(steps)[0].distances([len(steps) if x == GOAL else x for x in ends])[:-1]
