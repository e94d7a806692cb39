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
        watcher.sketch.g = lambda node: self._g
        watcher.follow_stack(lambda: (reversed(self._path.items()), len(self._path)))

    def enter(self, frame: Frame) -> None:
        graph, watcher, here = self._graph, self._watcher, self._tree.path[frame.ply]
        if graph.watcher is None or frame.ply & 1:
            self._tree.enter(frame)
            if graph.watcher is not None:
                self._entered_action(frame, here)
            return
        self._g = next(reversed(self._path.values()), 0.0) + self._tree.step_cost[frame.ply]
        if frame.ply == 0:
            within = "a depth" if watcher.counts_steps else "a cost"
            text = f"A new round: is there a plan within {within} of {{1}}?"
            watcher.bounded(frame.alpha.value, text)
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
            g, least = self._path[node], frame.lower.value
            text = f"Cut {sketch.action_name[action]} at {sketch.name[node]}: "
            text += f"{self._sum(frame, action, g)} = {figure(g + least)}"
            text += f" is over the bound of {figure(watcher.bound)}."
            watcher.say(Kind.FAIL, node, text, action)
        else:
            watcher.tried(action)

    def _sum(self, frame: Frame, action: int, g: float) -> str:
        """What the run through the action's dearest outcome takes at least."""
        sketch = self._watcher.sketch
        outcome, _, cost = sketch.ways[action][self._tree.first_move[frame.ply]]
        text, least = f"{figure(g)} so far + {figure(cost)} for the step", self._learned(outcome)
        if not least:
            return text
        is_h = least == sketch.estimate(outcome)
        why = (
            "its h"
            if is_h
            else "no goal"
            if least == 1 and self._watcher.counts_steps
            else "as the search has learned"
        )
        return f"{text} + at least {figure(least)} from {sketch.name[outcome]} ({why})"

    def _learned(self, node: int) -> float:
        """The search's lower bound for the node, which is written under it."""
        least: float = self._tree._lower.value[node]
        if least > (self._watcher.sketch.estimate(node) or 0):
            self._watcher.sketch.note(node, "least", f"≥ {figure(least)}")
        return least

    def _failed(self, frame: Frame, node: int) -> None:
        watcher, name = self._watcher, self._watcher.sketch.name[node]
        if self._graph.dead[node] and self._graph.is_expanded(node):
            watcher.returned(node, NONE)
        elif not self._graph.dead[node]:
            watcher.sketch.choose(node, NONE)
            self._learned(node)
            text = f"From {name}, no plan is found within the bound of {figure(watcher.bound)}."
            watcher.say(Kind.FAIL, node, text)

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
