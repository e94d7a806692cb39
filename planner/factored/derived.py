"""From any formula to a conjunction of literals, by auxiliary derived facts, and back to text.

Every front end uses this. Throughout, None stands for a condition that cannot hold.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs

from planner.factored.expressions import (
    Comparison,
    Expression,
    Number,
    denominator_of,
    quotient,
    weighted_sum,
)
from planner.factored.formulas import atom_text, fact_of, is_positive
from planner.factored.ground import Axiom, Condition, GroundTask

LONGEST_FORMULA = 60  # literals


def conjunction(parts: Iterable[Condition | None]) -> Condition | None:
    """The condition that all of the parts hold."""
    found: set[int] = set()
    for part in parts:
        if part is None:
            return None
        found.update(part)
    return None if any(x ^ 1 in found for x in found) else tuple(sorted(found))


class DerivedFacts:
    """Axioms, and the auxiliary facts of a task with `named_count` named ones, from `first` on."""

    def __init__(self, named_count: int, first: int, numbers: Sequence[Number] = ()) -> None:
        self.numbers = numbers
        self._compared: dict[Comparison, int] = {}
        self.made: dict[int, Comparison] = {}  # the other way round
        self.levels: dict[int, int] = {}  # the stratum of each derived fact
        self._named_count, self._first = named_count, first
        self._names: list[str] = []
        self._auxiliary: dict[tuple[Condition, ...], int] = {}
        self._strata: dict[int, list[Axiom]] = {}

    def disjunction(self, parts: Iterable[Condition | None]) -> Condition | None:
        """The condition that one of the parts holds, which is an auxiliary fact if need be."""
        bodies = tuple(sorted({tuple(sorted(part)) for part in parts if part is not None}))
        if len(bodies) < 2 or not bodies[0]:
            return bodies[0] if bodies else None
        if bodies not in self._auxiliary:
            # The lowest level that its bodies allow. Inside a recursive definition, that is the
            # level of the definition, and the two reach their least fixpoint together.
            used = (x for body in bodies for x in body if x >> 1 in self.levels)
            level = max((self.levels[x >> 1] + (x & 1) for x in used), default=0)
            self._auxiliary[bodies] = self.new_fact(self._next_name(), level)
            self.define(self._auxiliary[bodies], bodies)
        return (2 * self._auxiliary[bodies],)

    def comparison(self, difference: Expression, sign: str) -> Condition | None:
        """The condition that the difference is "<", "<=", "==", "!=", ">=" or ">" than 0."""
        if sign == "==":
            return conjunction([self.comparison(difference, side) for side in (">=", "<=")])
        if sign == "!=":
            return self.disjunction([self.comparison(difference, side) for side in "<>"])
        strict, negated = sign in (">", "<="), sign in ("<", "<=")
        if not difference.terms:
            true = difference.constant > 0 if strict else difference.constant >= 0
            return () if true != negated else None
        if difference.terms[0][1] < 0:
            difference, strict, negated = weighted_sum([(difference, -1)]), not strict, not negated
        comparison = _canonical(difference, strict, self.numbers)
        if comparison not in self._compared:
            read = [x >> 1 for x in difference.literals() if x >> 1 in self.levels]
            level = max((self.levels[fact] + 1 for fact in read), default=0)
            fact = self._compared[comparison] = self.new_fact(self._next_name(), level)
            self.made[fact] = comparison
            self._strata.setdefault(level, []).append(Axiom(fact, (), comparison))
        return (2 * self._compared[comparison] + negated,)

    def _next_name(self) -> str:
        return f"<condition {self._first + len(self._names) - self._named_count + 1}>"

    def new_fact(self, name: str, level: int = 0) -> int:
        """An auxiliary fact, which is false unless it is defined."""
        fact = self._first + len(self._names)
        self._names.append(name)
        self.levels[fact] = level
        return fact

    def define(self, head: int, bodies: Iterable[Condition]) -> None:
        for body in bodies:
            if 2 * head not in body:
                self._strata.setdefault(self.levels[head], []).append(Axiom(head, body))

    def added_to(self, task: GroundTask) -> GroundTask:
        """The task with these facts and axioms after its own."""
        if not self.levels:
            return task
        strata = [tuple(axioms) for _, axioms in sorted(self._strata.items())]
        return attrs.evolve(task, facts=(*task.facts, *self._names), strata=(*task.strata, *strata))


def _canonical(difference: Expression, strict: bool, numbers: Sequence[Number]) -> Comparison:
    """One form for comparisons that mean the same: its weights are whole, and share no factor.

    It is strict only if it reads a fraction that has no known denominator.
    """
    weights = [weight for _, weight in difference.terms]
    common = math.lcm(*[weight.denominator for weight in weights])
    shared = math.gcd(*[int(weight * common) for weight in weights])
    if common != shared:
        difference = weighted_sum([(difference, quotient(common, shared))])
    steps = denominator_of(difference._replace(constant=0), numbers)
    if not steps:
        return Comparison(difference, strict)
    scaled = difference.constant * steps
    whole = math.ceil(scaled) - 1 if strict else math.floor(scaled)
    return Comparison(difference._replace(constant=whole if steps == 1 else quotient(whole, steps)))


def formula_text(task: GroundTask, literal: int, most_options: float = math.inf) -> str:
    """A literal, with each auxiliary fact spelled out as the disjunction or comparison that it is.

    The text is cut short after `LONGEST_FORMULA` literals, and a disjunction after `most_options`.
    """
    room = LONGEST_FORMULA

    def of_literal(literal: int) -> str:
        nonlocal room
        room -= 1
        fact = fact_of(literal)
        if fact in task.comparisons:
            from planner.factored.number_text import comparison_text

            return comparison_text(task, task.comparisons[fact], is_positive(literal), of_body)
        if fact < task.named_count or fact not in task.bodies:
            return task.spelling.literal(literal)
        text = joined("or", task.bodies[fact], of_body, most_options)
        return text if is_positive(literal) else f"(not {text})"

    def of_body(body: Condition) -> str:
        return joined("and", body, of_literal, math.inf)

    def joined(word: str, parts: Sequence[Any], spell: Callable[[Any], str], most: float) -> str:
        texts: list[str] = []
        for part in parts:
            if room <= 0 or len(texts) >= most:
                texts.append("...")
                break
            texts.append(spell(part))
        return texts[0] if len(texts) == 1 else atom_text(word, texts)

    return of_literal(literal)
