"""Regression: which part of a state makes a condition hold after an outcome.

Every result holds in the given state. Where a conditional effect or a derived fact leaves a
choice, the state decides, which keeps the result a conjunction. For numbers, see
numeric_regression.py.
"""

from collections.abc import Iterable, Set

from planner.factored.expressions import Range
from planner.factored.formulas import is_positive, literal_of, negation
from planner.factored.ground import (
    Condition,
    Draw,
    GroundAction,
    GroundTask,
    Outcome,
    holds,
    literals_of,
)
from planner.factored.matching import Bounds
from planner.factored.transitions import satisfies


class PartialState:
    """Literals of basic facts, and ranges by their numbers."""

    __slots__ = ("condition", "ranges")

    def __init__(self) -> None:
        self.condition: set[int] = set()
        self.ranges: dict[int, Bounds] = {}

    def is_implied_by(self, other: "PartialState") -> bool:
        return self.condition <= other.condition and all(
            number in other.ranges
            and low <= other.ranges[number][1] <= other.ranges[number][2] <= high
            for number, low, high in self.ranges.values()
        )


class Regression:
    def __init__(self, ground: GroundTask) -> None:
        self._first_derived = literal_of(ground.basic_count)
        self._bodies = {literal_of(head): bodies for head, bodies in ground.bodies.items()}
        self._comparisons = ground.comparisons
        # Those that basic facts define need no search for a proof.
        self._shallow = {
            head
            for head, bodies in self._bodies.items()
            if all(max(body, default=0) < self._first_derived for body in bodies)
        }

    def meets(self, state: bytes, wanted: PartialState) -> bool:
        return satisfies(state, wanted.condition)

    def entail(self, into: PartialState, literals: Iterable[int], state: bytes) -> None:
        """Add to the partial state what makes sure of these literals, derived ones too."""
        into.condition |= self.reasons(literals, state)

    def regress(
        self, into: PartialState, after: PartialState, outcome: Outcome, state: bytes
    ) -> bool:
        """Add what makes the outcome lead to `after`. True if anything was new."""
        size = len(into.condition)
        into.condition |= self.before(after.condition, outcome, state)
        return len(into.condition) > size

    def fix_price(
        self, into: PartialState, action: GroundAction, state: bytes, on_average: bool
    ) -> None:
        """Add what keeps each outcome from costing more, and `on_average` its chance as it is."""
        for outcome in action.outcomes:
            for effect in outcome.conditional:
                is_priced = effect.cost or effect.extra_cost is not None
                if is_priced and not satisfies(state, effect.condition):
                    self.entail(into, [failing(effect.condition, state)], state)
        draws: list[Draw] = [action.draw] if action.draw and on_average else []
        for draw in draws:
            for tested in [x[0] for x in draw.changes] + [x.condition for x in draw.numeric]:
                fires = satisfies(state, tested)
                self.entail(into, tested if fires else [failing(tested, state)], state)
            draws += [branch for branches, _ in draw.choices for branch in branches]

    def pin(self, into: PartialState, former: dict[int, Bounds], state: bytes) -> None:
        """Move each bound that has moved since `former` all the way to the state's value."""

    def ranges_of(self, partial_state: PartialState) -> tuple[Range, ...]:
        """As a rule holds them: in order, and open where they say no more than is declared."""
        return ()

    def before(self, after: Set[int], outcome: Outcome, state: bytes) -> set[int]:
        """The `reasons` that guarantee the basic literals `after`, which this outcome leads to."""
        achieved = literals_of(outcome)
        needed = set(after)
        needed.difference_update(achieved)
        if not outcome.conditional:
            return needed
        reasons: list[int] = []
        for effect in outcome.conditional:
            if satisfies(state, effect.condition):
                if not needed.isdisjoint(literals_of(effect)):
                    needed.difference_update(literals_of(effect))
                    reasons += effect.condition
            # Adds come last, so a delete cannot undo what this outcome is sure to add.
            elif any(literal_of(fact, False) in after for fact in effect.adds) or any(
                literal_of(fact) in after and fact not in outcome.adds for fact in effect.deletes
            ):
                reasons.append(failing(effect.condition, state))
        return needed | self.reasons(reasons, state)

    def reasons(self, literals: Iterable[int], state: bytes) -> set[int]:
        """Literals of basic facts and comparisons that entail these, which hold in the state."""
        found = set(literals)
        if not found or max(found) < self._first_derived:
            return found
        todo = [literal for literal in found if literal >= self._first_derived]
        proofs: dict[int, Condition] = {}
        while todo:
            literal = todo.pop()
            if literal >> 1 in self._comparisons:
                continue
            if literal in self._shallow:
                found.update([x for x in self._bodies[literal] if satisfies(state, x)][-1])
                continue
            if is_positive(literal):
                if literal not in proofs:
                    self._prove(literal, state, proofs)
                parts = list(proofs[literal])
            else:
                parts = [failing(body, state) for body in self._bodies.get(negation(literal), ())]
            todo += {part for part in parts if part >= self._first_derived} - found
            found.update(parts)
        return {x for x in found if x < self._first_derived or x >> 1 in self._comparisons}

    def _prove(self, literal: int, state: bytes, proofs: dict[int, Condition]) -> None:
        """Give a true derived fact a body, in such a way that no proof leans on itself."""
        heads, seen, candidates = [literal], {literal}, []
        for head in heads:
            for body in self._bodies[head]:
                if satisfies(state, body):
                    premises = [part for part in dict.fromkeys(body) if part in self._bodies]
                    candidates.append((head, body, premises))
                    heads += [part for part in premises if part not in seen and part not in proofs]
                    seen.update(premises)
        candidates.reverse()
        missing = [set(premises).difference(proofs) for _, _, premises in candidates]
        users: dict[int, list[int]] = {}
        for number, lacking in enumerate(missing):
            for premise in lacking:
                users.setdefault(premise, []).append(number)
        ready = [number for number, lacking in enumerate(missing) if not lacking]
        for number in ready:
            head, body, _ = candidates[number]
            proofs.setdefault(head, body)
            for user in users.pop(head, ()):
                missing[user].remove(head)
                if not missing[user]:
                    ready.append(user)


def failing(condition: Condition, state: bytes) -> int:
    """A literal that holds and contradicts the condition."""
    return next(negation(literal) for literal in condition if not holds(state, literal))
