"""With hidden facts, a world's losses are its costs, and its gains are refused."""

import pytest

from planner import BeliefProblem, Problem, UsageError, solve


class Sale(Problem):
    initial = 0

    def __init__(self, price):
        self.price = price

    def actions(self, state):
        return ["sell"]

    def results(self, state, action):
        return [2]

    def is_goal(self, state):
        return state == 2

    def reward(self, state, action, outcome):
        return self.price


def test_a_gain_is_not_taken_for_a_free_step():
    assert solve(BeliefProblem(Sale(-3), initial={0, 1})).plan.worst_cost == 3
    with pytest.raises(UsageError, match="sell gains 3"):
        solve(BeliefProblem(Sale(3), initial={0, 1}))
