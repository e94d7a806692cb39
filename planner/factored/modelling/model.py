"""`Model`, which checks each part as it is given."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import islice
from typing import Any, TypeAlias

import attrs

from planner.factored.modelling.actions import Branch, Move
from planner.factored.modelling.expressions import (
    Condition,
    Expression,
    Variable,
    as_expression,
    checked_condition,
    require_own,
)
from planner.factored.modelling.source import ModelSource
from planner.factored.task import Task
from planner.model.chances import SUM_TOLERANCE
from planner.model.keys import NoCanonicalKey, canonical_key, ordered
from planner.support.errors import ModelError
from planner.support.numbers import as_float, plain_number
from planner.support.wording import brief, suggestion

MOST_VALUES = 10_000  # of one variable
LARGEST_COST = 1e15

Conditions: TypeAlias = Condition | Variable | Iterable[Condition | Variable]
Effect: TypeAlias = Mapping[Any, Expression | Hashable]  # by variable, or by its name


@attrs.frozen
class Outcome:
    """One thing that an action may do. Its `cost` replaces the action's."""

    effect: Effect = attrs.field(factory=dict)
    chance: float | None = None
    cost: float | None = None


class Model:
    """Variables and actions, from which `task` makes a task as fast as one read from PDDL."""

    def __init__(self, name: str = "model") -> None:
        self.name = _name("model", name, {})
        self._variables: dict[str, Variable] = {}
        self._initial: dict[str, Hashable] = {}
        self._moves: dict[str, Move] = {}

    def variable(self, name: str, values: Iterable[Hashable], initial: Hashable) -> Variable:
        """A variable over these values, such as names, a `range`, or False and True."""
        _name("variable", name, self._variables)
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise ModelError(f"the values of {name} must be a list or a range, not {brief(values)}")
        listed = list(islice(values, MOST_VALUES + 1))
        if not 0 < len(listed) <= MOST_VALUES:
            raise ModelError(f"{name} must have from 1 to {MOST_VALUES:,} values")
        if isinstance(values, set | frozenset):
            listed = ordered(listed)
        try:
            keys = set(map(canonical_key, listed))
        except (NoCanonicalKey, TypeError):
            raise ModelError(
                f"the values of {name} must be numbers, text, enums or tuples"
            ) from None
        if len(keys) < len(listed):
            raise ModelError(f"{name} has a value twice, among {brief(listed)}")
        variable = Variable(name, sorted(listed) if keys == {"0", "1"} else listed)  # type: ignore[type-var]
        self._initial[name] = variable.checked(initial, "at first, ")
        self._variables[name] = variable
        return variable

    def action(
        self,
        name: str,
        when: Conditions = (),
        effect: Effect | None = None,
        outcomes: Mapping[str, Outcome | Effect] | None = None,
        cost: float = 1,
    ) -> None:
        """An action with one sure `effect`, or with named `outcomes`.

        An effect gives variables their new values, all computed from the old ones. Outcomes without
        a chance share equally what the others leave.
        """
        _name("action", name, self._moves)
        try:
            if (effect is None) == (outcomes is None):
                raise ModelError("give either an effect or outcomes")
            if outcomes is not None and not (isinstance(outcomes, Mapping) and outcomes):
                raise ModelError("the outcomes must be a dictionary from names to each `Outcome`")
            named: Any = outcomes or {None: effect}
            move = Move(
                name, self._condition(when), self._branches(named, _cost(cost), effect is None)
            )
            move.check()
        except ModelError as error:
            raise ModelError(f"in the action {name!r}: {error}") from None
        self._moves[name] = move

    def task(self, goal: Conditions) -> Task:
        """The task of reaching the goal. Later changes to the model leave it as it is."""
        source = ModelSource(self.name, self._variables.values(), self._moves.values())
        return Task(source.grounded(self._initial, self._condition(goal)))

    def _condition(self, given: Conditions) -> Condition:
        return checked_condition(given, self._variables)

    def _branches(self, named: Mapping[Any, Any], cost: float, labelled: bool) -> list[Branch]:
        outcomes = [each if isinstance(each, Outcome) else Outcome(each) for each in named.values()]
        given = [as_float(each.chance) for each in outcomes if each.chance is not None]
        rest, others = 1 - sum(given), len(outcomes) - len(given)
        if not all(0 <= chance <= 1 for chance in given):
            raise ModelError(f"a chance is from 0 to 1, and these are {brief(given)}")
        if rest < -SUM_TOLERANCE or (rest > SUM_TOLERANCE) != bool(others):
            unsaid = " with some left unsaid" if others else ", not 1"
            raise ModelError(f"the chances add up to {sum(given):.9g}{unsaid}")
        branches = []
        for label, each in zip(named, outcomes, strict=True):
            label = _name("outcome", label, {}) if labelled else None
            chance = (
                rest / others
                if each.chance is None
                else as_float(each.chance) / (1 if others else 1 - rest)
            )
            price = cost if each.cost is None else _cost(each.cost)
            branches.append(Branch(self._assignments(each.effect), chance, price, label))
        return [branch for branch in branches if branch.chance]

    def _assignments(self, effect: Any) -> dict[Variable, Expression]:
        if not isinstance(effect, Mapping):
            raise ModelError(f"an effect is a dictionary of new values, not {brief(effect)}")
        found: dict[Variable, Expression] = {}
        for key, value in effect.items():
            variable = key if isinstance(key, Variable) else self._variables.get(key)
            if variable is None:
                raise ModelError(
                    f"there is no variable {key!r}{suggestion(str(key), self._variables)}"
                )
            if variable in found:
                raise ModelError(f"{variable.name} is given two new values")
            is_plain = not isinstance(value, Expression)
            found[variable] = as_expression(variable.checked(value) if is_plain else value)
            require_own([variable, *found[variable].variables], self._variables)
        return found


def _name(kind: str, name: object, taken: Mapping[str, object]) -> str:
    if not isinstance(name, str) or not name:
        raise ModelError(
            f"the name of a{'n' * (kind[0] in 'ao')} {kind} is text, not {brief(name)}"
        )
    if name in taken:
        raise ModelError(f"the model has a second {kind} named {name!r}")
    return name


def _cost(cost: Any) -> float:
    if isinstance(cost, bool) or not 0 <= as_float(cost) <= LARGEST_COST:
        raise ModelError(f"a cost is a number from 0 to {LARGEST_COST:g}, not {brief(cost)}")
    number = plain_number(cost)
    return number if type(number) is int else float(number)
