# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Growable arrays of machine numbers, and a heap: a graph in these costs no object per edge."""

from array import array
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from math import inf
from typing import Any, TypeAlias

NONE = -1  # in place of the number of a node, an action or an edge
_FIRST_ROOM = 64

IntColumn: TypeAlias = "array[int]"
RealColumn: TypeAlias = "array[float]"


class Columns:
    """Arrays of one length, each a public attribute of its owner and named by a keyword.

    The keyword's value fills the array, and makes it one of ints or of floats. Compiled,
    `owner.name[i]` is a single load. An array moves as it grows, so never keep one in a variable.
    """

    def __init__(self, owner: object, **fills: float) -> None:
        self._fills, self.room = fills, _FIRST_ROOM
        self._arrays: dict[str, array[Any]] = {}
        for name, fill in fills.items():
            self._arrays[name] = values = _filled(_FIRST_ROOM, fill)
            setattr(owner, name, values)

    def fit(self, owner: object, size: int) -> None:
        """Make each array at least this long."""
        if size > self.room:
            self._grow(owner, size)

    def _grow(self, owner: object, size: int) -> None:
        room = _more(self.room, size)
        for name, values in self._arrays.items():
            fill = self._fills[name]
            try:
                setattr(owner, name, _filled(1, fill))  # an array cannot grow while it is viewed
                values.extend(_filled(room - len(values), fill))
            finally:
                setattr(owner, name, values)
        self.room = room


def _more(room: int, size: int) -> int:
    # Small steps when large: the allocator then remaps pages, and copies nothing.
    return max(size, room + min(3 * room, 1 << 16))


def _filled(size: int, fill: float) -> "array[Any]":
    return array("d" if isinstance(fill, float) else "i", [fill]) * size


def ints(size: int, fill: int) -> IntColumn:
    """An array that does not grow."""
    return array("i", [fill]) * (size + 1)


def reals(size: int, fill: float) -> RealColumn:
    return array("d", [fill]) * (size + 1)


class Ints:
    """A list of 32-bit integers that serves as a stack (`pop`) or as a queue (`take`)."""

    items: IntColumn

    def __init__(self) -> None:
        self._columns: Columns | None = None  # many lists stay empty
        self.size = self._taken = self._room = 0

    def push(self, value: int) -> None:
        if self.size == self._room:
            self._grow()
        self.items[self.size] = value
        self.size += 1

    def _grow(self) -> None:
        if self._columns is None:
            self._columns = Columns(self, items=0)
        self._columns.fit(self, self.size + 1)
        self._room = self._columns.room

    def pop(self) -> int:
        self.size -= 1
        return self.items[self.size]

    def has_next(self) -> bool:
        return self._taken < self.size

    def take(self) -> int:
        """The oldest item not yet taken. It stays in the list."""
        self._taken += 1
        return self.items[self._taken - 1]

    def clear(self) -> None:
        self.size = self._taken = 0

    def in_order(self, as_stack: bool) -> Iterator[int]:
        """What `pop`, or else `take`, would give from now on."""
        places = range(self._taken, self.size)
        for place in reversed(places) if as_stack else places:
            yield self.items[place]


def places_in_order(size: int, entry: Callable[[int], Any]) -> Iterator[int]:
    """The places of a binary heap, from 0, by least entry. It reads no more than it must."""
    ahead = [(entry(0), 0)] if size else []
    while ahead:
        place = heappop(ahead)[1]
        yield place
        for child in range(2 * place + 1, min(2 * place + 3, size)):
            heappush(ahead, (entry(child), child))


class Heap:
    """Integers from 0, by least key. With `fair_ties`, equal keys go by least integer.

    Each is held once, so pushing it again changes its key.
    """

    keys: RealColumn  # by place, from 1
    items: IntColumn
    places: IntColumn  # by item; 0 while it is not held

    def __init__(self, fair_ties: bool = True) -> None:
        self._by_place = Columns(self, keys=0.0, items=0)
        self._by_item = Columns(self, places=0)
        self._fair_ties = fair_ties
        self.size = 0

    def least(self) -> float:
        return self.keys[1]

    def key_of(self, item: int) -> float:
        held = item < self._by_item.room and self.places[item]
        return self.keys[self.places[item]] if held else inf

    def reserve(self, count: int) -> None:
        """Make room for the items below `count`, so that `lower` may be used."""
        self._by_place.fit(self, count + 1)
        self._by_item.fit(self, count)

    def push(self, key: float, item: int) -> None:
        self._by_place.fit(self, self.size + 2)
        self._by_item.fit(self, item + 1)
        if self.places[item] and key > self.keys[self.places[item]]:
            self._sink(self.places[item], key, item)
        else:
            self.lower(key, item)

    def lower(self, key: float, item: int) -> None:
        """Add an item for which there is room, or give it a key that is no greater."""
        place = self.places[item]
        if not place:
            self.size += 1
            place = self.size
        while place > 1 and self._precedes(key, item, place >> 1):
            self._put(place, self.keys[place >> 1], self.items[place >> 1])
            place >>= 1
        self._put(place, key, item)

    def pop(self) -> int:
        first = self.items[1]
        self.size -= 1
        self._sink(1, self.keys[self.size + 1], self.items[self.size + 1])
        self.places[first] = 0
        return first

    def clear(self) -> None:
        while self.size:
            self.places[self.items[self.size]] = 0
            self.size -= 1

    def in_order(self) -> Iterator[int]:
        """What `pop` would give from now on, if ties are fair."""
        for place in places_in_order(self.size, self._entry):
            yield self.items[place + 1]

    def _entry(self, place: int) -> tuple[float, int]:
        return self.keys[place + 1], self.items[place + 1]

    def _sink(self, place: int, key: float, item: int) -> None:
        while 2 * place <= self.size:
            child = 2 * place
            if child < self.size:
                right, left = self.keys[child + 1], self.keys[child]
                if self._fair_ties and right == left:
                    child += self.items[child + 1] < self.items[child]
                else:
                    child += right < left  # a sum, since a branch here cannot be predicted
            least = self.keys[child]
            if least >= key and (least > key or not self._fair_ties or self.items[child] > item):
                break
            self._put(place, least, self.items[child])
            place = child
        self._put(place, key, item)

    def _precedes(self, key: float, item: int, place: int) -> bool:
        other = self.keys[place]
        return key < other or (self._fair_ties and key == other and item < self.items[place])

    def _put(self, place: int, key: float, item: int) -> None:
        self.keys[place], self.items[place], self.places[item] = key, item, place
