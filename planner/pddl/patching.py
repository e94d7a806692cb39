"""A new start or goal for a task that is already ground, where that needs no new ground action."""

import re
from collections.abc import Set
from functools import cached_property
from itertools import product

import attrs

from planner.factored.derived import DerivedFacts, conjunction
from planner.factored.expressions import Rational, simplest
from planner.factored.formulas import VALUATION, atom_text, literal_of, plain_atom, words_of
from planner.factored.ground import Condition, GroundAction, GroundTask
from planner.pddl.reading.numbers import fits, number
from planner.pddl.reading.syntax import (
    Change,
    Junction,
    LiftedTask,
    Literal,
    Quantified,
    conjuncts,
    literals,
)

MOST_PARTS = 100_000  # of a goal, which is instantiated here with no joins
MOST_LOST = 100  # static facts; each takes a pass over the names of all actions


class _NeedsGrounding(Exception):
    pass


class Patcher:
    """Makes changed copies of `first`, which is the task as it was ground from `lifted`."""

    def __init__(self, first: GroundTask, lifted: LiftedTask, built_in: Set[str]) -> None:
        self._first, self._lifted, self._built_in = first, lifted, built_in
        self._parts = 0

    def patched(self, initial: Set[str] | None, goal: "Change | None") -> GroundTask | None:
        """The task with the parts that are not None changed; or None if that needs grounding."""
        task = self._first
        if task.narrowed or self._lifted.start or (initial is not None and task.bound_to_start):
            return None
        try:
            task = task if initial is None else self._started(initial, goal is None)
            if goal is None:
                return task
            derived, self._parts = DerivedFacts(task.named_count, len(task.facts)), 0
            wanted = self._ground(goal, {}, task.static, derived)
        except _NeedsGrounding:
            return None
        return None if wanted is None else attrs.evolve(derived.added_to(task), goal=wanted)

    def _started(self, initial: Set[str], keeps_goal: bool) -> GroundTask:
        first = self._first
        atoms = initial - first.static
        values = {atom for atom in atoms if atom.startswith("(= ")}
        facts = [first.fact_numbers.get(atom, first.basic_count) for atom in atoms - values]
        if self._lifted.timeless or max(facts, default=-1) >= first.basic_count:
            raise _NeedsGrounding
        task = attrs.evolve(
            first, initial=tuple(sorted(facts)), initial_numbers=self._numbers(values)
        )
        rows = [words_of(atom) for atom in first.static - initial]
        if not (rows := [row for row in rows if row[0] not in self._built_in]):
            return task
        lost = {row[0] for row in rows}
        if lost & self._entangled or (
            keeps_goal and lost & {x.predicate for x in literals(self._lifted.goal)}
        ):
            raise _NeedsGrounding
        gone = {atom_text(row[0], row[1:]) for row in rows}
        return attrs.evolve(task, static=first.static - gone, actions=self._without(rows))

    def _numbers(self, valuations: Set[str]) -> tuple[Rational, ...]:
        """The numbers at a start with these values, if the ground task is right for them."""
        first, seen = self._first, set()
        numbers = list(first.initial_numbers)
        for found in map(VALUATION.fullmatch, valuations):
            if found is None or (value := number(found[2])) is None:
                raise _NeedsGrounding
            name = plain_atom(found[1])
            function, *row = words_of(name)
            old, place = (
                self._lifted.values.get((function, tuple(row))),
                first.number_places.get(name),
            )
            if old is None or name in seen or (place is None and value != old):
                raise _NeedsGrounding
            seen.add(name)
            if place is not None:
                steps = first.numbers[place].denominator
                if steps % value.denominator or not fits(value, steps):
                    raise _NeedsGrounding
                numbers[place] = simplest(value)
        return tuple(numbers)

    @cached_property
    def _entangled(self) -> set[str]:
        """The predicates that are used as more than a plain need of an action."""
        parts: list[Change] = [schema.effect for schema in self._lifted.actions]
        parts += [schema.condition for schema in self._lifted.axioms] + [*self._lifted.watched[1:]]
        for schema in self._lifted.actions:
            needs = conjuncts(schema.condition)
            parts += [x for x in needs if not (isinstance(x, Literal) and x.positive)]
        return {literal.predicate for part in parts for literal in literals(part)}

    def _without(self, rows: list[list[str]]) -> tuple[GroundAction, ...]:
        """The actions that need none of these atoms. The last ones move up to fill the gaps."""
        actions, dropped = list(self._first.actions), set()
        names = [schema.name for schema in self._lifted.actions]
        if len(set(names)) < len(names) or len(rows) > MOST_LOST:
            raise _NeedsGrounding
        for schema, (predicate, *row) in product(self._lifted.actions, rows):
            for need in conjuncts(schema.condition):
                if not isinstance(need, Literal) or need.predicate != predicate:
                    continue
                binding: dict[str, str] = {}
                pairs = zip(need.terms, row, strict=False)
                if all(o == (binding.setdefault(t, o) if t[0] == "?" else t) for t, o in pairs):
                    words = [
                        re.escape(binding[p]) if p in binding else r"\S+" for p in schema.parameters
                    ]
                    dropped.update(self._matching(" ".join([re.escape(schema.name), *words])))
        for place in sorted(dropped, reverse=True):
            if (last := actions.pop()) and place < len(actions):
                actions[place] = attrs.evolve(last, index=place)
        return tuple(actions)

    def _matching(self, pattern: str) -> list[int]:
        text, places, line, start = self._all_names, [], 0, 0
        for match in re.finditer(rf"\({pattern}\)", text):
            line, start = line + text.count("\n", start, match.start()), match.start()
            places.append(line)
        return places

    @cached_property
    def _all_names(self) -> str:
        return "\n".join([action.name for action in self._first.actions])

    def _ground(
        self, formula: Change, binding: dict[str, str], static: Set[str], derived: DerivedFacts
    ) -> Condition | None:
        """A goal as a condition. Its quantifiers try all objects, as no relations were kept."""
        self._parts += 1
        if isinstance(formula, Literal) and self._parts < MOST_PARTS:
            atom, numbers = formula.atom(binding), self._first.fact_numbers
            if atom in numbers:
                return (literal_of(numbers[atom], formula.positive),)
            if formula.predicate in self._built_in and formula.predicate not in self._lifted.levels:
                raise _NeedsGrounding  # a type, which may not have been used as a predicate before
            predicate, *row = words_of(atom)
            holds = row[0] == row[1] if predicate == "=" else atom in static
            return () if holds == formula.positive else None
        if isinstance(formula, Junction):
            every, cases = formula.conjunctive, ((part, binding) for part in formula.parts)
        elif isinstance(formula, Quantified):
            names, rows = formula.variables, product(*map(sorted, formula.variables.values()))
            every = formula.universal
            cases = ((formula.body, binding | dict(zip(names, row, strict=True))) for row in rows)
        else:
            raise _NeedsGrounding
        parts = [self._ground(part, inner, static, derived) for part, inner in cases]
        return conjunction(parts) if every else derived.disjunction(parts)
