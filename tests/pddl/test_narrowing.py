"""A wide task loses actions, and keeps its verdicts and its least costs."""

import json
import os
import random

import pytest

from planner import UsageError, load_plan, parse_pddl, solve, verify
from planner.pddl.grounding import backward_relevance, grounder
from tests.support.pddl_oracle import Oracle
from tests.support.random_pddl import random_task
from tests.support.small_pddl import objects, task, texts

SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", "60")))

pytestmark = pytest.mark.filterwarnings("ignore::planner.PddlWarning")

PRINTER = """(:predicates (inked) (page ?a ?b ?c ?d ?e ?f))
  (:action ink :effect (inked))
  (:action print :parameters (?a ?b ?c ?d ?e ?f) :precondition (inked)
    :effect (and (page ?a ?b ?c ?d ?e ?f) (oneof (and) (not (inked)))))"""


def random_jumps(seed):
    """Two tokens, a switch that may be for good, and each way of nearly being like that."""
    rng = random.Random(seed)

    def maybe(chance, text):
        return text if rng.random() < chance else ""

    def action(number):
        token, other = rng.sample(["x", "y"], 2)
        needs = [
            maybe(0.95, f"({token} ?a)"),
            rng.choice(["(off)", "(off)", "(not (off))", "(not (off))", ""]),
            maybe(0.3, "(link ?a ?b)"),
            maybe(0.15, rng.choice([f"({other} ?a)", f"({other} o1)", "(seen ?a)", "(seen o2)"])),
            maybe(0.04, rng.choice(["(not (x o0))", "(not (seen o0))"])),
        ]
        move = f"{maybe(0.95, f'(not ({token} ?a))')} ({token} ?b) {maybe(0.3, '(seen ?b)')}"
        slip = rng.choice(["(off)", "(and)", "(seen o1)", f"(and {move})", f"(and {move} (off))"])
        extra = rng.choice(["(not (off))", "(when (y o2) (seen o0))", "(not (x o1))"])
        cost = rng.choice(["1", "2", "3", "(toll ?a)", "(toll ?b)"])
        return (
            f"(:action a{number} :parameters (?a ?b) :precondition (and {' '.join(needs)}) :effect "
            f"(and (oneof (and {move}) {slip}) {maybe(0.1, extra)} (increase (total-cost) {cost})))"
        )

    names = [f"o{n}" for n in range(4)]
    goal = [f"({name} {rng.choice(names)})" for name in rng.sample(["x", "y", "seen"], 2)]
    return texts(
        f"(:constants {' '.join(names)}) (:functions (total-cost) (toll ?a)) "
        "(:predicates (x ?a) (y ?a) (seen ?a) (link ?a ?b) (off)) "
        + " ".join(action(number) for number in range(rng.randint(2, 4))),
        "(:metric minimize (total-cost))",
        f"(x o3) (y o3) {maybe(0.1, '(x o2)')} {maybe(0.3, '(off)')} "
        + " ".join(f"(link {a} {b})" for a in names for b in names if rng.random() < 0.4)
        + " ".join(f"(= (toll {name}) {rng.randint(1, 5)})" for name in names),
        f"(and {' '.join(goal)})",
    )


@pytest.mark.parametrize("generate", [random_task, random_jumps])
def test_verdicts_and_least_costs_are_those_of_the_whole_task(generate, monkeypatch, tmp_path):
    monkeypatch.setattr(grounder, "WIDE", 0)
    smaller = 0
    for seed in SEEDS:
        pair = generate(seed)
        monkeypatch.setattr(backward_relevance, "MOST_BOXES", [0, 3, 2000][seed % 3])
        narrow, whole, oracle = parse_pddl(*pair), parse_pddl(*pair, whole=True), Oracle(*pair)
        smaller += len(narrow.ground.actions) < len(whole.ground.actions)
        for guarantee in ("strong", "strong-cyclic"):
            plan = solve(narrow, strategy="astar", guarantee=guarantee).plan
            assert bool(plan) == oracle.solvable(guarantee), pair
            if plan:
                plan.save(tmp_path / "plan.json")
                oracle.check(json.loads((tmp_path / "plan.json").read_text())["rules"], guarantee)
                if guarantee == "strong":
                    assert plan.worst_cost == pytest.approx(oracle.worst_cost), pair
        odds = {"objective": "expected-cost"} if oracle.strong_cyclic else {}
        odds = odds or {"guarantee": "best-effort"}
        bounds = [solve(loaded, **odds).bounds for loaded in (narrow, whole)]
        assert bounds[0] == pytest.approx(bounds[1], rel=1e-3, abs=1e-3), pair
    assert smaller > len(SEEDS) // 20


def test_only_the_wanted_one_of_a_billion_instances_is_made():
    loaded = task(PRINTER, objects(32), goal="(page o5 o1 o1 o9 o0 o2)")
    assert [x.name for x in loaded.ground.actions] == ["(ink)", "(print o5 o1 o1 o9 o0 o2)"]
    with pytest.raises(UsageError, match="whole=True"):
        loaded.action_named("(print o1 o1 o1 o1 o1 o1)")


def test_a_jump_that_can_only_be_followed_by_jumps_goes_where_the_goal_is():
    loaded = task(
        """(:predicates (x ?a) (y ?a) (next ?a ?b) (flying))
        (:action east :parameters (?a ?b) :precondition (and (x ?a) (next ?a ?b) (not (flying)))
          :effect (oneof (flying) (and (not (x ?a)) (x ?b))))
        (:action fly :parameters (?a ?b ?c ?d) :precondition (and (flying) (x ?a) (y ?b))
          :effect (and (not (x ?a)) (not (y ?b)) (x ?c) (y ?d)))""",
        objects(80),
        "(x o0) (y o0) " + " ".join(f"(next o{n} o{(n + 1) % 80})" for n in range(80)),
        "(and (x o70) (y o7))",
    )
    assert len(loaded.ground.actions) == 80 + 80 * 2
    verify(loaded, solve(loaded).plan)


@pytest.mark.parametrize("words", [1, 40, 3000])
def test_a_static_fact_that_only_a_later_action_tests_is_followed(words):
    rng = random.Random(words)
    rows = [" ".join(f"o{rng.randrange(32)}" for _ in range(6)) for _ in range(words)]
    loaded = task(
        PRINTER.replace("(inked)", "(inked) (read ?w) (spells ?w ?a ?b ?c ?d ?e ?f)", 1)
        + """(:action read :parameters (?w ?a ?b ?c ?d ?e ?f) :effect (read ?w)
          :precondition (and (page ?a ?b ?c ?d ?e ?f) (spells ?w ?a ?b ?c ?d ?e ?f)))""",
        objects(32) + f"(:objects {' '.join(f'w{i}' for i in range(words))})",
        " ".join(f"(spells w{i} {row})" for i, row in enumerate(rows)),
        f"(and {' '.join(f'(read w{i})' for i in range(min(words, 40)))})",
    )
    printed = {x.name for x in loaded.ground.actions if x.name.startswith("(print")}
    assert printed == {f"(print {row})" for row in rows[:40]}
    verify(loaded, solve(loaded).plan)


def test_an_ordinary_task_keeps_actions_that_no_plan_needs():
    loaded = task(PRINTER, objects(3), goal="(page o0 o1 o1 o2 o0 o2)")
    assert len(loaded.ground.actions) == 1 + 3**6


def test_a_plan_that_takes_a_missing_action_is_not_called_invalid(monkeypatch, tmp_path):
    arguments = (PRINTER, objects(2), "", "(page o0 o0 o0 o0 o0 o1)")
    solve(task(*arguments)).plan.save(tmp_path / "plan.json")
    document = json.loads((tmp_path / "plan.json").read_text())
    document["task"]["release"] = "0.1.0"
    (tmp_path / "old.json").write_text(json.dumps(document))
    document["rules"].append({"if": [], "then": "(print o1 o1 o1 o1 o1 o1)"})
    (tmp_path / "idle.json").write_text(json.dumps(document))
    monkeypatch.setattr(grounder, "WIDE", 10)
    assert len(load_plan(tmp_path / "old.json", task(*arguments))) == 2
    with pytest.raises(UsageError, match="whole=True"):
        load_plan(tmp_path / "idle.json", task(*arguments))
    assert len(load_plan(tmp_path / "idle.json", task(*arguments, whole=True))) == 3
