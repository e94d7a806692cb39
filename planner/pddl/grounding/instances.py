# cython: infer_types=True, initializedcheck=False, wraparound=False
"""The inner loop of grounding: from a schema and its rows of arguments to ground actions."""

from array import array
from collections.abc import Callable
from typing import Any

import attrs

from planner.factored.ground import Condition, GroundAction, Outcome, either
from planner.pddl.reading.syntax import Row
from planner.support.limits import Limits

# The constructor of a frozen class takes twice as long as filling in its slots from here.
_new = object.__new__
_set_name, _set_schema, _set_index, _set_precondition, _set_outcomes, _set_draw = [
    getattr(GroundAction, field.name).__set__ for field in attrs.fields(GroundAction)
]
_SETTERS = [getattr(Outcome, field.name).__set__ for field in attrs.fields(Outcome)]
_set_adds, _set_deletes, _set_cost, _set_conditional, _set_chance, _set_label = _SETTERS[:6]
_set_mean_cost, _set_assignments, _set_extra_cost, _set_varying_chance = _SETTERS[6:]


class Lookup:
    """A literal of a schema. Its terms are constants, or positions in a row of arguments."""

    def __init__(self, trie: Any, terms: tuple[int | str, ...], positive: bool) -> None:
        self.trie = trie
        self.terms = terms
        self.negated = 0 if positive else 1

    def code(self, row: Row) -> int:
        """As `Conditions.code`: the literal, or -2 for true and -1 for false."""
        node = self.trie
        for term in self.terms:
            level = node
            node = level.get(term if isinstance(term, str) else row[term])
            if node is None:
                return -1 ^ self.negated
        code: int = node
        return code ^ self.negated


class Template:
    """A set of literals: those that are the same in every instance, and those to look up.

    That of an outcome has its chance and its label too.
    """

    def __init__(
        self, fixed: list[int], lookups: list[Lookup], chance: float, label: str | None
    ) -> None:
        self.chance = chance
        self.label = label
        self.fixed = array("i", fixed)
        self.lookups = lookups


class NumberSet:
    """A set of numbers below a bound that is emptied in one step, and is read as a tuple."""

    def __init__(self, numbers: list[int]) -> None:
        self.numbers = numbers  # each at its own index, so that all tuples share their ints
        self.items = array("i", [0]) * len(numbers)
        self.stamps = array("q", [0]) * len(numbers)
        self.stamp = 1
        self.size = 0
        self.hash = 0

    def clear(self) -> None:
        self.stamp += 1
        self.size = 0
        self.hash = 0

    def has(self, number: int) -> bool:
        return self.stamps[number] == self.stamp

    def add(self, number: int) -> None:
        if self.stamps[number] != self.stamp:
            self.stamps[number] = self.stamp
            self.items[self.size] = number
            self.size += 1
            self.hash = (self.hash * 1021 + number + 1) & 0x3FFFFFFF

    def equals(self, numbers: tuple[int, ...]) -> bool:
        if len(numbers) != self.size:
            return False
        for number in numbers:  # noqa: SIM110 (a generator would not compile to a plain loop)
            if self.stamps[number] != self.stamp:
                return False
        return True

    def sorted(self) -> tuple[int, ...]:
        numbers = self.numbers
        if self.size == 2:
            first, second = self.items[0], self.items[1]
            return numbers[min(first, second)], numbers[max(first, second)]
        if self.size < 2:
            return (numbers[self.items[0]],) if self.size else ()
        found = [numbers[self.items[position]] for position in range(self.size)]
        found.sort()
        return tuple(found)


class Instantiator:
    """Makes conditions and outcomes from templates, for a task with this many named facts."""

    def __init__(self, fact_count: int, limits: Limits) -> None:
        numbers = list(range(2 * fact_count))
        self.limits = limits
        self.required = NumberSet(numbers)
        self.changes = NumberSet(numbers)
        self.adds = NumberSet(numbers)
        self.deletes = NumberSet(numbers)
        # Recent values by their hash. Many actions share them, which saves time and memory.
        self.recent_outcomes: list[Outcome | None] = [None] * 4096
        self.recent_facts: list[tuple[int, ...]] = [()] * 4096

    def precondition(
        self, template: Template, rest: Callable[[Row], Condition | None] | None, row: Row
    ) -> Condition | None:
        """The template's literals and those of `rest`, or None if they cannot all hold."""
        required = self.required
        required.clear()
        for position in range(len(template.fixed)):
            required.add(template.fixed[position])
        for lookup in template.lookups:
            code = lookup.code(row)
            if code == -1 or (code >= 0 and required.has(code ^ 1)):
                return None
            if code >= 0:
                required.add(code)
        if rest is None:
            return required.sorted()
        more = rest(row)
        if more is None:
            return None
        auxiliary = []
        for code in more:
            if code >= len(required.numbers):
                auxiliary.append(code)
            elif required.has(code ^ 1):
                return None
            else:
                required.add(code)
        return required.sorted() + tuple(auxiliary)

    def outcome(self, template: Template, row: Row, cost: float) -> Outcome:
        """An outcome, without the changes that the last precondition makes idle."""
        changes, adds, deletes = self.changes, self.adds, self.deletes
        changes.clear()
        adds.clear()
        deletes.clear()
        for position in range(len(template.fixed)):
            changes.add(template.fixed[position])
        for lookup in template.lookups:
            code = lookup.code(row)
            if code >= 0:
                changes.add(code)
        for position in range(changes.size):
            code = changes.items[position]
            if not self.required.has(code):
                if not code & 1:
                    adds.add(code >> 1)
                elif not changes.has(code ^ 1):
                    deletes.add(code >> 1)
        slot = (adds.hash * 31 + deletes.hash) & 4095
        outcome = self.recent_outcomes[slot]
        if (
            outcome is None
            or not adds.equals(outcome.adds)
            or not deletes.equals(outcome.deletes)
            or outcome.cost != cost
            or outcome.chance != template.chance
            or outcome.label is not template.label
        ):
            outcome = self.recent_outcomes[slot] = _new(Outcome)
            _set_adds(outcome, self._shared(adds))
            _set_deletes(outcome, self._shared(deletes))
            _set_cost(outcome, cost)
            _set_conditional(outcome, ())
            _set_chance(outcome, template.chance)
            _set_label(outcome, template.label)
            _set_mean_cost(outcome, None)
            _set_assignments(outcome, ())
            _set_extra_cost(outcome, None)
            _set_varying_chance(outcome, None)
        return outcome

    def _shared(self, facts: NumberSet) -> tuple[int, ...]:
        slot = facts.hash & 4095
        if not facts.equals(self.recent_facts[slot]):
            self.recent_facts[slot] = facts.sorted()
        return self.recent_facts[slot]

    def add_actions(
        self,
        actions: list[GroundAction],
        name: str,
        schema: int | None,
        rows: list[Row],
        precondition: Template,
        rest: Callable[[Row], Condition | None] | None,
        effects: list[Template],
        costs: Callable[[Row], list[float] | None] | None,
    ) -> None:
        """Append the possible instances of a schema whose outcomes have no conditions."""
        opening = f"({name} " if rows and rows[0] else f"({name}"
        units: list[float] = [1] * len(effects)
        for count in range(len(rows)):
            if not count & 63:
                self.limits.check()
            row = rows[count]
            condition = self.precondition(precondition, rest, row)
            if condition is None:
                continue
            prices = units if costs is None else costs(row)
            if prices is None:
                continue
            outcomes: list[Outcome] = []
            for number in range(len(effects)):
                _merge(outcomes, self.outcome(effects[number], row, prices[number]))
            action = _new(GroundAction)
            _set_name(action, f"{opening}{' '.join(row)})")
            _set_schema(action, schema)
            _set_index(action, len(actions))
            _set_precondition(action, condition)
            _set_outcomes(action, tuple(outcomes))
            _set_draw(action, None)
            actions.append(action)


def _merge(outcomes: list[Outcome], outcome: Outcome) -> None:
    for number in range(len(outcomes)):
        other = outcomes[number]
        if other.adds == outcome.adds and other.deletes == outcome.deletes:
            outcomes[number] = either(other, outcome)
            return
    outcomes.append(outcome)
