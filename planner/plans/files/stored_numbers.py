"""Exact values, ranges and comparisons, to and from the form that a plan file gives them.

A value is a whole number, or text such as "7/2". An expression is a value, the name of a number,
or a list of an operator and its operands. Those of "where" begin with a list of literals.
"""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import Any

from planner.factored.expressions import (
    OPERATORS,
    Expression,
    Number,
    Range,
    Rational,
    chosen,
    combined,
    value_of,
    weighted_sum,
)
from planner.factored.formulas import plain_atom
from planner.factored.ground import Condition
from planner.plans.runtime import exact


def value_entry(value: "Rational | float") -> int | str | None:
    """None stands for an open end."""
    return (
        None if isinstance(value, float) else int(value) if value.denominator == 1 else str(value)
    )


def ranges_entry(ranges: Sequence[Range], numbers: Sequence[Number]) -> dict[str, Any]:
    return {numbers[n].name: [value_entry(low), value_entry(high)] for n, low, high in ranges}


def stored_ranges(entry: Mapping[str, Any], place_of: Callable[[str], int]) -> tuple[Range, ...]:
    ranges = [
        Range(
            place_of(plain_atom(name)),
            -inf if low is None else exact(low),
            inf if high is None else exact(high),
        )
        for name, (low, high) in entry.items()
    ]
    return tuple(sorted(ranges))


def expression_entry(
    expression: Expression, numbers: Sequence[Number], spell: Callable[[int], str]
) -> Any:
    """`spell` gives the text of a literal."""
    parts: list[Any] = []
    for term, weight in expression.terms:
        part: Any
        if isinstance(term, int):
            part = numbers[term].name
        else:
            test = [list(map(spell, term.condition))] if term.operator == "where" else []
            operands = [expression_entry(each, numbers, spell) for each in term.operands]
            part = [term.operator, *test, *operands]
        parts.append(part if weight == 1 else ["*", value_entry(weight), part])
    if expression.constant or not parts:
        parts.append(value_entry(expression.constant))
    return parts[0] if len(parts) == 1 else ["+", *parts]


def stored_expression(
    entry: Any, place_of: Callable[[str], int], condition: Callable[[Any], Condition]
) -> Expression:
    """`ValueError` refuses what is no expression."""

    def read(entry: Any) -> Expression:
        match entry:
            case str() if entry.startswith("("):
                return value_of(place_of(entry))
            case ["+", *parts]:
                return weighted_sum([(read(part), 1) for part in parts])
            case ["where", list(test), then, other] if all(type(x) is str for x in test):
                return chosen(condition(test), read(then), read(other))
            case [str(sign), one, other] if sign in OPERATORS:
                return combined(sign, read(one), read(other))
        if (value := exact(entry)) is None:
            raise ValueError(f"{entry!r:.80} is not a number or an expression")
        return Expression(value)

    return read(entry)
