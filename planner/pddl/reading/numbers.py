"""Numerals, and the probabilities of one `probabilistic`."""

import re
from math import lcm

from planner.pddl.errors import MAX_NUMERATOR
from planner.pddl.reading import unsupported
from planner.pddl.reading.names import Names, unexpected
from planner.pddl.reading.syntax import Number
from planner.pddl.reading.tokens import Group

_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?|[-+]?\d+/0*[1-9]\d*"
_PRINTING_ERROR = 1e-9  # by which floats that a program printed may miss 1
_SMALL_EXCESS = 0.02  # by which any probabilities may pass 1
_ROUNDING_ERROR = 0.05  # by which many short decimals may miss it
_LONGEST_NUMERAL = 400
_MAX_BITS = 20_000  # of a numerator or denominator, so that exact arithmetic stays quick


def number(item: Group | str) -> "Number | None":
    """The exact value of a numeral, or None for anything else."""
    if not isinstance(item, str) or len(item) > _LONGEST_NUMERAL or not item.isascii():
        return None
    if item.isdigit():
        return int(item)
    if not re.fullmatch(_NUMBER, item):
        return None
    from fractions import Fraction

    return Fraction(item)


def bounded(value: Number, place: Group) -> Number:
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > _MAX_BITS:
        raise place.error("the numbers here grow too long to compute with")
    return value


def fits(value: Number, denominator: int) -> bool:
    """Whether a number of the state has room for the value. A denominator of 0 stands for any."""
    steps = denominator or value.denominator
    return max(value, -value, 1) * steps <= MAX_NUMERATOR


def probabilities(group: Group, owner: str, names: Names) -> list[Number]:
    """The chance of each branch, and last that of nothing happening. They add up to 1."""
    weights: list[Number] = []
    total: Number = 0
    for index in range(1, len(group), 2):
        item, weight = group[index], number(group[index])
        if isinstance(item, Group) and number(item.head) is not None:
            if Group not in map(type, item) and len(item) > 1 and number(item[1]) is not None:
                raise unsupported.refusal(unsupported.IMPRECISE, group)
            cause = f"expected a probability in {owner}, but it stands in brackets"
            raise group.error(f"{cause}; write (probabilistic {item.head} effect ...)", index)
        if weight is None or weight < 0:
            raise unexpected(group, index, f"a probability in {owner}")
        if index + 1 == len(group):
            raise unexpected(group, index + 1, f"an effect in {owner}")
        weights.append(weight)
        total = bounded(total + weight, group)
    gap = 1 - total if total < 1 else total - 1
    if gap > _PRINTING_ERROR:
        # Each is off by less than a unit in its last place, taken to be the second or a later one.
        rounded = gap <= _ROUNDING_ERROR and (
            gap * lcm(100, *[weight.denominator for weight in weights]) < len(weights)
        )
        these = f"these probabilities in {owner} add up to"
        if total < 1:
            if rounded:
                cause = f"{these} {float(total):.12g}, which leaves {float(gap):.12g}"
                cause += " in which nothing happens; if they are rounded, write fractions like 1/3"
                names.warn(cause, group, advice=True)
            return [*weights, gap]
        if gap > _SMALL_EXCESS and not rounded:
            raise group.error(f"{these} more than 1")
        names.warn(f"{these} {float(total):.12g}, and are scaled down to 1", group, advice=True)
    return [*(weights if total == 1 else [weight / total for weight in weights]), 0]
