"""Combinations of choices, on their way to becoming outcomes."""

from collections.abc import Collection, Sequence

from planner.factored.ground import Condition
from planner.pddl.reading.syntax import Number

# One combination of choices: literals to make true and costs to pay, each under a condition.
Draft = tuple[frozenset[tuple[Condition, int]], tuple[tuple[Condition, Number], ...]]
Options = dict[Draft, tuple[float, str | None]]  # each with its chance and its label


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
    """Options whose true chances depend on the state."""
    distinct = dict.fromkeys(drafts)
    return dict.fromkeys(distinct, (1 / len(distinct), None))
