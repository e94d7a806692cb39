"""The search for a controller, as a `Solver`."""

from typing import TYPE_CHECKING, Any

from planner.plan import Plan
from planner.replan import tuning
from planner.replan.controller import RuleNode, Target, as_controller
from planner.replan.cyclic import CyclicSearch
from planner.replan.rules import in_order, plan_of
from planner.replan.space import SearchSpace
from planner.replan.strong import StrongSearch
from planner.replan.weak.dead_ends import DeadEnds
from planner.replan.weak.planner import WeakPlanner
from planner.search.solver import NOTHING_NEW, UNSOLVABLE, Progress, Solver

if TYPE_CHECKING:
    from planner.replan.improvement.improver import Improver


class Replanner(Solver):
    """Finds a controller, or proves that there is none, under either guarantee.

    A turn lasts until its next search for a weak plan. `turns` and `states` count its own work, by
    which a portfolio paces its rivals.
    """

    def __init__(self, space: SearchSpace) -> None:
        self.space, self._dead_ends = space, DeadEnds(space)
        self.turns, self.states = 0, space.limits.generated
        builder = CyclicSearch if space.criterion.retries else StrongSearch
        self._search = builder(space, WeakPlanner(self._dead_ends)).run()
        self._root: Target | None = None

    def advance(self, work: float) -> Progress:
        limits = self.space.limits
        before = limits.generated
        try:
            next(self._search)
        except StopIteration as end:
            self.finished = True
            return UNSOLVABLE if end.value is None else self._offer(end.value)
        finally:
            self.states += limits.generated - before
        self.turns += 1
        return NOTHING_NEW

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
        if not isinstance(self._root, RuleNode):
            return None
        from planner.replan.improvement.improver import Improver

        return Improver(self._dead_ends, self._root, self.states)
