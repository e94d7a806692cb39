"""A domain or a problem that was read, as text again."""

from decimal import Decimal, localcontext
from typing import Any

from planner.pddl.reading.numbers import number
from planner.pddl.reading.tokens import Group

MOST_DIGITS = 64  # after the point


def definition_text(definition: Group) -> str:
    """A line for each section, and for each part of an action or fact of :init."""
    lines = [f"(define {_text(definition[1])}"]
    for section in definition[2:]:
        head, parts = section[0], [_text(part) for part in section]
        if head == ":action":
            parts = [("\n    " if part[0] == ":" else " ") + part for part in parts[1:]]
            lines.append(f"(:action{''.join(parts)})")
        elif head != ":hidden":
            lines.append("(" + ("\n    " if head == ":init" else " ").join(parts) + ")")
    return "\n  ".join(lines) + ")\n"


def _decimal(word: str) -> str:
    """A fraction as the decimal that every reader knows, if there is one."""
    if (value := number(word)) is None or 10**MOST_DIGITS % value.denominator:
        return word
    with localcontext(prec=len(word) + MOST_DIGITS):
        return f"{Decimal(value.numerator) / value.denominator:f}"


def _text(tree: Any) -> str:
    """A group as text, with `labeled-oneof` as the `oneof` that every reader knows."""
    words, todo = [], [tree]
    while todo:
        if isinstance(item := todo.pop(), str):
            words.append(item)
            continue
        if item[:1] == ["="] and isinstance(item[-1], str) and "/" in item[-1]:
            item = [*item[:-1], _decimal(item[-1])]
        if item[:1] == ["labeled-oneof"]:
            ways = [way for way in item[1:] if not isinstance(way, str)]
            effects = [way[-1] if way[:1] == ["outcome"] else way for way in ways]
            item = ["oneof", *[["and"] if isinstance(each, str) else each for each in effects]]
        todo += [")", *reversed(item), "("]
    return " ".join(words).replace("( ", "(").replace(" )", ")")
