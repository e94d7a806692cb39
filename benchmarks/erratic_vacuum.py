"""The erratic vacuum world with many squares, beside the textbook's recursive AND-OR search.

The baseline is written here from the textbook's description: depth first, with a check for
repeats on the path and no memory of solved states. It runs on a much smaller world.
"""

import argparse
import time

from domains import ErraticVacuum
from planner import solve, verify


def tree_search(problem, state, path):
    """The number of actions in the plan as a tree, or None if there is no plan."""
    if problem.is_goal(state):
        return 0
    if state in path:
        return None
    for action in problem.actions(state):
        size = 1
        for outcome in problem.results(state, action):
            below = tree_search(problem, outcome, (*path, state))
            if below is None:
                break
            size += below
        else:
            return size
    return None


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--squares", type=int, default=500)
    parser.add_argument("--baseline-squares", type=int, default=26)
    options = parser.parse_args()

    small = ErraticVacuum(squares=options.baseline_squares)
    size, baseline = timed(tree_search, small, small.initial, ())
    print(f"{small.squares:>4} squares, textbook: {baseline:7.3f} s, {size:,} plan nodes")
    for problem in small, ErraticVacuum(squares=options.squares):
        for strategy in "greedy", "astar", "idastar":
            result, seconds = timed(solve, problem, strategy=strategy)
            cost = verify(problem, result.plan).worst_cost
            ratio = f", {baseline / seconds:,.0f} times as fast" if problem is small else ""
            print(
                f"{problem.squares:>4} squares, {strategy + ':':9} {seconds:7.3f} s, "
                f"{len(result.plan):,} plan nodes, worst-case cost {cost:g}{ratio}"
            )


if __name__ == "__main__":
    main()
