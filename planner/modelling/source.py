"""What a task that was made from a `Model` remembers of it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

from planner.factored.ground import GroundAction, GroundTask, Rewards
from planner.factored.losses import with_rewards
from planner.modelling.actions import ModelAction
from planner.modelling.checks import Situation
from planner.modelling.encoding import Encoding, numeric_variables
from planner.modelling.expressions import Condition, Junction, Variable, checked_condition
from planner.support.errors import ModelError, UsageError
from planner.support.wording import brief

MOST_ACTIONS = 1_000_000


class ModelSource:
    """A model, ground once. It keeps every action, so a new start or goal needs no new one.

    If it hides variables, each of the conditions that are `watched` gets one of `atoms`, by its id.
    """

    def __init__(
        self,
        name: str,
        variables: Iterable[Variable],
        schemas: Iterable[ModelAction],
        watched: Sequence[Condition] | None = None,
    ) -> None:
        schemas = list(schemas)
        self._variables = {variable.name: variable for variable in variables}
        changes = (x for schema in schemas for way in schema.branches for x in way.changes.items())
        formulas = (formula for schema in schemas for formula in schema.formulas())
        numbers = numeric_variables(
            self._variables.values(), changes, [*formulas, *(watched or ())]
        )
        self._encoding = encoding = Encoding(self._variables.values(), numbers)
        actions: list[GroundAction] = []
        atoms = {}
        for schema in schemas:
            for action, long_name in schema.ground(encoding, len(actions), watched is None):
                actions.append(action)
                atoms[f"({encoding.names.fresh(long_name)})"] = schema.name
            if len(actions) > MOST_ACTIONS:
                raise ModelError(
                    f"with {schema.name!r}, there are over {MOST_ACTIONS:,} ground actions"
                )
        self.atoms = {id(each): encoding.atom_for(each) for each in watched or ()}
        count, vocabulary = len(encoding.facts), encoding.vocabulary(atoms)
        facts = tuple(encoding.facts)
        task = GroundTask(name, name, facts, count, count, frozenset(), (), (), tuple(actions))
        self._without_odds = {schema.name for schema in schemas if schema.assumes_odds}
        task = attrs.evolve(task, vocabulary=vocabulary, assumes_odds=bool(self._without_odds))
        task = attrs.evolve(task, fault_marks={x.name: x.marks for x in schemas if x.marks})
        lows = tuple([field.low or 0 for field in encoding.fields])
        task = attrs.evolve(task, numbers=tuple(encoding.fields), initial_numbers=lows)
        if any(way.reward is not None for schema in schemas for way in schema.branches):
            task = self._with_rewards(task, schemas)
        self._bare = encoding.derived.added_to(task)

    def _with_rewards(self, task: GroundTask, schemas: list[ModelAction]) -> GroundTask:
        """The task keeps its own costs only if the model states some."""
        actions: list[GroundAction] = []
        for schema in schemas:
            made = schema.by_rewards().ground(self._encoding, len(actions), True)
            actions += [action for action, _ in made]
        if any(way.cost is not None for schema in schemas for way in schema.branches):
            return attrs.evolve(task, rewards=Rewards(actions=tuple(actions)))
        gain = next((f"the action {x.name!r} can gain" for x in schemas if x.can_gain()), "")
        return with_rewards(attrs.evolve(task, actions=tuple(actions)), Rewards(gain=gain))

    def __getstate__(self) -> dict[str, Any]:
        """Only what a new start needs: a copy's variables would not be the user's."""
        return {"_variables": None, "_without_odds": self._without_odds}

    def grounded(self, initial: Mapping[str, Any], goal: Condition | None) -> GroundTask:
        return self._started(self._aimed(goal), initial)

    def replaced(self, task: GroundTask, initial: Any, goal: Any) -> GroundTask:
        if goal is not None and self._variables is None:
            raise UsageError("a task that was pickled takes no new goal: call the model's `task`")
        if goal is not None:
            aimed = self._aimed(checked_condition(goal, self._variables))
            task = attrs.evolve(aimed, initial=task.initial, initial_numbers=task.initial_numbers)
        if initial is not None and not isinstance(initial, Mapping):
            raise UsageError(f"initial is a dictionary of values, not {brief(initial)}")
        return task if initial is None else self._started(task, initial)

    @property
    def variables(self) -> dict[str, Any]:
        """By name, unless the task has been pickled."""
        return self._variables or {}

    def requiring(self, task: GroundTask, requirements: list[Any]) -> tuple[GroundTask, list[Any]]:
        from planner.requirements.constrained import Literals

        if self._variables is None:
            raise UsageError("a task that was pickled takes no conditions: call the model's `task`")
        encoding = self._encoding.for_a_goal(len(task.facts))

        def bound(each: Any) -> Any:
            if callable(each.test):
                return each
            condition = checked_condition(each.test, self._variables)
            Situation([]).require_divisors(condition)
            return attrs.evolve(each, test=Literals(encoding.condition(condition, {})))

        requirements = [each.with_tests(bound) for each in requirements]
        return encoding.derived.added_to(task), requirements

    def following(self, task: GroundTask) -> "ModelSource":
        return self

    def _aimed(self, goal: Condition | None) -> GroundTask:
        encoding, literals = self._encoding.for_a_goal(len(self._bare.facts)), None
        if goal is not None:
            Situation([]).require_divisors(goal)
            literals = encoding.condition(goal, {})
            if (literals is None) if encoding.are_facts(goal.variables) else _is_never(goal):
                raise ModelError(f"the goal can never hold: {brief(goal)}")
        elif self._bare.rewards is None:
            raise ModelError("the task needs a goal, since the model has no rewards")
        if literals is None:
            literals = (2 * encoding.derived.new_fact("<never>"),)
        parts = goal.parts if isinstance(goal, Junction) and goal.conjunctive else [goal]
        task, words = encoding.derived.added_to(self._bare), tuple(map(repr, parts))
        return attrs.evolve(task, goal=literals, goal_words=words, source=self)

    @staticmethod
    def _started(task: GroundTask, initial: Mapping[str, Any]) -> GroundTask:
        """The variables that are left out keep their values."""
        assert task.vocabulary is not None
        true = {task.facts[fact] for fact in task.initial}
        values = task.vocabulary.values(true, task.initial_numbers)
        values |= {getattr(key, "name", key): value for key, value in initial.items()}
        atoms, numbers = task.vocabulary.encoded(values)
        facts = tuple(sorted(map(task.fact_numbers.__getitem__, atoms)))
        return attrs.evolve(task, initial=facts, initial_numbers=tuple(numbers))

    def to_pddl(self, task: GroundTask, numbers: bool | None) -> tuple[str, str]:
        from planner.modelling.as_pddl import as_pddl

        return as_pddl(task, self._without_odds, bool(numbers))


def _is_never(goal: Condition) -> bool:
    """Whether one comparison, or the conditions on one variable, show that it cannot hold."""
    if isinstance(goal, Junction) and len(goal.variables) > 1:
        return (any if goal.conjunctive else all)(map(_is_never, goal.parts))
    return not Situation([]).allows(goal)
