"""States that change in place."""

import pytest

from planner import ModelError, Problem, solve


@pytest.mark.parametrize("by_value", [True, False])
@pytest.mark.parametrize("options", [{}, {"strategy": "dfs"}, {"guarantee": "best-effort"}])
def test_results_that_change_their_state_prove_nothing(by_value, options):
    class Counter:
        def __init__(self):
            self.count = 0

    if by_value:
        Counter.__hash__ = lambda self: self.count
        Counter.__eq__ = lambda self, other: self.count == other.count

    class InPlace(Problem):
        initial = Counter()

        def actions(self, state):
            return ["add"]

        def results(self, state, action):
            state.count += 1
            return [state]

        def is_goal(self, state):
            return state.count == 3

    with pytest.raises(ModelError, match="changed its state in place"):
        solve(InPlace(), **options)
