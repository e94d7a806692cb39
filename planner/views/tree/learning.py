"""Grows a decision tree that gives each row of a table its label, by greedy entropy splits."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import compress, repeat
from math import inf, log2
from operator import eq, itemgetter, le, ne, not_
from typing import Any, NamedTuple

from planner.views.tree.nodes import OTHER, UNKNOWN, Condition, Node, Part, Test

LEAST_STAGES = 3
MOST_VALUES = 3  # that one test names
SAMPLED = 400  # rows, or up to twice as many, on which a large node compares its parts
DEEPEST_GREEDY = 40  # splits; from there on numbers are halved, as peeling takes quadratic time

_Way = tuple[Condition, Sequence[int]]  # an arm, and the rows that take it


class Table(NamedTuple):
    """Rows are states, or partial states, roughly in the order in which runs meet them.

    Rows that no part tells apart are tested one by one, from the last, by their `conditions`.
    """

    parts: Sequence[Part]
    conditions: Callable[[Sequence[int]], list[Condition]]


def grow(
    table: Table, rows: Sequence[int], labels: Sequence[Hashable], most: float = inf
) -> Node | None:
    """The tree for these rows, or None once it is sure to have more than `most` leaves."""
    root, least = Node(), len({labels[row] for row in rows})
    todo = [(root, rows, table.parts, 0)]
    inner: list[Node] = []
    while todo and least <= most:
        node, rows, parts, depth = todo.pop()
        own = _picker(rows)(labels)
        if (kinds := len(set(own))) == 1:
            node.action, node.row = own[0], rows[0]
            continue
        parts, ways = _split(parts, rows, own, depth > DEEPEST_GREEDY)
        for condition, taking in ways or _one_by_one(table, rows, labels):
            node.arms.append((condition, child := Node()))
            todo.append((child, taking, parts, depth + 1))
            least += len(set(_picker(taking)(labels))) if most < inf else 0
        least -= kinds
        inner.append(node)
    if least > most:
        return None
    for node in reversed(inner):
        _arrange(node)
    return root


def _arrange(node: Node) -> None:
    """Put the largest subtree last, where it needs no test and no deeper level."""
    arms = node.arms
    node.leaves = sum([child.leaves for _, child in arms])
    if arms[-1][0]:  # each has a condition, so they exclude each other
        last = max(
            range(len(arms)), key=lambda at: (arms[at][1].leaves, len(arms[at][0][0][2]), at)
        )
        arms.append(((), arms.pop(last)[1]))
    arms[-1:] = arms[-1][1].arms or arms[-1:]


def _picker(rows: Sequence[int]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    return itemgetter(*rows) if len(rows) > 1 else lambda column: (column[rows[0]],)


def _one_by_one(table: Table, rows: Sequence[int], labels: Sequence[Hashable]) -> list[_Way]:
    firsts: dict[tuple[str, ...], _Way] = {}
    for condition, row in zip(table.conditions(rows[::-1]), rows[::-1], strict=True):
        firsts.setdefault(tuple([test.text for test in condition]), (condition, [row]))
        if not condition:
            break
    ways = list(firsts.values())
    last = ways.pop()[1]
    while ways and labels[ways[-1][1][0]] == labels[last[0]]:
        ways.pop()
    return [*ways, ((), last)]


def _split(
    parts: Sequence[Part], rows: Sequence[int], labels: Sequence[Hashable], halve: bool
) -> tuple[list[Part], list[_Way]]:
    """The parts that still vary, and the best arms; or none, if no part tells the rows apart."""
    pick, varying = _picker(rows), []
    usable: list[tuple[Part, Sequence[Any]]] = []
    for part in parts:
        values = pick(part.column)
        if len(distinct := set(values)) > 1:
            varying.append(part)
            if UNKNOWN not in distinct:
                usable.append((part, values))
    if not usable:
        return varying, []
    if ways := _stages([part for part, _ in usable if part.spell], rows, labels):
        return varying, ways
    if len(usable) > 1 and (stride := len(rows) // SAMPLED) > 1:
        few = labels[::stride]
        if len(set(few)) > 1:
            usable = sorted(usable, key=lambda x: _rated(x[0], x[1][::stride], few, halve)[0])[:2]
    rated = [(*_rated(part, values, labels, halve), part, values) for part, values in usable]
    _, groups, part, values = min(rated, key=lambda x: round(x[0], 6))
    if part.spell is None:
        low = [*map(le, values, repeat(groups[0][0]))]
        return varying, [
            ((Test(part, "<=", groups[0]),), [*compress(rows, low)]),
            ((Test(part, ">=", groups[1]),), [*compress(rows, map(not_, low))]),
        ]
    ways = [(() if OTHER in group else (Test(part, "=", group),), []) for group in groups]
    taking: Any = {x: way[1] for group, way in zip(groups, ways, strict=True) for x in group}
    for row, value in zip(rows, values, strict=True):
        taking[value].append(row)
    return varying, sorted(ways, key=lambda way: not way[0])


def _stages(parts: list[Part], rows: Sequence[int], labels: Sequence[Hashable]) -> list[_Way]:
    """An arm for each part that runs settle in turn, mostly by actions that are not needed later.

    Entropy would halve the list of objects instead, and hide that each is treated alike.
    """
    if len(parts) < LEAST_STAGES:
        return []
    pick, last = _picker(rows), rows[-1]
    parts = sorted(parts, key=lambda part: -pick(part.column).count(part.column[last]))
    left = Counter(labels)
    ways: list[_Way] = []
    for part in parts:
        values, final = pick(part.column), part.column[last]
        early = [*map(ne, values, repeat(final))]
        used = Counter(compress(labels, early))
        finished = [label for label, count in used.items() if left[label] == count]
        if 2 * len(finished) > len(used) and final is not OTHER:
            others = set(compress(values, early))
            is_one = len(others) == 1 and OTHER not in others
            test = Test(part, "=", (*others,)) if is_one else Test(part, "!=", (final,))
            ways.append(((test,), [*compress(rows, early)]))
            left.subtract(used)
            late = [*map(eq, values, repeat(final))]
            rows, labels = [*compress(rows, late)], [*compress(labels, late)]
            pick = _picker(rows)
        elif used and len(ways) < LEAST_STAGES and 2 * sum(used.values()) > len(rows):
            break
    return [*ways, ((), rows)] if len(ways) >= LEAST_STAGES else []


def _rated(
    part: Part, values: Sequence[Any], labels: Sequence[Hashable], halve: bool
) -> tuple[float, list[tuple[Any, ...]]]:
    """The bits of doubt that the part's best split leaves, and the values of its arms."""
    counts = Counter(zip(values, labels, strict=True))
    if part.spell is None:
        return _threshold(counts, Counter(labels), halve)
    by_value: dict[Any, dict[Hashable, int]] = {}
    for (value, label), count in counts.items():
        by_value.setdefault(value, {})[label] = count
    alike: dict[frozenset[Hashable], list[Any]] = {}  # values with the same labels share an arm
    for value, own in by_value.items():
        alike.setdefault(frozenset(own), []).append(value)
    groups = [tuple(group) for group in alike.values()]
    if len(groups) == 1:
        groups = [(value,) for value in by_value]
    rest = max(groups, key=lambda group: (OTHER in group, len(group)))
    if len(rest) > MOST_VALUES:  # so many are best left without a test
        groups[groups.index(rest)] = rest = (*rest, OTHER)
    groups = [
        group if group is rest else group[at : at + MOST_VALUES]
        for group in groups
        for at in range(0, 1 if group is rest else len(group), MOST_VALUES)
    ]
    bits = (len(groups) - 2) * log2(len(labels))  # each further arm has its price
    for group in groups:
        pooled: dict[Hashable, int] = {}
        for value in group:
            for label, count in by_value.pop(value, {}).items():
                pooled[label] = pooled.get(label, 0) + count
        bits += _BITS[sum(pooled.values())] - sum(map(_BITS.__getitem__, pooled.values()))
    return bits, groups


def _threshold(
    counts: Counter[tuple[Any, Hashable]], totals: Counter[Hashable], halve: bool
) -> tuple[float, list[tuple[Any, ...]]]:
    """The same for a number. The values are those on either side of the best cut."""
    below, size, passed, bits = dict.fromkeys(totals, 0), totals.total(), 0, _BITS
    order = sum(map(bits.__getitem__, totals.values()))
    best, ends, previous = (inf, inf), [], None
    for (value, label), count in sorted(counts.items(), key=lambda item: item[0][0]):
        if passed and value != previous:
            doubt = bits[passed] + bits[size - passed] - order
            rank = abs(size - 2 * passed) if halve else doubt + 1e-7
            if rank < best[0]:
                best, ends = (rank - 1e-7, doubt), [(previous,), (value,)]
        old = below[label]
        above = totals[label] - old
        order += bits[old + count] - bits[old] + bits[above - count] - bits[above]
        below[label], passed, previous = old + count, passed + count, value
    return best[1], ends


class _Bits(dict[int, float]):
    def __missing__(self, count: int) -> float:
        self[count] = count * log2(count or 1)
        return self[count]


_BITS = _Bits()
