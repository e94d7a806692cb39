# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Bounds from a graph that is not complete: its tips are taken as won, or else as lost.

Under MaxProb the labels come first. They find the nodes whose chance is 1, and no sum is then
rounded for those.
"""

from math import inf

from planner.search import labelling
from planner.search.graph import Graph
from planner.search.mdp.value_iteration import ValueIteration
from planner.support.vectors import NONE

HURRIED_WORK, HURRIED_SWEEPS = 6e6, 400.0


def optimistic_bounds(graph: Graph, tolerance: float) -> ValueIteration:
    """Lower bounds that hold for the whole problem, with choices that may lead to tips."""
    bounds, goal = ValueIteration(graph), graph.request.criterion.goal
    labelling.refute(graph)
    by_labels = graph.dead_end_value < inf
    if by_labels:
        labelling.prove_cyclic(graph)
        routes = labelling.sure_routes(graph, True)
    for node in range(graph.node_count):
        if graph.dead[node]:
            continue
        if not graph.is_expanded(node):
            _fix(bounds, node, goal if by_labels else graph.estimate(node), NONE)
        elif by_labels and graph.solved[node]:
            _fix(bounds, node, goal, graph.choice[node])
        elif by_labels and routes.via[node] != NONE:
            _fix(bounds, node, goal, routes.action_at(node))
        else:
            _allow_usable(bounds, node)
    bounds.solve(tolerance)
    return bounds


def pessimistic_bounds(graph: Graph, tolerance: float, hurried: bool = False) -> ValueIteration:
    """Choices that are a plan, and upper bounds that hold for it. Tips are avoided or given up."""
    bounds, goal = ValueIteration(graph), graph.request.criterion.goal
    bounds.hurried, by_labels = hurried, graph.dead_end_value < inf
    if hurried:
        bounds.most_work = HURRIED_WORK + HURRIED_SWEEPS * graph.edge_count
    labelling.prove_cyclic(graph)
    for node in range(graph.node_count):
        if graph.is_goal(node) or (by_labels and graph.solved[node]):
            _fix(bounds, node, goal, graph.choice[node])
        elif by_labels:
            _allow_usable(bounds, node)
        elif graph.solved[node]:
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                bounds.allowed[action] = graph.is_usable(action)
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    bounds.allowed[action] &= graph.solved[graph.target[edge]]
    bounds.solve(tolerance)
    return bounds


def _fix(bounds: ValueIteration, node: int, value: float, action: int) -> None:
    bounds.lower[node] = bounds.upper[node] = value
    bounds.choice[node] = action


def _allow_usable(bounds: ValueIteration, node: int) -> None:
    graph = bounds.graph
    for action in range(graph.first_action[node], graph.end_of_actions[node]):
        bounds.allowed[action] = graph.is_usable(action)
