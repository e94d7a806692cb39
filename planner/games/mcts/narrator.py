"""The four phases of each simulation, as the events of a trace."""

from math import inf, isclose, log, sqrt
from typing import Any

from planner.games.mcts.node import MctsNode
from planner.games.mcts.picture import wins
from planner.games.mcts.tree import MctsTree
from planner.games.sketch import GameSketch
from planner.views.graphviz import Picture
from planner.views.trace.events import Kind, Waiting, figure
from planner.views.trace.sketch import MOST_LISTED, listed
from planner.views.trace.trace import Trace


class MctsNarrator:
    """Writes each phase into the trace, and takes itself off the tree once that is full."""

    def __init__(self, tree: MctsTree, guided: bool, exploration: float) -> None:
        game = tree.evaluator.game
        self._guided, self._c = guided, exploration
        self._bound_name = "PUCT" if guided else "UCB"
        title = f"mcts on {type(game).__name__}"
        self.trace = Trace(title, tree.evaluator.abilities.draw_state, "Moves, best first")
        self._tree, self._sketch = tree, GameSketch(game, self.trace)
        self._vertex = {tree.root: self._sketch.add(tree.root.mover, tree.root.state)}
        self._bounds: dict[MctsNode, float] = {}
        self._before: dict[MctsNode, str] = {}  # the tallies of this simulation's path
        self._chooser = tree.root.mover or 1  # the side whose wins the latest node counts
        bonus = "prior × √(N + 1) / (1 + visits)" if guided else "√(ln N / visits)"  # noqa: RUF001
        self.trace.key = (
            f"{self._bound_name} = wins / visits + {figure(exploration)} × {bonus}, where N is the "  # noqa: RUF001
            "visits of the parent. Wins are for the side that chose the move, and a draw is half."
        )
        self._sketch.mark(0, "expanded")
        text = f"Grow a tree from {self._sketch.name(0)}. {self.trace.key}"
        self._sketch.say(Kind.START, 0, text)

    def _say(
        self, kind: Kind, node: MctsNode, text: str, value: dict[str, float], **more: Any
    ) -> None:
        """The event is about the node, and the picture centres on the `focus` if that is drawn."""
        numbers = {"simulation": self._tree.simulations + 1} | value
        vertex = self._vertex.get(more.pop("focus", node), self._vertex[node])
        more |= {"state": node.state, "action": node.action, "numbers": numbers}
        self._sketch.say(kind, vertex, text, **more)

    def _has_room(self) -> bool:
        if not self._sketch.has_room(2):
            self._tree.watcher = None
        return self._tree.watcher is not None

    def weighed(self, parent: MctsNode, child: MctsNode, bound: float) -> None:
        """Note a move's confidence bound, as a share of wins in the textbook's way."""
        self._bounds[child] = self._share(parent, bound)

    def _share(self, parent: MctsNode, score: float) -> float:
        evaluator = self._tree.evaluator
        return 0.5 + (score - parent.mover * evaluator.draw()) / evaluator.span()

    def selected(self, parent: MctsNode, child: MctsNode) -> None:
        bounds, self._bounds = self._bounds, {}
        if not self._has_room():
            return
        sketch, above, ucb = self._sketch, self._vertex[parent], self._bound_name
        move, name = sketch.move(above, child.action), sketch.name(above)
        if parent is self._tree.root:
            self._chooser = parent.mover or 1
            self._before = {parent: self._tally(parent, self._chooser)}
        self._chooser = parent.mover or self._chooser
        self._before[child] = self._tally(child, self._chooser)
        moves = (parent.children or ()) if parent.mover else ()
        if not child.visits and child not in bounds:
            bounds |= {each: inf for each in moves if not each.visits}
        ranked = sorted(moves, key=lambda each: (each is not child, -bounds.get(each, -inf)))
        rows = tuple([self._row(parent, each, bounds) for each in ranked[:MOST_LISTED]])
        if not parent.mover:
            text = f"chance picks {move}"
        elif child not in bounds:
            text = f"take {move}, of which a simulation is expected to tell the most"
        elif bounds[child] == inf:
            text = f"move {move} has not been tried, so its {ucb} is infinite"
        else:
            sums = f"{self._sum(parent, child, bounds[child])[0]} = {figure(bounds[child])}"
            text = f"move {move} has the highest {ucb}, {sums}"
        numbers = {"N": parent.visits, ucb: bounds[child]} if child in bounds else {}
        listing = {"frontier": rows, "waiting": len(moves)} if rows else {}
        self._say(
            Kind.SELECT, parent, f"Select: at {name}, {text}.", numbers, focus=child, **listing
        )
        if child not in self._vertex:
            side = child.mover if child.mover or child.lower < child.upper else None
            chance = None if parent.mover else child.prior
            self._vertex[child] = sketch.add(side, child.state, above, child.action, chance)
        if not child.visits:
            text = f"Expand: add {sketch.name(self._vertex[child])} to the tree."
            self._say(Kind.EXPAND, child, text, {})

    def _sum(self, parent: MctsNode, child: MctsNode, bound: float) -> tuple[str, str]:
        """How the move's bound adds up, and why if that is not by the plain formula."""
        tree, side, visits = self._tree, parent.mover, child.visits
        mean = self._share(parent, side * tree.estimate(child if visits else parent))
        won, reasons = wins(tree, child, side), []
        text = f"{figure(won)} / {visits}"
        if self._guided:
            bonus = child.prior * sqrt(parent.visits + 1) / (1 + visits)
            terms = f"{figure(child.prior)} × √{parent.visits + 1} / {1 + visits}"  # noqa: RUF001
        else:
            bonus = sqrt(log(max(parent.visits, 1)) / visits)
            terms = f"√(ln {max(parent.visits, 1)} / {visits})"
        if not visits:
            start, mean = mean, bound - self._c * bonus
            text = f"{figure(start)} - {figure(round(start - mean, 9))}"
            reasons.append(
                f"untried, so its parent's mean less a little, {text}, stands for its own"
            )
        elif not isclose(mean, won / visits, abs_tol=1e-9):
            text = figure(mean)
            reasons.append(f"{_proof(child)}, so {text} stands for wins / visits")
        if isclose(bound, mean + self._c * bonus, abs_tol=1e-9):
            text += f" + {figure(self._c)} × {terms}"  # noqa: RUF001
        else:
            reasons.append("proved to lose, so nothing is added for exploring")
        return text, "; ".join(reasons)

    def _row(self, parent: MctsNode, child: MctsNode, bounds: dict[MctsNode, float]) -> Waiting:
        numbers = {"wins": wins(self._tree, child, parent.mover), "visits": child.visits}
        numbers |= {"prior": child.prior} if self._guided else {}
        remark = ""
        if child in bounds:
            numbers[self._bound_name] = bound = bounds[child]
            remark = self._sum(parent, child, bound)[1] if bound < inf else ""
        elif bounds and inf not in bounds.values():
            remark = f"not a candidate: {_proof(child)}, and a result as good is already sure"
        elif child.lower == child.upper:
            remark = _proof(child)
        move = self._sketch.move(self._vertex[parent], child.action)
        return Waiting(self._vertex.get(child), child.state, move, numbers, remark)

    def _tally(self, node: MctsNode, chooser: int) -> str:
        return f"{figure(round(wins(self._tree, node, chooser), 2))}/{node.visits}"

    def simulated(self, path: list[MctsNode], utility: float) -> None:
        """Tell of the playout and of the back-up, which are both done."""
        if not self._has_room():
            return
        sketch, leaf, result = self._sketch, path[-1], {"utility": utility}
        name = sketch.name(self._vertex[leaf])
        how = "a playout" if self._tree.evaluator.plays_out() else "the evaluation"
        text = (
            f"{name} is proved to be worth"
            if leaf.lower == leaf.upper
            else f"from {name}, {how} gives"
        )
        self._say(Kind.SIMULATE, leaf, f"Simulate: {text} {figure(utility)} for MAX.", result)
        chooser, changes = path[0].mover or 1, []
        for above, node in zip([None, *path], path, strict=False):
            tally = self._tally(node, chooser)
            proved = f"\nproved {figure(node.lower)}" if node.lower == node.upper else ""
            sketch.mark(self._vertex[node], "expanded", tally + proved)
            name = f"move {sketch.move(self._vertex[above], node.action)}" if above else "the root"
            before = f"{self._before[node]} → " if path[1:] else ""
            changes.append(f"{name} ({'MAX' if chooser > 0 else 'MIN'}) {before}{tally}")
            chooser = node.mover or chooser
        text = f"Back up {figure(utility)}, as wins/visits: {listed(changes[::-1])}."
        self._say(Kind.BACKPROPAGATE, path[0], text, result, focus=leaf)

    def finish(self, line: list[MctsNode], value: float, picture: Picture) -> Trace:
        if line and line[0] in self._vertex:
            self._sketch.mark_move(self._vertex[line[0]], "best")
        self._sketch.finish([node.action for node in line], value)
        self.trace.overview = picture
        return self.trace


def _proof(node: MctsNode) -> str:
    if node.lower == node.upper:
        return f"proved worth {figure(node.lower)} for MAX"
    return f"proved worth {figure(node.lower)} to {figure(node.upper)} for MAX"
