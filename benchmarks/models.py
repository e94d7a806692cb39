"""The time to build a `Model`, beside the same task in PDDL; `Task.replace` beside loading again.

python benchmarks/models.py [../shared]
"""

import csv
import runpy
import sys
import warnings
from pathlib import Path
from statistics import median
from time import perf_counter

from planner import Model, count, load_pddl, solve, verify

upgrade = runpy.run_path(str(Path(__file__).parents[1] / "examples/upgrade.py"))["upgrade"]
lab = runpy.run_path(str(Path(__file__).with_name("jobs.py")))["lab"]


def timed(work):
    start = perf_counter()
    result = work()
    return perf_counter() - start, result


def solved_and_verified(task):
    return verify(task, solve(task).plan)


def counter(values):
    model = Model()
    level = model.variable("level", range(values), 0)
    model.action("pump", level < values - 1, outcomes={"rose": {level: level + 1}, "stuck": {}})
    return model.task(level == values - 1)


def rolling_restart(nodes):
    """Restart each node while a majority stays up. A node may need several tries to start."""
    model = Model("rolling restart")
    each = [model.variable(f"n{n}", ["old", "down", "new"], "old") for n in range(nodes)]
    for node in each:
        can_spare_one = count(other != "down" for other in each) > nodes // 2 + 1
        model.action(f"stop {node}", [node == "old", can_spare_one], {node: "down"})
        model.action(f"start {node}", node == "down", outcomes={"up": {node: "new"}, "failed": {}})
    return model.task([node == "new" for node in each])


def numbers():
    print(f"building lab(60): {timed(lambda: lab(60))[0]:.3f} s")
    building, task = timed(lambda: rolling_restart(51))
    solving, result = timed(lambda: solve(task))
    print(f"restart of 51 nodes: built in {building:.3f} s, {result.status} in {solving:.3f} s")
    for size in (1000, 10**9):
        print(f"building a counter of {size:,}: {timed(lambda n=size: counter(n))[0]:.4f} s")
    for size in (1000, 10_000):
        print(f"{size} values: {timed(lambda n=size: solved_and_verified(counter(n)))[0]:.2f} s")


def models(shared):
    paths = [shared / "cheap/upgrade" / name for name in ("domain.pddl", "p40.pddl")]
    makers = [lambda: upgrade(40), lambda: load_pddl(*paths)]
    runs = [[timed(lambda m=m: solve(m()))[0] for m in makers] for _ in range(9)]
    model, pddl = map(median, zip(*runs, strict=True))
    print(f"upgrade 40: model {model:.3f} s, PDDL {pddl:.3f} s, ratio {model / pddl:.2f}")
    print(f"202 variables: {timed(lambda: solved_and_verified(upgrade(67)))[0]:.2f} s")


def changes(task):
    """A step further on, part of the goal, and a static fact less."""
    ground, first = task.ground, task.actions(task.initial)[0]
    after = {*task.atoms(task.results(task.initial, first)[0]), *ground.static}
    yield "start", {"initial": after}
    yield "goal", {"goal": ground.facts[ground.initial[0]]}
    if ground.static:
        yield "static", {"initial": task.initial_facts - {max(ground.static)}}


def replacing(shared):
    with (shared / "fond/cyclic.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    pairs = [[shared / "fond" / row[part] for part in ("domain", "problem")] for row in rows]
    slowest = sorted([(timed(lambda p=p: load_pddl(*p))[0], p) for p in pairs])[-10:]
    for _, paths in slowest:
        loading, task = timed(lambda p=paths: load_pddl(*p))
        shares = [
            f"{name} {timed(lambda t=task, c=change: t.replace(**c))[0] / loading:.3f}"
            for name, change in changes(task)
        ]
        print(f"{paths[1].parent.name}/{paths[1].stem}: {loading:.2f} s; {', '.join(shares)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    numbers()
    for shared in map(Path, sys.argv[1:]):
        models(shared)
        replacing(shared)
