"""Takes back a claim to the least cost, if a step that no search has seen may cost less than 0."""

from typing import Any

import attrs

from planner.factored.ground import GroundTask
from planner.factored.intervals import may_gain
from planner.model.criteria import STRONG_CYCLIC
from planner.portfolio.query import Query
from planner.portfolio.result import Result
from planner.search.graph import Graph
from planner.search.graph_solver import spending
from planner.search.solver import Request
from planner.support.errors import LimitReached
from planner.support.limits import share_of

LEAST_LISTED = 200_000  # states
DOUBT = "a cost that reads the state may be negative in states that were not listed"


def without_doubtful_claims(
    result: Result[Any, Any], query: Query, task: GroundTask
) -> Result[Any, Any]:
    """The result, as far as it holds. Meeting a negative cost raises `ModelError`."""
    if not (result.optimal or result.bounds):
        return result
    if not may_gain(task) or _lists_whole(query, max(LEAST_LISTED, 2 * result.stats.generated)):
        return result
    objective = query.criterion.objective
    return attrs.evolve(result, optimal=False, bounds=None, objective=objective, overestimate=DOUBT)


def _lists_whole(query: Query, most_states: int) -> bool:
    limits = share_of(query.limits, min(most_states, query.limits.max_states))
    graph = Graph(Request(query.dynamics, STRONG_CYCLIC, limits))
    try:
        with spending(graph):
            graph.start()
            graph.expand_breadth_first()
    except LimitReached:
        return False
    return True
