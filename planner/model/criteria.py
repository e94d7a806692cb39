"""What a plan is judged by. Every criterion asks for the least value of

    V(goal) = goal        V(s) = min over actions of COMBINE over outcomes of (cost + V(outcome))

and differs only in data: how outcomes combine, and what a goal, a dead end and a step are worth.
"""

from enum import IntEnum
from math import inf
from typing import NamedTuple

from planner.model.problem import Guarantee


class Combine(IntEnum):
    """How the values of an action's outcomes become the action's value."""

    WORST = 0  # the world is hostile, so a plan must not loop
    FAIR = 1  # each outcome comes in the end, so it is enough that one leads on
    MEAN = 2  # the world draws by the odds


class Criterion(NamedTuple):
    """An action that can lead to a dead end is ruled out if a dead end is worth infinity.

    With an `objective`, a plan of least value is wanted. Without one, any plan will do.
    """

    name: str
    guarantee: Guarantee  # what its plans promise
    combine: Combine
    objective: str | None = None
    goal: float = 0.0
    dead_end: float = inf
    cost_weight: float = 1.0  # what a step's cost is multiplied by
    bound_reads: str = "costs at least"  # "a plan ... 3", where 3 is `shown` of a lower bound

    @property
    def retries(self) -> bool:
        """Whether a plan may come back to a state, and try again."""
        return self.combine is not Combine.WORST

    def shown(self, value: float) -> float:
        """The value in the user's terms: a cost, or a chance."""
        return abs(value)

    def reported(self, lower: float, upper: float, slack: float = 0) -> tuple[float, float] | None:
        """Bounds on a mean value in the user's terms, widened by this share for rounding."""
        if self.combine is not Combine.MEAN:
            return None
        if self.goal == -inf:
            return -upper, -lower
        least, most = sorted([self.shown(self.goal), self.shown(self.dead_end)])
        low, high = sorted([self.shown(min(end, self.dead_end)) for end in (lower, upper)])
        underflow = _UNDERFLOW if slack and most < inf else 0.0
        return max(low * (1 - slack) - underflow, least), min(high * (1 + slack) + underflow, most)


_UNDERFLOW = 1e-300  # a chance below this may have been rounded to anything as small

STRONG = Criterion("strong", Guarantee.STRONG, Combine.WORST)
STRONG_CYCLIC = Criterion("strong-cyclic", Guarantee.STRONG_CYCLIC, Combine.FAIR)
WORST_COST = Criterion("cost", Guarantee.STRONG, Combine.WORST, "cost")
WORST_DEPTH = Criterion("depth", Guarantee.STRONG, Combine.WORST, "depth")
# The stochastic shortest path problem.
EXPECTED_COST = Criterion("expected-cost", Guarantee.STRONG_CYCLIC, Combine.MEAN, "expected-cost")
# MaxProb. A value is minus the chance of arriving, so that here too the least is the best.
BEST_EFFORT = Criterion(
    "best-effort",
    Guarantee.BEST_EFFORT,
    Combine.MEAN,
    "probability",
    goal=-1.0,
    dead_end=0.0,
    cost_weight=0.0,
    bound_reads="arrives with a chance of at most",
)
# A value is minus the expected reward, which has no bound. It is solved as the two above.
MOST_REWARD = Criterion("reward", Guarantee.BEST_EFFORT, Combine.MEAN, "reward", goal=-inf)

BY_OBJECTIVE = {
    str(each.objective): each
    for each in (WORST_COST, WORST_DEPTH, EXPECTED_COST, BEST_EFFORT, MOST_REWARD)
}
_BY_GUARANTEE = {each.guarantee: each for each in (STRONG, STRONG_CYCLIC, BEST_EFFORT)}


def criterion_of(guarantee: Guarantee | str) -> Criterion:
    """The criterion that asks for this guarantee, and for nothing more."""
    return _BY_GUARANTEE[Guarantee(guarantee)]
