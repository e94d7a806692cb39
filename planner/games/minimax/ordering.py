# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Move ordering. It changes how much is searched, never the value."""

from array import array
from collections.abc import Collection

from planner.model.cursor import Cursor, Moves

_PLIES = 128  # deeper plies share the records of these, round and round
_MOST_TAGS = 1 << 16
_FEW_MOVES = 64  # up to here, insertion sort wins
_MEMORY = 0.97  # of a move's history, each time that it is tried


class MoveOrder:
    """Sorts by the game's own priority, with a bonus for moves that cut elsewhere.

    Killers are the last two moves that cut at the same ply. History is a move's cuts over the
    work that trying it took, so of two refutations the short one comes first.
    """

    def __init__(self, kinds: Collection[str]) -> None:
        self.previous = "previous" in kinds
        self._game = "game" in kinds
        self._history = "history" in kinds
        # History is the better guide, so beside it killers only break near ties.
        self._killer_bonus = (0.04 if self._history else 0.8) if "killers" in kinds else 0.0
        self.learns = self._history or self._killer_bonus > 0
        self._has_records = False  # making them takes longer than an easy search

    def _make_records(self) -> None:
        self._has_records = True
        self._killer = array("i", [-1]) * _PLIES  # tags, by ply
        self._older_killer = array("i", [-1]) * _PLIES
        self._cuts = array("d", [0]) * 32  # by `_record`
        self._work = array("d", [0]) * 32
        self._usual_nodes = array("d", [1]) * _PLIES  # below one move, by ply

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
            if self._has_records:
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
        ply &= _PLIES - 1
        if self._killer[ply] == tag:
            bonus = self._killer_bonus
        elif self._older_killer[ply] == tag:
            bonus = self._killer_bonus / 2
        record = _record(tag, side)
        if self._history and record < len(self._cuts):
            cuts, work = self._cuts[record], self._work[record]
            bonus += cuts / (cuts + work + 1)
        return bonus

    def learn(
        self, cursor: Cursor, moves: Moves, first: int, cut: int, ply: int, side: int
    ) -> None:
        """Note that the move at `cut` refuted this position, and those before it did not.

        By now the weight of each of these moves is the number of nodes searched below it.
        """
        ply &= _PLIES - 1
        for at in range(first, cut + 1):
            tag = cursor.tag(moves.moves[at])
            if not 0 <= tag < _MOST_TAGS:
                continue
            if not self._has_records:
                self._make_records()
            record = _record(tag, side)
            if record >= len(self._cuts):
                self._work = array("d", self._work) + array("d", [0]) * record
                self._cuts = array("d", self._cuts) + array("d", [0]) * record
            self._usual_nodes[ply] += (moves.weights[at] - self._usual_nodes[ply]) / 8
            work = moves.weights[at] / self._usual_nodes[ply]
            self._cuts[record] = _MEMORY * self._cuts[record] + (at == cut)
            self._work[record] = _MEMORY * self._work[record] + work
            if at == cut and self._killer[ply] != tag:
                self._older_killer[ply], self._killer[ply] = self._killer[ply], tag


def _record(tag: int, side: int) -> int:
    """Each player has a history of their own for each move."""
    return 2 * tag + (side > 0)
