# cython: infer_types=True
"""The one alpha-beta search. Games run it to a depth, and `ids` and `idastar` to a cost.

It is the textbook's recursion, with MAX and MIN in one routine and all values for MAX:

    value(node, alpha, beta):
        if node is a leaf: return its utility               tree.enter
        for each move of node:
            v = value(child, alpha, beta)                   _narrow_window, tree.descend
            best = the better of best and v, for the mover  _back_up
            if best is outside (alpha, beta): break         Frame.is_settled
            move the mover's end of the window to best      _narrow_window
        return best                                         _conclude, tree.leave

A `Frame` stands for one call. In place of one value it has a lower and an upper bound, which say
as much as the search found out, so that a `SearchTree` can store them for the next visit.
"""

from __future__ import annotations

from math import inf
from typing import Any

from planner.search.chance import Expectation

MATE = 2**30  # the mate score of a win for MAX at the root; each ply takes one off
_BEYOND = MATE + 1
_INFINITY = inf


class AlphaBetaSearch:
    """The search loop, on a stack of its own, so that depth is limited by memory alone."""

    def __init__(self, tree: SearchTree) -> None:
        self.tree = tree
        self._frames = [Frame(0)]

    def search(self, alpha: Score | None = None, beta: Score | None = None) -> Frame:
        """Search from the root. The frame that comes back is valid until the next search."""
        frame = self._frames[0]
        frame.reset()
        if alpha is not None:
            frame.alpha.copy(alpha)
        if beta is not None:
            frame.beta.copy(beta)
        self.tree.enter(frame)
        while True:
            if frame.index < frame.count and not frame.is_settled():
                # The recursive call, on the next move.
                child = self._fresh_frame(frame.ply + 1)
                if frame.expectation is None:
                    self._narrow_window(frame, child)
                else:
                    self._narrow_by_chance(frame, frame.expectation, child)
                self.tree.descend(frame, child)
                self.tree.enter(child)
                frame = child
            else:
                # The return: no move is left, or the rest are pruned.
                self._conclude(frame)
                self.tree.leave(frame)
                if frame.ply == 0:
                    return frame
                child, frame = frame, self._frames[frame.ply - 1]
                if frame.expectation is None:
                    self._back_up(frame, child)
                else:
                    self._back_up_by_chance(frame, frame.expectation, child)

    def _fresh_frame(self, ply: int) -> Frame:
        if ply == len(self._frames):
            self._frames.append(Frame(ply))
        frame = self._frames[ply]
        frame.reset()
        return frame

    def _narrow_window(self, frame: Frame, child: Frame) -> None:
        """alpha = max(alpha, best so far), and beta = min(beta, best so far)."""
        if not frame.prunes:
            return
        child.alpha.copy(frame.lower if frame.lower.beats(frame.alpha, 1) else frame.alpha)
        child.beta.copy(frame.upper if frame.upper.beats(frame.beta, -1) else frame.beta)
        if frame.null_windows:
            self._use_null_window(frame, child)

    def _use_null_window(self, frame: Frame, child: Frame) -> None:
        """Principal variation search: of a later move, ask only whether it beats the best."""
        frame.on_null_window = (
            frame.index > 0 and not frame.retrying and not child.has_null_window()
        )
        if frame.on_null_window and frame.side > 0:
            child.beta.set(child.alpha.value, child.alpha.mate + 1, True)
        elif frame.on_null_window:
            child.alpha.set(child.beta.value, child.beta.mate - 1, True)

    def _back_up(self, frame: Frame, child: Frame) -> None:
        """best = max(best, v) for MAX, or min(best, v) for MIN. Then on to the next move."""
        if frame.side > 0:
            sure, possible = child.lower, child.upper
        else:
            sure, possible = child.upper, child.lower
        frame.retrying = frame.on_null_window and self._needs_re_search(frame, child, sure)
        if frame.retrying:
            return
        if frame.offer(sure, possible):
            frame.best_index = frame.index
            if frame.ply == 0 or not frame.has_null_window():
                frame.line = (self.tree.label(frame), child.line)
        frame.index += 1
        if frame.probe and frame.index < frame.count:
            frame.count = 0

    def _needs_re_search(self, frame: Frame, child: Frame, sure: Score) -> bool:
        """Whether a null window found a better move, but neither its value nor a cut."""
        if child.is_exact():
            return False
        if frame.side > 0:
            return sure.beats(child.alpha, 1) and frame.beta.beats(sure, 1)
        return sure.beats(child.beta, -1) and frame.alpha.beats(sure, -1)

    def _conclude(self, frame: Frame) -> None:
        """Close the frame's bounds: the mover can get no more than the best move might give."""
        if frame.side == 0:
            return
        if frame.index == frame.count:
            if frame.side > 0:
                frame.at_most(frame.hope)
            else:
                frame.at_least(frame.hope)
        if frame.line is not None and frame.ply > 0:
            attained = frame.is_exact() and not frame.lower.beats(frame.best, frame.side)
            # A move whose estimate happens to equal a proved value may not keep that value.
            sure = frame.lower if frame.side > 0 else frame.upper
            if not attained or sure.proved > frame.best.proved:
                frame.line = None

    def _narrow_by_chance(self, frame: Frame, expectation: Expectation, child: Frame) -> None:
        child.alpha.value = expectation.alpha_for(frame.index, frame.alpha.value)
        child.beta.value = expectation.beta_for(frame.index, frame.beta.value)
        child.probe = expectation.probing

    def _back_up_by_chance(self, frame: Frame, expectation: Expectation, child: Frame) -> None:
        """Add the child to the average. Mate distance is never compared across a chance node."""
        lower, upper = child.lower, child.upper
        expectation.record(frame.index, lower.value, lower.proved, upper.value, upper.proved)
        frame.index += 1
        if frame.index == frame.count and expectation.next_pass():
            frame.index = 0
        frame.best.set(expectation.lower, 0, expectation.lower_is_proved())
        frame.hope.set(expectation.upper, 0, expectation.upper_is_proved())
        frame.at_least(frame.best)
        frame.at_most(frame.hope)


class Score:
    """A value, with ties broken by mate distance. `proved` is False if it rests on an estimate.

    `mate` is `MATE` less the plies to a win for MAX, minus that for MIN, and 0 if neither wins.
    """

    def __init__(self, value: float = 0.0, mate: int = 0, proved: bool = True) -> None:
        self.set(value, mate, proved)

    def set(self, value: float, mate: int, proved: bool) -> None:
        self.value = value
        self.mate = mate
        self.proved = proved

    def copy(self, other: Score) -> None:
        self.set(other.value, other.mate, other.proved)

    def beats(self, other: Score, side: int) -> bool:
        """Whether that side (1 for MAX, -1 for MIN) strictly prefers this score."""
        if self.value != other.value:
            return side * self.value > side * other.value
        return side * self.mate > side * other.mate

    def improve(self, other: Score, side: int) -> bool:
        """Become `other` if that side prefers it, or if it proves this very score."""
        if other.beats(self, side) or (other.proved > self.proved and not self.beats(other, side)):
            self.copy(other)
            return True
        return False


class Frame:
    """One node on the path from the root. Frames are reused, so a node costs no allocation."""

    def __init__(self, ply: int) -> None:
        self.ply = ply
        self.alpha, self.beta = Score(), Score()
        self.lower, self.upper = Score(), Score()
        self.best = Score()  # the most that some searched move is sure to give the mover
        self.hope = Score()  # the most that any searched move might give the mover
        self.reset()

    def reset(self) -> None:
        self.alpha.set(-_INFINITY, -_BEYOND, True)
        self.beta.set(_INFINITY, _BEYOND, True)
        self.lower.copy(self.alpha)
        self.upper.copy(self.beta)
        self.side = 0
        self.count = 0  # of moves; none at a leaf
        self.index = 0  # of the move being searched
        self.best_index = -1
        self.line: Any = None  # the principal variation, as nested (label, rest) pairs
        self.expectation: Expectation | None = None  # at chance nodes
        self.prunes = True  # False hands every child an infinite window: plain minimax
        self.null_windows = False  # try later moves with a null window first
        self.on_null_window = False
        self.retrying = False
        self.probe = False  # search one move only, for Star2

    def open(self, side: int, count: int) -> None:
        """Make this a node where `side` chooses among `count` moves."""
        self.side = side
        self.count = count
        self.best.set(-side * _INFINITY, -side * _BEYOND, True)
        self.hope.copy(self.best)

    def offer(self, sure: Score, possible: Score) -> bool:
        """Give the mover an option worth between these scores. True if it is the best so far."""
        side = self.side
        proved = self.hope.proved and possible.proved
        self.hope.improve(possible, side)
        self.hope.proved = proved
        if side > 0:
            self.at_least(sure)
        else:
            self.at_most(sure)
        return self.best.improve(sure, side)

    def at_least(self, score: Score) -> None:
        self.lower.improve(score, 1)
        if self.lower.beats(self.upper, 1):  # an estimate cannot overrule a known bound
            self.lower.set(self.upper.value, self.upper.mate, self.lower.proved)

    def at_most(self, score: Score) -> None:
        self.upper.improve(score, -1)
        if self.lower.beats(self.upper, 1):
            self.upper.set(self.lower.value, self.lower.mate, self.upper.proved)

    def is_exact(self) -> bool:
        return not self.upper.beats(self.lower, 1)

    def is_settled(self) -> bool:
        """Whether the bounds have met or left the window: the alpha-beta cut."""
        return not (
            self.beta.beats(self.lower, 1)
            and self.upper.beats(self.alpha, 1)
            and self.upper.beats(self.lower, 1)
        )

    def has_null_window(self) -> bool:
        return self.alpha.value == self.beta.value and self.alpha.mate + 1 == self.beta.mate


class SearchTree:
    """What is searched: a cursor that starts at the root and is back there at the end."""

    def enter(self, frame: Frame) -> None:
        """Set the bounds known for the current node and, unless they settle it, its moves."""
        raise NotImplementedError

    def descend(self, frame: Frame, child: Frame) -> None:
        """Make move number `frame.index`. The child's window is already set."""
        raise NotImplementedError

    def leave(self, frame: Frame) -> None:
        """Store the bounds that were found, and step back to the parent if there is one."""
        raise NotImplementedError

    def label(self, frame: Frame) -> object:
        """What stands for move number `frame.index` in the principal variation."""
        return None
