"""What a plan is judged by: how an action's value follows from the values of its outcomes."""

from typing import NamedTuple

from planner.model.problem import Guarantee


class Criterion(NamedTuple):
    name: str
    guarantee: Guarantee  # what its plans promise
    retries: bool  # whether a plan may come back to a state, and try again
    objective: str | None = None  # if outcomes are averaged by their odds: what for
    gives_up: bool = False  # whether a plan may risk a dead end


STRONG = Criterion("strong", Guarantee.STRONG, retries=False)
STRONG_CYCLIC = Criterion("strong-cyclic", Guarantee.STRONG_CYCLIC, retries=True)
EXPECTED_COST = Criterion("expected-cost", Guarantee.STRONG_CYCLIC, True, "expected-cost")
BEST_EFFORT = Criterion("best-effort", Guarantee.BEST_EFFORT, True, "probability", gives_up=True)


def criterion_of(guarantee: Guarantee | str) -> Criterion:
    criteria = {each.guarantee: each for each in (STRONG, STRONG_CYCLIC, BEST_EFFORT)}
    return criteria[Guarantee(guarantee)]
