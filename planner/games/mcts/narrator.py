"""The four phases of each simulation, as the events of a trace."""

from math import inf
from typing import Any

from planner.games.mcts.node import MctsNode
from planner.games.mcts.picture import wins
from planner.games.mcts.tree import MctsTree
from planner.games.sketch import GameSketch
from planner.views.graphviz import Picture
from planner.views.trace.events import Kind, Waiting, figure
from planner.views.trace.sketch import MOST_LISTED
from planner.views.trace.trace import Trace


class MctsNarrator:
    """Writes each phase into the trace, and takes itself off the tree once that is full."""

    def __init__(self, tree: MctsTree, guided: bool) -> None:
        game = tree.evaluator.game
        self._bound_name = "PUCT" if guided else "UCB"
        title = f"mcts on {type(game).__name__}"
        self.trace = Trace(title, tree.evaluator.abilities.draw_state, "Moves, best first")
        self._tree, self._sketch = tree, GameSketch(game, self.trace)
        self._vertex = {tree.root: self._sketch.add(tree.root.mover, tree.root.state)}
        self._bounds: dict[MctsNode, float] = {}
        self._sketch.mark(0, "expanded")
        self._sketch.say(Kind.START, 0, f"Grow a tree from {self._sketch.name(0)}.")

    def _say(
        self, kind: Kind, node: MctsNode, text: str, value: dict[str, float], **more: Any
    ) -> None:
        numbers = {"simulation": self._tree.simulations + 1} | value
        vertex = self._vertex[node]
        self._sketch.say(kind, vertex, text, action=node.action, numbers=numbers, **more)

    def _has_room(self) -> bool:
        if not self._sketch.has_room(2):
            self._tree.watcher = None
        return self._tree.watcher is not None

    def weighed(self, parent: MctsNode, child: MctsNode, bound: float) -> None:
        """Note a move's confidence bound, as a share of wins in the textbook's way."""
        evaluator = self._tree.evaluator
        self._bounds[child] = 0.5 + (bound - parent.mover * evaluator.draw()) / evaluator.span()

    def selected(self, parent: MctsNode, child: MctsNode) -> None:
        bounds, self._bounds = self._bounds, {}
        if not self._has_room():
            return
        sketch, above, ucb = self._sketch, self._vertex[parent], self._bound_name
        move, name = sketch.move(above, child.action), sketch.name(above)
        if parent.mover and not child.visits and child not in bounds:
            bounds |= {each: inf for each in (child, *(parent.children or ())) if not each.visits}
        if not parent.mover:
            text = f"chance picks {move}"
        elif child not in bounds:
            text = f"take {move}, of which a simulation is expected to tell the most"
        elif bounds[child] == inf:
            text = f"{move} has not been tried, so its {ucb} is infinite"
        else:
            text = f"{move} has the highest {ucb}, {figure(bounds[child])}"
        ranked = sorted(bounds, key=lambda each: (each is not child, -bounds[each]))
        rows = tuple([self._row(parent, each, bounds[each]) for each in ranked[:MOST_LISTED]])
        numbers = {ucb: bounds[child]} if child in bounds else {}
        listing = {"frontier": rows, "waiting": len(bounds)} if rows else {}
        self._say(Kind.SELECT, parent, f"Select: at {name}, {text}.", numbers, **listing)
        if child not in self._vertex:
            side = child.mover if child.mover or child.lower < child.upper else None
            chance = None if parent.mover else child.prior
            self._vertex[child] = sketch.add(side, child.state, above, child.action, chance)
        if not child.visits:
            text = f"Expand: add {sketch.name(self._vertex[child])} to the tree."
            self._say(Kind.EXPAND, child, text, {})

    def _row(self, parent: MctsNode, child: MctsNode, bound: float) -> Waiting:
        won = wins(self._tree, child, parent.mover)
        numbers = {"wins": won, "visits": child.visits, self._bound_name: bound}
        move = self._sketch.move(self._vertex[parent], child.action)
        return Waiting(self._vertex.get(child), child.state, move, numbers)

    def simulated(self, path: list[MctsNode], utility: float) -> None:
        """Tell of the playout and of the back-up, which are both done."""
        if not self._has_room():
            return
        leaf, result = path[-1], {"utility": utility}
        name = self._sketch.name(self._vertex[leaf])
        how = "a playout" if self._tree.evaluator.plays_out() else "the evaluation"
        text = (
            f"{name} is proved to be worth"
            if leaf.lower == leaf.upper
            else f"from {name}, {how} gives"
        )
        self._say(Kind.SIMULATE, leaf, f"Simulate: {text} {figure(utility)} for MAX.", result)
        chooser = path[0].mover or 1
        for node in path:
            note = f"{figure(round(wins(self._tree, node, chooser), 1))}/{node.visits}"
            proved = f"\nproved {figure(node.lower)}" if node.lower == node.upper else ""
            self._sketch.mark(self._vertex[node], "expanded", note + proved)
            chooser = node.mover or chooser
        text = (
            "Back up: each node on the path gains a visit, and its wins for the side that chose it."
        )
        self._say(Kind.BACKPROPAGATE, path[0], text, result)

    def finish(self, line: list[MctsNode], value: float, picture: Picture) -> Trace:
        if line and line[0] in self._vertex:
            self._sketch.mark_move(self._vertex[line[0]], "best")
        self._sketch.finish([node.action for node in line], value)
        self.trace.overview = picture
        return self.trace
