"""The events of a trace, and the diagram that they build up.

A diagram only grows. Its vertices and edges are numbered in the order in which they appear, so an
event says how many are there so far, and which of them change their looks.
"""

from collections.abc import Mapping
from enum import StrEnum
from math import inf
from typing import Any, NamedTuple

import attrs

from planner.views.diagram import Look


class Kind(StrEnum):
    """What happened. Each comment ends with the `numbers` that the event has, where known."""

    START = "start"  # the search begins, at the root: h
    FINISH = "finish"  # the verdict, or the move; always the last event: value
    TRUNCATED = "truncated"  # the trace is full, and the search goes on unrecorded

    # Planning. `state` is the state concerned, and `action` one of its actions, if any.
    EXPAND = "expand"  # one for each of `stats.expanded`: g, h, f, bound. MCTS adds a node
    SOLVED = "solved"  # a plan from the state is known, and starts with `action`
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
    """One row of a frontier. `numbers` are such as g, h and f."""

    vertex: int | None  # None for a move that MCTS has yet to try
    state: Any
    label: str
    numbers: Mapping[str, float]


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

    # For pictures:
    vertex: int = attrs.field(default=0, repr=False)  # the one in focus
    vertex_count: int = attrs.field(default=0, repr=False)  # of those that have appeared
    edge_count: int = attrs.field(default=0, repr=False)
    marks: tuple[Mark, ...] = attrs.field(default=(), repr=False)
    edge_marks: tuple[tuple[int, Look], ...] = attrs.field(default=(), repr=False)  # edge and look

    def __str__(self) -> str:
        return self.text


def figure(value: float) -> str:
    """A number as every view of a trace spells it."""
    if abs(value) == inf:
        return "∞" if value > 0 else "-∞"
    return f"{value + 0.0:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value + 0.0:.4g}"
