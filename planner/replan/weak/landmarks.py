# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Landmarks: literals that every plan from a state must make true at some time.

Where each step forward makes FF's estimate rise, their count still falls.
"""

from array import array

import attrs

from planner.factored.ground import GroundTask, Outcome
from planner.factored.relaxation.relevance import behind, supports_of
from planner.factored.transitions import Transitions
from planner.replan.space import SearchSpace


class Landmarks:
    """The goals, and then the other landmarks that do not hold in `start`.

    A set of them has a flag for each of the `literals`.
    """

    def __init__(self, space: SearchSpace, start: bytes) -> None:
        exploration, ground = space.exploration, space.ground
        found = dict.fromkeys(ground.goal)
        self.goal_count = len(found)
        exploration.relaxed_plan_cost(start, space.goal)
        for literal in exploration.achieved():
            space.limits.check()
            if literal not in found and not exploration.reaches_without(start, space.goal, literal):
                found[literal] = None
        self.literals, self.all = array("i", found), b"\1" * len(found)
        self.transitions = _for_the_goal(ground) if ground.bodies else space.task.transitions

    def left(self, before: bytes, state: bytes) -> bytes:
        """The landmarks that are still to come after this state. A goal that was lost is one."""
        flags = bytearray(before)
        for place in range(len(before)):
            literal = self.literals[place]
            is_false = (state[literal >> 4] >> ((literal >> 1) & 7)) & 1 == literal & 1
            flags[place] = is_false and (place < self.goal_count or before[place] == 1)
        return bytes(flags)

    def count_after(self, before: bytes, state: bytes, outcome: Outcome) -> int:
        """How many are to come after this outcome, if `before` are in the state."""
        return self.left(before, self.transitions.apply(state, outcome)).count(1)


def _for_the_goal(ground: GroundTask) -> Transitions:
    """Transitions that spend no time on derived facts which the goal does not read."""
    read = {literal >> 1 for literal in behind(ground.goal, supports_of(ground))}
    strata = [tuple([x for x in stratum if x.head in read]) for stratum in ground.strata]
    return Transitions(attrs.evolve(ground, strata=tuple(strata)))
