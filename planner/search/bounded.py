# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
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
from typing import Any

from planner.model.guided import guided
from planner.model.problem import Problem
from planner.search.alphabeta import AlphaBeta, Frame, Score, Tree
from planner.search.graph import Graph
from planner.search.harness import run_search
from planner.search.labelling import StrongValues
from planner.search.result import Result
from planner.support.limits import Limits
from planner.support.process import allow_interrupt
from planner.support.vectors import Ints, Reals

UNBOUNDED = inf
PLAIN_ITERATIONS = 32  # after these, the budget may run ahead of the lower bound


def search_bounded(
    problem: Problem[Any, Any], limits: Limits, *, unit_costs: bool, use_heuristic: bool
) -> Result[Any, Any]:
    """A strong plan of least worst-case cost (or depth, with `unit_costs`), or a proof of none."""
    if unit_costs and not use_heuristic:
        problem, use_heuristic = guided(problem, _one_step), True
    graph = Graph(problem, limits, unit_costs=unit_costs, informed=use_heuristic)
    tree = CostTree(graph, use_heuristic)
    return run_search(graph, tree.deepen, "depth" if unit_costs else "cost")


def _one_step(state: object) -> float:
    """A state that is not a goal is a step from one at least, so the last layer stays shut."""
    return 1.0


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


class CostTree(Tree):
    """The explored graph as a tree: states at even plies, and their actions at odd ones."""

    def __init__(self, graph: Graph, informed: bool) -> None:
        self._graph = graph
        self._lower = StrongValues(graph, hopeful=True, informed=informed)
        # By node:
        self._upper = Reals()
        self._plan = Ints()  # the connector that keeps within the upper bound
        self._tried = Reals()  # the largest budget that has failed or is being tried
        self._tried_in = Ints()  # and in which iteration
        # By ply:
        self._path = Ints(1, 0)  # the node or connector
        self._start = Ints(1, 0)  # its connector or edge that is searched first
        self._costs = Reals(1, 0.0)  # of the step into a node
        self._iteration = 0
        self._visits = 0
        self._allowance = UNBOUNDED

    def deepen(self) -> Ints:
        """Search with rising budgets until the root's bounds meet, and return the plan.

        Right after labelling, a search at the lower bound follows the labelled choices, which
        form no loop, so it must succeed or expand a state. That is why this always ends.
        """
        core, lower, graph = AlphaBeta(self), self._lower, self._graph
        self._grow()
        stride = 0.0
        last_visits = unlabelled_visits = 0
        while lower.value.data[0] < self._upper.data[0] and not graph.dead.data[0]:
            floor, ceiling = lower.value.data[0], self._upper.data[0]
            budget = min(floor + stride, floor + (ceiling - floor) / 2)
            if budget >= ceiling:
                budget = floor
            # A budget above the lower bound is a gamble, called off if it takes much longer.
            self._allowance = UNBOUNDED if budget == floor else 4.0 * last_visits + 1000
            self._iteration += 1
            self._visits = 0
            core.search(Score(budget, 0), Score(budget, 1))

            unlabelled_visits += self._visits
            answered = not lower.value.data[0] <= budget < self._upper.data[0]
            if not answered or unlabelled_visits > 2 * (graph.first.size + graph.target.size):
                lower.update()
                unlabelled_visits = 0
            if lower.value.data[0] == floor and self._upper.data[0] == ceiling:
                stride = 0.0
            elif self._visits > self._allowance:
                stride /= 4
            elif self._iteration >= PLAIN_ITERATIONS and self._visits < 2 * last_visits:
                # Many iterations that each add little would take quadratic time.
                stride = max(2 * stride, lower.value.data[0] - floor)
            if self._visits <= self._allowance:
                last_visits = self._visits
        return self._plan

    def _grow(self) -> None:
        self._lower.grow()
        for node in range(self._upper.size, self._graph.first.size):
            self._upper.push(0.0 if self._graph.is_goal(node) else UNBOUNDED)
            self._plan.push(-1)
            self._tried.push(0.0)
            self._tried_in.push(0)

    def enter(self, frame: Frame) -> None:
        self._graph.tick()
        self._visits += 1
        if not self._visits & 4095:
            allow_interrupt()
        if frame.ply & 1:
            self._enter_action(frame, self._path.data[frame.ply])
        else:
            self._enter_state(frame, self._path.data[frame.ply])

    def _enter_state(self, frame: Frame, node: int) -> None:
        graph, budget = self._graph, frame.alpha.value
        frame.upper.set(self._upper.data[node], 0, True)
        frame.lower.set(min(self._lower.value.data[node], frame.upper.value), 0, True)
        if frame.is_settled():
            return
        repeated = self._tried_in.data[node] == self._iteration and budget <= self._tried.data[node]
        if repeated or self._visits > self._allowance:
            frame.lower.set(frame.upper.value, 0, False)  # for now, no better than what is known
            return
        self._tried_in.data[node], self._tried.data[node] = self._iteration, budget
        if graph.is_tip(node):
            graph.expand(node)
            self._grow()
            self._learn(node)
        if graph.dead.data[node] or self._lower.choice.data[node] < 0:
            self._lower.value.data[node] = frame.lower.value = UNBOUNDED
            return
        self._start.data[frame.ply] = self._lower.choice.data[node] - graph.first.data[node]
        frame.open(-1, graph.last.data[node] - graph.first.data[node])

    def _enter_action(self, frame: Frame, connector: int) -> None:
        """Start with the outcome that looks dearest, as it is the likeliest to fail."""
        graph = self._graph
        if graph.waiting.data[connector] < 0:
            frame.lower.set(UNBOUNDED, 0, True)
            return
        first, last = graph.edges.data[connector], graph.edges.data[connector + 1]
        for edge in range(first, last):
            least = graph.cost(edge) + self._lower.value.data[graph.target.data[edge]]
            if least > frame.lower.value:
                frame.lower.set(least, 0, True)
                self._start.data[frame.ply] = edge - first
        frame.open(1, last - first)

    def _move(self, frame: Frame, index: int) -> int:
        """The connector or edge that comes at this place in the order of search."""
        firsts = self._graph.edges if frame.ply & 1 else self._graph.first
        first: int = firsts.data[self._path.data[frame.ply]]
        start: int = self._start.data[frame.ply]
        return first + (start + index) % frame.count

    def descend(self, frame: Frame, child: Frame) -> None:
        if child.ply == self._path.size:
            self._path.push(0)
            self._start.push(0)
            self._costs.push(0.0)
        move = self._move(frame, frame.index)
        if child.ply & 1:
            self._path.data[child.ply] = move
            return
        self._path.data[child.ply] = self._graph.target.data[move]
        self._costs.data[child.ply] = self._graph.cost(move)
        budget = remaining(frame.alpha.value, self._graph.cost(move))
        child.alpha.set(budget, 0, True)
        child.beta.set(budget, 1, True)

    def leave(self, frame: Frame) -> None:
        if frame.ply & 1:
            return
        node = self._path.data[frame.ply]
        if frame.count:
            # Only a strictly cheaper plan replaces the old one, so plans never form a loop.
            if frame.best.value < self._upper.data[node]:
                self._upper.data[node] = frame.best.value
                self._plan.data[node] = self._move(frame, frame.best_index)
            if frame.upper.value <= frame.alpha.value:
                self._tried_in.data[node] = 0
            else:
                self._learn(node)
        frame.lower.value += self._costs.data[frame.ply]
        frame.upper.value += self._costs.data[frame.ply]

    def _learn(self, node: int) -> None:
        """Raise the lower bound to that of the best action, from stored bounds alone."""
        graph, lower, least = self._graph, self._lower, UNBOUNDED
        lower.choice.data[node] = -1
        for connector in range(graph.first.data[node], graph.last.data[node]):
            if graph.waiting.data[connector] >= 0 and lower.worst(connector) < least:
                least = lower.worst(connector)
                lower.choice.data[node] = connector
        lower.value.data[node] = max(lower.value.data[node], least)
