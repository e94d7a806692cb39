"""Numbers: users' as Python's own, which neither wrap around nor overflow; texts; bit masks."""

import math
from numbers import Integral
from typing import Any

MOST_DECIMALS = 6  # a fraction that needs more is written as one


def as_float(value: Any) -> float:
    """The value as a float: infinite beyond their range, and NaN if it is no number."""
    if isinstance(value, str | bytes):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    except (TypeError, ValueError):
        return math.nan


def plain_number(value: Any) -> Any:
    """An int or a float in place of a fixed-width number, such as numpy's. Exact types stay."""
    if type(value) in (int, float) or hasattr(value, "limit_denominator"):
        return value
    if isinstance(value, Integral):
        return int(value)
    return value if type(value).__name__ == "Decimal" else as_float(value)


def amount_text(value: Any) -> str:
    """An int or a fraction, exactly: "3", "3.5" or "10/3"."""
    if value.denominator == 1 or 10**MOST_DECIMALS % value.denominator:
        return str(value)
    whole, rest = divmod(int(abs(value) * 10**MOST_DECIMALS), 10**MOST_DECIMALS)
    return f"{'-' if value < 0 else ''}{whole}.{rest:0{MOST_DECIMALS}}".rstrip("0")


def range_text(name: str, *ends: Any) -> str:
    """The name between its low and its high end. An infinite one is left out."""
    low, high = ["" if isinstance(end, float) else amount_text(end) for end in ends]
    if low and high:
        return f"{name} = {low}" if low == high else f"{low} <= {name} <= {high}"
    return f"{name} >= {low}" if low else f"{name} <= {high}" if high else "true"


def counter_text(name: str, low: Any, high: Any) -> str:
    """A range of a number that a plan remembers, such as "(#spent)" or "(#faults)"."""
    if name != "(#faults)":
        return range_text(name[2:-1], low, high)
    if high == 0:
        return "before any fault"
    most = "" if isinstance(high, float) else f"{high} fault{'' if high == 1 else 's'}"
    if low == high or low <= 0:
        return f"after {'' if low == high else 'at most '}{most}" if most else "true"
    return f"after {low} to {most}" if most else f"after {low} or more faults"


def shift_text(name: str, amount: Any) -> str:
    return f"{name} {'-' if amount < 0 else '+'} {amount_text(abs(amount))}"


def set_bits(mask: int) -> list[int]:
    """The places of the ones, from the lowest."""
    found = []
    while mask:
        found.append(mask.bit_length() - 1)
        mask ^= 1 << found[-1]
    return found[::-1]
