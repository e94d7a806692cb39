"""An evaluation function that can show its reasons."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Generic

from planner.model.problem import State
from planner.support.errors import UsageError
from planner.support.numbers import as_float
from planner.support.wording import brief


class WeightedFeatures(Generic[State]):
    """The sum of weight * feature(state) over named features, each counted for MAX.

        evaluate = WeightedFeatures(material=(1.0, material), mobility=(0.1, mobility))

    Features may also come as one mapping. An instance can stand as a game's `evaluate`.
    """

    def __init__(
        self,
        features: Mapping[str, tuple[float, Callable[[State], float]]] | None = None,
        /,
        **named: tuple[float, Callable[[State], float]],
    ) -> None:
        self.features = {**(features or {}), **named}
        for name, pair in self.features.items():
            weight, feature = pair if isinstance(pair, Sequence) and len(pair) == 2 else (0, None)
            if not (
                isinstance(weight, Real) and math.isfinite(as_float(weight)) and callable(feature)
            ):
                raise UsageError(
                    f"the feature {name!r} must be (a finite weight, a function), not {brief(pair)}"
                )
        # As floats, since numpy's narrow numbers would wrap around in the products.
        self._terms = {name: (float(pair[0]), pair[1]) for name, pair in self.features.items()}

    def __call__(self, state: State) -> float:
        total = 0.0
        for weight, feature in self._terms.values():
            total += weight * as_float(feature(state))
        return total

    def shares(self, state: State) -> dict[str, float]:
        """What each feature adds to the evaluation."""
        return {
            name: weight * as_float(feature(state))
            for name, (weight, feature) in self._terms.items()
        }

    def explain(self, state: State) -> str:
        """A table of each feature's value, weight and share, with the total."""
        width = max(map(len, ("feature", *self.features)))
        rows = [f"{'feature':<{width}} {'value':>10} {'weight':>10} {'share':>10}"]
        for name, (weight, feature) in self._terms.items():
            value = as_float(feature(state))
            rows.append(f"{name:<{width}} {value:>10.4g} {weight:>10.4g} {weight * value:>10.4g}")
        rows.append(f"{'total':<{width}} {self(state):>32.4g}")
        return "\n".join(rows)
