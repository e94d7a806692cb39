"""Triangle tireworld (Little and Thiébaux), where the short road has no spare tires."""

import math
from numbers import Real
from typing import NamedTuple

from domains.arguments import whole_number
from domains.shortcuts import agreeing
from planner import Problem, UsageError

CHANGE = "change tire"


class Car(NamedTuple):
    """Roads are one-way and form no loop, so only the spare at the car's own place matters."""

    row: int
    column: int
    flat: bool = False
    spare: bool = False


class TriangleTireworld(Problem[Car, str]):
    """Drive from 1-1 to the far end of row 1. A move ends with a flat tire with the chance `flat`.

    The only safe way is along the other two sides, at a worst-case cost of `8 * size - 1`.
    """

    _flat_chance = 0.5

    def __init__(self, size: int = 1, *, flat: float = 0.5) -> None:
        if not isinstance(flat, float | Real) or not 0 < flat < 1:
            raise UsageError(f"flat must be a chance above 0 and below 1, not {flat!r}")
        self._flat_chance = float(flat)
        self.size = whole_number("size", size, 1)
        self._side = 2 * self.size + 1
        self.initial = Car(1, 1)

    def actions(self, state: Car) -> list[str]:
        if state.flat:
            return [CHANGE] if state.spare else []
        return list(self._roads(state))

    def results(self, state: Car, action: str) -> list[Car]:
        if action == CHANGE:
            return [Car(state.row, state.column)]
        row, column = self._roads(state)[action]
        spare = row > 1 and (row % 2 == 0 or column == 1 or row + column == self._side + 1)
        return [Car(row, column, flat, spare) for flat in (False, True)]

    @agreeing
    def chances(self, state: Car, action: str) -> list[tuple[Car, float]]:
        intact, *flats = self.results(state, action)
        mishaps = [(car, self._flat_chance / len(flats)) for car in flats]
        return [(intact, 1 - self._flat_chance if flats else 1.0), *mishaps]

    def is_goal(self, state: Car) -> bool:
        return state.column == self._side

    def heuristic(self, state: Car) -> float:
        """No move gains more than one column."""
        if self.is_goal(state):
            return 0
        if state.flat and not state.spare:
            return math.inf
        return self._side - state.column + state.flat

    def expected_heuristic(self, state: Car) -> float:
        """No run is shorter than `heuristic` says, unless a subclass has changed the rules."""
        return self.heuristic(state) if type(self) is TriangleTireworld else 0

    def describe(self, state: Car) -> str:
        tire = "flat" if state.flat else "intact"
        return f"at {state.row}-{state.column}, {tire}, {'a' if state.spare else 'no'} spare"

    def _roads(self, state: Car) -> dict[str, tuple[int, int]]:
        row, column = state.row, state.column
        ends = []
        if row % 2:
            ends.append((row, column + 1))
        if row % 2 or column % 2:
            ends.append((row + 1, column))
        if row > 1 and (row % 2 == 0 or column % 2):
            ends.append((row - 1, column + 1))
        return {f"move to {r}-{c}": (r, c) for r, c in ends if r + c <= self._side + 1}
