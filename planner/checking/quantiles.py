# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The distribution of the cost of a run that arrives, in a chain that has been solved."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from heapq import heappop, heappush
from random import Random

from planner.plans.policies.chain import Chain, TooTangled
from planner.plans.policies.equations import Wides
from planner.support.errors import LimitReached
from planner.support.vectors import Columns, IntColumn, Ints, RealColumn, reals

EFFORT = 40_000_000  # branches that are followed; a step of a random run counts as `DRAW` of them
DRAW, LEVEL = 10, 100  # and each different cost as `LEVEL`
NEGLIGIBLE = 1e-25  # a share of the runs; dropping it lets a free loop end
ROUNDING = 1e-13  # so that 0.7 + 0.1 of the runs count as 0.8 of them
FEWEST_RUNS, ENOUGH_RUNS, MOST_RUNS = 100, 1000, 20_000
MOST_INVERTED = 20_000  # states; each guess takes `TERMS` solutions of the chain
TERMS, AGREEMENT = 14, 3e-3  # of the inverse transform, and between two lengths of it


class OutOfReach(LimitReached):
    def __str__(self) -> str:
        return "this quantile is out of reach: the runs are too long to follow"


def among(costs: Sequence[float], q: float) -> float:
    """The least of these sorted costs that a share `q` of them do not exceed."""
    return costs[max(math.ceil((q - ROUNDING) * len(costs)), 1) - 1] if costs else math.inf


class _Level:
    """The runs that have spent one amount: each entry is a state, and a share of the runs."""

    state: IntColumn
    share: RealColumn

    def __init__(self) -> None:
        self.size = 0
        self.columns = Columns(self, state=0, share=0.0)


class Quantiles:
    """Follows all runs at once, cheapest first. Where that takes too long, it estimates."""

    def __init__(self, chain: Chain, start: int, seed: int | None) -> None:
        self._chain, self._start, self._seed = chain, start, seed
        self._effort = EFFORT + 1000.0 * chain.goal
        self._queue: list[float] = []
        self._levels: dict[float, _Level] = {}
        self._spare: list[_Level] = []
        self._costs: list[float] = []
        self._shares: list[float] = []  # of the runs that cost no more
        self._arrived = 0.0
        self._sampled: list[float] | None = None
        self._here, self._held = Ints(), reals(chain.goal, 0)
        self._weigh()
        self._send(self._level(0.0), start, 1.0)

    def __call__(self, q: float) -> tuple[float, bool]:
        """The quantile, and whether it is exact."""
        if not self._chain.chances.mantissa[self._start]:
            return math.inf, True
        if q == 1:
            return self._dearest(), True
        wanted = q * (1 - ROUNDING)
        while self._queue and self._effort > 0 and not (self._shares and self._arrived >= wanted):
            self._advance()
        place = bisect_left(self._shares, wanted)
        if place < len(self._costs) or not self._queue:
            return self._costs[min(place, len(self._costs) - 1)], True
        if self._sampled is None:
            self._sampled = self._sample()
        if len(self._sampled) < ENOUGH_RUNS and self._chain.goal <= MOST_INVERTED:
            with suppress(TooTangled):
                if cost := self._inverted(q):
                    return cost, False
        if len(self._sampled) * min(q, 1 - q) < 1:
            raise OutOfReach("time")
        return among(self._sampled, q), False

    def share_within(self, cost: float) -> tuple[float, bool]:
        """The share of the runs that arrive which cost no more, and whether that is exact."""
        if not self._chain.chances.mantissa[self._start] or cost >= self._dearest():
            return 1.0, True
        while self._queue and self._queue[0] <= cost and self._effort > 0:
            if self._arrived >= 1 - ROUNDING / 100:
                return 1.0, True
            self._advance()
        place = bisect_right(self._costs, cost)
        known = min(self._shares[place - 1], 1.0) if place else 0.0
        if not self._queue or self._queue[0] > cost:
            return known, True
        if self._sampled is None:
            self._sampled = self._sample()
        if len(self._sampled) < FEWEST_RUNS:
            raise OutOfReach("time")
        return max(known, bisect_right(self._sampled, cost) / len(self._sampled)), False

    def _weigh(self) -> None:
        """Give each branch its chance among the runs that arrive, without the free retries.

        A branch that none of them takes has -1, since a chance may underflow to 0.
        """
        chain, weights = self._chain, Wides(2)
        self._weight = reals(chain.first[chain.goal], -1)
        for state in range(chain.goal):
            weights.put(0, 0, 0)
            for branch in range(chain.first[state], chain.first[state + 1]):
                target = chain.target[branch]
                if chain.chances.mantissa[target] and (chain.cost[branch] or target != state):
                    weights.add_product(0, chain.chance, branch, chain.chances, target)
                    self._weight[branch] = 0
            for branch in range(chain.first[state], chain.first[state + 1]):
                if self._weight[branch] == 0:
                    weights.put(1, 0, 0)
                    weights.add_product(
                        1, chain.chance, branch, chain.chances, chain.target[branch]
                    )
                    weights.put_quotient(1, weights, 1, weights, 0)
                    self._weight[branch] = weights.real(1)

    def _level(self, spent: float) -> _Level:
        level = self._levels.get(spent)
        if level is None:
            level = self._levels[spent] = self._spare.pop() if self._spare else _Level()
            heappush(self._queue, spent)
            self._effort -= LEVEL
        return level

    def _send(self, level: _Level, state: int, share: float) -> None:
        if level.size == level.columns.room:
            level.columns.fit(level, level.size + 1)
        level.state[level.size], level.share[level.size] = state, share
        level.size += 1

    def _advance(self) -> None:
        chain, here, spent = self._chain, self._here, heappop(self._queue)
        level = self._levels.pop(spent)
        here.clear()
        for entry in range(level.size):
            state = level.state[entry]
            if not self._held[state]:
                here.push(state)
            self._held[state] += max(level.share[entry], 5e-324)
        level.size, last_cost = 0, -1.0
        self._spare.append(level)
        while here.has_next():
            state = here.take()
            share, self._held[state] = self._held[state], 0
            if state == chain.goal:
                self._costs.append(spent)
                self._arrived += share
                self._shares.append(self._arrived)
            elif share < NEGLIGIBLE * self._arrived:
                continue
            for branch in range(chain.first[state], chain.first[state + 1]):
                cost = chain.cost[branch]
                if self._weight[branch] >= 0 and (cost or share >= NEGLIGIBLE):
                    if cost != last_cost:
                        level, last_cost = self._level(spent + cost), cost
                        self._effort -= DRAW
                    self._send(level, chain.target[branch], share * self._weight[branch])
                    self._effort -= 1

    def _dearest(self) -> float:
        chain, begin = self._chain, 0
        worst = reals(chain.goal, 0)
        for part in range(chain.ends.size):
            most, end = 0.0, chain.ends.items[part]
            for place in range(begin, end):
                state = chain.order.items[place]
                for branch in range(chain.first[state], chain.first[state + 1]):
                    target, cost = chain.target[branch], chain.cost[branch]
                    if self._weight[branch] >= 0 and chain.part[target] != part:
                        most = max(most, cost + worst[target])
                    elif self._weight[branch] >= 0 and cost:
                        most = math.inf
            for place in range(begin, end):
                worst[chain.order.items[place]] = most
            begin = end
        return worst[self._start]

    def _sample(self) -> list[float]:
        """The sorted costs of as many random runs as the effort allows."""
        chain, luck, costs = self._chain, Random(self._seed).random, []
        state, spent = self._start, 0.0
        for _ in range(EFFORT // DRAW):
            left, taken = luck(), 0
            for branch in range(chain.first[state], chain.first[state + 1]):
                if left >= 0 and self._weight[branch] >= 0:
                    left, taken = left - self._weight[branch], branch
            state, spent = chain.target[taken], spent + chain.cost[taken]
            if state == chain.goal:
                costs.append(spent)
                state, spent = self._start, 0.0
                if len(costs) == MOST_RUNS:
                    break
        return sorted(costs)

    def _discounted(self, rate: float) -> float:
        """The mean of exp(-rate * cost): the chance of arriving, if each unit may end the run."""
        chain, rows = self._chain, []
        for state in range(chain.goal):
            row = []
            for branch in range(chain.first[state], chain.first[state + 1]):
                weight, exponent = self._weight[branch], -rate * chain.cost[branch]
                row.append((chain.target[branch], weight * math.exp(exponent), 0))
                row.append((chain.goal + 1, weight * -math.expm1(exponent), 0))
            rows.append([branch for branch in row if branch[1] > 0])
        return Chain([*rows, [(-1, 1, 0)], []], effort=EFFORT // TERMS).probability(self._start)

    def _inverted(self, q: float) -> float | None:
        """Newton's method on the distribution, as Stehfest's formula gets it from its transform.

        That needs a smooth distribution, which is what very many retries give. Such a one is near
        to an exponential one, so the formula is used only for the difference between the two.
        """
        mean, low, high = self._chain.arriving_cost(self._start), 0.0, math.inf
        cost = -math.log1p(-q) * mean
        for _ in range(min(40, 4 * MOST_INVERTED // self._chain.goal)):
            if not 0 < cost < math.inf:
                break
            rates = [k * math.log(2) / cost for k in range(1, TERMS + 1)]
            points = [self._discounted(rate) - 1 / (1 + rate * mean) for rate in rates]
            (share, slope), (rougher, _) = _stehfest(points), _stehfest(points[: TERMS - 2])
            doubt, share = abs(share - rougher), share - math.expm1(-cost / mean)
            slope += cost / mean * math.exp(-cost / mean)
            if abs(share - q) <= 2e-5 * slope:
                return cost if doubt <= AGREEMENT * slope else None
            low, high = (cost, high) if share < q else (low, cost)
            guess = cost * (1 + (q - share) / slope) if slope > 0 else math.inf
            cost = guess if low < guess < min(high, 8 * cost) else min((low + high) / 2, 8 * cost)
        return None


def _stehfest(points: Sequence[float]) -> tuple[float, float]:
    """P(cost <= t) and its slope against log t, from the transform at the multiples of ln 2 / t."""
    half, share, slope = len(points) // 2, 0.0, 0.0
    for k, point in enumerate(points, 1):
        weight = 0
        for j in range((k + 1) // 2, min(k, half) + 1):
            weight += (
                j ** (half + 1) * math.comb(half, j) * math.comb(2 * j, j) * math.comb(j, k - j)
            )
        term = (-weight if (k + half) % 2 else weight) * point / math.factorial(half)
        share, slope = share + term / k, slope + term
    return share, slope * math.log(2)
