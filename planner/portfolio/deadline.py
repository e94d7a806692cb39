"""Best effort within a budget, where the states of the problem without it can be listed."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from planner.dynamics import Dynamics
from planner.plan import Plan
from planner.portfolio.listing import estimated_size
from planner.portfolio.query import Query
from planner.portfolio.result import Result
from planner.portfolio.scheduler import Portfolio
from planner.requirements.constrained import Constrained, exact_cost
from planner.search.graph import Graph
from planner.search.graph_solver import spending
from planner.search.mdp.deadline import Deadline
from planner.search.solver import UNSOLVABLE, Progress, Request
from planner.support.errors import GaveUp, LimitReached
from planner.support.limits import share_of
from planner.support.process import interrupting
from planner.transforms.ground_memory import Product
from planner.transforms.monitored import Monitored
from planner.transforms.products import product_of

MOST_EDGES = 5_000_000
FIRST_LOOK, OUT_OF_REACH = 20_000, 1e9  # states that are listed anyway, and that are estimated

Split = Callable[[Any], tuple[Any, Any]]  # a state of the product, as one without what was spent


def within_the_budget(problem: Constrained, query: Query) -> Result[Any, Any] | None:
    """The answer to a query about the product, or None if this method does not suit it."""
    product, whole = query.dynamics.problem, query.limits
    limits = share_of(whole, whole.max_states / 2, of_time=0.5)
    found = None
    with interrupting(whole), suppress(LimitReached):
        free, split = _without_budget(problem, product, query)
        graph = Graph(Request(Dynamics(free), query.criterion, limits))
        deadline = Deadline(graph, problem.rules.budget, exact_cost)
        with spending(graph):
            if (
                deadline.list_states(partial(_is_in_reach, deadline, problem))
                and deadline.lay_out()
            ):
                chance, most = deadline.solve()
                found = UNSOLVABLE
                if chance:
                    plan = _plan(query, deadline, split)
                    found = Progress(lambda: plan, -chance, -most, exact=chance == 1)
    whole.check(limits.expanded, limits.generated)
    if found is None:
        return None
    portfolio = Portfolio(query)
    portfolio.keep(found)
    return portfolio.verdict(query.criterion)


def _without_budget(problem: Constrained, product: Any, query: Query) -> tuple[Any, Split]:
    rules = problem.rules._replace(budget=None)
    if isinstance(product, Product):
        free: Any = product_of(Constrained(problem.original, rules), False, query.limits)[0]

        def split(state: bytes) -> tuple[bytes, Any]:
            facts = [x for x in product.true_facts(state) if x < free.ground.basic_count]
            *numbers, spent = product.numbers(state)
            return free.transitions.pack(facts, numbers), spent

        return free, split
    if rules.requirements or rules.faults is not None:
        return Monitored(problem.original, rules), lambda x: (x._replace(spent=0), x.spent)
    return problem.original, lambda x: (x.state, x.spent)


def _is_in_reach(deadline: Deadline, problem: Constrained, spent: float) -> bool:
    graph, layers = deadline.graph, deadline.layers
    if graph.node_count < FIRST_LOOK or not spent:
        return graph.edge_count < MOST_EDGES
    depth = len(layers) * float(problem.rules.budget or 0) / spent
    return graph.edge_count < MOST_EDGES and estimated_size(layers, depth) < OUT_OF_REACH


def _plan(query: Query, deadline: Deadline, split: Split) -> Plan[Any, Any]:
    product: Any = query.dynamics.problem
    free: Any = deadline.graph.problem

    def policy(state: Any) -> Any:
        has_failed = not isinstance(product, Product) and state.memory is None
        if has_failed or (chosen := deadline.action(*split(state))) is None:
            raise GaveUp
        if not isinstance(product, Product):
            return chosen
        origins, wanted = product.origins, free.origins[chosen.index]
        return next(x for x in product.actions(state) if origins[x.index] == wanted)

    guarantee, objective = query.criterion.guarantee, query.criterion.objective
    return Plan.from_policy(
        product, guarantee, policy, query.limits, objective=objective, dynamics=query.dynamics
    )
