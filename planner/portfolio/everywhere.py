"""The best action in every state that can be reached and has a plan, from the exact solver."""

from math import inf
from typing import Any

from planner.plan import Plan
from planner.plans.policies.choices import Choices
from planner.plans.policies.steps import GIVE_UP
from planner.portfolio.query import Query
from planner.portfolio.result import Result
from planner.portfolio.scheduler import Portfolio
from planner.search.exact import ExactSolver
from planner.support.vectors import NONE


def best_everywhere(query: Query) -> Result[Any, Any]:
    """A query with no objective gets that by which its plans are compared."""
    asked, portfolio = query.criterion, Portfolio(aimed := query.aimed())
    solver = ExactSolver(aimed.request(), None, query.tolerance)
    found, graph = solver.advance(inf), solver.graph
    if found.plan is not None:
        choices = {}
        for node, state in enumerate(graph.states):
            if (action := solver.choice[node]) != NONE:
                choices[state] = graph.problem_actions[action]
            elif asked.dead_end < inf and not graph.is_goal(node):
                choices[state] = GIVE_UP
        policy = Choices(graph.problem, choices, everywhere=True)
        policy.aiming(asked.guarantee, asked.objective if graph.average else None)
        found = found._replace(plan=lambda: Plan(asked.guarantee, policy))
    portfolio.keep(found)
    return portfolio.verdict(asked, graph)
