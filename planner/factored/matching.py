# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Finding a stored partial state that a state satisfies."""

from array import array
from collections.abc import Iterable

RETIRED = -1


class ConditionIndex:
    """Numbered conjunctions of literals.

    Each remembers the literal that last failed it. States come in runs of near neighbours, so
    that one literal usually rejects the condition again.
    """

    def __init__(self) -> None:
        self.size = 0
        self.literals = array("i", [0]) * 64
        self.start = array("i", [0]) * 64
        self.watched = array("i", [0]) * 64

    def add(self, condition: Iterable[int]) -> int:
        number, end = self.size, self.start[self.size]
        if number + 2 > len(self.start):
            self.start, self.watched = _doubled(self.start), _doubled(self.watched)
        self.watched[number] = 0
        for literal in condition:
            if end == len(self.literals):
                self.literals = _doubled(self.literals)
            self.literals[end] = literal
            self.watched[number] = literal + 1  # 0 is for the condition that always holds
            end += 1
        self.start[number + 1] = end
        self.size += 1
        return number

    def retire(self, number: int) -> None:
        """The condition matches nothing from now on."""
        self.watched[number] = RETIRED
        while self.size and self.watched[self.size - 1] == RETIRED:
            self.size -= 1

    def first_match(self, state: bytes) -> int:
        """The lowest number whose condition holds, or -1."""
        bits = state
        for number in range(self.size):
            watched = self.watched[number]
            if watched == RETIRED or (watched and not _holds(bits, watched - 1)):
                continue
            for place in range(self.start[number], self.start[number + 1]):
                if not _holds(bits, self.literals[place]):
                    self.watched[number] = self.literals[place] + 1
                    break
            else:
                return number
        return -1


def _holds(bits: bytes, literal: int) -> bool:
    return (bits[literal >> 4] >> ((literal >> 1) & 7)) & 1 != literal & 1


def any_holds(state: bytes, clause: Iterable[int]) -> bool:
    bits = state
    for literal in clause:  # noqa: SIM110 (a generator would not compile to a C loop)
        if _holds(bits, literal):
            return True
    return False


def _doubled(values: "array[int]") -> "array[int]":
    larger = array("i", bytes(values))
    return larger + larger
