"""The default plan and the proof by `expected-cost` on everyday jobs, beside a SciPy baseline.

    python benchmarks/best_plan.py [--only REGEX] [--large]

Times are CPU seconds. A plan's cost is what `evaluate` gives, over the baseline's least mean cost.
"""

import argparse
import re
from functools import partial
from time import process_time

import jobs
import more_jobs
import workloads
from baseline import Listed

from planner import evaluate, solve

JOBS = {
    "fetch": jobs.fetch,
    "lab": jobs.lab,
    "field_model(10_000)": partial(workloads.field_model, 10_000),
    "field_pddl(10_000)": partial(workloads.field_pddl, 10_000),
    "field(10_000)": partial(workloads.field, 10_000),
    "maintenance_model(10_000)": lambda: workloads.maintenance_model(10_000).problem,
    "database(6)": partial(jobs.database, 6),
    "rollout_model(9)": partial(workloads.rollout_model, 9),
    "shop": more_jobs.shop,
    "queues(60)": partial(more_jobs.queues, 60),
    "errands": more_jobs.errands,
    "drone": more_jobs.drone,
}
LARGE = {
    "field_model(290_000)": partial(workloads.field_model, 290_000),
    "maintenance_model(290_000)": lambda: workloads.maintenance_model(290_000).problem,
    "database(8)": partial(jobs.database, 8),
    "shop(400)": partial(more_jobs.shop, 400),
    "queues(400)": partial(more_jobs.queues, 400),
    "errands(12)": partial(more_jobs.errands, 12, 70),
    "drone(600, 450)": partial(more_jobs.drone, 600, 450),
}


def timed(work, *arguments, **options):
    start = process_time()
    return work(*arguments, **options), process_time() - start


def baseline(problem):
    listed = Listed(problem)
    return listed.least_mean_cost(), len(listed.goals)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--large", action="store_true", help="jobs of 100,000 to 300,000 states")
    options = parser.parse_args()
    solve(jobs.fetch())  # imports are not timed
    print(f"{'':28}{'states':>8}{'least':>11}{'SciPy':>7} |  default: cost, s, size | proof: s")
    for name, make in (LARGE if options.large else JOBS).items():
        if re.search(options.only, name):
            (least, states), peer = timed(baseline, make())
            result, seconds = timed(solve, problem := make(), guarantee="strong-cyclic")
            proof, proving = timed(solve, make(), objective="expected-cost", time_limit=60)
            ratio = evaluate(problem, result.plan).expected_cost / least
            slow = "  slow" if max(seconds, proving) > peer / 2 + 0.1 else ""
            print(
                f"{name:28}{states:8}{least:11.3f}{peer:7.2f} | {ratio:8.4f}{seconds:6.2f}"
                f"{len(result.plan):7}{'' if result.optimal else ' unproved'} |{proving:7.2f}"
                f"{'' if proof.optimal else ' unproved'}{slow}",
                flush=True,
            )


if __name__ == "__main__":
    main()
