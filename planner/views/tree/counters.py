"""Joins the steps that differ only in their numbers, so that a retry over a counter is one loop."""

import math
from collections.abc import Collection, Sequence
from typing import Any

from planner.plans.conditions import Conditions, Example, Literal, separate
from planner.plans.policies.steps import GOAL
from planner.plans.wording import Wording
from planner.views.outline import Arm, Fork
from planner.views.tree.decisions import Decisions
from planner.views.tree.learning import Table, grow
from planner.views.tree.nodes import UNKNOWN, Test

MOST_FORKS = 2000
MOST_LEAVES = 8  # of the tree that tells what follows one fork
LONGEST_CONDITION = 80  # letters


def counter_outline(decisions: Decisions) -> tuple[list[Fork], Wording] | None:
    """A fork for each class of such steps, and what words them. None if that is no great gain."""
    if not (columns := decisions.columns) or not columns.actions:
        return None
    states, actions, starts, targets, _ = columns
    table, labels = decisions.table, decisions.labels
    if all(part.spell for part in table.parts):
        return None
    numbers: dict[Any, int] = {}
    keys = zip(labels, *[part.column for part in table.parts if part.spell], strict=False)
    classes = [numbers.setdefault(key, len(numbers)) for key in keys]
    if len(numbers) > min(len(labels) // 2, MOST_FORKS):
        return None
    members: list[list[int]] = [[] for _ in numbers]
    for step, own in enumerate(classes):
        members[own].append(step)
    classes += [GOAL] * (len(states) - len(labels))
    wording, forks = _ByState(table), []
    for steps in members:
        ends = sorted({end for step in steps for end in targets[starts[step] : starts[step + 1]]})
        ways: dict[int, list[int]] = {}
        for end in ends:
            ways.setdefault(classes[end], []).append(end)
        found = wording.separate(ends, [classes[end] for end in ends]) if len(ways) > 1 else {}
        if found is None:
            return None
        arms = [Arm(found[to].text if found else "", to, None, own) for to, own in ways.items()]
        state, action = states[steps[0]], actions[steps[0]]
        forks.append(
            Fork(decisions.policy.words.action(state, action) if arms else str(action), arms)
        )
    return forks, wording


class _ByState(Wording):
    """Tells outcomes apart by the states that they lead to. A transition is such a state's row."""

    joins_steps = True

    def __init__(self, table: Table) -> None:
        super().__init__(None)
        self._table = table

    def separate(
        self,
        transitions: Sequence[Any],
        groups: Sequence[int],
        wanted: Collection[int] | None = None,
        most: float = math.inf,
        mixed: bool = False,
    ) -> Conditions | None:
        """The tests of a small tree are the literals from which the conditions are made."""
        owners: Any = dict(zip(transitions, groups, strict=True))
        if (tree := grow(self._table, list(owners), owners, MOST_LEAVES)) is None:
            return None
        tests = [test for _, condition, _ in tree.walk() for test in condition]
        single = [test._replace(values=(value,)) for test in tests for value in test.values]
        single += [test._replace(sign="=") for test in tests if not test.part.spell]
        literals = [self._literal(test, owners) for test in single]
        truths = [map(x.passes, map(x.part.column.__getitem__, owners)) for x in single]
        examples = []
        for group, *row in dict.fromkeys(zip(owners.values(), *truths, strict=True)):
            true = tuple([x for x, holds in zip(literals, row, strict=True) if holds])
            false = [x for x, holds in zip(literals, row, strict=True) if not holds]
            examples.append(Example(group, (), true, (*true, *false)))
        found = separate(examples, wanted, most)
        is_short = found and all(len(x.text) <= LONGEST_CONDITION for x in found.values())
        return found if is_short else None

    @staticmethod
    def _literal(test: Test, rows: Collection[int]) -> Literal:
        if test.sign in ("=", "!="):
            return Literal(test.text, test._replace(sign="=" if test.sign == "!=" else "!=").text)
        others = [x for x in map(test.part.column.__getitem__, rows) if not test.passes(x)]
        if any(value is UNKNOWN for value in others):  # states of another shape have no such part
            return Literal(test.text, f"not ({test.text})")
        sign, nearest = (">=", min) if test.sign == "<=" else ("<=", max)
        return Literal(test.text, Test(test.part, sign, (nearest(others),)).text)
