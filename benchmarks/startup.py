"""The whole-process time of `planner solve` on easy problems, beside `python -c "import attrs"`."""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

TASK = Path(__file__).resolve().parents[2] / "shared/fond/triangle-tireworld"
SOLVE = [Path(sys.executable).with_name("planner"), "solve"]


def milliseconds(command):
    started = perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return (perf_counter() - started) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=30)
    commands = {
        'python -c "import attrs"': [sys.executable, "-c", "import attrs"],
        "planner solve erratic-vacuum": [*SOLVE, "erratic-vacuum"],
    }
    if TASK.is_dir():
        commands["triangle-tireworld p1"] = [*SOLVE, TASK / "domain.pddl", TASK / "p1.pddl"]
    # Taking turns spreads any drift of the machine over all the commands.
    rounds = [
        list(map(milliseconds, commands.values())) for _ in range(parser.parse_args().repeats)
    ]
    times = [median(column) for column in zip(*rounds, strict=True)]
    for name, time in zip(commands, times, strict=True):
        print(f"{name:32}{time:7.1f} ms   ratio {time / times[0]:.2f}")


if __name__ == "__main__":
    main()
