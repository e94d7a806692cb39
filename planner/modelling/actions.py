"""From an action of a model to ground actions.

An action that computes with variables, as in `battery - 1`, becomes one for each of their values.
Those have no conditional effects, which suits regression; past a limit, it gets such effects.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from planner.factored.formulas import adds_and_deletes
from planner.factored.ground import Effect, GroundAction, Outcome
from planner.modelling.encoding import Encoding, allowed
from planner.modelling.expressions import (
    MOST_COMBINATIONS,
    Condition,
    Expression,
    Junction,
    Values,
    Variable,
    assignments,
    combinations,
    require_few,
)
from planner.support.errors import ModelError
from planner.support.wording import brief

MOST_INSTANCES = 10_000  # enough for any one variable


class Branch(NamedTuple):
    changes: dict[Variable, Expression]
    chance: float
    cost: float
    label: str | None


class ModelAction(NamedTuple):
    name: str
    when: Junction  # a conjunction
    branches: list[Branch]
    assumes_odds: bool  # several outcomes were given no chance, and share what is left

    def check(self) -> None:
        """No state in which it applies may give a variable a value that it cannot have."""
        budget = [MOST_COMBINATIONS]
        for variable, new in [pair for each in self.branches for pair in each.changes.items()]:
            require_few(new.variables, new)
            for values in assignments(new.variables):
                if new.value(values) not in variable.places and _may_hold(
                    self.when, values, budget
                ):
                    where = " and ".join([f"{each} is {brief(x)}" for each, x in values.items()])
                    raise ModelError(
                        f"{variable} would become {brief(new.value(values))}, which is out of its "
                        f"range, where {where}; rule that out in `when`"
                    )

    def ground(self, encoding: Encoding, first_index: int) -> Iterator[tuple[GroundAction, str]]:
        """Each instance, with a name for it in files."""
        news = [new for branch in self.branches for new in branch.changes.values()]
        read = list({variable: 0 for new in news for variable in new.variables})
        read = read if combinations(read) <= MOST_INSTANCES else []
        changed = {variable for branch in self.branches for variable in branch.changes}
        before = {each: _values_before(self.when, each) for each in changed.difference(read)}
        number = 0
        for given in assignments(read):
            if (needs := encoding.condition(self.when, given)) is None:
                continue
            before |= {variable: [value] for variable, value in given.items()}
            outcomes = [_outcome(branch, given, before, encoding) for branch in self.branches]
            if None not in outcomes:
                precondition = tuple(sorted({*needs, *encoding.literals(given)}))
                parts: Any = number if read else None, first_index + number, precondition
                name = "-".join([self.name, *[f"{each}-{value}" for each, value in given.items()]])
                yield GroundAction(self.name, *parts, tuple(outcomes)), name  # type: ignore[call-arg]
                number += 1


def _values_before(when: Junction, variable: Variable) -> list[Any]:
    own = [p for p in when.parts if len(p.variables) == 1 and p.variables[0] is variable]
    return [variable.values[place] for place in allowed(Junction(True, own), variable, {})]


def _outcome(
    branch: Branch, given: Values, before: dict[Variable, list[Any]], encoding: Encoding
) -> Outcome | None:
    """The ground outcome; or None for a value out of range, where `check` has ruled it out."""
    sure: list[int] = []
    effects = []
    for variable, new in branch.changes.items():
        if all(each in given for each in new.variables):
            if new.value(given) not in variable.places:
                return None
            sure += encoding.change(variable, new.value(given), before[variable])
            continue
        # An add beats a delete, so a variable of many values can be cleared whatever comes.
        clears = len(variable.values) > 2 and not any(each is variable for each in new.variables)
        sure += [encoding.literal(variable, old) ^ 1 for old in before[variable] if clears]
        for values in assignments(new.variables):
            if (value := new.value(values)) in variable.places:
                made = [encoding.literal(variable, value)]
                if variable in values:
                    made = encoding.change(variable, value, [values[variable]])
                condition = tuple(sorted(encoding.literals(values)))
                if made:
                    effects.append(Effect(condition, *adds_and_deletes(made)))
    return Outcome(
        *adds_and_deletes(sure), branch.cost, tuple(effects), branch.chance, branch.label
    )


def _may_hold(when: Junction, values: Values, budget: list[int]) -> bool:
    """Whether it holds for some values of the other variables. Past the budget, it is taken to."""
    parts = when.parts
    linked, size = set(values), 0
    while size < len(linked):
        size = len(linked)
        linked.update(*[part.variables for part in parts if not linked.isdisjoint(part.variables)])
    free = [each for each in when.variables if each in linked and each not in values]
    todo = [dict(values)]
    while todo:
        budget[0] -= 1
        known = todo.pop()
        verdicts = [
            _verdict(part, known) for part in parts if not linked.isdisjoint(part.variables)
        ]
        if False not in verdicts:
            if None not in verdicts or budget[0] < 0:
                return True
            variable = free[len(known) - len(values)]
            todo += [{**known, variable: value} for value in variable.values]
    return False


def _verdict(condition: Condition, values: Values) -> bool | None:
    if not isinstance(condition, Junction):
        return condition.holds(values) if all(v in values for v in condition.variables) else None
    verdicts = [_verdict(part, values) for part in condition.parts]
    if (not condition.conjunctive) in verdicts:
        return not condition.conjunctive
    return None if None in verdicts else condition.conjunctive
