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

from math import inf
from typing import Any

from planner.model import contract
from planner.model.chances import LARGEST_RESIDUE, SUM_TOLERANCE, checked_chances
from planner.model.criteria import Combine
from planner.search.solver import Request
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
FAR = _FAR = 1e300  # sums stop here, short of the infinity that would mean "no plan"
# Work is counted, not timed, so that no plan depends on the clock. The unit is one reading of an
# edge in a backup, and a second is some 1e8.
EDGE_WORK = _EDGE_WORK = 60  # making an edge
_SUM_TOLERANCE, _LEAST_CHANCE = SUM_TOLERANCE, LARGEST_RESIDUE


class TurnOver(Exception):
    """The graph has had its allowance. This comes as an expansion begins, so the graph is whole."""


class Graph:
    """The part of a problem seen so far.

    `unit_costs` counts each step as 1, and `informed` asks the heuristic about each new state at
    once. Under a criterion that averages, each edge has a `chance` and each action a `price`. An
    outcome that changes nothing is then taken out in closed form: its chance becomes 0, and the
    price is the mean cost of trying until something else happens.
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
    price: RealColumn
    # By edge:
    target: IntColumn
    action_of: IntColumn
    next_incoming: IntColumn
    costs: RealColumn
    chance: RealColumn

    def __init__(
        self, request: Request, *, unit_costs: bool = False, informed: bool = False
    ) -> None:
        dynamics, criterion, self.limits, heuristic = self.request = request
        self.problem, self.retries = dynamics.problem, criterion.retries
        self.dead_end_value = criterion.dead_end
        self._averages = criterion.combine is Combine.MEAN
        self._actions, self._results = dynamics.actions, dynamics.results
        if type(dynamics.initial) not in (int, str, bytes):
            from planner.model.mutation import watched_results

            self._results = watched_results(self._results, dynamics.initial)
        self._is_goal, self._cost = dynamics.is_goal, dynamics.cost
        self._successors, self._outcomes = dynamics.successors, dynamics.outcomes
        self._chances = dynamics.chances
        self._heuristic = heuristic and heuristic.estimate
        self._estimate_work = heuristic.cost_of_one_call if heuristic else 0.0
        self._informed = informed and heuristic is not None
        has_costs = (self._successors or self._cost) is not None
        self._weighted = self._averages or (has_costs and not unit_costs)
        self.work, self.most_work, self.most_nodes = 0.0, UNBOUNDED, UNBOUNDED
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
        if self._averages:
            self._by_chance, self._by_price = Columns(self, chance=0.0), Columns(self, price=0.0)
        # Under a trace, this is told of each step. `tracing.narrator` has its methods.
        self.watcher: Any = self.limits._recorder and self.limits._recorder.watch(self)

    def start(self, trusting: bool = True) -> None:
        """Add the root. This comes first, and like all that follows it can reach a limit.

        Unless `trusting`, the heuristic is not asked about the root, so it cannot kill it unseen.
        """
        if not trusting:
            self.estimates[self.root] = 0.0
        self._add_node(self.request.dynamics.initial)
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

    def expand_breadth_first(self, most_edges: float = inf) -> None:
        """Expand the tips, oldest first, until there are none or the graph is this large."""
        node = 0
        while node < self.node_count and self.edge_count < most_edges:
            if self.is_tip(node):
                self.expand(node)
            node += 1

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
        if self.work > self.most_work or self.node_count > self.most_nodes:
            raise TurnOver
        self._patience = self._most_outcomes
        state, first = self.states[node], self.action_count
        nodes, edges = self.node_count, self.edge_count
        if self._averages:
            self._ask_for_odds(node, state)
        elif self._successors is None:
            self._ask_problem(node, state)
        else:
            for action, pairs in self._successors(state):
                for outcome, cost in pairs:
                    if self._add_edge(state, action, outcome):
                        self._set_cost(_checked_cost(cost, state, action, outcome))
                self._add_action(node, state, action)
        self.work += _EDGE_WORK * (1 + self.edge_count - edges)
        self.work += self._estimate_work * (self.node_count - nodes)
        self._distrust_late_answers()
        self.first_action[node], self.end_of_actions[node] = first, self.action_count
        if self.watcher is not None:
            self.watcher.expanded(node)
        self._label(node)

    def _actions_in(self, state: Any) -> Any:
        actions = self._actions(state)
        if type(actions) is list or type(actions) is tuple:
            return actions
        return contract.checked_actions(self.problem, state, actions)

    def _results_of(self, state: Any, action: Any) -> Any:
        outcomes = self._results(state, action)
        self.limits.check(0, 0)
        if _is_plainly_states(outcomes, state):
            return outcomes
        return contract.checked_results(self.problem, state, action, outcomes)

    def _ask_problem(self, node: int, state: Any) -> None:
        for action in self._actions_in(state):
            outcomes = self._results_of(state, action)
            lazy = type(outcomes) is not list and type(outcomes) is not tuple
            for outcome in outcomes:
                if self._add_edge(state, action, outcome) and self._cost is not None:
                    self._set_cost(self._cost_of(state, action, outcome))
                    self.limits.check(0, 0)
                elif lazy:
                    self.limits.check(0, 0)
            self._add_action(node, state, action)

    def _ask_for_odds(self, node: int, state: Any) -> None:
        for action in self._actions_in(state):
            if self._outcomes is not None:
                for outcome, chance, cost in self._outcomes(state, action):
                    self._add_chance(state, action, outcome, chance, cost)
            elif self._chances is None:
                for outcome in self._results_of(state, action):
                    if self._add_edge(state, action, outcome):
                        self._set_odds(1.0, self._cost_of(state, action, outcome))
            else:
                pairs = self._chances(state, action)
                if not _is_plainly_chances(pairs):
                    pairs = checked_chances(self.problem, state, action, pairs).items()
                for outcome, chance in pairs:
                    cost = self._cost_of(state, action, outcome)
                    self._add_chance(state, action, outcome, chance, cost)
            self._add_action(node, state, action)
            self._remove_self_loop(node, self.action_count - 1)

    def _cost_of(self, state: Any, action: Any, outcome: Any) -> float:
        if self._cost is None:
            return 1.0
        return _checked_cost(self._cost(state, action, outcome), state, action, outcome)

    def _add_chance(
        self, state: Any, action: Any, outcome: Any, chance: float, cost: float
    ) -> None:
        """Add an outcome. A repeat adds its chance, and its share of the mean cost."""
        if self._add_edge(state, action, outcome):
            self._set_odds(chance, cost)
            return
        node = self.numbers[outcome]
        edge = self.first_incoming[node]
        self.chance[edge] += chance
        self.costs[edge] += (cost - self.costs[edge]) * (chance / self.chance[edge])

    def _set_odds(self, chance: float, cost: float) -> None:
        self._by_chance.fit(self, self.edge_count)
        self.chance[self.edge_count - 1] = chance
        self._set_cost(cost)

    def _remove_self_loop(self, node: int, action: int) -> None:
        spent = leaving = 0.0
        for edge in range(self.first_outcome[action], self.end_of_outcomes[action]):
            spent += self.chance[edge] * self.costs[edge]
            if self.target[edge] == node:
                self.chance[edge] = 0.0
            leaving += self.chance[edge]
        self._by_price.fit(self, action + 2)  # a limit may leave the next one half made
        if leaving:
            self.price[action] = min(spent / leaving, _FAR)
            for edge in range(self.first_outcome[action], self.end_of_outcomes[action]):
                self.chance[edge] /= leaving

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

    def _add_edge(self, state: Any, action: Any, outcome: Any) -> bool:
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

    def _set_cost(self, cost: float) -> None:
        if self._weighted:
            self._by_cost.fit(self, self.edge_count)
            self.costs[self.edge_count - 1] = cost

    def _add_action(self, node: int, state: Any, action: Any) -> None:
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


def _checked_cost(cost: Any, state: Any, action: Any, outcome: Any) -> float:
    value = -1.0
    if type(cost) is float or (type(cost) is int and 0 <= cost < 1e18):
        value = cost
    return value if 0 <= value < 1e18 else contract.checked_cost(cost, state, action, outcome)


def _is_plainly_chances(pairs: Any) -> bool:
    """Whether this is the usual answer of `chances`, which needs no closer look."""
    if type(pairs) is not list and type(pairs) is not tuple:
        return False
    total = 0.0
    for pair in pairs:
        if type(pair) is not tuple or len(pair) != 2:
            return False
        if type(pair[1]) is not float and type(pair[1]) is not int:
            return False
        if not _LEAST_CHANCE < pair[1] <= 1:
            return False
        total += pair[1]
    return abs(total - 1) <= _SUM_TOLERANCE


def _is_plainly_states(outcomes: Any, state: Any) -> bool:
    """Whether this is the usual answer of `results`, which needs no closer look."""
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
