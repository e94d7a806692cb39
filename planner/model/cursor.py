# cython: boundscheck=False, wraparound=False
"""A position that changes in place: the fast way for a game to be searched."""

from array import array
from collections.abc import Hashable
from math import inf
from typing import Any


class Moves:
    """A stack of moves, each with a weight: at first its probability, then the search's to use."""

    def __init__(self) -> None:
        self.capacity: int
        try:
            if self.capacity:  # a second call must not shrink the stack under a search
                return
        except AttributeError:  # interpreted, it is not there yet; `suppress` would be slow
            pass
        self.size = 0
        self.capacity = 256
        self.moves = array("i", [0]) * self.capacity
        self.weights = array("d", [0]) * self.capacity

    def add(self, move: int, probability: float = 0.0) -> None:
        """Add a move, named by a number that is zero or more."""
        if self.size == self.capacity:
            self._grow()
        self.moves[self.size] = move
        self.weights[self.size] = probability
        self.size += 1

    def _grow(self) -> None:
        self.moves = array("i", self.moves) * 2
        self.weights = array("d", self.weights) * 2
        self.capacity *= 2


class Cursor:
    """The rules of a `Game` over one mutable position, with small integers for moves.

    A subclass compiled with Cython is searched without any Python object per node. Each method
    speaks of the current position, and must agree with the `Game` method of the same name.
    """

    def to_move(self) -> int:
        """1 for MAX, -1 for MIN and 0 for chance."""
        raise NotImplementedError

    def is_terminal(self) -> bool:
        raise NotImplementedError

    def utility(self) -> float:
        raise NotImplementedError

    def evaluate(self) -> float:
        raise NotImplementedError

    def list_moves(self, moves: Moves, selective: bool) -> None:
        """Add the legal moves, or the chance events with their probabilities.

        If `selective`, a move may be left out when one that stays is proved to be as good.
        """
        raise NotImplementedError

    def list_noisy_moves(self, moves: Moves) -> None:
        """Add the moves that quiescence search follows."""

    def must_respond(self) -> bool:
        return False

    def play(self, move: int) -> None:
        raise NotImplementedError

    def undo(self, move: int) -> None:
        """Take back the last move, which was this one."""
        raise NotImplementedError

    def action(self, move: int) -> Any:
        """The move as the `Game` knows it."""
        return move

    def code(self) -> int:
        """64 bits that name the position. Unless `key` is defined, no two may share a code."""
        raise NotImplementedError

    def key(self) -> Hashable:
        """What tells apart positions that have the same code. It is asked for after `code`."""
        return None

    def lower_bound(self) -> float:
        """A proved bound on the value for MAX. It is asked for just before `upper_bound`."""
        return -inf

    def upper_bound(self) -> float:
        return inf

    def priority(self, move: int) -> float:
        """How promising the move is. Killer and history moves get up to 1 on top of this."""
        return 0.0

    def tag(self, move: int) -> int:
        """A small number for "the same move" in other positions, or -1 for none."""
        return move

    def describe(self) -> str:
        """The position, for error messages and traces."""
        return repr(self)
