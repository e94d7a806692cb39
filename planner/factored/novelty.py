# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Novelty: whether a state shows a fact, or a pair of facts, that its peers have not.

Following only novel states crosses a plateau of the heuristic in polynomial time, where greedy
search would fill it (Lipovetzky and Geffner, "Best-First Width Search", 2017).
"""

from array import array

SIZE = 1 << 21  # bytes. Entries are hashed: a clash only makes a state wait in another queue.


class Novelty:
    def __init__(self, fact_count: int, width: int) -> None:
        self.width = width
        self.seen = bytearray(SIZE)
        self.facts = array("i", [0]) * (fact_count + 8)

    def admits(self, state: bytes, parent: bytes, estimate: float) -> bool:
        """Whether a fact that the parent lacked is novel among states with this estimate."""
        group = int(estimate % 65536)
        bits, old, count, novel = state, parent, 0, False
        if self.width == 2:
            for place in range(len(state)):
                for bit in range(8 if bits[place] else 0):
                    if bits[place] >> bit & 1:
                        self.facts[count] = 8 * place + bit
                        count += 1
        for place in range(len(state)):
            gained = bits[place] & ~old[place]
            for bit in range(8 if gained else 0):
                if gained >> bit & 1:
                    fact = 8 * place + bit
                    novel |= self._mark(group, fact, fact)
                    for other in range(count):
                        partner = self.facts[other]
                        novel |= self._mark(group, min(fact, partner), max(fact, partner))
        return novel

    def _mark(self, group: int, first: int, second: int) -> bool:
        code = (group * 7368787 + first * 15485863 + second) & (8 * SIZE - 1)
        if self.seen[code >> 3] >> (code & 7) & 1:
            return False
        self.seen[code >> 3] |= 1 << (code & 7)
        return True
