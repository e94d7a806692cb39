# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Move ordering. It changes how much is searched, never the value."""

from array import array
from collections.abc import Collection

from planner.model.cursor import Cursor, Moves

_KILLER_PLIES = 128  # deeper plies share these, round and round
_MOST_TAGS = 1 << 16
_FEW_MOVES = 64  # up to here, insertion sort wins
_FIRST_KILLER, _SECOND_KILLER, _HISTORY = 0.6, 0.5, 0.4  # on top of the game's own priority


class MoveOrder:
    """Sorts by the game's own priority, with a bonus for moves that cut elsewhere.

    Killers are the last two moves that cut at the same ply. History is how often a move has cut,
    out of the times it was tried.
    """

    def __init__(self, kinds: Collection[str]) -> None:
        self.previous = "previous" in kinds
        self._game = "game" in kinds
        self._killers = "killers" in kinds
        self._history = "history" in kinds
        self.learns = self._killers or self._history
        self._killer_tags = array("i", [-1]) * (2 * _KILLER_PLIES)
        self._records = array("d", [0]) * 64  # by tag: cuts and tries for MIN, then for MAX

    def promote(self, moves: Moves, first: int, move: int) -> bool:
        """Bring this move to the front of those from `first` on, if it is among them."""
        for at in range(first, moves.size):
            if moves.moves[at] == move:
                while at > first:
                    moves.moves[at] = moves.moves[at - 1]
                    at -= 1
                moves.moves[first] = move
                return True
        return False

    def sort(self, cursor: Cursor, moves: Moves, first: int, ply: int, side: int) -> None:
        """Sort the moves from `first` on. Equal moves keep the game's order."""
        if moves.size - first < 2 or not (self._game or self.learns):
            return
        for at in range(first, moves.size):
            move = moves.moves[at]
            weight = cursor.priority(move) if self._game else 0.0
            if self.learns:
                weight += self._bonus(cursor.tag(move), ply, side)
            moves.weights[at] = weight
        if moves.size - first > _FEW_MOVES:
            self._sort_many(moves, first)
            return
        for at in range(first + 1, moves.size):
            move, weight, gap = moves.moves[at], moves.weights[at], at
            while gap > first and moves.weights[gap - 1] < weight:
                moves.moves[gap], moves.weights[gap] = moves.moves[gap - 1], moves.weights[gap - 1]
                gap -= 1
            moves.moves[gap], moves.weights[gap] = move, weight

    def _sort_many(self, moves: Moves, first: int) -> None:
        ranked = [(-moves.weights[at], at, moves.moves[at]) for at in range(first, moves.size)]
        ranked.sort()
        for at in range(first, moves.size):
            moves.moves[at] = ranked[at - first][2]

    def _bonus(self, tag: int, ply: int, side: int) -> float:
        bonus = 0.0
        if not 0 <= tag < _MOST_TAGS:
            return bonus
        if self._killers:
            killer = 2 * (ply & (_KILLER_PLIES - 1))
            if self._killer_tags[killer] == tag:
                bonus = _FIRST_KILLER
            elif self._killer_tags[killer + 1] == tag:
                bonus = _SECOND_KILLER
        record = 4 * tag + side + 1
        if self._history and record < len(self._records):
            bonus += _HISTORY * self._records[record] / (self._records[record + 1] + 1)
        return bonus

    def learn(
        self, cursor: Cursor, moves: Moves, first: int, cut: int, ply: int, side: int
    ) -> None:
        """Note that the move at `cut` refuted this position, and those before it did not."""
        for at in range(first, cut + 1):
            tag = cursor.tag(moves.moves[at])
            if not 0 <= tag < _MOST_TAGS:
                continue
            record = 4 * tag + side + 1
            if record >= len(self._records):
                self._records = array("d", self._records) + array("d", [0]) * (4 * tag + 4)
            self._records[record + 1] += 1
            if at == cut:
                self._records[record] += 1
                killer = 2 * (ply & (_KILLER_PLIES - 1))
                if self._killer_tags[killer] != tag:
                    self._killer_tags[killer + 1] = self._killer_tags[killer]
                    self._killer_tags[killer] = tag
