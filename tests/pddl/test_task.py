import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from planner import Task, UsageError, load_pddl
from tests.support.small_pddl import task

ROBOT = [Path(__file__).parents[2] / "examples/robot" / x for x in ("domain.pddl", "problem.pddl")]


@pytest.fixture(scope="module")
def robot():
    return load_pddl(*ROBOT)


def test_the_problem_methods_agree_with_successors(robot):
    states, todo = {robot.initial}, [robot.initial]
    for state in todo:
        successors = robot.successors(state)
        assert [action for action, _ in successors] == robot.actions(state)
        assert [a.index for a, _ in successors] == sorted(a.index for a, _ in successors)
        for action, pairs in successors:
            results = robot.results(state, action)
            assert pairs == [(after, robot.cost(state, action, after)) for after in results]
            assert {robot.apply(state, action, i) for i in range(len(action.outcomes))} == {
                *results
            }
            todo += {*results} - states
            states.update(results)
        assert robot.state_of(robot.describe(state)) == state
    assert len(states) > 100


def test_a_cost_belongs_to_its_state_and_action():
    loaded = task(
        "(:predicates (p)) (:action b :effect (p))"
        "(:action a :effect (and (p) (when (p) (increase (total-cost) 5))))",
        "(:metric minimize (total-cost))",
    )
    after, a, b = loaded.state_of("(p)"), loaded.action_named("a"), loaded.action_named("b")
    steps = [(loaded.initial, a), (after, a), (after, b), (after, a)]
    assert [loaded.cost(state, action, after) for state, action in steps] == [0, 5, 0, 5]
    with pytest.raises(UsageError, match="does not lead"):
        loaded.cost(after, a, loaded.initial)


def test_the_heuristic_is_a_positive_lower_bound(robot):
    assert 0 < robot.heuristic(robot.initial) <= 179


def test_atoms_may_be_spelled_freely_and_unknown_ones_are_named(robot):
    atoms = ["( AT  Hall )", "hand-empty", "(on-shelf insulin pharmacy)(ramp hall ward)"]
    assert robot.state_of(atoms) == robot.initial
    with pytest.raises(UsageError, match=r"\(at hal\) is unknown.*did you mean '\(at hall\)'"):
        robot.state_of(["(at hal)"])
    with pytest.raises(UsageError, match="an atom is a string"):
        robot.state_of([("at", "hall")])


def test_a_spelling_means_the_same_every_time(robot):
    atoms = [*robot.atoms(robot.initial), *robot.ground.static]
    for width in [0, 0, 1, 1, *range(10)]:
        assert robot.state_of(" " * width + atom.upper() for atom in atoms) == robot.initial
        assert robot.state_of({*atoms}) == robot.state_of(" ".join(atoms)) == robot.initial
    with pytest.raises(UsageError, match="an atom is a string"):
        robot.state_of([["at", "hall"]])


def test_actions_are_found_by_name_and_schema(robot):
    assert robot.action_named(" (DRIVE  hall lift )").name == "(drive hall lift)"
    with pytest.raises(UsageError, match="can never apply"):
        robot.action_named("(drive ward pharmacy)")
    twins = task("(:predicates (p)) (:action a :precondition (p)) (:action a) (:action a)")
    assert [twins.action_named("(a)", k).schema for k in (None, 1, 2)] == [1, 1, 2]
    with pytest.raises(UsageError, match="no schema 0"):
        twins.action_named("(a)", 0)


def test_the_fingerprint_follows_the_meaning(robot):
    assert Task(robot.ground).fingerprint == robot.fingerprint
    assert pickle.loads(pickle.dumps(robot)).fingerprint == robot.fingerprint
    domain = "(:predicates (p) (q)) (:action a :effect (oneof (not (p)) (when (p) (q))))"
    variants = [
        task(domain, init="(p)"),
        task(domain, init="(p)", goal="(q)"),
        task(domain, "(:metric minimize (total-cost))", init="(p)"),
        task(domain.replace("when (p)", "when (not (p))"), init="(p)"),
        task(domain),
    ]
    assert len({variant.fingerprint for variant in variants}) == len(variants)


def test_the_ground_task_does_not_depend_on_the_hash_seed():
    script = (
        "from planner import parse_pddl; from tests.support.random_pddl import random_task;"
        "print([parse_pddl(*random_task(seed)).fingerprint for seed in range(25)])"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_a_slip_in_a_new_start_is_refused_whatever_its_names():
    loaded = task("(:predicates (at ?x) (done)) (:action go :effect (done))", goal="(done)")
    for name in "elsewhere", "derived":
        with pytest.raises(UsageError, match=f"<initial>.*'{name}' is not declared"):
            loaded.replace(initial=[f"(at {name})"])
