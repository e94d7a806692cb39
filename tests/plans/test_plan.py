import math
import pickle
import random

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


def test_loops_and_shared_parts_get_labels():
    table = {0: {"a": [0, 1, 2, 9]}, 1: {"b": [2]}, 2: {"c": [8, 9]}}
    plan = first_choices(Table(table), "strong-cyclic")
    assert plan.worst_cost == plan.depth == math.inf
    assert str(plan).splitlines() == [
        "L1:",
        "a",
        "if state 0:",
        "    goto L1",
        "elif state 1:",
        "    b",
        "    goto L2",
        "elif state 2:",
        "    goto L2",
        "else:",
        "    done",
        "",
        "L2:",
        "c",
    ]


def test_a_problem_may_name_its_branches():
    class Coin(Table):
        def describe_outcome(self, state, action, outcome):
            return f"{action} shows {outcome}"

    plan = first_choices(Coin({0: {"toss": ["heads", "tails"]}, "heads": {"cheer": [1]}}))
    assert "if toss shows heads:" in str(plan)


def test_pddl_conditions_hold_only_what_tells_outcomes_apart():
    plan = solve(parse_pddl(TYRES_DOMAIN, TYRES_PROBLEM), strategy="bfs", guarantee="strong").plan
    tests = {line.strip() for line in str(plan).splitlines() if "if " in line}
    assert tests == {"if (not (flat)):"}


def follow_text(text, problem, choose):
    """Run the printed plan as a program, and give the actions taken and the last state."""
    lines = text.splitlines()
    depth = [(len(line) - len(line.lstrip())) // 4 if line else -1 for line in lines] + [-1]
    place, state, taken = 0, problem.initial, []
    while len(taken) < 60:
        line = lines[place].strip()
        if line == "done":
            break
        if line.startswith("goto "):
            place = [other.strip() for other in lines].index(f"{line[5:]}:")
        elif line.startswith(("if ", "elif ")) and f"state {state} " not in f"{line[:-1]} ":
            place = depth.index(depth[place], place + 1)
        elif line.endswith(":"):
            place += 1
        else:
            taken.append((state, line))
            state, place = choose(problem.results(state, line)), place + 1
            if depth[place] != depth[place - 1]:
                break
    return taken, state


def test_the_text_is_a_program_for_the_same_policy():
    rng = random.Random(1)
    for _ in range(150):
        size = rng.randint(1, 40)
        outcomes = [rng.sample(range(size + 3), rng.randint(1, 3)) for _ in range(size)]
        problem = Table({state: {f"a{state}": outcomes[state]} for state in range(size)})
        text = str(first_choices(problem, "strong-cyclic"))
        for _ in range(4):
            taken, last = follow_text(text, problem, rng.choice)
            assert all(action == f"a{state}" for state, action in taken)
            assert len(taken) == 60 or problem.is_goal(last)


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
