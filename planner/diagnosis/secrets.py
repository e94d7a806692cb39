"""Why an agent that cannot see everything has no plan: what it cannot find out."""

from collections.abc import Callable, Sequence
from itertools import islice
from random import Random
from typing import Any, TypeVar

from planner.dynamics import Dynamics
from planner.model.criteria import STRONG_CYCLIC, Criterion, criterion_of
from planner.model.hidden import HiddenProblem
from planner.model.overrides import variant
from planner.model.problem import Problem
from planner.plans.wording import brief_state
from planner.portfolio import selection
from planner.portfolio.query import Query
from planner.portfolio.result import Status
from planner.support.errors import LimitReached
from planner.support.limits import Limits, share_of
from planner.support.wording import printable

MOST_STARTS, MOST_NAMED = 30, 10

Item = TypeVar("Item")


class Secrets:
    def __init__(
        self, problem: HiddenProblem[Any, Any], criterion: Criterion, limits: Limits
    ) -> None:
        self._problem, self._limits = problem, limits
        self._criterion = criterion_of(criterion.guarantee)

    def text(self) -> str:
        lines = [f"No {self._criterion.guarantee} plan exists."]
        try:
            if not self._criterion.retries and self._has_plan(self._problem, STRONG_CYCLIC):
                lines.append(
                    'A strong-cyclic plan does exist: use the guarantee "strong-cyclic" if the '
                    "world may be trusted not to pick the unlucky outcome for ever."
                )
            else:
                lines += self._facts() if self._problem.hiding else self._states()
        except LimitReached as reached:
            lines.append(f"The explanation stops here: {reached}.")
        return "\n".join(map(printable, lines))

    def _has_plan(self, problem: Problem[Any, Any], criterion: Criterion | None = None) -> bool:
        limits = share_of(self._limits, self._limits.max_states)
        result = selection.run(Query(Dynamics(problem), criterion or self._criterion, limits))
        if result.status is Status.LIMIT:
            raise LimitReached(result.limit or "time")
        return result.status is Status.SOLVED

    def _hopeless_start(self) -> list[str]:
        problem, random = self._problem, Random(0)
        starts = list(islice(problem.starts(), MOST_STARTS + 1))
        if len(starts) > MOST_STARTS:
            starts = [problem.random_start(random) for _ in range(MOST_STARTS)]
        for start in starts:
            if not self._has_plan(problem.seen_from(start)):
                state = brief_state(problem.world, start)
                return [
                    f"Even with everything in view, there is none from the initial state {state}"
                ]
        return []

    def _facts(self) -> list[str]:
        task: Any = self._problem
        if lines := self._hopeless_start():
            return lines
        if not self._has_plan(task.watching(task.hiding.uncertain)):
            return ["Even with everything in view, some initial state has none."]
        facts = _fewest(task.hiding.uncertain, lambda some: self._has_plan(task.watching(some)))
        lines = ["The agent cannot find these out in time. With them in view there is a plan:"]
        for fact in facts[:MOST_NAMED]:
            pairs = zip(task.ground.actions, task.hiding.sensors, strict=True)
            lookers = [action.name for action, seen in pairs if fact in seen]
            who = (
                f"only {', '.join(lookers[:3])}{', ...' * (len(lookers) > 3)}"
                if lookers
                else "no action"
            )
            lines.append(f"  {task.ground.facts[fact]}, which {who} observes")
        return lines + [f"  and {len(facts) - MOST_NAMED:,} more"] * (len(facts) > MOST_NAMED)

    def _states(self) -> list[str]:
        if lines := self._hopeless_start():
            return lines

        def fails(states: Sequence[Any]) -> bool:
            return bool(states) and not self._has_plan(
                variant(self._problem, initial=frozenset(states))
            )

        states = _fewest(list(self._problem.starts()), fails)
        names = [f"  {brief_state(self._problem.world, state)}" for state in states[:MOST_NAMED]]
        if len(states) == 1:
            return [
                "The agent cannot find out in time what its actions have done, even from:",
                *names,
            ]
        return ["The agent cannot find out in time which of these initial states is true:", *names]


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
