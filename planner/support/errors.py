"""Every error that the library raises on purpose."""

from typing import Any


class PlannerError(Exception):
    """The base of all of them."""


class UsageError(PlannerError, ValueError):
    """An option or argument that makes no sense."""


class ModelError(PlannerError):
    """A problem or game breaks its contract. The message names the state and the mend."""


class LimitReached(PlannerError):
    """Work stopped early. `solve` turns this into a result with the status "limit"."""

    def __init__(self, limit: str) -> None:
        super().__init__(limit)
        self.limit = limit  # "time", "states" or "memory"

    def __str__(self) -> str:
        return f"the {self.limit} limit was reached"


class GoalReached(PlannerError):
    """A plan was asked for its action in a goal state, where it has nothing left to do."""


class StateNotCovered(PlannerError):
    """A plan was asked for its action in a state that it does not cover."""


class GaveUp(StateNotCovered):
    """A best-effort plan was asked for its action in a state where it gives up."""


class InvalidPlan(PlannerError):
    """A plan does not keep its guarantee. `run` lists the (state, action) pairs that break it."""

    def __init__(self, message: str, run: tuple[tuple[Any, Any], ...] = ()) -> None:
        super().__init__(message)
        self.run = run


class WrongTask(InvalidPlan):
    """A plan was made for a different task."""


def limit_of(error: BaseException) -> str:
    """The name in `Result.limit` for what stopped a search."""
    if isinstance(error, LimitReached):
        return error.limit
    return "interrupt" if isinstance(error, KeyboardInterrupt) else "memory"
