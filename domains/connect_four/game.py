"""Connect Four as a `Game`."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from domains import drawing
from domains.arguments import whole_number
from domains.connect_four.bitboards import Board, WordCursor, win_score
from domains.shortcuts import pure, shortcut, usual_bounds
from planner import Cursor, Game, Player, UsageError

if TYPE_CHECKING:
    from random import Random

LONGEST_SIDE = 1000
_PLAYERS = (Player.MAX, Player.MIN)
_new_tuple = tuple.__new__


class Position(NamedTuple):
    """Bitboards of the stones of the player to move and of all stones, and the moves made."""

    mover: int
    stones: int
    plies: int
    won: bool  # by the last move


class ConnectFour(Game[Position, int]):
    """An action is a column, counted from 1. The first player, X, is MAX.

    The utility is Pons's score: 0 for a draw, and otherwise one more than the number of stones
    that the winner could still have played. On 7 x 6 that is 22 minus the winner's stones.
    """

    initial = Position(0, 0, 0, False)
    timed_utility = shortcut(True)

    def __init__(self, width: int = 7, height: int = 6) -> None:
        width = whole_number("width", width, 1, LONGEST_SIDE)
        height = whole_number("height", height, 1, LONGEST_SIDE)
        self.width, self.height = width, height
        self._cells = width * height
        self._board = Board(width, height)

    def to_move(self, state: Position) -> Player:
        return _PLAYERS[state.plies & 1]

    def actions(self, state: Position) -> list[int]:
        try:
            return self._board.open_columns(state.stones)
        except OverflowError:
            raise self._misfit(state) from None

    @pure
    def result(self, state: Position, action: int) -> Position:
        if not 1 <= action <= self.width:
            raise UsageError(f"there is no column {action}: they run from 1 to {self.width}")
        try:
            after = self._board.after(state.mover, state.stones, action - 1)
        except OverflowError:
            raise self._misfit(state) from None
        if after is None:
            raise UsageError(f"column {action} is full")
        return _new_tuple(Position, (after[0], after[1], state.plies + 1, after[2]))

    def is_terminal(self, state: Position) -> bool:
        return state.won or state.plies == self._cells

    def utility(self, state: Position) -> int:
        return -self.to_move(state) * win_score(self._cells - state.plies) if state.won else 0

    @cached_property
    def utility_bounds(self) -> tuple[float, float]:  # type: ignore[override]
        quickest = max(1, win_score(self._cells - 7))  # other moves could win sooner
        return usual_bounds(-quickest, quickest, ConnectFour.utility, ConnectFour.result)

    def evaluate(self, state: Position) -> float:
        """Between -1 and 1, so below any win: the lead in threats and in central stones."""
        return self.to_move(state) * self._board.estimate(state.mover, state.stones)

    def order(self, state: Position, actions: Sequence[int]) -> list[int]:
        promise, (mover, stones, plies, _) = self._board.promise, state
        return sorted(actions, key=lambda column: -promise(mover, stones, plies, column - 1))

    @shortcut
    def value_bounds(self, state: Position) -> tuple[int, int]:
        least, most = self._board.score_bounds(state.mover, state.stones, state.plies)
        return (-most, -least) if state.plies & 1 else (least, most)

    @shortcut
    def plies_left(self, state: Position) -> int:
        return self._cells - state.plies

    @shortcut
    def cursor(self, state: Position) -> Cursor | None:
        if not self._board.fits_word:
            return None
        if (state.mover | state.stones) & ~self._board.all or not 0 <= state.plies <= self._cells:
            raise self._misfit(state)
        return WordCursor(self._board, state.mover, state.stones, state.plies)

    @shortcut
    def playout(self, state: Position, rng: "Random") -> int:
        if state.won:
            return self.utility(state)
        plies = state.plies
        score = self._board.random_game(state.mover, state.stones, plies, rng.getrandbits(64))
        return -score if plies & 1 else score

    def _misfit(self, state: Position) -> UsageError:
        return UsageError(f"{state} does not fit a board of {self.width} x {self.height}")

    def parse(self, text: str) -> Position:
        """The columns played so far, as in "4453"; past nine columns, as in "4 10 5 3"."""
        pattern = r"[^\s,]" if self.width < 10 else r"[^\s,]+"
        state = ConnectFour.initial
        for number, column in enumerate(re.findall(pattern, text), 1):
            try:
                state = self.result(state, self.parse_action(state, column))
            except UsageError as error:
                raise UsageError(f"move {number} of {text!r}: {error}") from None
        return state

    def parse_action(self, state: Position, text: str) -> int:
        if self.is_terminal(state):
            raise UsageError("the game is already over")
        if not re.fullmatch("[0-9]{1,9}", text.strip()):
            raise UsageError(f"{text!r} is not a column: give a number from 1 to {self.width}")
        self.result(state, int(text))
        return int(text)

    def describe(self, state: Position) -> str:
        rows = [*self._marks(state), [str(at + 1) for at in range(self.width)]]
        pad = len(str(self.width))
        return "\n".join(" ".join(cell.rjust(pad) for cell in row) for row in rows)

    def draw_state(self, state: Position) -> str | None:
        """X is red, and O is yellow."""
        if self._cells > drawing.MOST_CELLS:
            return None
        width, height = 24 * self.width + 4, 24 * self.height + 4
        colours = {"X": drawing.RED, "O": drawing.YELLOW, ".": drawing.PAPER}
        shapes = [drawing.box(0, 0, width, height, drawing.BLUE, "none")]
        for row, marks in enumerate(self._marks(state)):
            for at, mark in enumerate(marks):
                shapes.append(drawing.disc(14 + 24 * at, 14 + 24 * row, 10, colours[mark]))
        shapes += [drawing.caption(14 + 24 * at, height + 9, at + 1) for at in range(self.width)]
        return drawing.picture(width, height + 18, shapes)

    def _marks(self, state: Position) -> list[list[str]]:
        """The rows, from the top down."""
        first = state.mover ^ state.stones if state.plies & 1 else state.mover

        def mark(column: int, row: int) -> str:
            cell = 1 << column * (self.height + 1) + row
            return "X" if first & cell else "O" if state.stones & cell else "."

        return [[mark(at, row) for at in range(self.width)] for row in reversed(range(self.height))]
