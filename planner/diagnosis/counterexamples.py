"""How the world defeats each action, read from an explored graph whose root has no plan."""

from collections.abc import Callable, Iterator
from enum import Enum
from typing import NamedTuple

from planner.search.graph import Graph
from planner.support.graphs import distances_to


class Reply(NamedTuple):
    """An action, and the outcome that the world picks."""

    action: int
    outcome: int


class Ending(Enum):
    DEAD_END = "dead end"  # no run from the last outcome leads to a goal
    LOOP = "loop"  # the last outcome came earlier in the run
    UNKNOWN = "unknown"  # the graph is too incomplete to tell


class Counterexample(NamedTuple):
    replies: list[Reply]
    ending: Ending


class Counterexamples:
    """For each action at the root, one run on which the agent does its best and still fails."""

    def __init__(self, graph: Graph, check: Callable[[], object]) -> None:
        self._graph, self._check = graph, check
        # Steps, with luck, to a goal or a tip. Dead ends are the nodes that have none.
        ends = [n for n in range(graph.node_count) if graph.is_goal(n) or graph.is_tip(n)]
        self._distance = distances_to(ends, self._edges())

    def _edges(self) -> Iterator[tuple[int, int]]:
        for action in range(len(self._graph.problem_actions)):
            self._check()
            for outcome in self._graph.outcomes(action):
                yield self._graph.source[action], outcome

    def is_dead_end(self, node: int) -> bool:
        return node not in self._distance

    def of(self, action: int) -> Counterexample:
        outcomes = self._graph.outcomes(action)
        for outcome in outcomes:
            if self.is_dead_end(outcome):
                return Counterexample([Reply(action, outcome)], Ending.DEAD_END)
        if outcomes == [0] or (0 in outcomes and not self._graph.retries):
            return Counterexample([Reply(action, 0)], Ending.LOOP)
        if self._graph.retries or not self._graph.dead[0]:
            return self._to_dead_end(action)
        return self._resisting(action)

    def _to_dead_end(self, first: int) -> Counterexample:
        """The shortest run to a gamble: an action that leads on with luck, and else to a dead end.

        With retries allowed, only such gambles can stand between a state and a plan.
        """
        graph = self._graph
        proved = graph.dead[0]
        came_by: dict[int, int] = {0: -1}
        queue = [first]
        for action in queue:
            self._check()
            outcomes = graph.outcomes(action)
            fatal = [outcome for outcome in outcomes if self.is_dead_end(outcome)]
            source = graph.source[action]
            if fatal and self._promise(action) < (False, self._distance[source]):
                replies = [Reply(action, fatal[0])]
                while node := graph.source[replies[-1].action]:
                    replies.append(Reply(came_by[node], node))
                return Counterexample(replies[::-1], Ending.DEAD_END)
            for outcome in () if fatal else outcomes:
                if outcome not in came_by and (graph.dead[outcome] or not proved):
                    came_by[outcome] = action
                    queue += sorted(graph.actions(outcome), key=self._promise)
        if proved:
            return self._resisting(first)
        return Counterexample([Reply(first, graph.outcomes(first)[0])], Ending.UNKNOWN)

    def _resisting(self, action: int) -> Counterexample:
        """A run on which the agent heads for a goal, and the world keeps to states with no plan."""
        seen = {0}
        replies: list[Reply] = []
        while True:
            self._check()
            outcomes = self._graph.outcomes(action)
            if not (lost := [outcome for outcome in outcomes if self._graph.dead[outcome]]):
                return Counterexample([*replies, Reply(action, outcomes[0])], Ending.UNKNOWN)
            node = min(lost, key=lambda each: (not self.is_dead_end(each), each not in seen))
            replies.append(Reply(action, node))
            if self.is_dead_end(node) or node in seen:
                return Counterexample(replies, Ending.LOOP if node in seen else Ending.DEAD_END)
            seen.add(node)
            action = min(self._graph.actions(node), key=self._promise)

    def _promise(self, action: int) -> tuple[bool, float]:
        """A key that sorts first the actions that can lead on, and nearest to a goal."""
        steps = [self._distance[n] for n in self._graph.outcomes(action) if not self.is_dead_end(n)]
        return not steps, min(steps, default=0)
