"""What a plan does under a problem's odds. It trusts nothing but the plan's choice of actions."""

import math
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from numbers import Integral
from random import Random
from time import monotonic
from typing import Any

import attrs

from planner.checking.quantiles import Quantiles, among
from planner.checking.true_runs import TrueRuns
from planner.checking.verification import (
    Planned,
    choices_for,
    controller_for,
    explicit_size,
    require_pair,
)
from planner.checking.walk import Chooser
from planner.dynamics import Dynamics
from planner.model.contract import no_outcome
from planner.model.hidden import as_hidden
from planner.model.problem import Problem
from planner.plans.policies.chain import Chain, Row, TooTangled
from planner.plans.policies.policy import NotApplicable
from planner.plans.policies.steps import GOAL
from planner.plans.wording import brief_state, chance_text
from planner.support.errors import (
    GoalReached,
    InvalidPlan,
    LimitReached,
    StateNotCovered,
    UsageError,
)
from planner.support.limits import Limits
from planner.support.numbers import as_float
from planner.support.process import Heeding
from planner.support.wording import EQUAL_ODDS, brief, counted

MOST_STATES = 100_000  # of a compact plan, for an exact answer
FEWEST_RUNS, MOST_RUNS, ENOUGH_STEPS = 30, 10_000, 500_000  # unless the runs are given
PATIENCE, LEAST_PATIENCE = 1_000_000, 1000  # steps, after which a run is left unfinished
Z = 1.959964  # 95% of a normal distribution is within so many deviations

Outcomes = Callable[[Any], Sequence[tuple[Any, float, float]]]


@attrs.frozen
class Evaluation:
    """What `evaluate` found. `expected_cost` is inf unless `probability` is 1.

    `method` is "exact" or "sampled". `error` is the half-width of a 95% interval: around the cost
    if that is finite, and otherwise around the probability, which also has `probability_error`.
    Runs that were cut off are `unfinished`. They are no arrivals, and the interval allows for
    their ending either way.
    """

    probability: float
    expected_cost: float
    method: str
    _quantiles: Callable[[float], tuple[float, bool]] = attrs.field(repr=False, eq=False)
    error: float = 0.0
    probability_error: float = 0.0
    runs: int | None = None
    unfinished: int = 0
    assumes_odds: bool = False  # whether the figures rest on equal odds that nobody gave

    def quantile(self, q: float) -> float:
        """The least cost that a share `q` of the runs that arrive stay within; inf if none does."""
        return self._quantiles(_share(q))[0]

    def quantile_is_exact(self, q: float) -> bool:
        """Even in an exact report, a quantile of very long or very varied runs is an estimate."""
        return self._quantiles(_share(q))[1]

    def __str__(self) -> str:
        chance, cost = chance_text(self.probability), f"{self.expected_cost:.6g}"
        how = self.method
        if self.runs is not None:
            chance += f" +/- {100 * self.probability_error:.3g}%"
            cost += f" +/- {self.error:.2g}"
            how += f": {counted(self.runs, 'run')}, 95% confidence"
            how += f", {self.unfinished:,} unfinished" * bool(self.unfinished)
        if self.assumes_odds:
            how += f", {EQUAL_ODDS}"
        mean = f", expected cost {cost}" if self.probability == 1 else ""
        return f"chance of arriving {chance}{mean} ({how})"


def _share(q: float) -> float:
    if not 0 <= as_float(q) <= 1:
        raise UsageError(f"a quantile is a number from 0 to 1, not {brief(q)}")
    return float(q)


def evaluate(
    problem: Problem[Any, Any],
    plan: Planned,
    runs: int | None = None,
    seed: int | None = 0,
    *,
    time_limit: float | None = None,
    max_states: int | None = None,
) -> Evaluation:
    """The plan's chance of arriving on this problem, and what its runs cost.

    It is exact if the plan reaches at most `max_states` states, and otherwise, or if `runs` is
    given, sampled. A run fails where the plan gives up or has no action. Raises `InvalidPlan` for
    an action that does not apply, and `LimitReached` if there is no answer in time.
    """
    limits = Limits(time_limit=time_limit, max_states=max_states)
    return evaluate_within(problem, plan, limits, runs, seed)


def evaluate_within(
    problem: Problem[Any, Any],
    plan: Planned,
    limits: Limits,
    runs: int | None = None,
    seed: int | None = 0,
) -> Evaluation:
    require_pair("evaluate", problem, plan)
    if runs is not None and (isinstance(runs, bool) or not isinstance(runs, Integral) or runs < 1):
        raise UsageError(f"runs must be a whole number from 1, not {brief(runs)}")
    if seed is not None and not isinstance(seed, Integral):
        raise UsageError(f"seed must be a whole number, not {brief(seed)}")
    seed = None if seed is None else int(seed)
    with Heeding(limits):
        return _evaluated(problem, plan, limits, runs, seed)


def _evaluated(
    problem: Problem[Any, Any],
    plan: Planned,
    limits: Limits,
    runs: int | None,
    seed: int | None,
) -> Evaluation:
    most, starts, odds = limits.max_states, 1, Dynamics(problem)
    choose: Chooser
    first: Callable[[Random], Any]
    if hidden := as_hidden(problem):
        odds = Dynamics(hidden.world)
        problem = runs_of = TrueRuns(hidden, controller_for(hidden, plan))
        followed = Dynamics(runs_of).changed(outcomes=runs_of.odds)
        choose, first, starts = runs_of.choose, runs_of.drawn, hidden.count_starts()
    else:
        followed = odds
        choose, first = choices_for(problem, plan)[0], lambda _: problem.initial
    ask, branched = partial(_outcomes, problem, followed, choose), False

    def outcomes(state: Any) -> Sequence[tuple[Any, float, float]]:
        nonlocal branched
        found = ask(state)
        branched |= len(found) > 1
        return found

    def finished(report: Evaluation) -> Evaluation:
        return attrs.evolve(report, assumes_odds=starts > 1 or (branched and odds.assumes_odds))

    if runs is None:
        if math.isinf(most):
            most = max(MOST_STATES, explicit_size(plan))
        # Half the time is kept for sampling.
        half = Limits(
            time_limit=max(limits.deadline - monotonic(), 0) / 2, progress=lambda _: limits.check()
        )
        with suppress(LimitReached, TooTangled):
            if starts > max(most, 1):
                raise LimitReached("states")
            chain = Chain(_rows(problem, outcomes, half, most), half)
            chain.limits = Limits()  # quantiles are asked for later, and bound their own work
            figures = chain.probability(0), chain.expected_cost(0)
            return finished(Evaluation(*figures, "exact", Quantiles(chain, seed)))
    elif math.isfinite(most):
        warnings.warn("max_states has no effect when the runs are given", stacklevel=4)
    patience = PATIENCE + len(plan.policy)
    return finished(_sampled(problem, first, outcomes, limits, runs, Random(seed), patience))


def _outcomes(
    problem: Problem[Any, Any], odds: Dynamics, choose: Chooser, state: Any
) -> Sequence[tuple[Any, float, float]]:
    """What can follow a state that is no goal: nothing, if the plan has no action for it."""
    try:
        action = choose(state)
    except NotApplicable as error:
        raise InvalidPlan(str(error)) from None
    except (StateNotCovered, GoalReached):
        return ()
    if action not in problem.actions(state):
        raise InvalidPlan(f"{action} is not applicable in the state {brief_state(problem, state)}")
    if found := odds.odds(state, action):
        return found
    raise no_outcome(state, action)


def _rows(problem: Problem[Any, Any], outcomes: Outcomes, limits: Limits, most: float) -> list[Row]:
    states = [] if problem.is_goal(problem.initial) else [problem.initial]
    numbers, rows = dict.fromkeys(states, 0), list[Row]()
    for state in states:
        limits.check()
        if len(states) > most:
            raise LimitReached("states")
        found = outcomes(state)
        for outcome, _, _ in found:
            if outcome not in numbers:
                numbers[outcome] = GOAL if problem.is_goal(outcome) else len(states)
                if numbers[outcome] != GOAL:
                    states.append(outcome)
        rows.append([(numbers[outcome], chance, cost) for outcome, chance, cost in found])
    return rows


def _sampled(
    problem: Problem[Any, Any],
    first: Callable[[Random], Any],
    outcomes: Outcomes,
    limits: Limits,
    runs: int | None,
    random: Random,
    patience: int,
) -> Evaluation:
    outcomes = lru_cache(MOST_STATES)(outcomes)
    costs: list[float] = []
    made = unfinished = steps = longest = 0
    late = monotonic() + 0.8 * (limits.deadline - monotonic())
    while made < (runs or MOST_RUNS):
        if runs is None and made >= FEWEST_RUNS and (steps > ENOUGH_STEPS or monotonic() > late):
            break
        made, state, spent, length = made + 1, first(random), 0.0, 0
        while not (arrived := problem.is_goal(state)) and (branches := outcomes(state)):
            limits.check()
            if length == patience:
                unfinished += 1
                patience = min(patience, max(patience // 2, 10 * longest, LEAST_PATIENCE))
                break
            luck = random.random() * sum([chance for _, chance, _ in branches])
            for branch in branches:
                if (luck := luck - branch[1]) < 0:
                    break
            state, spent, length = branch[0], spent + branch[2], length + 1
        else:
            steps, longest = steps + length, max(longest, length)
            costs += [spent] * bool(arrived)
    if unfinished:
        cut = f"{unfinished:,} of {counted(made, 'run')} did not end"
        warnings.warn(f"{cut}, so the chance of arriving may be greater", stacklevel=5)
    return _estimate(sorted(costs), made, unfinished)


def _estimate(costs: list[float], runs: int, unfinished: int) -> Evaluation:
    chance, mean = len(costs) / runs, math.inf
    # The lower end for the arrivals is 1 less the upper end for all other runs.
    lowest, highest = 1 - _upper(runs - len(costs), runs), _upper(len(costs) + unfinished, runs)
    error = doubt = max(chance - lowest, highest - chance)
    if chance == 1:
        mean, error = math.fsum(costs) / runs, math.inf
        if n := runs - 1:
            student = Z + 2.4 / n + 3 / n**2 + 5.5 / n**3  # a little above Student's t
            spread = math.hypot(*[cost - mean for cost in costs]) / math.sqrt(n * runs)
            error = max(student * spread, doubt)
    quantiles = partial(_sampled_quantile, costs)
    return Evaluation(chance, mean, "sampled", quantiles, error, doubt, runs, unfinished)


def _sampled_quantile(costs: list[float], q: float) -> tuple[float, bool]:
    return among(costs, q), False


def _upper(count: int, runs: int) -> float:
    """The upper end of Wilson's interval, which keeps its width when all runs agree."""
    reach = Z * math.sqrt(count * (runs - count) / runs + Z * Z / 4)
    return (count + Z * Z / 2 + reach) / (runs + Z * Z)
