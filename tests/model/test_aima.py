"""A problem that has aima-python's names is told ours."""

import warnings

import pytest

from domains import ErraticVacuum
from planner import ModelError, Problem, UsageError, solve


class Theirs:
    initial = 0

    def actions(self, state):
        return ["on"]

    def result(self, state, action):
        return state + 1

    def goal_test(self, state):
        return state == 2


def test_a_class_that_lacks_our_names_is_told_them():
    class Half(Theirs, Problem):
        pass

    with pytest.raises(TypeError, match=r"goal_test, define is_goal\(state\).*define results"):
        Half()
    with pytest.raises(UsageError, match="goal_test, define is_goal"):
        solve(Theirs())


def test_a_heuristic_that_would_be_ignored_gives_a_warning():
    problem = type("Mine", (ErraticVacuum,), {"h": lambda self, node: 1})()
    with pytest.warns(UserWarning, match=r"Mine\.h is ignored.*define heuristic\("):
        assert solve(problem).optimal


@pytest.mark.parametrize(
    ("name", "ours"), [("goal_test", "is_goal"), ("path_cost", "cost"), ("action_cost", "cost")]
)
def test_a_goal_or_a_cost_that_would_be_ignored_is_refused(name, ours):
    problem = type("Mine", (ErraticVacuum,), {name: lambda self, *arguments: 1})()
    with pytest.raises(ModelError, match=rf"Mine\.{name} would be ignored.*define {ours}\("):
        solve(problem)


def test_a_helper_of_that_name_gives_none():
    class Mine(ErraticVacuum):
        def h(self, state):
            return 0

        def path_cost(self, path):
            return len(path)

        def heuristic(self, state):
            return self.h(state)

    with warnings.catch_warnings(action="error"):
        assert solve(Mine()).optimal
