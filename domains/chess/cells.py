"""How a position is laid out in bytes.

A cell is `16 * rank + file`, so that a step off any edge sets a bit of `OFF_BOARD`.
"""

import chess

EMPTY, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(7)
BLACK = 8  # a piece is its kind plus its side, 0 or BLACK
KIND = 7
OFF_BOARD = 0x88
TURN_CELL, CASTLING_CELL, EN_PASSANT_CELL = 8, 9, 11  # in the unused half of the first rank


def move_of(move: int) -> chess.Move:
    """The move that has this origin cell, target cell and promotion, at 7 bits each."""
    origin, target = (chess.square(cell & 7, cell >> 4 & 7) for cell in (move, move >> 7))
    return chess.Move(origin, target, move >> 14 or None)
