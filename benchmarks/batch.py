"""How much sooner `planner batch --jobs 2` finishes a list than `--jobs 1`.

The list is a few copies of one search, so that no single long task sets the time.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from planner.batch.solve_job import PLANNER


def seconds(tasks, jobs):
    results = tasks.with_suffix(".jsonl")
    results.unlink(missing_ok=True)
    started = perf_counter()
    command = [*PLANNER, "batch", tasks, f"--jobs={jobs}", "--strategy=bfs", "-o", results]
    subprocess.run(command, check=True, capture_output=True)
    elapsed = perf_counter() - started
    statuses = {json.loads(line)["status"] for line in results.read_text().splitlines()}
    if statuses != {"solved"}:
        raise SystemExit(f"not every task was solved: {statuses}")
    return elapsed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problem", default="erratic-vacuum:squares=12")
    parser.add_argument("--tasks", type=int, default=16)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tasks = Path(folder, "tasks.tsv")
        tasks.write_text("problem\n" + f"{arguments.problem}\n" * arguments.tasks)
        pairs = [(seconds(tasks, 1), seconds(tasks, 2)) for _ in range(arguments.repeats)]
    one, two = map(median, zip(*pairs, strict=True))
    print(f"{arguments.tasks} x {arguments.problem}, median of {arguments.repeats} runs")
    print(f"--jobs 1: {one:.2f} s   --jobs 2: {two:.2f} s   ratio: {two / one:.2f}")


if __name__ == "__main__":
    main()
