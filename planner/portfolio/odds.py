"""The least expected cost and the greatest chance: LAO*, beside quicker searches for some plan."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from math import inf
from typing import TYPE_CHECKING, Any

import attrs

from planner.model.criteria import EXPECTED_COST, STRONG_CYCLIC
from planner.plan import Plan
from planner.plans.policies.steps import distances
from planner.portfolio.listing import Listing
from planner.portfolio.query import Query, recast
from planner.portfolio.result import Result
from planner.portfolio.scheduler import WORK_PER_MICROSECOND, Member, Portfolio, geometric, once
from planner.portfolio.single import graph_around
from planner.search import strategies
from planner.search.graph_solver import GraphSolver, spending
from planner.search.mdp.second_aim import SMALL_GRAPH
from planner.search.mdp.solver import LAOSolver, OddsSolver, RouteSolver
from planner.search.solver import NOTHING_NEW, UNSOLVABLE, Heuristic, Progress, Solver
from planner.support.errors import LimitReached
from planner.support.limits import charged_to, share_of
from planner.transforms.transformation import Transformation

if TYPE_CHECKING:
    from planner.factored.pruning import Pruning
    from planner.portfolio.replanning import Replanning
    from planner.replan.improvement.improver import Improver
    from planner.replan.replanner import Replanner

    _Pruner = Callable[[], Pruning | None]

# Work is counted in readings of an edge; a second is some 1e8.
FIRST_TURN = 1e7  # small problems are solved before any other search starts
TURN_GROWTH = 3
DEAR_ESTIMATE = 50_000  # with one dearer than this, a single round of LAO* may outlast the limit
WORK_PER_STATE = 5000  # what a state of the search for a sure plan counts as
FIRST_STATES = 20_000  # and how many it may always take
PATIENCE = 1e7  # for improving a plan, beyond twice the work that its gains took
IDLE_ROUNDS = 3  # and rounds without a gain, where LAO* may never hand the turn back
IMPROVING_SHARE = 1 / 6  # after that, of the work of LAO*
WIDE_GAP = 1.5  # of the plan's cost over the bound: a proof is far off, and the shares are equal
CHEAPENING_WORK = 3e7  # for the second aim of a best-effort plan
UNPRUNED_WORK = 3e7  # for its first aim, before the search starts anew with fewer actions
RESERVE = 0.15  # of a time limit, for turning the graph into a plan


def least_expected_cost(
    query: Query, breadth_first: bool = False, plan_first: bool = False
) -> Result[Any, Any]:
    """The sure plan of least mean cost. With `plan_first`, LAO* waits until there is some plan."""
    portfolio = Portfolio(query, anytime=True)
    with lowering_the_cost(portfolio, breadth_first=breadth_first, plan_first=plan_first) as lao:
        return result_with_odds(portfolio, lao)


def greatest_chance(
    query: Query, breadth_first: bool = False, plan_first: bool = False, lists: bool = False
) -> Result[Any, Any]:
    """The plan that is likeliest to arrive, and among those a cheap one.

    If it `lists`, the exact solver runs beside LAO*.
    """
    portfolio, sure = Portfolio(query, anytime=True), _SureIfPossible(query)
    fewer = None
    with ExitStack() as graphs:
        listing = graphs.enter_context(Listing(portfolio)) if lists else None
        if listing is not None and query.dynamics.task is not None:
            with portfolio.stoppable():
                listing.take_a_head_start()
        if listing is not None and (listing.is_whole or portfolio.limit):
            solver: OddsSolver = listing.exact
        else:
            solver = lao = _lao(query, query.guidance_by_odds(), breadth_first)
            graphs.enter_context(spending(lao.graph))
            due = _once_large(lao, cache(query.pruning))
            _raise_the_chance(portfolio, lao, sure, listing, plan_first, due)
            is_solved = lao.finished or portfolio.is_settled() or (listing and listing.is_whole)
            if not (is_solved or portfolio.limit) and (fewer := due()):
                solver = _start_anew(portfolio, lao, sure, fewer, lists, graphs)
        if portfolio.limit is None and portfolio.has_plan():
            # The first aim is met, whatever stops the second.
            with portfolio.stoppable(), suppress(LimitReached):
                solver = _cheapen(portfolio, solver, sure, listing, breadth_first)
                if fewer and listing is not None and not listing.finished:
                    listing.finish_if_in_reach()  # it has all the actions
                    if listing.is_whole:
                        solver = _cheapen(portfolio, solver, sure, listing, breadth_first)
        return result_with_odds(portfolio, solver)


def _lao(query: Query, heuristic: Heuristic | None, breadth_first: bool) -> LAOSolver:
    return LAOSolver(query.request(heuristic), query.reduction(), query.tolerance, breadth_first)


def _once_large(lao: LAOSolver, pruning: "_Pruner") -> "_Pruner":
    """Pruning may lose the cheapest of the likeliest plans, so a quick proof does without it."""
    graph = lao.graph
    return lambda: (
        pruning() if lao.work() > UNPRUNED_WORK and graph.edge_count > SMALL_GRAPH else None
    )


def _start_anew(
    portfolio: Portfolio,
    earlier: LAOSolver,
    sure: "_SurePlan",
    pruning: "Pruning",
    lists: bool,
    graphs: ExitStack,
) -> OddsSolver:
    """Raise the chance with fewer actions, and give the solver whose graph has the plan."""
    from planner.transforms.reductions import Pruned

    query, listing = portfolio.query, None
    reduced = Pruned(earlier.transformation, pruning)
    lao = LAOSolver(earlier.graph.request, reduced, query.tolerance, earlier.breadth_first)
    graphs.enter_context(spending(lao.graph))
    if lists:
        unreduced = Pruned(Transformation(query.dynamics), pruning)
        listing = graphs.enter_context(Listing(portfolio, smaller=unreduced))
        if portfolio.best.plan is not None and (steps := portfolio.best.plan().steps):
            listing.depth = distances(steps)[0]
    _raise_the_chance(portfolio, lao, sure, listing)
    return listing.exact if listing is not None and listing.is_whole else lao


def _raise_the_chance(
    portfolio: Portfolio,
    lao: LAOSolver,
    sure: "_SurePlan",
    listing: Listing | None,
    plan_first: bool = False,
    until: Callable[[], Any] = bool,
) -> None:
    heuristic = lao.graph.request.heuristic
    plan_first = plan_first or _is_dear(heuristic)

    def may_be_sure() -> bool:
        return not sure.finished and portfolio.best.bound <= portfolio.query.criterion.goal

    def is_sure_due() -> bool:
        return may_be_sure() and (plan_first or lao.work() >= FIRST_TURN)

    *members, (_, sure_turn) = _beside(lao, sure, plan_first)
    members.append(Member(sure, lambda: sure_turn() if may_be_sure() else None))
    if heuristic is not None:
        turn = geometric(lao.work, FIRST_TURN, TURN_GROWTH, lambda work: work / 2)
        members.append(Member(RouteSolver(lao.graph), turn))
    if listing is not None:
        listing.is_endless = True
        members = [listing.ahead(is_sure_due), *members, listing.beside(lao.work, not heuristic)]
    _run(portfolio, lao, members, listing, until)


def _run(
    portfolio: Portfolio,
    lao: LAOSolver,
    members: list[Member],
    listing: Listing | None,
    until: Callable[[], Any] = bool,
) -> None:
    """Give turns until the best plan is proved, or make what can be made of the work at a limit."""
    with portfolio.stoppable(RESERVE):
        portfolio.run(lao, *members, until=lambda: (listing and listing.is_whole) or until())
    portfolio.conclude(lao)
    if listing is not None and portfolio.limit is not None:
        portfolio.conclude(listing)


@contextmanager
def lowering_the_cost(
    portfolio: Portfolio,
    earlier: "Replanning | _SurePlan | None" = None,
    listing: Listing | None = None,
    breadth_first: bool = False,
    plan_first: bool = False,
    most_work: float = inf,
) -> Iterator[LAOSolver]:
    """Run the portfolio for expected cost. Within the block, LAO* still has its graph.

    It goes on from what an `earlier` replanner has learned, and from the plan in hand.
    """
    query = portfolio.query
    sure = _SurePlan(query, earlier)
    sure.finished = portfolio.has_plan()
    heuristic = query.bound_on_the_mean()
    if heuristic is not None and query.dynamics.task is not None:
        heuristic = sure.pruning(heuristic)
    lao = _lao(query, heuristic, breadth_first)
    improving = _Improving(portfolio, sure, lao, leads=_is_dear(heuristic))
    members = _beside(lao, sure, plan_first or _is_dear(heuristic))
    members.insert(-1, Member(improving, improving.quota))

    def work() -> float:
        return lao.work() + improving.work

    if listing is not None:
        members.insert(-2, listing.beside(work, heuristic is None))
    with spending(lao.graph):
        _run(portfolio, lao, members, listing, lambda: work() >= most_work)
        yield lao


def _beside(lao: LAOSolver, sure: "_SurePlan", plan_first: bool) -> list[Member]:
    """LAO*'s start, and the turns of the search for a sure plan, which grow with LAO*'s work."""

    def states(work: float) -> float:
        return max(int(work / WORK_PER_STATE), FIRST_STATES)

    turns = Member(sure, geometric(lao.work, FIRST_TURN, TURN_GROWTH, states))
    first = [Member(sure, once(FIRST_STATES))] if plan_first else []
    return [*first, Member(lao, once()), turns]


def _is_dear(heuristic: Heuristic | None) -> bool:
    return heuristic is not None and heuristic.cost_of_one_call > DEAR_ESTIMATE


def _cheapen(
    portfolio: Portfolio,
    solver: OddsSolver,
    sure: "_SurePlan",
    listing: Listing | None,
    breadth_first: bool,
) -> OddsSolver:
    """The second aim of best effort, and the solver whose graph has the plan.

    For a sure plan that aim is the least expected cost.
    """
    query, best = portfolio.query, portfolio.best
    if query.dynamics.is_goal(query.dynamics.initial):
        return solver
    if listing is not None and best.exact:
        listing.finish_if_in_reach()
    is_whole = listing is not None and listing.is_whole
    if is_whole or not best.exact:
        solver = listing.exact if listing is not None and is_whole else solver
        found = solver.cheapest_as_likely(query.limits)
        if portfolio.is_close_to_the_bound(found.value):
            portfolio.keep_made(found)
        return solver
    cheap = Portfolio(query._replace(criterion=EXPECTED_COST))
    with lowering_the_cost(cheap, sure, None, breadth_first, most_work=CHEAPENING_WORK):
        if (plan := cheap.best.plan) is not None:
            portfolio.keep_made(best._replace(plan=lambda: recast(plan(), query.criterion)))
    return solver


def result_with_odds(portfolio: Portfolio, solver: OddsSolver) -> Result[Any, Any]:
    """The verdict, with the solver's graph: for a reduced task, the real states of that graph."""
    query, graph, transformation = portfolio.query, solver.graph, solver.transformation
    if transformation.transformed is transformation.original:
        return portfolio.verdict(query.criterion, graph)
    result = portfolio.verdict(query.criterion)
    if not query.limits.keep_graph:
        return result
    expanded = {state for node, state in enumerate(graph.states) if graph.is_expanded(node)}
    shown = graph_around(query, result.plan, lambda state: transformation.image(state) in expanded)
    return attrs.evolve(result, graph=shown)


class _SurePlan(Solver):
    """Any strong-cyclic plan, by `replan` or greedy search. Each turn starts afresh."""

    without_a_plan = UNSOLVABLE

    def __init__(self, query: Query, earlier: "Replanning | _SurePlan | None" = None) -> None:
        self._query = query
        # The latest, which knows dead ends, and what has worked on its plan.
        self.replanner: Replanner | None = earlier.replanner if earlier else None
        self.improver: Improver | None = earlier.improver if earlier else None

    def advance(self, work: float) -> Progress:
        limits, share = self._query.limits, share_of(self._query.limits, work)
        race = Portfolio(self._query._replace(criterion=STRONG_CYCLIC, limits=share))
        with race.stoppable():
            self._search(race)
        self.finished = race.limit is None
        found = self.without_a_plan if race.best.unsolvable else NOTHING_NEW
        if race.best.plan is not None:
            found = self.valued(race.best.plan())
        with suppress(LimitReached):  # the plan is kept, and the next check stops the search
            limits.check(share.expanded, share.generated)
        if race.limit not in (None, "states"):
            raise LimitReached(race.limit)
        return found

    def _search(self, race: Portfolio) -> None:
        query = race.query
        self.improver = None
        self.replanner = None if callable(query.guide) else query.replanner(by_odds=True)
        if self.replanner is not None:
            from planner.portfolio.replanning import find_first_plan

            find_first_plan(race, self.replanner)
        elif (heuristic := query.guidance_by_odds()) or query.dynamics.task is not None:
            solver = GraphSolver(strategies.greedy(query.request(heuristic)))
            with spending(solver.graph):
                race.run(solver)

    def valued(self, plan: Plan[Any, Any]) -> Progress:
        """A sure plan as one of the query's criterion, with a bound on its value."""
        return self._query.valued(plan)

    def pruning(self, heuristic: Heuristic) -> Heuristic:
        """The heuristic, which also knows the dead ends that `replan` learns."""
        bound = heuristic.estimate

        def estimate(state: bytes) -> float:
            dead = self.replanner is not None and self.replanner.space.is_known_dead(state)
            return inf if dead else bound(state)

        return heuristic._replace(estimate=estimate)


class _SureIfPossible(_SurePlan):
    """The same for best effort, where a sure plan is the best, and its absence proves nothing."""

    without_a_plan = NOTHING_NEW

    def valued(self, plan: Plan[Any, Any]) -> Progress:
        criterion = self._query.criterion
        return Progress(lambda: recast(plan, criterion), criterion.goal, exact=True)


class _Improving(Solver):
    """Rounds of making `replan`'s plan cheaper. If it `leads`, it goes first until it is idle."""

    def __init__(self, portfolio: Portfolio, sure: _SurePlan, lao: LAOSolver, leads: bool) -> None:
        self._portfolio, self._sure, self._lao, self._leads = portfolio, sure, lao, leads
        self._rounds: Any = None
        self.work = self._last_gain = 0.0  # so far, and by the last gain
        self._idle_rounds, self._spent_before = 0, 0.0

    def quota(self) -> float | None:
        """It has the turn for as long as it pays, and then keeps up with a share of LAO*'s work."""
        best = self._portfolio.best
        if best.plan is None or self._sure.replanner is None:
            return None
        if not self._leads and self._lao.work() < FIRST_TURN:
            return None
        share = 1 if best.value > WIDE_GAP * best.bound else IMPROVING_SHARE
        due = self.work < max(2 * self._last_gain + PATIENCE, share * self._lao.work())
        return inf if due or (self._leads and self._idle_rounds < IDLE_ROUNDS) else None

    def advance(self, work: float) -> Progress:
        replanner = self._sure.replanner
        assert replanner is not None
        whole, own = self._portfolio.query.limits, replanner.space.limits
        with nullcontext() if own is whole else charged_to(whole, own):
            if self._rounds is None and (improver := self._sure.improver or replanner.improver()):
                improver.begin_endless_rounds()
                self._rounds, self._spent_before = improver, improver.effort.spent
                improver.finished = False
            found = self._rounds.advance(work) if self._rounds else NOTHING_NEW
        if self._rounds is None or self._rounds.finished:
            self.finished = True
            return NOTHING_NEW
        self.work = WORK_PER_MICROSECOND * (self._rounds.effort.spent - self._spent_before)
        self._idle_rounds += 1
        found = found if found.plan is None else self._sure.valued(found.plan())
        if found.plan is not None and found.value < self._portfolio.best.value:
            self._last_gain, self._idle_rounds = self.work, 0
        return found
