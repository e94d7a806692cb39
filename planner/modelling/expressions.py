"""Variables, arithmetic on them, and conditions. They are written with Python's own operators."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from numbers import Integral
from typing import Any, NoReturn, TypeAlias

from planner.support.errors import ModelError
from planner.support.wording import brief, suggestion

MOST_COMBINATIONS = 1_100_000  # of the values that one comparison or new value reads

Values: TypeAlias = "Mapping[Variable, Any]"

_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARISONS |= {">": operator.gt, ">=": operator.ge}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}


class _Symbolic:
    variables: tuple[Variable, ...]  # those that it reads
    __array_ufunc__ = None  # a numpy number on the left of an operator leaves the work to this

    def __bool__(self) -> NoReturn:
        raise ModelError(
            f"{self!r} has no truth value until a plan runs, so Python's if, and, or, not and in "
            "cannot test it: write (a) & (b), (a) | (b), ~(a) or x.among(...), and pass that as "
            "`when` or `goal`; write 0 < x < 5 as two conditions"
        )

    def __and__(self, other: Condition | Variable) -> Condition:
        return Junction(True, [as_condition(self), as_condition(other)])

    def __or__(self, other: Condition | Variable) -> Condition:
        return Junction(False, [as_condition(self), as_condition(other)])

    def __invert__(self) -> Condition:
        return as_condition(self).negated()

    def __rand__(self, other: object) -> NoReturn:
        raise ModelError(
            f"{brief(other)} is joined to {self!r}, but is no condition: & and | bind before "
            "comparisons, so write (x == 1) & (y == 2)"
        )

    __ror__ = __rand__


class Expression(_Symbolic):
    """A variable, or whole numbers and variables joined by +, - and *."""

    is_number = True

    def __init__(self, text: str, value: Callable[[Values], Any], variables: Iterable[Variable]):
        self._text, self.value, self.variables = text, value, tuple(dict.fromkeys(variables))

    def __repr__(self) -> str:
        return self._text

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> Condition:  # type: ignore[override]
        return Comparison(self, "==", other)

    def __ne__(self, other: object) -> Condition:  # type: ignore[override]
        return Comparison(self, "!=", other)

    def __lt__(self, other: Expression | int) -> Condition:
        return Comparison(self, "<", other)

    def __le__(self, other: Expression | int) -> Condition:
        return Comparison(self, "<=", other)

    def __gt__(self, other: Expression | int) -> Condition:
        return Comparison(self, ">", other)

    def __ge__(self, other: Expression | int) -> Condition:
        return Comparison(self, ">=", other)

    def among(self, values: Iterable[Hashable]) -> Condition:
        """The condition that it has one of these values."""
        return Junction(False, [self == value for value in values])

    def __add__(self, other: Expression | int) -> Expression:
        return _computed(self, "+", other)

    def __radd__(self, other: int) -> Expression:
        return _computed(other, "+", self)

    def __sub__(self, other: Expression | int) -> Expression:
        return _computed(self, "-", other)

    def __rsub__(self, other: int) -> Expression:
        return _computed(other, "-", self)

    def __mul__(self, other: Expression | int) -> Expression:
        return _computed(self, "*", other)

    def __rmul__(self, other: int) -> Expression:
        return _computed(other, "*", self)

    def __neg__(self) -> Expression:
        return _computed(0, "-", self)


class Variable(Expression):
    """Made by `Model.variable`. One whose values are False and True is a condition too."""

    def __init__(self, name: str, values: Sequence[Hashable]) -> None:
        super().__init__(name, operator.itemgetter(self), [self])
        self.name, self.values = name, tuple(values)
        self.places = {value: place for place, value in enumerate(values)}
        self.is_number = all(isinstance(value, Integral) for value in values)

    def checked(self, value: Any, where: str = "") -> Hashable:
        value = plain_value(value)
        if not isinstance(value, Hashable) or value not in self.places:
            names = [each for each in self.values if isinstance(each, str)]
            hint = suggestion(value, names) if isinstance(value, str) else ""
            hint = hint or f": it is one of {brief(self.values)}"
            raise ModelError(f"{where}{self.name} cannot be {brief(value)}{hint}")
        return self.values[self.places[value]]


def plain_value(value: Any) -> Any:
    """Python's own value for one of numpy's, whose arithmetic wraps round; inside tuples too."""
    if type(value) is tuple:
        return tuple(map(plain_value, value))
    return value.item() if getattr(value, "shape", None) == () and hasattr(value, "item") else value


def as_expression(value: object) -> Expression:
    if isinstance(value, Expression):
        return value
    value = plain_value(value)
    constant = Expression(brief(value), lambda _: value, ())
    constant.is_number = isinstance(value, Integral)
    return constant


def _computed(first: object, sign: str, second: object) -> Expression:
    left, right, compute = as_expression(first), as_expression(second), _ARITHMETIC[sign]
    text = f"({left!r} {sign} {right!r})"
    if not (left.is_number and right.is_number):
        raise ModelError(f"{text} is arithmetic on what is not a whole number")
    one, other = left.value, right.value
    return Expression(
        text, lambda at: compute(one(at), other(at)), left.variables + right.variables
    )


class Condition(_Symbolic):
    """What comparing variables gives. Join conditions with & and |, and negate one with ~."""

    def holds(self, values: Values) -> bool:
        raise NotImplementedError

    def negated(self) -> Condition:
        raise NotImplementedError


class Comparison(Condition):
    def __init__(self, left: Expression, sign: str, right: object, wanted: bool = True) -> None:
        self._left, self._sign, self._right, self._wanted = left, sign, as_expression(right), wanted
        self.variables = tuple(dict.fromkeys(left.variables + self._right.variables))
        self._compare = _COMPARISONS[sign]
        if isinstance(right, Condition):
            raise ModelError(
                f"{left!r} is compared with a condition: put each comparison in brackets"
            )
        if sign in ("==", "!=") and isinstance(left, Variable):
            if not isinstance(right, Expression):
                left.checked(right)
            elif (
                isinstance(right, Variable)
                and not (left.is_number and right.is_number)
                and left.places.keys().isdisjoint(right.places)
            ):
                raise ModelError(f"{self!r} compares variables that have no value in common")
        elif not (left.is_number and self._right.is_number):
            raise ModelError(f"{self!r} compares by size what is not a whole number")

    def __repr__(self) -> str:
        text = f"{self._left!r} {self._sign} {self._right!r}"
        return text if self._wanted else f"~({text})"

    def holds(self, values: Values) -> bool:
        return (
            bool(self._compare(self._left.value(values), self._right.value(values))) == self._wanted
        )

    def negated(self) -> Condition:
        return Comparison(self._left, self._sign, self._right, not self._wanted)


class Junction(Condition):
    """All of the parts if `conjunctive`, or else one of them."""

    def __init__(self, conjunctive: bool, parts: Iterable[Condition]) -> None:
        self.conjunctive = conjunctive
        self.parts: list[Condition] = []
        for part in parts:
            alike = isinstance(part, Junction) and part.conjunctive == conjunctive
            self.parts += part.parts if alike and isinstance(part, Junction) else [part]
        self.variables = tuple({each: 0 for part in self.parts for each in part.variables})

    def __repr__(self) -> str:
        return (" & " if self.conjunctive else " | ").join([f"({part!r})" for part in self.parts])

    def holds(self, values: Values) -> bool:
        return (all if self.conjunctive else any)(part.holds(values) for part in self.parts)

    def negated(self) -> Condition:
        return Junction(not self.conjunctive, [part.negated() for part in self.parts])


def as_condition(given: object) -> Condition:
    if isinstance(given, Variable) and all(type(value) is bool for value in given.values):
        return Comparison(given, "==", as_expression(True))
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
    for comparison in comparisons(whole):
        require_few(comparison.variables, comparison)
    return whole


def comparisons(condition: Condition) -> list[Condition]:
    if isinstance(condition, Junction):
        return [each for part in condition.parts for each in comparisons(part)]
    return [condition]


def require_own(variables: Iterable[Variable], own: Mapping[str, Variable]) -> None:
    for variable in variables:
        if own.get(variable.name) is not variable:
            raise ModelError(f"the variable {variable.name} is another model's")


def combinations(variables: Iterable[Variable]) -> int:
    return prod([len(variable.values) for variable in variables])


def require_few(variables: Sequence[Variable], reader: object) -> None:
    if combinations(variables) > MOST_COMBINATIONS:
        raise ModelError(
            f"{brief(reader)} reads {', '.join(map(repr, variables))}, which have more than the "
            f"limit of {MOST_COMBINATIONS:,} combinations of values"
        )


def assignments(variables: Sequence[Variable]) -> Iterator[dict[Variable, Any]]:
    for values in product(*[variable.values for variable in variables]):
        yield dict(zip(variables, values, strict=True))
