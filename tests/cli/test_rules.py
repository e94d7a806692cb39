"""`--require`, `--faults` and `--budget`, on each command and in batches."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from planner.cli import main
from tests.support.batches import results

ROOMS = """(define (domain rooms) (:requirements :strips :probabilistic-effects)
(:predicates (at ?x) (door ?x ?y))
(:action go :parameters (?x ?y) :precondition (and (at ?x) (door ?x ?y))
  :effect (probabilistic 0.8 (and (not (at ?x)) (at ?y)))))
(define (problem p) (:domain rooms) (:objects lab home dock)
(:init (at home) (door home lab) (door lab home) (door home dock)) (:goal (at dock)))"""
MODEL = """from planner import Model
model = Model()
n = model.variable("n", range(9), 0)
model.action("one", n < 8, effect={n: n + 1})
model.action("two", n < 7, effect={n: n + 2})
task = model.task(n == 4)
"""
ERRAND = ["rooms.pddl", "--require", "(sometime (at lab))", "--faults", "1", "--budget", "4"]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rooms.pddl").write_text(ROOMS)
    Path("steps.py").write_text(MODEL)


def planner(*words, code=0):
    done = CliRunner().invoke(main, words)
    assert done.exit_code == code, done.output
    return done.output


def test_each_command_takes_the_rules():
    solved = planner("solve", *ERRAND, "--guarantee", "strong", "--json", "-o", "plan.json")
    assert json.loads(solved)["worst_cost"] == 4
    assert "worst-case cost 4" in planner("verify", *ERRAND, "plan.json")
    assert "chance of arriving 100%" in planner("evaluate", *ERRAND, "plan.json")
    assert "after 4 steps" in planner("run", *ERRAND, "plan.json", "--outcomes", "worst")
    assert "solved" in planner("compare", *ERRAND, "--strategy", "astar,replan")
    broken = planner(
        "verify", *ERRAND, "--require", "(always (not (at lab)))", "plan.json", code=10
    )
    assert "breaks the requirement (always (not (at lab)))" in broken
    said = planner("solve", *ERRAND[:-1], "3", "--explain", code=10)
    assert "The least budget that will do is 4." in said


def test_other_problems_take_requirements_as_python():
    rule = "always(n != 2) & eventually(n == 3)"
    assert "one\ntwo\none\n" in planner("solve", "steps.py:task", "--require", rule)
    planner("solve", "erratic-vacuum", "--require", "always(lambda state: state < 7)", code=10)
    for text, fault in [
        ("always(m > 1)", "column 8: m is unknown"),
        ("always(n.__class__)", "__class__ is not allowed"),
        ("(always (n > 1)", "cannot read the requirement"),
        ("always(n > 1 and n < 3)", "cannot read the requirement"),
    ]:
        assert fault in planner("solve", "steps.py:task", "--require", text, code=2)
    assert "finite number" in planner("solve", "steps.py:task", "--budget", "nan", code=2)


def test_a_batch_tells_runs_under_other_rules_apart():
    rows = ["problem,faults,require", "rooms.pddl,0,", "rooms.pddl,1,(sometime (at lab))"]
    Path("tasks.csv").write_text("\n".join(rows))
    words = ["batch", "tasks.csv", "--guarantee", "strong", "--budget", "4"]
    planner(*words)
    assert "results for 2 of the 2" in planner(*words)
    assert "results for" not in planner(*words, "--require", "(always (not (at lab)))")
    found = results(Path("tasks.results.jsonl"))
    assert [x.get("worst_cost") for x in found] == [1, 4, 1, None]
    assert found[3]["options"]["require"] == ["(always (not (at lab)))", "(sometime (at lab))"]
    assert "require" not in found[0]["options"]
    assert "finite number" in planner(*words[:-1], "-1", code=2)
