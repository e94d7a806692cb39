"""Follows a plan in a real agent loop."""

import os
from collections.abc import Callable, Collection, Iterable
from typing import Any, Generic

import attrs

from planner.factored.problem import as_factored
from planner.factored.task import Task
from planner.model.contract import require_problem
from planner.model.hidden import as_hidden
from planner.model.offers import variant
from planner.model.problem import Action, Problem, State
from planner.plans.checking.verification import rebound
from planner.plans.loading import bind, load_plan
from planner.plans.plan import Plan
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import as_state
from planner.plans.policies.steps import GOAL
from planner.support.errors import (
    GaveUp,
    GoalReached,
    InvalidPlan,
    LimitReached,
    PlannerError,
    StateNotCovered,
    UsageError,
    WrongTask,
)
from planner.support.files import FilePath
from planner.support.limits import Limits

MOST_RECHECKED = 20_000  # states; past that, a new plan is quicker than a proof of the old one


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
        self.replans = 0
        self._problem: Problem[Any, Any] = self.plan.problem
        self._in_doubt = False  # whether the plan may not hold for `_problem`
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
        if controller is not None and self._in_doubt:
            raise StateNotCovered("the task has changed, and the plan does not hold for it")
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

    def update(self, problem: Problem[State, Action]) -> bool:
        """The task has changed. The plan is kept if it still holds, and then the answer is True.

        If not, `replan` finds a new one. Failing that, `InvalidPlan` is raised, and the old plan is
        followed no further. A plan over percepts then needs `start` again.
        """
        require_problem(problem)
        self._problem, self._earlier, self._node, self._in_doubt = problem, [], None, True
        return self._adopt(problem)

    def _adopt(self, problem: Problem[Any, Any]) -> bool:
        try:
            if self.plan.policy.best_effort and self._replan is not None:
                raise InvalidPlan("the plan may now give up too soon")
            most = None if self._replan is None else MOST_RECHECKED + len(self.plan)
            self.plan = rebound(problem, self.plan, Limits(max_states=most))
            kept = True
        except (InvalidPlan, WrongTask, LimitReached) as fault:
            if self._replan is None:
                advice = "the plan does not hold for the changed task; pass replan=solve"
                raise InvalidPlan(f"{advice}\n{fault}") from fault
            result = self._replanned(self._replan, problem)
            if result.plan is None:
                verdict = f"the task has changed, and replanning ended as {result.status}"
                raise InvalidPlan(verdict) from fault
            kept = False
        # The agent need not be at the task's start, so its first state is checked as well.
        self._in_doubt = as_hidden(problem) is None
        self.plan.policy.rank(b"")
        return kept

    def step(self, state: State | Iterable[str]) -> Action | None:
        """The next action, or None at a goal. For a PDDL task, give the set of the true facts.

        Raises `StateNotCovered` off the plan, unless replanning finds a way on from there.
        Raises `GaveUp` where the plan gives up, with or without replanning.
        """
        if self._in_doubt:
            self._settle(state)
        try:
            action: Action = self.plan.policy.action(state)
        except GoalReached:
            return None
        except StateNotCovered as error:
            if self._replan is None or isinstance(error, GaveUp):
                raise
            return self._recover(self._replan, state, error)
        return action

    def _settle(self, state: Any) -> None:
        here = self._starting_at(state)
        try:
            if self.plan.problem is not self._problem or here.initial != self._problem.initial:
                self._adopt(here)
        except InvalidPlan as error:
            raise StateNotCovered(str(error)) from error
        self._in_doubt = False

    def _recover(
        self, replan: Callable[..., Any], state: Any, error: StateNotCovered
    ) -> Action | None:
        before, here = self._problem, self._starting_at(state)
        if self._problem is not before:
            self._earlier, self._in_doubt = [], True  # they were made for another world
        # Each plan covers all that follows from its own actions, so the newest is never left for
        # an older one unless the world departs from the model again.
        for plan in reversed(self._earlier):
            try:
                return plan.action(here.initial)
            except StateNotCovered:
                continue
        old, result = self.plan, self._replanned(replan, here)
        if result.plan is None:
            hopeless = self.plan.policy.best_effort and result.status == "unsolvable"
            kind = GaveUp if hopeless else StateNotCovered
            raise kind(f"{error}, and replanning ended as {result.status}") from error
        self._earlier += [] if self._in_doubt else [old]
        self._in_doubt = False
        return None if here.is_goal(here.initial) else self.plan.action(here.initial)

    def _replanned(self, replan: Callable[..., Any], problem: Problem[Any, Any]) -> Any:
        # A function that was written without odds in mind need not take an objective.
        aim = {"objective": "expected-cost"} if self.plan.objective == "expected-cost" else {}
        result = replan(problem, guarantee=self.plan.guarantee, **aim)
        if result.plan is not None:
            self.plan = result.plan
            self.replans += 1
        return result

    def _starting_at(self, observed: Any) -> Problem[Any, Any]:
        """A fact that was taken to be impossible changes the task, which is ground anew."""
        problem, task = self._problem, as_factored(self._problem)
        try:
            state = as_state(task, observed)
        except StateNotCovered as error:
            from_pddl = isinstance(task, Task) and task.ground.source and not task.ground.vocabulary
            if not (from_pddl and self._replan and isinstance(observed, Collection)):
                raise
            assert isinstance(task, Task)
            seen = [observed] if isinstance(observed, str) else observed
            try:
                self._problem = task.replace(initial=[*seen, *task.ground.static])
            except PlannerError:
                raise error from None
            return self._problem
        if task is None:
            return variant(problem, initial=state)
        ground = task.ground
        if isinstance(task, Task) and ground.source and ground.bound_to_start:
            self._problem = task.replace(initial=state)
            return self._problem
        basic = tuple([fact for fact in task.true_facts(state) if fact < ground.basic_count])
        return variant(task, initial=state, ground=attrs.evolve(ground, initial=basic))
