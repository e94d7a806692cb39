"""Makes room in a ground task for more basic facts, which moves its derived facts up."""

from collections.abc import Sequence
from typing import Any

import attrs

from planner.factored.expressions import Expression, Number, Operation
from planner.factored.ground import Axiom, Condition, Draw, GroundAction, GroundTask, Outcome


def with_room(task: GroundTask, facts: Sequence[str], numbers: Sequence[Number] = ()) -> GroundTask:
    """The task with more basic facts, which are false, and more numbers, which are 0."""
    count = task.basic_count
    if facts and len(task.facts) > count:
        task = _Shift(count, len(facts)).task(task)
    return attrs.evolve(
        task,
        facts=(*task.facts[:count], *facts, *task.facts[count:]),
        basic_count=count + len(facts),
        named_count=task.named_count + len(facts),
        numbers=(*task.numbers, *numbers),
        initial_numbers=(*task.initial_numbers, *[0] * len(numbers)),
    )


class _Shift:
    """Gives each part of a task anew, with the facts from `first` on moved up by `places`."""

    def __init__(self, first: int, places: int) -> None:
        self._first, self._places = first, places

    def task(self, old: GroundTask) -> GroundTask:
        if model := old.sensor_model:
            sensors = [tuple(map(self._fact, seen)) for seen in model.sensors]
            model = model._replace(sensors=tuple(sensors))
        return attrs.evolve(
            old,
            goal=self._condition(old.goal),
            actions=tuple(map(self._action, old.actions)),
            strata=tuple([tuple(map(self._axiom, stratum)) for stratum in old.strata]),
            sensor_model=model,
            tests={key: test and self._condition(test) for key, test in old.tests.items()},
        )

    def _fact(self, fact: int) -> int:
        return fact if fact < self._first else fact + self._places

    def _condition(self, literals: Condition) -> Condition:
        first, shift = 2 * self._first, 2 * self._places
        return tuple([x if x < first else x + shift for x in literals])

    def _expression(self, old: Any) -> Any:
        if old is None or old.is_linear:
            return old
        return Expression(old.constant, tuple([(self._term(x), weight) for x, weight in old.terms]))

    def _term(self, old: int | Operation) -> int | Operation:
        if isinstance(old, int):
            return old
        operands = tuple(map(self._expression, old.operands))
        return Operation(old.operator, operands, self._condition(old.condition))

    def _change(self, old: Any) -> Any:
        """An outcome or an effect."""
        made = [x._replace(expression=self._expression(x.expression)) for x in old.assignments]
        parts = {"assignments": tuple(made), "extra_cost": self._expression(old.extra_cost)}
        if not isinstance(old, Outcome):
            return attrs.evolve(old, condition=self._condition(old.condition), **parts)
        if not (old.conditional or made or old.extra_cost or old.varying_chance):
            return old
        effects = tuple(map(self._change, old.conditional))
        chance = self._expression(old.varying_chance)
        return attrs.evolve(old, conditional=effects, varying_chance=chance, **parts)

    def _draw(self, old: Draw) -> Draw:
        changes = [(self._condition(change[0]), *change[1:]) for change in old.changes]
        choices = [(tuple(map(self._draw, branches)), mask) for branches, mask in old.choices]
        return Draw(old.chance, (*changes,), (*choices,), tuple(map(self._change, old.numeric)))

    def _action(self, old: GroundAction) -> GroundAction:
        needs, outcomes = self._condition(old.precondition), tuple(map(self._change, old.outcomes))
        draw = old.draw and self._draw(old.draw)
        return GroundAction(old.name, old.schema, old.index, needs, outcomes, draw)

    def _axiom(self, old: Axiom) -> Axiom:
        if test := old.comparison:
            test = test._replace(expression=self._expression(test.expression))
        return Axiom(self._fact(old.head), self._condition(old.body), test)
