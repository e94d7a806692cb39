"""What plans cost on average, by an independent judge, over a reference cost in the task list.

    python benchmarks/plan_cost.py ../shared/cheap/tasks.tsv optimum --judge ../shared/tools/odds.py

Each run is a whole process with 4 GB.
"""

import argparse
import csv
import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from odds import judged, solve


def ratio_of(row, options, plan):
    """None without a plan or a reference."""
    folder = options.tasks.parent
    files = [str(folder / row[name]) for name in ("domain", "problem")]
    objective = ["--objective", options.objective] if options.objective else []
    result, seconds = solve(files, objective, options.time_limit, plan)
    line, ratio = f"{row['problem']:32}{result['status']:11}{seconds:6.2f} s", None
    if result["status"] == "solved":
        cost, exact = judged(options.judge, row, folder, plan, "expected_cost")
        if cost is None:
            raise SystemExit(f"the judge finds no sure plan for {row['problem']}")
        line += f"{result['plan_size']:7,} steps{cost:14.6g}{'' if exact else ' (sampled)'}"
        if row[options.reference]:
            ratio = cost / float(row[options.reference])
            line += f"{ratio:8.3f}"
    print(line, flush=True)
    return ratio


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("reference", help="the column of the list that holds the cost to match")
    parser.add_argument("--judge", required=True, help="a script that values a plan file")
    parser.add_argument("--objective")
    parser.add_argument("--time-limit", type=float, default=30)
    parser.add_argument("--only", default="", metavar="REGEX")
    options = parser.parse_args()
    rows = csv.DictReader(options.tasks.read_text().splitlines(), delimiter="\t")
    rows = [row for row in rows if re.search(options.only, row["problem"])]
    with tempfile.TemporaryDirectory() as scratch:
        found = [ratio_of(row, options, f"{scratch}/plan.json") for row in rows]
    ratios = [ratio for ratio in found if ratio is not None]
    wanted = sum(bool(row[options.reference]) for row in rows)
    print(f"plans for {len(ratios)} of the {wanted} tasks with a reference")
    print(f"geometric mean {geometric_mean(ratios):.3f}, worst {max(ratios):.3f}")
    return len(ratios) < wanted


if __name__ == "__main__":
    sys.exit(main())
