"""What every kind of plan has in common. Views, files and checks are written against this."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from planner.factored.problem import FactoredProblem, as_factored
from planner.model.offers import Odds
from planner.model.problem import Guarantee, Problem
from planner.plans.policies.steps import Bounds, Figures, Step, odds_among
from planner.plans.wording import Wording, brief_state, wording_for
from planner.support.errors import GaveUp, GoalReached, PlannerError, StateNotCovered, UsageError
from planner.support.wording import brief

if TYPE_CHECKING:
    from planner.factored.ground import GroundAction
    from planner.plans.policies.rule import Rule

Document = dict[str, Any]

OBJECTIVES = ("expected-cost", "probability")


class NotApplicable(StateNotCovered):
    """The plan has an action for the state, but it does not apply there."""


class Policy(ABC):
    """Maps what the agent knows to an action."""

    compact = False  # whether it is a list of rules, and not of steps
    rules: tuple["Rule", ...] = ()
    choices: Mapping[int, Sequence["GroundAction"]] = {}  # for rules that name no one action
    shows_states = True  # if not, pictures have actions in their boxes
    objective: str | None = None  # "expected-cost" or "probability", if made with the odds in mind
    document: Document | None = None  # its file, if it was loaded without its problem

    def __init__(self, problem: Problem[Any, Any]) -> None:
        self.problem, self.task = problem, as_factored(problem)
        self.shows_states &= self.task is None

    @cached_property
    def facts(self) -> Sequence[str]:
        """As people read them."""
        return () if self.task is None else self.task.ground.shown_facts()

    def aiming(self, guarantee: Guarantee | str, objective: str | None) -> Self:
        """This new policy, with its objective set."""
        allowed = OBJECTIVES[1:] if guarantee == Guarantee.BEST_EFFORT else (None, *OBJECTIVES)
        if objective is not None and objective not in allowed:
            names = " or ".join(f'"{name}"' for name in allowed if name)
            raise UsageError(f"a {guarantee} plan's objective is {names}, not {brief(objective)}")
        self.objective = objective or allowed[0]
        return self

    @property
    def best_effort(self) -> bool:
        """If so, a list of rules gives up wherever none matches."""
        return self.objective == "probability"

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

    @property
    def controller(self) -> Any:
        """The same as a `Controller`, if it is for an agent that sees only percepts."""
        return None

    def rank(self, state: Any) -> int:
        """Where there are no steps to tell: roughly how far the state is from the goal."""
        return 0

    def odds(self) -> list[list[tuple[int, float, float]]]:
        """For each step, each branch's target, chance and mean cost."""
        odds, rows = Odds(self.problem), []
        for step in self.steps or ():
            found = odds_among(odds, step.state, step.action, step.outcomes)
            rows.append([(b.target, *pair) for b, pair in zip(step.branches, found, strict=True)])
        return rows

    @cached_property
    def figures(self) -> Mapping[Any, Figures]:
        """What views show of the odds, by each step's state. Without an objective, nothing."""
        if self.objective is None or not self.steps:
            return {}
        from planner.plans.policies.chain import EFFORT, Chain, TooTangled

        rows, value = self.odds(), None
        with suppress(TooTangled):
            chain = Chain(
                [[branch for branch in row if branch[1]] for row in rows], effort=EFFORT // 4
            )
            value = chain.probability if self.best_effort else chain.expected_cost
        return {
            step.state: Figures(tuple([p for _, p, _ in row]), value(number) if value else None)
            for number, (step, row) in enumerate(zip(self.steps, rows, strict=True))
        }

    @cached_property
    def words(self) -> Wording:
        return wording_for(self.problem)

    def observed(self, state: Any) -> Any:
        return as_state(self.task, state)

    def outside_state(self, state: Any) -> Any:
        """A step's state, as a caller would pass it to `action`."""
        if self.task is None:
            return state
        if self.task.ground.vocabulary:  # a dictionary could be no key
            return self.words.state(state)
        named = self.task.ground.named_count
        return frozenset([self.facts[f] for f in self.task.true_facts(state) if f < named])

    def _giving_up(self, state: Any) -> GaveUp:
        return GaveUp(f"the plan gives up in the state {brief_state(self.problem, state)}")

    def _refusal(self, state: Any, at_goal: bool) -> PlannerError:
        shown = brief_state(self.problem, state)
        if at_goal:
            return GoalReached(f"the goal is reached in the state {shown}")
        return StateNotCovered(f"the plan does not cover the state {shown}")


def as_state(task: FactoredProblem | None, state: Any) -> Any:
    """The state itself; for a factored task, a collection of true facts stands for one too."""
    if task is None:
        return frozenset(state) if type(state) is set else state  # equal, and hashable
    if type(state) is bytes and len(state) == len(task.initial):
        return state
    if isinstance(state, str | bytes) or not isinstance(state, Iterable):
        advice = "give the set of the facts that are true"
        advice = "give a dictionary of values" if task.ground.vocabulary else advice
        raise StateNotCovered(f"{brief(state)} is not a state: {advice}")
    if task.ground.static and isinstance(state, set | frozenset):
        state = state - task.ground.static  # often most of the facts, and far quicker this way
    try:
        return task.state_of(state)
    except UsageError as error:
        raise StateNotCovered(f"the plan does not cover this state: {error}") from error
