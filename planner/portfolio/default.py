"""What runs if no strategy is named: a quick search for a plan, beside a listing of the states.

An objective adds its search for a proof to the end of the default's own run. So its first plan
comes as soon, and its last is no dearer.
"""

from contextlib import ExitStack, suppress
from math import inf
from typing import TYPE_CHECKING, Any

from planner.model.criteria import EXPECTED_COST, WORST_DEPTH
from planner.model.overrides import own_method
from planner.plan import Plan
from planner.plans.policies.steps import distances
from planner.portfolio.query import Query
from planner.portfolio.result import Result
from planner.portfolio.scheduler import LAST_MOMENTS, Portfolio
from planner.portfolio.single import OnGraph, expand_along
from planner.search import strategies
from planner.search.graph_solver import GraphSolver, spending
from planner.search.solver import Progress, Solver
from planner.support.errors import LimitReached
from planner.support.limits import last_moments, share_of

if TYPE_CHECKING:
    from planner.portfolio.listing import Listing
    from planner.portfolio.replanning import Replanning

RESERVE = 0.15  # of a time limit, for turning the listed states into a plan
FIRST_STATES, TURN_GROWTH = 300, 1.25  # of greedy search
BRIEF_PROOF = 5e7  # work for LAO*, where a problem has a bound of its own but no objective
# The neighbourhood of a plan grows by this factor, for as long as that saves this share.
NEARBY_GROWTH, NEARBY_GAIN = 3, 0.005
LEAST_NEARBY_EDGES, MOST_NEARBY_EDGES = 1000, 1_000_000


def default(query: Query, by_replan: bool) -> Result[Any, Any]:
    """A sure plan: the cheapest if the states can be listed, and otherwise a cheap one."""
    with ExitStack() as graphs:
        run = _Run(query, graphs)
        if by_replan:
            run.replan()
        else:
            run.search_greedily()
        if not query.criterion.objective or run.is_over():
            return run.result()
        if query.criterion == EXPECTED_COST:
            return run.prove_least_mean_cost()
    search = strategies.shallowest_plan if query.criterion is WORST_DEPTH else strategies.ao_star
    return OnGraph(search)(query, run.portfolio.best)


class _Run:
    """The stages of one run. `query` is what was asked; the portfolio's always has an objective."""

    def __init__(self, query: Query, graphs: ExitStack) -> None:
        self._query, self._graphs = query, graphs
        self.portfolio = Portfolio(query.aimed(), anytime=query.criterion == EXPECTED_COST)
        self._listing: Listing | None = None
        self._replanning: Replanning | None = None

    def is_over(self) -> bool:
        portfolio, is_whole = self.portfolio, self._listing is not None and self._listing.is_whole
        return is_whole or portfolio.limit is not None or portfolio.is_settled()

    def _listed(self, is_priced: bool = True) -> "Listing":
        if self._listing is None:
            from planner.portfolio.listing import Listing

            self._listing = self._graphs.enter_context(Listing(self.portfolio, is_priced))
        return self._listing

    def replan(self) -> None:
        """For a task. Where it has no prices, the states are listed only if it is small."""
        from planner.portfolio.replanning import Replanning

        self._replanning = replanning = Replanning(self._query, self.portfolio)
        if not replanning.is_priced:
            replanning.find_first_plan()
            replanning.improve(lambda: self._listed(is_priced=False))
            return
        with self.portfolio.stoppable():
            self._listed().take_a_head_start()
        if not self.is_over():
            replanning.find_first_plan(self._listed().beside(replanning.work))
            replanning.improve(self._listed)
        if not self.is_over():
            with self.portfolio.stoppable(RESERVE):
                if self._avoid_long_shots():
                    self._search_nearby()

    def search_greedily(self) -> None:
        """For any other problem."""
        query, portfolio, listing = self._query, self.portfolio, self._listed()
        has_bound = own_method(query.dynamics.problem, "expected_heuristic") is not None
        with portfolio.stoppable():
            greedy = _Greedy(query)
            graph = greedy.graph
            with spending(graph):
                if not (graph.request.heuristic or has_bound):  # blind, it would pass over nothing
                    listing.take_a_head_start()
                portfolio.run(
                    greedy, listing.beside(lambda: graph.work, not graph.request.heuristic)
                )
        if self.is_over() or greedy.plan is None:
            return
        with portfolio.stoppable():
            portfolio.keep(query.valued(greedy.plan))
        if query.criterion.retries and has_bound:
            if query.criterion.objective:
                return
            from planner.portfolio.odds import lowering_the_cost

            with lowering_the_cost(portfolio, listing=listing, most_work=BRIEF_PROOF):
                pass
        if not self.is_over():
            with portfolio.stoppable(RESERVE):
                self._avoid_long_shots()
                self._search_nearby()
                listing.spend_the_budget(distances(greedy.plan.steps)[0])
            portfolio.conclude(listing)

    def _avoid_long_shots(self) -> bool:
        from planner.portfolio.long_shots import avoid_long_shots

        return avoid_long_shots(self.portfolio)

    def _search_nearby(self) -> None:
        """The best plan among the states near the one in hand, in an ever wider neighbourhood."""
        from planner.search.exact import ExactSolver

        portfolio, query = self.portfolio, self.portfolio.query
        limits = share_of(query.limits, query.limits.max_states)
        solver = ExactSolver(query._replace(limits=limits).request())
        graph, before = solver.graph, inf
        with spending(graph), suppress(LimitReached):  # the whole's is met again at the next check
            graph.start()
            while (best := portfolio.best).plan and best.value < before * (1 - NEARBY_GAIN):
                expand_along(graph, best.plan())
                edges = max(NEARBY_GROWTH * graph.edge_count, LEAST_NEARBY_EDGES)
                if edges > MOST_NEARBY_EDGES:
                    break
                graph.expand_breadth_first(edges)
                portfolio.keep_made(solver.conclude(limits))
                before = best.value
        query.limits.check(limits.expanded)

    def prove_least_mean_cost(self) -> Result[Any, Any]:
        from planner.portfolio.odds import lowering_the_cost, result_with_odds

        listing = self._listed()
        listing.is_endless = True
        with lowering_the_cost(self.portfolio, self._replanning, listing) as lao:
            return result_with_odds(self.portfolio, listing.exact if listing.is_whole else lao)

    def result(self) -> Result[Any, Any]:
        query, portfolio, listing = self._query, self.portfolio, self._listing
        if listing is not None and portfolio.limit is not None and query.criterion.objective:
            portfolio.conclude(listing)
        shown = listing.exact.graph if listing is not None and listing.is_whole else None
        if not query.criterion.objective and portfolio.best.plan is not None:
            plan = self._without_objective(self._plainest(portfolio.best.plan()))
            portfolio.best = portfolio.best._replace(plan=lambda: plan)
            shown = None if self._replanning else shown
        return portfolio.verdict(query.criterion, shown)

    def _plainest(self, plan: Plan[Any, Any]) -> Plan[Any, Any]:
        """The best plan; or, for a task with prices, one as cheap that is simpler to read."""
        portfolio, replanning = self.portfolio, self._replanning
        if (
            not (replanning and replanning.is_priced)
            or portfolio.limit
            or portfolio.best.value == inf
        ):
            return plan
        from planner.portfolio.routine import plainer

        with suppress(LimitReached):
            return plainer(portfolio.query, plan, portfolio.best.value)
        return plan

    def _without_objective(self, plan: Plan[Any, Any]) -> Plan[Any, Any]:
        """The plan as the default gives it. A task's has rules, wherever the listing found it."""
        portfolio = self.portfolio
        plan.policy.aiming(plan.guarantee, None)
        if self._replanning and plan.rules is None and portfolio.best.value < inf:
            from planner.replan.generalisation import as_rules

            if not plan.steps:
                return Plan.from_rules(plan.problem, plan.guarantee, ())
            limits = last_moments(self._query.limits, LAST_MOMENTS)
            with portfolio.stoppable(limits=limits):
                return as_rules(plan, portfolio.query.criterion, limits)
        return plan


class _Greedy(Solver):
    """Greedy search for any sure plan, in turns that grow."""

    def __init__(self, query: Query) -> None:
        any_plan = query.for_any_plan()
        by_odds = query.criterion == EXPECTED_COST
        heuristic = query.guidance_by_odds() if by_odds else any_plan.guidance()
        self._solver = GraphSolver(strategies.greedy(any_plan.request(heuristic)))
        self.graph = self._solver.graph
        self.plan: Plan[Any, Any] | None = None

    def advance(self, work: float) -> Progress:
        found = self._solver.advance(FIRST_STATES + TURN_GROWTH * self.graph.node_count)
        self.finished, self.plan = self._solver.finished, found.plan and found.plan()
        return found
