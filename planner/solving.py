"""`solve`: pick the strategy, guarantee and heuristic, and search within the limits."""

import warnings
from collections.abc import Callable
from functools import partial
from math import inf
from time import monotonic
from typing import Any

import attrs

from planner.choosing import (
    checked_heuristic,
    checked_tolerance,
    chosen_criterion,
    chosen_strategy,
    searcher_for,
    uses_heuristic,
)
from planner.factored.problem import as_factored
from planner.guiding import Heuristic, guide_for, guiding_task, is_trusted, request_for
from planner.model.aima import warn_of_ignored
from planner.model.contract import require_problem
from planner.model.criteria import STRONG_CYCLIC, Criterion
from planner.model.hidden import as_hidden
from planner.model.problem import Action, Guarantee, Problem, State
from planner.search.request import Strategy, ask
from planner.search.result import Result, Status, stopped
from planner.support.errors import LimitReached, UsageError, limit_of
from planner.support.limits import Limits, Stats
from planner.support.process import Heeding, interrupting
from planner.support.wording import brief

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
    trace: bool = False,
) -> Result[State, Action]:
    """Find a conditional plan, prove that there is none, or stop at a limit.

    The defaults are "astar" and "strong" for a Python problem, and "replan" and "strong-cyclic"
    for a task from PDDL or a `Model`. A Python problem's strong-cyclic plan is found by "greedy".
    `objective="expected-cost"` asks for the sure plan that is cheapest on average, and
    `guarantee="best-effort"` for the greatest chance; both are proved to the relative `tolerance`,
    by default 1e-6, and at a limit or Ctrl-C give the best plan so far.

    `heuristic` is a function of a state, trusted to be admissible, or a name: "blind", and for
    PDDL "hmax", "lmcut", "hadd" or "ff". `time_limit` is in seconds, and `memory_limit` in MB
    beyond what the process already holds. `progress` is called with the statistics about ten times
    a second. `keep_graph` fills `result.graph`, and `trace` fills `result.trace` with the steps of
    the search.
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
        trace=trace,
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
    trace: bool = False,
) -> Result[State, Action]:
    """`solve`, under limits that are already running. `memory_limit` is for `result.explain`."""
    require_problem(problem)
    warn_of_ignored(problem, stacklevel=3, has_heuristic=heuristic is not None)
    task, criterion = guiding_task(problem), chosen_criterion(problem, guarantee, objective)
    heuristic = checked_heuristic(heuristic, task)
    strategy = chosen_strategy(strategy, criterion, problem, heuristic, limits)
    share = checked_tolerance(tolerance, criterion)
    hidden = as_hidden(problem)
    listed = hidden is not None and task is None  # `replan` takes any heuristic for such beliefs
    if heuristic is not None and not (
        uses_heuristic(strategy, heuristic) or (listed and strategy == "replan")
    ):
        warnings.warn(f'the strategy "{strategy}" does not use the heuristic', stacklevel=3)
    guide = guide_for(heuristic, strategy, criterion, problem)
    if trace:
        from planner.search.watching.recorder import Recorder

        limits._recorder = Recorder(problem, strategy, criterion)
    try:
        with interrupting(limits):
            if task is problem:
                task.prepare(limits)
            request = request_for(problem, guide, criterion, limits, share)
        result = ask(searcher_for(strategy, problem, criterion), request)
    except (LimitReached, MemoryError) as error:
        result = stopped(criterion, limits, limit_of(error))
    if not isinstance(result, Result):
        raise UsageError(f"the strategy's search() returned {brief(result)}, not a planner.Result")
    if result.status is Status.UNSOLVABLE and limits._reached:
        # Something caught the error, and carried on as if nothing were there.
        result = attrs.evolve(result, status=Status.LIMIT, limit=limits._reached)
    elif result.status is Status.UNSOLVABLE:
        spent = limits.stats().seconds
        left = limits.deadline - limits.started - spent
        allowance = min(left, _EXPLAINING_SECONDS + 3 * spent), limits.max_states, memory_limit
        result = attrs.evolve(
            result,
            allows_retries=problem.strong_only is None and not hidden,
            explainer=partial(_explain, problem, criterion, heuristic, *allowance),
        )
    elif not (criterion.objective or is_trusted(guide, task)) or (
        result.objective == "cost" and hidden and not hidden.costs_are_seen()
    ):
        result = attrs.evolve(result, optimal=False, overestimate=None)
    return attrs.evolve(result, trace=limits._recorder.finish(result)) if trace else result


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
    from planner.diagnosis.secrets import Secrets

    task = as_factored(problem)
    if task is not None and not callable(heuristic):
        heuristic = None  # the defaults find plans and dead ends soonest
    guide = guide_for(heuristic, "greedy", STRONG_CYCLIC, problem)
    if criterion.objective and not isinstance(guide, str):
        guide = "blind"  # under these criteria, a dead end of the user's heuristic proves nothing
    steer = partial(request_for, problem, guide)
    retry = partial(solve_within, problem, guarantee=Guarantee.STRONG_CYCLIC, heuristic=heuristic)
    if time_limit is not None:
        seconds = Limits(time_limit=time_limit).deadline - monotonic()  # which checks it too
    limits = Limits(
        time_limit=max(seconds, _LEAST_EXPLAINING_SECONDS),
        max_states=None if max_states == inf else int(max_states),
        memory_limit=memory_limit,
    )
    if hidden := as_hidden(problem):
        with Heeding(limits):
            return Secrets(hidden, criterion, solve_within, limits).text()
    return Explanation(problem, criterion, steer, retry, limits).text()
