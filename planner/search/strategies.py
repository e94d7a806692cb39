"""The searches that the seven strategies stand for. `portfolio/selection.py` has the table."""

from collections.abc import Callable
from typing import Any

from planner.search.frontier_search import FrontierLoop
from planner.search.frontiers import Cheapest, Custom, Deepening, Frontier, Greediest, Queue, Stack
from planner.search.graph import Graph
from planner.search.graph_solver import Search
from planner.search.solver import Heuristic, Request
from planner.support.errors import ModelError
from planner.support.wording import brief

# Any strong plan.


def recursion(request: Request) -> Search:
    from planner.search.depth_first import DepthFirst

    graph = Graph(request, unit_costs=True)
    return Search(graph, DepthFirst(graph).run)


def greedy(request: Request) -> Search:
    """Greedy best-first search, which can be run again after a turn is over, and goes on."""
    if request.criterion.retries:
        from planner.search.incremental import IncrementalSearch

        graph = Graph(request, unit_costs=True)
        return Search(graph, IncrementalSearch(graph).run)
    graph = Graph(request, unit_costs=True, informed=True)
    return Search(graph, lambda: FrontierLoop(Greediest(graph, informed=True)).run())


# The strong plan of least depth.


def shallowest_plan(request: Request) -> Search:
    tips = Queue(Graph(request, unit_costs=True))
    return Search(tips.graph, FrontierLoop(tips, least_step=1.0).run)


def bounded_depth(request: Request) -> Search:
    # A state that is not a goal is a step from one at least, so the last layer stays shut.
    one_step = request._replace(heuristic=Heuristic(lambda state: 1.0))
    return _bounded(Graph(one_step, unit_costs=True, informed=True))


# The strong plan of least worst-case cost.


def cheapest_plan(request: Request) -> Search:
    tips = Cheapest(Graph(request), informed=False)
    return Search(tips.graph, FrontierLoop(tips, least_step=0.0).run)


def ao_star(request: Request) -> Search:
    from planner.search.aostar import AOStar

    graph = Graph(request, informed=True)
    return Search(graph, AOStar(graph).run)


def bounded_cost(request: Request) -> Search:
    return _bounded(Graph(request, informed=True))


def _bounded(graph: Graph) -> Search:
    from planner.search.bounded import CostTree

    return Search(graph, CostTree(graph).deepen)


# Any strong-cyclic plan. These differ only in the order of the frontier.


def depth_first(request: Request) -> Search:
    return _first_plan(Stack(Graph(request, unit_costs=True)))


def breadth_first(request: Request) -> Search:
    return _first_plan(Queue(Graph(request, unit_costs=True)))


def uniform_cost(request: Request) -> Search:
    return _first_plan(Cheapest(Graph(request), informed=False))


def best_first(request: Request) -> Search:
    return _first_plan(Cheapest(Graph(request, informed=True), informed=True))


def rising_depth(request: Request) -> Search:
    return _first_plan(Deepening(Graph(request, unit_costs=True), informed=False))


def rising_cost(request: Request) -> Search:
    return _first_plan(Deepening(Graph(request, informed=True), informed=True))


def _first_plan(tips: Frontier) -> Search:
    return Search(tips.graph, lambda: FrontierLoop(tips).run())


# Any plan of either kind, in a user's order.


class Tip:
    """A state that waits to be expanded, with the cost `g` and `depth` of a path to it."""

    __slots__ = ("_graph", "_number", "depth", "g", "state")

    def __init__(self, graph: Graph, number: int, g: float, depth: int) -> None:
        self._graph, self._number = graph, number
        self.state: Any = graph.states[number]
        self.g = g
        self.depth = depth

    @property
    def h(self) -> float:
        """The heuristic value of the state, which is computed only if it is asked for."""
        return self._graph.estimate(self._number)

    def __repr__(self) -> str:
        return f"Node(state={self.state!r}, g={self.g}, depth={self.depth})"


def by_priority(priority: Callable[[Tip], Any], request: Request) -> Search:
    graph = Graph(request)

    def checked(number: int, g: float, depth: int) -> object:
        tip = Tip(graph, number, g, depth)
        value = priority(tip)
        request.limits.check()
        if value is None or value != value:
            raise ModelError(
                f"the priority of state {brief(tip.state)} is {value}, which does not sort; "
                "return a number or a tuple"
            )
        return value

    return _first_plan(Custom(graph, checked))
