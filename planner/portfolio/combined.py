"""Recipes that run one portfolio after another."""

import warnings
from contextlib import suppress
from math import inf
from typing import Any

import attrs

from planner.dynamics import Kind
from planner.model.criteria import STRONG, WORST_COST
from planner.plan import Plan
from planner.portfolio.query import Query
from planner.portfolio.result import Result, Status
from planner.portfolio.scheduler import Portfolio, Recipe
from planner.portfolio.single import OnGraph
from planner.search import strategies
from planner.search.solver import NOTHING_NEW, Progress
from planner.support.errors import LimitReached
from planner.support.limits import share_of
from planner.support.process import interrupting

# The budget of a proof over beliefs, in steps from a true state or from a node of a diagram.
STEPS = {Kind.BELIEFS: 20_000, Kind.HIDDEN_TASK: 10_000}
PRICED_STEPS = {Kind.BELIEFS: 200_000, Kind.HIDDEN_TASK: 1_000_000}
STEPS_FOR_A_FIRST_PLAN = 10  # times as many, since they need not be made twice
FIRST_BELIEFS = 100  # that `replan` may expand before the true states are listed
TRUE_STATES, TRUE_STATES_WITH_A_PLAN = 300_000, 30_000
BELIEF_NODES = 30  # a step takes as long as this many nodes, however small its diagram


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


def by_true_states(replan: Recipe, otherwise: Recipe, query: Query) -> Result[Any, Any]:
    """For a `Model` or rules with hidden facts: the cheapest strong plan, if the states are few.

    `replan` comes first, and its plan leaves less room for the listing. Its turn is short if there
    are numbers or a budget, which it does not see run out.
    """
    problem: Any = query.dynamics.problem
    if (problem.ground.vocabulary is None and problem.ruled is None) or query.limits._recorder:
        return otherwise(query)
    from planner.sensing.listed import ListedSolver

    turn = FIRST_BELIEFS if problem.has_resources else inf
    limits = share_of(query.limits, min(turn, query.limits.max_states))
    try:
        first: Result[Any, Any] | None = _counting(replan(query._replace(limits=limits)), query)
    except LimitReached:
        first = None
    if first and (first.status is Status.UNSOLVABLE or (first.plan and first.plan.depth == inf)):
        return first
    if first and first.limit and turn == inf:
        return first
    portfolio = Portfolio(
        query._replace(limits=share_of(query.limits, query.limits.max_states, 0.7))
    )
    most = TRUE_STATES_WITH_A_PLAN if first and first.plan else TRUE_STATES
    with portfolio.stoppable():
        portfolio.run(ListedSolver(portfolio.query.request(None), most))
    if portfolio.has_plan() or portfolio.best.unsolvable:
        return _counting(portfolio.result(), query)
    return first if first and first.plan else replan(query)


def cheapest_first(replan: Recipe, query: Query) -> Result[Any, Any]:
    """For beliefs: the strong plan of least cost if a budget is enough, or else `replan`'s."""
    cheapest = _cheapest_within_a_budget(query, NOTHING_NEW)
    return _counting(cheapest, query, replan if cheapest.status is Status.LIMIT else None)


def then_cheapest(replan: Recipe, query: Query) -> Result[Any, Any]:
    """For beliefs: `replan`'s answer, unless a budget is enough to beat its worst run.

    A plan with retries stays, since no strong plan need be as cheap on average.
    """
    first = replan(query)
    if first.plan is None or first.limit is not None or first.plan.worst_cost == inf:
        return first
    cheapest = _cheapest_within_a_budget(query, query._replace(criterion=STRONG).valued(first.plan))
    if (plan := cheapest.plan) is None or (plan is first.plan and not cheapest.optimal):
        return _counting(attrs.evolve(first, stats=cheapest.stats), query)
    plan = Plan(first.guarantee, plan.policy)
    # The budget is no limit of the user's.
    cheapest = attrs.evolve(cheapest, guarantee=first.guarantee, plan=plan, limit=None)
    return _counting(cheapest, query)


def _cheapest_within_a_budget(query: Query, known: Progress) -> Result[Any, Any]:
    """AO*, with half of a time limit, and counters of its own."""
    dynamics, limits = query.dynamics, share_of(query.limits, query.limits.max_states, 0.5)
    left = (PRICED_STEPS if query.is_priced() else STEPS)[dynamics.kind]
    if not known.plan:
        left, limits._recorder = left * STEPS_FOR_A_FIRST_PLAN, query.limits._recorder

    name = "successors" if dynamics.successors else "actions"
    expand, is_listed = getattr(dynamics, name), dynamics.kind is Kind.BELIEFS

    estimate = 0 if is_listed else BELIEF_NODES + len(dynamics.problem.ground.actions)  # type: ignore[attr-defined]

    def counted(belief: Any) -> Any:
        nonlocal left
        found = list(expand(belief))
        left -= len(found) * (len(belief) if is_listed else estimate + belief.bdd.node_count())
        if left < 0:
            raise LimitReached("states")
        return found

    metered = query._replace(dynamics=dynamics.changed(**{name: counted}), limits=limits)
    return OnGraph(strategies.ao_star, WORST_COST)(metered, known)


def _counting(
    apart: Result[Any, Any], query: Query, then: Recipe | None = None
) -> Result[Any, Any]:
    """A result that had counters of its own, or the one that `then` gives, with all the work."""
    with suppress(LimitReached):  # a search that follows meets it again
        query.limits.check(apart.stats.expanded)
    result, stats = then(query) if then else apart, query.limits.stats()
    generated = max(stats.generated, apart.stats.generated)
    return attrs.evolve(result, stats=attrs.evolve(stats, generated=generated))


def then_proving(quick: Recipe, exact: OnGraph, query: Query) -> Result[Any, Any]:
    """A quick strong plan, which is the answer if a limit stops the search for the best one."""
    first = quick(query._replace(criterion=STRONG, guide=None))
    if (plan := first.plan) is None or first.limit is not None:
        return attrs.evolve(first, objective=query.criterion.objective, optimal=False)
    return exact(query, query.valued(plan))
