"""The exact solver's place in a portfolio: it gets work for as long as its end seems in reach.

The size of the space is extrapolated from the breadth-first layers that are listed so far, and is
estimated again after every turn. No verdict rests on the estimate.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import pairwise
from math import exp, inf, log
from time import monotonic
from typing import NamedTuple, Self

from planner.portfolio.scheduler import Member, Portfolio
from planner.search.exact import ExactSolver
from planner.search.graph_solver import spending
from planner.search.solver import NOTHING_NEW, Progress, Solver
from planner.support.errors import LimitReached
from planner.support.limits import Limits, share_of
from planner.transforms.transformation import Transformation


class Budget(NamedTuple):
    """What listing may take: in full up to the estimate `in_reach`, and less the further beyond."""

    states: float
    work: float  # in the unit of `Graph.work`
    in_reach: float
    first_look: float  # states, however large the space seems


# Early estimates are some ten times too high, since most variables soon run out of new values.
HEAD_START = Budget(20_000, 2e7, 3e5, 500)  # before any other search is set up
NARROW_START = Budget(3e6, 3e9, 3e7, 3000)  # in its place, while the layers hardly grow
PRICED = Budget(500_000, 1.5e9, 3e6, 3000)
UNPRICED = Budget(4000, 1e6, 1.5e4, 100)
NARROW = 1.3  # a degree: such layers hardly grow, and a search would find little to pass over
FLAT = 2.5  # and that of a plane, with room for uneven layers
FADING = 0.6  # a space that seems ten times larger gets a quarter of the work
FARTHEST = 8  # times the present depth; growth is not extrapolated beyond that
NEXT_LAYERS, STEADY_STATES = 6, 15_000  # for the low estimate; fewer states grow too unevenly
LONG_RUN = 30  # on the way to a proof, a space is in reach if it is this many times what is listed
FIRST_TURN, TURN_GROWTH, LONGEST_TURN = 2e4, 0.25, 3e7
FIRST_REVIEW, REVIEW_GROWTH = 64, 4  # states
NEAR = 1e-3  # a gap so small may be that of the rough tolerance of the first reviews
MOST_EDGES = 40_000_000  # some 2 GB
# Its work for each unit of another search's. A blind search would list much the same states.
PACE, PACE_BESIDE_BLIND = 2, 30


def degree(layers: Sequence[int]) -> float:
    """The power of the depth by which the states have grown of late.

    `layers` has the number of states within each depth that is known.
    """
    known = len(layers)
    earlier = known - max(known // 8, 1)
    return log(layers[-1] / layers[earlier - 1]) / log(known / earlier) if earlier else 0.0


def estimated_size(layers: Sequence[int], depth: float) -> float:
    """How many states lie within this depth, if their number goes on growing as it has."""
    stretch = min(max(depth / len(layers), 1.5), FARTHEST)
    return layers[-1] * exp(min(degree(layers) * log(stretch), 600))


def least_size(layers: Sequence[int], depth: float) -> float:
    """A low estimate of the same: a few more layers, whose growth slows as it has of late."""
    older, old, new = (later - earlier for earlier, later in pairwise(layers[-4:]))
    size, growth = float(layers[-1]), new / max(old, 1)
    slowing, layer = min(growth * older / max(old, 1), 1), float(new)
    for _ in range(int(min(depth + 1 - len(layers), NEXT_LAYERS))):
        growth *= slowing
        layer *= growth
        size += layer
    return size


class Listing(Solver):
    """The exact solver, with limits of its own: if it passes one, the other solvers go on.

    At the end of a `with` block it lets go of its states.
    """

    def __init__(
        self, portfolio: Portfolio, is_priced: bool = True, smaller: Transformation | None = None
    ) -> None:
        query = portfolio.query
        self._portfolio, self._budget = portfolio, PRICED if is_priced else UNPRICED
        self._whole, self._own = query.limits, share_of(query.limits, query.limits.max_states)
        self._halfway = share_of(query.limits, of_time=0.5).deadline
        self._request = query._replace(limits=self._own).request()
        self._next_review = FIRST_REVIEW
        self.depth = inf  # some run gets to the goal in this many steps
        self._held = ExitStack()
        self.exact = ExactSolver(self._request, smaller, query.tolerance)
        self.is_whole = False  # every state is listed, and valued
        self.is_endless = False  # a proof is wanted, so the budget does not bound it

    def __enter__(self) -> Self:
        self._held.enter_context(spending(self.exact.graph))
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def take_a_head_start(self) -> None:
        """List a small or narrow space whole, which is quicker than setting up another search."""

        def quota() -> float | None:
            return self._turn(NARROW_START if degree(self.exact.layers) < NARROW else HEAD_START)

        self._portfolio.run_while_due(Member(self, quota))

    def spend_the_budget(
        self, depth: float = inf, share: float = 1.0, through: Solver | None = None
    ) -> None:
        """List as much as it deserves, given that some run gets to the goal in `depth` steps."""
        self.depth, budget = depth, self._budget._replace(states=share * self._budget.states)
        self._portfolio.run_while_due(Member(through or self, partial(self._turn, budget)))

    def finish_if_in_reach(self) -> None:
        """Spend the budget although the problem is settled, for the sake of a second aim."""
        self.is_endless = False
        while not self.finished and (work := self._turn(self._budget)) is not None:
            self.advance(work)

    def beside(self, work: Callable[[], float], is_blind: bool = False) -> Member:
        """Its place beside a search that has done this `work`.

        Until there is a plan, it keeps an equal share even past its budget: the other may be stuck.
        """
        pace, before = PACE_BESIDE_BLIND if is_blind else PACE, self.exact.work()

        def quota() -> float | None:
            done = self.exact.work() - before
            share = self._promise(self._budget, self._is_hurried()) * work()
            if done < share and self._is_hurried():
                return self._turn(self._budget, is_bounded=False)
            return self._turn(self._budget) if done < pace * share else None

        return Member(self, quota)

    def ahead(self, is_due: Callable[[], bool]) -> Member:
        """Its place before a dear search that `is_due`: a flat space gets its budget first."""

        def quota() -> float | None:
            if not is_due() or degree(self.exact.layers) > FLAT or self._is_spent(self._budget):
                return None
            return self._turn(self._budget)

        return Member(self, quota)

    def _turn(self, budget: Budget, is_bounded: bool = True) -> float | None:
        graph, work = self.exact.graph, self.exact.work()
        is_spent = is_bounded and not self.is_endless and self._is_spent(budget)
        if is_spent or graph.edge_count > MOST_EDGES:
            return None
        if self._is_hurried() and monotonic() > self._halfway:
            return None
        return min(FIRST_TURN + TURN_GROWTH * work, LONGEST_TURN)

    def _is_spent(self, budget: Budget) -> bool:
        most_states = max(self._promise(budget) * budget.states, budget.first_look)
        if self.exact.graph.node_count >= most_states or self.exact.work() >= budget.work:
            return True
        return self._is_bursting(max(budget.states, self._budget.states))

    def _is_bursting(self, states: float) -> bool:
        """Whether the next few layers alone are likely to pass this many states by far."""
        layers = self.exact.layers
        if len(layers) < 4 or layers[-1] < STEADY_STATES:
            return False
        depth = self.depth if self._goal_depth() == inf else inf  # past a goal, it knows no end
        return least_size(layers, depth) > 1.5 * states

    def _is_hurried(self) -> bool:
        """Whether it must leave half of a time limit to the search for a first plan."""
        return not (self.is_endless or self._portfolio.has_plan())

    def _promise(self, budget: Budget, is_needed: bool = False) -> float:
        """From 0 to 1: how much of this budget the listing deserves."""
        seen, depth = self.exact.graph.node_count, min(self.depth, self._goal_depth())
        reach = max(budget.in_reach, LONG_RUN * seen if self.is_endless or is_needed else 0)
        return float(min(reach / estimated_size(self.exact.layers, depth), 1) ** FADING)

    def _goal_depth(self) -> float:
        goals = self.exact.graph.goals
        return bisect_right(self.exact.layers, goals.items[0]) if goals.size else inf

    def advance(self, work: float) -> Progress:
        whole, own = self._whole, self._own
        own.deadline, expanded = whole.deadline, own.expanded
        if self._is_hurried():  # valuing the states is one long step
            own.deadline = min((whole.deadline + self._halfway) / 2, whole.deadline)
        try:
            found = self.exact.advance(work)
            self.finished = self.is_whole = self.exact.finished
            if self._may_be_endless():
                return self._review()
            # The plan in hand may have fewer rules.
            is_needless = self._portfolio.is_close(self._portfolio.best.value, found.bound)
            return Progress(bound=found.bound) if is_needless else found
        except LimitReached as reached:
            if whole._interrupted or monotonic() >= whole.deadline:
                raise
            if reached.limit == "memory":
                self._held.close()
                self.exact = ExactSolver(self._request)
            self.finished = True
            return NOTHING_NEW
        finally:
            with suppress(LimitReached):  # what was found is kept, and the next check stops the run
                whole.check(own.expanded - expanded)
            self._portfolio.listed = max(self._portfolio.listed, own.generated)

    def _may_be_endless(self) -> bool:
        """Whether it is time for a review: the layers are past the goal, and do not shrink."""
        layers = self.exact.layers
        if self.finished or self.exact.graph.node_count < self._next_review:
            return False
        # With a valued plan in hand, the bound may well meet it at once.
        far = 1 if self._portfolio.best.value < inf else 2
        if len(layers) < far * self._goal_depth() + 2:
            return False
        middle = len(layers) * 3 // 4
        return bool(layers[-1] - layers[-2] >= layers[middle] - layers[middle - 1])

    def _review(self) -> Progress:
        """A plan and a bound from the states so far, which can settle an infinite problem."""
        self._next_review = REVIEW_GROWTH * self.exact.graph.node_count
        exact, best = self.exact, self._portfolio.best
        bound, tolerance = exact.lower_bound(), self._portfolio.query.tolerance / 4
        found = exact.conclude(self._own)
        is_near = min(found.value, best.value) - bound <= NEAR * abs(bound)
        if is_near and exact.partial_tolerance > tolerance:
            exact.partial_tolerance = tolerance
            return self._review()
        if found.plan is None or found.value >= best.value:
            return Progress(bound=bound)
        plan = found.plan()  # now, as the states may be gone by the time that it is wanted
        return found._replace(plan=lambda: plan, bound=bound)

    def conclude(self, limits: Limits) -> Progress:
        return self.exact.conclude(limits)
