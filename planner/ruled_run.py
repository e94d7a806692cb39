"""What an `Executor` does for a plan with rules on the whole run: it keeps track of that run."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from planner.checking.verification import verify_within
from planner.dynamics import is_constrained
from planner.plan import Plan
from planner.plan_files import MOST_RECHECKED, adopted, plan_for
from planner.plans.binding import LeftOut
from planner.plans.policies.memory import Relayed
from planner.plans.policies.observer import Departed, Observer
from planner.plans.wording import brief_state
from planner.requirements.constrained import Constrained, Tracked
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
from planner.support.limits import Limits

_CHANGED = "the plan does not hold for the changed task"
_UNPROVED = (InvalidPlan, LimitReached, LeftOut, WrongTask)


class _Hopeless(InvalidPlan):
    """It is proved that no plan goes on from here."""


class RuledRun:
    """Follows the plan's own memory; and with the problem at hand, the rules themselves.

    A new plan is for what is left of the rules, so it serves only for the rest of one run.
    """

    def __init__(self, plan: Plan[Any, Any], replan: Callable[..., Any] | None) -> None:
        self._given: Any = plan.problem if is_constrained(plan.problem) else None
        if replan is not None and plan.policy.remembers and self._given is None:
            raise UsageError("replanning needs the problem with its requirements and limits")
        self._home, self._replan, self.replans = plan, replan, 0
        self._is_stale = False  # whether the problem has changed since `_home` was proved
        self._world: Any = None
        self.reset()

    def reset(self) -> None:
        self._follow(self._home)
        self._in_doubt, self._is_over = self._is_stale, False
        # The last state, in the problem that it is of, and the action that was given there.
        self._last: tuple[Constrained, Tracked, Any] | None = None
        self._take(self._given)

    def _follow(self, plan: Plan[Any, Any]) -> None:
        self.plan, self._policy = plan, plan._guarded()
        self._memory = self._earlier_memory = self._policy.start()
        self._policy.prepare()
        self._in_doubt = False

    def _take(self, world: Any) -> None:
        if world is not self._world:
            self._world, self._observer = world, Observer(world.inner.task)

    @property
    def _is_strict(self) -> bool:
        """Without a memory, a plan may be asked about any state at any time."""
        return self._policy.remembers or self.plan is not self._home

    def step(self, seen: Any) -> Any:
        seen = list(seen) if isinstance(seen, Iterator) else seen
        if self._is_over and not self._home._guarded().remembers:
            with suppress(StateNotCovered):
                return self._act(seen, None)
            self.reset()  # as with any plan without a memory, another state begins a new run
        if self._given is None:
            return self._act(seen, None)
        seen = self._given.unwrapped(seen)
        if type(seen) is bytes and self._world is not self._given:
            seen = self._given.observed(self._given.initial._replace(state=seen))
        here, error = self._place_of(seen), StateNotCovered(_CHANGED)
        if not self._in_doubt:
            try:
                return self._act(self._passed_on(here), here)
            except StateNotCovered as fault:
                if isinstance(fault, GaveUp) or self._is_over or self._replan is None:
                    raise
                error = fault
        elif self._world.is_goal(here):
            return self._end()
        try:
            self._go_on(here, self._memory, self._in_doubt)
        except InvalidPlan as fault:
            is_lost = self.plan.policy.best_effort and isinstance(fault, _Hopeless)
            raise (GaveUp if is_lost else StateNotCovered)(f"{error}, {fault}") from error
        return self._act(self._passed_on(here), here)

    def _passed_on(self, here: Tracked) -> Any:
        own = self._policy.problem
        is_same = is_constrained(own) and own.original is self._world.original
        return here if is_same else self._world.observed(here)

    def _act(self, seen: Any, here: Tracked | None) -> Any:
        world = self._world
        try:
            action, memory = self._policy.act(self._memory, seen)
        except GoalReached:
            if here is not None and self._is_strict and not (self._is_over or world.is_goal(here)):
                raise self._failure(here, world.broken(here, True) or "is at no goal") from None
            return self._end()
        except StateNotCovered as error:
            if isinstance(error, GaveUp) and self.plan.objective == "reward":
                return self._end()  # no action applies
            if self._is_over:
                raise StateNotCovered("the run is over: call reset() for a new one") from None
            if here is not None and not isinstance(error, GaveUp) and (why := world.broken(here)):
                raise self._failure(here, why) from None
            raise
        if self._is_over:
            raise StateNotCovered("the run is over: call reset() for a new one")
        if here is not None:
            if why := world.broken(here):
                if self._is_strict:
                    raise self._failure(here, why)
                here = world.initial._replace(state=here.state)
            self._last, action = (world, here, action), self._given.given_action(action)
        self._earlier_memory, self._memory = self._memory, memory
        return action

    def _end(self) -> None:
        self._is_over = self._is_strict
        if not self._is_over:
            self._last = None

    def _failure(self, here: Tracked, why: str) -> StateNotCovered:
        return StateNotCovered(f"the run {why} in the state {brief_state(self._world, here)}")

    def _place_of(self, seen: Any) -> Tracked:
        """The state, with the run so far. If the task has no such state, it is ground anew."""
        try:
            state = self._observer.state_of(seen)
        except Departed as error:
            try:
                self._take(self._world.replace(initial=error.facts))
            except PlannerError:
                raise error from None
            state, self._in_doubt = self._world.initial.state, True
        if self._last is None:
            return self._world.initial._replace(state=state)  # type: ignore[no-any-return]
        old, before, action = self._last
        if action is not None:
            own = state if old is self._world else _state_in(old, self._world, state)
            before = old.seen_after(before, action, own)
        return self._world.carried(old, before._replace(state=state))  # type: ignore[no-any-return]

    def _go_on(self, here: Tracked, memory: Any, may_hold: bool = True) -> bool:
        """Whether the plan holds from here with this memory. If not, a new one is followed."""
        if why := here.memory is None and self._world.broken(here):
            raise _Hopeless(f"and the run {why}")
        rest, old = self._world.resumed(here), self._policy
        if may_hold and not (old.best_effort and self._replan):
            with suppress(*_UNPROVED):
                kept = Relayed(rest, old.inner if isinstance(old, Relayed) else old, memory)
                verify_within(
                    rest, plan := Plan[Any, Any](self.plan.guarantee, kept), self._limits()
                )
                self._follow(plan)
                return True
        self._follow(self._replanned(rest))
        return False

    def _limits(self) -> Limits:
        return Limits(max_states=self._replan and MOST_RECHECKED + len(self.plan))

    def _replanned(self, problem: Constrained) -> Plan[Any, Any]:
        if self._replan is None:
            raise InvalidPlan("so pass replan=solve")
        aim = {"objective": "expected-cost"} if self.plan.objective == "expected-cost" else {}
        result = self._replan(problem, guarantee=self.plan.guarantee, **aim)
        if result.plan is None:
            kind = _Hopeless if result.status == "unsolvable" else InvalidPlan
            raise kind(f"and replanning ended as {result.status}")
        self.replans += 1
        return plan_for(problem, result.plan)

    def update(self, problem: Any) -> bool:
        if not is_constrained(problem):
            raise UsageError(
                "this plan keeps to requirements or limits, which the changed task lacks: put "
                "them on it too, or use problem.replace(...)"
            )
        old, self._given = self._given, problem
        self._is_stale = self._in_doubt = True
        self._take(problem)
        try:
            if self._last is None or self._is_over:
                return self._begin_anew()
            return self._resume(old)
        except InvalidPlan as fault:
            raise InvalidPlan(f"{_CHANGED}, {fault}") from fault
        except StateNotCovered as error:
            raise InvalidPlan(f"the run so far does not fit the changed task: {error}") from error

    def _begin_anew(self) -> bool:
        self.reset()
        home, plan = self._home, None
        if not (home.policy.best_effort and self._replan):
            with suppress(*_UNPROVED):
                plan = adopted(self._given, home, self._limits())
        self._home = self._replanned(self._given) if plan is None else plan
        self._is_stale = False
        self.reset()
        return plan is not None

    def _resume(self, old: Constrained) -> bool:
        """Go on from the changed task's start, if that has moved; or else from the last state."""
        assert self._last is not None
        (last_world, before, action), world = self._last, self._world
        if world.observed(world.initial) != old.observed(old.initial):
            here = self._place_of(world.initial.state)
            is_kept = world.is_goal(here) or self._go_on(here, self._memory)
            self._last = world, here, None
            return is_kept
        if (state := _state_in(world, last_world, before.state)) is None:
            raise StateNotCovered("it has no such state as the last one")
        here = world.carried(last_world, before._replace(state=state))
        is_kept = self._go_on(here, self._memory if action is None else self._earlier_memory)
        if action is not None:  # it is under way, perhaps off the new plan
            with suppress(StateNotCovered, GoalReached):
                own, memory = self._policy.act(self._memory, self._passed_on(here))
                if own == action:
                    self._memory = memory
                    return is_kept
            self._in_doubt = True
        return is_kept


def _state_in(problem: Constrained, source: Constrained, state: Any) -> Any:
    """The problem's own state for one of the source's original, or None if it has no such state."""
    with suppress(StateNotCovered):
        seen = source.observed(source.initial._replace(state=state))
        return Observer(problem.inner.task).state_of(seen)
    return None
