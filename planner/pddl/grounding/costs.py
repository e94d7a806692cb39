"""The value of `(increase (total-cost) ...)`, exact until it becomes the cost of an outcome."""

from collections.abc import Mapping
from math import prod

from planner.pddl.errors import MAX_COST
from planner.pddl.reading.syntax import Amount, Increase, Literal, Number, Row, atom_text

Values = Mapping[tuple[str, Row], Number]


def cost_of(increase: Increase, binding: Mapping[str, str], values: Values) -> Number:
    def evaluate(amount: Amount) -> Number:
        if isinstance(amount, Literal):
            key = (amount.predicate, tuple([binding.get(term, term) for term in amount.terms]))
            if key not in values:
                raise increase.place.error(f"the cost {atom_text(*key)} has no value in :init", 2)
            return values[key]
        if not isinstance(amount, tuple):
            return amount
        operator = amount[0]
        first, *rest = [evaluate(operand) for operand in amount[1]]
        if operator == "+":
            return first + sum(rest)
        if operator == "-":
            return first - sum(rest) if rest else -first
        if operator == "*":
            return first * prod(rest)
        if 0 in rest:
            raise increase.place.error("this cost divides by zero", 2)
        from fractions import Fraction

        return Fraction(first) / prod(rest)

    cost = evaluate(increase.amount)
    if not 0 <= cost <= MAX_COST:
        fault = "negative" if cost < 0 else f"above the limit of {MAX_COST:.0e}"
        instance = ", ".join(f"{name.split()[0]} = {value}" for name, value in binding.items())
        raise increase.place.error(f"this cost is {fault}{' for ' * bool(binding)}{instance}", 2)
    return cost


def rounded(cost: Number) -> float:
    """An int if the cost is whole, and the nearest float if not."""
    return int(cost) if cost.denominator == 1 else float(cost)
