"""One run of the replanner: a first plan, and then cheaper ones."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from planner.factored.problem import costs_as_ground
from planner.plans.plan import Plan
from planner.replan.controller import Controller, Node, Target
from planner.replan.drivers import DRIVERS
from planner.replan.rules import as_rules, in_order
from planner.replan.space import Space
from planner.replan.tuning import FIRST_ALLOWANCE
from planner.replan.weak.scout import Restart, Scout
from planner.replan.whole_states import Decided, Listed, WholeStates

if TYPE_CHECKING:
    from planner.replan.cheaper.improver import Improver


class Run:
    def __init__(self, space: Space) -> None:
        self.space, self._controller = space, Controller(space)
        self._whole_states = WholeStates(space, self._controller)
        self._scout = Scout(space, self._whole_states.take_turn)
        self._root: Target | None = None
        self._states = 0  # that weak plans took; if another search won, they are not worth more
        self._listed: Plan[bytes, Any] | None = None
        self._improver: Improver | None = None

    def solve(self) -> bool:
        """Find a first plan, or prove that there is none.

        One unlucky weak plan can need a huge controller, so an attempt that drags on is given up.
        The next keeps all that was proved, and is allowed more, so in the end one runs its course.
        """
        space = self.space
        allowance = FIRST_ALLOWANCE if space.techniques.restarts else math.inf
        while True:
            self._scout.allowance = allowance
            try:
                self._root = DRIVERS[space.criterion](space, self._controller, self._scout).run()
                self._states = space.limits.generated - self._whole_states.generated
            except Decided as decided:
                self._root = decided.root
            except Listed as listed:
                self._listed = listed.plan
            except Restart:
                allowance *= 2
                space.shuffle()
                continue
            self._whole_states.release()
            return self._root is not None or self._listed is not None

    def improve(self) -> None:
        """Within a fixed budget. If a limit cuts it short, `plan` is the best so far."""
        if improver := self._begin_improving():
            improver.briefly()

    def cheaper_plans(self) -> Iterator[tuple[Plan[bytes, Any] | None, float]]:
        """For each round, the plan if it is a new one, and the microseconds that it counts as."""
        if improver := self._begin_improving():
            known = None
            for work in improver.rounds():
                yield self.plan() if improver.best is not known else None, work
                known = improver.best

    def plan(self) -> Plan[bytes, Any]:
        if self._listed is not None:
            return self._listed
        assert self._root is not None
        order = self._improver.best.order if self._improver else in_order(self._root)
        return Plan.from_rules(self.space.task, self.space.criterion.guarantee, as_rules(order))

    def _begin_improving(self) -> "Improver | None":
        space = self.space
        if isinstance(self._root, Node) and costs_as_ground(space.task):
            from planner.replan.cheaper.improver import Improver

            self._improver = Improver(self._scout.dead_ends, self._root, self._states)
        return self._improver
