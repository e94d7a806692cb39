"""The heuristic that a search gets, and the request that carries it."""

import warnings
from collections.abc import Callable, Iterator
from math import inf
from typing import TYPE_CHECKING, Any, TypeAlias

from planner.factored.problem import (
    FactoredProblem,
    as_factored,
    costs_as_ground,
    moves_as_ground,
)
from planner.model.contract import LARGEST_COST, checked_estimate
from planner.model.criteria import (
    EXPECTED_COST,
    STRONG,
    STRONG_CYCLIC,
    Criterion,
)
from planner.model.hidden import as_hidden
from planner.model.offers import Odds, overrides
from planner.model.problem import Guarantee, Problem
from planner.plans.plan import Plan
from planner.search.request import Request, Strategy, ask, plain_request
from planner.search.result import Result, Status
from planner.search.strategies import STRATEGIES
from planner.support.errors import LimitReached
from planner.support.limits import Limits, charged_to

if TYPE_CHECKING:
    from planner.replan.run import Run

Heuristic: TypeAlias = Callable[[Any], float] | str | None

TOLERANCE = 1e-6
READINGS_A_MICROSECOND = 100  # the two searches count their work in different units


def has_own_heuristic(task: FactoredProblem) -> bool:
    from planner.factored.task import Task

    return overrides(task, Task, "heuristic")


def guiding_task(problem: Problem[Any, Any]) -> FactoredProblem | None:
    """The task that the named heuristics are made for: with hidden facts, that of true states."""
    hidden = as_hidden(problem)
    return as_factored(hidden.world if hidden and hidden.hiding else problem)


def guide_for(
    given: Heuristic, strategy: Strategy | str, criterion: Criterion, problem: Problem[Any, Any]
) -> Heuristic:
    """The heuristic that the strategy is to be handed. None is the problem's own."""
    task = guiding_task(problem)
    if strategy == "replan" and as_hidden(problem):
        strategy = "greedy"  # which it falls back on
    if isinstance(strategy, str) and (strategy == "replan" or not STRATEGIES[strategy].informed):
        return "blind"
    if criterion is EXPECTED_COST and (callable(given) or given in ("ff", "hadd")):
        warnings.warn(
            "this heuristic is not known to bound the expected cost, so it guides only the search "
            "for a first plan; for the bound, define expected_heuristic",
            stacklevel=4,
        )
    if given is not None or task is None or has_own_heuristic(task):
        return given
    if strategy in ("astar", "idastar") and (criterion is STRONG or task is not problem):
        return "lmcut" if costs_as_ground(task) else "blind"
    return "ff"


def request_for(
    problem: Problem[Any, Any],
    guide: Heuristic,
    criterion: Criterion,
    limits: Limits,
    tolerance: float = TOLERANCE,
) -> Request:
    if criterion.objective:
        return _OddsRequest(problem, guide, limits, tolerance).under(criterion)
    if guide is None or callable(guide):
        request = plain_request(problem, criterion, limits)
        return request._replace(heuristic=request.offers.heuristic if guide is None else guide)
    if guide == "blind" or (task := guiding_task(problem)) is None:
        return plain_request(problem, criterion, limits, None)
    from planner.factored.relaxation.heuristics import make_heuristic

    estimate = make_heuristic(task, guide, limits)
    if task is not problem:
        estimate = problem.estimator(estimate)  # type: ignore[attr-defined]
    return plain_request(problem, criterion, limits, estimate)


class _OddsRequest:
    """No bound or verdict may rest on a heuristic for the worst case, so that one only guides."""

    def __init__(
        self, problem: Problem[Any, Any], guide: Heuristic, limits: Limits, tolerance: float
    ) -> None:
        self._problem, self._guide, self._limits = problem, guide, limits
        self._task, self._tolerance, self._odds = as_factored(problem), tolerance, Odds(problem)
        self._run: Run | None = None  # of `replan`, whose dead ends prune the search

    def under(self, criterion: Criterion) -> Request:
        task, work = self._task, 0.0
        heuristic = self._guidance() if criterion.gives_up else self._bound()
        if task is not None and heuristic is not None:
            work = (1 if criterion.gives_up else 8) * (len(task.ground.actions) + 100) * 2.0
        return plain_request(self._problem, criterion, self._limits, heuristic)._replace(
            tolerance=self._tolerance,
            estimate_work=work,
            sure_plan=self._sure_plan if task is not None or self._guidance() else None,
            cheaper_plans=None if criterion.gives_up else self._cheaper_plans(),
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
            return inf if self._run and self._run.space.is_known_dead(state) else bound(state)

        return estimate

    def _sure_plan(self, limits: Limits) -> Result[Any, Any]:
        task, guarantee = self._task, Guarantee.STRONG_CYCLIC
        try:
            if task is None or not moves_as_ground(task) or callable(self._guide):
                request = plain_request(self._problem, STRONG_CYCLIC, limits, self._guidance())
                return ask(STRATEGIES["greedy"], request)
            from planner.replan.run import Run
            from planner.replan.space import Space
            from planner.replan.techniques import Techniques

            self._run = run = Run(Space(task, STRONG_CYCLIC, limits, Techniques(), seed=0))
            if run.solve():
                return Result(Status.SOLVED, guarantee, run.plan())
            return Result(Status.UNSOLVABLE, guarantee)
        except LimitReached:
            return Result(Status.LIMIT, guarantee)

    def _cheaper_plans(self) -> Iterator[tuple[Plan[Any, Any] | None, float]]:
        """It goes on from `_sure_plan`, and so begins only once that has found one."""
        if self._run is None or self._odds.priced is None:
            return
        share, rounds = self._run.space.limits, self._run.cheaper_plans()
        while True:
            with charged_to(self._limits, share):
                plan, microseconds = next(rounds, (None, None))
            if microseconds is None:
                return
            yield plan, READINGS_A_MICROSECOND * microseconds


def is_trusted(guide: Heuristic, task: FactoredProblem | None) -> bool:
    if task is None or not isinstance(guide, str):
        return True  # a function is trusted to be
    from planner.factored.relaxation.heuristics import is_admissible

    return is_admissible(task, guide)
