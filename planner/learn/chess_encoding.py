"""Chess as the network sees it: pieces, attacks and recent moves, from the mover's side."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import chess

from planner.learn.encoding import Encoding
from planner.support.errors import UsageError

REMEMBERED_MOVES = 3


class Position(NamedTuple):
    board: chess.Board
    recent_moves: Sequence[chess.Move]


class ChessEncoding(Encoding[Any, chess.Move]):
    """Encodes any state with a python-chess `board` and its `recent_moves`, the newest last."""

    name = "chess-1"
    height = width = 8
    plane_count = 34 + 2 * REMEMBERED_MOVES
    kind_count = 9  # the six pieces that move, and the three promotions to less than a queen

    def planes(self, state: Any) -> list[int]:
        board = getattr(state, "board", None)
        if not isinstance(board, chess.Board):
            raise UsageError(f"this network plays chess, and {state!r} is no chess position")
        mover = board.turn
        planes = _army(board, mover) + _army(board, not mover) + _checking_squares(board)
        planes += [
            board.clean_castling_rights(),
            1 << board.ep_square if board.has_legal_en_passant() and board.ep_square else 0,
            board.checkers_mask(),
            chess.BB_ALL if mover == chess.WHITE else 0,
            chess.BB_ALL,  # tells the edge of the board from an empty square
        ]
        for move in reversed(state.recent_moves[-REMEMBERED_MOVES:]):
            planes += [1 << move.from_square, 1 << move.to_square]
        planes += [0] * (self.plane_count - len(planes))
        if mover == chess.WHITE:
            return planes
        # A rank is a byte, so reversing the bytes turns the board over.
        return [int.from_bytes(plane.to_bytes(8, "big"), "little") for plane in planes]

    def locate(self, state: Any, actions: Sequence[chess.Move]) -> Iterator[tuple[int, int, int]]:
        board = state.board
        flip = 0 if board.turn else 56
        for move in actions:
            if move.promotion is None or move.promotion == chess.QUEEN:
                kind = board.piece_type_at(move.from_square) - chess.PAWN
            else:
                kind = 6 + move.promotion - chess.KNIGHT
            yield move.from_square ^ flip, move.to_square ^ flip, kind


def _army(board: chess.Board, colour: chess.Color) -> list[int]:
    """Where each kind of piece stands, what it attacks, and the squares attacked twice."""
    planes = []
    once = twice = 0
    for kind in (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings):
        pieces, attacked = kind & board.occupied_co[colour], 0
        for square in chess.scan_reversed(pieces):
            attacks = board.attacks_mask(square)
            attacked |= attacks
            twice |= once & attacks
            once |= attacks
        planes += [pieces, attacked]
    return [*planes, twice]


def _checking_squares(board: chess.Board) -> list[int]:
    """Where a knight, a bishop and a rook of the mover would give check."""
    king, occupied = board.king(not board.turn), board.occupied
    if king is None:
        return [0, 0, 0]
    return [
        chess.BB_KNIGHT_ATTACKS[king],
        chess.BB_DIAG_ATTACKS[king][chess.BB_DIAG_MASKS[king] & occupied],
        chess.BB_RANK_ATTACKS[king][chess.BB_RANK_MASKS[king] & occupied]
        | chess.BB_FILE_ATTACKS[king][chess.BB_FILE_MASKS[king] & occupied],
    ]
