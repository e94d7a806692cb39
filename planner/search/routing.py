# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Greedy search for strong-cyclic plans, directed by the candidate policy.

Each state that the policy can reach needs a route: a path to a goal on which the world is kind.
A best-first search gives one to a state that lacks it, and stops as soon as it meets another
route. The other outcomes of the chosen actions then need routes in turn. A dead end cuts the
routes that risked it, and a policy in which every state has a route is strong-cyclic.

Where states are sets of facts, every other expansion goes to a novel state: one with a fact that
no earlier state of the same heuristic value had. That crosses the plateaus which arise when the
heuristic keeps pointing at an action that has proved unsafe.
"""

from math import inf

from planner.factored.problem import FactoredProblem
from planner.search.graph import Graph
from planner.search.labelling import Routes
from planner.support.vectors import Heap, Ints

UNBOUNDED = inf


class Routing(Routes):
    def __init__(self, graph: Graph) -> None:
        Routes.__init__(self, graph)
        self._deaths_seen = 0
        self._cuts = 0
        self._work = 0
        self._searches = 0
        self._closed_in = Ints()  # by node: the last search that closed it
        self._reached_by = Ints()  # by node: the edge by which that search came
        self._frontier = Heap()  # of edges
        self._novel = Heap()
        self._factored = isinstance(graph.problem, FactoredProblem)
        self._facts_seen: dict[float, int] = {}  # by heuristic value
        self._walks = 0
        self._walked_in = Ints()
        self._queue = Ints()  # of the present walk

    def run(self) -> Ints:
        """Returns the connector that the plan, if there is one, takes at each node."""
        graph = self.graph
        self._catch_up()
        while not graph.is_decided(0) and not self._walk_policy():
            pass
        choice = Ints(graph.first.size, -1)
        for node in range(graph.first.size):
            if graph.solved.data[node]:
                choice.data[node] = graph.choice.data[node]
            elif self.via.data[node] >= 0:
                choice.data[node] = graph.connector.data[self.via.data[node]]
        return choice

    def _walk_policy(self) -> bool:
        """Route each state that the policy reaches. True if no route was cut meanwhile."""
        graph = self.graph
        self._walks += 1
        cuts = self._cuts
        work_at_first_cut = -1
        queue = self._queue = Ints(1, 0)
        self._walked_in.data[0] = self._walks
        place = 0
        while place < queue.size and not graph.is_decided(0):
            graph.tick()
            node = queue.data[place]
            place += 1
            while self.via.data[node] < 0 and not graph.is_decided(node):
                self._search(node)
            if self._cuts > cuts:
                # The rest may now be needless. Going on for as long as a new walk would take
                # keeps a long plan with a trap at every step from taking quadratic time.
                if work_at_first_cut < 0:
                    work_at_first_cut = self._work
                if self._work - work_at_first_cut >= (self._cuts - cuts + queue.size) // 16:
                    return False
            if graph.is_decided(node):
                continue
            connector = graph.connector.data[self.via.data[node]]
            for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
                if self._walked_in.data[graph.target.data[edge]] != self._walks:
                    self._walked_in.data[graph.target.data[edge]] = self._walks
                    queue.push(graph.target.data[edge])
        return self._cuts == cuts

    def _search(self, start: int) -> int:
        """Route the node or prove it dead, unless a dead end spoils the path that is found."""
        graph = self.graph
        self._searches += 1
        closed = Ints()
        self._frontier.size = self._novel.size = 0
        self._facts_seen.clear()
        node = start
        self._reached_by.data[start] = -1
        while node >= 0:
            self._closed_in.data[node] = self._searches
            closed.push(node)
            if graph.is_tip(node):
                self._work += 1
                graph.expand(node)
                self._catch_up()
            if graph.solved.data[node]:
                return self._lay_route(self._reached_by.data[node])
            edge = self._best_junction(node)
            if edge >= 0:
                return self._lay_route(edge)
            self._push_outcomes(node)
            if graph.is_decided(start):
                return 0
            node = self._pop(self._novel) if closed.size & 1 else -1
            if node < 0:
                node = self._pop(self._frontier)
        for place in range(closed.size):
            graph.mark_dead(closed.data[place])  # no usable action leads out of this set
        return self._catch_up()

    def _is_routed(self, node: int) -> bool:
        return bool(self.via.data[node] >= 0 or self.graph.solved.data[node])

    def _best_junction(self, node: int) -> int:
        """An edge onto a route, by the action that leaves the least still to do; or -1."""
        graph = self.graph
        best = -1
        least = UNBOUNDED
        for connector in range(graph.first.data[node], graph.last.data[node]):
            junction = -1
            for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
                if self._is_routed(graph.target.data[edge]):
                    junction = edge
            if junction >= 0 and graph.waiting.data[connector] >= 0:
                left = self._left_to_do(node, connector)
                if left < least:
                    best, least = junction, left
        self._catch_up()
        return best

    def _left_to_do(self, node: int, connector: int) -> float:
        graph = self.graph
        left = 0.0
        for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
            outcome = graph.target.data[edge]
            if outcome != node and not self._is_routed(outcome):
                left += 1 + graph.estimate(outcome)
        return left

    def _push_outcomes(self, node: int) -> int:
        graph = self.graph
        if graph.dead.data[node]:
            return 0
        for connector in range(graph.first.data[node], graph.last.data[node]):
            graph.tick()
            for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
                outcome = graph.target.data[edge]
                if graph.waiting.data[connector] >= 0 and (
                    self._closed_in.data[outcome] != self._searches
                ):
                    estimate = graph.estimate(outcome)
                    self._frontier.push(estimate, edge)
                    if self._factored and self._is_novel(graph.states[outcome], estimate):
                        self._novel.push(estimate, edge)
        return self._catch_up()

    def _is_novel(self, state: bytes, estimate: float) -> bool:
        before = self._facts_seen.get(estimate, 0)
        after = self._facts_seen[estimate] = before | int.from_bytes(state, "little")
        return after != before

    def _pop(self, frontier: Heap) -> int:
        graph = self.graph
        while frontier.size:
            graph.tick()
            edge = frontier.pop()
            node: int = graph.target.data[edge]
            if graph.waiting.data[graph.connector.data[edge]] >= 0 and (
                self._closed_in.data[node] != self._searches
            ):
                self._reached_by.data[node] = edge
                return node
        return -1

    def _lay_route(self, edge: int) -> int:
        """Follow the search back from its last edge, as far as the path is still usable."""
        graph = self.graph
        if edge < 0 or not self._is_routed(graph.target.data[edge]):
            return 0
        while edge >= 0 and graph.waiting.data[graph.connector.data[edge]] >= 0:
            node = graph.source.data[graph.connector.data[edge]]
            self.via.data[node] = edge
            edge = self._reached_by.data[node]
        return 0

    def _catch_up(self) -> int:
        """Make room for new nodes, and cut the routes that risk a newly found dead end."""
        graph = self.graph
        self.via.pad(graph.first.size, -1)
        self._closed_in.pad(graph.first.size, 0)
        self._reached_by.pad(graph.first.size, -1)
        self._walked_in.pad(graph.first.size, 0)
        while self._deaths_seen < graph.deaths.size:
            edge = graph.incoming.data[graph.deaths.data[self._deaths_seen]]
            self._deaths_seen += 1
            while edge >= 0:
                connector = graph.connector.data[edge]
                parent = graph.source.data[connector]
                route = self.via.data[parent]
                if route >= 0 and graph.connector.data[route] == connector:
                    orphans = Ints()
                    self.cut(parent, orphans)
                    self._cuts += orphans.size
                    if self._walked_in.data[parent] == self._walks:
                        self._queue.push(parent)
                edge = graph.sibling.data[edge]
        return 0
