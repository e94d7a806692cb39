# cython: wraparound=False, initializedcheck=False, cdivision=True
"""Who attacks what on a chess board: the knowledge behind ordering, quiescence and evaluation.

Pins are ignored in exchanges: they are advice, and legality is checked elsewhere.
"""

from array import array
from collections.abc import Sequence
from typing import Any

import chess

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
    ROOK,
    TURN_CELL,
)

WORTH = array("i", [0, 100, 320, 330, 500, 950, 5000])
RAYS = array("i", [15, 17, -15, -17, 1, 16, -1, -16])  # a bishop's, then a rook's
JUMPS = array("i", [14, 18, 31, 33, -14, -18, -31, -33])

ORDERINGS = {"captures": 1, "threats": 2, "forward": 4, "backward": 8}
CAPTURES, THREATS, FORWARD, BACKWARD = ORDERINGS.values()
CLASS_GAP = 1_000_000  # more than any two moves of one kind differ by

# Each feature's weight, in pawns.
FEATURES = {
    "material": 1.0,
    "centre": 0.05,
    "mobility": 0.03,
    "bishop pair": 0.3,
    "weak pawns": -0.15,
    "passed pawns": 0.025,
    "king attack": 0.08,
    "king shelter": 0.12,
    "king activity": 0.1,
}
HALF_A_WIN = 4  # the lead, in pawns, that is evaluated as 0.5
FULL_ARMY = 6000  # about what both sides start with, pawns and kings aside


def position_of(board: chess.Board) -> bytes:
    """The cells, with the turn and the rights: equal exactly when one repeats the other."""
    cells = bytearray(120)
    black = board.occupied_co[False]
    kind = EMPTY
    for mask in (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings):
        kind += 1
        pieces = mask
        square = 0
        while pieces:
            if not pieces & 255:
                pieces >>= 8
                square += 8
                continue
            if pieces & 1:
                cells[cell_of(square)] = kind + BLACK * (black >> square & 1)
            pieces >>= 1
            square += 1
    castling = board.castling_rights
    cells[TURN_CELL] = 0 if board.turn else BLACK
    cells[CASTLING_CELL] = castling & 255
    cells[CASTLING_CELL + 1] = castling >> 56
    if board.ep_square is not None and board.has_legal_en_passant():
        cells[EN_PASSANT_CELL] = cell_of(board.ep_square)
    return bytes(cells)


def key_after(
    before: tuple[Any, ...], position: bytes, resets_clock: bool, same_rights: bool
) -> tuple[Any, ...]:
    """The count toward the fifty-move rule, then the positions that can come back, newest first."""
    if resets_clock:
        return 0, position
    return (before[0] + 1, position) + (before[1:] if same_rights else ())


def drawn_by_history(key: tuple[Any, ...]) -> str:
    """The rule that draws the game, or ""."""
    if key[0] >= 100:
        return "the fifty-move rule"
    return "threefold repetition" if len(key) > 9 and key.count(key[1]) >= 3 else ""


def cell_of(square: int) -> int:
    return square + (square & 56)


def centrality(cell: int) -> int:
    """From 0 in a corner to 6 in the centre."""
    file, rank = cell & 7, cell >> 4
    return min(file, 7 - file) + min(rank, 7 - rank)


def distance(first: int, second: int) -> int:
    """In steps of a king."""
    return max(abs((first & 7) - (second & 7)), abs((first >> 4) - (second >> 4)))


def own_rank(cell: int, side: int) -> int:
    """The rank from 0, counted from that side's own edge."""
    return 7 - (cell >> 4) if side else cell >> 4


class Layout:
    """A scratch copy of a position."""

    def __init__(self, position: bytes) -> None:
        self.memory = bytearray(position)
        self.cells = self.memory  # compiled, this is a faster view of the same bytes
        self.side = self.cells[TURN_CELL]
        self.reached = bytearray(28)

    def reach(self, cell: int) -> int:
        """Put the cells that this piece attacks or guards in `reached`, and count them."""
        piece = self.cells[cell]
        kind = piece & KIND
        count = 0
        for index in range(4 if kind == ROOK else 0, 4 if kind in (PAWN, BISHOP) else 8):
            step = JUMPS[index] if kind == KNIGHT else RAYS[index]
            if kind == PAWN and (step > 0) == (piece > BLACK):
                continue
            target = cell + step
            while not target & OFF_BOARD:
                self.reached[count] = target
                count += 1
                if self.cells[target] or not BISHOP <= kind <= QUEEN:
                    break
                target += step
        return count

    def cheapest_attacker(self, target: int, side: int) -> int:
        """The cell of that side's least valuable piece that attacks the target, or -1."""
        behind = 16 if side else -16
        for index in range(2):
            cell = target + behind + 2 * index - 1
            if not cell & OFF_BOARD and self.cells[cell] == PAWN + side:
                return cell
        best, cheapest = -1, KING + 1
        for index in range(8):
            cell = target + JUMPS[index]
            if not cell & OFF_BOARD and self.cells[cell] == KNIGHT + side:
                return cell
            step = RAYS[index]
            cell = target + step
            while not cell & OFF_BOARD and not self.cells[cell]:
                cell += step
            if cell & OFF_BOARD or self.cells[cell] & BLACK != side:
                continue
            kind = self.cells[cell] & KIND
            if kind < cheapest and (
                kind == QUEEN
                or kind == (BISHOP if index < 4 else ROOK)
                or (kind == KING and cell == target + step)
            ):
                best, cheapest = cell, kind
        return best

    def exchange(self, origin: int, target: int) -> int:
        """What the move wins once both sides have recaptured for as long as it pays."""
        piece, victim = self.cells[origin], self.cells[target]
        self.cells[origin], self.cells[target] = EMPTY, piece
        gain = WORTH[victim & KIND]
        reply = self.cheapest_attacker(target, ~piece & BLACK)
        if reply >= 0 and victim & KIND != KING:
            gain -= max(0, self.exchange(reply, target))
        self.cells[origin], self.cells[target] = piece, victim
        return gain

    def king(self, side: int) -> int:
        for step in range(120):
            cell = 119 - step if side else step
            if self.cells[cell] == KING + side and not cell & OFF_BOARD:
                return cell
        raise ValueError("a king is missing")

    def in_check(self) -> bool:
        return self.cheapest_attacker(self.king(self.side), self.side ^ BLACK) >= 0

    def surely_has_move(self) -> bool:
        """Whether a piece that the king can do without has an empty cell to go to."""
        king = self.king(self.side)
        for origin in range(120):
            piece = self.cells[origin]
            if origin & OFF_BOARD or not KNIGHT + self.side <= piece <= QUEEN + self.side:
                continue
            self.cells[origin] = EMPTY
            needed = self.cheapest_attacker(king, self.side ^ BLACK) >= 0
            self.cells[origin] = piece
            for index in range(0 if needed else self.reach(origin)):
                if not self.cells[self.reached[index]]:
                    return True
        return False

    def noisy_moves(self) -> list[int]:
        """Likely mates, and captures and promotions that lose nothing, best first.

        Even a search with no ordering needs that order, or its quiescence would not end in time.
        """
        found = []
        king = self.king(self.side ^ BLACK)
        for origin in range(120):
            piece = self.cells[origin]
            if not piece or origin & OFF_BOARD or piece & BLACK != self.side:
                continue
            promotion = EMPTY
            if piece & KIND == PAWN and own_rank(origin, self.side) == 6:
                promotion = QUEEN
                target = origin + (-16 if self.side else 16)
                if not self.cells[target] and self.exchange(origin, target) >= 0:
                    found.append((-QUEEN, PAWN, origin | target << 7 | promotion << 14))
            for index in range(self.reach(origin)):
                target = self.reached[index]
                victim = self.cells[target]
                if piece & KIND == PAWN and target == self.cells[EN_PASSANT_CELL] > 0:
                    victim = piece ^ BLACK
                if victim and victim & BLACK != self.side and self.exchange(origin, target) >= 0:
                    found.append((-(victim & KIND), piece, origin | target << 7 | promotion << 14))
                elif not victim and piece & KIND != PAWN and self._traps(origin, target, king):
                    found.append((-KING, piece, origin | target << 7))
        found.sort()
        return [entry[2] for entry in found]

    def _traps(self, origin: int, target: int, king: int) -> bool:
        """Whether the quiet move gives a check that the king can neither flee nor answer."""
        files, ranks = abs((target & 7) - (king & 7)), abs((target >> 4) - (king >> 4))
        if files * ranks not in (0, 2) and files != ranks:
            return False
        piece, enemy = self.cells[origin], self.side ^ BLACK
        self.cells[origin], self.cells[target] = EMPTY, piece
        trapped = self.cheapest_attacker(king, self.side) >= 0
        self.cells[king] = EMPTY
        trapped = trapped and self.cheapest_attacker(target, enemy) < 0
        for index in range(8 if trapped else 0):
            cell = king + RAYS[index]
            if not cell & OFF_BOARD and (not self.cells[cell] or self.cells[cell] & BLACK != enemy):
                trapped = trapped and self.cheapest_attacker(cell, self.side) >= 0
        self.cells[origin], self.cells[target], self.cells[king] = piece, EMPTY, KING + enemy
        return trapped

    def ordered(self, moves: Sequence[chess.Move], kinds: int) -> list[chess.Move]:
        """The moves by those `ORDERINGS` whose bits are in `kinds`; otherwise as they came."""
        king = self.king(self.side ^ BLACK)
        ranked, count = [], len(moves)
        for index, move in enumerate(moves):
            origin, target = cell_of(move.from_square), cell_of(move.to_square)
            priority = self._priority(origin, target, move.promotion or 0, king, kinds)
            ranked.append(index - priority * count)
        ranked.sort()
        return [moves[entry % len(moves)] for entry in ranked]

    def priority(self, move: int, kinds: int) -> float:
        """The same order, scaled so that history can lift a quiet move, but not past a gain."""
        king = self.king(self.side ^ BLACK)
        points = self._priority(move & 127, move >> 7 & 127, move >> 14, king, kinds)
        group = (points + 3 * CLASS_GAP // 2) // CLASS_GAP - 1
        points -= group * CLASS_GAP
        gains = group == 3 and points > 0
        return gains + 0.1 * group + 0.05 * points / (abs(points) + 200.0)

    def _priority(self, origin: int, target: int, promotion: int, king: int, kinds: int) -> int:
        piece, victim = self.cells[origin], self.cells[target]
        if piece & KIND == PAWN and not victim and (origin ^ target) & 7:
            victim = PAWN  # en passant
        gain = self.exchange(origin, target) + WORTH[promotion & KIND]
        if kinds & CAPTURES and victim:
            return 3 * CLASS_GAP + 8 * gain + WORTH[victim & KIND] - (piece & KIND)
        if kinds & THREATS:
            threat = WORTH[promotion & KIND] + self._threat(origin, target, king, gain >= 0)
            if threat:
                return 2 * CLASS_GAP + threat + 4 * gain
        advance = own_rank(target, self.side) - own_rank(origin, self.side)
        promise = min(gain, 0) + centrality(target) - centrality(origin)
        attacker = self.cheapest_attacker(origin, self.side ^ BLACK)
        if attacker >= 0:
            promise += max(0, self.exchange(attacker, origin))  # what running away saves
        if kinds & FORWARD and advance > 0:
            return CLASS_GAP + promise
        if kinds & BACKWARD and advance < 0:
            return -CLASS_GAP + promise
        return 0

    def _threat(self, origin: int, target: int, king: int, safe: bool) -> int:
        """The size of what the move threatens: the king, or a dearer or unguarded piece."""
        piece, victim = self.cells[origin], self.cells[target]
        self.cells[origin], self.cells[target] = EMPTY, piece
        worst = 0
        if self.cheapest_attacker(king, self.side) >= 0:
            worst = WORTH[QUEEN] + 1
        elif safe:
            for index in range(self.reach(target)):
                cell = self.reached[index]
                prey = self.cells[cell]
                if prey & KIND > PAWN and prey & BLACK != self.side:
                    worst = max(worst, self.exchange(target, cell))
        self.cells[origin], self.cells[target] = piece, victim
        return worst

    def features(self) -> tuple[float, ...]:
        """The amounts named in `FEATURES`, each White's minus Black's."""
        material = centre = mobility = weak = passed = attack = army = 0
        white_king, black_king = self.king(0), self.king(BLACK)
        bishops = 0  # one bit for each side and colour of square
        for cell in range(120):
            piece = self.cells[cell]
            if not piece or cell & OFF_BOARD:
                continue
            kind, side = piece & KIND, piece & BLACK
            sign = -1 if side else 1
            material += sign * WORTH[kind]
            if kind == PAWN:
                weak += sign * self._is_weak(cell, side)
                if self._is_passed(cell, side):
                    passed += sign * own_rank(cell, side) * own_rank(cell, side)
                if 2 <= cell & 7 <= 5:
                    centre += sign * centrality(cell)
            elif kind != KING:
                army += WORTH[kind]
                if kind <= BISHOP:
                    centre += sign * centrality(cell)
                if kind == BISHOP:
                    bishops |= 1 << (side + ((cell + (cell >> 4)) & 1))
                for index in range(self.reach(cell)):
                    target = self.reached[index]
                    if kind != QUEEN and not self.cells[target]:
                        mobility += sign
                    if distance(target, white_king if side else black_king) <= 1:
                        attack += sign
        pairs = (bishops & 3 == 3) - (bishops >> BLACK == 3)
        # Kings hide while the armies are on the board, and come out as they leave it.
        middle = min(army, FULL_ARMY) * (1.0 / FULL_ARMY)
        shelter = self._shelter(white_king, 0) - self._shelter(black_king, BLACK)
        activity = centrality(white_king) - centrality(black_king)
        if army <= 2 * WORTH[QUEEN] and abs(material) > WORTH[BISHOP]:
            # To mate a bare king, one's own must come near.
            activity += (1 if material > 0 else -1) * (7 - distance(white_king, black_king))
        return (
            material * 0.01,
            centre,
            mobility,
            pairs,
            weak,
            passed,
            attack,
            shelter * middle,
            activity * (1 - middle),
        )

    def _has_pawn(self, cell: int, step: int, side: int) -> bool:
        """Whether that side has a pawn on the ray from this cell on."""
        while not cell & OFF_BOARD:
            if self.cells[cell] == PAWN + side:
                return True
            cell += step
        return False

    def _is_weak(self, cell: int, side: int) -> bool:
        """Doubled or isolated."""
        file = cell & 7
        return self._has_pawn(cell + 16, 16, side) or not (
            self._has_pawn(file - 1, 16, side) or self._has_pawn(file + 1, 16, side)
        )

    def _is_passed(self, cell: int, side: int) -> bool:
        step = -16 if side else 16
        return not (
            self._has_pawn(cell + step, step, side ^ BLACK)
            or self._has_pawn(cell + step - 1, step, side ^ BLACK)
            or self._has_pawn(cell + step + 1, step, side ^ BLACK)
        )

    def _shelter(self, king: int, side: int) -> int:
        """The pawns just in front of the king, less its steps toward the centre."""
        step = -16 if side else 16
        shelter = -centrality(king) - own_rank(king, side)
        for index in range(6):
            cell = king + step * (1 + index // 3) + index % 3 - 1
            if not cell & OFF_BOARD and self.cells[cell] == PAWN + side:
                shelter += 1
        return shelter
