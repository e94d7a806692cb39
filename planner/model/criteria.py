"""What a plan is judged by: how an action's value follows from the values of its outcomes."""

from typing import NamedTuple

from planner.model.problem import Guarantee


class Criterion(NamedTuple):
    name: str
    guarantee: Guarantee  # what its plans promise
    retries: bool  # whether a plan may come back to a state, and try again


STRONG = Criterion("strong", Guarantee.STRONG, retries=False)
STRONG_CYCLIC = Criterion("strong-cyclic", Guarantee.STRONG_CYCLIC, retries=True)


def criterion_of(guarantee: Guarantee | str) -> Criterion:
    return {each.guarantee: each for each in (STRONG, STRONG_CYCLIC)}[Guarantee(guarantee)]
