"""Finds a state in which some conditions hold, or shows that there is none.

A box gives each variable a stretch of its values. Interval arithmetic tells what holds throughout
a box, and a box that it leaves open is halved.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, TypeAlias

from planner.factored.expressions import Rational, quotient
from planner.factored.intervals import hull, operation_bounds
from planner.modelling.expressions import (
    COMPARISONS,
    Choice,
    Comparison,
    Condition,
    Constant,
    Expression,
    Junction,
    Operation,
    Sum,
    Terms,
    Variable,
)

MOST_ELIMINATIONS = 50  # of a term between two inequalities, in one search

Box: TypeAlias = dict[Variable, Sequence[Any]]  # a variable that is left out has all its values
Inequality: TypeAlias = "tuple[Rational, Terms]"  # the constant and the terms add up to at least 0


class Undecided(Exception):
    """The search ran out of boxes."""


class Missing(Condition):
    """The condition that a whole number is none of these, which are in order."""

    def __init__(self, expression: Expression, values: Sequence[int]) -> None:
        self._made_of([expression])
        self.expression, self.values = expression, values


def bounds(expression: Expression, box: Box) -> tuple[Any, Any]:
    """A least and a greatest value for a number, which are exact in a box of one state."""
    if isinstance(expression, Variable):
        values = box.get(expression, expression.ordered)
        return values[0], values[-1]
    if isinstance(expression, Constant):
        return expression.number, expression.number
    if isinstance(expression, Sum):
        return _sum_bounds(*expression.linear, box)
    if isinstance(expression, Choice):
        holds = verdict(expression.condition, box)
        ways = [expression.other, expression.then]
        return hull([bounds(each, box) for each in (ways if holds is None else [ways[holds]])])
    assert isinstance(expression, Operation)
    parts, sign = [bounds(part, box) for part in expression.parts], expression.sign
    low, high = reduce(lambda one, other: operation_bounds(sign, one, other), parts)
    if sign == "%" and low != high and all(part.is_whole for part in expression.parts):
        return max(low, min(0, parts[1][0] + 1)), min(high, max(0, parts[1][1] - 1))
    return low, high


def _sum_bounds(constant: Rational, terms: Terms, box: Box) -> tuple[Any, Any]:
    low = high = constant
    for term, weight in terms.items():
        least, most = bounds(term, box)[:: 1 if weight > 0 else -1]
        low, high = low + weight * least, high + weight * most
    return low, high


def verdict(condition: Condition, box: Box) -> bool | None:
    """Whether it holds throughout the box, or nowhere in it; or None if neither is shown."""
    if isinstance(condition, Junction):
        verdicts = {verdict(part, box) for part in condition.parts}
        if (not condition.conjunctive) in verdicts:
            return not condition.conjunctive
        return None if None in verdicts else condition.conjunctive
    if isinstance(condition, Missing):
        return _is_missing(condition, box)
    assert isinstance(condition, Comparison)
    if not condition.is_numeric:
        stretches = {each: box.get(each, each.ordered) for each in condition.variables}
        if any(len(values) > 1 for values in stretches.values()):
            return None
        return condition.holds({each: values[0] for each, values in stretches.items()})
    low, high = bounds(condition.difference, box)
    signs = [low, high, 0] if low < 0 < high else [low, high]
    verdicts = {COMPARISONS[condition.sign](each, 0) for each in signs}
    return verdicts.pop() if len(verdicts) == 1 else None


def _is_missing(condition: Missing, box: Box) -> bool | None:
    (low, high), values = bounds(condition.expression, box), condition.values
    inside = bisect_right(values, high) - bisect_left(values, low)
    if isinstance(values, range) and values[0] <= low and high <= values[-1]:
        start, step = _progression(condition.expression, box)
        if step % values.step == 0:
            return (start - values[0]) % values.step != 0
    return True if not inside else False if inside > high - low else None


def _progression(expression: Expression, box: Box) -> tuple[int, int]:
    """A start and a step, such that each value of a whole number is some steps from the start."""
    low, high = bounds(expression, box)
    if low == high:
        return low, 0
    if isinstance(expression, Variable):
        return low, expression.span.step if expression.span else 1
    if isinstance(expression, Sum):
        constant, terms = expression.linear
        parts = [(weight, *_progression(term, box)) for term, weight in terms.items()]
        start = constant + sum([weight * start for weight, start, _ in parts])
        return int(start), math.gcd(*[int(weight * step) for weight, _, step in parts])
    if isinstance(expression, Choice):
        ways = [_progression(each, box) for each in (expression.then, expression.other)]
    elif isinstance(expression, Operation) and expression.sign in ("min", "max"):
        ways = [_progression(each, box) for each in expression.parts]
    else:
        return 0, 1
    return ways[0][0], math.gcd(*[x for start, step in ways for x in (start - ways[0][0], step)])


def narrowed(conditions: Iterable[Condition]) -> Box | None:
    """The box that the plainest of the conditions leave; or None if they leave no state."""
    box: Box = {}
    for condition in conditions:
        if not isinstance(condition, Comparison):
            continue
        variable, right = condition.left, condition.right
        if (
            isinstance(variable, Variable)
            and isinstance(right, Constant)
            and not condition.is_numeric
        ):
            values = box.get(variable, variable.ordered)
            if condition.sign == "==":
                box[variable] = [right.given] if right.given in values else []
        for constant, terms in _inequalities(condition):
            if len(terms) == 1 and isinstance(term := next(iter(terms)), Variable):
                values, end = box.get(term, term.ordered), quotient(-constant, terms[term])
                if terms[term] > 0:
                    box[term] = values[bisect_left(values, end) :]
                else:
                    box[term] = values[: bisect_right(values, end)]
    return box if all(box.values()) else None


def _inequalities(condition: Condition) -> Iterator[Inequality]:
    """Some that follow from the condition."""
    if isinstance(condition, Comparison) and condition.is_numeric:
        constant, terms = condition.difference.linear
        gap = int(condition.sign in ("<", ">") and condition.difference.is_whole)
        if condition.sign in (">", ">=", "=="):
            yield constant - gap, terms
        if condition.sign in ("<", "<=", "=="):
            yield -constant - gap, {term: -weight for term, weight in terms.items()}


def _is_refuted(conditions: Sequence[Condition], box: Box) -> bool:
    """Whether adding others to the first's inequality gives one that fails throughout the box.

    That settles `x - y < 0` beside `x >= y`, where halving would walk the whole diagonal.
    """
    known = [each for part in conditions[1:] for each in _inequalities(part)]
    known = [(x, terms) for x, terms in known if len(terms) > 1 or box.keys().isdisjoint(terms)]
    todo = [_without_divisor(each, box) for each in _inequalities(conditions[0])]
    for constant, terms in todo:
        if _sum_bounds(constant, terms, box)[1] < 0:
            return True
        own = {term.form: term for term in terms}
        for other, theirs in [*known, *_limits_of_extremes(terms)]:
            others = {own.get(term.form, term): weight for term, weight in theirs.items()}
            term = next((x for x in others if others[x] * terms.get(x, 0) < 0), None)
            if term is not None and len(todo) < MOST_ELIMINATIONS:
                factor, both = quotient(-terms[term], others[term]), terms | others
                both = {x: terms.get(x, 0) + factor * others.get(x, 0) for x in both}
                todo.append((constant + factor * other, {x: w for x, w in both.items() if w}))
    return False


def _without_divisor(inequality: Inequality, box: Box) -> Inequality:
    """Multiplied out, if all its terms are quotients by one positive divisor, as shares are."""
    constant, terms = inequality
    shares = [term.parts for term in terms if isinstance(term, Operation) and term.sign == "/"]
    if not shares or len(shares) < len(terms) or bounds(divisor := shares[0][1], box)[0] < 0:
        return inequality
    if any(Sum([other, divisor], [1, -1]).linear != (0, {}) for _, other in shares):
        return inequality
    return Sum([divisor, *[dividend for dividend, _ in shares]], [constant, *terms.values()]).linear


def _limits_of_extremes(terms: Terms) -> Iterator[Inequality]:
    for term in terms:
        if isinstance(term, Operation) and term.sign in ("min", "max"):
            weights = [-1, 1] if term.sign == "min" else [1, -1]
            yield from [Sum([term, part], weights).linear for part in term.parts]


def witness(conditions: Sequence[Condition], most_boxes: int) -> dict[Variable, Any] | None:
    """Values for which all the conditions hold, or None. It may raise `Undecided`."""
    whole = narrowed(conditions)
    if whole is None or (conditions and _is_refuted(conditions, whole)):
        return None
    todo = [(whole, conditions)]
    for _ in range(most_boxes):
        box, before = todo.pop()
        verdicts = [verdict(part, box) for part in before]
        if False not in verdicts:
            unsettled = [part for part, holds in zip(before, verdicts, strict=True) if not holds]
            read = [each for part in unsettled or conditions for each in part.variables]
            stretches = {each: box.get(each, each.ordered) for each in read}
            if not unsettled:
                return {each: values[0] for each, values in stretches.items()}
            widest, values = max(stretches.items(), key=lambda pair: len(pair[1]))
            halves = values[len(values) // 2 :], values[: len(values) // 2]
            todo += [(box | {widest: half}, unsettled) for half in halves]
        if not todo:
            return None
    raise Undecided
