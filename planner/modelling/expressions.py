"""Variables, arithmetic on them, and conditions. They are written with Python's own operators."""

from __future__ import annotations

import math
import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property, reduce
from itertools import chain
from numbers import Integral
from typing import Any, NoReturn, TypeAlias

from planner.factored.expressions import OPERATORS, Rational, quotient, simplest
from planner.factored.vocabulary import member_of
from planner.modelling.values import exact_number, plain_value, span_of
from planner.support.errors import ModelError
from planner.support.wording import brief, suggestion

DEEPEST = 150  # operations inside one another; a chain of +, & or | counts as one
LARGEST_SIZE = 1_000_000  # operations in one formula, counting one that is reused at each use
LONG_RANGE = 64  # values; past this, `among` tests the ends of a range

Values: TypeAlias = "Mapping[Variable, Any]"
Operand: TypeAlias = "Expression | float"
Terms: TypeAlias = "dict[Expression, Rational]"  # the weight of each

COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
COMPARISONS |= {">": operator.gt, ">=": operator.ge}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


class Symbolic:
    """An expression or a condition."""

    __array_ufunc__ = None  # a numpy number on the left of an operator leaves the work to this
    sign = ""
    parts: Sequence[Symbolic] = ()
    depth, size = 0, 1
    is_polynomial = True  # it has no arithmetic but +, - and *
    divides = False  # by something that varies

    def _made_of(self, parts: Sequence[Symbolic]) -> None:
        self.parts, depth, size = parts, 0, 1
        for part in parts:
            size += part.size
            if part.depth >= depth:
                depth = part.depth + (not part.parts or not self._absorbs(part))
            if part.divides:
                self.divides = True
            if not part.is_polynomial:
                self.is_polynomial = False
        self.depth, self.size = depth, size
        if self.depth > DEEPEST or self.size > LARGEST_SIZE:
            raise ModelError(
                f"a formula has over {LARGEST_SIZE:,} operations, or nests over {DEEPEST} of them"
            )

    def _absorbs(self, part: Symbolic) -> bool:
        """Whether the part's own parts count as this one's, as in a chain of + or of &."""
        return False

    @property
    def operands(self) -> Sequence[Symbolic]:
        """Its parts; for a sum, with those of the sums in it, so that a walk need not go deep."""
        return self.parts

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """Those that it reads, from left to right."""
        if len(parts := [each for each in self.operands if each.variables]) == 1:
            return parts[0].variables
        return tuple(dict.fromkeys(chain.from_iterable([part.variables for part in parts])))

    @cached_property
    def form(self) -> Hashable:
        """What is equal for two that were written alike."""
        return self.sign, *[part.form for part in self.parts]

    def __bool__(self) -> NoReturn:
        raise ModelError(
            f"{brief(self)} has no truth value until a plan runs, so Python's if, and, or, not and "
            "in cannot test it: write (a) & (b), (a) | (b), ~(a) or x.among(...), and pass that as "
            "`when` or `goal`; write 0 < x < 5 as two conditions; and use `where`, `minimum` and "
            "`maximum` for if, min and max"
        )

    def __and__(self, other: Condition | Variable) -> Condition:
        if hasattr(other, "with_tests"):  # a requirement, which does the joining
            return NotImplemented
        return Junction(True, [as_condition(self), as_condition(other)])

    def __or__(self, other: Condition | Variable) -> Condition:
        if hasattr(other, "with_tests"):
            return NotImplemented
        return Junction(False, [as_condition(self), as_condition(other)])

    def __invert__(self) -> Condition:
        return as_condition(self).negated()

    def __rand__(self, other: object) -> NoReturn:
        raise ModelError(
            f"{brief(other)} is joined to {self!r}, but is no condition: & and | bind before "
            "comparisons, so write (x == 1) & (y == 2)"
        )

    __ror__ = __rand__


class Expression(Symbolic):
    """A variable, or arithmetic on numbers and variables."""

    is_number = is_whole = True

    def value(self, values: Values) -> Any:
        raise NotImplementedError

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> Condition:  # type: ignore[override]
        return _compared(self, "==", other)

    def __ne__(self, other: object) -> Condition:  # type: ignore[override]
        return _compared(self, "!=", other)

    def __lt__(self, other: Operand) -> Condition:
        return _compared(self, "<", other)

    def __le__(self, other: Operand) -> Condition:
        return _compared(self, "<=", other)

    def __gt__(self, other: Operand) -> Condition:
        return _compared(self, ">", other)

    def __ge__(self, other: Operand) -> Condition:
        return _compared(self, ">=", other)

    def among(self, values: Iterable[Hashable]) -> Condition:
        """The condition that it has one of these values."""
        if isinstance(values, range) and values[LONG_RANGE:] and self.is_whole:
            low, high = sorted([values[0], values[-1]])
            steps = [(self - low) % abs(values.step) == 0] if abs(values.step) > 1 else []
            return Junction(True, [self >= low, self <= high, *steps])
        return Junction(False, [self == value for value in values])

    def __add__(self, other: Operand) -> Expression:
        return _computed(self, "+", other)

    def __radd__(self, other: float) -> Expression:
        return _computed(other, "+", self)

    def __sub__(self, other: Operand) -> Expression:
        return _computed(self, "-", other)

    def __rsub__(self, other: float) -> Expression:
        return _computed(other, "-", self)

    def __mul__(self, other: Operand) -> Expression:
        return _computed(self, "*", other)

    def __rmul__(self, other: float) -> Expression:
        return _computed(other, "*", self)

    def __truediv__(self, other: Operand) -> Expression:
        return _computed(self, "/", other)

    def __rtruediv__(self, other: float) -> Expression:
        return _computed(other, "/", self)

    def __floordiv__(self, other: Operand) -> Expression:
        return _computed(self, "//", other)

    def __rfloordiv__(self, other: float) -> Expression:
        return _computed(other, "//", self)

    def __mod__(self, other: Operand) -> Expression:
        return _computed(self, "%", other)

    def __rmod__(self, other: float) -> Expression:
        return _computed(other, "%", self)

    def __neg__(self) -> Expression:
        return _computed(0, "-", self)

    def __abs__(self) -> Expression:
        return maximum(self, -self)


class Variable(Expression):
    """Made by `Model.variable`. One whose values are False and True is a condition too.

    If its values are whole numbers in even steps, `span` has them in order.
    """

    def __init__(self, name: str, values: Sequence[Hashable]) -> None:
        self.name, self.values = name, values if isinstance(values, range) else tuple(values)
        self.is_number = self.is_whole = isinstance(values, range) or all(
            isinstance(value, Integral) for value in values
        )
        self.span, self.variables, self.form = span_of(values), (self,), id(self)
        self.ordered: Sequence[Any] = self.span or (
            sorted(values) if self.is_number else self.values
        )

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def places(self) -> dict[Hashable, int]:
        return {value: place for place, value in enumerate(self.values)}

    @cached_property
    def whole_values(self) -> list[int]:
        """Those of its values that equal a whole number, as that."""
        return [x for x in map(exact_number, self.values) if type(x) is int]

    def value(self, values: Values) -> Any:
        return values[self]

    def can_be(self, value: Any) -> bool:
        if self.span:
            return member_of(self.span, value) is not None
        return isinstance(value, Hashable) and value in self.places

    def checked(self, value: Any, where: str = "") -> Hashable:
        if not self.can_be(value := plain_value(value)):
            names = [] if self.is_number else [x for x in self.values if isinstance(x, str)]
            hint = suggestion(value, names) if isinstance(value, str) else ""
            hint = hint or f": it is one of {brief(self.values)}"
            raise ModelError(f"{where}{self.name} cannot be {brief(value)}{hint}")
        return member_of(self.span, value) if self.span else self.values[self.places[value]]


class Constant(Expression):
    """A value. `number` has it exactly, if it is a number: 0.1 is one tenth."""

    def __init__(self, value: Any) -> None:
        self.given, self.number, self.variables = value, exact_number(value), ()
        self.form = "=", value if isinstance(value, Hashable) else object()
        self.is_number, self.is_whole = self.number is not None, type(self.number) is int

    def __repr__(self) -> str:
        return brief(self.given)

    def value(self, values: Values) -> Any:
        return self.given


class Sum(Expression):
    """The sum of each part times its weight."""

    parts: Sequence[Expression]

    def __init__(self, parts: Sequence[Expression], weights: Sequence[Rational]) -> None:
        self._made_of(parts)
        self._weights = weights
        self.is_whole = all(x.is_whole for x in parts) and all(type(x) is int for x in weights)

    def _absorbs(self, part: Symbolic) -> bool:
        return isinstance(part, Sum)

    @property
    def operands(self) -> Sequence[Symbolic]:
        return list(self._flattened[1])

    @cached_property
    def linear(self) -> tuple[Rational, Terms]:
        """Its constant, and its terms, none of which is a sum or has the weight 0."""
        constant, terms = self._flattened
        return simplest(constant), {term: simplest(x) for term, x in terms.items() if x}

    @cached_property
    def _flattened(self) -> tuple[Rational, Terms]:
        constant: Rational = 0
        terms: Terms = {}
        todo: list[tuple[Expression, Rational]] = [(self, 1)]
        firsts: dict[Hashable, Expression] = {}
        while todo:
            part, weight = todo.pop()
            if isinstance(part, Sum):
                pairs = zip(part.parts[::-1], part._weights[::-1], strict=True)
                todo += [(each, weight * own) for each, own in pairs]
            elif isinstance(part, Constant):
                constant += weight * (part.number or 0)
            else:
                part = firsts.setdefault(part.form, part)
                terms[part] = terms.get(part, 0) + weight
        return constant, terms

    @cached_property
    def form(self) -> Hashable:
        constant, terms = self.linear
        return constant, frozenset([(term.form, weight) for term, weight in terms.items()])

    def __repr__(self) -> str:
        constant, terms = self.linear
        texts = [f"{x} * {term!r}".removeprefix("1 * ") for term, x in terms.items()]
        text = " + ".join([*texts, brief(constant)] if constant or not texts else texts)
        return "(" + text.replace("+ -1 * ", "- ").replace("+ -", "- ") + ")"

    def value(self, values: Values) -> Rational:
        constant, terms = self.linear
        return simplest(constant + sum([x * term.value(values) for term, x in terms.items()]))


class Operation(Expression):
    """One of `OPERATORS`. Only "min" and "max" have more than two parts."""

    parts: Sequence[Expression]

    def __init__(self, sign: str, parts: Sequence[Expression]) -> None:
        self.sign, self.is_polynomial = sign, sign == "*"
        self.divisor = parts[1] if sign in ("/", "//", "%") else None
        self.divides = self.divisor is not None and not isinstance(self.divisor, Constant)
        self._made_of(parts)
        self.is_whole = sign == "//" or (sign != "/" and all(part.is_whole for part in parts))

    def __repr__(self) -> str:
        if self.sign in ("min", "max"):
            return f"{self.sign}imum({', '.join(map(repr, self.parts))})"
        return f"({self.parts[0]!r} {self.sign} {self.parts[1]!r})"

    def value(self, values: Values) -> Any:
        return reduce(OPERATORS[self.sign], [_number(part, values) for part in self.parts])


class Choice(Expression):
    """Made by `where`."""

    sign, is_polynomial = "where", False

    def __init__(self, condition: Condition, then: Expression, other: Expression) -> None:
        self._made_of([condition, then, other])
        self.condition, self.then, self.other = condition, then, other
        self.is_number = then.is_number and other.is_number
        self.is_whole = then.is_whole and other.is_whole

    def __repr__(self) -> str:
        return f"where({self.condition!r}, {self.then!r}, {self.other!r})"

    def value(self, values: Values) -> Any:
        chosen = self.then if self.condition.holds(values) else self.other
        return _number(chosen, values) if self.is_number else chosen.value(values)


def _number(expression: Expression, values: Values) -> Any:
    return expression.number if isinstance(expression, Constant) else expression.value(values)


def cases(expression: Expression) -> list[tuple[list[Condition], Expression]]:
    """What a `where` may choose, each with the conditions under which it does."""
    if not isinstance(expression, Choice):
        return [([], expression)]
    ways = (expression.condition, expression.then), (~expression.condition, expression.other)
    return [([test, *more], leaf) for test, each in ways for more, leaf in cases(each)]


def where(condition: Condition | Variable, then: object, otherwise: object) -> Expression:
    """`then` in a state where the condition holds, and `otherwise` in any other."""
    return Choice(as_condition(condition), as_expression(then), as_expression(otherwise))


def count(conditions: Iterable[Condition | Variable]) -> Expression:
    """How many of the conditions hold."""
    if not isinstance(conditions, Iterable):
        raise ModelError(f"count takes a list of conditions, not {brief(conditions)}")
    one, zero = Constant(1), Constant(0)
    parts = [where(condition, one, zero) for condition in conditions]
    return Sum(parts, [1] * len(parts))


def minimum(*values: Operand | Iterable[Operand]) -> Expression:
    """The least of several numbers, or of one list of them."""
    return _extreme("min", values)


def maximum(*values: Operand | Iterable[Operand]) -> Expression:
    """The greatest of several numbers, or of one list of them."""
    return _extreme("max", values)


def _extreme(sign: str, given: Sequence[Any]) -> Expression:
    parts: list[Expression] = []
    is_list = len(given) == 1 and isinstance(given[0], Iterable)
    for part in map(as_expression, given[0] if is_list else given):
        if not part.is_number:
            raise ModelError(f"{sign}imum takes numbers, and {brief(part)} is not one")
        parts += part.parts if isinstance(part, Operation) and part.sign == sign else [part]
    if not parts:
        raise ModelError(f"{sign}imum needs at least one number")
    return Operation(sign, parts) if len(parts) > 1 else parts[0]


def as_expression(value: object) -> Expression:
    return value if isinstance(value, Expression) else Constant(plain_value(value))


def _computed(first: object, sign: str, second: object) -> Expression:
    left, right = as_expression(first), as_expression(second)
    if not (left.is_number and right.is_number):
        hint = "; `count` and `where` give numbers" if isinstance(second, Condition) else ""
        raise ModelError(
            f"({left!r} {sign} {right!r}) is arithmetic on what is not a whole number{hint}"
        )
    if sign in ("+", "-"):
        return Sum([left, right], [1, 1 if sign == "+" else -1])
    if sign == "*" and isinstance(left, Constant):
        left, right = right, left
    if isinstance(right, Constant) and right.number is not None:
        if sign == "*":
            return Sum([left], [right.number])
        if not right.number:
            raise ModelError(f"({left!r} {sign} {right!r}) divides by 0")
        if sign == "/":
            return Sum([left], [quotient(1, right.number)])
    return Operation(sign, [left, right])


class Condition(Symbolic):
    """What comparing variables gives. Join conditions with & and |, and negate one with ~."""

    def holds(self, values: Values) -> bool:
        raise NotImplementedError

    def negated(self) -> Condition:
        raise NotImplementedError

    def __add__(self, other: object) -> NoReturn:
        raise ModelError(f"{brief(self)} is not a number: use `count` or `where` to get one")

    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __add__


class Comparison(Condition):
    def __init__(self, left: Expression, sign: str, right: Expression) -> None:
        self._made_of([left, right])
        self.left, self.sign, self.right = left, sign, right
        if isinstance(right, Constant):
            self.variables = left.variables
        self.is_numeric = left.is_number and right.is_number

    @cached_property
    def difference(self) -> Sum:
        return Sum([self.left, self.right], [1, -1])

    def __repr__(self) -> str:
        return f"{self.left!r} {self.sign} {self.right!r}"

    def holds(self, values: Values) -> bool:
        if self.is_numeric:
            sides = _number(self.left, values), _number(self.right, values)
        else:
            sides = self.left.value(values), self.right.value(values)
        return bool(COMPARISONS[self.sign](*sides))

    def negated(self) -> Condition:
        return Comparison(self.left, _OPPOSITES[self.sign], self.right)


def _compared(left: Expression, sign: str, other: object) -> Condition:
    if isinstance(other, Condition):
        raise ModelError(f"{left!r} is compared with a condition: put each comparison in brackets")
    right, is_equality = as_expression(other), sign in ("==", "!=")
    if is_equality and any(isinstance(x, Choice) and not x.is_number for x in (left, right)):
        ways = [
            Junction(True, [*one, *two, _compared(a, sign, b)])
            for one, a in cases(left)
            for two, b in cases(right)
        ]
        return Junction(False, ways)
    if is_equality and isinstance(right, Variable) and not isinstance(left, Variable):
        left, right = right, left
    comparison = Comparison(left, sign, right)
    if is_equality and isinstance(left, Variable | Constant):
        if isinstance(left, Variable) and isinstance(right, Constant):
            left.checked(right.given)
        elif isinstance(left, Variable) and isinstance(right, Variable):
            listed, rest = (right, left) if left.is_number else (left, right)
            if not listed.is_number and not any(map(rest.can_be, listed.values)):
                raise ModelError(f"{comparison!r} compares variables that have no value in common")
    elif not comparison.is_numeric:
        raise ModelError(f"{comparison!r} compares by size what is not a whole number")
    return comparison


class Junction(Condition):
    """All of the parts if `conjunctive`, or else one of them."""

    parts: Sequence[Condition]

    def __init__(self, conjunctive: bool, parts: Iterable[Condition]) -> None:
        self.conjunctive, self.sign = conjunctive, "&" if conjunctive else "|"
        given, flat = list(parts), list[Condition]()
        for part in given:
            flat += part.parts if isinstance(part, Junction) and self._absorbs(part) else [part]
        self._made_of(given)
        self.parts = flat
        if len(flat) == 1:
            self.variables = flat[0].variables

    def _absorbs(self, part: Symbolic) -> bool:
        return isinstance(part, Junction) and part.conjunctive == self.conjunctive

    def __repr__(self) -> str:
        return f" {self.sign} ".join([f"({part!r})" for part in self.parts])

    def holds(self, values: Values) -> bool:
        return (all if self.conjunctive else any)(part.holds(values) for part in self.parts)

    def negated(self) -> Condition:
        return Junction(not self.conjunctive, [part.negated() for part in self.parts])


def as_condition(given: object) -> Condition:
    if isinstance(given, Variable) and all(type(value) is bool for value in given.values):
        return Comparison(given, "==", Constant(True))
    if not isinstance(given, Condition):
        raise ModelError(
            f"{brief(given)} is not a condition: compare what `Model.variable` returned, as in "
            'at == "dock", with each comparison in brackets beside & and |'
        )
    return given


def checked_condition(given: Any, own: Mapping[str, Variable]) -> Junction:
    """The conjunction of one condition or a list of them, which must be over these variables."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    whole = Junction(True, map(as_condition, given if is_list else [given]))
    require_own(whole.variables, own)
    return whole


def require_own(variables: Iterable[Variable], own: Mapping[str, Variable]) -> None:
    for variable in variables:
        if own.get(variable.name) is not variable:
            raise ModelError(f"the variable {variable.name} is another model's")


def combinations(variables: Iterable[Variable]) -> int:
    return math.prod([len(variable.values) for variable in variables])
