"""A problem drawn as a networkx graph."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

from planner import Problem, UsageError

if TYPE_CHECKING:
    import networkx


class GraphProblem(Problem[Hashable, Hashable]):
    """Nodes are states. The edges out of a node that share an `action` are its outcomes.

    An edge without an `action` is a sure move, named after the node that it leads to. An edge
    costs its `cost`, or else its `weight`, or else 1; of parallel outcomes the dearer counts, and
    of parallel sure moves the cheaper. A node may have a `heuristic`. Later changes to the graph
    have no effect.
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
        self._moves: dict[Hashable, dict[Hashable, dict[Hashable, float]]] = {}
        for node in graph:
            moves = self._moves[node] = {}
            named = {
                data["action"] for *_, data in graph.edges(node, data=True) if "action" in data
            }
            for _, end, data in graph.edges(node, data=True):
                if "action" not in data and end in named:
                    raise UsageError(
                        f"the edge from {node!r} to {end!r} has no action, and its default name "
                        "is taken by another edge; give it an `action`"
                    )
                cost = data.get("cost", data.get("weight", 1))
                outcomes = moves.setdefault(data.get("action", end), {})
                pick = max if "action" in data else min
                outcomes[end] = pick(cost, outcomes[end]) if end in outcomes else cost

    def actions(self, state: Hashable) -> list[Hashable]:
        return list(self._moves[state])

    def results(self, state: Hashable, action: Hashable) -> list[Hashable]:
        return list(self._moves[state][action])

    def is_goal(self, state: Hashable) -> bool:
        return state in self.goals

    def cost(self, state: Hashable, action: Hashable, outcome: Hashable) -> float:
        return self._moves[state][action][outcome]

    def heuristic(self, state: Hashable) -> float:
        estimate: float = self._estimates[state]
        return estimate
