"""A game's tree as the diagram of a trace, and the names that sentences use for its positions."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from planner.model.game import Game
from planner.views.diagram import SHAPE_OF_SIDE, Look
from planner.views.trace.events import Kind, figure
from planner.views.trace.sketch import Sketch, short
from planner.views.trace.trace import Trace

LONGEST_POSITION = 24  # letters; a position with more, or with several lines, is named by moves


class GameSketch(Sketch):
    def __init__(self, game: Game[Any, Any], trace: Trace) -> None:
        super().__init__(trace)
        self._game = game
        self._names: dict[int, str] = {}
        self._moves: dict[int, tuple[str, ...]] = {}  # the last few that led there

    def add(
        self,
        side: int | None,
        state: Any,
        parent: int | None = None,
        action: Any = None,
        chance: float | None = None,
    ) -> int:
        """Draw a position, a leaf if `side` is None, and give its vertex. Its edge is one less."""
        label = str(self._game.describe(state))
        vertex = self.vertex(SHAPE_OF_SIDE[side], label, state)
        name, move = short(label), "" if parent is None else self.move(parent, action)
        moves = self._moves[vertex] = () if parent is None else (*self._moves[parent], move)[-4:]
        if "\n" in label or not 0 < len(label) <= LONGEST_POSITION:
            name = "the start" if parent is None else f"the position after {', '.join(moves)}"
        self._names[vertex] = name
        if parent is not None:
            texts = ["" if move == label else move, "" if chance is None else f"p={share(chance)}"]
            self.edge(parent, vertex, " ".join(filter(None, texts)))
        return vertex

    def add_pruned(self, parent: int, action: Any) -> str:
        """Draw a move that is never made, and name it."""
        move, vertex = self.move(parent, action), self.vertex("leaf", "?")
        self.mark(vertex, "pruned")
        self.mark_edge(self.edge(parent, vertex, move), "pruned")
        return f"move {move}"

    def move(self, vertex: int, action: Any) -> str:
        return short(str(self._game.describe_action(self.vertices[vertex].state, action)))

    def name(self, vertex: int) -> str:
        return self._names[vertex]

    def mark_move(self, vertex: int, look: Look) -> None:
        self.mark_edge(vertex - 1, look)

    def finish(self, line: Sequence[Any], value: float) -> None:
        text = f"The value for MAX is {figure(value)}"
        text += f", and the move is {self.move(0, line[0])}." if line else "."
        self.say(Kind.FINISH, 0, text, action=line[0] if line else None, numbers={"value": value})


def share(chance: float) -> str:
    """A chance as text: a fraction, where that is exact and decimals are not."""
    simple = Fraction(chance).limit_denominator(100)
    return str(simple) if float(figure(chance)) != chance == float(simple) else figure(chance)
