"""Follows a plan in a real agent loop."""

import copy
import os
from collections.abc import Callable, Iterable
from typing import Any, Generic, cast

import attrs

from planner.factored.problem import FactoredProblem
from planner.model.problem import Action, Problem, State
from planner.plans.loading import bind, load_plan
from planner.plans.plan import Plan
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.step_table import observed_state
from planner.support.errors import GoalReached, StateNotCovered, UsageError
from planner.support.files import FilePath


class Executor(Generic[State, Action]):
    """Hand it each observed state, and get the next action.

    `plan` is a plan or the path of a saved one. Given `problem`, a plan that was made for another
    is refused with `WrongTask`. With `replan=solve`, or any function that is called like it, a
    state that the plan does not cover gets a new plan with the same guarantee.
    """

    def __init__(
        self,
        plan: Plan[State, Action] | FilePath,
        problem: Problem[State, Action] | None = None,
        *,
        replan: Callable[..., Any] | None = None,
    ) -> None:
        if isinstance(plan, str | os.PathLike):
            plan = load_plan(plan, problem)
        elif not isinstance(plan, Plan):
            raise UsageError(f"Executor takes a plan or a path, not {type(plan).__name__}")
        self.plan: Plan[State, Action] = plan if problem is None else bind(plan, problem)
        if replan is not None and not callable(replan):
            raise UsageError("replan is the function that finds new plans: pass replan=solve")
        if replan is not None and hasattr(self.plan.policy, "document"):
            raise UsageError("replanning needs the problem: Executor(plan, problem, replan=solve)")
        self.replans = 0
        self._replan = replan
        self._earlier: list[Plan[State, Action]] = []
        if isinstance(self.plan.policy, RuleList):
            self.plan.policy.index.first_match(b"")  # built now, so that no step waits for it

    def step(self, state: State | Iterable[str]) -> Action | None:
        """The next action, or None at a goal. For a PDDL task, give the set of the true facts.

        Raises `StateNotCovered` off the plan, unless replanning finds a way on from there.
        """
        try:
            action: Action = self.plan.policy.action(state)
        except GoalReached:
            return None
        except StateNotCovered as error:
            if self._replan is None:
                raise
            return self._recover(self._replan, observed_state(self.plan.problem, state), error)
        return action

    def _recover(self, replan: Callable[..., Any], state: Any, error: StateNotCovered) -> Action:
        # Each plan covers all that follows from its own actions, so the newest is never left for
        # an older one unless the world departs from the model again.
        for plan in reversed(self._earlier):
            try:
                return plan.action(state)
            except StateNotCovered:
                continue
        result = replan(_starting_at(self.plan.problem, state), guarantee=self.plan.guarantee)
        if result.plan is None:
            raise StateNotCovered(f"{error}, and replanning ended as {result.status}") from error
        self._earlier.append(self.plan)
        self.plan = cast("Plan[State, Action]", result.plan)
        self.replans += 1
        return self.plan.action(state)


def _starting_at(problem: Problem[Any, Any], state: Any) -> Problem[Any, Any]:
    moved = copy.copy(problem)
    if isinstance(moved, FactoredProblem):
        basic = [fact for fact in moved.true_facts(state) if fact < moved.ground.basic_count]
        moved.ground = attrs.evolve(moved.ground, initial=tuple(basic))
    try:
        object.__setattr__(moved, "initial", state)  # the class may be frozen
    except AttributeError:  # a read-only property, or slots
        kind = type(type(moved).__name__, (type(moved),), {"initial": state, "__slots__": ()})
        object.__setattr__(moved, "__class__", kind)
    return moved
