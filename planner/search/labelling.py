# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Labelling: what the whole explored graph proves, loops included.

Tips are unknown. Counting them as lost proves that plans exist; counting them as won proves that
none does, and valuing them by a heuristic gives lower bounds.
"""

from math import inf

from planner.search.graph import Graph
from planner.support.vectors import Heap, Ints, Reals

UNBOUNDED = inf


class StrongValues:
    """Least worst-case costs, by Knuth's generalisation of Dijkstra's algorithm.

    A connector is offered once all its outcomes are settled, and the cheapest offer settles next.
    So the choices form no loop, even where steps cost nothing.

    `value[node]` is infinite where no strong plan exists in the graph. If `hopeful`, tips are worth
    their heuristic value (0 unless `informed`), and values are lower bounds. If not, tips are
    lost, and `choice` is a plan that attains each finite value.
    """

    def __init__(self, graph: Graph, *, hopeful: bool, informed: bool = False) -> None:
        self.graph, self._hopeful, self._informed = graph, hopeful, informed
        self.value = Reals()
        self.choice = Ints()
        self._unsettled = Ints()
        self._missing = Ints()  # by connector: its outcomes that are unsettled
        self._offers = Heap()

    def update(self) -> float:
        """Value every node afresh, and return the value of the root."""
        self.grow()
        nodes = Ints()
        for node in range(self.graph.first.size):
            if self.graph.last.data[node] >= 0:
                nodes.push(node)
            else:
                self.value.data[node] = self.floor(node)
        self.revise(nodes)
        root: float = self.value.data[0]
        return root

    def grow(self) -> int:
        """Make room for what is new in the graph, and value the new nodes as tips."""
        for node in range(self.value.size, self.graph.first.size):
            self.graph.tick()
            self.value.push(self.floor(node))
            self.choice.push(-1)
            self._unsettled.push(0)
        return self._missing.pad(self.graph.source.size, 0)

    def floor(self, node: int) -> float:
        """What the node is worth without a look at its connectors."""
        if self.graph.is_goal(node):
            return 0.0
        if self.graph.dead.data[node] or not (self._hopeful or self.graph.solved.data[node]):
            return UNBOUNDED
        return self.graph.estimate(node) if self._informed else 0.0

    def worst(self, connector: int) -> float:
        """The cost of the connector's dearest outcome."""
        worst = 0.0
        for edge in range(self.graph.edges.data[connector], self.graph.edges.data[connector + 1]):
            worst = max(
                worst, self.graph.cost(edge) + self.value.data[self.graph.target.data[edge]]
            )
        return worst

    def revise(self, nodes: Ints) -> int:
        """Value these expanded nodes afresh, given the values of all the others."""
        graph = self.graph
        for place in range(nodes.size):
            node = nodes.data[place]
            self.value.data[node] = UNBOUNDED
            self.choice.data[node] = -1
            self._unsettled.data[node] = 1
        for place in range(nodes.size):
            graph.tick()
            node = nodes.data[place]
            for connector in range(graph.first.data[node], graph.last.data[node]):
                missing = 0
                for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
                    missing += self._unsettled.data[graph.target.data[edge]]
                self._missing.data[connector] = missing
                if missing == 0:
                    self._offer(node, connector)
        while self._offers.size:
            graph.tick()
            node = self._offers.pop()
            if self._unsettled.data[node]:
                self._settle(node)
        for place in range(nodes.size):
            self._unsettled.data[nodes.data[place]] = 0
        return 0

    def _offer(self, node: int, connector: int) -> int:
        if self.graph.waiting.data[connector] < 0:
            return 0
        value = max(self.worst(connector), self.floor(node))
        if value < self.value.data[node]:
            self.value.data[node] = value
            self.choice.data[node] = connector
            self._offers.push(value, node)
        elif value == self.value.data[node] < UNBOUNDED and (
            self.graph.waiting.data[connector] < self.graph.waiting.data[self.choice.data[node]]
        ):
            self.choice.data[node] = connector  # as cheap, and nearer to being a whole plan
        return 0

    def _settle(self, node: int) -> int:
        self._unsettled.data[node] = 0
        edge = self.graph.incoming.data[node]
        while edge >= 0:
            connector = self.graph.connector.data[edge]
            parent = self.graph.source.data[connector]
            if self._unsettled.data[parent]:
                self._missing.data[connector] -= 1
                if self._missing.data[connector] == 0:
                    self._offer(parent, connector)
            edge = self.graph.sibling.data[edge]
        return 0


class Routes:
    """For each node that has one, the first edge of a path to a goal. Routes form no loop."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.via = Ints(graph.first.size, -1)

    def cut(self, node: int, orphans: Ints) -> int:
        """Drop the node's route and every route through it, and list those nodes in `orphans`."""
        place = orphans.size
        self.via.data[node] = -1
        orphans.push(node)
        while place < orphans.size:
            self.graph.tick()
            edge = self.graph.incoming.data[orphans.data[place]]
            place += 1
            while edge >= 0:
                parent = self.graph.source.data[self.graph.connector.data[edge]]
                if self.via.data[parent] == edge:
                    self.via.data[parent] = -1
                    orphans.push(parent)
                edge = self.graph.sibling.data[edge]
        return 0


class _CyclicLabels(Routes):
    """The greatest set of nodes that can reach a goal by actions that never leave the set."""

    def __init__(self, graph: Graph, hopeful: bool) -> None:
        Routes.__init__(self, graph)
        self._hopeful = hopeful
        self._unsafe = Ints(graph.source.size, 0)

    def run(self) -> int:
        graph = self.graph
        orphans = Ints()
        for node in range(graph.first.size):
            graph.tick()
            if graph.is_tip(node):
                if not self._hopeful:
                    self._lose(node, orphans)
            elif not graph.is_decided(node):
                orphans.push(node)
        while orphans.size:
            self._connect(orphans)
            lost = Ints()
            for place in range(orphans.size):
                if self.via.data[orphans.data[place]] < 0:
                    lost.push(orphans.data[place])
            orphans.size = 0
            for place in range(lost.size):
                graph.tick()
                self._lose(lost.data[place], orphans)
        return 0

    def _is_safe(self, connector: int) -> bool:
        return bool(self.graph.waiting.data[connector] >= 0 and not self._unsafe.data[connector])

    def _connect(self, orphans: Ints) -> int:
        """Give a route to each orphan that can have one, shortest first."""
        graph = self.graph
        queue = Ints()
        for place in range(orphans.size):
            graph.tick()
            edge = self._way_out(orphans.data[place])
            if edge >= 0:
                queue.push(edge)
        place = 0
        while place < queue.size:
            graph.tick()
            edge = queue.data[place]
            place += 1
            node = graph.source.data[graph.connector.data[edge]]
            if self.via.data[node] >= 0:
                continue
            self.via.data[node] = edge
            edge = graph.incoming.data[node]
            while edge >= 0:
                connector = graph.connector.data[edge]
                parent = graph.source.data[connector]
                if self.via.data[parent] < 0 and self._is_safe(connector):  # noqa: SIM102
                    if not graph.is_decided(parent):
                        queue.push(edge)
                edge = graph.sibling.data[edge]
        return 0

    def _way_out(self, node: int) -> int:
        graph = self.graph
        for connector in range(graph.first.data[node], graph.last.data[node]):
            if self._is_safe(connector):
                for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
                    outcome = graph.target.data[edge]
                    # An outcome of a safe connector that is not expanded is a goal or a won tip.
                    if (
                        self.via.data[outcome] >= 0
                        or graph.solved.data[outcome]
                        or graph.last.data[outcome] < 0
                    ):
                        return edge
        return -1

    def _lose(self, node: int, orphans: Ints) -> int:
        edge = self.graph.incoming.data[node]
        while edge >= 0:
            connector = self.graph.connector.data[edge]
            self._unsafe.data[connector] = 1
            parent = self.graph.source.data[connector]
            route = self.via.data[parent]
            if route >= 0 and self.graph.connector.data[route] == connector:
                self.cut(parent, orphans)
            edge = self.graph.sibling.data[edge]
        return 0


def prove_cyclic(graph: Graph) -> int:
    """Mark as solved each node that has a strong-cyclic plan within the explored graph."""
    if graph.goals.size == 0:
        return 0
    labels = _CyclicLabels(graph, False)
    labels.run()
    for node in range(graph.first.size):
        if labels.via.data[node] >= 0:
            graph.mark_solved(node, graph.connector.data[labels.via.data[node]])
    # Marking made choices of its own, which together with the routes might loop for ever.
    for node in range(graph.first.size):
        if labels.via.data[node] >= 0:
            graph.choice.data[node] = graph.connector.data[labels.via.data[node]]
    return 0


def refute(graph: Graph) -> int:
    """Mark as dead each node that has no plan even if every tip turns out to have one."""
    if graph.cyclic:
        labels = _CyclicLabels(graph, True)
        labels.run()
        hopes = labels.via
    else:
        hopes = _strong_hopes(graph)
    for node in range(graph.first.size):
        if hopes.data[node] < 0 and graph.last.data[node] >= 0 and not graph.solved.data[node]:
            graph.mark_dead(node)
    return 0


def _strong_hopes(graph: Graph) -> Ints:
    """By node: -1 if the world can keep every run away from all tips and solved nodes."""
    hopes = Ints(graph.first.size, -1)
    arrived = Ints(graph.source.size, 0)
    news = Ints()
    for node in range(graph.first.size):
        if graph.is_tip(node):
            hopes.data[node] = 0
            news.push(node)
    while news.size:
        graph.tick()
        edge = graph.incoming.data[news.pop()]
        while edge >= 0:
            connector = graph.connector.data[edge]
            arrived.data[connector] += 1
            if arrived.data[connector] == graph.waiting.data[connector]:
                parent = graph.source.data[connector]
                if hopes.data[parent] < 0 and not graph.is_decided(parent):
                    hopes.data[parent] = 0
                    news.push(parent)
            edge = graph.sibling.data[edge]
    return hopes
