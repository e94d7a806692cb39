"""Of plans that cost the same, prefers one that takes its actions in a fixed order of priority.

A search breaks ties differently from state to state, so its plan may be far longer to write down.
"""

from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Any

from planner.plan import Plan
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import distances, unfold
from planner.portfolio.query import Query
from planner.search.solver import Progress
from planner.support.errors import GaveUp, LimitReached

SMALLEST, LARGEST = 30, 20_000  # steps or rules, of a plan that is worth the attempt
STATES_A_RULE, OWN_STATES_A_RULE = 2, 20  # that the new plan and the old are followed into
ROUNDING = 1e-12  # of a mean cost


def plainer(query: Query, plan: Plan[Any, Any], value: float) -> Plan[Any, Any]:
    """The plan that always takes the first applicable action, if it is no dearer than this one.

    Actions come in the task's order, but those that the plan uses before all others.
    """
    used = {each.action.index for each in plan.rules or plan.steps}
    if not max(SMALLEST, 2 * len(used)) <= len(plan) <= LARGEST:
        return plan

    def first(state: Any) -> Any:
        if not (actions := plan.problem.actions(state)):
            raise GaveUp
        return min(actions, key=lambda action: (action.index not in used, action.index))

    found = _listed(query, plan, first, STATES_A_RULE)
    if found.plan is None or found.value > value * (1 + ROUNDING):
        return plan
    # For rules, `value` is only a bound.
    own = _listed(query, plan, plan.policy.action, OWN_STATES_A_RULE)
    return found.plan() if found.value <= own.value * (1 + ROUNDING) < inf else plan


def _listed(
    query: Query, plan: Plan[Any, Any], policy: Callable[[Any], Any], share: int
) -> Progress:
    """The policy's steps and their value: inf if they are too many, or may not arrive."""
    with suppress(LimitReached):
        steps = unfold(plan.problem, policy, query.limits, share * len(plan))
        if inf not in distances(steps):
            return query.valued(Plan(plan.guarantee, StepTable(plan.problem, steps)))
    query.limits.check()
    return Progress(None, inf)
