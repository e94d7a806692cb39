"""What takes turns with the complete search, once that drags on in a task with numbers."""

from collections.abc import Callable

from planner.factored.relaxation.distance import Distance
from planner.factored.relaxation.reachability import is_out_of_reach, states_worth_a_proof
from planner.replan.space import SearchSpace, WeakStep
from planner.replan.tuning import DISTANCE, LEAP_PACES, SWEEP_PACE
from planner.replan.weak.search import WeakSearch
from planner.replan.weak.sweep import Sweep


class NumericTurns:
    """Each method is given how many states the complete search has seen, and keeps up with it.

    Two searches only leap: one by FF's estimate, and one by the distance to the goal.
    """

    def __init__(self, space: SearchSpace, new_search: Callable[[], WeakSearch]) -> None:
        self._space, self._start = space, new_search().start
        distance = Distance(space.exploration.graph)
        self._sweep = Sweep(new_search(), distance) if space.techniques.sweep else None
        self._leapers = [new_search(), new_search()] if space.techniques.leaps else []
        for search in self._leapers:
            search.only_leaps = True
        for search in self._leapers[1:]:
            search.guide = lambda state, ff: DISTANCE * distance.estimate(state) + ff
        self._has_tried = False

    def proves_dead(self, states: int) -> bool:
        """Whether intervals show that the start has no plan. They are tried once."""
        space = self._space
        if self._has_tried or states < states_worth_a_proof(space.ground):
            return False
        self._has_tried = True
        return is_out_of_reach(space.ground, self._start, space.limits)

    def plan(self, states: int) -> list[WeakStep] | None:
        for search, pace in zip(self._leapers, LEAP_PACES, strict=False):
            if search.run(pace * states):
                return search.plan()
        return self._sweep.run(SWEEP_PACE * states) if self._sweep else None
