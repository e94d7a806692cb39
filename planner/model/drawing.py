"""The state renderer: a user's `draw_state`, checked to give one SVG document."""

import re
import warnings
from collections.abc import Callable
from typing import Any

from planner.support.errors import LimitReached
from planner.support.wording import brief

_ROOT = r"\s*(?:<[?!][^>]*>\s*)*<svg(?=[\s/>])([^>]*)>"


class StateRenderer:
    """A problem's or a game's `draw_state`, checked.

    A fault is a warning, after which there are no more pictures: a page is of use without them,
    and a class that was written without pictures in mind may use the name for something else.
    """

    def __init__(self, owner: object, draw: Callable[[Any], object]) -> None:
        self._name = type(owner).__name__
        self._draw: Callable[[Any], object] | None = draw

    def __call__(self, state: Any) -> str | None:
        if self._draw is None:
            return None
        try:
            svg = self._draw(state)
        except Exception as error:
            if isinstance(error, LimitReached | MemoryError):
                raise
            self._stop(state, f"raised {brief(error)}")
            return None
        if svg is None:
            return None
        if not isinstance(svg, str) or not (root := re.match(_ROOT, svg)):
            self._stop(state, f"returned {brief(svg)}")
            return None
        if re.search(r"\sxmlns\s*=", root[1]):
            return svg
        # Without its namespace, a browser shows nothing.
        return f'{svg[: root.start(1)]} xmlns="http://www.w3.org/2000/svg"{svg[root.start(1) :]}'

    def _stop(self, state: Any, fault: str) -> None:
        self._draw = None
        warnings.warn(
            f"{self._name}.draw_state {fault} for the state {brief(state)}, so states are shown "
            "as text; return one SVG document as a string",
            stacklevel=3,
        )
