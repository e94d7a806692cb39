"""Follows a plan in a real agent loop."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Generic, cast

import attrs

from planner.model.offers import variant
from planner.model.problem import Action, Problem, State
from planner.plans.loading import bind, load_plan
from planner.plans.plan import Plan
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GOAL
from planner.support.errors import GaveUp, GoalReached, StateNotCovered, UsageError
from planner.support.files import FilePath


class Executor(Generic[State, Action]):
    """Hand it each observed state, and get the next action.

    `plan` is a plan or the path of a saved one. Given `problem`, a plan that was made for another
    is refused with `WrongTask`. With `replan=solve`, or any function that is called like it, a
    state that the plan does not cover gets a new plan with the same guarantee and objective.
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
        if replan is not None and self.plan.policy.document is not None:
            raise UsageError("replanning needs the problem: Executor(plan, problem, replan=solve)")
        if replan is not None and isinstance(self.plan.policy, Controller):
            raise UsageError(
                "a plan over percepts covers all that can be seen, and takes no replan"
            )
        self.replans = 0
        self._node: int | None = None
        self._replan = replan
        self._earlier: list[Plan[State, Action]] = []
        self.plan.policy.rank(b"")  # builds any index now, so that no step waits for it

    def start(self) -> Action | None:
        """For an agent that sees only percepts: begin a run, and give its first action."""
        self._node = self._controller().outline.initial
        return self._next_action()

    def observe(self, percept: Any = None) -> Action | None:
        """The next action, or None when done, given what the last one has shown.

        For PDDL, that is the set of the atoms which it observed to be true. After an error, such as
        `StateNotCovered` for a percept that cannot be, the run stands where it stood.
        """
        controller = self._controller()
        if self._node is None or self._node == GOAL:
            raise UsageError(
                f"{'no run is begun' if self._node is None else 'the run is over'}: call start()"
            )
        self._node = controller.following(self._node, percept)
        return self._next_action()

    def _controller(self) -> Controller:
        controller: Controller | None = self.plan.policy.controller
        if controller is None:
            raise UsageError(
                "this plan acts on states, so call step(state); or if it is for a BeliefProblem, "
                "load it with that problem"
            )
        return controller

    def _next_action(self) -> Action | None:
        return (
            None if self._node in (None, GOAL) else self._controller().nodes[self._node or 0].action
        )

    def step(self, state: State | Iterable[str]) -> Action | None:
        """The next action, or None at a goal. For a PDDL task, give the set of the true facts.

        Raises `StateNotCovered` off the plan, unless replanning finds a way on from there.
        Raises `GaveUp` where the plan gives up, with or without replanning.
        """
        try:
            action: Action = self.plan.policy.action(state)
        except GoalReached:
            return None
        except StateNotCovered as error:
            if self._replan is None or isinstance(error, GaveUp):
                raise
            return self._recover(self._replan, self.plan.policy.observed(state), error)
        return action

    def _recover(self, replan: Callable[..., Any], state: Any, error: StateNotCovered) -> Action:
        # Each plan covers all that follows from its own actions, so the newest is never left for
        # an older one unless the world departs from the model again.
        for plan in reversed(self._earlier):
            try:
                return plan.action(state)
            except StateNotCovered:
                continue
        # A function that was written without odds in mind need not take an objective.
        aim = {"objective": "expected-cost"} if self.plan.objective == "expected-cost" else {}
        result = replan(_starting_at(self.plan.policy, state), guarantee=self.plan.guarantee, **aim)
        if result.plan is None:
            hopeless = self.plan.policy.best_effort and result.status == "unsolvable"
            kind = GaveUp if hopeless else StateNotCovered
            raise kind(f"{error}, and replanning ended as {result.status}") from error
        self._earlier.append(self.plan)
        self.plan = cast("Plan[State, Action]", result.plan)
        self.replans += 1
        return self.plan.action(state)


def _starting_at(policy: Policy, state: Any) -> Problem[Any, Any]:
    if policy.task is None:
        return variant(policy.problem, initial=state)
    ground = policy.task.ground
    basic = tuple([fact for fact in policy.task.true_facts(state) if fact < ground.basic_count])
    return variant(policy.task, initial=state, ground=attrs.evolve(ground, initial=basic))
