"""Landmarks: literals that every plan from a state must make true at some time.

Where each step forward makes FF's estimate rise, their count still falls.
"""

from planner.replan.space import Space


class Landmarks:
    """Those that do not hold in `start`. A set of them is a mask, as a state is of facts."""

    def __init__(self, space: Space, start: bytes) -> None:
        self._true = self._false = 0
        exploration = space.exploration
        exploration.relaxed_plan_cost(start, space.goal)
        for literal in exploration.achieved():
            space.limits.check()
            if not exploration.reaches_without(start, space.goal, literal):
                if literal & 1:
                    self._false |= 1 << (literal >> 1)
                else:
                    self._true |= 1 << (literal >> 1)
        self.all = self._true | self._false

    def left(self, before: int, state: bytes) -> int:
        """Those that are still to come, once this state has been passed too."""
        bits = int.from_bytes(state, "little")
        return before & ~(bits & self._true | ~bits & self._false)
