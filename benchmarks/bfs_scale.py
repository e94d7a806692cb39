"""bfs through a million states of a Python problem, beside a bare loop over the same callbacks.

Every measurement is a process of its own, so that its peak memory is its own too. The best of a
few short runs would catch quiet moments that a long run cannot, so each long run has five short
ones on either side, and the figures are means.
"""

import argparse
import json
import math
import resource
import subprocess
import sys
import time
from collections import defaultdict, deque
from statistics import mean

from planner import Problem, solve
from planner.support.limits import resident_megabytes


class Field(Problem):
    """A square field to cross from corner to corner. A step east may overshoot by one."""

    initial = (0, 0)

    def __init__(self, states):
        self.edge = math.isqrt(states) - 1

    def actions(self, state):
        return ("north", "east", "south", "west")

    def results(self, state, action):
        x, y = state
        if action == "north":
            return [(x, min(y + 1, self.edge))]
        if action == "east":
            return [(min(x + 1, self.edge), y), (min(x + 2, self.edge), y)]
        return [(x, max(y - 1, 0))] if action == "south" else [(max(x - 1, 0), y)]

    def is_goal(self, state):
        return state == (self.edge, self.edge)


def bare_loop(problem):
    seen, queue = {problem.initial}, deque([problem.initial])
    while queue:
        state = queue.popleft()
        if not problem.is_goal(state):
            for action in problem.actions(state):
                for outcome in problem.results(state, action):
                    if outcome not in seen:
                        seen.add(outcome)
                        queue.append(outcome)
    return len(seen)


def ours(problem):
    result = solve(problem, strategy="bfs")
    assert result.plan.depth == 2 * problem.edge
    return result.stats.generated


def measure(which, states):
    ours(Field(4))  # imports are not part of the search
    before, start = resident_megabytes(), time.process_time()
    count = {"ours": ours, "bare": bare_loop}[which](Field(states))
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(json.dumps([seconds, (peak - before * 2**20) / count, count]))


def mean_figures(runs, states):
    """Seconds, bytes a state and states, by searcher and size."""
    figures, short = defaultdict(list), [states // 10] * 5
    for which in ["ours", "bare"] * runs:
        for size in *short, states, *short:
            command = [sys.executable, __file__, "--measure", which, "--states", str(size)]
            figures[which, size].append(json.loads(subprocess.check_output(command)))
    return {key: list(map(mean, zip(*rows, strict=True))) for key, rows in figures.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--measure", choices=["ours", "bare"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure, options.states)
        return
    times, figures = [], mean_figures(options.runs, options.states)
    for states in options.states // 10, options.states:
        seconds, size, count = figures["ours", states]
        bare_seconds, bare_size, _ = figures["bare", states]
        times.append((seconds, bare_seconds))
        print(
            f"{count:>10,} states: bfs {seconds:.2f} s, bare loop {bare_seconds:.2f} s, "
            f"ratio {seconds / bare_seconds:.2f}; bytes a state, the states included: "
            f"bfs {size:.0f}, bare loop {bare_size:.0f}"
        )
    (small, bare_small), (large, bare_large) = times
    print(
        f"ten times the states: bfs takes {large / small:.1f} times as long, "
        f"the bare loop {bare_large / bare_small:.1f}"
    )


if __name__ == "__main__":
    main()
