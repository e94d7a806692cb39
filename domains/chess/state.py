"""An immutable chess position with the history that the drawing rules need."""

import attrs
import chess

from domains.chess.layout import Layout, drawn_by_history, key_after, position_of
from domains.chess.notation import playable

RECENT_MOVES = 8


@attrs.define(init=False, repr=False, unsafe_hash=True)
class ChessState:
    """Two states are equal when they have the same future.

    That takes the same position, the same count toward the fifty-move rule, and the same earlier
    positions among those that can still come back. `recent_moves` (newest last) and the move
    number play no part in it.
    """

    key: tuple[int | bytes, ...]  # that count, then the positions from the newest back
    position: bytes = attrs.field(eq=False)
    recent_moves: tuple[chess.Move, ...] = attrs.field(eq=False)
    _board: chess.Board = attrs.field(eq=False)
    _ending: str | None = attrs.field(eq=False)

    def __init__(
        self,
        board: chess.Board,
        before: "ChessState | None" = None,
        recent_moves: tuple[chess.Move, ...] = (),
    ) -> None:
        if before is None and board.castling_rights:
            board = playable(board)
        self._board = board  # owned by this state from here on
        self._ending = None
        self.recent_moves = recent_moves
        self.position = position = position_of(board)
        if before is None:
            self.key = (board.halfmove_clock, position)
        else:
            same_rights = before._board.castling_rights == board.castling_rights
            self.key = key_after(before.key, position, not board.halfmove_clock, same_rights)

    @property
    def board(self) -> chess.Board:
        """A copy of the board, without a move stack. Changing it does not change the state."""
        return self._board.copy(stack=False)

    @property
    def turn(self) -> chess.Color:
        return self._board.turn

    def legal_moves(self) -> list[chess.Move]:
        return list(self._board.generate_legal_moves())

    def is_legal(self, move: chess.Move) -> bool:
        return self._board.is_legal(move)

    def after(self, move: chess.Move) -> "ChessState":
        """The state after a legal move."""
        board = self._board.copy(stack=False)
        board.push(move)
        board.clear_stack()
        return ChessState(board, self, (*self.recent_moves[1 - RECENT_MOVES :], move))

    def ending(self) -> str:
        """Why the game is over, or "" if it is not. Draws need no claim."""
        if self._ending is None:
            self._ending = self._find_ending()
        return self._ending

    def _find_ending(self) -> str:
        board = self._board
        if not (Layout(self.position).surely_has_move() or any(board.generate_legal_moves())):
            return "checkmate" if board.is_check() else "stalemate"
        if rule := drawn_by_history(self.key):
            return rule
        if not (board.pawns or board.rooks or board.queens) and board.is_insufficient_material():
            return "insufficient material"
        return ""

    def fen(self) -> str:
        return self._board.fen()

    def __repr__(self) -> str:
        return self.fen()
