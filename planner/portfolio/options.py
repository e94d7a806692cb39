"""From the options of `solve` to a `Query`, with a clear error for each that makes no sense."""

import warnings

from planner.dynamics import Dynamics
from planner.factored import HEURISTIC_NAMES
from planner.model.criteria import (
    BEST_EFFORT,
    BY_OBJECTIVE,
    MOST_REWARD,
    STRONG,
    STRONG_CYCLIC,
    Combine,
    Criterion,
    criterion_of,
)
from planner.model.problem import Guarantee
from planner.portfolio.query import TOLERANCE, Guide, Query
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.numbers import as_float
from planner.support.wording import brief

_GUARANTEES = tuple(Guarantee)


def query_for(
    dynamics: Dynamics,
    limits: Limits,
    guarantee: object = None,
    objective: object = None,
    heuristic: Guide = None,
    tolerance: object = None,
    *,
    discount: object = None,
    horizon: object = None,
    is_guided: bool = False,
) -> Query:
    """`is_guided` says that a strategy is named, or a trace asked for."""
    world, default = dynamics.factored(), STRONG
    if world is not None and dynamics.problem.strong_only is None:
        asks_for_chance = dynamics.task is not None and dynamics.task.ground.maximizes_chance
        default = BEST_EFFORT if asks_for_chance else STRONG_CYCLIC
    is_timed = discount is not None or horizon is not None
    if has_rewards := is_timed or objective == "reward" or dynamics.problem._states_rewards:
        from planner.portfolio.reward_options import default_criterion, with_total

        own = MOST_REWARD if is_timed else default_criterion(dynamics, is_guided or bool(heuristic))
        default = own or default
    criterion = named_criterion(guarantee, objective, default)
    if heuristic is not None and not callable(heuristic):
        name = one_of("heuristic", heuristic, HEURISTIC_NAMES)
        if name != "blind" and world is None:
            raise UsageError(
                f'the heuristic "{name}" needs a PDDL task; for this problem pass a function of '
                'the state, or "blind", or leave it out to use Problem.heuristic'
            )
    query = Query(dynamics, criterion, limits, heuristic, _checked_tolerance(tolerance, criterion))
    return with_total(query, discount, horizon) if has_rewards else query


def named_criterion(guarantee: object, objective: object, default: Criterion) -> Criterion:
    """The criterion that a guarantee and an objective name, either of which may be None."""
    chosen = default
    if guarantee is not None:
        chosen = criterion_of(one_of("guarantee", guarantee, _GUARANTEES))
    if objective is None:
        return chosen
    wanted = BY_OBJECTIVE[one_of("objective", objective, tuple(BY_OBJECTIVE))]
    if guarantee not in (None, wanted.guarantee):
        raise UsageError(
            f'the objective "{objective}" goes with the guarantee "{wanted.guarantee}", not with '
            f'"{chosen.guarantee}"; leave one of them out'
        )
    return wanted


def _checked_tolerance(tolerance: object, criterion: Criterion) -> float:
    if tolerance is None:
        return TOLERANCE
    if isinstance(tolerance, bool) or not 0 <= as_float(tolerance) < 1:
        raise UsageError(f"tolerance must be a share from 0 to below 1, not {brief(tolerance)}")
    if criterion.combine is Combine.MEAN:
        return as_float(tolerance)
    warnings.warn('the tolerance is used only by "expected-cost" and "best-effort"', stacklevel=5)
    return TOLERANCE


def one_of(option: str, value: object, names: tuple[str, ...]) -> str:
    """The value, if it is one of the names. Otherwise a `UsageError` suggests the nearest."""
    if isinstance(value, str) and value in names:
        return value
    from difflib import get_close_matches

    close = get_close_matches(str(value).lower().replace("*", "star"), names, 1)
    hint = f' (did you mean "{close[0]}"?)' if close else ""
    raise UsageError(f"unknown {option} {brief(value)}{hint}; choose from {', '.join(names)}")
