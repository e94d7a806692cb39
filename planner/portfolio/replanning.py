"""`replan` for a factored task: a race for a first plan, and then a short spell of improving it."""

from collections.abc import Callable
from math import inf
from typing import Any

from planner.factored.relaxation.exploration import Exploration
from planner.model.criteria import EXPECTED_COST, WORST_COST
from planner.plan import Plan
from planner.portfolio.query import Query
from planner.portfolio.result import Result
from planner.portfolio.scheduler import Member, Portfolio, geometric, once
from planner.replan import tuning
from planner.replan.improvement.tuning import GAIN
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

RESERVE = 0.2  # of the time that the first plan leaves, for writing the last one down


def replan(query: Query, techniques: Techniques | None = None, seed: int = 0) -> Result[Any, Any]:
    """A cheap plan, which is not proved the cheapest, or a proof that there is none."""
    portfolio = Portfolio(query)
    with portfolio.stoppable():
        query.limits.check()
        replanner = query.replanner(techniques, seed)
        if replanner is None:
            raise UsageError("replan needs a factored task, such as load_pddl gives")
        find_first_plan(portfolio, replanner)
    if portfolio.has_plan() and replanner is not None:
        with portfolio.stoppable(RESERVE):
            _improve(portfolio, replanner)
    return portfolio.result()


def find_first_plan(portfolio: Portfolio, replanner: Replanner) -> None:
    """Race the replanner with searches over explicit states, for when it generalises little.

    Greedy search keeps up with it, state for state. The PRP policy is far quicker for each state,
    and keeps up with its weak plans. So is blind search, which gets the time that FF would take.
    """
    query, space = portfolio.query, replanner.space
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
    portfolio.run(replanner, *rivals, until=portfolio.has_plan)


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

    def __init__(self, solver: Solver, adopt: Callable[[Plan[Any, Any]], Progress]) -> None:
        self._solver, self._adopt = solver, adopt

    def advance(self, work: float) -> Progress:
        found = self._solver.advance(work)
        self.finished = self._solver.finished
        if found.plan is None:
            return found
        with no_collections():
            return self._adopt(found.plan())._replace(bound=found.bound)


def _improve(portfolio: Portfolio, replanner: Replanner) -> None:
    """Solve a small task exactly, and improve the plan of any other within a fixed budget."""
    improver = replanner.improver()
    if improver is None:
        return
    portfolio.keep(improver.progress(), or_as_good=True)
    exact, most_states = [], improver.states_for_a_proof()
    if most_states is not None:
        solver = _Exact(portfolio.query, replanner.space, improver.best.cost)
        adopted = _Adopted(solver, lambda plan: improver.adopt(plan, most_states))
        exact.append(Member(adopted, once(most_states)))
    portfolio.run(improver, *exact)


class _Exact(Solver):
    """LM-cut's bound, and then `astar` on a budget of states, for a plan cheaper than `in_hand`."""

    def __init__(self, query: Query, space: SearchSpace, in_hand: float) -> None:
        self._query, self._space, self._in_hand = query, space, in_hand

    def advance(self, work: float) -> Progress:
        from planner.factored.relaxation.heuristics import make_heuristic

        self.finished, query, space = True, self._query, self._space
        lmcut = make_heuristic(space.ground, "lmcut", query.limits, query.criterion.retries)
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

        query = query._replace(criterion=EXPECTED_COST if query.criterion.retries else WORST_COST)
        portfolio = Portfolio(query, Progress(value=self._in_hand * (1 - GAIN)))
        solver = (
            LAOSolver(query.request(heuristic), query.reduction(), query.tolerance)
            if query.criterion.retries
            else GraphSolver(strategies.ao_star(query.request(heuristic)))
        )
        with spending(solver.graph):
            with portfolio.stoppable():
                portfolio.run(solver)
            portfolio.conclude(solver)
        return portfolio.best
