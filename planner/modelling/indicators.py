"""Numbers that are 1 while a fact holds, and else 0, with which PDDL can add up conditions.

Without them, a `count` could only be written as a choice among all its cases.
"""

from collections.abc import Callable

import attrs

from planner.factored.expressions import (
    Assignment,
    Comparison,
    Expression,
    Number,
    Operation,
    chosen,
    combined,
    value_of,
    weighted_sum,
)
from planner.factored.ground import Axiom, Condition, GroundTask, Outcome
from planner.modelling.encoding import balanced

FEW_CHOICES = 3  # in one sum; so many are written case by case
_ONE = Expression(1)


def with_indicators(task: GroundTask, name_for: Callable[[str], str]) -> GroundTask:
    """The task with arithmetic on such numbers in place of its long sums of "where" terms."""
    indicators = _Indicators(task)
    strata = tuple([tuple(map(indicators.axiom, stratum)) for stratum in task.strata])
    rewritten = [list(map(indicators.outcome, action.outcomes)) for action in task.actions]
    if not (facts := indicators.numbers):
        return task
    actions = [
        attrs.evolve(action, outcomes=tuple(map(indicators.kept_in_step, outcomes)))
        for action, outcomes in zip(task.actions, rewritten, strict=True)
    ]
    return attrs.evolve(
        task,
        strata=strata,
        actions=tuple(actions),
        numbers=(*task.numbers, *[Number(name_for(task.facts[fact]), 0, 1) for fact in facts]),
        initial_numbers=(*task.initial_numbers, *[int(fact in task.initial) for fact in facts]),
    )


class _Indicators:
    def __init__(self, task: GroundTask) -> None:
        self._task = task
        self.numbers: dict[int, int] = {}  # by fact

    def axiom(self, axiom: Axiom) -> Axiom:
        if axiom.comparison is None:
            return axiom
        expression, strict = axiom.comparison
        return attrs.evolve(axiom, comparison=Comparison(self._rewritten(expression), strict))

    def outcome(self, outcome: Outcome) -> Outcome:
        made = [x._replace(expression=self._rewritten(x.expression)) for x in outcome.assignments]
        extra_cost = outcome.extra_cost and self._rewritten(outcome.extra_cost)
        return attrs.evolve(outcome, assignments=tuple(made), extra_cost=extra_cost)

    def kept_in_step(self, outcome: Outcome) -> Outcome:
        """The outcome, which also sets the number of each fact that it changes."""
        changes = [((), outcome.deletes, outcome.adds)]
        changes += [(each.condition, each.deletes, each.adds) for each in outcome.conditional]  # type: ignore[misc]
        new: dict[int, Expression] = {}
        for value in (0, 1):  # an add beats a delete
            for condition, *facts in changes:
                for number in [self.numbers[x] for x in facts[value] if x in self.numbers]:
                    old = new.get(number, value_of(number))
                    new[number] = chosen(condition, Expression(value), old)
        made = map(Assignment, new, new.values())
        return attrs.evolve(outcome, assignments=(*outcome.assignments, *made))

    def _rewritten(self, expression: Expression) -> Expression:
        operations = [term for term, _ in expression.terms if isinstance(term, Operation)]
        is_long = sum([term.operator == "where" for term in operations]) > FEW_CHOICES
        parts = [(self._term(term, is_long), weight) for term, weight in expression.terms]
        return weighted_sum(parts, expression.constant)

    def _term(self, term: int | Operation, is_long: bool) -> Expression:
        if isinstance(term, int):
            return value_of(term)
        one, other = map(self._rewritten, term.operands)
        if is_long and term.condition and (truth := self._of_condition(term.condition)):
            return combined("+", other, combined("*", truth, combined("-", one, other)))
        return Expression(0, ((term._replace(operands=(one, other)), 1),))

    def _of_condition(self, condition: Condition) -> Expression | None:
        """What is 1 where it holds, and else 0; or None if it compares numbers."""
        return _product(list(map(self._of_literal, condition)))

    def _of_literal(self, literal: int) -> Expression | None:
        task, fact = self._task, literal >> 1
        if fact in task.comparisons:
            return None
        if fact < task.basic_count:
            true = value_of(self.numbers.setdefault(fact, len(task.numbers) + len(self.numbers)))
            return _denied(true) if literal & 1 else true
        false = _product([_denied(self._of_condition(body)) for body in task.bodies[fact]])
        return false if literal & 1 else _denied(false)


def _denied(truth: Expression | None) -> Expression | None:
    return truth and combined("-", _ONE, truth)


def _product(factors: list[Expression | None]) -> Expression | None:
    if None in factors:
        return None
    return balanced("*", [_ONE, *filter(None, factors)])
