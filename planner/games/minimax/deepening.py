"""Iterative deepening, and the reasons to stop it."""

import math
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from planner.games.decision import Decision, StopReason
from planner.games.minimax.root import Finding, RootSearch
from planner.games.minimax.variety import Variety, with_all_values
from planner.games.moves import same_move
from planner.games.settings import UNLIMITED
from planner.games.steering import REASONS, Steering
from planner.support.errors import LimitReached
from planner.support.limits import Limits

SOLVING_SHARE = 2 / 3  # of the time limit, for a game that says how long it can last
SOLVING_RATIO, SOLVING_FROM = 2, 1000  # or in nodes: to the last iteration, once it has so many
LONGEST_TRY = 500_000  # nodes; in a game with no end, they are all on one line, and in memory
SLOW_GROWTH = 1.5  # iterations that grow less than this take longer strides


class Deepening:
    """Runs the searches for one decision, which `decision` makes from the last that finished."""

    def __init__(
        self,
        root: RootSearch,
        limits: Limits,
        steering: Steering,
        decision: Callable[[Finding | None, StopReason], Decision[Any]],
        all_moves: bool,
        variety: Variety | None,
    ) -> None:
        self._root, self._limits, self._steering = root, limits, steering
        self._decision, self._all_moves, self._variety = decision, all_moves, variety
        self._chosen: Finding | None = None

    def run(self, time_cost: float | None, forced: bool) -> Decision[Any]:
        self._root.tree.allow(self._steering.node_limit)
        try:
            reason = self._deepen(time_cost, forced)
        except LimitReached as reached:
            reason = REASONS.get(reached.limit, StopReason.TIME)
        return self._decision(self._chosen, reason)

    def _deepen(self, time_cost: float | None, forced: bool) -> StopReason:
        settings, tree, limits = self._root.settings, self._root.tree, self._limits
        may_solve = settings.deepens and settings.depth == UNLIMITED and time_cost is None
        solves = may_solve and settings.solves_first
        # Estimates only slow down a search that can reach the end; but one that may be stopped at
        # any moment needs a move in hand, and so takes turns.
        takes_turns = solves and self._steering != (None, None, None)
        if solves and not takes_turns:
            share = SOLVING_SHARE * (limits.deadline - limits.started)
            if self._solved(Limits(time_limit=share), math.inf):
                return StopReason.PROVED

        worth = WorthOfDeepening(settings.ceiling - settings.floor)
        depth, last_nodes = 1 if settings.deepens else settings.depth, 0
        # With no estimates, a long and narrow game is better searched to its end at once. It may
        # have no end, so each try gets only as many nodes as all the work before it.
        next_try = SOLVING_FROM if may_solve and not settings.evaluates else math.inf
        while True:
            started, nodes_before = monotonic(), tree.nodes
            finding = self._iterate(depth, limits)
            if finding.final:
                return StopReason.PROVED
            if depth == settings.depth:
                return StopReason.DEPTH
            if time_cost is not None:
                if forced:
                    return StopReason.FORCED
                worth.observe(finding, monotonic() - started)
                if worth.expected_gain() < time_cost * worth.expected_seconds():
                    return StopReason.TIME_COST
            nodes = tree.nodes - nodes_before
            if takes_turns and nodes > SOLVING_FROM and self._solved(limits, SOLVING_RATIO * nodes):
                return StopReason.PROVED
            is_narrow = nodes < SLOW_GROWTH * last_nodes
            if is_narrow and next_try < tree.nodes < LONGEST_TRY:
                next_try = 3 * tree.nodes
                if self._solved(limits, tree.nodes):
                    return StopReason.PROVED
            stride = 1 + depth // 8 if is_narrow else 1
            depth, last_nodes = min(depth + stride, settings.depth), nodes
            if depth == UNLIMITED:
                return StopReason.DEPTH

    def _solved(self, limits: Limits, nodes: float) -> bool:
        tree, most, before = self._root.tree, self._steering.node_limit, self._chosen
        if nodes < math.inf:
            tree.allow(int(min(tree.nodes + nodes, math.inf if most is None else most)))
        with suppress(LimitReached):  # the next search finds out whether that holds for the whole
            self._iterate(UNLIMITED, limits)
        tree.allow(most)
        return self._chosen is not before

    def _iterate(self, depth: int, limits: Limits) -> Finding:
        root, settings = self._root, self._root.settings
        finding = root.search(depth, limits)
        may_be_last = settings.timed or finding.final or depth == settings.depth
        if self._all_moves and may_be_last and root.side:
            self._chosen = self._chosen or (finding if depth < UNLIMITED else None)
            finding = with_all_values(root, finding, depth, limits)
        self._chosen = finding
        if self._variety is not None and may_be_last and root.side:
            self._chosen = self._variety.varied(root, finding, depth, limits)
        if self._steering.progress is not None:
            self._steering.progress(self._decision(self._chosen, StopReason.RUNNING))
        return finding


class WorthOfDeepening:
    """What one more iteration would gain and take, judged by the ones before.

    Search gains something only if it changes the move. The chance of that is the recent rate of
    changes, and the gain is the recent swing of the value. Older iterations count for half each.
    """

    def __init__(self, utility_range: float) -> None:
        self._last: Finding | None = None
        self._change_rate = 0.5
        self._swing = utility_range / 4 if utility_range < math.inf else 1.0
        self._seconds = 0.0
        self._growth = 2.0

    def observe(self, finding: Finding, seconds: float) -> None:
        if self._last is not None:
            changed = not all(map(same_move, finding.line[:1], self._last.line))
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
