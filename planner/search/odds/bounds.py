# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Two proved bounds on the best value of each node, one strongly connected part at a time.

The upper bound falls from above, and an action replaces another only for a strict gain. So the
choices never close a trap, and they are worth at least that bound. The lower bound is guessed just
below it and then proved: values that no backup can lower are below the true ones, traps or none.
(This is optimistic value iteration, turned over.) A small residual alone is never trusted.
"""

from math import inf, isqrt, nextafter

from planner.search.odds.averages import FAR, Averages
from planner.search.odds.components import Components
from planner.search.odds.elimination import Option, iterate_policies
from planner.support.vectors import NONE, Heap, IntColumn, Ints, RealColumn, ints, reals

UNBOUNDED = inf
_FAR = FAR
LEAST_GAIN = 1e-14  # relative: what rounding cannot fake
LEAST_CHANCE = 1e-307  # stands for a chance that is too small for a float
HEADROOM = 1e4  # how far above the luckiest runs the upper bounds start
REPEATS = 8  # full sweeps of one window in a row
FIRST_WORK = 3200.0  # for each node of a part, in readings of an edge: a few hundred sweeps
HURRIED_WORK = 3e6
DECIMAL_WORK = 400  # one step of elimination, in readings of an edge


class Bounds:
    """Set `allowed` for each action, and both bounds of each node that has no allowed action.

    Under expected cost, every node that has one must be sure to reach a node that has none.
    """

    def __init__(self, averages: Averages) -> None:
        graph = self._graph = averages.graph
        self._averages, self._priced = averages, not graph.gives_up
        lost = UNBOUNDED if self._priced else 0.0
        self.lower, self.upper = reals(graph.node_count, lost), reals(graph.node_count, lost)
        self.choice = ints(graph.node_count, NONE)
        self.allowed: IntColumn = ints(graph.action_count, False)
        self._heap = Heap()
        self._first = self._end = 0  # of the present part, in the list of nodes
        self.work = self._budget = 0.0
        self.hurried = False  # then only the upper bounds are wanted, and only a few sweeps

    def solve(self, tolerance: float) -> None:
        """Bound each node, to within this share of its value."""
        parts = self._parts = Components(self._graph, self.allowed)
        self._nodes = parts.nodes
        self.work += 4.0 * self._graph.edge_count
        while parts.ends.has_next():
            self._first, self._end = self._end, parts.ends.take()
            if self._end - self._first == 1:
                self._back_up(self._nodes.items[self._first])
            else:
                # The gaps of the parts along a run add up.
                self._solve_loops(tolerance / 4 * (self._end - self._first) / self._nodes.size)

    def upper_of(self, action: int) -> float:
        graph, averages = self._graph, self._averages
        value = averages.price[action] if self._priced else 0.0
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            if averages.chance[edge]:
                value += averages.chance[edge] * self.upper[graph.target[edge]]
        return value

    def _surplus(self, action: int, values: RealColumn, own: float) -> float:
        """The action's value less `own`. Taking differences first keeps equal values equal."""
        graph, averages = self._graph, self._averages
        surplus = averages.price[action] if self._priced else 0.0
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            if averages.chance[edge]:
                surplus += averages.chance[edge] * (values[graph.target[edge]] - own)
        return surplus

    def _back_up(self, node: int) -> None:
        """A node that is in no loop needs one pass."""
        graph = self._graph
        graph.tick()
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            if self.allowed[action]:
                self.lower[node] = min(self.lower[node], self._surplus(action, self.lower, 0), _FAR)
                upper = self.upper_of(action)
                if upper == 0 and not self._priced and self._may_arrive(action):
                    upper = -LEAST_CHANCE
                if upper < self.upper[node] or (self._priced and self.choice[node] == NONE):
                    self.upper[node] = upper if upper < _FAR else UNBOUNDED
                    self.choice[node] = action

    def _may_arrive(self, action: int) -> bool:
        for edge in range(self._graph.first_outcome[action], self._graph.end_of_outcomes[action]):
            if self.upper[self._graph.target[edge]] < 0:
                return True
        return False

    def _solve_loops(self, gap: float) -> None:
        """Sweeps and exact elimination take turns, on ever larger budgets."""
        farthest, inherited = self._order_by_luck(), self._gap_of_exits()
        if farthest == (UNBOUNDED if self._priced else 0.0):
            self._set_lower(1.0)
            return
        ceiling = HEADROOM * (farthest or 1.0) if self._priced else -LEAST_CHANCE
        self._set_upper(ceiling)
        size, precision = self._end - self._first, gap / 64
        allowance = FIRST_WORK * size
        while True:
            self._budget = self.work + allowance
            if ceiling < _FAR and self._sweep_until_still(precision, False):
                if self._priced and self._highest() > ceiling / 2:
                    ceiling *= HEADROOM  # the start was no upper bound
                    self._set_upper(ceiling)
                    continue
                self._round_free_nodes()
                if self.hurried:
                    break
                self._set_lower(inherited + gap)
                if self._sweep_until_still(inherited + 2 * gap, True):
                    return
                if self.work < self._budget and precision > LEAST_GAIN / 100:
                    precision /= 64
                    continue
            self._budget = self.work + allowance
            if allowance > 30.0 * DECIMAL_WORK * size and self._eliminate():
                self._set_lower(inherited)
                return
            allowance *= 2
            if self.hurried and allowance > FIRST_WORK * size + HURRIED_WORK:
                if self._priced and (ceiling >= _FAR or self._highest() > ceiling / 2):
                    self._set_upper(UNBOUNDED)
                break
        self._set_lower(UNBOUNDED)

    def _order_by_luck(self) -> float:
        """Sort the part by its luckiest runs, choose their first actions, and return the worst.

        Values then flow through it in the order of a sweep, and the choices are sure to leave it.
        """
        graph, heap, place, key = self._graph, self._heap, self._first, 0.0
        for member in range(self._first, self._end):
            node = self._nodes.items[member]
            for edge in range(
                graph.first_outcome[graph.first_action[node]],
                graph.first_outcome[graph.end_of_actions[node]],
            ):
                if self._is_exit(edge):
                    self._offer(edge, self.upper[graph.target[edge]])
        if not heap.size:
            return UNBOUNDED if self._priced else 0.0
        worst = heap.least()
        while heap.size:
            graph.tick()
            key, node = heap.least(), heap.pop()
            self._nodes.items[place], self.lower[node] = node, -UNBOUNDED  # marks it as placed
            place += 1
            if self._priced:
                worst = max(worst, key)
            edge = graph.first_incoming[node]
            while edge != NONE:
                if self._parts.part[graph.source[graph.action_of[edge]]] == self._first:
                    self._offer(edge, key)
                edge = graph.next_incoming[edge]
                self.work += 8
        return worst

    def _is_exit(self, edge: int) -> bool:
        outside = self._parts.part[self._graph.target[edge]] != self._first
        return outside and self.allowed[self._graph.action_of[edge]] != 0

    def _offer(self, edge: int, onward: float) -> None:
        action = self._graph.action_of[edge]
        node = self._graph.source[action]
        if self._priced:
            key = min(self._averages.price[action] + onward, _FAR)
        elif onward < 0:
            key = min(self._averages.chance[edge] * onward, -1e-300)
        else:
            return
        if self.allowed[action] and self.lower[node] != -UNBOUNDED:  # noqa: SIM102
            if key < self._heap.key_of(node):
                self._heap.push(key, node)
                self.choice[node] = action

    def _gap_of_exits(self) -> float:
        graph, gap = self._graph, 0.0
        for place in range(self._first, self._end):
            node = self._nodes.items[place]
            for edge in range(
                graph.first_outcome[graph.first_action[node]],
                graph.first_outcome[graph.end_of_actions[node]],
            ):
                lower, upper = self.lower[graph.target[edge]], self.upper[graph.target[edge]]
                if self._priced and self._averages.price[graph.action_of[edge]] >= _FAR:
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
            least = 0.0 if self._priced else -1.0
            self.lower[node] = least if gap == UNBOUNDED else max(upper - gap * abs(upper), least)

    def _round_free_nodes(self) -> None:
        """Values that tend to 0 never get there, but choices that cost nothing prove it."""
        graph, free = self._graph, Ints()
        for place in range(self._first, self._end if self._priced else self._first):
            node = self._nodes.items[place]
            if self.upper[node] < 1e-250:
                free.push(node)
                action = self.choice[node]
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    most = 0.0 if self._is_exit(edge) else 0.9e-250
                    if self._averages.price[action] or self.upper[graph.target[edge]] > most:
                        return
        while free.size:
            self.upper[free.pop()] = 0.0

    def _highest(self) -> float:
        highest = 0.0
        for place in range(self._first, self._end):
            highest = max(highest, self.upper[self._nodes.items[place]])
        return highest

    def _sweep_until_still(self, margin: float, proving: bool) -> bool:
        """False if the budget runs out first, or if a lower bound has to fall beyond the margin.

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
        graph, fallen = self._graph, 0.0
        for place in range(start, stop):
            node = self._nodes.items[place]
            best, least = NONE, self.upper[node]
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                if self.allowed[action]:
                    value = self.upper_of(action)
                    if value < least and (action == self.choice[node] or self._gains(action, node)):
                        best, least = action, value
            if best != NONE:
                fallen = max(fallen, (self.upper[node] - least) / max(abs(least), 1e-290))
                self.upper[node], self.choice[node] = least, best
            self._count(node)
        return fallen

    def _follow_choices(self, start: int, stop: int) -> None:
        """A few sweeps that weigh no other action: most of the fall, for a part of the work."""
        graph = self._graph
        for _ in range(3):
            for place in range(start, stop):
                node = self._nodes.items[place]
                action = self.choice[node]
                self.upper[node] = min(self.upper[node], self.upper_of(action))
                self.work += graph.end_of_outcomes[action] - graph.first_outcome[action]

    def _gains(self, action: int, node: int) -> bool:
        own = self.upper[node]
        return self._surplus(action, self.upper, own) < -LEAST_GAIN * abs(own)

    def _prove(self, start: int, stop: int) -> float:
        """Back up the lower bounds. Returns the largest gap of one that fell; 0 if none did."""
        graph, gap = self._graph, 0.0
        for place in range(start, stop):
            node = self._nodes.items[place]
            own, least = self.lower[node], 0.0
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                if self.allowed[action]:
                    least = min(least, self._surplus(action, self.lower, own))
            if least < 0:
                self.lower[node] = own + least if own + least < own else nextafter(own, -inf)
                size = max(abs(self.upper[node]), 1e-290)
                gap = max(gap, (self.upper[node] - self.lower[node]) / size)
            self._count(node)
        return gap

    def _count(self, node: int) -> None:
        graph = self._graph
        graph.tick()
        self.work += graph.first_outcome[graph.end_of_actions[node]]
        self.work -= graph.first_outcome[graph.first_action[node]]

    def _eliminate(self) -> bool:
        options, policy = {}, {}
        for place in range(self._first, self._end):
            node = self._nodes.items[place]
            policy[node], options[node] = self.choice[node], self._options(node)
        values = iterate_policies(options, policy, self._spend)
        if values is None:
            return False
        for node, value in values.items():
            self.upper[node], self.choice[node] = value if value < _FAR else UNBOUNDED, policy[node]
            if not self._priced:
                self.upper[node] = min(value, -LEAST_CHANCE)
        return True

    def _options(self, node: int) -> list[Option]:
        graph, averages, options = self._graph, self._averages, []
        self._count(node)
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            if self.allowed[action]:
                option = Option(action, averages.price[action] if self._priced else 0.0, [], [])
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    outcome = graph.target[edge]
                    if self._is_exit(edge):
                        option.leaving.append((self.upper[outcome], averages.chance[edge]))
                    else:
                        option.within.append((outcome, averages.chance[edge]))
                options.append(option)
        return options

    def _spend(self, steps: int) -> bool:
        self._graph.limits.check(0, 0)
        self.work += DECIMAL_WORK * steps
        return self.work <= self._budget
