# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Novelty: whether a state shows a fact, or a pair of facts, that its peers have not.

Following only novel states crosses a plateau of the heuristic in polynomial time, where greedy
search would fill it (Lipovetzky and Geffner, "Best-First Width Search", 2017).
"""

from planner.support.vectors import Ints

PAIR_BYTES = 1 << 21  # pairs are hashed: a clash only makes a state wait in another queue


class Novelty:
    """What the states of each estimate have shown: facts, and at a `width` of 2, pairs too."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.facts_seen: dict[float, bytearray] = {}
        self.pairs_seen = bytearray(PAIR_BYTES if width == 2 else 1)
        self.facts = Ints()

    def clear(self) -> None:
        self.facts_seen.clear()
        self.pairs_seen = bytearray(len(self.pairs_seen))

    def admits(self, state: bytes, parent: bytes, estimate: float) -> bool:
        """Whether a fact that the parent lacked is novel. The parent may be empty."""
        if self.width == 2:
            return self._has_new_pair(state, parent, int(estimate % 65536))
        seen = self.facts_seen.get(estimate)
        if seen is None:
            seen = self.facts_seen[estimate] = bytearray(len(state))
        novel = False
        for place in range(min(len(state), len(seen))):
            fresh = _gained(state, parent, place) & ~seen[place]
            if fresh:
                seen[place] |= fresh
                novel = True
        return novel

    def _has_new_pair(self, state: bytes, parent: bytes, group: int) -> bool:
        facts, novel = self.facts, False
        facts.clear()
        for place in range(len(state)):
            for bit in range(8 if state[place] else 0):
                if state[place] >> bit & 1:
                    facts.push(8 * place + bit)
        while facts.has_next():
            fact = facts.take()
            if _gained(state, parent, fact >> 3) >> (fact & 7) & 1:
                for other in range(facts.size):
                    partner = facts.items[other]
                    novel |= self._mark(group, min(fact, partner), max(fact, partner))
        return novel

    def _mark(self, group: int, first: int, second: int) -> bool:
        code = (group * 7368787 + first * 15485863 + second) & (8 * PAIR_BYTES - 1)
        if self.pairs_seen[code >> 3] >> (code & 7) & 1:
            return False
        self.pairs_seen[code >> 3] |= 1 << (code & 7)
        return True


def _gained(state: bytes, parent: bytes, place: int) -> int:
    return state[place] & ~parent[place] if place < len(parent) else state[place]
