"""Reads :init and :timeless, and turns a random initial state into a first action."""

from collections import defaultdict
from collections.abc import Container

from planner.pddl.reading import unsupported
from planner.pddl.reading.formulas import INIT, FormulaReader
from planner.pddl.reading.names import Names, show, unexpected
from planner.pddl.reading.numbers import number
from planner.pddl.reading.syntax import (
    Change,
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
    """What these sections say: sure facts, values of functions, and the draws of further facts."""

    def __init__(self, sections: list[Group], formulas: FormulaReader) -> None:
        self.facts: defaultdict[str, set[Row]] = defaultdict(set)
        self.values: dict[tuple[str, Row], Number] = {}
        self.timeless: list[Literal] = []
        self.draws: list[Change] = []
        self._formulas = formulas
        self._denied: list[tuple[Literal, Group]] = []
        formulas.owner = INIT
        for section in sections:
            self._read(section)
        for literal, group in self._denied:
            if literal.terms in self.facts.get(literal.predicate, ()):
                formulas.names.warn("this fact is given as true as well, and counts as true", group)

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
                    raise unsupported.refusal(unsupported.UNCERTAIN_START, group)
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
