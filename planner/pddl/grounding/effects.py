"""Grounds any effect, and flattens its choices into outcomes with conditional effects."""

from collections import Counter
from collections.abc import Callable, Iterator
from math import prod

from planner.factored.ground import Condition, Effect, Outcome
from planner.pddl.errors import MAX_OUTCOMES, MAX_TOTAL_OUTCOMES
from planner.pddl.grounding.conditions import Binding, Conditions
from planner.pddl.grounding.costs import Values, cost_of, rounded
from planner.pddl.reading.syntax import Change, Increase, Junction, Literal, Number, Quantified
from planner.pddl.reading.tokens import Group

# One combination of choices: literals to make true and costs to pay, each under a condition.
Draft = tuple[frozenset[tuple[Condition, int]], tuple[tuple[Condition, Number], ...]]
# From the guards of some choices to a partition of their indices into mutually exclusive ones.
Partition = Callable[[list[frozenset[int]]], list[list[int]]]


class Tree:
    """A ground effect: what surely happens, and choices that are made independently."""

    __slots__ = ("changes", "choices", "costs")

    def __init__(self) -> None:
        self.changes: set[tuple[Condition, int]] = set()
        self.costs: list[tuple[Condition, Number]] = []
        self.choices: list[list[Tree]] = []


class EffectGrounder:
    """Grounds the effect of one action. Conditions leave out what its precondition says."""

    def __init__(self, conditions: Conditions, values: Values, precondition: Condition) -> None:
        self._conditions = conditions
        self._values = values
        self._known = frozenset(precondition)

    def tree(self, effect: Change, binding: Binding, condition: Condition = ()) -> Tree:
        tree = Tree()
        self._add(tree, effect, binding, condition)
        return tree

    def _add(self, tree: Tree, effect: Change, binding: Binding, condition: Condition) -> None:
        conditions = self._conditions
        if isinstance(effect, Literal):
            code = conditions.code(effect, binding)
            if code >= 0:
                tree.changes.add((condition, code))
        elif isinstance(effect, Junction):
            conditions.limits.check()
            if effect.conjunctive:
                for part in effect.parts:
                    self._add(tree, part, binding, condition)
            else:
                tree.choices.append([self.tree(part, binding, condition) for part in effect.parts])
        elif isinstance(effect, Quantified):
            for inner in conditions.bindings(effect, binding, effect=True):
                self._add(tree, effect.body, inner, condition)
        elif isinstance(effect, Increase):
            if cost := cost_of(effect, binding, self._values):
                tree.costs.append((condition, cost))
        elif (test := conditions.ground(effect.condition, binding)) is not None:
            both = {*condition, *test} - self._known
            if not any(x ^ 1 in both or x ^ 1 in self._known for x in both):
                self._add(tree, effect.body, binding, tuple(sorted(both)))


class Flattener:
    """Turns trees into outcomes. `base_cost` is what a step costs before any `increase`."""

    def __init__(self, partition: Partition, base_cost: int, check: Callable[[], None]) -> None:
        self._partition = partition
        self._base_cost = base_cost
        self._check = check
        self._least_total = self._total = 0

    def factors(self, tree: Tree, place: Group) -> list[list[Draft]]:
        """The independent parts of an action's effect.

        With these of every action at hand, too many outcomes are refused before any is made.
        """
        factors, least = self._factors(tree, place)
        self._least_total += least
        _check_total(self._least_total, place)
        return factors

    def outcomes(
        self, factors: list[list[Draft]], precondition: Condition, place: Group
    ) -> tuple[Outcome, ...]:
        """The distinct outcomes, in the order in which they were written."""
        known = frozenset(precondition)
        found: dict[object, Outcome] = {}
        for draft in self._product(factors, place):
            self._check()
            outcome = self._outcome(draft, known)
            key = (outcome.adds, outcome.deletes, outcome.conditional)
            if key not in found or found[key].cost < outcome.cost:
                found[key] = outcome
        self._total += len(found)
        _check_total(self._total, place)
        return tuple(found.values())

    def _factors(self, tree: Tree, place: Group) -> tuple[list[list[Draft]], int]:
        """What surely happens and then each choice; and a lower bound on their combinations."""
        self._check()
        choices = []
        for branches in tree.choices:
            options: dict[Draft, None] = {}
            for branch in branches:
                drafts = self._product(self._factors(branch, place)[0], place)
                options.update(dict.fromkeys(drafts))
                _check_count(len(options), place)
            choices.append(list(options))
        factors = [[(frozenset(tree.changes), _summed(tree.costs))], *self._shared(choices)]
        least = _least_combinations(factors) if len(factors) > 2 else len(factors[-1])
        _check_count(least, place)
        return factors, least

    def _product(self, factors: list[list[Draft]], place: Group) -> list[Draft]:
        drafts = factors[0]
        for options in factors[1:]:
            combined: dict[Draft, None] = {}
            for draft in drafts:
                for option in options:
                    self._check()
                    combined[_merged([draft, option])] = None
                _check_count(len(combined), place)
            drafts = list(combined)
        return drafts

    def _shared(self, factors: list[list[Draft]]) -> Iterator[list[Draft]]:
        """Choices of which at most one is live in any state can be made by one throw."""
        if len(factors) < 2:
            yield from factors
            return
        for members in self._partition([_guard(options) for options in factors]):
            group = [factors[member] for member in members]
            yield [
                _merged([options[min(throw, len(options) - 1)] for options in group])
                for throw in range(max(map(len, group)))
            ]

    def _outcome(self, draft: Draft, known: frozenset[int]) -> Outcome:
        changes, costs = draft[0], dict(draft[1])
        sure = {literal for condition, literal in changes if not condition}
        conditional: dict[Condition, set[int]] = {key: set() for key in costs if key}
        for condition, literal in changes:
            # A sure add beats every delete, so it settles its fact.
            if condition and literal not in sure and literal & ~1 not in sure:
                conditional.setdefault(condition, set()).add(literal)
        effects = []
        for condition, literals in sorted(conditional.items()):
            adds, deletes = _split(literals)
            effects.append(Effect(condition, adds, deletes, rounded(costs.get(condition, 0))))
        adds, deletes = _split(sure, known)
        return Outcome(adds, deletes, rounded(self._base_cost + costs.get((), 0)), tuple(effects))


def _split(
    literals: set[int], known: frozenset[int] = frozenset()
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The facts to add and to delete, without those that are `known` to be so already."""
    ordered = sorted(literals - known)
    adds = [x >> 1 for x in ordered if not x & 1]
    return tuple(adds), tuple([x >> 1 for x in ordered if x & 1 and x ^ 1 not in literals])


def _guard(options: list[Draft]) -> frozenset[int]:
    """The literals without which no option does anything."""
    conditions = {entry[0] for option in options for part in option for entry in part}
    return frozenset(conditions.pop()).intersection(*conditions) if conditions else frozenset()


def _least_combinations(factors: list[list[Draft]]) -> int:
    """A lower bound on the distinct drafts in a product, from the changes of one factor only."""
    changes = [{change for option in options for change in option[0]} for options in factors]
    uses = Counter([change for own in changes for change in own])
    common = {change for change, count in uses.items() if count > 1}
    return prod([len({option[0] - common for option in options}) for options in factors])


def _merged(drafts: list[Draft]) -> Draft:
    changes = drafts[0][0].union(*[draft[0] for draft in drafts[1:]])
    return changes, _summed([cost for draft in drafts for cost in draft[1]])


def _summed(costs: list[tuple[Condition, Number]]) -> tuple[tuple[Condition, Number], ...]:
    if len(costs) < 2:
        return tuple(costs)
    totals: dict[Condition, Number] = {}
    for condition, cost in costs:
        totals[condition] = totals.get(condition, 0) + cost
    return tuple(sorted(totals.items()))


def _check_total(count: int, place: Group) -> None:
    if count > MAX_TOTAL_OUTCOMES:
        raise place.error(
            f"with the action '{place[1]}', the task has more than the limit of "
            f"{MAX_TOTAL_OUTCOMES:,} outcomes in all"
        )


def _check_count(count: int, place: Group) -> None:
    if count > MAX_OUTCOMES:
        raise place.error(
            f"the action '{place[1]}' has more than the limit of {MAX_OUTCOMES:,} outcomes"
        )
