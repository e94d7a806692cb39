# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The strongly connected components of the explored graph, by Gabow's path-based search."""

from planner.search.rows import Rows
from planner.support.vectors import NONE, IntColumn, Ints, ints


class Components:
    """Under the `allowed` actions. No component leads to a later one.

    `nodes` lists them one after another, `ends` where each stops, and `component[node]` is the
    place in `nodes` at which the node's component starts.
    """

    def __init__(self, graph: Rows, allowed: IntColumn) -> None:
        self._graph, self._allowed = graph, allowed
        self.nodes, self.ends = Ints(), Ints()
        self.component = ints(graph.node_count, NONE)
        self._rank = ints(graph.node_count, NONE)  # its place on the stack of open nodes
        self._open, self._starts, self._path, self._next_edge = Ints(), Ints(), Ints(), Ints()
        self._search_all()

    def _search_all(self) -> None:
        for node in range(self._graph.node_count):
            if self.component[node] == NONE:
                self._search(node)

    def _search(self, start: int) -> None:
        graph = self._graph
        self._enter(start)
        while self._path.size:
            graph.tick()
            node, edge = self._path.items[self._path.size - 1], self._next_edge.pop()
            end = _end_of_edges(graph, node)
            while edge < end and not self._leads_on(edge):
                edge += 1
            if edge < end:
                self._next_edge.push(edge + 1)
                self._enter(graph.target[edge])
            else:
                self._leave(self._path.pop())

    def _leads_on(self, edge: int) -> bool:
        """Whether the edge leads to a new node. One back to an open node merges components."""
        outcome = self._graph.target[edge]
        if not self._allowed[self._graph.action_of[edge]] or self.component[outcome] != NONE:
            return False
        if self._rank[outcome] == NONE:
            return True
        while self._starts.items[self._starts.size - 1] > self._rank[outcome]:
            self._starts.pop()
        return False

    def _enter(self, node: int) -> None:
        self._rank[node] = self._open.size
        self._starts.push(self._open.size)
        self._open.push(node)
        self._path.push(node)
        first = self._graph.first_action[node]
        self._next_edge.push(0 if first == NONE else self._graph.first_outcome[first])

    def _leave(self, node: int) -> None:
        if self._starts.items[self._starts.size - 1] != self._rank[node]:
            return
        first, start = self._starts.pop(), self.nodes.size
        while self._open.size > first:
            member = self._open.pop()
            self.component[member] = start
            self.nodes.push(member)
        self.ends.push(self.nodes.size)


def _end_of_edges(graph: Rows, node: int) -> int:
    end = graph.end_of_actions[node]
    return 0 if end == NONE else graph.first_outcome[end]
