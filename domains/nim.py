"""Nim."""

import re
from collections.abc import Iterable
from operator import index
from typing import NamedTuple

from domains import drawing
from domains.arguments import switch, whole_number
from domains.shortcuts import pure, shortcut, usual_bounds
from planner import Game, Player, UsageError

MOST_OBJECTS = 10**7  # there is a move for each, and all moves are listed
MOST_DRAWN = 40  # heaps, and objects in a heap


class Heaps(NamedTuple):
    sizes: tuple[int, ...]
    player: Player


class Nim(Game[Heaps, tuple[int, int]]):
    """An action (heap, count) takes objects from one heap, counted from 0. MAX moves first.

    Whoever takes the last object wins, or with `misere` loses.
    """

    def __init__(self, heaps: Iterable[int] = (1, 3, 5, 7), misere: bool = False) -> None:
        if isinstance(heaps, str):
            heaps = _read_sizes(heaps)
        self.initial = _start(heaps if isinstance(heaps, Iterable) else (heaps,))
        self.misere = switch("misere", misere)

    def to_move(self, state: Heaps) -> Player:
        return state.player

    def actions(self, state: Heaps) -> list[tuple[int, int]]:
        return [
            (heap, count) for heap, size in enumerate(state.sizes) for count in range(size, 0, -1)
        ]

    @pure
    def result(self, state: Heaps, action: tuple[int, int]) -> Heaps:
        (heap, count), sizes = action, state.sizes
        if not (0 <= heap < len(sizes) and 0 < count <= sizes[heap]):
            raise UsageError(f"cannot take {count} from heap {heap} of {sizes}")
        left = (*sizes[:heap], sizes[heap] - index(count), *sizes[heap + 1 :])
        return Heaps(left, Player.MIN if state.player is Player.MAX else Player.MAX)

    def is_terminal(self, state: Heaps) -> bool:
        return not any(state.sizes)

    def utility(self, state: Heaps) -> int:
        return int(state.player) if self.misere else -state.player

    utility_bounds = usual_bounds(-1, 1, utility)

    @shortcut
    def key(self, state: Heaps) -> tuple[int, ...]:
        """The order of the heaps does not matter."""
        return (state.player, *sorted(state.sizes))

    def parse(self, text: str) -> Heaps:
        """The sizes of the heaps, as in "3,4,5" or "3 4 5", with MAX to move."""
        sizes = _read_sizes(text)
        return _start(sizes) if sizes else self.initial

    def describe(self, state: Heaps) -> str:
        rows = [
            f"heap {heap}: {size} {'|' * min(size, 60)}" for heap, size in enumerate(state.sizes)
        ]
        return "\n".join([*map(str.rstrip, rows), f"{state.player.name} to move"])

    def draw_state(self, state: Heaps) -> str | None:
        """A row of matches for each heap, after its number."""
        longest, rows = max(state.sizes, default=0), len(state.sizes)
        if longest > MOST_DRAWN or rows > MOST_DRAWN:
            return None
        width = max(32 + 12 * longest, 100)
        shapes = [drawing.caption(width / 2, 30 * rows + 12, f"{state.player.name} to move")]
        for heap, size in enumerate(state.sizes):
            shapes.append(drawing.caption(11, 30 * heap + 16, heap))
            for x in range(30, 30 + 12 * size, 12):
                shapes.append(drawing.path(f"M{x} {30 * heap + 8}v18", drawing.BROWN, 3))
                shapes.append(drawing.disc(x, 30 * heap + 8, 3, drawing.RED))
        return drawing.picture(width, 30 * rows + 22, shapes)

    def describe_action(self, state: Heaps, action: tuple[int, int]) -> str:
        return f"{action[1]} from {action[0]}"

    def parse_action(self, state: Heaps, text: str) -> tuple[int, int]:
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*from\s*(?:heap)?\s*([0-9]{1,9})\s*", text.lower())
        if match is None:
            raise UsageError(f'{text!r} is not a move: "2 from 0" takes two objects from heap 0')
        action = int(match[2]), int(match[1])
        self.result(state, action)
        return action


def _read_sizes(text: str) -> list[int]:
    sizes = text.replace(",", " ").split()
    if not all(re.fullmatch("[0-9]{1,9}", size) for size in sizes):
        raise UsageError(f'{text!r} is not a Nim position: give heap sizes, as in "3,4,5"')
    return list(map(int, sizes))


def _start(heaps: Iterable[int]) -> Heaps:
    sizes = tuple(whole_number("each of the heaps", size, 0, MOST_OBJECTS) for size in heaps)
    whole_number("the sum of the heaps", sum(sizes), 0, MOST_OBJECTS)
    return Heaps(sizes, Player.MAX)
