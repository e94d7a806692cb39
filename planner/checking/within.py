"""The chance of arriving within a cost. The runs are followed again when it is first asked for."""

import math
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import Any

from planner.checking.quantiles import Quantiles
from planner.plans.policies.chain import Chain
from planner.plans.runtime import exact

FINEST = 10**9  # the largest common denominator by which costs are made whole
ROUNDING = 1e-13  # of a sum of costs that have none


class ChanceWithin:
    """For a chain. Costs count as the decimals that they print as, and are summed exactly."""

    def __init__(self, rows: Callable[[], list[Any]], starts: list[int], seed: int | None) -> None:
        self._rows, self._starts, self._seed = rows, starts, seed

    @cached_property
    def _solved(self) -> tuple[float, Quantiles, int]:
        """The chance of arriving, the costs of that, and what they were multiplied by, or 0."""
        rows = self._rows()
        costs = {cost: exact(cost) for cost in {cost for row in rows for _, _, cost in row}}
        scale = math.lcm(1, *[cost.denominator for cost in costs.values()])
        if scale > FINEST:
            scale = 0
        elif scale > 1:
            rows = [[(to, p, float(costs[cost] * scale)) for to, p, cost in row] for row in rows]
        chain = Chain([*rows, [(start, 1.0, 0.0) for start in self._starts]])
        return chain.probability(len(rows)), Quantiles(chain, len(rows), self._seed), scale

    def __call__(self, cost: float) -> tuple[float, bool]:
        chance, quantiles, scale = self._solved
        is_scaled = scale and abs(cost) < 1e200
        most = math.floor(exact(cost) * scale) if is_scaled else cost * (1 + ROUNDING)
        share, is_exact = quantiles.share_within(most)
        return chance * share, is_exact


class SampledWithin:
    """For a sample. `runs` gives the sorted costs of those that arrive, and how many were made."""

    def __init__(self, runs: Callable[[], tuple[list[float], int, int]]) -> None:
        self._runs = runs

    @cached_property
    def _sample(self) -> tuple[list[float], int, int]:
        return self._runs()

    def __call__(self, cost: float) -> tuple[float, bool]:
        costs, made, _ = self._sample
        return bisect_right(costs, cost * (1 + ROUNDING)) / made, False
