# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Nogoods: why the delete relaxation cannot reach the goal from a state."""

from array import array
from math import inf

from planner.factored.relaxation.exploration import Exploration

UNREACHED, REACHED, FATAL = 0, 1, 2
ASSUMED = -2


class NogoodFinder:
    """Finds a clause that every state outside a relaxed dead end satisfies.

    Literals are granted one at a time, and taken back if the goal then comes within reach. What was
    taken back counts as the goal from then on, which keeps most attempts short.
    """

    def __init__(self, exploration: Exploration) -> None:
        self.exploration, self.graph = exploration, exploration.graph
        self.status = array("b", [0]) * self.graph.node_count
        self.trail = array("i", [0]) * self.graph.node_count
        self.size = 0

    def unreached(self, state: bytes) -> list[int]:
        """The literals of basic facts and comparisons that are beyond reach. Call `clause` next."""
        if self.exploration.explore(state, (self.graph.goal,)) < inf:
            raise AssertionError("the state is not a relaxed dead end")
        for node in range(self.graph.node_count):
            self.status[node] = REACHED if self.exploration.cost_of(node) < inf else UNREACHED
        self.status[self.graph.goal] = FATAL
        found = []
        for place in range(2 * self.graph.given_count):
            literal = 2 * self.graph.given[place >> 1] + (place & 1)
            if self.status[literal] == UNREACHED and self.graph.relevant[literal]:
                found.append(literal)
        return found

    def clause(self, literals: list[int]) -> list[int]:
        """The clause, out of these literals. Early ones are the likeliest to be left out."""
        clause = []
        for literal in literals:
            if self.status[literal] == UNREACHED and not self._grant(literal):
                self.status[literal] = FATAL
                clause.append(literal)
        return clause

    def _grant(self, literal: int) -> bool:
        exploration, graph = self.exploration, self.graph
        self.status[literal] = REACHED
        self.trail[0], self.size = literal, 1
        done, harmless, met = 0, True, []
        while harmless and done < self.size:
            node = self.trail[done]
            done += 1
            for place in range(graph.consumer_start[node], graph.consumer_start[node + 1]):
                harmless &= self._supply(graph.consumers[place])
            for number in exploration.clauses_with[node] or ():
                if exploration.clause_support[number] == -1:
                    exploration.clause_support[number] = ASSUMED
                    met.append(number)
                    harmless &= self._supply(exploration.clause_action[number])
        if harmless:
            return True
        for step in range(self.size):
            node = self.trail[step]
            self.status[node] = UNREACHED
            if step < done:
                for place in range(graph.consumer_start[node], graph.consumer_start[node + 1]):
                    exploration.missing[graph.consumers[place]] += 1
        for number in met:
            exploration.clause_support[number] = -1
            operator = exploration.clause_action[number]
            exploration.missing[operator] += 1
        return False

    def _supply(self, operator: int) -> bool:
        """One more input is there. False if the operator now gives something fatal."""
        self.exploration.missing[operator] -= 1
        if self.exploration.missing[operator]:
            return True
        for place in range(
            self.graph.output_start[operator], self.graph.output_start[operator + 1]
        ):
            node = self.graph.outputs[place]
            if self.status[node] == FATAL:
                return False
            if self.status[node] == UNREACHED:
                self.status[node] = REACHED
                self.trail[self.size] = node
                self.size += 1
        return True
