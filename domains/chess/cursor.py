# cython: wraparound=False, initializedcheck=False, cdivision=True, nonecheck=True
"""Chess for the search: moves are made in place on a `Layout`, with no python-chess board."""

from array import array
from typing import Any

from domains.chess.cells import (
    BISHOP,
    BLACK,
    CASTLING_CELL,
    EMPTY,
    EN_PASSANT_CELL,
    KIND,
    KING,
    KNIGHT,
    OFF_BOARD,
    PAWN,
    QUEEN,
    TURN_CELL,
    move_of,
)
from domains.chess.layout import FEATURES, HALF_A_WIN, Layout, drawn_by_history, key_after
from domains.chess.state import ChessState
from planner.model.cursor import Cursor, Moves

_WEIGHTS = array("d", FEATURES.values())


class ChessCursor(Cursor):
    """A move is its origin, target and promotion, at 7 bits each."""

    def __init__(self, state: ChessState, kinds: int, quiesces: bool) -> None:
        self._layout = Layout(state.position)
        self._cells = self._layout.memory
        self._keys: list[Any] = [state.key]  # of the states on the line of play
        self._kinds, self._quiesces = kinds, quiesces
        self._scratch = Moves()

    def to_move(self) -> int:
        return -1 if self._layout.side else 1

    def is_terminal(self) -> bool:
        return not self._has_move() or self._lacks_material() or drawn_by_history(self.key()) != ""

    def utility(self) -> float:
        return -self.to_move() if self._layout.in_check() and not self._has_move() else 0

    def evaluate(self) -> float:
        total, amounts = 0.0, self._layout.features()
        for index in range(len(amounts)):
            amount = amounts[index]
            total += _WEIGHTS[index] * amount
        return total / (abs(total) + HALF_A_WIN)

    def _has_move(self) -> bool:
        if self._layout.surely_has_move():
            return True
        self._scratch.size = 0
        self.list_moves(self._scratch, False)
        return self._scratch.size > 0

    def _lacks_material(self) -> bool:
        """Beside the kings there is one knight at most, or only bishops on one colour."""
        knights = colours = 0
        for cell in range(120):
            kind = EMPTY if cell & OFF_BOARD else self._cells[cell] & KIND
            if kind == KNIGHT:
                knights += 1
            elif kind == BISHOP:
                colours |= 1 << ((cell + (cell >> 4)) & 1)
            elif EMPTY < kind < KING:
                return False
        return colours != 3 if knights == 0 else knights == 1 and colours == 0

    def list_moves(self, moves: Moves, selective: bool) -> None:
        layout, side = self._layout, self._layout.side
        king = layout.king(side)
        for origin in range(120):
            piece = self._cells[origin]
            if not piece or origin & OFF_BOARD or piece & BLACK != side:
                continue
            if piece & KIND == PAWN:
                self._list_pawn_moves(moves, origin, king)
                continue
            for index in range(layout.reach(origin)):
                target = layout.reached[index]
                victim = self._cells[target]
                if (not victim or victim & BLACK != side) and self._is_safe(origin, target, king):
                    moves.add(origin | target << 7)
        self._list_castlings(moves, king)

    def _list_pawn_moves(self, moves: Moves, origin: int, king: int) -> None:
        side = self._layout.side
        step = -16 if side else 16
        ahead = origin + step
        for target in range(ahead - 1, ahead + 2):
            if target & OFF_BOARD:
                continue
            victim = self._cells[target]
            if target == ahead:
                possible = not victim
            elif victim:
                possible = victim & BLACK != side
            else:
                possible = target == self._cells[EN_PASSANT_CELL] > 0
            if possible and self._is_safe(origin, target, king):
                if (target + step) & OFF_BOARD:
                    for promotion in range(KNIGHT, KING):
                        moves.add(origin | target << 7 | (QUEEN + KNIGHT - promotion) << 14)
                else:
                    moves.add(origin | target << 7)
        if origin >> 4 == (6 if side else 1) and not self._cells[ahead]:
            target = ahead + step
            if not self._cells[target] and self._is_safe(origin, target, king):
                moves.add(origin | target << 7)

    def _list_castlings(self, moves: Moves, king: int) -> None:
        rights = self._cells[CASTLING_CELL + (king >> 4 > 0)]
        if king != (116 if self._layout.side else 4) or not rights or self._layout.in_check():
            return
        for step in range(-1, 2, 2):
            target = king + 2 * step
            if (
                rights & (128 if step > 0 else 1)
                and not (self._cells[king + step] or self._cells[target])
                and (step > 0 or not self._cells[king - 3])
                and self._is_safe(king, king + step, king)
                and self._is_safe(king, target, king)
            ):
                moves.add(king | target << 7)

    def _is_safe(self, origin: int, target: int, king: int) -> bool:
        """Whether the move leaves the mover's king, now on that cell, out of check."""
        cells, piece = self._cells, self._cells[origin]
        taken = self._taken_cell(origin, target)
        victim = cells[taken]
        cells[origin] = cells[taken] = EMPTY
        cells[target] = piece
        guarded = target if origin == king else king
        attacker = self._layout.cheapest_attacker(guarded, ~piece & BLACK)
        cells[target] = EMPTY
        cells[origin], cells[taken] = piece, victim
        return attacker < 0

    def _taken_cell(self, origin: int, target: int) -> int:
        """Where the move's victim stands, if it has one: on the target, but for en passant."""
        if self._cells[origin] & KIND == PAWN and (origin ^ target) & 7 and not self._cells[target]:
            return origin & ~7 | target & 7
        return target

    def list_noisy_moves(self, moves: Moves) -> None:
        if self._quiesces:
            king = self._layout.king(self._layout.side)
            for move in self._layout.noisy_moves():
                if self._is_safe(move & 127, move >> 7 & 127, king):
                    moves.add(move)

    def must_respond(self) -> bool:
        return self._quiesces and self._layout.in_check()

    def play(self, move: int) -> None:
        cells, side, before = self._cells, self._layout.side, self.key()
        origin, target, promotion = move & 127, move >> 7 & 127, move >> 14
        piece, rights = cells[origin], cells[CASTLING_CELL] + cells[CASTLING_CELL + 1]
        resets_clock = piece & KIND == PAWN or cells[target] != EMPTY
        cells[self._taken_cell(origin, target)] = EMPTY
        cells[origin], cells[target] = EMPTY, promotion + side if promotion else piece
        if piece & KIND == KING:
            cells[CASTLING_CELL + (side > 0)] = 0
            if abs(target - origin) == 2:
                corner = target + 1 if target > origin else target - 2
                cells[(origin + target) >> 1], cells[corner] = cells[corner], EMPTY
        self._end_castling(origin)
        self._end_castling(target)
        cells[TURN_CELL] = self._layout.side = side ^ BLACK
        cells[EN_PASSANT_CELL] = 0
        if piece & KIND == PAWN and abs(target - origin) == 32:
            self._allow_en_passant(target, (origin + target) >> 1)
        same_rights = rights == cells[CASTLING_CELL] + cells[CASTLING_CELL + 1]
        self._keys.append(key_after(before, bytes(cells), resets_clock, same_rights))

    def _end_castling(self, cell: int) -> None:
        if cell >> 4 in (0, 7):
            self._cells[CASTLING_CELL + (cell > 7)] &= ~(1 << (cell & 7))

    def _allow_en_passant(self, pawn: int, passed: int) -> None:
        """Only a legal capture makes this a different position from one without the right."""
        side = self._layout.side
        for cell in range(pawn - 1, pawn + 2, 2):
            beside = not cell & OFF_BOARD and self._cells[cell] == PAWN + side
            if beside and self._is_safe(cell, passed, self._layout.king(side)):
                self._cells[EN_PASSANT_CELL] = passed

    def undo(self, move: int) -> None:
        self._keys.pop()
        position = self.key()[1]
        for cell in range(120):
            self._cells[cell] = position[cell]
        self._layout.side = self._cells[TURN_CELL]

    def action(self, move: int) -> Any:
        return move_of(move)

    def code(self) -> int:
        return abs(hash(self.key()))

    def key(self) -> Any:
        return self._keys[len(self._keys) - 1]

    def priority(self, move: int) -> float:
        return self._layout.priority(move, self._kinds) if self._kinds else 0.0

    def tag(self, move: int) -> int:
        return move & 0x3FFF
