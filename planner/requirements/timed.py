"""A problem with a horizon, as one whose states remember the step."""

from functools import cached_property
from typing import Any

from planner.dynamics import is_constrained
from planner.requirements.constrained import Constrained, Origin, Rules, Tracked
from planner.requirements.progression import Progression

_NO_STATE = object()


class Timed(Constrained):
    """A run also ends at the horizon. The memory is that of the requirements, and the step."""

    def __init__(self, problem: Any, horizon: int) -> None:
        self.untimed, self.horizon = problem, horizon
        if is_constrained(problem):
            super().__init__(problem.original, problem.rules, Origin(problem.given, None))
        else:
            super().__init__(problem, Rules())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.untimed, self.horizon)

    @cached_property
    def progression(self) -> Any:
        inner = Progression(self.rules.requirements, lambda test, state: bool(test(state)))
        return _Counting(inner, self.original.initial if self.original.draws_start else _NO_STATE)

    def steps_left(self, state: Tracked) -> int:
        return self.horizon - int(state.memory[1])

    def without_step(self, state: Tracked) -> Any:
        """The state of the problem that has no horizon."""
        if self.untimed is self.original:
            return state.state
        return state._replace(memory=state.memory[0])

    def is_goal(self, state: Tracked) -> bool:
        if state.memory is None or (self.draws_start and state == self.initial):
            return False
        return self.steps_left(state) <= 0 or super().is_goal(state)

    def remembered(self, state: Tracked) -> list[str]:
        step = [] if state.memory is None else [f"step {state.memory[1]}"]
        return [*super().remembered(state), *step]


class _Counting:
    """Counts the states that a run has left, but for the one in which its start is drawn."""

    def __init__(self, inner: Progression, draw: Any) -> None:
        self._inner, self._draw, self.first = inner, draw, (inner.first, 0)

    def after(self, memory: Any, state: Any) -> Any:
        rest = self._inner.after(memory[0], state)
        return None if rest is None else (rest, memory[1] + (state != self._draw))

    def accepts(self, memory: Any, state: Any) -> bool:
        return self._inner.accepts(memory[0], state)

    def carried(self, other: "_Counting", memory: Any) -> Any:
        return self._inner.carried(other._inner, memory[0]), memory[1]

    def unmet(self, memory: Any, state: Any, is_last: bool) -> Any:
        return self._inner.unmet(memory[0], state, is_last)
