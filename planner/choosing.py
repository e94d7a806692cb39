"""From the options of `solve` to a criterion and a strategy."""

import warnings
from typing import Any

from planner.factored.problem import (
    HEURISTIC_NAMES,
    FactoredProblem,
    as_factored,
    moves_as_ground,
)
from planner.guiding import TOLERANCE, Heuristic, guiding_task, has_own_heuristic
from planner.model.criteria import (
    BEST_EFFORT,
    EXPECTED_COST,
    STRONG,
    STRONG_CYCLIC,
    Criterion,
    criterion_of,
)
from planner.model.hidden import as_hidden
from planner.model.problem import Guarantee, Problem
from planner.search.request import Strategy, serves
from planner.search.strategies import STRATEGIES
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.numbers import as_float
from planner.support.wording import brief

STRATEGY_NAMES = (*STRATEGIES, "replan")


def chosen_criterion(problem: Problem[Any, Any], guarantee: object, objective: object) -> Criterion:
    hidden = as_hidden(problem)
    chosen = named_criterion(guarantee, objective, _default_criterion(problem))
    if hidden and chosen.objective:
        raise UsageError(
            f'"{chosen.name}" is refused: with hidden facts, the best odds are those of a POMDP; '
            'use "strong" or "strong-cyclic"'
        )
    if chosen.retries and problem.strong_only is not None:
        raise UsageError(f'"{chosen.name}" is refused: {problem.strong_only}; use "strong"')
    return chosen


def _default_criterion(problem: Problem[Any, Any]) -> Criterion:
    task = guiding_task(problem)
    if task is None or problem.strong_only is not None:
        return STRONG
    return BEST_EFFORT if task is problem and task.ground.maximizes_chance else STRONG_CYCLIC


def named_criterion(guarantee: object, objective: object, default: Criterion) -> Criterion:
    chosen = default
    if guarantee is not None:
        chosen = criterion_of(_one_of("guarantee", guarantee, tuple(Guarantee)))
    if objective is not None and objective != chosen.objective:
        name = _one_of("objective", objective, ("expected-cost", "probability"))
        wanted = EXPECTED_COST if name == EXPECTED_COST.objective else BEST_EFFORT
        if guarantee not in (None, wanted.guarantee):
            raise UsageError(
                f'the objective "{name}" goes with the guarantee "{wanted.guarantee}", not with '
                f'"{chosen.guarantee}"; leave one of them out'
            )
        chosen = wanted
    return chosen


def checked_tolerance(tolerance: object, criterion: Criterion) -> float:
    if tolerance is None:
        return TOLERANCE
    if isinstance(tolerance, bool) or not 0 <= as_float(tolerance) < 1:
        raise UsageError(f"tolerance must be a share from 0 to below 1, not {brief(tolerance)}")
    if criterion.objective is None:
        _warn('the tolerance is used only by "expected-cost" and "best-effort"')
    return as_float(tolerance)


def serving(problem: Problem[Any, Any], guarantee: object, objective: object) -> list[str]:
    """The names of the strategies that can be asked for this."""
    criterion = chosen_criterion(problem, guarantee, objective)
    if as_hidden(problem):
        return list(STRATEGY_NAMES)
    names = STRATEGIES if as_factored(problem) is None else STRATEGY_NAMES
    return [name for name in names if serves(searcher(name, problem), criterion)]


def checked_heuristic(heuristic: Heuristic, task: FactoredProblem | None) -> Heuristic:
    if heuristic is None or callable(heuristic):
        return heuristic
    name = _one_of("heuristic", heuristic, HEURISTIC_NAMES)
    if name != "blind" and task is None:
        raise UsageError(
            f'the heuristic "{name}" needs a PDDL task; for this problem pass a function of '
            'the state, or "blind", or leave it out to use Problem.heuristic'
        )
    return name


def chosen_strategy(
    strategy: object,
    criterion: Criterion,
    problem: Problem[Any, Any],
    heuristic: Heuristic,
    limits: Limits,
) -> Strategy | str:
    task, hidden = as_factored(problem), as_hidden(problem)
    if hidden and strategy is None and not criterion.retries and limits.keep_graph:
        return "greedy" if hidden.hiding else "astar"
    if hidden and (
        strategy == "replan" or (strategy is None and (hidden.hiding or criterion.retries))
    ):
        if limits.keep_graph:
            _warn('the strategy "replan" has no explored graph to keep')
        return "replan"
    if strategy is None:
        if criterion.objective:
            return "astar"
        if task is None:  # with retries there is no cost to be best in, so any plan will do
            return "greedy" if criterion.retries else "astar"
        plain = moves_as_ground(task) and not has_own_heuristic(task) and not limits.keep_graph
        return "replan" if plain and uses_heuristic("replan", heuristic or "ff") else "greedy"
    if isinstance(strategy, Strategy):
        if isinstance(strategy, type):
            raise UsageError(f"{strategy.__name__} is a class; pass an instance as the strategy")
        _require_service(type(strategy).__name__, strategy, criterion)
        return strategy
    if callable(strategy):
        raise UsageError("a function is not a strategy; wrap it: FrontierSearch(priority)")
    name = _one_of("strategy", strategy, STRATEGY_NAMES)
    if criterion.objective:
        _require_service(name, searcher(name, problem), criterion)
    if name != "replan":
        return name
    if task is None:
        raise UsageError(
            'the strategy "replan" needs a factored task, such as load_pddl gives; '
            f"for this problem use one of {', '.join(STRATEGIES)}"
        )
    if not moves_as_ground(task):
        cause = f'"replan" cannot obey the methods that {type(task).__name__} overrides'
        _warn(f'{cause}, so "greedy" runs in its place')
        return "greedy"
    if limits.keep_graph:
        _warn('the strategy "replan" has no explored graph to keep')
    if heuristic is None and has_own_heuristic(task):
        _warn('the strategy "replan" does not use the task\'s own heuristic')
    return name


def _require_service(name: str, strategy: Strategy, criterion: Criterion) -> None:
    if not serves(strategy, criterion):
        others = ", ".join([key for key, each in STRATEGIES.items() if serves(each, criterion)])
        raise UsageError(f'the strategy "{name}" cannot serve "{criterion.name}"; use {others}')


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=5)


def uses_heuristic(strategy: Strategy | str, heuristic: Heuristic) -> bool:
    """Whether the strategy searches as this heuristic says."""
    if strategy == "replan":
        return heuristic == "ff"  # a form of its own, which learns from dead ends
    return not isinstance(strategy, str) or STRATEGIES[strategy].informed or heuristic == "blind"


def searcher_for(
    strategy: Strategy | str, problem: Problem[Any, Any], criterion: Criterion
) -> Strategy:
    if strategy != "replan" and criterion.retries and as_hidden(problem):
        from planner.sensing.retries import StrongFirst

        return StrongFirst(searcher(strategy, problem))
    return searcher(strategy, problem)


def searcher(strategy: Strategy | str, problem: Problem[Any, Any]) -> Strategy:
    if strategy == "replan" and as_hidden(problem):
        from planner.sensing.strategy import BeliefReplan

        return BeliefReplan()
    if strategy == "replan":
        from planner.replan import Replan

        return Replan()
    return STRATEGIES[strategy] if isinstance(strategy, str) else strategy


def _one_of(option: str, value: object, names: tuple[str, ...]) -> str:
    if isinstance(value, str) and value in names:
        return value
    from difflib import get_close_matches

    close = get_close_matches(str(value).lower().replace("*", "star"), names, 1)
    hint = f' (did you mean "{close[0]}"?)' if close else ""
    raise UsageError(f"unknown {option} {brief(value)}{hint}; choose from {', '.join(names)}")
