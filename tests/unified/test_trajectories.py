"""Trajectory constraints, judged by trying every short run."""

from itertools import pairwise, product
from random import Random

import pytest

from tests.support.random_rules import holds_on

up = pytest.importorskip("unified_planning.shortcuts")

from planner.unified import Engine  # noqa: E402

ROADS = {(0, 1), (1, 0), (0, 2), (2, 3), (3, 1), (1, 3), (3, 0)}
LONGEST = 7  # steps
OPERATORS = {
    "always": lambda p, q: up.Always(up.Or(p, q)),
    "eventually": lambda p, q: up.Sometime(p),
    "at-most-once": lambda p, q: up.AtMostOnce(p),
    "sometime-before": up.SometimeBefore,
    "sometime-after": up.SometimeAfter,
}


def walk():
    """From room 0 to room 1. The steps are counted, though only a constraint reads that."""
    problem, room = up.Problem(), up.UserType("room")
    rooms = [up.Object(f"r{n}", room) for n in range(4)]
    problem.add_objects(rooms)
    at = problem.add_fluent("at", x=room, default_initial_value=False)
    road = problem.add_fluent("road", x=room, y=room, default_initial_value=False)
    steps = problem.add_fluent("steps", up.IntType(0, LONGEST), default_initial_value=0)
    go = up.InstantaneousAction("go", x=room, y=room)
    go.add_precondition(at(go.x) & road(go.x, go.y))
    go.add_effect(at(go.x), False)
    go.add_effect(at(go.y), True)
    go.add_increase_effect(steps, 1)
    problem.add_action(go)
    problem.set_initial_value(at(rooms[0]), True)
    for one, other in ROADS:
        problem.set_initial_value(road(rooms[one], rooms[other]), True)
    problem.add_goal(at(rooms[1]))
    problem.add_quality_metric(up.MinimizeSequentialPlanLength())
    return problem, at, [*map(at, rooms), up.GE(steps, 3), up.LE(steps, 4)]


def rooms_of(problem):
    result = Engine(strategy="astar").solve(problem)
    if result.plan is None:
        assert result.status.name == "UNSOLVABLE_PROVEN"
        return None
    assert result.status.name == "SOLVED_OPTIMALLY"
    return (0, *[int(str(step.actual_parameters[1])[1]) for step in result.plan.actions])


def test_the_shortest_run_that_meets_random_constraints():
    tests = [lambda state, n=n: state[1] == n for n in range(4)]
    tests += [lambda state: state[0] >= 3, lambda state: state[0] <= 4]
    runs = [(0, *x, 1) for size in range(LONGEST) for x in product(range(4), repeat=size)]
    runs, lengths = [run for run in runs if ROADS.issuperset(pairwise(run))], set()
    for random in map(Random, range(30)):
        (problem, _, conditions), trees = walk(), []
        for word in random.choices(list(OPERATORS), k=2):
            p, q = random.sample(range(6), 2)
            problem.add_trajectory_constraint(OPERATORS[word](conditions[p], conditions[q]))
            parts = [("or", 0, p, q)] if word == "always" else [p, q] if "-" in word else [p]
            trees.append((word, 0, *parts))
        good = [x for x in runs if all(holds_on(tree, [*enumerate(x)], tests) for tree in trees)]
        found = rooms_of(problem)
        assert found in [x for x in good if len(x) == len(good[0])] if good else found is None
        lengths.add(found and len(found))
    assert len(lengths) > 3


def test_a_constraint_for_each_object():
    problem, at, _ = walk()
    each = up.Variable("each", problem.user_type("room"))
    problem.add_trajectory_constraint(up.Forall(up.Sometime(at(each)), each))
    assert rooms_of(problem) == (0, 2, 3, 1)
