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

    An outcome's chance is its edge's `probability`, or else its `chance`. Parallel edges add up,
    and the outcomes that have neither share what is left.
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
        self._stated: dict[tuple[Hashable, Hashable], list[tuple[Hashable, Any]]] = {}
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
                chance = data.get("probability", data.get("chance"))
                if "action" in data and chance is not None:
                    self._stated.setdefault((node, data["action"]), []).append((end, chance))

    def actions(self, state: Hashable) -> list[Hashable]:
        return list(self._moves[state])

    def results(self, state: Hashable, action: Hashable) -> list[Hashable]:
        return list(self._moves[state][action])

    def chances(self, state: Hashable, action: Hashable) -> list[tuple[Hashable, float]]:
        # Whoever asks checks the numbers: a graph that is planned without odds may hold anything.
        stated = self._stated.get((state, action), [])
        known = dict(stated)
        others = [end for end in self._moves[state][action] if end not in known]
        left = max(
            1 - sum(float(chance) for _, chance in stated if hasattr(chance, "__float__")), 0
        )
        return [*stated, *((end, left / len(others)) for end in others)]

    def is_goal(self, state: Hashable) -> bool:
        return state in self.goals

    def cost(self, state: Hashable, action: Hashable, outcome: Hashable) -> float:
        return self._moves[state][action][outcome]

    def heuristic(self, state: Hashable) -> float:
        estimate: float = self._estimates[state]
        return estimate
