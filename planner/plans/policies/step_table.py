"""The policy of an explicit plan: one step for each state that it reaches."""

from collections.abc import Container
from functools import cached_property
from typing import Any

from planner.model.hidden import as_hidden
from planner.model.problem import Problem
from planner.plans.policies.controller import controller_of
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, Bounds, Step, worst_case
from planner.support.errors import StateNotCovered
from planner.support.wording import brief


class StepTable(Policy):
    steps: tuple[Step, ...] = ()
    ambiguous: Container[Any] = ()  # the states whose action has a key that another shares

    def __init__(self, problem: Problem[Any, Any], steps: tuple[Step, ...]) -> None:
        super().__init__(problem)
        self.steps = steps

    def __len__(self) -> int:
        return len(self.steps)

    @cached_property
    def bounds(self) -> Bounds:
        return worst_case(self.steps)

    @cached_property
    def controller(self) -> Any:
        hidden = as_hidden(self.problem)
        return hidden and controller_of(hidden, self.steps)

    @cached_property
    def _actions(self) -> dict[Any, Any]:
        return {step.state: step.action for step in self.steps}

    def action(self, state: Any, proved: dict[Any, Any] | None = None) -> Any:
        """With the `proved` choices, it gives no other."""
        state = self.observed(state)
        try:
            action = (self._actions if proved is None else proved)[state]
        except KeyError:
            if state in self._actions:
                raise self._unproved(state) from None
        except TypeError:
            pass
        else:
            if action is GIVE_UP:
                raise self._giving_up(state)
            return action
        try:
            at_goal = self.problem.is_goal(state)
        except Exception as error:  # the caller's value need not be a state at all
            raise StateNotCovered(f"{brief(state)} is not a state of this plan") from error
        raise self._refusal(state, at_goal)
