import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import domains
from planner.cli import bundled, main
from tests.support.batches import results

OURS = "from domains import ErraticVacuum\nclass Mine(ErraticVacuum): pass\n"
WALK = """
from planner import Problem
class Mine(Problem):
    initial = 0
    def actions(self, state): return [STEP]
    def results(self, state, action): return [1]
    def is_goal(self, state): return state == 1
"""


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def planner(words, **files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    command = [sys.executable, "-m", "planner", *words.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.parametrize("group", bundled.NAMES)
def test_the_bundled_names_are_exported(group):
    assert set(bundled.NAMES[group].values()) <= {*domains.__all__, "Chess"}
    assert bundled.package() is domains


@pytest.mark.parametrize("own", ["domains.py", "domains/__init__.py", "domains/d.pddl"])
def test_a_users_own_domains_hides_nothing(own):
    assert "Suck" in planner("solve erratic-vacuum", **{own: ""})
    assert "error" not in planner("decide nim").lower()


def test_a_folder_of_pddl_domains_is_no_module():
    assert "Suck" in planner("solve mine.py", **{"domains/d.pddl": "", "mine.py": OURS})


def test_nor_does_it_in_a_batch():
    files = {"domains.py": OURS, "tasks.csv": "erratic-vacuum\ndomains.py:Mine\n"}
    planner("batch tasks.csv -o out", **files)
    assert [record["status"] for record in results(Path("out"))] == ["solved"] * 2


def test_a_problem_file_may_be_named_domains():
    assert "Suck" in planner("solve domains.py:Mine", **{"domains.py": OURS})
    assert "hop" in planner("solve domains.py:Mine", **{"domains.py": "STEP = 'hop'" + WALK})


def test_a_problem_file_still_imports_its_neighbour_domains():
    files = {"domains.py": "STEP = 'hop'", "mine.py": "from domains import STEP" + WALK}
    assert "hop" in planner("solve mine.py", **files)
    said = planner("solve mine.py", **{"domains.py": ""})
    assert "'STEP'" in said
    assert str(Path("domains.py").resolve()) in said


@pytest.mark.parametrize("number", ["1" + "0" * 400, "9" * 5000, "0x" + "f" * 5000], ids=len)
def test_an_absurd_argument_is_bad_input(number):
    done = CliRunner().invoke(main, ["decide", f"pig:target={number}", "--depth", "1"])
    assert (done.exit_code, "target" in done.stderr) == (2, True)
