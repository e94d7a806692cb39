"""A task with numbers, in a form for what reads only facts, or only PDDL's own arithmetic.

An expression is taken apart into pieces: simpler expressions, each with the condition under which
it has that value. Where the numbers become facts, every piece is a constant.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import ceil, floor, inf, isclose, prod
from typing import Any

import attrs

from planner.factored.derived import DerivedFacts, conjunction
from planner.factored.expressions import (
    Expression,
    Number,
    Operation,
    Rational,
    assignment,
    chosen,
    combined,
    denominator_of,
    quotient,
    value_of,
    weighted_sum,
)
from planner.factored.formulas import valuation
from planner.factored.ground import Condition, Draw, Effect, GroundAction, GroundTask, Outcome
from planner.factored.intervals import (
    changes_by_number,
    expression_bounds,
    new_value,
    operation_bounds,
    reachable_bounds,
)
from planner.support.errors import UsageError

MOST_VALUES = 10_000  # of one number
MOST_CASES = 1_100_000  # that one operation, or one condition written out, may have
MOST_INSTANCES = 10_000  # of one action; past this, it gets conditional effects
MOST_ACTIONS = 1_000_000

Given = Mapping[int, Rational]  # the values of some numbers
Pieces = dict[Expression, Condition]


class TooManyValues(UsageError):
    """The task's numbers have too many values to spell out."""


def as_facts(task: GroundTask) -> GroundTask:
    """The task with a fact, such as "(= (fuel t) 7/2)", for each value of each number.

    The actions stay as they are numbered, and so do the basic facts. An action that computes gets
    conditional effects, so it applies even where the agent is unsure of a number.
    """
    lowering = Lowering(task, possible_values(task), valuation)
    return lowering.finished([lowering.action(action, {}) for action in task.actions])


def possible_values(task: GroundTask) -> Sequence[Sequence[Rational]]:
    """The values of each number, in order: those of a `Model`, or else all that it may reach."""
    if task.vocabulary:
        return list(task.vocabulary.spans.values())
    return list(map(_values_within, task.numbers, reachable_bounds(task)))


def _values_within(number: Number, bounds: tuple[Any, Any]) -> list[Rational]:
    low = max(bounds[0], -inf if number.low is None else number.low)
    high = min(bounds[1], inf if number.high is None else number.high)
    if not (steps := number.denominator) or high - low == inf:
        raise TooManyValues(f"no bound is known on how many values {number.name} can take")
    numerators = range(ceil(low * steps), floor(high * steps) + 1)
    _require_few(number.name, numerators.stop - numerators.start, MOST_VALUES)
    return [quotient(numerator, steps) for numerator in numerators]


def _require_few(subject: str, count: int, most: int, things: str = "values") -> None:
    if count > most:
        raise TooManyValues(f"{subject} would need {count:,} {things}, and the limit is {most:,}")


class Lowering:
    """Rewrites actions, and then gives the task that has them.

    `atom` names the fact that a number has one of its `values`. If it is None, the numbers stay,
    and only the operations that PDDL lacks go. If `inline`, auxiliary facts will be written out.
    """

    def __init__(
        self,
        task: GroundTask,
        values: Sequence[Sequence[Rational]],
        atom: Callable[[str, Rational], str] | None,
        inline: bool = False,
    ) -> None:
        self._task, self._values, self._keeps, self._inline = task, values, atom is None, inline
        self._atoms: list[str] = []
        self._facts: list[dict[Rational, int]] = []  # by number and value
        if atom is not None:
            for number, own in zip(task.numbers, values, strict=True):
                _require_few(number.name, len(own), MOST_VALUES)
                first = task.basic_count + len(self._atoms)
                self._facts.append({value: first + place for place, value in enumerate(own)})
                self._atoms += [atom(number.name, value) for value in own]
        self._box = [(own[0], own[-1]) for own in values]
        shift = len(self._atoms)
        self._derived = DerivedFacts(
            task.named_count + shift, len(task.facts) + shift, task.numbers
        )
        self._sizes: dict[int, int] = {}  # of each auxiliary fact, written out
        self._known: dict[Expression, Pieces] = {}
        # The level 0 is left for the comparisons that are made here.
        for level, stratum in enumerate(task.strata, 1):
            self._derived.levels.update({axiom.head + shift: level for axiom in stratum})
        for axiom in task.axioms:
            body: Condition | None = self._moved(axiom.body)
            if axiom.comparison:
                expression, strict = axiom.comparison
                body = self._compared(self._pieces(expression, {}), ">" if strict else ">=")
            if body is not None:
                self._derived.define(head := axiom.head + shift, [body])
                self._sizes[head] = self._sizes.get(head, 0) + self.size(body)

    def size(self, condition: Condition) -> int:
        """How many literals it has, with its auxiliary facts written out."""
        return sum([self._sizes.get(literal >> 1, 1) for literal in condition])

    def finished(self, actions: Iterable[GroundAction]) -> GroundTask:
        task, shift = self._task, len(self._atoms)
        basic, sensor_model = task.basic_count, task.sensor_model
        if sensor_model:
            seen = [[x + shift * (x >= basic) for x in own] for own in sensor_model.sensors]
            sensor_model = sensor_model._replace(sensors=tuple(map(tuple, seen)))
        true = [own[value] for own, value in zip(self._facts, task.initial_numbers, strict=False)]
        lowered = attrs.evolve(
            task,
            facts=(*task.facts[:basic], *self._atoms, *task.facts[basic:]),
            basic_count=basic + shift,
            named_count=task.named_count + shift,
            initial=(*task.initial, *true),
            goal=self._moved(task.goal),
            actions=tuple([attrs.evolve(x, index=index) for index, x in enumerate(actions)]),
            strata=(),
            sensor_model=sensor_model,
            numbers=task.numbers if self._keeps else (),
            initial_numbers=task.initial_numbers if self._keeps else (),
        )
        return self._derived.added_to(lowered)

    def instances(self) -> Iterator[tuple[GroundAction, Given, GroundAction]]:
        """Each action, some values of the numbers that it reads, and the action for those values.

        Their chances are fixed, and they have as few conditional effects as the limits allow.
        """
        reads = list(map(self._read_by, self._task.actions))
        total = sum([prod([len(self._values[number]) for number in read]) for read in reads])
        _require_few("the task", total, MOST_ACTIONS, "actions")
        for action, read in zip(self._task.actions, reads, strict=True):
            for values in product(*[self._values[number] for number in read]):
                given = dict(zip(read, values, strict=True))
                fixed = [self._has(number, value) for number, value in given.items()]
                needs = conjunction([self._settled(action.precondition, given), *fixed])
                for condition, outcomes in self._with_fixed_chances(action, given, needs):
                    lowered = self.action(attrs.evolve(action, outcomes=outcomes), given)
                    yield action, given, attrs.evolve(lowered, precondition=condition)

    def _read_by(self, action: GroundAction) -> list[int]:
        needed, read = set[int](), set[int]()
        for outcome in action.outcomes:
            needed.update(outcome.varying_chance.numbers() if outcome.varying_chance else ())
            read.update(outcome.extra_cost.numbers() if outcome.extra_cost else ())
            for number, changes in changes_by_number(outcome).items():
                read.update(new_value(number, changes).numbers())
        is_few = prod([len(self._values[number]) for number in read | needed]) <= MOST_INSTANCES
        return sorted(read | needed if is_few and not self._keeps else needed)

    def _with_fixed_chances(
        self, action: GroundAction, given: Given, needs: Condition | None
    ) -> Iterator[tuple[Condition, tuple[Outcome, ...]]]:
        varying = [each.varying_chance for each in action.outcomes if each.varying_chance]
        if needs is not None and not varying:
            yield needs, action.outcomes
        elif needs is not None:
            ways = [self._pieces(chance, given).items() for chance in varying]
            _require_few(f"the chances of {action}", prod(map(len, ways)), MOST_CASES, "cases")
            for way in product(*ways):
                chances = [float(piece.constant) for piece, _ in way]
                condition = conjunction([needs, *[test for _, test in way]])
                if condition is not None and min(chances) > 0 and isclose(sum(chances), 1):
                    pairs = zip(action.outcomes, chances, strict=True)
                    yield (
                        condition,
                        tuple([attrs.evolve(x, chance=p, varying_chance=None) for x, p in pairs]),
                    )

    def action(self, action: GroundAction, given: Given) -> GroundAction:
        """The action, for the states in which some numbers have the given values."""
        outcomes = tuple([self._outcome(outcome, given) for outcome in action.outcomes])
        draw = action.draw and self._draw(action.draw, action)
        needs = self._moved(action.precondition)
        return GroundAction(action.name, action.schema, action.index, needs, outcomes, draw)

    def _draw(self, draw: Draw, action: GroundAction) -> Draw:
        if draw.numeric:
            raise TooManyValues(f"{action} changes a number, and has choices under conditions")
        changes = [(self._moved(change[0]), *change[1:]) for change in draw.changes]
        choices = [(tuple([self._draw(x, action) for x in xs]), mask) for xs, mask in draw.choices]
        return Draw(draw.chance, tuple(changes), tuple(choices))

    def _outcome(self, outcome: Outcome, given: Given) -> Outcome:
        effects = [
            Effect(self._moved(each.condition), each.adds, each.deletes, each.cost)
            for each in outcome.conditional
            if each.adds or each.deletes or each.cost
        ]
        cleared: list[int] = []
        for number, changes in changes_by_number(outcome).items():
            for new, condition in self._pieces(new_value(number, changes), given).items():
                if self._keeps:
                    effects.append(Effect(condition, (), (), 0, (assignment(number, new),)))
                elif (fact := self._facts[number].get(new.constant)) is not None:
                    effects.append(Effect(condition, (fact,), ()))
            if not self._keeps:  # an add beats a delete
                facts = self._facts[number]
                cleared += [facts[given[number]]] if number in given else facts.values()
        priced = [(each.condition, each.extra_cost) for each in outcome.conditional]
        for needs, extra in [((), outcome.extra_cost), *priced]:
            for cost, test in self._pieces(extra, given).items() if extra else ():
                both = conjunction([self._moved(needs), test])
                if both is not None and cost.terms:
                    effects.append(Effect(both, (), (), extra_cost=cost))
                elif both is not None and cost.constant > 0:
                    price = cost.constant if type(cost.constant) is int else float(cost.constant)
                    effects.append(Effect(both, (), (), price))
        sure = [each for each in effects if not each.condition]
        adds = {*outcome.adds, *[fact for each in sure for fact in each.adds]}
        deletes = {*outcome.deletes, *cleared, *[fact for each in sure for fact in each.deletes]}
        more = sum([each.cost for each in sure])
        return Outcome(
            tuple(sorted(adds)),
            tuple(sorted(deletes - adds)),
            outcome.cost + more,
            tuple([each for each in effects if each.condition]),
            outcome.chance,
            outcome.label,
            None if outcome.mean_cost is None else outcome.mean_cost + more,
            tuple([made for each in sure for made in each.assignments]),
            next((each.extra_cost for each in sure if each.extra_cost), None),
            outcome.varying_chance and self._rejoined(outcome.varying_chance),
        )

    def _rejoined(self, expression: Expression) -> Expression:
        pieces = self._pieces(expression, {}).items()
        return weighted_sum([(chosen(test, piece, Expression()), 1) for piece, test in pieces])

    def _moved(self, condition: Condition) -> Condition:
        """With its derived facts in their new places, after the facts of the numbers."""
        first, shift = 2 * self._task.basic_count, 2 * len(self._atoms)
        return tuple([x if x < first else x + shift for x in condition])

    def _settled(self, condition: Condition, given: Given) -> Condition | None:
        """The condition, moved, less the comparisons that the given values settle."""
        rest = []
        for literal in condition:
            comparison = self._task.comparisons.get(literal >> 1)
            if comparison and all(term in given for term, _ in comparison.expression.terms):
                value = comparison.expression.value(given, bool)  # type: ignore[arg-type]
                if (value > 0 or (value == 0 and not comparison.strict)) == literal & 1:
                    return None
            else:
                rest.append(literal)
        return self._moved(tuple(rest))

    def _has(self, number: int, value: Rational) -> Condition | None:
        if self._keeps:
            return self._derived.comparison(Expression(-value, ((number, 1),)), "==")
        return (2 * self._facts[number][value],)

    def _compared(self, pieces: Pieces, sign: str) -> Condition | None:
        compare = self._derived.comparison
        return self._any([conjunction([test, compare(x, sign)]) for x, test in pieces.items()])

    def _any(self, ways: Sequence[Condition | None]) -> Condition | None:
        either = self._derived.disjunction(ways)
        if self._inline and either and either not in ways:
            size = self._sizes[either[0] >> 1] = sum([self.size(way) for way in ways if way])
            _require_few("a condition", size, MOST_CASES, "literals")
        return either

    def _gathered(self, ways: Iterable[tuple[Expression, Condition | None]]) -> Pieces:
        grouped: dict[Expression, list[Condition]] = {}
        for piece, condition in ways:
            if condition is not None:
                grouped.setdefault(piece, []).append(condition)
        return {x: self._any(own) or () if own[1:] else own[0] for x, own in grouped.items()}

    def _pieces(self, expression: Expression, given: Given) -> Pieces:
        if all(term in given for term, _ in expression.terms):
            return {Expression(expression.value(given, bool)): ()}  # type: ignore[arg-type]
        if not given and expression in self._known:
            return self._known[expression]
        free = expression.numbers().difference(given)
        if len(free) == 1 and not self._keeps and not expression.literals():
            [number] = free
            return self._gathered(
                (Expression(expression.value({**given, number: x}, bool)), self._has(number, x))  # type: ignore[arg-type]
                for x in self._values[number]
            )
        total: Pieces = {Expression(expression.constant): ()}
        for term, weight in expression.terms:
            own = self._of_term(term, given).items()
            scaled = {combined("*", piece, Expression(weight)): test for piece, test in own}
            total = self._joined("+", total, scaled, expression)
        return total if given else self._known.setdefault(expression, total)

    def _of_term(self, term: int | Operation, given: Given) -> Pieces:
        if isinstance(term, int):
            is_kept = self._keeps and term not in given
            return {value_of(term): ()} if is_kept else self._pieces(value_of(term), given)
        one, other = [self._pieces(each, given) for each in term.operands]
        if term.operator != "where":
            return self._joined(term.operator, one, other, Expression(0, ((term, 1),)))
        holds = self._settled(term.condition, given)
        fails = () if holds is None else self._any([(literal ^ 1,) for literal in holds])
        ways = (one, holds), (other, fails)
        return self._gathered(
            (x, conjunction([test, own])) for each, test in ways for x, own in each.items()
        )

    def _joined(self, sign: str, one: Pieces, other: Pieces, whole: Expression) -> Pieces:
        if (count := len(one) * len(other)) > (MOST_VALUES if self._keeps else MOST_CASES):
            self._refuse(whole, count)
        return self._gathered(
            (piece, conjunction([first, second, test]))
            for (left, first), (right, second) in product(one.items(), other.items())
            for piece, test in self._applied(sign, left, right)
        )

    def _applied(
        self, sign: str, left: Expression, right: Expression
    ) -> Iterator[tuple[Expression, Condition | None]]:
        """The pieces of one operation on two pieces."""
        compare = self._derived.comparison
        if sign in ("+", "*", "/") or not (left.terms or right.terms):
            yield combined(sign, left, right), ()
        elif sign in ("min", "max"):
            gap = combined("-", left, right)
            yield left, compare(gap, "<=" if sign == "min" else ">")
            yield right, compare(gap, ">" if sign == "min" else "<=")
        else:
            dividend, divisor = [expression_bounds(each, self._box) for each in (left, right)]
            unit = quotient(1, denominator_of(right, self._task.numbers) or 1)
            sides = (max(divisor[0], unit), divisor[1]), (divisor[0], min(divisor[1], -unit))
            for side, (inside, short) in zip(sides, [(">=", "<"), ("<=", ">")], strict=True):
                low, high = operation_bounds("//", dividend, side) if side[0] <= side[1] else (1, 0)
                if high - low >= MOST_VALUES:
                    self._refuse(combined(sign, left, right), high - low + 1)
                for times in map(Expression, range(low, high + 1)):
                    rest = combined("-", left, combined("*", times, right))
                    tests = compare(rest, inside), compare(combined("-", rest, right), short)
                    yield times if sign == "//" else rest, conjunction(tests)

    def _refuse(self, expression: Expression, count: int) -> None:
        names = [self._task.numbers[number].name for number in sorted(expression.numbers())]
        subject = f"arithmetic on {', '.join(names) or 'facts'}"
        _require_few(subject, count, MOST_VALUES if self._keeps else MOST_CASES, "cases")
