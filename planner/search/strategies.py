"""The seven strategies, and `FrontierSearch` for an order of your own."""

from collections.abc import Callable
from typing import Any

from planner.model.problem import Action, Guarantee, Problem, State
from planner.search import frontier
from planner.search.aostar import AOStar
from planner.search.graph import Graph
from planner.search.harness import run_search
from planner.search.result import Result
from planner.search.routing import Routing
from planner.search.strategy import Strategy
from planner.support.errors import ModelError, UsageError
from planner.support.limits import Limits
from planner.support.vectors import Ints
from planner.support.wording import brief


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


class FrontierSearch:
    """Expands the node of least `priority(node)` first, and the oldest among equals.

    A priority is a number, a tuple or anything else that sorts. Whatever it is, the search is
    sound, and complete on finite problems. It stops as soon as it has a plan.
    """

    def __init__(self, priority: Callable[[Node], Any]) -> None:
        if not callable(priority):
            raise UsageError(f"priority must be a function of a node, not {brief(priority)}")
        self.priority = priority

    def search(
        self, problem: Problem[State, Action], guarantee: Guarantee, limits: Limits
    ) -> Result[State, Action]:
        graph = Graph(problem, limits, cyclic=_is_cyclic(guarantee))

        def priority(number: int, g: float, depth: int) -> object:
            node = Node(graph, number, g, depth)
            value = self.priority(node)
            limits.check()
            if value is None or value != value:
                raise ModelError(
                    f"the priority of state {brief(node.state)} is {value}, which does not sort; "
                    "return a number or a tuple"
                )
            return value

        return _first_plan(frontier.Custom(graph, priority))


class _Builtin:
    def __init__(self, search: Callable[[Any, bool, Limits], Result[Any, Any]]) -> None:
        self._search = search

    def search(
        self, problem: Problem[State, Action], guarantee: Guarantee, limits: Limits
    ) -> Result[State, Action]:
        return self._search(problem, _is_cyclic(guarantee), limits)


def _is_cyclic(guarantee: Guarantee) -> bool:
    return Guarantee(guarantee) is Guarantee.STRONG_CYCLIC


def _first_plan(tips: frontier.Frontier) -> Result[Any, Any]:
    return run_search(tips.graph, frontier.FrontierLoop(tips).run)


def _dfs(problem: Problem[Any, Any], cyclic: bool, limits: Limits) -> Result[Any, Any]:
    return _first_plan(frontier.Stack(Graph(problem, limits, cyclic=cyclic, unit_costs=True)))


def _bfs(problem: Problem[Any, Any], cyclic: bool, limits: Limits) -> Result[Any, Any]:
    tips = frontier.Queue(Graph(problem, limits, cyclic=cyclic, unit_costs=True))
    if cyclic:
        return _first_plan(tips)
    return run_search(tips.graph, frontier.FrontierLoop(tips, least_step=1.0).run, "depth")


def _ucs(problem: Problem[Any, Any], cyclic: bool, limits: Limits) -> Result[Any, Any]:
    tips = frontier.Cheapest(Graph(problem, limits, cyclic=cyclic), informed=False)
    if cyclic:
        return _first_plan(tips)
    return run_search(tips.graph, frontier.FrontierLoop(tips, least_step=0.0).run, "cost")


def greedy_search(
    problem: Problem[Any, Any], cyclic: bool, limits: Limits
) -> tuple[Graph, Callable[[], Ints]]:
    """A graph to start, and its search. Stopped as an expansion begins, it can be called again."""
    graph = Graph(problem, limits, cyclic=cyclic, unit_costs=True, informed=not cyclic)
    if cyclic:
        return graph, Routing(graph).run
    return graph, lambda: frontier.FrontierLoop(frontier.Greediest(graph, informed=True)).run()


def _greedy(problem: Problem[Any, Any], cyclic: bool, limits: Limits) -> Result[Any, Any]:
    return run_search(*greedy_search(problem, cyclic, limits))


def _astar(problem: Problem[Any, Any], cyclic: bool, limits: Limits) -> Result[Any, Any]:
    graph = Graph(problem, limits, cyclic=cyclic, informed=True)
    if cyclic:
        return _first_plan(frontier.Cheapest(graph, informed=True))
    return run_search(graph, AOStar(graph).run, "cost")


def _deepen(
    problem: Problem[Any, Any], cyclic: bool, limits: Limits, informed: bool
) -> Result[Any, Any]:
    if cyclic:
        graph = Graph(problem, limits, cyclic=True, unit_costs=not informed, informed=informed)
        return _first_plan(frontier.Deepening(graph, informed))
    from planner.search.bounded import search_bounded

    return search_bounded(problem, limits, unit_costs=not informed, use_heuristic=informed)


def _ids(problem: Problem[Any, Any], cyclic: bool, limits: Limits) -> Result[Any, Any]:
    return _deepen(problem, cyclic, limits, informed=False)


def _idastar(problem: Problem[Any, Any], cyclic: bool, limits: Limits) -> Result[Any, Any]:
    return _deepen(problem, cyclic, limits, informed=True)


STRATEGIES: dict[str, Strategy] = {
    "dfs": _Builtin(_dfs),
    "bfs": _Builtin(_bfs),
    "ucs": _Builtin(_ucs),
    "ids": _Builtin(_ids),
    "greedy": _Builtin(_greedy),
    "astar": _Builtin(_astar),
    "idastar": _Builtin(_idastar),
}
