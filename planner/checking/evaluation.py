"""What a plan does under a problem's odds. It trusts nothing but the plan's choice of actions."""

import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from numbers import Integral
from random import Random
from time import monotonic
from typing import Any

import attrs

from planner.checking.execution import Execution, Pair
from planner.checking.quantiles import Quantiles, among
from planner.checking.simulation import drawing, lottery, simulate
from planner.checking.verification import Planned, execution_of, require_pair
from planner.checking.walk import Numbering
from planner.checking.within import ChanceWithin, SampledWithin
from planner.dynamics import Dynamics, Kind, Odds
from planner.model.problem import Problem
from planner.plans.policies.chain import Chain, TooTangled
from planner.plans.policies.policy import NotApplicable
from planner.plans.wording import chance_text
from planner.support.errors import InvalidPlan, LimitReached, StateNotCovered, UsageError
from planner.support.limits import Limits, share_of
from planner.support.numbers import as_float
from planner.support.process import Heeding
from planner.support.statistics import Z, wilson_interval
from planner.support.wording import EQUAL_ODDS, brief, counted

MOST_STATES = 100_000  # of a compact plan, for an exact answer
MANY_STARTS = 100  # past this, hidden states are followed as sets
FEWEST_RUNS, MOST_RUNS, ENOUGH_STEPS = 30, 10_000, 500_000  # unless the runs are given
PATIENCE, LEAST_PATIENCE = 1_000_000, 1000  # steps, after which a run is left unfinished
MOST_TIMED, REWARD_PATIENCE = 500_000, 100_000  # the same as those, for states with their steps
SAMPLING_SHARE = 0.8  # of the time that is left, after which no further run is begun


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
    _within: Callable[[float], tuple[float, bool]] = attrs.field(repr=False, eq=False)
    error: float = 0.0
    probability_error: float = 0.0
    runs: int | None = None
    unfinished: int = 0
    assumes_odds: bool = False  # whether the figures rest on equal odds that nobody gave
    # The reward and its error, or what finds them; and in words, how it adds up if it is the aim.
    _reward: Any = attrs.field(default=None, repr=False, eq=False)
    _total: str = attrs.field(default="", repr=False, eq=False)

    @property
    def expected_reward(self) -> float:
        """Under the plan's own discount and horizon. Without rewards, a step loses its cost."""
        return self._earned()[0]

    @property
    def reward_error(self) -> float:
        """The half-width of a 95% interval around the reward: 0 if that is exact."""
        return self._earned()[1]

    def _earned(self) -> tuple[float, float]:
        if callable(self._reward):
            object.__setattr__(self, "_reward", self._reward())
        return self._reward or (-self.expected_cost, self.error)

    def quantile(self, q: float) -> float:
        """The least cost that a share `q` of the runs that arrive stay within; inf if none does."""
        return self._quantiles(_share(q))[0]

    def quantile_is_exact(self, q: float) -> bool:
        """Even in an exact report, a quantile of very long or very varied runs is an estimate."""
        return self._quantiles(_share(q))[1]

    def chance_within(self, cost: float) -> float:
        """The chance of arriving at no more than this cost, counted as `limit_cost` counts it."""
        return self._within(_cost(cost))[0]

    def chance_within_is_exact(self, cost: float) -> bool:
        """Even in an exact report, that chance is an estimate for very long or varied runs."""
        return self._within(_cost(cost))[1]

    def __str__(self) -> str:
        chance, cost = chance_text(self.probability), f"{self.expected_cost:.6g}"
        how = self.method
        if self.runs is not None:
            chance += f" +/- {100 * self.probability_error:.3g}%"
            cost += f" +/- {self.error:.2g}"
            how += f": {counted(self.runs, 'run')}, 95% confidence"
        if self.unfinished:
            how += f", {self.unfinished:,} unfinished"
        if self.assumes_odds:
            how += f", {EQUAL_ODDS}"
        mean = f", expected cost {cost}" if self.probability == 1 else ""
        if self._total:
            error = f" +/- {self.reward_error:.2g}" if self.reward_error else ""
            arrives = f", chance of arriving {chance}" if self.probability else ""
            return (
                f"expected reward {self.expected_reward:.6g}{error} {self._total}{arrives} ({how})"
            )
        return f"chance of arriving {chance}{mean} ({how})"


def _cost(cost: float) -> float:
    if isinstance(cost, bool) or math.isnan(as_float(cost)):
        raise UsageError(f"a cost is a number, not {brief(cost)}")
    return cost if isinstance(cost, int) else as_float(cost)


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
    discount: float | None = None,
    horizon: int | None = None,
    time_limit: float | None = None,
    max_states: int | None = None,
) -> Evaluation:
    """The plan's chance of arriving on this problem, and what its runs cost.

    It is exact if the plan reaches at most `max_states` states, and otherwise, or if `runs` is
    given, sampled. A run fails where the plan gives up or has no action. Raises `InvalidPlan` for
    an action that does not apply, and `LimitReached` if there is no answer in time.
    A `discount` or a `horizon` takes the place of the plan's own.
    """
    limits = Limits(time_limit=time_limit, max_states=max_states)
    return evaluate_within(problem, plan, limits, runs, seed, discount, horizon)


def evaluate_within(
    problem: Problem[Any, Any],
    plan: Planned,
    limits: Limits,
    runs: int | None = None,
    seed: int | None = 0,
    discount: float | None = None,
    horizon: int | None = None,
) -> Evaluation:
    """As `evaluate`, under limits that have already started."""
    require_pair("evaluate", problem, plan)
    if runs is not None and (isinstance(runs, bool) or not isinstance(runs, Integral) or runs < 1):
        raise UsageError(f"runs must be a whole number from 1, not {brief(runs)}")
    if seed is not None and not isinstance(seed, Integral):
        raise UsageError(f"seed must be a whole number, not {brief(seed)}")
    seed = None if seed is None else int(seed)
    if runs is not None and math.isfinite(limits.max_states):
        warnings.warn("max_states has no effect when the runs are given", stacklevel=3)
    is_timed = discount is not None or horizon is not None or plan.policy.objective == "reward"
    if is_timed or problem._states_rewards:
        with Heeding(limits):
            return _with_rewards(problem, plan, limits, runs, seed, discount, horizon)
    report = _of_arrivals(problem, plan, limits, runs, seed)
    if report.probability == 1:
        return report
    return attrs.evolve(report, reward=partial(_earned, problem, plan, runs, seed))


def _earned(problem: Any, plan: Planned, runs: int | None, seed: int | None) -> tuple[float, float]:
    return _with_rewards(problem, plan, Limits(), runs, seed, None, None)._earned()


def _with_rewards(
    problem: Any, plan: Planned, limits: Limits, runs: int | None, seed: int | None, *given: Any
) -> Evaluation:
    """The reward, and the other figures within the horizon. Both are exact, or both sampled."""
    from planner.checking.earning import exact_reward, sampled_rewards, timed_execution

    timed = timed_execution(execution_of(problem, plan.policy), *given)
    evaluator, total = _Evaluator(timed, limits, seed), str(timed.total)
    if runs is None:
        half, most = share_of(limits, of_time=0.5), limits.max_states
        known = min(plan.policy.explicit_size * ((timed.total.horizon or 0) + 1), MOST_TIMED)
        known = max(known, plan.policy.explicit_size)
        with suppress(LimitReached, TooTangled):
            reward = exact_reward(
                timed, half, max(MOST_STATES, known) if math.isinf(most) else most
            )
            return attrs.evolve(evaluator.exact(known), reward=(reward, 0.0), total=total)
    late = monotonic() + SAMPLING_SHARE / 2 * (limits.deadline - monotonic())

    def is_enough(made: int, steps: int) -> bool:
        if made >= (runs or MOST_RUNS):
            return True
        return not runs and made >= FEWEST_RUNS and (steps > ENOUGH_STEPS or monotonic() > late)

    patience = timed.total.horizon or (REWARD_PATIENCE if timed.total.discount == 1 else PATIENCE)
    totals, cut = sampled_rewards(timed, limits, Random(seed), patience + 1, is_enough)
    if cut:
        message = f"{cut:,} of {counted(len(totals), 'run')} did not end"
        warnings.warn(f"{message}, so the reward is only that of their first steps", stacklevel=4)
    with warnings.catch_warnings(action="ignore"):  # runs need not end
        longest = LEAST_PATIENCE if plan.policy.objective == "reward" else PATIENCE
        report = evaluator.sampled(len(totals), (timed.total.horizon or longest) + 1)
    return attrs.evolve(report, reward=_mean_and_error(totals), total=total)


def _of_arrivals(
    problem: Any, plan: Planned, limits: Limits, runs: int | None, seed: int | None
) -> Evaluation:
    with Heeding(limits):
        evaluator = _Evaluator(execution_of(problem, plan.policy), limits, seed)
        if runs is None:
            with suppress(LimitReached, TooTangled):
                has_sets = Dynamics(problem).kind is Kind.HIDDEN_TASK and problem.ruled is None
                if evaluator.has_many_starts and has_sets:
                    return evaluator.exact_over_sets(problem)
            with suppress(LimitReached, TooTangled):
                return evaluator.exact(plan.policy.explicit_size)
        return evaluator.sampled(runs, PATIENCE + len(plan.policy))


class _Evaluator:
    def __init__(self, execution: Execution, limits: Limits, seed: int | None) -> None:
        self._execution, self._limits = execution, limits
        self._seed = Random().getrandbits(64) if seed is None else seed  # runs can be repeated
        self._assumes_odds = execution.start_count > 1
        self.has_many_starts = execution.start_count > MANY_STARTS

    def _odds(self, pair: Pair) -> Odds:
        """What can follow: nothing at a goal, and nothing where the plan has no action."""
        try:
            decision = self._execution.decide(pair)
            odds = self._execution.odds(decision) if decision else ()
        except NotApplicable as error:
            raise InvalidPlan(str(error)) from None
        except StateNotCovered:
            return ()
        self._assumes_odds |= len(odds) > 1 and self._execution.dynamics.assumes_odds
        return odds

    def _dearest_odds(self, pair: Pair) -> Odds:
        """As `_odds`; but where several ways lead to one state, with the cost of the dearest."""
        if not (odds := self._odds(pair)):
            return odds
        action, cost = self._execution.decide(pair).action, self._execution.cost  # type: ignore[union-attr]
        return [(outcome, chance, cost(pair, action, outcome)) for outcome, chance, _ in odds]

    def exact(self, known_states: int) -> Evaluation:
        """Solve the Markov chain, in half the time at most: the rest is kept for sampling."""
        execution, most = self._execution, self._limits.max_states
        half = share_of(self._limits, of_time=0.5)
        if math.isinf(most):
            most = max(MOST_STATES, known_states)
        if execution.start_count > max(most, 1):
            raise LimitReached("states")
        rows, starts = self._rows(self._odds, half, most)
        return self._solved(rows, starts, half, lambda: self._rows(self._dearest_odds, Limits())[0])

    def _rows(
        self, odds: Callable[[Pair], Odds], limits: Limits, most: float = math.inf
    ) -> tuple[list[Any], list[int]]:
        numbers = Numbering(self._execution.starts(), self._execution.is_goal)
        rows = [
            [(numbers[outcome], chance, cost) for outcome, chance, cost in odds(pair)]
            for pair in numbers.breadth_first(limits, most)
        ]
        return rows, numbers.starts

    def exact_over_sets(self, problem: Any) -> Evaluation:
        """As `exact`, for hidden facts: a state of the chain is a node and a set of true states."""
        from planner.checking.set_odds import SetOdds

        limits = share_of(self._limits, of_time=0.25)
        with Heeding(limits):
            odds = SetOdds(problem, self._execution.policy, limits)
            numbers = Numbering([odds.start], odds.is_goal)
            rows = [
                [(numbers[outcome], chance, cost) for outcome, chance, cost in odds.after(*pair)]
                for pair in numbers.breadth_first(limits, self._limits.max_states)
            ]
        return self._solved(rows, numbers.starts, limits, rows.copy)

    def _solved(
        self,
        rows: list[Any],
        starts: list[int],
        limits: Limits,
        dearest_rows: Callable[[], list[Any]],
    ) -> Evaluation:
        chain = Chain([*rows, [(start, 1.0, 0.0) for start in starts]], limits)
        figures = chain.probability(len(rows)), chain.expected_cost(len(rows))
        quantiles = Quantiles(chain, len(rows), self._seed)
        within = ChanceWithin(dearest_rows, starts, self._seed)
        return Evaluation(*figures, "exact", quantiles, within, assumes_odds=self._assumes_odds)

    def sampled(self, runs: int | None, patience: int) -> Evaluation:
        """Simulate so many runs, or else enough. One is cut off after `patience` steps."""
        costs, made, unfinished = self._runs(self._odds, runs, patience)
        if unfinished:
            cut = f"{unfinished:,} of {counted(made, 'run')} did not end"
            warnings.warn(f"{cut}, so the chance of arriving may be greater", stacklevel=4)
        again = _Evaluator(self._execution, Limits(), self._seed)
        within = SampledWithin(partial(again._runs, again._dearest_odds, made, patience))
        return _estimate(costs, within, made, unfinished, self._assumes_odds)

    def _runs(
        self, odds: Callable[[Pair], Odds], runs: int | None, patience: int
    ) -> tuple[list[float], int, int]:
        """The sorted costs of the runs that arrive, how many were made, and how many cut off."""
        lottery_at = lru_cache(MOST_STATES)(lambda pair: lottery(odds(pair)))
        random, limits = Random(self._seed), self._limits
        draw = drawing(random)
        costs: list[float] = []
        made = unfinished = steps = longest = 0
        late = monotonic() + SAMPLING_SHARE * (limits.deadline - monotonic())
        while made < (runs or MOST_RUNS):
            if not runs and made >= FEWEST_RUNS and (steps > ENOUGH_STEPS or monotonic() > late):
                break
            made, pair, spent, length = made + 1, self._execution.random_start(random), 0.0, 0
            for outcome, cost in islice(simulate(lottery_at, draw, pair), patience):
                limits.check()
                pair, spent, length = outcome, spent + cost, length + 1
            if lottery_at(pair):
                unfinished += 1
                patience = min(patience, max(patience // 2, 10 * longest, LEAST_PATIENCE))
                continue
            steps, longest = steps + length, max(longest, length)
            if self._execution.is_goal(pair):
                costs.append(spent)
        return sorted(costs), made, unfinished


def _estimate(
    costs: list[float], within: SampledWithin, runs: int, unfinished: int, assumes_odds: bool
) -> Evaluation:
    """The report on a sample, given the sorted costs of the runs that arrived."""
    chance, mean = len(costs) / runs, math.inf
    lowest, _ = wilson_interval(chance, runs)
    _, highest = wilson_interval((len(costs) + unfinished) / runs, runs)
    error = doubt = max(chance - lowest, highest - chance)
    if chance == 1:
        mean, error = _mean_and_error(costs)
        error = max(error, doubt)
    quantiles = partial(_sampled_quantile, costs)
    figures = error, doubt, runs, unfinished, assumes_odds
    return Evaluation(chance, mean, "sampled", quantiles, within, *figures)


def _mean_and_error(values: list[float]) -> tuple[float, float]:
    mean, n = math.fsum(values) / len(values), len(values) - 1
    if not n:
        return mean, math.inf
    student = Z + 2.4 / n + 3 / n**2 + 5.5 / n**3  # a little above Student's t
    return mean, student * math.hypot(*[x - mean for x in values]) / math.sqrt(n * len(values))


def _sampled_quantile(costs: list[float], q: float) -> tuple[float, bool]:
    return among(costs, q), False
