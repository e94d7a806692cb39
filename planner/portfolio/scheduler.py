"""The portfolio: it deals out turns to solvers, and keeps the best plan and the best bound."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from math import inf, nextafter
from typing import Any, NamedTuple

import attrs

from planner.model.criteria import Criterion
from planner.portfolio.query import Query
from planner.portfolio.result import Result, Status
from planner.search.graph import ROUNDING, Graph
from planner.search.graph_solver import explored
from planner.search.solver import NOTHING_NEW, Progress, Solver
from planner.support.errors import LimitReached, limit_of
from planner.support.limits import Limits, last_moments, reserving
from planner.support.process import interrupting

LAST_MOMENTS = 0.4  # seconds for making the plan, even after the limit
WORK_PER_MICROSECOND = 100  # of `Graph.work`; the replanner counts its work in those
ROUNDING_PER_STATE = 2e-16  # rounding a chance and a cost changes a mean by a few last digits

Quota = Callable[[], float | None]  # the work that a solver is due now, or None if it must wait
Recipe = Callable[[Query], Result[Any, Any]]  # sets up a portfolio, and runs it


class Member(NamedTuple):
    solver: Solver
    quota: Quota


def once(work: float = inf) -> Quota:
    """A quota of one turn, at once."""
    turns = iter([work])
    return lambda: next(turns, None)


def geometric(
    clock: Callable[[], float], first: float, growth: float, work: Callable[[float], float]
) -> Quota:
    """A turn when the clock reads `first`, and again whenever it has grown by this factor.

    The clock is another solver's count of its work, and `work` gives the turn from its reading.
    """
    due = first

    def quota() -> float | None:
        nonlocal due
        if (now := clock()) < due:
            return None
        due = max(growth * now, nextafter(now, inf))
        return work(now)

    return quota


class Portfolio:
    """`best` is all that the solvers have found, on top of what was `known`.

    An `anytime` portfolio reports the value of its plan as it goes, and takes Ctrl-C for a limit.
    """

    def __init__(self, query: Query, known: Progress = NOTHING_NEW, anytime: bool = False) -> None:
        self.query, self._anytime = query, anytime
        self.best = Progress(known.plan, known.value, max(known.bound, query.criterion.goal))
        self.limit: str | None = None  # the one that has stopped it
        self.listed = 0  # states of the listing, which has counters of its own

    def run(self, lead: Solver, *others: Member, until: Callable[[], Any] = bool) -> None:
        """Give turns until the problem is settled, the lead is finished, or `until` is true.

        A turn goes to the first of the others that is due, and otherwise to the lead.
        """
        while not (lead.finished or self.is_settled() or until()):
            for solver, quota in others:
                if not solver.finished and (work := quota()) is not None:
                    break
            else:
                solver, work = lead, inf
            if (found := solver.advance(work)) is not NOTHING_NEW:
                self.keep(found)

    def run_while_due(self, member: Member) -> None:
        """Give turns to one solver, until it is not due or the problem is settled."""
        solver, quota = member
        while not (solver.finished or self.is_settled()) and (work := quota()) is not None:
            self.keep(solver.advance(work))

    def has_plan(self) -> bool:
        return self.best.plan is not None

    def is_settled(self) -> bool:
        """Whether there is no plan, or none that is better than the best by the tolerance."""
        return self.best.unsolvable or self.is_close_to_the_bound(self.best.value)

    def is_close_to_the_bound(self, value: float) -> bool:
        return self.is_close(value, self.best.bound)

    def is_close(self, value: float, bound: float) -> bool:
        """A mean is proved to the tolerance, and a worst case exactly."""
        tolerance = self.query.tolerance if self.query.criterion.retries else 0.0
        return value < inf and value - bound <= tolerance * min(abs(value), abs(bound))

    def keep(self, found: Progress, or_as_good: bool = False) -> None:
        """Take what is new in this: a better plan, a higher bound, or a proof."""
        best = self.best
        better = found if self._is_better(found, or_as_good) else best
        self.best = Progress(
            better.plan,
            better.value,
            max(best.bound, found.bound),
            best.unsolvable or found.unsolvable,
            better.exact,
            best.overestimate or found.overestimate,
        )
        if self._anytime and self.has_plan():
            value = self.best.value
            self.query.limits.best = self.query.criterion.shown(value) if value < inf else None

    def _is_better(self, found: Progress, or_as_good: bool) -> bool:
        best = self.best
        if found.plan is None:
            return False
        if best.value == inf:  # of two plans that have no value, the later is an improvement
            return True
        if or_as_good and best.plan is not None:
            return found.value <= best.value or self.is_close_to_the_bound(found.value)
        return found.value < best.value

    def keep_made(self, found: Progress) -> None:
        """Take a last offer, which wins a tie. Its plan is made now, as a limit may prevent it."""
        self.keep(found._replace(plan=None))
        if found.plan is not None and self._is_better(found, or_as_good=True):
            plan = found.plan()
            self.keep(found._replace(plan=lambda: plan), or_as_good=True)

    @contextmanager
    def stoppable(self, reserve: float = 0.0, limits: Limits | None = None) -> Iterator[None]:
        """A block that a limit ends quietly. It leaves this share of the time for what follows."""
        limits = limits or self.query.limits
        try:
            with reserving(limits, reserve) if reserve else nullcontext(), interrupting(limits):
                yield
        except (LimitReached, MemoryError, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt) and not self._anytime:
                raise
            self.limit = self.limit or limit_of(error)

    def conclude(self, solver: Solver) -> None:
        """Let the solver make what it can of its work, even just after a limit."""
        if self.best.unsolvable or (self.is_settled() and not solver.finished):
            return
        limits = last_moments(self.query.limits, LAST_MOMENTS)
        if self.limit == "interrupt":
            limits = Limits(time_limit=LAST_MOMENTS)
        with self.stoppable(limits=limits):
            self.keep_made(solver.conclude(limits))

    def verdict(self, asked: Criterion, graph: Graph | None = None) -> Result[Any, Any]:
        """The result for what was `asked`. If that had no objective, only a proof shows one."""
        query = self.query
        self._audited()
        if not (asked.objective or (self.has_plan() and self.is_settled())):
            self.query = query._replace(criterion=asked)
        result = self.result()
        assumed = result.bounds is not None and self._rests_on_equal_odds(result, graph)
        shown = graph and explored(graph, result.plan)
        return attrs.evolve(result, graph=shown, assumes_odds=assumed)

    def _rests_on_equal_odds(self, result: Result[Any, Any], graph: Graph | None) -> bool:
        dynamics, best = self.query.dynamics, self.best
        if not dynamics.assumes_odds or best.exact or best.unsolvable:
            return False
        if dynamics.chances is None and graph and graph.edge_count == graph.action_count:
            return any(
                len(step.branches) > 1 for step in (result.plan.steps if result.plan else ())
            )
        return True

    def result(self) -> Result[Any, Any]:
        """The verdict. Bounds on a mean are widened for rounding."""
        criterion, stats, best = self.query.criterion, self.query.limits.stats(), self._audited()
        if self.listed > stats.generated:  # the other solvers have seen many of the same states
            stats = attrs.evolve(stats, generated=self.listed)
        slack = ROUNDING_PER_STATE * (stats.generated + 100)
        if best.unsolvable:
            bounds = criterion.reported(criterion.dead_end, criterion.dead_end)
            return Result(
                Status.UNSOLVABLE,
                criterion.guarantee,
                stats=stats,
                objective=criterion.objective,
                bounds=bounds,
            )
        if best.plan is None and self.limit == "interrupt":
            raise KeyboardInterrupt
        optimal = bool(criterion.objective and best.plan and self.is_settled())
        lower = min(best.bound, best.value)
        return Result(
            Status.SOLVED if best.plan else Status.LIMIT,
            criterion.guarantee,
            best.plan() if best.plan else None,
            stats,
            optimal=optimal,
            objective=criterion.objective,
            limit=None if optimal else self.limit,
            bounds=criterion.reported(lower, best.value, 0.0 if best.exact else slack),
            overestimate=None if optimal else best.overestimate,
        )

    def _audited(self) -> Progress:
        """What is known, without any bound that rests on a heuristic which a plan has refuted."""
        best, fault = self.best, self.best.overestimate
        if self.query.criterion.objective and best.bound - best.value > ROUNDING * abs(best.value):
            fault = fault or f"the heuristic overestimates: by it no plan beats {best.bound:.6g}"
        if fault is not None:
            self.best = best._replace(bound=self.query.criterion.goal, overestimate=fault)
        return self.best
