# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""A smaller task with the same values: without useless actions, and without facts that are spent.

A *supply* is a literal that plans may need, that nothing achieves, and whose negation they never
need: a spare tyre by the road, or an exploit not yet tried. Once no action that can still matter
reads it, it is forgotten, and states that differ only in forgotten supplies become one.

What is forgotten depends on the other facts alone, so each real state has one reduced state, and
two reduced states differ in a fact that both remember.
"""

from math import inf

from planner.factored.ground import GroundAction, GroundTask, literals_of
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.relaxation.relevance import Relevance, results_of
from planner.factored.transitions import ActionIndex, Transitions
from planner.support.errors import UsageError
from planner.support.limits import Limits

MOST_REMEMBERED = 500_000  # analyses; they are made again if need be


class Reduction:
    def __init__(self, ground: GroundTask, limits: Limits) -> None:
        self._relevance = Relevance(ground, limits)
        relevant, self._useful = self._relevance.find()
        self._transitions, self._index = Transitions(ground), ActionIndex(ground, limits)
        self._size = self._transitions.size
        read = [fact for fact in range(len(ground.facts)) if any(relevant[2 * fact : 2 * fact + 2])]
        read += range(8 * ground.fact_bytes, 8 * self._size)  # no number is forgotten
        self._read, self._fact_bytes = _mask(read, self._size), ground.fact_bytes
        self._scratch = bytearray(self._size)
        start = self.actions(self._transitions.pack(ground.initial, ground.initial_numbers))
        self._final = _final(ground, relevant, self._useful)
        self._supplies = _supplies(ground, relevant, self._useful, start, set(self._final))
        facts = {literal >> 1 for literal in self._supplies}
        self._others = _mask([fact for fact in read if fact not in facts], self._size)
        self._stocked = _mask([x >> 1 for x in self._supplies if not x & 1], self._size)
        self._spent = _mask([x >> 1 for x in self._supplies if x & 1], self._size)
        self._remembered: dict[bytes, bytes] = {}
        if self._supplies:
            graph = RelaxedGraph(ground, relevant, self._useful, limits)
            self._exploration = Exploration(graph, [0.0] * len(ground.actions), False)
            self._possible = bytearray(len(ground.actions))

    def actions(self, state: bytes) -> list[GroundAction]:
        useful = []
        for action in self._index.applicable(state):
            if self._useful[action.index]:
                useful.append(action)
        return useful

    def odds(self, state: bytes, action: GroundAction) -> list[tuple[bytes, float, float]]:
        """As `Transitions.odds`, but a state may come more than once."""
        found = []
        for outcome in action.outcomes:
            cost = self._transitions.mean_step_cost(state, outcome)
            chance = self._transitions.chance(state, outcome)
            after = self._transitions.apply(state, outcome)
            found.append((state if after == state else self.reduced(after), chance, cost))
        return found

    def reduced(self, state: bytes) -> bytes:
        return self._blend(state, self.remembered(state), self._spent)

    def remembered(self, state: bytes) -> bytes:
        """The facts that still matter in this state, as a state."""
        if not self._supplies:
            return self._read
        stocked = self._blend(state, self._others, self._stocked)
        key = stocked[: self._fact_bytes]  # the analysis reads comparisons, and no numbers
        facts = self._remembered.get(key)
        if facts is None:
            if len(self._remembered) >= MOST_REMEMBERED:
                self._remembered.clear()
            facts = self._remembered[key] = self._analyse(stocked)
        return facts

    def _analyse(self, stocked: bytes) -> bytes:
        """Go forward as if every supply were there, and then back from the goal."""
        exploration, facts = self._exploration, bytearray(self._others)
        exploration.explore_all(stocked)
        for number in range(len(self._possible)):
            self._possible[number] = exploration.missing[number] == 0
        settled = []
        for literal in self._final:
            if (stocked[literal >> 4] >> ((literal >> 1) & 7)) & 1 != literal & 1:
                settled.append(literal)
        if exploration.cost_of(exploration.graph.goal) < inf:
            needed, _ = self._relevance.find(self._possible, settled)
            for literal in self._supplies:
                if needed[literal]:
                    facts[literal >> 4] |= 1 << ((literal >> 1) & 7)
        return bytes(facts)

    def _blend(self, state: bytes, kept: bytes, filling: bytes) -> bytes:
        """The state's bits where `kept` has one, and elsewhere those of `filling`."""
        if len(state) != self._size:
            raise UsageError("this is not a state of the task")
        bits = self._scratch
        for place in range(self._size):
            bits[place] = state[place] & kept[place] | filling[place] & ~kept[place]
        return bytes(bits[: self._size])


def _mask(facts: list[int], size: int) -> bytes:
    bits = bytearray(size)
    for fact in facts:
        bits[fact >> 3] |= 1 << (fact & 7)
    return bytes(bits)


def _achieved(ground: GroundTask, useful: bytearray) -> set[int]:
    achieved: set[int] = set()
    for action in ground.actions:
        for outcome in action.outcomes if useful[action.index] else ():
            for change in outcome.changes():
                achieved.update(literals_of(change))
    return achieved


def _supplies(
    ground: GroundTask,
    relevant: bytearray,
    useful: bytearray,
    start: list[GroundAction],
    final: set[int],
) -> list[int]:
    left_out = _achieved(ground, useful)
    for action in start:
        # Such as where the agent starts: were that always in stock, nothing would be out of reach.
        for outcome in action.outcomes:
            if not final.issuperset([x for x in results_of(outcome) if relevant[x]]):
                left_out.update(action.precondition)
    for axiom in ground.axioms:
        parts = axiom.comparison.expression.literals() if axiom.comparison else axiom.body
        left_out.update(parts, [part ^ 1 for part in parts])
    basic = list(range(2 * ground.basic_count))
    return [x for x in basic if relevant[x] and not relevant[x ^ 1] and x not in left_out]


def _final(ground: GroundTask, relevant: bytearray, useful: bytearray) -> list[int]:
    """The literals that hold for good once they are achieved."""
    achieved = _achieved(ground, useful)
    return [x for x in sorted(achieved) if relevant[x] and x ^ 1 not in achieved]
