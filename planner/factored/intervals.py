"""Exact interval arithmetic. An interval is closed, and an open end is `-inf` or `inf`."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from math import floor, inf
from typing import Any

from planner.factored.expressions import (
    OPERATORS,
    Expression,
    Operation,
    denominator_of,
    new_value,
    quotient,
    value_of,
    weighted_sum,
)
from planner.factored.ground import GroundTask

PATIENCE = 4  # rounds
VAST = 10**100  # an end must fit in a float, to be added to an open one or multiplied by it

Interval = tuple[Any, Any]


def hull(intervals: Iterable[Interval]) -> Interval:
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)


def _tamed(low: Any, high: Any) -> Interval:
    """The interval, widened until each end is open or no more than `VAST` from 0."""
    return -inf if low < -VAST else min(low, VAST), inf if high > VAST else max(high, -VAST)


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
    low, high = operation_bounds("*", one, _tamed(least, most))
    if sign == "/":
        return low, high
    low, high = [end if abs(end) == inf else floor(end) for end in (low, high)]
    if sign == "//":
        return low, high
    if low == high and other[0] == other[1]:  # within one period
        return one[0] - low * other[0], one[1] - low * other[0]
    return hull([other, (0, 0)])


def sum_bounds(expression: Expression, of_term: Callable[[int | Operation], Interval]) -> Interval:
    """An interval that holds every value of the expression, given one for each of its terms."""
    low = high = expression.constant
    for term, weight in expression.terms:
        ends = of_term(term)
        low, high = low + weight * ends[weight < 0], high + weight * ends[weight > 0]
    return low, high


def expression_bounds(expression: Expression, box: Sequence[Interval]) -> Interval:
    """An interval that holds every value of the expression, given one for each number."""

    def of_term(term: int | Operation) -> Interval:
        if isinstance(term, int):
            return _tamed(*box[term])
        sign, operands, _ = term
        ways = [sum_bounds(each, of_term) for each in operands]
        low, high = hull(ways) if sign == "where" else operation_bounds(sign, *ways)
        is_square = sign == "*" and operands[0] == operands[1]
        return _tamed(max(low, 0) if is_square else low, high)

    return sum_bounds(expression, of_term)


def reachable_bounds(task: GroundTask) -> list[Interval]:
    """For each number, an interval that holds its value in every state that can be reached.

    An end that keeps moving is opened. Preconditions may then close it again.
    """
    box: list[Interval] = [(value, value) for value in task.initial_numbers]
    for number in count():
        if (after := list(map(hull, zip(box, _one_step(task, box), strict=True)))) == box:
            break
        is_early = number < PATIENCE
        box = [
            (
                low if is_early or low == old[0] else -inf,
                high if is_early or high == old[1] else inf,
            )
            for (low, high), old in zip(after, box, strict=True)
        ]
    for _ in range(PATIENCE):
        box = _one_step(task, box)
    return box


def may_gain(task: GroundTask) -> bool:
    """Whether intervals leave it open that a cost which reads the state is ever negative."""
    costs = {
        (change.extra_cost, (*action.precondition, *change.condition))
        for action in task.actions
        for outcome in action.outcomes
        for change in outcome.changes()
        if change.extra_cost is not None
    }
    box = reachable_bounds(task) if costs else []
    for cost, condition in costs:
        if expression_bounds(cost, box)[0] < 0:
            inside = _narrowed(task, box, list(condition))
            if inside is not None and expression_bounds(cost, inside)[0] < 0:
                return True
    return False


def _one_step(task: GroundTask, box: list[Interval]) -> list[Interval]:
    """The hull of the initial values and of those that a step from this box can assign."""
    found = [(value, value) for value in task.initial_numbers]
    for action in task.actions:
        for outcome in action.outcomes:
            for number, changes in outcome.assignments_by_number().items():
                shared = set(changes[0][0]).intersection(*[condition for condition, _ in changes])
                if inside := _narrowed(task, box, [*action.precondition, *shared]):
                    own = [(() if shared.issuperset(x) else x, each) for x, each in changes]
                    value, start = new_value(number, own), task.initial_numbers[number]
                    low, high = expression_bounds(value, inside)
                    shift = weighted_sum([(value, 1), (value_of(number), -1)])
                    least, most = expression_bounds(shift, inside)
                    # A step that never lowers the number cannot give it its least value.
                    new = start if least >= 0 else low, start if most <= 0 else high
                    found[number] = hull([found[number], new])
    return found


def _narrowed(task: GroundTask, box: list[Interval], condition: list[int]) -> list[Interval] | None:
    """The part of the box that the condition's comparisons leave, or None if they leave none."""
    box = box.copy()
    for literal in condition:
        if (comparison := task.comparisons.get(literal >> 1)) is None:
            continue
        expression = comparison.expression
        if literal & 1:
            steps = denominator_of(expression, task.numbers)
            gap = quotient(1, steps) if steps and not comparison.strict else 0
            expression = weighted_sum([(expression, -1)], -gap)
        for term, weight in expression.terms:
            if isinstance(term, int):
                rest = weighted_sum([(expression, 1), (value_of(term), -weight)])
                end, (low, high) = expression_bounds(rest, box)[1] * quotient(-1, weight), box[term]
                box[term] = (max(low, end), high) if weight > 0 else (low, min(high, end))
                if box[term][0] > box[term][1]:
                    return None
    return box
