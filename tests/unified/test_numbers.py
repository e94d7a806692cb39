"""Numeric and object fluents, judged by brute force over the library's own simulator."""

import os
from contextlib import suppress
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count, product
from random import Random

import pytest

up = pytest.importorskip("unified_planning.shortcuts")

from unified_planning.engines import SequentialPlanValidator, UPSequentialSimulator  # noqa: E402
from unified_planning.exceptions import (  # noqa: E402
    UPConflictingEffectsException,
    UPInvalidActionError,
    UPTypeError,
)

from planner.unified import Engine  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:We cannot establish", "ignore:The Grounder")
THING = up.UserType("thing")


def drawn(seed):
    """A problem with few states, since all its numbers are bounded."""
    random, problem = Random(seed), up.Problem()
    things = [up.Object(name, THING) for name in "ab"]
    problem.add_objects(things)
    at = problem.add_fluent("at", THING, default_initial_value=things[0])
    pal = problem.add_fluent("pal", THING, x=THING, default_initial_value=things[1])
    load = problem.add_fluent("load", up.IntType(0, 2), x=THING, default_initial_value=1)
    level = problem.add_fluent("level", up.RealType(0, 1), default_initial_value=Fraction(1, 2))
    lit = problem.add_fluent("lit", n=up.IntType(0, 2), default_initial_value=False)

    def thing(action):
        plain = random.choice([*things, action.x if action else at(), at()])
        return pal(plain) if random.random() < 0.2 else plain

    def whole(action):
        return random.choice([load(thing(action)), action.n if action else load(thing(None))])

    def condition(action):
        ways = [
            lambda: up.Equals(at(), thing(action)),
            lambda: up.LE(whole(action), whole(action) * random.randint(1, 2) - 1),
            lambda: up.LT(level, up.Times(Fraction(1, 2), whole(action))),
            lambda: up.Equals(whole(action), random.randint(0, 2)),
            lambda: lit(whole(action)),
            lambda: up.Not(condition(action)),
        ]
        return random.choice(ways)()

    for number in range(4):
        action = up.InstantaneousAction(f"do{number}", x=THING, n=up.IntType(0, 1))
        if random.random() < 0.5:
            action.add_precondition(condition(action))
        for _ in range(random.randint(1, 3)):
            own = random.choice([action.x, *things])
            add, target, value = random.choice(
                [
                    (action.add_effect, at(), thing(action)),
                    (action.add_effect, pal(own), thing(action)),
                    (action.add_effect, lit(action.n + 1), True),
                    (action.add_effect, load(own), whole(action)),
                    (action.add_increase_effect, load(own), whole(action)),
                    (action.add_decrease_effect, load(own), 1),
                    (action.add_increase_effect, level(), Fraction(random.choice([-1, 1]), 2)),
                ]
            )
            # The library refuses two sure assignments to one fluent, even where they agree.
            is_second = any(x.fluent.fluent() == target.fluent() for x in action.effects)
            when = up.Not(lit(2)) if is_second else True
            try:
                add(target, value, condition(action) if random.random() < 0.3 else when)
            except (UPConflictingEffectsException, UPTypeError):
                continue
        problem.add_action(action)
    problem.add_goal(up.And(condition(None), condition(None)))
    if random.random() < 0.3:
        problem.add_state_invariant(up.Equals(at(), things[0]) | up.LT(load(at()), 2))
    problem.add_quality_metric(up.MinimizeSequentialPlanLength())
    return problem


def fewest_steps(problem):
    simulator = UPSequentialSimulator(problem, error_on_failed_checks=False)
    atoms, order = list(problem.initial_values), count()
    moves = [*product(problem.actions, product(problem.all_objects, (0, 1)))]
    todo, seen = [(0, 0, simulator.get_initial_state())], set()
    while todo:
        steps, _, state = heappop(todo)
        if simulator.is_goal(state):
            return steps
        if (key := tuple(map(state.get_value, atoms))) not in seen:
            seen.add(key)
            for move in moves:
                with suppress(UPConflictingEffectsException, UPInvalidActionError):
                    if not simulator.get_unsatisfied_conditions(state, *move)[0]:
                        new = simulator.apply_unsafe(state, *move)
                        heappush(todo, (steps + 1, next(order), new))
    return None


def is_valid(problem, plan):
    validator = SequentialPlanValidator()
    validator.error_on_failed_checks = False
    return validator.validate(problem, plan).status.name == "VALID"


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLANNER_TEST_SEEDS", 40))))
def test_random_problems(seed):
    problem = drawn(seed)
    least = fewest_steps(drawn(seed))
    assert Engine.supports(problem.kind)
    for strategy in None, "astar":
        result = Engine(strategy).solve(problem)
        if least is None:
            assert result.status.name == "UNSOLVABLE_PROVEN", result.log_messages
        else:
            assert is_valid(problem, result.plan)
            assert strategy or result.status.name.startswith("SOLVED")
            assert not strategy or len(result.plan.actions) == least


def trip(use, steps):
    """Each of the steps uses so much of a battery of 1."""
    problem = up.Problem()
    battery = problem.add_fluent("battery", up.RealType(0, 1000), default_initial_value=1)
    gone = problem.add_fluent("gone", up.IntType(), default_initial_value=0)
    spent = problem.add_fluent("spent", up.RealType(), default_initial_value=0)
    go, charge = up.InstantaneousAction("go"), up.InstantaneousAction("charge")
    go.add_decrease_effect(battery, use)
    go.add_increase_effect(gone, 1)
    go.add_increase_effect(spent, Fraction(1, 3))
    charge.add_effect(battery, 1)
    charge.add_increase_effect(spent, 5)
    problem.add_actions([go, charge])
    problem.add_goal(up.Equals(gone, steps))
    return problem


def test_a_plan_with_floats_is_valid_by_their_binary_values():
    problem = trip(0.1, 10)  # ten of the float 0.1 are a little more than 1
    result = Engine("astar").solve(problem)
    assert is_valid(problem, result.plan)
    assert len(result.plan.actions) == 11


@pytest.mark.parametrize(
    ("metric", "status", "words"),
    [
        (lambda f: up.MinimizeExpressionOnFinalState(2 * f("spent") + 1), "OPTIMALLY", "cheaper"),
        (lambda f: up.MaximizeExpressionOnFinalState(0 - f("spent")), "OPTIMALLY", "cheaper"),
        (lambda f: up.MaximizeExpressionOnFinalState(f("spent")), "SATISFICING", "can improve"),
        (lambda f: up.MaximizeExpressionOnFinalState(f("battery")), "SATISFICING", "assigns"),
        (lambda f: up.MinimizeActionCosts({}, default=f("gone") + 1), "SATISFICING", "never met"),
    ],
)
def test_a_metric_is_called_optimal_only_if_it_adds_up_over_steps(metric, status, words):
    problem = trip(Fraction(1, 4), 6)
    problem.add_quality_metric(metric(lambda name: problem.fluent(name)()))
    result = Engine("astar").solve(problem)
    assert result.status.name == f"SOLVED_{status}"
    assert words in result.log_messages[0].message
    assert is_valid(problem, result.plan)
    assert len(result.plan.actions) == 7
