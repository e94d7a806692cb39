"""Comparing moves, which may be arrays, or objects that have no equality."""

from collections.abc import Sequence
from contextlib import suppress
from operator import is_
from typing import Any

from planner.model.mutation import same_state, snapshot


def place_of(move: Any, moves: Sequence[Any]) -> int | None:
    """Where the move is in the list, or None: an equal one, or else a copy of it."""
    with suppress(RuntimeError, ValueError):  # it is not there, or arrays were compared
        return moves.index(move)
    for same in is_, same_state, _is_copy:
        for place, other in enumerate(moves):
            if same(move, other):
                return place
    return None


def same_move(first: Any, second: Any) -> bool:
    return first is second or same_state(first, second) or _is_copy(first, second)


def _is_copy(first: Any, second: Any) -> bool:
    """Whether they are of one class, and hold the same. Functions show nothing of what they do."""
    if type(first) is not type(second) or callable(first):
        return False
    first, second = snapshot(first), snapshot(second)
    return bool(first == second and second == first)
