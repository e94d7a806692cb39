# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""LAO*: AO* for plans that loop. Expand the tips of the best partial plan, and back up values."""

from math import inf

from planner.search.odds.averages import FAR, Averages
from planner.search.odds.bounds import Bounds
from planner.search.odds.outlooks import at_best
from planner.support.vectors import NONE, Columns, Heap, IntColumn, Ints, RealColumn

UNBOUNDED = inf
_FAR = FAR
ROUGH = 1e-3  # the tolerance of the values that only steer
FREE_WORK = 20_000  # in readings of an edge, as all work is, so that no plan depends on the clock


class LAOStar:
    """Grows the graph until its best plan, with tips at their estimates, has no tip.

    Walking the best plan is cheap, but backups rise slowly in loops, and not at all in traps. So
    when walks cost more than the expansions that they bring, the whole graph is solved afresh, and
    several times that work then goes into a batch of tips. `value` is a lower bound throughout.
    """

    value: RealColumn
    choice: IntColumn
    seen_in: IntColumn  # the last round that came to the node

    def __init__(self, averages: Averages, tolerance: float, breadth_first: bool = False) -> None:
        self._graph, self._averages, self._tolerance = averages.graph, averages, tolerance
        self._priced, self._breadth_first = not self._graph.gives_up, breadth_first
        self._by_node = Columns(self, value=-1.0, choice=NONE, seen_in=0)
        self._stack, self._tips = Ints(), Ints()
        self._valued = self._round = 0
        self._expanded_until = 0
        self._work = 0.0
        self.finished: Bounds | None = None  # whose choices are then the best plan, if there is one
        self._grow()

    def work(self) -> float:
        return self._work + self._averages.work

    def step(self) -> None:
        """One round: walks, a fresh solution, and a batch."""
        graph = self._graph
        self._grow()
        if self._priced and not self._breadth_first:
            self._walk_while_it_pays()
        before = self._work
        bounds = self._solve(max(ROUGH, self._tolerance) if self._has_tip() else self._tolerance)
        if not self._find_tips() and self._has_tip() and self._tolerance < ROUGH:
            bounds = self._solve(self._tolerance)
            self._find_tips()
        if self._tips.size:
            # Without a heuristic little is passed over, so fresh values are worth less.
            boldness = 2 if graph.request.heuristic else 6
            work = boldness * (self._work - before)
            self._expand_batch(work, (1.0 + boldness) * graph.edge_count)
        else:
            self.finished = bounds

    def _grow(self) -> None:
        self._by_node.fit(self, self._graph.node_count)
        while self._priced and self._valued < self._graph.node_count:
            self.value[self._valued] = min(self._graph.estimate(self._valued), _FAR)
            self._valued += 1

    def _expand(self, node: int) -> None:
        self._graph.expand(node)
        self._grow()

    def _worth(self, action: int) -> float:
        graph, averages = self._graph, self._averages
        worth = averages.price[action] if self._priced else 0.0
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            if not graph.dead[graph.target[edge]]:
                worth += averages.chance[edge] * self.value[graph.target[edge]]
            self._work += 1
        return min(worth, _FAR)

    def _back_up(self, node: int) -> bool:
        """Choose the node's best action. True if that changed its choice or raised its value."""
        graph, best, least = self._graph, NONE, UNBOUNDED
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            if graph.is_usable(action):
                worth = self._worth(action)
                if worth < least or (worth == least and action == self.choice[node]):
                    best, least = action, worth
        changed = self.choice[node] != best
        self.choice[node] = best
        if best != NONE and least > self.value[node]:
            changed |= least > self.value[node] * (1 + ROUGH / 100)
            self.value[node] = least
        if changed and graph.watcher is not None:
            graph.watcher.valued(node, self.value[node], best)
        return changed

    def _walk_while_it_pays(self) -> None:
        """Stops too once the graph has grown fourfold, so that others may have a turn."""
        most_work = 4 * self._averages.work + 100 * FREE_WORK
        credit, changed = FREE_WORK + self._averages.work / 20, True
        while changed and credit > 0 and self._averages.work < most_work:
            walked, expanded = self._work, self._averages.work
            changed = self._walk() or self._averages.work > expanded
            credit += (self._averages.work - expanded) / 2 - (self._work - walked)

    def _walk(self) -> bool:
        """Depth first through the best plan. A node is stacked again as ~node, to be backed up."""
        graph, changed = self._graph, False
        self._round += 1
        self._stack.push(graph.root)
        while self._stack.size:
            graph.tick()
            node = self._stack.pop()
            if node < 0:
                changed |= self._back_up(~node)
            elif self._enter(node):
                self._work += 12
                if graph.is_tip(node):
                    self._expand(node)
                    self._back_up(node)
                else:
                    self._stack.push(~node)
                    self._push_outcomes(self.choice[node])
        return changed

    def _enter(self, node: int) -> bool:
        graph = self._graph
        if self.seen_in[node] == self._round or graph.dead[node] or graph.is_goal(node):
            return False
        self.seen_in[node] = self._round
        return self._priced or not graph.solved[node]

    def _push_outcomes(self, action: int) -> None:
        if action != NONE:
            graph = self._graph
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                self._stack.push(graph.target[edge])

    def _solve(self, tolerance: float) -> Bounds:
        bounds = at_best(self._averages, tolerance)
        self._work += bounds.work + 12.0 * self._graph.edge_count
        for node in range(self._graph.node_count):
            if bounds.choice[node] != NONE:
                self.value[node] = max(self.value[node], bounds.lower[node])
                self.choice[node] = bounds.choice[node]
                if self._graph.watcher is not None:
                    self._graph.watcher.valued(node, self.value[node], self.choice[node])
        return bounds

    def _has_tip(self) -> bool:
        graph = self._graph
        while self._expanded_until < graph.node_count and not graph.is_tip(self._expanded_until):
            self._expanded_until += 1
        return self._expanded_until < graph.node_count

    def _find_tips(self) -> bool:
        """List the tips of the best plan."""
        self._round += 1
        self._tips.clear()
        self._stack.push(self._graph.root)
        while self._stack.size:
            node = self._stack.pop()
            if self._enter(node):
                if self._graph.is_tip(node):
                    self._tips.push(node)
                else:
                    self._push_outcomes(self.choice[node])
        return self._tips.size > 0

    def _expand_batch(self, work: float, most_edges: float) -> None:
        """The best plan's tips, and then those that the least sum of regrets leads to."""
        graph, frontier, most_work = self._graph, Heap(), self._averages.work + work
        while self._tips.has_next():
            node = self._tips.take()
            if graph.is_tip(node):
                self._expand(node)
        self._round += 1
        frontier.push(0.0, graph.root)
        while frontier.size and self._averages.work < most_work and graph.edge_count < most_edges:
            graph.tick()
            regret, node = frontier.least(), frontier.pop()
            if not self._enter(node):
                continue
            if graph.is_tip(node):
                self._expand(node)
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                if graph.is_usable(action):
                    loss = 1.0 if self._breadth_first else self._worth(action) - self.value[node]
                    self._reach_outcomes(frontier, action, regret + max(loss, 0.0))

    def _reach_outcomes(self, frontier: Heap, action: int, regret: float) -> None:
        graph = self._graph
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            outcome = graph.target[edge]
            if self.seen_in[outcome] != self._round and regret < frontier.key_of(outcome):
                frontier.push(regret, outcome)
