"""Costs and comparisons over static functions, exact until they become the cost of an outcome."""

import operator
import sys
from collections.abc import Callable, Mapping

from planner.factored.formulas import atom_text
from planner.pddl.errors import GAINS, MAX_COST, UNIT_COST_HINT
from planner.pddl.reading.numbers import bounded
from planner.pddl.reading.syntax import (
    COMPARISONS,
    Amount,
    Comparison,
    Increase,
    Literal,
    Number,
    Row,
)
from planner.pddl.reading.tokens import Group

Warn = Callable[[str, Group], None]
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Arithmetic:
    """Computes with the `values` of :init. A function without a value leaves a result without."""

    def __init__(self, values: Mapping[tuple[str, Row], Number], warn: Warn) -> None:
        self._values = values
        self._warn = warn
        self._missing: tuple[str, Row] = ("", ())  # the last function that had no value
        self._warned: set[str] = set()

    def cost(self, increase: Increase, binding: Mapping[str, str]) -> "Number | None":
        cost = self._value(increase.amount, binding, increase.place)
        if cost is None:
            if self._missing[0] not in self._warned:
                self._warned.add(self._missing[0])
                cause = f"the cost {atom_text(*self._missing)} has no value in :init"
                self._warn(f"{cause}; an action does not apply without one", increase.place)
        elif not 0 <= cost <= MAX_COST:
            fault = "negative" if cost < 0 else f"above the limit of {MAX_COST:.0e}"
            where = ", ".join(f"{name.split()[0]} = {value}" for name, value in binding.items())
            where = f" for {where}" if where else ""
            if cost < 0 and increase.place[1:2] in (["reward"], [["reward"]]):
                raise increase.place.error(f"{GAINS}: this is a gain{where}{UNIT_COST_HINT}", 2)
            raise increase.place.error(f"this cost is {fault}{where}", 2)
        return cost

    def holds(self, test: Comparison, binding: Mapping[str, str]) -> bool:
        """Whether the test holds. If a side has no value, neither it nor its negation does."""
        left, right = [self._value(side, binding, test.place) for side in test.sides]
        if left is None or right is None:
            return False
        if max(left, -left, right, -right) > sys.float_info.max:
            raise test.place.error("a number in this comparison is too large")
        return COMPARISONS[test.place.head](left, right) == test.positive

    def _value(self, amount: Amount, binding: Mapping[str, str], place: Group) -> "Number | None":
        if isinstance(amount, Literal):
            key = (amount.predicate, tuple([binding.get(term, term) for term in amount.terms]))
            if key not in self._values:
                self._missing = key
            return self._values.get(key)
        if not isinstance(amount, tuple):
            return amount
        sign, operands = amount
        result = self._value(operands[0], binding, place)
        for operand in operands[1:]:
            value = self._value(operand, binding, place)
            if result is None or value is None:
                return None
            if sign == "/":
                if not value:
                    raise place.error("this divides by zero")
                from fractions import Fraction

                value = Fraction(value)
            result = bounded(OPERATIONS[sign](result, value), place)
        return result


def rounded(cost: Number) -> float:
    """An int if the cost is whole, and the nearest float if not."""
    return int(cost) if cost.denominator == 1 else float(cost)
