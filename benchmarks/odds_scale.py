"""Expected cost over a million states of a Python problem, beside a bare loop over its callbacks.

Every measurement is a process of its own, so that its peak memory is its own too.
"""

import argparse
import json
import math
import resource
import subprocess
import sys
import time
from collections import deque

from planner import Problem, solve
from planner.support.limits import resident_megabytes

STEPS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}


class Field(Problem):
    """A square field to cross from corner to corner, with no heuristic.

    A step slips one time in five: on "ice" to either side, which makes the whole field one loop
    even under the best plan, and in "mud" it goes nowhere.
    """

    initial = (0, 0)

    def __init__(self, states, ground):
        self.edge, self.icy = math.isqrt(states) - 1, ground == "ice"

    def actions(self, state):
        return tuple(STEPS)

    def moved(self, state, east, north):
        x, y = state[0] + east, state[1] + north
        return (x, y) if 0 <= x <= self.edge and 0 <= y <= self.edge else state

    def chances(self, state, action):
        east, north = STEPS[action]
        aimed = self.moved(state, east, north), 0.8
        if not self.icy:
            return [aimed, (state, 0.2)]
        return [
            aimed,
            (self.moved(state, north, east), 0.1),
            (self.moved(state, -north, -east), 0.1),
        ]

    def is_goal(self, state):
        return state == (self.edge, self.edge)


def bare_loop(problem):
    seen, queue = {problem.initial}, deque([problem.initial])
    while queue:
        state = queue.popleft()
        if not problem.is_goal(state):
            for action in problem.actions(state):
                for outcome, _ in problem.chances(state, action):
                    if outcome not in seen:
                        seen.add(outcome)
                        queue.append(outcome)
    return len(seen)


def ours(problem):
    result = solve(problem, objective="expected-cost")
    assert result.optimal
    return result.stats.generated


def measure(which, states, ground):
    ours(Field(4, ground))  # imports are not part of the search
    before, start = resident_megabytes(), time.process_time()
    count = {"ours": ours, "bare": bare_loop}[which](Field(states, ground))
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(json.dumps([seconds, (peak - before * 2**20) / count, count]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--ground", choices=["mud", "ice"], nargs="+", default=["mud", "ice"])
    parser.add_argument("--measure", choices=["ours", "bare"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure, options.states[0], options.ground[0])
        return
    for ground in options.ground:
        for states in options.states:
            command = [sys.executable, __file__, "--states", str(states), "--ground", ground]
            (seconds, size, count), (bare, _, _) = (
                json.loads(subprocess.check_output([*command, "--measure", which]))
                for which in ("ours", "bare")
            )
            print(
                f"{ground}, {count:>9,} states: {seconds:.2f} s, bare loop {bare:.2f} s, "
                f"ratio {seconds / bare:.2f}; {size:.0f} bytes a state",
                flush=True,
            )


if __name__ == "__main__":
    main()
