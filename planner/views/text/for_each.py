"""Writes blocks of lines that differ only in a name or a number as one `for each`."""

import re
from collections.abc import Sequence
from itertools import chain

from planner.views.text.lines import WIDEST, Line

LEAST_BLOCKS, LEAST_SAVED = 3, 6  # and lines
PERIODS = 8  # that are tried from each line
LONGEST_BLOCK = 200
FREELY_SEARCHED, LINES_AN_ACTION = 1000, 20  # lines
LETTERS = "NMK"  # for loops within loops, the innermost first

_NUMBERS = re.compile(r"((?<![\d.])0(?![\d.])|(?<!\d\.)[1-9][0-9]{0,17})")
_NAMES = re.compile(r"(\w[\w-]*)")
_SEQUELS = ("elif ", "else:", "until ")


def may_fold(lines: int, actions: int) -> bool:
    """Whether a text of so many lines has enough different actions to be worth the search."""
    return lines <= FREELY_SEARCHED + LINES_AN_ACTION * actions


def folded(lines: list[Line], actions: int) -> list[Line]:
    """The same text, if each `for each` is read as its block written out for each value."""
    if not may_fold(len(lines), actions):
        return lines
    letters = [x for x in LETTERS if not any("{" + x in line.text for line in lines)]
    for pattern in _NUMBERS, _NAMES:
        while letters and len(fewer := _Folder(lines, pattern, letters[0]).lines()) < len(lines):
            lines, letters = fewer, letters[1:]
    return lines


class _Folder:
    def __init__(self, lines: list[Line], pattern: re.Pattern[str], letter: str) -> None:
        self._lines, self._letter, self._counts = lines, letter, pattern is _NUMBERS
        self._pieces = [pattern.split(line.text) for line in lines]
        self._words = [pieces[1::2] for pieces in self._pieces]
        shapes: dict[object, int] = {}
        self._shapes = [
            shapes.setdefault((line.depth, line.kind, *pieces[::2]), len(shapes))
            for line, pieces in zip(lines, self._pieces, strict=True)
        ]
        self._next, latest = [0] * len(lines), dict[int, int]()  # line of the same shape
        for at in reversed(range(len(lines))):
            self._next[at] = latest.get(self._shapes[at], len(lines))
            latest[self._shapes[at]] = at

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        at = 0
        while at < len(self._lines):
            written, at = self._from(at)
            lines += written
        return lines

    def _from(self, start: int) -> tuple[list[Line], int]:
        """The loop that starts at this line, or else the line; and the place after it."""
        shapes, second = self._shapes, start
        for _ in range(PERIODS):
            second = self._next[second]
            size = second - start
            if size > LONGEST_BLOCK or start + LEAST_BLOCKS * size > len(shapes):
                break
            is_periodic = shapes[start : second + size] == shapes[second : second + 2 * size]
            if (
                is_periodic
                and self._begin_alike(start, size)
                and (found := self._loop(start, size))
            ):
                return found
        return [self._lines[start]], start + 1

    def _begin_alike(self, start: int, size: int) -> bool:
        """Whether at most one thing varies in the first lines of three blocks. Most fail here."""
        words, changes = self._words, set[object]()
        for at in range(start, start + min(size, PERIODS)):
            for x, y, z in zip(words[at], words[at + size], words[at + 2 * size], strict=True):
                if x != y or y != z:
                    changes.add((int(y) - int(x), int(z) - int(x)) if self._counts else (x, y, z))
            if len(changes) > 1:
                return False
        return True

    def _loop(self, start: int, size: int) -> tuple[list[Line], int] | None:
        lines, shapes, depth = self._lines, self._shapes, self._lines[start].depth
        first, second = self._block(start, size), self._block(start + size, size)
        slots = [at for at, word in enumerate(first) if word != second[at]]
        if not slots or (size == 1 and not self._counts) or not self._is_between(start, depth):
            return None
        shifts = {at: int(first[at]) - int(first[slots[0]]) if self._counts else 0 for at in slots}
        if any(first[at] != first[slots[0]] for at in slots if not shifts[at]):
            return None
        values, end = {first[slots[0]]: None}, start + size
        while shapes[end : end + size] == shapes[start : start + size]:
            words, expected = self._block(end, size), list(first)
            value = words[slots[0]]
            for at, shift in shifts.items():
                expected[at] = str(int(value) + shift) if shift else value
            if words != expected or value in values or not self._is_between(end + size, depth):
                break
            values[value], end = None, end + size
        if len(values) < LEAST_BLOCKS or end - start - size <= LEAST_SAVED:
            return None
        items = _spans(list(map(int, values))) if self._counts else list(values)
        if (size == 1 and 3 * len(items) > len(values)) or min(lines[start:end])[0] < depth:
            return None
        rows = [f"for each {self._letter} in"]
        for at, item in enumerate(items, 1):
            if at > 1 and 4 * depth + len(rows[-1] + item) > WIDEST - 10:
                rows.append("")
            rows[-1] += f" {item}{',' if at < len(items) else ':'}"
        if len(rows) + size >= end - start:
            return None
        head = [Line(depth + (2 if at else 0), x.strip(), "note") for at, x in enumerate(rows)]
        return head + self._body(start, size, end, shifts), end

    def _block(self, start: int, size: int) -> list[str]:
        return [*chain.from_iterable(self._words[start : start + size])]

    def _is_between(self, at: int, depth: int) -> bool:
        """Whether no statement of this depth goes on at the line."""
        if at == len(self._lines) or self._lines[at].depth < depth:
            return True
        line = self._lines[at]
        return line.depth == depth and not line.text.startswith(_SEQUELS)

    def _body(self, start: int, size: int, end: int, shifts: dict[int, int]) -> list[Line]:
        """The first block, with the letter in its slots, and only the odds that all share."""
        body, slot = [], 0
        for at in range(start, start + size):
            line, pieces = self._lines[at], list(self._pieces[at])
            for place in range(1, len(pieces), 2):
                if (shift := shifts.get(slot)) is not None:
                    pieces[place] = f"{{{self._letter}{f'{shift:+}' if shift else ''}}}"
                slot += 1
            is_shared = all(other.odds == line.odds for other in self._lines[at:end:size])
            odds = line.odds if is_shared else ""
            body.append(line._replace(depth=line.depth + 1, text="".join(pieces), odds=odds))
        return body


def _spans(numbers: Sequence[int]) -> list[str]:
    """The numbers, with "3..7" for a run of them."""
    whole = range(min(numbers), max(numbers) + 1)
    is_whole = len(numbers) == whole.stop - whole.start and list(numbers) != list(whole)
    if is_whole and list(numbers) == sorted(whole, key=str):
        return [f"{whole[0]}..{whole[-1]} sorted as text"]
    runs: list[list[int]] = []
    for number in numbers:
        if runs and abs(number - runs[-1][-1]) == 1:  # no number comes twice, so it cannot turn
            runs[-1].append(number)
        else:
            runs.append([number])
    return [
        text for run in runs for text in ([f"{run[0]}..{run[-1]}"] if run[2:] else map(str, run))
    ]
