"""Tasks that change: `replace`, `to_pddl` and `Executor.update`."""

import random
import warnings
from pathlib import Path

import pytest

from domains import ErraticVacuum
from planner import (
    Executor,
    InvalidPlan,
    PlannerError,
    StateNotCovered,
    UsageError,
    load_pddl,
    parse_pddl,
    solve,
    verify,
)
from tests.support.random_pddl import random_task

DOMAIN = """(define (domain roads) (:predicates (at ?a) (road ?a ?b) (wet))
  (:action drive :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
    :effect (and (not (at ?a)) (at ?b))))"""
PROBLEM = """(define (problem trip) (:domain roads) (:objects a b c d e far)
  (:init (at a) (road a b) (road b e) (road a c) (road c d) (road d e) (road b a))
  (:goal (at e)))"""


@pytest.fixture
def task():
    return parse_pddl(DOMAIN, PROBLEM)


def without(task, fact):
    return task.replace(initial=task.initial_facts - {fact})


def graph(task, most=60):
    """The first states by name, each with all that its actions do."""
    found, todo = {}, [task.initial]

    def name(state):
        return frozenset(task.atoms(state)) | task.ground.static

    while todo and len(found) < most:
        if name(state := todo.pop(0)) not in found:
            moves = {
                (str(action), name(after)): after
                for action in task.actions(state)
                for after in task.results(state, action)
            }
            found[name(state)] = task.is_goal(state), set(moves)
            todo += [moves[key] for key in sorted(moves, key=lambda k: (k[0], sorted(k[1])))]
    return found


def test_a_change_is_the_same_as_reading_the_changed_files():
    patched = 0
    for seed in range(80):
        rng = random.Random(seed)
        with warnings.catch_warnings(action="ignore"):
            task = parse_pddl(*random_task(seed), whole=True)
            assert graph(parse_pddl(*task.to_pddl(), whole=True)) == graph(task), seed
            facts = task.ground.facts[: task.ground.basic_count]
            for _ in range(3 * bool(facts)):
                start = {each for each in sorted(task.initial_facts) if rng.random() < 0.9}
                goal = "(or {} (and {} (not {})))".format(*rng.choices(facts, k=3))
                change = {"initial": start | {rng.choice(facts)}, "goal": goal}
                later = task.replace(**dict(rng.sample(sorted(change.items()), rng.randint(1, 2))))
                patched += later.ground.facts[: len(facts)] == facts
                fresh = parse_pddl(*later.to_pddl(), whole=True)
                assert graph(later) == graph(fresh), seed
                assert solve(later).status == solve(fresh).status, seed
    assert patched > 30


def test_a_closed_road_and_a_new_one(task):
    assert solve(without(task, "(road b e)")).plan.depth == 3
    assert solve(task.replace(initial=task.initial_facts | {"(ROAD  a e)"})).plan.depth == 1
    assert solve(task.replace(goal="(at far)")).status == "unsolvable"
    assert solve(task).plan.depth == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"goal": "(at nowhere)"}, "nowhere"),
        ({"goal": "(at a"}, "<goal>"),
        ({"goal": ["(at a)"]}, "formula as text"),
        ({"initial": {"(att a)"}}, "att"),
        ({"initial": {"(at a b)"}}, "<initial>"),
        ({"initial": 3}, "the facts that hold"),
    ],
)
def test_a_slip_in_a_change_is_an_error(task, change, message):
    with pytest.raises(PlannerError, match=message):
        task.replace(**change)


def test_a_plan_that_holds_is_kept(task):
    executor = Executor(solve(task).plan, replan=solve)
    assert executor.update(without(task, "(road c d)"))
    assert (executor.step({"(at a)"}), executor.replans) == ("(drive a b)", 0)
    later = without(task, "(road b e)")
    assert not executor.update(later)
    assert executor.step({"(at b)"}) == "(drive b a)"
    assert executor.step({"(at a)"}) == "(drive a c)"
    verify(later, executor.plan)


def test_the_agent_is_checked_where_it_stands(task):
    executor = Executor(solve(task, strategy="astar").plan, replan=solve)
    moved = task.initial_facts - {"(at a)", "(road b e)"} | {"(at e)"}
    assert executor.update(task.replace(initial=moved))
    assert executor.step({"(at b)"}) == "(drive b a)"


def test_a_plan_that_broke_is_followed_no_further(task):
    executor = Executor(solve(task).plan)
    with pytest.raises(InvalidPlan, match="replan=solve"):
        executor.update(without(task, "(road b e)"))
    for _ in range(2):
        with pytest.raises(StateNotCovered):
            executor.step({"(at a)"})
    assert executor.update(task)
    assert executor.step({"(at a)"}) == "(drive a b)"


def test_an_impossible_fact_is_never_ignored(task):
    plan = solve(task).plan
    with pytest.raises(StateNotCovered, match="can never hold"):
        Executor(plan).step({"(at a)", "(road a e)"})
    assert Executor(plan, replan=solve).step({"(at a)", "(road a e)"}) == "(drive a e)"
    with pytest.raises(StateNotCovered, match="unsolvable"):
        Executor(plan, replan=solve).step({"(at far)"})
    with pytest.raises(StateNotCovered, match="mars"):
        Executor(plan, replan=solve).step({"(at mars)"})


def test_a_python_problem_can_change_too():
    executor = Executor(solve(ErraticVacuum()).plan, replan=solve)
    assert executor.update(ErraticVacuum())
    larger = ErraticVacuum(squares=3)
    assert not executor.update(larger)
    assert executor.step(larger.initial) in larger.actions(larger.initial)


def test_a_task_with_hidden_facts_can_change():
    case = Path(__file__).parents[1] / "pddl/cases/sensing"
    task = load_pddl(case / "domain.pddl", case / "problem.pddl")
    executor = Executor(solve(task).plan, replan=solve)
    assert executor.update(parse_pddl(*task.to_pddl()))
    executor.update(task.replace(goal="(or (in-red) (in-green) (found))"))
    assert executor.plan.problem is not task


def test_only_a_plan_with_no_branch_is_a_sas_plan(task, tmp_path):
    for strategy, name in [("astar", "sas_plan"), ("replan", "sas_plan.1"), ("bfs", "trip.plan")]:
        solve(task, strategy=strategy).plan.save(tmp_path / name)
        assert (tmp_path / name).read_text() == "(drive a b)\n(drive b e)\n; cost = 2 (unit cost)\n"
    with pytest.raises(UsageError, match="branches or loops at step 2"):
        solve(ErraticVacuum()).plan.save(tmp_path / "sas_plan")
