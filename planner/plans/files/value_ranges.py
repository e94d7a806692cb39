"""Rules over one fact for each value of a variable, for a task that keeps it as a number.

Release 0.2.0 stored every plan of a `Model` so.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise, product
from math import prod
from typing import Any

import attrs

from planner.factored.expressions import Number, Range
from planner.factored.formulas import fact_of, is_positive
from planner.factored.ground import GroundTask
from planner.factored.vocabulary import member_of
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GOAL
from planner.support.errors import UsageError

MOST_PIECES = 100_000  # into which one rule may fall


def with_ranges(
    source: GroundTask, rules: Sequence[Rule], task: GroundTask
) -> tuple[GroundTask, Sequence[Rule]]:
    """The source with those variables as numbers too, and its rules with ranges for their facts.

    A rule that leaves a gap among a number's values becomes one for each side of the gap.
    """
    theirs, ours = source.vocabulary, task.vocabulary
    if not (theirs and ours and (names := [x for x in ours.spans if x in theirs.variables])):
        return source, rules
    first, spans = len(source.numbers), [ours.spans[name] for name in names]
    meanings: dict[str | None, tuple[int, Any, Any]] = {}
    for number, name in enumerate(names, first):
        values = [member_of(ours.spans[name], value) for value in theirs.variables[name]]
        unnamed = [values[0]] if len(values) == 2 else None  # what its one fact denies
        for value, atom in zip(values, theirs.variables[name].values(), strict=True):
            meanings[atom] = number, value, unnamed
    pieces = []
    for rule in rules:
        kept, allowed, excluded = [], dict[int, set[Any]](), dict[int, set[Any]]()
        for literal in rule.condition:
            if (atom := source.facts[fact_of(literal)]) not in meanings:
                kept.append(literal)
                continue
            number, value, unnamed = meanings[atom]
            if only := [value] if is_positive(literal) else unnamed:
                allowed[number] = allowed.get(number, set(only)).intersection(only)
            else:
                excluded.setdefault(number, set()).add(value)
        choices = [
            _ranges(n, spans[n - first], allowed.get(n), excluded.get(n, set()))
            for n in sorted({*allowed, *excluded})
        ]
        if prod(map(len, choices)) > MOST_PIECES:
            raise UsageError("the plan's rules are too many as ranges: load it without its task")
        ways = [(*rule.ranges, *ranges) for ranges in product(*choices)]
        pieces.append([attrs.evolve(rule, condition=tuple(kept), ranges=way) for way in ways])
    fields = {name: f"<{name}>" for name in names}
    source = attrs.evolve(
        source,
        numbers=(*source.numbers, *map(Number, fields.values())),
        vocabulary=theirs._replace(numbers={**theirs.numbers, **fields}),
    )
    return source, _renumbered(pieces)


def _ranges(number: int, span: range, allowed: set[Any] | None, excluded: set[Any]) -> list[Range]:
    """The stretches of the values that are allowed and not excluded. None allows them all."""
    if allowed is not None:
        return [Range(number, value, value) for value in allowed - excluded - {None}]
    gaps = [-1, *sorted(map(span.index, excluded - {None})), len(span)]
    stretches = [span[before + 1 : after] for before, after in pairwise(gaps)]
    return [Range(number, each[0], each[-1]) for each in stretches if each]


def _renumbered(pieces: list[list[Rule]]) -> list[Rule]:
    """All the rules. A certificate goes if it names a rule that has not stayed one."""
    starts = accumulate(map(len, pieces), initial=0)
    places = {
        n: start
        for n, (own, start) in enumerate(zip(pieces, starts, strict=False))
        if len(own) == 1
    }
    places[GOAL] = GOAL
    return [rule.renumbered(places) for own in pieces for rule in own]
