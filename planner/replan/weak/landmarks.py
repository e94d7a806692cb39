"""Landmarks: literals that every plan from a state must make true at some time.

Where each step forward makes FF's estimate rise, their count still falls.
"""

from collections.abc import Iterable

from planner.factored.formulas import fact_of, is_positive
from planner.replan.space import SearchSpace


class Landmarks:
    """The goals, and the other landmarks that do not hold in `start`.

    A set of them is a mask with a bit for each fact, and above those a bit for each negation.
    """

    def __init__(self, space: SearchSpace, start: bytes) -> None:
        self._size = len(space.ground.facts)
        self._facts = (1 << self._size) - 1
        exploration, found = space.exploration, set(space.ground.goal)
        exploration.relaxed_plan_cost(start, space.goal)
        for literal in exploration.achieved():
            space.limits.check()
            if literal not in found and not exploration.reaches_without(start, space.goal, literal):
                found.add(literal)
        self.all, self._goals = self._mask(found), self._mask(space.ground.goal)

    def _mask(self, literals: Iterable[int]) -> int:
        return sum({1 << fact_of(x) + (0 if is_positive(x) else self._size) for x in literals})

    def left(self, before: int, state: bytes) -> int:
        """The landmarks that are still to come after this state. A goal that was lost is one."""
        facts = int.from_bytes(state, "little") & self._facts
        false = facts << self._size | facts ^ self._facts
        return (before | self._goals) & false
