"""Regression through numbers, which gives ranges.

A shift moves a range. Any other demand on an expression is met by a box around the state, on which
interval arithmetic proves it: the slack that the state leaves is shared among the terms.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from math import inf
from typing import Any

from planner.factored.arithmetic import Layout
from planner.factored.expressions import (
    Assignment,
    Expression,
    Operation,
    Range,
    denominator_of,
    quotient,
    simplest,
)
from planner.factored.ground import GroundAction, GroundTask, Outcome, holds
from planner.factored.intervals import Interval, hull, operation_bounds, sum_bounds
from planner.factored.matching import Bounds
from planner.factored.transitions import satisfies
from planner.replan.regression import PartialState, Regression, failing

# A number, and the constant that is added to it, or else the expressions that it becomes.
Change = tuple[int, Any, list[Expression]]


class NumericRegression(Regression):
    """A number with no entry in a partial state's `ranges` has its declared bounds there."""

    def __init__(self, ground: GroundTask, layout: Layout) -> None:
        super().__init__(ground)
        self._layout, self._numbers = layout, ground.numbers
        self._declared = [(place, *number.bounds) for place, number in enumerate(ground.numbers)]
        self._simple: dict[int, Bounds] = {}  # for each literal that only bounds one number
        self._changes: dict[int, dict[int, Change]] = {}  # by the `id` of an outcome
        self._ranges: dict[Bounds, Range] = {}  # as rules hold them
        self._growths = 0

    def meets(self, state: bytes, wanted: PartialState) -> bool:
        return satisfies(state, wanted.condition) and _all_hold(wanted.ranges, self._layout, state)

    def entail(self, into: PartialState, literals: Iterable[int], state: bytes) -> None:
        self._absorb(into, self.reasons(literals, state), state)

    def regress(
        self, into: PartialState, after: PartialState, outcome: Outcome, state: bytes
    ) -> bool:
        """It also makes sure that the outcome takes no number past its declared bounds."""
        size = len(into.condition) + self._growths
        wanted = after.ranges.copy() if after is into else after.ranges
        leaves = self.before(after.condition, outcome, state)
        changes = self._changes.get(id(outcome))
        if changes is None:
            changes = self._changes_in(state, outcome, wanted, leaves)
        self._growths += _carry(into.ranges, wanted, changes, self._declared)
        for number, shift, values in changes.values():
            _, low, high = wanted.get(number) or self._declared[number]
            if not values:
                self._narrow(into, (number, low - shift, high - shift))
            for value in values:
                self._between(into, value, low, high, state)
        self._absorb(into, leaves, state)
        return len(into.condition) + self._growths > size

    def fix_price(
        self, into: PartialState, action: GroundAction, state: bytes, on_average: bool
    ) -> None:
        super().fix_price(into, action, state, on_average)
        for outcome in action.outcomes:
            if on_average and outcome.varying_chance is not None:
                self._fix(into, outcome.varying_chance, state)
            for change in outcome.changes():
                if (cost := change.extra_cost) is not None and satisfies(state, change.condition):
                    self._between(into, cost, -inf, self._layout.formula(cost).exact(state), state)

    def pin(self, into: PartialState, former: dict[int, Bounds], state: bytes) -> None:
        for number, low, high in list(into.ranges.values()):
            _, old_low, old_high = former.get(number) or self._declared[number]
            value = self._layout.value(state, number)
            low, high = value if low > old_low else low, value if high < old_high else high
            into.ranges[number] = number, low, high

    def ranges_of(self, partial_state: PartialState) -> tuple[Range, ...]:
        ranges, known = partial_state.ranges, self._ranges
        return tuple([known.get(ranges[n]) or self._as_range(ranges[n]) for n in sorted(ranges)])

    def _as_range(self, bounds: Bounds) -> Range:
        (number, low, high), (_, least, most) = bounds, self._declared[bounds[0]]
        low, high = -inf if low == least else simplest(low), inf if high == most else simplest(high)
        self._ranges[bounds] = Range(number, low, high)
        return self._ranges[bounds]

    def _changes_in(
        self, state: bytes, outcome: Outcome, wanted: dict[int, Bounds], leaves: set[int]
    ) -> dict[int, Change]:
        """What the outcome does to the numbers that matter. The reasons for it join `leaves`."""
        made, effects = list(outcome.assignments), [x for x in outcome.conditional if x.assignments]
        for effect in effects:
            if any(x.number in wanted or self._is_bounded(x.number) for x in effect.assignments):
                if satisfies(state, effect.condition):
                    made += effect.assignments
                    leaves |= self.reasons(effect.condition, state)
                else:
                    leaves |= self.reasons([failing(effect.condition, state)], state)
        changes = {each.number: _change(each.number, made) for each in made}
        if not effects:
            self._changes[id(outcome)] = changes
        return changes

    def _is_bounded(self, number: int) -> bool:
        return self._declared[number] != (number, -inf, inf)

    def _absorb(self, into: PartialState, leaves: set[int], state: bytes) -> None:
        """Add these literals, with ranges in place of those of comparisons."""
        if not leaves or max(leaves) < self._first_derived:
            into.condition |= leaves
            return
        compared = []
        for literal in leaves:
            if literal < self._first_derived:
                into.condition.add(literal)
            elif literal in self._simple:
                self._narrow(into, self._simple[literal])
            else:
                compared.append(literal)
        # Short ones first, so that the long ones share out only the slack that is of any use.
        compared.sort(key=self._length)
        for literal in compared:
            self._compare(into, literal, state)

    def _length(self, literal: int) -> tuple[int, int]:
        expression = self._comparisons[literal >> 1].expression
        return len(expression.terms) + (not expression.is_linear), literal

    def _compare(self, into: PartialState, literal: int, state: bytes) -> None:
        expression, strict = self._comparisons[literal >> 1]
        sign, strict = -1 if literal & 1 else 1, strict != bool(literal & 1)
        self._at_least(into, expression, sign, 0, state, strict)
        number = expression.terms[0][0]
        if len(expression.terms) > 1 or not isinstance(number, int):
            return
        if self._numbers[number].denominator:
            alone = PartialState()
            self._at_least(alone, expression, sign, 0, state, strict)
            self._simple[literal] = alone.ranges.get(number) or self._declared[number]

    def _narrow(self, into: PartialState, bounds: Bounds) -> None:
        self._growths += _narrow(into.ranges, bounds, self._declared)

    def _fix(self, into: PartialState, expression: Expression, state: bytes) -> None:
        value = self._value(expression, state)
        self._between(into, expression, value, value, state)

    def _between(
        self, into: PartialState, expression: Expression, low: Any, high: Any, state: bytes
    ) -> None:
        if expression.terms and low > -inf:
            self._at_least(into, expression, 1, low, state)
        if expression.terms and high < inf:
            self._at_least(into, expression, -1, -high, state)

    def _at_least(
        self,
        into: PartialState,
        expression: Expression,
        sign: int,
        least: Any,
        state: bytes,
        strict: bool = False,
    ) -> None:
        """Make sure that `sign` times the expression is at least, or above, `least`.

        Each term gets an equal share of the slack, and what one cannot use goes to the others.
        """
        slack = sign * expression.constant - least
        terms: list[tuple[Any, ...]] = []
        for term, weight in expression.terms:
            rises = sign * weight > 0
            size: Any = abs(weight)
            low, high = self._span(into, term)
            value = self._term_value(term, state)
            slack += sign * weight * value
            if room := size * (value - low if rises else high - value):
                terms.append((room, len(terms), term, size, value if rises else -value, rises))
        if strict:
            steps = denominator_of(expression, self._numbers) * least.denominator
            slack -= _over(1, steps) if steps else _over(slack, 2)
        terms.sort()
        for place, (room, _, term, size, value, rises) in enumerate(terms):
            left = len(terms) - place
            if room * left <= slack:
                slack -= room
                continue
            steps = self._numbers[term].denominator if isinstance(term, int) else int(left > 1)
            if steps:  # what is lost in rounding down goes to the later terms
                share = _over(slack * steps // (size * left), steps)
            else:
                share = _over(slack, size * left)
            slack -= size * share
            if not isinstance(term, int):
                self._operation_at_least(into, term, 1 if rises else -1, value - share, state)
            elif rises:
                self._narrow(into, (term, value - share, inf))
            else:
                self._narrow(into, (term, -inf, share - value))

    def _operation_at_least(
        self, into: PartialState, operation: Operation, sign: int, least: Any, state: bytes
    ) -> None:
        operator, (one, other), condition = operation
        if operator == "where":
            chosen = satisfies(state, condition)
            self.entail(into, condition if chosen else [failing(condition, state)], state)
            if (operand := one if chosen else other).terms:
                self._at_least(into, operand, sign, least, state)
        elif operator in ("min", "max"):
            operands = [one, other]
            if (operator == "max") == (sign > 0):  # one is enough, and a constant costs nothing
                operands = [x for x in operands if sign * self._value(x, state) >= least]
                operands = [min(operands, key=lambda each: len(each.terms))]
            for operand in operands:
                self._at_least(into, operand, sign, least, state)
        elif operator in ("//", "%") and not other.terms and other.constant > 0:
            period = other.constant
            whole = self._value(one, state) // period
            if operator == "%":
                self._at_least(into, one, sign, least + sign * whole * period, state)
            elif sign > 0:
                whole = -(-least // 1)
            else:
                whole = -least // 1
            if operator == "%" or sign > 0:
                self._at_least(into, one, 1, whole * period, state)
            if operator == "%" or sign < 0:
                self._at_least(into, one, -1, -(whole + 1) * period, state, strict=True)
        else:
            self._fix(into, one, state)
            self._fix(into, other, state)

    def _span(self, box: PartialState, term: int | Operation) -> Interval:
        """Bounds on the term within the box, which need not be the tightest."""
        if isinstance(term, int):
            return (box.ranges.get(term) or self._declared[term])[1:]
        operator, operands, condition = term
        if operator not in ("where", "min", "max"):
            return -inf, inf
        one, other = [sum_bounds(operand, partial(self._span, box)) for operand in operands]
        if operator != "where":
            return operation_bounds(operator, one, other)
        if box.condition.issuperset(condition):
            return one
        if any(literal ^ 1 in box.condition for literal in condition):
            return other
        return hull([one, other])

    def _term_value(self, term: int | Operation, state: bytes) -> Any:
        if isinstance(term, int):
            return self._layout.value(state, term)
        if term.operator == "where":
            chosen = term.operands[0 if satisfies(state, term.condition) else 1]
            return self._value(chosen, state) if chosen.terms else chosen.constant
        return self._value(Expression(0, ((term, 1),)), state)

    def _value(self, expression: Expression, state: bytes) -> Any:
        if not expression.terms:
            return expression.constant
        return expression.value(self._layout.values(state), partial(holds, state))


def _all_hold(ranges: dict[int, Bounds], layout: Layout, state: bytes) -> bool:
    for bounds in ranges.values():
        if not bounds[1] <= layout.value(state, bounds[0]) <= bounds[2]:
            return False
    return True


def _carry(
    ranges: dict[int, Bounds],
    wanted: dict[int, Bounds],
    changed: dict[int, Change],
    declared: list[Bounds],
) -> bool:
    """Narrow the ranges to those wanted of the numbers that stay. True if any was wider."""
    grew = False
    for number, bounds in wanted.items():
        if ranges.get(number) is not bounds and number not in changed:
            grew |= _narrow(ranges, bounds, declared)
    return grew


def _narrow(ranges: dict[int, Bounds], bounds: Bounds, declared: list[Bounds]) -> bool:
    number, low, high = bounds
    old = ranges.get(number) or declared[number]
    if low <= old[1] and high >= old[2]:
        return False
    is_within = low >= old[1] and high <= old[2]
    ranges[number] = bounds if is_within else (number, max(low, old[1]), min(high, old[2]))
    return True


def _change(number: int, made: Sequence[Assignment]) -> Change:
    """Like terms are not joined, since a certificate is checked on each assignment by itself."""
    shift: Any = 0
    added: tuple[Any, ...] = ()
    for each in made:
        if each.number == number and each.relative:
            shift, added = shift + each.expression.constant, added + each.expression.terms
    bases = [each.expression for each in made if each.number == number and not each.relative]
    if added and not bases:
        bases = [Expression(0, ((number, 1),))]
    return number, shift, [Expression(x.constant + shift, x.terms + added) for x in bases]


def _over(dividend: Any, divisor: Any) -> Any:
    return dividend if divisor == 1 else quotient(dividend, divisor)
