"""Turns the numeric effects of a task into changes of the state, and costs by its metric."""

from planner.factored.expressions import Expression, combined, value_of
from planner.factored.formulas import atom_text
from planner.factored.ground import Rewards
from planner.pddl.reading.formulas import METRIC, FormulaReader
from planner.pddl.reading.names import show
from planner.pddl.reading.objective import BUILT_IN, REWARD, TIME, function_name, refusal
from planner.pddl.reading.syntax import (
    Amount,
    Change,
    Increase,
    Junction,
    Key,
    LiftedTask,
    Literal,
    Number,
    Update,
    conjuncts,
    functions,
)
from planner.pddl.reading.tokens import Group
from planner.support.wording import suggestion

_DIRECTIONS = {"increase": 1, "decrease": -1}


def with_costs(task: LiftedTask, formulas: FormulaReader) -> LiftedTask:
    """The task with its numeric effects filled in, and with what they add to the metric."""
    objective, read = formulas.objective, set(formulas.read)
    changed = {update.target.predicate for update, _ in formulas.updates}
    weights: dict[Key, Number] = {}
    if objective.metric and (objective.counted != REWARD or REWARD in changed):
        weights = _weights(objective.metric, task, formulas, changed | formulas.drawn)
    elif objective.counted == REWARD and REWARD in (changed if task.rewards else changed - read):
        weights = {(REWARD, ()): -1}
    has_costs = bool(weights) or bool(objective.metric and objective.counted != REWARD)
    step_cost: Number = int(not has_costs)
    if TIME not in changed:
        step_cost += weights.pop((TIME, ()), 0)
    if step_cost == 1 and not weights:
        has_costs = False
    counted = {name for name, _ in weights}
    tables = {(_weight_of(name), row): weight for (name, row), weight in weights.items() if row}
    for update, slot in formulas.updates:
        name, terms = update.target.predicate, update.target.terms
        parts: list[Change] = []
        if name in counted:
            weight = Literal(_weight_of(name), terms) if terms else weights[name, ()]
            parts.append(_cost(update, weight))
        elif name in BUILT_IN and name not in read and not formulas.names.unit_cost:
            way = "maximize" if name == REWARD else "minimize"
            cause = f"these costs are ignored, since the problem has no (:metric {way} ({name}))"
            formulas.names.warn(cause, update.place, advice=True)
        has_value = name in objective.counters or (name, terms) in task.values
        if name in read or not has_value or update.operator == "scale-down":
            parts.append(update)
        elif not parts and functions(update.amount):
            # A cost of 0 that still needs its amount to have a value, for the action to apply.
            parts.append(Increase(("*", [0, update.amount]), update.place))
            has_costs = True
        slot.parts = tuple(parts)
    for action in task.actions if has_costs and step_cost else ():
        action.effect = Junction(
            True, (*conjuncts(action.effect), Increase(step_cost, action.place))
        )
    rewards = task.rewards
    if objective.counted == REWARD and weights:
        rewards = (rewards or Rewards())._replace(weight=1)
    return task._replace(
        values={**task.values, **tables} if tables else task.values,
        zeroed=objective.counters.union([name for name, _ in tables]),
        has_costs=has_costs,
        rewards=rewards,
    )


def _weight_of(function: str) -> str:
    """The name of a static function that has the metric's weight for each of its instances."""
    return f"weight of {function}"


def _cost(update: Update, weight: "Literal | Number") -> Increase:
    if update.operator not in _DIRECTIONS:
        cause = f"a metric over {show(update.target.predicate)} is not supported"
        cause += f", since it does not add up over steps (found '{update.operator}')"
        raise refusal(cause, update.place)
    amount, factor = update.amount, _DIRECTIONS[update.operator]
    if isinstance(weight, Literal):
        return Increase(("*", [factor, weight, amount]), update.place)
    factor *= weight  # type: ignore[assignment]
    if not isinstance(amount, Literal | tuple):
        return Increase(factor * amount, update.place)
    return Increase(amount if factor == 1 else ("*", [factor, amount]), update.place)


def _weights(
    metric: Group, task: LiftedTask, formulas: FormulaReader, changed: set[str]
) -> dict[Key, Number]:
    """What each unit of a function that changes, or of time, adds to the cost of a run."""
    names, lone = formulas.names, function_name(metric[2])
    places: dict[Key, int] = {}

    def linear(amount: Amount) -> Expression:
        if isinstance(amount, Literal):
            name, key = amount.predicate, amount.key({})
            if name in changed or name == TIME:
                return value_of(places.setdefault(key, len(places)))
            if key not in task.values and name not in (lone, *BUILT_IN):
                raise metric.error(f"{atom_text(*key)} in the metric has no value in :init", 2)
            return Expression(task.values.get(key, 0))
        if not isinstance(amount, tuple):
            return Expression(amount)
        total, *others = map(linear, amount[1])
        for other in others:
            if amount[0] == "/" and other == Expression():
                raise metric.error("the metric divides by zero", 2)
            total = combined(amount[0], total, other)
        return total

    formulas.owner = METRIC
    for name in sorted(formulas.objective.counters - {*BUILT_IN, *names.functions}):
        cause = f"the function {show(name)} is not declared"
        hint = suggestion(name, ["total-cost", *names.functions])
        if name in changed or (name != lone and (name, ()) in task.values):
            names.warn(cause + hint, metric, 2)
        else:
            names.slip(f"{cause}, and nothing increases it{hint}", metric, 2)
    is_name = lone == TIME or lone in formulas.objective.counters
    whole = linear(Literal(lone, ()) if is_name else formulas.amount(metric, 2, {}))
    sign, keys = 1 if metric[1] == "minimize" else -1, list(places)
    weights = {keys[term]: sign * weight for term, weight in whole.terms if isinstance(term, int)}
    if not whole.is_linear:
        cause = "metrics other than a weighted sum of functions and (total-time) are not supported"
        raise refusal(cause, metric)
    if weights.get((TIME, ()), 0) < 0:
        raise refusal("a metric that rewards a longer (total-time) is not supported", metric)
    return weights
