"""The least expected cost and the greatest chance: LAO*, beside quicker searches for some plan."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import TYPE_CHECKING, Any

import attrs

from planner.model.criteria import EXPECTED_COST, STRONG_CYCLIC, Criterion
from planner.plan import Plan
from planner.portfolio.query import Query
from planner.portfolio.result import Result
from planner.portfolio.scheduler import Member, Portfolio, geometric, once
from planner.portfolio.single import graph_around
from planner.search import strategies
from planner.search.graph_solver import GraphSolver, explored, spending
from planner.search.mdp.solver import LAOSolver, RouteSolver
from planner.search.solver import NOTHING_NEW, UNSOLVABLE, Heuristic, Progress, Solver
from planner.support.errors import LimitReached
from planner.support.limits import charged_to, share_of

if TYPE_CHECKING:
    from planner.replan.replanner import Replanner

# Work is counted in readings of an edge; a second is some 1e8.
FIRST_TURN = 1e7  # small problems are solved before any other search starts
TURN_GROWTH = 3
DEAR_ESTIMATE = 50_000  # with one dearer than this, a single round of LAO* may outlast the limit
WORK_PER_STATE = 5000  # what a state of the search for a sure plan counts as
FIRST_STATES = 20_000  # and how many it may always take
WORK_PER_MICROSECOND = 100  # the improver counts its work in those
PATIENCE = 1e7  # for improving a plan, beyond twice the work that its gains took
IDLE_ROUNDS = 3  # and rounds without a gain, where LAO* may never hand the turn back
IMPROVING_SHARE = 1 / 6  # after that, of the work of LAO*
WIDE_GAP = 1.5  # of the plan's cost over the bound: a proof is far off, and the shares are equal
CHEAPENING_WORK = 3e7  # for the second aim of a best-effort plan
RESERVE = 0.15  # of a time limit, for turning the graph into a plan
ROUNDING_PER_STATE = 2e-16  # rounding a chance and a cost changes a value by a few last digits


def least_expected_cost(
    query: Query, breadth_first: bool = False, plan_first: bool = False
) -> Result[Any, Any]:
    """The sure plan of least mean cost. With `plan_first`, LAO* waits until there is some plan."""
    portfolio = Portfolio(query, anytime=True)
    with _lowering_the_cost(portfolio, _SurePlan(query), breadth_first, plan_first) as lao:
        return _result(portfolio, lao)


def greatest_chance(
    query: Query, breadth_first: bool = False, plan_first: bool = False
) -> Result[Any, Any]:
    """The plan that is likeliest to arrive, and among those a cheap one."""
    portfolio, sure = Portfolio(query, anytime=True), _SureIfPossible(query)
    heuristic = query.guidance_by_odds()
    lao = LAOSolver(query.request(heuristic), query.reduction(), query.tolerance, breadth_first)
    members = _beside(lao, sure, plan_first or _is_dear(heuristic))
    if heuristic is not None:
        turn = geometric(lao.work, FIRST_TURN, TURN_GROWTH, lambda work: work / 2)
        members.append(Member(RouteSolver(lao.graph), turn))
    with spending(lao.graph):
        with portfolio.stoppable(RESERVE):
            portfolio.run(lao, *members)
        portfolio.conclude(lao)
        if portfolio.limit is None and portfolio.has_plan():
            # The first aim is met, whatever stops the second.
            with portfolio.stoppable(), suppress(LimitReached):
                _cheapen(portfolio, lao, sure, breadth_first)
        return _result(portfolio, lao)


@contextmanager
def _lowering_the_cost(
    portfolio: Portfolio,
    sure: "_SurePlan",
    breadth_first: bool,
    plan_first: bool = False,
    most_work: float = inf,
) -> Iterator[LAOSolver]:
    """Run the portfolio for expected cost. Within the block, LAO* still has its graph."""
    query = portfolio.query
    heuristic = query.bound_on_the_mean()
    if heuristic is not None and query.dynamics.task is not None:
        heuristic = sure.pruning(heuristic)
    lao = LAOSolver(query.request(heuristic), query.reduction(), query.tolerance, breadth_first)
    improving = _Improving(portfolio, sure, lao, leads=_is_dear(heuristic))
    members = _beside(lao, sure, plan_first or _is_dear(heuristic))
    members.insert(-1, Member(improving, improving.quota))
    with spending(lao.graph):
        with portfolio.stoppable(RESERVE):
            portfolio.run(lao, *members, until=lambda: lao.work() + improving.work >= most_work)
        portfolio.conclude(lao)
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


def _cheapen(portfolio: Portfolio, lao: LAOSolver, sure: "_SurePlan", breadth_first: bool) -> None:
    """The second aim of best effort. For a sure plan that is the least expected cost."""
    query, best = portfolio.query, portfolio.best
    if query.dynamics.is_goal(query.dynamics.initial):
        return
    if not best.exact:
        found = lao.cheapest_as_likely(query.limits)
        if portfolio.is_close_to_the_bound(found.value):
            portfolio.keep_made(found)
        return
    cheap = Portfolio(query._replace(criterion=EXPECTED_COST))
    sure = _SurePlan(cheap.query, sure.replanner)
    with _lowering_the_cost(cheap, sure, breadth_first, most_work=CHEAPENING_WORK):
        if (plan := cheap.best.plan) is not None:
            portfolio.keep_made(best._replace(plan=lambda: _recast(plan(), query.criterion)))


def _result(portfolio: Portfolio, lao: LAOSolver) -> Result[Any, Any]:
    query, graph, transformation = portfolio.query, lao.graph, lao.transformation
    result = portfolio.result(ROUNDING_PER_STATE * (graph.node_count + 100))
    shown = None
    if query.limits.keep_graph and transformation.transformed is transformation.original:
        shown = explored(graph, result.plan)
    elif query.limits.keep_graph:
        expanded = {state for node, state in enumerate(graph.states) if graph.is_expanded(node)}
        shown = graph_around(query, result.plan, lambda x: transformation.image(x) in expanded)
    assumed = query.dynamics.assumes_odds and not (
        portfolio.best.exact or portfolio.best.unsolvable
    )
    if assumed and query.dynamics.chances is None and graph.edge_count == graph.action_count:
        assumed = any(len(step.branches) > 1 for step in (result.plan.steps if result.plan else ()))
    return attrs.evolve(result, graph=shown, assumes_odds=assumed)


class _SurePlan(Solver):
    """Any strong-cyclic plan, by `replan` or greedy search. Each turn starts afresh."""

    without_a_plan = UNSOLVABLE

    def __init__(self, query: Query, replanner: "Replanner | None" = None) -> None:
        self._query, self.replanner = query, replanner  # the latest, which knows dead ends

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
        plan, cost = self._query.with_mean_cost(plan)
        recast = _recast(plan, self._query.criterion)
        return Progress(lambda: recast, cost)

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
        return super().valued(plan)._replace(value=self._query.criterion.goal, exact=True)


class _Improving(Solver):
    """Rounds of making `replan`'s plan cheaper. If it `leads`, it goes first until it is idle."""

    def __init__(self, portfolio: Portfolio, sure: _SurePlan, lao: LAOSolver, leads: bool) -> None:
        self._portfolio, self._sure, self._lao, self._leads = portfolio, sure, lao, leads
        self._rounds: Any = None
        self.work = self._last_gain = 0.0  # so far, and by the last gain
        self._idle_rounds = 0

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
        with charged_to(self._portfolio.query.limits, replanner.space.limits):
            if self._rounds is None and (improver := replanner.improver()):
                improver.begin_endless_rounds()
                self._rounds = improver
            found = self._rounds.advance(work) if self._rounds else NOTHING_NEW
        if self._rounds is None or self._rounds.finished:
            self.finished = True
            return NOTHING_NEW
        self.work = WORK_PER_MICROSECOND * self._rounds.effort.spent
        self._idle_rounds += 1
        found = found if found.plan is None else self._sure.valued(found.plan())
        if found.plan is not None and found.value < self._portfolio.best.value:
            self._last_gain, self._idle_rounds = self.work, 0
        return found


def _recast(plan: Plan[Any, Any], criterion: Criterion) -> Plan[Any, Any]:
    """The same choices, as a plan of this criterion."""
    task, guarantee, objective = plan.policy.task, criterion.guarantee, criterion.objective
    if task is None or plan.rules is None:
        return Plan.from_policy(plan.problem, guarantee, plan.policy.action, objective=objective)
    return Plan.from_rules(task, guarantee, plan.rules, objective=objective)
