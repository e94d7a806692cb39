"""The numbers of a ground task, and exact arithmetic on them, as plain data.

Numbers are numbered, like facts. Every value is an `int` or a `Fraction`, in the user's own units.
An `Expression` is kept as a sum, so that what is linear can be read off it.
"""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf, lcm
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from fractions import Fraction

Rational: TypeAlias = "int | Fraction"


class Number(NamedTuple):
    """A field of the state, named as in "(fuel t)". A value past `low` or `high` is an error.

    Every value is a multiple of 1 / `denominator`, unless that is 0: then it may be any fraction.
    """

    name: str
    low: int | None = None
    high: int | None = None
    denominator: int = 1

    @property
    def bounds(self) -> tuple[float, float]:
        """`low` and `high`, with `-inf` or `inf` for an open end."""
        return -inf if self.low is None else self.low, inf if self.high is None else self.high


class Range(NamedTuple):
    """The condition `low` <= the number <= `high`. An open end is `-inf` or `inf`."""

    number: int
    low: "Rational | float" = -inf
    high: "Rational | float" = inf


class Operation(NamedTuple):
    """A term that is not linear: `operator` is "where", or one of `OPERATORS` on two operands.

    "where" gives its first operand if all the literals of `condition` hold, and else its second.
    """

    operator: str
    operands: tuple["Expression", ...]
    condition: tuple[int, ...] = ()


class Expression(NamedTuple):
    """`constant`, plus each term times its weight. A term that is an `int` is that number."""

    constant: Rational = 0
    terms: tuple[tuple["int | Operation", Rational], ...] = ()

    @property
    def is_linear(self) -> bool:
        return all(type(term) is int for term, _ in self.terms)

    def value(self, values: Sequence[Rational], holds: Callable[[int], bool]) -> Rational:
        """Its value, given those of the numbers, and a test of whether a literal holds."""
        total = self.constant
        for term, weight in self.terms:
            if isinstance(term, int):
                total += weight * values[term]
            elif term.operator == "where":
                chosen = term.operands[not all(map(holds, term.condition))]
                total += weight * chosen.value(values, holds)
            else:
                operands = [each.value(values, holds) for each in term.operands]
                total += weight * OPERATORS[term.operator](*operands)
        return simplest(total)

    def numbers(self) -> set[int]:
        """The numbers that it reads, but for those behind its `literals`."""
        return {term for term in self._all_terms() if isinstance(term, int)}

    def literals(self) -> set[int]:
        """The literals that its "where" terms test."""
        return {
            x for term in self._all_terms() if not isinstance(term, int) for x in term.condition
        }

    def _all_terms(self) -> Iterator["int | Operation"]:
        for term, _ in self.terms:
            yield term
            for operand in () if isinstance(term, int) else term.operands:
                yield from operand._all_terms()


class Comparison(NamedTuple):
    """The condition that the expression is at least 0; or, if `strict`, above 0."""

    expression: Expression
    strict: bool = False


class Assignment(NamedTuple):
    """The number becomes the expression; or, if `relative`, it grows by that much.

    Expressions read the state before the action. The relative assignments of one step add up, on
    top of any other. A front end sees to it that no two others can disagree.
    """

    number: int
    expression: Expression
    relative: bool = False


def parse_number(text: str) -> "Rational | None":
    """The exact value of a text such as "3", "-0.25" or "7/2"; or None if it has none."""
    from fractions import Fraction

    try:
        return None if re.search(r"[eE][-+]?\d{4}", text) else simplest(Fraction(text))
    except (ValueError, ZeroDivisionError):
        return None


def quotient(dividend: Rational, divisor: Rational) -> Rational:
    from fractions import Fraction

    return simplest(Fraction(dividend, divisor))


# Division by 0 gives 0, so that every comparison has a value in every state. A front end adds
# the conditions that keep an action from depending on it.
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "*": operator.mul,
    "/": lambda a, b: quotient(a, b) if b else 0,
    "//": lambda a, b: a // b if b else 0,
    "%": lambda a, b: a % b if b else 0,
    "min": min,
    "max": max,
}


def simplest(value: Rational) -> Rational:
    """An `int`, if the value is whole."""
    return value.numerator if value.denominator == 1 else value


def value_of(number: int) -> Expression:
    return Expression(0, ((number, 1),))


def weighted_sum(
    parts: Iterable[tuple[Expression, Rational]], constant: Rational = 0
) -> Expression:
    """The sum of each part times its weight, with like terms joined and the numbers in order."""
    weights: dict[int | Operation, Rational] = {}
    for part, factor in parts:
        constant += factor * part.constant
        for term, weight in part.terms:
            weights[term] = weights.get(term, 0) + factor * weight
    terms = [(term, simplest(weight)) for term, weight in weights.items() if weight]
    terms.sort(key=lambda pair: pair[0] if isinstance(pair[0], int) else inf)
    return Expression(simplest(constant), tuple(terms))


def combined(sign: str, left: Expression, right: Expression) -> Expression:
    """The two joined by "+", "-" or one of `OPERATORS`, as a linear sum where that is possible."""
    if sign in ("+", "-"):
        return weighted_sum([(left, 1), (right, 1 if sign == "+" else -1)])
    if not left.terms and not right.terms:
        return Expression(simplest(OPERATORS[sign](left.constant, right.constant)))
    if sign == "*" and not left.terms:
        return weighted_sum([(right, left.constant)])
    if sign in ("*", "/") and not right.terms:
        return weighted_sum([(left, OPERATORS[sign](1, right.constant))])
    return Expression(0, ((Operation(sign, (left, right)), 1),))


def chosen(condition: tuple[int, ...] | None, then: Expression, other: Expression) -> Expression:
    """`then` where the condition holds, and `other` elsewhere. None never holds."""
    if not condition or then == other:
        return other if condition is None else then
    return Expression(0, ((Operation("where", (then, other), condition), 1),))


def assignment(number: int, new: Expression) -> Assignment:
    """The assignment of this new value, which is relative if it adds to the old one."""
    if (number, 1) in new.terms:
        return Assignment(number, combined("-", new, value_of(number)), relative=True)
    return Assignment(number, new)


def new_value(number: int, changes: Iterable[tuple[tuple[int, ...], Assignment]]) -> Expression:
    """What a number becomes in a step that has these assignments to it."""
    base, shifts = value_of(number), []
    for condition, (_, expression, relative) in changes:
        if relative:
            shifts.append((chosen(condition, expression, Expression()), 1))
        else:
            base = chosen(condition, expression, base)
    return weighted_sum([(base, 1), *shifts])


def denominator_of(expression: Expression, numbers: Sequence[Number]) -> int:
    """A denominator that all its values have in common, or 0 if none is known."""
    common = expression.constant.denominator
    for term, weight in expression.terms:
        if isinstance(term, int):
            own = numbers[term].denominator
        else:
            one, other = [denominator_of(each, numbers) for each in term.operands]
            own = {"*": one * other, "/": 0, "//": 1}.get(term.operator, lcm(one, other))
        common = lcm(common, own * weight.denominator)
    return common
