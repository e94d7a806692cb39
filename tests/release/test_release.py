"""The promises of past releases. They wrote all that is in files/ and manual/: 0.1.0 what is at
the top, and each later one the folder that has its number.

Never edit those to make a test pass: users have files and programs just like them.
"""

import importlib.util
import json
import math
import re
import shutil
import sys
from importlib.resources import files
from pathlib import Path
from types import ModuleType

import pytest
from click.testing import CliRunner

import planner
from planner.cli import main
from tests.release import interface
from tests.release.released_problems import FILES, PLANS
from tests.support.manual import run_blocks

ROOT = Path(__file__).resolve().parents[2]
RELEASED = [json.loads(line) for line in (FILES / "interface.jsonl").read_text().splitlines()]
MANUAL = Path(__file__).with_name("manual")
PROGRAMS = sorted(MANUAL.rglob("*.md"))


def assert_still_callable(old, new, name):
    """Old parameters keep their places and defaults, and new ones are optional."""
    if old is None or new is None:
        return
    fixed = [each for each in old if not each[1].startswith("VAR")]
    by_name = {each[0]: each for each in new}
    for place, (parameter, kind, default) in enumerate(fixed):
        assert parameter in by_name, f"{name} lost {parameter}"
        if kind != "KEYWORD_ONLY":
            assert new[place][:2] == [parameter, kind], f"{name} moved {parameter}"
        assert default in (None, by_name[parameter][2]), f"{name} changed {parameter}'s default"
    added = [each for each in new if each[0] not in [known[0] for known in old]]
    assert [each for each in added if each[2] is None and not each[1].startswith("VAR")] == []


@pytest.mark.parametrize(
    ("module", "name", "old"),
    [pytest.param(*row, id=f"{row[0]}.{row[1]}") for row in RELEASED if row[0] != "flags"],
)
def test_a_released_name_keeps_its_shape(module, name, old):
    if needed := interface.NEEDS.get(module, "chess" * name.startswith("Chess")):
        pytest.importorskip(needed)
    new = interface.describe(getattr(importlib.import_module(module), name))
    assert_still_callable(old["call"], new["call"], name)
    assert set(old.get("bases", ())) <= set(new.get("bases", ()))
    for member, shape in old.get("members", {}).items():
        assert member in new["members"]
        assert_still_callable(shape, new["members"][member], f"{name}.{member}")


def test_released_objects_keep_their_attributes():
    task = PLANS["robot-rules"][0]()
    plan = planner.solve(task).plan
    for owner, names in [
        (planner.Limits(), "started deadline max_states expanded generated keep_graph"),
        (planner.Executor(plan), "plan replans"),
        (planner.FrontierSearch(id), "priority"),
        (planner.verify(task, plan), "guarantee method states worst_cost depth valid"),
        (PLANS["sensing"][0](), "problem initial"),
        (task, "ground initial"),
        (task.ground, "facts basic_count named_count static initial goal actions strata"),
        (task.ground.actions[0], "name schema index precondition outcomes"),
        (task.ground.actions[0].outcomes[0], "adds deletes cost conditional"),
        (plan.rules[0], "condition action targets"),
    ]:
        assert [name for name in names.split() if not hasattr(owner, name)] == []
    _, _, (branch, *_) = planner.solve(PLANS["vacuum"][0]()).plan.steps[0]
    assert tuple(branch) == (branch.outcome, branch.cost, branch.target)


def test_released_flags_and_their_choices_stay():
    now = interface.flags()
    for _, command, options in [row for row in RELEASED if row[0] == "flags"]:
        for flag, choices in options.items():
            assert flag in now[command]
            assert not now[command][flag] or set(choices) <= set(now[command][flag])


def test_a_compiled_game_can_still_cimport_its_base_class():
    def lines(path):
        return [line for line in path.read_text().splitlines() if line.strip()]

    released, today = lines(FILES / "cursor.pxd.txt"), lines(files("planner.model") / "cursor.pxd")
    assert [line for line in today if line in released] == released


@pytest.mark.parametrize("path", PROGRAMS, ids=[str(path.relative_to(MANUAL)) for path in PROGRAMS])
def test_a_program_of_the_released_manual_runs(path, tmp_path, monkeypatch):
    shutil.copytree(FILES / "robot", tmp_path / "examples/robot")
    shutil.copytree(FILES / "0.2.0/printer", tmp_path / "examples/printer")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [path.name])
    module = ModuleType("__main__")
    module.__file__ = str(tmp_path / "examples/example.py")
    monkeypatch.setitem(sys.modules, "__main__", module)
    assert run_blocks(path, module) or "needs" in path.read_text()


@pytest.mark.parametrize("name", PLANS)
def test_a_released_plan_file_opens_whole(name):
    path, problem = FILES / f"{name}.json", PLANS[name][0]()
    document = json.loads(path.read_text())
    alone, bound = planner.load_plan(path), planner.load_plan(path, problem)
    assert json.loads(alone.to_json()) == document
    assert str(alone)
    for plan in alone, bound:
        report = planner.verify(problem, plan)
        assert report.guarantee == plan.guarantee == document["guarantee"]
        assert report.worst_cost == plan.worst_cost == (document["worst_cost"] or math.inf)


@pytest.mark.parametrize("name", ["vacuum", "robot-rules"])
def test_a_released_python_export_acts_as_todays_does(name):
    problem = PLANS[name][0]()
    plan = planner.load_plan(FILES / f"{name}.json", problem)
    old, new = {}, {}
    exec((FILES / f"{name}.py.txt").read_text(), old)
    exec(plan.to_python(), new)
    for step in plan.policy.steps:
        seen = problem.atoms(step.state) if isinstance(problem, planner.Task) else step.state
        assert old["action"](seen) == new["action"](seen) == step.action


@pytest.mark.parametrize("name", ["ford", "courier-rules"])
def test_a_released_plan_acts_without_its_task_as_its_export_does(name):
    task, path = PLANS[f"0.2.0/{name}"][0](), FILES / f"0.2.0/{name}.json"
    alone, export = planner.load_plan(path), {}
    exec(path.with_suffix(".py.txt").read_text(), export)
    steps = [step for step in planner.load_plan(path, task).policy.steps if step.branches]
    assert len(steps) > 1
    for step in steps:
        seen = task.atoms(step.state) if name == "ford" else task.values(step.state)
        assert export["action"](seen) == alone.action(seen) == step.action


@pytest.mark.parametrize(
    ("name", "percepts"),
    [("printer", [{"(light-on)"}, (), {"(jammed)"}, (), ()]), ("percepts", [(0, "Clean")] * 2)],
)
def test_a_released_controller_acts_as_its_export_does(name, percepts):
    path, export = FILES / f"0.2.0/{name}.json", {}
    exec(path.with_suffix(".py.txt").read_text(), export)
    agent = planner.Executor(path)
    assert agent.start() == export["start"]() is not None
    assert [*map(agent.observe, percepts)] == [*map(export["observe"], percepts)]


def test_a_released_checkpoint_predicts_as_it_did():
    pytest.importorskip("torch")
    from domains import Chess
    from planner.learn import load_predictor

    game, expected = Chess(), json.loads((FILES / "network.json").read_text())
    network = load_predictor(FILES / "network.pt")
    probabilities, value = network.predict(game.initial, game.actions(game.initial))
    assert list(probabilities) == pytest.approx(expected["probabilities"], abs=1e-4)
    assert value == pytest.approx(expected["value"], abs=1e-4)


@pytest.mark.parametrize("folder", [".", "0.2.0"])
def test_released_batch_results_stay_and_their_tasks_run_again(folder, tmp_path, monkeypatch):
    shutil.copytree(FILES / folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    before = Path("results.jsonl").read_text()
    assert CliRunner().invoke(main, ["batch", "tasks.csv", "-o", "results.jsonl"]).exit_code == 0
    after = Path("results.jsonl").read_text()
    assert after.startswith(before)
    old, new = before.splitlines(), after.removeprefix(before).splitlines()
    for old_record, new_record in zip(map(json.loads, old), map(json.loads, new), strict=True):
        assert old_record.keys() <= new_record.keys()
        assert old_record["status"] == new_record["status"]


def test_the_changelog_and_the_package_have_one_version():
    newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert newest == planner.__version__
    assert f'version = "{newest}"' in (ROOT / "pyproject.toml").read_text()
