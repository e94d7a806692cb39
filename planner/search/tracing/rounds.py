"""The rounds of iterative deepening and IDA*, as seen from between alpha-beta and its tree."""

from typing import Any

from planner.search.alphabeta import Frame, SearchTree
from planner.support.vectors import NONE
from planner.views.trace.events import Kind, figure


class Rounds(SearchTree):
    """`tree` is a `CostTree`, with states at even plies, and `watcher` is the graph's."""

    def __init__(self, tree: Any, watcher: Any) -> None:
        self._tree, self._watcher, self._graph = tree, watcher, watcher.graph
        self._path: dict[int, float] = {}  # the states whose actions are being tried, with g
        self._g = 0.0
        watcher.g = lambda node: self._g

    def enter(self, frame: Frame) -> None:
        graph, watcher, here = self._graph, self._watcher, self._tree.path[frame.ply]
        if graph.watcher is None or frame.ply & 1:
            self._tree.enter(frame)
            if graph.watcher is not None:
                self._entered_action(frame, here)
            return
        self._g = next(reversed(self._path.values()), 0.0) + self._tree.step_cost[frame.ply]
        if frame.ply == 0:
            watcher.bounded(frame.alpha.value, "A new round: is there a plan within {}?")
        again, counted = graph.is_expanded(here), graph.limits.expanded
        self._tree.enter(frame)
        if graph.watcher is None:
            return
        if again and graph.limits.expanded > counted:
            watcher.sketch.mark_node(here, "expanded")
            watcher.say_expanded(here, " again")
        if frame.count:
            self._path[here] = self._g
        elif here in self._path:
            watcher.rejected(self._tree.path[frame.ply - 1], here, True)
        elif frame.upper.value > frame.alpha.value:
            self._failed(frame, here)

    def _entered_action(self, frame: Frame, action: int) -> None:
        graph, watcher, sketch = self._graph, self._watcher, self._watcher.sketch
        node = graph.source[action]
        if not graph.is_usable(action):
            culprit = next(o for o in graph.outcomes(action) if o == node or graph.dead[o])
            watcher.rejected(action, culprit, culprit == node)
        elif frame.lower.value > frame.alpha.value:
            sketch.mark_action(action, "pruned")
            least, g = frame.lower.value, self._path[node]
            text = (
                f"Cut {sketch.action_name[action]} at {sketch.name[node]}: {self._over(g, least)}"
            )
            watcher.say(Kind.FAIL, node, text, action, g=g, f=g + least, bound=watcher.bound)
        else:
            watcher.tried(action)

    def _over(self, g: float, least: float) -> str:
        total = f"{figure(g)} spent and at least {figure(least)} to go"
        return f"{total} is over the bound of {figure(self._watcher.bound)}."

    def _failed(self, frame: Frame, node: int) -> None:
        watcher, name = self._watcher, self._watcher.sketch.name[node]
        if self._graph.dead[node] and self._graph.is_expanded(node):
            watcher.returned(node, NONE)
        elif not self._graph.dead[node]:
            numbers = watcher.numbers(node) | {"bound": watcher.bound}
            watcher.sketch.choose(node, NONE)
            watcher.say(Kind.FAIL, node, f"From {name}, no plan keeps within the bound.", **numbers)

    def descend(self, frame: Frame, child: Frame) -> None:
        self._tree.descend(frame, child)

    def leave(self, frame: Frame) -> None:
        within = frame.upper.value <= frame.alpha.value  # before the step's cost is added
        self._tree.leave(frame)
        if self._graph.watcher is None or frame.ply & 1 or not frame.count:
            return
        node = self._tree.path[frame.ply]
        self._g = self._path.pop(node)
        if within:
            self._watcher.returned(node, self._tree.plan[node])
        else:
            self._failed(frame, node)
