"""From bytes to nested groups of lower-case words.

Nothing here stores a line or a column. A group knows the number of its opening token, and the
text is scanned again on the rare occasion that a place has to be named.
"""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import islice
from sys import intern

from planner.pddl.errors import MAX_BRACKET_DEPTH, MAX_FILE_BYTES, PddlError
from planner.support.limits import Limits
from planner.support.text import encoding_of

_COMMENT = r";[^\r\n]*"
_VARIABLE_START = r"\?(?=[^\s()?])"
_TOKEN = r"[()]|[^\s()](?:[^\s()?]|\?(?![^\s()?]))*"  # finds just what `words` does
_INVISIBLE = "\ufeff\u200b\u2060\x1a"
_CHUNK = 1 << 16


class SourceText:
    """The text of one file, without its comments."""

    def __init__(self, name: str, text: str) -> None:
        if len(text) > MAX_FILE_BYTES:
            raise _too_large(name)
        text = re.sub(_COMMENT, "", text.removeprefix("\ufeff")).rstrip("\0")
        for character in _INVISIBLE:
            text = text.replace(character, " ")
        self.name = name
        self.text = text
        self.chunks = [(0, 0)]  # the first token's number and the offset of each piece read
        if "\0" in text:
            raise self._error_at_offset("this is a binary file, not PDDL text", text.index("\0"))

    def error(self, cause: str, token: int) -> PddlError:
        """An error at the token of this number."""
        first, offset = max(chunk for chunk in self.chunks if chunk[0] <= max(token, 0))
        tokens = re.compile(_TOKEN).finditer(self.text, offset)
        found = next(islice(tokens, max(token - first, 0), None), None)
        return self._error_at_offset(cause, found.start() if found else len(self.text))

    def _error_at_offset(self, cause: str, offset: int) -> PddlError:
        before = self.text[:offset].replace("\r\n", "\n").replace("\r", "\n")
        return PddlError(cause, self.name, before.count("\n") + 1, len(before) - before.rfind("\n"))


class Group(list["Group | str"]):
    """What stands between two brackets, whose token numbers are `start` and `end`."""

    __slots__ = ("end", "source", "start")
    source: SourceText
    start: int
    end: int

    @property
    def head(self) -> str:
        """The first item if it is a word, or else nothing."""
        return self[0] if self and isinstance(self[0], str) else ""

    def bracketed(self, word: str) -> "Group":
        """A group of one of this group's words, whose errors point here."""
        group = Group([word])
        group.source, group.start, group.end = self.source, self.start, self.end
        return group

    def groups(self) -> Iterator["Group"]:
        """This group, and those within it at any depth."""
        todo = [self]
        while todo:
            yield (group := todo.pop())
            todo += [item for item in group if isinstance(item, Group)]

    def text(self, most: int = 120) -> str:
        """The group as it was written, but on one line and no longer than this."""
        parts = [item if isinstance(item, str) else item.text(most - 1) for item in self[:most]]
        text = f"({' '.join(parts)})"
        return text if len(text) <= most else f"{text[: most - 4]}...)"

    def error(self, cause: str, item: int | None = None) -> PddlError:
        """An error at the item with this index, or at the opening bracket."""
        return self.source.error(cause, self.start if item is None else self.token(item))

    def token(self, item: int) -> int:
        """The number of the token with which the item at this index starts."""
        token = self.start + 1
        for earlier in self[:item]:
            token = earlier.end + 1 if isinstance(earlier, Group) else token + 1
        return token


def read_file(path: str | os.PathLike[str]) -> SourceText:
    name = os.fsdecode(path)
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            if size > MAX_FILE_BYTES:
                raise _too_large(name)
            data = file.read(size + 1 if size else MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", error)
        raise PddlError(f"cannot read this file: {reason}", name) from None
    if len(data) > MAX_FILE_BYTES:
        raise _too_large(name)
    # PDDL's comments may be in any encoding, so they have no say in how the names are read. They
    # go four bytes at a time, so that wide characters stay aligned.
    data = data.removeprefix(BOM_UTF8)
    sample = re.sub(_COMMENT.encode(), lambda comment: b";" * (len(comment[0]) % 4), data)
    return SourceText(name, data.decode(encoding_of(sample, "latin-1"), "replace"))


def _too_large(name: str) -> PddlError:
    return PddlError(f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes", name)


def words(text: str) -> list[str]:
    """The tokens of a text without comments."""
    text = text.lower().replace("(", " ( ").replace(")", " ) ")
    return (re.sub(_VARIABLE_START, " ?", text) if "?" in text else text).split()


def _chunk(text: str, start: int) -> str:
    """A piece that ends between two tokens, short enough to read between two limit checks."""
    if len(text) - start <= _CHUNK:
        return text[start:]
    gap = re.compile(r"[\s()]").search(text, start + _CHUNK)
    return text[start : gap.end() if gap else None]


def read_groups(source: SourceText, limits: Limits) -> Group:
    """Everything in the file, as one group."""
    top = group = Group()
    top.source, top.start = source, -1
    around: list[Group] = []
    offset = 0
    number = -1
    while offset < len(source.text):
        limits.check()
        chunk = _chunk(source.text, offset)
        source.chunks.append((number + 1, offset))
        offset += len(chunk)
        for token in words(chunk):
            number += 1
            if token == "(":
                inner = Group()
                inner.source = source
                inner.start = number
                group.append(inner)
                around.append(group)
                group = inner
                if len(around) > MAX_BRACKET_DEPTH:
                    raise inner.error(
                        f"brackets are nested deeper than the limit of {MAX_BRACKET_DEPTH:,}"
                    )
            elif token != ")":
                group.append(intern(token))
            elif around:
                group.end = number
                group = around.pop()
            else:
                raise _surplus_bracket(top, number)
    if around:
        raise _missing_bracket([*around, group][1], group, limits)
    return top


def _surplus_bracket(top: Group, number: int) -> PddlError:
    cause = "unbalanced parentheses: this ')' closes nothing"
    last = next((g for g in reversed(top) if isinstance(g, Group) and g.head == "define"), None)
    if last is not None and last.end < number - 1:
        line = top.source.error("", last.end).line
        cause += f"; the definition already ended on line {line}, so look there or before"
    return top.source.error(cause, number)


def _missing_bracket(outermost: Group, innermost: Group, limits: Limits) -> PddlError:
    """Blames the first group that has swallowed a keyword, since the bracket is missing there."""
    culprit = innermost
    todo: list[tuple[Group, Group | str]] = [(outermost, item) for item in reversed(outermost)]
    while todo:
        limits.check()
        parent, item = todo.pop()
        if isinstance(item, Group):
            swallowed = item.head.startswith(":") and parent.head != "define"
            todo += [(item, inner) for inner in reversed(item)]
        else:
            swallowed = item.startswith(":") and not parent.head.startswith(":")
        if swallowed:
            culprit = parent
            break
    return culprit.error(f"unbalanced parentheses: '({culprit.head[:40]}' is never closed by a ')'")
