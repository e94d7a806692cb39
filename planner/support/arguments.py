"""Arguments that are given as text."""

import ast
import re
import sys
from typing import Any

from planner.support.errors import UsageError

PYTHON_FILE = re.compile(r"(.+?\.py)(?::(\w*)(?::(.*))?)?", re.DOTALL)  # path, name, arguments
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
        if _is_huge(value, written):
            raise UsageError(f"the argument {piece[:60]}... has too large a number")
        if key:
            named[key.replace("-", "_")] = value
        else:
            positional.append(value)
    return positional, named


def _is_huge(value: object, written: str = "") -> bool:
    """Whether it holds an integer beyond the floats, on which arithmetic would fail much later."""
    if isinstance(value, dict | list | set | tuple):
        return any(map(_is_huge, value.items() if isinstance(value, dict) else value))
    if isinstance(value, int):
        return abs(value) > sys.float_info.max
    # Python refuses to read thousands of digits, so they have stayed text.
    return value == written and written.lstrip("+-").isdigit() and len(written) > 1000
