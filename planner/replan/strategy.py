"""The `replan` strategy."""

import math
from typing import Any

from planner.model.criteria import STRONG, STRONG_CYCLIC
from planner.plans.plan import Plan
from planner.replan.controller import Controller, Target
from planner.replan.cyclic import CyclicSearch
from planner.replan.rules import as_rules
from planner.replan.space import Space
from planner.replan.strong import StrongSearch
from planner.replan.techniques import Techniques
from planner.replan.tuning import FIRST_ALLOWANCE
from planner.replan.weak.scout import Restart, Scout
from planner.replan.whole_states import Decided, Listed, WholeStates
from planner.search.request import Request, Searcher
from planner.search.result import Result, Status
from planner.support.errors import UsageError
from planner.support.process import interrupting

DRIVERS: dict[object, type[StrongSearch | CyclicSearch]] = {
    STRONG: StrongSearch,
    STRONG_CYCLIC: CyclicSearch,
}


class Replan(Searcher):
    """Sound and complete for both guarantees, and optimal for neither.

    A `seed` other than 0 breaks the ties of the heuristic another way, and `by_cost` has it count
    mean costs in place of steps. `space` is that of the latest run, with what it has learned.
    """

    def __init__(
        self, techniques: Techniques | None = None, seed: int = 0, by_cost: bool = False
    ) -> None:
        self.techniques, self.seed, self.by_cost = techniques or Techniques(), seed, by_cost
        self.space: Space | None = None

    def _answer(self, request: Request) -> Result[Any, Any]:
        task, criterion, limits = request.task, request.criterion, request.limits
        if task is None:
            raise UsageError("replan needs a factored task, such as load_pddl gives")
        limits.check()
        with interrupting(limits):
            self.space = Space(task, criterion, limits, self.techniques, self.seed, self.by_cost)
            try:
                root = _attempt_until_done(self.space)
            except Listed as listed:
                return Result(Status.SOLVED, criterion.guarantee, listed.plan, limits.stats())
        if root is None:
            return Result(Status.UNSOLVABLE, criterion.guarantee, stats=limits.stats())
        plan = Plan.from_rules(task, criterion.guarantee, as_rules(root))
        return Result(Status.SOLVED, criterion.guarantee, plan, limits.stats())


def _attempt_until_done(space: Space) -> Target | None:
    """One unlucky weak plan can need a huge controller, so an attempt that drags on is given up.

    The next keeps all that was proved, and is allowed more, so in the end one runs to completion.
    """
    driver = DRIVERS[space.criterion]
    controller = Controller(space)
    scout = Scout(space, WholeStates(space, controller).take_turn)
    allowance = FIRST_ALLOWANCE if space.techniques.restarts else math.inf
    while True:
        scout.allowance = allowance
        try:
            return driver(space, controller, scout).run()
        except Decided as decided:
            return decided.root
        except Restart:
            allowance *= 2
            space.shuffle()
