"""The seven strategies, and `FrontierSearch` for an order of your own."""

from collections.abc import Callable
from typing import Any

from planner.model.criteria import STRONG, STRONG_CYCLIC, Criterion
from planner.search.frontier_search import FrontierLoop
from planner.search.frontiers import Cheapest, Custom, Deepening, Frontier, Greediest, Queue, Stack
from planner.search.graph import Graph
from planner.search.harness import Search, run_search
from planner.search.request import Request, Searcher
from planner.search.result import Result
from planner.support.errors import ModelError, UsageError
from planner.support.wording import brief

Plain = Callable[[Request], Search]
Averaging = Callable[[Request], Result[Any, Any]]


class Node:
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


class FrontierSearch(Searcher):
    """Expands the node of least `priority(node)` first, and the oldest among equals.

    A priority is a number, a tuple or anything else that sorts. Whatever it is, the search is
    sound, and complete on finite problems. It stops as soon as it has a plan.
    """

    def __init__(self, priority: Callable[[Node], Any]) -> None:
        if not callable(priority):
            raise UsageError(f"priority must be a function of a node, not {brief(priority)}")
        self.priority = priority

    def _answer(self, request: Request) -> Result[Any, Any]:
        graph = Graph(request)

        def priority(number: int, g: float, depth: int) -> object:
            node = Node(graph, number, g, depth)
            value = self.priority(node)
            request.limits.check()
            if value is None or value != value:
                raise ModelError(
                    f"the priority of state {brief(node.state)} is {value}, which does not sort; "
                    "return a number or a tuple"
                )
            return value

        return run_search(_first_plan(Custom(graph, priority)))


class NamedStrategy(Searcher):
    """One idea, with the search that it means under each criterion that it serves."""

    def __init__(
        self, strong: Plain, cyclic: Plain, odds: Averaging | None, *, informed: bool
    ) -> None:
        self.plain, self._odds = {STRONG: strong, STRONG_CYCLIC: cyclic}, odds
        self.informed = informed

    def _serves(self, criterion: Criterion) -> bool:
        return criterion in self.plain or self._odds is not None

    def _answer(self, request: Request) -> Result[Any, Any]:
        if self._odds is None or request.criterion in self.plain:
            return run_search(self.plain[request.criterion](request))
        return self._odds(request)


def _first_plan(tips: Frontier) -> Search:
    return Search(tips.graph, lambda: FrontierLoop(tips).run())


def _depth_first(request: Request) -> Search:
    return _first_plan(Stack(Graph(request, unit_costs=True)))


def _recursion(request: Request) -> Search:
    from planner.search.depth_first import DepthFirst

    graph = Graph(request, unit_costs=True)
    return Search(graph, DepthFirst(graph).run)


def _breadth_first(request: Request) -> Search:
    return _first_plan(Queue(Graph(request, unit_costs=True)))


def _shallowest_plan(request: Request) -> Search:
    tips = Queue(Graph(request, unit_costs=True))
    return Search(tips.graph, FrontierLoop(tips, least_step=1.0).run, "depth")


def _uniform_cost(request: Request) -> Search:
    return _first_plan(Cheapest(Graph(request), informed=False))


def _cheapest_plan(request: Request) -> Search:
    tips = Cheapest(Graph(request), informed=False)
    return Search(tips.graph, FrontierLoop(tips, least_step=0.0).run, "cost")


def _greedy(request: Request) -> Search:
    graph = Graph(request, unit_costs=True, informed=True)
    return Search(graph, lambda: FrontierLoop(Greediest(graph, informed=True)).run())


def _routing(request: Request) -> Search:
    from planner.search.routing import Routing

    graph = Graph(request, unit_costs=True)
    return Search(graph, Routing(graph).run)


def _best_first(request: Request) -> Search:
    return _first_plan(Cheapest(Graph(request, informed=True), informed=True))


def _ao_star(request: Request) -> Search:
    from planner.search.aostar import AOStar

    graph = Graph(request, informed=True)
    return Search(graph, AOStar(graph).run, "cost")


def _rising_depth(request: Request) -> Search:
    return _first_plan(Deepening(Graph(request, unit_costs=True), informed=False))


def _rising_cost(request: Request) -> Search:
    return _first_plan(Deepening(Graph(request, informed=True), informed=True))


def _bounded_depth(request: Request) -> Search:
    # A state that is not a goal is a step from one at least, so the last layer stays shut.
    one_step = request._replace(heuristic=lambda state: 1.0)
    return _bounded(Graph(one_step, unit_costs=True, informed=True), "depth")


def _bounded_cost(request: Request) -> Search:
    return _bounded(Graph(request, informed=True), "cost")


def _bounded(graph: Graph, objective: str) -> Search:
    from planner.search.bounded import CostTree

    return Search(graph, CostTree(graph).deepen, objective)


def _lao_star(request: Request, breadth_first: bool = False) -> Result[Any, Any]:
    from planner.search.odds.anytime import OddsSearch

    return OddsSearch(request, breadth_first).result(outermost=True)


def _by_layers(request: Request) -> Result[Any, Any]:
    return _lao_star(request, breadth_first=True)


# For strong plans, for strong-cyclic ones, and for the criteria of odds.
STRATEGIES = {
    "dfs": NamedStrategy(_recursion, _depth_first, None, informed=False),
    "bfs": NamedStrategy(_shallowest_plan, _breadth_first, _by_layers, informed=False),
    "ucs": NamedStrategy(_cheapest_plan, _uniform_cost, _lao_star, informed=False),
    "ids": NamedStrategy(_bounded_depth, _rising_depth, None, informed=False),
    "greedy": NamedStrategy(_greedy, _routing, None, informed=True),
    "astar": NamedStrategy(_ao_star, _best_first, _lao_star, informed=True),
    "idastar": NamedStrategy(_bounded_cost, _rising_cost, None, informed=True),
}


def greedy_search(request: Request) -> Search:
    """Stopped as an expansion begins, this search can be run again, and goes on."""
    return STRATEGIES["greedy"].plain[request.criterion](request)
