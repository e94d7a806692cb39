"""Settles which plan is cheapest, where the search had to round the costs down."""

from collections.abc import Callable
from functools import cache
from math import inf
from typing import Any

from planner.dynamics import Dynamics
from planner.model.criteria import STRONG
from planner.model.problem import Problem
from planner.portfolio.query import Query
from planner.portfolio.result import Status
from planner.solving import solve_within
from planner.support.errors import LimitReached
from planner.support.limits import Limits, share_of
from planner.unified.steps import PlanStep, steps_along, worst_cost
from planner.unified.translation import Translation

SPARE_BELIEFS = 100_000  # a belief comes up once for each sum that leads to it, so there is a limit
BELIEFS_FACTOR = 10  # times the beliefs of the first search

Spent = tuple[Any, int]  # a state of the task, and the exact cost of coming there


class _Cheaper(Problem[Spent, Any]):
    """The task in which every run must cost less than `bound`. The sums are exact."""

    def __init__(
        self,
        translation: Translation,
        cost: Callable[[Any], int],
        estimate: Callable[[Any], float],
        bound: int,
    ) -> None:
        task = translation.task
        self.initial = task.initial, 0
        self._task, self._cost, self._estimate, self._bound = task, cost, estimate, bound
        self._actions: dict[Spent, list[Any]] = {}
        # Without branches, only the cheapest way to a state can matter.
        self._least: dict[Any, int] | None = None if translation.may_branch else {task.initial: 0}

    def actions(self, state: Spent) -> list[Any]:
        if state not in self._actions:  # kept, as `_least` goes on falling
            self._actions[state] = [
                x for x in self._task.actions(state[0]) if self._helps(state, x)
            ]
        return self._actions[state]

    def _helps(self, state: Spent, action: Any) -> bool:
        return all(
            x[0] != state[0] and self._may_be_cheaper(x) for x in self.results(state, action)
        )

    def _may_be_cheaper(self, state: Spent) -> bool:
        (inner, spent), least = state, self._least
        if least is not None:
            if spent > least.get(inner, inf):
                return False
            least[inner] = spent
        return self._estimate(inner) < self._bound - spent

    def results(self, state: Spent, action: Any) -> list[Spent]:
        spent = state[1] + self._cost(action)
        return [(outcome, spent) for outcome in self._task.results(state[0], action)]

    def cost(self, state: Spent, action: Any, outcome: Spent) -> float:
        return float(action.outcomes[0].cost)  # only the order of the search rests on it

    def is_goal(self, state: Spent) -> bool:
        return bool(self._task.is_goal(state[0]))


def cheapest(
    translation: Translation,
    steps: list[PlanStep],
    cost: Callable[[Any], int],
    unit: int,
    limits: Limits,
) -> tuple[list[PlanStep], bool]:
    """These steps or cheaper ones, and whether they were proved the cheapest within the limits.

    `cost` gives an action's exact cost, which is at least `unit` times the task's own.
    """
    if translation.may_branch:
        limits = share_of(limits, SPARE_BELIEFS + BELIEFS_FACTOR * limits.generated)
    try:
        heuristic = Query(Dynamics(translation.task), STRONG, limits, "lmcut").guidance()
        assert heuristic is not None

        @cache
        def estimate(state: Any) -> float:
            return inf if (value := heuristic.estimate(state)) == inf else int(value) * unit

        while bound := worst_cost(steps, cost):
            problem = _Cheaper(translation, cost, estimate, bound)
            result = solve_within(problem, limits, strategy="ucs", guarantee="strong")
            if result.plan is None:
                return steps, result.status is Status.UNSOLVABLE
            steps = steps_along(result.plan, translation, lambda state: state[0])
    except LimitReached:
        return steps, False
    return steps, True
