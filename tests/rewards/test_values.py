"""Bounds and plans, against exact arithmetic and a linear program."""

import math
import os
from contextlib import suppress
from fractions import Fraction

import pytest

from planner import ModelError, evaluate, solve, verify
from tests.rewards.processes import Table, by_every_policy, by_induction, by_linear_program, seeded

SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", "150")))


def check(table, result, best, steps=1000):
    low, high = result.bounds
    assert result.optimal
    assert low <= best <= high
    assert high - low <= 2e-6 * abs(best) + 1e-9 * steps  # gains and losses may cancel
    earned = evaluate(table, result.plan).expected_reward
    assert low - 1e-9 * (1 + abs(low)) <= earned <= high + 1e-9 * (1 + abs(high))
    verify(table, result.plan)


@pytest.mark.parametrize("discount", [0, 0.5, 0.95, 0.999, 0.999999])
def test_discounts_agree_with_every_policy(discount):
    for seed in SEEDS:
        table = seeded(seed, 4)
        check(
            table,
            solve(table, discount=discount),
            by_every_policy(table, discount),
            1 / (1 - discount),
        )


@pytest.mark.parametrize("discount", [0.9, 0.999])
def test_discounts_agree_with_a_linear_program_in_every_state(discount):
    pytest.importorskip("scipy")
    for seed in SEEDS[::3]:
        table = seeded(seed, 40)
        result = solve(table, discount=discount, everywhere=True)
        values = by_linear_program(table, discount)
        size = max(map(abs, values.values()))
        assert result.optimal
        assert result.bounds == pytest.approx([values[0]] * 2, rel=2e-6, abs=1e-7 * size)
        for state in filter(table.moves, values):
            row = table.rows[state][result.plan.action(state)]
            own = sum([float(p) * (r + discount * values[to]) for to, p, r in row])
            assert own == pytest.approx(values[state], abs=1e-5 * size)


@pytest.mark.parametrize(("discount", "horizon"), [(1, 0), (1, 1), (1, 12), (0.75, 7)])
def test_horizons_agree_with_backward_induction(discount, horizon):
    for seed in SEEDS:
        table = seeded(seed)
        result = solve(table, discount=discount, horizon=horizon)
        check(table, result, by_induction(table, discount, horizon)[0])


def test_totals_agree_with_every_policy():
    kinds = set()
    for seed in range(4 * len(SEEDS)):
        table = seeded(seed, 5)
        best = by_every_policy(table)
        kinds.add(best if math.isinf(best) else (best > 0) - (best < 0))
        if math.isinf(best):
            with pytest.raises(ModelError, match="gains for ever" if best > 0 else "loses"):
                solve(table)
        else:
            check(table, solve(table), best)
    assert len(kinds) == 5


def test_the_error_shows_the_loop():
    table = Table({0: {"go": [(1, 1, 0)]}, 1: {"buy": [(2, 1, -3)]}, 2: {"sell": [(1, 1, 4)]}})
    with pytest.raises(ModelError, match=r"in 2, do sell \(reward 4\)\n  in 1, do buy \(reward -3"):
        solve(table)


def test_rounding_adds_up_to_no_miss_over_a_million_steps():
    for seed in SEEDS:
        gain, loss = 1 + seed / 7, -seed / 11
        row = [(0, Fraction(1, 4), gain), (1, Fraction(3, 4), gain)]
        table = Table({0: {"on": row}, 1: {"on": [(0, 1, loss)]}})
        low, high = solve(table, discount=0.999999, tolerance=1e-12).bounds
        assert low <= by_every_policy(table, 0.999999) <= high


def test_a_tiny_value_keeps_its_digits():
    rows = {state: {"on": [(state + 1, 1, state == 199)]} for state in range(200)}
    result = solve(Table(rows), discount=0.5)
    assert result.optimal
    assert result.bounds == pytest.approx([0.5**199] * 2, rel=1e-6, abs=0)


def test_a_vast_horizon_ends_when_nothing_changes():
    result = solve(Table({0: {"stay": [(0, 1, 1)]}}), discount=0.5, horizon=10**9)
    assert result.bounds == pytest.approx((2, 2))


@pytest.mark.parametrize(
    ("aim", "figure"),
    [
        ({"objective": "expected-cost"}, "expected_cost"),
        ({"guarantee": "best-effort"}, "probability"),
        ({"objective": "reward"}, "expected_reward"),
    ],
)
def test_a_plan_for_everywhere_is_the_best_from_each_state(aim, figure):
    for seed in SEEDS[::2]:
        table = seeded(seed, 7)
        for actions in table.rows.values():
            for row in actions.values() if figure != "expected_reward" else ():
                row[:] = [(to, chance, -abs(reward)) for to, chance, reward in row]
        try:
            plan = solve(table, everywhere=True, **aim).plan
        except ModelError:
            continue
        for state in table.reachable() if plan else ():
            moved = Table(table.rows, table.goals)
            moved.initial = state
            with suppress(ModelError):
                if best := solve(moved, **aim).plan:
                    own, wanted = [getattr(evaluate(moved, x), figure) for x in (plan, best)]
                    assert own == pytest.approx(wanted, rel=1e-5, abs=1e-6)
