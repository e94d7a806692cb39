# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The orders in which frontier search can expand the tips of the graph."""

from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from itertools import chain

from planner.search.graph import Graph
from planner.support.errors import ModelError
from planner.support.vectors import NONE, Heap, Ints, places_in_order


class Frontier:
    """The tips that wait to be expanded. It may hold stale ones, which the search skips."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def push(self, node: int, g: float, depth: int) -> None:
        raise NotImplementedError

    def pop(self) -> int:
        """The next tip, or NONE."""
        raise NotImplementedError

    def may_label(self) -> bool:
        return True

    def waiting(self) -> Iterable[int]:
        """For a trace: what `pop` would give from now on."""
        raise NotImplementedError


class Queue(Frontier):
    """Oldest first."""

    def __init__(self, graph: Graph) -> None:
        Frontier.__init__(self, graph)
        self._nodes = Ints()

    def push(self, node: int, g: float, depth: int) -> None:
        self._nodes.push(node)

    def pop(self) -> int:
        return self._nodes.take() if self._nodes.has_next() else NONE

    def waiting(self) -> Iterable[int]:
        return self._nodes.in_order(False)


class Stack(Frontier):
    """The outcomes of the latest expansion first, in the order that the problem gave them."""

    def __init__(self, graph: Graph) -> None:
        Frontier.__init__(self, graph)
        self._nodes, self._latest = Ints(), Ints()

    def push(self, node: int, g: float, depth: int) -> None:
        self._latest.push(node)

    def pop(self) -> int:
        while self._latest.size:
            self._nodes.push(self._latest.pop())
        return self._nodes.pop() if self._nodes.size else NONE

    def is_empty(self) -> bool:
        return self._nodes.size + self._latest.size == 0

    def waiting(self) -> Iterable[int]:
        return chain(self._latest.in_order(False), self._nodes.in_order(True))


class Cheapest(Frontier):
    """Least g first, or least g + h if `informed`."""

    def __init__(self, graph: Graph, informed: bool) -> None:
        Frontier.__init__(self, graph)
        self._informed = informed
        self._heap = Heap()

    def key(self, node: int, g: float) -> float:
        return g + self.graph.estimate(node) if self._informed else g

    def push(self, node: int, g: float, depth: int) -> None:
        self._heap.push(self.key(node, g), node)

    def pop(self) -> int:
        return self._heap.pop() if self._heap.size else NONE

    def waiting(self) -> Iterable[int]:
        return self._heap.in_order()


class Deepening(Cheapest):
    """Depth first within a bound, which rises when all within it is expanded and labelled."""

    def __init__(self, graph: Graph, informed: bool) -> None:
        Cheapest.__init__(self, graph, informed)
        self._bound = -1.0
        self._within = Stack(graph)

    def push(self, node: int, g: float, depth: int) -> None:
        key = self.key(node, g)
        if key <= self._bound:
            self._within.push(node, g, depth)
        else:
            self._heap.push(key, node)

    def pop(self) -> int:
        if self._within.is_empty() and self._heap.size:
            self._bound = self._heap.least()
            if self.graph.watcher is not None:
                self.graph.watcher.bounded(self._bound)
            while self._heap.size and self._heap.least() <= self._bound:
                self.graph.tick()
                self._within.push(self._heap.pop(), 0.0, 0)
        return self._within.pop()

    def may_label(self) -> bool:
        return self._within.is_empty()

    def waiting(self) -> Iterable[int]:
        return chain(self._within.waiting(), self._heap.in_order())


class Greediest(Cheapest):
    """Least h first, where a tip is only as good as the worst outcome of its action."""

    def key(self, node: int, g: float) -> float:
        graph = self.graph
        worst = graph.estimate(node)
        if graph.first_incoming[node] != NONE:
            action = graph.action_of[graph.first_incoming[node]]
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                if not graph.is_decided(graph.target[edge]):
                    worst = max(worst, graph.estimate(graph.target[edge]))
        if graph.watcher is not None:
            graph.watcher.ranked(node, worst)
        return worst


class Custom(Frontier):
    """Least `priority(node, g, depth)` first, then oldest."""

    def __init__(self, graph: Graph, priority: Callable[[int, float, int], object]) -> None:
        Frontier.__init__(self, graph)
        self._priority = priority
        self._entries: list[tuple[object, int]] = []

    def push(self, node: int, g: float, depth: int) -> None:
        entry = self._priority(node, g, depth), node
        try:
            heappush(self._entries, entry)
        except TypeError as error:
            raise _unsortable(error) from None

    def pop(self) -> int:
        try:
            return heappop(self._entries)[1] if self._entries else NONE
        except TypeError as error:
            raise _unsortable(error) from None

    def waiting(self) -> Iterable[int]:
        entries = self._entries
        places = places_in_order(len(entries), entries.__getitem__)
        return (entries[place][1] for place in places)


def _unsortable(error: TypeError) -> ModelError:
    return ModelError(f"the priorities do not sort ({error}); return numbers or tuples of numbers")
