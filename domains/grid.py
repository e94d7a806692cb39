"""A grid with ice, pits and rough ground."""

import math
from collections.abc import Iterable
from numbers import Real

from domains import drawing
from domains.shortcuts import agreeing
from planner import Problem, UsageError

Cell = tuple[int, int]  # row, column

LAKE = """
S~~~G
.OO#.
.~#3.
.....
"""

_STEPS = {"North": (-1, 0), "East": (0, 1), "South": (1, 0), "West": (0, -1)}
_SYMBOLS = "SG.~O#123456789"
_GROUND = {"~": "#d6ecfa", "#": "#6b7785", "G": "#bfe8cb"}


class SlipperyGrid(Problem[Cell, str]):
    """Walk from `S` to any `G`. The map is text, or a list of its rows.

    A step off ice (`~`) may go to the left or the right of where it was aimed, and a slip into a
    wall (`#`) or over the edge goes nowhere. There is no way out of a pit (`O`). A step costs 1,
    or the digit on the cell where it ends. `slip` is the chance of a slip, half to each side.
    """

    _slip = 2 / 3

    def __init__(self, layout: str | Iterable[str] = LAKE, *, slip: float = 2 / 3) -> None:
        if not isinstance(slip, float | Real) or not 0 < slip < 1:
            raise UsageError(f"slip must be a chance above 0 and below 1, not {slip!r}")
        self._slip = float(slip)
        if not isinstance(layout, Iterable):
            raise UsageError(f"layout must be a map as text, or a list of its rows, not {layout!r}")
        rows = layout.split() if isinstance(layout, str) else layout
        self.cells = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}
        for (row, column), mark in self.cells.items():
            if mark not in _SYMBOLS:
                raise UsageError(
                    f"row {row + 1}, column {column + 1} of the map has {mark!r}; "
                    f"use one of {' '.join(_SYMBOLS)}"
                )
        starts = [cell for cell, mark in self.cells.items() if mark == "S"]
        self.goals = [cell for cell, mark in self.cells.items() if mark == "G"]
        if len(starts) != 1 or not self.goals:
            raise UsageError("the map needs exactly one S and at least one G")
        self.initial = starts[0]

    def actions(self, state: Cell) -> list[str]:
        if self.cells[state] == "O":
            return []
        return [name for name, step in _STEPS.items() if self._moved(state, *step) != state]

    def results(self, state: Cell, action: str) -> list[Cell]:
        down, right = _STEPS[action]
        aimed = self._moved(state, down, right)
        if self.cells[state] != "~":
            return [aimed]
        return [aimed, self._moved(state, -right, down), self._moved(state, right, -down)]

    @agreeing
    def chances(self, state: Cell, action: str) -> list[tuple[Cell, float]]:
        aimed, *sides = self.results(state, action)
        slips = [(side, self._slip / len(sides)) for side in sides]
        return [(aimed, 1 - self._slip if sides else 1.0), *slips]

    def is_goal(self, state: Cell) -> bool:
        return self.cells[state] == "G"

    def cost(self, state: Cell, action: str, outcome: Cell) -> float:
        mark = self.cells[outcome]
        return int(mark) if mark.isdigit() else 1

    def heuristic(self, state: Cell) -> float:
        if self.cells[state] == "O":
            return math.inf
        return min(abs(state[0] - row) + abs(state[1] - column) for row, column in self.goals)

    def expected_heuristic(self, state: Cell) -> float:
        """No run is cheaper than `heuristic` says, unless a subclass has changed the rules."""
        return self.heuristic(state) if type(self) is SlipperyGrid else 0

    def describe(self, state: Cell) -> str:
        return f"{state}, a pit" if self.cells[state] == "O" else str(state)

    def draw_state(self, state: Cell) -> str | None:
        if len(self.cells) > drawing.MOST_CELLS:
            return None
        shapes = []
        for (row, column), mark in self.cells.items():
            x, y = 1 + 28 * column, 1 + 28 * row
            shapes.append(drawing.box(x, y, 28, 28, _GROUND.get(mark, drawing.PAPER)))
            if mark == "O":
                shapes.append(drawing.disc(x + 14, y + 14, 11, drawing.INK))
            elif mark.isalnum():
                shapes.append(drawing.caption(x + 14, y + 14, mark))
        x, y = 15 + 28 * state[1], 15 + 28 * state[0]
        shapes.append(drawing.disc(x, y, 8, drawing.BLUE, drawing.PAPER, 2))
        rows, columns = (1 + max(places) for places in zip(*self.cells, strict=True))
        return drawing.picture(28 * columns + 2, 28 * rows + 2, shapes)

    def _moved(self, cell: Cell, down: int, right: int) -> Cell:
        target = cell[0] + down, cell[1] + right
        return cell if self.cells.get(target, "#") == "#" else target
