"""Reads :init and :timeless, and turns a random initial state into a first action."""

from collections import Counter, defaultdict
from collections.abc import Container
from operator import contains
from typing import Any

from planner.pddl.reading.formulas import INIT, FormulaReader
from planner.pddl.reading.names import Names, show, unexpected
from planner.pddl.reading.numbers import number
from planner.pddl.reading.syntax import (
    Change,
    Clause,
    Constraint,
    Junction,
    LiftedTask,
    Literal,
    Number,
    Row,
    Schema,
    conjuncts,
)
from planner.pddl.reading.tokens import Group

NEW_START = "<initial>"  # what messages call the facts that are given to `Task.replace`
_HIDING = ("unknown", "oneof", "or", "imply", "implies")


class InitialSections:
    """What these sections say: sure facts, values of functions, draws, and hidden facts."""

    def __init__(self, sections: list[Group], formulas: FormulaReader) -> None:
        self.facts: defaultdict[str, set[Row]] = defaultdict(set)
        self.values: dict[tuple[str, Row], Number] = {}
        self.timeless: list[Literal] = []
        self.draws: list[Change] = []
        self._formulas = formulas
        self.clauses: list[Clause] = []
        self._given: list[tuple[Literal, Group]] = []
        self._denied: list[tuple[Literal, Group]] = []
        names, formulas.owner = formulas.names, INIT
        special = names.derived | {"and", "not"}
        self._predicates = {
            x: each for x, each in names.argument_ranges.items() if x not in special
        }
        self._functions = names.function_ranges
        for section in sections:
            self._read(section)
        for literal, group in self._denied + formulas.undrawn:
            if literal.terms in self.facts.get(literal.predicate, ()):
                formulas.names.slip("this fact is given as true as well", group)
        if self.clauses:
            self._add_given_facts()

    def _constraint(self, parent: Group, index: int, positive: bool, depth: int) -> Constraint:
        """The formula at the index, or its negation. A `not` remains only around a `oneof`."""
        formulas = self._formulas
        parts: list[Constraint] = []
        kind, todo = "", [(parent, index, positive)]
        while todo:
            formulas.names.limits.check()
            parent, index, positive = todo.pop()
            group = formulas.group_or_atom(parent, index, "a formula", depth)
            head = formulas.operator(group) if group else "and"
            if head in ("not", "and") and len(group) == 2:
                todo.append((group, 1, positive == (head == "and")))
            elif head == "oneof" and len(group) > 1:
                places = range(1, len(group))
                choice = head, [self._constraint(group, at, True, depth + 1) for at in places]
                self._check_options(choice[1], group)
                parts.append(choice if positive else ("not", [choice]))
            elif head in ("and", "or") or (head in ("imply", "implies") and len(group) == 3):
                own = "and" if (head == "and") == positive else "or"
                if own != (kind := kind or own):
                    parts.append(self._constraint(parent, index, positive, depth + 1))
                    continue
                for at in range(len(group) - 1, 0, -1):
                    todo.append((group, at, positive != (head[0] == "i" and at == 1)))
            elif group.head == "=" or group.head in formulas.names.derived:
                raise group.error(f"{show(group.head)} follows from other facts, so is not hidden")
            elif head in ("not", "imply", "implies"):
                wanted = "one formula" if head == "not" else "two formulas"
                raise group.error(f"'{head}' takes {wanted}, but has {len(group) - 1} parts here")
            else:
                parts.append(formulas.literal(group, {}, positive, "a formula of :init"))
        return (kind, parts) if kind else parts[0]

    def _check_options(self, options: list[Constraint], oneof: Group) -> None:
        """Refuse an option that is never the only one to hold, as in (oneof (a) (and (a) (b)))."""
        if all(isinstance(option, Literal) for option in options):
            return
        cubes = {}
        for place, option in enumerate(options, 1):
            parts = option[1] if isinstance(option, tuple) and option[0] == "and" else [option]
            atoms = [(x.predicate, x.terms, x.positive) for x in parts if isinstance(x, Literal)]
            if len(atoms) == len(parts):
                cubes[place] = frozenset(atoms)
        longest = max(map(len, cubes.values()), default=0)
        shorter = [cube for cube in cubes.values() if len(cube) < longest]
        counts = Counter(cubes.values())
        for place, cube in cubes.items():
            self._formulas.names.limits.check()
            if counts[cube] > 1 or any(other < cube for other in shorter):
                cause = "this option is ruled out, since another of the 'oneof' holds with it"
                self._formulas.names.slip(f"{cause}; say in each what is false", oneof, place)

    def _read_formula(self, parent: Group, index: int, group: Group, section: Group) -> None:
        if group.head == "unknown":
            atoms = [self._constraint(group, at, True, 0) for at in range(1, len(group))]
            if not all(isinstance(atom, Literal) for atom in atoms):
                raise group.error("'unknown' takes atoms, and no formula")
            self.clauses.append(Clause.of("unknown", atoms, group))
            return
        whole = self._constraint(parent, index, True, 0)
        for part in whole[1] if isinstance(whole, tuple) and whole[0] == "and" else [whole]:
            if isinstance(part, Literal):
                self._state(part, group, section)
            else:
                self.clauses.append(Clause.of(*part, group))

    def _state(self, literal: Literal, group: Group, section: Group) -> None:
        if section.head == ":timeless":
            self.timeless.append(literal)
        if literal.positive:
            self.facts[literal.predicate].add(literal.terms)
        (self._given if literal.positive else self._denied).append((literal, group))

    def _add_given_facts(self) -> None:
        """Add a clause for each fact that :init states outright, if another clause names it."""
        named = {(x.predicate, x.terms) for clause in self.clauses for x in clause.literals}
        for literal, group in self._given + self._denied:
            if (literal.predicate, literal.terms) not in named:
                continue
            if literal in self.timeless:
                raise group.error("this fact is timeless, so it cannot be hidden as well")
            if literal.positive or literal.terms not in self.facts.get(literal.predicate, ()):
                self.clauses.append(Clause("or", [literal], group))

    def _read(self, section: Group) -> None:
        formulas, names = self._formulas, self._formulas.names
        timeless, todo = section.head == ":timeless", [section]
        while todo:
            parent = todo.pop()
            for index in range(1, len(parent)):
                names.limits.check()
                if not timeless and self._read_plain(parent[index]):
                    continue
                group = formulas.group_or_atom(parent, index, "a fact")
                head = group.head
                if head == "and" or not group:
                    todo.append(group)
                elif head == "=":
                    self._read_value(group)
                elif head == "probabilistic" and not timeless and Group in map(type, group):
                    self.draws.append(formulas.effect(parent, index, {}))
                elif head in _HIDING and Group in map(type, group):
                    self._read_formula(parent, index, group, section)
                elif head == "not" and len(group) == 2:
                    atom = formulas.group_or_atom(group, 1, "a fact")
                    if formulas.operator(atom) in ("and", "not", *_HIDING):
                        self._read_formula(parent, index, group, section)
                    else:
                        self._read_literal(atom, False, group, section)
                else:
                    self._read_literal(group, True, group, section)

    def _read_plain(self, item: Any) -> bool:
        """Take a fact or a new value in which all is as declared: a large :init has little else."""
        is_value = len(item) == 3 and item[0] == "="
        atom = item[1] if is_value else item
        if isinstance(atom, str) or not atom or Group in map(type, atom):
            return False
        name, terms = atom[0], tuple(atom[1:])
        ranges = (self._functions if is_value else self._predicates).get(name)
        if ranges is None or len(ranges) != len(terms) or not all(map(contains, ranges, terms)):
            return False
        if is_value:
            value = number(item[2])
            return value is not None and self.values.setdefault((name, terms), value) == value
        self.facts[name].add(terms)
        self._given.append((Literal(name, terms), atom))
        return True

    def _read_literal(self, atom: Group, positive: bool, place: Group, section: Group) -> None:
        names = self._formulas.names
        if atom.head in names.derived:
            cause = f"the derived predicate {show(atom.head)} cannot be set in {section.head}"
            if place.source.name != NEW_START:  # a state may list its derived facts
                names.slip(f"{cause}: its rules alone say where it holds", place)
            return
        literal = self._formulas.literal(atom, {}, positive, section.head)
        self._state(literal, place, section)

    def _read_value(self, group: Group) -> None:
        if len(group) != 3:
            raise group.error("expected (= (function ...) number)")
        function, value = group[1], number(group[2])
        if isinstance(function, str) and function == group[2]:
            return  # some generators spell out that each object equals itself
        if value is None:
            is_object = isinstance(group[2], str) and group[2] in self._formulas.names.objects
            hint = "; object fluents are not supported" if is_object else ""
            raise group.error(f"expected a number, not {show(group[2])}{hint}", 2)
        if isinstance(function, str):
            function = group.bracketed(function)
        elif function.head[:1] in ":?" or function.head == "=":
            raise unexpected(group, 1, "a function")
        key: tuple[str, Row] = (function.head, ())
        if len(function) > 1 or key[0] not in ("total-time", *self._formulas.objective.counters):
            key = (function.head, self._formulas.function(function, {}, tolerated=True).terms)
        if self.values.setdefault(key, value) != value:
            raise group.error(f"the function {show(key[0])} already has another value here")


def with_draw(task: LiftedTask, draws: list[Change], place: Group, names: Names) -> LiftedTask:
    """The task that begins one step earlier, where nothing can be done but to draw."""
    waiting = Literal(_unused("before-start", names.arities), ())
    begun = Literal(waiting.predicate, (), False)
    name = _unused("start", {action.name for action in task.actions})
    start = Schema(name, {}, waiting, Junction(True, (begun, *draws)), place)
    for action in task.actions:
        action.condition = Junction(True, (begun, *conjuncts(action.condition)))
    return task._replace(
        actions=[start, *task.actions],
        initial=task.initial | {waiting.predicate: {()}},
        goal=Junction(True, (begun, *conjuncts(task.goal))),
        start=start,
    )


def _unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name
