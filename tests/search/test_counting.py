"""How the searches count their work."""

import pytest

from planner import Problem, solve


@pytest.mark.parametrize("strategy", ["ids", "idastar"])
def test_iterative_deepening_counts_a_state_in_each_iteration(strategy):
    class Line(Problem):
        initial = 0

        def actions(self, state):
            return ["step"]

        def results(self, state, action):
            return [state + 1]

        def is_goal(self, state):
            return state == 5

    stats = solve(
        Line(), strategy=strategy, heuristic=None if strategy == "ids" else lambda s: 1
    ).stats
    assert (stats.generated, stats.expanded) == (6, 1 + 2 + 3 + 4 + 5)
