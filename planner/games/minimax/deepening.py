"""Iterative deepening, and the reasons to stop it."""

import contextlib
from time import monotonic

from planner.games.decision import StopReason
from planner.games.minimax.searcher import Finding, Searcher
from planner.games.settings import UNLIMITED
from planner.support.errors import LimitReached
from planner.support.limits import Limits

SOLVING_SHARE = 2 / 3  # of the time limit, for a game that says how long it can last
SLOW_GROWTH = 1.5  # iterations that grow less than this take longer strides


def deepen(
    searcher: Searcher, limits: Limits, time_cost: float | None, forced: bool
) -> tuple[Finding | None, StopReason]:
    """The last search that finished, if any did, and why there was no further one."""
    settings = searcher.settings
    if (
        settings.deepens
        and settings.solves_first
        and settings.depth == UNLIMITED
        and time_cost is None
    ):
        # Estimates only slow down a search that can reach the end.
        with contextlib.suppress(LimitReached):
            share = SOLVING_SHARE * (limits.deadline - limits.started)
            return searcher.search(UNLIMITED, Limits(time_limit=share)), StopReason.PROVED

    worth = WorthOfDeepening(settings.ceiling - settings.floor)
    finding, depth, last_nodes = None, 1 if settings.deepens else settings.depth, 0
    while True:
        started, nodes_before = monotonic(), searcher.tree.nodes
        try:
            finding = searcher.search(depth, limits)
        except LimitReached:
            return finding, StopReason.TIME
        if finding.final:
            return finding, StopReason.PROVED
        if depth == settings.depth:
            return finding, StopReason.DEPTH
        if time_cost is not None:
            if forced:
                return finding, StopReason.FORCED
            worth.observe(finding, monotonic() - started)
            if worth.expected_gain() < time_cost * worth.expected_seconds():
                return finding, StopReason.TIME_COST
        nodes = searcher.tree.nodes - nodes_before
        stride = 1 + depth // 8 if nodes < SLOW_GROWTH * last_nodes else 1
        depth, last_nodes = min(depth + stride, settings.depth), nodes
        if depth == UNLIMITED:
            return finding, StopReason.DEPTH


class WorthOfDeepening:
    """What one more iteration would gain and take, judged by the ones before.

    Search gains something only if it changes the move. The chance of that is the recent rate of
    changes, and the gain is the recent swing of the value. Older iterations count for half each.
    """

    def __init__(self, utility_range: float) -> None:
        self._last: Finding | None = None
        self._change_rate = 0.5
        self._swing = utility_range / 4 if utility_range < float("inf") else 1.0
        self._seconds = 0.0
        self._growth = 2.0

    def observe(self, finding: Finding, seconds: float) -> None:
        if self._last is not None:
            changed = finding.line[:1] != self._last.line[:1]
            self._change_rate = (self._change_rate + changed) / 2
            if finding.value != self._last.value:
                self._swing += abs(finding.value - self._last.value)
            self._swing /= 2
            self._growth = (self._growth + max(1.0, seconds / max(self._seconds, 1e-6))) / 2
        self._last, self._seconds = finding, seconds

    def expected_gain(self) -> float:
        return self._change_rate * self._swing

    def expected_seconds(self) -> float:
        return max(self._seconds, 1e-6) * self._growth
