"""What every kind of plan has in common. Views, files and checks are written against this."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from planner.dynamics import Dynamics
from planner.factored.ground import NARROWED
from planner.factored.problem import FactoredProblem, as_factored
from planner.model.problem import Guarantee, Problem
from planner.plans import runtime
from planner.plans.policies.graph import PolicyGraph, StepOdds
from planner.plans.policies.steps import Bounds, Figures, Step, odds_among, unfold
from planner.plans.wording import Wording, brief_state, wording_for
from planner.support.errors import GaveUp, GoalReached, PlannerError, StateNotCovered, UsageError
from planner.support.wording import brief, suggestion

if TYPE_CHECKING:
    from planner.factored.ground import GroundAction
    from planner.plans.policies.rule import Rule

Document = dict[str, Any]

OBJECTIVES = ("expected-cost", "probability")


class NotApplicable(StateNotCovered):
    """The plan has an action for the state, but it does not apply there."""


class Unproved(StateNotCovered):
    """The plan has an action for the state, but its guarantee is not proved from there."""


class Departed(StateNotCovered):
    """A fact is seen to differ from what the task takes for granted. `facts` is all that holds."""

    def __init__(self, message: str, facts: frozenset[str] = frozenset()) -> None:
        super().__init__(message)
        self.facts = facts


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
        self.ground = self.task.ground if self.task else None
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

    @property
    def assumes_odds(self) -> bool:
        """Whether its figures rest on equal odds that nobody gave."""
        branches = self.compact or any(len(step.branches) > 1 for step in self.steps or ())
        return branches and Dynamics(self.problem).assumes_odds

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def action(self, state: Any) -> Any:
        """The plan's choice, proved or not. `GoalReached` at a goal, `StateNotCovered` for none."""

    def start(self) -> Any:
        """The memory with which a run begins."""
        return None

    def act(self, memory: Any, observation: Any) -> tuple[Any, Any]:
        """The plan's choice, proved or not, and the next memory. It raises what `action` does."""
        return self.action(observation), memory

    def graph(self) -> PolicyGraph | None:
        """Its exact graph, or None if it has only its rules to show."""
        return self._graph

    def unfolded(self, most: float) -> PolicyGraph:
        """Its exact graph, even if rules must be followed into `most` states to make it.

        Raises `LimitReached` past those, and `StateNotCovered` where the rules have no action.
        """
        return self.graph() or self._graph_of(unfold(self.problem, self.action, most=most))

    @cached_property
    def _graph(self) -> PolicyGraph | None:
        return None if self.steps is None else self._graph_of(self.steps)

    def _graph_of(self, steps: Sequence[Step]) -> PolicyGraph:
        return PolicyGraph(steps, self.initial, self.words, self.objective, self._odds_of)

    def _odds_of(self, step: Step) -> StepOdds:
        return odds_among(Dynamics(self.problem), step.state, step.action, step.outcomes)

    @property
    def initial(self) -> Any:
        """The state of the graph's first node."""
        return self.problem.initial

    @property
    def name(self) -> str:
        """What the problem is called."""
        if self.task is not None:
            return self.task.ground.problem_name or "PDDL task"
        document = self.document or {}
        names = document["task"] if isinstance(document.get("task"), dict) else document
        return str(names.get("problem", type(self.problem).__name__))

    @property
    def explicit_size(self) -> int:
        """How many states it is known to reach: 0 for rules that were not made from steps."""
        size = (self.document or {}).get("explicit")
        return min(size, sys.maxsize) if type(size) is int else 0 if self.compact else len(self)

    def known_at(self) -> Sequence[str]:
        """What the agent knows at each node and at the end, where nodes are not states."""
        return ()

    def outside_action(self, action: Any) -> Any:
        """A step's action as plain data: the name of a ground action, or else the action."""
        return action if self.task is None else str(action)

    def outside_outcome(self, step: Step, outcome: Any) -> Any:
        """A branch's outcome as plain data."""
        return self.outside_state(outcome)

    @cached_property
    @abstractmethod
    def steps(self) -> tuple[Step, ...] | None:
        """Its exact graph, or None if that is too large to make."""

    @cached_property
    @abstractmethod
    def bounds(self) -> Bounds: ...

    @cached_property
    def first_rule(self) -> int | None:
        """The rule that comes first: `GOAL` if none has to, and None if none applies."""
        return 0

    @property
    def controller(self) -> Any:
        """The same as a `Controller`, if it is for an agent that sees only percepts."""
        return None

    def prepare(self) -> None:
        """Build now what the first `action` would otherwise wait for."""
        if self.task is not None and self.task.ground.vocabulary is None:
            _ = self.observed.world
        self.rank(b"")

    def rank(self, state: Any) -> int:
        """Where there are no steps to tell: roughly how far the state is from the goal."""
        return 0

    def odds(self) -> list[list[tuple[int, float, float]]]:
        """For each step, each branch's target, chance and mean cost."""
        odds, rows = Dynamics(self.problem), []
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

    @cached_property
    def observed(self) -> "Observer":
        return Observer(self.task)

    def outside_state(self, state: Any) -> Any:
        """A step's state, as a caller would pass it to `action`."""
        if self.task is None:
            return state
        if self.task.ground.vocabulary:  # a dictionary could be no key
            return self.words.state(state)
        named = self.task.ground.named_count
        changing = [self.facts[f] for f in self.task.true_facts(state) if f < named]
        return frozenset(changing + self.task.kept_facts)

    def _unproved(self, state: Any) -> Unproved:
        shown = brief_state(self.problem, state)
        return Unproved(f"the plan does not cover the state {shown}: it is not proved from there")

    def _giving_up(self, state: Any) -> GaveUp:
        return GaveUp(f"the plan gives up in the state {brief_state(self.problem, state)}")

    def _refusal(self, state: Any, at_goal: bool) -> PlannerError:
        shown = brief_state(self.problem, state)
        if at_goal:
            return GoalReached(f"the goal is reached in the state {shown}")
        return StateNotCovered(f"the plan does not cover the state {shown}")


class Observer:
    """Gives the state that an observation stands for. `Departed` if the task has no such state."""

    def __init__(self, task: FactoredProblem | None) -> None:
        self._task = task

    @cached_property
    def world(self) -> runtime.World:
        assert self._task is not None
        return runtime.World(self._task.ground.assumptions())

    def __call__(self, state: Any) -> Any:
        if (task := self._task) is None:
            return frozenset(state) if type(state) is set else state  # equal, and hashable
        if type(state) is bytes and len(state) == len(task.initial):
            return state
        try:
            if task.ground.vocabulary is None:
                return task.state_of(self.world.read(state))
            if isinstance(state, Mapping):
                return task.state_of(state)
            raise StateNotCovered(f"{brief(state)} is not a state: give a dictionary of values")
        except runtime.Departure as error:
            message = f"the plan does not cover this state: {error}"
            if error.atom:
                ground = task.ground
                known = [*ground.facts[: ground.named_count], *sorted(ground.static)]
                message += NARROWED if ground.narrowed else suggestion(error.atom, known)
            raise Departed(message, frozenset(error.facts)) from None
        except (UsageError, runtime.Unreadable) as error:
            raise StateNotCovered(f"the plan does not cover this state: {error}") from None
