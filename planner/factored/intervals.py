"""Exact interval arithmetic. An interval is closed, and an open end is `-inf` or `inf`."""

from collections.abc import Iterable
from math import floor, inf
from typing import Any

from planner.factored.expressions import OPERATORS, quotient

Interval = tuple[Any, Any]


def hull(intervals: Iterable[Interval]) -> Interval:
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)


def operation_bounds(sign: str, one: Interval, other: Interval) -> Interval:
    """An interval that holds every result of one of `OPERATORS`."""
    if sign in ("min", "max") or (one[0] == one[1] and other[0] == other[1]):
        return OPERATORS[sign](one[0], other[0]), OPERATORS[sign](one[1], other[1])
    if sign == "*":
        corners = [a * b if a and b else 0 for a in one for b in other]
        return min(corners), max(corners)
    if other[0] <= 0 <= other[1]:
        return other if sign == "%" else (-inf, inf)
    most, least = [0 if abs(end) == inf else quotient(1, end) for end in other]
    low, high = operation_bounds("*", one, (least, most))
    if sign == "/":
        return low, high
    low, high = [end if abs(end) == inf else floor(end) for end in (low, high)]
    if sign == "//":
        return low, high
    if low == high and other[0] == other[1]:  # within one period
        return one[0] - low * other[0], one[1] - low * other[0]
    return hull([other, (0, 0)])
