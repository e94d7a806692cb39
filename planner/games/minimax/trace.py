"""The tree that a search looked at, for learning and debugging."""

from typing import TYPE_CHECKING, Any

import attrs

from planner.games.abilities import Abilities
from planner.games.contract import checked_chances
from planner.games.minimax.narrator import Narrator
from planner.games.minimax.tree import GameTree
from planner.games.moves import place_of
from planner.model.game import Player
from planner.plans.views import graphviz
from planner.plans.views.graphviz import quote, wrapped
from planner.search.alphabeta import Frame, Tree
from planner.tracing.events import figure
from planner.tracing.trace import Trace

if TYPE_CHECKING:
    import pydot

MOST_NODES = 20_000  # past this many, only the root's children are recorded
_FILLS = {Player.MAX: graphviz.ACCENT_FILL, Player.MIN: graphviz.BAD_FILL, Player.CHANCE: "white"}
_SHAPES = {Player.MAX: "trapezium", Player.MIN: "invtrapezium", Player.CHANCE: "ellipse"}


@attrs.define(eq=False, repr=False)
class TraceNode:
    """One visit: the window it was given, and the bounds on its value that came back."""

    state: Any
    action: Any  # that led here
    alpha: float = 0.0
    beta: float = 0.0
    player: Player | None = None  # None where no move was looked at
    lower: float = 0.0
    upper: float = 0.0
    children: list["TraceNode"] = attrs.Factory(list)
    pruned: list[Any] = attrs.Factory(list)  # the actions that were never searched
    best: Any = None  # the child that gave the value
    unrecorded: bool = False  # some children were searched, but are left out


class GameTrace(Trace):
    """The last finished search. `nodes` lists its visits in order, the root first."""

    def __init__(self, abilities: Abilities, algorithm: str) -> None:
        super().__init__(f"{algorithm} on {type(abilities.game).__name__}", abilities.draw_state)
        self.game = abilities.game
        self.nodes: list[TraceNode] = []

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


class Recorder(Tree):
    """Stands between the search and the game's tree, and writes down what passes."""

    def __init__(
        self, tree: GameTree, abilities: Abilities, state: Any, prunes: bool, depth: int | None
    ) -> None:
        self.trace = GameTrace(abilities, "alpha-beta" if prunes else "minimax")
        opening = "Search to the end of the game" if depth is None else f"Search to depth {depth}"
        self.narrator = Narrator(abilities.game, self.trace, prunes, opening)
        self._tree, self._result = tree, abilities.result
        self._path: list[TraceNode | None] = [TraceNode(state, None)]  # None: not recorded
        self._counts: list[int] = []  # of moves, by ply
        self._searched: list[int] = []  # and how many of them were tried
        self._indices = [0]  # of each node on the path, among its parent's moves

    def enter(self, frame: Frame) -> None:
        self._tree.enter(frame)
        self._counts.append(frame.count)
        self._searched.append(0)
        if node := self._path[-1]:
            node.alpha, node.beta = frame.alpha.value, frame.beta.value
            node.player = Player(frame.side) if frame.count else None
            self.trace.nodes.append(node)
            self.narrator.enter(frame, node.state, node.action)

    def descend(self, frame: Frame, child: Frame) -> None:
        self._searched[-1] = max(self._searched[-1], frame.index + 1)
        self._indices.append(frame.index)
        self.narrator.back_up(frame)
        node, recorded = self._path[-1], None
        if node and (frame.ply == 0 or len(self.trace.nodes) < MOST_NODES):
            self._tree.arrange(frame)
            action = self._tree.action(frame.index)
            recorded = TraceNode(self._result(node.state, action), action)
            node.children.append(recorded)
        elif node:
            node.unrecorded = True
            self.narrator.stop(f"{MOST_NODES:,} positions")
        self._path.append(recorded)
        self._tree.descend(frame, child)

    def leave(self, frame: Frame) -> None:
        skipped = range(self._searched.pop(), self._counts.pop())
        index = self._indices.pop()
        if node := self._path.pop():
            node.lower, node.upper = frame.lower.value, frame.upper.value
            node.pruned = [self._tree.action(move) for move in skipped]
            self.narrator.leave(frame, index, node.pruned)
            if 0 <= frame.best_index < len(node.children):
                node.best = node.children[frame.best_index]
        self._tree.leave(frame)

    def label(self, frame: Frame) -> object:
        return self._tree.label(frame)
