# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Rewards as the two things that value iteration knows: chances of a goal, and costs.

Gains alone are a chance. Each step that gains may also lead to a goal, with a chance that is in
proportion, and too small to take anything from the others. Losses alone are costs. In both, a
discount is a chance of stopping, and no digit of a small value is lost to a shift.

Where there are both, a *potential* that no backup can raise is taken off the values (Ng, Harada
and Russell's shaping). What is left of each reward is then a loss.
"""

from math import inf

from planner.dynamics import Dynamics
from planner.model.criteria import BEST_EFFORT, EXPECTED_COST
from planner.search.expansion import Expander
from planner.search.graph import Graph
from planner.search.rewards.process import Process
from planner.search.rows import Rows
from planner.search.solver import Request
from planner.support.limits import share_of
from planner.support.vectors import NONE, IntColumn, RealColumn, ints, reals

SLIGHT = 2.0**-70  # the chance that stands for the largest reward
LEAST_RISE = 1e-13  # relative: a loop that gains less is taken to gain nothing
_NO_PROBLEM = Dynamics.of_functions(0, actions=list, is_goal=bool)


class Shaped(Expander):
    """The process less a `potential`. Its graphs have the same nodes, and then a goal and a sink.

    A run may stop for good where the process has an action that `stays`: one of a free loop.
    """

    def __init__(self, process: Process, discount: float) -> None:
        Expander.__init__(self, _NO_PROBLEM, inf)
        self._process, self._discount = process, discount
        self.potential = reals(process.node_count, 0.0)
        self.endless = ints(process.action_count, False)  # actions that are known not to gain
        self.stays = ints(process.action_count, False)
        self.doubt = 0.0  # what the gains that are left beyond the potential may add up to
        self.unit = process.largest / SLIGHT  # the gain that a chance of 1 stands for

    def _onward(self, action: int) -> float:
        is_draw = self._process.draws and self._process.source[action] == self._process.root
        return 1.0 if is_draw else self._discount

    def _reward(self, action: int) -> float:
        process, rise = self._process, 0.0
        own, onward = self.potential[process.source[action]], self._onward(action)
        for edge in range(process.first_outcome[action], process.end_of_outcomes[action]):
            rise += process.chance[edge] * (self.potential[process.target[edge]] - own)
        return process.price[action] + onward * rise - (1 - onward) * own

    def graph(self, of_gains: bool) -> Graph:
        """The gains as a problem of greatest chance, or else the losses as one of least cost."""
        process, self._of_gains = self._process, of_gains
        criterion = BEST_EFFORT if of_gains else EXPECTED_COST
        graph = Graph(Request(_NO_PROBLEM, criterion, share_of(process.limits)))
        graph.expander = self
        for node in range(process.node_count):
            graph.add_node(not of_gains and process.is_end(node))
        self._goal, self._sink = graph.add_node(True), graph.add_node(not of_gains)
        for node in range(graph.node_count):
            if graph.is_tip(node):
                graph.expand(node)
        return graph

    def expand(self, rows: Rows, node: int) -> None:
        process = self._process
        if node == self._sink:
            return
        if not self._of_gains and process.first_among(node, self.stays) != NONE:
            rows.add_edge(self._sink, 1.0, self.potential[node])
            rows.add_action(node, NONE)
        for action in range(process.first_action[node], process.end_of_actions[node]):
            if process.allowed[action]:
                reward, onward = self._reward(action), self._onward(action)
                cost = 0.0 if self._of_gains else max(-reward, 0.0)
                for edge in range(process.first_outcome[action], process.end_of_outcomes[action]):
                    if onward:
                        rows.add_edge(process.target[edge], onward * process.chance[edge], cost)
                if onward < 1:
                    rows.add_edge(self._sink, 1 - onward, cost)
                if self._of_gains and reward > 0 and not self.endless[action]:
                    rows.add_edge(self._goal, reward / self.unit, 0.0)
                rows.add_action(node, action)

    def lift(self, graph: Graph, choice: IntColumn, costs: RealColumn) -> IntColumn:
        """The same choices in the process. A free loop is kept wherever nothing is better."""
        process, lifted = self._process, ints(self._process.node_count, NONE)
        for node in range(process.node_count):
            if choice[node] != NONE:
                lifted[node] = graph.problem_actions[choice[node]]
            if self._of_gains and lifted[node] == NONE:
                lifted[node] = process.first_among(node, process.allowed)
            stay = process.first_among(node, self.stays)
            is_as_good = costs[node] >= self.potential[node] * (1 - LEAST_RISE)
            if stay != NONE and (lifted[node] == NONE or is_as_good):
                lifted[node] = stay
        return lifted

    def add_chances(self, values: RealColumn) -> None:
        """Add to the potential the gains that these values of a graph of gains stand for."""
        for node in range(self._process.node_count):
            self.potential[node] -= self.unit * values[node]

    def level_loops(self) -> "IntColumn | None":
        """Raise the potential until no `endless` action gains; or give those of a loop that must.

        The actions that last raised it can close a loop only if that gains on average.
        """
        process, sweeps, due = self._process, 0, 1
        raised_by, has_risen = ints(process.node_count, NONE), True
        while has_risen:
            has_risen, sweeps = False, sweeps + 1
            for action in range(process.action_count - 1, -1, -1):
                process.tick()
                node = process.source[action]
                rise = self._reward(action) if self.endless[action] else 0.0
                if rise > LEAST_RISE * (process.largest + self.potential[node]):
                    self.potential[node] += rise
                    raised_by[node], has_risen = action, True
            if has_risen and sweeps >= due:
                loop, due = ints(process.action_count, False), 2 * due
                for node in range(process.node_count):
                    if raised_by[node] != NONE:
                        loop[raised_by[node]] = True
                process.keep_endless(loop)
                if any(loop):
                    return loop
        self.doubt = 2 * LEAST_RISE * sweeps * (process.largest + max(self.potential))
        return None
