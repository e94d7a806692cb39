import pickle

import pytest

from domains import ErraticVacuum
from planner import GoalReached, StateNotCovered, load_plan, parse_pddl, solve, verify
from tests.support.plans import TYRES_DOMAIN, TYRES_PROBLEM, Table, comb, first_choices


def test_the_textbook_plan():
    plan = solve(ErraticVacuum()).plan
    assert str(plan) == "Suck\nif state 5:\n    Right\n    Suck\nelse:\n    done"
    assert (len(plan), plan.worst_cost, plan.depth, plan.action(5)) == (3, 3, 3, "Right")
    with pytest.raises(GoalReached):
        plan.action(7)
    for stranger in (2, "nonsense", [1]):
        with pytest.raises(StateNotCovered):
            plan.action(stranger)


def test_a_plan_is_an_immutable_value():
    plan = solve(ErraticVacuum()).plan
    with pytest.raises(AttributeError):
        plan.guarantee = "strong-cyclic"
    assert pickle.loads(pickle.dumps(plan)) == plan != solve(ErraticVacuum(3)).plan


def test_a_plan_with_no_steps_works_in_every_form(tmp_path):
    problem = ErraticVacuum(initial=7)
    plan = solve(problem).plan
    assert plan
    assert (str(plan), len(plan), plan.worst_cost, plan.depth) == ("done", 0, 0, 0)
    for suffix in ("txt", "json", "dot", "html", "py"):
        plan.save(tmp_path / f"plan.{suffix}")
    assert verify(problem, load_plan(tmp_path / "plan.json")).states == 1


def test_a_problem_may_name_its_branches():
    class Coin(Table):
        def describe_outcome(self, state, action, outcome):
            return f"{action} shows {outcome}"

    plan = first_choices(Coin({0: {"toss": ["heads", "tails"]}, "heads": {"cheer": [1]}}))
    assert "if toss shows heads:" in str(plan)


def test_pddl_conditions_hold_only_what_tells_outcomes_apart():
    plan = solve(parse_pddl(TYRES_DOMAIN, TYRES_PROBLEM), strategy="bfs", guarantee="strong").plan
    tests = {line.strip() for line in str(plan).splitlines() if "if " in line}
    assert tests == {"if (flat):"}


def test_very_deep_nesting_needs_no_recursion_and_little_text(tmp_path):
    problem = comb(5000)
    plan = first_choices(problem)
    text = str(plan)
    assert max(map(len, text.splitlines())) < 60
    assert text.count("\n") < 5 * len(plan)
    plan.save(tmp_path / "plan.json")
    assert verify(problem, load_plan(tmp_path / "plan.json", problem)).depth == plan.depth == 5000


def test_sets_read_the_same_in_every_run():
    start, fork = frozenset("abcdef"), frozenset("ghijkl")
    plan = first_choices(Table({start: {"a": [fork, 0]}, fork: {"b": [0]}}))
    assert "if state {'g', 'h', 'i', 'j', 'k', 'l'}:" in str(plan)


def test_control_characters_never_reach_the_terminal():
    assert str(first_choices(Table({0: {"a\x1b[2J\nb": [1]}}))) == "a\\x1b[2J\\nb"
