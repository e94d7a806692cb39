"""The forms that a ground effect takes on its way to outcomes.

An `EffectTree` has the choices as they were written. Multiplying them out gives combinations, each
a `Draft`, and each distinct draft becomes an `Outcome`. If the chances of those are not right in
every state, the action also keeps the tree as plain data, which is its `Draw`.
"""

from collections.abc import Collection, Iterator, Sequence

from planner.factored.ground import Condition, Draw, labeled
from planner.pddl.grounding.arithmetic import rounded
from planner.pddl.grounding.conditions import Binding, Conditions
from planner.pddl.reading.syntax import (
    Change,
    Increase,
    Junction,
    Literal,
    Number,
    Quantified,
    When,
)

# One combination of choices: literals to make true and costs to pay, each under a condition.
Draft = tuple[frozenset[tuple[Condition, int]], tuple[tuple[Condition, Number], ...]]
Options = dict[Draft, tuple[float, str | None]]  # each with its chance and its label


class EffectTree:
    """What surely happens, and independent choices. A branch of one has a chance and a label."""

    __slots__ = ("chance", "changes", "choices", "costs", "label")

    def __init__(self, chance: float = 1.0, label: str | None = None) -> None:
        self.chance = chance
        self.label = label
        self.changes: set[tuple[Condition, int]] = set()
        self.costs: list[tuple[Condition, Number]] = []
        self.choices: list[list[EffectTree]] = []


class EffectGrounder:
    """Grounds the effect of one action. Conditions leave out what its precondition says."""

    def __init__(self, conditions: Conditions, precondition: Condition) -> None:
        self._conditions = conditions
        self._known = frozenset(precondition)
        self.unpriced: list[Condition] = []  # under each of these, a cost has no value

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
            if cost is None:
                self.unpriced.append(condition)
            elif cost:
                tree.costs.append((condition, cost))
        elif isinstance(effect, When):
            test = conditions.ground(effect.condition, binding)
            if test is not None:
                both = {*condition, *test} - self._known
                if not any(x ^ 1 in both or x ^ 1 in self._known for x in both):
                    self.add(tree, effect.body, binding, tuple(sorted(both)))
        return tree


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
    return Draw(tree.chance, tuple(changes), tuple(reversed(choices)))


def merged(drafts: Sequence[Draft]) -> Draft:
    changes = drafts[0][0].union(*[draft[0] for draft in drafts[1:]])
    return changes, summed([cost for draft in drafts for cost in draft[1]])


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
