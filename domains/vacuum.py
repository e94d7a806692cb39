"""The vacuum worlds of Russell and Norvig's textbook, in a row of any number of squares.

A state is a number. With two squares these are the textbook's: 1 and 2 have both squares dirty,
3 and 4 the left one, 5 and 6 the right one, 7 and 8 neither, and the agent is on the left in the
odd ones. `state` and `position`/`dirty` convert to and from the numbers.
"""

from collections.abc import Iterable, Sequence
from numbers import Integral, Real

from domains import drawing
from domains.arguments import whole_number
from domains.shortcuts import agreeing
from planner import Problem, UsageError

SUCK, RIGHT, LEFT = "Suck", "Right", "Left"
MOST_SQUARES = 10**9  # a state takes a bit for each
MOST_DRAWN = 40  # squares


class Vacuum(Problem[int, str]):
    """The deterministic world. By default all is dirty and the agent is on the left."""

    def __init__(self, squares: int = 2, initial: int = 1) -> None:
        squares = whole_number("squares", squares, 1, MOST_SQUARES)
        if not isinstance(initial, int | Integral) or not 1 <= int(initial) <= squares << squares:
            raise UsageError(f"initial is not the number of a state with {squares} squares")
        self.squares = squares
        self.initial = int(initial)
        self._all = (1 << squares) - 1

    def state(self, position: int, dirty: Iterable[int]) -> int:
        """The number of a state. Squares count from 0, on the left."""
        dirty = set(dirty)
        if not all(square in range(self.squares) for square in (position, *dirty)):
            raise UsageError(f"squares are numbered from 0 to {self.squares - 1}")
        return self._pack(int(position), sum(self._bit(int(square)) for square in dirty))

    def states(self) -> range:
        return range(1, (self.squares << self.squares) + 1)

    def position(self, state: int) -> int:
        return self._unpack(state)[0]

    def dirty(self, state: int) -> list[int]:
        dirt = self._unpack(state)[1]
        return [square for square in range(self.squares) if dirt & self._bit(square)]

    def local_percept(self, state: int) -> tuple[int, str]:
        """What local sensing shows: the agent's square, and "Dirty" or "Clean"."""
        position, dirt = self._unpack(state)
        return position, "Dirty" if dirt & self._bit(position) else "Clean"

    def actions(self, state: int) -> Sequence[str]:
        return SUCK, RIGHT, LEFT

    def results(self, state: int, action: str) -> list[int]:
        position, dirt = self._unpack(state)
        if action == SUCK:
            return [self._pack(position, left) for left in self._suck(position, dirt)]
        if action not in (RIGHT, LEFT):
            raise UsageError(f"unknown action {action!r}; choose from Suck, Right, Left")
        step = 1 if action == RIGHT else -1
        return self._move(state, state + step) if 0 <= position + step < self.squares else [state]

    def is_goal(self, state: int) -> bool:
        return not self._unpack(state)[1]

    def heuristic(self, state: int) -> float:
        """One Suck for each dirty square, and the shortest walk over them all."""
        position, dirt = self._unpack(state)
        if not dirt:
            return 0
        leftmost = self.squares - dirt.bit_length()
        rightmost = self.squares - (dirt & -dirt).bit_length()
        approach = min(abs(position - leftmost), abs(position - rightmost))
        return dirt.bit_count() + approach + rightmost - leftmost

    def describe(self, state: int) -> str:
        if self.squares == 2:
            return f"state {state}"
        position, dirt = self._unpack(state)
        return f"at {position}, dirty {self._stretches(dirt) or 'none'}"

    def draw_state(self, state: int) -> str | None:
        """The squares side by side, with the agent above and the dirt below."""
        if self.squares > MOST_DRAWN:
            return None
        shapes = [drawing.box(2 + 56 * at, 2, 56, 56, "none") for at in range(self.squares)]
        for square in self.dirty(state):
            specks = (15, 50), (22, 45), (27, 52), (33, 46), (39, 51), (45, 47)
            shapes += [drawing.disc(56 * square + x, y, 3, drawing.BROWN) for x, y in specks]
        left = 56 * self.position(state)
        shapes += [
            drawing.path(f"M{left + 13} 32a17 15 0 0 1 34 0z", drawing.BLUE, 2, drawing.BLUE),
            drawing.path(f"M{left + 36} 20l9 -11h6", drawing.BLUE, 3),
            *[drawing.disc(left + x, 34, 3.5, drawing.INK) for x in (20, 40)],
        ]
        return drawing.picture(56 * self.squares + 4, 60, shapes)

    def _suck(self, position: int, dirt: int) -> list[int]:
        return [dirt & ~self._bit(position)]

    def _move(self, before: int, after: int) -> list[int]:
        return [after]

    def _bit(self, square: int) -> int:
        return 1 << (self.squares - 1 - square)

    def _pack(self, position: int, dirt: int) -> int:
        return (self._all ^ dirt) * self.squares + position + 1

    def _unpack(self, state: int) -> tuple[int, int]:
        clean, position = divmod(state - 1, self.squares)
        return position, self._all ^ clean

    def _stretches(self, dirt: int) -> str:
        stretches = []
        while dirt:
            top = dirt.bit_length()
            below = (dirt ^ ((1 << top) - 1)).bit_length()
            start, end = self.squares - top, self.squares - below - 1
            stretches.append(str(start) if start == end else f"{start}-{end}")
            dirt &= (1 << below) - 1
        return " ".join(stretches)


class _Unreliable(Vacuum):
    """An action's first result is what was meant, and the others share the chance of a mishap."""

    _mishap = 0.5

    def _set_mishap(self, name: str, chance: float) -> None:
        if not isinstance(chance, float | Real) or not 0 < chance < 1:
            raise UsageError(f"{name} must be a chance above 0 and below 1, not {chance!r}")
        self._mishap = float(chance)

    @agreeing
    def chances(self, state: int, action: str) -> list[tuple[int, float]]:
        meant, *others = self.results(state, action)
        rest = [(other, self._mishap / len(others)) for other in others]
        return [(meant, 1 - self._mishap if others else 1.0), *rest]


class ErraticVacuum(_Unreliable):
    """Suck on a dirty square may also clean one neighbour; on a clean one it may drop dirt.

    Where it can do such a thing, it does with the chance `erratic`.
    """

    def __init__(self, squares: int = 2, initial: int = 1, *, erratic: float = 0.5) -> None:
        super().__init__(squares, initial)
        self._set_mishap("erratic", erratic)

    def _suck(self, position: int, dirt: int) -> list[int]:
        here = self._bit(position)
        if not dirt & here:
            return [dirt, dirt | here]
        dirt ^= here
        return [dirt, *(dirt ^ near for near in (here << 1, here >> 1) if dirt & near)]


class SlipperyVacuum(_Unreliable):
    """With the chance `slip`, a move leaves the agent where it was. So plans need retries."""

    def __init__(self, squares: int = 2, initial: int = 1, *, slip: float = 0.5) -> None:
        super().__init__(squares, initial)
        self._set_mishap("slip", slip)

    def expected_heuristic(self, state: int) -> float:
        """No run is shorter than `heuristic` says, unless a subclass has changed the rules."""
        return self.heuristic(state) if type(self) is SlipperyVacuum else 0

    def _move(self, before: int, after: int) -> list[int]:
        return [after, before]
