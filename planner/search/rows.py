# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The arrays of the explored graph, and how nodes, actions and edges are added to them."""

from typing import Any

from planner.support.limits import Limits
from planner.support.process import allow_interrupt
from planner.support.vectors import NONE, Columns, IntColumn, Ints, RealColumn

BLOCKED = -1
FAR = _FAR = 1e300  # sums stop here, short of the infinity that would mean "no plan"


class Rows:
    """An action is made by adding its edges, and then the action itself.

    Edges have `costs` if the rows are `weighted`. If they `average`, each edge has a `chance` and
    each action a `price`. An outcome that changes nothing is then taken out in closed form: its
    chance becomes 0, and the price is the mean cost of trying until something else happens. Rows
    that are set to `keeps_loops` leave the chances alone, and have no prices.
    """

    # By node:
    first_action: IntColumn  # NONE until it is expanded
    end_of_actions: IntColumn
    first_incoming: IntColumn
    solved: IntColumn
    dead: IntColumn
    choice: IntColumn  # the action that a plan takes; NONE at a goal
    usable_count: IntColumn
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

    def __init__(self, limits: Limits, weighted: bool, average: bool) -> None:
        self.limits, self.weighted, self.average = limits, weighted, average
        self.keeps_loops = False
        self.has_step_costs = weighted  # false once an edge's cost is a mean of different ones
        self.root = self.node_count = self.action_count = self.edge_count = self._ticks = 0
        self.problem_actions: list[Any] = []  # each action, as the problem knows it
        self.goals = Ints()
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
        by_action: dict[str, float] = {"price": 0.0} if average else {}
        by_edge: dict[str, float] = {"costs": 1.0} if weighted else {}
        if average:
            by_edge["chance"] = 0.0
        self._by_action = Columns(
            self, source=self.root, first_outcome=0, end_of_outcomes=0, waiting=BLOCKED, **by_action
        )
        self._by_edge = Columns(self, target=NONE, action_of=NONE, next_incoming=NONE, **by_edge)

    def tick(self) -> None:
        """Check the limits now and then, from a loop whose turns are short."""
        self._ticks += 1
        if self._ticks >= 1024:
            self._ticks = 0
            self.limits.check(0, 0)
            allow_interrupt()

    def add_node(self, is_goal: bool) -> int:
        node = self.node_count
        self._by_node.fit(self, node + 1)
        self.node_count += 1
        if is_goal:
            self.solved[node] = True
            self.goals.push(node)
        return node

    def is_repeat(self, node: int) -> bool:
        """Whether the action being made has this outcome already."""
        return self.first_incoming[node] >= self.first_outcome[self.action_count]

    def add_edge(self, node: int, chance: float, cost: float) -> int:
        """Add an outcome to the action being made, and give its edge."""
        if self.is_repeat(node):
            return self._merge(self.first_incoming[node], chance, cost)
        edge = self.edge_count
        if edge == self._by_edge.room:
            self._by_edge.fit(self, edge + 1)
        self.target[edge], self.action_of[edge] = node, self.action_count
        self.next_incoming[edge] = self.first_incoming[node]
        self.first_incoming[node] = edge
        if self.weighted:
            self.costs[edge] = cost
        if self.average:
            self.chance[edge] = chance
        self.edge_count += 1
        return edge

    def _merge(self, edge: int, chance: float, cost: float) -> int:
        """A repeat adds its chance and its share of the mean cost, or may raise the worst."""
        if self.average:
            self.chance[edge] += chance
            if cost != self.costs[edge]:
                self.costs[edge] += (cost - self.costs[edge]) * (chance / self.chance[edge])
                self.has_step_costs = False
        elif self.weighted:
            self.costs[edge] = max(self.costs[edge], cost)
        return edge

    def add_action(self, node: int, action: Any) -> int:
        """Give the node an action with the edges that were added since the last, and its number."""
        number = self.action_count
        if number + 2 > self._by_action.room:
            self._by_action.fit(self, number + 2)
        self.problem_actions.append(action)
        self.source[number] = node
        self.end_of_outcomes[number] = self.first_outcome[number + 1] = self.edge_count
        self.action_count += 1
        if self.average and not self.keeps_loops:
            self._remove_self_loop(node, number)
        return number

    def _remove_self_loop(self, node: int, action: int) -> None:
        spent = leaving = 0.0
        for edge in range(self.first_outcome[action], self.end_of_outcomes[action]):
            spent += self.chance[edge] * self.costs[edge]
            if self.target[edge] == node:
                self.chance[edge] = 0.0
            leaving += self.chance[edge]
        if leaving == 1:
            self.price[action] = min(spent, _FAR)
        elif leaving:
            self.price[action] = min(spent / leaving, _FAR)
            for edge in range(self.first_outcome[action], self.end_of_outcomes[action]):
                self.chance[edge] /= leaving

    def drop_loose_edges(self) -> None:
        """Forget the edges of an action that a limit has left half made."""
        while self.edge_count > self.first_outcome[self.action_count]:
            self.edge_count -= 1
            self.first_incoming[self.target[self.edge_count]] = self.next_incoming[self.edge_count]
