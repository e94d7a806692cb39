# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""LAO*, by Hansen and Zilberstein: AO* for plans that loop.

    while the best partial plan has a tip:          step
        expand its tips                             _expand_and_back_up, as in ILAO*
        back up the values along it                 _back_up
    run value iteration on the whole graph          _iterate_values
    if the best plan has a tip again, go on         _find_tips

A pass over the best plan is cheap, but its backups rise slowly in loops, and not at all in traps.
So when passes cost more than the expansions that they bring, value iteration comes early, and
several times its work then goes into a batch of tips (`_expand_batch`).
"""

from math import inf

from planner.search.graph import Graph
from planner.search.mdp import value_iteration
from planner.search.mdp.tips import optimistic_bounds
from planner.search.mdp.value_iteration import ValueIteration
from planner.search.rows import FAR
from planner.support.vectors import NONE, Columns, Heap, IntColumn, Ints, RealColumn

UNBOUNDED = inf
_FAR = FAR
STEERING = 1e-3  # the tolerance of the values that only steer
LEAST_RISE = 1 + STEERING / 100  # of a value, to be worth another pass

# Work, in the unit of `Graph.work`.
VISIT_WORK = 12  # coming to a node in a pass; or reading an edge, to label the graph
FREE_WORK = 20_000  # what passes may always take
MOST_GROWTH = 4  # of the graph in one round of passes, so that other solvers may have a turn
BATCH_SHARE = 2  # of the work of value iteration
BLIND_BATCH_SHARE = 6  # without a heuristic little is passed over, so fresh values are worth less


class LAOStar:
    """Grows the graph until its best plan has no tip. `value` is a lower bound throughout."""

    value: RealColumn
    choice: IntColumn
    seen_in: IntColumn  # the last round that came to the node

    def __init__(self, graph: Graph, tolerance: float, breadth_first: bool = False) -> None:
        criterion = graph.request.criterion
        self._graph, self._tolerance, self._breadth_first = graph, tolerance, breadth_first
        # If steps are free, estimates and passes tell nothing, and a solved node is as a goal.
        self._weight = criterion.cost_weight
        self._by_node = Columns(self, value=criterion.goal, choice=NONE, seen_in=0)
        self._stack, self._tips = Ints(), Ints()
        self._valued = self._buried = self._round = self._expanded_until = 0
        self._work = 0.0
        self.finished: ValueIteration | None = None  # whose choices are then the best plan
        self._catch_up()

    def work(self) -> float:
        return self._work + self._graph.work

    def step(self) -> None:
        """One round: passes over the best plan, value iteration, and a batch of tips."""
        self._catch_up()
        if self._weight and not self._breadth_first:
            self._pass_while_it_pays()
        before, has_tip = self._work, self._has_tip()
        bounds = self._iterate_values(
            max(STEERING, self._tolerance) if has_tip else self._tolerance
        )
        if not self._find_tips() and self._has_tip() and self._tolerance < STEERING:
            bounds = self._iterate_values(self._tolerance)
            self._find_tips()
        if self._tips.size:
            self._expand_batch(self._work - before)
        else:
            self.finished = bounds

    def _expand_and_back_up(self) -> bool:
        """One pass, depth first through the best plan. True if a value or a choice changed."""
        graph, changed = self._graph, False
        self._round += 1
        self._stack.push(graph.root)
        while self._stack.size:
            graph.tick()
            node = self._stack.pop()
            if node < 0:  # it was stacked again as ~node, to come after its outcomes
                changed |= self._back_up(~node)
            elif self._enter(node):
                self._work += VISIT_WORK
                if graph.is_tip(node):
                    self._expand(node)
                    self._back_up(node)
                else:
                    self._stack.push(~node)
                    self._push_outcomes(self.choice[node])
        return changed

    def _back_up(self, node: int) -> bool:
        """Choose the node's best action. True if that changed its choice or raised its value."""
        graph, best, least = self._graph, NONE, UNBOUNDED
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            if graph.is_usable(action):
                value = self._q(action)
                if value < least or (value == least and action == self.choice[node]):
                    best, least = action, value
        changed = self.choice[node] != best
        self.choice[node] = best
        if best != NONE and least > self.value[node]:
            changed |= least > self.value[node] * LEAST_RISE
            self.value[node] = least
        if changed and graph.watcher is not None:
            graph.watcher.valued(node, self.value[node], best)
        return changed

    def _q(self, action: int) -> float:
        graph = self._graph
        self._work += graph.end_of_outcomes[action] - graph.first_outcome[action]
        return min(value_iteration.backup(graph, action, self._weight, self.value, 0), _FAR)

    def _iterate_values(self, tolerance: float) -> ValueIteration:
        graph, bounds = self._graph, optimistic_bounds(self._graph, tolerance)
        self._work += bounds.work + VISIT_WORK * graph.edge_count
        for node in range(graph.node_count):
            if bounds.choice[node] != NONE:
                self.value[node] = max(self.value[node], bounds.lower[node])
                self.choice[node] = bounds.choice[node]
                if graph.watcher is not None:
                    graph.watcher.valued(node, self.value[node], self.choice[node])
        self._catch_up()
        return bounds

    def _find_tips(self) -> bool:
        """List the tips of the best plan. True if it has any."""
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

    def _expand(self, node: int) -> None:
        self._graph.expand(node)
        self._catch_up()

    def _catch_up(self) -> None:
        """Give each new node its estimate, and each newly dead one the value of a dead end."""
        graph = self._graph
        self._by_node.fit(self, graph.node_count)
        while self._weight and self._valued < graph.node_count:
            self.value[self._valued] = min(graph.estimate(self._valued), _FAR)
            self._valued += 1
        while self._buried < graph.deaths.size:
            self.value[graph.deaths.items[self._buried]] = graph.dead_end_value
            self._buried += 1

    def _enter(self, node: int) -> bool:
        """Mark the node as seen in this round. False if it was already, or its value is final."""
        graph = self._graph
        if self.seen_in[node] == self._round or graph.dead[node] or graph.is_goal(node):
            return False
        self.seen_in[node] = self._round
        return self._weight > 0 or not graph.solved[node]

    def _push_outcomes(self, action: int) -> None:
        if action != NONE:
            graph = self._graph
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                self._stack.push(graph.target[edge])

    def _has_tip(self) -> bool:
        graph = self._graph
        while self._expanded_until < graph.node_count and not graph.is_tip(self._expanded_until):
            self._expanded_until += 1
        return self._expanded_until < graph.node_count

    # The rest decides how the work is shared. No value rests on it.

    def _pass_while_it_pays(self) -> None:
        """Make passes on credit. Each earns half the work of its expansions, and spends its own."""
        graph, changed = self._graph, True
        most_work = MOST_GROWTH * graph.work + 100 * FREE_WORK
        credit = FREE_WORK + graph.work / 20
        while changed and credit > 0 and graph.work < most_work:
            passed, expanded = self._work, graph.work
            changed = self._expand_and_back_up() or graph.work > expanded
            credit += (graph.work - expanded) / 2 - (self._work - passed)

    def _expand_batch(self, iteration_work: float) -> None:
        """Expand the best plan's tips, and then those that the least sum of regrets leads to."""
        graph, frontier = self._graph, Heap()
        share = BATCH_SHARE if graph.request.heuristic else BLIND_BATCH_SHARE
        most_work = graph.work + share * iteration_work
        most_edges = (1.0 + share) * graph.edge_count
        while self._tips.has_next():
            node = self._tips.take()
            if graph.is_tip(node):
                self._expand(node)
        self._round += 1
        frontier.push(0.0, graph.root)
        while frontier.size and graph.work < most_work and graph.edge_count < most_edges:
            graph.tick()
            regret, node = frontier.least(), frontier.pop()
            if not self._enter(node):
                continue
            if graph.is_tip(node):
                self._expand(node)
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                if graph.is_usable(action):
                    loss = 1.0 if self._breadth_first else self._q(action) - self.value[node]
                    self._reach_outcomes(frontier, action, regret + max(loss, 0.0))

    def _reach_outcomes(self, frontier: Heap, action: int, regret: float) -> None:
        graph = self._graph
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            outcome = graph.target[edge]
            if self.seen_in[outcome] != self._round and regret < frontier.key_of(outcome):
                frontier.push(regret, outcome)
