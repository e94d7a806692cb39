"""Task lists for the tests of `planner batch`."""

import json

PROBLEMS = """
import os, signal, time
from pathlib import Path
from planner import Problem
from neighbour import GOAL

class Count(Problem):
    initial = 0
    def actions(self, state): return ["up"] if state < 2 else []
    def results(self, state, action): return [state + 1]
    def is_goal(self, state): return state == GOAL

def chatty():
    print('{"status": "unsolvable"} and no newline', end="")
    return Count()

def crash():
    os.kill(os.getpid(), 9)

def hog():
    held = b"x" * 300 * 2**20
    time.sleep(60)

def stubborn():
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    time.sleep(60)

def hang_once(marker):
    if not Path(marker).exists():
        Path(marker).write_text(f"{os.getpid()} {os.getppid()}\\n")
        time.sleep(60)
    return Count()
"""


def write_list(folder, *rows, header="problem"):
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(PROBLEMS)
    (folder / "neighbour.py").write_text("GOAL = 2\n")
    (folder / "tasks.tsv").write_text("\n".join([header, *rows]) + "\n")
    return str(folder / "tasks.tsv")


def results(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
