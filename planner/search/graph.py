# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The explored AND-OR graph that every strategy grows.

Everything is numbered. A *node* is a state (OR), and node 0 is the root. A *connector* is an
action in a state (AND). An *edge* is one outcome of a connector.

    for connector in range(graph.first.data[node], graph.last.data[node]):
        for edge in range(graph.edges.data[connector], graph.edges.data[connector + 1]):
            graph.target.data[edge], graph.cost(edge)

The edges into a node form a list that starts at `incoming[node]`, goes on through `sibling[edge]`
and ends with -1. Two labels spread backward along these as soon as they are known: *solved* (a
plan from here exists) and *dead* (none does). What only loops can show is left to `labelling`.
"""

from math import inf
from typing import Any, cast

from planner.factored.problem import FactoredProblem
from planner.model import contract
from planner.model.problem import FastSuccessors, Problem
from planner.support.errors import LimitReached
from planner.support.limits import Limits
from planner.support.process import allow_interrupt
from planner.support.vectors import Ints, Reals

UNBOUNDED = inf
# Endless repeats make no new state, so under a state limit they need a stop of their own.
ENDLESS_REPEATS = 1_000_000


class Graph:
    """The part of a problem seen so far.

    `cyclic` labels for strong-cyclic plans, `unit_costs` counts each step as 1, and `informed`
    asks the heuristic about each new state at once.
    """

    def __init__(
        self,
        problem: Problem[Any, Any],
        limits: Limits,
        *,
        cyclic: bool = False,
        unit_costs: bool = False,
        informed: bool = False,
    ) -> None:
        self.problem, self.limits, self.cyclic = problem, limits, cyclic
        self._actions, self._results = problem.actions, problem.results
        self._is_goal = problem.is_goal
        self._cost = problem.cost if contract.overrides(problem, "cost") else None
        self._heuristic = problem.heuristic if contract.overrides(problem, "heuristic") else None
        fast = problem.fast_successors or (
            isinstance(problem, FactoredProblem) and hasattr(problem, "successors")
        )
        self._successors = cast(FastSuccessors, problem).successors if fast else None
        self._informed = informed and self._heuristic is not None
        self._weighted = not unit_costs and (fast or self._cost is not None)
        self._patience = self._most_outcomes = limits.max_states + ENDLESS_REPEATS
        self._ticks = 0
        self._news = Ints()

        self.states: list[Any] = []
        self.numbers: dict[Any, int] = {}
        self.goals = Ints()
        self.deaths = Ints()  # the dead nodes, in the order that they died
        # By node:
        self.first = Ints()  # its first connector; -1 until it is expanded
        self.last = Ints()  # one past its last connector; -1 until it is expanded
        self.incoming = Ints()
        self.solved = Ints()
        self.dead = Ints()
        self.choice = Ints()  # the connector that a plan takes; -1 at a goal
        self._alive = Ints()  # how many of its connectors are not blocked
        self._estimates = Reals()  # negative until asked for
        # By connector:
        self.actions: list[Any] = []
        self.source = Ints()
        self.edges = Ints(1, 0)
        self.waiting = Ints()  # its outcomes not yet solved; -1 if blocked (no plan can use it)
        # By edge:
        self.target = Ints()
        self.connector = Ints()
        self.sibling = Ints()
        self._costs = Reals()

    def start(self, trusting: bool = True) -> int:
        """Add the root. This comes first, and like all that follows it can reach a limit.

        Unless `trusting`, the heuristic is not asked about the root, so it cannot kill it unseen.
        """
        if not trusting:
            self._estimates.push(0.0)
        return self._add_node(self.problem.initial)

    def is_goal(self, node: int) -> bool:
        return bool(self.solved.data[node] and self.last.data[node] < 0)

    def is_tip(self, node: int) -> bool:
        """Whether the node can still be expanded."""
        return bool(self.last.data[node] < 0 and not self.is_decided(node))

    def is_decided(self, node: int) -> bool:
        return bool(self.solved.data[node] or self.dead.data[node])

    def cost(self, edge: int) -> float:
        return self._costs.data[edge] if self._weighted else 1.0

    def estimate(self, node: int) -> float:
        """The heuristic value, asked for at most once. If it is infinite, the node dies."""
        if self.dead.data[node]:
            return UNBOUNDED
        if self._heuristic is None or self.is_goal(node):
            return 0.0
        self._estimates.pad(node + 1, -1.0)
        value: float = self._estimates.data[node]
        if value < 0:
            answer = self._heuristic(self.states[node])
            if type(answer) is float and answer >= 0:
                value = answer
            else:
                value = contract.checked_estimate(answer, self.states[node])
            self._estimates.data[node] = value
            self.limits.check(0, 0)
            if value == UNBOUNDED and not self.solved.data[node]:
                self.mark_dead(node)
        return value

    def tick(self) -> int:
        """Check the limits now and then, from a loop whose turns are short."""
        self._ticks += 1
        if self._ticks >= 1024:
            self._ticks = 0
            self.limits.check(0, 0)
            allow_interrupt()
        return 0

    def expand(self, node: int) -> int:
        """Add the connectors of a tip, and pass on what they prove."""
        self.limits.check(1, 0)
        self._patience = self._most_outcomes
        state = self.states[node]
        first = self.source.size
        if self._successors is None:
            self._ask_problem(node, state)
        else:
            for action, pairs in self._successors(state):
                for outcome, cost in pairs:
                    if self._add_edge(state, action, outcome):
                        self._add_cost(cost, state, action, outcome)
                self._add_connector(node, state, action)
        self.first.data[node] = first
        self.last.data[node] = self.source.size
        return self._label(node)

    def _ask_problem(self, node: int, state: Any) -> int:
        actions = self._actions(state)
        if type(actions) is not list and type(actions) is not tuple:
            actions = contract.checked_actions(self.problem, state, actions)
        for action in actions:
            outcomes = self._results(state, action)
            if not _is_plainly_states(outcomes, state):
                outcomes = contract.checked_results(self.problem, state, action, outcomes)
            self.limits.check(0, 0)
            lazy = type(outcomes) is not list and type(outcomes) is not tuple
            for outcome in outcomes:
                if self._add_edge(state, action, outcome) and self._cost is not None:
                    self._add_cost(self._cost(state, action, outcome), state, action, outcome)
                    self.limits.check(0, 0)
                elif lazy:
                    self.limits.check(0, 0)
            self._add_connector(node, state, action)
        return 0

    def _add_node(self, state: Any) -> int:
        self.limits.check(0, 1)
        node = self.first.size
        goal = 1 if self._is_goal(state) else 0
        self.numbers[state] = node
        self.states.append(state)
        self.first.push(-1)
        self.last.push(-1)
        self.incoming.push(-1)
        self.solved.push(goal)
        self.dead.push(0)
        self.choice.push(-1)
        self._alive.push(0)
        if goal:
            self.goals.push(node)
        elif self._informed:
            self.estimate(node)
        return node

    def _add_edge(self, state: Any, action: Any, outcome: Any) -> int:
        """Add an outcome to the connector being built; 0 if it is a repeat."""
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
        latest = self.incoming.data[node]
        if latest >= self.edges.data[self.source.size]:
            return 0
        self.incoming.data[node] = self.target.size
        self.sibling.push(latest)
        self.target.push(node)
        self.connector.push(self.source.size)
        return 1

    def _add_cost(self, cost: Any, state: Any, action: Any, outcome: Any) -> int:
        value = -1.0
        if type(cost) is float or (type(cost) is int and 0 <= cost < 1e18):
            value = cost
        if not 0 <= value < 1e18:
            value = contract.checked_cost(cost, state, action, outcome)
        if self._weighted:
            self._costs.push(value)
        return 0

    def _add_connector(self, node: int, state: Any, action: Any) -> int:
        if self.target.size == self.edges.data[self.source.size]:
            raise contract.no_outcome(state, action)
        self.actions.append(action)
        self.source.push(node)
        self.edges.push(self.target.size)
        return self.waiting.push(-1)

    def _label(self, node: int) -> int:
        best = -1
        for connector in range(self.first.data[node], self.last.data[node]):
            waiting = self._count_waiting(node, connector)
            self.waiting.data[connector] = waiting
            if waiting >= 0:
                self._alive.data[node] += 1
            if waiting == 0 and best < 0:
                best = connector
        if best >= 0:
            self.mark_solved(node, best)
        elif self._alive.data[node] == 0:
            self.mark_dead(node)
        return 0

    def _count_waiting(self, node: int, connector: int) -> int:
        start = self.edges.data[connector]
        stop = self.edges.data[connector + 1]
        waiting = 0
        for edge in range(start, stop):
            outcome = self.target.data[edge]
            if outcome == node:
                # Staying put is a retry: harmless if retries are allowed and there is a way out.
                if not self.cyclic or stop - start == 1:
                    return -1
            elif self.dead.data[outcome]:
                return -1
            elif not self.solved.data[outcome]:
                waiting += 1
        return waiting

    def mark_solved(self, node: int, choice: int) -> int:
        """Record that `choice` starts a plan from the node, and solve what waited for that."""
        if self.solved.data[node]:
            return 0
        self.solved.data[node] = 1
        self.choice.data[node] = choice
        self._news.push(node)
        while self._news.size:
            self.tick()
            node = self._news.pop()
            edge = self.incoming.data[node]
            while edge >= 0:
                connector = self.connector.data[edge]
                parent = self.source.data[connector]
                if parent != node and self.waiting.data[connector] > 0:
                    self.waiting.data[connector] -= 1
                    if self.waiting.data[connector] == 0 and not self.is_decided(parent):
                        self.solved.data[parent] = 1
                        self.choice.data[parent] = connector
                        self._news.push(parent)
                edge = self.sibling.data[edge]
        return 0

    def mark_dead(self, node: int) -> int:
        """Record that no plan starts at the node, and block each action that may lead there."""
        if self.dead.data[node]:
            return 0
        self.dead.data[node] = 1
        place = self.deaths.size
        self.deaths.push(node)
        while place < self.deaths.size:
            self.tick()
            edge = self.incoming.data[self.deaths.data[place]]
            place += 1
            while edge >= 0:
                connector = self.connector.data[edge]
                if self.waiting.data[connector] >= 0:
                    self.waiting.data[connector] = -1
                    parent = self.source.data[connector]
                    self._alive.data[parent] -= 1
                    if self._alive.data[parent] == 0 and not self.dead.data[parent]:
                        self.dead.data[parent] = 1
                        self.deaths.push(parent)
                edge = self.sibling.data[edge]
        return 0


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
