"""How long the texts of everyday plans are, and how long they take to write.

python benchmarks/readable.py
"""

from collections.abc import Callable
from time import process_time
from typing import Any

from jobs import database, fetch, lab
from more_jobs import drone, errands, queues, shop
from workloads import maintenance, rollout_model

from planner import solve

JOBS: dict[str, tuple[Callable[[], Any], dict[str, Any]]] = {
    "fetch()": (fetch, {}),
    "lab()": (lab, {}),
    "rollout_model(1_000)": (lambda: rollout_model(1000), {}),
    "database(50), strong": (lambda: database(50), {"guarantee": "strong"}),
    "shop()": (shop, {}),
    "queues()": (queues, {}),
    "errands()": (errands, {}),
    "drone()": (drone, {}),
    "maintenance(100_000), optimal": (
        lambda: maintenance(100_000).problem,
        {"objective": "expected-cost"},
    ),
}


def main() -> None:
    print("| Job | Steps or rules | Lines | Widest | Solve, CPU s | `str`, CPU s |")
    print("|---|---:|---:|---:|---:|---:|")
    for name, (make, options) in JOBS.items():
        problem, start = make(), process_time()
        plan, solved = solve(problem, **options).plan, process_time()
        assert plan is not None
        lines = str(plan).splitlines()
        sizes = f"{len(plan):,} | {len(lines):,} | {max(map(len, lines))}"
        print(f"| `{name}` | {sizes} | {solved - start:.2f} | {process_time() - solved:.2f} |")


if __name__ == "__main__":
    main()
