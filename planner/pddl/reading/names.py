"""The types, objects and predicates that a task declares, and the checks of their use."""

from collections.abc import Collection, Iterator
from copy import copy
from itertools import pairwise

from planner.pddl.errors import LENIENT_HINT, MAX_VARIABLES, PddlError
from planner.pddl.reading.tokens import Group
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.wording import suggestion

MAX_WARNINGS = 20
COMMENT_MARKS = ("#", "//", "/*", "%")  # of other languages


def show(item: Group | str) -> str:
    """A word, or the start of a group, for a message."""
    text = item if isinstance(item, str) else f"({item.head} ...)" if item else "()"
    return repr(text if len(text) <= 60 else text[:57] + "...")


class Members(frozenset[str]):
    """The objects of some types. `types` has those types and all below them."""

    types: frozenset[str]

    def meets(self, other: "Members") -> bool:
        """Whether an object can belong to both."""
        return (
            "object" in self.types
            or "object" in other.types
            or not self.types.isdisjoint(other.types)
            or not self.isdisjoint(other)
        )


class Names:
    """What has been declared so far. Declare types, then objects, then predicates."""

    def __init__(
        self, strict: bool, limits: Limits, lenient: bool = False, unit_cost: bool = False
    ) -> None:
        if strict and lenient:
            raise UsageError("strict and lenient exclude each other: choose one")
        self.strict, self.lenient, self.unit_cost = strict, lenient, unit_cost
        self.limits = limits
        self.hidden = False  # whether the agent sees only what it observes, whatever :init says
        self.warnings: list[PddlError] = []
        self.subtypes: dict[str, set[str]] = {"object": set()}
        self.objects: dict[str, None] = {}
        self.arities: dict[str, int] = {}
        self.functions: dict[str, int] = {}
        self.derived: set[str] = set()
        self.types_as_predicates: set[str] = set()
        self.undeclared_objects: dict[str, set[tuple[str, int]]] = {}  # each with its places
        self.argument_ranges: dict[str, list[Members]] = {}  # of declared predicates
        self.function_ranges: dict[str, list[Members]] = {}
        self.variable_ranges: dict[tuple[str, ...], Members] = {}  # by the types written
        self.read_functions: set[tuple[str, int]] = set()  # with their numbers of arguments
        self.undeclared: dict[tuple[str, str], tuple[Group, int]] = {}  # by kind: the first use
        self._direct_members: dict[str, list[str]] = {}
        self._members: dict[tuple[str, ...], Members] = {}
        self._warned: set[str] = set()

    def tentative(self) -> "Names":
        """A copy that reads more without changing these names, and only warns of any slip."""
        names = copy(self)
        names.limits, names.warnings, names._warned = Limits(), [], set()
        names.arities, names.undeclared_objects = dict(self.arities), {}
        names.types_as_predicates = set(self.types_as_predicates)
        names.strict, names.lenient = False, True
        return names

    def warn(
        self,
        cause: str,
        group: Group,
        item: int | None = None,
        known: Collection[str] = (),
        *,
        advice: bool = False,
    ) -> None:
        """Warn once of each harmless cause. `known` holds the names that may have been meant.

        `advice` is about a file that is in order, so it stays a warning under `strict`.
        """
        fatal = self.strict and not advice
        if not fatal and (cause in self._warned or len(self._warned) > MAX_WARNINGS):
            return
        self._warned.add(cause)
        if not fatal and len(self._warned) > MAX_WARNINGS:
            cause = "further warnings are left out"
        elif known and item is not None:
            cause += suggestion(str(group[item]), known)
        error = group.error(cause, item)
        if fatal:
            raise error
        self.warnings.append(error)

    def slip(
        self, cause: str, group: Group, item: int | None = None, known: Collection[str] = ()
    ) -> None:
        """Refuse a slip that can change the answer; or if lenient, warn of it."""
        if self.lenient:
            self.warn(cause, group, item, known)
            return
        if known and item is not None:
            cause += suggestion(str(group[item]), known)
        error = group.error(cause + LENIENT_HINT, item)
        # The error says all that a warning in the same place did.
        self.warnings = [each for each in self.warnings if each.place != error.place]
        raise error

    def note_undeclared(self, kind: str, group: Group, index: int, known: Collection[str]) -> None:
        """Warn of a name now. Whether it is harmless shows when the whole task is read."""
        name = str(group[index])
        self.undeclared.setdefault((kind, name), (group, index))
        self.warn(f"the {kind} {show(name)} is not declared", group, index, known)

    def typed_list(self, group: Group, start: int) -> Iterator[tuple[int, str, tuple[str, ...]]]:
        """The index, the name and the types of each entry in a list such as `a b - t c`."""
        waiting: list[tuple[int, str]] = []
        index = start
        while index < len(group):
            self.limits.check()
            item = group[index]
            if not isinstance(item, str) or item[0] == ":":
                raise unexpected(group, index, "a name")
            if item.startswith(COMMENT_MARKS):
                self.slip(f"a comment starts with ';', not with {show(item)}", group, index)
            if item[0] == "?" and item[-1] == "-" and _is_type(group, index + 1):
                waiting.append((index, item[:-1]))
                item = "-"
            if item[0] == "-":
                index += item == "-"
                kinds = _types_at(group, index)
                yield from ((place, name, kinds) for place, name in waiting)
                waiting = []
            else:
                waiting.append((index, item))
            index += 1
        yield from ((place, name, ("object",)) for place, name in waiting)

    def declare_types(self, sections: list[Group]) -> None:
        entries = [
            (section, *entry) for section in sections for entry in self.typed_list(section, 1)
        ]
        self.subtypes |= {name: set() for _, _, name, _ in entries}
        for section, index, name, parents in entries:
            for parent in parents:
                if parent not in self.subtypes:
                    self.undeclared["type", parent] = section, _place_of(parent, section, index)
                self.subtypes.setdefault(parent, set()).add(name)

    def declare_objects(self, section: Group, domain: Group) -> None:
        """Declare them. A type missing from :types passes if no variable can then miss objects."""
        wanted: set[str] | None = None
        for index, name, kinds in self.typed_list(section, 1):
            if name[0] == "?":
                raise section.error(f"the object {show(name)} has the name of a variable", index)
            for kind in kinds:
                if kind not in self.subtypes:
                    wanted = _variable_types(domain) if wanted is None else wanted
                    tolerated = kind in wanted or wanted <= {"object"}
                    self._undeclared_type(kind, section, index, tolerated)
                    self.undeclared["type", kind] = section, _place_of(kind, section, index)
                    self.subtypes[kind] = set()
            self.objects[name] = None
            for kind in kinds:
                self._direct_members.setdefault(kind, []).append(name)

    def declare_predicate(self, group: Group) -> None:
        ranges = [members for _, members in self.variables(group, 1, signature=True)]
        arity = len(ranges)
        if self.arities.setdefault(group.head, arity) != arity:
            raise group.error(
                f"the predicate {show(group.head)} has {_arguments(arity)} here, "
                f"but was declared with {self.arities[group.head]}"
            )
        if group.head in self.argument_ranges:
            pairs = zip(ranges, self.argument_ranges[group.head], strict=True)
            ranges = [self.members_of(tuple(sorted(new.types | old.types))) for new, old in pairs]
        self.argument_ranges[group.head] = ranges

    def declare_function(self, group: Group) -> None:
        ranges = [members for _, members in self.variables(group, 1, signature=True)]
        if self.functions.get(group.head, len(ranges)) != len(ranges):
            self.slip(self._arity_fault(group.head, len(ranges)), group)
        self.functions[group.head], self.function_ranges[group.head] = len(ranges), ranges

    def check_function(self, group: Group, *, tolerated: bool = False) -> None:
        name, count = group.head, len(group) - 1
        if name not in self.functions:
            self.note_undeclared("function", group, 0, self.functions)
        elif self.functions[name] != count:
            if not tolerated:
                raise group.error(self._arity_fault(name, count))
            self.slip(self._arity_fault(name, count), group)

    def _arity_fault(self, function: str, count: int) -> str:
        return (
            f"the function {show(function)} has {_arguments(count)} here, "
            f"but was declared with {self.functions[function]}"
        )

    def variables(
        self, group: Group, start: int = 0, *, signature: bool = False, head: bool = False
    ) -> list[tuple[str, Members]]:
        """The variables in a typed list, each with the objects that it ranges over.

        Those of a `signature` are never bound, so their names and types need not be right.
        The `head` of a definition may also hold objects, and a variable more than once.
        """
        found: list[tuple[str, Members]] = []
        seen = set()
        for index, name, kinds in self.typed_list(group, start):
            is_term = (name[0] == "?" and name != "?") or (head and name in self.objects)
            if not signature and not is_term:
                raise unexpected(group, index, "a variable such as ?x")
            if not signature and not head and name in seen:
                raise group.error(f"the variable {show(name)} is declared twice", index)
            if len(found) == MAX_VARIABLES:
                raise group.error(f"more variables than the limit of {MAX_VARIABLES}", index)
            unknown = [kind for kind in kinds if kind not in self.subtypes]
            for kind in unknown:
                self._undeclared_type(kind, group, index, signature)
            seen.add(name)
            found.append((name, self.members_of(("object",) if unknown else kinds)))
            if not signature:
                self.variable_ranges[kinds] = found[-1][1]
        return found

    def _undeclared_type(self, kind: str, group: Group, index: int, tolerated: bool) -> None:
        place = _place_of(kind, group, index)
        cause = f"the type {show(kind)} is not declared in :types" + suggestion(kind, self.subtypes)
        if not tolerated:
            raise group.error(cause, place)
        self.warn(cause, group, place)

    def members_of(self, kinds: tuple[str, ...]) -> Members:
        if kinds not in self._members:
            below, todo = set(kinds), list(kinds)
            while todo:
                self.limits.check()
                fresh = self.subtypes[todo.pop()] - below
                below |= fresh
                todo += fresh
            self._members[kinds] = Members(
                self.objects
                if "object" in below
                else (name for kind in below for name in self._direct_members.get(kind, ()))
            )
            self._members[kinds].types = frozenset(below)
        return self._members[kinds]

    def check_predicate(self, atom: Group) -> None:
        """Warn of an undeclared predicate, and refuse a wrong number of arguments."""
        name, count = atom.head, len(atom) - 1
        if name not in self.arities:
            if count == 1 and name in self.subtypes:
                self.types_as_predicates.add(name)
                self.undeclared["predicate", name] = atom, 0
                cause = f"the predicate {show(name)} is not declared"
                self.warn(f"{cause}; unless an action changes it, it tests for that type", atom, 0)
            else:
                self.note_undeclared("predicate", atom, 0, self.argument_ranges)
            self.arities[name] = count
        if self.arities[name] != count:
            origin = "declared" if name in self.argument_ranges else "first used"
            raise atom.error(
                f"the predicate {show(name)} has {_arguments(count)} here, "
                f"but was {origin} with {self.arities[name]}"
            )

    def note_undeclared_object(self, group: Group, index: int) -> None:
        name = str(group[index])
        if name not in self.undeclared_objects:
            self.note_undeclared("constant", group, index, self.objects)
        self.undeclared_objects.setdefault(name, set()).add((group.head, index - 1))


def _place_of(kind: str, group: Group, start: int) -> int:
    """Where a typed list names a type, from this index on."""
    spellings = (kind, f"-{kind}")
    return next((i for i in range(start, len(group)) if group[i] in spellings), start)


def _variable_types(definition: Group) -> set[str]:
    """The types that stand after a variable anywhere in a definition."""
    found: set[str] = set()
    for group in definition.groups():
        for index, (before, item) in enumerate(pairwise(group), 1):
            if not isinstance(before, str) or before[0] != "?":
                continue
            if before[-1] == "-" and _is_type(group, index):
                found.update(_types_at(group, index))
            elif isinstance(item, str) and item[0] == "-":
                found.update(_types_at(group, index + (item == "-")))
    return found


def unexpected(group: Group, index: int, wanted: str) -> PddlError:
    if index >= len(group):
        return group.error(f"expected {wanted} before this ')'", index)
    item = group[index]
    word = item if isinstance(item, str) else item.head
    hint = "; is a ')' missing before it?" if word.startswith(":") else ""
    return group.error(f"expected {wanted}, not {show(item)}{hint}", index)


def group_at(group: Group, index: int, wanted: str) -> Group:
    item = group[index] if index < len(group) else None
    if not isinstance(item, Group):
        raise unexpected(group, index, wanted)
    return item


def _is_type(group: Group, index: int) -> bool:
    item = group[index] if index < len(group) else "?"
    return isinstance(item, Group) or item[0] not in "?-"


def _types_at(group: Group, index: int) -> tuple[str, ...]:
    item = group[index] if index < len(group) else "?"
    if isinstance(item, Group):
        kinds = [word for word in item if isinstance(word, str)]
        if len(kinds) == len(item) > (item.head == "either") and (
            item.head == "either" or len(item) == 1
        ):
            return tuple(kinds[item.head == "either" :])
    elif item[0] not in "?:" and item != "-":
        return (item.removeprefix("-"),)
    raise unexpected(group, index, "a type or (either ...)")


def _arguments(count: int) -> str:
    return "1 argument" if count == 1 else f"{count} arguments"
