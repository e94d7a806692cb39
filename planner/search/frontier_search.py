# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Frontier search: take a tip from the frontier, expand it, and add its outcomes.

The order is only a preference. Labelling decides what is solved or dead, so any order is sound,
and complete on a finite graph.
"""

from math import inf

from planner.search import labelling
from planner.search.frontiers import Frontier
from planner.search.worst_case import StrongValues
from planner.support.vectors import NONE, Columns, IntColumn, Ints, RealColumn

UNBOUNDED = inf


class FrontierLoop:
    """Expands tips in the frontier's order until the root is decided.

    With `least_step`, the least that a step can cost, it goes on until its strong plan is proved
    cheapest. The frontier must then give the tips in the order of g.
    """

    g: RealColumn
    depth: IntColumn
    wanted: IntColumn  # whether a plan for the root might still pass through the node

    def __init__(self, frontier: Frontier, least_step: float | None = None) -> None:
        self._graph, self._frontier = frontier.graph, frontier
        self._optimal = least_step is not None
        self._least_step = least_step or 0.0
        self._by_node = Columns(self, g=UNBOUNDED, depth=0, wanted=False)
        self._passing = Ints()  # expanded nodes whose outcomes are still to be reached
        self._due = 0  # the size of the graph at which it is next labelled
        self._best = UNBOUNDED  # the cost of the best plan, when last valued
        self._has_plan = False

    def run(self) -> IntColumn:
        """Returns the action that the plan, if there is one, takes at each node.

        The graph may be one that an earlier loop left unfinished.
        """
        graph = self._graph
        if graph.watcher is not None:
            graph.watcher.follow(self._frontier.waiting, self._g_of)
        self._by_node.fit(self, graph.node_count)
        self._reach(graph.root, 0.0, 0)
        self._reach_outcomes()
        while self._matters(graph.root):
            if self._is_due() and self._frontier.may_label():
                self._label()
                continue
            node = self._frontier.pop()
            if node == NONE:
                if not graph.solved[graph.root]:
                    self._label()
                break
            if not self._is_open(node):
                if graph.watcher is not None:
                    graph.watcher.skipped(node)
                continue
            if self.g[node] + self._least_step >= self._best:
                if graph.watcher is not None:
                    graph.watcher.stopped(node, self.g[node] + self._least_step)
                break  # a plan that used this tip, or any later one, would cost as much
            graph.expand(node)
            self._passing.push(node)
            self._reach_outcomes()
        return self._plan()

    def _g_of(self, node: int) -> float:
        return self.g[node] if node < self._by_node.room else UNBOUNDED

    def _reach_outcomes(self) -> None:
        graph = self._graph
        self._by_node.fit(self, graph.node_count)
        while self._passing.size:
            graph.tick()
            node = self._passing.pop()
            if not self._matters(node):
                continue
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                if graph.is_usable(action):
                    for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                        g = self.g[node] + graph.cost(edge)
                        self._reach(graph.target[edge], g, self.depth[node] + 1)

    def _reach(self, node: int, g: float, depth: int) -> None:
        tip = self._graph.is_tip(node)
        if self.wanted[node] and not (tip and g < self.g[node]):
            return
        self.wanted[node], self.g[node], self.depth[node] = True, g, depth
        if tip:
            self._frontier.push(node, g, depth)
            if self._graph.watcher is not None:
                self._graph.watcher.pushed(node)
        else:
            self._passing.push(node)  # it was set aside, and so was all below it

    def _matters(self, node: int) -> bool:
        """Whether more work below the node could help. A solved node can still get cheaper."""
        return not self._graph.dead[node] and (self._optimal or not self._graph.solved[node])

    def _is_open(self, node: int) -> bool:
        """Whether the node is a tip that some action still needs. If not, it is set aside."""
        graph = self._graph
        graph.tick()
        if not (self.wanted[node] and graph.is_tip(node)):
            return False
        edge = graph.first_incoming[node]
        while edge != NONE:
            action = graph.action_of[edge]
            parent = graph.source[action]
            if graph.is_usable(action) and self.wanted[parent] and self._matters(parent):
                return True
            edge = graph.next_incoming[edge]
        self.wanted[node] = node == graph.root
        return node == graph.root

    def _is_due(self) -> bool:
        size = self._graph.edge_count
        if self._graph.solved[self._graph.root] and not self._has_plan:
            # Value the first plan soon. In a large graph, a short wait can save a whole pass.
            self._has_plan = True
            self._due = min(self._due, size + size // 256 - 1)
        return size > self._due

    def _label(self) -> None:
        """Each pass reads the whole graph, so passes are spaced to keep the total linear."""
        graph, size = self._graph, self._graph.edge_count
        self._due = size
        self._due += size // 4 if size < 20_000 else size
        if self._optimal and graph.solved[graph.root]:
            self._best = StrongValues(graph, hopeful=False).update()
            if graph.watcher is not None:
                graph.watcher.has_plan(self._best)
            return
        if graph.retries:
            labelling.prove_cyclic(graph)
        if not graph.solved[graph.root]:
            labelling.refute(graph)
        if not self._optimal and not graph.is_decided(graph.root):
            self._set_aside()

    def _set_aside(self) -> None:
        """Want only what the root reaches through undecided nodes and usable actions."""
        graph = self._graph
        for node in range(graph.node_count):
            self.wanted[node] = node == graph.root
        self._passing.push(graph.root)
        while self._passing.size:
            graph.tick()
            node = self._passing.pop()
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                if graph.is_usable(action):
                    for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                        outcome = graph.target[edge]
                        if not self.wanted[outcome] and self._matters(outcome):
                            self.wanted[outcome] = True
                            self._passing.push(outcome)

    def _plan(self) -> IntColumn:
        if self._graph.solved[self._graph.root]:
            # The choices that first solved each node can make needless detours.
            values = StrongValues(self._graph, hopeful=False)
            if values.update() < UNBOUNDED:
                return values.choice
        return self._graph.choice
