"""Relations that only grow, and indexed joins over them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import filterfalse
from math import prod
from operator import itemgetter
from typing import Any

from planner.pddl.errors import MAX_GROUND_ACTIONS
from planner.pddl.reading.syntax import Literal, Row, Variables
from planner.pddl.reading.tokens import Group
from planner.support.limits import Limits

Picker = Callable[[Row], Row]
_BATCH = 20_000  # rows between two limit checks; so many are also worth a second look at a join


class Crowded(Exception):
    """There are more rows than the caller has room for."""


def batches(rows: list[Row], limits: Limits) -> Iterator[list[Row]]:
    for start in range(0, len(rows), _BATCH):
        limits.check()
        yield rows[start : start + _BATCH]


def sorted_rows(rows: Collection[Row], limits: Limits) -> list[Row]:
    """As `sorted`, for distinct rows, in steps that are short enough for the limits to hold."""
    if len(rows) <= _BATCH:
        return sorted(rows)
    result: list[Row] = []
    todo = [(0, list(rows))]
    while todo:
        limits.check()
        column, part = todo.pop()
        if len(part) <= _BATCH:
            result += sorted(part)
            continue
        buckets: defaultdict[str, list[Row]] = defaultdict(list)
        for batch in batches(part, limits):
            for row in batch:
                buckets[row[column]].append(row)
        todo += [(column + 1, buckets[name]) for name in sorted(buckets, reverse=True)]
    return result


def picker(positions: Sequence[int]) -> Picker:
    """A function from a row to the tuple of its items at these positions."""
    first = positions[0] if positions else 0
    if list(positions) == list(range(first, first + len(positions))):
        return itemgetter(slice(first, first + len(positions)))
    return itemgetter(*positions)


def filler(terms: Row, layout: Sequence[str]) -> Picker:
    """A function from values for the variables in `layout` to the arguments of an atom."""
    constants = tuple([term for term in terms if term[0] != "?"])
    if len(constants) == len(terms):
        return lambda _: terms
    pick = picker([(*layout, *constants).index(term) for term in terms])
    return (lambda row: pick(row + constants)) if constants else pick


class View:
    """The facts that match an atom's constants, repeated variables and types.

    `rows` holds the values of the atom's distinct variables. `watchers` are told of growth.
    """

    def __init__(self, pattern: tuple[int | str, ...], types: tuple[frozenset[str], ...]) -> None:
        firsts = [pattern.index(variable) for variable in range(len(types))]
        self.rows: list[Row] = []
        self.watchers: list[Callable[[], None]] = []
        self.shared_indexes: dict[tuple[int, ...], Index] = {}
        self._types = list(zip(firsts, types, strict=True))
        self._repeats = [
            (position, firsts[term])
            for position, term in enumerate(pattern)
            if isinstance(term, int) and firsts[term] != position
        ]
        self._pick = None if len(firsts) == len(pattern) else picker(firsts)

    def offer(self, facts: list[Row]) -> None:
        """Take in those of these new facts that match. They have the right constants."""
        for position, members in self._types:
            facts = [fact for fact in facts if fact[position] in members]
        for position, first in self._repeats:
            facts = [fact for fact in facts if fact[position] == fact[first]]
        if facts:
            self.rows += facts if self._pick is None else map(self._pick, facts)
            for watcher in self.watchers:
                watcher()


class Relation:
    """The facts of one predicate."""

    def __init__(self, limits: Limits) -> None:
        self.facts: set[Row] = set()
        self._limits = limits
        self._views: dict[object, View] = {}
        self._routes: dict[tuple[int, ...], Route] = {}

    def add(self, facts: Iterable[Row]) -> None:
        fresh = set(filterfalse(self.facts.__contains__, facts))
        if fresh:
            self.facts |= fresh
            for route in self._routes.values():
                route.deliver(fresh)

    def view(self, terms: Row, variables: Row, types: Variables) -> View:
        pattern = tuple([variables.index(term) if term[0] == "?" else term for term in terms])
        ranges = tuple([types[variable] for variable in variables])
        view = self._views.get((pattern, ranges))
        if view is None:
            view = self._views[pattern, ranges] = View(pattern, ranges)
            fixed = tuple([i for i, term in enumerate(pattern) if isinstance(term, str)])
            if fixed not in self._routes:
                self._routes[fixed] = Route(fixed)
                for batch in batches(list(self.facts), self._limits):
                    self._routes[fixed].deliver(batch)
            self._routes[fixed].subscribe(terms, view)
        return view


class Route:
    """Hands facts to the views that have constants at certain positions, and the same ones."""

    def __init__(self, positions: tuple[int, ...]) -> None:
        self._key = picker(positions) if positions else None
        self._facts: dict[Row, list[Row]] = {}
        self._views: dict[Row, list[View]] = {}

    def subscribe(self, terms: Row, view: View) -> None:
        key = self._key(terms) if self._key else ()
        self._views.setdefault(key, []).append(view)
        view.offer(self._facts.get(key, []))

    def deliver(self, facts: Iterable[Row]) -> None:
        groups: dict[Row, list[Row]] = {}
        # In order, so that what is joined from them comes in long runs, which sort quickly.
        if self._key is None:
            groups[()] = sorted(facts)
        else:
            for fact in sorted(facts):
                groups.setdefault(self._key(fact), []).append(fact)
        for key, batch in groups.items():
            self._facts.setdefault(key, []).extend(batch)
            for view in self._views.get(key, ()):
                view.offer(batch)


class Index:
    """The first `size` rows of a view, from their values at `bound` to their other values."""

    def __init__(self, bound: tuple[int, ...], width: int) -> None:
        self.entries: dict[Row, list[Row]] = {}
        self.size = 0
        self._key = picker(bound)
        self._rest = picker([position for position in range(width) if position not in bound])

    def extend(self, rows: list[Row], size: int, limits: Limits) -> None:
        entries, key, rest = self.entries, self._key, self._rest
        while self.size < size:
            limits.check()
            batch = rows[self.size : min(size, self.size + _BATCH)]
            for row in batch:
                entries.setdefault(key(row), []).append(rest(row))
            self.size += len(batch)


class Operand:
    """An atom in a join. Only the first `seen` rows of its view take part."""

    def __init__(self, atom: Literal, relation: Relation, types: Variables, final: bool) -> None:
        self.variables = tuple(dict.fromkeys([term for term in atom.terms if term[0] == "?"]))
        self.view = relation.view(atom.terms, self.variables, types)
        self.seen = len(self.view.rows) if final else 0
        self.final = final
        self.sizes = [len(types[name]) for name in self.variables]
        self._indexes = self.view.shared_indexes if final else {}

    def index(self, bound: tuple[int, ...]) -> Index:
        if bound not in self._indexes:
            self._indexes[bound] = Index(bound, len(self.variables))
        return self._indexes[bound]


class Join:
    """Extends rows of values for `given` in every way that the operands allow.

    `exclusions` are atoms with the facts that they must not be. The result's columns are `wanted`.
    """

    def __init__(
        self,
        given: Row,
        operands: Iterable[Operand],
        exclusions: Iterable[tuple[Literal, set[Row]]],
        wanted: Row,
        place: Group,
        room: int | None = None,
    ) -> None:
        self._given, self._operands, self._exclusions = given, list(operands), list(exclusions)
        self._wanted, self._place, self._room = wanted, place, room
        self._tolerated = _BATCH  # rows on the way, before the order is chosen anew
        self._plan(_expense)

    def _plan(self, expense: Callable[[Operand, list[str]], Any]) -> None:
        layout, waiting, tests = list(self._given), list(self._operands), list(self._exclusions)
        self._first_tests = _ready_tests(tests, layout)
        self._steps = []
        self._free_from = 0  # from this step on it is a plain product, whose size is known early
        while waiting:
            operand = min(waiting, key=lambda operand: expense(operand, layout))
            waiting.remove(operand)
            bound = tuple([i for i, name in enumerate(operand.variables) if name in layout])
            key = picker([layout.index(operand.variables[i]) for i in bound])
            layout += [name for name in operand.variables if name not in layout]
            self._steps.append((operand, operand.index(bound), key, _ready_tests(tests, layout)))
            if bound or self._steps[-1][3]:
                self._free_from = len(self._steps)
        self._arrange = None if tuple(layout) == self._wanted else filler(self._wanted, layout)

    def run(self, start: list[Row], limits: Limits) -> list[Row]:
        rows = _passing(start, self._first_tests, limits)
        for number, (operand, index, key, tests) in enumerate(self._steps):
            if not rows:
                return rows
            if number == self._free_from:
                self._check_size(len(rows) * prod([step[0].seen for step in self._steps[number:]]))
            if index.size < operand.seen:
                index.extend(operand.view.rows, operand.seen, limits)
            if len(rows) == 1 and not tests:  # the usual case under a quantifier
                row, rests = rows[0], index.entries.get(key(rows[0]), ())
                if len(rests) <= _BATCH:
                    rows = [row + rest for rest in rests]
                    continue
            matches: list[list[Row] | None] = []
            for batch in batches(rows, limits):
                matches += map(index.entries.get, map(key, batch))
            size = sum(map(len, filter(None, matches)))
            if size > max(self._tolerated, len(rows)) and number + 1 < self._free_from:
                steps, self._tolerated = [step[0] for step in self._steps], 4 * size
                self._plan(_fanout)
                if steps != [step[0] for step in self._steps]:
                    return self.run(start, limits)
            self._check_size(size)
            rows = _passing(_extended(rows, matches, limits), tests, limits)
        if self._arrange is not None:
            for at in range(0, len(rows), _BATCH):
                limits.check()
                rows[at : at + _BATCH] = map(self._arrange, rows[at : at + _BATCH])
        return rows

    def _check_size(self, size: int) -> None:
        if self._room is not None and size > self._room:
            raise Crowded
        if size > MAX_GROUND_ACTIONS:
            raise too_many(self._place)


def _extended(rows: list[Row], matches: list[list[Row] | None], limits: Limits) -> list[Row]:
    result: list[Row] = []
    next_check = _BATCH
    for row, rests in zip(rows, matches, strict=True):
        if rests:
            for rest in rests:
                result.append(row + rest)
            if len(result) > next_check:
                next_check = len(result) + _BATCH
                limits.check()
    return result


def _passing(rows: list[Row], tests: list[tuple[Picker, set[Row]]], limits: Limits) -> list[Row]:
    for arguments, facts in tests:
        rows = [
            row for batch in batches(rows, limits) for row in batch if arguments(row) not in facts
        ]
    return rows


def described(place: Group) -> str:
    return f"the action '{place[1]}'" if place.head == ":action" else f"this '{place.head}'"


def too_many(place: Group) -> Exception:
    what = described(place)
    return place.error(
        f"grounding {what} passes the limit of {MAX_GROUND_ACTIONS:,} ground actions or instances"
    )


def _expense(operand: Operand, layout: list[str]) -> tuple[bool, bool, int, bool, int]:
    """Tests come first, then atoms that share a variable, and cross products last."""
    new = sum(name not in layout for name in operand.variables)
    return new > 0, new == len(operand.variables), new, not operand.final, operand.seen


def _fanout(operand: Operand, layout: list[str]) -> tuple[bool, bool, float]:
    """As `_expense`, but by how many matches a row has, if they are spread evenly."""
    pairs = zip(operand.variables, operand.sizes, strict=True)
    keys = prod([size for name, size in pairs if name in layout])
    return *_expense(operand, layout)[:2], operand.seen / max(keys, 1)


def _ready_tests(
    tests: list[tuple[Literal, set[Row]]], layout: list[str]
) -> list[tuple[Picker, set[Row]]]:
    """Takes the exclusions whose variables all have values out of `tests`."""
    ready = [t for t in tests if all(term in layout for term in t[0].terms if term[0] == "?")]
    for test in ready:
        tests.remove(test)
    return [(filler(atom.terms, layout), facts) for atom, facts in ready]


def covering(atoms: list[Literal], variables: Iterable[str]) -> list[Literal]:
    """The atoms, and for each variable that is in none of them, one that holds of any object."""
    bound = {term for atom in atoms for term in atom.terms}
    return atoms + [Literal("=", (name, name)) for name in variables if name not in bound]
