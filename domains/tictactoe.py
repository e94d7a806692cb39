"""Tic-tac-toe."""

from domains import drawing
from domains.shortcuts import pure, usual_bounds
from planner import Game, Player, UsageError

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
EMPTY = "."


class TicTacToe(Game[str, int]):
    """X is MAX and moves first. A state is nine marks, row by row; an action is a cell, 0 to 8."""

    initial = EMPTY * 9

    def to_move(self, state: str) -> Player:
        return Player.MAX if state.count(EMPTY) % 2 else Player.MIN

    def actions(self, state: str) -> list[int]:
        return [cell for cell, mark in enumerate(state) if mark == EMPTY]

    @pure
    def result(self, state: str, action: int) -> str:
        if action not in range(9) or state[action] != EMPTY:
            raise UsageError(f"{action!r} is not an empty cell of {state}")
        return state[:action] + "OX"[state.count(EMPTY) % 2] + state[action + 1 :]

    def is_terminal(self, state: str) -> bool:
        # A variant's utility may name other winning lines, unless it gives a draw a value too.
        if type(self) is not TicTacToe and self.utility(TicTacToe.initial) != 0:
            return EMPTY not in state or TicTacToe.utility(self, state) != 0
        return EMPTY not in state or self.utility(state) != 0

    def utility(self, state: str) -> int:
        for a, b, c in LINES:
            if state[a] == state[b] == state[c] != EMPTY:
                return 1 if state[a] == "X" else -1
        return 0

    utility_bounds = usual_bounds(-1, 1, utility)

    def evaluate(self, state: str) -> float:
        """The lines still open to X less those open to O, scaled to lie inside a win."""
        lines = [state[a] + state[b] + state[c] for a, b, c in LINES]
        return sum(("O" not in line) - ("X" not in line) for line in lines) / 10

    def parse(self, text: str) -> str:
        """A board such as "XO./.X./..O", or the cells played so far, such as "408"."""
        marks = "".join(mark for mark in text.upper() if not mark.isspace() and mark not in "/|,")
        if not marks or marks.isdecimal():
            state = TicTacToe.initial
            for cell in marks:
                if self.is_terminal(state):
                    raise UsageError(f"the game is over before the move {cell} in {text!r}")
                state = self.result(state, int(cell))
            return state
        state = marks.replace("-", EMPTY).replace("_", EMPTY)
        if len(state) != 9 or set(state) - set("XO."):
            raise UsageError(f"{text!r} is not a board: give nine of X, O and '.', row by row")
        lead = state.count("X") - state.count("O")
        if lead not in (0, 1):
            raise UsageError(f"{text!r} cannot arise: X moves first, and the players alternate")
        if self.utility(state.replace("OX"[lead], EMPTY)):
            raise UsageError(f"{text!r} cannot arise: play went on after three in a row")
        return state

    def describe(self, state: str) -> str:
        return "\n".join(" ".join(state[row : row + 3]) for row in (0, 3, 6))

    def draw_state(self, state: str) -> str:
        """Empty cells show their numbers, which are the actions."""
        shapes = [drawing.path("M40 4v112M80 4v112M4 40h112M4 80h112", pen=2)]
        for cell, mark in enumerate(state):
            x, y = 20 + 40 * (cell % 3), 20 + 40 * (cell // 3)
            if mark == "X":
                shapes.append(
                    drawing.path(f"M{x - 11} {y - 11}l22 22m0 -22l-22 22", drawing.RED, 4)
                )
            elif mark == "O":
                shapes.append(drawing.disc(x, y, 12, "none", drawing.BLUE, 4))
            else:
                shapes.append(drawing.caption(x, y, cell, 11, "#6b7785"))
        return drawing.picture(120, 120, shapes)
