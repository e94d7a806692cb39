"""Problems with hidden facts and rules on the whole run, whose beliefs hold what the rules need."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

from planner.factored import is_task
from planner.factored.ground import GroundAction, GroundTask
from planner.factored.task import Task
from planner.model.hidden import HiddenProblem, known_text
from planner.model.overrides import variant
from planner.model.problem import Problem
from planner.requirements.constrained import Constrained, Rules, Tracked
from planner.sensing.beliefs import BeliefProblem
from planner.sensing.task import Belief, HiddenTask
from planner.sensing.variables import HiddenModelTask
from planner.support.errors import UsageError
from planner.transforms.hidden_product import hidden_product
from planner.transforms.monitored import Monitored


def true_problem(problem: HiddenProblem[Any, Any]) -> Problem[Any, Any]:
    """The problem of the true states, with the rules so far. Further ones are put on this."""
    if problem.ruled is not None:
        return problem.ruled  # type: ignore[no-any-return]
    if problem.ground is not None or hasattr(problem.world, "initial"):
        return problem.world
    return variant(problem.world, initial=next(iter(problem.starts())))


def with_rules(problem: Any, ruled: Constrained) -> HiddenProblem[Any, Any]:
    """The problem, with the rules that `ruled` has on its true states in place of its own."""
    given = problem if problem.ruled is None else problem.given
    if given.ground is None:
        return RuledBeliefs(given, ruled)
    made = (RuledModelTask if isinstance(given, HiddenModelTask) else RuledTask)(given, ruled)
    if (problem.ruled.rules if problem.ruled else Rules()) == ruled.rules._replace(budget=None):
        made.without_budget = problem
    return made


class _Ruled:
    """`given` is the user's own problem, and `ruled` that of its true states with the rules."""

    given: Any
    ruled: Any

    def __repr__(self) -> str:
        return repr(self.ruled).replace(repr(self.ruled.original), repr(self.given), 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.given, self.ruled)

    def __copy__(self) -> Any:
        copy = object.__new__(type(self))
        vars(copy).update(vars(self))
        return copy


class _World(Task):
    """The product's true states, described without the facts that only the rules need."""

    own = frozenset[str]()

    def _changing(self, state: Any) -> list[str]:
        return [atom for atom in super()._changing(state) if atom in self.own]


class RuledTask(_Ruled, HiddenTask):
    """`original` is the task without the rules, but with the facts that its requirements read."""

    def __init__(self, given: HiddenTask, ruled: Constrained) -> None:
        ground: GroundTask = ruled.original.ground  # type: ignore[attr-defined]
        self.given, self.ruled = given, ruled
        self.original = given if ground is given.ground else type(given)(ground)
        super().__init__(hidden_product(ground, ruled.rules))
        self.world = world = _World(self.ground)
        world.own = frozenset(ground.facts)

    @cached_property
    def fingerprint(self) -> str:
        """That of the given task. Whether a plan keeps the rules, only a proof can tell."""
        return self.given.fingerprint  # type: ignore[no-any-return]

    @property
    def has_resources(self) -> bool:
        return self.ruled.rules.budget is not None or getattr(self.given, "has_resources", False)

    @cached_property
    def without_budget(self) -> HiddenTask:
        rules = self.ruled.rules._replace(budget=None)
        return type(self)(self.given, Constrained(self.ruled.original, rules))

    def knowledge(self, known: int) -> str:
        ground, own = self.ground, self.original.ground.fact_numbers
        facts = [fact for fact in range(ground.named_count) if ground.facts[fact] in own]
        bits = sum([(known >> 2 * fact & 3) << 2 * place for place, fact in enumerate(facts)])
        return known_text([ground.facts[fact] for fact in facts], bits)

    def observers(self) -> dict[int, list[str]]:
        count = self.original.ground.basic_count
        return {fact: names for fact, names in super().observers().items() if fact < count}

    def dearest(self, belief: Belief, action: GroundAction, after: Belief) -> float:
        own = self.original.world.action_named(action.name, action.schema)
        return self.original.dearest(belief, own, after)

    cost = HiddenTask.cost

    def replace(self, *, initial: Any = None, goal: Any = None) -> Any:
        """The same rules, on the task with another start or goal."""
        if (calls := self.ruled.origin.calls) is None:
            raise UsageError("this problem cannot be replaced: put its rules on the changed task")
        given = self.given.replace(initial=initial, goal=goal)
        ruled = given.world
        for function, arguments in calls:
            ruled = function(ruled, *arguments)
        return with_rules(given, ruled)

    @property
    def initial_facts(self) -> frozenset[str]:
        return self.given.initial_facts  # type: ignore[no-any-return]

    def to_pddl(self, *, numbers: bool | None = None) -> tuple[str, str]:
        return self.ruled.to_pddl(numbers=numbers)  # type: ignore[no-any-return]


class RuledModelTask(RuledTask, HiddenModelTask):
    knowledge = HiddenModelTask.knowledge


class RuledBeliefs(_Ruled, BeliefProblem[Tracked]):
    """A `BeliefProblem` whose members have the memory of the rules."""

    def __init__(self, given: BeliefProblem[Any], ruled: Constrained) -> None:
        self.given = self.original = given
        self.ruled, world = ruled, Monitored(ruled.original, ruled.rules)
        starts = [world.initial._replace(state=self.own_state(x)) for x in given.starts()]
        super().__init__(world, starts, self._given_percept)

    def own_state(self, state: Any) -> Any:
        """A task that has been given requirements packs its states in another way."""
        task = self.ruled.original
        return task.state_of(self.given.world.observed(state)) if is_task(task) else state

    def _given_percept(self, member: Tracked) -> Hashable:
        task, state = self.ruled.original, member.state
        if is_task(task) and task is not self.given.world:
            state = self.given.world.state_of(task.observed(state))
        return self.given.percept(state)  # type: ignore[no-any-return]

    def start_with(self, text: str) -> Tracked:
        return self.world.initial._replace(state=self.own_state(self.given.start_with(text)))
