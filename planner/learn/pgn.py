"""Reads the main lines of a PGN file, and counts the games that it cannot use.

python-chess judges the moves. Its own PGN reader is not used, because it passes over words that
it cannot read, and so turns a damaged game into a different, legal one.
"""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import attrs
import chess

from planner.learn.chess_encoding import REMEMBERED_MOVES, Position
from planner.learn.encoding import Example
from planner.support.errors import UsageError
from planner.support.files import FilePath
from planner.support.text import encoding_of

TAG = re.compile(r'\[\s*(\w+)\s*"((?:[^"\\]|\\.)*|.*?)"\s*\]')
RESULT = r"1-0|0-1|1/2(?:-1/2)?|½-½|\*"
MARK = rf"[.…!?‼⁇⁈⁉□±∓∞⩲⩱]+|e\.p\.|[-+=/]+(?<!--)(?=[\s(){{;$!?±∓∞]|$|{RESULT})"
# Only a whole move may have something glued to it, so that a damaged word stays one word.
MOVE = r"(?:[KQRBN]?[a-h]?[1-8]?[-x]?[a-h][1-8](?:=?[QRBNqrbn])?|[O0]-[O0](?:-[O0])?)[+#]?"
TOKEN = re.compile(
    rf"(?P<result>{RESULT})|(?P<ignored>\$\d+?(?={RESULT})|\$\d+|\d+\s*\.+|\d+(?=\s|$)|{MARK}|;.*)"
    rf"|(?P<tag>{TAG.pattern})|[{{()]|{MOVE}(?={RESULT}|{MARK}|\d+\.)|[^\s{{();$!?*]+|\S"
)
WHITE_OUTCOMES = {"1-0": 1.0, "0-1": -1.0, "1/2-1/2": 0.0, "1/2": 0.0, "½-½": 0.0}
STANDARD = {"", "standard", "chess", "classical", "normal", "from position"}
# A position set up from a FEN has no recent moves, so the network must learn to do without.
FORGET_EVERY = 11


@attrs.define
class _GameText:
    """One game's text. `fault` is the first reason found not to trust it."""

    line: int
    tags: dict[str, str] = attrs.Factory(dict)
    moves: list[str] = attrs.Factory(list)
    result: str = ""
    open_variations: int = 0
    fault: str = ""


class PgnFile:
    """The games in a PGN file, each as its examples, read as they are asked for.

    `skipped` counts the "broken", "variant" and "empty" games met so far. A file with no usable
    game raises `UsageError`.
    """

    def __init__(self, path: FilePath) -> None:
        self.path = path
        self.skipped: Counter[str] = Counter()
        self._first_fault = ""

    def __iter__(self) -> Iterator[Iterator[Example]]:
        self.skipped, self._first_fault = Counter(), ""
        usable = False
        for record in _records(self._lines()):
            if (variant := record.tags.get("variant", "")).strip().lower() not in STANDARD:
                self._skip("variant", record, f"{variant!r} is not standard chess")
                continue
            try:
                board, moves = _main_line(record)
            except ValueError as error:
                self._skip("broken", record, str(error))
                continue
            if not moves:
                self._skip("empty", record, "it has no moves")
                continue
            stated = WHITE_OUTCOMES.get(record.tags.get("result", ""))
            usable = True
            yield _examples(board, moves, WHITE_OUTCOMES.get(record.result, stated))
        if not usable:
            why = f": {self.describe_skipped()}" if self.skipped else ""
            raise UsageError(f"{self.path} has no games to learn from{why}")

    def describe_skipped(self) -> str:
        """How many games were left out, and where and why the first of them was."""
        if not self.skipped:
            return "skipped none"
        counts = ", ".join(f"{count:,} {kind}" for kind, count in sorted(self.skipped.items()))
        return f"skipped {counts}; the first is {self._first_fault}"

    def _skip(self, kind: str, record: _GameText, reason: str) -> None:
        self.skipped[kind] += 1
        self._first_fault = self._first_fault or f"the game at line {record.line}: {reason[:200]}"

    def _lines(self) -> Iterator[str]:
        # Joined files mix encodings. Latin-1 letters occur only in names and comments, where
        # losing them is harmless, but UTF-8 has results and marks such as "½-½".
        try:
            with open(self.path, "rb") as raw:
                text = io.TextIOWrapper(raw, encoding_of(raw.peek(), "utf-8"), "replace")
                for line in text:
                    yield line.replace("\ufeff", "").replace("\x1a", "").strip()
        except OSError as error:
            raise UsageError(f"cannot read {self.path}: {error.strerror}") from error


def _records(lines: Iterable[str]) -> Iterator[_GameText]:
    """Split the text into games. A game ends at its result or, failing that, at the next tag."""
    record: _GameText | None = None
    in_comment = after_blank = False
    for number, line in enumerate(lines, 1):
        if in_comment and after_blank and TAG.fullmatch(line):
            in_comment = False  # one missing brace must not swallow the games that follow
            if record is not None:
                record.fault = "a comment is never closed"
                yield record
                record = None
        after_blank = not line
        position = len(line) if line.startswith("%") and not in_comment else 0
        while True:
            if in_comment:
                if not (position := line.find("}", position) + 1):
                    break
                in_comment = False
            if (token := TOKEN.search(line, position)) is None:
                break
            position, word = token.end(), token[0]
            if word == "{":
                in_comment = True
            elif token["tag"]:
                name, value = token[4].lower(), token[5]
                if record is not None and (record.moves or name in record.tags):
                    yield record
                    record = None
                record = record or _GameText(number)
                record.tags[name] = value
            elif not token["ignored"]:
                record = record or _GameText(number)
                if word in ("(", ")"):
                    record.open_variations += 1 if word == "(" else -1
                    if record.open_variations < 0:
                        record.open_variations, record.fault = 0, "a ')' closes no variation"
                elif record.open_variations:
                    continue
                elif token["result"]:
                    record.result = word
                    yield record
                    record = None
                else:
                    record.moves.append(word)
    if record is not None:
        if in_comment:
            record.fault = "a comment is never closed"
        yield record


def _main_line(record: _GameText) -> tuple[chess.Board, list[chess.Move]]:
    """The starting position and the moves. Raises `ValueError` for a broken game."""
    if record.fault or record.open_variations:
        raise ValueError(record.fault or "a variation is never closed")
    start = chess.Board(record.tags.get("fen", chess.STARTING_FEN))
    if not start.is_valid():
        raise ValueError("its FEN is not a legal position")
    board = start.copy()
    for word in record.moves:
        if not board.push_san(word):
            raise ValueError("it has a null move")
    return start, board.move_stack


def _examples(
    board: chess.Board, moves: list[chess.Move], white_outcome: float | None
) -> Iterator[Example]:
    for ply, move in enumerate(moves):
        forget = (ply + len(moves)) % FORGET_EVERY == 0
        recent = () if forget else moves[max(0, ply - REMEMBERED_MOVES) : ply]
        outcome = white_outcome and (white_outcome if board.turn else -white_outcome)
        position = Position(board.copy(stack=False), recent)
        yield Example(position, list(board.generate_legal_moves()), move, outcome)
        board.push(move)
