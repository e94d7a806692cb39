# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""The transposition table: bounds and a best move for each position, in bounded memory.

Bounds that rest on an estimate are used only at the depth they were found at, and proved ones at
that depth or more. So the table never changes the value of a search to a given depth.
"""

import mmap
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from planner.search.alphabeta import Frame, Score
from planner.support.process import allow_interrupt

# An entry is 48 bytes, seen as six 64-bit words or reals, or as twelve 32-bit integers.
_WORDS, _INTS = 6, 12
_CODE, _LOWER, _UPPER = 0, 1, 2
_LOWER_MATE, _UPPER_MATE, _DEPTH, _MOVE, _FLAGS, _EFFORT = 6, 7, 8, 9, 10, 11
_LOWER_PROVED, _UPPER_PROVED, _ARCHIVED = 1, 2, 4

_FIRST_SIZE = 256
_ALL_BITS = 2**64 - 1
_SPREAD = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio
_LATEST = -1  # in place of a depth: the position's most recent entry


def _zeros(size: int) -> bytearray | mmap.mmap:
    """A block of zeros. A large one is cleared lazily, and asks for huge pages."""
    if size < 2**21:
        return bytearray(size)
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    with suppress(AttributeError, OSError):  # only Linux has them
        memory.madvise(mmap.MADV_HUGEPAGE)
    return memory


class Slots:
    """The raw memory. A slot is empty while its effort is 0."""

    def __init__(self, size: int, keyed: bool) -> None:
        memory = memoryview(_zeros(size * _WORDS * 8))
        self.words = memory.cast("Q")
        self.reals = memory.cast("d")
        self.ints = memory.cast("i")
        self.keys: Any = [None] * size if keyed else None
        self.size = size
        self.used = 0
        # Where nodes cost no Python calls, cache misses cost more than a few lost entries.
        self.crowded = size // 3 if keyed else size * 4 // 5
        self.shift = 65 - size.bit_length()

    def home(self, code: int, depth: int) -> int:
        """The first of the two slots where this entry may live."""
        mixed = (((code ^ (code >> 29)) + depth + 1) * _SPREAD) & _ALL_BITS
        mixed = ((mixed ^ (mixed >> 32)) * _SPREAD) & _ALL_BITS
        return (mixed >> self.shift) & (self.size - 2)

    def effort(self, slot: int) -> int:
        return self.ints[slot * _INTS + _EFFORT]

    def depth(self, slot: int) -> int:
        return self.ints[slot * _INTS + _DEPTH]

    def move(self, slot: int) -> int:
        return self.ints[slot * _INTS + _MOVE]

    def has(self, slot: int, flag: int) -> bool:
        return self.ints[slot * _INTS + _FLAGS] & flag != 0

    def archived_depth(self, slot: int) -> int:
        return self.depth(slot) if self.has(slot, _ARCHIVED) else _LATEST

    def find(self, code: int, key: Hashable, depth: int) -> int:
        home = self.home(code, depth)
        for slot in range(home, home + 2):
            if (
                self.words[slot * _WORDS + _CODE] == code
                and self.effort(slot)
                and self.archived_depth(slot) == depth
                and (self.keys is None or self.keys[slot] is key or self.keys[slot] == key)
            ):
                return slot
        return -1

    def claim(self, code: int, key: Hashable, depth: int) -> int:
        """A slot for a new entry: of the two, the one that took less work to fill."""
        slot = self.home(code, depth)
        if self.effort(slot + 1) < self.effort(slot):
            slot += 1
        if not self.effort(slot):
            self.used += 1
        self.words[slot * _WORDS + _CODE] = code
        self.ints[slot * _INTS + _MOVE] = -1
        if self.keys is not None:
            self.keys[slot] = key
        return slot

    def adopt(self, source: "Slots", slot: int, depth: int) -> None:
        """Copy in an entry, as the latest for its position or as archived under its depth."""
        code = source.words[slot * _WORDS + _CODE]
        key = None if source.keys is None else source.keys[slot]
        target = self.find(code, key, depth)
        if target < 0:
            target = self.claim(code, key, depth)
        for word in range(_WORDS):
            self.words[target * _WORDS + word] = source.words[slot * _WORDS + word]
        if depth != _LATEST:
            self.ints[target * _INTS + _FLAGS] |= _ARCHIVED


class Table:
    """The transposition table. It starts tiny, for short searches, and grows to `capacity`.

    When a position is stored at a new depth, its old entry is archived under the old depth: in a
    game with cycles, the same position is needed at many depths.
    """

    def __init__(self, capacity: int, keyed: bool) -> None:
        self.begin(capacity, None)
        self._slots = Slots(min(_FIRST_SIZE, self._capacity), keyed)
        self._score = Score()
        self.move = -1  # from the last `load`: the stored best move
        self.searched_before = False  # and whether an entry had that very depth

    def begin(self, capacity: int, stop: Any) -> None:
        """Get ready for the next decision. A table that is already larger stays so."""
        self._capacity, self._stop = 1 << (max(capacity, 2).bit_length() - 1), stop

    def free_some(self) -> bool:
        """Let go of some keys, and say whether more are left. The table is then of no use."""
        keys = self._slots.keys
        if keys:
            del keys[max(len(keys) - 4096, 0) :]
        return bool(keys)

    def load(self, code: int, key: Hashable, depth: int, frame: Frame) -> None:
        """Tighten the frame's bounds with whatever is known at this depth."""
        slots = self._slots
        self.move, self.searched_before = -1, False
        slot = slots.find(code, key, _LATEST)
        if slot < 0:
            return
        self.move = slots.move(slot)
        self._apply(slot, depth, frame)
        if not self.searched_before:
            slot = slots.find(code, key, depth)
            if slot >= 0:
                self._apply(slot, depth, frame)

    def _apply(self, slot: int, depth: int, frame: Frame) -> None:
        slots, score, at = self._slots, self._score, slot * _INTS
        if slots.depth(slot) > depth:
            return
        self.searched_before = slots.depth(slot) == depth
        proved = slots.has(slot, _LOWER_PROVED)
        if proved or self.searched_before:
            mate = _sooner(slots.ints[at + _LOWER_MATE], -frame.ply)
            score.set(slots.reals[slot * _WORDS + _LOWER], mate, proved)
            frame.at_least(score)
        proved = slots.has(slot, _UPPER_PROVED)
        if proved or self.searched_before:
            mate = _sooner(slots.ints[at + _UPPER_MATE], -frame.ply)
            score.set(slots.reals[slot * _WORDS + _UPPER], mate, proved)
            frame.at_most(score)

    def store(
        self, code: int, key: Hashable, depth: int, frame: Frame, move: int, effort: int
    ) -> None:
        """Keep the frame's bounds. A move of -1 keeps the stored one; `effort` is 1 or more."""
        if self._slots.used > self._slots.crowded and self._slots.size < self._capacity:
            self._grow()
        slots = self._slots
        slot = slots.find(code, key, _LATEST)
        if slot >= 0:
            effort = max(effort, slots.effort(slot))
            if move < 0:
                move = slots.move(slot)
            if slots.depth(slot) != depth:
                slots.adopt(slots, slot, slots.depth(slot))
                slot = slots.find(code, key, _LATEST)
        if slot < 0:
            slot = slots.claim(code, key, _LATEST)
        at = slot * _INTS
        slots.reals[slot * _WORDS + _LOWER] = frame.lower.value
        slots.reals[slot * _WORDS + _UPPER] = frame.upper.value
        slots.ints[at + _LOWER_MATE] = _sooner(frame.lower.mate, frame.ply)
        slots.ints[at + _UPPER_MATE] = _sooner(frame.upper.mate, frame.ply)
        slots.ints[at + _DEPTH] = depth
        slots.ints[at + _MOVE] = move
        slots.ints[at + _FLAGS] = (
            frame.lower.proved * _LOWER_PROVED + frame.upper.proved * _UPPER_PROVED
        )
        slots.ints[at + _EFFORT] = effort

    def _grow(self) -> None:
        old = self._slots
        new = Slots(min(4 * old.size, self._capacity), old.keys is not None)
        for slot in range(old.size):
            if slot & 8191 == 8191:
                allow_interrupt()
                if self._stop is not None and self._stop.is_set():
                    self._capacity = old.size
                    return
            if old.effort(slot):
                new.adopt(old, slot, old.archived_depth(slot))
        self._slots = new


def _sooner(mate: int, plies: int) -> int:
    """The mate score, so many plies nearer the end. The table counts from the position itself."""
    if mate == 0:
        return 0
    return mate + plies if mate > 0 else mate - plies
