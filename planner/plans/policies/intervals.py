"""Exact interval arithmetic, by which a certificate is checked on ranges of numbers.

Like the rest of that check, it shares no code with any search.
"""

from collections.abc import Callable, Iterable, Sequence
from math import floor, inf
from typing import Any

from planner.factored.expressions import (
    OPERATORS,
    Assignment,
    Comparison,
    Expression,
    Number,
    Operation,
    Range,
)
from planner.factored.ground import Condition

Interval = tuple[Any, Any]  # closed; an open end is `-inf` or `inf`
Truth = Callable[[Condition], bool | None]  # None where it is not known

_ANYTHING = -inf, inf


class Box(dict[int, Interval]):
    """An interval for each number. One that has no entry may be anywhere in its declared bounds."""

    def __init__(self, numbers: Sequence[Number], ranges: Iterable[Range] = ()) -> None:
        self.numbers = numbers
        for number, low, high in ranges:
            least, most = self[number]
            self[number] = max(low, least), min(high, most)

    def __missing__(self, number: int) -> Interval:
        _, low, high, _ = self.numbers[number]
        return -inf if low is None else low, inf if high is None else high

    def within(self, ranges: Iterable[Range]) -> bool:
        return all(low <= self[n][0] and self[n][1] <= high for n, low, high in ranges)

    def escaping(self) -> Number | None:
        """A number that may be outside its declared bounds."""
        for number, (low, high) in self.items():
            least, most = self.__missing__(number)
            if low < least or high > most:
                return self.numbers[number]
        return None

    def settles(self, comparison: Comparison, truth: Truth) -> bool | None:
        """Whether the comparison holds throughout, fails throughout, or (None) neither."""
        low, high = self.of(comparison.expression, truth)
        if low > 0 or (low == 0 and not comparison.strict):
            return True
        return False if high < 0 or (high == 0 and comparison.strict) else None

    def after(self, assignments: Sequence[tuple[Assignment, bool]], truth: Truth) -> "Box":
        """The box after one step's assignments, each of which is sure to be made or only may be."""
        after = Box(self.numbers)
        after.update(self)
        for number in {each.number for each, _ in assignments}:
            own = [
                (x, self.of(x.expression, truth), sure) for x, sure in assignments if x[0] == number
            ]
            bases = [value for each, value, _ in own if not each.relative]
            if not any(sure and not each.relative for each, _, sure in own):
                bases.append(self[number])
            total = _hull(bases)
            for each, value, sure in own:
                if each.relative:
                    total = _sum(total, value if sure else _hull([value, (0, 0)]))
            after[number] = total
        return after

    def of(self, expression: Expression, truth: Truth) -> Interval:
        """An interval that holds every value of the expression."""
        total = expression.constant, expression.constant
        for term, weight in expression.terms:
            part = self[term] if isinstance(term, int) else self._of_operation(term, truth)
            total = _sum(total, part if weight == 1 else _product(part, (weight, weight)))
        return total

    def _of_operation(self, operation: Operation, truth: Truth) -> Interval:
        sign, (one, other) = operation.operator, [self.of(x, truth) for x in operation.operands]
        if sign == "where":
            holds = truth(operation.condition)
            return _hull([one, other]) if holds is None else one if holds else other
        if sign in ("min", "max") or (one[0] == one[1] and other[0] == other[1]):
            return OPERATORS[sign](one[0], other[0]), OPERATORS[sign](one[1], other[1])
        if sign == "*":
            return _product(one, other)
        if other[0] <= 0 <= other[1]:
            return (0, 0) if other == (0, 0) else _ANYTHING
        inverse = [0 if _is_open(end) else OPERATORS["/"](1, end) for end in other]
        low, high = _product(one, (inverse[1], inverse[0]))
        if sign == "/":
            return low, high
        low, high = [end if _is_open(end) else floor(end) for end in (low, high)]
        if sign == "//":
            return low, high
        if low == high and other[0] == other[1]:  # within one period
            return one[0] - low * other[0], one[1] - low * other[0]
        return _hull([other, (0, 0)])


def _is_open(end: Any) -> bool:
    return type(end) is float


def _hull(intervals: Sequence[Interval]) -> Interval:
    return min([low for low, _ in intervals]), max([high for _, high in intervals])


def _sum(one: Interval, other: Interval) -> Interval:
    """An open end is never added to, since a vast exact value would not fit in a float."""
    low = -inf if _is_open(one[0]) or _is_open(other[0]) else one[0] + other[0]
    return low, inf if _is_open(one[1]) or _is_open(other[1]) else one[1] + other[1]


def _product(one: Interval, other: Interval) -> Interval:
    corners = [_times(a, b) for a in one for b in other]
    return min(corners), max(corners)


def _times(one: Any, other: Any) -> Any:
    if not one or not other:
        return 0
    if _is_open(one) or _is_open(other):
        return inf if (one > 0) == (other > 0) else -inf
    return one * other
