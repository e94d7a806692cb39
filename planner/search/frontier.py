# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Frontier search: one loop, and the orders in which it can expand the tips of the graph.

The order is only a preference. Labelling decides what is solved or dead, so any order is sound,
and complete on a finite graph.
"""

from collections.abc import Callable
from heapq import heappop, heappush
from math import inf

from planner.search import labelling
from planner.search.graph import Graph
from planner.search.labelling import StrongValues
from planner.support.errors import ModelError
from planner.support.vectors import Heap, Ints, Reals

UNBOUNDED = inf


class Frontier:
    """The tips that wait to be expanded. It may hold stale ones, which the search skips."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def push(self, node: int, g: float, depth: int) -> int:
        raise NotImplementedError

    def pop(self) -> int:
        """The next tip, or -1."""
        raise NotImplementedError

    def may_label(self) -> bool:
        return True


class Queue(Frontier):
    """Oldest first."""

    def __init__(self, graph: Graph) -> None:
        Frontier.__init__(self, graph)
        self._nodes = Ints()
        self._head = 0

    def push(self, node: int, g: float, depth: int) -> int:
        return self._nodes.push(node)

    def pop(self) -> int:
        if self._head == self._nodes.size:
            return -1
        self._head += 1
        node: int = self._nodes.data[self._head - 1]
        return node


class Stack(Frontier):
    """The outcomes of the latest expansion first, in the order that the problem gave them."""

    def __init__(self, graph: Graph) -> None:
        Frontier.__init__(self, graph)
        self._nodes = Ints()
        self._latest = Ints()

    def push(self, node: int, g: float, depth: int) -> int:
        return self._latest.push(node)

    def pop(self) -> int:
        while self._latest.size:
            self._nodes.push(self._latest.pop())
        return self._nodes.pop() if self._nodes.size else -1


class Cheapest(Frontier):
    """Least g first, or least g + h if `informed`."""

    def __init__(self, graph: Graph, informed: bool) -> None:
        Frontier.__init__(self, graph)
        self._informed = informed
        self._heap = Heap()
        self._keys = Reals()  # by node: its latest key, which alone counts

    def key(self, node: int, g: float) -> float:
        return g + self.graph.estimate(node) if self._informed else g

    def push(self, node: int, g: float, depth: int) -> int:
        key = self.key(node, g)
        self._keys.pad(node + 1, 0.0)
        self._keys.data[node] = key
        return self._heap.push(key, node)

    def pop(self) -> int:
        while self._heap.size:
            self.graph.tick()
            key = self._heap.least()
            node = self._heap.pop()
            if key == self._keys.data[node]:
                return node
        return -1


class Deepening(Cheapest):
    """Depth first within a bound, which rises when all within it is expanded and labelled."""

    def __init__(self, graph: Graph, informed: bool) -> None:
        Cheapest.__init__(self, graph, informed)
        self._bound = -1.0
        self._within = Stack(graph)

    def push(self, node: int, g: float, depth: int) -> int:
        key = self.key(node, g)
        if key <= self._bound:
            return self._within.push(node, g, depth)
        return self._heap.push(key, node)

    def pop(self) -> int:
        if self.may_label() and self._heap.size:
            self._bound = self._heap.least()
            while self._heap.size and self._heap.least() <= self._bound:
                self.graph.tick()
                self._within.push(self._heap.pop(), 0.0, 0)
        return self._within.pop()

    def may_label(self) -> bool:
        return self._within._nodes.size == 0 and self._within._latest.size == 0


class Greediest(Cheapest):
    """Least h first, where a tip is only as good as the worst outcome of its action."""

    def key(self, node: int, g: float) -> float:
        graph = self.graph
        worst = graph.estimate(node)
        if graph.incoming.data[node] >= 0:
            connector = graph.connector.data[graph.incoming.data[node]]
            for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
                if not graph.is_decided(graph.target.data[edge]):
                    worst = max(worst, graph.estimate(graph.target.data[edge]))
        return worst


class Custom(Frontier):
    """Least `priority(node, g, depth)` first, then oldest."""

    def __init__(self, graph: Graph, priority: Callable[[int, float, int], object]) -> None:
        Frontier.__init__(self, graph)
        self._priority = priority
        self._entries: list[tuple[object, int]] = []

    def push(self, node: int, g: float, depth: int) -> int:
        entry = self._priority(node, g, depth), node
        try:
            heappush(self._entries, entry)
        except TypeError as error:
            raise _unsortable(error) from None
        return 0

    def pop(self) -> int:
        try:
            return heappop(self._entries)[1] if self._entries else -1
        except TypeError as error:
            raise _unsortable(error) from None


def _unsortable(error: TypeError) -> ModelError:
    return ModelError(f"the priorities do not sort ({error}); return numbers or tuples of numbers")


class FrontierLoop:
    """Expands tips in the frontier's order until the root is decided.

    With `least_step`, the least that a step can cost, it goes on until its strong plan is proved
    cheapest. The frontier must then give the tips in the order of g.
    """

    def __init__(self, frontier: Frontier, least_step: float | None = None) -> None:
        self._graph, self._frontier = frontier.graph, frontier
        self._optimal = least_step is not None
        self._least_step = least_step or 0.0
        self._g = Reals()
        self._depth = Ints()
        self._wanted = Ints()  # whether a plan for the root might still pass through the node
        self._flood = Ints()
        self._due = 0  # the size of the graph at which it is next labelled
        self._best = UNBOUNDED  # the cost of the best plan, when last valued
        self._has_plan = False

    def run(self) -> Ints:
        """Returns the connector that the plan, if there is one, takes at each node.

        The graph may be one that an earlier loop left unfinished.
        """
        graph = self._graph
        self._grow()
        if not graph.is_decided(0):
            self._reach(0, 0.0, 0)
            self._spread()
        while not graph.dead.data[0] and (self._optimal or not graph.solved.data[0]):
            if self._is_due() and self._frontier.may_label():
                self._label()
                continue
            node = self._frontier.pop()
            if node < 0:
                if not graph.solved.data[0]:
                    self._label()
                break
            graph.tick()
            if not self._is_open(node):
                continue
            if self._g.data[node] + self._least_step >= self._best:
                break  # a plan that used this tip, or any later one, would cost as much
            self._expand(node)
        if not graph.solved.data[0]:
            return graph.choice
        # The choices that first solved each node can make needless detours.
        values = StrongValues(graph, hopeful=False)
        return values.choice if values.update() < UNBOUNDED else graph.choice

    def _is_due(self) -> bool:
        size = self._graph.target.size
        if self._graph.solved.data[0] and not self._has_plan:
            # Value the first plan soon. In a large graph, a short wait can save a whole pass.
            self._has_plan = True
            self._due = min(self._due, size + size // 256 - 1)
        return size > self._due

    def _label(self) -> int:
        """Each pass reads the whole graph, so passes are spaced to keep the total linear."""
        graph = self._graph
        size = graph.target.size
        self._due = size + (size // 4 if size < 20_000 else size)
        if self._optimal and graph.solved.data[0]:
            self._best = StrongValues(graph, hopeful=False).update()
            return 0
        if graph.cyclic:
            labelling.prove_cyclic(graph)
        if not graph.solved.data[0]:
            labelling.refute(graph)
        if not self._optimal and not graph.is_decided(0):
            self._sweep()
        return 0

    def _grow(self) -> int:
        self._g.pad(self._graph.first.size, UNBOUNDED)
        self._depth.pad(self._graph.first.size, 0)
        return self._wanted.pad(self._graph.first.size, 0)

    def _matters(self, node: int) -> bool:
        """Whether more work below the node could help. A solved node can still get cheaper."""
        return not self._graph.dead.data[node] and (
            self._optimal or not self._graph.solved.data[node]
        )

    def _is_open(self, node: int) -> bool:
        """Whether the node is a tip that some action still needs. If not, it is set aside."""
        graph = self._graph
        if not (self._wanted.data[node] and graph.is_tip(node)):
            return False
        edge = graph.incoming.data[node]
        while edge >= 0:
            connector = graph.connector.data[edge]
            parent = graph.source.data[connector]
            if graph.waiting.data[connector] >= 0 and self._wanted.data[parent]:  # noqa: SIM102
                if self._matters(parent):
                    return True
            edge = graph.sibling.data[edge]
        if node == 0:
            return True
        self._wanted.data[node] = 0
        return False

    def _expand(self, node: int) -> int:
        self._graph.expand(node)
        self._grow()
        self._flood.push(node)
        return self._spread()

    def _spread(self) -> int:
        while self._flood.size:
            self._graph.tick()
            self._reach_outcomes(self._flood.pop())
        return 0

    def _reach_outcomes(self, node: int) -> int:
        graph = self._graph
        if not self._matters(node):
            return 0
        for connector in range(graph.first.data[node], graph.last.data[node]):
            if graph.waiting.data[connector] >= 0:
                for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
                    g = self._g.data[node] + graph.cost(edge)
                    self._reach(graph.target.data[edge], g, self._depth.data[node] + 1)
        return 0

    def _reach(self, node: int, g: float, depth: int) -> int:
        tip = self._graph.is_tip(node)
        if self._wanted.data[node] and not (tip and g < self._g.data[node]):
            return 0
        self._wanted.data[node] = 1
        self._g.data[node] = g
        self._depth.data[node] = depth
        if tip:
            self._frontier.push(node, g, depth)
        else:
            self._flood.push(node)  # it was set aside, and so was all below it
        return 0

    def _sweep(self) -> int:
        """Set aside all that the root reaches only through decided nodes or blocked actions."""
        graph = self._graph
        reached = Ints(graph.first.size, 0)
        reached.data[0] = 1
        self._flood.push(0)
        while self._flood.size:
            graph.tick()
            node = self._flood.pop()
            for connector in range(graph.first.data[node], graph.last.data[node]):
                if graph.waiting.data[connector] < 0:
                    continue
                for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
                    outcome = graph.target.data[edge]
                    if not reached.data[outcome] and self._matters(outcome):
                        reached.data[outcome] = 1
                        self._flood.push(outcome)
        self._wanted = reached
        return 0
