"""Landmarks: literals that every plan from a state must make true at some time.

Where each step forward makes FF's estimate rise, their count still falls.
"""

from planner.factored.formulas import fact_of, is_positive
from planner.replan.space import SearchSpace


class Landmarks:
    """The landmarks that do not hold in `start`. A set of them is a mask of facts."""

    def __init__(self, space: SearchSpace, start: bytes) -> None:
        self._true = self._false = 0
        exploration = space.exploration
        exploration.relaxed_plan_cost(start, space.goal)
        for literal in exploration.achieved():
            space.limits.check()
            if not exploration.reaches_without(start, space.goal, literal):
                if is_positive(literal):
                    self._true |= 1 << fact_of(literal)
                else:
                    self._false |= 1 << fact_of(literal)
        self.all = self._true | self._false

    def left(self, before: int, state: bytes) -> int:
        """The landmarks that are still to come, once this state has been passed too."""
        bits = int.from_bytes(state, "little")
        return before & ~(bits & self._true | ~bits & self._false)
