"""A problem drawn as a networkx graph."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from domains.shortcuts import agreeing
from planner import ModelError, Problem, UsageError
from planner.model.chances import checked_chances

if TYPE_CHECKING:
    import networkx


class _Edge(NamedTuple):
    end: Hashable
    cost: float
    chance: Any  # None if it has none


class GraphProblem(Problem[Hashable, Hashable]):
    """Nodes are states. The edges out of a node that share an `action` are its outcomes.

    An edge without an `action` is a sure move, named after the node that it leads to. An edge
    costs its `cost`, or else its `weight`, or else 1; of parallel outcomes the dearer counts, and
    of parallel sure moves the cheaper. A node may have a `heuristic`. Later changes to the graph
    have no effect.

    An outcome's chance is its edge's `probability`, or else its `chance`. Parallel edges add up,
    the outcomes that have neither share what is left, and an edge of chance 0 is no edge.
    """

    def __init__(
        self, graph: "networkx.Graph[Any]", initial: Hashable, goals: Iterable[Hashable]
    ) -> None:
        goals = [goals] if isinstance(goals, str) or not isinstance(goals, Iterable) else goals
        self.initial, self.goals = initial, frozenset(goals)
        for node in (initial, *self.goals):
            if node not in graph:
                raise UsageError(
                    f"{node!r} is not a node of the graph; "
                    "give one node as the initial state and a list of nodes as the goals"
                )
        self._estimates = dict(graph.nodes(data="heuristic", default=0))
        self._costs: dict[Hashable, dict[Hashable, dict[Hashable, float]]] = {}
        self._chances: dict[tuple[Hashable, Hashable], dict[Hashable, float]] = {}
        for node in graph:
            self._costs[node] = {}
            for action, edges in _edges_by_action(graph, node).items():
                self._add_action(node, action, edges)

    def _add_action(self, node: Hashable, action: Hashable, edges: list[_Edge]) -> None:
        costs: dict[Hashable, float] = {}
        for end, cost, _ in edges:
            costs[end] = max(cost, costs[end]) if end in costs else cost
        stated = [(edge.end, edge.chance) for edge in edges if edge.chance is not None]
        known = dict(stated)
        unstated = [end for end in costs if end not in known]
        self.assumes_odds |= len(unstated) > 1
        if stated:
            chances = self._chances[node, action] = _shared_out(node, action, stated, unstated)
            costs = {end: cost for end, cost in costs.items() if end in chances}
        self._costs[node][action] = costs

    def actions(self, state: Hashable) -> list[Hashable]:
        return list(self._costs[state])

    def results(self, state: Hashable, action: Hashable) -> list[Hashable]:
        return list(self._costs[state][action])

    @agreeing
    def chances(self, state: Hashable, action: Hashable) -> list[tuple[Hashable, float]]:
        ends, stated = self._costs[state][action], self._chances.get((state, action))
        return [(end, stated[end] if stated else 1 / len(ends)) for end in ends]

    def is_goal(self, state: Hashable) -> bool:
        return state in self.goals

    def cost(self, state: Hashable, action: Hashable, outcome: Hashable) -> float:
        return self._costs[state][action][outcome]

    def heuristic(self, state: Hashable) -> float:
        estimate: float = self._estimates[state]
        return estimate


def _edges_by_action(graph: "networkx.Graph[Any]", node: Hashable) -> dict[Hashable, list[_Edge]]:
    """The edges out of the node that can be taken. A sure move keeps only its cheapest."""
    named = {data["action"] for *_, data in graph.edges(node, data=True) if "action" in data}
    found: dict[Hashable, list[_Edge]] = {}
    for _, end, data in graph.edges(node, data=True):
        cost = data.get("cost", data.get("weight", 1))
        edge = _Edge(end, cost, data.get("probability", data.get("chance")))
        if edge.chance == 0:
            continue
        if "action" in data:
            found.setdefault(data["action"], []).append(edge)
        elif end in named or edge.chance not in (None, 1):
            cause = "its default name is taken" if end in named else "a sure move has no odds"
            raise UsageError(
                f"the edge from {node!r} to {end!r} has no action, and {cause}; give it an `action`"
            )
        elif end not in found or cost < found[end][0].cost:
            found[end] = [edge]
    return found


def _shared_out(
    node: Hashable, action: Hashable, stated: list[tuple[Hashable, Any]], unstated: list[Hashable]
) -> dict[Hashable, float]:
    """The chance of each possible outcome, where the `unstated` ones share what is left."""
    left = max(1 - sum(float(chance) for _, chance in stated if hasattr(chance, "__float__")), 0)
    shares = [(end, left / len(unstated)) for end in unstated]
    chances = checked_chances(None, node, action, [*stated, *shares])
    if lacking := [end for end in unstated if end not in chances]:
        raise ModelError(
            f"the other edges of action {action!r} from {node!r} leave no chance for the edge to "
            f"{lacking[0]!r}; give it a `probability`, which may be 0"
        )
    return chances
