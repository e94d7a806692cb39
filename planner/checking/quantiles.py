"""The distribution of the cost of a run that arrives, in a chain that has been solved."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal, localcontext
from functools import cached_property
from heapq import heappop, heappush
from itertools import islice
from operator import itemgetter
from random import Random

from planner.checking.simulation import drawing, lottery, simulate
from planner.plans.policies.chain import WIDE, ZERO, Chain, Row, TooTangled
from planner.plans.policies.steps import GOAL
from planner.support.errors import LimitReached

EFFORT = 2_000_000  # branches followed, by each of the methods
NEGLIGIBLE = 1e-25  # a share of the runs; dropping it lets a free loop end
ROUNDING = 1e-13  # so that 0.7 + 0.1 of the runs count as 0.8 of them
ENOUGH_RUNS, MOST_RUNS = 1000, 20_000
MOST_INVERTED = 3000  # states; each guess takes `TERMS` solutions of the chain
TERMS, AGREEMENT = 20, 1e-3  # of the inverse transform, and between two lengths of it


class OutOfReach(LimitReached):
    def __str__(self) -> str:
        return "this quantile is out of reach: the runs are too long to follow"


def among(costs: Sequence[float], q: float) -> float:
    """The least of these sorted costs that a share `q` of them do not exceed."""
    return costs[max(math.ceil((q - ROUNDING) * len(costs)), 1) - 1] if costs else math.inf


class Quantiles:
    """Follows all runs at once, cheapest first. Where that takes too long, it estimates."""

    def __init__(self, chain: Chain, start: int, seed: int | None) -> None:
        self._chain, self._seed, self._effort = chain, seed, EFFORT + 10 * len(chain.rows)
        self._start = start
        self._queue, self._underway = [0.0], {0.0: {start: 1.0}}  # by cost, each state's share
        self._costs: list[float] = []
        self._shares: list[float] = []  # of the runs that cost no more

    def __call__(self, q: float) -> tuple[float, bool]:
        """The quantile, and whether it is exact."""
        if not self._chain.chances[self._start]:
            return math.inf, True
        if q == 1:
            return self._dearest(), True
        wanted = q * (1 - ROUNDING)
        while (
            self._queue and self._effort > 0 and not (self._shares and self._shares[-1] >= wanted)
        ):
            self._advance()
        place = bisect_left(self._shares, wanted)
        if place < len(self._costs) or not self._queue:
            return self._costs[min(place, len(self._costs) - 1)], True
        if len(self._sample) < ENOUGH_RUNS and len(self._chain.rows) <= MOST_INVERTED:
            with suppress(TooTangled):
                if cost := self._inverted(q):
                    return cost, False
        if len(self._sample) * min(q, 1 - q) < 1:
            raise OutOfReach("time")
        return among(self._sample, q), False

    @cached_property
    def _rows(self) -> list[Row]:
        """The chain as the runs that arrive see it, without the retries that are free."""
        chances, rows = self._chain.chances, list[Row]()
        with localcontext(WIDE):
            for state, row in enumerate(self._chain.rows):
                kept = [(to, p, c) for to, p, c in row if chances[to] and (c or to != state)]
                weights = [Decimal(p) * chances[to] for to, p, _ in kept]
                total = sum(weights, ZERO)
                shares = [float(weight / total) for weight in weights]
                rows.append([(to, p, c) for (to, _, c), p in zip(kept, shares, strict=True)])
        return rows

    def _advance(self) -> None:
        spent = heappop(self._queue)
        for state, share in self._underway.pop(spent).items():
            if state == GOAL:
                self._costs.append(spent)
                self._shares.append(share + (self._shares[-1] if self._shares else 0))
                continue
            self._effort -= len(self._rows[state])
            for to, chance, cost in self._rows[state]:
                if not cost and share < NEGLIGIBLE:
                    continue
                if (later := self._underway.get(spent + cost)) is None:
                    later = self._underway[spent + cost] = {}
                    heappush(self._queue, spent + cost)
                later[to] = later.get(to, 0.0) + share * chance

    def _dearest(self) -> float:
        worst = {GOAL: 0.0}
        for part in self._chain.parts:
            branches = [branch for state in part for branch in self._rows[state]]
            ways = [c + worst[to] if to in worst else c and math.inf for to, _, c in branches]
            worst |= dict.fromkeys(part, max(ways, default=0.0))
        return worst[self._start]

    @cached_property
    def _sample(self) -> list[float]:
        """The sorted costs of as many random runs as the effort allows."""
        lottery_at = [*map(lottery, self._rows), None].__getitem__  # the last place is GOAL's
        draw, effort, costs = drawing(Random(self._seed)), EFFORT, list[float]()
        while effort and len(costs) < MOST_RUNS:
            run = list(islice(simulate(lottery_at, draw, self._start), effort))
            effort -= len(run)
            if run[-1][0] == GOAL:
                costs.append(sum(map(itemgetter(1), run)))
        return sorted(costs)

    def _inverted(self, q: float) -> float | None:
        """Newton's method on the distribution, as Stehfest's formula gets it from its transform.

        That needs a smooth distribution, which is what very many retries give.
        """
        chain, low, high = self._chain, 0.0, math.inf
        cost = -math.log1p(-q) * chain.arriving_cost(self._start)
        for _ in range(min(40, 4 * MOST_INVERTED // len(chain.rows))):
            if not 0 < cost < math.inf:
                break
            with localcontext(WIDE):
                rate = Decimal(2).ln() / Decimal(cost)
                rates = [k * rate for k in range(1, TERMS + 1)]
                points = [chain.discounted(self._start, each, EFFORT // TERMS) for each in rates]
                (share, slope), (rougher, _) = _stehfest(points), _stehfest(points[:-4])
            if abs(share - q) <= 1e-6 * slope:
                if abs(share - rougher) <= AGREEMENT * slope:
                    return cost
                break
            low, high = (cost, high) if share < q else (low, cost)
            guess = cost * (1 + (q - share) / slope) if slope > 0 else math.inf
            cost = guess if low < guess < min(high, 8 * cost) else min((low + high) / 2, 8 * cost)
        return None


def _stehfest(points: Sequence[Decimal]) -> tuple[float, float]:
    """P(cost <= t) and its slope against log t, from the transform at the multiples of ln 2 / t."""
    half, share, slope = len(points) // 2, ZERO, ZERO
    for k, point in enumerate(points, 1):
        weight = sum(
            j ** (half + 1) * math.comb(half, j) * math.comb(2 * j, j) * math.comb(j, k - j)
            for j in range((k + 1) // 2, min(k, half) + 1)
        )
        term = (-1) ** (k + half) * weight * point / math.factorial(half)
        share, slope = share + term / k, slope + term
    return float(share), float(slope) * math.log(2)
