# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The second aim of best effort: of the likeliest plans, one whose arrivals are cheap.

That is the least expected cost on the same graph, with only the actions that keep the greatest
chance, and with each outcome's chance given that the run arrives.
"""

from planner.model.criteria import EXPECTED_COST
from planner.search import unfolding
from planner.search.graph import Graph
from planner.search.mdp import value_iteration
from planner.search.mdp.value_iteration import ValueIteration
from planner.support.vectors import NONE, IntColumn, Ints, RealColumn, ints, reals

# The work that it may take: this much, some sweeps of the graph, and a share of the first aim's.
FREE_WORK, FREE_SWEEPS, SHARE = 3e6, 40.0, 0.3
SMALL_GRAPH = 30_000  # edges; within this, the second aim is met exactly
EXACT, ROUGH = 1e-6, 0.1  # tolerances of the cost
TOO_RARE = 1e-280  # from a state with no more chance than this, the first aim decides


def cheapest_as_likely(graph: Graph, likeliest: ValueIteration, tolerance: float) -> ValueIteration:
    """Choices, and the root's upper bound. They lose at most a quarter of the tolerance.

    Chances that nearly tie count as equal, which may lose that share at each step of a run. So
    either the cost shows that runs are short, or the chance is worked out again.
    """
    root, chance = graph.root, -likeliest.upper[graph.root]
    most_work = FREE_WORK + FREE_SWEEPS * graph.edge_count + SHARE * likeliest.work
    tie = tolerance / (100 + graph.node_count)
    costs, loss = _cheapest(graph, likeliest, tie, most_work), 0.0
    if not graph.solved[root] and _differ(graph, costs.choice, likeliest.choice):
        loss = chance * tie * _most_steps(graph, costs) + TOO_RARE
    if loss > chance * tolerance / 4:
        bounds = _bounds_of_policy(graph, costs.choice, tolerance / 10, most_work)
        if bounds.upper[root] <= -chance * (1 - tolerance / 4):
            return bounds
        if chance * tolerance < 4 * TOO_RARE:
            return likeliest
        costs, loss = _cheapest(graph, likeliest, 0.0, most_work), TOO_RARE
    costs.upper[root] = loss - chance
    return costs


def _most_steps(graph: Graph, costs: ValueIteration) -> float:
    """A bound on the mean count of the steps of a run that arrives, which may be vast."""
    least = 1e300
    for action in range(graph.action_count):
        if costs.allowed[action]:
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                least = min(least, graph.costs[edge])
    return costs.upper[graph.root] / least if least else 1e300


def _differ(graph: Graph, choice: IntColumn, other: IntColumn) -> bool:
    nodes = unfolding.reached(graph, choice)
    for place in range(nodes.size):
        if choice[nodes.items[place]] != other[nodes.items[place]]:
            return True
    return False


def _cheapest(
    graph: Graph, likeliest: ValueIteration, tie: float, most_work: float
) -> ValueIteration:
    """The cheapest choices among those that lose at most the share `tie` of a node's chance."""
    costs, nodes = ValueIteration(graph, EXPECTED_COST), Ints()
    costs.most_work, costs.hurried = most_work, graph.edge_count > SMALL_GRAPH
    chance, price = reals(graph.edge_count, 0.0), reals(graph.action_count, 0.0)
    seen, options = ints(graph.node_count, False), 0
    seen[graph.root] = True
    nodes.push(graph.root)
    while nodes.has_next():
        graph.tick()
        node = nodes.take()
        if likeliest.choice[node] == NONE or likeliest.upper[node] > -TOO_RARE:
            costs.lower[node] = costs.upper[node] = 0.0
            continue
        options -= 1
        for action in range(graph.first_action[node], graph.end_of_actions[node]):
            if not _keeps(graph, likeliest, action, tie):
                continue
            costs.allowed[action], options = True, options + 1
            price[action] = _given_arrival(graph, action, likeliest.upper, chance)
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                if chance[edge] and not seen[graph.target[edge]]:
                    seen[graph.target[edge]] = True
                    nodes.push(graph.target[edge])
    if options:
        own_chance, own_price = graph.chance, graph.price
        graph.chance, graph.price = chance, price
        try:
            costs.solve(ROUGH if costs.hurried else EXACT)
        finally:
            graph.chance, graph.price = own_chance, own_price
    for node in range(graph.node_count):
        if costs.choice[node] == NONE:
            costs.choice[node] = likeliest.choice[node]
    return costs


def _keeps(graph: Graph, likeliest: ValueIteration, action: int, tie: float) -> bool:
    node = graph.source[action]
    if action == likeliest.choice[node]:
        return True
    if not graph.is_usable(action):
        return False
    if graph.solved[node]:
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            if not graph.solved[graph.target[edge]]:
                return False
        return True
    own = likeliest.upper[node]
    loss = value_iteration.backup(graph, action, 0.0, likeliest.upper, own)
    # With no tie, the margin covers the rounding, so the bounds hold for any plan that arrives.
    return loss <= -own * (tie or -1e-15)


def _given_arrival(graph: Graph, action: int, values: RealColumn, chance: RealColumn) -> float:
    """Fill in the action's chances for the runs that arrive, and give its price for those."""
    total = -value_iteration.backup(graph, action, 0.0, values, 0.0)
    retries, onward = graph.price[action], 0.0
    for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
        if graph.chance[edge] and values[graph.target[edge]]:
            chance[edge] = max(-graph.chance[edge] * values[graph.target[edge]] / total, 1e-307)
        retries -= graph.chance[edge] * graph.costs[edge]
        onward += chance[edge] * graph.costs[edge]
    return max(retries, 0.0) + onward


def _bounds_of_policy(
    graph: Graph, choice: IntColumn, tolerance: float, most_work: float
) -> ValueIteration:
    """Upper bounds for the plan that takes `choice[node]`, and gives up where that is NONE."""
    bounds, nodes = ValueIteration(graph), unfolding.reached(graph, choice)
    bounds.most_work, bounds.hurried, goal = most_work, True, graph.request.criterion.goal
    for node in range(graph.node_count):
        if graph.solved[node]:
            bounds.lower[node] = bounds.upper[node] = goal
            bounds.choice[node] = choice[node]
    for place in range(nodes.size):
        node = nodes.items[place]
        if choice[node] != NONE and not graph.solved[node]:
            bounds.allowed[choice[node]] = True
    bounds.solve(tolerance)
    return bounds
