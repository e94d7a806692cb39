"""Multiplies out the choices of an effect, into outcomes with conditional effects."""

from collections import Counter
from collections.abc import Callable, Iterator
from math import prod

from planner.factored.formulas import adds_and_deletes
from planner.factored.ground import Condition, Effect, Outcome, either, jointly, labeled
from planner.pddl.errors import MAX_OUTCOMES, MAX_TOTAL_OUTCOMES, PddlError
from planner.pddl.grounding.arithmetic import rounded
from planner.pddl.grounding.joins import described
from planner.pddl.grounding.redundancy import pruned
from planner.pddl.grounding.trees import (
    Draft,
    EffectTree,
    Options,
    by_condition,
    include,
    joined,
    merged,
    summed,
)
from planner.pddl.reading.tokens import Group

# From the guards of some choices to a partition of their indices into mutually exclusive ones.
Partition = Callable[[list[frozenset[int]]], list[list[int]]]

MAX_UNPRUNED = 256  # combinations; so few are not worth a search for redundant ones
WIDE = 4096  # combinations; more are worth a visit to the states, to see which of them occur


class TooManyOutcomes(PddlError):
    """One action has more outcomes than the limit."""


class Flattener:
    """Turns one action's tree into outcomes. A step costs `base_cost` before any `increase`."""

    def __init__(
        self,
        tree: EffectTree,
        precondition: Condition,
        base_cost: int,
        place: Group,
        partition: Partition,
        check: Callable[[], None],
    ) -> None:
        self.tree = tree
        self.base_cost = base_cost
        self.place = place
        self.exact = True  # whether each outcome has its chance in every state
        self._known = frozenset(precondition)
        self._partition = partition
        self._check = check

    def factors(self, *path: EffectTree) -> tuple[list[Options], int]:
        """The sure part of an effect and each of its choices, and a bound on their combinations.

        The effect is the last tree in `path`, which leads down from the whole. The bound is a
        lower one.
        """
        self._check()
        tree, choices = path[-1], []
        for branches in tree.choices:
            options: Options = {}
            for branch in branches:
                parts = self.factors(*path, branch)[0] if branch.choices else [_sure(branch)]
                for draft, odds in self.product(parts).items():
                    include(options, draft, *odds)
                self._check_count(len(options))
            choices.append(options)
        shared = list(self._shared(choices))
        if len(shared) > 1 and (count := prod(map(len, shared))) > MAX_UNPRUNED:
            exact = self.exact  # `_shared` may clear it, for choices that are then not used
            fewer = list(self._shared(list(pruned(choices, path, self._known, self._check))))
            if prod(map(len, fewer)) < count:
                shared, exact = fewer, False
            self.exact = exact
        factors = [_sure(tree), *shared]
        least = _least_combinations(factors) if len(factors) > 2 else len(factors[-1])
        self._check_count(least)
        return factors, least

    def product(self, factors: list[Options]) -> Options:
        drafts = factors[0]
        for options in factors[1:]:
            combined: Options = {}
            for draft, (chance, label) in drafts.items():
                for option, (share, name) in options.items():
                    self._check()
                    both = merged([draft, option])
                    include(combined, both, jointly(chance, share), labeled(label, name))
                self._check_count(len(combined))
            drafts = combined
        return drafts

    def few_options(self, tree: EffectTree) -> Options:
        """All combinations of a part of the effect; `TooManyOutcomes` if they pass `WIDE`."""
        factors, least = self.factors(tree)
        self._check_count(least, WIDE)
        return self.product(factors)

    def outcomes(self, options: Options) -> tuple[Outcome, ...]:
        """The distinct outcomes, in the order in which they were written."""
        found: dict[object, Outcome] = {}
        for draft, (chance, label) in options.items():
            self._check()
            outcome = self._outcome(draft, min(chance, 1.0), label)
            key = (outcome.adds, outcome.deletes, outcome.conditional, draft[2])
            found[key] = either(found[key], outcome) if key in found else outcome
        return tuple(found.values())

    def _shared(self, factors: list[Options]) -> Iterator[Options]:
        """The choices, with those of which at most one is live in any state merged into one."""
        if len(factors) < 2:
            yield from factors
            return
        for members in self._partition([_guard(options) for options in factors]):
            if len(members) == 1:
                yield factors[members[0]]
                continue
            group = [list(factors[member].items()) for member in members]
            shared: Options = {}
            longest = max(group, key=len)
            for branch, (_, (chance, _)) in enumerate(longest):
                picks = [options[min(branch, len(options) - 1)] for options in group]
                labels = {label for _, (_, label) in picks}
                label = labels.pop() if len(labels) == 1 else None
                include(shared, merged([draft for draft, _ in picks]), chance, label)
            odds = {tuple([p for _, (p, _) in options]) for options in group if len(options) > 1}
            self.exact &= len(odds) < 2
            yield shared

    def _check_count(self, count: int, limit: int | None = None) -> None:
        if count > (limit or MAX_OUTCOMES):
            cause = f"{described(self.place)} has more than the limit of {MAX_OUTCOMES:,} outcomes"
            raise TooManyOutcomes(*self.place.error(cause).args)

    def _outcome(self, draft: Draft, chance: float, label: str | None) -> Outcome:
        changes, costs = draft[0], dict(draft[1])
        sure = {literal for condition, literal in changes if not condition}
        numeric = by_condition(draft[2]) if draft[2] else {}
        conditional: dict[Condition, set[int]] = {key: set() for key in (*costs, *numeric) if key}
        for condition, literal in changes:
            # A sure add beats every delete, so it settles its fact.
            if condition and literal not in sure and literal & ~1 not in sure:
                conditional.setdefault(condition, set()).add(literal)
        effects = []
        for condition, literals in sorted(conditional.items()):
            adds, deletes = _split(literals)
            cost = rounded(costs.get(condition, 0))
            effects.append(
                Effect(condition, adds, deletes, cost, *numeric.get(condition, ((), None)))
            )
        adds, deletes = _split(sure, self._known)
        cost = rounded(self.base_cost + costs.get((), 0))
        made, extra = numeric.get((), ((), None))
        return Outcome(adds, deletes, cost, tuple(effects), chance, label, None, made, extra)


def _sure(tree: EffectTree) -> Options:
    draft = frozenset(tree.changes), summed(tree.costs), joined(tree.assignments)
    return {draft: (tree.chance, tree.label)}


def _split(
    literals: set[int], known: frozenset[int] = frozenset()
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The facts to add and to delete, without those that are `known` to be so already."""
    return adds_and_deletes([x for x in literals - known if not x & 1 or x ^ 1 not in literals])


def _guard(options: Options) -> frozenset[int]:
    """The literals without which no option does anything."""
    conditions = {entry[0] for option in options for part in option for entry in part}
    return frozenset(conditions.pop()).intersection(*conditions) if conditions else frozenset()


def _least_combinations(factors: list[Options]) -> int:
    """A lower bound on the distinct drafts in a product, from the changes of one factor only."""
    changes = [{change for option in options for change in option[0]} for options in factors]
    uses = Counter([change for own in changes for change in own])
    common = {change for change, count in uses.items() if count > 1}
    return prod([len({option[0] - common for option in options}) for options in factors])


def check_total(count: int, place: Group) -> None:
    if count > MAX_TOTAL_OUTCOMES:
        raise place.error(
            f"with {described(place)}, the task has more than the limit of "
            f"{MAX_TOTAL_OUTCOMES:,} outcomes in all"
        )
