"""A grid with ice, pits and rough ground."""

import math
from collections.abc import Iterable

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


class SlipperyGrid(Problem[Cell, str]):
    """Walk from `S` to any `G`. The map is text, or a list of its rows.

    A step off ice (`~`) may go to the left or the right of where it was aimed, and a slip into a
    wall (`#`) or over the edge goes nowhere. There is no way out of a pit (`O`). A step costs 1,
    or the digit on the cell where it ends.
    """

    def __init__(self, layout: str | Iterable[str] = LAKE) -> None:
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

    def is_goal(self, state: Cell) -> bool:
        return self.cells[state] == "G"

    def cost(self, state: Cell, action: str, outcome: Cell) -> float:
        mark = self.cells[outcome]
        return int(mark) if mark.isdigit() else 1

    def heuristic(self, state: Cell) -> float:
        if self.cells[state] == "O":
            return math.inf
        return min(abs(state[0] - row) + abs(state[1] - column) for row, column in self.goals)

    def describe(self, state: Cell) -> str:
        return f"{state}, a pit" if self.cells[state] == "O" else str(state)

    def _moved(self, cell: Cell, down: int, right: int) -> Cell:
        target = cell[0] + down, cell[1] + right
        return cell if self.cells.get(target, "#") == "#" else target
