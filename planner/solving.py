"""`solve`: pick the strategy, guarantee and heuristic, and search within the limits."""

from collections.abc import Callable
from functools import partial
from math import inf
from time import monotonic
from typing import Any, TypeAlias

import attrs

from planner.factored.ground import HEURISTIC_NAMES
from planner.factored.problem import FactoredProblem
from planner.model.contract import require_problem
from planner.model.guided import guided
from planner.model.problem import Action, Guarantee, Problem, State
from planner.search.result import Result, Status
from planner.search.strategies import STRATEGIES
from planner.search.strategy import Strategy
from planner.support.errors import LimitReached, UsageError
from planner.support.limits import Limits, Stats
from planner.support.process import interrupting
from planner.support.wording import brief

Heuristic: TypeAlias = Callable[[Any], float] | str | None

STRATEGY_NAMES = (*STRATEGIES, "replan")
_UNINFORMED = ("dfs", "bfs", "ucs", "ids")
_EXPLAINING_SECONDS = 5.0
_LEAST_EXPLAINING_SECONDS = 0.3


def solve(
    problem: Problem[State, Action],
    *,
    strategy: Strategy | str | None = None,
    guarantee: Guarantee | str | None = None,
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
    if progress is not None and not callable(progress):
        raise UsageError(f"progress must be a function of the statistics, not {brief(progress)}")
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
        heuristic=heuristic,
        memory_limit=memory_limit,
    )


def solve_within(
    problem: Problem[State, Action],
    limits: Limits,
    *,
    strategy: Strategy | str | None = None,
    guarantee: Guarantee | str | None = None,
    heuristic: Heuristic = None,
    memory_limit: float | None = None,
) -> Result[State, Action]:
    """`solve`, under limits that are already running. `memory_limit` is for `result.explain`."""
    require_problem(problem)
    factored = isinstance(problem, FactoredProblem)
    promise = _guarantee(problem, guarantee)
    if strategy is None:
        strategy = _default_strategy(factored, heuristic, limits)
    searcher = _strategy(strategy, factored)
    heuristic = _heuristic(heuristic, strategy, promise, factored)
    try:
        with interrupting(limits):
            if isinstance(problem, FactoredProblem):
                problem.prepare(limits)
            steered, admissible = _steer(problem, heuristic, strategy, limits)
            result = searcher.search(steered, promise, limits)
    except LimitReached as reached:
        return Result(Status.LIMIT, promise, stats=limits.stats(), limit=reached.limit)
    except MemoryError:
        return Result(Status.LIMIT, promise, stats=limits.stats(), limit="memory")
    if not isinstance(result, Result):
        raise UsageError(f"the strategy's search() returned {brief(result)}, not a planner.Result")
    if result.status is Status.UNSOLVABLE:
        spent = limits.stats().seconds
        left = limits.deadline - limits.started - spent
        allowance = min(left, _EXPLAINING_SECONDS + 3 * spent), limits.max_states, memory_limit
        return attrs.evolve(
            result,
            allows_retries=problem.strong_only is None,
            explainer=partial(_explain, problem, promise, heuristic, *allowance),
        )
    return result if admissible else attrs.evolve(result, optimal=False)


def _guarantee(problem: Problem[Any, Any], guarantee: object) -> Guarantee:
    if guarantee is None:
        cyclic = isinstance(problem, FactoredProblem)
        return Guarantee.STRONG_CYCLIC if cyclic else Guarantee.STRONG
    chosen = Guarantee(_one_of("guarantee", guarantee, tuple(Guarantee)))
    if chosen is Guarantee.STRONG_CYCLIC and problem.strong_only is not None:
        raise UsageError(f'"strong-cyclic" is refused: {problem.strong_only}; use "strong"')
    return chosen


def _default_strategy(factored: bool, heuristic: Heuristic, limits: Limits) -> str:
    if not factored:
        return "astar"
    # replan has no explored graph to keep, and no place for another heuristic.
    return "greedy" if limits.keep_graph or heuristic not in (None, "ff") else "replan"


def _strategy(strategy: object, factored: bool) -> Strategy:
    if isinstance(strategy, Strategy):
        if isinstance(strategy, type):
            raise UsageError(f"{strategy.__name__} is a class; pass an instance as the strategy")
        return strategy
    if callable(strategy):
        raise UsageError("a function is not a strategy; wrap it: FrontierSearch(priority)")
    name = _one_of("strategy", strategy, STRATEGY_NAMES)
    if name != "replan":
        return STRATEGIES[name]
    if not factored:
        raise UsageError(
            'the strategy "replan" needs a factored task, such as load_pddl gives; '
            f"for this problem use one of {', '.join(STRATEGIES)}"
        )
    from planner.replan import Replan

    return Replan()


def _heuristic(
    heuristic: Heuristic, strategy: object, guarantee: Guarantee, factored: bool
) -> Heuristic:
    if heuristic is None and factored:
        optimising = strategy in ("astar", "idastar") and guarantee is Guarantee.STRONG
        return "hmax" if optimising else "ff"
    if heuristic is None or callable(heuristic):
        return heuristic
    name = _one_of("heuristic", heuristic, HEURISTIC_NAMES)
    if name != "blind" and not factored:
        raise UsageError(
            f'the heuristic "{name}" needs a PDDL task; for this problem pass a function of '
            'the state, or "blind", or leave it out to use Problem.heuristic'
        )
    return name


def _steer(
    problem: Problem[Any, Any], heuristic: Heuristic, strategy: object, limits: Limits
) -> tuple[Any, bool]:
    """The problem as the strategy is to see it, and whether its heuristic is admissible."""
    if heuristic is None or strategy in (*_UNINFORMED, "replan"):
        return problem, True
    if callable(heuristic):
        return guided(problem, heuristic), True
    if not isinstance(problem, FactoredProblem):
        return guided(problem, lambda state: 0.0), True
    from planner.factored.relaxation.heuristics import ADMISSIBLE, make_heuristic

    return guided(problem, make_heuristic(problem, heuristic, limits)), heuristic in ADMISSIBLE


def _one_of(option: str, value: object, names: tuple[str, ...]) -> str:
    if isinstance(value, str) and value in names:
        return value
    from difflib import get_close_matches

    close = get_close_matches(str(value).lower().replace("*", "star"), names, 1)
    hint = f' (did you mean "{close[0]}"?)' if close else ""
    raise UsageError(f"unknown {option} {brief(value)}{hint}; choose from {', '.join(names)}")


def _explain(
    problem: Problem[Any, Any],
    guarantee: Guarantee,
    heuristic: Heuristic,
    seconds: float,
    max_states: float,
    memory_limit: float | None,
    time_limit: float | None,
) -> str:
    from planner.diagnosis.explanation import Explanation

    if isinstance(problem, FactoredProblem) and not callable(heuristic):
        heuristic = None  # the defaults find plans and dead ends soonest
    name = "ff" if heuristic is None and isinstance(problem, FactoredProblem) else heuristic
    retry = partial(solve_within, problem, guarantee=Guarantee.STRONG_CYCLIC, heuristic=heuristic)
    if time_limit is not None:
        seconds = Limits(time_limit=time_limit).deadline - monotonic()  # which checks it too
    limits = Limits(
        time_limit=max(seconds, _LEAST_EXPLAINING_SECONDS),
        max_states=None if max_states == inf else int(max_states),
        memory_limit=memory_limit,
    )
    return Explanation(
        problem, guarantee, lambda: _steer(problem, name, "greedy", limits)[0], retry, limits
    ).text()
