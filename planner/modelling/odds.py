"""The chances of an action's outcomes: numbers, or expressions that read the state."""

import math
from numbers import Rational
from typing import Any, TypeAlias

from planner.model.chances import LARGEST_RESIDUE, SUM_TOLERANCE, without_residue
from planner.modelling.checks import Situation
from planner.modelling.expressions import Condition, Expression, Sum, as_expression
from planner.support.errors import ModelError
from planner.support.numbers import as_float, plain_number
from planner.support.wording import brief

MOST_SUPPORTS = 256  # of one action
VARYING_TOLERANCE = 1e-12  # expressions are not scaled to make their sum 1

# Where the conditions hold, just the outcomes at these places can happen.
Support: TypeAlias = tuple[list[Condition], list[int]]


def fixed_chances(stated: list[Any]) -> list[float]:
    """The chance of each outcome. Those that have None share equally what the others leave."""
    if not (given := [chance for chance in stated if chance is not None]):
        return [1 / len(stated)] * len(stated)
    if not all(-SUM_TOLERANCE <= as_float(chance) <= 1 + SUM_TOLERANCE for chance in given):
        raise ModelError(f"a chance is from 0 to 1, and these are {brief(given)}")
    floats = without_residue([as_float(x) or (math.ulp(0.0) if x > 0 else 0.0) for x in given])
    exact = all(isinstance(chance, Rational) for chance in given)
    rest = 1 - sum(map(plain_number, given) if exact else floats)
    others = len(stated) - len(given)
    if others and rest <= (0 if exact else LARGEST_RESIDUE):
        raise ModelError(f"the chances add up to {sum(floats):.9g} with some left unsaid")
    if not others and abs(rest) > SUM_TOLERANCE:
        raise ModelError(f"the chances add up to {sum(floats):.9g}, not 1")
    if not others:
        total = sum(floats)
        return [chance / total for chance in floats]
    share, said = max(float(rest / others), math.ulp(0.0)), iter(floats)
    return [share if chance is None else next(said) for chance in stated]


def varying_chances(stated: list[Any], situation: Situation) -> list[Expression]:
    """As `fixed_chances`, where some are expressions. They must be right in every state."""
    given = [as_expression(chance) for chance in stated if chance is not None]
    for chance in given:
        if not chance.is_number:
            raise ModelError(f"a chance is from 0 to 1, and this is {brief(chance)}")
        situation.require_divisors(chance)
        situation.forbid(
            chance < 0,
            lambda values: f"a chance would be {float(chance.value(values)):.9g}",  # noqa: B023
            lambda: f"the chance {brief(chance)} is at least 0",  # noqa: B023
        )
    total, others = Sum(given, [1] * len(given)), len(stated) - len(given)
    wrong = total - 1 > VARYING_TOLERANCE, 1 - total > VARYING_TOLERANCE
    for fault in wrong[:1] if others else wrong:
        situation.forbid(
            fault,
            lambda values: f"the chances would add up to {float(total.value(values)):.13g}, not 1",
            lambda: f"the chances add up to {'at most ' if others else ''}1",
        )
    said = iter(given)
    return [(1 - total) / others if chance is None else next(said) for chance in stated]


def supports(chances: list[Expression], situation: Situation) -> list[Support]:
    """The sets of outcomes that can be the possible ones, each with where it is."""
    found: list[Support] = [([], [])]
    for place, chance in enumerate(chances):
        before, found = found, []
        for tests, places in before:
            ways = [(chance > 0, [*places, place]), (chance <= 0, places)]
            ways = [way for way in ways if situation.given(*tests).allows(way[0])]
            found += [([*tests, test] if ways[1:] else tests, more) for test, more in ways]
        if len(found) > MOST_SUPPORTS:
            raise ModelError(f"its chances can be 0 in over {MOST_SUPPORTS} different patterns")
    return [(tests, places) for tests, places in found if places]
