"""What the `chances` of a problem or a game must return."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import compress
from typing import Any

from planner.model.keys import ordered
from planner.support.errors import ModelError
from planner.support.numbers import as_float
from planner.support.wording import brief

SUM_TOLERANCE = 1e-6  # enough for 32-bit floats, and too little for a forgotten outcome
LARGEST_RESIDUE = 1e-15  # what rounding can leave of 1 - a - b - ...
LARGEST_DENOMINATOR = 10**6  # of a chance that a person writes


def checked_chances(problem: object, state: Any, action: Any, answer: Any) -> dict[Any, float]:
    """Each possible outcome with its probability. Repeats add up, and the sum is made 1."""

    def fault(cause: str) -> ModelError:
        return ModelError(f"chances() for action {brief(action)} in state {brief(state)} {cause}")

    if isinstance(answer, Mapping):
        answer = answer.items()
    elif isinstance(answer, str | bytes) or not hasattr(answer, "__iter__"):
        raise fault(f"returned {brief(answer)}; return a list of (outcome, probability) pairs")
    pairs = ordered(answer, problem) if isinstance(answer, set | frozenset) else answer
    outcomes, given, total = checked_distribution(pairs, fault)
    chances: dict[Any, float] = {}
    try:
        for outcome, chance in zip(outcomes, given, strict=True):
            chances[outcome] = chances.get(outcome, 0.0) + chance / total
    except TypeError:
        raise fault(f"gave the unhashable state {brief(outcome)}; use a tuple") from None
    return chances


def checked_distribution(
    pairs: Iterable[Any], fault: Callable[[str], ModelError]
) -> tuple[list[Any], list[float], float]:
    """The outcomes that can happen, their probabilities, and the sum of those, which is near 1."""
    outcomes, given, total = [], [], 0.0
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise fault(f"gave {brief(pair)}, which is not an (outcome, probability) pair")
        outcome, chance = pair[0], as_float(pair[1])
        if not -SUM_TOLERANCE <= chance <= 1 + SUM_TOLERANCE:
            raise fault(f"gave {brief(outcome)} the probability {brief(pair[1])}, not one in 0..1")
        if not chance and pair[1] > 0:
            chance = math.ulp(0.0)  # too rare for a float, but it can happen
        if (total := total + chance) > 2:
            break  # it may never end
        outcomes.append(outcome)
        given.append(chance)
    if abs(total - 1) > SUM_TOLERANCE:
        raise fault(f"gave probabilities that add up to {total:.9g}, not to 1")
    if min(given) >= LARGEST_RESIDUE:
        return outcomes, given, total
    given = without_residue(given)
    return list(compress(outcomes, given)), list(filter(None, given)), sum(given)


def require_agreement(
    chances: dict[Any, float], listed: list[Any], method: str, state: Any, action: Any
) -> None:
    """Raise `ModelError` unless the outcomes that the method has listed are those with a chance."""
    try:
        differing = chances.keys() ^ listed
    except TypeError:
        differing = None
    if differing is None or differing:
        outcomes = list(chances)
        unshared = [x for x in (*listed, *outcomes) if (x in listed) != (x in outcomes)]
        outcome = (unshared or listed)[0]
        cause = "it has no chance" if outcome in listed else f"{method}() leaves it out"
        raise ModelError(
            f"chances() and {method}() disagree on the outcome {brief(outcome)} of action "
            f"{brief(action)} in state {brief(state)}: {cause}; define chances() alone"
        )


def without_residue(chances: Sequence[float]) -> list[float]:
    """The chances of one action, with 0 for a remainder that is not 0 only through rounding.

    In floats, 1 - 0.8 - 0.2 is -6e-17 and 1 - 0.7 - 0.3 is 6e-17. A rare outcome stays possible:
    a positive chance goes only if it is just what that subtraction gives, and the others are
    simple fractions that add up to 1.
    """
    cleaned = [max(chance, 0.0) for chance in chances]
    rare = [chance for chance in cleaned if 0 < chance < LARGEST_RESIDUE]
    if len(rare) == 1:
        others = [chance for chance in cleaned if chance >= LARGEST_RESIDUE]
        if rare[0] in _remainders(others) and _add_up_exactly(others):
            cleaned[cleaned.index(rare[0])] = 0.0
    return cleaned


def _remainders(chances: list[float]) -> list[float]:
    """What the usual ways to write "the rest" give in floats."""
    orders = chances, chances[::-1]
    return [reduce(operator.sub, each, 1.0) for each in orders] + [
        1 - reduce(operator.add, each, 0.0) for each in orders
    ]


def _add_up_exactly(chances: list[float]) -> bool:
    from fractions import Fraction

    meant = [Fraction(chance).limit_denominator(LARGEST_DENOMINATOR) for chance in chances]
    return sum(meant) == 1 and [float(fraction) for fraction in meant] == chances
