"""Reading FEN, and moves in SAN or UCI."""

import re
import warnings

import chess

from planner import UsageError

_MOVE_NUMBER = re.compile(r"\b\d+\.+")
_COUNTER = re.compile(r"(?:^|;)\s*(hmvc|fmvn)\s+([^;]*)")
_RESULTS = ("1-0", "0-1", "1/2-1/2", "*")
_FAULTS = {
    chess.STATUS_PAWNS_ON_BACKRANK: "a pawn stands on the first or last rank",
    chess.STATUS_OPPOSITE_CHECK: "the side that is not to move is in check",
}


def split_position(text: str) -> tuple[chess.Board, list[str]]:
    """The board that a text starts from, and the moves that it goes on with."""
    words = text.split()
    if words[:1] == ["fen"]:
        del words[0]
    board = chess.Board()
    if words[:1] in (["start"], ["startpos"]):
        del words[0]
    elif words and "/" in words[0] and words[0] not in _RESULTS:
        if ";" in text or words[4:5] in (["hmvc"], ["fmvn"]):
            fields, words = _split_epd(" ".join(words))
        else:
            fields = words[: min(6, words.index("moves") if "moves" in words else 6)]
            words = words[len(fields) :]
        try:
            board = chess.Board(" ".join(fields))
        except ValueError as error:
            raise UsageError(f"this is not a FEN position: {error}") from None
    moves = _MOVE_NUMBER.sub(" ", " ".join(words)).split()
    return board, [move for move in moves if move != "moves" and move not in _RESULTS]


def _split_epd(line: str) -> tuple[list[str], list[str]]:
    """The fields of a FEN, and any moves. Counters come as in FEN, or as "hmvc 99; fmvn 80;"."""
    head, _, tail = re.sub(r'"(?:\\.|[^"\\])*"', "", line).partition(";")
    words = head.split()
    fields, rest = words[:4], words[4:]
    counters = {"hmvc": "0", "fmvn": "1"}
    for name in counters:
        if rest and rest[0].isdecimal():
            counters[name] = rest.pop(0)
    counters.update(_COUNTER.findall(f"{' '.join(rest)};{tail}"))
    if len(fields) == 4:
        fields += counters.values()
    return fields, rest if rest[:1] == ["moves"] else []


def playable(board: chess.Board) -> chess.Board:
    """A copy without the rights that the pieces rule out; an error if it cannot be played."""
    if board.uci_variant != "chess" or board.chess960:
        raise UsageError("only standard chess is supported, not its variants")
    board, status = board.copy(stack=False), board.status()
    faults = [fault for flag, fault in _FAULTS.items() if status & flag]
    if any(len(board.pieces(chess.KING, side)) != 1 for side in chess.COLORS):
        faults.append("each side needs exactly one king")
    if faults:
        raise UsageError(f"{board.fen()!r} is not a chess position: {'; '.join(faults)}")
    board.castling_rights = _standard_rights(board)
    if status & chess.STATUS_INVALID_EP_SQUARE:
        board.ep_square = None
    return board


def _standard_rights(board: chess.Board) -> chess.Bitboard:
    """Rights that the pieces rule out are slips of the pen, unless they are those of Chess960."""
    shuffled = board.copy(stack=False)
    shuffled.chess960 = True
    standard, in_chess960 = board.clean_castling_rights(), shuffled.clean_castling_rights()
    if in_chess960 & ~standard:
        found = f"{shuffled.fen()!r} has castling rights of Chess960"
        if in_chess960 == board.castling_rights:
            raise UsageError(f"{found}: only standard chess is supported, so leave them out")
        warnings.warn(f"{found}, which are dropped", stacklevel=1)
    return standard


def read_move(board: chess.Board, text: str) -> chess.Move:
    """The legal move that the text names. Otherwise a `UsageError` says what is wrong."""
    text = text.strip()
    try:
        move = board.parse_san(text.rstrip("!?"))
        if move:
            return move
        reason = "a player cannot pass"
    except chess.AmbiguousMoveError:
        reason = "more than one piece can do that, so say which"
    except chess.IllegalMoveError:
        reason = "the king is in check" if board.is_check() else "no piece may move like that"
    except ValueError:
        reason = "write moves as in Nf3, exd5, O-O and e8=Q, or as in g1f3"
    legal = ", ".join(sorted(board.san(move) for move in board.legal_moves))
    raise UsageError(f"{text!r} is not a legal move: {reason}; choose from {legal}")
