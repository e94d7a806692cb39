"""Expected cost and best effort, against exact enumeration and against a linear program."""

import math
import os
from fractions import Fraction
from random import Random

import pytest

from planner import GaveUp, solve, verify
from tests.support.random_odds import (
    Gamble,
    best_by_linear_program,
    best_by_trying_all,
    policy_worth,
    random_gamble,
)

SEEDS = int(os.environ.get("PLANNER_TEST_SEEDS", 150))
STRATEGIES = ["astar", "ucs", "bfs"]


def worth(problem, plan):
    policy = {step.state: step.action for step in plan.steps if step.branches}
    return policy_worth(problem.table, policy)


def check_cost(problem, chance, cost, slack, **options):
    result = solve(problem, objective="expected-cost", **options)
    assert (result.status == "unsolvable") == (chance < 1)
    if result.plan:
        lower, upper = result.bounds
        assert result.optimal
        assert lower * (1 - slack) <= cost <= upper * (1 + slack) + slack
        assert upper - lower <= 1.001e-6 * upper
        own_chance, own_cost = worth(problem, result.plan)
        assert own_chance == 1
        assert own_cost <= upper


def check_chance(problem, chance, slack, **options):
    result = solve(problem, guarantee="best-effort", **options)
    assert (result.status == "unsolvable") == (chance == 0)
    if result.plan:
        lower, upper = result.bounds
        assert result.optimal
        assert lower - slack <= chance <= upper + slack
        assert worth(problem, result.plan)[0] >= lower
        assert verify(problem, result.plan).probability == pytest.approx(lower, rel=2e-6)
    return result


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("rarest", [10, 10**6, 10**15])
def test_the_bounds_hold_the_exact_value(rarest, strategy):
    verdicts = set()
    for seed in range(SEEDS):
        problem = random_gamble(seed, 3 + seed % 4, rarest)
        chance, cost = best_by_trying_all(problem.table)
        check_cost(problem, chance, cost, 0, strategy=strategy)
        result = check_chance(problem, chance, 0, strategy=strategy)
        if result.plan and (rarest == 10 or chance == 1):
            assert worth(problem, result.plan)[1] <= cost * Fraction(100_001, 100_000)
        verdicts.add(math.ceil(chance) + math.floor(chance))
    assert verdicts == {0, 1, 2}


def test_larger_graphs_agree_with_a_linear_program():
    pytest.importorskip("scipy")
    for seed in range(SEEDS):
        problem = random_gamble(seed, 24, 9)
        chance, cost = best_by_linear_program(problem.table)
        check_cost(problem, chance, cost, 1e-7)
        check_chance(problem, chance, 1e-8)


@pytest.mark.parametrize("first_turn", [1, 1e7])
def test_at_any_limit_the_bounds_hold_and_the_plan_keeps_them(first_turn, monkeypatch):
    monkeypatch.setattr("planner.portfolio.odds.FIRST_TURN", first_turn)
    unproved = 0
    for seed in range(SEEDS):
        problem = random_gamble(seed, 30, 1000)
        for options in {"objective": "expected-cost"}, {"guarantee": "best-effort"}:
            best = solve(problem, **options)
            result = solve(problem, max_states=Random(seed).randint(8, 50), **options)
            assert result.status in ("limit", best.status)
            assert result.bounds[0] <= best.bounds[1]
            assert result.bounds[1] >= best.bounds[0]
            if result.plan:
                chance, cost = worth(problem, result.plan)
                if "objective" in options:
                    assert (chance, cost <= result.bounds[1]) == (1, True)
                else:
                    assert chance >= result.bounds[0] > 0
                unproved += not result.optimal
    assert unproved > 5


def test_heuristics_for_the_worst_case_decide_nothing():
    class Misled(Gamble):
        def heuristic(self, state):
            return math.inf if state % 2 else 1e6

    for seed in range(SEEDS):
        problem = Misled(random_gamble(seed, 5, 10).table)
        chance, cost = best_by_trying_all(problem.table)
        check_chance(problem, chance, 0)
        check_cost(problem, chance, cost, 0)


def test_any_admissible_heuristic_keeps_the_optimum():
    for seed in range(SEEDS):
        problem, rng = random_gamble(seed, 20, 100), Random(seed)
        values = {}
        for state in problem.table:
            moved = Gamble(problem.table)
            moved.initial = state
            values[state] = solve(moved, objective="expected-cost").bounds[0]
        estimates = {state: value * rng.choice([0.1, 0.9, 1]) for state, value in values.items()}
        problem.expected_heuristic = estimates.__getitem__
        check_cost(problem, values[0] < math.inf, values[0], 2e-6)


def ladder(rungs, prices):
    """Each climb slips back to the start half of the time."""
    half = Fraction(1, 2)
    return Gamble(
        {
            rung: [
                [(rung + 1 if rung + 1 < rungs else -1, half, price), (0, half, price)]
                for price in prices
            ]
            for rung in range(rungs)
        }
    )


def test_a_cost_that_no_iteration_reaches_is_proved_with_the_cheaper_of_two_actions():
    result = solve(ladder(130, [3, 2, 2.5]), objective="expected-cost")
    assert result.optimal
    assert result.bounds[0] <= 2 * (2**131 - 2) <= result.bounds[1]


def test_a_cost_beyond_the_floats_is_a_plan_without_an_upper_bound():
    result = solve(ladder(1100, [1]), objective="expected-cost")
    assert (result.status, result.optimal, result.bounds[1]) == ("solved", False, math.inf)


def test_a_chance_below_the_floats_is_not_none():
    table = {n: [[(n + 1 if n < 400 else -1, 0.1, 1), (999, 0.9, 1)]] for n in range(401)}
    result = solve(Gamble(table | {999: []}), guarantee="best-effort")
    assert (result.status, result.bounds[0], result.bounds[1] > 0) == ("solved", 0, True)
    with pytest.raises(GaveUp):
        result.plan.action(999)


def test_a_limit_in_a_slow_loop_still_leaves_a_sure_plan():
    table = ladder(300, [1]).table
    table[0].append([(1000, 1, 1)])
    table |= {1000 + n: [[(1001 + n, 1, 1)]] for n in range(5000)}
    result = solve(Gamble(table), objective="expected-cost", strategy="bfs", max_states=1000)
    assert (result.status, result.optimal, result.limit) == ("solved", False, "states")
    assert result.bounds[1] >= 2**301 - 2
