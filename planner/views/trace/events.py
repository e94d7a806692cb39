"""The events of a trace, and the diagram that they build up.

A diagram only grows. Its vertices and edges are numbered in the order in which they appear, so an
event says how many are there so far, and which of them change their looks.
"""

from collections.abc import Callable, Mapping
from enum import StrEnum
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

import attrs

from planner.views.diagram import Diagram, Look

MOST_DIGITS = 12  # a number with more is taken to be the result of a division


class Kind(StrEnum):
    """What happened. Each comment ends with the `numbers` that the event has, where known."""

    START = "start"  # the search begins, at the root: h
    FINISH = "finish"  # the verdict, or the move; always the last event: value
    TRUNCATED = "truncated"  # the trace is full, and the search goes on unrecorded

    # Planning. `state` is the state concerned, and `action` one of its actions, if any.
    EXPAND = "expand"  # one for each of `stats.expanded`: g, h, f, bound. MCTS adds a node
    SOLVED = "solved"  # a plan from the state is known, and starts with `action`: value
    LOST = "lost"  # no plan starts at the state
    LOOP = "loop"  # `action` may lead back to a state on the path, and is cut
    FAIL = "fail"  # the state has no plan on this path or within this bound: g, h, f, bound
    SKIP = "skip"  # a state leaves the frontier unexpanded, as no plan needs it
    CHOOSE = "choose"  # `action` is tried, or becomes the state's choice
    REVISE = "revise"  # the state's value is backed up from its outcomes: before, value
    BOUND = "bound"  # a new limit on depth or cost, or a cheaper plan to beat: bound

    # Minimax and alpha-beta. `action` is the move that led to `state`. Values are for MAX.
    ENTER = "enter"  # a position whose moves are to be searched: alpha, beta
    LEAF = "leaf"  # a position that is valued without search: value, or lower and upper
    UPDATE = "update"  # a move's value comes back, and moves neither alpha nor beta: value
    ALPHA = "alpha"  # it raises alpha: value, alpha, beta
    BETA = "beta"  # it lowers beta: value, alpha, beta
    CUTOFF = "cutoff"  # the moves in `pruned` are never searched: value, alpha, beta
    AVERAGE = "average"  # a chance node's value, from those of its events: value
    RETURN = "return"  # a position is done: value, or lower and upper

    # Monte Carlo tree search, with EXPAND as its second phase. Each has: simulation.
    SELECT = "select"  # one step down the tree; `frontier` compares the moves: UCB
    SIMULATE = "simulate"  # a playout, an evaluation or a known value: utility
    BACKPROPAGATE = "backpropagate"  # the path's wins and visits are updated: utility


class Mark(NamedTuple):
    """The look and the note that a vertex has from this event on. A note may have several lines."""

    vertex: int
    look: Look
    note: str = ""


class Waiting(NamedTuple):
    """One row of a frontier. `numbers` are such as g, h and f, and `remark` explains them."""

    vertex: int | None  # None for a move that MCTS has yet to try
    state: Any
    label: str
    numbers: Mapping[str, float]
    remark: str = ""


@attrs.frozen
class Event:
    """One step of a search. `text` says it in a plain sentence, which is also its `str`."""

    kind: Kind
    state: Any
    text: str
    action: Any = None
    numbers: Mapping[str, float] = attrs.field(factory=dict)
    pruned: tuple[Any, ...] = ()
    # As it is after this step, the next first. None where the search has no frontier.
    frontier: tuple[Waiting, ...] | None = attrs.field(default=None, repr=False)
    waiting: int = attrs.field(default=0, repr=False)  # its length; a long one is listed in part

    plan: str = attrs.field(default="", repr=False)  # at the finish, written out

    # For pictures:
    vertex: int = attrs.field(default=0, repr=False)  # the one in focus
    vertex_count: int = attrs.field(default=0, repr=False)  # of those that have appeared
    edge_count: int = attrs.field(default=0, repr=False)
    marks: tuple[Mark, ...] = attrs.field(default=(), repr=False)
    edge_marks: tuple[tuple[int, Look], ...] = attrs.field(default=(), repr=False)  # edge and look

    def __str__(self) -> str:
        return self.text


class Recording:
    """The events of one search and their diagram: all that the views of a trace read."""

    def __init__(
        self,
        title: str,
        draw_state: Callable[[Any], str | None] | None = None,
        frontier_title: str = "Frontier, next first",
    ) -> None:
        self.title, self.draw_state = title, draw_state
        self.frontier_title = frontier_title
        self.key = ""  # how the numbers of the frontier are worked out
        self.renamed: dict[str, str] = {}  # numbers that are shown by another name, or by none
        self.events: list[Event] = []
        self.diagram = Diagram("trace")

    def shown(self, numbers: Mapping[str, float]) -> dict[str, str]:
        """The numbers of an event or a row, as every view names and spells them."""
        pairs = [(self.renamed.get(name, name), value) for name, value in numbers.items()]
        return {name: figure(value) for name, value in pairs if name}


def figure(value: float) -> str:
    """A number as every view of a trace spells it: in full if it is short, and else rounded."""
    if abs(value) == inf:
        return "∞" if value > 0 else "-∞"
    if abs(value) < 2**53 and value == int(value):
        return str(int(value))
    text = f"{value:.15g}"
    if len(text.partition("e")[0].replace(".", "").strip("-0")) <= MOST_DIGITS:
        return text
    return f"{value:.4f}" if 1 <= abs(value) < 1e15 else f"{value:#.4g}"


def share(chance: float) -> str:
    """A chance as text: a fraction, where that is exact and decimals are not."""
    text, simple = figure(chance), Fraction(chance).limit_denominator(100)
    return str(simple) if abs(float(text) - chance) > 1e-14 > abs(simple - chance) else text


def divided(text: str, chance: float) -> str:
    """The text over a chance, which needs brackets if it is a fraction."""
    return f"{text} / ({by})" if "/" in (by := share(chance)) else f"{text} / {by}"
