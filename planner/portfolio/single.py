"""Portfolios of one search on the explored graph, and a graph to show where there was none."""

from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

import attrs

from planner.model.criteria import STRONG_CYCLIC, WORST_COST, Criterion
from planner.plan import Plan
from planner.portfolio.query import Query
from planner.portfolio.result import Result
from planner.portfolio.scheduler import LAST_MOMENTS, Portfolio
from planner.search import strategies
from planner.search.graph import Graph
from planner.search.graph_solver import GraphSolver, Search, explored, spending
from planner.search.solver import NOTHING_NEW, Heuristic, Progress, Request
from planner.support.errors import GoalReached, LimitReached, StateNotCovered
from planner.support.limits import Limits

MOST_SHOWN = 10_000  # states of a graph that is made only to be looked at
TRIAL_WORK = 3e6  # what a heuristic that nobody chose may cost before it is judged
MOST_EXPANDED = 0.7  # of the states that it has valued, if it is to pay


class OnGraph:
    """The recipe that runs one search. Its plans meet the criterion `proves`, if that is given."""

    def __init__(
        self, search: Callable[[Request], Search], proves: Criterion | None = None
    ) -> None:
        self._search, self._proves = search, proves

    def __call__(self, query: Query, known: Progress = NOTHING_NEW) -> Result[Any, Any]:
        if self._proves is not None:
            query = query._replace(criterion=self._proves)
        heuristic = query.guidance("lmcut" if query.criterion is WORST_COST else "ff")
        if heuristic and query.guide is None and self._search is strategies.ao_star:
            heuristic = _while_it_pays(heuristic, query.limits)
        portfolio = Portfolio(query, known)
        solver = GraphSolver(self._search(query.request(heuristic)))
        with spending(solver.graph):
            with portfolio.stoppable():
                portfolio.run(solver)
            result = portfolio.result()
            if query.limits.keep_graph:
                return attrs.evolve(result, graph=explored(solver.graph, result.plan))
            return result


def _while_it_pays(heuristic: Heuristic, limits: Limits) -> Heuristic:
    """The heuristic, but 0 for as long as it fails to keep states from being expanded.

    That is admissible too. If the frontier then widens, the heuristic is asked again.
    """
    if not heuristic.cost_of_one_call:  # a user's own
        return heuristic
    estimate, trial = heuristic.estimate, TRIAL_WORK / heuristic.cost_of_one_call
    expanded, generated = limits.expanded, limits.generated

    def thrifty(state: Any) -> float:
        seen = limits.generated - generated
        is_idle = seen > trial and limits.expanded - expanded > MOST_EXPANDED * seen
        return 0.0 if is_idle else estimate(state)

    return heuristic._replace(estimate=thrifty)


def graph_around(
    query: Query, plan: Plan[Any, Any] | None, was_expanded: Callable[[Any], bool] | None = None
) -> Any:
    """A graph for a solver that did not work on the problem's own states.

    It expands the states of the plan, and those that `was_expanded` names. With no plan to follow,
    it has the states nearest to the start.
    """
    seconds = max(query.limits.deadline - monotonic(), LAST_MOMENTS)
    limits = Limits(time_limit=seconds, max_states=MOST_SHOWN, keep_graph=True)
    graph = Graph(Request(query.dynamics, STRONG_CYCLIC, limits))
    with suppress(LimitReached):
        graph.start()
        followed = plan is not None and plan.policy.inner is None and expand_along(graph, plan)
        for node, state in enumerate(graph.states):
            if graph.is_tip(node) and (was_expanded(state) if was_expanded else not followed):
                graph.expand(node)
    return explored(graph, plan)


def expand_along(graph: Graph, plan: Plan[Any, Any]) -> bool:
    """Expand each state that the plan reaches. False if it cannot be asked about the first."""
    nodes, seen = [graph.root], {graph.root}
    for node in nodes:
        with suppress(StateNotCovered, GoalReached):
            planned = plan.policy.action(graph.states[node])
            if graph.is_tip(node):
                graph.expand(node)
            for action in graph.actions(node):
                if graph.problem_actions[action] == planned:
                    nodes += [each for each in graph.outcomes(action) if each not in seen]
                    seen.update(graph.outcomes(action))
    return len(nodes) > 1
