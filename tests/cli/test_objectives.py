"""Every objective, through each command that takes one; and `--graph`, which changes no plan."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from planner.cli import main
from tests.support.batches import results

# Walking is cheapest at worst, flying takes the fewest steps, and rowing is cheapest on average.
FERRY = """
(define (domain ferry) (:requirements :strips :probabilistic-effects :action-costs)
  (:predicates (bank) (bridge) (pit) (mud) (across)) (:functions (total-cost))
  (:action fly :precondition (bank)
    :effect (and (not (bank)) (across) (increase (total-cost) 10)))
  (:action walk :precondition (bank)
    :effect (and (not (bank)) (bridge) (increase (total-cost) 3)))
  (:action cross :precondition (bridge)
    :effect (and (not (bridge)) (across) (increase (total-cost) 3)))
  (:action row :precondition (bank)
    :effect (and (increase (total-cost) 1) (probabilistic 0.5 (and (not (bank)) (across)))))
  (:action wade :precondition (bank)
    :effect (and (not (bank)) (increase (total-cost) 1) (probabilistic 0.5 (across) 0.5 (mud))))
  (:action dig :precondition (mud)
    :effect (and (not (mud)) (increase (total-cost) 1) (probabilistic 0.5 (across) 0.5 (pit)))))
(define (problem once) (:domain ferry) (:init (bank) (= (total-cost) 0)) (:goal (across))
  (:metric minimize (total-cost)))
"""
BEST = {"cost": 6, "depth": 1, "expected-cost": 2, "probability": 1}


@pytest.fixture(autouse=True)
def _beside_the_task(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ferry.pddl").write_text(FERRY)


def planner(line, code=0):
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


def assert_best(report, objective):
    assert (report["objective"], report["optimal"]) == (objective, True)
    figures = {"cost": [report["worst_cost"]], "depth": [report["depth"]]}
    for figure in figures.get(objective) or report["bounds"]:
        assert figure == pytest.approx(BEST[objective], rel=1e-5)


@pytest.mark.parametrize("objective", BEST)
@pytest.mark.parametrize("strategy", ["", "--strategy replan"])
def test_solve_finds_the_best_plan(objective, strategy):
    done = planner(f"solve ferry.pddl --objective {objective} {strategy} --json -o plan.json")
    assert_best(json.loads(done.stdout), objective)
    assert planner("verify ferry.pddl plan.json").stdout.startswith("valid")


@pytest.mark.parametrize("objective", BEST)
def test_compare_runs_the_strategies_that_serve_it(objective):
    reports = json.loads(planner(f"compare ferry.pddl --objective {objective} --json").stdout)
    assert {report["strategy"] for report in reports} > {"replan"}
    for report in reports:
        assert_best(report, objective)


def test_a_batch_takes_it_from_the_command_and_from_a_row():
    rows = [f"ferry.pddl,{objective}" for objective in ("", "cost", "expected-cost", "probability")]
    Path("tasks.csv").write_text("\n".join(["problem,objective", *rows]))
    planner("batch tasks.csv --objective depth --strategy replan -o out.jsonl")
    records = {record["options"]["objective"]: record for record in results(Path("out.jsonl"))}
    for objective in BEST:
        assert_best(records[objective], objective)


def test_an_objective_that_cannot_be_served_is_refused():
    said = planner("solve ferry.pddl --objective depth --strategy astar", code=2).stderr
    assert '"astar" cannot serve "depth"' in said
    said = planner("solve ferry.pddl --objective cost --guarantee strong-cyclic", code=2).stderr
    assert "leave one of them out" in said


@pytest.mark.parametrize("options", ["", *[f"--objective {objective}" for objective in BEST]])
def test_asking_for_the_graph_changes_no_plan(options):
    planner(f"solve ferry.pddl {options} -o plain.json")
    planner(f"solve ferry.pddl {options} -o drawn.json --graph graph.dot")
    assert Path("drawn.json").read_text() == Path("plain.json").read_text()
    assert "(row)" in Path("graph.dot").read_text()


def test_the_graph_of_replan_has_every_action_of_the_states_that_its_plan_reaches():
    planner("solve ferry.pddl --strategy replan --objective depth --graph graph.dot")
    actions = set(re.findall(r"\((fly|walk|cross|row|wade|dig)\)", Path("graph.dot").read_text()))
    assert actions == {"fly", "walk", "row", "wade"}
