"""`Model`, which checks each part as it is given."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import attrs

from planner.factored.task import Task
from planner.modelling.actions import Branch, ModelAction
from planner.modelling.checks import Situation
from planner.modelling.expressions import (
    Condition,
    Constant,
    Expression,
    Symbolic,
    Variable,
    as_condition,
    checked_condition,
    require_own,
    where,
)
from planner.modelling.odds import Support, fixed_chances, supports, varying_chances
from planner.modelling.source import ModelSource
from planner.modelling.values import UNSAID, checked_values, plain_value, possible_at_first
from planner.support.errors import ModelError
from planner.support.numbers import as_float, plain_number
from planner.support.wording import brief, suggestion

LARGEST_COST = 1e15

Conditions: TypeAlias = Condition | Variable | Iterable[Condition | Variable]
Effect: TypeAlias = Mapping[Any, Expression | Condition | Hashable]  # by variable, or by its name
Observed: TypeAlias = Conditions | Mapping[str, Condition | Variable]


@attrs.frozen
class Outcome:
    """One thing that an action may do. Its `cost` and its `reward` replace the action's.

    `fault` says whether `limit_faults` counts it. Where no outcome of an action says, each but the
    likeliest is a fault.
    """

    effect: Effect = attrs.field(factory=dict)
    chance: float | Expression | None = None
    cost: float | Expression | None = None
    fault: bool | None = None
    reward: float | Expression | None = None


class Model:
    """Variables and actions, from which `task` makes a task as fast as one read from PDDL."""

    def __init__(self, name: str = "model") -> None:
        self.name = _name("model", name, {})
        self._variables: dict[str, Variable] = {}
        self._initial: dict[str, Hashable] = {}
        self._actions: dict[str, ModelAction] = {}
        self._possible: dict[str, Sequence[Hashable]] = {}  # at first, by hidden variable
        self._assumptions: list[Condition] = []

    def variable(
        self, name: str, values: Iterable[Hashable], initial: Any = UNSAID, *, hidden: bool = False
    ) -> Variable:
        """A variable over these values, such as names, a `range`, or False and True.

        The agent sees a `hidden` one only by actions that observe it. Its `initial` may list the
        values that it can have at first; by default, those are all.
        """
        _name("variable", name, self._variables)
        variable = Variable(name, checked_values(name, values))
        if hidden:
            self._possible[name] = possible_at_first(variable, initial)
            initial = self._possible[name][0]
        elif initial is UNSAID:
            raise ModelError(f"{name} needs an initial value, unless it is hidden")
        self._initial[name] = variable.checked(initial, "at first, ")
        self._variables[name] = variable
        return variable

    def assume(self, condition: Conditions) -> None:
        """Rule out the starts that do not meet a condition on hidden variables."""
        whole = checked_condition(condition, self._variables)
        Situation([]).require_divisors(whole)
        if not any(variable.name in self._possible for variable in whole.variables):
            raise ModelError(f"the assumption {brief(whole)} reads no hidden variable")
        self._assumptions += whole.parts

    def action(
        self,
        name: str,
        when: Conditions = (),
        effect: Effect | None = None,
        outcomes: Mapping[str, Outcome | Effect] | None = None,
        cost: float | Expression | None = None,
        observe: Observed = (),
        reward: float | Expression | None = None,
    ) -> None:
        """An action with one sure `effect`, or with named `outcomes`.

        An effect gives variables their new values. Those, the costs and the chances are all
        computed from the old state. Outcomes without a chance share equally what the others leave.
        A step costs 1 unless it says otherwise; but in a model that has rewards and no costs, it
        costs what it loses.

        Afterwards the agent sees the variables in `observe`, and whether its conditions hold; a
        dictionary gives those their names. An action that only observes needs no effect.
        """
        _name("action", name, self._actions)
        try:
            observed = {} if type(observe) is tuple and not observe else self._observed(observe)
            if observed and effect is None and outcomes is None:
                effect = {}
            if (effect is None) == (outcomes is None):
                raise ModelError("give either an effect or outcomes")
            if outcomes is not None and not (isinstance(outcomes, Mapping) and outcomes):
                raise ModelError("the outcomes must be a dictionary from names to each `Outcome`")
            named: Any = outcomes or {None: effect}
            named = {k: x if isinstance(x, Outcome) else Outcome(x) for k, x in named.items()}
            condition = checked_condition(when, self._variables)
            Situation([]).require_divisors(condition)
            situation = Situation([condition])
            branches, ways = self._branches(named, cost, reward, effect is None, situation)
            unsaid = [outcome for outcome in named.values() if outcome.chance is None]
            marks = _marks(named)
            action = ModelAction(name, condition, branches, ways, len(unsaid) > 1, marks, observed)
        except ModelError as error:
            raise ModelError(f"in the action {name!r}: {error}") from None
        self._actions[name] = action

    def task(self, goal: Conditions | None = None) -> Task | Any:
        """The task of reaching the goal. Later changes to the model leave it as it is.

        A model that has rewards needs no goal.
        With hidden variables it is a `Problem` whose states are beliefs, as from `load_pddl`.
        """
        aim = None if goal is None else checked_condition(goal, self._variables)
        actions = list(self._actions.values())
        if not self._possible:
            source = ModelSource(self.name, self._variables.values(), actions)
            return Task(source.grounded(self._initial, aim))
        if any(branch.reward is not None for action in actions for branch in action.branches):
            raise ModelError("rewards are not supported with hidden variables: give costs")
        if aim is None:
            raise ModelError("a model with hidden variables needs a goal")
        if aim is None:
            raise ModelError("a task with hidden variables needs a goal")
        from planner.modelling.hiding import Hiding, watched
        from planner.sensing.variables import HiddenModelTask

        conditions = [*self._assumptions, *watched(actions), aim]
        source = ModelSource(self.name, self._variables.values(), actions, conditions)
        seen = source.grounded(self._initial, aim)
        return HiddenModelTask(
            Hiding.of(seen, actions, self._possible, self._assumptions).grounded()
        )

    def _observed(self, given: Any) -> dict[str, Condition | Variable]:
        """What an action observes, by its name in a percept."""
        if isinstance(given, Mapping):
            pairs = list(given.items())
        else:
            is_list = isinstance(given, Iterable) and not isinstance(given, str)
            parts = [
                self._variables.get(x, x) if isinstance(x, str) else x
                for x in (given if is_list else [given])
            ]
            pairs = [(repr(each), each) for each in parts]
        found: dict[str, Condition | Variable] = {}
        for name, each in pairs:
            if isinstance(each, Variable) and name == each.name:
                found[name] = each
            else:
                found[_name("variable", name, self._variables)] = as_condition(each)
                Situation([]).require_divisors(found[name])
            require_own(each.variables, self._variables)
        return found

    def _branches(
        self,
        named: Mapping[Any, Outcome],
        cost: Any,
        reward: Any,
        labelled: bool,
        situation: Situation,
    ) -> tuple[list[Branch], list[Support]]:
        """The outcomes, each checked in the states where it can happen."""
        stated = [outcome.chance for outcome in named.values()]
        given = [
            *stated,
            cost,
            reward,
            *[x for own in named.values() for x in (own.cost, own.reward)],
        ]
        formulas = [each for each in given if isinstance(each, Expression)]
        for formula in formulas:
            require_own(formula.variables, self._variables)
        varies = bool(formulas) and any(isinstance(chance, Expression) for chance in stated)
        chances: Any = varying_chances(stated, situation) if varies else fixed_chances(stated)
        branches, cost, reward = [], _cost(cost), _reward(reward)
        for (label, each), chance in zip(named.items(), chances, strict=True):
            label = _name("outcome", label, {}) if labelled else None
            price = cost if each.cost is None else _cost(each.cost)
            gain = reward if each.reward is None else _reward(each.reward)
            branches.append(Branch(self._assignments(each.effect), chance, price, label, gain))
        if not varies:
            branches = [branch for branch in branches if branch.chance]
            for branch in branches:
                _check(branch, situation)
            return branches, [([], list(range(len(branches))))]
        ways = supports(chances, situation)
        for place, branch in enumerate(branches):
            possible = [place in places for _, places in ways]
            if any(possible):
                _check(branch, situation if all(possible) else situation.given(chances[place] > 0))
        return branches, ways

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
            if not isinstance(value, Symbolic):
                value = Constant(variable.checked(value))
            elif isinstance(value, Constant):
                value = Constant(variable.checked(value.given))
            found[variable] = value if isinstance(value, Expression) else where(value, True, False)
            require_own([variable, *found[variable].variables], self._variables)
        return found


def _check(branch: Branch, situation: Situation) -> None:
    for variable, new in branch.changes.items():
        if not isinstance(new, Constant):
            situation.require_divisors(new)
            situation.require_in_range(variable, new)
    if isinstance(branch.reward, Expression):
        situation.require_divisors(branch.reward)
    if isinstance(cost := branch.cost, Expression):
        situation.require_divisors(cost)
        for fault in cost < 0, cost > LARGEST_COST:
            situation.forbid(fault, lambda values: _wrong_cost(float(cost.value(values))), None)


def _marks(named: Mapping[Any, Outcome]) -> dict[str | None, bool]:
    marks = {label: plain_value(x.fault) for label, x in named.items() if x.fault is not None}
    for label, mark in marks.items():
        if type(mark) is not bool:
            raise ModelError(f"in the outcome {label!r}, fault is True or False, not {brief(mark)}")
    if marks and len(marks) == len(named) and all(marks.values()):
        raise ModelError("every outcome is marked as a fault, but one must be normal")
    return marks


def _name(kind: str, name: object, taken: Mapping[str, object]) -> str:
    if not isinstance(name, str) or not name:
        article = "an" if kind[0] in "ao" else "a"
        raise ModelError(f"the name of {article} {kind} is text, not {brief(name)}")
    if name in taken:
        raise ModelError(f"the model has a second {kind} named {name!r}")
    return name


def _cost(cost: Any) -> float | Expression | None:
    if cost is None or (isinstance(cost, Expression) and cost.is_number):
        return cost
    if isinstance(cost, bool) or not 0 <= as_float(cost) <= LARGEST_COST:
        raise ModelError(_wrong_cost(cost))
    number = plain_number(cost)
    return number if type(number) is int else float(number)


def _reward(reward: Any) -> float | Expression | None:
    if reward is None or (isinstance(reward, Expression) and reward.is_number):
        return reward
    if isinstance(reward, bool) or not abs(as_float(reward)) <= LARGEST_COST:
        limit = f"{LARGEST_COST:g}"
        raise ModelError(f"a reward is a number from -{limit} to {limit}, not {brief(reward)}")
    number = plain_number(reward)
    return number if type(number) is int else float(number)


def _wrong_cost(cost: object) -> str:
    return f"a cost is a number from 0 to {LARGEST_COST:g}, not {brief(cost)}"
