"""A problem made from another, and the way back."""

from collections.abc import Mapping
from itertools import count
from math import inf
from typing import Any

from planner.dynamics import Dynamics
from planner.model import contract
from planner.model.criteria import Combine, Criterion
from planner.plan import Plan
from planner.plans.policies.steps import GIVE_UP
from planner.support.errors import GaveUp
from planner.support.limits import Limits

Choices = Mapping[Any, Any]  # the action, or GIVE_UP, in each state that a plan reaches

_UNSEEN = object()


class TooManySteps(Exception):
    """One image can stand for very many states."""


class Transformation:
    """A solver searches `transformed`, and `lift` makes its answer a plan for `original`.

    This base class changes nothing.
    """

    def __init__(self, original: Dynamics) -> None:
        self.original = self.transformed = original

    def image(self, state: Any) -> Any:
        """The transformed state that stands for a state of the original."""
        return state

    def lift(self, choices: Choices, criterion: Criterion, limits: Limits) -> Plan[Any, Any]:
        """The plan that does in each state of the original what was chosen for its image."""
        return self._step_by_step(choices, criterion, limits, inf)

    def _step_by_step(
        self, choices: Choices, criterion: Criterion, limits: Limits, most_steps: float
    ) -> Plan[Any, Any]:
        problem, steps = self.original.problem, count()
        objective = criterion.objective if criterion.combine is Combine.MEAN else None

        def policy(state: Any) -> Any:
            action = choices.get(self.image(state), _UNSEEN)
            if action is _UNSEEN:
                raise contract.unrepeatable(state)
            if next(steps) > most_steps:
                raise TooManySteps
            if action is GIVE_UP:
                raise GaveUp
            return action

        return Plan.from_policy(
            problem,
            criterion.guarantee,
            policy,
            limits,
            objective=objective,
            dynamics=self.original,
        )
