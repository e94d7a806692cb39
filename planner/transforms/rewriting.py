"""New conditions over a ground task, and what its steps do to a condition."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from planner.factored.derived import DerivedFacts, conjunction
from planner.factored.expressions import (
    Expression,
    Operation,
    chosen,
    combined,
    new_value,
    weighted_sum,
)
from planner.factored.ground import (
    Condition,
    Effect,
    GroundTask,
    Outcome,
    literals_of,
)

DEEPEST = 12  # derived facts within each other, that a regression follows
FEW_BODIES = 8


class Conditions:
    """Makes new conditions over a task's facts. `derived` has their auxiliary facts."""

    def __init__(self, task: GroundTask) -> None:
        self.task = task
        self.derived = DerivedFacts(task.named_count, len(task.facts), task.numbers)
        self._reads: dict[int, tuple[frozenset[int], frozenset[int]]] = {}

    def any_of(self, parts: Iterable[Condition | None]) -> Condition | None:
        return self.derived.disjunction(parts)

    def negation(self, condition: Condition | None) -> Condition | None:
        return () if condition is None else self.any_of([(x ^ 1,) for x in condition])

    def reads(self, literal: int) -> tuple[frozenset[int], frozenset[int]]:
        """The basic literals whose loss can make this one false, and the numbers that it reads."""
        if literal not in self._reads:
            task, todo, seen, numbers = self.task, [literal], {literal}, set()
            for each in todo:
                more = [x ^ each & 1 for body in task.bodies.get(each >> 1, ()) for x in body]
                if comparison := task.comparisons.get(each >> 1):
                    numbers |= comparison.expression.numbers()
                    more = [y for x in comparison.expression.literals() for y in (x, x ^ 1)]
                todo += (fresh := set(more) - seen)
                seen |= fresh
            basic = frozenset([x for x in seen if x >> 1 < task.basic_count])
            self._reads[literal] = basic, frozenset(numbers)
        return self._reads[literal]

    def differ(self, one: Outcome, other: Outcome, known: Condition) -> bool:
        """Whether it is plain that they lead to different states, where these literals hold."""
        for first, second in (one, other), (other, one):
            if not first.conditional and not second.conditional:
                for literal in set(literals_of(first)).difference(literals_of(second)):
                    if self._truth(literal, known, 0) is False:
                        return True
        return False

    def bearing_on(self, literals: set[int], known: Condition) -> Condition:
        """Those of the `known` literals that may tell something of these."""
        return tuple([x for x in known if x in literals or x in self._variables])

    def tightest(self, condition: Condition) -> Condition:
        """The condition without those comparisons that another of the same sum implies."""
        bounds: dict[Any, tuple[Any, int]] = {}
        others = []
        for literal in condition:
            if found := self.task.comparisons.get(literal >> 1) or self.derived.made.get(
                literal >> 1
            ):
                (constant, terms), sign = found.expression, -1 if literal & 1 else 1
                key, slack = (terms, sign, found.strict), (sign * constant, literal)
                bounds[key] = min(bounds.get(key, slack), slack)
            else:
                others.append(literal)
        return tuple(sorted([*others, *[literal for _, literal in bounds.values()]]))

    def given(self, condition: Condition, known: Condition) -> Condition | None:
        """What is left to ask of the condition, where the `known` literals hold."""
        truths = [self._truth(literal, known, 2) for literal in condition]
        pairs = zip(condition, truths, strict=True)
        return None if False in truths else tuple([x for x, truth in pairs if truth is None])

    def _truth(self, literal: int, known: Condition, depth: int) -> bool | None:
        """Whether the literal holds where those do, as far as is plain at this depth of axioms."""
        task, fact, is_negative = self.task, literal >> 1, bool(literal & 1)
        if literal in known or literal ^ 1 in known:
            return literal in known
        if (variable := self._variables.get(2 * fact)) is not None:
            return is_negative if variable in map(self._variables.get, known) else None
        if not depth or not 0 < len(bodies := task.bodies.get(fact, ())) <= FEW_BODIES:
            return None
        truths = [{self._truth(x, known, depth - 1) for x in body} - {True} for body in bodies]
        if not all(truths):
            return not is_negative
        return is_negative if all(False in each for each in truths) else None

    @cached_property
    def _variables(self) -> dict[int, str]:
        """The variable of a `Model` to which a literal gives a value."""
        facts, own = self.task.fact_numbers, self.task.vocabulary
        named = own.variables.items() if own else ()
        return {2 * facts[x]: name for name, atoms in named for x in atoms.values() if x in facts}


class Inexact(Exception):
    """A derived fact is defined through itself, or too deeply, to be regressed."""


class Regression:
    """What must hold before an outcome, where the `known` literals do, for something after it."""

    def __init__(self, conditions: Conditions, outcome: Outcome, known: Condition) -> None:
        self._conditions, self._outcome, self._known = conditions, outcome, known
        self._changes = outcome.changes()
        self._literals = {
            x ^ y for each in self._changes for x in literals_of(each) for y in (0, 1)
        }
        self._updates = outcome.assignments_by_number()
        self._made: dict[int, Condition | None] = {}
        self._depth = 0

    def needs(self, literal: int) -> Condition | None:
        """The condition for the literal to hold afterwards, or less if that is hard to say."""
        try:
            return self.literal(literal)
        except Inexact:
            self._depth = 0
            return ()

    def literal(self, literal: int) -> Condition | None:
        """The exact condition for the literal to hold afterwards."""
        if literal not in self._made:
            self._made[literal] = self._regressed(literal)
        return self._made[literal]

    def _regressed(self, literal: int) -> Condition | None:
        conditions, task, fact = self._conditions, self._conditions.task, literal >> 1
        if not self._touches(literal):
            return conditions.given((literal,), self._known)
        if fact < task.basic_count:
            added, deleted = [
                conditions.any_of([self._when(x) for x in self._changes if fact in getattr(x, way)])
                for way in ("adds", "deletes")
            ]
            kept = conditions.given((2 * fact,), self._known), conditions.negation(deleted)
            true = conditions.any_of([added, conjunction(kept)])
            return conditions.negation(true) if literal & 1 else true
        if comparison := task.comparisons.get(fact):
            signs = (">", "<=") if comparison.strict else (">=", "<")
            return conditions.derived.comparison(self._value(comparison[0]), signs[literal & 1])
        self._depth += 1
        if self._depth > DEEPEST:
            raise Inexact
        bodies = [[self.literal(x ^ literal & 1) for x in body] for body in task.bodies[fact]]
        self._depth -= 1
        if literal & 1:
            return conjunction(map(conditions.any_of, bodies))
        return conditions.any_of(map(conjunction, bodies))

    def _touches(self, literal: int) -> bool:
        basic, numbers = self._conditions.reads(literal)
        return not (self._literals.isdisjoint(basic) and numbers.isdisjoint(self._updates))

    def _when(self, change: Outcome | Effect) -> Condition | None:
        return self._conditions.given(change.condition, self._known)

    def number(self, number: int) -> Expression:
        """The number's value afterwards."""
        return new_value(number, self._updates.get(number, ()))

    def _value(self, expression: Expression) -> Expression:
        parts = []
        for term, weight in expression.terms:
            if isinstance(term, int):
                parts.append((self.number(term), weight))
            elif term.operator != "where":
                parts.append((combined(term.operator, *map(self._value, term.operands)), weight))
            else:
                parts.append((self._choice(term), weight))
        return weighted_sum(parts, expression.constant)

    def _choice(self, term: Operation) -> Expression:
        """A "where" that goes from one known value to another keeps its term, plus the step.

        A count of many conditions then has one form for all the actions that change it.
        """
        operands = tuple(map(self._value, term.operands))
        if not any(map(self._touches, term.condition)):
            return chosen(term.condition, *operands)
        after = chosen(conjunction(map(self.literal, term.condition)), *operands)
        before = chosen(self._conditions.given(term.condition, self._known), *term.operands)
        if after.terms or before.terms:
            return after
        return Expression(after.constant - before.constant, ((term, 1),))
