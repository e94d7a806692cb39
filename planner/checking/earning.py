"""What a plan earns. Steps are counted and discounted here, whatever the plan itself counts."""

import math
from collections.abc import Callable
from functools import lru_cache
from random import Random
from typing import Any

from planner.checking.execution import Decision, Execution, Pair
from planner.checking.simulation import drawing, lottery
from planner.checking.walk import Numbering
from planner.dynamics import Odds, is_constrained
from planner.model.rewards import REWARD, Total, checked_reward, total_of
from planner.plans.policies.chain import Chain
from planner.plans.policies.policy import NotApplicable
from planner.plans.policies.steps import GOAL
from planner.support.errors import GaveUp, InvalidPlan, StateNotCovered
from planner.support.graphs import distances_to
from planner.support.limits import Limits

REMEMBERED = 100_000  # steps, while sampling
NEGLIGIBLE = 1e-9  # a sampled run is cut off once its steps count for no more than this

Rows = list[list[tuple[int, float, float]]]


class TimedExecution(Execution):
    """Another execution, up to a horizon. Its memory is that one's, and the count of steps.

    Where a run is over short of a goal, by the horizon or for want of an action, it `GaveUp`.
    """

    def __init__(self, inner: Execution, total: Total) -> None:
        super().__init__(inner.problem, inner.policy)
        self.dynamics = inner.dynamics
        self.inner, self.total, self.start_count = inner, total, inner.start_count
        self._must_act = inner.policy.objective == REWARD

    def starts(self) -> list[Pair]:
        return [(state, (memory, 0)) for state, memory in self.inner.starts()]

    def random_start(self, random: Random) -> Pair:
        state, memory = self.inner.random_start(random)
        return state, (memory, 0)

    def is_goal(self, pair: Pair) -> bool:
        return self.inner.is_goal(untimed(pair))

    def is_draw(self, pair: Pair) -> bool:
        return bool(self.problem.draws_start and pair[0] == self.problem.initial)

    def decide(self, pair: Pair) -> Decision | None:
        (state, (_, steps)), problem = pair, self.problem
        if self.is_goal(pair):
            return None
        is_broken = is_constrained(problem) and problem.broken(state)
        if steps == self.total.horizon and not (is_broken or self.is_draw(pair)):
            raise GaveUp("the run is at its horizon")
        try:
            decision = self.inner.decide(untimed(pair))
        except StateNotCovered as error:
            if not is_broken and not list(problem.actions(state)):
                raise GaveUp("no action applies") from None
            if self._must_act and isinstance(error, GaveUp):
                raise StateNotCovered(f"{error}, where the run must go on") from None
            raise
        steps += self.total.horizon is not None and not self.is_draw(pair)
        return decision and Decision(pair, decision.action, (decision.memory, steps))

    def outcomes(self, decision: Decision) -> list[Pair]:
        pairs = self.inner.outcomes(_untimed_decision(decision))
        return [(state, (memory, decision.memory[1])) for state, memory in pairs]

    def odds(self, decision: Decision) -> Odds:
        odds, steps = self.inner.odds(_untimed_decision(decision)), decision.memory[1]
        return [((state, (memory, steps)), chance, cost) for (state, memory), chance, cost in odds]

    def cost(self, pair: Pair, action: Any, outcome: Pair) -> float:
        return self.inner.cost(untimed(pair), action, untimed(outcome))

    def node(self, pair: Pair) -> Any:
        return self.inner.node(untimed(pair))

    def conditions(self, decision: Decision, outcomes: Any) -> list[str]:
        return self.inner.conditions(_untimed_decision(decision), list(map(untimed, outcomes)))

    def reward(self, pair: Pair, action: Any, outcome: Pair) -> float:
        step = pair[0], action, outcome[0]
        return checked_reward(self.problem.reward(*step), *step)

    def onward(self, pair: Pair) -> float:
        """How much all that follows this step counts."""
        return 1.0 if self.is_draw(pair) else self.total.discount

    def rewarded(self, pair: Pair) -> Odds:
        """What can follow, with its chance and its reward. Nothing does where the plan stops."""
        try:
            if (decision := self.decide(pair)) is None:
                return ()
            odds, action = self.odds(decision), decision.action
        except GaveUp:
            return ()
        except StateNotCovered as error:
            if self._must_act or isinstance(error, NotApplicable):
                raise InvalidPlan(str(error)) from None
            return ()
        return [(to, chance, self.reward(pair, action, to)) for to, chance, _ in odds]


def timed_execution(inner: Execution, discount: Any = None, horizon: Any = None) -> TimedExecution:
    """Under the plan's own discount and horizon, or the problem's, unless others are given."""
    total = total_of(inner.problem, inner.policy.objective)
    return TimedExecution(inner, total.changed(discount, horizon))


def untimed(pair: Pair) -> Pair:
    return pair[0], pair[1][0]


def _untimed_decision(decision: Decision) -> Decision:
    return Decision(untimed(decision.pair), decision.action, decision.memory[0])


def exact_reward(execution: TimedExecution, limits: Limits, most: float) -> float:
    """The gains less the losses. Either may be infinite, and if both are, the answer is NaN."""
    numbers, rows = Numbering(execution.starts(), execution.is_goal), Rows()
    for pair in numbers.breadth_first(limits, most):
        odds, onward = execution.rewarded(pair), execution.onward(pair)
        mean = math.fsum([chance * reward for _, chance, reward in odds])
        size = sum([chance * abs(reward) for _, chance, reward in odds])
        mean = mean if abs(mean) > 1e-15 * size else 0.0  # what rounding leaves of a fair bet
        row = [(numbers[to], chance * onward, mean) for to, chance, _ in odds if chance * onward]
        rows.append([*row, (GOAL, 1 - onward, mean)] if onward < 1 else row)
    rows.append([(start, 1.0, 0.0) for start in numbers.starts])
    return _total(rows, 1, limits) - _total(rows, -1, limits)


def _total(rows: Rows, sign: int, limits: Limits) -> float:
    """The mean sum of the rewards of this sign. A run is over where none of those can come."""
    paying = [number for number, row in enumerate(rows) if row and sign * row[0][2] > 0]
    live = distances_to(paying, [(at, to) for at, row in enumerate(rows) for to, _, _ in row])
    priced = [
        [(to, p, max(sign * mean, 0)) for to, p, mean in row] if at in live else [(GOAL, 1.0, 0.0)]
        for at, row in enumerate(rows)
    ]
    return Chain(priced, limits).expected_cost(len(rows) - 1) if paying else 0.0


def sampled_rewards(
    execution: TimedExecution,
    limits: Limits,
    random: Random,
    patience: int,
    is_enough: Callable[[int, int], bool],
) -> tuple[list[float], int]:
    """What runs earn, until so many with so many steps are enough; and how many were cut short."""
    lottery_at = lru_cache(REMEMBERED)(lambda pair: lottery(execution.rewarded(pair)))
    draw, totals, steps, unfinished = drawing(random), list[float](), 0, 0
    while not is_enough(len(totals), steps):
        pair, weight, total, end = execution.random_start(random), 1.0, 0.0, steps + patience
        while weight > NEGLIGIBLE and (lots := lottery_at(pair)):
            limits.check()
            if steps == end:
                unfinished += 1
                break
            outcome, reward = draw(lots)
            total, weight = total + weight * reward, weight * execution.onward(pair)
            pair, steps = outcome, steps + 1
        totals.append(total)
    return totals, unfinished
