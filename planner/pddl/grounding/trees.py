"""The forms that a ground effect takes on its way to outcomes.

An `EffectTree` has the choices as they were written. Multiplying them out gives combinations, each
a `Draft`, and each distinct draft becomes an `Outcome`. If the chances of those are not right in
every state, the action also keeps the tree as plain data, which is its `Draw`.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, cast

from planner.factored.expressions import Assignment, Expression, combined
from planner.factored.ground import Condition, Draw, Effect, labeled
from planner.pddl.grounding.arithmetic import Need, rounded
from planner.pddl.grounding.conditions import Binding, Conditions
from planner.pddl.reading.syntax import (
    Change,
    Increase,
    Junction,
    Literal,
    Number,
    Quantified,
    Update,
    When,
    has_value,
)

if TYPE_CHECKING:
    from planner.pddl.grounding.fluents import Fluents, GroundUpdate

COST = -1  # as the number of an assignment: a cost that depends on the state

# One combination of choices: literals to make true, costs to pay and assignments to make, each
# under a condition.
Assignments = tuple[tuple[Condition, Assignment], ...]
Draft = tuple[frozenset[tuple[Condition, int]], tuple[tuple[Condition, Number], ...], Assignments]
Options = dict[Draft, tuple[float, str | None]]  # each with its chance and its label


class EffectTree:
    """What surely happens, and independent choices. A branch of one has a chance and a label."""

    __slots__ = ("assignments", "chance", "changes", "choices", "costs", "label", "updates")

    def __init__(self, chance: float = 1.0, label: str | None = None) -> None:
        self.chance = chance
        self.label = label
        self.changes: set[tuple[Condition, int]] = set()
        self.costs: list[tuple[Condition, Number]] = []
        self.updates: list[tuple[Condition, GroundUpdate]] = []  # see `clashes.settle_updates`
        self.assignments: list[tuple[Condition, Assignment]] = []
        self.choices: list[list[EffectTree]] = []


class EffectGrounder:
    """Grounds the effect of one action. Conditions leave out what its precondition says."""

    def __init__(self, conditions: Conditions, precondition: Condition) -> None:
        self._conditions = conditions
        self._known = frozenset(precondition)
        self.undefined: list[Condition] = []  # under each of these, an amount has no value
        self.gains: set[Condition] = set()  # under each of these, a part of the cost is negative

    def add(
        self, tree: EffectTree, effect: Change, binding: Binding, condition: Condition = ()
    ) -> EffectTree:
        conditions = self._conditions
        if isinstance(effect, Literal):
            code = conditions.code(effect, binding)
            if code >= 0:
                tree.changes.add((condition, code))
        elif isinstance(effect, Junction):
            conditions.limits.check()
            if effect.conjunctive or len(effect.parts) == 1:
                if effect.labels and not condition:
                    tree.label = labeled(tree.label, effect.labels[0])
                for part in effect.parts:
                    self.add(tree, part, binding, condition)
            else:
                branches = zip(effect.parts, effect.chances, effect.labels, strict=True)
                tree.choices.append(
                    [
                        self.add(EffectTree(p, label), x, binding, condition)
                        for x, p, label in branches
                    ]
                )
        elif isinstance(effect, Quantified):
            for inner in conditions.bindings(effect, binding, effect=True):
                self.add(tree, effect.body, inner, condition)
        elif isinstance(effect, Increase):
            cost = conditions.arithmetic.cost(effect, binding)
            self._need(None if cost is None else conditions.arithmetic.needs, condition)
            if isinstance(cost, Expression):
                tree.assignments.append((condition, Assignment(COST, cost, relative=True)))
            elif cost:
                tree.costs.append((condition, cost))
                self.gains.update([condition] if cost < 0 else [])
        elif isinstance(effect, Update):
            fluents = cast("Fluents", conditions.arithmetic)
            update = fluents.update(effect, binding)
            self._need(None if update is None else update.needs, condition)
            if update is None:
                fluents.warn_of_fault(effect.place)
                return tree
            tree.updates.append((condition, update))
            if effect.operator == "assign":
                self.add(tree, Literal(has_value(update.key[0]), update.key[1]), {}, condition)
        elif isinstance(effect, When):
            test = conditions.ground(effect.condition, binding)
            if test is not None:
                both = {*condition, *test} - self._known
                if not any(x ^ 1 in both or x ^ 1 in self._known for x in both):
                    self.add(tree, effect.body, binding, tuple(sorted(both)))
        return tree

    def _need(self, needs: Sequence[Need] | None, condition: Condition) -> None:
        met = self._conditions.meeting(needs) if needs else None if needs is None else ()
        if met is None:
            self.undefined.append(condition)
        else:
            self.undefined += [(*condition, x ^ 1) for x in met if x not in condition]


def least_cost(tree: EffectTree, condition: Condition) -> Number:
    """The least that any combination of choices adds up to under just this condition."""
    own = sum([cost for each, cost in tree.costs if each == condition])
    return own + sum([min([least_cost(x, condition) for x in each]) for each in tree.choices])


def below(trees: list[EffectTree]) -> Iterator[EffectTree]:
    """These trees and all their branches, at any depth."""
    todo = list(trees)
    while todo:
        tree = todo.pop()
        yield tree
        for branches in tree.choices:
            todo += branches


def literals_in(trees: list[EffectTree]) -> list[int]:
    """What these trees may make true, once for each place that does."""
    return [literal for tree in below(trees) for _, literal in tree.changes]


def draw_of(tree: EffectTree, base_cost: int, exposed: int = 0) -> Draw:
    """The tree as plain data. `exposed` has the facts that later choices may delete."""
    changes: list[tuple[Condition, int, int, float]] = [((), 0, 0, base_cost)] if base_cost else []
    changes += [(condition, 0, 0, rounded(cost)) for condition, cost in tree.costs]
    for condition, x in sorted(tree.changes):
        bit = 1 << (x >> 1)
        changes.append((condition, 0, bit, 0) if x & 1 else (condition, bit, 0, 0))
    choices = []
    # Choices about one fact stand together, so that their combinations merge early.
    for branches in sorted(tree.choices, key=lambda each: -min(literals_in(each), default=0)):
        choices.append((tuple([draw_of(branch, 0, exposed) for branch in branches]), exposed))
        exposed |= sum({1 << (x >> 1) for x in literals_in(branches) if x & 1})
    numeric = [Effect(x, (), (), 0, *each) for x, each in by_condition(tree.assignments).items()]
    return Draw(tree.chance, tuple(changes), tuple(reversed(choices)), tuple(numeric))


def merged(drafts: Sequence[Draft]) -> Draft:
    changes = drafts[0][0].union(*[draft[0] for draft in drafts[1:]])
    costs = summed([cost for draft in drafts for cost in draft[1]])
    return changes, costs, joined([each for draft in drafts for each in draft[2]])


def joined(assignments: Sequence[tuple[Condition, Assignment]]) -> Assignments:
    """The assignments in order, with those of one number under one condition as one."""
    if len(assignments) < 2:
        return tuple(assignments)
    found: dict[tuple[Condition, int, bool], Expression] = {}
    for condition, (number, new, relative) in assignments:
        key = condition, number, relative
        found[key] = combined("+", found[key], new) if relative and key in found else new
    return tuple(
        [
            (condition, Assignment(number, new, relative))
            for (condition, number, relative), new in sorted(found.items())
            if not relative or new != Expression()
        ]
    )


def by_condition(
    assignments: Iterable[tuple[Condition, Assignment]],
) -> dict[Condition, tuple[tuple[Assignment, ...], Expression | None]]:
    """Under each condition, the assignments to numbers, and the extra cost."""
    found: dict[Condition, tuple[tuple[Assignment, ...], Expression | None]] = {}
    for condition, each in joined(list(assignments)):
        made, cost = found.get(condition, ((), None))
        found[condition] = (made, each.expression) if each.number == COST else ((*made, each), cost)
    return found


def summed(costs: list[tuple[Condition, Number]]) -> tuple[tuple[Condition, Number], ...]:
    if len(costs) < 2:
        return tuple(costs)
    totals: dict[Condition, Number] = {}
    for condition, cost in costs:
        totals[condition] = totals.get(condition, 0) + cost
    return tuple(sorted(totals.items()))


def include(options: Options, draft: Draft, chance: float, label: str | None) -> None:
    earlier = options.get(draft)
    options[draft] = (chance, label) if earlier is None else (earlier[0] + chance, earlier[1])


def evenly(drafts: Collection[Draft]) -> Options:
    """The drafts with equal chances, which are nominal: the true ones depend on the state."""
    distinct = dict.fromkeys(drafts)
    return dict.fromkeys(distinct, (1 / len(distinct), None))
