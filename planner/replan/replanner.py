"""The search for a controller, as a `Solver`."""

import math
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from planner.plan import Plan
from planner.replan import tuning
from planner.replan.controller import RuleNode, SolvedIndex, Target, as_controller
from planner.replan.cyclic import CyclicSearch
from planner.replan.rules import in_order, plan_of
from planner.replan.space import SearchSpace
from planner.replan.strong import StrongSearch
from planner.replan.weak.planner import Restart, WeakPlanner
from planner.search.solver import NOTHING_NEW, UNSOLVABLE, Progress, Solver

if TYPE_CHECKING:
    from planner.replan.improvement.improver import Improver


class Replanner(Solver):
    """Finds a controller, or proves that there is none, under either guarantee.

    A turn lasts until its next search for a weak plan. `turns` and `states` count its own work, by
    which a portfolio paces its rivals.
    """

    def __init__(self, space: SearchSpace) -> None:
        self.space, self._planner = space, WeakPlanner(space)
        self.turns, self.states = 0, space.limits.generated
        self._attempts = self._search()
        self._root: Target | None = None

    def advance(self, work: float) -> Progress:
        limits = self.space.limits
        before = limits.generated
        try:
            next(self._attempts)
        except StopIteration as end:
            self.finished = True
            return UNSOLVABLE if end.value is None else self._offer(end.value)
        finally:
            self.states += limits.generated - before
        self.turns += 1
        return NOTHING_NEW

    def _search(self) -> Generator[None, None, Target | None]:
        """The closed node for the initial state, or None if there is no plan.

        One unlucky weak plan can need a huge controller, so an attempt that drags on is given up.
        The next keeps all that was proved, and is allowed more, so in the end one runs its course.
        """
        space, solved = self.space, SolvedIndex(self.space)
        builder = CyclicSearch if space.criterion.retries else StrongSearch
        allowance = tuning.FIRST_ALLOWANCE if space.techniques.restarts else math.inf
        while True:
            self._planner.allowance = allowance
            try:
                return (yield from builder(space, solved, self._planner).run())
            except Restart:
                allowance *= 2
                space.shuffle()

    def adopt(self, plan: Plan[bytes, Any]) -> Progress:
        """Another solver's plan as rules, which can be improved; or as it is, if it is vast."""
        self.states = 0  # the weak plans have lost the race, and are not worth more of the same
        root = as_controller(self.space, plan, tuning.MOST_ADOPTED)
        return Progress(lambda: plan) if root is None else self._offer(root)

    def _offer(self, root: Target) -> Progress:
        self._root = root
        return Progress(lambda: plan_of(self.space, in_order(root)))

    def improver(self) -> "Improver | None":
        """What makes the plan cheaper, if there is one with rules."""
        if not (isinstance(self._root, RuleNode) and self.space.techniques.improvement):
            return None
        from planner.replan.improvement.improver import Improver

        return Improver(self._planner.dead_ends, self._root, self.states)
