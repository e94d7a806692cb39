"""The evaluation that chess and backgammon share the shape of."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import mul
from typing import TypeVar

from planner import WeightedFeatures

State = TypeVar("State")


class SquashedFeatures(WeightedFeatures[State]):
    """Features that one pass over the board measures, with their sum squeezed into (-1, 1).

    No estimate can then pass for a win. A sum of `half` becomes 0.5.
    """

    def __init__(
        self, measure: Callable[[State], Sequence[float]], weights: Mapping[str, float], half: float
    ) -> None:
        self._measure, self._weights, self._half = measure, tuple(weights.values()), half
        super().__init__(
            {
                name: (weight, partial(self._amount, index))
                for index, (name, weight) in enumerate(weights.items())
            }
        )

    def _amount(self, index: int, state: State) -> float:
        return self._measure(state)[index]

    def __call__(self, state: State) -> float:
        total: float = sum(map(mul, self._weights, self._measure(state)))
        return total / (abs(total) + self._half)

    def shares(self, state: State) -> dict[str, float]:
        """Each is squeezed by the same factor, so that they add up to the evaluation."""
        shares = super().shares(state)
        scale = abs(sum(shares.values())) + self._half
        return {name: share / scale for name, share in shares.items()}

    def explain(self, state: State) -> str:
        table = WeightedFeatures(self.features).explain(state)
        return f"{table}\nevaluation = total / (|total| + {self._half:g}) = {self(state):.4g}"
