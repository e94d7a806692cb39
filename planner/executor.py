"""Follows a plan in a real agent loop."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, Generic, cast

from planner.checking.verification import rebound, verify
from planner.dynamics import is_constrained
from planner.factored.ground import GroundTask
from planner.factored.task import Task
from planner.model.contract import require_problem
from planner.model.overrides import variant
from planner.model.problem import Action, Problem, State
from planner.model.rewards import total_of
from planner.plan import Plan
from planner.plan_files import MOST_RECHECKED, load_plan, plan_for
from planner.plans.binding import LeftOut, MissingNumber
from planner.plans.policies.controller import Controller
from planner.plans.policies.observer import Departed, Observer
from planner.plans.policies.policy import Unproved
from planner.plans.policies.steps import GOAL
from planner.plans.tracking import BeliefSteps, Place, decide
from planner.support.errors import (
    GaveUp,
    GoalReached,
    InvalidPlan,
    LimitReached,
    PlannerError,
    StateNotCovered,
    UsageError,
)
from planner.support.files import FilePath
from planner.support.limits import Limits

MOST_EARLIER = 1000  # plans that are kept, in case the world comes back to them

_COLLECTIONS = frozenset([set, frozenset, dict, list, tuple])


def _same_world(one: GroundTask, other: GroundTask) -> bool:
    return one.facts is other.facts and one.static is other.static


class Executor(Generic[State, Action]):
    """Runs a plan: it gives the next action for each observation, where the guarantee is proved.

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
        self.plan: Plan[State, Action] = plan if problem is None else plan_for(problem, plan)
        if replan is not None and not callable(replan):
            raise UsageError("replan is the function that finds new plans: pass replan=solve")
        if replan is not None and self.plan.problem is None:
            raise UsageError("replanning needs the problem: Executor(plan, problem, replan=solve)")
        if (
            replan is not None
            and self.plan.objective == "reward"
            and self.plan.policy.inner is not None
        ):
            raise UsageError(
                "a reward plan with a horizon or rules is not replanned: use everywhere=True"
            )
        self.replans, self._replan = 0, replan
        self._given: Any = self.plan.problem
        self._source: Plan[Any, Any] = self.plan  # `plan` as it was made, before any change
        self._earlier: deque[Plan[Any, Any]] = deque(maxlen=MOST_EARLIER)
        self._place: Place | None = None
        self._interrupted: Place | None = None  # by an update, while an action was under way
        self._goes_on = False  # whether the plan since then begins with that action
        self._ruled: Any = None  # what follows a plan with rules on the whole run
        if self.plan.policy.inner is None:
            self._follow(self.plan)
        else:
            self._follow_rules()

    def _follow_rules(self) -> None:
        from planner.ruled_run import RuledRun

        self._ruled = RuledRun(self.plan, self._replan)
        self._ruled.replans = self.replans
        self._take(self._given)
        self._in_doubt = False

    def _by_rules(self, method: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return method(*arguments)
        finally:
            self.plan, self.replans = self._ruled.plan, self._ruled.replans

    def _follow(self, plan: Plan[Any, Any]) -> None:
        """Take up a plan that holds, with all built now that a step would wait for."""
        self.plan, policy = plan, plan._guarded()
        self._act, self._memory = policy.act_on_states, policy.start()
        self._in_doubt = self._outdated = False  # about the world; and since an update
        self._belief_steps: BeliefSteps = {}
        self._take(plan.problem)
        policy.prepare()

    def _take(self, problem: Problem[Any, Any]) -> None:
        """Take this for the world, which observations may have made differ from the given one."""
        self._problem, given = problem, self._given
        self._task = task = problem if isinstance(problem, Task) else None
        renumbered = (
            task and isinstance(given, Task) and task.ground.facts is not given.ground.facts
        )
        # The types of state that a step takes as they are. Packed ones are of the given task.
        self._as_given = _COLLECTIONS if renumbered else _COLLECTIONS | {bytes}

    def reset(self) -> None:
        """Forget the run, so that the next `start` or `step` begins a new one."""
        self._place = self._interrupted = None
        self._memory = self.plan.policy.start()
        if self._ruled is not None:
            self._by_rules(self._ruled.reset)

    def update(self, problem: Problem[State, Action]) -> bool:
        """The task has changed. The plan is kept if it still holds, and then the answer is True.

        If not, `replan` finds a new one. Failing that, `InvalidPlan` is raised, and the old plan is
        followed only where it is proved again. A run over percepts goes on from what is known.
        """
        require_problem(problem)
        if self._ruled is None and is_constrained(problem):
            self._follow_rules()
        if self._ruled is not None:
            return bool(self._by_rules(self._ruled.update, problem))
        place = self._interrupted or self._place
        self._given, self._in_doubt, self._outdated = problem, True, True
        self._take(problem)
        self._earlier.clear()
        self._goes_on = False
        self.reset()
        if place and place.node != GOAL and place.controller.suits(problem):
            self._interrupted = place
            if place.followed is None:
                raise InvalidPlan("a run that began without its task cannot go on: call reset()")
            return self._resume(place)
        return self._adopt(problem, self._source)

    def _adopt(self, problem: Problem[Any, Any], plan: Plan[Any, Any]) -> bool:
        """Follow the plan if it holds for the problem, and else a new one; or `InvalidPlan`."""
        try:
            if plan.guarantee == "best-effort" and self._replan is not None:
                raise InvalidPlan("the plan may now give up too soon")
            self._recheck(problem, plan)
        except InvalidPlan as fault:
            if self._replan is None:
                advice = "the plan does not hold for the changed task; pass replan=solve"
                raise InvalidPlan(f"{advice}\n{fault}") from fault
            if (result := self._replanned(self._replan, problem)).plan is None:
                verdict = f"the task has changed, and replanning ended as {result.status}"
                raise InvalidPlan(verdict) from fault
            return False
        return True

    def _recheck(self, problem: Problem[Any, Any], plan: Plan[Any, Any]) -> None:
        """Follow the same choices in another problem, if they are proved to hold there."""
        most = None if self._replan is None else MOST_RECHECKED + len(plan)
        try:
            self._follow(Plan(plan.guarantee, rebound(problem, plan, Limits(max_states=most))))
        except (LimitReached, LeftOut, MissingNumber) as error:
            raise InvalidPlan(str(error)) from error

    def _replanned(self, replan: Callable[..., Any], problem: Problem[Any, Any]) -> Any:
        """The result of planning anew, whose plan is followed if it has one."""
        aim: Any = {"objective": "expected-cost"} if self.plan.objective == "expected-cost" else {}
        if self.plan.objective == "reward":
            aim = {"objective": "reward", **total_of(None, self.plan.objective)._asdict()}
        result = replan(problem, guarantee=self.plan.guarantee, **aim)
        if result.plan is not None:
            self._follow(plan_for(problem, result.plan))
            self.replans += 1
            if self._interrupted is None:  # a plan for the rest of one run is of no use later
                self._source = self.plan
        return result

    # An agent that sees its state

    def step(self, state: State | Iterable[str]) -> Action | None:
        """The next action, or None at a goal. For a PDDL task, give the set of the true facts.

        Raises `StateNotCovered` off the plan, unless replanning finds a way on from there.
        Raises `GaveUp` where the plan gives up, with or without replanning.
        A plan that remembers its run must be given each state once, and `reset` for a new run.
        """
        seen: Any = state
        action: Action
        if self._ruled is not None:
            return cast("Action | None", self._by_rules(self._ruled.step, seen))
        if self._task is not None and type(seen) not in self._as_given:
            seen = self._readable(seen)
        if self._in_doubt:
            return self._recover(
                seen, StateNotCovered("the plan does not hold for the changed task")
            )
        try:
            action, self._memory = self._act(self._memory, seen)
        except GoalReached:
            return None
        except GaveUp:
            if self.plan.objective == "reward":  # no action applies, which ends the run
                return None
            raise
        except StateNotCovered as error:
            if self.plan.problem is None:
                raise
            return self._recover(seen, error)
        return action

    def _readable(self, state: Any) -> Any:
        """The state in a form that can be read twice, and by a task that was ground anew."""
        if type(state) is not bytes:
            return list(state) if isinstance(state, Iterator) else state
        return self._given.observed(state) if len(state) == len(self._given.initial) else state

    def _recover(self, seen: Any, error: StateNotCovered) -> Action | None:
        """The action for a state that the plan does not cover, if a proof or a search finds one."""
        changed = self._in_doubt or isinstance(error, Departed) or self.plan is not self._source
        worth_a_proof = changed or (isinstance(error, Unproved) and not self.plan.objective)
        if self._replan is None and not worth_a_proof:
            raise error
        before, in_doubt = self._problem, self._in_doubt
        here = self._starting_at(seen)
        try:
            return self._go_on(here, error, worth_a_proof)
        except StateNotCovered:
            if self._in_doubt and self._problem is not before and isinstance(before, Task):
                # An obstacle that is not reported again is gone; but what was lost stays lost.
                assert isinstance(here, Task)
                lost = before.ground.static.difference(here.ground.static, here.atoms(here.initial))
                self._take(before.replace(initial=before.initial_facts - lost) if lost else before)
                self._in_doubt = in_doubt or bool(lost)
            raise

    def _go_on(
        self, here: Problem[Any, Any], error: StateNotCovered, worth_a_proof: bool
    ) -> Action | None:
        """The action at the start of `here`: of an earlier plan, of this one, or of a new one."""
        if self._in_doubt and here.is_goal(here.initial):
            return None
        known = [*self._earlier, *([] if self._outdated else [self.plan])]
        for plan in reversed(known):
            with suppress(StateNotCovered):
                action: Action = self._action_of(plan, here)
                # It covers all that follows from its own actions, so it is the one to follow now.
                self._earlier = deque([x for x in known if x is not plan], MOST_EARLIER)
                self._follow(plan)
                return action
        old = self.plan
        if worth_a_proof and not old.policy.best_effort:
            with suppress(InvalidPlan):
                self._recheck(here, self._source)
        if self.plan is old:
            if self._replan is None:
                raise error
            if (result := self._replanned(self._replan, here)).plan is None:
                hopeless = old.policy.best_effort and result.status == "unsolvable"
                kind = GaveUp if hopeless else StateNotCovered
                raise kind(f"{error}, and replanning ended as {result.status}") from error
        self._earlier = deque(known, MOST_EARLIER)
        return None if here.is_goal(here.initial) else self.plan.action(here.initial)

    @staticmethod
    def _action_of(plan: Plan[Any, Any], here: Problem[Any, Any]) -> Any:
        """The action at the start of `here`, if the plan's world is the same."""
        own = plan.policy.ground
        if not isinstance(here, Task) or own is None or _same_world(here.ground, own):
            return plan.action(here.initial)
        if not own.static <= (facts := {*here.atoms(here.initial), *here.ground.static}):
            raise StateNotCovered
        if own.signature and here.ground.signature:
            now = here.ground.signature.constants
            if any(now.get(key, value) != value for key, value in own.signature.constants.items()):
                raise StateNotCovered
        return plan.action(facts)

    def _starting_at(self, seen: Any) -> Problem[Any, Any]:
        """The problem from this state on. If the task has no such state, it is ground anew."""
        problem, task = self._problem, self._task
        observer = self.plan.policy.observer if self.plan.problem is problem else Observer(task)
        try:
            state = observer.state_of(seen)
        except Departed as error:
            assert task is not None
            try:
                self._take(task.replace(initial=error.facts))
            except PlannerError:
                raise error from None
            self._in_doubt = True
            return self._problem
        return task.starting_at(state) if task else variant(problem, initial=state)

    # An agent that sees only percepts

    def start(self) -> Action | None:
        """Begin a run, or go on with one that `update` came into, and give its first action."""
        try:
            if self._interrupted is not None:
                if self._in_doubt:
                    self._resume(self._interrupted)
            elif self._in_doubt or self._problem is not self._given:
                if self._source.policy.controller is None:
                    self._controller()  # it raises now, and not after a search in vain
                self._adopt(self._given, self._source)
            controller = self._controller()
            if not controller.trusted and self.plan.problem is not None:
                verify(self.plan.problem, self.plan)
                controller.trusted = True
        except InvalidPlan as error:
            raise StateNotCovered(str(error)) from error
        sensed = self._interrupted.sensed if self._interrupted else frozenset()
        return self._begin(controller, sensed)

    def observe(self, percept: Any = None) -> Action | None:
        """The next action, or None when done, given what the last one has shown.

        For PDDL, that is the set of the atoms which it observed to be true; for a `Model`, a
        dictionary of the visible variables and those just observed. After an error, such as
        `StateNotCovered` for a percept that cannot be, the run stands where it stood.
        """
        place = self._interrupted or self._place
        if place is None or place.node == GOAL:
            self._controller()
            raise UsageError(f"{'the run is over' if place else 'no run is begun'}: call start()")
        percept = place.controller.read(place.node, percept)
        if self._interrupted is not None:
            return self._observe_after_update(place, percept)
        self._place = place.after(percept)
        action: Action | None = self._place.action
        return action

    def _observe_after_update(self, place: Place, percept: Any) -> Action | None:
        """The action that was given before the update has been taken, perhaps off the new plan."""
        if place.followed is None:
            raise StateNotCovered("a run that began without its task cannot go on: call reset()")
        if self._goes_on:
            self._begin(self._controller(), place.sensed)
            return self.observe(percept)
        try:
            place = place.after_change(self._present(place), self._given, percept)
            self._interrupted, self._in_doubt = place, True
            self._resume(place)
        except InvalidPlan as error:
            raise StateNotCovered(str(error)) from error
        return self._begin(self._controller(), place.sensed)

    def _present(self, place: Place) -> Any:
        """The given problem, starting from what is known at this place."""
        if place.followed is place.given and place.belief == place.given.initial:
            return self._given
        if self._given.ruled is not None or place.followed.ruled is not None:
            cause = "with hidden facts, a run under rules cannot go on in a changed task"
            raise InvalidPlan(f"{cause}; call reset() for a new run")
        try:
            return self._given.resumed(place.given, place.followed, place.belief, place.sensed)
        except PlannerError as error:
            cause = f"the run so far does not fit the changed task: {error}"
            raise InvalidPlan(f"{cause}; call reset() for a new run") from error

    def _resume(self, place: Place) -> bool:
        """Whether the rest of the old plan holds from this place. If not, a new one is followed."""
        self._goes_on = False
        here = self._present(place)
        rest = place.controller.from_node(place.node)
        self._goes_on = self._adopt(here, Plan(self.plan.guarantee, rest))
        return self._goes_on

    def _begin(self, controller: Controller, sensed: frozenset[str]) -> Action | None:
        action, node = decide(controller, controller.start(), None)
        problem, given = self.plan.problem, self._given
        belief = problem and problem.initial
        self._place = Place(
            controller, node, action, problem, belief, given, sensed, self._belief_steps
        )
        self._interrupted = None
        return cast("Action | None", action)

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
