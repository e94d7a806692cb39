"""A fair plan may count on a rare outcome again and again. Here it is made anew without that.

Actions are told apart by their odds alone, so that one long shot stands for all of its kind.
"""

from collections.abc import Iterator, Set
from math import inf
from typing import Any

import attrs

from planner.dynamics import Dynamics, Trust
from planner.plan import Plan
from planner.plans.policies.steps import GOAL
from planner.portfolio.query import Query
from planner.portfolio.scheduler import Portfolio
from planner.search import strategies
from planner.search.graph_solver import GraphSolver, spending
from planner.search.solver import Heuristic
from planner.support.graphs import distances_to
from planner.support.limits import share_of

RARE = 0.05  # a chance of getting nearer to the goal
FAR_ABOVE = 1.5  # of a plan's cost over the bound, for another attempt to be worth its time
MOST_ATTEMPTS, MOST_STATES = 3, 200_000

Odds = tuple[float, ...]  # of an action's outcomes, in rising order


def avoid_long_shots(portfolio: Portfolio) -> bool:
    """Offer plans without the long shots of the best one. True if one of them was cheaper."""
    query, best, avoided = portfolio.query, portfolio.best, set[Odds]()
    if not query.criterion.retries or best.plan is None or best.value <= FAR_ABOVE * best.bound:
        return False
    plan: Plan[Any, Any] | None = best.plan()
    for _ in range(MOST_ATTEMPTS):
        if plan is None or not (more := _long_shots(plan, query.dynamics) - avoided):
            break
        avoided |= more
        limits = share_of(query.limits, min(MOST_STATES, query.limits.max_states))
        if (plan := _plan_without(avoided, query._replace(limits=limits))) is not None:
            portfolio.keep(query.valued(plan))
        query.limits.check(limits.expanded)
    return portfolio.best.value < best.value


def _plan_without(avoided: Set[Odds], query: Query) -> Plan[Any, Any] | None:
    """Greedy search's plan, with no action of these odds. If it finds none, that proves nothing."""
    dynamics, portfolio = query.dynamics, Portfolio(query)

    def actions(state: Any) -> list[Any]:
        return [
            action
            for action in dynamics.actions(state)
            if _odds([chance for _, chance, _ in dynamics.odds(state, action)]) not in avoided
        ]

    with portfolio.stoppable():
        request = query.for_any_plan().request(_guidance(avoided, query))
        fewer = dynamics.changed(actions=actions, successors=None)
        solver = GraphSolver(strategies.greedy(request._replace(dynamics=fewer)))
        with spending(solver.graph):
            portfolio.run(solver)
    return portfolio.best.plan and portfolio.best.plan()


def _guidance(avoided: Set[Odds], query: Query) -> Heuristic | None:
    """For a task, an estimate that does not count on the long shots either."""
    if (task := query.dynamics.task) is None or query.dynamics.trust < Trust.ODDS:
        return query.guidance_by_odds()
    from planner.factored.relaxation.heuristics import make_heuristic

    kept = [a for a in task.ground.actions if _odds([x.chance for x in a.outcomes]) not in avoided]
    actions = tuple([attrs.evolve(action, index=place) for place, action in enumerate(kept)])
    ground = attrs.evolve(task.ground, actions=actions)
    return Heuristic(make_heuristic(ground, "ff", query.limits, on_average=True), False)


def _odds(chances: list[float]) -> Odds:
    return tuple(sorted(chances))


def _long_shots(plan: Plan[Any, Any], dynamics: Dynamics) -> set[Odds]:
    ways = list(_ways(plan, dynamics))
    if all(chance >= RARE for own in ways for _, chance in own):
        return set()
    far = distances_to([GOAL], [(place, to) for place, own in enumerate(ways) for to, _ in own])
    return {
        _odds([chance for _, chance in own])
        for place, own in enumerate(ways)
        if sum([chance for to, chance in own if far.get(to, inf) < far.get(place, inf)]) < RARE
    }


def _ways(plan: Plan[Any, Any], dynamics: Dynamics) -> Iterator[list[tuple[int, float]]]:
    """For each rule or step, the target and the chance of each outcome."""
    for rule in plan.rules or ():
        chances = [outcome.chance for outcome in rule.action.outcomes]
        yield list(zip(rule.targets or (), chances, strict=False))
    for state, action, branches in plan.steps:
        targets = {branch.outcome: branch.target for branch in branches}
        yield [(targets[to], chance) for to, chance, _ in dynamics.odds(state, action)]
