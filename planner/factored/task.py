"""A ground task as a problem that every strategy can search."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import cached_property, lru_cache
from typing import Any, Self

import attrs

from planner.factored.expressions import Rational, parse_number
from planner.factored.formulas import (
    VALUATION,
    canonical_atoms,
    plain_atom,
    valuation,
    value_fact,
    words_of,
)
from planner.factored.ground import NARROWED, GroundAction, GroundTask, Signature, Source, holds
from planner.factored.transitions import ActionIndex, Transitions, flatten, satisfies, true_facts
from planner.model.overrides import overrides
from planner.model.problem import Problem
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.wording import brief, suggestion

SPELLINGS_PER_ATOM = 4  # how many `state_of` remembers, on average
LONGEST_SPELLING = 200
_HASHED_AT_ONCE = 1000  # actions; fingerprints depend on this
_BEHAVIOUR = ("actions", "results", "successors", "apply", "is_goal", "cost")


class Task(Problem[bytes, GroundAction]):
    """A problem from PDDL or a `Model`. Its states are packed `bytes`: see `state_of`."""

    fast_successors = True

    def __init__(self, ground: GroundTask) -> None:
        self.ground = ground
        self.initial = self.transitions.pack(ground.initial, ground.initial_numbers)
        self._last_costs: tuple[bytes, GroundAction | None, dict[bytes, float]] = (b"", None, {})

    def __repr__(self) -> str:
        ground = self.ground
        return (
            f"<Task {ground.problem_name} of {ground.domain_name}: "
            f"{ground.named_count} facts, {len(ground.actions)} actions>"
        )

    def __getstate__(self) -> dict[str, Any]:
        """All but what is built from `ground`, so that a subclass keeps its own attributes."""
        built = {name for name, value in vars(Task).items() if isinstance(value, cached_property)}
        return {name: value for name, value in vars(self).items() if name not in built}

    def __copy__(self) -> "Task":
        """A copy that may start elsewhere. It shares the index of actions, which is costly."""
        other = object.__new__(type(self))
        shared = {
            name: vars(self)[name] for name in ("_index", "transitions") if name in vars(self)
        }
        vars(other).update(self.__getstate__(), **shared)
        return other

    @property
    def assumes_odds(self) -> bool:  # type: ignore[override]
        return self.ground.assumes_odds

    @property
    def draws_start(self) -> bool:  # type: ignore[override]
        ground = self.ground
        return ground.draws_start and satisfies(self.initial, ground.actions[0].precondition)

    @property
    def _states_rewards(self) -> bool:  # type: ignore[override]
        return self.ground.rewards is not None or overrides(self, Task, "reward")

    @cached_property
    def by_rewards(self) -> "Task":
        """The task whose costs are those of `ground.rewards`."""
        if (rewards := self.ground.rewards) is None or rewards.actions is None:
            return self
        changes: Any = {"actions": rewards.actions, "rewards": None, "has_signed_costs": True}
        return Task(attrs.evolve(self.ground, **changes))

    @cached_property
    def kept_facts(self) -> list[str]:
        """The constant facts that an observed state lists: see `GroundTask.kept_facts`."""
        return self.ground.kept_facts()

    def overridden(self) -> set[str]:
        """The methods whose answers may differ from what `ground` says."""
        return {name for name in _BEHAVIOUR if overrides(self, Task, name)}

    def prepare(self, limits: Limits) -> None:
        """Build now, under these limits, what would otherwise be built on first use."""
        if "_index" not in vars(self):
            self._index = ActionIndex(self.ground, limits)

    def replace(self, *, initial: Any = None, goal: Any = None) -> Self:
        """The task with another start or goal.

        For PDDL, `initial` is every fact of :init, static ones too (see `initial_facts`), and
        `goal` a formula as text. For a `Model`, they are the values that change, and conditions.
        """
        if type(initial) is bytes:
            static = self.ground.static
            initial = (
                self.values(initial) if self.ground.vocabulary else [*self.atoms(initial), *static]
            )
        return self._on(self._source("be replaced").replaced(self.ground, initial, goal))

    def requiring(self, requirements: list[Any]) -> tuple[Self, list[Any]]:
        """See `Source.requiring`."""
        ground, bound = self._source("have requirements").requiring(self.ground, requirements)
        return self._on(ground), bound

    def starting_at(self, state: bytes) -> Self:
        """The task with one of its states as the start, ground anew only if that is needed."""
        ground = self.ground
        if ground.source and (ground.bound_to_start or ground.narrowed):
            return self.replace(initial=state)
        basic = [fact for fact in self.true_facts(state) if fact < ground.basic_count]
        ground = attrs.evolve(ground, initial=tuple(basic), initial_numbers=(*self.numbers(state),))
        return self._on(
            attrs.evolve(ground, source=ground.source and ground.source.following(ground))
        )

    def _on(self, ground: GroundTask) -> Self:
        other = copy(self)
        if ground.actions is not self.ground.actions or ground.facts is not self.ground.facts:
            for built in ("_index", "transitions"):
                vars(other).pop(built, None)
        other.ground, other._last_costs = ground, (b"", None, {})
        other.initial = other.transitions.pack(ground.initial, ground.initial_numbers)
        return other

    def to_pddl(self, *, numbers: bool | None = None) -> tuple[str, str]:
        """The domain and the problem, as text for other planners.

        `numbers` says whether to write numbers as fluents, or as facts. By default, a `Model`'s
        are facts, and those that came from PDDL stay fluents.
        """
        if changed := self.overridden():
            raise UsageError(f"PDDL cannot say what {type(self).__name__}.{min(changed)} does")
        return self._source("be written").to_pddl(self.ground, numbers)

    def _source(self, purpose: str) -> Source:
        if self.ground.source is None:
            raise UsageError(f"only a task from PDDL or from a Model can {purpose}")
        return self.ground.source

    @property
    def initial_facts(self) -> frozenset[str]:
        """All that holds at first, static facts included.

        If the start is drawn, the fact `(before-start)` stands for the draws.
        """
        facts = [self.ground.facts[fact] for fact in self.ground.initial]
        return self.ground.static.union(facts, self._valuations(self.initial))

    def values(self, state: Any) -> dict[str, Any]:
        """The state of a `Model`'s task, as a dictionary."""
        if self.ground.vocabulary is None:
            raise UsageError("only a Model's task has variables: use atoms(state)")
        state, facts = self._packed(state), self.ground.facts
        true = {facts[fact] for fact in self.true_facts(state)}
        return self.ground.vocabulary.values(true, self.numbers(state))

    def observed(self, state: Any) -> Any:
        """The state as its user would give it: a `Model`'s values, or else a set of atoms."""
        if self.ground.vocabulary:
            return self.values(state)
        basic = [fact for fact in self.true_facts(state) if fact < self.ground.basic_count]
        return {
            *[self.ground.facts[fact] for fact in basic],
            *self._valuations(state),
            *self.kept_facts,
        }

    def actions(self, state: Any) -> list[GroundAction]:
        return self._index.applicable(state if type(state) is bytes else self.state_of(state))

    def results(self, state: Any, action: GroundAction) -> list[Any]:
        """The distinct next states: as dictionaries, if a `Model`'s state is given as one."""
        if type(state) is not bytes:
            return [*map(self._like(state), self.results(*self._step(state, action)))]
        return [successor for successor, _ in self._priced_results(state, action)]

    def successors(self, state: Any) -> list[tuple[GroundAction, list[tuple[Any, float]]]]:
        """Each applicable action, in order, with its distinct next states and their costs."""
        if type(state) is not bytes:
            like, found = self._like(state), self.successors(self.state_of(state))
            return [(action, [(like(to), cost) for to, cost in ways]) for action, ways in found]
        return self.transitions.successors(state, self._index.applicable(state))

    def chances(self, state: Any, action: GroundAction) -> list[tuple[Any, float]]:
        """Each distinct next state with its probability."""
        if type(state) is not bytes:
            like = self._like(state)
            return [(like(to), chance) for to, chance in self.chances(*self._step(state, action))]
        return [(outcome, chance) for outcome, chance, _ in self.transitions.odds(state, action)]

    def _packed(self, state: Any) -> bytes:
        return state if type(state) is bytes else self.state_of(state)

    def _like(self, state: Any) -> Callable[[bytes], Any]:
        """A function that gives a packed state the form that this one has."""
        return self.values if self.ground.vocabulary and isinstance(state, Mapping) else bytes

    def _step(self, state: Any, action: GroundAction | str) -> tuple[bytes, GroundAction]:
        """The packed state, and the action of this name that applies in it."""
        packed = self._packed(state)
        named = [own for own in self.actions(packed) if own.name == str(action)]
        if not named:
            raise UsageError(f"{action} does not apply in the state {self.describe(packed)}")
        return packed, next((own for own in named if own == action), named[0])

    def priced_outcomes(
        self, state: bytes, action: GroundAction
    ) -> list[tuple[bytes, float, float]]:
        """Each distinct next state, with its chance and the mean cost of the ways to it."""
        return self.transitions.odds(state, action)

    def apply(self, state: Any, action: GroundAction, outcome: int) -> Any:
        if type(state) is not bytes:
            return self._like(state)(self.apply(*self._step(state, action), outcome))
        return self.transitions.apply(state, action.outcomes[outcome])

    def is_goal(self, state: Any) -> bool:
        packed = state if type(state) is bytes else self.state_of(state)
        return satisfies(packed, self.ground.goal)

    def cost(self, state: Any, action: GroundAction, outcome: Any) -> float:
        if type(state) is not bytes or type(outcome) is not bytes:
            return self.cost(*self._step(state, action), self._packed(outcome))
        # Callers ask about each outcome in turn, which must not apply all of them every time.
        last_state, last_action, costs = self._last_costs
        if action is not last_action or state != last_state:
            costs = dict(self._priced_results(state, action))
            self._last_costs = (state, action, costs)
        if outcome not in costs:
            if self.overridden() - {"cost"}:
                return max(costs.values())  # an outcome that a subclass has added
            raise UsageError(f"{action} does not lead to the state {self.describe(outcome)}")
        return costs[outcome]

    def reward(self, state: Any, action: GroundAction, outcome: Any) -> float:
        """The mean reward of the ways in which the action leads to this state."""
        if type(state) is not bytes or type(outcome) is not bytes:
            return self.reward(*self._step(state, action), self._packed(outcome))
        if (rewards := self.ground.rewards) is None and self.overridden():
            return -self.cost(state, action, outcome)
        costs = self._mean_costs(state, action.index)
        if outcome not in costs:
            raise UsageError(f"{action} does not lead to the state {self.describe(outcome)}")
        prize, weight = rewards[:2] if rewards else (0, 1)
        return (prize if prize and self.is_goal(outcome) else 0) - weight * costs[outcome]

    @cached_property
    def _mean_costs(self) -> Callable[[bytes, int], dict[bytes, float]]:
        odds, actions = self.by_rewards.transitions.odds, self.by_rewards.ground.actions
        return lru_cache(1)(lambda state, x: {to: cost for to, _, cost in odds(state, actions[x])})

    def heuristic(self, state: Any) -> float:
        """The admissible estimate hmax; 0 if a subclass has changed what it estimates."""
        return self._hmax(state if type(state) is bytes else self.state_of(state))

    def true_facts(self, state: Any) -> list[int]:
        return true_facts(self._packed(state)[: self.transitions.fact_bytes])

    def numbers(self, state: Any) -> list[Rational]:
        """The value of each of `ground.numbers`."""
        return self.transitions.layout.values(self._packed(state))

    def atoms(self, state: Any) -> list[str]:
        """The atoms that hold, derived ones too, but none of a static predicate."""
        return self._changing(state) + self.kept_facts

    def _changing(self, state: Any) -> list[str]:
        facts, named = self.ground.facts, self.ground.named_count
        true = [facts[fact] for fact in self.true_facts(state) if fact < named]
        return true + self._valuations(state) if self.ground.numbers else true

    def _valuations(self, state: Any) -> list[str]:
        pairs = zip(self.ground.numbers, self.numbers(state), strict=True)
        facts, packed = self.ground.fact_numbers, self._packed(state)
        return [
            valuation(number.name, value)
            for number, value in pairs
            if (fact := facts.get(value_fact(number.name))) is None or holds(packed, 2 * fact)
        ]

    def describe(self, state: Any) -> str:
        if self.ground.vocabulary:
            return ", ".join([f"{name} = {value}" for name, value in self.values(state).items()])
        return " ".join(self._changing(state)) or "(and)"

    def state_of(self, atoms: Iterable[str]) -> bytes:
        """The state in which these atoms hold, written in any case and spacing.

        Derived atoms and those that always hold may be left out. A string may hold several atoms.
        For a `Model`'s task, give a dictionary with a value for each variable.
        """
        # An executor's usual case, which is quick to test for.
        if type(atoms) in (set, frozenset) and not self.ground.numbers:
            return self.transitions.pack_names(atoms, self._spellings, self._basic_facts_in)
        if self.ground.vocabulary and isinstance(atoms, Mapping):
            true, numbers = self.ground.vocabulary.encoded(atoms)
            return self.transitions.pack([*map(self._spellings.__getitem__, true)], numbers)
        if isinstance(atoms, Mapping):
            for atom, true in atoms.items():
                if true not in (False, True) or (not true and atom in self.ground.static):
                    raise UsageError(f"{atom} cannot be {brief(true)} in this task")
            atoms = [atom for atom, true in atoms.items() if true]
        elif not isinstance(atoms, Iterable):
            raise UsageError(f"{brief(atoms)} is not a state of this task")
        texts = [atoms] if isinstance(atoms, str) else atoms
        if self.ground.numbers:
            return self._with_numbers(texts)
        return self.transitions.pack_names(texts, self._spellings, self._basic_facts_in)

    def _with_numbers(self, texts: Iterable[str]) -> bytes:
        facts: list[int] = []
        values: dict[str, Rational] = {}
        for text in texts:
            fact = self._spellings.get(text) if isinstance(text, str) else None
            if fact is None:
                facts += self._basic_facts_in(text, values)
            elif fact >= 0:
                facts.append(fact)
        for number in self.ground.numbers:
            if number.name not in values:
                fact = self.ground.fact_numbers.get(value_fact(number.name))
                if fact is None or fact in facts:
                    raise UsageError(f"the state gives no value for {number.name}")
                values[number.name] = 0
        return self.transitions.pack(facts, [values[x.name] for x in self.ground.numbers])

    def _basic_facts_in(self, text: str, values: dict[str, Rational] | None = None) -> list[int]:
        """The facts in the text. The values that it gives to numbers go into `values`."""
        if not isinstance(text, str):
            raise UsageError(f"an atom is a string such as '(at a)', not {text!r}")
        ground, numbers = self.ground, self.ground.fact_numbers
        if "=" in text and (given := VALUATION.findall(text)):
            atoms = [value_fact(plain_atom(name)) for name, _ in given]
            for name, value in given:
                atoms.append(valuation(plain_atom(name), parse_number(value)))  # if it is a fact
                if atoms[-1] not in numbers:
                    self._note_value(plain_atom(name), value, {} if values is None else values)
            rest = self._basic_facts_in(VALUATION.sub(" ", text))
            return [numbers[atom] for atom in atoms if atom in numbers] + rest
        facts = []
        for atom in [text] if text in numbers or text in ground.static else canonical_atoms(text):
            if atom in numbers:
                if numbers[atom] < ground.basic_count:
                    facts.append(numbers[atom])
            elif atom not in ground.static and atom != "(and)":
                raise UsageError(
                    f"the atom {atom} is unknown, or can never hold in this task"
                    + (NARROWED if ground.narrowed else suggestion(atom, numbers))
                )
        room = SPELLINGS_PER_ATOM * (len(numbers) + len(ground.static))
        if len(facts) < 2 and len(self._spellings) < room and len(text) <= LONGEST_SPELLING:
            self._spellings[text] = facts[0] if facts else -1
        return facts

    def _note_value(self, name: str, text: str, values: dict[str, Rational]) -> None:
        ground, value = self.ground, parse_number(text)
        if value is None or values.setdefault(name, value) != value:
            raise UsageError(f"{valuation(name, text)} does not give {name} one value")
        if name in ground.number_places:
            return
        names, (function, *arguments) = ground.signature or Signature({}), words_of(name)
        constant = names.constants.get((function, tuple(arguments)))
        if constant not in (None, value):
            raise UsageError(f"{name} is always {constant} in this task, and cannot be {text}")
        if constant is None and function not in names.unread:
            hint = suggestion(name, ground.number_places)
            raise UsageError(f"the number {name} is unknown, or never changes in this task{hint}")

    def actions_named(self, name: str) -> list[GroundAction]:
        """The actions with this name, in any case and spacing: at most one for each schema."""
        named = self._actions_by_name
        name = name if name in named else " ".join(canonical_atoms(name))
        if name not in named:
            return []
        return [named[name]] if named[name].schema is None else list(self._overloads[name])

    def action_named(self, name: str, schema: int | None = None) -> GroundAction:
        """The action with this name, in any case and spacing; `UsageError` if there is none.

        Where schemas share the name, `schema` picks one, and None the first that has the action.
        """
        found = self.actions_named(name)
        for action in found:
            if schema is None or schema == (action.schema or 0):
                return action
        if found:
            raise UsageError(f"the action {name} has no schema {schema!r} that can ever apply")
        hint = NARROWED if self.ground.narrowed else suggestion(name.lower(), self._actions_by_name)
        raise UsageError(f"the action {name} is unknown, or can never apply in this task{hint}")

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the ground task. Equal hashes mean equal numbers of facts and outcomes too.

        Case, spacing, comments, the order of objects and initial facts, and the names of the
        domain and the problem make no difference to it.
        """
        import marshal
        from hashlib import sha256

        ground = self.ground
        axioms = [[(axiom.head, axiom.body) for axiom in stratum] for stratum in ground.strata]
        counts = (ground.basic_count, ground.named_count)
        header = (ground.facts, counts, sorted(ground.static), ground.initial, ground.goal, axioms)
        # Version 2 is the last whose bytes do not depend on which objects are shared.
        digest = sha256(marshal.dumps(header, 2))
        if ground.numbers or ground.comparisons:
            digest.update(
                repr((ground.numbers, ground.initial_numbers, ground.comparisons)).encode()
            )
        for start in range(0, len(ground.actions), _HASHED_AT_ONCE):
            batch = ground.actions[start : start + _HASHED_AT_ONCE]
            digest.update(marshal.dumps(flatten(batch), 2))
        return digest.hexdigest()

    @cached_property
    def transitions(self) -> Transitions:
        return Transitions(self.ground)

    @cached_property
    def _priced_results(self) -> Callable[[bytes, GroundAction], list[tuple[bytes, float]]]:
        return self._applied if overrides(self, Task, "apply") else self.transitions.results

    def _applied(self, state: bytes, action: GroundAction) -> list[tuple[bytes, float]]:
        costs: dict[bytes, float] = {}
        for number, outcome in enumerate(action.outcomes):
            successor = self.apply(state, action, number)
            costs[successor] = max(
                costs.get(successor, 0), self.transitions.step_cost(state, outcome)
            )
        return list(costs.items())

    @cached_property
    def _index(self) -> ActionIndex:
        return ActionIndex(self.ground, Limits())

    @cached_property
    def _hmax(self) -> Callable[[bytes], float]:
        from planner.factored.relaxation.heuristics import make_heuristic

        return (lambda state: 0) if self.overridden() else make_heuristic(self.ground, "hmax")

    @cached_property
    def _spellings(self) -> dict[str, int]:
        """The basic fact that a text is known to stand for, or -1 if for none."""
        basic = self.ground.facts[: self.ground.basic_count]
        return {name: fact for fact, name in enumerate(basic)}

    @cached_property
    def _actions_by_name(self) -> dict[str, GroundAction]:
        return {action.name: action for action in self.ground.actions}

    @cached_property
    def _overloads(self) -> dict[str, list[GroundAction]]:
        named: dict[str, list[GroundAction]] = {}
        for action in self.ground.actions:
            if action.schema is not None:
                named.setdefault(action.name, []).append(action)
        return named
