"""`replan` for a factored task: a race for a first plan, and then a short spell of improving it."""

from collections.abc import Callable
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from planner.dynamics import Trust
from planner.factored.relaxation.exploration import Exploration
from planner.model.criteria import WORST_DEPTH
from planner.plan import Plan
from planner.portfolio.query import Query
from planner.portfolio.result import Result
from planner.portfolio.scheduler import WORK_PER_MICROSECOND, Member, Portfolio, geometric
from planner.replan import tuning
from planner.replan.improvement.effort import estimate_work
from planner.replan.improvement.tuning import FIRST_NODE_WORK, GAIN, WEAK_STATE_WORK
from planner.replan.prp import PrpPolicy
from planner.replan.replanner import Replanner
from planner.replan.space import SearchSpace
from planner.replan.techniques import Techniques
from planner.search import strategies
from planner.search.expansion import EDGE_WORK
from planner.search.graph_solver import GraphSolver, spending
from planner.search.solver import Heuristic, Progress, Solver
from planner.support.errors import UsageError
from planner.support.limits import share_of
from planner.support.process import no_collections
from planner.transforms.reductions import WithoutUselessActions

if TYPE_CHECKING:
    from planner.portfolio.listing import Listing
    from planner.replan.improvement.improver import Improver

NEAR_THE_BOUND = 1e-3  # the improver's values are no rougher than this
FIRST_SHARE = 0.1  # of the listing's budget, before LM-cut has its try at a proof
LISTED_PLAN = 4  # times the states of the search by LM-cut: a larger plan is not worth its rules
RESERVE = 0.2  # of the time that the first plan leaves, for writing the last one down


def replan(query: Query, techniques: Techniques | None = None, seed: int = 0) -> Result[Any, Any]:
    """A cheap plan, or a proof that there is none."""
    portfolio = Portfolio(query.aimed())
    replanning = Replanning(query, portfolio, techniques, seed)
    replanning.find_first_plan()
    replanning.improve()
    return portfolio.verdict(query.criterion)


class Replanning:
    """The stages of `replan`, for a portfolio that values plans by an objective."""

    def __init__(
        self,
        query: Query,
        portfolio: Portfolio,
        techniques: Techniques | None = None,
        seed: int = 0,
    ) -> None:
        self._query, self._portfolio, self._options = query, portfolio, (techniques, seed)
        self.is_priced = bool(query.criterion.objective) or query.is_priced()
        self.replanner: Replanner | None = None
        self.improver: Improver | None = None
        # LM-cut reads the ground task's costs and odds, and knows nothing of depth.
        needed = Trust.ODDS if query.criterion.retries else Trust.COSTS
        self._has_bounds = query.dynamics.trust >= needed and query.criterion is not WORST_DEPTH

    def work(self) -> float:
        """That of the search for a first plan, in the unit of `Graph.work`."""
        if (replanner := self.replanner) is None:
            return 0.0
        graph = replanner.space.exploration.graph
        state_work = WEAK_STATE_WORK + estimate_work(graph.node_count, graph.operator_count)
        work = state_work * replanner.states + FIRST_NODE_WORK * replanner.turns
        return WORK_PER_MICROSECOND * work

    def find_first_plan(self, *rivals: Member) -> None:
        with self._portfolio.stoppable():
            self._query.limits.check()
            self.replanner = self._query.for_any_plan().replanner(*self._options)
            if self.replanner is None:
                raise UsageError("replan needs a factored task, such as load_pddl gives")
            find_first_plan(self._portfolio, self.replanner, *rivals)

    def improve(self, listing: "Callable[[], Listing] | None" = None) -> None:
        """Solve a small task exactly, and improve the plan of any other within a fixed budget."""
        portfolio = self._portfolio
        if self.replanner is None or portfolio.best.plan is None or portfolio.limit:
            return
        if portfolio.is_settled():
            return
        with portfolio.stoppable(RESERVE):
            self.improver = self.replanner.improver()
            if self.improver is not None:
                self._improve(self.replanner.space, self.improver, listing)
            elif self.is_priced:
                portfolio.keep(self._valued(portfolio.best.plan()))
                if listing is not None:
                    listing().spend_the_budget()

    def _improve(
        self, space: SearchSpace, improver: "Improver", listing: "Callable[[], Listing] | None"
    ) -> None:
        portfolio, most_states = self._portfolio, improver.states_for_a_proof()
        exact = _Exact(self._query.for_any_plan(), space, improver.best.cost)
        floor = -inf if most_states is None else exact.advance(0).bound
        self._keep(improver.progress()._replace(bound=floor))
        if not (self.is_priced or most_states):
            listing = None
        if listing is not None and most_states:
            self._list(listing, improver, FIRST_SHARE if self.is_priced else 1.0)
        if most_states and not portfolio.is_settled():
            found = exact.advance(most_states)
            if found.plan is not None:
                found = improver.adopt(found.plan(), most_states)._replace(bound=found.bound)
            self._keep(found)
        if listing is not None and self.is_priced:
            self._list(listing, improver, 1.0)
        while not (improver.finished or portfolio.is_settled()):
            self._keep(improver.advance(inf))

    def _list(self, listed: "Callable[[], Listing]", improver: "Improver", share: float) -> None:
        """With no prices, the improver judges whether the listing's plan is worth its size."""
        if self._portfolio.is_settled():
            return
        listing, through = listed(), None
        if not self.is_priced:
            most_states = LISTED_PLAN * (improver.states_for_a_proof() or 0)
            through = _Adopted(listing, lambda plan: improver.adopt(plan, most_states), self._offer)
        depth = sum(1 for _ in improver.best.run_from(self._query.dynamics.initial))
        listing.spend_the_budget(depth, share, through)

    def _keep(self, found: Progress) -> None:
        self._portfolio.keep(self._offer(found if self._has_bounds else found._replace(bound=-inf)))

    def _offer(self, found: Progress) -> Progress:
        """The improver's value is only nominal. A proved one is found wherever it may matter."""
        if found.plan is None:
            return found
        bound = max(found.bound, self._portfolio.best.bound)
        if self.is_priced or found.value <= bound * (1 + NEAR_THE_BOUND):
            return self._valued(found.plan())._replace(bound=found.bound)
        return Progress(found.plan, bound=found.bound)

    def _valued(self, plan: Plan[bytes, Any]) -> Progress:
        """The value holds for the rules in a new order, which is taken if a claim rests on it."""
        valued = self._query.valued(plan)

        def made() -> Plan[Any, Any]:
            is_claimed = self._query.criterion.objective or self._portfolio.is_settled()
            return valued.plan() if valued.plan and is_claimed else plan

        return valued._replace(plan=made)


def find_first_plan(portfolio: Portfolio, replanner: Replanner, *others: Member) -> None:
    """Race the replanner with searches over explicit states, for when it generalises little.

    Greedy search keeps up with it, state for state. The PRP policy is far quicker for each state,
    and keeps up with its weak plans. So is blind search, which gets the time that FF would take.
    """
    query, space = portfolio.query.for_any_plan(), replanner.space
    techniques, retries, rivals = space.techniques, query.criterion.retries, []
    if techniques.prp and retries:
        pace = tuning.PRP_PACE
        quota = geometric(lambda: replanner.turns, tuning.FIRST_PRP_TURN, 2, lambda now: pace * now)
        rivals.append(Member(_Adopted(PrpPolicy(space), replanner.adopt), quota))
    # An adversary can make FF a poor guide, and then it only costs time.
    blind_pace = min(space.exploration.graph.operator_count / tuning.BLIND_STATE, tuning.MOST_PACE)
    if techniques.blind and not retries and blind_pace >= tuning.LEAST_PACE:
        rivals.append(_greedy_rival(query, replanner, blind_pace, informed=False))
    if techniques.explicit_states:
        rivals.append(_greedy_rival(query, replanner, 1, informed=True))
    adopted = [solver for solver, _ in rivals if isinstance(solver, _Adopted)]
    portfolio.run(replanner, *others, *rivals, until=lambda: any(x.has_plan for x in adopted))


def _greedy_rival(query: Query, replanner: Replanner, pace: float, informed: bool) -> Member:
    quota = geometric(
        lambda: replanner.states, tuning.FIRST_TURN, tuning.TURN_GROWTH, lambda now: pace * now
    )
    return Member(_Adopted(_Greedy(query, replanner.space, informed), replanner.adopt), quota)


class _Greedy(Solver):
    """Greedy search over explicit states. It is set up at its first turn, which seldom comes."""

    def __init__(self, query: Query, space: SearchSpace, informed: bool) -> None:
        self._query, self._space, self._informed = query, space, informed
        self._solver: GraphSolver | None = None

    def advance(self, work: float) -> Progress:
        solver = self._solver = self._solver or self._begin()
        room = tuning.MOST_BYTES / max(len(self._space.task.initial), 1)
        found = solver.advance(min(max(work, 1), room))
        if solver.finished or solver.graph.node_count > room:
            self.finished, self._solver = True, None
        return found

    def _begin(self) -> GraphSolver:
        space, heuristic = self._space, None
        if self._informed:
            # Plain FF: what has misled the search for weak plans must not mislead this one too.
            plain = Exploration(space.exploration.graph, [1.0] * len(space.ground.actions), True)
            heuristic = Heuristic(lambda state: plain.relaxed_plan_cost(state, space.goal), False)
        pruning = WithoutUselessActions(self._query.dynamics, space.useful)
        request = self._query.request(heuristic)._replace(dynamics=pruning.transformed)
        solver = GraphSolver(strategies.greedy(request), pruning)
        solver.graph.most_work = EDGE_WORK * tuning.MOST_EDGES
        return solver


class _Adopted(Solver):
    """Another solver, whose plan is turned into the replanner's rules."""

    def __init__(
        self,
        solver: Solver,
        adopt: Callable[[Plan[Any, Any]], Progress],
        offer: Callable[[Progress], Progress] = lambda found: found,
    ) -> None:
        self._solver, self._adopt, self._offer = solver, adopt, offer
        self.has_plan = False

    def advance(self, work: float) -> Progress:
        found = self._solver.advance(work)
        self.finished = self._solver.finished
        if found.plan is None:
            return found
        self.has_plan = True
        with no_collections():
            return self._offer(self._adopt(found.plan())._replace(bound=found.bound))


class _Exact(Solver):
    """LM-cut's bound, and then `astar` on a budget of states, for a plan cheaper than `in_hand`."""

    def __init__(self, query: Query, space: SearchSpace, in_hand: float) -> None:
        self._query, self._space, self._in_hand = query, space, in_hand

    @cached_property
    def _lmcut(self) -> Callable[[bytes], float]:
        from planner.factored.relaxation.heuristics import make_heuristic

        query = self._query
        return make_heuristic(self._space.ground, "lmcut", query.limits, query.criterion.retries)

    def advance(self, work: float) -> Progress:
        query, space, lmcut = self._query, self._space, self._lmcut
        floor = lmcut(space.task.initial)
        if self._in_hand <= floor * (1 + GAIN) or not work:
            return Progress(bound=floor)
        heuristic = Heuristic(lambda state: inf if space.is_known_dead(state) else lmcut(state))
        share = share_of(query.limits, work)
        found = self._search(query._replace(limits=share), heuristic)
        query.limits.check(share.expanded, share.generated)
        return Progress(found.plan, bound=max(floor, found.bound))

    def _search(self, query: Query, heuristic: Heuristic) -> Progress:
        from planner.search.mdp.solver import LAOSolver

        query = query.aimed()
        portfolio = Portfolio(query, Progress(value=self._in_hand * (1 - GAIN)))
        solver = (
            LAOSolver(query.request(heuristic), query.reduction(), query.tolerance / 2)
            if query.criterion.retries
            else GraphSolver(strategies.ao_star(query.request(heuristic)))
        )
        with spending(solver.graph):
            with portfolio.stoppable():
                portfolio.run(solver)
            portfolio.conclude(solver)
        return portfolio.best
