# cython: boundscheck=False, wraparound=False, infer_types=True
"""The numbers in a packed state: reading and writing them, and computing with them.

Where an expression's values have a common denominator, it is computed in machine words, as a
multiple of that. Otherwise, and whenever a word would overflow, it is computed in fractions.
"""

from collections.abc import Sequence
from functools import partial
from math import lcm
from typing import Any

from planner.factored.expressions import (
    Assignment,
    Expression,
    Number,
    Operation,
    Rational,
    denominator_of,
    quotient,
)
from planner.factored.ground import GroundTask, holds
from planner.support.errors import LimitReached, ModelError, UsageError

LARGEST = 1 << 62  # no stored value is as large, so the sum of two fits in a word
OVERFLOW = -LARGEST  # in place of a value that is too large
FIELD, WHERE, TIMES, FLOOR, REMAINDER, LEAST, GREATEST = 0, 1, 2, 3, 4, 5, 6
_KINDS = {"where": WHERE, "*": TIMES, "//": FLOOR, "%": REMAINDER, "min": LEAST, "max": GREATEST}


class Field:
    """Where a whole number from `low` to `high` is kept: as its excess over `low`."""

    def __init__(self, offset: int, low: int, high: int) -> None:
        self.offset, self.low, self.high = offset, low, high
        self.width = ((int(high) - int(low)).bit_length() + 7) >> 3

    def read(self, bits: bytes) -> int:
        excess = 0
        for place in range(self.width):
            byte = bits[self.offset + place]
            excess |= byte << (8 * place)
        return self.low + excess

    def write(self, bits: bytearray, value: int) -> None:
        excess = value - self.low
        for place in range(self.width):
            bits[self.offset + place] = (excess >> (8 * place)) & 255


class Term:
    """A field, or an operation on two sums, times a whole weight."""

    kind: int
    weight: int
    field: Field
    left: "Sum"
    right: "Sum"
    condition: tuple[int, ...]

    def value(self, bits: bytes) -> int:
        if self.kind == FIELD:
            return _product(self.weight, self.field.read(bits))
        if self.kind == WHERE:
            for literal in self.condition:
                if (bits[literal >> 4] >> ((literal >> 1) & 7)) & 1 == literal & 1:
                    return _product(self.weight, self.right.value(bits))
            return _product(self.weight, self.left.value(bits))
        one, other = self.left.value(bits), self.right.value(bits)
        if one == OVERFLOW or other == OVERFLOW:
            return OVERFLOW
        if self.kind == TIMES:
            one = _product(one, other)
        elif self.kind == FLOOR:
            one = one // other if other else 0
        elif self.kind == REMAINDER:
            one = one % other if other else 0
        else:
            one = min(one, other) if self.kind == LEAST else max(one, other)
        return _product(self.weight, one)


class Sum:
    """An expression times a multiple of its denominator, which makes all in it whole."""

    constant: int
    terms: tuple[Term, ...]

    def value(self, bits: bytes) -> int:
        total = self.constant
        for term in self.terms:
            part = term.value(bits)
            total += part
            if part == OVERFLOW or not -LARGEST < total < LARGEST:
                return OVERFLOW
        return total


def _product(one: int, other: int) -> int:
    rough: float = one
    return one * other if -4e18 < rough * other < 4e18 and one != OVERFLOW != other else OVERFLOW


class Formula:
    """An expression, ready to compute. `scaled` is it times `scale`, if words can hold that."""

    def __init__(self, layout: "Layout", expression: Expression, scale: int = 0) -> None:
        self.layout, self.expression = layout, expression
        own = denominator_of(expression, layout.numbers)
        self.scale = scale or own
        self.scaled = None
        if own and self.scale % own == 0:
            self.scaled = layout.sum_of(expression, self.scale)

    def word(self, bits: bytes) -> int:
        """The value times `scale`, or `OVERFLOW` if it must be asked of `exact`."""
        return OVERFLOW if self.scaled is None else self.scaled.value(bits)

    def exact(self, bits: bytes) -> Rational:
        word = self.word(bits)
        if word != OVERFLOW:
            return word if self.scale == 1 else quotient(word, self.scale)
        state = bytes(bits[: self.layout.size])
        return self.expression.value(self.layout.values(state), partial(holds, state))

    def real(self, bits: bytes) -> float:
        """The float that is nearest to the value."""
        word = self.word(bits)
        if word == OVERFLOW:
            return float(self.exact(bits))
        return float(word) if self.scale == 1 else word / self.scale

    def sign(self, bits: bytes) -> int:
        word = self.word(bits)
        if word == OVERFLOW:
            value = self.exact(bits)
            return (value > 0) - (value < 0)
        return (word > 0) - (word < 0)


class Update:
    """An assignment, ready to make."""

    def __init__(self, layout: "Layout", assignment: Assignment) -> None:
        denominator = layout.numbers[assignment.number].denominator
        self.assignment, self.relative = assignment, assignment.relative
        self.field = layout.fields[assignment.number] if denominator else None
        self.formula = Formula(layout, assignment.expression, denominator)


class Layout:
    """The fields of a task's states. A fraction with no known denominator takes two."""

    def __init__(self, task: GroundTask) -> None:
        self.task, self.numbers = task, task.numbers
        self.size = task.fact_bytes
        self.fields = [self._field(number) for number in task.numbers]
        self._denominators = {
            place: self._field(Number(number.name))
            for place, number in enumerate(task.numbers)
            if not number.denominator
        }
        self._made: dict[int, tuple[Any, Any]] = {}  # by `id`, since hashing a sum is slow

    def _field(self, number: Number) -> Field:
        low, high, scale = 1 - LARGEST, LARGEST - 1, number.denominator
        if scale and number.low is not None:
            low = max(low, number.low * scale)
        if scale and number.high is not None:
            high = min(high, number.high * scale)
        field = Field(self.size, low, high)
        self.size += field.width
        return field

    def value(self, state: bytes, number: int) -> Rational:
        if len(state) != self.size:
            raise UsageError("this is not a state of the task")
        field = self.fields[number]
        word, denominator = field.read(state), self.numbers[number].denominator
        if denominator == 1:
            return word
        if not denominator:
            field = self._denominators[number]
            denominator = field.read(state)
        return quotient(word, denominator)

    def values(self, state: bytes) -> list[Rational]:
        """The value of each number."""
        return [self.value(state, number) for number in range(len(self.fields))]

    def store(self, bits: bytearray, number: int, value: Rational) -> bool:
        """Write the value, and tell whether the number can have it."""
        name, low, high, denominator = self.numbers[number]
        if (low is not None and value < low) or (high is not None and value > high):
            return False
        if denominator % value.denominator:
            return False
        word = value.numerator * (denominator // value.denominator if denominator else 1)
        if max(abs(word), value.denominator) >= LARGEST:
            raise NumberTooLarge(name)
        field = self.fields[number]
        field.write(bits, word)
        if not denominator:
            field = self._denominators[number]
            field.write(bits, value.denominator)
        return True

    def store_all(self, bits: bytearray, values: Sequence[Rational]) -> None:
        if len(bits) != self.size or len(values) != len(self.fields):
            raise UsageError("a state of this task gives a value for each of its numbers")
        for number, value in enumerate(values):
            if not self.store(bits, number, value):
                raise UsageError(f"{self.numbers[number].name} cannot be {value} in this task")

    def formula(self, expression: Expression) -> Formula:
        """The expression, ready to compute. It is kept, so it should be one of the task's own."""
        made = self._made.get(id(expression))
        if made is None:
            made = self._made[id(expression)] = expression, Formula(self, expression)
        return made[1]

    def updates(self, assignments: tuple[Assignment, ...]) -> tuple[Update, ...]:
        """As `formula`, for the assignments of an outcome or an effect."""
        made = self._made.get(id(assignments))
        if made is None:
            updates = tuple([Update(self, assignment) for assignment in assignments])
            made = self._made[id(assignments)] = assignments, updates
        return made[1]

    def assign(self, updates: tuple[Update, ...], before: bytes, after: bytearray) -> None:
        """Make all the assignments of one step. `after` starts with the fields of `before`."""
        for relative in range(2):
            for update in updates:
                if update.relative != relative:
                    continue
                field, word = update.field, update.formula.word(before)
                if field is None or word == OVERFLOW:
                    return self._assign_exactly(updates, before, after)
                if relative:
                    word += field.read(after)  # type: ignore[arg-type]
                if not field.low <= word <= field.high:
                    return self._assign_exactly(updates, before, after)
                field.write(after, word)
        return None

    def _assign_exactly(self, updates: tuple[Update, ...], before: bytes, after: bytearray) -> None:
        state, new = bytes(before[: self.size]), {}
        for update in updates:
            if not update.relative:
                new[update.assignment.number] = update.formula.exact(before)
        for update in updates:
            if update.relative:
                number = update.assignment.number
                old = new.get(number, self.value(state, number))
                new[number] = old + update.formula.exact(before)
        for update in updates:
            number = update.assignment.number
            if not self.store(after, number, new[number]):
                name = self.numbers[number].name
                fault = f"{name} would become {new[number]}, which is out of its range"
                raise self.blame(update.assignment, fault)

    def blame(self, part: object, fault: str) -> ModelError:
        """The error that names the action which has this assignment or this extra cost."""
        for action in self.task.actions:
            for change in [x for outcome in action.outcomes for x in outcome.changes()]:
                for own in (change.extra_cost, *change.assignments):
                    if own is part:
                        return ModelError(f"in the action {action.name!r}: {fault}")
        return ModelError(fault)

    def sum_of(self, expression: Expression, scale: int) -> Sum | None:
        """The expression times `scale`; or None if a part of it has no denominator, or is vast."""
        terms = []
        constant = int(expression.constant * scale)
        for part, weight in expression.terms:
            term = Term.__new__(Term)
            if isinstance(part, int):
                term.kind, term.field = FIELD, self.fields[part]
                own = self.numbers[part].denominator
            else:
                own = self._fill(term, part)
            if not own or abs(weight * scale // own) >= LARGEST:
                return None
            term.weight = weight * scale // own
            terms.append(term)
        if max(abs(constant), scale) >= LARGEST:
            return None
        whole = Sum.__new__(Sum)
        whole.constant, whole.terms = constant, tuple(terms)
        return whole

    def _fill(self, term: Term, operation: Operation) -> int:
        """Make the term compute the operation times a scale, and give that scale, or 0."""
        one, other = [denominator_of(each, self.numbers) for each in operation.operands]
        if not one or not other or operation.operator not in _KINDS:
            return 0
        term.kind, term.condition = _KINDS[operation.operator], operation.condition
        if term.kind != TIMES:
            one = other = lcm(one, other)
        left = self.sum_of(operation.operands[0], one)
        right = self.sum_of(operation.operands[1], other)
        if left is None or right is None:
            return 0
        term.left, term.right = left, right
        return one * other if term.kind == TIMES else 1 if term.kind == FLOOR else one


class NumberTooLarge(LimitReached):
    """A number has outgrown its field."""

    def __init__(self, name: str) -> None:
        super().__init__("numbers")
        self.args, self.name = (name,), name

    def __str__(self) -> str:
        return f"{self.name} has reached the limit of 2**62 on a numerator or a denominator"
