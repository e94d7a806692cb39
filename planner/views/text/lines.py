"""The lines of a plan's text."""

from collections.abc import Iterable
from typing import NamedTuple

from planner.plans.policies.steps import GOAL
from planner.support.wording import printable

WIDEST = 100  # letters, of a line that could be broken


class Line(NamedTuple):
    """`kind` is "action", "if", "repeat", "until", "label", "goto", "done", "quit" or "note".

    `step` is what the line stands for, and `odds` is its comment. The one line of a step that is
    simply retried, `repeat ... until ...`, is an "action". The lines that open and close a longer
    loop stand for its first step, and so does an "if" that asks how it ended.
    """

    depth: int
    text: str
    kind: str
    step: int = GOAL
    odds: str = ""

    @property
    def shown(self) -> str:
        return printable(self.text) + (self.odds and f"  # {self.odds}")


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join(["    " * line.depth + line.shown for line in lines])
