# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""AO* for graphs with cycles: expand the tips of the best partial plan, then revise its values."""

from math import inf

from planner.search.graph import Graph
from planner.search.worst_case import StrongValues
from planner.support.vectors import NONE, Columns, Heap, IntColumn, Ints, RealColumn

UNBOUNDED = inf
# Work is counted in visits to nodes, so that the plan never depends on the clock.
FREE_WORK = 2_000_000
WORK_PER_EDGE = 16
MOST_PATIENCE = 16.0  # with free actions the bound seldom rises, yet batches still help


class AOStar:
    """Finds a strong plan, of least worst-case cost if the heuristic is admissible.

    It ends when the best partial plan has no tip, so no bound is compared and rounding cannot
    stall it. After an expansion only the nodes whose best plan used that tip are valued again.

    On a deep problem with a weak heuristic that is nearly every node, every time. Once revising
    far outweighs expanding, tips are taken in batches, by the bounds of the latest revision.
    """

    complete: IntColumn  # the node's best plan has no tip, so it is final
    is_stale: IntColumn  # its value may have risen
    seen_in: IntColumn  # the last round that came to it
    g: RealColumn

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._best = StrongValues(graph, hopeful=True, informed=True)
        self._by_node = Columns(self, complete=False, is_stale=False, seen_in=0, g=UNBOUNDED)
        self._stale, self._stack, self._forced = Ints(), Ints(), Ints()
        self._top = graph.root  # the first node at which there is anything to decide
        self._round = self._edges_reviewed = 0
        self._work = -FREE_WORK  # since the last review
        self._patience = 1.0  # the work between reviews, for each edge of the graph

    def run(self) -> IntColumn:
        """Returns the action that the plan, if there is one, takes at each node."""
        if self._graph.watcher is not None:
            self._graph.watcher.head_for(self._tips_of_best_plan)
        self._grow()
        while not self.complete[self._top]:
            if not self._take_forced_step():
                self._expand_tips()
            self._revise_ancestors()
            if self._work > self._patience * self._graph.edge_count:
                self._review()
            if self._best.value[self._top] == UNBOUNDED:
                return self._best.choice
        while self._forced.size:
            action = self._forced.pop()
            self._best.choice[self._graph.source[action]] = action
        return self._best.choice

    def _expand_tips(self) -> None:
        """Walk the best partial plan. A node is stacked again as ~node to be seen afterwards."""
        graph = self._graph
        self._round += 1
        self._stack.push(self._top)
        while self._stack.size:
            graph.tick()
            self._work += 1
            node = self._stack.pop()
            if node < 0:
                self.complete[~node] = self._is_complete(self._best.choice[~node])
                continue
            if not self._enter(node):
                continue
            if graph.is_tip(node):
                graph.expand(node)
                self._grow()
                if not self._keeps_value(node):
                    self._mark_stale(node)
                if self._stale.size:
                    continue  # what lies below may no longer be part of the best plan
            action = self._best.choice[node]
            self._stack.push(~node)
            for edge in reversed(range(graph.first_outcome[action], graph.end_of_outcomes[action])):
                self._stack.push(graph.target[edge])

    def _revise_ancestors(self) -> None:
        """Value afresh the stale nodes, and the ancestors whose best plans rest on them."""
        graph = self._graph
        while self._stale.has_next():
            graph.tick()
            edge = graph.first_incoming[self._stale.take()]
            while edge != NONE:
                action = graph.action_of[edge]
                parent = graph.source[action]
                if (
                    self._best.choice[parent] == action
                    and not self.is_stale[parent]
                    and not self._keeps_value(parent)
                ):
                    self._mark_stale(parent)
                edge = graph.next_incoming[edge]
        self._work += 4 * self._stale.size
        self._revise(self._stale)
        for place in range(self._stale.size):
            self.is_stale[self._stale.items[place]] = False
        self._stale.clear()

    def _revise(self, nodes: Ints) -> None:
        self._best.revise(nodes)
        if self._graph.watcher is not None:
            revised = [nodes.items[place] for place in range(nodes.size)]
            value, choice = self._best.value, self._best.choice
            self._graph.watcher.revised([(value[x], x, choice[x]) for x in revised])

    def _report(self, node: int) -> None:
        if self._graph.watcher is not None:
            self._graph.watcher.valued(node, self._best.value[node], self._best.choice[node])

    def _tips_of_best_plan(self) -> list[int]:
        """For a trace, in the order of the next walk."""
        graph, tips, seen, stack = self._graph, [], set(), [self._top]
        while stack:
            node = stack.pop()
            if node not in seen and not self.complete[node]:
                seen.add(node)
                if graph.is_tip(node):
                    tips.append(node)
                elif self._best.choice[node] != NONE:
                    stack += reversed(graph.outcomes(self._best.choice[node]))
        return tips

    def _grow(self) -> None:
        self._by_node.fit(self, self._graph.node_count)
        while self._graph.goals.has_next():
            self.complete[self._graph.goals.take()] = True
        self._best.grow()

    def _enter(self, node: int) -> bool:
        """Mark the node as seen in this round. False if it was already, or has no tip below it."""
        if self.seen_in[node] == self._round or self.complete[node]:
            return False
        self.seen_in[node] = self._round
        return True

    def _is_complete(self, action: int) -> bool:
        for edge in range(self._graph.first_outcome[action], self._graph.end_of_outcomes[action]):
            if not self.complete[self._graph.target[edge]]:
                return False
        return True

    def _keeps_value(self, node: int) -> bool:
        """Choose an action that bears out the node's present value, if there is one."""
        graph, best, least = self._graph, NONE, UNBOUNDED
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            if graph.is_usable(action) and self._descends(node, action):
                worst = self._best.worst(action)
                if worst < least or (
                    worst == least < UNBOUNDED and graph.waiting[action] < graph.waiting[best]
                ):
                    best, least = action, worst
        if least > self._best.value[node]:
            return False
        self._best.choice[node] = best
        self._report(node)
        return True

    def _descends(self, node: int, action: int) -> bool:
        """Values never rise along choices, so a choice on which they fall can close no loop."""
        for edge in range(self._graph.first_outcome[action], self._graph.end_of_outcomes[action]):
            outcome = self._graph.target[edge]
            if self.is_stale[outcome] or self._best.value[outcome] >= self._best.value[node]:
                return False
        return True

    def _mark_stale(self, node: int) -> None:
        self.is_stale[node] = True
        self._stale.push(node)

    def _take_forced_step(self) -> bool:
        """Move the top down, if it has one usable action, with one outcome that is no goal.

        Every plan takes that step and none can come back, so search starts afresh below it.
        Otherwise each round would value a whole corridor again.
        """
        graph, top, following = self._graph, self._top, NONE
        for action in range(graph.first_action[top], graph.end_of_actions[top]):
            if not graph.is_usable(action) or self._best.worst(action) == UNBOUNDED:
                continue
            if action != self._best.choice[top]:
                return False
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                if not graph.is_goal(graph.target[edge]):
                    if following != NONE:
                        return False
                    following = graph.target[edge]
        if following == NONE:
            return False
        self._forced.push(self._best.choice[top])
        if graph.watcher is not None:
            graph.watcher.forced(self._best.choice[top])
        graph.mark_dead(top)
        self._mark_stale(top)
        self._top = following
        return True

    def _review(self) -> None:
        """Expand a batch if the latest rounds were dear for what they added to the graph."""
        graph, bound = self._graph, self._best.value[self._top]
        added = graph.edge_count - self._edges_reviewed
        if self._work / WORK_PER_EDGE > added and bound < UNBOUNDED:
            self._expand_batch(graph.edge_count + graph.edge_count // 4)
            unfinished = Ints()
            for node in range(graph.node_count):
                if graph.is_expanded(node) and not self.complete[node]:
                    unfinished.push(node)
            self._revise(unfinished)
            helped = self._best.value[self._top] > bound
            self._patience = 1.0 if helped else min(4 * self._patience, MOST_PATIENCE)
        self._work = 0
        self._edges_reviewed = graph.edge_count

    def _expand_batch(self, most_edges: int) -> None:
        """Walk best first, by the bound of the cheapest partial plan that takes each action."""
        graph, frontier = self._graph, Heap()
        self._round += 1
        for node in range(graph.node_count):
            self.g[node] = 0.0 if node == self._top else UNBOUNDED
        frontier.push(0.0, self._top)
        solved = graph.solved[self._top]
        while frontier.size and graph.edge_count <= most_edges:
            graph.tick()
            node = frontier.pop()
            if not self._enter(node):
                continue
            if graph.is_tip(node):
                graph.expand(node)
                self._grow()
                if graph.solved[self._top] != solved:
                    break  # the first whole plan may well be the best
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                bound = self.g[node] + self._best.worst(action)
                if not graph.is_usable(action) or bound == UNBOUNDED:
                    continue
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    outcome = graph.target[edge]
                    if self.seen_in[outcome] != self._round:
                        self.g[outcome] = min(self.g[outcome], self.g[node] + graph.cost(edge))
                        frontier.push(min(bound, frontier.key_of(outcome)), outcome)
