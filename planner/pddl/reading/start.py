"""Reads :init and :timeless, and turns a random initial state into a first action."""

from collections import defaultdict
from collections.abc import Container

from planner.pddl.reading.formulas import INIT, FormulaReader
from planner.pddl.reading.names import Names, show, unexpected
from planner.pddl.reading.numbers import number
from planner.pddl.reading.syntax import (
    Change,
    Clause,
    Junction,
    LiftedTask,
    Literal,
    Number,
    Row,
    Schema,
    conjuncts,
)
from planner.pddl.reading.tokens import Group


class Start:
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
        formulas.owner = INIT
        for section in sections:
            self._read(section)
        for literal, group in self._denied:
            if literal.terms in self.facts.get(literal.predicate, ()):
                formulas.names.warn("this fact is given as true as well, and counts as true", group)
        if self.clauses:
            self._add_given_facts()

    def _operands(self, clause: Group) -> list[Literal]:
        formulas, found = self._formulas, []
        todo = [(clause, index, True) for index in range(len(clause) - 1, 0, -1)]
        while todo:
            formulas.names.limits.check()
            parent, index, positive = todo.pop()
            group = formulas.group_or_atom(parent, index, "a literal")
            if group.head in ("not", "and") and len(group) == 2:
                todo.append((group, 1, positive == (group.head == "and")))
            elif group.head == clause.head == "or" and positive:
                todo += [(group, place, True) for place in range(len(group) - 1, 0, -1)]
            elif group.head == "=" or group.head in formulas.names.derived:
                raise group.error(f"{show(group.head)} follows from other facts, so is not hidden")
            else:
                where = f"the '{clause.head}' of :init, which takes only literals"
                found.append(formulas.literal(group, {}, positive, where))
        return found

    def _add_given_facts(self) -> None:
        """What :init says outright of a fact that a clause names is one more clause."""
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
                group = formulas.group_or_atom(parent, index, "a fact")
                head, literal = group.head, None
                if head == "and" or not group:
                    todo.append(group)
                elif head == "=":
                    self._read_value(group)
                elif head == "probabilistic" and not timeless and Group in map(type, group):
                    self.draws.append(formulas.effect(parent, index, {}))
                elif head in ("oneof", "or", "unknown") and Group in map(type, group):
                    self.clauses.append(Clause(head, self._operands(group), group))
                elif head == "not" and len(group) == 2:
                    atom = formulas.group_or_atom(group, 1, "a fact")
                    literal = formulas.literal(atom, {}, False, section.head)
                    self._denied.append((literal, group))
                elif head in names.derived:
                    cause = f"the derived predicate {show(head)} is ignored in {section.head}"
                    names.warn(cause, group)
                else:
                    literal = formulas.literal(group, {}, True, section.head)
                    self.facts[head].add(literal.terms)
                    self._given.append((literal, group))
                if timeless and literal and literal.predicate not in names.derived:
                    self.timeless.append(literal)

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
        key: tuple[str, Row]
        if isinstance(function, str):
            key = (function, ())
        elif function.head[:1] in ":?" or function.head == "=":
            raise unexpected(group, 1, "a function")
        else:
            key = (function.head, self._formulas.terms(function, {}))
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
