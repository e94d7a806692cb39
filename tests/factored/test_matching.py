"""Both indexes find the first condition that holds, whatever the numbers' fields are."""

from fractions import Fraction
from math import inf
from random import Random

import pytest

from planner.factored.expressions import Number, Range
from planner.factored.ground import GroundTask, holds
from planner.factored.matching import ConditionIndex, RuleIndex
from planner.factored.task import Task

NUMBERS = (Number("(a)", -3, 3), Number("(b)"), Number("(c)", None, 5, 2), Number("(d)", 0, 9, 0))
ENDS = [-(10**30), -4, -3, Fraction(-1, 3), 0, Fraction(1, 2), 1, 3, 6, 10**30]


@pytest.mark.parametrize("seed", range(12))
def test_the_first_condition_with_ranges_is_found(seed):
    random, facts = Random(seed), ("(p)", "(q)", "(r)")
    ground = GroundTask(
        "d", "p", facts, 3, 3, frozenset(), (), (), (), numbers=NUMBERS, initial_numbers=(0,) * 4
    )
    task, conditions, ranges = Task(ground), [], []
    for _ in range(random.choice([5, 64, 200])):
        conditions.append(random.sample(range(6), random.randrange(seed % 3 + 1)))
        numbers = sorted({0, *random.sample(range(4), 3)})
        ends = [(random.choice([-inf, *ENDS]), random.choice([inf, *ENDS])) for _ in numbers]
        ranges.append([Range(number, *pair) for number, pair in zip(numbers, ends, strict=True)])
    layout = task.transitions.layout
    fixed, changing = RuleIndex(conditions, ranges, layout), ConditionIndex(layout)
    changing.retire(changing.add([], ranges[-1]))
    for pair in zip(conditions, ranges, strict=True):
        changing.add(*pair)
    for _ in range(100):
        values = [random.randint(-3, 3), random.randint(-9, 9)]
        values += [Fraction(random.randint(-9, 9), 2), Fraction(random.randint(0, 20), 6)]
        state = task.transitions.pack(random.sample(range(3), random.randrange(4)), values)
        matches = (
            place
            for place, condition in enumerate(conditions)
            if all(holds(state, literal) for literal in condition)
            and all(low <= values[number] <= high for number, low, high in ranges[place])
        )
        assert fixed.first_match(state) == changing.first_match(state) == next(matches, -1)
