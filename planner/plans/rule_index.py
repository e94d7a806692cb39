# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Finds the first rule that matches a state without trying the rules in turn."""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import chain


class RuleIndex:
    """A trie of the conditions, laid out in preorder so that a search is one forward scan.

    Node `n` tests `_literal[n]`. Its subtree ends before `_end[n]`, and holds no rule that comes
    before `_least[n]`. `_rule[n]` is the first rule whose whole condition is the path to it.
    """

    def __init__(self, conditions: Sequence[Sequence[int]]) -> None:
        uses = Counter(chain.from_iterable(conditions))
        if min(uses, default=0) < 0:
            raise ValueError("a literal is never negative")
        # Most facts are false, so positive literals prune best; common ones give shared prefixes.
        literals = sorted(uses, key=lambda literal: (literal & 1, -uses[literal], literal))
        rank = {literal: place for place, literal in enumerate(literals)}
        paths = [sorted(map(rank.__getitem__, condition)) for condition in conditions]
        self._count = len(paths)
        self._width = max(uses, default=-1) // 16 + 1
        self._unconditional = paths.index([]) if [] in paths else len(paths)
        nodes = array("i", [0]) * (uses.total() + 1)
        self._literal, self._end, self._least, self._rule = nodes, nodes[:], nodes[:], nodes[:]
        self._size = 0
        self._insert(paths, literals, array("i", [0]) * (max(map(len, paths), default=0) + 1))

    def _insert(self, paths: list[list[int]], literals: list[int], trail: "array[int]") -> None:
        previous: list[int] = []
        for number in sorted(range(len(paths)), key=paths.__getitem__):
            path = paths[number]
            shared = 0
            while shared < len(previous) and path[shared] == previous[shared]:
                shared += 1
            for depth in range(shared, len(path)):
                trail[depth] = self._size
                self._literal[self._size] = literals[path[depth]]
                self._least[self._size] = self._rule[self._size] = self._count
                self._size += 1
            for depth in range(len(path)):
                node = trail[depth]
                self._end[node] = self._size
                self._least[node] = min(self._least[node], number)
                if depth == len(path) - 1:
                    self._rule[node] = min(self._rule[node], number)
            previous = path

    def first_match(self, state: bytes) -> int:
        """The number of the first rule whose literals all hold, or -1."""
        if len(state) < self._width:
            return -1
        bits = state
        best, node = self._unconditional, 0
        while node < self._size:
            literal = self._literal[node]
            value = (bits[literal >> 4] >> ((literal >> 1) & 7)) & 1
            if value == literal & 1 or self._least[node] >= best:
                node = self._end[node]
            else:
                best = min(best, self._rule[node])
                node += 1
        return best if best < self._count else -1
