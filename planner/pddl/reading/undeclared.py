"""Tells, once a whole task is read, which undeclared names can change its answer.

A name is harmless if declaring it would give the same task, and nothing shows it to be misspelt.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from planner.pddl.reading.names import Names, show
from planner.pddl.reading.syntax import Change, LiftedTask, Row, Update, literals, nodes


def check_undeclared(task: LiftedTask, names: Names) -> None:
    """Refuse the first name that is not harmless."""
    uses = _Uses(task, names)
    checks = {
        "predicate": uses.of_predicate,
        "derived predicate": uses.of_derived,
        "function": uses.of_function,
        "constant": uses.of_constant,
        "type": uses.of_type,
    }
    for (kind, name), (group, index) in names.undeclared.items():
        names.limits.check()
        if names.lenient and kind in ("predicate", "function", "constant"):
            continue  # it has had its warning
        harm, known = checks[kind](name)
        if harm:
            cause = f"the {kind} {show(name)} is not declared, and {harm}"
            names.slip(cause, group, index, [other for other in known if other != name])


Harm = tuple[str, Iterable[str]]  # the harm, if any; and the names that may have been meant


class _Uses:
    """The arguments with which each predicate is made true, made false, and read."""

    def __init__(self, task: LiftedTask, names: Names) -> None:
        self._task, self._names = task, names
        self._made: defaultdict[str, set[Row]] = defaultdict(set)
        self._unmade: defaultdict[str, set[Row]] = defaultdict(set)
        self._read: defaultdict[str, set[Row]] = defaultdict(set)
        self._changed: set[str] = set()
        for name, rows in task.initial.items():
            self._made[name] |= rows
        for clause in task.clauses:
            for literal in clause.literals:
                self._made[literal.predicate].add(literal.terms)
        for schema in task.actions + task.axioms:
            names.limits.check()
            changes = set(literals(schema.effect, conditions=False))
            for literal in changes:
                table = self._made if literal.positive else self._unmade
                table[literal.predicate].add(literal.terms)
                self._changed.add(literal.predicate)
            tests = set(literals(schema.effect)) - changes
            self._note_read([schema.condition, *tests, *schema.observed])
        self._note_read([*task.watched])
        self._valued = {(name, len(row)) for name, row in task.values if name not in task.zeroed}
        for node in [node for schema in task.actions for node in nodes(schema.effect)]:
            if isinstance(node, Update) and node.operator == "assign":
                self._valued.add((node.target.predicate, len(node.target.terms)))

    def _note_read(self, formulas: list[Change]) -> None:
        for formula in formulas:
            for literal in literals(formula):
                self._read[literal.predicate].add(literal.terms)

    def of_predicate(self, name: str) -> Harm:
        names = self._names
        if name in names.types_as_predicates and name not in self._changed:
            return "", ()
        if not self._read[name]:
            return "nothing reads it", names.arities
        if not self._made[name]:
            return "nothing makes it true", names.arities
        return _like(name, self._rivals(name))

    def of_derived(self, name: str) -> Harm:
        """The harm of a derived predicate, which needs no declaration unless it is misspelt."""
        return ("", ()) if self._read[name] else _like(name, self._rivals(name))

    def _rivals(self, name: str) -> Iterator[str]:
        arities = self._names.arities
        for other in self._names.argument_ranges:
            if arities[other] == arities[name] and (self._made[other] or self._read[other]):
                yield other

    def of_function(self, name: str) -> Harm:
        read, declared = self._names.read_functions, self._names.functions
        known = {*declared, *[other for other, _ in read | self._valued]}
        if any(other == name for other, _ in read - self._valued):
            return ":init gives it no value", known
        if read and any(other == name for other, _ in self._valued - read):
            return "nothing reads this value", known
        return _like(name, [other for other, _ in read if other in declared])

    def of_constant(self, name: str) -> Harm:
        names = self._names
        known = [*names.objects, *sorted(names.undeclared_objects)]
        for predicate, index in sorted(names.undeclared_objects[name]):
            ranges = names.argument_ranges.get(predicate, [])
            fitting = ranges[index] if index < len(ranges) else names.members_of(("object",))
            if any(map(fitting.meets, names.variable_ranges.values())):
                return "no variable can stand for it", known
            made, read = [
                any(row[index : index + 1] == (name,) for row in table[predicate])
                for table in (self._made, self._read)
            ]
            if read and not made:
                return f"nothing makes {show(predicate)} true of it", known
            if fitting and not read:
                return f"nothing reads {show(predicate)} of it", known
        return _like(name, known)

    def of_type(self, name: str) -> Harm:
        """The harm of a type that is named only as a parent, or after objects and variables."""
        subtypes = self._names.subtypes
        if subtypes[name] and any(name in kinds for kinds in self._names.variable_ranges):
            return "", ()
        return _like(name, subtypes.keys() - subtypes[name])


def _like(name: str, others: Iterable[str]) -> Harm:
    alike = sorted([other for other in others if is_typo(name, other)])
    return "differs from another by one keystroke" if alike else "", alike


def is_typo(first: str, second: str) -> bool:
    """Whether one letter is added, changed, or swapped with the next.

    Short names, and series such as `room1`, `room2` or `rooma`, `roomb`, are alike on purpose.
    """
    short, long = sorted((first, second), key=len)
    if len(short) < 4 or len(long) - len(short) > 1 or first == second:
        return False
    same = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    short, long = short[same:], long[same:]
    if short[:1].isdigit() or long[0].isdigit():
        return False
    if len(short) < len(long):
        return short == long[1:]
    return len(short) > 1 and (short[1:] == long[1:] or short == long[1::-1] + long[2:])
