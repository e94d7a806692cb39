"""Why an agent that cannot see everything has no plan: what it cannot find out."""

from collections.abc import Callable, Sequence
from itertools import islice
from random import Random
from typing import Any, TypeVar

from planner.dynamics import Dynamics
from planner.model.criteria import Criterion, criterion_of
from planner.model.hidden import HiddenProblem
from planner.model.overrides import variant
from planner.model.problem import Problem
from planner.plans.wording import brief_state
from planner.portfolio import selection
from planner.portfolio.query import Query
from planner.portfolio.result import Status
from planner.support.errors import LimitReached
from planner.support.limits import Limits, share_of

MOST_STARTS, MOST_NAMED, MOST_OBSERVERS = 30, 10, 3

Item = TypeVar("Item")


def has_plan(problem: Problem[Any, Any], criterion: Criterion, limits: Limits) -> bool:
    """Whether the default strategy finds a plan. `LimitReached` if it cannot tell."""
    result = selection.run(Query(Dynamics(problem), criterion, share_of(limits, limits.max_states)))
    if result.status is Status.LIMIT:
        raise LimitReached(result.limit or "time")
    return result.status is Status.SOLVED


class MissingObservations:
    def __init__(
        self, problem: HiddenProblem[Any, Any], criterion: Criterion, limits: Limits
    ) -> None:
        self._problem, self._limits = problem, limits
        self._criterion = criterion_of(criterion.guarantee)

    def lines(self) -> list[str]:
        problem, random = self._problem, Random(0)
        starts = list(islice(problem.starts(), MOST_STARTS + 1))
        if len(starts) > MOST_STARTS:
            starts = [problem.random_start(random) for _ in range(MOST_STARTS)]
        for start in starts:
            if not self._has_plan(problem.seen_from(start)):
                shown = f"the initial state {brief_state(problem.world, start)}"
                return [f"Even with everything in view, there is none from {shown}"]
        return self._facts(observers) if (observers := problem.observers()) else self._states()

    def _has_plan(self, problem: Problem[Any, Any]) -> bool:
        return has_plan(problem, self._criterion, self._limits)

    def _facts(self, observers: dict[int, list[str]]) -> list[str]:
        """A few facts that the agent would have to see."""
        task: Any = self._problem
        if not self._has_plan(task.watching([*observers])):
            return ["Even with everything in view, some initial state has none."]
        facts = _fewest([*observers], lambda some: self._has_plan(task.watching(some)))
        lines = ["The agent cannot find these out in time. With them in view there is a plan:"]
        for fact in facts[:MOST_NAMED]:
            names = observers[fact]
            more = ", ..." if len(names) > MOST_OBSERVERS else ""
            who = f"only {', '.join(names[:MOST_OBSERVERS])}{more}" if names else "no action"
            lines.append(f"  {task.ground.spelling[fact]}, which {who} observes")
        if len(facts) > MOST_NAMED:
            lines.append(f"  and {len(facts) - MOST_NAMED:,} more")
        return lines

    def _states(self) -> list[str]:
        """A few initial states that the agent would have to tell apart."""

        def fails(states: Sequence[Any]) -> bool:
            problem = variant(self._problem, initial=frozenset(states))
            return bool(states) and not self._has_plan(problem)

        states = _fewest(list(self._problem.starts()), fails)
        what = "which of these initial states is true"
        if len(states) == 1:
            what = "what its actions have done, even from"
        names = [f"  {brief_state(self._problem.world, state)}" for state in states[:MOST_NAMED]]
        return [f"The agent cannot find out in time {what}:", *names]


def _fewest(items: Sequence[Item], suffices: Callable[[Sequence[Item]], bool]) -> list[Item]:
    """Some of the items, of which none can be left out. Each is found by bisection."""
    needed: list[Item] = []
    while not suffices(needed):
        low, high = 0, len(items)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if suffices([*needed, *items[:middle]]) else (middle, high)
        needed.append(items[low])
        items = items[:low]
    return needed[::-1]
