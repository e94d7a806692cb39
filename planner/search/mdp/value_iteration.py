# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Optimistic value iteration, turned over: two proved bounds on the best value of each node.

The Bellman backup is V(s) = min over actions of (price + the mean of V over outcomes). The graph is
solved one strongly connected component at a time, those nearest to the goal first:

1. Start the upper bounds above all values, and back them up until they hardly fall (`_descend`).
   An action replaces another only for a strict gain, so the choices never close a trap, and they
   are worth at least that bound.
2. Guess the lower bounds just below them, and back those up (`_prove`). Values that no backup can
   lower are below the true ones, traps or none. A small residual alone is never trusted.
3. Where that is slow, as in a loop that is left very seldom, use exact policy iteration.
"""

from math import inf, isqrt, nextafter

from planner.search.graph import Graph
from planner.search.mdp.components import Components
from planner.search.mdp.policy_iteration import Option, iterate_policies
from planner.search.rows import FAR
from planner.support.vectors import NONE, Heap, IntColumn, Ints, RealColumn, ints, reals

UNBOUNDED = inf
_FAR = FAR
LEAST_GAIN = 1e-14  # relative: what rounding cannot fake
LEAST_CHANCE = 1e-307  # stands for a chance that is too small for a float
HEADROOM = 1e4  # how far above the luckiest runs the upper bounds start
REFINEMENT = 64  # how much finer the upper bounds get before the next guess
REPEATS = 8  # full sweeps of one window in a row
FIRST_WORK = 3200.0  # for each node of a component, in readings of an edge: a few hundred sweeps
HURRIED_WORK = 3e6
DECIMAL_WORK = 400  # one step of policy iteration, in readings of an edge
LEAST_DECIMAL_STEPS = 30.0  # for each node; with fewer, policy iteration cannot finish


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
    a node that has none.
    """

    def __init__(self, graph: Graph) -> None:
        criterion, self.graph = graph.request.criterion, graph
        self._goal, self._lost = criterion.goal, criterion.dead_end
        self._weight = criterion.cost_weight
        self._adds_costs = self._weight > 0  # or else values are minus chances, which multiply
        self.lower = reals(graph.node_count, self._lost)
        self.upper = reals(graph.node_count, self._lost)
        self.choice = ints(graph.node_count, NONE)
        self.allowed: IntColumn = ints(graph.action_count, False)
        self._heap = Heap()
        self._first = self._end = 0  # of the present component, in the list of nodes
        self.work = self._budget = 0.0
        self.hurried = False  # then only the upper bounds are wanted, and only a few sweeps

    def solve(self, tolerance: float) -> None:
        """Bound each node, to within this share of its value."""
        components = self._components = Components(self.graph, self.allowed)
        self._nodes = components.nodes
        self.work += 4.0 * self.graph.edge_count
        while components.ends.has_next():
            self._first, self._end = self._end, components.ends.take()
            if self._end - self._first == 1:
                self._back_up(self._nodes.items[self._first])
            else:
                # The gaps of the components along a run add up.
                self._solve_loops(tolerance / 4 * (self._end - self._first) / self._nodes.size)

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

    def _solve_loops(self, gap: float) -> None:
        """Bound a component. Value and policy iteration take turns, on ever larger budgets."""
        farthest, inherited = self._order_by_luck(), self._gap_of_exits()
        if farthest == self._lost:
            self._set_lower(1.0)
            return
        self._start_from(HEADROOM * (farthest or 1.0) if self._adds_costs else -LEAST_CHANCE)
        self._precision, size = gap / REFINEMENT, self._end - self._first
        allowance = FIRST_WORK * size
        while not self._iterate_values(allowance, inherited, gap):
            if allowance > LEAST_DECIMAL_STEPS * DECIMAL_WORK * size:  # noqa: SIM102
                if self._iterate_policies(allowance):
                    self._set_lower(inherited)
                    return
            allowance *= 2
            if self.hurried and allowance > FIRST_WORK * size + HURRIED_WORK:
                if self._started_too_low():
                    self._set_upper(UNBOUNDED)
                self._set_lower(UNBOUNDED)
                return

    def _iterate_values(self, allowance: float, inherited: float, gap: float) -> bool:
        """Whether descending and proving bound the component. Each attempt has this much work."""
        while self._ceiling < _FAR:
            self._budget = self.work + allowance
            if not self._sweep_until_still(self._precision, False):
                break
            if self._started_too_low():
                self._start_from(self._ceiling * HEADROOM)
                continue
            self._round_free_nodes()
            self._set_lower(UNBOUNDED if self.hurried else inherited + gap)
            if self.hurried or self._sweep_until_still(inherited + 2 * gap, True):
                return True
            if self.work >= self._budget or self._precision <= LEAST_GAIN / 100:
                break
            self._precision /= REFINEMENT
        return False

    def _start_from(self, ceiling: float) -> None:
        self._ceiling = ceiling
        self._set_upper(ceiling)

    def _started_too_low(self) -> bool:
        """Whether the ceiling was no upper bound. Values that it has held down stay near it."""
        return self._adds_costs and (self._ceiling >= _FAR or self._highest() > self._ceiling / 2)

    def _order_by_luck(self) -> float:
        """Sort the component by its luckiest runs, choose their first actions, and give the worst.

        Values then flow through it in the order of a sweep, and the choices are sure to leave it.
        """
        graph, heap, place, key = self.graph, self._heap, self._first, 0.0
        for member in range(self._first, self._end):
            node = self._nodes.items[member]
            for edge in range(
                graph.first_outcome[graph.first_action[node]],
                graph.first_outcome[graph.end_of_actions[node]],
            ):
                if self._is_exit(edge):
                    self._offer(edge, self.upper[graph.target[edge]])
        if not heap.size:
            return self._lost
        worst = heap.least()
        while heap.size:
            graph.tick()
            key, node = heap.least(), heap.pop()
            self._nodes.items[place], self.lower[node] = node, -UNBOUNDED  # marks it as placed
            place += 1
            if self._adds_costs:
                worst = max(worst, key)
            edge = graph.first_incoming[node]
            while edge != NONE:
                if self._components.component[graph.source[graph.action_of[edge]]] == self._first:
                    self._offer(edge, key)
                edge = graph.next_incoming[edge]
                self.work += 8
        return worst

    def _is_exit(self, edge: int) -> bool:
        outside = self._components.component[self.graph.target[edge]] != self._first
        return outside and self.allowed[self.graph.action_of[edge]] != 0

    def _offer(self, edge: int, onward: float) -> None:
        action = self.graph.action_of[edge]
        node = self.graph.source[action]
        if self._adds_costs:
            key = min(self.graph.price[action] + onward, _FAR)
        elif onward < 0:
            key = min(self.graph.chance[edge] * onward, -1e-300)
        else:
            return
        if self.allowed[action] and self.lower[node] != -UNBOUNDED:  # noqa: SIM102
            if key < self._heap.key_of(node):
                self._heap.push(key, node)
                self.choice[node] = action

    def _gap_of_exits(self) -> float:
        graph, gap = self.graph, 0.0
        for place in range(self._first, self._end):
            node = self._nodes.items[place]
            for edge in range(
                graph.first_outcome[graph.first_action[node]],
                graph.first_outcome[graph.end_of_actions[node]],
            ):
                lower, upper = self.lower[graph.target[edge]], self.upper[graph.target[edge]]
                if self._adds_costs and self.graph.price[graph.action_of[edge]] >= _FAR:
                    return 1.0
                if self._is_exit(edge) and upper == UNBOUNDED:
                    return 1.0  # beyond the floats, no more is known
                if self._is_exit(edge) and upper != 0:
                    gap = max(gap, (upper - lower) / abs(upper))
        return gap

    def _set_upper(self, value: float) -> None:
        for place in range(self._first, self._end):
            self.upper[self._nodes.items[place]] = value

    def _set_lower(self, gap: float) -> None:
        for place in range(self._first, self._end):
            node = self._nodes.items[place]
            upper = min(self.upper[node], _FAR)
            guess = -UNBOUNDED if gap == UNBOUNDED else upper - gap * abs(upper)
            self.lower[node] = max(guess, self._goal)

    def _round_free_nodes(self) -> None:
        """Set to 0 the values that only tend to it, where choices that cost nothing prove it."""
        graph, free = self.graph, Ints()
        for place in range(self._first, self._end if self._adds_costs else self._first):
            node = self._nodes.items[place]
            if self.upper[node] < 1e-250:
                free.push(node)
                action = self.choice[node]
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    most = 0.0 if self._is_exit(edge) else 0.9e-250
                    if self.graph.price[action] or self.upper[graph.target[edge]] > most:
                        return
        while free.size:
            self.upper[free.pop()] = 0.0

    def _highest(self) -> float:
        highest = 0.0
        for place in range(self._first, self._end):
            highest = max(highest, self.upper[self._nodes.items[place]])
        return highest

    def _sweep_until_still(self, margin: float, proving: bool) -> bool:
        """Whether backups come to rest within the budget, and no lower bound passes the margin.

        Sweeping overlapping windows settles each stretch before much is built on it, where whole
        sweeps would carry an error along for as many rounds as a run has slips.
        """
        window, moving = max(256, 8 * isqrt(self._end - self._first)), True
        while moving:
            moving, start, stop = False, self._first, self._first
            while stop < self._end:
                stop = min(start + 2 * window, self._end)
                for _ in range(REPEATS):
                    moved = self._prove(start, stop) if proving else self._descend(start, stop)
                    if self.work > self._budget or (proving and moved > margin):
                        return False
                    if moved <= (0.0 if proving else margin):
                        break
                    moving = True
                    if not proving:
                        self._follow_choices(start, stop)
                start += window
        return True

    def _descend(self, start: int, stop: int) -> float:
        """Back up the upper bounds, and return the largest share by which one fell."""
        graph, fallen = self.graph, 0.0
        for place in range(start, stop):
            node = self._nodes.items[place]
            best, least = NONE, self.upper[node]
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                if self.allowed[action]:
                    value = self._q(action, self.upper, 0)
                    if value < least and (action == self.choice[node] or self._gains(action, node)):
                        best, least = action, value
            if best != NONE:
                fallen = max(fallen, (self.upper[node] - least) / max(abs(least), 1e-290))
                self.upper[node], self.choice[node] = least, best
            self._count(node)
        return fallen

    def _follow_choices(self, start: int, stop: int) -> None:
        """A few sweeps that weigh no other action: most of the fall, for a part of the work."""
        graph = self.graph
        for _ in range(3):
            for place in range(start, stop):
                node = self._nodes.items[place]
                action = self.choice[node]
                self.upper[node] = min(self.upper[node], self._q(action, self.upper, 0))
                self.work += graph.end_of_outcomes[action] - graph.first_outcome[action]

    def _gains(self, action: int, node: int) -> bool:
        own = self.upper[node]
        return self._q(action, self.upper, own) < -LEAST_GAIN * abs(own)

    def _prove(self, start: int, stop: int) -> float:
        """Back up the lower bounds. Returns the largest gap of one that fell; 0 if none did."""
        graph, gap = self.graph, 0.0
        for place in range(start, stop):
            node = self._nodes.items[place]
            own, least = self.lower[node], 0.0
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                if self.allowed[action]:
                    least = min(least, self._q(action, self.lower, own))
            if least < 0:
                self.lower[node] = own + least if own + least < own else nextafter(own, -inf)
                size = max(abs(self.upper[node]), 1e-290)
                gap = max(gap, (self.upper[node] - self.lower[node]) / size)
            self._count(node)
        return gap

    def _count(self, node: int) -> None:
        graph = self.graph
        graph.tick()
        self.work += graph.first_outcome[graph.end_of_actions[node]]
        self.work -= graph.first_outcome[graph.first_action[node]]

    def _iterate_policies(self, allowance: float) -> bool:
        """Whether exact policy iteration solves the component within this much work."""
        self._budget = self.work + allowance
        options, policy = {}, {}
        for place in range(self._first, self._end):
            node = self._nodes.items[place]
            policy[node], options[node] = self.choice[node], self._options(node)
        values = iterate_policies(options, policy, self._spend)
        if values is None:
            return False
        for node, value in values.items():
            self.upper[node], self.choice[node] = value if value < _FAR else UNBOUNDED, policy[node]
            if not self._adds_costs:
                self.upper[node] = min(value, -LEAST_CHANCE)
        return True

    def _options(self, node: int) -> list[Option]:
        graph, options = self.graph, []
        self._count(node)
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            if self.allowed[action]:
                option = Option(action, self._weight * graph.price[action], [], [])
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    outcome = graph.target[edge]
                    if self._is_exit(edge):
                        option.leaving.append((self.upper[outcome], graph.chance[edge]))
                    else:
                        option.within.append((outcome, graph.chance[edge]))
                options.append(option)
        return options

    def _spend(self, steps: int) -> bool:
        self.graph.limits.check(0, 0)
        self.work += DECIMAL_WORK * steps
        return self.work <= self._budget
