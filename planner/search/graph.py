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

from collections.abc import Callable
from math import inf
from typing import Any

from planner.model import contract
from planner.model.offers import results_of
from planner.search.request import Request
from planner.support.errors import LimitReached
from planner.support.process import allow_interrupt
from planner.support.vectors import NONE, Columns, IntColumn, Ints, RealColumn

UNBOUNDED = inf
BLOCKED = -1
UNASKED = -1.0
ROUNDING = 1e-9  # a heuristic may add the same costs in another order
_ABOVE = 1 + ROUNDING
# Endless repeats make no new state, so under a state limit they need a stop of their own.
ENDLESS_REPEATS = 1_000_000


class Graph:
    """The part of a problem seen so far.

    `unit_costs` counts each step as 1, and `informed` asks the heuristic about each new state at
    once.
    """

    # By node:
    first_action: IntColumn  # NONE until it is expanded
    end_of_actions: IntColumn
    first_incoming: IntColumn
    solved: IntColumn
    dead: IntColumn
    choice: IntColumn  # the action that a plan takes; NONE at a goal
    usable_count: IntColumn
    estimates: RealColumn
    # By action:
    source: IntColumn
    first_outcome: IntColumn
    end_of_outcomes: IntColumn
    waiting: IntColumn  # how many outcomes are not yet solved; BLOCKED if no plan can use it
    # By edge:
    target: IntColumn
    action_of: IntColumn
    next_incoming: IntColumn
    costs: RealColumn

    def __init__(
        self, request: Request, *, unit_costs: bool = False, informed: bool = False
    ) -> None:
        self.request, self.problem, self.limits = request, request.problem, request.limits
        self.retries, self.gives_up = request.criterion.retries, request.criterion.gives_up
        self.expander: Callable[[int, Any], None] | None = None  # adds a node's actions, if set
        self._actions = self.problem.actions
        self._results: Callable[[Any, Any], Any] = results_of(self.problem)
        if type(self.problem.initial) not in (int, str, bytes):
            from planner.model.mutation import watched_results

            self._results = watched_results(self._results, self.problem.initial)
        self._is_goal, self._heuristic = self.problem.is_goal, request.heuristic
        self._cost, self._successors = request.offers.cost, request.offers.successors
        self._informed = informed and self._heuristic is not None
        self._weighted = not unit_costs and (self._successors or self._cost) is not None
        self._patience = self._most_outcomes = self.limits.max_states + ENDLESS_REPEATS
        self._ticks = 0
        self._news = Ints()

        self.root = self.node_count = self.action_count = self.edge_count = 0
        self.states: list[Any] = []
        self.numbers: dict[Any, int] = {}
        self.problem_actions: list[Any] = []  # each action, as the problem knows it
        self.goals = Ints()
        self.deaths = Ints()  # the dead nodes, in the order that they died
        self._by_node = Columns(
            self,
            first_action=NONE,
            end_of_actions=NONE,
            first_incoming=NONE,
            solved=False,
            dead=False,
            choice=NONE,
            usable_count=0,
        )
        self._by_action = Columns(
            self, source=self.root, first_outcome=0, end_of_outcomes=0, waiting=BLOCKED
        )
        self._by_edge = Columns(self, target=NONE, action_of=NONE, next_incoming=NONE)
        self._by_estimate = Columns(self, estimates=UNASKED)
        self._by_cost = Columns(self, costs=1.0)
        # Under a trace, this is told of each step. `watching.watcher` has its methods.
        self.watcher: Any = self.limits._recorder and self.limits._recorder.watch(self)

    def start(self, trusting: bool = True) -> None:
        """Add the root. This comes first, and like all that follows it can reach a limit.

        Unless `trusting`, the heuristic is not asked about the root, so it cannot kill it unseen.
        """
        if not trusting:
            self.estimates[self.root] = 0.0
        self._add_node(self.problem.initial)
        if self.watcher is not None:
            self.watcher.started()
        self._distrust_late_answers()

    def _distrust_late_answers(self) -> None:
        """A callback that swallowed the time limit's interruption may have answered anything."""
        if self.limits._interrupted:
            raise LimitReached("time")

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
        return self.costs[edge] if self._weighted else 1.0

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
            answer = self._heuristic(self.states[node])
            self.limits.check(0, 0)
            if type(answer) is not float or not answer >= 0:
                answer = contract.checked_estimate(answer, self.states[node])
            self.estimates[node] = answer
            if self.estimates[node] == UNBOUNDED and not self.solved[node]:
                self.mark_dead(node)
        return self.estimates[node]

    def overestimates(self, node: int, cost: float) -> bool:
        """Whether the heuristic, if it was asked about the node, gave more than this cost."""
        self._by_estimate.fit(self, node + 1)
        return self.estimates[node] > cost * _ABOVE

    def tick(self) -> None:
        """Check the limits now and then, from a loop whose turns are short."""
        self._ticks += 1
        if self._ticks >= 1024:
            self._ticks = 0
            self.limits.check(0, 0)
            allow_interrupt()

    def expand(self, node: int) -> None:
        """Add the actions of a tip, and pass on what they prove."""
        if self.watcher is not None:
            self.watcher.expanding(node)
        self.limits.check(1, 0)
        self._patience = self._most_outcomes
        state, first = self.states[node], self.action_count
        if self.expander is not None:
            self.expander(node, state)
        elif self._successors is None:
            self._ask_problem(node, state)
        else:
            for action, pairs in self._successors(state):
                for outcome, cost in pairs:
                    if self.add_edge(state, action, outcome):
                        self._set_cost(cost, state, action, outcome)
                self.add_action(node, state, action)
        self._distrust_late_answers()
        self.first_action[node], self.end_of_actions[node] = first, self.action_count
        if self.watcher is not None:
            self.watcher.expanded(node)
        self._label(node)

    def actions_in(self, state: Any) -> Any:
        actions = self._actions(state)
        if type(actions) is list or type(actions) is tuple:
            return actions
        return contract.checked_actions(self.problem, state, actions)

    def results_of(self, state: Any, action: Any) -> Any:
        outcomes = self._results(state, action)
        self.limits.check(0, 0)
        if _is_plainly_states(outcomes, state):
            return outcomes
        return contract.checked_results(self.problem, state, action, outcomes)

    def _ask_problem(self, node: int, state: Any) -> None:
        for action in self.actions_in(state):
            outcomes = self.results_of(state, action)
            lazy = type(outcomes) is not list and type(outcomes) is not tuple
            for outcome in outcomes:
                if self.add_edge(state, action, outcome) and self._cost is not None:
                    self._set_cost(self._cost(state, action, outcome), state, action, outcome)
                    self.limits.check(0, 0)
                elif lazy:
                    self.limits.check(0, 0)
            self.add_action(node, state, action)

    def _add_node(self, state: Any) -> int:
        self.limits.check(0, 1)
        node, goal = self.node_count, bool(self._is_goal(state))
        self._by_node.fit(self, node + 1)
        self.numbers[state] = node
        self.states.append(state)
        self.node_count += 1
        if goal:
            self.solved[node] = True
            self.goals.push(node)
        elif self._informed:
            self.estimate(node)
        return node

    def add_edge(self, state: Any, action: Any, outcome: Any) -> bool:
        """Add an outcome to the action being built. False if it is a repeat."""
        self._patience -= 1
        if self._patience < 0:
            raise LimitReached("states")
        self.tick()
        try:
            known = self.numbers.get(outcome)
        except TypeError:
            if contract.is_hashable(outcome):
                raise
            raise contract.unhashable(state, action, outcome) from None
        node = self._add_node(outcome) if known is None else known
        if self.first_incoming[node] >= self.first_outcome[self.action_count]:
            return False
        edge = self.edge_count
        self._by_edge.fit(self, edge + 1)
        self.target[edge], self.action_of[edge] = node, self.action_count
        self.next_incoming[edge] = self.first_incoming[node]
        self.first_incoming[node] = edge
        self.edge_count += 1
        return True

    def _set_cost(self, cost: Any, state: Any, action: Any, outcome: Any) -> None:
        value = -1.0
        if type(cost) is float or (type(cost) is int and 0 <= cost < 1e18):
            value = cost
        if not 0 <= value < 1e18:
            value = contract.checked_cost(cost, state, action, outcome)
        if self._weighted:
            self._by_cost.fit(self, self.edge_count)
            self.costs[self.edge_count - 1] = value

    def add_action(self, node: int, state: Any, action: Any) -> None:
        number = self.action_count
        if self.edge_count == self.first_outcome[number]:
            raise contract.no_outcome(state, action)
        self._by_action.fit(self, number + 2)
        self.problem_actions.append(action)
        self.source[number] = node
        self.end_of_outcomes[number] = self.first_outcome[number + 1] = self.edge_count
        self.action_count += 1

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
        """Whether a dead outcome rules the action out. A plan that may give up needs one hope."""
        if self.gives_up:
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


def _is_plainly_states(outcomes: Any, state: Any) -> bool:
    """The usual answers of `results`, which need no closer look."""
    if type(outcomes) is tuple:
        if type(state) is not tuple:
            return True
        # A tuple of tuples can still be a single state, but then its members are unlike it.
        return (
            len(outcomes) > 0
            and type(outcomes[0]) is tuple
            and len(outcomes[0]) > 0
            and len(state) > 0
            and type(outcomes[0][0]) is type(state[0])
        )
    return type(outcomes) is list
