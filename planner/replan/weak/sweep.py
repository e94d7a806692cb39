# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""A search for tasks with numbers that needs no relaxed plan, and so sees far more states.

Queues take turns. One goes by the distance to the goal. The others go by rarity: how few states
have shown a value that this one has just taken on (Rosa and Lipovetzky, "Count-based Novelty
Exploration in Classical Planning", 2024). It is incomplete, and proves nothing.
"""

from planner.factored.relaxation.distance import Distance
from planner.replan.space import Choice, WeakStep
from planner.replan.tuning import SWEEP_BYTES
from planner.replan.weak.search import WeakSearch
from planner.support.vectors import Heap, Ints, ints

LOW = (1 << 31) - 1  # products of two such fit in a word
SLOTS = 1 << 20  # values are hashed: a clash only makes a state wait longer
NEAREST, RARE_AS_NEAR, RARE, RARE_PAIR = 0, 1, 2, 3


class Sweep:
    """An eager search with the start, the ends and the allowed steps of a `WeakSearch`."""

    def __init__(self, search: WeakSearch, distance: Distance) -> None:
        self.search = search
        self.space = self.search.space
        space, self.transitions = self.space, self.space.task.transitions
        self.distance = distance
        fields, flags = self.transitions.layout.fields, space.relevant
        read = [
            flags[len(flags) - 1 - 2 * n] or flags[len(flags) - 2 - 2 * n]
            for n in range(len(fields))
        ]
        self.fields = [fields[n] for n in range(len(fields)) if read[n]]
        self.unread = [fields[n] for n in range(len(fields)) if not read[n]]
        self.fact_bytes = (space.ground.basic_count + 7) >> 3
        self.width = self.fact_bytes + len(self.fields)
        self.values, self.before = ints(self.width, 0), ints(self.width, 0)
        self.counts, self.pairs = ints(SLOTS, 0), ints(SLOTS, 0)
        self.queues = [Heap(), Heap(), Heap(), Heap()]
        self.states, self.parents, self.expanded = [search.start], Ints(), bytearray(1)
        self.choices: list[Choice | None] = [None]
        self.seen = {self._key(search.start)}
        self.parents.push(-1)
        self.queues[NEAREST].push(0.0, 0)
        self.room = SWEEP_BYTES // (250 + 2 * len(search.start))
        self.turn = 0

    def run(self, budget: float) -> list[WeakStep] | None:
        """Go on until a weak plan is found, or `budget` states have been seen."""
        nearest = self.queues[NEAREST]
        while nearest.size and len(self.states) < min(budget, self.room):
            self.turn = (self.turn + 1) % len(self.queues)
            queue = self.queues[self.turn]
            while queue.size:
                node = queue.pop()
                if not self.expanded[node]:
                    self.expanded[node] = 1
                    if self._visit(node):
                        return self._plan(node)
                    break
        return None

    def _visit(self, node: int) -> bool:
        """Whether the plan may end here. If it may not, the successors are queued."""
        search, state, known = self.search, self.states[node], len(self.states)
        if node:
            if not search._allowed(self.states[self.parents.items[node]], self.choices[node][0]):  # type: ignore[index]
                self.seen.discard(self._key(state))  # another step may lead there
                return False
            if search._arrives(state):
                return True
        self._read(state)
        self.before[:] = self.values
        for action in search.task.actions(state):
            outcomes = action.outcomes
            if search.useful[action.index] and (search.retries or len(outcomes) == 1):
                for number in range(len(outcomes)):
                    outcome = outcomes[number]
                    if (
                        outcome.assignments
                        or outcome.adds
                        or outcome.deletes
                        or outcome.conditional
                    ):
                        self._add(self.transitions.apply(state, outcome), node, action, number)
        self.space.limits.check(1, len(self.states) - known)
        return False

    def _add(self, state: bytes, parent: int, action: object, outcome: int) -> None:
        key = self._key(state)
        if key in self.seen:
            return
        self.seen.add(key)
        estimate = self.distance.estimate(state)
        if estimate > 1e299:
            return
        node = len(self.states)
        self.states.append(state)
        self.parents.push(parent)
        self.choices.append(self.space.choices_of(action)[outcome])  # type: ignore[arg-type]
        self.expanded.append(0)
        self._read(state)
        nearness = estimate / (estimate + 1000.0)  # below 1, to break ties
        self._push(NEAREST, estimate, node)
        self._push(RARE_AS_NEAR, self._rarity(1 + int(min(estimate, 1e9))) + nearness, node)
        self._push(RARE, self._rarity(0) + nearness, node)
        if self._has_new_pair(int(min(estimate, 1e9))):
            self._push(RARE_PAIR, estimate, node)

    def _push(self, number: int, key: float, node: int) -> None:
        queue = self.queues[number]
        queue.push(key, node)

    def _key(self, state: bytes) -> bytes:
        """The state without the numbers that nothing reads, such as a clock that only runs."""
        if not self.unread:
            return state
        bits = bytearray(state)
        for field in self.unread:
            field.write(bits, field.low)
        return bytes(bits)

    def _read(self, state: bytes) -> None:
        """Put the slot of each byte of facts, and of each number's value, in `values`."""
        for place in range(self.fact_bytes):
            self.values[place] = _slot(place, state[place])
        for place in range(self.fact_bytes, self.width):
            field = self.fields[place - self.fact_bytes]
            self.values[place] = _slot(place, field.read(state))

    def _rarity(self, group: int) -> int:
        """Count the state's values, and give the least count that one had within this group."""
        least = 1 << 30
        for place in range(self.width):
            slot = _slot(self.values[place], group)
            least = min(least, self.counts[slot])
            self.counts[slot] += 1
        return least

    def _has_new_pair(self, group: int) -> bool:
        novel = False
        for place in range(self.width):
            if self.values[place] != self.before[place]:
                for other in range(self.width):
                    slot = _slot(self.values[place] + self.values[other], group)
                    novel |= not self.pairs[slot]
                    self.pairs[slot] = 1
        return novel

    def _plan(self, node: int) -> list[WeakStep]:
        steps = []
        while node:
            action, outcome = self.choices[node]  # type: ignore[misc]
            node = self.parents.items[node]
            steps.append((self.states[node], action, outcome))
        steps.reverse()
        return steps


def _slot(one: int, other: int) -> int:
    mixed = ((one & LOW) * 40503 + (other & LOW) * 1327217885 + 12345) & LOW
    mixed = (mixed ^ mixed >> 15) * 73244475 & LOW
    return (mixed ^ mixed >> 14) & (SLOTS - 1)
