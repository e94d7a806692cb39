"""A problem with another heuristic in place of its own. The original is never changed."""

from collections.abc import Callable
from typing import Any

from planner.model.problem import Problem


class _Guided:
    def __init__(self, original: Problem[Any, Any], heuristic: Callable[[Any], float]) -> None:
        self._original = original
        self.heuristic = heuristic

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_original"), name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Strategies use `isinstance` to learn what a problem offers, so pass for the original."""
        return type(self._original)


def guided(problem: Problem[Any, Any], heuristic: Callable[[Any], float]) -> Any:
    return _Guided(unguided(problem), heuristic)


def unguided(problem: Any) -> Any:
    return problem._original if type(problem) is _Guided else problem
