"""Chess as a `Game`."""

from collections.abc import Hashable, Iterable, Sequence

import chess

from domains.arguments import switch
from domains.chess.cells import move_of
from domains.chess.cursor import ChessCursor
from domains.chess.layout import FEATURES, HALF_A_WIN, ORDERINGS, Layout
from domains.chess.notation import playable, read_move, split_position
from domains.chess.state import ChessState
from domains.evaluation import SquashedFeatures
from domains.shortcuts import changes, pure, usual_bounds
from planner import Game, Player, UsageError


def _measure(state: ChessState) -> tuple[float, ...]:
    return Layout(state.position).features()


class Chess(Game[ChessState, chess.Move]):
    """White is MAX, and a win is worth 1. Threefold repetition and fifty moves draw at once.

    `start` is anything that `parse` reads, or a `chess.Board`. `ordering` names the kinds of move
    that `order` knows: "captures" go first, then "threats", then "forward" moves, and "backward"
    moves last. `quiescence` follows, past a cut-off, likely mates and the captures and
    promotions that lose nothing, and every answer to a check.
    """

    evaluate = SquashedFeatures(_measure, FEATURES, HALF_A_WIN)

    def __init__(
        self,
        start: str | chess.Board = "",
        *,
        ordering: Iterable[str] | bool = tuple(ORDERINGS),
        quiescence: bool = True,
    ) -> None:
        if not isinstance(start, str | chess.Board):
            raise UsageError(f"start must be a position as text, or a chess.Board, not {start!r}")
        if not isinstance(ordering, Iterable):
            ordering = ORDERINGS if switch("ordering", ordering) else ()
        kinds = set(ordering.replace(",", " ").split() if isinstance(ordering, str) else ordering)
        for kind in kinds - ORDERINGS.keys():
            raise UsageError(f"there is no ordering {kind!r}; choose from {', '.join(ORDERINGS)}")
        self._kinds = sum(ORDERINGS[kind] for kind in kinds)
        self._quiescence = switch("quiescence", quiescence)
        self.initial = self.parse(start) if isinstance(start, str) else self.state_of(start)

    def to_move(self, state: ChessState) -> Player:
        return Player.MAX if state.turn else Player.MIN

    def actions(self, state: ChessState) -> list[chess.Move]:
        return state.legal_moves()

    @pure
    def result(self, state: ChessState, action: chess.Move) -> ChessState:
        return state.after(action)

    def is_terminal(self, state: ChessState) -> bool:
        return state.ending() != ""

    def utility(self, state: ChessState) -> float:
        return -self.to_move(state) if state.ending() == "checkmate" else 0

    utility_bounds = usual_bounds(-1, 1, utility)

    def key(self, state: ChessState) -> Hashable:
        return state.key

    def order(self, state: ChessState, actions: Sequence[chess.Move]) -> Sequence[chess.Move]:
        return Layout(state.position).ordered(actions, self._kinds) if self._kinds else actions

    def noisy_actions(self, state: ChessState) -> list[chess.Move]:
        if not self._quiescence:
            return []
        moves = map(move_of, Layout(state.position).noisy_moves())
        if changes(self, Chess, "actions"):  # a variant may forbid some of them
            return list(filter(list(self.actions(state)).__contains__, moves))
        return [move for move in moves if state.is_legal(move)]

    def must_respond(self, state: ChessState) -> bool:
        return self._quiescence and Layout(state.position).in_check()

    def cursor(self, state: ChessState) -> ChessCursor:
        return ChessCursor(state, self._kinds, self._quiescence)

    def state_of(self, board: chess.Board) -> ChessState:
        """The state of a python-chess board, with the history in its move stack."""
        state = ChessState(playable(board.root()))
        for move in board.move_stack:
            if not state.is_legal(move):
                raise UsageError(f"the board's move {move} is not legal in {state!r}")
            state = state.after(move)
        return state

    def parse(self, text: str) -> ChessState:
        """A FEN or EPD, moves from the start ("1. e4 e5 2. Nf3"), or "FEN moves e2e4 e7e5"."""
        board, moves = split_position(text)
        state = self.state_of(board)
        for number, move in enumerate(moves, 1):
            try:
                state = state.after(self.parse_action(state, move))
            except UsageError as error:
                raise UsageError(f"at ply {number}, {error}") from None
        return state

    def describe(self, state: ChessState) -> str:
        board = state.board
        ranks = [f"{8 - index} {row}" for index, row in enumerate(str(board).splitlines())]
        if state.ending():
            status = f"The game is over: {state.ending()}"
        else:
            check = ", in check" if board.is_check() else ""
            status = f"{'White' if board.turn else 'Black'} to move{check}"
        return "\n".join([*ranks, "  a b c d e f g h", status])

    def draw_state(self, state: ChessState) -> str:
        from chess.svg import board as draw_board

        board = state.board
        return draw_board(
            board, size=240, check=board.king(board.turn) if board.is_check() else None
        )

    def describe_action(self, state: ChessState, action: chess.Move) -> str:
        return state.board.san(action)

    def parse_action(self, state: ChessState, text: str) -> chess.Move:
        return read_move(state.board, text)
