"""Policies that are given by their choices alone. Their steps are made when a view needs them."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from planner.plans.policies.policy import Policy
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import Step, unfold
from planner.support.errors import GaveUp

MOST_COUNTED = 2_000_000  # states with their steps; a larger plan's figures are sampled


class Choices(StepTable):
    """`actions` has the action, or `GIVE_UP`, in each state where it acts."""

    def __init__(self, problem: Any, actions: dict[Any, Any], everywhere: bool = False) -> None:
        Policy.__init__(self, problem)
        self.actions, self.explicit_size, self.everywhere = actions, len(actions), everywhere
        self._states = set()  # it has no step that is not proved

    @cached_property
    def steps(self) -> tuple[Step, ...]:  # type: ignore[override]
        return unfold(self.problem, self.action, also=self._further_starts())

    def _further_starts(self) -> Sequence[Any]:
        return list(self.actions) if self.everywhere else ()


class Schedule(Choices):
    """For a `Timed` problem. Each state's `changes` are counts of steps left, and their actions.

    An action, which is in a list of one or none, holds from its count up to the next.
    """

    def __init__(
        self, problem: Any, changes: Mapping[Any, tuple[list[int], list[Any]]], everywhere: bool
    ) -> None:
        super().__init__(problem, {}, everywhere)
        self._changes = changes
        self.explicit_size = min(len(changes) * (problem.horizon + 1), MOST_COUNTED)

    def __len__(self) -> int:
        return len(self.steps)

    def action(self, state: Any) -> Any:
        problem = self.problem
        if (at_goal := problem.is_goal(state)) or state.memory is None:
            raise self._refusal(state, at_goal)
        counts, actions = self._changes.get(problem.without_step(state), ((), ()))
        place = bisect_right(counts, problem.steps_left(state))
        if place and (chosen := actions[place - 1]):
            return chosen[0]
        if problem.inner.actions(state.state) or problem.broken(state):
            raise self._refusal(state, False)
        raise GaveUp(f"no action applies in the state {self.brief(state)}")

    def _further_starts(self) -> Sequence[Any]:
        problem = self.problem
        if not self.everywhere or problem.untimed is not problem.original:
            return ()
        return [problem.initial._replace(state=state) for state in self._changes]
