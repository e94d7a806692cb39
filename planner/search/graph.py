# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The explored AND-OR graph that every strategy grows.

Everything is numbered. A *node* is a state (OR), an *action* is one action in one state (AND), and
an *edge* is one outcome of an action. Forward and backward, the graph is read like this:

    for action in range(graph.first_action[node], graph.end_of_actions[node]):
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            graph.target[edge], graph.cost(edge)

    edge = graph.first_incoming[node]
    while edge != NONE:
        graph.source[graph.action_of[edge]]
        edge = graph.next_incoming[edge]

Two labels spread backward as soon as they are known: *solved* (a sure plan from here exists) and
*dead* (no plan does). What only loops can show is left to `labelling`.
"""

from collections.abc import Sequence
from math import inf
from typing import Any

from planner.model import contract
from planner.model.criteria import Combine
from planner.search.expansion import EDGE_WORK, Expander
from planner.search.rows import BLOCKED, Rows
from planner.search.solver import Request
from planner.support.errors import LimitReached
from planner.support.vectors import NONE, Columns, Ints, RealColumn

UNBOUNDED = inf
UNASKED = -1.0
ROUNDING = 1e-9  # a heuristic may add the same costs in another order
_ABOVE = 1 + ROUNDING


class TurnOver(Exception):
    """The graph has had its allowance. This comes as an expansion begins, so the graph is whole."""


class Graph(Rows):
    """The part of a problem seen so far. `Rows` has its columns.

    `unit_costs` counts each step as 1, and `informed` asks the heuristic about each new state at
    once.
    """

    estimates: RealColumn  # by node

    def __init__(
        self, request: Request, *, unit_costs: bool = False, informed: bool = False
    ) -> None:
        dynamics, criterion, limits, heuristic = self.request = request
        average = criterion.combine is Combine.MEAN
        has_costs = (dynamics.successors or dynamics.cost) is not None
        Rows.__init__(self, limits, average or (has_costs and not unit_costs), average)
        self.problem, self.retries = dynamics.problem, criterion.retries
        self.dead_end_value = criterion.dead_end
        if dynamics.follows_ground_task():
            from planner.search.packed_expansion import PackedExpander

            self.expander: Expander = PackedExpander(dynamics, limits.max_states)
        else:
            self.expander = Expander(dynamics, limits.max_states)
        self.states: Sequence[Any] = self.expander.states()
        self._heuristic = heuristic and heuristic.estimate
        self._estimate_work = heuristic.cost_of_one_call if heuristic else 0.0
        self._informed = informed and heuristic is not None
        self.edge_work: float = EDGE_WORK
        self.work, self.most_work, self.most_nodes = 0.0, UNBOUNDED, UNBOUNDED
        self.listed = 0  # no earlier node is a tip
        self.layers = [1]  # the count of nodes after each layer of `expand_breadth_first`
        self._layer_end = 1
        self.deaths = Ints()  # the dead nodes, in the order that they died
        self._news = Ints()
        self._by_estimate = Columns(self, estimates=UNASKED)
        # Under a trace, this is told of each step. `tracing.narrator` has its methods.
        self.watcher: Any = self.limits._recorder and self.limits._recorder.watch(self)

    def start(self, trusting: bool = True) -> None:
        """Add the root. This comes first, and like all that follows it can reach a limit.

        Unless `trusting`, the heuristic is not asked about the root, so it cannot kill it unseen.
        """
        if not trusting:
            self.estimates[self.root] = 0.0
        self.expander.number(self, self.request.dynamics.initial)
        self._estimate_from(self.root)
        if self.watcher is not None:
            self.watcher.started()
        self._distrust_late_answers()

    def _estimate_from(self, first: int) -> None:
        if self._informed:
            for node in range(first, self.node_count):
                self.estimate(node)

    def _distrust_late_answers(self) -> None:
        """A callback that swallowed the time limit's interruption may have answered anything."""
        if self.limits._interrupted:
            raise LimitReached("time")

    def node_of(self, state: Any) -> int:
        """The node of the state, or NONE if it has not been seen."""
        return self.expander.node_of(state)

    def is_expanded(self, node: int) -> bool:
        return self.first_action[node] != NONE

    def is_goal(self, node: int) -> bool:
        return self.solved[node] != 0 and not self.is_expanded(node)

    def is_decided(self, node: int) -> bool:
        return self.solved[node] != 0 or self.dead[node] != 0

    def is_tip(self, node: int) -> bool:
        """Whether the node can still be expanded."""
        return not self.is_expanded(node) and not self.is_decided(node)

    def is_usable(self, action: int) -> bool:
        return self.waiting[action] != BLOCKED

    def cost(self, edge: int) -> float:
        return self.costs[edge] if self.weighted else 1.0

    def actions(self, node: int) -> range:
        """For loops that need not be fast, as is `outcomes`."""
        return range(self.first_action[node], self.end_of_actions[node])

    def outcomes(self, action: int) -> list[int]:
        first, end = self.first_outcome[action], self.end_of_outcomes[action]
        return [self.target[edge] for edge in range(first, end)]

    def estimate(self, node: int) -> float:
        """The heuristic value, asked for at most once. If it is infinite, the node dies."""
        if self.dead[node]:
            return UNBOUNDED
        if self._heuristic is None or self.is_goal(node):
            return 0.0
        self._by_estimate.fit(self, node + 1)
        if self.estimates[node] == UNASKED:
            state = self.expander.state(node)
            answer = self._heuristic(state)
            self.limits.check(0, 0)
            if type(answer) is not float or not answer >= 0:
                answer = contract.checked_estimate(answer, state)
            self.estimates[node] = answer
            if self.estimates[node] == UNBOUNDED and not self.solved[node]:
                self.mark_dead(node)
        return self.estimates[node]

    def expand_breadth_first(self, most_edges: float = inf) -> None:
        """Expand the tips, oldest first, until none matters or the graph is this large."""
        while self.listed < self.node_count and self.edge_count < most_edges:
            if self.dead[self.root]:
                return
            if self.is_tip(self.listed):
                self.expand(self.listed)
            self.listed += 1
            if self.listed == self._layer_end < self.node_count:
                self._layer_end = self.node_count
                self.layers.append(self.node_count)

    def overestimates(self, node: int, cost: float) -> bool:
        """Whether the heuristic, if it was asked about the node, gave more than this cost."""
        self._by_estimate.fit(self, node + 1)
        return self.estimates[node] > cost * _ABOVE

    def expand(self, node: int) -> None:
        """Add the actions of a tip, and pass on what they prove."""
        if self.watcher is not None:
            self.watcher.expanding(node)
        self.limits.check(1, 0)
        if self.work > self.most_work or self.node_count > self.most_nodes:
            raise TurnOver
        self.drop_loose_edges()
        nodes, first, edges = self.node_count, self.action_count, self.edge_count
        self.expander.expand(self, node)
        self._estimate_from(nodes)
        self.work += self.edge_work * (1 + self.edge_count - edges)
        self.work += self._estimate_work * (self.node_count - nodes)
        self._distrust_late_answers()
        self.first_action[node], self.end_of_actions[node] = first, self.action_count
        if self.watcher is not None:
            self.watcher.expanded(node)
        self._label(node)

    def _label(self, node: int) -> None:
        best = NONE
        for action in range(self.first_action[node], self.end_of_actions[node]):
            self.waiting[action] = self._count_waiting(node, action)
            self.usable_count[node] += self.is_usable(action)
            if self.waiting[action] == 0 and best == NONE:
                best = action
        if best != NONE:
            self.mark_solved(node, best)
        elif self.usable_count[node] == 0:
            self.mark_dead(node)

    def _count_waiting(self, node: int, action: int) -> int:
        first, end = self.first_outcome[action], self.end_of_outcomes[action]
        waiting = 0
        for edge in range(first, end):
            outcome = self.target[edge]
            if outcome == node:
                # Staying put is a retry: harmless if retries are allowed and there is a way out.
                if not self.retries or end - first == 1:
                    return BLOCKED
            elif self.dead[outcome] and self._is_spoilt(action):
                return BLOCKED
            elif not self.solved[outcome]:
                waiting += 1
        return waiting

    def _is_spoilt(self, action: int) -> bool:
        """Whether a dead outcome rules the action out. At a finite value, all must be dead."""
        if self.dead_end_value < UNBOUNDED:
            for edge in range(self.first_outcome[action], self.end_of_outcomes[action]):
                if not self.dead[self.target[edge]] and self.target[edge] != self.source[action]:
                    return False
        return True

    def mark_solved(self, node: int, choice: int) -> None:
        """Record that `choice` starts a plan from the node, and solve what waited for that."""
        if self.solved[node]:
            return
        self.solved[node], self.choice[node] = True, choice
        self._news.push(node)
        while self._news.size:
            self.tick()
            node = self._news.pop()
            if self.watcher is not None:
                self.watcher.solved(node)
            edge = self.first_incoming[node]
            while edge != NONE:
                action = self.action_of[edge]
                parent = self.source[action]
                if self.waiting[action] > 0 and parent != node:
                    self.waiting[action] -= 1
                    if self.waiting[action] == 0 and not self.is_decided(parent):
                        self.solved[parent], self.choice[parent] = True, action
                        self._news.push(parent)
                edge = self.next_incoming[edge]

    def mark_dead(self, node: int) -> None:
        """Record that no plan starts at the node, and block each action that may lead there."""
        if self.dead[node]:
            return
        self.dead[node] = True
        self.deaths.push(node)
        while self.deaths.has_next():
            self.tick()
            node = self.deaths.take()
            if self.watcher is not None:
                self.watcher.lost(node)
            edge = self.first_incoming[node]
            while edge != NONE:
                action = self.action_of[edge]
                if self.is_usable(action) and self._is_spoilt(action):
                    self.waiting[action] = BLOCKED
                    parent = self.source[action]
                    self.usable_count[parent] -= 1
                    if self.usable_count[parent] == 0 and not self.dead[parent]:
                        self.dead[parent] = True
                        self.deaths.push(parent)
                edge = self.next_incoming[edge]
