"""No command writes over a file that it reads, or over one that nobody named."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

DOMAIN = "(define (domain d) (:predicates (g)) (:action a :effect (g)))"
PROBLEM = "(define (problem p) (:domain d) (:init) (:goal (g)))"
MINE = """
from pathlib import Path
from importlib import import_module
from planner import Problem
from domains import Nim
import near
import_module("found")
GOAL = int(Path("goal.txt").read_text())
Path("empty.txt").read_text()

def never():
    import unused

class Mine(Problem):
    initial = 0
    def __init__(self, path=None): pass
    def actions(self, state): return [Path("step.txt").read_text()] if state < 2 else []
    def results(self, state, action): return [state + 1]
    def is_goal(self, state): return state == GOAL
"""
FILES = {
    "set/domain.pddl": DOMAIN,
    "set/p1.pddl": PROBLEM,
    "set/spare/domain.pddl": DOMAIN,
    "list.csv": "domain,problem\nset/domain.pddl,set/p1.pddl\n,mine.py:Mine\n",
    "mine.py": MINE,
    **dict.fromkeys(["near.py", "found.py", "unused.py", "empty.txt"], ""),
    **dict.fromkeys(["goal.txt", "argument.txt"], "2"),
    "step.txt": "up",
    "games.pgn": "1. e4 e5 1-0",
    "network.pt": "an earlier network",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    os.symlink("set/p1.pddl", "soft.txt")
    os.link("set/p1.pddl", "hard.txt")
    os.symlink("new.html", "ahead.html")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        *(
            (line, "would overwrite the input")
            for line in [
                "solve set/domain.pddl set/p1.pddl -o soft.txt",
                "solve set/domain.pddl set/p1.pddl --trace hard.txt",
                *(f"solve mine.py -o {name}.py" for name in ("set/../near", "found", "unused")),
                "solve mine.py -o goal.txt",
                "solve mine.py -o step.txt",
                "solve mine.py:Mine:argument.txt -o argument.txt",
                "decide mine.py:Nim --depth 1 -o goal.txt",
                "decide nim --network goal.txt -o goal.txt",
                "batch set --csv set/spare/domain.pddl",
                "batch list.csv --csv hard.txt",
                "batch list.csv --csv goal.txt",
                "batch list.csv -o near.py",
                "train games.pgn -o ./games.pgn",
            ]
        ),
        ("solve vacuum -o new.html --trace ahead.html", "named twice"),
        ("batch list.csv --csv list.results.jsonl", "named twice"),
        ("batch list.csv --csv out --plans out", "named twice"),
        ("train games.pgn", "network.pt is there already"),
    ],
)
def test_the_files_stay_as_they_were(line, message):
    command = [sys.executable, "-m", "planner", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert {name: Path(name).read_text() for name in FILES} == FILES


def test_results_are_not_appended_to_an_empty_data_file():
    Path("one.csv").write_text("mine.py:Mine\n")
    command = [sys.executable, "-m", "planner", "batch", "one.csv", "-o", "empty.txt"]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 2
    assert Path("empty.txt").read_text() == ""
