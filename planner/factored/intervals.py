"""Exact interval arithmetic. An interval is closed, and an open end is `-inf` or `inf`."""

from collections.abc import Iterable, Sequence
from itertools import count
from math import floor, inf
from typing import Any

from planner.factored.expressions import (
    OPERATORS,
    Assignment,
    Expression,
    chosen,
    denominator_of,
    quotient,
    value_of,
    weighted_sum,
)
from planner.factored.ground import Condition, GroundTask, Outcome

PATIENCE = 4  # rounds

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


def expression_bounds(expression: Expression, box: Sequence[Interval]) -> Interval:
    """An interval that holds every value of the expression, given one for each number."""
    low = high = expression.constant
    for term, weight in expression.terms:
        if isinstance(term, int):
            own = box[term]
        else:
            ways = [expression_bounds(each, box) for each in term.operands]
            own = hull(ways) if term.operator == "where" else operation_bounds(term.operator, *ways)
            if term.operator == "*" and term.operands[0] == term.operands[1]:
                own = max(own[0], 0), own[1]
        least, most = own if weight > 0 else own[::-1]
        low, high = low + weight * least, high + weight * most
    return low, high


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
        (cost, action.precondition + condition)
        for action in task.actions
        for x in action.outcomes
        for cost, condition in [
            (x.extra_cost, ()),
            *[(y.extra_cost, y.condition) for y in x.conditional],
        ]
        if cost is not None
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
            for number, changes in changes_by_number(outcome).items():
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


def changes_by_number(outcome: Outcome) -> dict[int, list[tuple[Condition, Assignment]]]:
    """The outcome's assignments to each number, with the condition of each."""
    changes: dict[int, list[tuple[Condition, Assignment]]] = {}
    conditional = [(effect.condition, effect.assignments) for effect in outcome.conditional]
    for condition, assignments in [((), outcome.assignments), *conditional]:
        for each in assignments:
            changes.setdefault(each.number, []).append((condition, each))
    return changes


def new_value(number: int, changes: Iterable[tuple[Condition, Assignment]]) -> Expression:
    """What a number becomes in a step that has these assignments to it."""
    base, shifts = value_of(number), []
    for condition, (_, expression, relative) in changes:
        if relative:
            shifts.append((chosen(condition, expression, Expression()), 1))
        else:
            base = chosen(condition, expression, base)
    return weighted_sum([(base, 1), *shifts])
