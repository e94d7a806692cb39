"""Puts the parts in viewer/ together as one HTML file that refers to nothing outside it."""

import html
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from planner.support.wording import printable

VERSION = 3  # of the data in a page

_VIEWER = Path(__file__).with_name("viewer")
_SHARED = ("common", "diagram", "camera", "snapshot")


def assemble(name: str, scripts: Sequence[str], title: str, data: dict[str, Any]) -> str:
    """The page of `name`.html and `name`.css. These scripts run after the shared ones."""
    data = {"version": VERSION} | data
    text = json.dumps(data, separators=(",", ":"), default=float, check_circular=False)
    parts = {
        "TITLE": html.escape(printable(title)),
        "STYLE": _read("common.css") + _read(f"{name}.css"),
        "BODY": _filled(_read(f"{name}.html"), {"DIAGRAM": _read("diagram.html")}),
        "SCRIPT": "".join([_read(f"{script}.js") for script in (*_SHARED, *scripts)]),
        # With no "<" in it, nothing in the data can end its element.
        "DATA": text.replace("<", "\\u003c"),
    }
    return _filled(_read("document.html"), parts)


def _read(name: str) -> str:
    return (_VIEWER / name).read_text("utf-8")


def _filled(template: str, parts: dict[str, str]) -> str:
    """In one pass, so that a user's text is never taken for a place to fill."""
    pieces = template.split("@@")
    return "".join([parts[piece] if place % 2 else piece for place, piece in enumerate(pieces)])
