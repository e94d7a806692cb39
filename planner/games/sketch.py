"""A game's tree as the diagram of a trace, and the names that sentences use for its positions."""

from collections.abc import Sequence
from typing import Any

from planner.model.game import Game
from planner.views.diagram import SHAPE_OF_SIDE, Look
from planner.views.trace.events import Kind, figure, share
from planner.views.trace.sketch import Sketch, short
from planner.views.trace.trace import Trace

LONGEST_POSITION = 24  # letters; a position with more, or with several lines, is named by moves
FIRST_MOVES, LAST_MOVES = 4, 8  # that name a position which has more
MOST_UNSEARCHED = 2000  # vertices; a larger tree shows only the top of what is pruned


class GameSketch(Sketch):
    def __init__(self, game: Game[Any, Any], trace: Trace) -> None:
        super().__init__(trace)
        self._game = game
        self._names: dict[int, str] = {}
        self._moves: dict[int, tuple[tuple[str, ...], int]] = {}  # to it, and how many are left out
        # A game that is a typed tree names its nodes. Even what is pruned can be drawn from it.
        self._label_in_tree = getattr(game, "label_in_tree", None)

    def add(
        self,
        side: int | None,
        state: Any,
        parent: int | None = None,
        action: Any = None,
        chance: float | None = None,
    ) -> int:
        """Draw a position, a leaf if `side` is None, and give its vertex. Its edge is one less."""
        label = str((self._label_in_tree or self._game.describe)(state))
        vertex = self.vertex(SHAPE_OF_SIDE[side], label, state)
        name, move = short(label), "" if parent is None else self.move(parent, action)
        moves, unsaid = ((), 0) if parent is None else self._moves[parent]
        if len(moves) == FIRST_MOVES + LAST_MOVES:
            moves, unsaid = moves[:FIRST_MOVES] + moves[FIRST_MOVES + 1 :], unsaid + 1
        moves += () if parent is None else (move,)
        self._moves[vertex] = moves, unsaid
        if "\n" in label or not 0 < len(label) <= LONGEST_POSITION:
            if unsaid:
                moves = (*moves[:FIRST_MOVES], f"… ({unsaid} more)", *moves[FIRST_MOVES:])
            name = "the start" if parent is None else f"the position after {', '.join(moves)}"
        self._names[vertex] = name
        if parent is not None:
            is_plain = move == label or (self._label_in_tree and move.endswith(f"(to {name})"))
            texts = ["" if is_plain else move, "" if chance is None else f"p={share(chance)}"]
            self.edge(parent, vertex, " ".join(filter(None, texts)))
        return vertex

    def add_pruned(self, parent: int, action: Any) -> str:
        """Draw a move that is never made, and name it."""
        move, game, first = self.move(parent, action), self._game, len(self.vertices)
        if self._label_in_tree is None:
            self.edge(parent, self.vertex("leaf", "?"), move)
        todo = [(parent, action)] if self._label_in_tree else []
        while todo:
            above, action = todo.pop()
            before = self.vertices[above].state
            state = game.result(before, action)
            side = None if game.is_terminal(state) else game.to_move(state)
            chance = None if game.to_move(before) else dict(game.chances(before))[action]
            if (vertex := self.add(side, state, above, action, chance)) >= MOST_UNSEARCHED:
                break
            todo += [(vertex, each) for each in reversed([*game.actions(state)])]
        for vertex in range(first, len(self.vertices)):
            self.mark(vertex, "pruned")
            self.mark_move(vertex, "pruned")
        return move if self._label_in_tree else f"move {move}"

    def move(self, vertex: int, action: Any) -> str:
        state = self.vertices[vertex].state
        name = short(str(self._game.describe_action(state, action)))
        if self._label_in_tree is None or name != str(action):
            return name
        place, label = action + 1, self._label_in_tree(self._game.result(state, action))
        ending = (
            "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10)
        )
        return f"the {place}{ending or 'th'} (to {short(label)})"

    def name(self, vertex: int) -> str:
        return self._names[vertex]

    def is_bare(self, vertex: int) -> bool:
        """Whether it is a leaf of a typed tree, with no name but its value."""
        state = self.vertices[vertex].state
        is_leaf = self._label_in_tree is not None and not state.children
        return is_leaf and self.name(vertex) == str(state.source)

    def mark_move(self, vertex: int, look: Look) -> None:
        self.mark_edge(vertex - 1, look)

    def finish(self, line: Sequence[Any], value: float) -> None:
        text = f"The value for MAX is {figure(value)}"
        text += f", and the move is {self.move(0, line[0])}." if line else "."
        self.say(Kind.FINISH, 0, text, action=line[0] if line else None, numbers={"value": value})
