"""The packed arithmetic, against Python's own on fractions."""

import math
import pickle
from fractions import Fraction
from random import Random

import pytest

from planner import ModelError, Task, UsageError
from planner.factored.derived import DerivedFacts
from planner.factored.expressions import (
    Assignment,
    Expression,
    Number,
    assignment,
    chosen,
    combined,
    value_of,
)
from planner.factored.ground import Effect, GroundAction, GroundTask, Outcome
from planner.support.errors import LimitReached

NUMBERS = (
    Number("(a)", -5, 300),
    Number("(b)"),
    Number("(c)", denominator=10),
    Number("(d)", denominator=0),
)
MEANINGS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b if b else 0,
    "//": lambda a, b: math.floor(a / b) if b else 0,
    "%": lambda a, b: a - b * math.floor(a / b) if b else 0,
    "min": min,
    "max": max,
}
SIGNS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


def random_expression(random, values, flag, depth):
    """An expression, and its value."""
    if depth == 0 or random.random() < 0.2:
        if random.random() < 0.3:
            constant = Fraction(random.randint(-9, 9), random.choice([1, 1, 2, 10]))
            return Expression(constant), constant
        number = random.choice([0, 0, 1, 1, 2, 2, 3])
        return value_of(number), Fraction(values[number])
    (left, one), (right, other) = [random_expression(random, values, flag, depth - 1) for _ in "ab"]
    sign = random.choice([*MEANINGS, "where"])
    if sign == "where":
        return chosen((0,), left, right), one if flag else other
    return combined(sign, left, right), Fraction(MEANINGS[sign](one, other))


def task_of(values, outcome, flag=False, goal=lambda derived: ()):
    derived = DerivedFacts(1, 1, NUMBERS)
    wanted = goal(derived)
    wanted = (2 * derived.new_fact("never"),) if wanted is None else wanted
    actions = (GroundAction("(go)", None, 0, (), (outcome,)),)
    parts = ("d", "p", ("(flag)",), 1, 1, frozenset(), (0,) if flag else (), wanted, actions)
    return Task(derived.added_to(GroundTask(*parts, numbers=NUMBERS, initial_numbers=values)))


def after(task):
    return task.numbers(task.results(task.initial, task.ground.actions[0])[0])


@pytest.mark.parametrize("seed", range(10))
def test_comparisons_and_assignments_are_exact(seed):
    random = Random(seed)
    for _ in range(150):
        whole = random.choice([random.randint(-3, 3), random.randint(-(10**12), 10**12)])
        tenths, ratio = Fraction(random.randint(-30, 30), 10), Fraction(random.randint(-9, 9), 7)
        values, flag = (random.randint(-5, 8), whole, tenths, ratio), random.random() < 0.5
        expression, value = random_expression(random, values, flag, 3)
        sign = random.choice(list(SIGNS))
        outcome = Outcome((), (), assignments=(assignment(3, expression),))
        task = task_of(values, outcome, flag, lambda d, e=expression, s=sign: d.comparison(e, s))
        assert task.is_goal(task.initial) == ((value > 0) - (value < 0) in SIGNS[sign])
        assert task.state_of(set(task.atoms(task.initial))) == task.initial
        if max(abs(value.numerator), value.denominator) < 2**62:
            assert after(task) == [*values[:3], value]
        else:
            with pytest.raises(LimitReached, match=r"\(d\) has reached the limit"):
                after(task)


def test_increases_add_up_and_read_the_old_state():
    more = Effect((1,), (), (), assignments=(Assignment(0, Expression(-300), True),))
    changes = (Assignment(0, Expression(300), True), Assignment(2, value_of(0)))
    task = task_of((7, 0, 0, 0), Outcome((), (), conditional=(more,), assignments=changes))
    assert after(task) == after(pickle.loads(pickle.dumps(task))) == [7, 0, 7, 0]


def test_a_value_out_of_range_names_the_action():
    task = task_of(
        (300, 0, 0, 0), Outcome((), (), assignments=(Assignment(0, Expression(1), True),))
    )
    with pytest.raises(ModelError, match=r"'\(go\)': \(a\) would become 301"):
        after(task)


def test_a_cost_may_read_the_state():
    task = task_of((4, 0, Fraction(3, 10), 0), Outcome((), (), 2, extra_cost=value_of(2)))
    assert task.successors(task.initial)[0][1] == [(task.initial, 2.3)]
    with pytest.raises(ModelError, match="negative"):
        task.successors("(= (a) 0) (= (b) 0) (= (C ) -0.5) (= (d) 7/2)")


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("", r"no value for \(a\)"),
        ("(= (a) 1/2)", "cannot be 1/2"),
        ("(= (a) 301)", "cannot be 301"),
        ("(= (a) 1) (= (a) 2)", "one value"),
        ("(= (a) many)", "one value"),
        ("(= (a) 1) (= (e) 2)", r"\(e\) is unknown"),
    ],
)
def test_a_bad_state_is_refused(rest, cause):
    with pytest.raises(UsageError, match=cause):
        task_of((0, 0, 0, 0), Outcome((), ())).state_of(f"(= (b) 0) (= (c) 0) (= (d) 0) {rest}")
