"""`solve`: pick the strategy, guarantee and heuristic, and search within the limits."""

import warnings
from collections.abc import Callable
from functools import partial
from math import inf
from time import monotonic
from typing import Any, TypeAlias

import attrs

from planner.factored.ground import HEURISTIC_NAMES
from planner.factored.problem import FactoredProblem, as_factored, costs_as_ground, moves_as_ground
from planner.model.contract import require_problem
from planner.model.criteria import STRONG, STRONG_CYCLIC, Criterion, criterion_of
from planner.model.offers import Offers, overrides
from planner.model.problem import Action, Guarantee, Problem, State
from planner.search.request import Request, Strategy, ask
from planner.search.result import Result, Status
from planner.search.strategies import STRATEGIES
from planner.support.errors import LimitReached, UsageError
from planner.support.limits import Limits, Stats
from planner.support.process import interrupting
from planner.support.wording import brief

Heuristic: TypeAlias = Callable[[Any], float] | str | None

STRATEGY_NAMES = (*STRATEGIES, "replan")
_EXPLAINING_SECONDS = 5.0
_LEAST_EXPLAINING_SECONDS = 0.3


def solve(
    problem: Problem[State, Action],
    *,
    strategy: Strategy | str | None = None,
    guarantee: Guarantee | str | None = None,
    objective: str | None = None,
    tolerance: float | None = None,
    heuristic: Heuristic = None,
    time_limit: float | None = None,
    max_states: int | None = None,
    memory_limit: float | None = None,
    progress: Callable[[Stats], object] | None = None,
    keep_graph: bool = False,
) -> Result[State, Action]:
    """Find a conditional plan, prove that there is none, or stop at a limit.

    The defaults are "astar" and "strong" for a Python problem, and "replan" and "strong-cyclic"
    for a PDDL task. `heuristic` is a function of a state, trusted to be admissible, or a name:
    "blind", and for PDDL "hmax", "hadd" or "ff". `time_limit` is in seconds, and `memory_limit`
    in MB beyond what the process already holds. `progress` is called with the statistics about
    ten times a second. `keep_graph` fills `result.graph`.
    """
    limits = Limits(
        time_limit=time_limit,
        max_states=max_states,
        memory_limit=memory_limit,
        progress=progress,
        keep_graph=keep_graph,
    )
    return solve_within(
        problem,
        limits,
        strategy=strategy,
        guarantee=guarantee,
        objective=objective,
        tolerance=tolerance,
        heuristic=heuristic,
        memory_limit=memory_limit,
    )


def solve_within(
    problem: Problem[State, Action],
    limits: Limits,
    *,
    strategy: Strategy | str | None = None,
    guarantee: Guarantee | str | None = None,
    objective: str | None = None,
    tolerance: float | None = None,
    heuristic: Heuristic = None,
    memory_limit: float | None = None,
) -> Result[State, Action]:
    """`solve`, under limits that are already running. `memory_limit` is for `result.explain`."""
    require_problem(problem)
    task, criterion = as_factored(problem), _criterion(problem, guarantee)
    heuristic = _checked_heuristic(heuristic, task)
    strategy = _chosen_strategy(strategy, task, heuristic, limits)
    if heuristic is not None and not uses_heuristic(strategy, heuristic):
        warnings.warn(f'the strategy "{strategy}" does not use the heuristic', stacklevel=3)
    guide = _guide(heuristic, strategy, criterion, task)
    try:
        with interrupting(limits):
            if task is not None:
                task.prepare(limits)
            request = _request(problem, guide, criterion, limits)
        result = ask(_searcher(strategy), request)
    except (LimitReached, MemoryError) as error:
        limit = error.limit if isinstance(error, LimitReached) else "memory"
        return Result(Status.LIMIT, criterion.guarantee, stats=limits.stats(), limit=limit)
    if not isinstance(result, Result):
        raise UsageError(f"the strategy's search() returned {brief(result)}, not a planner.Result")
    if result.status is Status.UNSOLVABLE:
        if limits.reached:  # something caught the error, and carried on as if nothing were there
            return attrs.evolve(result, status=Status.LIMIT, limit=limits.reached)
        spent = limits.stats().seconds
        left = limits.deadline - limits.started - spent
        allowance = min(left, _EXPLAINING_SECONDS + 3 * spent), limits.max_states, memory_limit
        return attrs.evolve(
            result,
            allows_retries=problem.strong_only is None,
            explainer=partial(_explain, problem, criterion, heuristic, *allowance),
        )
    return result if _is_admissible(guide, task) else attrs.evolve(result, optimal=False)


def _criterion(problem: Problem[Any, Any], guarantee: object) -> Criterion:
    if guarantee is None:
        cyclic = as_factored(problem) is not None and problem.strong_only is None
        return STRONG_CYCLIC if cyclic else STRONG
    chosen = criterion_of(_one_of("guarantee", guarantee, tuple(Guarantee)))
    if chosen.retries and problem.strong_only is not None:
        raise UsageError(f'"{chosen.name}" is refused: {problem.strong_only}; use "strong"')
    return chosen


def _checked_heuristic(heuristic: Heuristic, task: FactoredProblem | None) -> Heuristic:
    if heuristic is None or callable(heuristic):
        return heuristic
    name = _one_of("heuristic", heuristic, HEURISTIC_NAMES)
    if name != "blind" and task is None:
        raise UsageError(
            f'the heuristic "{name}" needs a PDDL task; for this problem pass a function of '
            'the state, or "blind", or leave it out to use Problem.heuristic'
        )
    return name


def _chosen_strategy(
    strategy: object, task: FactoredProblem | None, heuristic: Heuristic, limits: Limits
) -> Strategy | str:
    if strategy is None:
        if task is None:
            return "astar"
        plain = moves_as_ground(task) and not _has_own_heuristic(task) and not limits.keep_graph
        return "replan" if plain and uses_heuristic("replan", heuristic or "ff") else "greedy"
    if isinstance(strategy, Strategy):
        if isinstance(strategy, type):
            raise UsageError(f"{strategy.__name__} is a class; pass an instance as the strategy")
        return strategy
    if callable(strategy):
        raise UsageError("a function is not a strategy; wrap it: FrontierSearch(priority)")
    name = _one_of("strategy", strategy, STRATEGY_NAMES)
    if name != "replan":
        return name
    if task is None:
        raise UsageError(
            'the strategy "replan" needs a factored task, such as load_pddl gives; '
            f"for this problem use one of {', '.join(STRATEGIES)}"
        )
    if not moves_as_ground(task):
        cause = f'"replan" cannot obey the methods that {type(task).__name__} overrides'
        warnings.warn(f'{cause}, so "greedy" runs in its place', stacklevel=4)
        return "greedy"
    if limits.keep_graph:
        warnings.warn('the strategy "replan" has no explored graph to keep', stacklevel=4)
    if heuristic is None and _has_own_heuristic(task):
        warnings.warn('the strategy "replan" does not use the task\'s own heuristic', stacklevel=4)
    return name


def uses_heuristic(strategy: Strategy | str, heuristic: Heuristic) -> bool:
    """Whether the strategy searches as this heuristic says."""
    if strategy == "replan":
        return heuristic == "ff"  # a form of its own, which learns from dead ends
    return not isinstance(strategy, str) or STRATEGIES[strategy].informed or heuristic == "blind"


def _searcher(strategy: Strategy | str) -> Strategy:
    if strategy == "replan":
        from planner.replan import Replan

        return Replan()
    return STRATEGIES[strategy] if isinstance(strategy, str) else strategy


def _has_own_heuristic(task: FactoredProblem) -> bool:
    from planner.factored.task import Task

    return overrides(task, Task, "heuristic")


def _guide(
    given: Heuristic, strategy: Strategy | str, criterion: Criterion, task: FactoredProblem | None
) -> Heuristic:
    """The heuristic that the strategy is to be handed. None is the problem's own."""
    if isinstance(strategy, str) and (strategy == "replan" or not STRATEGIES[strategy].informed):
        return "blind"
    if given is not None or task is None or _has_own_heuristic(task):
        return given
    if strategy in ("astar", "idastar") and criterion is STRONG:
        return "hmax" if costs_as_ground(task) else "blind"
    return "ff"


def _request(
    problem: Problem[Any, Any], guide: Heuristic, criterion: Criterion, limits: Limits
) -> Request:
    task = as_factored(problem)
    if guide is None or callable(guide):
        own = Offers(problem).heuristic
        return Request(problem, criterion, limits, own if guide is None else guide)
    if guide == "blind" or task is None:
        return Request(problem, criterion, limits, None)
    from planner.factored.relaxation.heuristics import make_heuristic

    return Request(problem, criterion, limits, make_heuristic(task, guide, limits))


def _is_admissible(guide: Heuristic, task: FactoredProblem | None) -> bool:
    if task is None or not isinstance(guide, str):
        return True  # a function is trusted to be
    from planner.factored.relaxation.heuristics import is_admissible

    return is_admissible(task, guide)


def _one_of(option: str, value: object, names: tuple[str, ...]) -> str:
    if isinstance(value, str) and value in names:
        return value
    from difflib import get_close_matches

    close = get_close_matches(str(value).lower().replace("*", "star"), names, 1)
    hint = f' (did you mean "{close[0]}"?)' if close else ""
    raise UsageError(f"unknown {option} {brief(value)}{hint}; choose from {', '.join(names)}")


def _explain(
    problem: Problem[Any, Any],
    criterion: Criterion,
    heuristic: Heuristic,
    seconds: float,
    max_states: float,
    memory_limit: float | None,
    time_limit: float | None,
) -> str:
    from planner.diagnosis.explanation import Explanation

    task = as_factored(problem)
    if task is not None and not callable(heuristic):
        heuristic = None  # the defaults find plans and dead ends soonest
    steer = partial(_request, problem, _guide(heuristic, "greedy", criterion, task))
    retry = partial(solve_within, problem, guarantee=Guarantee.STRONG_CYCLIC, heuristic=heuristic)
    if time_limit is not None:
        seconds = Limits(time_limit=time_limit).deadline - monotonic()  # which checks it too
    limits = Limits(
        time_limit=max(seconds, _LEAST_EXPLAINING_SECONDS),
        max_states=None if max_states == inf else int(max_states),
        memory_limit=memory_limit,
    )
    return Explanation(problem, criterion, steer, retry, limits).text()
