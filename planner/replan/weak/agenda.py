"""Weak plans made one goal at a time, for when the whole goal is too much for one search."""

import math
from collections.abc import Callable, Generator, Iterator
from functools import cached_property

from planner.factored.formulas import literal_of
from planner.factored.ground import Outcome, holds
from planner.replan.space import SearchSpace, WeakStep
from planner.replan.tuning import DEAD_ARRIVALS
from planner.replan.weak.search import WeakSearch

NewSearch = Callable[[bytes, tuple[int, ...]], WeakSearch]  # from a state, toward a condition


class Agenda:
    """A goal agenda. It is incomplete, as the way to an early goal may block a later one.

    A goal that is lost in that way comes earlier the next time.
    """

    def __init__(self, space: SearchSpace) -> None:
        self._space = space
        self._losses = dict.fromkeys(space.ground.goal, 0)
        self._budget = self._more = 0  # states for one goal: so far, and more in each turn

    def turns(
        self, start: bytes, new_search: NewSearch, states: int
    ) -> Iterator[list[WeakStep] | None]:
        """After each turn, a weak plan or None. A turn allows so many more states for one goal."""
        limits = self._space.limits
        self._budget = self._more = states
        while True:
            losses, begun = sum(self._losses.values()), limits.generated
            steps = yield from self._attempt(start, new_search)
            if steps is not None or losses == sum(self._losses.values()):
                yield steps
                return
            states -= 1 + limits.generated - begun
            if states <= 0:
                states = self._more
                yield None

    def _attempt(
        self, start: bytes, new_search: NewSearch
    ) -> Generator[None, None, list[WeakStep] | None]:
        """A weak plan that adds each goal to those before it."""
        waiting, kept = set(self._space.ground.goal), tuple[int, ...]()
        taken: dict[bytes, WeakStep] = {}
        end, arrived = start, False
        while not arrived:
            goal = self._next_goal(end, waiting)
            if goal is None:
                return None
            waiting.remove(goal)
            kept = (*kept, goal)
            if not holds(end, goal):
                search = new_search(end, kept)
                search.enough = kept
                if not (yield from self._reach(search, waiting)):
                    return None
                # A later step from the same state replaces the earlier one, which cuts the loop.
                taken.update({step[0]: step for step in search.plan()})
                assert search.end is not None
                end, arrived = search.end, search.arrived
        plan, state = [], start
        while state != end:
            plan.append(taken[state])
            state = self._space.task.apply(*plan[-1])
        return plan

    def _reach(self, search: WeakSearch, waiting: set[int]) -> Generator[None, None, bool]:
        """Whether the search ends in a state where no waiting goal is seen to be lost."""
        space, lost, tries = self._space, [], DEAD_ARRIVALS
        while tries and not search.exhausted:
            if search.run(self._budget):
                assert search.end is not None
                if search.arrived or not space.is_dead(search.end):
                    return True
                lost = [goal for goal in waiting if space.exploration.cost_of(goal) == math.inf]
                search.reject_end()
                tries -= 1
            elif lost:
                break
            elif not search.exhausted:
                yield
                self._budget += self._more
        for goal in lost:
            self._losses[goal] += 1
        return False

    def _next_goal(self, state: bytes, waiting: set[int]) -> int | None:
        """The cheapest of the most often lost goals that wait for the fewest others, if any."""
        self._space.limits.check()
        ranks = {x: (-self._losses[x], len(self._earlier[x] & waiting)) for x in sorted(waiting)}
        first = min(ranks.values())
        ready = tuple([goal for goal in ranks if ranks[goal] == first])
        for goal in ready:
            if holds(state, goal):
                return goal
        exploration = self._space.exploration
        if exploration.explore(state, ready) == math.inf:
            return None
        return min(ready, key=exploration.cost_of)

    @cached_property
    def _earlier(self) -> dict[int, set[int]]:
        """For each goal, the others that supply what it uses up, as a tower is built from below.

        A goal is judged by its achiever with the fewest preconditions.
        """
        goals = set(self._space.ground.goal)
        simplest: dict[int, Outcome] = {}
        for action in sorted(self._space.ground.actions, key=lambda a: len(a.precondition)):
            for outcome in action.outcomes:
                for fact in outcome.adds:
                    if literal_of(fact) in goals:
                        simplest.setdefault(literal_of(fact), outcome)
        suppliers: dict[int, set[int]] = {}
        for goal, outcome in simplest.items():
            for fact in outcome.adds:
                suppliers.setdefault(fact, set()).add(goal)
        earlier: dict[int, set[int]] = {goal: set() for goal in goals}
        for goal, outcome in simplest.items():
            for fact in outcome.deletes:
                earlier[goal] |= suppliers.get(fact, set()) - {goal, literal_of(fact)}
        return earlier
