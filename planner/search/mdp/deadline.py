# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The greatest chance of arriving within a budget, by backward induction on what is left of it.

The product of a problem and its budget repeats the problem's graph for each amount spent, and has
no loops. So the graph is listed once, and a *cell* stands for a state of the product: a node, and
an amount left. A node has cells only from the least that it needs to the most that it can have.
"""

from collections.abc import Callable
from math import lcm
from typing import Any

from planner.search.graph import Graph
from planner.support.vectors import NONE, Heap, Ints, ints, reals

MOST_CELLS, MOST_READINGS = 20_000_000, 2e9  # some 600 MB; and of edges, some ten seconds
_TIE = 1e-12  # chances that differ by no more than this share are equal but for rounding
_NEARLY_SURE, _LEAST = 1 - 2.0**-53, 2.0**-1022
_MOST_UNITS = 1_000_000_000


class Deadline:
    """`graph` is that of the problem without its budget. `exact` gives a cost as a fraction.

    Call `list_states`, `lay_out` and `solve` in turn, unless one is false: then this does not suit.
    """

    def __init__(self, graph: Graph, budget: Any, exact: Callable[[float], Any]) -> None:
        graph.keeps_loops = True
        self.graph, self._budget, self._exact = graph, budget, exact
        self._order = Ints()  # the nodes that a run can reach within the budget, nearest first
        self.layers: list[int] = []  # how many of them were listed when the cost last rose

    def list_states(self, is_in_reach: Callable[[float], bool]) -> bool:
        """Expand by least cost. `is_in_reach` is asked now and then, with the cost so far."""
        graph, heap, most = self.graph, Heap(False), float(self._budget) * (1 + 1e-9)
        listed, checked, last = bytearray(), 0, 0.0
        graph.start()
        heap.push(0.0, graph.root)
        while heap.size:
            spent = heap.least()
            node = heap.pop()
            if spent > last:
                last = spent
                self.layers.append(self._order.size)
            if graph.edge_count > checked:
                checked = graph.edge_count + 10_000
                if not is_in_reach(spent):
                    return False
            self._order.push(node)
            if graph.is_tip(node):
                graph.expand(node)
                if not graph.has_step_costs:
                    self._ask_costs(node)
            if len(listed) < graph.node_count:
                listed += bytes(graph.node_count)
            listed[node] = 1
            for edge in range(self._first_edge(node), self._end_of_edges(node)):
                target, cost = graph.target[edge], spent + graph.costs[edge]
                if cost <= most and not listed[target] and cost < heap.key_of(target):
                    heap.push(cost, target)
        return True

    def _ask_costs(self, node: int) -> None:
        """The graph has mean costs, and a budget is charged the dearest way to each state."""
        graph, state = self.graph, self.graph.states[node]
        for edge in range(self._first_edge(node), self._end_of_edges(node)):
            action = graph.problem_actions[graph.action_of[edge]]
            graph.costs[edge] = graph.problem.cost(state, action, graph.states[graph.target[edge]])

    def _first_edge(self, node: int) -> int:
        graph = self.graph
        return graph.first_outcome[graph.first_action[node]] if graph.is_expanded(node) else 0

    def _end_of_edges(self, node: int) -> int:
        graph = self.graph
        return graph.first_outcome[graph.end_of_actions[node]] if graph.is_expanded(node) else 0

    def lay_out(self) -> bool:
        """Give each node its cells."""
        if not self._count_in_units():
            return False
        graph, order, cells, readings = self.graph, self._order, 0, 0.0
        self._least, spent = self._distances(True), self._distances(False)
        self._most, self._first = ints(graph.node_count, NONE), ints(graph.node_count, 0)
        places = ints(graph.node_count, NONE)
        for place in range(order.size):
            places[order.items[place]] = place
        for place in range(order.size):
            node = order.items[place]
            self._most[node] = self._units - spent[node]
            if self._most[node] < self._least[node]:
                continue
            first, end = self._first_edge(node), self._end_of_edges(node)
            for edge in range(first, end):
                if not self._price[edge] and NONE < places[graph.target[edge]] <= place:
                    return False  # steps that cost nothing may form a loop
            width = self._most[node] - self._least[node] + 1
            self._first[node] = cells - self._least[node]
            cells, readings = cells + width, readings + float(width) * (end - first)
            if cells > MOST_CELLS or readings > MOST_READINGS:
                return False
        self._chance, self._spent = reals(cells, 0.0), reals(cells, 0.0)
        self._bound, self._choice = reals(cells, 0.0), ints(cells, NONE)
        return True

    def _count_in_units(self) -> bool:
        """Make the budget and each edge's price whole numbers, of the largest unit that serves."""
        graph = self.graph
        distinct = {graph.costs[edge] for edge in range(graph.edge_count)}
        costs = {cost: self._exact(cost) for cost in distinct}
        self._scale = lcm(1, *[cost.denominator for cost in costs.values()])
        if self._budget * self._scale >= _MOST_UNITS:
            return False
        self._units, self._price = int(self._budget * self._scale), ints(graph.edge_count, 0)
        prices = {cost: min(int(x * self._scale), self._units + 1) for cost, x in costs.items()}
        for edge in range(graph.edge_count):
            self._price[edge] = prices[graph.costs[edge]]
        return True

    def _distances(self, is_backward: bool) -> Any:
        """The least cost to a goal, or from the root; and one past the budget for any more."""
        graph, heap = self.graph, Heap(False)
        distance = ints(graph.node_count, self._units + 1)
        heap.reserve(graph.node_count)
        for place in range(graph.goals.size if is_backward else 1):
            node = graph.goals.items[place] if is_backward else graph.root
            distance[node] = 0
            heap.lower(0.0, node)
        while heap.size:
            graph.tick()
            node = heap.pop()
            edge = graph.first_incoming[node] if is_backward else self._first_edge(node)
            end = NONE if is_backward else self._end_of_edges(node)
            while edge != end:
                other = graph.source[graph.action_of[edge]] if is_backward else graph.target[edge]
                if distance[node] + self._price[edge] < distance[other]:
                    distance[other] = distance[node] + self._price[edge]
                    heap.lower(distance[other], other)
                edge = graph.next_incoming[edge] if is_backward else edge + 1
        return distance

    def solve(self) -> tuple[float, float]:
        """The plan's chance and the greatest, which differ by what the ties have given away.

        The cells are filled with the least left first, and then with the farthest node.
        """
        graph, order, heap = self.graph, self._order, Heap(True)
        heap.reserve(order.size)
        for place in range(order.size):
            node = order.items[order.size - 1 - place]
            if self._least[node] <= self._most[node]:
                heap.lower(self._least[node], place)
        while heap.size:
            graph.tick()
            left = int(heap.least())
            place = heap.pop()
            node = order.items[order.size - 1 - place]
            self._fill(node, left)
            if left < self._most[node]:
                heap.lower(left + 1, place)
        cell = self._cell(graph.root, self._units)
        return (0.0, 0.0) if cell == NONE else (self._chance[cell], self._bound[cell])

    def _cell(self, node: int, left: int) -> int:
        return self._first[node] + left if self._least[node] <= left <= self._most[node] else NONE

    def _fill(self, node: int, left: int) -> None:
        """Choose the likeliest action, and of equals the one whose arrivals cost least.

        A chance is 1 only if no run fails, and 0 only if all do.
        """
        graph, cell = self.graph, self._first[node] + left
        best = most = 1.0 if graph.is_goal(node) else 0.0
        best_spent = 0.0
        for action in range(graph.first_action[node], NONE if best else graph.end_of_actions[node]):
            chance = spent = bound = 0.0
            is_sure, may_arrive = True, False
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                after = self._cell(graph.target[edge], left - self._price[edge])
                is_sure = is_sure and after != NONE and self._chance[after] == 1
                if after != NONE:
                    may_arrive = True
                    chance += graph.chance[edge] * self._chance[after]
                    bound += graph.chance[edge] * self._bound[after]
                    paid = self._price[edge] * self._chance[after] + self._spent[after]
                    spent += graph.chance[edge] * paid
            most = max(most, bound)
            if not may_arrive or (best == 1 and not is_sure):
                continue
            chance = 1.0 if is_sure else min(max(chance, _LEAST), _NEARLY_SURE)
            is_likelier = chance > best * (1 + _TIE) or (is_sure and best < 1)
            if is_likelier or (chance >= best * (1 - _TIE) and spent < best_spent):
                best, best_spent, self._choice[cell] = chance, spent, action
        self._chance[cell], self._spent[cell], self._bound[cell] = best, best_spent, max(most, best)

    def action(self, state: Any, spent: Any) -> Any:
        """What to do in a state of the graph, or None if no run from there can arrive."""
        node, left = self.graph.node_of(state), self._units - int(spent * self._scale)
        cell = NONE if node == NONE or left < 0 else self._cell(node, left)
        return None if cell == NONE else self.graph.problem_actions[self._choice[cell]]
