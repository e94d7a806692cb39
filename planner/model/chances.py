"""What `Problem.chances` must return."""

import math
from collections.abc import Mapping
from typing import Any

from planner.model.keys import ordered
from planner.support.errors import ModelError
from planner.support.numbers import as_float
from planner.support.wording import brief

SUM_TOLERANCE = 1e-6  # enough for 32-bit floats, and too little for a forgotten outcome


def checked_chances(problem: object, state: Any, action: Any, answer: Any) -> dict[Any, float]:
    """Each possible outcome with its probability. Repeats add up, and the sum is made 1."""

    def fault(cause: str) -> ModelError:
        return ModelError(f"chances() for action {brief(action)} in state {brief(state)} {cause}")

    if isinstance(answer, Mapping):
        answer = answer.items()
    elif isinstance(answer, str | bytes) or not hasattr(answer, "__iter__"):
        raise fault(f"returned {brief(answer)}; return a list of (outcome, probability) pairs")
    chances: dict[Any, float] = {}
    total = 0.0
    for pair in ordered(answer, problem) if isinstance(answer, set | frozenset) else answer:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise fault(f"gave {brief(pair)}, which is not an (outcome, probability) pair")
        outcome, chance = pair[0], as_float(pair[1])
        if not 0 <= chance <= 1 + SUM_TOLERANCE:
            raise fault(f"gave {brief(outcome)} the probability {brief(pair[1])}, not one in 0..1")
        if not chance and pair[1] > 0:
            chance = math.ulp(0.0)  # too rare for a float, but it can happen
        if (total := total + chance) > 2:
            break  # it may never end
        try:
            if chance:
                chances[outcome] = chances.get(outcome, 0.0) + chance
        except TypeError:
            raise fault(f"gave the unhashable state {brief(outcome)}; use a tuple") from None
    if abs(total - 1) > SUM_TOLERANCE:
        raise fault(f"gave probabilities that add up to {total:.9g}, not to 1")
    return {outcome: chance / total for outcome, chance in chances.items()}
