"""What a task remembers of its PDDL, so that it can take a new start or goal, and be written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from planner.factored.formulas import (
    HAS_VALUE,
    VALUATION,
    canonical_atoms,
    plain_atom,
    predicate_of,
    valuation,
    value_fact,
    words_of,
)
from planner.factored.ground import GroundTask, Signature
from planner.pddl.errors import PddlError
from planner.pddl.grounding.grounder import ground
from planner.pddl.reading.formulas import FormulaReader, is_temporal
from planner.pddl.reading.names import Names
from planner.pddl.reading.objective import OBJECTIVE
from planner.pddl.reading.reader import find_definitions, read_task
from planner.pddl.reading.start import NEW_START
from planner.pddl.reading.syntax import (
    Change,
    Increase,
    Key,
    LiftedTask,
    fluents,
    functions_read,
    leaves_with_amounts,
    literals,
)
from planner.pddl.reading.tokens import Group, SourceText, read_groups
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.process import no_collections
from planner.support.wording import brief

if TYPE_CHECKING:
    from planner.pddl.patching import Patcher

WHOLE = 10**9  # as the length of a text
MOST_QUOTED = 12  # clauses
NEW_GOAL = "<goal>"  # what messages call the goal that is given to `Task.replace`
NEW_RULE = "<requirement>"  # and a text that is given to `require`


class PddlSource:
    """The texts, and what has since taken the place of their :init and :goal."""

    def __init__(self, texts: Sequence[SourceText], whole: bool, unit_cost: bool) -> None:
        self._texts, self._whole, self._unit_cost = texts, whole, unit_cost
        self._initial: frozenset[str] | None = None
        self._goal: str | None = None
        self._wanted: tuple[str, ...] = ()  # the texts of the requirements that were asked for
        self._requirements: Mapping[str, Any] = {}  # all that were read, by their texts
        self.stated: Sequence[str] = ()  # the texts of those that the files have
        self._draws: tuple[str, str] | None = None  # the fact that stands for them, and their text
        self._read: tuple[GroundTask, LiftedTask, Names, PddlSource] | None = None
        self._patcher: list[Patcher] = []  # made on first use, and shared by copies

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_read": None, "_patcher": []}

    def grounded(self, names: Names) -> GroundTask:
        """The task, read and ground. Its warnings are left in `names`."""
        try:
            with no_collections():
                wanted = {text: _requirement(text) for text in self._wanted}
                lifted = read_task(*self.definitions(names), names, wanted)
                self._requirements, self.stated = lifted.requirements, lifted.stated
                task = self._ground(lifted, names)
        except RecursionError:
            cause = "formulas are nested too deeply for what is left of Python's stack"
            raise PddlError(cause, self._texts[0].name) from None
        self._read, self._patcher = (task, lifted, names, self._copy()), []
        return attrs.evolve(task, source=self)

    def _ground(self, lifted: LiftedTask, names: Names) -> GroundTask:
        if names.hidden or lifted.hides:
            from planner.pddl.grounding.hidden import ground_hidden

            return ground_hidden(lifted, names.limits, names.warn)
        unread: set[Key] = set()
        whole = self._whole or any(x.counts_steps() for x in lifted.requirements.values())
        task = ground(lifted, names.limits, names.warn, whole, unread)
        if lifted.start is not None:
            draws = [each.text(WHOLE) for each in self._start() if each.head == "probabilistic"]
            waiting = next(literals(lifted.start.condition)).predicate
            self._draws = f"({waiting})", f"(and {' '.join(draws)})"
            marks = {outcome.label: False for outcome in task.actions[0].outcomes}
            task = attrs.evolve(task, fault_marks={task.actions[0].name: marks})  # no draw is one
        return attrs.evolve(task, signature=_signature(lifted, names, task, unread))

    def clash(self, numbers: Sequence[int]) -> PddlError:
        """The error for these clauses of :init, which leave no initial state."""
        assert self._read is not None
        places = [self._read[1].clauses[number].place for number in numbers]
        named = [f"{each.text()} on line {each.error('').line}" for each in places[:MOST_QUOTED]]
        if len(places) > MOST_QUOTED:
            named.append(f"and {len(places) - MOST_QUOTED:,} more")
        return places[0].error(f"no state satisfies :init; these clash: {', '.join(named)}")

    def _copy(self) -> "PddlSource":
        source = object.__new__(PddlSource)
        vars(source).update(vars(self))
        return source

    def _names(self) -> Names:
        return Names(False, Limits(), True, self._unit_cost)

    def definitions(self, names: Names) -> tuple[Group, Group]:
        domain, problem = find_definitions(self._texts, names)
        if self._initial is not None:
            values = [each for section in _sections(problem, ":init") for each in _values(section)]
            section = _section(":init", "\n".join(sorted(self._initial)), NEW_START)
            given = set(map(_valued, _values(section)))
            section += [each for each in values if _valued(each) not in given]
            _put(problem, section)
        if self._goal is not None:
            _put(problem, _section(":goal", self._goal, NEW_GOAL))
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
        atoms = [task.facts[fact] for fact in task.initial]
        for (name, *_), value in zip(task.numbers, task.initial_numbers, strict=True):
            if value_fact(name) not in task.fact_numbers or value_fact(name) in atoms:
                atoms.append(valuation(name, value))
        return self.changed(task, task.static.union(atoms), None)

    def replaced(self, task: GroundTask, initial: Any, goal: Any) -> GroundTask:
        source = self.changed(task, initial, goal)
        if (patched := source._patched()) is not None:
            return attrs.evolve(patched, source=source)
        task = source.rebuilt(hidden=False)
        if task.sensor_model is not None:
            raise UsageError("this start would hide facts: load such a task with parse_pddl")
        return task

    def requiring(self, task: GroundTask, requirements: list[Any]) -> tuple[GroundTask, list[Any]]:
        from planner.pddl.binding import bound, texts_of

        texts, source = texts_of(requirements), self
        written = [text for text in texts if text is not None]
        is_too_narrow = task.narrowed and None in texts  # a function may read any fact
        if is_too_narrow or any(text not in self._requirements for text in written):
            source = self._copy()
            source._wanted = tuple(dict.fromkeys([*self._wanted, *written]))
            source._whole |= None in texts
            task = source.rebuilt(hidden=task.sensor_model is not None)
        waiting = task.fact_numbers.get(self._draws[0]) if self._draws else None
        return task, [bound(x, source._requirements, task, waiting) for x in requirements]

    def changed(self, task: GroundTask, initial: Any, goal: Any) -> "PddlSource":
        source = self._copy()
        if goal is not None and not isinstance(goal, str):
            raise UsageError(f'the goal is a formula as text, such as "(at a)", not {brief(goal)}')
        source._goal = self._goal if goal is None else goal
        for group in () if goal is None else _section(":goal", goal, NEW_GOAL).groups():
            if is_temporal(group, task.signature or Signature({})):
                raise group.error("a new goal is for the last state: give this to `require`")
        if initial is not None:
            atoms = _atoms(initial, task)
            if self._draws and self._draws[0] in atoms:
                atoms = atoms - {self._draws[0]} | {self._draws[1]}
            if task.signature and task.signature.implied:  # they follow from the rest
                derived = task.signature.implied
                atoms = frozenset([x for x in atoms if predicate_of(x) not in derived])
            source._initial = _with_values(atoms, self._initial or frozenset(), task)
        return source

    def rebuilt(self, hidden: bool = True) -> GroundTask:
        """The task, read anew. An agent that was `hidden` from the state does not come to see it.

        A slip in what is new is an error, though the files may have had it for a warning.
        """
        names = self._names()
        names.hidden = hidden
        task = self.grounded(names)
        for warning in names.warnings:
            if warning.file in (NEW_START, NEW_GOAL, NEW_RULE):
                raise UsageError(str(warning))
        return task

    def _patched(self) -> GroundTask | None:
        """The task without new grounding, or None if it needs that."""
        if self._read is None or self._read[0].sensor_model is not None:
            return None
        if (rewards := self._read[0].rewards) and rewards.actions:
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

    def to_pddl(self, task: GroundTask, numbers: bool | None) -> tuple[str, str]:
        from planner.pddl.writing import definition_text

        if numbers is False and task.signature and task.signature.is_numeric:
            from planner.modelling.as_pddl import as_pddl

            return as_pddl(task, set(task.action_atoms if task.assumes_odds else ()), False)
        if numbers is False and any(map(VALUATION.fullmatch, task.facts)):
            raise UsageError("with hidden facts, numbers can be written only as fluents")
        domain, problem = self.definitions(self._names())
        if self._unit_cost:
            problem[:] = [x for x in problem if not isinstance(x, Group) or x.head not in OBJECTIVE]
            problem.append(_section(":metric", "minimize (total-time)", "<metric>"))
        return definition_text(domain), definition_text(problem)


def _signature(lifted: LiftedTask, names: Names, task: GroundTask, unread: set[Key]) -> Signature:
    leaves = leaves_with_amounts(lifted) if lifted.values or names.functions or task.numbers else []
    read = functions_read(leaves)
    varying = unread.union([(name, tuple(row)) for name, *row in map(words_of, task.number_places)])
    constants = {
        key: value
        for key, value in lifted.values.items()
        if key[0] in read and key not in varying and " " not in key[0]  # not a metric's weight
    }
    functions = {*names.functions, *[name for name, _ in (*lifted.values, *names.read_functions)]}
    fluent = fluents(lifted.actions)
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
        frozenset([x.atom({}) for x in lifted.timeless if x.positive]),
        lifted.zeroed.union(functions - read, [name for name, _ in unread]),
        constants,
        not all(isinstance(leaf, Increase) for leaf in leaves),
    )


def _with_values(
    atoms: frozenset[str], earlier: frozenset[str], task: GroundTask
) -> frozenset[str]:
    """A new start, with the values of an `earlier` one where it gives no others."""
    given, kept = _valuations(atoms), _valuations(earlier)
    for name in [name for name in kept if value_fact(name) in task.fact_numbers]:
        del kept[name]  # it has a value only if the new start says so
    is_ours = task.signature and HAS_VALUE not in task.signature.arities
    marks = {x for x in atoms if x.startswith(f"({HAS_VALUE} ")} if is_ours else set()
    for name in [f"({mark.partition(' ')[2]}" for mark in marks]:
        kept[name] = valuation(name, 0)  # if none is given, then nothing reads it
    return (atoms - marks).union([atom for name, atom in kept.items() if name not in given])


def _valuations(atoms: Iterable[str]) -> dict[str, str]:
    found = [VALUATION.fullmatch(atom) for atom in atoms if atom.startswith("(=")]
    return {plain_atom(each[1]): each[0] for each in found if each}


def _valued(value: Group) -> str:
    """The function that an (= ...) of :init is about."""
    function = value[1] if value[1:] else ""
    return plain_atom(function if isinstance(function, str) else function.text(WHOLE))


def _atoms(initial: Any, task: GroundTask) -> frozenset[str]:
    if isinstance(initial, str):
        items = _section(":init", initial, NEW_START)[1:]
        return frozenset([each.text(WHOLE) if isinstance(each, Group) else each for each in items])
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
    """A new goal, or None if reading it takes more than the names that are known already."""
    names, section = names.tentative(), _section(":goal", text, NEW_GOAL)
    formula = FormulaReader(names, None).condition(section, 1, {}) if len(section) == 2 else None
    return None if names.warnings else formula


def _requirement(text: str) -> Group:
    section = _section(":constraints", text, NEW_RULE)
    if len(section) == 1:
        raise UsageError("the requirement is empty")
    if len(section) > 2:
        cause = "a requirement is one formula in brackets; write (and ...) around several"
        raise section.error(cause, 1 if isinstance(section[1], str) else 2)
    return section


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
    """Put a section in place of those of its kind; or if there are none, before the goal."""
    heads = [each.head if isinstance(each, Group) else "" for each in problem]
    first = next((heads.index(x) for x in (section.head, ":goal") if x in heads), len(heads))
    later = [each for each, head in zip(problem, heads, strict=True) if head != section.head]
    problem[first:] = [section, *later[first:]]


def _parts(section: Group) -> Iterator[Group]:
    """What a section lists, with or without `and` around it."""
    for item in section[1:]:
        each: Any = _section(":init", f"({item})", NEW_START)[1] if isinstance(item, str) else item
        if each.head == "and":
            yield from _parts(each)
        elif each:
            yield each


def _values(section: Group) -> list[Group]:
    """The values of functions, which a new start keeps unless it gives others."""
    return [each for each in _parts(section) if each.head == "="]
