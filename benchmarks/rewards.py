"""Times discounted rewards beside sparse value iteration in SciPy, and solves tasks with rewards.

python benchmarks/rewards.py tables [--states N]     both from one table, to one accuracy
python benchmarks/rewards.py gymnasium [--episodes N]  what plans earn in the environments
python benchmarks/rewards.py files TASKS.tsv [--seconds S]  each task under its own metric
"""

import argparse
import csv
import math
import random
import statistics
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import planner

TOLERANCE = 1e-6
Table = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


def scattered(size: int) -> Table:
    """Four actions, each with three outcomes anywhere, and gains and losses."""
    rng = random.Random(0)

    def row() -> list[tuple[float, int, float, bool]]:
        weights = [rng.random() + 0.1 for _ in range(3)]
        return [(x / sum(weights), rng.randrange(size), rng.uniform(-1, 1), False) for x in weights]

    return {state: {action: row() for action in range(4)} for state in range(size)}


def grid(size: int) -> Table:
    """A slippery floor: a step loses 1, a pit loses 20, and the far corner pays 100 and ends."""
    side, rng = math.isqrt(size - 1) + 1, random.Random(0)
    pits, last = {x for x in range(side**2) if rng.random() < 0.05}, side**2 - 1

    def entry(state: int, way: int, chance: float) -> tuple[float, int, float, bool]:
        down, right = [(0, 1), (1, 0), (0, -1), (-1, 0)][way % 4]
        y, x = [min(max(at, 0), side - 1) for at in (state // side + down, state % side + right)]
        to = y * side + x
        return chance, to, 100.0 if to == last else -20.0 if to in pits else -1.0, to == last

    ways = [(0, 0.8), (1, 0.1), (3, 0.1)]
    return {
        state: {way: [entry(state, way + turn, p) for turn, p in ways] for way in range(4)}
        for state in range(side**2)
    }


def stock(size: int) -> Table:
    """An inventory: up to six are ordered, in pairs, and up to four are asked for."""

    def entry(held: int, order: int, asked: int) -> tuple[float, int, float, bool]:
        left = min(max(held + order - asked, 0), size - 1)
        return 0.2, left, 5.0 * min(asked, held + order) - 2 * order - 0.001 * left, False

    return {
        held: {order: [entry(held, 2 * order, asked) for asked in range(5)] for order in range(4)}
        for held in range(size)
    }


def by_scipy(table: Table, discount: float) -> float:
    """The value of state 0, once the last change bounds its error by the tolerance."""
    import numpy as np
    from scipy.sparse import csr_matrix

    size, count = len(table), len(table[0])
    rows = [table[state][action] for action in range(count) for state in range(size)]
    chance, to, reward, ends = np.array([entry for row in rows for entry in row], float).T
    place = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    means = np.bincount(place, chance * reward, len(rows))
    moves = csr_matrix((discount * chance * (1 - ends), (place, to.astype(int))), (len(rows), size))
    values = np.zeros(size)
    while True:
        before, values = values, (means + moves @ values).reshape(count, size).max(axis=0)
        error = abs(values - before).max() * discount / (1 - discount)
        if error <= TOLERANCE * abs(values[0]):
            return float(values[0])


def by_planner(table: Table, discount: float) -> float:
    env = SimpleNamespace(P=table, initial_state_distrib=[1.0])
    env.unwrapped = env
    result = planner.solve(planner.from_gymnasium(env), discount=discount, tolerance=TOLERANCE)
    assert result.optimal
    assert result.bounds is not None
    return result.bounds[0]


def timed(solver: Callable[[Table, float], float], *arguments: Any) -> tuple[float, float]:
    """The value, and the least processor time of up to three runs."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1:
        start = time.process_time()
        value = solver(*arguments)
        times.append(time.process_time() - start)
    return value, min(times)


def tables(states: int) -> None:
    for solver in by_planner, by_scipy:
        solver(grid(9), 0.9)  # so that neither pays for its imports
    print("table      discount  value         ours (s)  SciPy (s)  ratio")
    for make in scattered, grid, stock:
        table = make(states)
        for discount in 0.95, 0.999:
            (value, ours), (other, theirs) = [
                timed(solver, table, discount) for solver in (by_planner, by_scipy)
            ]
            assert math.isclose(value, other, rel_tol=3 * TOLERANCE), (value, other)
            figures = f"{value:<13.7g} {ours:<9.3f} {theirs:<10.3f} {ours / theirs:.2f}"
            print(f"{make.__name__:<10} {discount:<9} {figures}", flush=True)


def environments(episodes: int) -> None:
    import gymnasium

    for name in "FrozenLake-", "FrozenLake8x8-", "Taxi-", "CliffWalking-":
        newest = max(key for key in gymnasium.registry if key.startswith(name))
        for slips, discount, horizon in [
            (slips, *total) for slips in (False, True) for total in ((0.95, None), (1, 100))
        ]:
            options: Any = {"is_rainy" if name == "Taxi-" else "is_slippery": slips}
            env = gymnasium.make(newest, max_episode_steps=horizon or 500, **options)
            result = planner.solve(planner.from_gymnasium(env), discount=discount, horizon=horizon)
            assert result.plan is not None
            agent = planner.Executor(result.plan)
            totals = [_episode(env, agent, seed, discount) for seed in range(episodes)]
            error = 1.96 * statistics.stdev(totals) / math.sqrt(episodes)
            earned = f"earned {statistics.mean(totals):.5g} +/- {error:.2g}"
            print(f"{newest}{' slippery' if slips else ''}: {result} It {earned}.", flush=True)


def _episode(env: Any, agent: Any, seed: int, discount: float) -> float:
    agent.reset()
    (observation, _), total, weight, is_over = env.reset(seed=seed), 0.0, 1.0, False
    while not is_over:
        observation, reward, ended, is_cut, _ = env.step(agent.step(observation))
        total, weight, is_over = total + weight * reward, weight * discount, ended or is_cut
    return total


def files(listing: Path, seconds: float, only: str) -> None:
    for row in csv.DictReader(listing.read_text().splitlines(), delimiter="\t"):
        paths = [listing.parent / name for name in dict.fromkeys([row["domain"], row["problem"]])]
        if only not in row["problem"] or "(reward" not in paths[-1].read_text():
            continue
        start = time.monotonic()
        with warnings.catch_warnings(action="ignore"):
            task = planner.load_pddl(*paths, lenient=True)  # type: ignore[arg-type]
        try:
            result = planner.solve(task, time_limit=max(seconds - (time.monotonic() - start), 0))
        except planner.ModelError as error:
            print(f"{row['problem']}: {str(error).splitlines()[0]}", flush=True)
            continue
        line = f"{row['problem']}: {time.monotonic() - start:.1f} s, bounds {result.bounds}"
        line += ", proved" if result.optimal else ""
        report = result.plan and planner.evaluate(task, result.plan, time_limit=seconds)
        print(f"{line}; {report or 'no plan'}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["tables", "gymnasium", "files"])
    parser.add_argument("listing", nargs="?", type=Path)
    parser.add_argument("--states", type=int, default=10_000)
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--only", default="", help="a part of a problem's name")
    given = parser.parse_args()
    if given.part == "tables":
        tables(given.states)
    elif given.part == "gymnasium":
        environments(given.episodes)
    elif given.listing is None:
        parser.error("files needs a list of tasks")
    else:
        files(given.listing, given.seconds, given.only)


if __name__ == "__main__":
    main()
