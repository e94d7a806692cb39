"""The erratic vacuum world with many squares, beside the AND-OR search of aima-python.

That search is the textbook's: depth first, with no memory of solved states. It gets the same rules,
on a much smaller world.
"""

import argparse
import sys
import time
from types import SimpleNamespace

from domains import ErraticVacuum
from planner import solve, verify


def actions_in(plan):
    """The size of a plan of aima-python's: empty, or an action and a plan for each outcome."""
    return 1 + sum(map(actions_in, plan[1].values())) if plan else 0


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aima", help="a clone of github.com/aimacode/aima-python")
    parser.add_argument("--squares", type=int, default=500)
    parser.add_argument("--baseline-squares", type=int, default=26)
    options = parser.parse_args()

    sys.path.insert(0, options.aima)
    from aima.search import and_or_graph_search

    small = ErraticVacuum(squares=options.baseline_squares)
    rules = SimpleNamespace(
        initial=small.initial, actions=small.actions, result=small.results, goal_test=small.is_goal
    )
    tree, baseline = timed(and_or_graph_search, rules)
    size = actions_in(tree)
    del tree  # or each garbage collection in our runs would have to read it
    print(f"{small.squares:>4} squares, aima:     {baseline:7.3f} s, {size:,} plan nodes")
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
