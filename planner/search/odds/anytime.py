"""The search for the best odds, which has a plan in hand whenever a limit stops it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any, NamedTuple

from planner.model.offers import Odds
from planner.plans.plan import Plan
from planner.search.graph import ROUNDING, Graph
from planner.search.harness import explored, free_some, overestimate_text
from planner.search.odds.appraisal import appraised, cheapest_as_likely, recast
from planner.search.odds.averages import Averages, TurnOver
from planner.search.odds.laostar import LAOStar
from planner.search.odds.outlooks import at_worst, chance_of
from planner.search.odds.space import space_for
from planner.search.odds.unfolding import overestimated
from planner.search.request import Request
from planner.search.result import Result, Status
from planner.search.routing import Routing
from planner.support.errors import LimitReached, limit_of
from planner.support.limits import Limits, last_moments, reserving, share_of
from planner.support.process import holding_many_objects, interrupting
from planner.support.vectors import NONE, IntColumn

# Work is counted in readings of an edge; a second is some 1e8.
FIRST_TURN = 1e7  # small problems are solved before any other search starts
DEAR_ESTIMATE = 50_000  # with one dearer than this, a single round may outlast the limit
WORK_PER_STATE = 5000  # what a state of the search for a sure plan counts as
FIRST_STATES = 20_000  # and how many it may always take
PATIENCE = 1e7  # for improving a plan, beyond twice the work that its gains took
IDLE_ROUNDS = 3  # and rounds without a gain, where LAO* may never hand the turn back
IMPROVING_SHARE = 1 / 6  # after that, of the work of LAO*
WIDE_GAP = 1.5  # of the plan's cost over the bound: a proof is far off, and the shares are equal
CHEAPENING_WORK = 3e7  # for the second aim of a best-effort plan
SMALL_GRAPH = 30_000  # edges; a problem within this is searched whole for that aim
RESERVE = 0.15  # of a time limit, for turning the graph into a plan
LEAST_RESERVE = 0.4  # seconds, even after the limit
ROUGH = 1e-4


class _Found(NamedTuple):
    plan: Plan[Any, Any]
    value: float  # proved of the plan: its mean cost, or minus its chance
    sure: bool = False  # a chance of 1 by the shape of the plan, and not by rounding


class OddsSearch:
    """LAO* takes turns with quicker searches that only look for some plan."""

    def __init__(self, request: Request, breadth_first: bool = False, to_beat: float = inf) -> None:
        """No plan is made unless its mean cost is below `to_beat`."""
        self._request, self._criterion, self._limits = request, request.criterion, request.limits
        self._breadth_first, self._to_beat = breadth_first, to_beat
        self._best: _Found | None = None
        self._lower = -1.0 if self._criterion.gives_up else 0.0
        self._hopeless = self._sought = False
        self._rounds: Iterator[tuple[Plan[Any, Any] | None, float]] | None = None
        self._improving = self._last_gain = 0.0  # the work of those rounds: so far, and by then
        self._idle_rounds = 0
        self._lao: LAOStar | None = None
        self._overestimate: str | None = None

    def result(self, most_work: float = inf, outermost: bool = False) -> Result[Any, Any]:
        """The `outermost` search reports its best value, and takes Ctrl-C for one more limit."""
        self._outermost = outermost
        stops: tuple[type[BaseException], ...] = (LimitReached, MemoryError)
        stops += (KeyboardInterrupt,) if outermost else ()
        with interrupting(self._limits):
            self._space = space_for(self._request)
        graph = self._graph = Graph(self._space.searched, informed=True)
        self._averages, limit = Averages(graph), None
        with holding_many_objects(partial(free_some, graph)):
            try:
                with reserving(self._limits, RESERVE), interrupting(self._limits):
                    self._search(most_work)
            except stops as error:
                limit = limit_of(error)
            self._averages.allowance = inf
            try:
                graph.limits = last_moments(self._limits, LEAST_RESERVE)
                if limit == "interrupt":
                    graph.limits = Limits(time_limit=LEAST_RESERVE)
                with interrupting(graph.limits):
                    self._conclude(unhurried=limit is None)
            except stops as error:
                limit = limit or limit_of(error)
            graph.expander = None
            if limit == "interrupt" and self._best is None:
                raise KeyboardInterrupt
            return self._report(limit)

    def _search(self, most_work: float) -> None:
        graph, turn = self._graph, FIRST_TURN
        if self._request.estimate_work > DEAR_ESTIMATE:
            self._seek_sure_plan(FIRST_STATES)
        graph.start()
        lao = self._lao = LAOStar(self._averages, self._request.tolerance, self._breadth_first)
        routing = Routing(graph) if self._criterion.gives_up and self._request.heuristic else None
        while lao.finished is None and not self._is_settled():
            if lao.work() + self._improving >= most_work:
                return
            if self._improving_is_due(lao.work()):
                self._improve()
                continue
            if lao.work() < turn:
                lao.step()
                self._lower = max(self._lower, lao.value[graph.root])
                continue
            turn = 3 * lao.work()
            self._seek_sure_plan(max(int(lao.work() / WORK_PER_STATE), FIRST_STATES))
            if routing is not None and self._best is None:
                self._averages.allowance = self._averages.work + lao.work() / 2
                with suppress(TurnOver):
                    routing.run()
                    routing = None
                self._averages.allowance = inf

    def _is_settled(self) -> bool:
        return self._hopeless or self._agree(self._best.value if self._best else self._to_beat)

    def _agree(self, upper: float) -> bool:
        return upper - self._lower <= self._request.tolerance * min(abs(upper), abs(self._lower))

    def _seek_sure_plan(self, most_states: int) -> None:
        if self._request.sure_plan is None or self._sought:
            return
        share = share_of(self._limits, most_states)
        result = self._request.sure_plan(share)
        self._sought = result.status is not Status.LIMIT
        if result.plan is not None:
            self._offer(result.plan)
            self._rounds = self._request.cheaper_plans
        elif result.status is Status.UNSOLVABLE:
            self._hopeless = not self._criterion.gives_up
        self._limits.check(share.expanded, share.generated)

    def _improving_is_due(self, lao_work: float) -> bool:
        """It leads for as long as it pays, and then keeps up with a share of the work."""
        if self._rounds is None:
            return False
        if self._idle_rounds < IDLE_ROUNDS and self._request.estimate_work > DEAR_ESTIMATE:
            return True
        far_apart = self._best is not None and self._best.value > WIDE_GAP * self._lower
        share = 1 if far_apart else IMPROVING_SHARE
        return self._improving < max(2 * self._last_gain + PATIENCE, share * lao_work)

    def _improve(self) -> None:
        plan, work = next(self._rounds or iter(()), (None, None))
        if work is None:
            self._rounds = None
            return
        self._improving += work
        self._idle_rounds += 1
        if plan is not None and self._offer(plan):
            self._last_gain, self._idle_rounds = self._improving, 0

    def _offer(self, sure_plan: Plan[Any, Any]) -> bool:
        """Keep it if it is the best so far."""
        plan, cost = appraised(sure_plan, self._request)
        value = -1.0 if self._criterion.gives_up else cost
        if self._best is not None and value >= self._best.value:
            return False
        self._keep(_Found(plan, value, sure=True))
        return True

    def _keep(self, found: _Found) -> None:
        self._best = found
        if self._outermost:
            self._limits.best = abs(found.value) if found.value < inf else None

    def _conclude(self, unhurried: bool) -> None:
        """Take the graph's plan, if it is the better one."""
        graph, lao = self._graph, self._lao
        self._hopeless |= graph.node_count > 0 and bool(graph.dead[graph.root])
        if lao is None or self._hopeless:
            return
        self._lower = max(self._lower, lao.value[graph.root])
        bounds = lao.finished
        if bounds is None and not self._is_settled():
            bounds = at_worst(self._averages, ROUGH, hurried=True)
        if bounds is not None and (bounds.choice[graph.root] != NONE or graph.is_goal(graph.root)):
            self._adopt(bounds.choice, bounds.upper[graph.root])
            if not self._criterion.gives_up and self._request.heuristic is not None:
                node = overestimated(self._averages, bounds.choice, bounds.upper)
                self._overestimate = overestimate_text(graph, node, bounds.upper[node])
        if self._criterion.gives_up and unhurried and not graph.is_goal(graph.root):
            with suppress(LimitReached):  # the first aim is met, whatever stops this
                self._cheapen()

    def _adopt(self, choice: IntColumn, value: float) -> None:
        sure = value == -1 and bool(self._graph.solved[self._graph.root])
        if value >= self._to_beat and self._to_beat < inf:
            return
        if self._best is None or value <= self._best.value or self._agree(value):
            self._keep(_Found(self._space.plan(self._averages, choice), value, sure))

    def _cheapen(self) -> None:
        graph, best, request = self._graph, self._best, self._request
        if best is None:
            return
        graph.limits = self._limits
        if best.sure and request.for_expected_cost is not None:
            cheap = OddsSearch(request.for_expected_cost(), self._breadth_first)
            plan = cheap.result(CHEAPENING_WORK).plan
            if plan is not None:
                self._keep(_Found(recast(plan, self._criterion), -1.0, sure=True))
            return
        node = 0
        while node < graph.node_count and graph.edge_count < SMALL_GRAPH:
            if graph.is_tip(node):
                graph.expand(node)
            node += 1
        likeliest = at_worst(self._averages, request.tolerance / 1000)
        choice = cheapest_as_likely(self._averages, likeliest)
        value = chance_of(self._averages, choice, request.tolerance / 10).upper[graph.root]
        if self._agree(value):
            self._adopt(choice, value)

    def _report(self, limit: str | None) -> Result[Any, Any]:
        graph, best, criterion = self._graph, self._best, self._criterion
        bounds, optimal = None, False
        if self._hopeless:
            status, limit = Status.UNSOLVABLE, None
            bounds = (0.0, 0.0) if criterion.gives_up else (inf, inf)
        else:
            status = Status.LIMIT if best is None else Status.SOLVED
            upper = best.value if best else 0.0 if criterion.gives_up else inf
            if not criterion.gives_up and self._lower > upper * (1 + ROUNDING):
                self._overestimate = self._overestimate or (
                    f"the heuristic overestimates: by it no plan beats {self._lower:.6g}"
                )
            if self._overestimate is not None:
                self._lower = 0.0
            optimal = best is not None and upper < inf and self._agree(upper)
            bounds = self._widened(min(self._lower, upper), upper)
        plan = best.plan if best else None
        return Result(
            status,
            criterion.guarantee,
            plan,
            self._limits.stats(),
            optimal=optimal,
            objective=criterion.objective,
            limit=None if optimal else limit,
            graph=explored(graph, plan),
            bounds=bounds,
            assumes_odds=not self._hopeless and self._assumes_odds(),
            overestimate=None if optimal else self._overestimate,
        )

    def _assumes_odds(self) -> bool:
        """Whether odds that nobody gave have had a part in the bounds."""
        graph, best, odds = self._graph, self._best, Odds(self._request.problem)
        if not odds.assumed or (best is not None and best.sure and self._criterion.gives_up):
            return False
        if odds.chances is not None or graph.edge_count > graph.action_count:
            return True
        return best is not None and any(len(step.branches) > 1 for step in best.plan.steps)

    def _widened(self, lower: float, upper: float) -> tuple[float, float]:
        """Rounding each chance and cost changes a value by a few last digits for each state."""
        slack = 2e-16 * (self._graph.node_count + 100)
        if not self._criterion.gives_up:
            return lower * (1 - slack), upper * (1 + slack)
        if self._best is not None and self._best.sure:
            return 1.0, 1.0
        return max(-upper * (1 - slack) - 1e-300, 0.0), min(-lower * (1 + slack) + 1e-300, 1.0)
