# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""The distance to the goal: an estimate that reads the goal alone, and explores nothing.

It is the Manhattan distance of Chen and Thiébaux, "Novelty Heuristics, Multi-Queue Search, and
Portfolios for Numeric Planning" (2024), in steps of the greatest gain.
"""

from math import inf

from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.relaxation.repetitions import Repetitions

DEEPEST = 3  # derived facts within derived facts, to look into
VAST = 1e300


class Distance(Repetitions):
    """A false fact is one step away. It gives inf only if a gauge is short, and never rises."""

    def __init__(self, graph: RelaxedGraph) -> None:
        ground = graph.gauges.ground
        super().__init__(graph, [1.0] * len(ground.actions))
        self.goal, self.bodies = ground.goal, ground.bodies

    def estimate(self, state: bytes) -> float:
        self.state = state
        return self._of_all(self.goal, 0)

    def _of_all(self, literals: tuple[int, ...], depth: int) -> float:
        total = 0.0
        for literal in literals:
            if (self.state[literal >> 4] >> ((literal >> 1) & 7)) & 1 == literal & 1:
                total += self._of_false(literal, depth)
        return total

    def _of_false(self, literal: int, depth: int) -> float:
        gauge = self.gauge_of[literal]
        if gauge >= 0:
            gain, reading = self.most_gain[gauge], self.readings[gauge]
            if not gain:
                return inf
            missing = self.level[literal] - reading.of(self.state)
            return 0.5 + min(missing / gain if gain < VAST else missing, VAST)
        if literal & 1 or depth == DEEPEST or literal >> 1 not in self.bodies:
            return 1.0
        least = inf
        for body in self.bodies[literal >> 1]:
            least = min(least, self._of_all(body, depth + 1))
        return least
