"""Arguments that are given as text."""

import ast
import re
from typing import Any

_ARGUMENT = re.compile(r"(?:([A-Za-z_][\w-]*)=)?(.*)", re.DOTALL)


def parse_arguments(text: str) -> tuple[list[Any], dict[str, Any]]:
    """`3,size=(2,4),name=big` as arguments. What is not a Python literal is a string."""
    positional: list[Any] = []
    named: dict[str, Any] = {}
    pieces, depth, quote = [""], 0, ""
    for character in text:
        if character in "'\"" and quote in ("", character):
            quote = "" if quote else character
        elif not quote:
            depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth and not quote:
            pieces.append("")
        else:
            pieces[-1] += character
    for piece in filter(None, map(str.strip, pieces)):
        key, written = _ARGUMENT.findall(piece)[0]
        try:
            value = ast.literal_eval(written)
        except (ValueError, SyntaxError, TypeError, RecursionError, OverflowError, MemoryError):
            value = {"true": True, "false": False}.get(written, written)
        if key:
            named[key.replace("-", "_")] = value
        else:
            positional.append(value)
    return positional, named
