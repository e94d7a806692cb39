"""The parts in which Python states differ: fields, places in tuples, keys and members."""

from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from itertools import chain
from numbers import Number
from operator import attrgetter, itemgetter
from typing import Any

from planner.model.keys import compared_fields
from planner.plans.conditions import BranchCondition, Example, Literal, separate

DEEPEST = 4  # parts of parts; what lies deeper counts as one value
_ROOT = "state"
_MISSING: Any = object()


def field_names(value: object) -> Sequence[str] | None:
    """The fields of a named tuple, or of an attrs or dataclass value."""
    if isinstance(value, tuple):
        return getattr(value, "_fields", None)
    return None if isinstance(value, Enum) else compared_fields(type(value))


def has_parts(value: object) -> bool:
    """Whether to compare the value part by part. A pair of numbers is most often one place."""
    if isinstance(value, tuple):
        return len(value) != 2 or bool(field_names(value)) or not all(map(_is_number, value))
    if isinstance(value, int | str | Enum):
        return False
    return bool(field_names(value)) or isinstance(value, Set | Mapping)


class Differences:
    """For each state after a step, the literals that hold in it, and those that the step changed.

    `text` words a value. Both lists stay empty unless the states are of one shape.
    """

    def __init__(
        self, befores: Sequence[Any], afters: Sequence[Any], text: Callable[[Any], str]
    ) -> None:
        self.true: list[list[Literal]] = [[] for _ in afters]
        self.changed: list[list[Literal]] = [[] for _ in afters]
        self._text = text
        self._split(_ROOT, befores, afters, 0)

    def _compare(
        self, path: str, befores: Sequence[Any], afters: Sequence[Any], depth: int
    ) -> None:
        if all(_same(after, afters[0]) for after in afters):
            return
        if depth == DEEPEST or not self._split(path, befores, afters, depth):
            self._add_values(path, befores, afters)

    def _split(self, path: str, befores: Sequence[Any], afters: Sequence[Any], depth: int) -> bool:
        """Compare the values part by part, if they have the same parts."""
        first, prefix = afters[0], f"{path}." if depth else ""
        if not all(type(after) is type(first) and has_parts(after) for after in afters):
            return False
        if isinstance(first, Set):
            self._add_members(path, befores, afters)
            return True
        parts: dict[str, Any]
        get: Callable[[Any, Any], Any]
        if names := field_names(first):
            parts, get = {prefix + name: name for name in names}, getattr
        elif isinstance(first, Mapping):
            keys = sorted({key for after in afters for key in after}, key=self._text)
            parts = {
                key if not depth and _is_word(key) else f"{path}[{self._text(key)}]": key
                for key in keys
            }
            get = _entry
        elif all(len(after) == len(first) for after in afters):
            places = {at for after in afters for at in _unequal_places(first, after)}
            parts, get = {f"{path}[{at}]": at for at in sorted(places)}, _item
        else:
            return False
        for name, part in parts.items():
            old = [get(x, part) if type(x) is type(first) else _MISSING for x in befores]
            self._compare(name, old, [get(after, part) for after in afters], depth + 1)
        return True

    def _add_members(self, path: str, befores: Sequence[Any], afters: Sequence[Any]) -> None:
        varying = set().union(*afters) - set(afters[0]).intersection(*afters)
        texts = {member: self._text(member) for member in varying}

        def literals(members: Set[Any]) -> list[Literal]:
            found = sorted([texts[member] for member in members if member in texts])
            return [Literal(f"{text} in {path}", f"{text} not in {path}") for text in found]

        for place, (before, after) in enumerate(zip(befores, afters, strict=True)):
            self.true[place] += literals(after)
            self.changed[place] += literals(after ^ before if isinstance(before, Set) else after)

    def _add_values(self, path: str, befores: Sequence[Any], afters: Sequence[Any]) -> None:
        is_flag = all(type(after) is bool for after in afters)
        known: dict[Any, Literal] = {}  # 1 and 1.0 are one value, so they must be one literal

        def literal(value: Any) -> Literal:
            if is_flag:
                return Literal(path, f"not {path}")
            if value is _MISSING:
                return Literal(f"{path} is missing", f"{path} is present")
            text = self._text(value)
            made = Literal(f"{path} = {text}", f"{path} != {text}")
            with suppress(TypeError):
                return known.setdefault(value, made)
            return made

        for place, (before, after) in enumerate(zip(befores, afters, strict=True)):
            if after is not False or not is_flag:
                self.true[place].append(literal(after))
            if not _same(before, after):
                self.changed[place] += (
                    [literal(after)] if is_flag else [literal(after), literal(before)]
                )


class Shapes:
    """Tells apart the outcomes of steps whose states are flat, with one search for each shape.

    Two steps have one shape if the same parts are equal in both. The conditions are found once,
    with a place holder for each value.
    """

    def __init__(self) -> None:
        self._known: dict[Any, list[BranchCondition] | None] = {}
        self._getters: dict[type, Callable[[Any], Any] | None] = {}

    def apart(self, before: Any, afters: Sequence[Any]) -> list[BranchCondition] | None:
        """A condition for each outcome, if all parts are ints, strings, flags or enums."""
        kind, states = type(before), (before, *afters)
        if kind not in self._getters:
            self._getters[kind] = _getter(before)
        if (parts_of := self._getters[kind]) is None or len(set(map(type, states))) > 1:
            return None
        rows = [*map(parts_of, states)]
        values, width = [*chain.from_iterable(rows)], len(rows[0])
        kinds = tuple(map(type, values))
        if kinds != kinds[:width] * len(rows) or len(set(map(len, rows))) > 1:
            return None
        if not _are_plain(kinds := kinds[:width]):
            return None
        columns = zip(zip(*rows, strict=True), kinds, strict=True)
        pattern = [own if held is bool else tuple(map(own.index, own)) for own, held in columns]
        if (shape := (kind, kinds, *pattern)) not in self._known:
            self._known[shape] = self._found(field_names(before), kinds, pattern)
        return [
            BranchCondition((options[0].format(*values),), news)
            for options, news in self._known[shape] or ()
        ]

    @staticmethod
    def _found(
        names: Sequence[str] | None, kinds: Sequence[type], pattern: Sequence[Sequence[Any]]
    ) -> list[BranchCondition] | None:
        """The conditions, as formats of all the values of the states."""
        width = len(pattern)
        columns = [
            own if kinds[at] is bool else [_holder(row * width + at, kinds[at]) for row in own]
            for at, own in enumerate(pattern)
        ]
        fields = {name: property(itemgetter(at)) for at, name in enumerate(names or ())}
        record = type("Record", (tuple,), {"_fields": names, **fields})
        before, *afters = map(record, zip(*columns, strict=True))
        parts = Differences([before] * len(afters), afters, str)
        rows = zip(parts.true, parts.changed, strict=True)
        found = separate([Example(n, (), (*true,), (*new,)) for n, (true, new) in enumerate(rows)])
        return [found[place] for place in range(len(afters))] if found else None


def _getter(state: Any) -> Callable[[Any], Any] | None:
    """What gives the parts of states like this one, as a tuple."""
    if isinstance(state, tuple):
        return tuple
    names = field_names(state) or ()
    return attrgetter(*names) if len(names) > 1 else None


@lru_cache(64)
def _are_plain(kinds: tuple[type, ...]) -> bool:
    return all(kind in (int, str, bool) or issubclass(kind, Enum) for kind in kinds)


def _holder(place: int, kind: type) -> str:
    member = f"{{{place}.__class__.__name__}}.{{{place}.name}}"
    return member if issubclass(kind, Enum) else f"{{{place}!r}}"


def _same(first: Any, second: Any) -> bool:
    return first is second or (first == second) is True  # an array compares element by element


def _unequal_places(first: Sequence[Any], second: Sequence[Any]) -> list[int]:
    pairs = enumerate(zip(first, second, strict=True))
    return [at for at, (one, other) in pairs if one is not other and (one == other) is not True]


def _entry(mapping: Mapping[Any, Any], key: Any) -> Any:
    return mapping.get(key, _MISSING)


def _item(values: Sequence[Any], place: int) -> Any:
    return values[place] if place < len(values) else _MISSING


def _is_number(value: object) -> bool:
    return type(value) is int or (isinstance(value, Number) and not isinstance(value, bool))


def _is_word(key: object) -> bool:
    return isinstance(key, str) and key.isidentifier()
