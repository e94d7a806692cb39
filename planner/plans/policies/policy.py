"""What every kind of plan has in common. Views, files and checks are written against this."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from planner.factored.ground import GroundAction
from planner.factored.problem import as_factored
from planner.model.problem import Problem
from planner.plans.policies.steps import Bounds, Rule, Step
from planner.plans.wording import Wording, brief_state, wording_for
from planner.support.errors import GaveUp, GoalReached, PlannerError, StateNotCovered, UsageError
from planner.support.wording import brief

Document = dict[str, Any]


class Policy(ABC):
    """Maps what the agent knows to an action."""

    compact = False  # whether it is a list of rules, and not of steps
    rules: tuple[Rule, ...] = ()
    choices: Mapping[int, Sequence[GroundAction]] = {}  # for rules that name no one action
    objective: str | None = None  # "expected-cost" or "probability", if made with the odds in mind
    document: Document | None = None  # its file, if it was loaded without its problem

    def __init__(self, problem: Problem[Any, Any]) -> None:
        self.problem, self.task = problem, as_factored(problem)
        self.facts: Sequence[str] = () if self.task is None else self.task.ground.facts

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def action(self, state: Any) -> Any:
        """Raises `GoalReached` at a goal, and `StateNotCovered` off the plan."""

    @cached_property
    @abstractmethod
    def steps(self) -> tuple[Step, ...] | None:
        """Its exact graph, or None if that is too large to make."""

    @cached_property
    @abstractmethod
    def bounds(self) -> Bounds: ...

    @cached_property
    def start(self) -> int | None:
        """The step or rule that comes first: `GOAL` if none has to, and None if none applies."""
        return 0

    def rank(self, state: Any) -> int:
        """Where there are no steps to tell: roughly how far the state is from the goal."""
        return 0

    @cached_property
    def words(self) -> Wording:
        return wording_for(self.problem)

    def observed(self, state: Any) -> Any:
        """The state itself; for a factored task, a collection of true facts stands for one too."""
        task = self.task
        if task is None:
            return frozenset(state) if type(state) is set else state  # equal, and hashable
        if type(state) is bytes and len(state) == len(task.initial):
            return state
        if isinstance(state, str | bytes) or not isinstance(state, Iterable):
            advice = "give the set of the facts that are true"
            raise StateNotCovered(f"{brief(state)} is not a state: {advice}")
        if task.ground.static and isinstance(state, set | frozenset):
            state = state - task.ground.static  # often most of the facts, and far quicker this way
        try:
            return task.state_of(state)
        except UsageError as error:
            raise StateNotCovered(f"the plan does not cover this state: {error}") from error

    def _giving_up(self, state: Any) -> GaveUp:
        return GaveUp(f"the plan gives up in the state {brief_state(self.problem, state)}")

    def _refusal(self, state: Any, at_goal: bool) -> PlannerError:
        shown = brief_state(self.problem, state)
        if at_goal:
            return GoalReached(f"the goal is reached in the state {shown}")
        return StateNotCovered(f"the plan does not cover the state {shown}")
