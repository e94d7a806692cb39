"""How the world defeats each action, read from an explored graph whose root has no plan."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple

from planner.search.graph import Graph


class Move(NamedTuple):
    """An action, and the outcome that the world picks."""

    connector: int
    outcome: int


class Ending(Enum):
    DEAD_END = "dead end"  # no run from the last outcome leads to a goal
    LOOP = "loop"  # the last outcome came earlier in the run
    UNKNOWN = "unknown"  # the graph is too incomplete to tell


class Defeat(NamedTuple):
    moves: list[Move]
    ending: Ending


class Defeats:
    """For each action at the root, one run on which the agent does its best and still fails."""

    def __init__(self, graph: Graph, check: Callable[[], object]) -> None:
        self._graph, self._check = graph, check
        self._distance = self._distances()

    def connectors(self, node: int) -> range:
        return range(self._graph.first.data[node], self._graph.last.data[node])

    def outcomes(self, connector: int) -> Sequence[int]:
        edges = self._graph.edges.data
        return list(self._graph.target.data[edges[connector] : edges[connector + 1]])

    def is_dead_end(self, node: int) -> bool:
        return node not in self._distance

    def of(self, connector: int) -> Defeat:
        outcomes = self.outcomes(connector)
        for outcome in outcomes:
            if self.is_dead_end(outcome):
                return Defeat([Move(connector, outcome)], Ending.DEAD_END)
        if outcomes == [0] or (0 in outcomes and not self._graph.cyclic):
            return Defeat([Move(connector, 0)], Ending.LOOP)
        if self._graph.cyclic or not self._graph.dead.data[0]:
            return self._to_dead_end(connector)
        return self._resisting(connector)

    def _distances(self) -> dict[int, int]:
        """Steps, with luck, to a goal or a tip. Dead ends are the nodes that have none."""
        graph = self._graph
        queue = [n for n in range(graph.first.size) if graph.is_goal(n) or graph.is_tip(n)]
        distance = dict.fromkeys(queue, 0)
        for node in queue:
            self._check()
            edge = graph.incoming.data[node]
            while edge >= 0:
                parent = graph.source.data[graph.connector.data[edge]]
                if parent not in distance:
                    distance[parent] = distance[node] + 1
                    queue.append(parent)
                edge = graph.sibling.data[edge]
        return distance

    def _to_dead_end(self, first: int) -> Defeat:
        """The shortest run to a gamble: an action that leads on with luck, and else to a dead end.

        With retries allowed, only such gambles can stand between a state and a plan.
        """
        graph = self._graph
        proved = graph.dead.data[0]
        came_by: dict[int, int] = {0: -1}
        queue = [first]
        for connector in queue:
            self._check()
            outcomes = self.outcomes(connector)
            fatal = [outcome for outcome in outcomes if self.is_dead_end(outcome)]
            source = graph.source.data[connector]
            if fatal and self._promise(connector) < (False, self._distance[source]):
                moves = [Move(connector, fatal[0])]
                while node := graph.source.data[moves[-1].connector]:
                    moves.append(Move(came_by[node], node))
                return Defeat(moves[::-1], Ending.DEAD_END)
            for outcome in () if fatal else outcomes:
                if outcome not in came_by and (graph.dead.data[outcome] or not proved):
                    came_by[outcome] = connector
                    queue += sorted(self.connectors(outcome), key=self._promise)
        if proved:
            return self._resisting(first)
        return Defeat([Move(first, self.outcomes(first)[0])], Ending.UNKNOWN)

    def _resisting(self, connector: int) -> Defeat:
        """The agent heads for a goal, and the world keeps to the states that have no plan."""
        dead, seen = self._graph.dead.data, {0}
        moves: list[Move] = []
        while True:
            self._check()
            lost = [outcome for outcome in self.outcomes(connector) if dead[outcome]]
            if not lost:
                return Defeat(
                    [*moves, Move(connector, self.outcomes(connector)[0])], Ending.UNKNOWN
                )
            node = min(lost, key=lambda each: (not self.is_dead_end(each), each not in seen))
            moves.append(Move(connector, node))
            if self.is_dead_end(node) or node in seen:
                return Defeat(moves, Ending.LOOP if node in seen else Ending.DEAD_END)
            seen.add(node)
            connector = min(self.connectors(node), key=self._promise)

    def _promise(self, connector: int) -> tuple[bool, float]:
        """Lower is better: an action that can lead on at all, and then nearest to a goal."""
        steps = [self._distance[n] for n in self.outcomes(connector) if not self.is_dead_end(n)]
        return not steps, min(steps, default=0)
