"""The tree that a search looked at, for learning and debugging."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from planner.games.abilities import Abilities
from planner.games.contract import checked_chances
from planner.games.minimax.narrator import AlphaBetaNarrator, TraceNode
from planner.games.minimax.tree import GameTree
from planner.games.moves import place_of
from planner.model.game import Player
from planner.search.alphabeta import Frame, SearchTree
from planner.views import graphviz
from planner.views.graphviz import quote, wrapped
from planner.views.trace.events import figure
from planner.views.trace.trace import Trace

if TYPE_CHECKING:
    import pydot

MOST_NODES = 20_000  # past this many, only the root's children are recorded
_FILLS = {Player.MAX: graphviz.ACCENT_FILL, Player.MIN: graphviz.BAD_FILL, Player.CHANCE: "white"}
_SHAPES = {Player.MAX: "trapezium", Player.MIN: "invtrapezium", Player.CHANCE: "ellipse"}


class GameTrace(Trace):
    """The trace of the last finished search."""

    def __init__(self, abilities: Abilities, algorithm: str, root: TraceNode) -> None:
        super().__init__(f"{algorithm} on {type(abilities.game).__name__}", abilities.draw_state)
        self.game, self._root = abilities.game, root

    @cached_property
    def nodes(self) -> list[TraceNode]:
        """The visits in order, the root first."""
        nodes, todo = [], [self._root]
        while todo:
            nodes.append(todo.pop())
            todo += reversed(nodes[-1].children)
        return nodes

    def to_pydot(self) -> "pydot.Dot":
        import pydot

        graph = graphviz.new_graph("trace", ordering="out", nodesep=0.25, ranksep=0.5)
        names = {node: f"n{number}" for number, node in enumerate(self.nodes)}
        line = set(self.nodes[:1])
        faint: dict[str, Any] = {"color": graphviz.MUTED, "fontcolor": graphviz.MUTED}
        for node, name in names.items():
            style: dict[str, Any] = {"label": quote(self._label(node)), "fontsize": 12}
            if node.player is not None:
                style |= {"shape": _SHAPES[node.player], "fillcolor": _FILLS[node.player]}
                style |= {"style": "filled", "margin": 0}
            graph.add_node(pydot.Node(name, **style))
            move = self._move_labels(node)
            for child in node.children:
                edge: dict[str, Any] = {"label": move(child.action)}
                if node in line and child is node.best:
                    line.add(child)
                    edge |= {"color": graphviz.ACCENT, "penwidth": 2.5}
                graph.add_edge(pydot.Edge(name, names[child], **edge))
            for number, action in enumerate(node.pruned):
                stub = f"{name}p{number}"
                graph.add_node(
                    pydot.Node(stub, label="pruned", style="dashed", fontsize=10, **faint)
                )
                graph.add_edge(pydot.Edge(name, stub, label=move(action), style="dashed", **faint))
        return graph

    def _move_labels(self, node: TraceNode) -> Any:
        game, state = self.game, node.state
        events, odds = checked_chances(game, state) if node.player is Player.CHANCE else ([], [])

        def label(action: Any) -> str:
            place = place_of(action, events)
            chance = "" if place is None else f" (p={odds[place]:.3g})"
            return quote(f" {game.describe_action(state, action)}{chance}")

        return label

    def _label(self, node: TraceNode) -> str:
        if node.lower == node.upper:
            value = figure(node.lower)
        elif node.upper <= node.alpha:
            value = f"≤ {figure(node.upper)}"
        elif node.lower >= node.beta:
            value = f"≥ {figure(node.lower)}"
        else:
            value = f"{figure(node.lower)} to {figure(node.upper)}"
        state = wrapped(self.game.describe(node.state))
        if node.player is None:
            kind = "" if self.game.is_terminal(node.state) else "\n(not searched)"
            return value if state == value else f"{state}\nvalue {value}{kind}".strip()
        window = f"alpha {figure(node.alpha)}\nbeta {figure(node.beta)}"
        note = "\n(too many nodes to show)" if node.unrecorded else ""
        return "\n".join(filter(None, (f"{node.player.name} {value}", state, window))) + note


class Recorder(SearchTree):
    """Stands between the search and the game's tree, and writes down what passes."""

    def __init__(
        self, tree: GameTree, abilities: Abilities, state: Any, prunes: bool, depth: int | None
    ) -> None:
        self._node = TraceNode(state, None)
        self.trace = GameTrace(abilities, "alpha-beta" if prunes else "minimax", self._node)
        opening = "Search to the end of the game" if depth is None else f"Search to depth {depth}"
        self.narrator = AlphaBetaNarrator(abilities.game, self.trace, prunes, opening)
        self._tree, self._result = tree, abilities.result
        self._recorded = 1
        self._unseen = 0  # plies that the search has gone below the last recorded node

    def enter(self, frame: Frame) -> None:
        self._tree.enter(frame)
        if not self._unseen:
            node = self._node
            node.alpha, node.beta, node.moves = frame.alpha.value, frame.beta.value, frame.count
            node.player = Player(frame.side) if frame.count else None
            self.narrator.enter(node)

    def descend(self, frame: Frame, child: Frame) -> None:
        node = self._node
        if not self._unseen:
            node.tried = max(node.tried, frame.index + 1)
            self.narrator.back_up(node, frame)
        if frame.ply == 0 or self._recorded < MOST_NODES:
            self._tree.arrange(frame)
            action = self._tree.action(frame.index)
            self._node = TraceNode(self._result(node.state, action), action, node, frame.index)
            node.children.append(self._node)
            self._recorded += 1
        else:
            node.unrecorded = True
            self._unseen += 1
            if not self.trace.truncated:
                self.narrator.sketch.writer.truncate(f"{MOST_NODES:,} positions")
        self._tree.descend(frame, child)

    def leave(self, frame: Frame) -> None:
        if self._unseen:
            self._unseen -= 1
        else:
            node = self._node
            node.lower, node.upper = frame.lower.value, frame.upper.value
            node.pruned = [self._tree.action(move) for move in range(node.tried, node.moves)]
            if 0 <= frame.best_index < len(node.children):
                node.best = node.children[frame.best_index]
            self.narrator.leave(node, frame)
            self._node = node.parent or node
        self._tree.leave(frame)

    def label(self, frame: Frame) -> object:
        return self._tree.label(frame)
