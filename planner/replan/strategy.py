"""The `replan` strategy."""

import math
from typing import Any

from planner.factored.problem import FactoredProblem
from planner.model.problem import Guarantee, Problem
from planner.plans.plan import Plan
from planner.replan.controller import Controller, Target
from planner.replan.cyclic import CyclicSearch
from planner.replan.rules import as_rules
from planner.replan.space import Space
from planner.replan.strong import StrongSearch
from planner.replan.techniques import Techniques
from planner.replan.weak.scout import Restart, Scout
from planner.replan.whole_states import Decided, WholeStates
from planner.search.result import Result, Status
from planner.support.errors import UsageError
from planner.support.limits import Limits

FIRST_ALLOWANCE = 300  # weak plans


class Replan:
    """Sound and complete for both guarantees, and optimal for neither.

    A `seed` other than 0 breaks the ties of the heuristic another way.
    """

    def __init__(self, techniques: Techniques | None = None, seed: int = 0) -> None:
        self.techniques, self.seed = techniques or Techniques(), seed

    def search(
        self, problem: Problem[Any, Any], guarantee: Guarantee, limits: Limits
    ) -> Result[Any, Any]:
        if not isinstance(problem, FactoredProblem):
            raise UsageError("replan needs a factored task, such as load_pddl gives")
        limits.check()
        root = _attempt_until_done(Space(problem, guarantee, limits, self.techniques, self.seed))
        if root is None:
            return Result(Status.UNSOLVABLE, guarantee, stats=limits.stats())
        plan = Plan.from_rules(problem, guarantee, as_rules(root))
        return Result(Status.SOLVED, guarantee, plan, limits.stats())


def _attempt_until_done(space: Space) -> Target | None:
    """One unlucky weak plan can need a huge controller, so an attempt that drags on is given up.

    The next keeps all that was proved, and is allowed more, so in the end one runs to completion.
    """
    driver = StrongSearch if space.strong else CyclicSearch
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
