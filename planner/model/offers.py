"""What a problem may offer beyond its three methods, and the one place that finds out."""

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from planner.model.chances import checked_chances
from planner.model.contract import checked_cost, checked_results
from planner.model.drawing import Artist
from planner.model.problem import Problem
from planner.support.errors import ModelError
from planner.support.wording import brief

AnyProblem = TypeVar("AnyProblem", bound=Problem[Any, Any])
Priced = Callable[[Any, Any], Sequence[tuple[Any, float, float]]]

_EXPANSION = ("actions", "results", "apply", "cost")
_STEP = ("results", "chances", "apply", "cost")


class Successors(Protocol):
    def __call__(self, state: Any, /) -> Iterable[tuple[Any, Sequence[tuple[Any, float]]]]:
        """Each action that applies, with its (outcome, cost) pairs, in a reproducible order."""


class Offers:
    """A problem's optional methods, each None unless the problem has its own."""

    def __init__(self, problem: Problem[Any, Any]) -> None:
        def own(name: str) -> Any:
            return getattr(problem, name, None) if overrides(problem, Problem, name) else None

        # A title for a plan, and the goal in words.
        self.headline: Callable[[], tuple[str, str]] | None = own("_headline")
        self.cost: Callable[[Any, Any, Any], float] | None = own("cost")
        self.heuristic: Callable[[Any], float] | None = own("heuristic")
        self.describe_action: Callable[[Any, Any], str] | None = own("describe_action")
        self.describe_outcome: Callable[[Any, Any, Any], str] | None = own("describe_outcome")
        self.describes = overrides(problem, Problem, "describe")
        self.stored_change: Callable[[Any, Any, Any], str | None] | None = own("_stored_change")
        self.draw_state = artist_of(problem)
        self.successors: Successors | None = None
        if problem.fast_successors and not _outdated(problem, "successors", *_EXPANSION):
            self.successors = own("successors")


class Odds:
    """What a problem knows of probabilities. Ask only under a criterion or a view that needs them.

    A problem that was written without odds in mind may use these names for something else.
    """

    def __init__(self, problem: Problem[Any, Any]) -> None:
        def own(name: str, *stands_for: str) -> Any:
            method = getattr(problem, name, None)
            return (
                method if callable(method) and not _outdated(problem, name, *stands_for) else None
            )

        self._problem = problem
        self.chances: Callable[[Any, Any], Any] | None = own("chances", "results", "apply")
        self.priced: Priced | None = own("_priced_chances", *_STEP)
        self.heuristic: Callable[[Any], float] | None = own("expected_heuristic")

    def of(self, state: Any, action: Any) -> Sequence[tuple[Any, float, float]]:
        """Each distinct outcome, with its probability and its mean cost."""
        problem = self._problem
        if self.priced is not None:
            return self.priced(state, action)
        if self.chances is not None:
            chances = checked_chances(problem, state, action, self.chances(state, action))
        else:
            answer = checked_results(problem, state, action, problem.results(state, action))
            outcomes = dict.fromkeys(answer)
            chances = dict.fromkeys(outcomes, 1 / max(len(outcomes), 1))
        return [
            (
                outcome,
                chance,
                checked_cost(problem.cost(state, action, outcome), state, action, outcome),
            )
            for outcome, chance in chances.items()
        ]

    def agreeing(
        self, state: Any, action: Any, results: Iterable[Any]
    ) -> Sequence[tuple[Any, float, float]]:
        """As `of`, with a `ModelError` unless its outcomes are these results."""
        outcomes = self.of(state, action)
        if differing := {outcome for outcome, _, _ in outcomes}.symmetric_difference(results):
            raise ModelError(
                f"chances() and results() disagree on the outcome {brief(differing.pop())} of "
                f"action {brief(action)} in state {brief(state)}; define chances() alone"
            )
        return outcomes


def artist_of(owner: object) -> Artist | None:
    """The `draw_state` of a problem or game. A subclass that describes its states anew, and so
    may have other states, does not inherit it.
    """
    draw = getattr(owner, "draw_state", None)
    if not callable(draw) or _outdated(owner, "draw_state", "describe"):
        return None
    return Artist(owner, draw)


def overrides(problem: object, base: type, name: str) -> bool:
    """Whether the problem has a method of this name other than the one that `base` has."""
    method = getattr(problem, name, None)
    return getattr(method, "__func__", method) is not getattr(base, name, None)


def _outdated(problem: object, shortcut: str, *stands_for: str) -> bool:
    """Whether a subclass has changed the methods for which an inherited shortcut stands."""
    for owner in (problem, *type(problem).__mro__):
        defined = getattr(owner, "__dict__", {})
        if shortcut in defined:
            return False
        if any(name in defined and callable(getattr(problem, name)) for name in stands_for):
            return True
    return False


def variant(problem: AnyProblem, **changes: object) -> AnyProblem:
    """A shallow copy of the problem, with these attributes in place of its own."""
    twin = copy.copy(problem)
    for name, value in changes.items():
        try:
            object.__setattr__(twin, name, value)  # the class may be frozen
        except AttributeError:  # a read-only property
            kind = type(type(twin).__name__, (type(twin),), {name: None, "__slots__": ()})
            object.__setattr__(twin, "__class__", kind)
            object.__setattr__(twin, name, value)
    return twin
