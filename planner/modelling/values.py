"""The values that a user gives to a `Model`, as Python's own."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from itertools import islice
from numbers import Number
from typing import Any

from planner.factored.expressions import Rational, simplest
from planner.model.chances import LARGEST_DENOMINATOR
from planner.model.keys import NoCanonicalKey, canonical_key, ordered
from planner.support.errors import ModelError
from planner.support.numbers import as_float
from planner.support.wording import brief

MOST_FACTS = 10_000  # of one variable
LONGEST_RANGE = 2_000_000_001  # values, as from minus a billion to a billion
LARGEST_FIELD = 2**61
UNSAID: Any = object()  # in place of an initial value, which may be None


def plain_value(value: Any) -> Any:
    """Python's own value for one of numpy's, whose arithmetic wraps round; inside tuples too."""
    if type(value) is tuple:
        return tuple(map(plain_value, value))
    return value.item() if getattr(value, "shape", None) == () and hasattr(value, "item") else value


def exact_number(value: Any) -> Rational | None:
    """The whole number or the fraction that was meant; or None if the value is neither."""
    if isinstance(value, int):
        return int(value)
    if (
        isinstance(value, str)
        or not isinstance(value, Number)
        or not math.isfinite(as_float(value))
    ):
        return None
    from fractions import Fraction

    if not isinstance(value, float):
        return simplest(Fraction(value))  # type: ignore[call-overload]
    simple = Fraction(value).limit_denominator(LARGEST_DENOMINATOR)
    return simplest(simple if float(simple) == value else Fraction(repr(value)))


def span_of(values: Sequence[Any]) -> range | None:
    """The values in order, if they are whole numbers in even steps that a field can hold."""
    if isinstance(values, range):
        span = values if values.step > 0 else values[::-1]
    elif all(type(value) is int for value in values):
        own = sorted(values)
        span = range(own[0], own[-1] + 1, own[1] - own[0] if own[1:] else 1)
        if list(span[: len(own) + 1]) != own:
            return None
    else:
        return None
    return span if max(-span[0], span[-1]) < LARGEST_FIELD else None


def checked_values(name: str, values: Iterable[Hashable]) -> Sequence[Hashable]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise ModelError(f"the values of {name} must be a list or a range, not {brief(values)}")
    if isinstance(values, range) and values[2:] and not values[LONGEST_RANGE:] and span_of(values):
        return values
    listed = list(map(plain_value, islice(values, MOST_FACTS + 1)))
    if not 0 < len(listed) <= MOST_FACTS:
        raise ModelError(
            f"{name} must have from 1 to {MOST_FACTS:,} values, "
            f"or be a `range` of at most {LONGEST_RANGE:,}"
        )
    if isinstance(values, set | frozenset):
        listed = ordered(set(listed))
    try:
        keys = set(map(canonical_key, listed))
    except (NoCanonicalKey, TypeError):
        raise ModelError(f"the values of {name} must be numbers, text, enums or tuples") from None
    if len(keys) < len(listed):
        raise ModelError(f"{name} has a value twice, among {brief(listed)}")
    return sorted(listed) if keys == {"0", "1"} else listed


def possible_at_first(variable: Any, given: Any) -> Sequence[Hashable]:
    """The values that a hidden variable may start with: all, one, or those that are listed."""
    if variable.values[MOST_FACTS:]:
        raise ModelError(f"{variable.name} is hidden, so it can have at most {MOST_FACTS:,} values")
    if given is UNSAID or (given is None and not variable.can_be(None)):
        return list(variable.values)
    is_one = variable.can_be(plain_value(given)) or isinstance(given, str | bytes)
    listed = [given] if is_one or not isinstance(given, Iterable) else islice(given, MOST_FACTS + 1)
    chosen = {variable.checked(value, "at first, ") for value in listed}
    if not chosen:
        raise ModelError(f"{variable.name} has no value that it may start with")
    return [value for value in variable.values if value in chosen]
