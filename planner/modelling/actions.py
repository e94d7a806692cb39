"""From an action of a model to ground actions.

As a rule it makes one. But every outcome of a ground action is possible, so it makes one for each
set of outcomes that can have a chance. And if it copies a variable that is kept as facts, it makes
one for each value, which suits regression; past a limit, it gets conditional effects.
"""

from collections.abc import Collection, Iterator
from itertools import product
from typing import Any, NamedTuple

from planner.factored import expressions as ground
from planner.factored.formulas import adds_and_deletes
from planner.factored.ground import Effect, GroundAction, Outcome
from planner.modelling.checks import Situation
from planner.modelling.encoding import Encoding, allowed, common
from planner.modelling.expressions import (
    Condition,
    Constant,
    Expression,
    Junction,
    Symbolic,
    Values,
    Variable,
    cases,
    combinations,
)
from planner.modelling.odds import Support
from planner.modelling.witnesses import bounds, narrowed

MOST_INSTANCES = 10_000  # enough for any one variable


class Branch(NamedTuple):
    changes: dict[Variable, Expression]
    chance: float | Expression
    cost: float | Expression | None
    label: str | None
    reward: float | Expression | None = None


class ModelAction(NamedTuple):
    name: str
    when: Junction  # a conjunction
    branches: list[Branch]
    supports: list[Support]
    assumes_odds: bool  # several outcomes were given no chance, and share what is left
    marks: dict[str | None, bool]  # by label, whether the outcome is a fault, where that is said
    observed: dict[str, Condition | Variable]  # by name

    def formulas(self) -> Iterator[Symbolic]:
        """Its precondition, and those of its chances, costs and rewards that are expressions."""
        yield self.when
        for branch in self.branches:
            amounts = branch.chance, branch.cost, branch.reward
            yield from [x for x in amounts if isinstance(x, Expression)]

    def by_rewards(self) -> "ModelAction":
        """The action with minus its rewards as its costs."""
        branches = [x._replace(cost=0 if x.reward is None else -x.reward) for x in self.branches]
        return self._replace(branches=branches)

    def can_gain(self) -> bool:
        situation = Situation([self.when])
        gains = [x.reward > 0 for x in self.branches if x.reward is not None]
        return any(x if isinstance(x, bool) else situation.allows(x) for x in gains)

    def ground(
        self, encoding: Encoding, first_index: int, by_values: bool
    ) -> Iterator[tuple[GroundAction, str]]:
        """Each instance, with a name for it in files. `by_values`, a copy has one a value."""
        changes = [pair for branch in self.branches for pair in branch.changes.items()]
        changes = [pair for pair in changes if pair[0] not in encoding.numbers]
        news = [x for _, x in changes if x.is_polynomial and encoding.are_facts(x.variables)]
        read = list({variable: 0 for new in news for variable in new.variables})
        read = read if read and by_values and combinations(read) <= MOST_INSTANCES else []
        before = _values_before(self.when, {variable for variable, _ in changes}.difference(read))
        number, is_alone = 0, not read and len(self.supports) == 1
        every = list(product(*[variable.values for variable in read]))
        for (tests, places), values in product(self.supports, every):
            given = dict(zip(read, values, strict=True))
            when = Junction(True, [self.when, *tests]) if tests else self.when
            if (needs := encoding.condition(when, given)) is None:
                continue
            before |= {variable: [value] for variable, value in given.items()}
            instance = _Instance(encoding, when, given, before)
            outcomes = [instance.outcome(self.branches[place], len(places)) for place in places]
            if None not in outcomes:
                precondition = tuple(sorted({*needs, *encoding.literals(given)}))
                parts: Any = None if is_alone else number, first_index + number, precondition
                name = "-".join([self.name, *[f"{each}-{value}" for each, value in given.items()]])
                yield GroundAction(self.name, *parts, tuple(outcomes)), name  # type: ignore[call-arg]
                number += 1


def _values_before(when: Junction, variables: set[Variable]) -> dict[Variable, list[Any]]:
    """The values that each may have where the action applies."""
    own: dict[Variable, list[Collection[int]]] = {variable: [] for variable in variables}
    for part in when.parts:
        if len(part.variables) == 1 and (variable := part.variables[0]) in own:
            own[variable].append(allowed(part, variable, {}))
    return {x: [x.values[place] for place in common(parts, x)] for x, parts in own.items()}


class _Instance(NamedTuple):
    """A ground action in the making. It applies `when` some variables have the `given` values."""

    encoding: Encoding
    when: Junction
    given: Values
    before: dict[Variable, list[Any]]

    def outcome(self, branch: Branch, count: int) -> Outcome | None:
        """One of so many; or None for a value out of range, where a check has ruled that out."""
        encoding, given = self.encoding, self.given
        sure: list[int] = []
        effects: list[Effect] = []
        assignments = []
        for variable, new in branch.changes.items():
            if variable in encoding.numbers:
                made = ground.assignment(encoding.numbers[variable], encoding.number(new, given))
                if not made.relative or made.expression != ground.Expression():
                    assignments.append(made)
            elif all(each in given for each in new.variables):
                if not variable.can_be(value := new.value(given)):
                    return None
                sure += encoding.change(variable, value, self.before[variable])
            else:
                # An add beats a delete, so a variable of many values is cleared whatever comes.
                if len(variable.values) > 2:
                    sure += [encoding.literal(variable, old) ^ 1 for old in self.before[variable]]
                effects += self._effects(variable, new)
        cost, extra = self._cost(1 if branch.cost is None else branch.cost)
        chance, varying = branch.chance, None
        if isinstance(chance, Expression):
            varying = encoding.number(chance, given) if count > 1 else None
            chance = 1 / count
        return Outcome(
            *adds_and_deletes(sure),
            cost,
            tuple(effects),
            chance,
            branch.label,
            assignments=tuple(sorted(assignments, key=lambda each: each.number)),
            extra_cost=extra,
            varying_chance=varying,
        )

    def _effects(self, variable: Variable, new: Expression) -> Iterator[Effect]:
        """One for each value that a variable of facts may get."""
        for tests, leaf in cases(new):
            if isinstance(leaf, Constant):
                ways = [(leaf.given, tests)]
            elif isinstance(leaf, Variable):
                ways = [(x, [*tests, leaf == x]) for x in variable.values if leaf.can_be(x)]
            else:
                ways = [(x, [*tests, leaf == x]) for x in variable.whole_values]
            for value, needs in ways:
                condition = self.encoding.condition(Junction(True, needs), self.given)
                if condition is not None and variable.can_be(value):
                    made = self.encoding.literal(variable, value)
                    yield Effect(condition, *adds_and_deletes([made]))

    def _cost(self, cost: float | Expression) -> tuple[float, ground.Expression | None]:
        """The least that the step costs, which heuristics count on, and what it costs beyond."""
        if not isinstance(cost, Expression):
            return cost, None
        whole = self.encoding.number(cost, self.given)
        least = bounds(cost, narrowed(self.when.parts) or {})[0] if whole.terms else whole.constant
        least = ground.simplest(max(least, 0) if whole.terms else least)
        extra = ground.weighted_sum([(whole, 1)], -least) if whole.terms else None
        return least if type(least) is int else float(least), extra
