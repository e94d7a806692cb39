# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""LM-cut: an admissible sum of the costs of disjoint landmarks.

Helmert and Domshlak, "Landmarks, Critical Paths and Abstractions" (2009). Each cut here is all the
operators that enter the goal zone. That is a landmark too, and spares a pass from the start.
Where a comparison takes several steps, its landmark is that many uses (after Kuroiwa, Shleyfman,
Piacentini, Castro and Beck, 2021).
"""

from array import array
from collections.abc import Sequence
from math import inf

from planner.factored.relaxation.graph import RelaxedGraph, Surcharges
from planner.support.errors import UsageError
from planner.support.vectors import NONE, Heap, Ints, ints, reals

UNREACHED = inf


class LandmarkCut:
    """The LM-cut heuristic, for actions that cost these `prices`."""

    def __init__(self, graph: RelaxedGraph, prices: Sequence[float]) -> None:
        self.graph, nodes, operators = graph, graph.node_count, graph.operator_count
        self.prices = array("d", prices) + array("d", [0]) * (operators - len(prices))
        self.left = array("d", [0]) * operators  # of each price, after the cuts so far
        self.missing = array("i", [0]) * operators
        self.critical = ints(operators, NONE)  # the operator's dearest input
        self.cost = reals(nodes, UNREACHED)
        self.heap, self.zone, self.cut = Heap(fair_ties=False), Ints(), Ints()
        self.heap.reserve(nodes)
        self._forget_rounds()
        self._index_producers()
        self.wanted = reals(nodes, 1.0)  # how often the landmark needs a lift of the zone
        self.fewest_uses = 1.0
        self.repetitions = Surcharges()
        if graph.first_edge < operators:
            from planner.factored.relaxation.repetitions import Repetitions

            self.repetitions = Repetitions(graph, prices)

    def _forget_rounds(self) -> None:
        self.round = 0
        self.cut_in, self.zone_in = ints(len(self.left), 0), ints(len(self.cost), 0)

    def _index_producers(self) -> None:
        graph = self.graph
        count = graph.output_start[graph.operator_count]
        self.producer_start, self.producers = ints(graph.node_count + 1, 0), ints(count, 0)
        for place in range(count):
            self.producer_start[graph.outputs[place] + 2] += 1
        for node in range(graph.node_count):
            self.producer_start[node + 2] += self.producer_start[node + 1]
        for operator in range(graph.operator_count):
            for place in range(graph.output_start[operator], graph.output_start[operator + 1]):
                node = graph.outputs[place]
                self.producers[self.producer_start[node + 1]] = operator
                self.producer_start[node + 1] += 1

    def estimate(self, state: bytes) -> float:
        self._explore(state)
        if self.cost[self.graph.goal] == UNREACHED:
            return UNREACHED
        total = 0.0
        if self.round > 1 << 30:
            self._forget_rounds()
        while self.cost[self.graph.goal] > 0:
            least = self._find_cut()
            total += least * self.fewest_uses
            while self.cut.has_next():
                operator = self.cut.take()
                self.left[operator] -= least
                self._choose_critical(operator)
                self._fire(operator)
            self._lower_costs()
        return total

    def _explore(self, state: bytes) -> None:
        """hmax of every node."""
        graph = self.graph
        if len(state) < graph.state_bytes:
            raise UsageError("this is not a state of the task")
        self.repetitions.start(state)
        self.left[:], self.missing[:] = self.prices, graph.needs
        for node in range(graph.node_count):
            self.cost[node] = UNREACHED
        for place in range(graph.given_count):
            self.cost[_literal(state, graph.given[place])] = 0
        for place in range(graph.given_count):
            self._supply(_literal(state, graph.given[place]))
        for operator in graph.unconditional:
            self._fire(operator)
        while self.heap.size:
            self._supply(self.heap.pop())

    def _supply(self, node: int) -> None:
        graph = self.graph
        for place in range(graph.consumer_start[node], graph.consumer_start[node + 1]):
            operator = graph.consumers[place]
            self.missing[operator] -= 1
            if not self.missing[operator]:
                self.critical[operator] = node
                self._fire(operator)

    def _fire(self, operator: int) -> None:
        graph, critical = self.graph, self.critical[operator]
        cost = self.left[operator] + (0.0 if critical == NONE else self.cost[critical])
        for place in range(graph.output_start[operator], graph.output_start[operator + 1]):
            node = graph.outputs[place]
            if cost < self.cost[node]:
                self.cost[node] = cost
                self.heap.lower(cost, node)

    def _find_cut(self) -> float:
        """The zone is what reaches the goal for free. Returns the least price in its cut."""
        self.round += 1
        self.zone.clear()
        self.cut.clear()
        self.zone.push(self.graph.goal)
        self.zone_in[self.graph.goal] = self.round
        while self.zone.has_next():
            node = self.zone.take()
            for place in range(self.producer_start[node], self.producer_start[node + 1]):
                operator = self.producers[place]
                critical = self.critical[operator]
                if self.missing[operator] or self.left[operator]:
                    continue
                if operator >= self.graph.first_edge:
                    self._enter_by_edge(operator, critical)
                elif not self._is_inside(critical):
                    self.zone_in[critical] = self.round
                    self.zone.push(critical)
        if self.graph.first_edge < self.graph.operator_count:
            self._count_uses()
        least = UNREACHED
        while self.zone.size:
            node = self.zone.pop()
            for place in range(self.producer_start[node], self.producer_start[node + 1]):
                operator = self.producers[place]
                if self.missing[operator] or self.cut_in[operator] == self.round:
                    continue
                if not self._is_inside(self.critical[operator]):
                    self.cut_in[operator] = self.round
                    self.cut.push(operator)
                    least = min(least, self.left[operator])
        return least

    def _count_uses(self) -> None:
        """How many uses of the cut's operators it takes, at least, to enter the zone."""
        self.fewest_uses = UNREACHED
        for step in range(self.zone.size):
            node = self.zone.items[step]
            for place in range(self.producer_start[node], self.producer_start[node + 1]):
                operator = self.producers[place]
                if not self.missing[operator] and not self._is_inside(self.critical[operator]):
                    self.fewest_uses = min(self.fewest_uses, self.wanted[node])

    def _enter_by_edge(self, operator: int, critical: int) -> None:
        graph, wanted = self.graph, 1.0
        lift = graph.inputs[graph.input_start[operator]]
        if self.cost[lift] >= self.cost[critical]:  # of inputs that tie, it alone counts uses
            critical = self.critical[operator] = lift
            wanted = self.repetitions.fewest_uses(operator)
        if not self._is_inside(critical):
            self.zone_in[critical], self.wanted[critical] = self.round, wanted
            self.zone.push(critical)
        self.wanted[critical] = min(self.wanted[critical], wanted)

    def _is_inside(self, node: int) -> bool:
        return node != NONE and self.zone_in[node] == self.round

    def _lower_costs(self) -> None:
        graph = self.graph
        while self.heap.size:
            node = self.heap.pop()
            for place in range(graph.consumer_start[node], graph.consumer_start[node + 1]):
                operator = graph.consumers[place]
                if self.critical[operator] == node and not self.missing[operator]:
                    self._choose_critical(operator)
                    self._fire(operator)

    def _choose_critical(self, operator: int) -> None:
        graph = self.graph
        for place in range(graph.input_start[operator], graph.input_start[operator + 1]):
            if self.cost[graph.inputs[place]] > self.cost[self.critical[operator]]:
                self.critical[operator] = graph.inputs[place]


def _literal(state: bytes, fact: int) -> int:
    return 2 * fact + 1 - ((state[fact >> 3] >> (fact & 7)) & 1)
