"""A task with numbers, in a form for what reads only facts, or only PDDL's own arithmetic."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from math import ceil, floor, inf, isclose, prod

import attrs

from planner.factored.derived import conjunction
from planner.factored.expressions import (
    Expression,
    Number,
    Rational,
    assignment,
    chosen,
    new_value,
    quotient,
    weighted_sum,
)
from planner.factored.formulas import valuation
from planner.factored.ground import Condition, Draw, Effect, GroundAction, GroundTask, Outcome
from planner.factored.intervals import Interval, reachable_bounds
from planner.factored.pieces import MOST_CASES, MOST_VALUES, Given, Splitter, require_few
from planner.factored.pieces import TooManyValues as TooManyValues
from planner.factored.renumbering import with_room

MOST_INSTANCES = 10_000  # of one action; past this, it gets conditional effects
MOST_ACTIONS = 1_000_000


def as_facts(task: GroundTask) -> GroundTask:
    """The task with a fact, such as "(= (fuel t) 7/2)", for each value of each number.

    The actions stay as they are numbered, and so do the basic facts. An action that computes gets
    conditional effects, so it applies even where the agent is unsure of a number.
    """
    return Lowering(task, possible_values(task), valuation).whole()


def possible_values(task: GroundTask) -> Sequence[Sequence[Rational]]:
    """The values of each number, in order: those of a `Model`, or else all that it may reach."""
    if task.vocabulary:
        return list(task.vocabulary.spans.values())
    return list(map(_values_within, task.numbers, reachable_bounds(task)))


def _values_within(number: Number, bounds: Interval) -> list[Rational]:
    low, high = max(bounds[0], number.bounds[0]), min(bounds[1], number.bounds[1])
    if not (steps := number.denominator) or high - low == inf:
        raise TooManyValues(f"no bound is known on how many values {number.name} can take")
    numerators = range(ceil(low * steps), floor(high * steps) + 1)
    require_few(number.name, numerators.stop - numerators.start, MOST_VALUES)
    return [quotient(numerator, steps) for numerator in numerators]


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
        self._values, self._keeps = values, atom is None
        atoms: list[str] = []
        self._facts: list[dict[Rational, int]] = []  # by number and value
        if atom is not None:
            for number, own in zip(task.numbers, values, strict=True):
                require_few(number.name, len(own), MOST_VALUES)
                first = task.basic_count + len(atoms)
                self._facts.append({value: first + place for place, value in enumerate(own)})
                atoms += [atom(number.name, value) for value in own]
        self._task = with_room(task, atoms)
        self.splitter = Splitter(self._task, values, self._facts, inline)

    def finished(self, actions: Iterable[GroundAction]) -> GroundTask:
        task = self._task
        true = [own[value] for own, value in zip(self._facts, task.initial_numbers, strict=False)]
        lowered = attrs.evolve(
            task,
            initial=(*task.initial, *true),
            actions=tuple([attrs.evolve(x, index=index) for index, x in enumerate(actions)]),
            strata=(),
            numbers=task.numbers if self._keeps else (),
            initial_numbers=task.initial_numbers if self._keeps else (),
        )
        return self.splitter.derived.added_to(lowered)

    def whole(self) -> GroundTask:
        """The task with one action for each of its own."""
        return self.finished([self._action(action, {}) for action in self._task.actions])

    def instances(self) -> Iterator[tuple[GroundAction, Given, GroundAction]]:
        """Each action, some values of the numbers that it reads, and the action for those values.

        Their chances are fixed, and they have as few conditional effects as the limits allow.
        """
        reads = list(map(self._read_by, self._task.actions))
        total = sum([prod([len(self._values[number]) for number in read]) for read in reads])
        require_few("the task", total, MOST_ACTIONS, "actions")
        for action, read in zip(self._task.actions, reads, strict=True):
            for values in product(*[self._values[number] for number in read]):
                given = dict(zip(read, values, strict=True))
                if (needs := self.splitter.settled(action.precondition, given)) is not None:
                    needs = conjunction([needs, *map(self.splitter.has, read, values)])
                for condition, outcomes in self._with_fixed_chances(action, given, needs):
                    lowered = self._action(attrs.evolve(action, outcomes=outcomes), given)
                    yield action, given, attrs.evolve(lowered, precondition=condition)

    def _read_by(self, action: GroundAction) -> list[int]:
        """The numbers whose values tell its instances apart: at least those in its chances."""
        read, behind = set[int](), self.splitter.numbers_behind
        for outcome in action.outcomes:
            read.update(*map(behind, filter(None, [outcome.varying_chance, outcome.extra_cost])))
            for number, changes in outcome.assignments_by_number().items():
                read.update(behind(new_value(number, changes)))
        is_few = prod([len(self._values[number]) for number in read]) <= MOST_INSTANCES
        if is_few and not self._keeps:
            return sorted(read)
        chances = [each.varying_chance for each in action.outcomes if each.varying_chance]
        return sorted(set().union(*[chance.numbers() for chance in chances]))

    def _with_fixed_chances(
        self, action: GroundAction, given: Given, needs: Condition | None
    ) -> Iterator[tuple[Condition, tuple[Outcome, ...]]]:
        varying = [each.varying_chance for each in action.outcomes if each.varying_chance]
        if needs is not None and not varying:
            yield needs, action.outcomes
        elif needs is not None:
            ways = [self.splitter.pieces(chance, given).items() for chance in varying]
            require_few(f"the chances of {action}", prod(map(len, ways)), MOST_CASES, "cases")
            for way in product(*ways):
                chances = [float(piece.constant) for piece, _ in way]
                condition = conjunction([needs, *[test for _, test in way]])
                if condition is not None and min(chances) > 0 and isclose(sum(chances), 1):
                    pairs = zip(action.outcomes, chances, strict=True)
                    fixed = [attrs.evolve(x, chance=p, varying_chance=None) for x, p in pairs]
                    yield condition, tuple(fixed)

    def _action(self, action: GroundAction, given: Given) -> GroundAction:
        """The action, for the states in which some numbers have the given values."""
        if action.draw and _reads_numbers(action.draw):
            raise TooManyValues(f"{action} changes a number, and has choices under conditions")
        outcomes = tuple([self._outcome(outcome, given) for outcome in action.outcomes])
        return attrs.evolve(action, outcomes=outcomes)

    def _outcome(self, outcome: Outcome, given: Given) -> Outcome:
        effects = [
            Effect(each.condition, each.adds, each.deletes, each.cost)
            for each in outcome.conditional
            if each.adds or each.deletes or each.cost
        ]
        cleared: list[int] = []
        for number, changes in outcome.assignments_by_number().items():
            for new, condition in self.splitter.pieces(new_value(number, changes), given).items():
                if self._keeps:
                    effects.append(Effect(condition, (), (), 0, (assignment(number, new),)))
                elif (fact := self._facts[number].get(new.constant)) is not None:
                    effects.append(Effect(condition, (fact,), ()))
            if not self._keeps:  # an add beats a delete
                facts = self._facts[number]
                cleared += [facts[given[number]]] if number in given else facts.values()
        for needs, extra in [(each.condition, each.extra_cost) for each in outcome.changes()]:
            for cost, test in self.splitter.pieces(extra, given).items() if extra else ():
                both = conjunction([needs, test])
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
        pieces = self.splitter.pieces(expression, {}).items()
        return weighted_sum([(chosen(test, piece, Expression()), 1) for piece, test in pieces])


def _reads_numbers(draw: Draw) -> bool:
    branches = [branch for own, _ in draw.choices for branch in own]
    return bool(draw.numeric) or any(map(_reads_numbers, branches))
