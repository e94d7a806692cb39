"""The quick way for an effect that works on numbers, but has no conditions."""

from typing import cast

from planner.factored.expressions import Assignment, Expression
from planner.factored.ground import Condition, Outcome, either
from planner.pddl.grounding.arithmetic import rounded
from planner.pddl.grounding.conditions import Conditions
from planner.pddl.grounding.fluents import ADD, Fluents
from planner.pddl.grounding.instances import Instantiator, Template
from planner.pddl.grounding.joins import filler
from planner.pddl.grounding.plain import PlainOutcome
from planner.pddl.grounding.trees import COST, by_condition
from planner.pddl.reading.syntax import Increase, Number, Row, Schema, Update, functions

Numeric = tuple[float, tuple[Assignment, ...], Expression | None]  # as in an `Outcome`


class PlainNumbers:
    """Makes the outcomes of a schema's instances. `parts` has the costs and updates of each."""

    def __init__(
        self, schema: Schema, parts: list[list[Increase | Update]], base_cost: int, fluents: Fluents
    ) -> None:
        self._parts, self._base_cost, self._fluents = parts, base_cost, fluents
        leaves = [x for each in parts for x in each]
        used = {term for x in leaves for function in functions(x.amount) for term in function.terms}
        used.update([term for x in leaves if isinstance(x, Update) for term in x.terms])
        self._variables = tuple([name for name in schema.parameters if name in used])
        self._pick = filler(self._variables, tuple(schema.parameters))
        self._known: dict[Row, list[Numeric | None]] = {}

    @classmethod
    def of(
        cls, schema: Schema, outcomes: list[PlainOutcome], has_costs: bool, conditions: Conditions
    ) -> "PlainNumbers | None":
        """None if the effect neither changes nor reads a function that changes."""
        fluents = cast(Fluents, conditions.arithmetic)
        parts = [[x for x in each if isinstance(x, Increase | Update)] for each, _, _ in outcomes]
        for x in [x for each in parts for x in each]:
            read = [function.predicate for function in functions(x.amount)]
            if isinstance(x, Update) or not fluents.changing.isdisjoint(read):
                return cls(schema, parts, int(not has_costs), fluents)
        return None

    def outcomes(
        self, row: Row, effects: list[Template], instantiator: Instantiator
    ) -> tuple[Outcome, ...]:
        """The outcomes; or none if an amount may lack a value, or two updates may clash."""
        key = self._pick(row)
        if key not in self._known:
            binding = dict(zip(self._variables, key, strict=True))
            self._known[key] = [self._numeric(parts, binding) for parts in self._parts]
        found: list[Outcome] = []
        for template, numeric in zip(effects, self._known[key], strict=True):
            if numeric is None:
                return ()
            cost, made, extra = numeric
            new = instantiator.outcome(template, row, cost)
            if made or extra:
                new = Outcome(
                    new.adds, new.deletes, cost, (), new.chance, new.label, None, made, extra
                )
            for place, old in enumerate(found):
                if _changes(old) == _changes(new):
                    found[place] = either(old, new)
                    break
            else:
                found.append(new)
        return tuple(found)

    def _numeric(self, parts: list[Increase | Update], binding: dict[str, str]) -> Numeric | None:
        if not parts:
            return self._base_cost, (), None
        fluents, updates = self._fluents, []
        total: Number = self._base_cost
        made: list[tuple[Condition, Assignment]] = []
        for part in parts:
            if isinstance(part, Update):
                update = fluents.update(part, binding)
                if update is None or update.needs or update.key in fluents.optional:
                    return None
                updates.append(update)
                made += [((), each) for each in update.assignments()]
            elif (cost := fluents.cost(part, binding)) is None or fluents.needs:
                return None
            elif isinstance(cost, Expression):
                made.append(((), Assignment(COST, cost, relative=True)))
            else:
                total += cost
        keys = [update.key for update in updates]
        if total < 0 or any(x.kind != ADD and keys.count(x.key) > 1 for x in updates):
            return None
        return rounded(total), *by_condition(made).get((), ((), None))


def _changes(outcome: Outcome) -> object:
    return outcome.adds, outcome.deletes, outcome.assignments, outcome.extra_cost
