"""How the time of each feature grows with the size of its input, by the API and by the command.

    python benchmarks/growth.py [--only REGEX] [--scale 0.1]

Each row has CPU seconds at three sizes, each four times the one before, and then the exponent of
the growth over the last step: 1 is linear, and 2 quadratic. A command's time is that of its whole
process, and its exponent leaves out the time that a tiny solve takes.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from functools import cache
from math import log
from pathlib import Path
from time import process_time

import jobs
import more_jobs
import workloads as w

from planner import Executor, decide, evaluate, load_plan, parse_pddl, solve, verify

STEP, SHORTEST = 4, 0.02  # shorter times give no exponent
CYCLIC, STRONG = {"guarantee": "strong-cyclic"}, {"guarantee": "strong"}
CHEAPEST, LIKELIEST = {"objective": "expected-cost"}, {"guarantee": "best-effort"}


def problem_of(workload):
    return lambda size: workload(size).problem


# The workload, the least size, and the options of `solve`.
SOLVES = {
    "field": (w.field, 2500, CYCLIC),
    "field, strong": (w.field, 2500, STRONG),
    "field_model": (w.field_model, 2500, {}),
    "field_model, astar": (w.field_model, 2500, STRONG | {"strategy": "astar"}),
    "field_pddl": (w.field_pddl, 400, {}),
    "maintenance": (problem_of(w.maintenance), 5000, CHEAPEST),
    "maintenance_model": (problem_of(w.maintenance_model), 10_000, CHEAPEST),
    "lake": (problem_of(w.lake), 600, LIKELIEST),
    "drift": (problem_of(w.drift), 600, CHEAPEST),
    "roads, ucs": (w.roads_problem, 5000, {"strategy": "ucs"}),
    "roads_pddl": (w.roads_pddl, 600, {}),
    "rollout_model": (w.rollout_model, 25, {}),
    "database": (jobs.database, 3, STRONG),
    "shop": (more_jobs.shop, 12, {}),
    "queues": (more_jobs.queues, 15, {}),
    "lamps_contingent": (w.lamps_contingent, 15, {}),
    "bisection_belief": (w.bisection_belief, 60, {}),
}
PLANS = ("field", "field_model", "rollout_model", "lamps_contingent")  # steps, rules, a controller
AFTER = {
    "verify": verify,
    "evaluate": evaluate,
    "quantile": lambda problem, plan: evaluate(problem, plan).quantile(0.99),
    "str": lambda _, plan: str(plan),
    "to_dot": lambda _, plan: plan.to_dot(),
    "to_html": lambda _, plan: plan.to_html(),
    "to_python": lambda _, plan: plan.to_python(),
    "save and load": lambda problem, plan: (
        plan.save("plan.json"),
        load_plan("plan.json", problem),
    ),
    "Executor": lambda _, plan: Executor(plan),
}
TEXTS = {"field_pddl": w.field_pddl_text, "roads_pddl": w.roads_pddl_text}
TEXTS["lamps_contingent"] = w.lamps_contingent_text
COMMANDS = {
    "solve": "solve d.pddl p.pddl -o plan.json",
    "solve to a page": "solve d.pddl p.pddl -o plan.html",
    "verify": "verify d.pddl p.pddl plan.json",
    "evaluate": "evaluate d.pddl p.pddl plan.json",
}


def timed(work, *arguments, **options):
    start = process_time()
    work(*arguments, **options)
    return process_time() - start


def command(words):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-m", "planner", *words.split()], check=True, capture_output=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@cache
def solved(name, size):
    make, _, options = SOLVES[name]
    return (problem := make(size)), solve(problem, **options).plan


def on_files(name, size, words):
    for path, text in zip(("d.pddl", "p.pddl"), TEXTS[name](size), strict=True):
        Path(path).write_text(text)
    if not words.startswith("solve"):
        solved(name, size)[1].save("plan.json")
    return command(words)


def rows():
    """Each row's name, its least size, and the function from a size to seconds."""
    for name, (make, size, options) in SOLVES.items():
        yield f"solve: {name}", size, lambda n, f=make, o=options: timed(solve, f(n), **o)
    for name, text in TEXTS.items():
        yield f"parse_pddl: {name}", SOLVES[name][1], lambda n, f=text: timed(parse_pddl, *f(n))
    yield "Model: rollout_model", 200, lambda n: timed(w.rollout_model, n)
    yield "decide: subtraction", 250, lambda n: timed(decide, w.subtraction(n))
    for name in PLANS:
        for title, work in AFTER.items():
            size = SOLVES[name][1]
            yield f"{title}: {name}", size, lambda n, x=name, f=work: timed(f, *solved(x, n))
    for name in TEXTS:
        for title, words in COMMANDS.items():
            size = SOLVES[name][1]
            yield f"planner {title}: {name}", size, lambda n, x=name, c=words: on_files(x, n, c)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        start_up = command("solve erratic-vacuum")
        for name, least, seconds in rows():
            if re.search(options.only, name):
                sizes = [max(round(least * options.scale), 3) * STEP**n for n in range(3)]
                times = [*map(seconds, sizes)]
                middle, last = [
                    x - start_up if name.startswith("planner") else x for x in times[1:]
                ]
                growth = f"{log(last / middle, STEP):5.1f}" if middle > 0 < last - SHORTEST else ""
                cells = "".join(f"{n:9,}{x:7.2f} s" for n, x in zip(sizes, times, strict=True))
                print(f"{name:42}{cells}  {growth}", flush=True)


if __name__ == "__main__":
    main()
