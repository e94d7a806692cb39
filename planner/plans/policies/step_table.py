"""The policy of an explicit plan: one step for each state that it reaches."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from planner.factored.problem import FactoredProblem
from planner.model.problem import Problem
from planner.plans.policies.steps import Bounds, Step, worst_case
from planner.plans.wording import brief_state
from planner.support.errors import GoalReached, PlannerError, StateNotCovered, UsageError


class StepTable:
    def __init__(self, problem: Problem[Any, Any], steps: tuple[Step, ...]) -> None:
        self.problem, self.steps = problem, steps

    def __len__(self) -> int:
        return len(self.steps)

    @cached_property
    def bounds(self) -> Bounds:
        return worst_case(self.steps)

    @cached_property
    def _actions(self) -> dict[Any, Any]:
        return {step.state: step.action for step in self.steps}

    def action(self, state: Any) -> Any:
        state = observed_state(self.problem, state)
        try:
            return self._actions[state]
        except (KeyError, TypeError):
            pass
        try:
            at_goal = self.problem.is_goal(state)
        except Exception as error:  # the caller's value need not be a state at all
            raise StateNotCovered(f"{state!r} is not a state of this plan") from error
        raise refusal(self.problem, state, at_goal)


def observed_state(problem: Problem[Any, Any], state: Any) -> Any:
    """The state itself; for a PDDL task, a collection of true facts stands for one too."""
    if not isinstance(problem, FactoredProblem):
        return frozenset(state) if type(state) is set else state  # equal, and hashable
    if type(state) is bytes and len(state) == len(problem.initial):
        return state
    if isinstance(state, str | bytes) or not isinstance(state, Iterable):
        raise StateNotCovered(f"{state!r} is not a state: give the set of the facts that are true")
    if problem.ground.static and isinstance(state, set | frozenset):
        state = state - problem.ground.static  # often most of the facts, and far quicker this way
    try:
        return problem.state_of(state)
    except UsageError as error:
        raise StateNotCovered(f"the plan does not cover this state: {error}") from error


def refusal(problem: Problem[Any, Any], state: Any, at_goal: bool) -> PlannerError:
    if at_goal:
        return GoalReached(f"the goal is reached in the state {brief_state(problem, state)}")
    return StateNotCovered(f"the plan does not cover the state {brief_state(problem, state)}")
