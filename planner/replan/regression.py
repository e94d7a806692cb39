"""Regression: which part of a state makes a condition hold after an outcome.

Every result holds in the given state and names basic facts only. Where a conditional effect or a
derived fact leaves a choice, the state decides, which keeps the result a conjunction.
"""

from collections.abc import Iterable, Set

from planner.factored.formulas import is_positive, literal_of, negation
from planner.factored.ground import Condition, GroundTask, Outcome, holds, literals_of
from planner.factored.transitions import satisfies


class Regression:
    def __init__(self, ground: GroundTask) -> None:
        self._first_derived = literal_of(ground.basic_count)
        self._bodies = {literal_of(head): bodies for head, bodies in ground.bodies.items()}

    def before(self, after: Set[int], outcome: Outcome, state: bytes) -> set[int]:
        """What guarantees `after`, which holds in the state that this outcome leads to."""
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
        """Basic literals that entail these, all of which hold in the state."""
        found = set(literals)
        if not found or max(found) < self._first_derived:
            return found
        todo = [literal for literal in found if literal >= self._first_derived]
        proofs: dict[int, Condition] = {}
        while todo:
            literal = todo.pop()
            if is_positive(literal):
                if literal not in proofs:
                    self._prove(literal, state, proofs)
                parts = list(proofs[literal])
            else:
                parts = [failing(body, state) for body in self._bodies.get(negation(literal), ())]
            todo += {part for part in parts if part >= self._first_derived} - found
            found.update(parts)
        return {literal for literal in found if literal < self._first_derived}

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
