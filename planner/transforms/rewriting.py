"""A ground task with more facts and numbers, and what its steps do to a condition."""

from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from planner.factored.derived import DerivedFacts, conjunction
from planner.factored.expressions import (
    Assignment,
    Expression,
    Number,
    Operation,
    chosen,
    value_of,
    weighted_sum,
)
from planner.factored.ground import Axiom, Condition, Draw, GroundAction, GroundTask, Outcome


def with_room(task: GroundTask, facts: Sequence[str], numbers: Sequence[Number]) -> GroundTask:
    """The task with more basic facts, which are false, and more numbers, which are 0."""
    count, first, shift = task.basic_count, 2 * task.basic_count, 2 * len(facts)

    def condition(literals: Condition) -> Condition:
        return tuple([x + shift if x >= first else x for x in literals])

    def expression(old: Any) -> Any:
        if old is None or old.is_linear:
            return old
        terms = [
            (
                x
                if type(x) is int
                else Operation(x[0], tuple(map(expression, x[1])), condition(x[2])),
                w,
            )
            for x, w in old.terms
        ]
        return Expression(old.constant, tuple(terms))

    def change(old: Any) -> Any:
        made = [x._replace(expression=expression(x.expression)) for x in old.assignments]
        parts = {"assignments": tuple(made), "extra_cost": expression(old.extra_cost)}
        if not isinstance(old, Outcome):
            return attrs.evolve(old, condition=condition(old.condition), **parts)
        if not (old.conditional or made or old.extra_cost or old.varying_chance):
            return old
        effects, chance = tuple(map(change, old.conditional)), expression(old.varying_chance)
        return attrs.evolve(old, conditional=effects, varying_chance=chance, **parts)

    def draw(old: Draw) -> Draw:
        changes = tuple([(condition(when), *rest) for when, *rest in old.changes])
        choices = tuple([(tuple(map(draw, branches)), mask) for branches, mask in old.choices])
        return Draw(old.chance, changes, choices, tuple(map(change, old.numeric)))  # type: ignore[arg-type]

    def action(old: GroundAction) -> GroundAction:
        parts = condition(old.precondition), tuple(map(change, old.outcomes))
        return GroundAction(old.name, old.schema, old.index, *parts, old.draw and draw(old.draw))

    def axiom(old: Axiom) -> Axiom:
        test = old.comparison and old.comparison._replace(expression=expression(old.comparison[0]))
        return Axiom(old.head + len(facts), condition(old.body), test)

    if facts and len(task.facts) > count:
        strata = tuple([tuple(map(axiom, stratum)) for stratum in task.strata])
        actions = tuple(map(action, task.actions))
        task = attrs.evolve(task, goal=condition(task.goal), actions=actions, strata=strata)
    return attrs.evolve(
        task,
        facts=(*task.facts[:count], *facts, *task.facts[count:]),
        basic_count=count + len(facts),
        named_count=task.named_count + len(facts),
        numbers=(*task.numbers, *numbers),
        initial_numbers=(*task.initial_numbers, *[0] * len(numbers)),
    )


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

    def allows(self, literal: int, outcome: Outcome, known: Condition) -> Condition | None:
        """What must hold before the outcome, beside `known`, for the literal to hold after it.

        Where that is hard to say, the answer asks for less.
        """
        task, fact, (basic, numbers) = self.task, literal >> 1, self.reads(literal)
        changes: list[Any] = [outcome, *outcome.conditional]
        touched = [
            change
            for change in changes
            if any(2 * x in basic or 2 * x + 1 in basic for x in (*change.adds, *change.deletes))
            or any(x.number in numbers for x in change.assignments)
        ]
        if not touched:
            return () if literal in known else None if literal ^ 1 in known else (literal,)
        if fact < task.basic_count:
            return self._made(literal, outcome) if touched == [outcome] else ()
        if comparison := task.comparisons.get(fact):
            if touched != [outcome] or (new := self._substituted(comparison[0], outcome)) is None:
                return ()
            signs = (">", "<=") if comparison.strict else (">=", "<")
            return self.derived.comparison(new, signs[literal & 1])
        if fact < task.named_count:  # its definition may be recursive
            return ()
        bodies = [
            [self.allows(x ^ literal & 1, outcome, known) for x in b] for b in task.bodies[fact]
        ]
        if literal & 1:
            return conjunction(map(self.any_of, bodies))
        return self.any_of(map(conjunction, bodies))

    @staticmethod
    def _made(literal: int, outcome: Outcome) -> Condition | None:
        return () if (literal >> 1 in outcome.adds) != bool(literal & 1) else None

    def _substituted(self, expression: Expression, outcome: Outcome) -> Expression | None:
        """The expression's value after an outcome without conditional effects, if that is plain."""
        parts = []
        for term, weight in expression.terms:
            if isinstance(term, int):
                parts.append((new_value(term, outcome.assignments), weight))
                continue
            if term.operator != "where" or any(each.terms for each in term.operands):
                return None
            changed = {*outcome.adds, *outcome.deletes}
            if any(x >> 1 >= self.task.basic_count for x in term.condition):
                return None
            left = [self._made(x, outcome) if x >> 1 in changed else (x,) for x in term.condition]
            parts.append((chosen(conjunction(left), *term.operands), weight))
        return weighted_sum(parts, expression.constant)


def new_value(number: int, assignments: Iterable[Assignment]) -> Expression:
    own = [each for each in assignments if each.number == number]
    start = next((each.expression for each in own if not each.relative), value_of(number))
    return weighted_sum([(start, 1), *[(each.expression, 1) for each in own if each.relative]])
