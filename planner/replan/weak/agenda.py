"""Weak plans made one goal at a time, for when the whole goal is too much for one search."""

import math
from functools import cached_property

from planner.factored.ground import Outcome, holds
from planner.replan.space import Space
from planner.replan.weak.route import Route


class Agenda:
    """Incomplete: an early goal may be reached in a way that blocks a later one."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def complete(self, route: Route, budget: int) -> bool:
        """Add each goal to those before it, within `budget` states a goal."""
        waiting = set(self._space.ground.goal)
        kept: tuple[int, ...] = ()
        while not route.arrived:
            goal = self._next_goal(route.end, waiting)
            if goal is None:
                return False
            waiting.remove(goal)
            kept = (*kept, goal)
            if not holds(route.end, goal) and not route.reach(kept, budget):
                return False
        return True

    def _next_goal(self, state: bytes, waiting: set[int]) -> int | None:
        """The cheapest of those with the fewest goals still to come before them."""
        self._space.limits.check()
        blockers = {goal: len(self._earlier[goal] & waiting) for goal in sorted(waiting)}
        fewest = min(blockers.values())
        ready = tuple([goal for goal in blockers if blockers[goal] == fewest])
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
                    if 2 * fact in goals:
                        simplest.setdefault(2 * fact, outcome)
        suppliers: dict[int, set[int]] = {}
        for goal, outcome in simplest.items():
            for fact in outcome.adds:
                suppliers.setdefault(fact, set()).add(goal)
        earlier: dict[int, set[int]] = {goal: set() for goal in goals}
        for goal, outcome in simplest.items():
            for fact in outcome.deletes:
                earlier[goal] |= suppliers.get(fact, set()) - {goal, 2 * fact}
        return earlier
