"""The exact solver, in turns of any size, against oracles that share nothing with it."""

import math
from fractions import Fraction

import pytest

from planner import Limits, solve, verify
from planner.dynamics import Dynamics
from planner.model.criteria import BEST_EFFORT, EXPECTED_COST, WORST_COST, WORST_DEPTH
from planner.search.exact import ExactSolver
from planner.search.solver import NOTHING_NEW, Request
from tests.search.test_odds import SEEDS, worth
from tests.support.random_odds import best_by_trying_all, random_gamble

ROUNDING = 1e-13


def solved(problem, criterion, turn=math.inf):
    solver = ExactSolver(Request(Dynamics(problem), criterion, Limits()))
    while (found := solver.advance(turn)) is NOTHING_NEW:
        assert solver.waiting > 0
    assert solver.finished
    return solver, found


def assert_holds(found, value):
    slack = ROUNDING * abs(value)
    assert found.bound - slack <= value <= found.value + slack
    assert found.value - found.bound <= 1e-6 * abs(value)


@pytest.mark.parametrize("rarest", [10, 10**6, 10**15])
def test_the_bounds_hold_the_exact_value(rarest):
    for seed in range(SEEDS):
        problem = random_gamble(seed, 3 + seed % 4, rarest)
        chance, cost = best_by_trying_all(problem.table)
        _, found = solved(problem, EXPECTED_COST, turn=seed)
        assert found.unsolvable == (chance < 1)
        if found.plan:
            assert_holds(found, cost)
            own_chance, own_cost = worth(problem, found.plan())
            assert (own_chance, own_cost <= found.value * (1 + ROUNDING)) == (1, True)
        solver, found = solved(problem, BEST_EFFORT, turn=seed)
        assert found.unsolvable == (chance == 0)
        if found.plan:
            assert_holds(found, -chance)
            cheap = solver.cheapest_as_likely(Limits())
            own_chance, own_cost = worth(problem, cheap.plan())
            assert own_chance >= -cheap.value * (1 - ROUNDING)
            if rarest == 10 or chance == 1:
                assert own_cost <= cost * Fraction(100_001, 100_000)


@pytest.mark.parametrize(("criterion", "strategy"), [(WORST_COST, "idastar"), (WORST_DEPTH, "ids")])
def test_the_worst_case_is_that_of_another_search(criterion, strategy):
    plans = 0
    for seed in range(3 * SEEDS):
        problem = random_gamble(seed, 6, 10)
        known = solve(problem, guarantee="strong", strategy=strategy).plan
        _, found = solved(problem, criterion, turn=seed)
        assert found.unsolvable == (known is None)
        if known:
            plan, plans = found.plan(), plans + 1
            verify(problem, plan)
            figures = [getattr(each.policy.bounds, criterion.name) for each in (plan, known)]
            assert figures == [found.value, found.bound]
    assert plans > 5


def test_a_solver_that_is_cut_short_gives_a_plan_that_keeps_its_value():
    plans = 0
    for seed in range(SEEDS):
        problem = random_gamble(seed, 30, 10)
        solver = ExactSolver(Request(Dynamics(problem), BEST_EFFORT, Limits()))
        solver.advance(5000)
        if (found := solver.conclude(Limits())).plan:
            plans += 1
            assert found.bound == -math.inf
            assert worth(problem, found.plan())[0] >= -found.value * (1 - ROUNDING)
    assert plans > 5
