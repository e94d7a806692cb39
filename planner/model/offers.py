"""What a problem may offer beyond its three methods, and the one place that finds out."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Protocol, TypeVar

from planner.model.chances import checked_chances
from planner.model.contract import checked_cost, checked_results, is_hashable, unhashable
from planner.model.drawing import Artist
from planner.model.problem import Problem, results_follow_from_chances
from planner.support.errors import ModelError
from planner.support.wording import brief

AnyProblem = TypeVar("AnyProblem", bound=Problem[Any, Any])
Priced = Callable[[Any, Any], Sequence[tuple[Any, float, float]]]

_EXPANSION = ("actions", "results", "apply", "cost")
_MOVES = ("results", "apply")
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
        if self.successors and _has_unchecked_chances(problem):
            self.successors = partial(_agreed_successors, problem)


class Odds:
    """What a problem knows of probabilities. They are `assumed` if nobody gave some of them."""

    def __init__(self, problem: Problem[Any, Any]) -> None:
        self._problem = problem
        self.chances: Callable[[Any, Any], Any] | None = _own(problem, "chances", *_MOVES)
        if _may_disagree(problem):
            self.chances = lambda state, action: _agreed(problem, state, action)[1]
        self.priced: Priced | None = _own(problem, "_priced_chances", *_STEP)
        self.heuristic: Callable[[Any], float] | None = _own(problem, "expected_heuristic")
        self.assumed = self.chances is None or problem.assumes_odds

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


def results_of(problem: Problem[Any, Any]) -> Callable[[Any, Any], Any]:
    """The problem's `results`, which raises `ModelError` where `chances` has other outcomes."""
    if _may_disagree(problem):
        return lambda state, action: _agreed(problem, state, action)[0]
    return problem.results


def _may_disagree(problem: Problem[Any, Any]) -> bool:
    return _has_unchecked_chances(problem) and not results_follow_from_chances(problem)


def _has_unchecked_chances(problem: Problem[Any, Any]) -> bool:
    """Whether a user wrote `chances`. A task's and a bundled problem's need no watch."""
    chances = _own(problem, "chances", *_MOVES)
    if chances is None or hasattr(chances, "agrees_with_results"):
        return False
    return _own(problem, "_priced_chances", "chances") is None


def _agreed(problem: Any, state: Any, action: Any) -> tuple[list[Any], dict[Any, float]]:
    """The answers of `results` and of `chances`, which must have the same outcomes."""
    listed = [*checked_results(problem, state, action, problem.results(state, action))]
    chances = checked_chances(problem, state, action, problem.chances(state, action))
    _require_agreement(chances, listed, "results", state, action)
    return listed, chances


def _agreed_successors(problem: Any, state: Any) -> Iterator[tuple[Any, list[Any]]]:
    for action, answer in problem.successors(state):
        pairs = list(answer)
        chances = checked_chances(problem, state, action, problem.chances(state, action))
        _require_agreement(chances, [outcome for outcome, _ in pairs], "successors", state, action)
        yield action, pairs


def _require_agreement(
    chances: dict[Any, float], listed: list[Any], method: str, state: Any, action: Any
) -> None:
    for outcome in listed:
        if not is_hashable(outcome):
            raise unhashable(state, action, outcome)
    if differing := chances.keys() ^ listed:
        outcome = next(each for each in (*listed, *chances) if each in differing)
        cause = f"{method}() leaves it out" if outcome in chances else "it has no chance"
        raise ModelError(
            f"chances() and {method}() disagree on the outcome {brief(outcome)} of action "
            f"{brief(action)} in state {brief(state)}: {cause}; define chances() alone"
        )


def _own(problem: object, name: str, *stands_for: str) -> Any:
    """The method, unless the problem lacks it or has since changed what it stands for."""
    method = getattr(problem, name, None)
    return method if callable(method) and not _outdated(problem, name, *stands_for) else None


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
