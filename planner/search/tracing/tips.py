"""The frontier of a search, as a trace lists it."""

from collections.abc import Callable, Iterable
from itertools import chain, islice
from math import inf

import attrs

from planner.search.tracing.graph_sketch import GraphSketch
from planner.support.vectors import NONE, Heap
from planner.views.trace.events import Waiting
from planner.views.trace.sketch import MOST_LISTED

MOST_READ = 1000  # entries for one listing, as most of a frontier's may be stale


class Tips:
    """The tips that wait. Events get their listing later, once it is known which tip is next.

    Unless the search has a frontier of its own, each unexpanded state waits: first those that
    the search is `heading_for`, and then the rest by f.
    """

    def __init__(self, sketch: GraphSketch) -> None:
        self._sketch, self._graph = sketch, sketch.graph
        self.waiting: set[int] = set()
        self.count: Callable[[], int] = self.waiting.__len__
        self.in_order: Callable[[], Iterable[int]] | None = None  # stale entries too
        self.heading_for: Callable[[], Iterable[int]] = tuple
        self._by_f = Heap()
        self._listed_until = 0  # the events before this one have their frontier

    def reached(self, node: int) -> None:
        """The node is new, or a cheaper path to it is."""
        if self.in_order is None and self._graph.is_tip(node):
            numbers = self._sketch.numbers(node)
            self.waiting.add(node)
            self._by_f.push(numbers.get("f", numbers["g"]), node)

    def remove(self, node: int) -> None:
        if node in self.waiting and self.in_order is None:
            self._by_f.push(-inf, node)
            self._by_f.pop()
        self.waiting.discard(node)

    def list(self, taken: int = NONE) -> None:
        """Give the latest events their frontier. `taken` has just been taken from its head."""
        sketch, events = self._sketch, self._sketch.trace.events
        if self._listed_until == len(events):
            return
        rest = (
            self.in_order() if self.in_order else chain(self.heading_for(), self._by_f.in_order())
        )
        rows: dict[int, Waiting] = {}
        for node in islice(chain([taken], rest), MOST_READ):
            is_live = node == taken or node in self.waiting
            if is_live and node not in rows and node != NONE and self._graph.is_tip(node):
                rows[node] = sketch.row(node, sketch.numbers(node))
                if len(rows) == MOST_LISTED:
                    break
        listed, count = tuple(rows.values()), max(self.count(), len(rows))
        for place in range(self._listed_until, len(events)):
            events[place] = attrs.evolve(events[place], frontier=listed, waiting=count)
        self._listed_until = len(events)
