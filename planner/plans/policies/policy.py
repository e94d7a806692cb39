"""What every kind of plan has in common. Views, files and checks are written against this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import starmap
from typing import TYPE_CHECKING, Any, Self

from planner.dynamics import Dynamics, is_constrained
from planner.factored import is_task
from planner.model.problem import Guarantee, Problem
from planner.plans.policies.graph import PolicyGraph, StepOdds
from planner.plans.policies.steps import Bounds, Step, odds_among, unfold, worst_case
from planner.plans.wording import Wording, brief_state, name_of, wording_for
from planner.support.errors import GaveUp, GoalReached, PlannerError, StateNotCovered, UsageError
from planner.support.numbers import counter_text, range_text
from planner.support.wording import brief

if TYPE_CHECKING:  # a Python problem starts sooner without these
    from planner.factored.ground import GroundAction, GroundTask
    from planner.factored.task import Task
    from planner.plans.policies.observer import Observer
    from planner.plans.policies.rule import Rule
    from planner.plans.records import PlanFile

Act = Callable[[Any, Any], tuple[Any, Any]]

GUARANTEES = '"best-effort", "strong" or "strong-cyclic"'
OBJECTIVES = ("expected-cost", "probability")

# These are not pickled.
_CACHES = ("dynamics", "words", "observer", "index", "runner", "_graph", "_literal_text")


class NotApplicable(StateNotCovered):
    """The plan has an action for the state, but it does not apply there."""


class Unproved(StateNotCovered):
    """The plan has an action for the state, but its guarantee is not proved from there."""


class Policy(ABC):
    """Maps a memory and an observation to an action and the next memory.

    A run begins with `start`, and goes on by `act`. A policy that needs no memory defines only
    `action`. One that was loaded without its problem has None for it, and keeps its `file`.
    """

    compact = False  # whether it is a list of rules
    everywhere = False  # whether it has steps that no run from the start reaches
    exact = False  # whether its `bounds` are exact, and not upper bounds
    steps: tuple[Step, ...] = ()  # none, if it is compact
    rules: tuple["Rule", ...] = ()
    first_rule: int | None = None  # at the start: `GOAL` if none is needed, None if none matches
    choices: Mapping[int, Sequence["GroundAction"]] = {}  # for rules that name no one action
    objective: str | None = None  # "expected-cost" or "probability", if made with the odds in mind
    task: "Task | None" = None  # the problem, if its states are sets of facts
    ground: "GroundTask | None" = None  # those facts
    file: "PlanFile | None" = None
    inner: "Policy | None" = None  # the policy that chooses, if this one only passes states on
    remembers = False  # whether it is shown whole states, and yet needs a memory

    def __init__(self, problem: Problem[Any, Any] | None) -> None:
        self.problem: Any = problem
        if is_task(problem):
            self.task, self.ground = problem, problem.ground

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _CACHES}

    @abstractmethod
    def __len__(self) -> int: ...

    def aiming(self, guarantee: Guarantee | str, objective: str | None) -> Self:
        """This new policy, with its objective set."""
        allowed = objectives_for(guarantee)
        if objective is not None and objective not in allowed:
            names = " or ".join(f'"{name}"' for name in allowed if name)
            raise UsageError(f"a {guarantee} plan's objective is {names}, not {brief(objective)}")
        self.objective = objective or allowed[0]
        return self

    # Acting

    def start(self) -> Any:
        """The memory with which a run begins."""
        return None

    def act(self, memory: Any, observation: Any) -> tuple[Any, Any]:
        """The plan's choice, and the next memory. It raises what `action` does."""
        return self.action(observation), memory

    def noted(self, memory: Any, observation: Any) -> Any:
        """A memory with which `act` does the same for this observation, perhaps a smaller one."""
        return memory

    @property
    def act_on_states(self) -> Act:
        """`act`, for an agent whose observations are whole states."""
        return self.act

    @abstractmethod
    def action(self, state: Any) -> Any:
        """The plan's choice, proved or not. `GoalReached` at a goal, `StateNotCovered` for none."""

    @property
    def controller(self) -> Any:
        """The same as a `Controller`, if it is for an agent that sees only percepts."""
        return None

    def prepare(self) -> None:
        """Build now what the first action would otherwise wait for."""
        if self.task is not None and self.task.ground.vocabulary is None:
            _ = self.observer.world

    @cached_property
    def observer(self) -> "Observer":
        from planner.plans.policies.observer import Observer

        return Observer(self.task)

    @cached_property
    def dynamics(self) -> Dynamics:
        return Dynamics(self.problem)

    # Its graph and figures

    @property
    def shown(self) -> "Policy":
        """What views read. Its states have the memory too, if there is one."""
        return self if self.inner is None else self.inner.shown

    def graph(self) -> PolicyGraph | None:
        """Its exact graph, or None if it has only its rules to show."""
        return self._graph

    def given_steps(self, steps: Sequence[Step]) -> tuple[Step, ...]:
        """Steps of its graph, with the user's own states and actions."""
        return tuple(steps) if self.inner is None else self.inner.given_steps(steps)

    def shown_graph(self) -> PolicyGraph | None:
        """The same; but None too if rules with ranges say in fewer lines what its steps would."""
        graph = self.graph()
        is_longer = graph is not None and len(graph.steps) > len(self.rules)
        return None if is_longer and any(rule.ranges for rule in self.rules) else graph

    def unfolded(self, most: float) -> PolicyGraph:
        """Its exact graph, even if rules must be followed into `most` states to make it.

        Raises `LimitReached` past those, and `StateNotCovered` where the rules have no action.
        """
        return self.graph() or self._graph_of(unfold(self.problem, self.action, most=most))

    @cached_property
    def _graph(self) -> PolicyGraph | None:
        return self._graph_of(self.reached_steps())

    def reached_steps(self) -> Sequence[Step]:
        """Those that a run from the start can reach, which come first."""
        if not self.everywhere:
            return self.steps
        count = min(len(self.steps), 1)
        for number, step in enumerate(self.steps):
            if number < count:
                count = max([count, *[branch.target + 1 for branch in step.branches]])
        return self.steps[:count]

    def _graph_of(self, steps: Sequence[Step]) -> PolicyGraph:
        return PolicyGraph(steps, self.initial, self.words, self.objective, self._odds_of)

    def _odds_of(self, step: Step) -> StepOdds:
        return odds_among(self.dynamics, step.state, step.action, step.outcomes)

    @cached_property
    def initial(self) -> Any:
        """The state of the graph's first node."""
        return self.problem.initial

    @cached_property
    def bounds(self) -> Bounds:
        return worst_case(self.steps)

    @property
    def best_effort(self) -> bool:
        """Whether it aims only at the best chance. If so, rules give up wherever none matches."""
        return self.objective == "probability"

    @property
    def gives_up_otherwise(self) -> bool:
        """Whether a state may match no rule, and the plan then gives up."""
        return self.best_effort and all(rule.condition or rule.ranges for rule in self.rules)

    @cached_property
    def assumes_odds(self) -> bool:
        """Whether its figures rest on equal odds that nobody gave."""
        branches = self.compact or any(len(step.branches) > 1 for step in self.steps)
        return branches and self.dynamics.assumes_odds

    @cached_property
    def explicit_size(self) -> int:
        """How many states it is known to reach: 0 for rules that were not made from steps."""
        return len(self.steps)

    def rule_task(self) -> "Task | None":
        """The task, if the rules can be followed from its start by its ground actions alone."""
        return None

    def rank(self, state: Any) -> int:
        """Roughly how far the state is from the goal, where there is no graph to tell."""
        return 0

    def percepts(self) -> Sequence[Hashable]:
        """The percepts that it branches on, which its steps do not hold."""
        return ()

    # Its words

    @cached_property
    def name(self) -> str:
        """What the problem is called."""
        if self.ground is not None:
            return self.ground.problem_name or "PDDL task"
        return name_of(self.problem)

    @cached_property
    def words(self) -> Wording:
        return wording_for(self.problem)

    def tests(self, rule: "Rule") -> list[str]:
        """The rule's literals, and then its ranges, as people read them."""
        texts = [*map(self._literal_text, rule.condition), *starmap(self._range_text, rule.ranges)]
        return list(dict.fromkeys(texts))  # two requirements may remember one event

    def _range_text(self, number: int, low: Any, high: Any) -> str:
        assert self.ground is not None
        name, _, most, _ = self.ground.numbers[number]
        if name == "(#faults)":
            return counter_text(name, low, low if low == most else high)
        return range_text(self.ground.number_names[number], low, high)

    @cached_property
    def _literal_text(self) -> Callable[[int], str]:
        from planner.factored.derived import formula_text

        assert self.ground is not None
        return cache(partial(formula_text, self.ground))

    @cached_property
    def shows_states(self) -> bool:
        """Whether states are short enough for the boxes of a picture. If not, actions go there."""
        return self.ground is None and self._task_seen is None

    def known_at(self) -> Sequence[str]:
        """What the agent knows at each node and at the end, where nodes are not states."""
        return ()

    def outside_action(self, action: Any) -> Any:
        """A step's action as plain data: the name of a ground action, or else the action."""
        return action if self._task_seen is None else str(action)

    def outside_outcome(self, step: Step, outcome: Any) -> Any:
        """A branch's outcome as plain data, which can be the key of a dictionary."""
        own = outcome.state if is_constrained(self.problem) else outcome
        if (task := self._task_seen) is None:
            return own
        if task.ground.vocabulary:
            return ", ".join([f"{name} = {value}" for name, value in task.values(own).items()])
        return frozenset(task.atoms(own))

    @property
    def _task_seen(self) -> "Task | None":
        """The task whose states the agent sees."""
        return self.problem.inner.task if is_constrained(self.problem) else self.task

    def brief(self, state: Any) -> str:
        """The state as a message shows it."""
        return brief_state(self.problem, state)

    def _unproved(self, state: Any) -> Unproved:
        shown = self.brief(state)
        return Unproved(f"the plan does not cover the state {shown}: it is not proved from there")

    def _giving_up(self, state: Any) -> GaveUp:
        return GaveUp(f"the plan gives up in the state {self.brief(state)}")

    def _refusal(self, state: Any, at_goal: bool) -> PlannerError:
        if at_goal:
            return GoalReached(f"the goal is reached in the state {self.brief(state)}")
        return StateNotCovered(f"the plan does not cover the state {self.brief(state)}")


def objectives_for(guarantee: str) -> tuple[str | None, ...]:
    """The objectives that a plan with this guarantee can have, with the default first."""
    return ("probability", "reward") if guarantee == Guarantee.BEST_EFFORT else (None, *OBJECTIVES)


def not_applicable(action: Any, problem: Problem[Any, Any], state: Any) -> NotApplicable:
    shown = brief_state(problem, state)
    return NotApplicable(f"the plan's action {action} is not applicable in the state {shown}")
