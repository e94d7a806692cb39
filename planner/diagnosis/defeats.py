"""How the world defeats each action, read from an explored graph whose root has no plan."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from planner.search.graph import Graph
from planner.support.vectors import NONE


class Move(NamedTuple):
    """An action, and the outcome that the world picks."""

    action: int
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

    def is_dead_end(self, node: int) -> bool:
        return node not in self._distance

    def of(self, action: int) -> Defeat:
        outcomes = self._graph.outcomes(action)
        for outcome in outcomes:
            if self.is_dead_end(outcome):
                return Defeat([Move(action, outcome)], Ending.DEAD_END)
        if outcomes == [0] or (0 in outcomes and not self._graph.retries):
            return Defeat([Move(action, 0)], Ending.LOOP)
        if self._graph.retries or not self._graph.dead[0]:
            return self._to_dead_end(action)
        return self._resisting(action)

    def _distances(self) -> dict[int, int]:
        """Steps, with luck, to a goal or a tip. Dead ends are the nodes that have none."""
        graph = self._graph
        queue = [n for n in range(graph.node_count) if graph.is_goal(n) or graph.is_tip(n)]
        distance = dict.fromkeys(queue, 0)
        for node in queue:
            self._check()
            edge = graph.first_incoming[node]
            while edge != NONE:
                parent = graph.source[graph.action_of[edge]]
                if parent not in distance:
                    distance[parent] = distance[node] + 1
                    queue.append(parent)
                edge = graph.next_incoming[edge]
        return distance

    def _to_dead_end(self, first: int) -> Defeat:
        """The shortest run to a gamble: an action that leads on with luck, and else to a dead end.

        With retries allowed, only such gambles can stand between a state and a plan.
        """
        graph = self._graph
        proved = graph.dead[0]
        came_by: dict[int, int] = {0: -1}
        queue = [first]
        for action in queue:
            self._check()
            outcomes = self._graph.outcomes(action)
            fatal = [outcome for outcome in outcomes if self.is_dead_end(outcome)]
            source = graph.source[action]
            if fatal and self._promise(action) < (False, self._distance[source]):
                moves = [Move(action, fatal[0])]
                while node := graph.source[moves[-1].action]:
                    moves.append(Move(came_by[node], node))
                return Defeat(moves[::-1], Ending.DEAD_END)
            for outcome in () if fatal else outcomes:
                if outcome not in came_by and (graph.dead[outcome] or not proved):
                    came_by[outcome] = action
                    queue += sorted(self._graph.actions(outcome), key=self._promise)
        if proved:
            return self._resisting(first)
        return Defeat([Move(first, self._graph.outcomes(first)[0])], Ending.UNKNOWN)

    def _resisting(self, action: int) -> Defeat:
        """The agent heads for a goal, and the world keeps to the states that have no plan."""
        seen = {0}
        moves: list[Move] = []
        while True:
            self._check()
            lost = [
                outcome for outcome in self._graph.outcomes(action) if self._graph.dead[outcome]
            ]
            if not lost:
                return Defeat(
                    [*moves, Move(action, self._graph.outcomes(action)[0])], Ending.UNKNOWN
                )
            node = min(lost, key=lambda each: (not self.is_dead_end(each), each not in seen))
            moves.append(Move(action, node))
            if self.is_dead_end(node) or node in seen:
                return Defeat(moves, Ending.LOOP if node in seen else Ending.DEAD_END)
            seen.add(node)
            action = min(self._graph.actions(node), key=self._promise)

    def _promise(self, action: int) -> tuple[bool, float]:
        """Lower is better: an action that can lead on at all, and then nearest to a goal."""
        steps = [self._distance[n] for n in self._graph.outcomes(action) if not self.is_dead_end(n)]
        return not steps, min(steps, default=0)
