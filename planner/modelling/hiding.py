"""A model with hidden variables as a ground task of facts alone, with its sensor model."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import attrs

from planner.factored.derived import DerivedFacts
from planner.factored.formulas import literal_of
from planner.factored.ground import GroundTask
from planner.factored.joining import joined
from planner.factored.lowering import Lowering, TooManyValues, possible_values
from planner.factored.sensor_model import InitialClause, SensorModel
from planner.factored.uncertainty import MOST_UNCERTAIN, uncertain_facts
from planner.factored.vocabulary import Vocabulary
from planner.modelling.actions import ModelAction
from planner.modelling.expressions import Condition, Variable
from planner.modelling.source import ModelSource
from planner.modelling.values import possible_at_first
from planner.support.errors import ModelError, UsageError
from planner.support.limits import Limits
from planner.support.wording import brief

Pairs = Sequence[tuple[str, bool]]  # atoms, each with a truth value


@attrs.frozen(eq=False)
class Hiding:
    """What such a task is made from. `seen` is the same model with everything in view."""

    seen: GroundTask
    possible: Mapping[str, Sequence[Hashable]]  # at first, by hidden variable
    assumed: Mapping[str, str]  # the atom of each assumption, by its text
    shown: Mapping[str, Mapping[str, str | None]]  # see `SensorModel.shown`
    learned: Sequence[Pairs] = ()  # clauses that hold at first, from an earlier run

    @staticmethod
    def of(
        seen: GroundTask,
        actions: Sequence[ModelAction],
        possible: Mapping[str, Sequence[Hashable]],
        assumptions: Sequence[Condition],
    ) -> "Hiding":
        source: Any = seen.source
        shown = {
            action.name: {
                **dict.fromkeys(_surprises(action, possible)),
                **{name: source.atoms.get(id(x)) for name, x in action.observed.items()},
            }
            for action in actions
        }
        assumed = {repr(each): source.atoms[id(each)] for each in assumptions}
        return Hiding(seen, dict(possible), assumed, shown)

    def grounded(self) -> GroundTask:
        try:
            task = _as_facts(_with_one_action_a_name(self.seen))
        except TooManyValues as error:
            cause = f"with hidden variables, each value of a number becomes a fact, but {error}"
            raise ModelError(cause) from None
        assert task.vocabulary is not None
        variables, facts = task.vocabulary.variables, {x: n for n, x in enumerate(task.facts)}
        groups = {x: [facts[a] for a in own.values() if a] for x, own in variables.items()}
        clauses = []
        for name, values in self.possible.items():
            atoms, first = variables[name], groups[name][0]
            own = [2 * facts[x] if (x := atoms[value]) else 2 * first + 1 for value in values]
            is_free = len(own) > len(groups[name])  # both values of one fact
            clause = ("unknown", (2 * first,)) if is_free else ("oneof", tuple(own))
            clauses.append(InitialClause(*clause))
        for pairs in self.learned:
            clauses.append(
                InitialClause("or", (*[literal_of(facts[x], true) for x, true in pairs],))
            )
        observed = [_atoms(self.shown[action.name], variables) for action in task.actions]
        if len(uncertain := uncertain_facts(task, clauses, Limits())) > MOST_UNCERTAIN:
            raise ModelError(
                f"{len(uncertain):,} values may be hidden, and the limit is {MOST_UNCERTAIN:,}"
            )
        model = SensorModel(
            tuple(clauses),
            tuple([tuple(map(facts.__getitem__, atoms)) for atoms in observed]),
            tuple(observed),
            tuple(uncertain),
            tuple([2 * facts[atom] for atom in self.assumed.values()]),
            shown=self.shown,
            visible=tuple([name for name in task.vocabulary.order if name not in self.possible]),
        )
        hidden = {fact for name in self.possible for fact in groups[name]}
        firsts = [variables[name][values[0]] for name, values in self.possible.items()]
        initial = (*[x for x in task.initial if x not in hidden], *[facts[x] for x in firsts if x])
        model = model.with_exclusive(groups.values())
        return attrs.evolve(task, initial=initial, sensor_model=model, source=self)

    @property
    def _source(self) -> ModelSource:
        assert isinstance(self.seen.source, ModelSource)
        return self.seen.source

    @property
    def variables(self) -> Mapping[str, Variable]:
        return self._source.variables

    def changed(self, initial: Any, goal: Any) -> "Hiding":
        """With another goal, or other first values. A hidden variable may be given several."""
        if initial is not None and not isinstance(initial, Mapping):
            raise UsageError(f"initial is a dictionary of values, not {brief(initial)}")
        given: dict[Any, Any] = {getattr(x, "name", x): v for x, v in (initial or {}).items()}
        words, possible = self.seen.vocabulary, dict(self.possible)
        assert words is not None
        for name in given.keys() & possible.keys():
            variable = Variable(name, words.spans.get(name) or list(words.variables[name]))
            possible[name] = possible_at_first(variable, given.pop(name))
        seen = self._source.replaced(self.seen, given, goal)
        return attrs.evolve(
            self, seen=seen, possible=possible, learned=() if initial else self.learned
        )

    def replaced(self, task: GroundTask, initial: Any, goal: Any) -> GroundTask:
        """A true state's task, with everything in view."""
        assert task.vocabulary is not None
        start = task.vocabulary.values({task.facts[fact] for fact in task.initial})
        return self._source.replaced(self._source.replaced(self.seen, start, None), initial, goal)

    def requiring(self, task: GroundTask, requirements: list[Any]) -> tuple[GroundTask, list[Any]]:
        seen, first = self.seen, 2 * self.seen.basic_count
        shift = 2 * task.basic_count - first  # the facts for numbers come before the derived ones

        def bound(each: Any) -> Any:
            nonlocal seen
            if callable(each.test):
                return each
            seen, [each] = self._source.requiring(seen, [each])
            literals = each.test.condition
            moved = literals and tuple([x + shift if x >= first else x for x in literals])
            return attrs.evolve(each, test=each.test._replace(condition=moved))

        requirements = [each.with_tests(bound) for each in requirements]
        return attrs.evolve(self, seen=seen).grounded(), requirements

    def following(self, task: GroundTask) -> "Hiding":
        return self

    def to_pddl(self, task: GroundTask, numbers: bool | None) -> tuple[str, str]:
        if numbers:
            raise UsageError("with hidden variables, numbers can be written only as facts")
        return self._source.to_pddl(task, False)


def watched(actions: Iterable[ModelAction]) -> list[Condition]:
    """The conditions that the actions observe."""
    return [x for each in actions for x in each.observed.values() if isinstance(x, Condition)]


def _atoms(shown: Mapping[str, str | None], variables: Mapping[str, Any]) -> tuple[str, ...]:
    owns = [[atom] if atom else variables[name].values() for name, atom in shown.items()]
    return tuple([atom for own in owns for atom in own if atom])


def _surprises(action: ModelAction, hidden: Mapping[str, object]) -> list[str]:
    """The visible variables whose new values the agent cannot work out, and so must look at."""
    found = []
    for variable in {x: None for branch in action.branches for x in branch.changes}:
        news = [branch.changes.get(variable, variable) for branch in action.branches]
        differ = len({new.form for new in news}) > 1
        if variable.name not in hidden and (
            differ or any(x.name in hidden for x in news[0].variables)
        ):
            found.append(variable.name)
    return found


def _with_one_action_a_name(task: GroundTask) -> GroundTask:
    assert task.vocabulary is not None
    derived = DerivedFacts(task.named_count, len(task.facts), task.numbers)
    actions, atoms = list[Any](), {}
    for name, group in groupby(task.actions, key=str):
        action = joined(variants := list(group), derived, task.fault_marks.get(name, {}))
        atoms[task.action_atoms[variants[0].index]] = name
        actions.append(attrs.evolve(action, schema=None, index=len(actions)))
    words = task.vocabulary._replace(actions=atoms)
    return attrs.evolve(derived.added_to(task), actions=tuple(actions), vocabulary=words)


def _as_facts(task: GroundTask) -> GroundTask:
    def atom(number: str, value: object) -> str:
        return f"{number[:-1]} v{value})"

    old = task.vocabulary
    assert old is not None
    lowered = Lowering(task, possible_values(task), atom).whole()
    numbers = {x: {v: atom(old.numbers[x], v) for v in span} for x, span in old.spans.items()}
    variables: Any = {**old.variables, **numbers}
    return attrs.evolve(lowered, vocabulary=Vocabulary(variables, old.actions, order=old.order))
