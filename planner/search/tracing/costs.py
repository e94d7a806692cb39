"""The costs that a trace tells: those of the plans in the graph so far, and how each adds up."""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from math import inf, isclose

from planner.search.tracing.graph_sketch import GraphSketch
from planner.support.vectors import NONE
from planner.views.trace.events import divided, figure, share

MOST_TERMS = 8  # of a sum that is written out


class KnownPlans:
    """The cheapest strong plan from each state, of those that lie wholly in the drawn graph.

    The graph's own label keeps the first plan that it saw, which an optimal search goes on from.
    """

    def __init__(self, sketch: GraphSketch) -> None:
        self._sketch, self._graph = sketch, sketch.graph
        self._cost: dict[int, float] = {}
        self._choice: dict[int, int] = {}
        self.told: dict[int, float] = {}

    def cost(self, node: int) -> float:
        return 0.0 if self._graph.is_goal(node) else self._cost.get(node, inf)

    def _worst(self, action: int) -> float:
        return max([cost + self.cost(outcome) for outcome, _, cost in self._sketch.ways[action]])

    def news(self, expanded: int) -> Iterator[tuple[int, int]]:
        """Each state that the expansion gives a cheaper plan, with its action, outcomes first.

        A plan that is too dear to be part of the root's is left out until it is needed.
        """
        graph, offers = self._graph, list[tuple[float, int]]()
        for action in graph.actions(expanded):
            heappush(offers, (self._worst(action), action))
        while offers:
            cost, action = heappop(offers)
            if cost >= self.cost(node := graph.source[action]):
                continue
            self._cost[node], self._choice[node] = cost, action
            if self._sketch.cheapest[node] + cost <= self.cost(graph.root):
                yield from self._untold(node)
            edge = graph.first_incoming[node]
            while edge != NONE:
                heappush(offers, (self._worst(graph.action_of[edge]), graph.action_of[edge]))
                edge = graph.next_incoming[edge]

    def _untold(self, top: int) -> Iterator[tuple[int, int]]:
        todo = [top]
        while todo:
            action = self._choice[node := todo[-1]]
            if below := [x for x in self._graph.outcomes(action) if self._is_untold(x)]:
                todo += below
            elif self._is_untold(todo.pop()):
                self._cost[node] = self._worst(action)
                yield node, action
                self.told[node] = self._cost[node]

    def _is_untold(self, node: int) -> bool:
        return node in self._cost and self.told.get(node) != self._cost[node]


def working(
    sketch: GraphSketch, action: int, value_of: Callable[[int], float], total: float
) -> str | None:
    """The sum by which the action is worth `total`; None if the outcomes' values give another."""
    graph, ways = sketch.graph, sketch.ways[action]
    node, is_priced = graph.source[action], graph.request.criterion.cost_weight > 0
    terms, values, leaving = [], [], 0.0
    for outcome, chance, cost in ways:
        stays = graph.average and outcome == node
        parts = [cost] if is_priced else []
        parts += [] if stays else [value_of(outcome)]
        leaving += 0 if stays else chance
        if parts:
            text = " + ".join(map(figure, parts))
            if graph.average and len(ways) > 1:
                text = f"{share(chance)} × " + (f"({text})" if parts[1:] else text)  # noqa: RUF001
            terms.append(text)
            values.append(sum(parts) * (chance if graph.average else 1))
    if not leaving:
        return None
    if not graph.average:
        text, found = f"max({', '.join(terms)})" if terms[1:] else terms[0], max(values)
    else:
        text, found = " + ".join(terms), sum(values) / leaving
        if any(outcome == node for outcome, _, _ in ways):  # it is tried until it leaves
            text = divided(f"({text})" if terms[1:] else text, leaving)
    if not isclose(found, total, rel_tol=1e-9):
        return None
    return figure(total) if terms[MOST_TERMS:] else f"{text} = {figure(total)}"
