# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""AO* for graphs with cycles: expand only the tips of the plan with the least lower bound."""

from math import inf

from planner.search.graph import Graph
from planner.search.labelling import StrongValues
from planner.support.vectors import Heap, Ints, Reals

UNBOUNDED = inf
# Work is counted in visits to nodes, so that the plan never depends on the clock.
FREE_WORK = 2_000_000
WORK_PER_EDGE = 16
MOST_PATIENCE = 16.0  # with free actions the bound seldom rises, yet batches still help


class AOStar:
    """Finds a strong plan, of least worst-case cost if the heuristic is admissible.

    It ends when the best partial plan has no tip, so no bound is compared and rounding cannot
    stall it. After an expansion only the nodes whose best plan used that tip are valued again.

    On a deep problem with a weak heuristic that is nearly every node, every time. Once revising
    far outweighs expanding, tips are taken in batches, by the bounds of the latest revision.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._values = StrongValues(graph, hopeful=True, informed=True)
        self._stale = Ints()  # the nodes whose value may have risen
        self._is_stale = Ints()
        self._complete = Ints()  # by node: its best plan has no tip, so it is final
        self._seen = Ints()  # by node: the last round that came to it
        self._top = 0  # the first node at which there is anything to decide
        self._round = 0
        self._stack = Ints()
        self._work = -FREE_WORK  # since the last review
        self._edges_reviewed = 0
        self._patience = 1.0  # the work between reviews, for each edge of the graph

    def run(self) -> Ints:
        """Returns the connector that the plan, if there is one, takes at each node."""
        self._grow()
        forced = Ints()
        while self._values.value.data[self._top] < UNBOUNDED:
            if self._complete.data[self._top]:
                while forced.size:
                    connector = forced.pop()
                    self._values.choice.data[self._graph.source.data[connector]] = connector
                break
            following = self._only_way_on()
            if following < 0:
                self._expand_tips()
            else:
                # Every plan takes this step and none can come back, so search starts afresh
                # below it. Otherwise each round would value a whole corridor again.
                forced.push(self._values.choice.data[self._top])
                self._graph.mark_dead(self._top)
                self._mark_stale(self._top)
                self._top = following
            self._revise()
            if self._work > self._patience * self._graph.target.size:
                self._review()
        return self._values.choice

    def _only_way_on(self) -> int:
        """If the top has one usable action, with one outcome that is no goal: that outcome."""
        graph = self._graph
        following = -1
        for connector in range(graph.first.data[self._top], graph.last.data[self._top]):
            if graph.waiting.data[connector] < 0 or self._values.worst(connector) == UNBOUNDED:
                continue
            if connector != self._values.choice.data[self._top]:
                return -1
            for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
                if not graph.is_goal(graph.target.data[edge]):
                    if following >= 0:
                        return -1
                    following = graph.target.data[edge]
        return following

    def _grow(self) -> int:
        size = self._graph.first.size
        for node in range(self._complete.size, size):
            self._complete.push(self._graph.is_goal(node))
        self._is_stale.pad(size, 0)
        self._seen.pad(size, 0)
        return self._values.grow()

    def _expand_tips(self) -> int:
        """Walk the best partial plan. A node is stacked again as ~node to be seen afterwards."""
        graph = self._graph
        self._round += 1
        self._stack.push(self._top)
        while self._stack.size:
            graph.tick()
            self._work += 1
            node = self._stack.pop()
            if node < 0:
                self._finish(~node)
                continue
            if not self._enter(node):
                continue
            if graph.is_tip(node):
                graph.expand(node)
                self._grow()
                if not self._keeps_value(node):
                    self._mark_stale(node)
                if self._stale.size:
                    continue  # what lies below may no longer be part of the best plan
            connector = self._values.choice.data[node]
            self._stack.push(~node)
            for edge in range(
                graph.edges.data[connector + 1] - 1, graph.edges.data[connector] - 1, -1
            ):
                self._stack.push(graph.target.data[edge])
        return 0

    def _enter(self, node: int) -> bool:
        """Mark the node as seen in this round. False if it was already, or has no tip below it."""
        if self._seen.data[node] == self._round or self._complete.data[node]:
            return False
        self._seen.data[node] = self._round
        return True

    def _finish(self, node: int) -> int:
        connector = self._values.choice.data[node]
        for edge in range(self._graph.edges.data[connector], self._graph.edges.data[connector + 1]):
            if not self._complete.data[self._graph.target.data[edge]]:
                return 0
        self._complete.data[node] = 1
        return 0

    def _keeps_value(self, node: int) -> bool:
        """Choose a connector that bears out the node's present value, if there is one."""
        graph = self._graph
        best = -1
        least = UNBOUNDED
        for connector in range(graph.first.data[node], graph.last.data[node]):
            if graph.waiting.data[connector] >= 0 and self._descends(node, connector):
                worst = self._values.worst(connector)
                if worst < least or (
                    worst == least and graph.waiting.data[connector] < graph.waiting.data[best]
                ):
                    best, least = connector, worst
        if least > self._values.value.data[node]:
            return False
        self._values.choice.data[node] = best
        return True

    def _descends(self, node: int, connector: int) -> bool:
        """Values never rise along choices, so a choice on which they fall can close no loop."""
        for edge in range(self._graph.edges.data[connector], self._graph.edges.data[connector + 1]):
            outcome = self._graph.target.data[edge]
            if self._is_stale.data[outcome] or not (
                self._values.value.data[outcome] < self._values.value.data[node]
            ):
                return False
        return True

    def _mark_stale(self, node: int) -> int:
        self._is_stale.data[node] = 1
        return self._stale.push(node)

    def _revise(self) -> int:
        graph = self._graph
        place = 0
        while place < self._stale.size:
            graph.tick()
            edge = graph.incoming.data[self._stale.data[place]]
            place += 1
            while edge >= 0:
                connector = graph.connector.data[edge]
                parent = graph.source.data[connector]
                if (
                    self._values.choice.data[parent] == connector
                    and not self._is_stale.data[parent]
                    and not self._keeps_value(parent)
                ):
                    self._mark_stale(parent)
                edge = graph.sibling.data[edge]
        self._work += 4 * self._stale.size
        self._values.revise(self._stale)
        while self._stale.size:
            self._is_stale.data[self._stale.pop()] = 0
        return 0

    def _review(self) -> int:
        """Expand a batch if the latest rounds were dear for what they added to the graph."""
        graph = self._graph
        bound = self._values.value.data[self._top]
        added = graph.target.size - self._edges_reviewed
        if self._work / WORK_PER_EDGE > added and bound < UNBOUNDED:
            self._expand_batch(graph.target.size + graph.target.size // 4)
            expanded = Ints()
            for node in range(graph.first.size):
                if graph.last.data[node] >= 0 and not self._complete.data[node]:
                    expanded.push(node)
            self._values.revise(expanded)
            helped = self._values.value.data[self._top] > bound
            self._patience = 1.0 if helped else min(4 * self._patience, MOST_PATIENCE)
        self._work = 0
        self._edges_reviewed = graph.target.size
        return 0

    def _expand_batch(self, most_edges: int) -> int:
        """Walk best first, by the bound of the cheapest partial plan that takes each action."""
        graph = self._graph
        self._round += 1
        g = Reals(graph.first.size, UNBOUNDED)
        g.data[self._top] = 0.0
        frontier = Heap()
        frontier.push(0.0, self._top)
        solved = graph.solved.data[self._top]
        while frontier.size and graph.target.size <= most_edges:
            graph.tick()
            node = frontier.pop()
            if not self._enter(node):
                continue
            if graph.is_tip(node):
                graph.expand(node)
                self._grow()
                g.pad(graph.first.size, UNBOUNDED)
                if graph.solved.data[self._top] != solved:
                    break  # the first whole plan may well be the best
            for connector in range(graph.first.data[node], graph.last.data[node]):
                bound = g.data[node] + self._values.worst(connector)
                if graph.waiting.data[connector] < 0 or bound == UNBOUNDED:
                    continue
                for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
                    outcome = graph.target.data[edge]
                    if self._seen.data[outcome] != self._round:
                        g.data[outcome] = min(g.data[outcome], g.data[node] + graph.cost(edge))
                        frontier.push(bound, outcome)
        return 0
