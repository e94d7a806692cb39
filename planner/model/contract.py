"""What a problem's callbacks must return, and what to tell their author when they do not."""

import math
from collections.abc import Iterable
from typing import Any

from planner.model.aima import refuse_ignored, renamings
from planner.model.keys import ordered
from planner.model.problem import Problem
from planner.support.errors import ModelError, UsageError
from planner.support.numbers import as_float, plain_number
from planner.support.wording import brief

# Sums along any path that fits in memory then stay finite: an infinite one would mean "no plan".
LARGEST_COST = 1e298

_FREEZE = "use a tuple for a list, a frozenset for a set, and frozen=True on a dataclass"


def require_problem(problem: object) -> None:
    """Refuse anything that is not a `Problem` with a hashable initial state."""
    if isinstance(problem, type) and issubclass(problem, Problem):
        raise UsageError(f"{problem.__name__} is a class; pass an instance: {problem.__name__}()")
    if not isinstance(problem, Problem):
        is_game = hasattr(problem, "to_move")
        hint = "; for a game, pass as_problem(game)" if is_game else renamings(problem)
        raise UsageError(f"expected a planner.Problem, not {brief(problem)}{hint}")
    if not hasattr(problem, "initial"):
        raise ModelError(
            f"{type(problem).__name__} has no initial state; set the attribute `initial`"
        )
    if not is_hashable(problem.initial):
        raise ModelError(f"the initial state {brief(problem.initial)} is not hashable; {_FREEZE}")
    refuse_ignored(problem)


def is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def checked_actions(problem: Problem[Any, Any], state: object, actions: Any) -> Iterable[Any]:
    """What `actions` returned, in an order that is the same on every run."""
    if isinstance(actions, str | bytes) or not _is_iterable(actions):
        raise ModelError(
            f"actions() returned {brief(actions)} in state {brief(state)}, which is not a "
            "collection of actions; return a list, an empty one if no action applies"
        )
    return _in_order(problem, actions)


def checked_results(
    problem: Problem[Any, Any], state: object, action: object, outcomes: Any
) -> Iterable[Any]:
    """What `results` returned, in an order that is the same on every run."""
    if (
        isinstance(outcomes, str | bytes)
        or not _is_iterable(outcomes)
        or (type(outcomes) is type(state) and _is_one_state(problem, outcomes))
    ):
        mend = "return a list" if outcomes is None else f"return [{brief(outcomes)}]"
        raise ModelError(
            f"results() returned {brief(outcomes)} {_place(state, action)}, which is not a "
            f"collection of states; even for a single outcome, {mend}"
        )
    return _in_order(problem, outcomes)


def checked_cost(cost: Any, state: object, action: object, outcome: object) -> float:
    number = as_float(cost)
    if not 0 <= number <= LARGEST_COST:
        kind = "negative" if number < 0 else "not a finite number"
        if number > LARGEST_COST and cost != math.inf:
            kind = f"too large to add up (over {LARGEST_COST:g})"
        raise ModelError(
            f"cost() returned {brief(cost)} {_place(state, action)} with outcome "
            f"{brief(outcome)}, which is {kind}; return a finite number, zero or more"
        )
    return number


def step_cost(problem: Problem[Any, Any], state: object, action: object, outcome: object) -> float:
    """The cost of a step, as a number that can be added up."""
    cost: float = plain_number(problem.cost(state, action, outcome))
    return cost


def checked_estimate(estimate: Any, state: object) -> float:
    number = as_float(estimate)
    if math.isnan(number):
        raise ModelError(
            f"the heuristic returned {brief(estimate)} in state {brief(state)}; "
            "return a number, zero or more, or math.inf for a dead end"
        )
    if number == math.inf and estimate != math.inf:
        return LARGEST_COST  # beyond the floats, but no dead end
    return max(number, 0.0)  # a negative estimate is a true lower bound, if a useless one


def no_outcome(state: object, action: object) -> ModelError:
    return ModelError(
        f"results() gave no outcome {_place(state, action)}; return at least one state, "
        "or leave the action out of actions()"
    )


def unhashable(state: object, action: object, outcome: object) -> ModelError:
    return ModelError(
        f"results() gave the unhashable state {brief(outcome)} {_place(state, action)}; "
        f"states must be hashable, so {_FREEZE}"
    )


def unrepeatable(state: object) -> ModelError:
    return ModelError(
        f"the problem gave different answers to the same question, near state {brief(state)}; "
        "results() must list every outcome (not sample one) and leave its state unchanged, "
        "and equal states must compare and hash as equal"
    )


def _place(state: object, action: object) -> str:
    return f"for action {brief(action)} in state {brief(state)}"


def _is_iterable(value: object) -> bool:
    return hasattr(value, "__iter__") or hasattr(value, "__getitem__")


def _in_order(problem: Problem[Any, Any], values: Iterable[Any]) -> Iterable[Any]:
    return ordered(values, problem) if isinstance(values, set | frozenset) else values


def _is_one_state(problem: Problem[Any, Any], outcomes: Any) -> bool:
    """Tell a tuple that is a state from a tuple of states, by trying a member as a state."""
    for member in outcomes:
        if type(member) is type(outcomes) and not (
            isinstance(member, tuple) and _shape(member) != _shape(problem.initial)
        ):
            return False
        try:
            if not problem.is_goal(member):
                for action in problem.actions(member):
                    next(iter(problem.results(member, action)), None)
                    break
        except (TypeError, ValueError, LookupError, AttributeError):
            return True
    return False


def _shape(state: object) -> object:
    return tuple(map(type, state)) if isinstance(state, tuple) else type(state)
