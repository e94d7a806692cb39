# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Optimistic value iteration, turned over: two proved bounds on the best value of each node.

The Bellman backup is V(s) = min over actions of (price + the mean of V over outcomes). The graph is
solved one strongly connected component at a time, those nearest to the goal first:

1. Start the upper bounds above all values, and back them up until they hardly fall. The choices
   never close a trap, and they are worth at least that bound.
2. Guess the lower bounds just below them, and back those up until none falls. A small residual
   alone is never trusted. `loop` has both kinds of sweep.
3. Where that is slow, as in a long walk, take turns with policy iteration in floats; and where
   those are too short, as in a loop that is left very seldom, with one in long decimals.
"""

from math import inf, log
from typing import Any

from planner.model.criteria import Criterion
from planner.search.graph import Graph
from planner.search.mdp.components import Components
from planner.search.mdp.loop import Loop
from planner.search.rows import FAR
from planner.support.vectors import NONE, Heap, IntColumn, RealColumn, ints, reals

UNBOUNDED = inf
_FAR = FAR
LEAST_CHANCE = 1e-307  # stands for a chance that is too small for a float
HEADROOM = 100  # how far above the luckiest runs the upper bounds start
REFINEMENT = 64  # how much finer the upper bounds get before the next guess
FINEST = 1e-16
FIRST_SWEEPS = 60  # the first allowance of a component
DECIMAL_WORK = 400  # one step of policy iteration in decimals, in readings of an edge
LEAST_DECIMAL_STEPS = 30.0  # for each node; with fewer, it cannot finish
PATIENCE = 32  # how many times longer decimals wait, while floats may still do


def backup(graph: Graph, action: int, weight: float, values: RealColumn, base: float) -> float:
    """The action's Q-value less `base`. Taking differences first keeps equal values equal."""
    total = weight * graph.price[action]
    for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
        if graph.chance[edge]:
            total += graph.chance[edge] * (values[graph.target[edge]] - base)
    return total


class ValueIteration:
    """Set `allowed` for each action, and both bounds of each node that has no allowed action.

    Where a dead end is worth infinity, every node that has an allowed action must be sure to reach
    a node that has none. Past `most_work`, each component gets only its first allowance, and its
    bounds may stay far apart. If `hurried`, no lower bound is sought in a loop.
    """

    def __init__(self, graph: Graph, criterion: Criterion | None = None) -> None:
        criterion, self.graph = criterion or graph.request.criterion, graph
        self._goal, self._lost = criterion.goal, criterion.dead_end
        self._weight = criterion.cost_weight
        self._adds_costs = self._weight > 0  # or else values are minus chances, which multiply
        self.lower = reals(graph.node_count, self._lost)
        self.upper = reals(graph.node_count, self._lost)
        self.choice = ints(graph.node_count, NONE)
        self.allowed: IntColumn = ints(graph.action_count, False)
        self._heap = Heap()
        self._first = self._end = 0  # of the present component, in the list of nodes
        self._policies: Any = None
        self.work, self.most_work, self.hurried = 0.0, UNBOUNDED, False

    def solve(self, tolerance: float) -> None:
        """Bound the root to within this share of its value, and as a rule each other node too."""
        components = self._components = Components(self.graph, self.allowed)
        self._nodes, self._place = components.nodes, ints(self.graph.node_count, NONE)
        self._loop = Loop(self.graph, self._goal)
        self._loop.work = 4.0 * self.graph.edge_count
        while components.ends.has_next():
            self._first, self._end = self._end, components.ends.take()
            if self._end - self._first == 1:
                self._back_up(self._nodes.items[self._first])
            else:
                # The gaps of the components along a run add up.
                self._solve_loop(tolerance / 4 * (self._end - self._first) / self._nodes.size)
        self.work = self._loop.work
        self._loop = self._policies = None  # type: ignore[assignment]  # they can be large

    def _q(self, action: int, values: RealColumn, base: float) -> float:
        return backup(self.graph, action, self._weight, values, base)

    def _back_up(self, node: int) -> None:
        """Bound a node that is in no loop, which takes one pass."""
        graph = self.graph
        graph.tick()
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            if self.allowed[action]:
                self.lower[node] = min(self.lower[node], self._q(action, self.lower, 0), _FAR)
                upper = self._q(action, self.upper, 0)
                if upper == 0 and not self._adds_costs and self._may_arrive(action):
                    upper = -LEAST_CHANCE
                if upper < self.upper[node] or (self._adds_costs and self.choice[node] == NONE):
                    self.upper[node] = upper if upper < _FAR else UNBOUNDED
                    self.choice[node] = action

    def _may_arrive(self, action: int) -> bool:
        for edge in range(self.graph.first_outcome[action], self.graph.end_of_outcomes[action]):
            if self.upper[self.graph.target[edge]] < 0:
                return True
        return False

    def _solve_loop(self, gap: float) -> None:
        """Bound a component, as if its exits were worth their upper bounds, and then widen that."""
        loop, farthest = self._loop, self._order_by_luck()
        if farthest == UNBOUNDED:
            return
        inherited = self._load()
        self._start_from(HEADROOM * (farthest or 1.0) if self._adds_costs else 0.0)
        is_proved = self._take_turns(gap)
        is_bounded = not self._started_too_low()
        self._round_free_nodes()
        for place in range(loop.size):
            node, upper = self._nodes.items[self._first + place], loop.upper[place]
            if not self._adds_costs:
                upper = min(upper, -LEAST_CHANCE)
            lower = min(loop.lower[place], upper, _FAR)
            lower = max(lower - inherited * abs(lower), self._goal) if is_proved else self._goal
            self.upper[node] = upper if is_bounded and upper < _FAR else UNBOUNDED
            self.lower[node], self.choice[node] = lower, loop.action[loop.choice[place]]

    def _take_turns(self, gap: float) -> bool:
        """Run each method on ever larger budgets, and tell whether the loop has lower bounds."""
        loop = self._loop
        first = allowance = FIRST_SWEEPS * loop.work_of(0, loop.size)
        self._precision = gap / REFINEMENT
        while not self._iterate_values(allowance, gap):
            if allowance == first:
                self._begin_policies()
            loop.budget = loop.work + allowance
            is_best = self._policies.improve()
            if loop.root_is_near_goal(gap) or (is_best and self.hurried):
                break
            if is_best and self._policies.prove(2 * gap):
                break
            steps = LEAST_DECIMAL_STEPS * loop.size * (1 if self._policies.is_stuck else PATIENCE)
            if allowance > DECIMAL_WORK * steps and self._iterate_in_decimals(allowance):
                return True
            if loop.work > self.most_work:
                return False
            allowance *= 2
        return not self.hurried and not loop.root_is_near_goal(gap)

    def _begin_policies(self) -> None:
        if self._policies is None:
            from planner.search.mdp.policy_iteration import PolicyIteration

            self._policies = PolicyIteration(self._loop)
        self._policies.begin(self._ceiling / 2 if self._adds_costs else -1e-30)

    def _iterate_values(self, allowance: float, gap: float) -> bool:
        """Whether descending and proving bound the component. Each attempt has this much work."""
        loop = self._loop
        while self._ceiling < _FAR or not self._started_too_low():
            loop.budget = loop.work + allowance
            if not loop.descend_until_still(self._precision, gap):
                break
            if self._started_too_low():
                self._start_from(self._ceiling * HEADROOM * HEADROOM)
                continue
            self._round_free_nodes()
            if self.hurried or loop.root_is_near_goal(gap) or loop.prove(gap):
                return True
            if loop.work >= loop.budget or self._precision <= FINEST:
                break
            self._precision /= REFINEMENT
        return False

    def _start_from(self, ceiling: float) -> None:
        self._ceiling = min(ceiling, _FAR)
        for place in range(self._loop.size):
            self._loop.upper[place] = self._ceiling

    def _started_too_low(self) -> bool:
        """Whether some cost has never come down from the ceiling, which may then be no bound."""
        for place in range(self._loop.size if self._adds_costs else 0):
            if self._loop.upper[place] == self._ceiling:
                return True
        return False

    def _order_by_luck(self) -> float:
        """Sort the component by its luckiest runs, choose their first actions, and give the worst.

        Values then flow through it in the order of a sweep, and the choices are sure to leave it.
        """
        graph, heap, placed, key = self.graph, self._heap, 0, 0.0
        for member in range(self._first, self._end):
            node = self._nodes.items[member]
            for edge in range(
                graph.first_outcome[graph.first_action[node]],
                graph.first_outcome[graph.end_of_actions[node]],
            ):
                if self._is_exit(edge):
                    self._offer_exit(edge)
        while heap.size:
            graph.tick()
            key, node = heap.least(), heap.pop()
            self._nodes.items[self._first + placed], self._place[node] = node, placed
            placed += 1
            edge = graph.first_incoming[node]
            while edge != NONE:
                parent = graph.source[graph.action_of[edge]]
                is_member = self._components.component[parent] == self._first
                if is_member and self._place[parent] == NONE:
                    self._offer(edge, key)
                edge = graph.next_incoming[edge]
                self._loop.work += 8
        return key if placed else UNBOUNDED

    def _is_exit(self, edge: int) -> bool:
        return self._components.component[self.graph.target[edge]] != self._first

    def _offer_exit(self, edge: int) -> None:
        value = self.upper[self.graph.target[edge]]
        if self._adds_costs:
            self._offer(edge, value)
        elif value < 0:
            self._offer(edge, -log(-value))

    def _offer(self, edge: int, onward: float) -> None:
        """A step counts as if its action could be repeated until it is lucky."""
        action, chance = self.graph.action_of[edge], self.graph.chance[edge]
        if not self.allowed[action] or not chance:
            return
        price = self.graph.price[action] if self._adds_costs else 1.0
        key = min(price / max(chance, 1e-6) + onward, _FAR)
        node = self.graph.source[action]
        if key < self._heap.key_of(node):
            self._heap.push(key, node)
            self.choice[node] = action

    def _load(self) -> float:
        """Copy the component into the loop, and give the widest gap of an exit, as a share."""
        graph, loop, rows, entries, widest = self.graph, self._loop, 0, 0, 0
        loop.size, loop.root, self._inherited = self._end - self._first, NONE, 0.0
        for member in range(self._first, self._end):
            node = self._nodes.items[member]
            first, end = graph.first_action[node], graph.end_of_actions[node]
            rows += end - first
            entries += graph.first_outcome[end] - graph.first_outcome[first]
        loop.reserve(loop.size, rows, entries)
        row = 0
        for place in range(loop.size):
            graph.tick()
            node = self._nodes.items[self._first + place]
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                if self.allowed[action]:
                    if action == self.choice[node]:
                        loop.choice[place] = row
                    self._load_row(row, action)
                    edges = graph.end_of_outcomes[action] - graph.first_outcome[action]
                    widest = max(widest, edges)
                    row += 1
            loop.first_row[place + 1] = row
            if node == graph.root:
                loop.root = place
        loop.rounding = 2.3e-16 * (widest + 2)
        return self._inherited

    def _load_row(self, row: int, action: int) -> None:
        graph, loop = self.graph, self._loop
        entry, gain, leaving = loop.first_entry[row], self._weight * graph.price[action], 0.0
        if gain >= _FAR:
            self._inherited = 1.0
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            outcome, chance = graph.target[edge], graph.chance[edge]
            if chance and not self._is_exit(edge):
                loop.column[entry], loop.chance[entry] = self._place[outcome], chance
                entry += 1
            elif chance:
                upper = self.upper[outcome]
                gain, leaving = gain + chance * upper, leaving + chance
                if upper == UNBOUNDED:
                    self._inherited = 1.0  # beyond the floats, no more is known
                elif upper - self.lower[outcome] > self._inherited * abs(upper):
                    self._inherited = (upper - self.lower[outcome]) / abs(upper)
        loop.action[row], loop.gain[row], loop.leaving[row] = action, gain, leaving
        loop.first_entry[row + 1] = entry

    def _round_free_nodes(self) -> None:
        """Set to 0 the values that only tend to it, where choices that cost nothing prove it."""
        loop = self._loop
        for place in range(loop.size if self._adds_costs else 0):
            row = loop.choice[place]
            if loop.upper[place] < 1e-250:
                if loop.gain[row]:
                    return
                for entry in range(loop.first_entry[row], loop.first_entry[row + 1]):
                    if loop.upper[loop.column[entry]] >= 1e-250:
                        return
        for place in range(loop.size if self._adds_costs else 0):
            if loop.upper[place] < 1e-250:
                loop.upper[place] = 0.0

    def _iterate_in_decimals(self, allowance: float) -> bool:
        """Whether exact policy iteration solves the component within this much work."""
        from planner.search.mdp.decimal_iteration import Option, iterate_policies

        graph, loop = self.graph, self._loop
        loop.budget = loop.work + allowance
        options: dict[int, list[Option]] = {}
        policy = {}
        for place in range(loop.size):
            graph.tick()
            policy[place], options[place] = loop.choice[place], []
            for row in range(loop.first_row[place], loop.first_row[place + 1]):
                action = loop.action[row]
                option = Option(row, self._weight * graph.price[action], [], [])
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    outcome, chance = graph.target[edge], graph.chance[edge]
                    if self._is_exit(edge):
                        option.leaving.append((self.upper[outcome], chance))
                    else:
                        option.within.append((self._place[outcome], chance))
                options[place].append(option)
        values = iterate_policies(options, policy, self._spend)
        if values is None:
            return False
        for place, value in values.items():
            loop.lower[place] = loop.upper[place] = min(value, _FAR)
            loop.choice[place] = policy[place]
        self._ceiling = UNBOUNDED
        return True

    def _spend(self, steps: int) -> bool:
        self.graph.limits.check(0, 0)
        self._loop.work += DECIMAL_WORK * steps
        return self._loop.work <= self._loop.budget
