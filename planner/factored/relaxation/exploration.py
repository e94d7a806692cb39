# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Cheapest-first exploration of the relaxed graph, which gives hmax, hadd and FF.

Bonet and Geffner, "Planning as Heuristic Search" (2001); Hoffmann and Nebel, "The FF Planning
System" (2001). An action can be given clauses: further preconditions, each met by any one of its
literals.
"""

import math
from array import array
from collections.abc import Sequence

from planner.factored.relaxation.graph import RelaxedGraph, Surcharges
from planner.support.errors import UsageError
from planner.support.vectors import Heap

UNREACHED = math.inf
CEILING = 1e300  # sums double along a chain, and must not overflow into "unreached"


class Exploration:
    """Relaxed costs from the actions' `prices`: those of hadd if `additive`, or else of hmax."""

    def __init__(self, graph: RelaxedGraph, prices: Sequence[float], additive: bool) -> None:
        self.graph, self.additive = graph, additive
        nodes, operators = graph.node_count, graph.operator_count
        self.prices = array("d", prices) + array("d", [0]) * (operators - len(prices))
        self.needs = array("i", [0]) * operators
        self.needs[:] = self.graph.needs
        self.missing = array("i", [0]) * operators
        self.total = array("d", [0]) * operators
        self.cost = array("d", [0]) * nodes
        self.supporter = array("i", [0]) * nodes
        self.wanted = array("b", [0]) * nodes
        self.needed = array("b", [0]) * nodes
        self.chosen = array("b", [0]) * operators
        self.stack = array("i", [0]) * nodes
        self.stack_size = 0
        self.granted: list[int] = []  # literals that hold at first, as well as their opposites
        self.barred = -1  # a node that nothing may achieve
        self.heap = Heap(fair_ties=False)  # costs tie all the time, and order among them is dear
        self.heap.reserve(nodes)
        self.plan: list[int] = []  # the operators of the last relaxed plan, flagged in `chosen`

        self.clauses: list[tuple[int, ...]] = []
        self.clause_action: list[int] = []
        self.clause_support: list[int] = []
        self.clauses_of: dict[int, list[int]] = {}
        self.clauses_with: list[list[int] | None] = [None] * nodes

        self.targets: tuple[int, ...] = ()
        self.first_edge, self.surcharges = graph.first_edge, Surcharges()
        if graph.first_edge < operators and any(prices):
            from planner.factored.relaxation import balance, repetitions

            self.surcharges = (
                balance.Balance(self, prices)
                if additive
                else repetitions.Repetitions(graph, prices)
            )

    def require(self, action: int, clause: tuple[int, ...]) -> None:
        """From now on the action needs one of these literals too."""
        number = len(self.clauses)
        self.clauses.append(clause)
        self.clause_action.append(action)
        self.clause_support.append(-1)
        self.clauses_of.setdefault(action, []).append(number)
        self.needs[action] += 1
        for literal in clause:
            numbers = self.clauses_with[literal]
            if numbers is None:
                numbers = self.clauses_with[literal] = []
            numbers.append(number)

    def explore(self, state: bytes, targets: tuple[int, ...]) -> float:
        """The cost of reaching all these distinct nodes from the state, which may be inf."""
        graph = self.graph
        self._start(state)
        for node in targets:
            self.wanted[node] = 1
        remaining, value, head = len(targets), 0.0, 0
        while remaining:
            # What holds already waits in a plain queue, which spares the heap most of its work.
            if head < self.stack_size:
                node = self.stack[head]
                head += 1
            elif self.heap.size:
                node = self.heap.pop()
            else:
                value = UNREACHED
                break
            cost = self.cost[node]
            if self.wanted[node]:
                value = value + cost if self.additive else cost
                remaining -= 1
            if self.first_edge < graph.operator_count:
                self._supply_with_edges(node, cost)
            else:
                for place in range(graph.consumer_start[node], graph.consumer_start[node + 1]):
                    self._supply(graph.consumers[place], cost)
            numbers = self.clauses_with[node]
            if numbers is not None:
                for number in numbers:
                    if self.clause_support[number] == -1:
                        self.clause_support[number] = node
                        self._supply(self.clause_action[number], cost)
        for node in targets:
            self.wanted[node] = 0
        return value

    def reaches_without(self, state: bytes, targets: tuple[int, ...], node: int) -> bool:
        """Whether the targets can be reached if this node, which does not hold, never does."""
        self.barred = node
        value = self.explore(state, targets)
        self.barred = -1
        return value < UNREACHED

    def explore_all(self, state: bytes) -> None:
        """Reach all that can be reached, heeding no costs and no clauses."""
        graph, head = self.graph, 0
        self._start(state)
        while head < self.stack_size or self.heap.size:
            node = self.stack[head] if head < self.stack_size else self.heap.pop()
            head += 1
            for place in range(graph.consumer_start[node], graph.consumer_start[node + 1]):
                self._supply(graph.consumers[place], 0.0)

    def cost_of(self, node: int) -> float:
        """The node's cost in the last exploration."""
        return self.cost[node]

    def _start(self, state: bytes) -> None:
        graph = self.graph
        if len(state) < graph.state_bytes:
            raise UsageError("this is not a state of the task")
        self.surcharges.start(state)
        self.missing[:] = self.needs
        self.total[:] = self.prices
        if self.clauses:
            self.clause_support = [-1] * len(self.clauses)
        for node in range(graph.node_count):
            self.cost[node] = UNREACHED
        self.heap.clear()
        self.stack_size = 0
        bits = state
        for place in range(graph.given_count):
            fact = place if place < graph.basic_count else graph.given[place]
            node = 2 * fact + 1 - ((bits[fact >> 3] >> (fact & 7)) & 1)
            self.cost[node] = 0
            self.supporter[node] = -1
            if graph.relevant[node]:
                self.stack[self.stack_size] = node
                self.stack_size += 1
        for node in self.granted:
            if self.cost[node] and graph.relevant[node]:
                self.cost[node] = 0
                self.supporter[node] = -1
                self.stack[self.stack_size] = node
                self.stack_size += 1
        if self.barred >= 0:
            self.cost[self.barred] = -1  # no achiever is cheaper, so it is never queued
        for operator in graph.unconditional:
            if operator >= self.first_edge:
                self._fire(operator, self.surcharges.cost_after(operator, 0.0))
            elif not self.needs[operator]:
                self._fire(operator, self.prices[operator])

    def _supply_with_edges(self, node: int, cost: float) -> None:
        """Supply the node's consumers. A call within the plain loop would slow every task."""
        for place in range(self.graph.consumer_start[node], self.graph.consumer_start[node + 1]):
            operator = self.graph.consumers[place]
            if operator < self.first_edge or self.missing[operator] > 1:
                self._supply(operator, cost)
            else:
                self.missing[operator] = 0
                total = self.total[operator] + cost if self.additive else cost
                self._fire(operator, self.surcharges.cost_after(operator, total))

    def _supply(self, operator: int, cost: float) -> None:
        self.missing[operator] -= 1
        self.total[operator] += cost
        if not self.missing[operator]:
            # Nodes come cheapest first, so the last input is the dearest.
            self._fire(
                operator, self.total[operator] if self.additive else self.prices[operator] + cost
            )

    def _fire(self, operator: int, cost: float) -> None:
        cost = min(cost, CEILING)
        for place in range(
            self.graph.output_start[operator], self.graph.output_start[operator + 1]
        ):
            node = self.graph.outputs[place]
            if cost < self.cost[node]:
                self.cost[node] = cost
                self.supporter[node] = operator
                self.heap.lower(cost, node)

    def relaxed_plan_cost(self, state: bytes, targets: tuple[int, ...]) -> float:
        """FF's estimate. Leaves the operators in `plan`, and flags the nodes used in `needed`."""
        if self.explore(state, targets) == UNREACHED:
            return UNREACHED
        graph = self.graph
        for node in range(graph.node_count):
            self.needed[node] = 0
        self.stack_size = 0
        for node in targets:
            self._need(node)
        for operator in self.plan:
            self.chosen[operator] = 0
        self.plan, self.targets = [], targets
        return self.surcharges.plan_cost(self.extract())

    def extract(self) -> float:
        """Add supporters to the plan until nothing more is needed, and give their price."""
        value = 0.0
        while self.stack_size:
            self.stack_size -= 1
            operator = self.supporter[self.stack[self.stack_size]]
            if operator >= 0 and not self.chosen[operator]:
                value += self.choose(operator)
        return value

    def choose(self, operator: int) -> float:
        """Add the operator to the plan, and give its price."""
        graph = self.graph
        self.chosen[operator] = 1
        self.plan.append(operator)
        for place in range(graph.input_start[operator], graph.input_start[operator + 1]):
            self._need(graph.inputs[place])
        if self.needs[operator] != graph.needs[operator]:
            for number in self.clauses_of[operator]:
                self._need(self.clause_support[number])
        return self.prices[operator]

    def wished(self, state: bytes, targets: tuple[int, ...], granted: list[int]) -> list[int]:
        """Those of the granted literals that a relaxed plan uses, if it may have any for free."""
        self.granted = granted
        found = self.relaxed_plan_cost(state, targets) < UNREACHED
        self.granted = []
        return [node for node in granted if found and self.needed[node]]

    def achieved(self) -> list[int]:
        """The basic literals that the last relaxed plan makes true because it needs them."""
        found = []
        for node in range(2 * self.graph.basic_count):
            if self.needed[node] and self.supporter[node] >= 0:
                found.append(node)
        return found

    def _need(self, node: int) -> None:
        if not self.needed[node]:
            self.needed[node] = 1
            self.stack[self.stack_size] = node
            self.stack_size += 1
