"""The exact solver, in turns of any size, against oracles that share nothing with it."""

import math
from fractions import Fraction
from random import Random

import pytest

from planner import Limits, solve, verify
from planner.dynamics import Dynamics
from planner.model.criteria import BEST_EFFORT, EXPECTED_COST, WORST_COST, WORST_DEPTH
from planner.search.exact import ExactSolver
from planner.search.solver import NOTHING_NEW, Request
from tests.search.test_odds import SEEDS, worth
from tests.support.random_odds import Gamble, best_by_trying_all, random_gamble, solve_exactly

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


def walk(top, bets, ruin):
    """Each bet is a cost, a gain, and the chance of that gain over a loss of 1."""
    start = top // 2

    def name(capital):
        return -1 if capital >= top else (max(capital, 0) - start) % top

    table = {
        name(capital): [
            [(name(capital + gain), chance, cost), (name(capital - 1), 1 - chance, cost)]
            for cost, gain, chance in bets
        ]
        for capital in range(top)
    }
    return Gamble(table | {name(0): []} if ruin else table)


@pytest.fixture
def no_decimals(monkeypatch):
    def refuse(*_):
        pytest.fail("floats should do")

    monkeypatch.setattr("planner.search.mdp.decimal_iteration.iterate_policies", refuse)


@pytest.mark.usefixtures("no_decimals")
def test_long_walks_are_proved_in_floats_and_in_linear_work():
    for top in 300, 3000:
        solver, found = solved(walk(top, [(1, 2, 0.3), (1, 1, 0.5)], ruin=True), BEST_EFFORT)
        assert_holds(found, -0.5)
        assert solver.work() < 2000 * top
        # From 0, where a loss changes nothing, a fair walk takes n * (n + 1) steps to n.
        solver, found = solved(walk(top, [(3, 1, 0.5), (1, 1, 0.5)], ruin=False), EXPECTED_COST)
        assert_holds(found, top * (top + 1) - top // 2 * (top // 2 + 1))
        assert solver.work() < 2000 * top


def best_by_improving(table, policy, sign):
    """Policy iteration in fractions: on chances if `sign` is -1, and on costs if it is 1."""

    def parts(outcomes):
        gain = sum(p * cost if sign > 0 else -p * (to == -1) for to, p, cost in outcomes)
        return gain, {to: p for to, p, _ in outcomes if to in policy}

    while True:
        values, before = solve_exactly({s: parts(table[s][a]) for s, a in policy.items()}), policy
        policy = dict(policy)
        for state in policy:
            worths = [
                gain + sum(p * values[to] for to, p in onward.items())
                for gain, onward in map(parts, table[state])
            ]
            if min(worths) < values[state]:
                policy[state] = worths.index(min(worths))
        if policy == before:
            return values[0]


@pytest.mark.parametrize(("criterion", "sign"), [(BEST_EFFORT, -1), (EXPECTED_COST, 1)])
def test_slow_loops_with_ties_and_jumps_hold_the_exact_value(criterion, sign):
    for seed in range(SEEDS // 10):
        rng, size, table = Random(seed), 16, {}
        for state in range(size):
            table[state] = []
            for _ in range(rng.randint(1, 3)):
                near = {(state + 1) % size, (state - 1) % size, rng.randrange(size)} - {state}
                shares = {to: rng.choice([1, 2]) * 10 ** rng.choice([4, 9]) for to in near}
                shares |= {-1: rng.choice([1, 2])} | ({size: 1} if sign < 0 else {})
                total, cost = sum(shares.values()), rng.choice([0, 1, 1, 5])
                table[state].append([(to, Fraction(n, total), cost) for to, n in shares.items()])
            table[state].append(table[state][0])
        best = best_by_improving(table, dict.fromkeys(table, 0), sign)
        problem = Gamble(table | {size: []})
        _, found = solved(problem, criterion)
        assert_holds(found, best)
        chance, cost = worth(problem, found.plan())
        assert (cost if sign > 0 else -chance) <= found.value + ROUNDING * abs(found.value)


def test_the_second_aim_takes_the_short_way_in_a_large_problem():
    """Every move is as safe as any other, and only the last step is a gamble."""
    edge, half = 100, Fraction(1, 2)
    table = {edge * edge: []}
    for cell in range(edge * edge):
        x, y = divmod(cell, edge)
        moves = [(x - 1, y, 1), (x, y - 1, 1), (x + 1, y + 1, 9), (x + 1, y, 1), (x, y + 1, 1)]
        table[cell] = [
            [(a * edge + b, 1, cost)] for a, b, cost in moves if 0 <= min(a, b) <= max(a, b) < edge
        ]
    table[edge * edge - 1] = [[(-1, half, 1), (edge * edge, half, 1)]]
    solver, found = solved(Gamble(table), BEST_EFFORT)
    cheap = solver.cheapest_as_likely(Limits())
    assert_holds(found._replace(value=cheap.value), -0.5)
    assert cheap.plan().worst_cost == 2 * (edge - 1) + 1
