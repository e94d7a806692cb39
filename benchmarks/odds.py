"""The criteria of odds on a list of tasks with known values, each as one process under limits.

    python benchmarks/odds.py ../shared/odds/tasks.tsv --judge ../shared/tools/odds.py

A task is solved for expected cost unless its chance is known to be below 1. Where that is not known
either, and no sure plan comes of it, it is solved again for best effort.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

ROUNDING = 2e-8  # of the known values from a linear program
PEER_ROUNDING = 2e-3  # and of those from a peer


def solve(files, option, seconds, plan):
    limits = ["--time-limit", str(seconds), "--memory-limit", "4096"]
    if any("(reward)" in Path(file).read_text("latin-1").lower() for file in files):
        option = [*option, "--unit-cost"]  # the known values and the judge count steps
    command = [sys.executable, "-m", "planner", "solve", *files, *option, *limits]
    started = time.perf_counter()
    done = subprocess.run([*command, "--json", "-o", plan], capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout), time.perf_counter() - started


def judged(judge, row, folder, plan, key):
    """The plan's figure, and whether it is exact."""
    command = [
        sys.executable,
        judge,
        "judge",
        folder / row["domain"],
        folder / row["problem"],
        plan,
    ]
    verdict = json.loads(subprocess.run(command, capture_output=True, text=True).stdout)
    return verdict.get(key), verdict.get("method") == "exact"


def faults_of(result, known, slack, figure):
    lower, upper = (float("inf") if end is None else end for end in result["bounds"])
    if known is not None and not lower * (1 - slack) <= known <= upper * (1 + slack):
        yield f"THE BOUNDS MISS {known}"
    if figure is not None:
        value, exact = figure
        if value is None and exact is not False:
            yield "THE PLAN IS NOT SURE"
        elif exact and not lower * (1 - 1e-8) <= value <= upper * (1 + 1e-8):
            yield f"THE PLAN IS WORTH {value}"


def run(row, folder, options, plan):
    files = list(dict.fromkeys(str(folder / row[name]) for name in ("domain", "problem")))
    chance = float(row.get("probability") or "nan")
    result = {"status": "limit"}
    if not chance < 1:
        result, seconds = solve(files, ["--objective", "expected-cost"], options.time_limit, plan)
        key, known = "expected_cost", row.get("expected_cost") or row.get("optimum")
    if result["status"] != "solved" and "optimum" not in row and chance != 1:
        result, seconds = solve(files, ["--guarantee", "best-effort"], options.time_limit, plan)
        key, known = "probability", row["probability"]
    solved = result["status"] == "solved"
    figure = judged(options.judge, row, folder, plan, key) if solved and options.judge else None
    slack = PEER_ROUNDING if row.get("source") == "peer" else 2e-7 if "optimum" in row else ROUNDING
    faults = list(faults_of(result, float(known) if known else None, slack, figure))
    verdict = "optimal" if result["optimal"] else result["status"]
    bounds = " to ".join("inf" if end is None else f"{end:.7g}" for end in result["bounds"])
    print(
        f"{row['problem'][:46]:47}{verdict:8}{seconds:6.2f} s {result['stats']['generated']:>10,}"
        f" {key:14}{bounds}",
        f"(judged {figure[0]}{'' if figure[1] else ', sampled'})" if figure else "",
        *faults,
        flush=True,
    )
    return [verdict, *["faults"] * len(faults), *["late"] * (seconds > options.process_limit)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--judge", help="a script that values a plan file")
    parser.add_argument("--time-limit", type=float, default=9.5, help="for the planner")
    parser.add_argument("--process-limit", type=float, default=10, help="a longer run is late")
    parser.add_argument("--only", default="", metavar="REGEX")
    options = parser.parse_args()
    tally = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for row in csv.DictReader(options.tasks.read_text().splitlines(), delimiter="\t"):
            if re.search(options.only, row["problem"]):
                tally.update(run(row, options.tasks.parent, options, f"{scratch}/plan.json"))
    print(dict(tally))
    return bool(tally["faults"])


if __name__ == "__main__":
    sys.exit(main())
