"""The promises of past releases. They wrote all that is in files/ and manual/: 0.1.0 what is at
the top, and each later one the folder that has its number.

Never edit those to make a test pass: users have files and programs just like them.
"""

import json
import math
import re
import shutil
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from types import ModuleType

import pytest
from click.testing import CliRunner

import planner
from planner.cli import main
from tests.release.released_problems import FILES, PLANS
from tests.support.manual import run_blocks

ROOT = Path(__file__).resolve().parents[2]
RELEASES = [".", "0.2.0"]
MANUAL = Path(__file__).with_name("manual")
PROGRAMS = sorted(MANUAL.rglob("*.md"))


@pytest.mark.parametrize("folder", RELEASES)
def test_released_flags_and_their_choices_stay(folder):
    for command, released in json.loads((FILES / folder / "flags.json").read_text()).items():
        today = {
            spelling: getattr(option.type, "choices", None)
            for option in main.get_command(None, command).params
            for spelling in option.opts + option.secondary_opts
        }
        for flag, choices in released.items():
            assert flag in today
            assert today[flag] is None or set(choices) <= set(map(str, today[flag]))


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
    run_blocks(path, module)


def stored_actions(document):
    entries = document.get("states") or document.get("rules") or document["nodes"]
    names = document.get("model", {}).get("actions", {})  # a model's own, for the file's atoms
    return {names.get(entry.get("then"), entry.get("then")) for entry in entries} - {None}


def acting_states(problem, plan):
    """The states that the plan reaches, and in which it has an action."""
    reached, acting = [problem.initial], []
    for state in reached:
        with suppress(planner.GoalReached, planner.GaveUp):
            outcomes = problem.results(state, plan.action(state))
            reached += [outcome for outcome in outcomes if outcome not in reached]
            acting.append(state)
    assert len(acting) > 1
    return acting


@pytest.mark.parametrize("name", PLANS)
def test_a_released_plan_file_opens_whole(name):
    path, problem = FILES / f"{name}.json", PLANS[name][0]()
    document = json.loads(path.read_text())
    alone, bound = planner.load_plan(path), planner.load_plan(path, problem)
    assert len(str(alone).splitlines()) > 1
    for plan in alone, bound:
        report = planner.verify(problem, plan)
        assert report.guarantee == plan.guarantee == document["guarantee"]
        assert report.worst_cost == plan.worst_cost == (document["worst_cost"] or math.inf)
        assert report.depth == plan.depth == (document["depth"] or math.inf)
        assert plan.objective == document.get("objective")
        assert stored_actions(json.loads(plan.to_json())) == stored_actions(document)


@pytest.mark.parametrize("name", ["vacuum", "robot-rules"])
def test_a_released_python_export_acts_as_todays_does(name):
    problem = PLANS[name][0]()
    plan = planner.load_plan(FILES / f"{name}.json", problem)
    old, new = {}, {}
    exec((FILES / f"{name}.py.txt").read_text(), old)
    exec(plan.to_python(), new)
    for state in acting_states(problem, plan):
        seen = problem.atoms(state) if isinstance(problem, planner.Task) else state
        assert old["action"](seen) == new["action"](seen) == plan.action(state)


@pytest.mark.parametrize("name", ["ford", "courier-rules"])
def test_a_released_plan_acts_without_its_task_as_its_export_does(name):
    task, path = PLANS[f"0.2.0/{name}"][0](), FILES / f"0.2.0/{name}.json"
    alone, export = planner.load_plan(path), {}
    exec(path.with_suffix(".py.txt").read_text(), export)
    bound = planner.load_plan(path, task)
    for state in acting_states(task, bound):
        seen = task.atoms(state) if name == "ford" else task.values(state)
        assert export["action"](seen) == alone.action(seen) == bound.action(state)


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


@pytest.mark.parametrize("folder", RELEASES)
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
