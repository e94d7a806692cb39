"""Reading, solving, showing, saving and running tasks with hidden facts."""

import csv
import json
import pickle
import runpy
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner

from domains import ErraticVacuum, SensingVacuum, SensorlessVacuum
from planner import (
    Executor,
    InvalidPlan,
    PddlError,
    PlannerError,
    StateNotCovered,
    UsageError,
    WrongTask,
    evaluate,
    load_pddl,
    load_plan,
    parse_pddl,
    solve,
    verify,
)
from planner.cli import main

PRINTER = [
    str(Path(__file__).parents[2] / "examples/printer" / n) for n in ("domain.pddl", "problem.pddl")
]
LOOK = "(:action look :observe (open))"
PUSH = "(:action push :effect (oneof (and) (open)))"


def task(actions, init="", goal="(open)"):
    return parse_pddl(f"""(define (domain d) (:predicates (open) (left) (right) (done)) {actions})
        (define (problem p) (:domain d) (:init {init}) (:goal {goal}))""")


def planner(*words, typed=None):
    return CliRunner().invoke(main, list(map(str, words)), input=typed, catch_exceptions=False)


def test_a_push_that_can_fail_is_retried():
    result = solve(task(PUSH + LOOK))
    assert str(result.plan) == "repeat:\n    (push)\n    (look)\nuntil (open)"
    assert solve(task(PUSH + LOOK), guarantee="strong").status == "unsolvable"
    assert evaluate(task(PUSH + LOOK), result.plan).expected_cost == pytest.approx(4)


def test_looking_again_at_a_fact_that_cannot_change_is_no_plan(tmp_path):
    stuck = task(LOOK + "(:action wait :effect (oneof (left) (right)))", "(unknown (open))")
    assert solve(stuck).status == "unsolvable"
    ways = [{"seen": ["(OPEN)"], "to": -1}, {"seen": [], "to": 0}]
    document = {"guarantee": "strong-cyclic", "nodes": [{"then": "(look)", "next": ways}]}
    (tmp_path / "plan.json").write_text(json.dumps(document))
    with pytest.raises(InvalidPlan, match="no run ever reaches the goal") as refuted:
        verify(stuck, load_plan(tmp_path / "plan.json"))
    assert stuck.world.atoms(refuted.value.run[0][0]) == []


def test_a_loop_remembers_which_try_is_next():
    tries = "".join(
        f"(:action try-{side} :effect (when ({side}) (oneof (and) (open))))"
        for side in ("left", "right")
    )
    sides = task(tries + LOOK, "(oneof (left) (right))")
    plan = solve(sides).plan
    assert verify(sides, plan).method == "symbolic"
    assert {"(try-left)", "(try-right)"} < {str(step.action) for step in plan.steps}


def test_a_plan_for_more_than_a_billion_initial_states():
    bombs = [f"b{n}" for n in range(40)]
    many = parse_pddl(f"""
        (define (domain d) (:predicates (armed ?b))
          (:action test :parameters (?b) :observe (armed ?b))
          (:action defuse :parameters (?b) :precondition (armed ?b) :effect (not (armed ?b))))
        (define (problem p) (:domain d) (:objects {" ".join(bombs)})
          (:init {" ".join(f"(unknown (armed {b}))" for b in bombs)})
          (:goal (forall (?b) (not (armed ?b)))))""")
    plan = solve(many).plan
    assert (many.count_starts(), len(plan), verify(many, plan).depth) == (2**40, 80, 80)
    report = evaluate(many, plan, runs=200)
    assert abs(report.expected_cost - 60) < 2 * report.error


def test_choices_under_a_hidden_place_do_not_multiply():
    cells = [f"c{n}" for n in range(30)]
    links = " ".join(f"(next {a} {b})" for a, b in zip(cells, cells[1:], strict=False))  # noqa: RUF007
    walk = parse_pddl(f"""
        (define (domain d) (:constants {" ".join(cells)}) (:predicates (at ?c) (next ?c ?d))
          (:action look :observe (at c29))
          (:action step :effect (forall (?c ?d) (when (and (at ?c) (next ?c ?d))
            (oneof (and) (and (not (at ?c)) (at ?d)))))))
        (define (problem p) (:domain d) (:goal (at c29))
          (:init {links} (oneof {" ".join(f"(at {c})" for c in cells)})))""")
    verify(walk, solve(walk).plan)


@pytest.mark.parametrize(
    ("actions", "init", "fault"),
    [
        ("(:action a :observe (probabilistic 0.8 (open)))", "", "noisy sensors"),
        ("(:action a :observe (open) 0.8)", "", "noisy sensors"),
        ("(:action a :observation (open))", "", "sensing dialects other than :observe"),
        ("(:sensor s :sense (open))", "", "sensing dialects other than :observe"),
        ("", "(invariant (left) (right))", "sensing dialects other than :observe"),
        ("(:action a :observe (or (left) (right)))", "", "lists atoms"),
        ("", "(unknown (and (left) (open)))", "takes atoms"),
        ("(:derived (done) (left))", "(unknown (done))", "follows from other facts"),
        (
            "",
            "(unknown (done)) (oneof (left) (right))\n(left) (or (open) (done))\n(or (right))",
            r"2:\d+: no state.* \(oneof \(left\) \(right\)\) on line 2, "
            r"\(or \(right\)\) on line 4, \(left\) on line 3$",
        ),
    ],
)
def test_what_cannot_be_read_is_named(actions, init, fault):
    with pytest.raises(PddlError, match=fault):
        task(actions, init)


def test_costs_that_are_hidden_leave_no_plan_proved_optimal():
    text = """(define (domain d) (:predicates (open) (left)) (:functions (total-cost))
        (:action go :effect (and (open) (when (left) (increase (total-cost) 5)))))
        (define (problem p) (:domain d) (:init (unknown (left))) (:goal (open))
        (:metric minimize (total-cost)))"""
    result = solve(parse_pddl(text), strategy="astar")
    assert (result.plan.worst_cost, result.optimal) == (5, False)


def test_the_explanation_names_what_cannot_be_found_out():
    takes = "".join(f"(:action {s} :precondition ({s}) :effect (open))" for s in ("left", "right"))
    text = solve(task(takes, "(oneof (left) (right)) (unknown (done))")).explain()
    assert text.endswith(", which no action observes")
    assert text.count("(left)") + text.count("(right)") == 1
    assert "Even with everything in view" in solve(task(LOOK, "(unknown (open))")).explain()
    assert "strong-cyclic plan does exist" in solve(task(PUSH + LOOK), guarantee="strong").explain()
    assert "cannot find out" in solve(SensorlessVacuum(world="erratic")).explain()


def agents(plan, problem, folder):
    plan.save(folder / "plan.json")
    plan.save(folder / "plan.py")
    yield from (
        Executor(plan),
        Executor(folder / "plan.json"),
        Executor(folder / "plan.json", problem),
    )
    yield Executor(pickle.loads(pickle.dumps(plan)))
    yield runpy.run_path(str(folder / "plan.py"))["Agent"]()


@pytest.mark.parametrize(
    ("make", "guarantee"),
    [
        (lambda: load_pddl(*PRINTER), None),
        (SensingVacuum, None),
        (SensorlessVacuum, None),
        (lambda: SensingVacuum(world="slippery", initial=range(1, 9)), "strong-cyclic"),
    ],
)
def test_every_form_of_a_plan_runs_by_percepts_alone(make, guarantee, tmp_path):
    import random

    problem, rng = make(), random.Random(0)
    plan, world = solve(problem, guarantee=guarantee).plan, problem.world
    for agent in agents(plan, problem, tmp_path):
        for state in problem.starts():
            action = agent.start()
            while action is not None:
                known = [a for a in world.actions(state) if a == action]
                if known or "OBSERVE" not in str(action).upper():
                    (action,) = known
                    state = rng.choice(world.results(state, action))
                action = agent.observe(problem.seen_in(action, state))
            assert world.is_goal(state)
    for each in plan, load_plan(tmp_path / "plan.json"):
        verify(problem, each)
        assert (str(each), len(each.to_networkx())) == (str(plan), len(plan) + 1)
        assert each.to_dot() and each.to_html() and each.to_text("textbook") and each.to_list()  # noqa: PT018


def test_a_wrong_percept_is_refused_and_the_run_goes_on():
    agent = Executor(solve(task(PUSH + LOOK)).plan)
    with pytest.raises(UsageError, match=r"call start\(\)"):
        agent.observe()
    assert (agent.start(), agent.observe()) == ("(push)", "(look)")
    with pytest.raises(UsageError, match=r"observes \(open\), and not \(opne\)"):
        agent.observe({"(opne)"})
    assert agent.observe({"( OPEN )"}) is None
    agent = Executor(solve(SensingVacuum()).plan)
    agent.start()
    with pytest.raises(StateNotCovered, match="cannot follow Suck"):
        agent.observe((1, "Dirty"))
    with pytest.raises(UsageError, match=r"call step\(state\)"):
        Executor(solve(ErraticVacuum()).plan).start()


def test_a_plan_for_another_task_is_refused(tmp_path):
    solve(task(PUSH + LOOK)).plan.save(tmp_path / "plan.json")
    for other in task(PUSH + LOOK, "(unknown (left))"), task(PUSH), SensingVacuum():
        with pytest.raises(WrongTask):
            load_plan(tmp_path / "plan.json", other)


@pytest.mark.parametrize(
    ("nodes", "fault"),
    [
        ({}, "Expected `array`.*nodes"),
        ([{"then": "(a)"}], r"missing.*`next`.*nodes\[0\]"),
        ([{"then": "a", "next": [{"seen": [], "to": -1}]}], "not a name like"),
        ([{"then": "(a)", "next": [{"seen": [], "to": 1}]}], "no such node"),
        ([{"then": "(a)", "next": [{"seen": ["open"], "to": 0}]}], "Expected a literal"),
        ([{"then": "(push)", "next": [{"seen": ["(open)"], "to": -1}]}], "does not observe"),
        ([{"then": "(jump)", "next": [{"seen": [], "to": -1}]}], "is unknown"),
    ],
)
def test_a_bad_file_is_told_why(nodes, fault, tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps({"guarantee": "strong", "nodes": nodes}))
    with pytest.raises(PlannerError, match=fault):
        verify(task(PUSH + LOOK), load_plan(tmp_path / "plan.json"))


def test_the_page_shows_what_is_known():
    page = solve(task(PUSH + LOOK, "(left)")).plan.to_html()
    assert '"unknown: (open)"' in page
    assert '"(open)"' in page


def test_every_command_works(tmp_path):
    plan = tmp_path / "plan.json"
    assert planner("solve", *PRINTER, "-o", plan).exit_code == 0
    assert "every initial state at once" in planner("verify", *PRINTER, plan).output
    assert json.loads(planner("evaluate", *PRINTER, plan, "--json").output)["probability"] == 1
    assert planner("compare", *PRINTER, "--guarantee", "strong").output.count("unsolvable") == 8
    shown = planner("run", *PRINTER, plan, "--start", "(unplugged)").output
    assert "(plug-in)" in shown
    assert "goal reached" in shown
    assert "no initial state" in planner("run", *PRINTER, plan, "--start", "(and)").output
    assert "goal reached" in planner("run", *PRINTER, plan, "--outcomes", "worst").output
    assert "[2]" in planner("run", *PRINTER, plan, "--outcomes", "ask", typed="1\n" * 9).output
    assert planner("solve", "sensing-vacuum", "-o", plan).exit_code == 0
    assert "sees (1, 'Clean')" in planner("run", "sensing-vacuum", plan, "--start", "3").output
    assert planner("solve", "sensorless-vacuum").output.split() == ["Right", "Suck", "Left", "Suck"]


@pytest.mark.shared
@pytest.mark.compiled
def test_the_small_public_tasks_have_their_depths_and_satisfy_the_judge(shared, tmp_path):
    with (shared / "sensing/tasks.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["depth"]]
    for row in [row for row in rows if int(row["depth"]) < 20]:
        files = [shared / "sensing" / row[name] for name in ("domain", "problem")]
        with warnings.catch_warnings(action="ignore"):
            problem = load_pddl(*files)
        assert solve(problem, strategy="bfs").plan.depth == int(row["depth"]), row
        solve(problem).plan.save(tmp_path / "plan.json")
        judge = [
            sys.executable,
            shared / "tools/sensing.py",
            "check",
            *files,
            tmp_path / "plan.json",
        ]
        subprocess.run(judge, check=True, capture_output=True)


def test_a_fact_that_is_deleted_outright_goes_even_if_its_conditional_add_does_not_fire():
    actions = """(:action slam :effect (and (not (open)) (when (left) (open))))
        (:action prop :precondition (done) :effect (left))"""
    shut = task(actions, "(unknown (open)) (unknown (left)) (or (not (left)))", "(not (open))")
    assert verify(shut, solve(shut).plan).depth == 1
