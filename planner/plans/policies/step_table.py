"""The policy of an explicit plan: one step for each state that it reaches."""

from collections.abc import Callable, Container
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from planner.model.problem import Problem
from planner.plans.policies.policy import Policy, not_applicable
from planner.plans.policies.steps import GIVE_UP, Bounds, Step, StepColumns, same_action, worst_case
from planner.support.errors import StateNotCovered
from planner.support.process import no_collections
from planner.support.wording import brief


class StepTable(Policy):
    exact = True
    ambiguous: Container[Any] = ()  # the states whose action has a key that another shares
    _nearby: Callable[[Any], Any] | None = None

    def __init__(
        self, problem: Problem[Any, Any] | None, steps: tuple[Step, ...] | StepColumns
    ) -> None:
        super().__init__(problem)
        if isinstance(steps, StepColumns):
            self.columns, self.explicit_size = steps, len(steps.actions)
        else:
            self.steps, self.explicit_size = steps, len(steps)

    def __len__(self) -> int:
        return self.explicit_size

    @cached_property
    def steps(self) -> tuple[Step, ...]:  # type: ignore[override]
        with no_collections():
            return self.columns.steps()

    @cached_property
    def columns(self) -> StepColumns:
        return StepColumns.of(self.steps)

    @cached_property
    def bounds(self) -> Bounds:
        if self.everywhere:
            return worst_case(self.reached_steps())
        return worst_case(self.columns if "columns" in vars(self) else self.steps)

    @cached_property
    def controller(self) -> Any:
        from planner.plans.policies.controller import controller_of

        return controller_of(self.problem, self.steps)

    @cached_property
    def actions(self) -> dict[Any, Any]:
        """The action, or `GIVE_UP`, in each state where it acts."""
        return dict(zip(self.columns.states, self.columns.actions, strict=False))

    @cached_property
    def assumes_odds(self) -> bool:
        branches = any(end - start > 1 for start, end in pairwise(self.columns.starts))
        return branches and self.dynamics.assumes_odds

    def within(self, proved: dict[Any, Any], nearby: Callable[[Any], Any] | None) -> Self:
        """A copy that makes only the proved choices; and in other states, those of `nearby`."""
        guarded = copy(self)
        guarded.actions, guarded._nearby = proved, nearby
        return guarded

    def action(self, state: Any) -> Any:
        if self.task is not None or type(state) is set:
            state = self.observer.state_of(state)
        try:
            action = self.actions[state]
        except KeyError:
            if state in self._states:
                raise self._unproved(state) from None
        except TypeError:
            pass
        else:
            if action is GIVE_UP:
                raise self._giving_up(state)
            return action
        try:
            at_goal = self._is_goal(state)
        except Exception as error:  # the caller's value need not be a state at all
            raise StateNotCovered(f"{brief(state)} is not a state of this plan") from error
        if self._nearby and not at_goal and (action := self._nearby(state)) is not None:
            return action
        raise self._refusal(state, at_goal)

    @cached_property
    def _states(self) -> set[Any]:
        return set(self.columns.states[: len(self)])

    def _is_goal(self, state: Any) -> bool:
        return bool(self.problem.is_goal(state))

    def own_state(self, problem: Problem[Any, Any], state: Any) -> Any:
        """What its steps have in place of a state of another problem."""
        return state

    def action_in(self, problem: Problem[Any, Any], state: Any) -> Any:
        """Another problem's own action, for one of its states that is not a goal."""
        planned = self.action(state)
        for action in same_action(problem, state, planned, self.problem):
            return action
        raise not_applicable(planned, problem, state)
