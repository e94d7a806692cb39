"""Our time over that of another version, on the work of each benchmark, the two side by side.

    python benchmarks/beside_release.py PATH/TO/OTHER/.venv/bin/python ../shared

Each piece of work runs in a fresh process, through the public API alone. The two versions run at
the same moment, on a core each, so that a machine that drifts slows both. A figure is CPU time: for
start-up and the FOND lists, that of the whole process. `--instructions` counts those with valgrind
instead, which shows differences that are too small for the clock of a shared machine.
"""

import argparse
import csv
import math
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE

SOLVE = ["-m", "planner", "solve"]
PRELUDE = """
import json, time
from random import Random
from pathlib import Path
from domains import *
from planner import *
SHARED = Path({shared!r})
def timed(work):
    start = time.process_time()
    work()
    print(time.process_time() - start)
def fond(name, problem, domain="domain.pddl"):
    return load_pddl(SHARED / "fond" / name / domain, SHARED / "fond" / name / problem)
def pons(name, count):
    game, lines = ConnectFour(), (SHARED / "games/connect4" / name).read_text().splitlines()
    states = [game.parse(line.split()[0]) for line in lines[:count]]
    timed(lambda: [decide(game, state, time_limit=20) for state in states])
class Field(Problem):
    initial = (0, 0)
    def actions(self, state): return ("north", "east", "south", "west")
    def is_goal(self, state): return state == (499, 499)
    def results(self, state, action):
        x, y = state
        if action == "north": return [(x, min(y + 1, 499))]
        if action == "east": return [(min(x + 1, 499), y), (min(x + 2, 499), y)]
        return [(x, max(y - 1, 0))] if action == "south" else [(max(x - 1, 0), y)]
class Heaps(Game):
    initial = ((3, 4, 5, 6), Player.MAX)
    def to_move(self, state): return state[1]
    def actions(self, s): return [(i, n) for i, size in enumerate(s[0]) for n in range(size)]
    def result(self, s, a): return (*s[0][:a[0]], a[1], *s[0][a[0] + 1:]), Player(-s[1])
    def is_terminal(self, state): return not any(state[0])
    def utility(self, state): return -state[1]
"""
VACUUM = "timed(lambda: [solve(ErraticVacuum(500), strategy={!r}) for _ in range(10)])"
WORK = {
    "bfs, 250,000 states": "timed(lambda: solve(Field(), strategy='bfs'))",
    "ucs, 250,000 states": "timed(lambda: solve(Field(), strategy='ucs'))",
    **{f"{name}, 500 squares": VACUUM.format(name) for name in ("greedy", "astar", "idastar")},
    "astar, blind": "timed(lambda: solve(Field(), max_states=60_000))",
    "a tiny solve": "timed(lambda: [solve(ErraticVacuum()) for _ in range(3000)])",
    "expected cost, in Python": """
timed(lambda: solve(Field(), objective='expected-cost', max_states=100_000))""",
    "expected cost, in PDDL": """
task = fond("triangle-tireworld", "p5.pddl")
timed(lambda: solve(task, objective="expected-cost", max_states=30_000))""",
    "best effort": """
layout = " ".join(["S" + "~" * 149, *["~~~O~~~~~~" * 15, "~" * 150] * 74, "~" * 149 + "G"])
timed(lambda: solve(SlipperyGrid(layout), guarantee="best-effort"))""",
    "hidden facts": """
folder = SHARED / "sensing/blocks/blocks7"
timed(lambda: solve(load_pddl(folder / "domain.pddl", folder / "problem.pddl")))""",
    "verify, show and save": """
problem = ErraticVacuum(2000)
plan = solve(problem).plan
timed(lambda: (verify(problem, plan), str(plan), plan.to_json()))""",
    "FF in greedy search": """
task = fond("first-responders-new", "p_20_14.pddl", "domain-fixed.pddl")
timed(lambda: solve(task, strategy="greedy", max_states=8000))""",
    "executor": """
task = fond("triangle-tireworld", "p13.pddl")
agent, facts = Executor(solve(task).plan, task), set(task.atoms(task.initial))
timed(lambda: [agent.step(facts) for _ in range(30_000)])""",
    "Connect Four, L3_R1": "pons('Test_L3_R1', 1000)",
    "Connect Four, L2_R2": "pons('Test_L2_R2', 60)",
    "a game in plain Python": "timed(lambda: [decide(Heaps()) for _ in range(20)])",
    "chess": "timed(lambda: decide(Chess(), depth=6))",
    "backgammon": """
game = Backgammon()
states = [game.result(game.initial, roll) for roll, _ in game.chances(game.initial)]
timed(lambda: [decide(game, state, depth=2) for state in states])""",
    "MCTS": "timed(lambda: decide(ConnectFour(), algorithm='mcts', simulations=100_000, seed=0))",
    "MCTS, plain Python": """
timed(lambda: decide(Heaps(), algorithm='mcts', simulations=10_000, seed=0))""",
    "MCTS, chess": "timed(lambda: decide(Chess(), algorithm='mcts', simulations=60, seed=0))",
}
LISTS = {"cyclic": [], "strong": ["--guarantee", "strong"], "unsolvable": []}


def side_by_side(pythons, words):
    """Each Python's output, exit code and CPU time. They run at once, away from any source."""
    with tempfile.TemporaryDirectory() as folder:
        running = [
            subprocess.Popen([python, "-W", "ignore", *map(str, words)], stdout=PIPE, cwd=folder)
            for python in pythons
        ]
        ended = [(each.stdout.read(), *os.wait4(each.pid, 0)[1:]) for each in running]
    return [
        (output, os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime)
        for output, status, used in ended
    ]


def measured(pythons, words, repeats, whole_process):
    """The round with the median ratio: each side's time and exit code."""
    rounds = []
    for turn in range(repeats):
        order = -1 if turn % 2 else 1
        runs = side_by_side(pythons[::order], words)[::order]
        rounds.append([(used if whole_process else float(out), code) for out, code, used in runs])
    return sorted(rounds, key=lambda sides: sides[0][0] / sides[1][0])[repeats // 2]


def instructions(python, words, whole_process):
    """Of the whole process, or else between the two readings of the clock in `timed`."""
    with tempfile.TemporaryDirectory() as folder:
        counter = ["valgrind", "--tool=callgrind", "--callgrind-out-file=counts"]
        counter += [] if whole_process else ["--dump-before=time_process_time"]
        same_hashes = os.environ | {"PYTHONHASHSEED": "0"}
        command = [*counter, python, "-W", "ignore", *words]
        subprocess.run(command, cwd=folder, env=same_hashes, capture_output=True, check=True)
        counts = Path(folder, "counts" if whole_process else "counts.2").read_text()
    return int(re.search(r"^totals: (\d+)", counts, re.MULTILINE)[1])


def compare(name, pythons, words, options, whole_process=False):
    if options.instructions:
        with ThreadPoolExecutor() as pool:
            ours, theirs = pool.map(lambda each: instructions(each, words, whole_process), pythons)
        print(f"{name:28}{ours:16,}{theirs:16,}   ratio {ours / theirs:.3f}", flush=True)
    else:
        repeats = options.repeats * (9 if whole_process else 1)
        show(name, *[seconds for seconds, _ in measured(pythons, words, repeats, whole_process)])


def show(name, ours, theirs, more=""):
    print(f"{name:28}{ours:8.3f} s{theirs:8.3f} s   ratio {ours / theirs:.2f}{more}", flush=True)


def compare_list(pythons, path, options):
    pairs = []
    for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
        words = [*SOLVE, path.parent / row["domain"], path.parent / row["problem"], *options]
        words += ["--time-limit", 30, "--memory-limit", 4096, "-o", "plan.json"]
        pairs.append(measured(pythons, words, 1 if path.stem == "cyclic" else 3, True))
    mean = math.prod(ours[0] / theirs[0] for ours, theirs in pairs) ** (1 / len(pairs))
    same = sum(ours[1] == theirs[1] and ours[1] in (0, 10) for ours, theirs in pairs)
    totals = [sum(pair[side][0] for pair in pairs) for side in (0, 1)]
    show(path.name, *totals, f"; geometric mean {mean:.2f}; {same} of {len(pairs)} verdicts kept")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the Python that has the other version")
    parser.add_argument("shared", type=Path)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--instructions", action="store_true", help="for all but the FOND lists")
    options = parser.parse_args()
    pythons, shared = [sys.executable, options.other], options.shared.resolve()
    wanted = re.compile(options.only).search
    if wanted("start-up"):
        compare("start-up", pythons, [*SOLVE, "erratic-vacuum"], options, whole_process=True)
    for name in filter(wanted, WORK):
        compare(name, pythons, ["-c", PRELUDE.format(shared=str(shared)) + WORK[name]], options)
    for name in filter(wanted, () if options.instructions else LISTS):
        compare_list(pythons, shared / f"fond/{name}.tsv", LISTS[name])


if __name__ == "__main__":
    main()
