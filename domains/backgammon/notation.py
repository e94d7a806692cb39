"""Backgammon as people write it: position IDs, plays such as "bar/22 13/7*", and the board."""

import json
import re
from base64 import b64decode
from collections import Counter
from itertools import pairwise

from domains.backgammon import rules
from domains.backgammon.rules import Steps
from domains.backgammon.state import (
    BAR,
    OFF,
    START,
    BackgammonState,
    checked_state,
    state_from_points,
)
from planner import Player, UsageError

SYMBOLS = {Player.MAX: "X", Player.MIN: "O"}

_ROLL = re.compile(r"(?:^|[\s:]+)(\d)[-, ]?(\d)$", re.ASCII)
_GNU = re.compile(r"([A-Za-z0-9+/]{14})(?::([A-Za-z0-9+/]{12}))?")
_XGID = re.compile(r"(?:XGID=)?([-A-Pa-p]{26}):[^:]*:[^:]*:(1|-1):([0-6]{2})(?::.*)?")
_POINT = r"(?:bar|off|\d\d?)\*?"
_PATH = re.compile(rf"({_POINT}(?:[/-]{_POINT})+)(?:\(([1-4])\))?\*?", re.ASCII)


def read_position(text: str) -> BackgammonState:
    text = text.strip()
    if text.startswith("{"):
        return _from_json(text)
    if xgid := _XGID.fullmatch(text):
        return _from_xgid(*xgid.groups())
    dice = []
    if roll := _ROLL.search(text):
        text, dice = text[: roll.start()], [int(die) for die in roll.groups()]
    if text.lower() in ("", "start"):
        return state_from_points(START.view()["points"], dice=dice)
    if gnu := _GNU.fullmatch(text):
        return _from_gnu(gnu[1], gnu[2], dice)
    raise UsageError(
        f"{text!r} is not a backgammon position: give a GNU position ID or 'start', then the roll"
        " (as in '4HPwATDgc/ABMA 3-1'), or an XGID"
    )


def _from_json(text: str) -> BackgammonState:
    try:
        fields = json.loads(text)
        board = fields.get("position", fields)
        given = board["points"], board.get("bar", (0, 0)), board.get("off"), fields.get("dice", ())
    except (ValueError, KeyError, AttributeError, RecursionError) as error:
        raise UsageError(f"a JSON position has points, bar, off and dice: {error!r}") from None
    return state_from_points(*given)


def _from_gnu(position: str, match: str | None, dice: list[int]) -> BackgammonState:
    # A 1 for each checker and a 0 after each point, lowest bit first, the waiting player first.
    bits = f"{int.from_bytes(b64decode(position + '=='), 'little'):080b}"[::-1]
    counts = [len(run) for run in bits.split("0")]
    if len(counts) <= 50 or any(counts[50:]):
        raise UsageError(f"{position!r} is not a GNU position ID")
    player = Player.MAX
    if match:
        flags = int.from_bytes(b64decode(match), "little")
        player = Player.MAX if flags >> 6 & 1 else Player.MIN
        dice = dice or [die for die in (flags >> 15 & 7, flags >> 18 & 7) if die]
    return checked_state(counts[25:50], counts[:25], player, dice)


def _from_xgid(board: str, turn: str, roll: str) -> BackgammonState:
    lower = [ord(letter) - ord("@") if letter.isupper() else 0 for letter in board[1:]]
    upper = [ord(letter) - ord("`") if letter.islower() else 0 for letter in board[-2::-1]]
    dice = [int(die) for die in roll if die != "0"]
    if turn == "1":
        return checked_state(lower, upper, Player.MAX, dice)
    return checked_state(upper, lower, Player.MIN, dice)


def write_play(state: BackgammonState, steps: Steps) -> str:
    checkers, words = bytearray(state.checkers), Counter[str]()
    hits = set()
    for origin, target in steps:
        word = f"{'bar' if origin == BAR else origin}/{target or 'off'}"
        words[word] += 1
        if rules.move(checkers, origin, target):
            hits.add(word)
    written = (
        word + "*" * (word in hits) + (f"({times})" if times > 1 else "")
        for word, times in words.items()
    )
    return " ".join(written) or "pass"


def read_play(state: BackgammonState, text: str) -> Steps:
    """The legal play that leads where the text does. Otherwise a `UsageError` says why not."""
    legal = rules.plays(state.checkers, *state.dice)
    try:
        after = _follow(state, text)
        if after in legal:
            return legal[after]
        # "24/13" leaves out the point on the way, where there may be a hit.
        alike = [
            steps
            for end, steps in legal.items()
            if end[: BAR + 1] == after[: BAR + 1]
            and all(end[cell] <= after[cell] for cell in range(BAR + 2, len(end) - 1))
        ]
        if len(alike) == 1:
            return alike[0]
        reason = "say which checker it hits on the way" if alike else _fault(state, after, legal)
    except UsageError as error:
        reason = str(error)
    choices = [write_play(state, steps) for steps in legal.values()]
    listed = ", ".join(choices[:8]) + (", ..." if len(choices) > 8 else "")
    raise UsageError(f"{text.strip()!r} is not a legal play: {reason}; choose from {listed}")


def _follow(state: BackgammonState, text: str) -> bytes:
    """The checkers after the written steps, whatever the dice say."""
    steps = []
    for word in text.lower().replace(",", " ").replace(" (", "(").split():
        if word == "pass":
            continue
        if not (path := _PATH.fullmatch(word)):
            raise UsageError("write plays as in 24/18 13/11, bar/22, 6/off, 8/4(2) or pass")
        names = re.findall(r"\w+", path[1])
        points = [BAR if name == "bar" else OFF if name == "off" else int(name) for name in names]
        steps += list(pairwise(points)) * int(path[2] or 1)
    checkers = bytearray(state.checkers)
    for origin, target in sorted(steps, reverse=True):
        if not target < origin <= BAR:
            raise UsageError("checkers move from the bar and point 24 down to point 1 and off")
        if not checkers[origin]:
            where = "the bar" if origin == BAR else f"point {origin}"
            raise UsageError(f"you have no checker to move on {where}")
        if target != OFF and state.sides()[1][BAR - target] > 1:
            raise UsageError(f"the opponent holds point {target}")
        rules.move(checkers, origin, target)
    return bytes(checkers)


def _fault(state: BackgammonState, after: bytes, legal: dict[bytes, Steps]) -> str:
    if all(after[BAR] > end[BAR] for end in legal):
        return "checkers on the bar must enter first"
    if after[OFF] > state.checkers[OFF] and any(after[7 : BAR + 1]):
        return "bearing off needs every checker in the home board"
    high, low = state.dice
    return f"it must use {high}-{low} as fully as possible, and the higher die if only one fits"


def draw_board(state: BackgammonState) -> str:
    """The board, numbered for the player on turn."""
    player = state.player or Player.MAX
    mine, theirs = state.sides()
    me, other = SYMBOLS[player], SYMBOLS[Player(-player)]

    def cell(point: int, height: int) -> str:
        count = mine[point] + theirs[BAR - point]
        if count > 5 and height == 4:
            return str(count)
        return (me if mine[point] else other) if count > height else " " if height else "."

    def row(cells: list[str]) -> str:
        wide = [f"{text:>3}" for text in cells]
        return f"{''.join(wide[:6])} |{''.join(wide[6:])}".rstrip()

    def half(points: range) -> list[str]:
        stacks = [row([cell(point, height) for point in points]) for height in range(5)]
        return [row([str(point) for point in points]), *stacks]

    lines = [*half(range(13, 25)), row([""] * 12), *reversed(half(range(12, 0, -1)))]
    for symbol, side in ((me, mine), (other, theirs)):
        pips = sum(point * count for point, count in enumerate(side))
        lines.append(f"{symbol}: {pips} pips, {side[BAR]} on the bar, {side[OFF]} off")
    if state.dice:
        lines.append(f"{me} to play {state.dice[0]}-{state.dice[1]}")
    elif any(mine[1:]) and any(theirs[1:]):
        lines.append(f"{me} to roll" if state.player else "The opening roll decides who starts")
    return "\n".join(lines)
