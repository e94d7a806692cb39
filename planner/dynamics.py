"""`Dynamics`: all that solvers, checkers and views ask of a problem, worked out once on entry."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from enum import IntEnum, StrEnum
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeGuard

from planner.factored import is_task
from planner.model.chances import checked_chances, require_agreement
from planner.model.contract import checked_cost, checked_results
from planner.model.hidden import HiddenProblem
from planner.model.overrides import own_method
from planner.model.problem import Problem, results_follow_from_chances

if TYPE_CHECKING:
    from planner.factored.task import Task

Odds = Sequence[tuple[Any, float, float]]  # outcomes, each with its chance and its mean cost
# Each action that applies in a state, with its (outcome, cost) pairs, in a reproducible order.
Successors = Callable[[Any], Iterable[tuple[Any, Sequence[tuple[Any, float]]]]]


class Kind(StrEnum):
    """The kinds of problem that differ in what can solve them."""

    PROBLEM = "Python problem"
    TASK = "PDDL or Model"
    VARIANT = "Task with methods of its own"
    BELIEFS = "BeliefProblem"
    HIDDEN_TASK = "PDDL with hidden facts"


class Trust(IntEnum):
    """How much of a task's behaviour its ground task tells. A subclass may override any of it.

    Each level includes those below it.
    """

    NOTHING = 0
    GOAL = 1
    MOVES = 2  # which actions apply, and what follows
    COSTS = 3
    ODDS = 4


def is_constrained(problem: object) -> TypeGuard[Any]:
    """Whether the problem has rules on the whole run. Asking imports nothing for them."""
    module = sys.modules.get("planner.requirements.constrained")
    return getattr(module, "Constrained", None) in type(problem).__mro__


class Dynamics:
    """A problem's states, actions, outcomes, costs and odds. What it does not define is None."""

    kind = Kind.PROBLEM
    task: "Task | None" = None  # the problem, if its states are sets of facts
    trust = Trust.NOTHING
    beliefs: HiddenProblem[Any, Any] | None = None  # the problem, if its states are beliefs
    successors: Successors | None = None  # a whole expansion in one call
    outcomes: Callable[[Any, Any], Odds] | None = None  # `odds` in one call; states may repeat
    # For a reduced task: the state that stands for one which the ground task leads to.
    image: Callable[[Any], Any] | None = None
    is_changed = False

    def __init__(self, problem: Problem[Any, Any]) -> None:
        self.problem = problem
        self.initial: Any = getattr(problem, "initial", None)  # the world of a belief needs none
        self.actions, self.is_goal = problem.actions, problem.is_goal
        self.results: Callable[[Any, Any], Any] = problem.results
        self.cost: Callable[[Any, Any, Any], float] | None = own_method(problem, "cost")
        self.chances: Callable[[Any, Any], Any] | None
        self.chances = own_method(problem, "chances", "results", "apply")
        self.assumes_odds = self.chances is None or problem.assumes_odds
        if problem.fast_successors:
            self.successors = own_method(
                problem, "successors", "actions", "results", "apply", "cost"
            )
        bases = type(problem).__mro__  # `isinstance` is slow on abstract classes
        if is_task(problem):
            self._read_task(problem)
        elif is_constrained(problem):
            self.outcomes = problem.priced_outcomes
        elif HiddenProblem in bases:
            self._read_beliefs(problem)  # type: ignore[arg-type]
        if self.chances and not (self.outcomes or hasattr(self.chances, "agrees_with_results")):
            self._compare_with_chances()

    @classmethod
    def of_functions(cls, initial: Any, **functions: Callable[..., Any]) -> Self:
        """Dynamics with no problem behind them, from `actions`, `outcomes` and `is_goal`."""
        dynamics = object.__new__(cls)
        absent = dict.fromkeys(("problem", "results", "cost", "chances"))
        vars(dynamics).update(absent, initial=initial, **functions)
        return dynamics

    def _read_task(self, task: "Task") -> None:
        self.task, overridden = task, task.overridden()
        self.outcomes = own_method(task, "priced_outcomes", "results", "chances", "apply", "cost")
        if overridden - {"cost"}:
            self.trust = Trust.NOTHING if "is_goal" in overridden else Trust.GOAL
        else:
            self.trust = Trust.MOVES if overridden else Trust.ODDS if self.outcomes else Trust.COSTS
        self.kind = Kind.TASK if self.trust >= Trust.MOVES else Kind.VARIANT

    def _read_beliefs(self, beliefs: HiddenProblem[Any, Any]) -> None:
        self.beliefs = beliefs
        self.kind = Kind.BELIEFS if beliefs.ground is None else Kind.HIDDEN_TASK

    def _compare_with_chances(self) -> None:
        """A user's `chances` and `results` are written apart, so each answer is checked by both."""
        problem = self.problem
        if self.successors:
            self.successors = partial(_agreed_successors, problem)
        if not results_follow_from_chances(problem):
            self.results = lambda state, action: _agreed(problem, state, action)[0]
            self.chances = lambda state, action: _agreed(problem, state, action)[1]

    def odds(self, state: Any, action: Any) -> Odds:
        """Each distinct outcome, with its chance and its mean cost. Without odds, all are equal."""
        if self.outcomes is not None:
            return self.outcomes(state, action)
        problem = self.problem
        if self.chances is not None:
            chances = checked_chances(problem, state, action, self.chances(state, action))
        else:
            answer = checked_results(problem, state, action, self.results(state, action))
            outcomes = dict.fromkeys(answer)
            chances = dict.fromkeys(outcomes, 1 / max(len(outcomes), 1))
        return [
            (to, chance, checked_cost(problem.cost(state, action, to), state, action, to))
            for to, chance in chances.items()
        ]

    def factored(self) -> "Dynamics | None":
        """The task whose facts the states are made of: with hidden facts, that of true states."""
        if self.beliefs is not None and self.kind is Kind.HIDDEN_TASK:
            return Dynamics(self.beliefs.world)
        return self if self.task is not None else None

    def follows_ground_task(self) -> bool:
        """Whether the ground task tells all, but for what `actions` and `image` leave out."""
        if self.trust < Trust.ODDS or (self.is_changed and self.image is None):
            return False
        return type(self.initial) is bytes

    def has_exact_costs(self) -> bool:
        """Whether a step costs just what `cost` says. From a belief, it may cost less."""
        return self.beliefs is None or self.beliefs.costs_are_seen()

    def changed(self, **parts: Any) -> Self:
        """A copy with other parts. Its states are still described by the same problem."""
        changed = copy(self)
        vars(changed).update({"image": None, "is_changed": True}, **parts)
        return changed


def _agreed(problem: Any, state: Any, action: Any) -> tuple[list[Any], dict[Any, float]]:
    """The answers of `results` and of `chances`, which must have the same outcomes."""
    listed = [*checked_results(problem, state, action, problem.results(state, action))]
    chances = checked_chances(problem, state, action, problem.chances(state, action))
    require_agreement(chances, listed, "results", state, action)
    return listed, chances


def _agreed_successors(problem: Any, state: Any) -> Iterator[tuple[Any, list[Any]]]:
    for action, answer in problem.successors(state):
        pairs = list(answer)
        chances = checked_chances(problem, state, action, problem.chances(state, action))
        require_agreement(chances, [outcome for outcome, _ in pairs], "successors", state, action)
        yield action, pairs
