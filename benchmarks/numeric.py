"""Tasks with numbers or requirements, each as one process under limits, beside a peer.

    python benchmarks/numeric.py ../shared/numbers/tasks.tsv --judge ../shared/tools/runs.py
    python benchmarks/numeric.py ../shared/temporal/tasks.tsv --judge ../shared/tools/runs.py

The peer's times are those in the list, unless `--enhsp` names ENHSP's jar. It then gets each domain
without the chance of failure, and a second configuration if the first finds no plan.
"""

import argparse
import csv
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from statistics import geometric_mean

from odds import solve

CONFIGURATIONS = (["-planner", "sat-hmrphj"], ["-h", "hadd", "-s", "gbfs"])


def without_failure(text):
    """The domain with the effects of each `(probabilistic p (and ...))` in its place."""
    while found := re.search(r"\(probabilistic\s+[\d.]+\s*\(and", text):
        depths = accumulate({"(": 1, ")": -1}.get(letter, 0) for letter in text[found.end() :])
        end = found.end() + next(place for place, depth in enumerate(depths) if depth < 0)
        text = text[: found.start()] + text[found.end() : end] + text[end:].split(")", 2)[2]
    return text


def enhsp_seconds(jar, files, seconds, scratch):
    """The time of the first configuration that finds a plan, or None."""
    domain = Path(scratch, "domain.pddl")
    domain.write_text(without_failure(Path(files[0]).read_text()))
    for configuration in CONFIGURATIONS:
        command = ["java", "-Xmx4g", "-jar", jar, "-o", domain, "-f", files[1], *configuration]
        started = time.perf_counter()
        with suppress(subprocess.TimeoutExpired):
            done = subprocess.run(command, capture_output=True, text=True, timeout=seconds)
            if "Syntax Error" in done.stdout + done.stderr:
                raise SystemExit(f"ENHSP cannot read {files[0]}")
            if "Problem Solved" in done.stdout:
                return time.perf_counter() - started
    return None


def run(row, options, scratch):
    """Our time and the peer's. Each is None without a plan."""
    files = [str(options.tasks.parent / row[name]) for name in ("domain", "problem")]
    plan = f"{scratch}/plan.py" if options.judge else f"{scratch}/plan.json"
    result, seconds = solve(files, [], options.time_limit, plan)
    solved = result["status"] == "solved" and seconds <= options.time_limit
    if solved and options.judge:
        verdict = subprocess.run(
            [sys.executable, options.judge, "check", *files, plan], capture_output=True, text=True
        )
        if verdict.returncode:
            raise SystemExit(
                f"the judge rejects {row['problem']}: {verdict.stdout}{verdict.stderr}"
            )
    theirs = float(row["peer_seconds"]) if row["peer_seconds"] else None
    if options.enhsp:
        theirs = enhsp_seconds(options.enhsp, files, options.time_limit, scratch)
    peer = f"{theirs:6.2f} s" if theirs else "no plan"
    print(f"{row['problem']:34}{result['status']:11}{seconds:6.2f} s   peer {peer}", flush=True)
    return seconds if solved else None, theirs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--judge", help="a script that drives an exported plan through runs")
    parser.add_argument("--enhsp", metavar="JAR")
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--only", default="", metavar="REGEX")
    options = parser.parse_args()
    rows = csv.DictReader(options.tasks.read_text().splitlines(), delimiter="\t")
    with tempfile.TemporaryDirectory() as scratch:
        times = [run(x, options, scratch) for x in rows if re.search(options.only, x["problem"])]
    ours, theirs = [sum(pair[side] is not None for pair in times) for side in (0, 1)]
    print(f"of {len(times)} tasks, solved {ours}; the peer {theirs}")
    ratios = [one / other for one, other in times if one and other]
    if ratios:
        print(f"time over the peer's on {len(ratios)}: geometric mean {geometric_mean(ratios):.2f}")
    return len(ratios) < theirs


if __name__ == "__main__":
    sys.exit(main())
