"""The everyday jobs under rules: a budget beside SciPy, and a quorum beside one coded by hand.

python benchmarks/rules.py
"""

import runpy
from pathlib import Path
from time import process_time

import jobs
from baseline import Listed

from planner import limit_cost, solve, verify

EXAMPLE = Path(__file__).parents[1] / "examples" / "quorum.py"


def main():
    for budget in 45, 50, 60:
        started = process_time()
        result = solve(limit_cost(jobs.lab(), budget), guarantee="best-effort")
        between = process_time()
        chance = Listed(jobs.lab()).greatest_chance_within(budget)
        ours, theirs = between - started, process_time() - between
        if not (result.optimal and result.bounds[0] <= chance <= result.bounds[1]):
            raise SystemExit(f"within {budget}, SciPy has {chance}, but: {result}")
        print(f"lab within {budget}: chance {chance:.9f} in {ours:.2f} s; SciPy {theirs:.2f} s")
    databases = {"with rules": runpy.run_path(str(EXAMPLE))["database"], "by hand": jobs.database}
    for name, database in databases.items():
        started = process_time()
        plan = solve(problem := database(50), guarantee="strong").plan
        seconds, cost = process_time() - started, verify(problem, plan).worst_cost
        print(f"database(50) {name}: worst cost {cost:g} in {seconds:.2f} s")


if __name__ == "__main__":
    main()
