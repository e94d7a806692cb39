"""What must be true of a formula in every state where it is used, or else be a `ModelError`."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from planner.modelling.expressions import (
    Choice,
    Condition,
    Constant,
    Expression,
    Junction,
    Operation,
    Symbolic,
    Values,
    Variable,
    cases,
    combinations,
)
from planner.modelling.witnesses import Missing, Undecided, witness
from planner.support.errors import ModelError
from planner.support.wording import brief

# A polynomial of few values is searched to the end. Any other search stops after so many
# operations: soon if a run would meet the fault anyway, and later if nothing else would.
FEW_COMBINATIONS, FEW_VALUES, MOST_BOXES = 1_100_000, 10_000, 5_000_000
SHORT_SEARCH, LONG_SEARCH = 10_000, 400_000
MOST_SHOWN = 8  # variables of a witness


class Situation:
    """The states in which some conditions hold."""

    def __init__(self, conditions: Sequence[Condition], outer: "Situation | None" = None) -> None:
        self._conditions, self._outer = conditions, outer

    def given(self, *conditions: Condition) -> "Situation":
        return Situation(conditions, self) if conditions else self

    def allows(self, *conditions: Condition) -> bool:
        """False only if it is shown that they hold in none of its states."""
        try:
            return self._witness(conditions, SHORT_SEARCH) is not None
        except Undecided:
            return True

    def forbid(
        self, fault: Condition, says: Callable[[Values], str], doubt: Callable[[], str] | None
    ) -> None:
        """Refuse a state in which the fault holds; and, given a `doubt`, one that may exist."""
        try:
            values = self._witness([fault], LONG_SEARCH if doubt else SHORT_SEARCH, thorough=True)
        except Undecided:
            if doubt is None:
                return
            raise ModelError(f"it cannot be shown that {doubt()}; say so in `when`") from None
        if values is not None:
            shown = [f"{each} is {brief(values[each])}" for each in fault.variables[:MOST_SHOWN]]
            place = f", where {' and '.join(shown)}" if shown else ""
            raise ModelError(f"{says(values)}{place}; rule that out in `when`")

    def require_in_range(self, variable: Variable, new: Expression) -> None:
        for tests, leaf in [([], new)] if new.is_number else cases(new):
            if leaf.is_number and not leaf.is_whole and leaf.variables:
                raise ModelError(f"{variable} would become {leaf!r}, which is not whole: use //")
            for fault, is_caught in _ways_out(variable, leaf):
                self.given(*tests).forbid(
                    fault,
                    lambda values: (
                        f"{variable} would become {brief(leaf.value(values))}, "  # noqa: B023
                        "which is out of its range"
                    ),
                    None if is_caught else lambda: f"{brief(new)} is a value of {variable}",
                )

    def require_divisors(self, formula: Symbolic) -> None:
        """No divisor may be 0, but for one that a `where`, an & or an | guards."""
        if not formula.divides:
            return
        if isinstance(formula, Junction):
            guards = [x if formula.conjunctive else ~x for x in formula.parts if not x.divides]
            for part in [each for each in formula.parts if each.divides]:
                self.given(*guards).require_divisors(part)
                guards.append(part if formula.conjunctive else ~part)
        elif isinstance(formula, Choice):
            self.require_divisors(formula.condition)
            self.given(formula.condition).require_divisors(formula.then)
            self.given(~formula.condition).require_divisors(formula.other)
        else:
            for each in formula.operands:
                self.require_divisors(each)
        if isinstance(formula, Operation) and (divisor := formula.divisor) is not None:
            self.forbid(
                divisor - 0 == 0,
                lambda _: f"{brief(formula)} would divide by 0",
                lambda: f"{brief(divisor)} is not 0",
            )

    def _witness(
        self, conditions: Sequence[Condition], work: int, thorough: bool = False
    ) -> dict[Variable, Any] | None:
        """Only its conditions that share variables with these, at some remove, take part."""
        found = list(Junction(True, conditions).parts)
        seen: set[object] = set(found)
        for condition in found:
            for variable in condition.variables:
                if variable not in seen:
                    readers = [x for x in self._readers_of(variable) if x not in seen]
                    found += readers
                    seen.update([variable], readers)
        is_small = (
            thorough
            and all(each.is_polynomial for each in found)
            and all(len(x.values) <= FEW_VALUES for each in found for x in each.variables)
            and combinations(found[0].variables if found else ()) <= FEW_COMBINATIONS
        )
        return witness(
            found, MOST_BOXES if is_small else 2 + work // sum([1, *[x.size for x in found]])
        )

    def _readers_of(self, variable: Variable) -> list[Condition]:
        outer = self._outer._readers_of(variable) if self._outer else []
        return [*self._readers.get(variable, ()), *outer]

    @cached_property
    def _readers(self) -> dict[Variable, list[Condition]]:
        readers: dict[Variable, list[Condition]] = {}
        for condition in Junction(True, self._conditions).parts:
            for variable in condition.variables:
                readers.setdefault(variable, []).append(condition)
        return readers


def _ways_out(variable: Variable, new: Expression) -> list[tuple[Condition, bool]]:
    """How a new value may be out of range, each with whether a run would then be stopped."""
    if isinstance(new, Constant):
        variable.checked(new.given)
        return []
    if isinstance(new, Variable) and not new.is_number:
        return [(new == value, False) for value in new.values if not variable.can_be(value)]
    if span := variable.span:
        gaps: list[tuple[Condition, bool]] = [(Missing(new, span), False)] if span.step > 1 else []
        return [(new < span[0], not gaps), (new > span[-1], not gaps), *gaps]
    return [(Missing(new, sorted(variable.whole_values)), False)]
