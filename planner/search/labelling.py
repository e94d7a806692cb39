# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Labelling: what the whole explored graph proves, loops included.

Tips are unknown. Counting them as lost proves that plans exist, and counting them as won proves
that none does. The strong-cyclic labels are the nested fixpoint of Cimatti, Pistore, Roveri and
Traverso, and the strong ones an attractor.
"""

from math import inf

from planner.search.graph import Graph
from planner.support.vectors import NONE, Columns, IntColumn, Ints, ints


class Routes:
    """For each node that has one, the first edge of a path to a goal. Routes form no loop."""

    via: IntColumn

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._by_route = Columns(self, via=NONE)
        self._by_route.fit(self, graph.node_count)

    def action_at(self, node: int) -> int:
        """The first action of the node's route, or NONE."""
        return NONE if self.via[node] == NONE else self.graph.action_of[self.via[node]]

    def cut(self, node: int, orphans: Ints) -> None:
        """Drop the node's route and every route through it, and add those nodes to `orphans`."""
        graph = self.graph
        self.via[node] = NONE
        orphans.push(node)
        while orphans.has_next():
            graph.tick()
            edge = graph.first_incoming[orphans.take()]
            while edge != NONE:
                parent = graph.source[graph.action_of[edge]]
                if self.via[parent] == edge:
                    self.via[parent] = NONE
                    orphans.push(parent)
                edge = graph.next_incoming[edge]


class _CyclicLabels(Routes):
    """The greatest set of nodes that can reach a goal by actions that never leave the set."""

    def __init__(self, graph: Graph, hopeful: bool) -> None:
        Routes.__init__(self, graph)
        self._hopeful = hopeful
        self._unsafe = ints(graph.action_count, False)

    def run(self, sure: bool) -> None:
        """Unless `sure`, actions may leave the set: it is all that can reach a goal at all."""
        graph = self.graph
        orphans, lost = Ints(), Ints()
        for node in range(graph.node_count):
            graph.tick()
            if graph.is_tip(node):
                if not self._hopeful:
                    self._lose(node, orphans)
            elif not graph.is_decided(node):
                orphans.push(node)
            elif sure and graph.dead[node]:
                self._lose(node, orphans)
        while orphans.size:
            self._connect(orphans)
            if not sure:
                return
            lost.clear()
            for place in range(orphans.size):
                if self.via[orphans.items[place]] == NONE:
                    lost.push(orphans.items[place])
            orphans.clear()
            while lost.has_next():
                graph.tick()
                self._lose(lost.take(), orphans)

    def _is_safe(self, action: int) -> bool:
        return not self._unsafe[action] and self.graph.is_usable(action)

    def _connect(self, orphans: Ints) -> None:
        """Give a route to each orphan that can have one, shortest first."""
        graph, ways_out = self.graph, Ints()
        for place in range(orphans.size):
            graph.tick()
            edge = self._way_out(orphans.items[place])
            if edge != NONE:
                ways_out.push(edge)
        while ways_out.has_next():
            graph.tick()
            edge = ways_out.take()
            node = graph.source[graph.action_of[edge]]
            if self.via[node] != NONE:
                continue
            self.via[node] = edge
            edge = graph.first_incoming[node]
            while edge != NONE:
                action = graph.action_of[edge]
                parent = graph.source[action]
                if self.via[parent] == NONE and self._is_safe(action):  # noqa: SIM102
                    if not graph.is_decided(parent):
                        ways_out.push(edge)
                edge = graph.next_incoming[edge]

    def _way_out(self, node: int) -> int:
        graph = self.graph
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            if self._is_safe(action):
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    outcome = graph.target[edge]
                    # A tip that is the outcome of a safe action counts as won.
                    if self.via[outcome] != NONE or graph.solved[outcome] or graph.is_tip(outcome):
                        return edge
        return NONE

    def _lose(self, node: int, orphans: Ints) -> None:
        graph = self.graph
        edge = graph.first_incoming[node]
        while edge != NONE:
            action = graph.action_of[edge]
            self._unsafe[action] = True
            if self.action_at(graph.source[action]) == action:
                self.cut(graph.source[action], orphans)
            edge = graph.next_incoming[edge]


def sure_routes(graph: Graph, hopeful: bool) -> Routes:
    """A strong-cyclic plan for each undecided node that has one, with tips won if `hopeful`."""
    labels = _CyclicLabels(graph, hopeful)
    labels.run(True)
    return labels


def prove_cyclic(graph: Graph) -> None:
    """Mark as solved each node that has a strong-cyclic plan within the explored graph."""
    if graph.goals.size == 0:
        return
    routes = sure_routes(graph, False)
    try:
        for node in range(graph.node_count):
            if routes.via[node] != NONE:
                graph.mark_solved(node, routes.action_at(node))
    finally:
        # Marking made choices of its own, which together with the routes might loop for ever.
        for node in range(graph.node_count):
            if routes.via[node] != NONE:
                graph.solved[node], graph.choice[node] = True, routes.action_at(node)


def refute(graph: Graph) -> None:
    """Mark as dead each node that has no plan even if every tip turns out to have one."""
    if graph.retries:
        labels = _CyclicLabels(graph, True)
        labels.run(graph.dead_end_value == inf)
        hopes = labels.via
    else:
        hopes = _strong_hopes(graph)
    for node in range(graph.node_count):
        if hopes[node] == NONE and graph.is_expanded(node) and not graph.solved[node]:
            graph.mark_dead(node)


def _strong_hopes(graph: Graph) -> IntColumn:
    """By node: NONE if the world can keep every run away from all tips and solved nodes."""
    hopes, arrived, news = ints(graph.node_count, NONE), ints(graph.action_count, 0), Ints()
    for node in range(graph.node_count):
        if graph.is_tip(node):
            hopes[node] = True
            news.push(node)
    while news.size:
        graph.tick()
        edge = graph.first_incoming[news.pop()]
        while edge != NONE:
            action = graph.action_of[edge]
            arrived[action] += 1
            if arrived[action] == graph.waiting[action]:
                parent = graph.source[action]
                if hopes[parent] == NONE and not graph.is_decided(parent):
                    hopes[parent] = True
                    news.push(parent)
            edge = graph.next_incoming[edge]
    return hopes
