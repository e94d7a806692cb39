# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Incremental strong-cyclic search: greedy, and directed by the candidate policy.

Each state that the policy can reach needs a route: a path to a goal on which the world is kind.
A best-first search gives one to a state that lacks it, and stops as soon as it meets another
route. The other outcomes of the chosen actions then need routes in turn. A dead end cuts the
routes that risked it, and a policy in which every state has a route is strong-cyclic.

Where states are sets of facts, every other expansion goes to a novel state: one with a fact that
no earlier state of the same heuristic value had. That crosses the plateaus which arise when the
heuristic keeps pointing at an action that has proved unsafe.
"""

from collections.abc import Iterable
from math import inf

from planner.factored.novelty import Novelty
from planner.search.graph import Graph
from planner.search.labelling import Routes
from planner.support.vectors import NONE, Columns, Heap, IntColumn, Ints, ints

UNBOUNDED = inf
RISKY = 1e300  # a dead end; only a plan that may give up keeps an action that has one


class IncrementalSearch(Routes):
    """Stopped as an expansion begins, it can be run again, and goes on."""

    closed_in: IntColumn  # the last search that closed the node
    reached_by: IntColumn  # the edge by which that search came
    walked_in: IntColumn  # the last walk that came to it

    def __init__(self, graph: Graph) -> None:
        Routes.__init__(self, graph)
        self._by_node = Columns(self, closed_in=0, reached_by=NONE, walked_in=0)
        self._deaths_seen = self._cuts = self._work = self._searches = self._walks = 0
        self._walk, self._closed, self._orphans = Ints(), Ints(), Ints()
        self._frontier, self._novel = Heap(), Heap()  # of edges
        self._novelty = None if graph.request.dynamics.task is None else Novelty(1)

    def run(self) -> IntColumn:
        """Returns the action that the plan, if there is one, takes at each node."""
        graph = self.graph
        if graph.watcher is not None and graph.request.criterion.objective is None:  # or LAO* leads
            graph.watcher.follow(self._waiting, None, self._count_waiting)
        self._catch_up()
        while not graph.is_decided(graph.root) and not self._walk_policy():
            pass
        choice = ints(graph.node_count, NONE)
        for node in range(graph.node_count):
            choice[node] = graph.choice[node] if graph.solved[node] else self.action_at(node)
        return choice

    def _waiting(self) -> Iterable[int]:
        return map(self._open_target, self._frontier.in_order())

    def _count_waiting(self) -> int:
        tips = {self._closed.items[self._closed.size - 1]} if self._closed.size else set()
        for place in range(self._frontier.size):
            tips.add(self._open_target(self._frontier.items[place + 1]))
        return sum([self.graph.is_tip(node) for node in tips - {NONE}])

    def _open_target(self, edge: int) -> int:
        return self.graph.target[edge] if self._is_open(edge) else NONE

    def _walk_policy(self) -> bool:
        """Route each state that the policy reaches. True if no route was cut meanwhile."""
        graph, cuts, work_at_first_cut = self.graph, self._cuts, self._work
        self._walks += 1
        self._walk.clear()
        self._visit(graph.root)
        while self._walk.has_next() and not graph.is_decided(graph.root):
            graph.tick()
            node, uncut = self._walk.take(), self._cuts == cuts
            while self.via[node] == NONE and not graph.is_decided(node):
                self._search(node)
            if uncut:
                work_at_first_cut = self._work
            # After a cut the rest may be needless. Going on for as long as a new walk would take
            # keeps a long plan with a trap at every step from taking quadratic time.
            new_walk = (self._cuts - cuts + self._walk.size) // 16
            if self._cuts > cuts and self._work - work_at_first_cut >= new_walk:
                return False
            if not graph.is_decided(node):
                action = self.action_at(node)
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    self._visit(graph.target[edge])
        return self._cuts == cuts

    def _visit(self, node: int) -> None:
        if self.walked_in[node] != self._walks:
            self.walked_in[node] = self._walks
            self._walk.push(node)

    def _search(self, start: int) -> None:
        """Route the node or prove it dead, unless a dead end spoils the path that is found."""
        graph, node = self.graph, start
        self._searches += 1
        self._closed.clear()
        self._frontier.clear()
        self._novel.clear()
        if self._novelty is not None:
            self._novelty.clear()
        self.reached_by[start] = NONE
        while node != NONE:
            self.closed_in[node] = self._searches
            self._closed.push(node)
            if graph.is_tip(node):
                self._work += 1
                graph.expand(node)
                self._catch_up()
            last = self.reached_by[node] if graph.solved[node] else self._best_junction(node)
            if last != NONE or graph.solved[node]:
                self._lay_route(last)
                return
            self._push_outcomes(node)
            if graph.is_decided(start):
                return
            node = self._pop(self._novel) if self._closed.size & 1 else NONE
            if node == NONE:
                node = self._pop(self._frontier)
        while self._closed.has_next():
            graph.mark_dead(self._closed.take())  # no usable action leads out of this set
        self._catch_up()

    def _is_routed(self, node: int) -> bool:
        return self.via[node] != NONE or self.graph.solved[node] != 0

    def _best_junction(self, node: int) -> int:
        """An edge onto a route, by the action that leaves the least still to do; or NONE."""
        graph, best, least = self.graph, NONE, UNBOUNDED
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            junction = NONE
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                if self._is_routed(graph.target[edge]):
                    junction = edge
            if junction != NONE and graph.is_usable(action):
                left = self._left_to_do(node, action)
                if left < least and graph.is_usable(action):
                    best, least = junction, left
        self._catch_up()
        return best

    def _left_to_do(self, node: int, action: int) -> float:
        graph, left = self.graph, 0.0
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            outcome = graph.target[edge]
            if outcome != node and not self._is_routed(outcome):
                left += 1 + min(graph.estimate(outcome), RISKY)
        return left

    def _is_open(self, edge: int) -> bool:
        outcome = self.graph.target[edge]
        closed = self.closed_in[outcome] == self._searches or self.graph.dead[outcome] != 0
        return not closed and self.graph.is_usable(self.graph.action_of[edge])

    def _push_outcomes(self, node: int) -> None:
        graph = self.graph
        if graph.dead[node]:
            return
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            graph.tick()
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                if self._is_open(edge):
                    outcome = graph.target[edge]
                    estimate = graph.estimate(outcome)
                    self._frontier.push(estimate, edge)
                    if graph.watcher is not None:
                        graph.watcher.pushed(outcome)
                    if self._novelty is not None and self._novelty.admits(
                        graph.states[outcome], b"", estimate
                    ):
                        self._novel.push(estimate, edge)
        self._catch_up()

    def _pop(self, frontier: Heap) -> int:
        while frontier.size:
            self.graph.tick()
            edge = frontier.pop()
            if self._is_open(edge):
                self.reached_by[self.graph.target[edge]] = edge
                return self.graph.target[edge]
        return NONE

    def _lay_route(self, edge: int) -> None:
        """Follow the search back from its last edge, as far as the path is still usable."""
        graph = self.graph
        if edge == NONE or not self._is_routed(graph.target[edge]):
            return
        while edge != NONE and graph.is_usable(graph.action_of[edge]):
            node = graph.source[graph.action_of[edge]]
            self.via[node] = edge
            if graph.watcher is not None:
                graph.watcher.routed(edge)
            edge = self.reached_by[node]

    def _catch_up(self) -> None:
        """Make room for new nodes, and cut the routes that risk a newly found dead end."""
        graph = self.graph
        self._by_route.fit(self, graph.node_count)
        self._by_node.fit(self, graph.node_count)
        while self._deaths_seen < graph.deaths.size:
            edge = graph.first_incoming[graph.deaths.items[self._deaths_seen]]
            self._deaths_seen += 1
            while edge != NONE:
                action = graph.action_of[edge]
                parent = graph.source[action]
                spoilt = self.via[parent] == edge or not graph.is_usable(action)
                if self.action_at(parent) == action and spoilt:
                    self._orphans.clear()
                    self.cut(parent, self._orphans)
                    self._cuts += self._orphans.size
                    if self.walked_in[parent] == self._walks:
                        self._walk.push(parent)
                edge = graph.next_incoming[edge]
