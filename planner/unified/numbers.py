"""The exact value of one of the library's numeric expressions."""

from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import Any

from unified_planning.model import OperatorKind as Kind

from planner.pddl.reading.syntax import Number
from planner.unified.symbols import Unsupported

_OPERATIONS: dict[Any, Callable[[list[Any]], "Number | None"]] = {
    Kind.PLUS: sum,
    Kind.TIMES: prod,
    Kind.MINUS: lambda pair: pair[0] - pair[1],
    Kind.DIV: lambda pair: Fraction(*pair) if pair[1] else None,
}


def value_of(node: Any, look_up: Callable[[Any], "Number | None"]) -> "Number | None":
    """None if it divides by zero, or has a fluent for which `look_up` gives None."""
    kind = node.node_type
    if kind is Kind.FLUENT_EXP:
        return look_up(node)
    if kind in (Kind.INT_CONSTANT, Kind.REAL_CONSTANT):
        return node.constant_value()
    if kind not in _OPERATIONS:
        raise Unsupported(f"the number {node} is not supported")
    operands = [value_of(each, look_up) for each in node.args]
    return None if None in operands else _OPERATIONS[kind](operands)
