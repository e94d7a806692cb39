# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The explored graph, with its tips taken as won at their estimates or as lost."""

from planner.search import labelling
from planner.search.odds.averages import Averages
from planner.search.odds.bounds import Bounds
from planner.support.vectors import NONE, IntColumn


def at_best(averages: Averages, tolerance: float) -> Bounds:
    """The lower bounds hold for the whole problem, and the choices may lead to tips."""
    graph, bounds = averages.graph, Bounds(averages)
    labelling.refute(graph)
    if graph.gives_up:
        labelling.prove_cyclic(graph)
        routes = labelling.sure_routes(graph, True)
    for node in range(graph.node_count):
        if graph.dead[node]:
            continue
        if not graph.gives_up:
            if graph.is_expanded(node):
                _allow_usable(bounds, node)
            else:
                _fix(bounds, node, graph.estimate(node), NONE)
        elif graph.solved[node] or graph.is_tip(node):
            _fix(bounds, node, -1.0, graph.choice[node])
        elif routes.via[node] != NONE:
            _fix(bounds, node, -1.0, routes.action_at(node))
        else:
            _allow_usable(bounds, node)
    bounds.solve(tolerance)
    return bounds


def at_worst(averages: Averages, tolerance: float, hurried: bool = False) -> Bounds:
    """The choices are a plan, and the upper bounds hold for it. Tips are avoided or given up."""
    graph, bounds = averages.graph, Bounds(averages)
    bounds.hurried = hurried
    labelling.prove_cyclic(graph)
    for node in range(graph.node_count):
        if graph.is_goal(node) or (graph.gives_up and graph.solved[node]):
            _fix(bounds, node, -1.0 if graph.gives_up else 0.0, graph.choice[node])
        elif graph.gives_up:
            _allow_usable(bounds, node)
        elif graph.solved[node]:
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                bounds.allowed[action] = graph.is_usable(action)
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    bounds.allowed[action] &= graph.solved[graph.target[edge]]
    bounds.solve(tolerance)
    return bounds


def chance_of(averages: Averages, choice: IntColumn, tolerance: float) -> Bounds:
    """The upper bounds are those of this very policy, under the chance of a goal."""
    graph, bounds = averages.graph, Bounds(averages)
    for node in range(graph.node_count):
        if graph.is_goal(node):
            _fix(bounds, node, -1.0, NONE)
        elif choice[node] != NONE:
            action = choice[node]
            bounds.allowed[action] = True
    bounds.solve(tolerance)
    return bounds


def _fix(bounds: Bounds, node: int, value: float, action: int) -> None:
    bounds.lower[node] = bounds.upper[node] = value
    bounds.choice[node] = action


def _allow_usable(bounds: Bounds, node: int) -> None:
    graph = bounds._graph
    for action in range(graph.first_action[node], graph.end_of_actions[node]):
        bounds.allowed[action] = graph.is_usable(action)
