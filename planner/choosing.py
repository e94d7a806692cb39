"""From the options of `solve` to a strategy, and to the request that is put to it."""

import warnings
from collections.abc import Callable
from math import inf
from typing import Any, TypeAlias

import attrs

from planner.factored.ground import HEURISTIC_NAMES
from planner.factored.problem import FactoredProblem, as_factored, costs_as_ground, moves_as_ground
from planner.model.contract import LARGEST_COST, checked_estimate
from planner.model.criteria import (
    BEST_EFFORT,
    EXPECTED_COST,
    STRONG,
    STRONG_CYCLIC,
    Criterion,
    criterion_of,
)
from planner.model.offers import Odds, Offers, overrides
from planner.model.problem import Guarantee, Problem
from planner.search.request import Request, Strategy, ask, serves
from planner.search.result import Result, Status
from planner.search.strategies import STRATEGIES
from planner.support.errors import LimitReached, UsageError
from planner.support.limits import Limits
from planner.support.numbers import as_float
from planner.support.wording import brief

Heuristic: TypeAlias = Callable[[Any], float] | str | None

STRATEGY_NAMES = (*STRATEGIES, "replan")
TOLERANCE = 1e-6


def chosen_criterion(problem: Problem[Any, Any], guarantee: object, objective: object) -> Criterion:
    if guarantee is not None:
        chosen = criterion_of(_one_of("guarantee", guarantee, tuple(Guarantee)))
    elif as_factored(problem) is not None and problem.strong_only is None:
        chosen = STRONG_CYCLIC
    else:
        chosen = STRONG
    if objective is not None and objective != chosen.objective:
        name = _one_of("objective", objective, ("expected-cost", "probability"))
        wanted = EXPECTED_COST if name == EXPECTED_COST.objective else BEST_EFFORT
        if guarantee not in (None, wanted.guarantee):
            raise UsageError(
                f'the objective "{name}" goes with the guarantee "{wanted.guarantee}", not with '
                f'"{chosen.guarantee}"; leave one of them out'
            )
        chosen = wanted
    if chosen.retries and problem.strong_only is not None:
        raise UsageError(f'"{chosen.name}" is refused: {problem.strong_only}; use "strong"')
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
    names = STRATEGIES if as_factored(problem) is None else STRATEGY_NAMES
    return [name for name in names if serves(searcher(name), criterion)]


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
    task: FactoredProblem | None,
    heuristic: Heuristic,
    limits: Limits,
) -> Strategy | str:
    if strategy is None:
        if task is None or criterion.objective:
            return "astar"
        plain = moves_as_ground(task) and not _has_own_heuristic(task) and not limits.keep_graph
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
        _require_service(name, searcher(name), criterion)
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
    if heuristic is None and _has_own_heuristic(task):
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


def searcher(strategy: Strategy | str) -> Strategy:
    if strategy == "replan":
        from planner.replan import Replan

        return Replan()
    return STRATEGIES[strategy] if isinstance(strategy, str) else strategy


def _has_own_heuristic(task: FactoredProblem) -> bool:
    from planner.factored.task import Task

    return overrides(task, Task, "heuristic")


def guide_for(
    given: Heuristic, strategy: Strategy | str, criterion: Criterion, task: FactoredProblem | None
) -> Heuristic:
    """The heuristic that the strategy is to be handed. None is the problem's own."""
    if isinstance(strategy, str) and (strategy == "replan" or not STRATEGIES[strategy].informed):
        return "blind"
    if criterion is EXPECTED_COST and (callable(given) or given in ("ff", "hadd")):
        _warn(
            "this heuristic is not known to bound the expected cost, so it guides only the search "
            "for a first plan; for the bound, define expected_heuristic"
        )
    if given is not None or task is None or _has_own_heuristic(task):
        return given
    if strategy in ("astar", "idastar") and criterion is STRONG:
        return "lmcut" if costs_as_ground(task) else "blind"
    return "ff"


def request_for(
    problem: Problem[Any, Any],
    guide: Heuristic,
    criterion: Criterion,
    limits: Limits,
    tolerance: float = TOLERANCE,
) -> Request:
    task = as_factored(problem)
    if criterion.objective:
        return _OddsRequest(problem, guide, limits, tolerance).under(criterion)
    if guide is None or callable(guide):
        own = Offers(problem).heuristic
        return Request(problem, criterion, limits, own if guide is None else guide)
    if guide == "blind" or task is None:
        return Request(problem, criterion, limits, None)
    from planner.factored.relaxation.heuristics import make_heuristic

    return Request(problem, criterion, limits, make_heuristic(task, guide, limits))


class _OddsRequest:
    """No bound or verdict may rest on a heuristic for the worst case, so that one only guides."""

    def __init__(
        self, problem: Problem[Any, Any], guide: Heuristic, limits: Limits, tolerance: float
    ) -> None:
        self._problem, self._guide, self._limits = problem, guide, limits
        self._task, self._tolerance, self._odds = as_factored(problem), tolerance, Odds(problem)
        self._learner: Any = None  # the run of `replan` whose dead ends prune the search

    def under(self, criterion: Criterion) -> Request:
        task, work = self._task, 0.0
        heuristic = self._guidance() if criterion.gives_up else self._bound()
        if task is not None and heuristic is not None:
            work = (1 if criterion.gives_up else 8) * (len(task.ground.actions) + 100) * 2.0
        return Request(
            self._problem,
            criterion,
            self._limits,
            heuristic,
            tolerance=self._tolerance,
            estimate_work=work,
            sure_plan=self._sure_plan if task is not None or self._guidance() else None,
            for_expected_cost=lambda: self.under(EXPECTED_COST),
        )

    def _guidance(self) -> Callable[[Any], float] | None:
        guide = request_for(self._problem, self._guide, STRONG_CYCLIC, self._limits).heuristic
        if guide is None or isinstance(self._guide, str):  # a relaxed dead end has no chance
            return guide
        return lambda state: min(checked_estimate(guide(state), state), LARGEST_COST)

    def _bound(self) -> Callable[[Any], float] | None:
        task, name = self._task, self._guide if self._guide in ("blind", "hmax") else "lmcut"
        if name == "blind":
            return None
        if task is None or self._odds.heuristic or not costs_as_ground(task):
            return self._odds.heuristic
        from planner.factored.relaxation.heuristics import make_heuristic

        bound = make_heuristic(task, str(name), self._limits, self._odds.priced is not None)

        def estimate(state: bytes) -> float:
            space = self._learner and self._learner.space
            return inf if space and space.is_known_dead(state) else bound(state)

        return estimate

    def _sure_plan(self, limits: Limits, found: int) -> Result[Any, Any] | None:
        """`replan` counts steps first, which is quickest, and then costs, with ever new ties."""
        task, strategy = self._task, searcher("greedy")
        request = Request(self._problem, STRONG_CYCLIC, limits, None)
        if task is not None and moves_as_ground(task) and not callable(self._guide):
            from planner.replan import Replan

            strategy = Replan(seed=max(found - 1, 0), by_cost=found > 0)
            self._learner = self._learner if found else strategy
        elif found:
            return None
        else:
            request = attrs.evolve(request, heuristic=self._guidance())
        try:
            return ask(strategy, request)
        except LimitReached:
            return Result(Status.LIMIT, Guarantee.STRONG_CYCLIC)


def is_trusted(guide: Heuristic, task: FactoredProblem | None) -> bool:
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
