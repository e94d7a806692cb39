"""Values, numbers and hints as messages spell them."""

import math
import reprlib
from collections.abc import Collection
from itertools import islice

from planner.support.numbers import as_float


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print a very long integer.
        if x.bit_length() > 2000:
            return f"{'-' if x < 0 else ''}about 1e{int(x.bit_length() * math.log10(2))}"
        return super().repr_int(x, level)


_brief = _Brief()
_brief.maxstring = _brief.maxother = 120
_brief.maxtuple = _brief.maxlist = _brief.maxset = _brief.maxfrozenset = 12
brief = _brief.repr

EQUAL_ODDS = "assuming equal odds where none were given"


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out so that no terminal obeys them."""
    if text.isprintable():
        return text
    return "".join([c if c.isprintable() else repr(c)[1:-1] for c in text])


def number_text(value: float) -> str:
    return "unbounded" if value == math.inf else f"{as_float(value):.12g}"


def json_number(value: float) -> float | None:
    """The number for JSON, which has no infinity, so that null stands for "unbounded"."""
    return value if type(value) is int else float(value) if math.isfinite(value) else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: str, known: Collection[str]) -> str:
    """The end of a message about an unknown name."""
    from difflib import get_close_matches

    # Comparing is slow, so among very many names only those that start alike take part.
    alike = known if len(known) < 2000 else (other for other in known if other[:2] == name[:2])
    close = get_close_matches(name[:100], [other[:100] for other in islice(alike, 2000)], n=1)
    return f"; did you mean '{close[0]}'?" if close else ""
