"""Contingent and conformant tasks, each a whole process, beside CPOR's recorded results.

python benchmarks/sensing.py ../shared/sensing/tasks.tsv --judge ../shared/tools/sensing.py
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter

PLANNER = [sys.executable, "-m", "planner"]


def answer(*command):
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    return json.loads(printed) if printed.startswith("{") else {}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--judge", help="an independent checker of plan files")
    parser.add_argument("--only", default="", help="a pattern for the problem's path")
    parser.add_argument("--strategy", help="bfs also checks the listed depths")
    parser.add_argument("--time-limit", default="29.5")
    options = parser.parse_args()
    with options.tasks.open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    right, nodes, times = Counter(), [], []
    for row in [row for row in rows if re.search(options.only, row["problem"])]:
        files = [options.tasks.parent / row[name] for name in ("domain", "problem")]
        flags = ["--guarantee", row["guarantee"], "--time-limit", options.time_limit]
        flags += ["--strategy", options.strategy] if options.strategy else []
        with tempfile.TemporaryDirectory() as folder:
            plan, started = Path(folder, "plan.json"), perf_counter()
            found = answer(
                *PLANNER, "solve", *files, *flags, "--memory-limit=4096", "--json", "-o", plan
            )
            seconds, status, checks = perf_counter() - started, found.get("status", "refused"), []
            if status == "solved":
                checks.append(answer(*PLANNER, "verify", *files, plan, "--json").get("valid"))
                if options.judge:
                    checks.append(
                        answer(sys.executable, options.judge, "check", *files, plan).get("valid")
                    )
        if options.strategy == "bfs" and status == "solved" and row["depth"]:
            checks.append(found["depth"] == int(row["depth"]))
        expected = {"yes": "solved", "no": "unsolvable"}[row["expected"]]
        if False in checks or status in {"solved", "unsolvable"} - {expected}:
            raise SystemExit(f"wrong answer on {row['problem']}: {status}, {checks}")
        right[row["kind"]] += status == expected
        if status == "solved" and row["cpor_nodes"]:
            nodes.append(found["plan_size"] / int(row["cpor_nodes"]))
            times.append(seconds / float(row["cpor_seconds"]))
        name, size = Path(row["problem"]).parent, found.get("plan_size")
        print(f"{name!s:32} {status:10} {seconds:5.2f} s {size!s:>5} nodes {checks}", flush=True)
    print("decided:", dict(right))
    if nodes:
        ratios = f"nodes {geometric_mean(nodes):.2f}, time {geometric_mean(times):.2f}"
        print(f"over CPOR's, on {len(nodes)} tasks: {ratios}")


if __name__ == "__main__":
    main()
