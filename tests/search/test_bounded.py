"""What is special to ids and idastar. test_against_oracle.py covers them on small graphs."""

import math
import random

import pytest

from domains import ErraticVacuum
from planner import Problem, solve, verify
from planner.search import bounded
from tests.support.random_problems import Table, random_problem, strong_values


def test_the_remaining_budget_is_exact_in_floats():
    rng = random.Random(0)
    for _ in range(2000):
        cost = rng.choice([0, 0.1, 0.7, 1, 1e-9, 1e9, rng.random()])
        budget = cost + rng.choice([0, 0.1, 0.2, 1e-12, 1e12, rng.random()])
        rest = bounded.remaining(budget, cost)
        assert cost + rest <= budget < cost + math.nextafter(rest, math.inf)


@pytest.mark.parametrize("strategy", ["ids", "idastar"])
def test_budgets_that_run_ahead_keep_the_plan_optimal(strategy, monkeypatch):
    monkeypatch.setattr(bounded, "PLAIN_ITERATIONS", 0)
    for seed in range(1000, 1150):
        problem = random_problem(seed, 60)
        best = strong_values(problem, unit=strategy == "ids")[0]
        plan = solve(problem, strategy=strategy).plan
        found = math.inf if plan is None else plan.depth if strategy == "ids" else plan.worst_cost
        assert found == best, seed


def grid(side, costs, goal=True):
    rng = random.Random(side)
    cells = [(x, y) for x in range(side) for y in range(side)]
    moves = {
        (x, y): {
            to: {to: costs(rng)}
            for to in ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1))
            if 0 <= min(to) <= max(to) < side
        }
        for x, y in cells
    }
    return Table(moves, cells[-1:] if goal else (), cells[0])


@pytest.mark.parametrize(
    "costs",
    [
        lambda rng: rng.random(),
        lambda rng: rng.choice([0.1, 0.7]),
        lambda rng: rng.choice([0, 0, 0, 1]),
        lambda rng: rng.choice([1e-12, 1e-12, 1]),
    ],
    ids=["real", "fractional", "free", "tiny"],
)
def test_grids_full_of_loops(costs):
    problem = grid(12, costs)
    assert solve(problem, strategy="idastar").plan.worst_cost == strong_values(problem)[0, 0]
    assert solve(grid(12, costs, goal=False), strategy="idastar").status == "unsolvable"


class Corridor(Problem):
    """A corridor that opens into an endless tree, with the goal a few steps in."""

    initial = (0, 0)

    def __init__(self, length):
        self.length = length

    def actions(self, state):
        return range(1 if state[0] < self.length else 3)

    def results(self, state, action):
        return [(state[0] + 1, 3 * state[1] + action)]

    def is_goal(self, state):
        return state == (self.length + 4, 80)


@pytest.mark.parametrize("strategy", ["ids", "idastar"])
@pytest.mark.parametrize("length", [0, 1500])
def test_an_endless_space_is_not_flooded(strategy, length):
    result = solve(Corridor(length), strategy=strategy, max_states=10_000 + 20 * length)
    assert (result.plan.depth, result.optimal) == (length + 4, True)


def test_the_large_erratic_vacuum_world():
    problem = ErraticVacuum(squares=500)
    result = solve(problem, strategy="idastar", max_states=20_000)
    assert (result.plan.worst_cost, result.optimal) == (999, True)
    verify(problem, result.plan)


def test_limits_and_the_explored_graph():
    result = solve(Corridor(10**9), strategy="ids", max_states=50, keep_graph=True)
    assert (result.status, result.limit) == ("limit", "states")
    assert "(7, 0)" in result.graph.to_dot()


def test_a_heuristic_that_overestimates_costs_only_optimality():
    for seed in range(150):
        problem, rng = random_problem(seed, 40), random.Random(seed)
        problem.estimates = {state: rng.choice([0, 0.3, 4, 1e9]) for state in problem.moves}
        plan = solve(problem, strategy="idastar").plan
        assert (plan is None) == (strong_values(problem)[0] == math.inf), seed
        if plan:
            verify(problem, plan)
