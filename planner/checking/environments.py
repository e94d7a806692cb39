"""Worlds to simulate a plan against. Each picks one of an action's outcomes."""

import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

from planner.dynamics import Dynamics
from planner.model.contract import step_cost
from planner.model.keys import ordered
from planner.model.problem import Problem
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import (
    GOAL,
    Branch,
    Step,
    distances,
    odds_among,
    unfold,
    worst_cases,
)
from planner.support.errors import LimitReached, StateNotCovered

MOST_STATES = 50_000  # up to here, the worst outcomes of a compact plan are worked out exactly

World = Callable[[Step], Branch]


def random_world(seed: int | None = None, odds: Dynamics | None = None) -> World:
    """Draws by the odds. Without them, all outcomes are equally likely."""
    random = Random(seed)

    def draw(step: Step) -> Branch:
        found = odds_among(odds, step.state, step.action, step.outcomes) if odds else []
        weights = [chance for chance, _ in found]
        if len(set(weights)) <= 1:
            return random.choice(step.branches)
        return random.choices(step.branches, weights)[0]

    return draw


def taken_in(problem: Problem[Any, Any], state: Any, action: Any, world: World) -> Branch:
    possible = dict.fromkeys(ordered(Dynamics(problem).results(state, action), problem))
    branches = tuple([Branch(o, step_cost(problem, state, action, o), GOAL) for o in possible])
    return world(Step(state, action, branches)) if len(branches) > 1 else branches[0]


class WorstWorld:
    """Makes the plan give up if it can, and otherwise makes the run as costly as it can be.

    Where the plan can loop that would never end, so the world is fair there: it takes the outcome
    farthest from the goal among those that it has taken least often.
    """

    def __init__(self, policy: Policy) -> None:
        self._policy, steps = policy, () if policy.compact else policy.steps or ()
        self._problem = getattr(policy, "outline", policy.problem)
        if policy.compact:
            with suppress(LimitReached, StateNotCovered):
                steps = unfold(policy.problem, policy.action, most=MOST_STATES)
        figures = worst_cases(steps)
        values = figures[0] if figures else distances(steps)
        self._values = {step.state: value for step, value in zip(steps, values, strict=False)}
        ends = [number for number, step in enumerate(steps) if not step.branches]
        self._to_defeat = dict(zip([s.state for s in steps], distances(steps, ends), strict=True))
        self._costs_count = bool(steps and figures)
        self._taken: Counter[Any] = Counter()

    def __call__(self, step: Step) -> Branch:
        def badness(branch: Branch) -> tuple[int, float, float]:
            cost = branch.cost if self._costs_count else 0
            taken = self._taken[step.state, branch.outcome]
            to_defeat = self._to_defeat.get(branch.outcome, math.inf)
            return -taken, -to_defeat, cost + self._value(branch.outcome)

        worst = max(step.branches, key=badness)
        self._taken[step.state, worst.outcome] += 1
        return worst

    def _value(self, state: Any) -> float:
        if self._problem.is_goal(state):
            return 0
        return self._values[state] if self._values else self._policy.rank(state)
