"""One action for several of which at most one applies, for an agent that cannot tell which."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from planner.factored.derived import DerivedFacts, conjunction
from planner.factored.expressions import Expression, chosen, parse_number, weighted_sum
from planner.factored.formulas import adds_and_deletes
from planner.factored.ground import Condition, Effect, GroundAction, Outcome, literals_of


def joined(
    variants: Sequence[GroundAction], derived: DerivedFacts, marks: Mapping[str | None, bool]
) -> GroundAction:
    """The action that applies where one of the variants does, and then acts as that one.

    An outcome that a variant lacks acts there as one that it has and `marks` calls no fault, and
    adds nothing to its chance. So the same states follow, and no new fault.
    """
    if len(variants) == 1:
        return variants[0]
    shared = set(variants[0].precondition).intersection(*[x.precondition for x in variants])
    cases = [tuple([x for x in each.precondition if x not in shared]) for each in variants]
    needs = conjunction([tuple(shared), derived.disjunction(cases)])
    assert needs is not None
    owns = [_by_kind(each.outcomes) for each in variants]
    spares = [min(each.outcomes, key=lambda x: bool(marks.get(x.label))) for each in variants]
    kinds = list({kind: None for own in owns for kind in own})
    varies = any(x.varying_chance for each in variants for x in each.outcomes)
    outcomes = []
    for kind in kinds:
        ways = [own.get(kind, spare) for own, spare in zip(owns, spares, strict=True)]
        chances = [
            (chosen(case, own[kind].varying_chance or Expression(1), Expression()), 1)
            for case, own in zip(cases, owns, strict=True)
            if kind in own
        ]
        chance = weighted_sum(chances) if varies else None
        odds: Any = {"chance": 1 / len(kinds), "label": kind[0], "varying_chance": chance}
        outcomes.append(attrs.evolve(_by_cases(ways, cases), **odds))
    return attrs.evolve(variants[0], precondition=needs, outcomes=tuple(outcomes))


def _by_kind(outcomes: Sequence[Outcome]) -> dict[Any, Outcome]:
    """The outcomes, by what tells the counterpart of each in another variant."""
    uses, found = Counter[Any](), {}
    for outcome in outcomes:
        uses[kind := (outcome.label, outcome.adds, outcome.deletes)] += 1
        found[(*kind, uses[kind])] = outcome
    return found


def _by_cases(ways: Sequence[Outcome], cases: Sequence[Condition]) -> Outcome:
    """The outcome that acts as each way in its case. What all of them do needs no case."""
    parts = [[*literals_of(x), *x.assignments, *x.conditional] for x in ways]
    shared = set(parts[0]).intersection(*parts[1:])
    first = ways[0]
    one_price = len({(x.cost, x.extra_cost) for x in ways}) == 1
    effects = [effect for effect in first.conditional if effect in shared]
    for way, case in zip(ways, cases, strict=True):
        literals = [x for x in literals_of(way) if x not in shared]
        assignments = tuple([x for x in way.assignments if x not in shared])
        price = None if one_price else _price(way)
        if literals or assignments or price:
            effects.append(Effect(case, *adds_and_deletes(literals), 0, assignments, price))
        for effect in way.conditional:
            if effect not in shared and (both := conjunction([case, effect.condition])) is not None:
                effects.append(attrs.evolve(effect, condition=both))
    return Outcome(
        *adds_and_deletes([x for x in literals_of(first) if x in shared]),
        first.cost if one_price else 0,
        tuple(effects),
        assignments=tuple([x for x in first.assignments if x in shared]),
        extra_cost=first.extra_cost if one_price else None,
    )


def _price(outcome: Outcome) -> Expression:
    least = parse_number(str(outcome.cost)) or 0
    return weighted_sum([(outcome.extra_cost or Expression(), 1)], least)
