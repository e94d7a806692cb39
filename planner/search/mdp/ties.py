# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Choosing among equally cheap actions, so that a plan reaches few states and reads well."""

from planner.search.graph import Graph
from planner.support.vectors import NONE, IntColumn, Ints, RealColumn, ints

MOST_RANKED = 20_000  # actions of the graph; those that come later all rank as the latest


def break_ties(graph: Graph, choice: IntColumn, costs: RealColumn, share: float) -> float:
    """Along the plan, take the tied action that was met last: it goes on with what was begun.

    `costs` are upper bounds on the expected cost. An action ties if it loses less than this share
    of its price. The largest share that is lost is returned, and no bound loses more than that.
    """
    first_met: dict[int, int] = {}  # by `id`, since an action need not be hashable
    for action in range(min(graph.action_count, MOST_RANKED)):
        first_met.setdefault(id(graph.problem_actions[action]), graph.source[action])
    nodes, seen, lost = Ints(), ints(graph.node_count, False), 0.0
    seen[graph.root] = True
    nodes.push(graph.root)
    while nodes.has_next():
        graph.tick()
        node = nodes.take()
        if choice[node] == NONE:
            continue
        best, latest, least_loss = choice[node], NONE, 0.0
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            loss = 0.0 if action == choice[node] else _loss(graph, action, costs)
            if loss <= share:
                met = first_met.get(id(graph.problem_actions[action]), graph.node_count)
                if met > latest:
                    best, latest, least_loss = action, met, loss
        choice[node], lost = best, max(lost, least_loss)
        for edge in range(graph.first_outcome[best], graph.end_of_outcomes[best]):
            if not seen[graph.target[edge]]:
                seen[graph.target[edge]] = True
                nodes.push(graph.target[edge])
    return lost


def _loss(graph: Graph, action: int, costs: RealColumn) -> float:
    """The most by which the action's backup is above its node's cost, as a share of its price."""
    own, price = costs[graph.source[action]], graph.price[action]
    if not (graph.is_usable(action) and price > 0 and own < 1e290):
        return 1.0  # a free action could close a trap
    first, end = graph.first_outcome[action], graph.end_of_outcomes[action]
    total = price
    for edge in range(first, end):
        if graph.chance[edge]:
            total += graph.chance[edge] * costs[graph.target[edge]]
    return (total * (1 + 2.3e-16 * (end - first + 4)) - own) / price
