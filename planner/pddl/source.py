"""What a task remembers of its PDDL, so that it can take a new start or goal, and be written."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any

import attrs

from planner.factored.formulas import canonical_atoms, predicate_of
from planner.factored.ground import GroundTask, Signature
from planner.pddl.reading.formulas import FormulaReader
from planner.pddl.reading.names import Names
from planner.pddl.reading.objective import OBJECTIVE
from planner.pddl.reading.reader import find_definitions
from planner.pddl.reading.syntax import Change, LiftedTask, atom_text, literals
from planner.pddl.reading.tokens import Group, SourceText, read_groups
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.wording import brief

if TYPE_CHECKING:
    from planner.pddl.patching import Patcher

WHOLE = 10**9  # as the length of a text


class PddlSource:
    """The texts, and what has since taken the place of their :init and :goal.

    `build` makes a task of a source, by reading and grounding it.
    """

    def __init__(
        self,
        texts: Sequence[SourceText],
        whole: bool,
        build: Callable[["PddlSource", Names], Any],
        unit_cost: bool = False,
    ) -> None:
        self.unit_cost = unit_cost
        self.texts, self.whole, self._build = texts, whole, build
        self._initial: frozenset[str] | None = None
        self._goal: str | None = None
        self._draws: tuple[str, str] | None = None  # the fact that stands for them, and their text
        self._read: tuple[GroundTask, LiftedTask, Names, PddlSource] | None = None
        self._patcher: list[Patcher] = []  # made on first use, and shared by copies

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_read": None, "_patcher": []}

    def adopt(self, task: GroundTask, lifted: LiftedTask, names: Names) -> GroundTask:
        task = attrs.evolve(task, signature=_signature(lifted, names))
        if lifted.start is not None:
            draws = [each.text(WHOLE) for each in self._start() if each.head == "probabilistic"]
            waiting = next(literals(lifted.start.condition)).predicate
            self._draws = f"({waiting})", f"(and {' '.join(draws)})"
        self._read, self._patcher = (task, lifted, names, self._copy()), []
        return attrs.evolve(task, source=self)

    def _copy(self) -> "PddlSource":
        twin = object.__new__(PddlSource)
        vars(twin).update(vars(self))
        return twin

    def _names(self) -> Names:
        return Names(False, Limits(), True, self.unit_cost)

    def definitions(self, names: Names) -> tuple[Group, Group]:
        domain, problem = find_definitions(self.texts, names)
        if self._initial is not None:
            values = [each for section in _sections(problem, ":init") for each in _values(section)]
            section = _section(":init", "\n".join(sorted(self._initial)), "<initial>")
            given = [each[1:2] for each in _values(section)]
            section += [each for each in values if each[1:2] not in given]
            _put(problem, section)
        if self._goal is not None:
            _put(problem, _section(":goal", self._goal, "<goal>"))
        return domain, problem

    def _start(self) -> list[Group]:
        sections = _sections(self.definitions(self._names())[1], ":init")
        return [each for section in sections for each in _parts(section)]

    def listed(self) -> frozenset[str]:
        """Each fact, clause and draw of :init, as text."""
        parts = [each for each in self._start() if each.head != "="]
        draws = [each.text(WHOLE) for each in parts if each.head == "probabilistic"]
        if len(set(draws)) < len(draws):  # a set would make one draw of two
            parts = [each for each in parts if each.head != "probabilistic"]
            return frozenset([f"(and {' '.join(draws)})", *[each.text(WHOLE) for each in parts]])
        return frozenset([each.text(WHOLE) for each in parts])

    def following(self, task: GroundTask) -> "PddlSource":
        return self.changed(task, task.static.union([task.facts[f] for f in task.initial]), None)

    def replaced(self, task: GroundTask, initial: Any, goal: Any) -> GroundTask:
        source = self.changed(task, initial, goal)
        if (patched := source._patched()) is not None:
            return attrs.evolve(patched, source=source)
        made = source.rebuilt(hidden=False)
        if hasattr(made, "hiding"):
            raise UsageError("this start would hide facts: load such a task with parse_pddl")
        ground: GroundTask = made.ground
        return ground

    def changed(self, task: GroundTask, initial: Any, goal: Any) -> "PddlSource":
        source = self._copy()
        if goal is not None and not isinstance(goal, str):
            raise UsageError(f'the goal is a formula as text, such as "(at a)", not {brief(goal)}')
        source._goal = self._goal if goal is None else goal
        if initial is not None:
            atoms = _atoms(initial, task)
            if self._draws and self._draws[0] in atoms:
                atoms = atoms - {self._draws[0]} | {self._draws[1]}
            if task.signature and task.signature.implied:  # they follow from the rest
                derived = task.signature.implied
                atoms = frozenset([x for x in atoms if predicate_of(x) not in derived])
            source._initial = atoms
        return source

    def rebuilt(self, hidden: bool = True) -> Any:
        """The task, read anew. An agent that was `hidden` from the state does not come to see it.

        A slip in what is new is an error, though the files may have had it for a warning.
        """
        names = self._names()
        names.hidden = hidden
        made = self._build(self, names)
        for message in names.warnings:
            if message.startswith(("<initial>", "<goal>")) and "derived" not in message:
                raise UsageError(message)
        return made

    def _patched(self) -> GroundTask | None:
        if self._read is None:
            return None
        from planner.pddl.patching import Patcher

        task, lifted, names, first = self._read
        if not self._patcher:
            built_in = names.derived | (names.subtypes.keys() - names.argument_ranges.keys())
            self._patcher.append(Patcher(task, lifted, built_in))
        initial = None if self._initial is first._initial else self._initial
        if self._goal is first._goal:
            return self._patcher[0].patched(initial, None)
        goal = _formula(self._goal or "", names)
        return None if goal is None else self._patcher[0].patched(initial, goal)

    def to_pddl(self, task: GroundTask) -> tuple[str, str]:
        from planner.pddl.writing import definition_text

        domain, problem = self.definitions(self._names())
        if self.unit_cost:
            problem[:] = [x for x in problem if not isinstance(x, Group) or x.head not in OBJECTIVE]
            problem.append(_section(":metric", "minimize (total-time)", "<metric>"))
        return definition_text(domain), definition_text(problem)


def _signature(lifted: LiftedTask, names: Names) -> Signature:
    effects = [schema.effect for schema in lifted.actions]
    fluent = {x.predicate for effect in effects for x in literals(effect, conditions=False)}
    types = {
        kind
        for kind in names.types_as_predicates - fluent
        if len(lifted.initial[kind]) == len(names.members_of((kind,)))  # :init adds none
    }
    return Signature(
        names.arities,
        (*names.objects, *sorted(names.undeclared_objects)),
        frozenset(fluent),
        frozenset(names.derived | types),
        frozenset([atom_text(x.predicate, x.terms) for x in lifted.timeless if x.positive]),
    )


def _atoms(initial: Any, task: GroundTask) -> frozenset[str]:
    if isinstance(initial, str):
        return frozenset(
            [
                each.text(WHOLE) if isinstance(each, Group) else each
                for each in _section(":init", initial, "<initial>")[1:]
            ]
        )
    if isinstance(initial, Iterable) and not isinstance(initial, Mapping):
        texts = list(initial)
        if set(map(type, texts)) <= {str}:
            others = frozenset(texts).difference(task.static, task.facts)
            spelled = [
                atom
                for text in others
                for atom in (_atoms(text, task) if text.count("(") > 1 else canonical_atoms(text))
            ]
            return frozenset(texts).difference(others).union(spelled)
    raise UsageError(f'initial is the facts that hold, such as {{"(at a)"}}, not {brief(initial)}')


def _formula(text: str, names: Names) -> "Change | None":
    """None if reading it takes more than the names that are known already."""
    names, section = copy(names), _section(":goal", text, "<goal>")
    names.limits, names.warnings, names._warned = Limits(), [], set()
    names.arities, names.undeclared_objects = dict(names.arities), set()
    names.types_as_predicates = set(names.types_as_predicates)
    names.strict, names.lenient = False, True  # a slip is then a warning, and is read again
    formula = FormulaReader(names, None).condition(section, 1, {}) if len(section) == 2 else None
    return None if names.warnings else formula


def _section(head: str, text: str, name: str) -> Group:
    section = read_groups(SourceText(name, text), Limits())
    if not section and head == ":goal":
        raise UsageError("the goal is empty")
    section.insert(0, head)
    section.start, section.end = -2, -1  # the head is not in the text
    return section


def _sections(definition: Group, head: str) -> list[Group]:
    return [each for each in definition if isinstance(each, Group) and each.head == head]


def _put(problem: Group, section: Group) -> None:
    places = [
        at
        for at, each in enumerate(problem)
        if isinstance(each, Group) and each.head == section.head
    ]
    for place in reversed(places[1:]):
        del problem[place]
    goals = [
        at for at, each in enumerate(problem) if isinstance(each, Group) and each.head == ":goal"
    ]
    first = (places or goals or [len(problem)])[0]
    problem[first : first + bool(places)] = [section]


def _parts(section: Group) -> Iterator[Group]:
    """What a section lists, with or without `and` around it."""
    for item in section[1:]:
        each: Any = (
            _section(":init", f"({item})", "<initial>")[1] if isinstance(item, str) else item
        )
        if each.head == "and":
            yield from _parts(each)
        elif each:
            yield each


def _values(section: Group) -> list[Group]:
    """The values of functions, which a new start keeps unless it gives others."""
    return [each for each in _parts(section) if each.head == "="]
