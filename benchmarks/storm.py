"""Markov decision processes, as `Model`s and as plain problems, beside the model checker Storm.

    python benchmarks/storm.py --states 10000 100000

It needs `stormpy`. Each run is a process of its own, timed in CPU seconds from the description of
the task to its plan, imports aside. Storm uses its sound methods, and extracts its scheduler.
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
from math import isqrt
from pathlib import Path
from statistics import geometric_mean

import workloads
from workloads import COMPASS, WORN_OUT

from planner import Model, Outcome, maximum, minimum, solve, where

AGREEMENT = 2e-6


def lake(size):
    model, edge = Model("lake"), isqrt(size) - 1
    x, y = (model.variable(name, range(edge + 1), initial=0) for name in "xy")
    is_ice = (31 * x * x + 57 * y * y + 17 * x * y + 101 * x + 7 * y + 500) % 1009 >= 100

    def slide(dx, dy, chance):
        along, step = (x, dx) if dx else (y, dy)
        moved = minimum(along + 1, edge) if step > 0 else maximum(along - 1, 0)
        return Outcome({along: moved}, chance=chance)

    for name, (dx, dy) in COMPASS.items():
        ways = {"on": slide(dx, dy, 0.8), "left": slide(dy, dx, 0.1), "right": slide(-dy, -dx, 0.1)}
        model.action(name, when=is_ice, outcomes=ways)
    return model.task(goal=[x == edge, y == edge])


def walk(plain):
    model, top = Model("walk"), plain.top
    capital = model.variable("capital", range(top + 1), initial=plain.initial)
    for name, (cost, gain, chance) in plain.bets.items():
        outcomes = {
            "won": Outcome({capital: minimum(capital + gain, top)}, chance=chance),
            "lost": Outcome({capital: where(capital > 0, capital - 1, 0)}),
        }
        model.action(name, when=[capital > 0] if plain.ruin else [], outcomes=outcomes, cost=cost)
    return model.task(goal=capital == top)


def maintenance(size):
    model, jobs = Model("maintenance"), size // 100
    done = model.variable("done", range(jobs + 1), initial=0)
    a, b = (model.variable(name, range(WORN_OUT + 1), initial=0) for name in "ab")
    outcomes = {
        "made": Outcome({done: done + 1}, chance=0.6),
        "a wore": Outcome({a: a + 1}, chance=0.25),
        "b wore": Outcome({b: b + 1}, chance=0.15),
    }
    when = [done < jobs, a < WORN_OUT, b < WORN_OUT]
    model.action("run", when=when, outcomes=outcomes, cost=1 + a + b)
    for wear, cost in (a, 20), (b, 35):
        outcomes = {"fixed": Outcome({wear: 0}, chance=0.9), "not fixed": Outcome({})}
        model.action(f"fix {wear.name}", when=wear > 0, outcomes=outcomes, cost=cost)
    return model.task(goal=done == jobs)


MODELS = {
    "lake": lake,
    "gambler": lambda size: walk(workloads.gambler(size).problem),
    "drift": lambda size: walk(workloads.drift(size).problem),
    "maintenance": maintenance,
}


def by_storm(name, size):
    import stormpy

    process = workloads.MDPS[name](size)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "process.prism")
        file.write_text(process.prism)
        program = stormpy.parse_prism_program(file)
    query = stormpy.parse_property(process.query, program)
    model, sound = stormpy.build_model(program, query), stormpy.environments.sound()
    result = stormpy.model_checking(model, query, extract_scheduler=True, environment=sound)
    return float(result[model.initial_states[0]])


def by_us(problem, name):
    result = solve(problem, **workloads.MDPS[name](100).options)
    assert result.optimal
    return sum(result.bounds) / 2


SOLVERS = {
    "storm": by_storm,
    "model": lambda name, size: by_us(MODELS[name](size), name),
    "plain": lambda name, size: by_us(workloads.MDPS[name](size).problem, name),
}


def measure(solver, name, size, limit):
    SOLVERS[solver](name, 400)  # for the imports
    signal.setitimer(signal.ITIMER_PROF, limit)  # ends the process after this much CPU time
    start = time.process_time()
    value = SOLVERS[solver](name, int(size))
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(json.dumps([time.process_time() - start, value]))


def timed(solver, name, size, limit):
    """Seconds and the value; or the limit and None."""
    options = ["--measure", solver, name, str(size), "--limit", str(limit)]
    done = subprocess.run([sys.executable, __file__, *options], stdout=subprocess.PIPE)
    if done.returncode == -signal.SIGPROF:
        return limit, None
    done.check_returncode()
    return json.loads(done.stdout.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--only", choices=MODELS, nargs="+", default=list(MODELS))
    parser.add_argument("--limit", type=float, default=20, help="a longer run counts as this long")
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure(*options.measure, options.limit)
    ratios, differs = {"model": [], "plain": []}, False
    for name in options.only:
        for size in options.states:
            runs = {solver: timed(solver, name, size, options.limit) for solver in SOLVERS}
            values = [value for _, value in runs.values() if value is not None] or [0]
            differs |= max(values) - min(values) > AGREEMENT * max(values)
            for solver, own in ratios.items():
                own.append(runs[solver][0] / runs["storm"][0])
            shown = [
                f"{solver} over {seconds:g} s" if value is None else f"{solver} {seconds:.3f} s"
                for solver, (seconds, value) in runs.items()
            ]
            print(f"{name:12}{size:>10,}  {', '.join(shown)}; {values}", flush=True)
    for solver, own in ratios.items():
        print(f"{solver}: {geometric_mean(own):.2f} of Storm's time, in the geometric mean")
    return "the values differ" if differs else None


if __name__ == "__main__":
    sys.exit(main())
