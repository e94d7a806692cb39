"""Recipes that run one portfolio after another."""

import warnings
from math import inf
from typing import Any

import attrs

from planner.model.criteria import STRONG, WORST_DEPTH
from planner.plan import Plan
from planner.portfolio.query import Query
from planner.portfolio.result import Result, Status
from planner.portfolio.scheduler import Portfolio, Recipe
from planner.portfolio.single import OnGraph
from planner.search import strategies
from planner.search.solver import Progress
from planner.support.process import interrupting


def replan_listed(query: Query) -> Result[Any, Any]:
    """`replan` for beliefs that list their states."""
    from planner.sensing.weak.explicit import ExplicitWeakPlanner

    problem: Any = query.dynamics.problem
    heuristic = query.guidance()
    estimate = heuristic.estimate if heuristic else None
    return _replan_beliefs(query, ExplicitWeakPlanner(problem, estimate, query.limits))


def replan_symbolic(query: Query) -> Result[Any, Any]:
    """`replan` for beliefs that are decision diagrams. It has a heuristic of its own."""
    from planner.sensing.weak.symbolic import SymbolicWeakPlanner

    problem: Any = query.dynamics.problem
    with interrupting(query.limits):
        weak_planner = SymbolicWeakPlanner(problem, query.limits)
    return _replan_beliefs(query, weak_planner)


def _replan_beliefs(query: Query, weak_planner: Any) -> Result[Any, Any]:
    """The replanner's answer. If a strong plan is wanted and its own loops, `greedy` decides."""
    from planner.sensing.replanner import BeliefReplanner

    portfolio = Portfolio(query)
    with portfolio.stoppable():
        portfolio.run(BeliefReplanner(query.request(None), weak_planner))
    result = portfolio.result()
    if result.plan is not None and not query.criterion.retries and result.plan.depth == inf:
        return OnGraph(strategies.greedy)(query)
    return result


def strong_first(replan: Recipe, recipe: Recipe, query: Query) -> Result[Any, Any]:
    """For beliefs: the recipe's strong plan, which is strong-cyclic too; or else `replan`'s answer.

    A search over beliefs cannot judge a loop. Retrying need not bring the hoped-for percept, since
    the true state may be one that can never give it.
    """
    guarantee, strong = query.criterion.guarantee, recipe(query._replace(criterion=STRONG))
    if strong.status is not Status.UNSOLVABLE:
        plan = strong.plan and Plan(guarantee, strong.plan.policy)
        return attrs.evolve(strong, guarantee=guarantee, plan=plan)
    cyclic = replan(query)
    if cyclic.plan is not None:
        warnings.warn('no strong plan exists, so "replan" has found one with retries', stacklevel=5)
    return attrs.evolve(cyclic, graph=strong.graph)


def then_proving(quick: Recipe, exact: OnGraph, query: Query) -> Result[Any, Any]:
    """A quick strong plan, which is the answer if a limit stops the search for the best one."""
    first = quick(query._replace(criterion=STRONG, guide=None))
    if (plan := first.plan) is None or first.limit is not None:
        return attrs.evolve(first, objective=query.criterion.objective)
    value = plan.depth if query.criterion is WORST_DEPTH else plan.worst_cost
    return exact(query, Progress(lambda: plan, value))
