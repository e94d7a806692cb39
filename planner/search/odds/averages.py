# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The backup of both criteria: V(s) = min over actions of (price + the mean of V over outcomes).

For expected cost a goal is worth 0. For the chance of a goal nothing has a price, a goal is worth
-1 and a dead end 0, so that there too the least value is the best.
"""

from math import inf
from typing import Any

from planner.model import contract
from planner.model.chances import LARGEST_RESIDUE, SUM_TOLERANCE, checked_chances
from planner.model.offers import Odds
from planner.search.graph import Graph
from planner.support.vectors import Columns, RealColumn

FAR = 1e300  # sums stop here, short of the infinity that would mean "no plan"
EDGE_WORK = 60  # making an edge, in the unit of work: reading one in a backup
_SUM_TOLERANCE, _LEAST = SUM_TOLERANCE, LARGEST_RESIDUE


class TurnOver(Exception):
    """Raised only as an expansion begins, so the graph is whole."""


class Averages:
    """Expands the graph's nodes with their odds, and counts the work that this takes.

    An outcome that changes nothing is taken out in closed form: its chance becomes 0, and the
    action's price is that of trying until something else happens.
    """

    chance: RealColumn  # by edge
    cost: RealColumn
    price: RealColumn  # by action

    def __init__(self, graph: Graph) -> None:
        request, odds = graph.request, Odds(graph.problem)
        self.graph, self._problem = graph, graph.problem
        self._priced, self._chances, self._cost = odds.priced, odds.chances, request.offers.cost
        self._by_edge = Columns(self, chance=0.0, cost=0.0)
        self._by_action = Columns(self, price=0.0)
        self._estimate_work = request.estimate_work
        self.work, self.allowance = 0.0, inf
        graph.expander = self._add_actions

    def _add_actions(self, node: int, state: Any) -> None:
        if self.work > self.allowance:
            raise TurnOver
        graph, nodes, edges = self.graph, self.graph.node_count, self.graph.edge_count
        for action in graph.actions_in(state):
            if self._priced is not None:
                for outcome, chance, cost in self._priced(state, action):
                    self._add_outcome(state, action, outcome, chance, cost)
            elif self._chances is None:
                for outcome in graph.results_of(state, action):
                    if graph.add_edge(state, action, outcome):
                        self._set_odds(1.0, self._cost_of(state, action, outcome))
            else:
                pairs = self._chances(state, action)
                if not _is_plainly_chances(pairs):
                    pairs = checked_chances(self._problem, state, action, pairs).items()
                for outcome, chance in pairs:
                    cost = self._cost_of(state, action, outcome)
                    self._add_outcome(state, action, outcome, chance, cost)
            graph.add_action(node, state, action)
            self._remove_self_loop(node, graph.action_count - 1)
        self.work += EDGE_WORK * (1 + graph.edge_count - edges)
        self.work += self._estimate_work * (graph.node_count - nodes)

    def _cost_of(self, state: Any, action: Any, outcome: Any) -> float:
        if self._cost is None:
            return 1.0
        cost = self._cost(state, action, outcome)
        if (type(cost) is float or type(cost) is int) and 0 <= cost < 1e18:
            return cost
        return contract.checked_cost(cost, state, action, outcome)

    def _add_outcome(
        self, state: Any, action: Any, outcome: Any, chance: float, cost: float
    ) -> None:
        if self.graph.add_edge(state, action, outcome):
            self._set_odds(chance, cost)
            return
        node = self.graph.numbers[outcome]
        edge = self.graph.first_incoming[node]
        self.chance[edge] += chance
        self.cost[edge] += (cost - self.cost[edge]) * (chance / self.chance[edge])

    def _set_odds(self, chance: float, cost: float) -> None:
        self._by_edge.fit(self, self.graph.edge_count)
        self.chance[self.graph.edge_count - 1] = chance
        self.cost[self.graph.edge_count - 1] = cost

    def _remove_self_loop(self, node: int, action: int) -> None:
        graph, spent, leaving = self.graph, 0.0, 0.0
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            spent += self.chance[edge] * self.cost[edge]
            if graph.target[edge] == node:
                self.chance[edge] = 0.0
            leaving += self.chance[edge]
        self._by_action.fit(self, action + 2)  # a limit may leave the next one half made
        if leaving:
            self.price[action] = min(spent / leaving, FAR)
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                self.chance[edge] /= leaving


def _is_plainly_chances(pairs: Any) -> bool:
    """The usual answer of `chances`, which needs no closer look."""
    if type(pairs) is not list and type(pairs) is not tuple:
        return False
    total = 0.0
    for pair in pairs:
        if type(pair) is not tuple or len(pair) != 2:
            return False
        if (type(pair[1]) is not float and type(pair[1]) is not int) or not _LEAST < pair[1] <= 1:
            return False
        total += pair[1]
    return abs(total - 1) <= _SUM_TOLERANCE
