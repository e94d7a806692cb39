# cython: infer_types=True
"""The inner loop of grounding: from a schema and its rows of arguments to ground actions."""

from array import array
from collections.abc import Callable
from typing import Any

from planner.limits import Limits
from planner.model.factored import Condition, GroundAction, Outcome
from planner.pddl.syntax import Row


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
    """A set of literals: those that are the same in every instance, and those to look up."""

    def __init__(self, fixed: list[int], lookups: list[Lookup]) -> None:
        self.fixed = fixed
        self.lookups = lookups


class Instantiator:
    """Makes conditions and outcomes from templates, for a task with this many named facts."""

    def __init__(self, fact_count: int, limits: Limits) -> None:
        self.limits = limits
        self.numbers = list(range(2 * fact_count))  # so that all tuples share their ints
        # A literal is in the precondition or effect at hand if its entry equals the stamp.
        self.required = array("q", [0]) * (2 * fact_count)
        self.effected = array("q", [0]) * (2 * fact_count)
        self.stamp = 0
        self.effect_stamp = 0

    def precondition(
        self, template: Template, rest: Callable[[Row], Condition | None] | None, row: Row
    ) -> Condition | None:
        """The template's literals and those of `rest`, or None if they cannot all hold."""
        self.stamp += 1
        literals = template.fixed[:]
        for code in literals:
            self.required[code] = self.stamp
        for lookup in template.lookups:
            code = lookup.code(row)
            if code == -1 or (code >= 0 and not self._require(code, literals)):
                return None
        if rest is not None:
            more = rest(row)
            if more is None:
                return None
            for code in more:
                if code >= len(self.numbers):
                    literals.append(code)  # auxiliary, so neither repeated nor negated
                elif not self._require(code, literals):
                    return None
        if len(literals) > 1:
            literals.sort()
        return tuple(literals)

    def _require(self, code: int, literals: list[int]) -> bool:
        if self.required[code] != self.stamp:
            self.required[code] = self.stamp
            literals.append(self.numbers[code])
        return self.required[code ^ 1] != self.stamp

    def _outcome(self, template: Template, row: Row, cost: float) -> Outcome:
        """An outcome, without the changes that the last precondition makes idle."""
        self.effect_stamp += 1
        literals = template.fixed[:]
        for code in literals:
            self.effected[code] = self.effect_stamp
        for lookup in template.lookups:
            code = lookup.code(row)
            if code >= 0 and self.effected[code] != self.effect_stamp:
                self.effected[code] = self.effect_stamp
                literals.append(self.numbers[code])
        if len(literals) > 1:
            literals.sort()
        adds = []
        deletes = []
        for code in literals:
            if self.required[code] != self.stamp:
                if not code & 1:
                    adds.append(self.numbers[code >> 1])
                elif self.effected[code ^ 1] != self.effect_stamp:
                    deletes.append(self.numbers[code >> 1])
        return Outcome(tuple(adds), tuple(deletes), cost)

    def add_actions(
        self,
        actions: list[GroundAction],
        name: str,
        schema: int | None,
        rows: list[Row],
        precondition: Template,
        rest: Callable[[Row], Condition | None] | None,
        effects: list[Template],
        costs: Callable[[Row], list[float]] | None,
    ) -> None:
        """Append the possible instances of a schema whose outcomes have no conditions."""
        opening = f"({name} " if rows and rows[0] else f"({name}"
        for row in rows:
            self.limits.check()
            condition = self.precondition(precondition, rest, row)
            if condition is None:
                continue
            prices = None if costs is None else costs(row)
            outcomes: list[Outcome] = []
            for number in range(len(effects)):
                outcome = self._outcome(
                    effects[number], row, 1 if prices is None else prices[number]
                )
                _merge(outcomes, outcome)
            text = f"{opening}{' '.join(row)})"
            actions.append(GroundAction(text, schema, len(actions), condition, tuple(outcomes)))


def _merge(outcomes: list[Outcome], outcome: Outcome) -> None:
    for number in range(len(outcomes)):
        other = outcomes[number]
        if other.adds == outcome.adds and other.deletes == outcome.deletes:
            if other.cost < outcome.cost:
                outcomes[number] = outcome
            return
    outcomes.append(outcome)
