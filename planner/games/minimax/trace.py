"""The tree that a search looked at, for learning and debugging."""

from functools import cached_property
from typing import Any

from planner.games.abilities import Abilities
from planner.games.minimax.narrator import AlphaBetaNarrator, TraceNode
from planner.games.minimax.tree import GameTree
from planner.model.game import Player
from planner.search.alphabeta import Frame, SearchTree
from planner.views.diagram import Diagram
from planner.views.trace.trace import Trace

MOST_NODES = 20_000  # past this many, only the root's children are recorded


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

    def to_diagram(self) -> Diagram:
        """The last step, with the window that each position was given."""
        diagram = super().to_diagram()
        if self.truncated:
            diagram.caption += " There are too many nodes to show them all."
        for node in self.nodes:
            if node.vertex < 0:
                continue
            vertex = diagram.vertices[node.vertex]
            if node.player is not None:
                remark = node.window
            else:
                remark = "" if self.game.is_terminal(node.state) else "not searched"
            note = f"value {vertex.note}\n{remark}" if vertex.note else remark
            diagram.vertices[node.vertex] = vertex._replace(note=note.strip())
        return diagram


class Recorder(SearchTree):
    """Stands between the search and the game's tree, and writes down what passes."""

    def __init__(
        self, tree: GameTree, abilities: Abilities, state: Any, prunes: bool, depth: int | None
    ) -> None:
        self._node = TraceNode(state, None)
        self.trace = GameTrace(abilities, "alpha-beta" if prunes else "minimax", self._node)
        opening = "Search to the end of the game" if depth is None else f"Search to depth {depth}"
        self.narrator = AlphaBetaNarrator(abilities, self.trace, prunes, opening)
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
            self._unseen += 1
            if not self.trace.truncated:
                self.narrator.sketch.truncate(f"{MOST_NODES:,} positions")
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
