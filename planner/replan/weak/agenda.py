"""Weak plans made one goal at a time, for when the whole goal is too much for one search."""

import math
from collections.abc import Callable
from functools import cached_property

from planner.factored.formulas import literal_of
from planner.factored.ground import Outcome, holds
from planner.replan.space import SearchSpace, WeakStep
from planner.replan.weak.search import WeakSearch

NewSearch = Callable[[bytes, tuple[int, ...]], WeakSearch]  # from a state, toward a condition


class Agenda:
    """A goal agenda. It is incomplete, as the way to an early goal may block a later one."""

    def __init__(self, space: SearchSpace) -> None:
        self._space = space

    def plan(self, start: bytes, new_search: NewSearch, budget: int) -> list[WeakStep] | None:
        """A weak plan that adds each goal to those before it, within `budget` states a goal."""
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
                if not search.run(budget):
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

    def _next_goal(self, state: bytes, waiting: set[int]) -> int | None:
        """The cheapest of the goals that wait for the fewest others; None at a dead end."""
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
