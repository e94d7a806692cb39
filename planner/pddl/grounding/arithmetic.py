"""Costs and comparisons over functions, exact until they become the cost of an outcome."""

import operator
import sys
from collections.abc import Callable, Mapping
from typing import TypeAlias

from planner.factored import expressions
from planner.factored.expressions import Expression, combined, quotient
from planner.factored.formulas import atom_text
from planner.pddl.errors import IMPROVING, MAX_COST, UNIT_COST_HINT
from planner.pddl.reading.numbers import bounded
from planner.pddl.reading.syntax import (
    Amount,
    Comparison,
    Increase,
    Key,
    LiftedTask,
    Literal,
    Number,
)
from planner.pddl.reading.tokens import Group

Warn = Callable[[str, Group], None]
Value: TypeAlias = "Number | Expression"  # an expression only if it reads the state
Need = Expression | Key  # a divisor must not be 0, and an optional function must have a value
_LARGEST = int(sys.float_info.max)
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": quotient}


class Arithmetic:
    """Computes with the `values` of :init. A function without a value leaves a result without.

    Where that depends on the state, `needs` lists what the last result takes to have a value.
    Here no function changes: see `Fluents` for that.
    """

    def __init__(self, task: LiftedTask) -> None:
        self.numbers: tuple[expressions.Number, ...] = ()
        self.initial_numbers: tuple[Number, ...] = ()
        self.changing: set[str] = set()
        self.optional: set[Key] = set()
        self.has_varying_costs = False
        self.needs: list[Need] = []
        self.fault: tuple[str, Key] = ("", ("", ()))  # why the last result had no value
        self.warnings: dict[str, tuple[str, Group]] = {}  # the first on each subject
        self._values, self._zeroed = task.values, task.zeroed
        self._variables: dict[Key, Expression] = {}
        self.gain, self._may_gain = "", task.rewards is not None  # the first, in words
        self._gain: tuple[Increase, Mapping[str, str]] | None = None  # the last negative cost

    def cost(self, increase: Increase, binding: Mapping[str, str]) -> "Value | None":
        """A part of a step's cost. If the parts add up to less than 0, call `note_gain`."""
        self.needs = []
        cost = self._value(increase.amount, binding, increase.place)
        if cost is None:
            self.warn_of_fault(increase.place)
        elif isinstance(cost, Expression):
            self._check_size(cost, increase.place, "cost")
            self.has_varying_costs = True
        elif not -MAX_COST <= cost <= MAX_COST:
            cause = f"this cost is above the limit of {MAX_COST:.0e}{_where(binding)}"
            raise increase.place.error(cause, 2)
        elif cost < 0:
            self._gain = increase, binding
        return cost

    def note_gain(self) -> None:
        """A step's cost is negative, which is an error unless the task has rewards."""
        assert self._gain is not None
        place, where = self._gain[0].place, _where(self._gain[1])
        if not self._may_gain:
            raise place.error(f"this cost is negative{where}, and {IMPROVING}{UNIT_COST_HINT}", 2)
        self.gain = self.gain or str(place.error(f"this is a gain{where}", 2)).splitlines()[0]

    def warn_of_fault(self, place: Group) -> None:
        """Say, once for each function, why the effect at this place has no value."""
        cause, key = self.fault
        self.warnings.setdefault(key[0], (cause.format(atom_text(*key)), place))

    def difference(self, test: Comparison, binding: Mapping[str, str]) -> "Value | None":
        """The left side less the right one, or None if either never has a value."""
        self.needs = []
        left, right = [self._value(side, binding, test.place) for side in test.sides]
        if left is None or right is None:
            return None
        for side in (left, right):
            self._check_size(side, test.place, "comparison")
        return self._operate("-", left, right, test.place)

    def _check_size(self, value: Value, place: Group, what: str) -> None:
        for part in _coefficients(value):
            if not -_LARGEST <= part <= _LARGEST:
                raise place.error(f"a number in this {what} is too large")

    def _initial(self, key: Key) -> "Number | None":
        value = self._values.get(key)
        return 0 if value is None and key[0] in self._zeroed else value

    def _function(self, key: Key) -> "Value | None":
        value = self._variables.get(key) or self._initial(key)
        if key in self.optional:
            self.needs.append(key)
            return value or 0
        if value is None:
            self.fault = "{} has no value in :init; an action does not apply without one", key
        return value

    def _value(self, amount: Amount, binding: Mapping[str, str], place: Group) -> "Value | None":
        if isinstance(amount, Literal):
            return self._function(amount.key(binding))
        if not isinstance(amount, tuple):
            return amount
        sign, operands = amount
        result = self._value(operands[0], binding, place)
        for operand in operands[1:]:
            value = self._value(operand, binding, place)
            if result is None or value is None:
                return None
            if sign == "/" and isinstance(value, Expression):
                self.needs.append(value)
            elif sign == "/" and not value:
                if not isinstance(operand, Literal | tuple):
                    raise place.error("this divides by zero")
                self.fault = "this divides by zero; an action does not apply then", ("/", ())
                return None
            result = self._operate(sign, result, value, place)
        return result

    def _operate(self, sign: str, left: Value, right: Value, place: Group) -> Value:
        if not isinstance(left, Expression) and not isinstance(right, Expression):
            return bounded(OPERATIONS[sign](left, right), place)
        if sign == "-" and isinstance(left, Expression) and type(right) is int:  # the usual test
            return Expression(left.constant - right, left.terms)
        result = combined(sign, expression(left), expression(right))
        for part in _coefficients(result):
            bounded(part, place)
        return result if result.terms else result.constant


def expression(value: Value) -> Expression:
    return value if isinstance(value, Expression) else Expression(expressions.simplest(value))


def _coefficients(value: Value) -> list[Number]:
    if isinstance(value, Expression):
        return [value.constant, *[weight for _, weight in value.terms]]
    return [value]


def _where(binding: Mapping[str, str]) -> str:
    where = ", ".join(f"{name.split()[0]} = {value}" for name, value in binding.items())
    return f" for {where}" if where else ""


def rounded(cost: Number) -> float:
    """An int if the cost is whole, and the nearest float if not."""
    return int(cost) if cost.denominator == 1 else float(cost)
