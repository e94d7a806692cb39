# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Growable arrays of machine numbers, and a heap: a graph in these costs no object per edge.

`data` is longer than `size` and moves as it grows, so index it afresh and never keep it.
"""

from array import array
from typing import Any


class Ints:
    """A list of 32-bit integers, which starts as `size` copies of `fill`."""

    def __init__(self, size: int = 0, fill: int = 0) -> None:
        self._store = array("i", [fill]) * (size + 16)
        self.data: Any = self._store
        self.size = size
        self._room = size + 16

    def push(self, value: int) -> int:
        if self.size == self._room:
            self._grow()
        self.data[self.size] = value
        self.size += 1
        return 0

    def pop(self) -> int:
        self.size -= 1
        value: int = self.data[self.size]
        return value

    def pad(self, size: int, fill: int) -> int:
        """Lengthen the list to `size`."""
        while self.size < size:
            self.push(fill)
        return 0

    def _grow(self) -> int:
        self.data = None  # an array cannot be resized while it is viewed
        self._store.frombytes(bytes(4 * _more(self._room)))
        self.data, self._room = self._store, len(self._store)
        return 0


class Reals:
    """A list of floats, which starts as `size` copies of `fill`."""

    def __init__(self, size: int = 0, fill: float = 0.0) -> None:
        self._store = array("d", [fill]) * (size + 16)
        self.data: Any = self._store
        self.size = size
        self._room = size + 16

    def push(self, value: float) -> int:
        if self.size == self._room:
            self._grow()
        self.data[self.size] = value
        self.size += 1
        return 0

    def pad(self, size: int, fill: float) -> int:
        """Lengthen the list to `size`."""
        while self.size < size:
            self.push(fill)
        return 0

    def _grow(self) -> int:
        self.data = None
        self._store.frombytes(bytes(8 * _more(self._room)))
        self.data, self._room = self._store, len(self._store)
        return 0


def _more(room: int) -> int:
    # Small steps when large: the allocator then remaps pages, and copies nothing.
    return min(room, 1 << 16)


class Heap:
    """Integers by least key. Equal keys go by least integer, so the order is reproducible."""

    def __init__(self) -> None:
        self._keys = Reals()
        self._items = Ints()
        self.size = 0

    def least(self) -> float:
        key: float = self._keys.data[0]
        return key

    def push(self, key: float, item: int) -> int:
        if self.size == self._items.size:
            self._keys.push(key)
            self._items.push(item)
        hole = self.size
        self.size += 1
        while hole > 0 and not self._precedes((hole - 1) >> 1, key, item):
            hole = self._fill(hole, (hole - 1) >> 1)
        self._keys.data[hole] = key
        self._items.data[hole] = item
        return 0

    def pop(self) -> int:
        first: int = self._items.data[0]
        self.size -= 1
        key = self._keys.data[self.size]
        item = self._items.data[self.size]
        hole = 0
        while 2 * hole + 1 < self.size:
            child = 2 * hole + 1
            if child + 1 < self.size and self._precedes(
                child + 1, self._keys.data[child], self._items.data[child]
            ):
                child += 1
            if not self._precedes(child, key, item):
                break
            hole = self._fill(hole, child)
        self._keys.data[hole] = key
        self._items.data[hole] = item
        return first

    def _precedes(self, place: int, key: float, item: int) -> bool:
        own: float = self._keys.data[place]
        return own < key or (own == key and self._items.data[place] < item)

    def _fill(self, hole: int, place: int) -> int:
        self._keys.data[hole] = self._keys.data[place]
        self._items.data[hole] = self._items.data[place]
        return place
