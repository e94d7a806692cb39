"""Limits on faults and on cost, as numbers of a ground task."""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import ceil, lcm

import attrs

from planner.factored.derived import conjunction
from planner.factored.expressions import (
    Assignment,
    Expression,
    Number,
    Rational,
    chosen,
    combined,
    denominator_of,
    weighted_sum,
)
from planner.factored.ground import Condition, GroundAction, GroundTask, Outcome
from planner.requirements.constrained import exact_cost, fault_marks, faults_among
from planner.transforms.rewriting import Conditions, Regression

FINEST = 10**9  # the largest denominator of what has been spent


def can_count(task: GroundTask) -> bool:
    """Whether each action's outcomes, and their odds, are the same in every state."""
    return all(action.has_fixed_odds for action in task.actions)


def spent_number(task: GroundTask, name: str, budget: Rational) -> Number | None:
    """The number for what a run has spent, or None if its costs have no common denominator."""
    costs = {_cost_of(outcome) for action in task.actions for outcome in action.outcomes}
    common = lcm(1, *[denominator_of(cost, task.numbers) for cost in costs])
    if not 0 < common <= FINEST or budget > FINEST:
        return None
    dearest = max([cost.constant for cost in costs], default=0)
    return Number(name, 0, None if any(x.terms for x in costs) else ceil(budget + dearest), common)


def _cost_of(outcome: Outcome) -> Expression:
    parts = []
    for change in outcome.changes():
        cost = combined("+", Expression(exact_cost(change.cost)), change.extra_cost or Expression())
        parts.append((chosen(change.condition, cost, Expression()), 1))
    return weighted_sum(parts)


class GroundCounters:
    """`faults` and `spent` are the places of the two numbers, each with its limit, or None."""

    def __init__(
        self,
        conditions: Conditions,
        faults: tuple[int, int] | None,
        spent: "tuple[int, Rational] | None",
    ) -> None:
        self._conditions, self._faults, self._spent = conditions, faults, spent

    def goal(self) -> Condition | None:
        return self._at_most(*self._spent) if self._spent else ()

    def _at_most(self, number: int, most: Rational) -> Condition | None:
        return self._conditions.derived.comparison(Expression(-most, ((number, 1),)), "<=")

    def actions(self, action: GroundAction) -> Iterator[GroundAction]:
        """The action while faults may happen, and once they may not."""
        outcomes = action.outcomes
        if self._faults is None or len(outcomes) == 1:
            yield from self._paying(action, (), outcomes)
            return
        number, most = self._faults
        marks = fault_marks(self._conditions.task, action)
        is_fault = faults_among(marks, [outcome.chance for outcome in outcomes])
        normal = [x for x, fault in zip(outcomes, is_fault, strict=True) if not fault]
        room = self._at_most(number, most - 1) if most else None
        if len(normal) == len(outcomes):
            yield from self._paying(action, (), outcomes)
            return
        counted = []
        for outcome, fault in zip(outcomes, is_fault, strict=True):
            same = [self._same(action, outcome, other) for other in normal] if fault else [()]
            step = chosen(self._conditions.any_of(same), Expression(), Expression(1))
            counted.append(_assigning(outcome, number, step))
        yield from self._paying(action, room, counted, outcomes)
        total = sum([outcome.chance for outcome in normal])
        normal = [attrs.evolve(x, chance=min(x.chance / total, 1.0)) for x in normal]
        yield from self._paying(action, self._conditions.negation(room), normal)

    def _paying(
        self,
        action: GroundAction,
        needs: Condition | None,
        outcomes: Sequence[Outcome],
        uncounted: Sequence[Outcome] = (),
    ) -> Iterator[GroundAction]:
        if self._spent is not None:
            (number, budget), plain = self._spent, uncounted or outcomes
            costs, paid = list(map(_cost_of, plain)), []
            for outcome, own, cost in zip(outcomes, plain, costs, strict=True):
                others = [
                    chosen(self._same(action, own, other), price, cost)
                    for other, price in zip(plain, costs, strict=True)
                    if price != cost
                    and (price.terms or cost.terms or price.constant > cost.constant)
                ]
                dearest = reduce(lambda a, b: a if a == b else combined("max", a, b), others, cost)
                paid.append(_assigning(outcome, number, dearest))
            least = min([exact_cost(outcome.cost) for outcome in outcomes])
            needs, outcomes = conjunction([needs, self._at_most(number, budget - least)]), paid
        if (needs := conjunction([needs, action.precondition])) is not None:
            yield GroundAction(action.name, action.schema, action.index, needs, tuple(outcomes))

    def _same(self, action: GroundAction, one: Outcome, other: Outcome) -> Condition | None:
        """The condition that the two outcomes lead to one state, wherever the action applies."""
        conditions, parts = self._conditions, list[Condition | None]()
        if conditions.differ(one, other, action.precondition):
            return None
        first, second = [Regression(conditions, x, action.precondition) for x in (one, other)]
        changes = one.changes() + other.changes()
        for fact in sorted({x for change in changes for x in (*change.adds, *change.deletes)}):
            if first.literal(2 * fact) != second.literal(2 * fact):
                ways = [(first.literal(x), second.literal(x)) for x in (2 * fact, 2 * fact + 1)]
                parts.append(conditions.any_of(map(conjunction, ways)))
            if None in parts:
                return None
        for number in sorted({each.number for change in changes for each in change.assignments}):
            difference = combined("-", first.number(number), second.number(number))
            parts.append(conditions.derived.comparison(difference, "=="))
        return conjunction(parts)


def _assigning(outcome: Outcome, number: int, step: Expression) -> Outcome:
    if step == Expression():
        return outcome
    return attrs.evolve(outcome, assignments=(*outcome.assignments, Assignment(number, step, True)))
