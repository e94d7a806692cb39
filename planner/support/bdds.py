# cython: auto_pickle=False
"""Binary decision diagrams whose operations stop at a limit, and whose memory goes with them.

They are our own because no library for Python can stop an operation once it has begun. OxiDD and
the `dd` binding of CUDD also recurse on the C stack. OxiDD reserves all its memory at the start,
and aborts the process if it cannot; and `dd` has compiled wheels for Linux alone.

Here an operation works for a moment at a time, on a stack of its own. In between it lets go of the
lock and checks the limits, so Ctrl-C, other threads and callbacks all find the store in order.
"""

import os
from collections.abc import Callable, Iterable
from threading import RLock
from typing import Any, NoReturn
from weakref import ref

from planner.support.bdd_store import FALSE, MEET, RENAME, TRUE, Store
from planner.support.errors import LimitReached, UsageError
from planner.support.process import check_heeded, collect_if_due

_lock = RLock()
if hasattr(os, "register_at_fork"):  # a child must not inherit a store that is half changed
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class Bdd:
    """A set of assignments, with `&`, `|`, `-`, `~` and `<=`. Equal sets are one object."""

    __slots__ = ("__weakref__", "_edge", "_store")
    _edge: int
    _store: Store

    def __bool__(self) -> bool:
        return self._edge != FALSE

    def __invert__(self) -> "Bdd":
        with _lock:
            return _handle(self._store, self._edge ^ 1)

    def __and__(self, other: "Bdd") -> "Bdd":
        return self._apply(other, TRUE, None, 0)

    def __or__(self, other: "Bdd") -> "Bdd":
        return self._apply(other, TRUE, None, 0b111)

    def __sub__(self, other: "Bdd") -> "Bdd":
        return self._apply(other, TRUE, None, 0b010)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self) >> 4  # not the edge, which changes when the nodes are moved

    def __le__(self, other: "Bdd") -> bool:
        return self._apply(other, MEET, None, 0b010)._edge == FALSE

    def __reduce__(self) -> NoReturn:
        raise TypeError("a belief cannot be pickled or copied apart from its task")

    def meets(self, other: "Bdd") -> bool:
        """As `bool(self & other)`, but it makes no nodes."""
        return self._apply(other, MEET, None, 0)._edge != FALSE

    def equiv(self, other: "Bdd") -> "Bdd":
        return (self & other) | ~(self | other)

    def and_exists(self, other: "Bdd", cube: "Bdd") -> "Bdd":
        """The conjunction, with the variables of the cube quantified away."""
        return self._apply(other, TRUE, cube, 0)

    def renamed(self, cube: "Bdd") -> "Bdd":
        """With each variable v of the cube turned into v ^ 1, on which it must not depend."""
        return self._apply(cube, RENAME, None, 0)

    def top(self) -> int:
        """The first variable on which it depends; for a constant, one past the last."""
        with _lock:
            return self._store.variable(self._edge)

    def half(self, variable: int, value: bool) -> "Bdd":
        """What is left once the variable has this value. It must not be below `top`."""
        with _lock:
            return _handle(self._store, self._store.half(self._edge, variable, value))

    def node_count(self) -> int:
        with _lock:
            return self._store.node_count(self._edge)

    def implied(self) -> list[int]:
        """2v for each variable v that is true throughout a set with members; 2v + 1 if false."""
        with _lock:
            return self._store.implied(self._edge)

    def first(self) -> list[int]:
        """The true variables of the least member."""
        with _lock:
            return self._store.first(self._edge)

    def count(self) -> int:
        """The number of members, as assignments to all the variables."""
        with _lock:
            store, root = self._store, self._edge  # a store that is replaced can still be read
        counts, todo = store.counts, [root]
        while root not in counts:
            with _lock:
                edge, variable = todo[-1], store.variable(todo[-1])
                high, low = store.half(edge, variable, True), store.half(edge, variable, False)
                if high in counts and low in counts:
                    counts[todo.pop()] = (counts[high] + counts[low]) >> 1
                else:
                    todo.append(low if high in counts else high)
            check_heeded()
        return counts[root]

    def _apply(self, other: "Bdd", how: int, cube: "Bdd | None", negated: int) -> "Bdd":
        """See `Store.run`. The three bits of `negated` are for the result, `other` and `self`."""
        if other is None:  # compiled code would read through it
            raise TypeError("a diagram cannot be combined with None")
        waiting, size, edge = None, 0, -1
        try:
            with _lock:
                store = self._store
                if other._store is not store or (cube is not None and cube._store is not store):
                    raise UsageError("beliefs of different tasks cannot be combined")
                if store.size > store.crowded_at:
                    store = _collected(store)
                size, how = store.size, how if cube is None else cube._edge
                edge = store.run(0, self._edge ^ negated & 1, other._edge ^ negated >> 1 & 1, how)
                if edge >= 0:
                    return _handle(store, edge ^ negated >> 2)
                waiting = _calls(store)
                store.paused += 1
            while True:
                check_heeded()
                with _lock:
                    edge = _resumed(store, waiting)
                    if edge >= 0:
                        return _handle(store, edge ^ negated >> 2)
                    waiting = _calls(store)
        except MemoryError:
            raise LimitReached("memory") from None
        finally:
            if waiting is not None:
                with _lock:
                    store.paused -= 1
                    if edge < 0 and store.size > max(2 * size, store.crowded_at):
                        _collected(store)  # most of it is the work that was given up


def _calls(store: Store) -> list[int]:
    return [store.stack[place] for place in range(store.top + 3)]


def _resumed(store: Store, calls: list[int]) -> int:
    store.renew()
    top = len(calls) - 3
    for place in range(top):
        store.stack[place] = calls[place]
    return store.run(top, calls[top], calls[top + 1], calls[top + 2])


def _handle(store: Store, edge: int) -> Bdd:
    known = store.handles.get(edge)
    handle: Bdd | None = None if known is None else known()
    if handle is None:
        handle = Bdd.__new__(Bdd)
        handle._store, handle._edge = store, edge
        store.handles[edge] = ref(handle)
    return handle


def _variable(store: Store, number: int) -> Bdd:
    return _handle(store, store.node(number, TRUE, FALSE))


def _collected(store: Store) -> Store:
    """Move the diagrams that are still in use to a new store, unless an operation is under way."""
    if store.paused:
        return store
    held = [each for each in [known() for known in store.handles.values()] if each is not None]
    fresh, edges = store.copied([each._edge for each in held])
    fresh.handles = dict(zip(edges, map(ref, held), strict=True))
    names = ["_store"] * len(held) + ["_edge"] * len(held)
    # One call that runs no Python code, so that no signal finds only some of them moved.
    any(map(setattr, held * 2, names, [fresh] * len(held) + edges))
    return fresh


class Diagrams:
    """Variables, from the top of every diagram down. Only sets over the same ones can be mixed."""

    def __init__(self, count: int) -> None:
        collect_if_due()
        store = Store(count)
        self.true, self.false = _handle(store, TRUE), _handle(store, FALSE)
        self.variables = [_variable(store, number) for number in range(count)]

    def conjoined(self, parts: Iterable[Bdd]) -> Bdd:
        whole = self.true
        for part in lowest_first(parts):
            whole &= part
        return whole

    def one_of(self, parts: Iterable[Bdd]) -> Bdd:
        none, one = self.true, self.false
        for part in lowest_first(parts):
            none, one = none - part, (none & part) | (one - part)
        return one

    def where(self, formula: Any, literal: Callable[[int], Bdd]) -> Bdd:
        """A formula is a literal; or "and", "or", "oneof" or "not", with a tuple of formulas."""
        if isinstance(formula, int):
            return literal(formula)
        kind, parts = formula[0], [self.where(part, literal) for part in formula[1]]
        if kind == "oneof":
            return self.one_of(parts)
        if kind == "or":
            return ~self.conjoined([~part for part in parts])
        return self.conjoined(parts) if kind == "and" else ~parts[0]


def lowest_first(parts: Iterable[Bdd]) -> list[Bdd]:
    """In this order, each part of a conjunction adds only what is above the rest."""
    return sorted(parts, key=Bdd.top, reverse=True)
