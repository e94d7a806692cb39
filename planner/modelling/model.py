"""`Model`, which checks each part as it is given."""

import math
from collections.abc import Hashable, Iterable, Mapping
from itertools import islice
from numbers import Rational
from typing import Any, TypeAlias

import attrs

from planner.factored.task import Task
from planner.model.chances import LARGEST_RESIDUE, SUM_TOLERANCE, without_residue
from planner.model.keys import NoCanonicalKey, canonical_key, ordered
from planner.modelling.actions import Branch, ModelAction
from planner.modelling.expressions import (
    Condition,
    Expression,
    Variable,
    as_expression,
    checked_condition,
    plain_value,
    require_own,
)
from planner.modelling.source import ModelSource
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
        self._actions: dict[str, ModelAction] = {}

    def variable(self, name: str, values: Iterable[Hashable], initial: Hashable) -> Variable:
        """A variable over these values, such as names, a `range`, or False and True."""
        _name("variable", name, self._variables)
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise ModelError(f"the values of {name} must be a list or a range, not {brief(values)}")
        listed = list(map(plain_value, islice(values, MOST_VALUES + 1)))
        if not 0 < len(listed) <= MOST_VALUES:
            raise ModelError(f"{name} must have from 1 to {MOST_VALUES:,} values")
        if isinstance(values, set | frozenset):
            listed = ordered(set(listed))
        try:
            keys = set(map(canonical_key, listed))
        except (NoCanonicalKey, TypeError):
            raise ModelError(
                f"the values of {name} must be numbers, text, enums or tuples"
            ) from None
        if len(keys) < len(listed):
            raise ModelError(f"{name} has a value twice, among {brief(listed)}")
        variable = Variable(name, sorted(listed) if keys == {"0", "1"} else listed)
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
        _name("action", name, self._actions)
        try:
            if (effect is None) == (outcomes is None):
                raise ModelError("give either an effect or outcomes")
            if outcomes is not None and not (isinstance(outcomes, Mapping) and outcomes):
                raise ModelError("the outcomes must be a dictionary from names to each `Outcome`")
            named: Any = outcomes or {None: effect}
            named = {k: x if isinstance(x, Outcome) else Outcome(x) for k, x in named.items()}
            condition = checked_condition(when, self._variables)
            branches = self._branches(named, _cost(cost), effect is None)
            unsaid = [outcome for outcome in named.values() if outcome.chance is None]
            action = ModelAction(name, condition, branches, assumes_odds=len(unsaid) > 1)
            action.check()
        except ModelError as error:
            raise ModelError(f"in the action {name!r}: {error}") from None
        self._actions[name] = action

    def task(self, goal: Conditions) -> Task:
        """The task of reaching the goal. Later changes to the model leave it as it is."""
        source = ModelSource(self.name, self._variables.values(), self._actions.values())
        return Task(source.grounded(self._initial, checked_condition(goal, self._variables)))

    def _branches(self, named: Mapping[Any, Outcome], cost: float, labelled: bool) -> list[Branch]:
        chances = _chances([outcome.chance for outcome in named.values()])
        branches = []
        for (label, each), chance in zip(named.items(), chances, strict=True):
            label = _name("outcome", label, {}) if labelled else None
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


def _chances(stated: list[Any]) -> list[float]:
    """The chance of each outcome. Those that have None share equally what the others leave."""
    given = [chance for chance in stated if chance is not None]
    if not all(-SUM_TOLERANCE <= as_float(chance) <= 1 + SUM_TOLERANCE for chance in given):
        raise ModelError(f"a chance is from 0 to 1, and these are {brief(given)}")
    floats = without_residue([as_float(x) or (math.ulp(0.0) if x > 0 else 0.0) for x in given])
    exact = all(isinstance(chance, Rational) for chance in given)
    rest = 1 - sum(map(plain_number, given) if exact else floats)
    others = len(stated) - len(given)
    if others and rest <= (0 if exact else LARGEST_RESIDUE):
        raise ModelError(f"the chances add up to {sum(floats):.9g} with some left unsaid")
    if not others and abs(rest) > SUM_TOLERANCE:
        raise ModelError(f"the chances add up to {sum(floats):.9g}, not 1")
    if not others:
        total = sum(floats)
        return [chance / total for chance in floats]
    share, said = max(float(rest / others), math.ulp(0.0)), iter(floats)
    return [share if chance is None else next(said) for chance in stated]


def _name(kind: str, name: object, taken: Mapping[str, object]) -> str:
    if not isinstance(name, str) or not name:
        article = "an" if kind[0] in "ao" else "a"
        raise ModelError(f"the name of {article} {kind} is text, not {brief(name)}")
    if name in taken:
        raise ModelError(f"the model has a second {kind} named {name!r}")
    return name


def _cost(cost: Any) -> float:
    if isinstance(cost, bool) or not 0 <= as_float(cost) <= LARGEST_COST:
        raise ModelError(f"a cost is a number from 0 to {LARGEST_COST:g}, not {brief(cost)}")
    number = plain_number(cost)
    return number if type(number) is int else float(number)
