import enum
import json
import os
import runpy
import subprocess
import sys
from math import nan

import attrs
import pytest

from domains import ErraticVacuum, SlipperyVacuum
from planner import (
    GoalReached,
    InvalidPlan,
    ModelError,
    PlannerError,
    WrongTask,
    load_pddl,
    load_plan,
    parse_pddl,
    solve,
    verify,
)
from tests.support.plans import (
    AWKWARD,
    TYRES_DOMAIN,
    TYRES_PROBLEM,
    Table,
    awkward_problem,
    first_choices,
)

Move = enum.Enum("Move", "UP DOWN")
RULES = [
    {"if": ["(flat)", "(at b)"], "then": "(change b)"},
    {"if": ["(never true)"], "then": "(no such action)"},
    {"if": ["( FLAT )", "(not (at e))", "(NOT(at nowhere))"], "then": "(Change  C)"},
    {"if": ["(at a)", "(road a b)"], "then": "(move a b)"},
    {"if": ["(at b)"], "then": "(move b c)", "schema": 0},
    {"if": [], "then": "(move c d)"},
]


@attrs.frozen
class Room:
    lit: frozenset


class Opaque:
    pass


@pytest.fixture
def path(tmp_path):
    return tmp_path / "plan.json"


@pytest.fixture
def task():
    return parse_pddl(TYRES_DOMAIN, TYRES_PROBLEM)


def test_rich_values_come_back_with_the_problem_and_as_keys_without(path):
    dark, lit = Room(frozenset()), Room(frozenset("abc"))
    problem = Table({dark: {Move.UP: [lit, (1, None)]}, lit: {("go", 2): [0]}})
    plan = first_choices(problem)
    plan.save(path)
    assert load_plan(path, problem) == plan
    alone = load_plan(path)
    assert (alone.action(dark), alone.action(lit)) == ("Move.UP", ("go", 2))
    assert (str(alone), alone.to_dot(), alone.to_json()) == (
        str(plan),
        plan.to_dot(),
        plan.to_json(),
    )
    assert verify(problem, alone).worst_cost == alone.worst_cost == 2
    with pytest.raises(GoalReached):
        alone.action((1, None))


def test_other_types_are_saved_through_encode(path):
    first, second = Opaque(), Opaque()
    problem = Table({first: {"a": [second]}})
    with pytest.raises(ModelError, match=r"Table\.encode"):
        first_choices(problem).save(path)
    problem.encode = lambda value: "same"
    with pytest.raises(ModelError, match="two different states"):
        first_choices(problem).save(path)
    problem.encode = [first, second].index
    first_choices(problem).save(path)
    assert load_plan(path, problem).action(first) == "a"


def test_the_stand_alone_module_needs_nothing_and_keeps_names_as_data(tmp_path):
    first_choices(awkward_problem()).save(tmp_path / "shipped.py")
    script = f"from shipped import *; print(ascii([action(s) for s in {[*AWKWARD, 'end']!a}]))"
    run = subprocess.run([sys.executable, "-ES", "-c", script], cwd=tmp_path, capture_output=True)
    assert run.stdout.decode().strip() == ascii([*AWKWARD, None])
    shipped = {}
    exec(first_choices(Table({Room(frozenset("ab")): {Move.UP: [0]}})).to_python(), shipped)
    assert shipped["action"](Room(frozenset("ba"))) == "Move.UP"
    with pytest.raises(LookupError):
        shipped["action"](Room(frozenset()))


def test_a_plan_for_another_task_is_refused(path, task):
    solve(ErraticVacuum()).plan.save(path)
    for other in (ErraticVacuum(3), ErraticVacuum(initial=2), SlipperyVacuum(), task):
        with pytest.raises(WrongTask, match="different task"):
            load_plan(path, other)
    solve(task).plan.save(path)
    assert verify(task, load_plan(path, parse_pddl(TYRES_DOMAIN.upper(), TYRES_PROBLEM)))
    for other in (
        parse_pddl(TYRES_DOMAIN, TYRES_PROBLEM.replace("(spare c)", "")),
        ErraticVacuum(),
    ):
        with pytest.raises(WrongTask, match="different task"):
            load_plan(path, other)
        with pytest.raises(InvalidPlan):
            verify(other, load_plan(path))


def test_a_plan_outlives_the_fingerprints_of_its_release(path, task):
    document = json.loads(solve(task).plan.to_json())
    document["task"] |= {"fingerprint": "other", "release": "0.0.1"}
    path.write_text(json.dumps(document))
    assert load_plan(path, task).worst_cost == 5
    with pytest.raises(WrongTask):
        load_plan(path, parse_pddl(TYRES_DOMAIN, TYRES_PROBLEM.replace("(spare c)", "")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_with_only_a_guarantee_and_rules(path, task, encoding):
    document = {"guarantee": "strong", "rules": RULES, "goal": "theirs", "task": 7}
    path.write_text(json.dumps(document), encoding)
    plan = load_plan(path, task)
    assert verify(task, plan).worst_cost == plan.worst_cost == 5
    assert load_plan(path).action({"(AT c)", "(flat)"}) == "(change c)"
    plan.save(path)
    assert verify(task, load_plan(path)).worst_cost == 5


@pytest.mark.parametrize("value", ["theirs", 7.5, [3], [["x"]], {"checked": 1}, None])
def test_keys_that_another_tool_uses_otherwise_are_ignored_and_kept(path, task, value):
    keys = "goal axioms certificate task explicit world proof model objective states nodes note"
    document = {"guarantee": "strong", "rules": RULES} | dict.fromkeys(keys.split(), value)
    path.write_text(json.dumps(document))
    assert verify(task, load_plan(path, task)).worst_cost == 5
    alone = load_plan(path)
    assert (alone.problem, alone.action({"(at c)", "(flat)"})) == (None, "(change c)")
    assert json.loads(alone.to_json()).items() >= document.items()


def test_saving_does_not_import_the_library_that_checks_files(path):
    script = (
        "import sys, domains, planner; problem = domains.ErraticVacuum(); "
        "plan = planner.solve(problem).plan; plan.save(sys.argv[1]); planner.Executor(plan); "
        "print('msgspec' in sys.modules); planner.load_plan(sys.argv[1]); "
        "print('msgspec' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert run.stdout.split() == ["False", "True"]


@pytest.mark.parametrize("action", ["(move c d)", "(fly a d)"])
def test_an_action_that_does_not_apply_makes_the_plan_invalid(path, task, action):
    path.write_text(json.dumps({"guarantee": "strong", "rules": [{"if": [], "then": action}]}))
    with pytest.raises(InvalidPlan, match="not applicable"):
        verify(task, load_plan(path, task))


def test_edited_rules_outrank_everything_else_in_the_file(path, task):
    document = json.loads(solve(task, strategy="bfs").plan.to_json())
    document["rules"] = [rule for rule in document["rules"] if rule["then"] != "(change c)"]
    path.write_text(json.dumps(document))
    with pytest.raises(InvalidPlan):
        verify(task, load_plan(path, task))


def test_schemas_that_share_a_name(path):
    task = parse_pddl(
        """(define (domain d) (:predicates (p) (q))
             (:action go :precondition (p) :effect (q)) (:action go :effect (p)))
           (define (problem x) (:domain d) (:init) (:goal (q)))"""
    )
    rules = json.loads(solve(task, strategy="bfs").plan.to_json())["rules"]
    assert [rule["schema"] for rule in rules] == [0, 1]
    path.write_text(json.dumps({"guarantee": "strong", "rules": [{"if": [], "then": "(go)"}]}))
    assert verify(task, load_plan(path, task)).depth == 2


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"", "plan.json:1:1"),
        (b'{\n"rules": [,]}', "plan.json:2:11"),
        (b'{"a": "\xe9"}', "UTF-8"),
        (b"[" * 100_000, "not a JSON plan"),
        (b"[]", "one JSON object"),
        ({"version": 4}, "version 4.*upgrade"),
        ({"version": "1"}, "version"),
        ({"format": "other"}, "format"),
        ({"guarantee": ["weak"]}, "guarantee"),
        ({"rules": {}}, r"Expected `array`, got `object` - at `\$.rules`"),
        ({"rules": [3]}, r"Expected `object`, got `int` - at `\$.rules\[0\]`"),
        ({"rules": [{"if": "(p)", "then": "(a)"}]}, r"array.*rules\[0\].if"),
        ({"rules": [{"if": [["p"]], "then": "(a)"}]}, r"str.*rules\[0\].if\[0\]"),
        ({"rules": [{"if": ["(or (p) (q))"], "then": "(a)"}]}, r"not a literal.*rules\[0\].if"),
        ({"rules": [{"if": []}]}, r"missing required field `then`.*rules\[0\]"),
        ({"rules": [{"if": [], "then": "go"}]}, r"a name like.*rules\[0\].then"),
        ({"rules": [{"if": [], "then": "(a)", "schema": "0"}]}, "schema"),
        ({"nodes": [{"then": "(a)", "next": [{"seen": ["p"], "to": -1}]}]}, r"a literal.*seen"),
        ({"nodes": [{"then": "(a)", "next": [{"to": -1}]}]}, r"needs .seen.*nodes\[0\]"),
        ({"states": []}, r"length >= 1.*\$.states"),
        ({"states": [{"state": "1", "then": "2", "outcomes": [{"to": 1}]}]}, "leads to 1"),
        ({"states": [{"state": "1", "then": "2", "outcomes": [{"to": 0, "cost": -1}]}]}, "cost"),
        ({"states": [{"state": "1", "then": "2", "outcomes": [{"to": 0, "cost": nan}]}]}, "cost"),
        ({"states": [{"state": "1", "then": "2", "outcomes": [{"to": False}]}]}, "got `bool`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_the_cause(path, content, fault):
    if isinstance(content, dict):
        empty = {} if content.keys() & {"states", "nodes"} else {"rules": []}
        content = json.dumps({"guarantee": "strong"} | empty | content).encode()
    path.write_bytes(content)
    with pytest.raises(PlannerError, match=fault):
        load_plan(path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path.write_text("precious")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(PlannerError, match="No space"):
        solve(ErraticVacuum()).plan.save(path)
    assert (path.read_text(), os.listdir(path.parent)) == ("precious", ["plan.json"])


def test_saving_keeps_links_and_permissions(path):
    path.touch(0o600)
    link = path.with_name("link.json")
    link.symlink_to(path)
    solve(ErraticVacuum()).plan.save(link)
    assert link.is_symlink()
    assert (path.stat().st_mode & 0o777, len(load_plan(path))) == (0o600, 3)


@pytest.mark.shared
@pytest.mark.filterwarnings("ignore::planner.PddlWarning")
@pytest.mark.parametrize("strategy", ["greedy", None])
def test_the_referee_accepts_what_is_saved(shared, path, strategy):
    referee, checked = runpy.run_path(str(shared / "tools/referee.py")), 0
    for row in (shared / "pddl-cases/expected.tsv").read_text().splitlines()[1:]:
        name, _, solvable, *_ = row.split("\t")
        if solvable == "yes":
            files = [
                shared / "pddl-cases" / name / f"{part}.pddl" for part in ("domain", "problem")
            ]
            task = load_pddl(*files)
            solve(task, strategy=strategy).plan.save(path)
            assert referee["check"](referee["Task"](*files), json.loads(path.read_text()))["valid"]
            assert verify(task, load_plan(path))
            checked += 1
    assert checked > 10
