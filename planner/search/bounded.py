# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Strong plans by iterative deepening and IDA*, on the alpha-beta core.

The value of a state is its least worst-case cost: the agent is MIN and the world is MAX. Each
iteration asks with a null window whether there is a plan within a budget. A success lowers the
upper bounds of the states involved, a failure raises their lower bounds, and the plan is optimal
when the two meet at the root (Bonet and Geffner's Bounded LDFS).

Loops need care. A state that is met again on its own path fails for the rest of that iteration
only, and teaches no bound. Labelling the explored graph now and then sees through loops: it
lifts the bounds that steps of no cost would hold down, and proves when there is no plan.
"""

from math import inf, nextafter, ulp

from planner.search.alphabeta import AlphaBetaSearch, Frame, Score, SearchTree
from planner.search.graph import Graph
from planner.search.worst_case import StrongValues
from planner.support.process import allow_interrupt
from planner.support.vectors import NONE, Columns, IntColumn, RealColumn

UNBOUNDED = inf
AGENT, WORLD = -1, 1
PLAIN_ITERATIONS = 32  # after these, the budget may run ahead of the lower bound


def remaining(budget: float, cost: float) -> float:
    """The largest x with cost + x <= budget as floats add, which plain subtraction can miss."""
    if cost == 0:
        return budget
    rest = budget - cost + ulp(budget) / 2
    while cost + rest > budget:
        rest = nextafter(rest, -UNBOUNDED)
    while cost + nextafter(rest, UNBOUNDED) <= budget:
        rest = nextafter(rest, UNBOUNDED)
    return rest


class CostTree(SearchTree):
    """The explored graph as a tree: states at even plies, and their actions at odd ones."""

    # By node:
    upper: RealColumn
    plan: IntColumn  # the action that keeps within the upper bound
    tried: RealColumn  # the largest budget that has failed or is being tried
    tried_in: IntColumn  # and in which iteration
    # By ply:
    path: IntColumn  # the node or action
    first_move: IntColumn  # the place of its action or edge that is searched first
    step_cost: RealColumn  # of the step into a node

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._lower = StrongValues(graph, hopeful=True, informed=True)
        self._by_node = Columns(self, upper=UNBOUNDED, plan=NONE, tried=0.0, tried_in=0)
        self._by_ply = Columns(self, path=graph.root, first_move=0, step_cost=0.0)
        self._iteration = self._visits = 0
        self._allowance = UNBOUNDED

    def deepen(self) -> IntColumn:
        """Search with rising budgets until the root's bounds meet, and return the plan.

        Right after labelling, a search at the lower bound follows the labelled choices, which
        form no loop, so it must succeed or expand a state. That is why this always ends.
        """
        lower, graph, root = self._lower, self._graph, self._graph.root
        core = AlphaBetaSearch(self if graph.watcher is None else graph.watcher.around(self))
        self._grow()
        stride = 0.0
        last_visits = unlabelled_visits = 0
        while lower.value[root] < self.upper[root] and not graph.dead[root]:
            floor, ceiling = lower.value[root], self.upper[root]
            budget = min(floor + stride, floor + (ceiling - floor) / 2)
            if budget >= ceiling:
                budget = floor
            # A budget above the lower bound is a gamble, called off if it takes much longer.
            self._allowance = UNBOUNDED if budget == floor else 4.0 * last_visits + 1000
            self._iteration += 1
            self._visits = 0
            core.search(Score(budget, 0), Score(budget, 1))

            unlabelled_visits += self._visits
            answered = not lower.value[root] <= budget < self.upper[root]
            if not answered or unlabelled_visits > 2 * (graph.node_count + graph.edge_count):
                lower.update()
                unlabelled_visits = 0
            if lower.value[root] == floor and self.upper[root] == ceiling:
                stride = 0.0
            elif self._visits > self._allowance:
                stride /= 4
            elif self._iteration >= PLAIN_ITERATIONS and self._visits < 2 * last_visits:
                # Many iterations that each add little would take quadratic time.
                stride = max(2 * stride, lower.value[root] - floor)
            if self._visits <= self._allowance:
                last_visits = self._visits
        return self.plan

    def _grow(self) -> None:
        self._lower.grow()
        self._by_node.fit(self, self._graph.node_count)
        while self._graph.goals.has_next():
            self.upper[self._graph.goals.take()] = 0.0

    def enter(self, frame: Frame) -> None:
        self._graph.tick()
        self._visits += 1
        if not self._visits & 4095:
            allow_interrupt()
        if _is_action(frame):
            self._enter_action(frame, self.path[frame.ply])
        else:
            self._enter_state(frame, self.path[frame.ply])

    def _enter_state(self, frame: Frame, node: int) -> None:
        graph, budget = self._graph, frame.alpha.value
        frame.upper.set(self.upper[node], 0, True)
        frame.lower.set(min(self._lower.value[node], frame.upper.value), 0, True)
        if frame.is_settled():
            return
        repeated = self.tried_in[node] == self._iteration and budget <= self.tried[node]
        if repeated or self._visits > self._allowance:
            frame.lower.set(frame.upper.value, 0, False)  # for now, no better than what is known
            return
        self.tried_in[node], self.tried[node] = self._iteration, budget
        if graph.is_tip(node):
            graph.expand(node)
            self._grow()
            self._learn(node)
        elif not graph.dead[node]:
            graph.limits.expanded += 1  # again, as in the textbook, though from the stored graph
        if graph.dead[node] or self._lower.choice[node] == NONE:
            self._lower.value[node] = frame.lower.value = UNBOUNDED
            return
        self.first_move[frame.ply] = self._lower.choice[node] - graph.first_action[node]
        frame.open(AGENT, graph.end_of_actions[node] - graph.first_action[node])

    def _enter_action(self, frame: Frame, action: int) -> None:
        """Start with the outcome that looks dearest, as it is the likeliest to fail."""
        graph = self._graph
        if not graph.is_usable(action):
            frame.lower.set(UNBOUNDED, 0, True)
            return
        first, end = graph.first_outcome[action], graph.end_of_outcomes[action]
        for edge in range(first, end):
            least = graph.cost(edge) + self._lower.value[graph.target[edge]]
            if least > frame.lower.value:
                frame.lower.set(least, 0, True)
                self.first_move[frame.ply] = edge - first
        frame.open(WORLD, end - first)

    def _move(self, frame: Frame, index: int) -> int:
        """The action or edge that comes at this place in the order of search."""
        here, place = self.path[frame.ply], (self.first_move[frame.ply] + index) % frame.count
        if _is_action(frame):
            return self._graph.first_outcome[here] + place
        return self._graph.first_action[here] + place

    def descend(self, frame: Frame, child: Frame) -> None:
        self._by_ply.fit(self, child.ply + 1)
        move = self._move(frame, frame.index)
        if _is_action(child):
            self.path[child.ply] = move
            return
        self.path[child.ply] = self._graph.target[move]
        self.step_cost[child.ply] = self._graph.cost(move)
        budget = remaining(frame.alpha.value, self._graph.cost(move))
        child.alpha.set(budget, 0, True)
        child.beta.set(budget, 1, True)

    def leave(self, frame: Frame) -> None:
        if _is_action(frame):
            return
        node = self.path[frame.ply]
        if frame.count:
            # Only a strictly cheaper plan replaces the old one, so plans never form a loop.
            if frame.best.value < self.upper[node]:
                self.upper[node] = frame.best.value
                self.plan[node] = self._move(frame, frame.best_index)
            if frame.upper.value <= frame.alpha.value:
                self.tried_in[node] = 0
            else:
                self._learn(node)
        frame.lower.value += self.step_cost[frame.ply]
        frame.upper.value += self.step_cost[frame.ply]

    def _learn(self, node: int) -> None:
        """Raise the lower bound to that of the best action, from stored bounds alone."""
        graph, lower, least = self._graph, self._lower, UNBOUNDED
        lower.choice[node] = NONE
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            if graph.is_usable(action) and lower.worst(action) < least:
                least, lower.choice[node] = lower.worst(action), action
        lower.value[node] = max(lower.value[node], least)


def _is_action(frame: Frame) -> bool:
    return frame.ply & 1 == 1
