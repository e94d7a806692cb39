import math
from collections import defaultdict
from fractions import Fraction
from random import Random

import pytest

from domains import SlipperyVacuum
from planner import (
    GaveUp,
    InvalidPlan,
    LimitReached,
    ModelError,
    Plan,
    Problem,
    UsageError,
    evaluate,
    solve,
    verify,
)
from planner.checking import evaluation, quantiles
from planner.plans.policies import chain, equations
from tests.support.plans import Table, coins, first_choices


class Markov(Problem):
    """{state: [(outcome, chance, cost)]}, from state 0. A state that is not listed is a goal."""

    initial = 0

    def __init__(self, rows):
        self.rows = rows

    def actions(self, state):
        return ["go"] if self.rows[state] else []

    def chances(self, state, action):
        return [(to, chance) for to, chance, _ in self.rows[state]]

    def cost(self, state, action, outcome):
        return next(cost for to, _, cost in self.rows[state] if to == outcome)

    def is_goal(self, state):
        return state not in self.rows

    def plan(self):
        def policy(state):
            if not self.rows[state]:
                raise GaveUp
            return "go"

        return Plan.from_policy(self, "best-effort", policy)


def evaluated(rows, **options):
    problem = Markov(rows)
    return evaluate(problem, problem.plan(), **options)


def random_rows(rng, weights, costs):
    size, rows = rng.randint(1, 8), {}
    for state in range(size):
        targets = rng.sample(range(size + 2), rng.choice([0, 1, 2, 2, 2, 3, 3, 3, 3, 3]))
        drawn = [rng.choice(weights) for _ in targets]
        rows[state] = [
            (to, Fraction(weight, sum(drawn)), rng.choice(costs))
            for to, weight in zip(targets, drawn, strict=True)
        ]
    return rows


def hopeful_states(rows):
    found = set()
    for _ in rows:
        found |= {s for s in rows if any(to in found or to not in rows for to, _, _ in rows[s])}
    return sorted(found)


def exact(rows):
    """The chance and the mean cost, by Gauss-Jordan elimination on fractions."""
    states = hopeful_states(rows)
    if 0 not in states:
        return 0, math.inf
    matrix = [
        [(s == t) - sum((p for to, p, _ in rows[s] if to == t), Fraction(0)) for t in states]
        + [sum(p for to, p, _ in rows[s] if to not in rows), sum(p * c for _, p, c in rows[s])]
        for s in states
    ]
    for i in range(len(states)):
        pivot = [x / matrix[i][i] for x in matrix[i]]
        matrix = [[x - row[i] * y for x, y in zip(row, pivot, strict=True)] for row in matrix]
        matrix[i] = pivot
    chance, cost = matrix[0][-2:]
    return chance, cost if chance == 1 else math.inf


@pytest.mark.parametrize("seed", range(4))
def test_chains_with_traps_free_loops_and_rare_outcomes_agree_with_fractions(seed):
    rng = Random(seed)
    for _ in range(100):
        rows = random_rows(rng, [1, 2, 5, 10**12], [0, 0, 1, 7])
        report, (chance, cost) = evaluated(rows), exact(rows)
        assert (report.method, report.error) == ("exact", 0)
        assert (report.probability == 1, report.probability == 0) == (chance == 1, chance == 0)
        assert report.probability == pytest.approx(chance, rel=1e-12, abs=0)
        assert report.expected_cost == pytest.approx(cost, rel=1e-12, abs=0)
        if all(not rows[s] for s in set(rows) - set(hopeful_states(rows))):
            problem = Markov(rows)
            assert verify(problem, problem.plan()).probability == pytest.approx(chance, rel=1e-12)


def test_quantiles_agree_with_the_distribution_of_the_runs_that_arrive():
    rng, checked = Random(0), 0
    for _ in range(60):
        rows = random_rows(rng, [2, 3, 5], [1, 2, 3])
        report, chance = evaluated(rows), exact(rows)[0]
        mass, arrived = defaultdict(Fraction, {(0, 0): Fraction(1)}), 0
        wanted = [Fraction(q, 100) for q in (90, 50, 10)] if chance else []
        for cost in range(60):
            for state in range(10):
                arrived += mass[cost, state] * (state not in rows)
                for to, p, c in rows.get(state, ()):
                    mass[cost + c, to] += p * mass[cost, state]
            while wanted and arrived >= wanted[-1] * chance:
                assert report.quantile(wanted.pop()) == cost
                checked += 1
    assert checked > 100


def test_the_ends_of_the_distribution():
    rows = {0: [(1, 0.5, 0), (2, 0.25, 9), (3, 0.25, 2)], 1: [(0, 0.5, 0), (3, 0.5, 5)], 2: []}
    assert [evaluated(rows).quantile(q) for q in (0, 0.5, 0.51, 1)] == [2, 2, 5, 5]
    assert evaluated({0: [(0, 0.5, 1), (1, 0.5, 1)]}).quantile(1) == math.inf
    assert evaluated({0: []}).quantile(0.5) == math.inf
    done = evaluated({})
    assert (done.probability, done.expected_cost, done.quantile(0.5)) == (1, 0, 0)


@pytest.fixture
def little_effort(monkeypatch):
    monkeypatch.setattr(quantiles, "EFFORT", 100_000)


def test_a_retry_that_hardly_ever_works(little_effort):
    report = evaluated({0: [(1, 1, 1)], 1: [(0, 1 - 1e-12, 2), (2, 1e-12, 2)]})
    assert (report.probability, report.expected_cost) == (1, pytest.approx(3e12, rel=1e-12))
    assert report.quantile(0.99) == pytest.approx(3e12 * math.log(100), rel=1e-4)
    assert not report.quantile_is_exact(0.99)


def test_a_long_beam_from_which_each_fall_starts_over(little_effort):
    report = evaluated({n: [(n + 1, 0.5, 1), (0, 0.5, 1)] for n in range(130)})
    assert report.expected_cost == pytest.approx(2**131 - 2, rel=1e-14)
    assert report.quantile(0.5) == pytest.approx(2**131 * math.log(2), rel=1e-4)


def test_chances_below_the_range_of_floats_still_decide():
    rows = {n: [(n + 1, 0.5, 1), (0, 0.5, 1)] for n in range(1200)}
    assert evaluated(rows | {1200: [(-1, 0.75, 1), (-2, 0.25, 1)], -2: []}).probability == 0.75


def test_too_many_different_costs_give_an_estimated_quantile(little_effort):
    report = evaluated(
        {n: [(n + 1, 0.5, 0), (~n, 0.5, 0.5**n)] for n in range(30)}
        | {~n: [(n + 1, 1, 0)] for n in range(30)}
    )
    assert report.quantile(0.75) == pytest.approx(1.5, abs=0.08)
    assert not report.quantile_is_exact(0.75)


def test_a_tangled_chain_is_iterated_and_agrees_with_elimination(monkeypatch):
    rng = Random(0)
    rows = [
        [*[(to, 0.2, rng.random()) for to in rng.sample(range(250), 4)], (-1, 0.2, 1)]
        for _ in range(250)
    ]
    monkeypatch.setattr(equations, "FIRST_SHARE", 1)
    iterated = chain.Chain(rows, effort=300_000)
    with pytest.raises(chain.TooTangled):
        chain.Chain(rows, effort=0)
    monkeypatch.setattr(equations, "FIRST_SHARE", 10**6)
    eliminated = chain.Chain(rows)
    assert iterated.expected_cost(0) == pytest.approx(eliminated.expected_cost(0), rel=1e-11)


@pytest.mark.parametrize(("stages", "q", "means"), [(2, 0.5, 1.678347), (3, 0.9, 5.32232)])
def test_rare_retries_in_a_row_have_the_quantiles_of_a_gamma(little_effort, stages, q, means):
    report = evaluated({n: [(n, 1 - 1e-9, 1), (n + 1, 1e-9, 1)] for n in range(stages)})
    assert report.quantile(q) == pytest.approx(1e9 * means, rel=3e-3)


def test_sampled_intervals_hold_the_truth_95_times_in_100():
    risky = {0: [(0, 0.5, 1), (1, 0.1, 1), (2, 0.4, 1)], 1: []}
    sure = {0: [(0, 0.5, 1), (1, 0.5, 2)]}
    for rows, name, truth in [(risky, "probability", 0.8), (sure, "expected_cost", 3)]:
        reports = [evaluated(rows, runs=200, seed=seed) for seed in range(200)]
        assert 180 <= sum(abs(getattr(r, name) - truth) <= r.error for r in reports) < 200
        assert reports[7] == evaluated(rows, runs=200, seed=7) != reports[8]


def test_runs_that_all_agree_leave_an_interval():
    report = evaluated({0: [(1, 1, 1)]}, runs=100)
    assert (report.method, report.probability, report.expected_cost) == ("sampled", 1, 1)
    assert min(report.error, report.probability_error) > 0.03


def test_runs_that_never_end_are_counted_apart(monkeypatch):
    monkeypatch.setattr(evaluation, "PATIENCE", 2000)
    with pytest.warns(UserWarning, match="of 40 runs did not end"):
        report = evaluated({0: [(1, 0.5, 1), (2, 0.5, 1)], 1: [(1, 1, 1)]}, runs=40)
    assert report.unfinished == round(40 * (1 - report.probability)) > 0
    assert report.probability + report.error == pytest.approx(1)


def test_a_plan_with_too_many_states_is_sampled(monkeypatch):
    monkeypatch.setattr(evaluation, "MOST_RUNS", 200)
    report = evaluate(*coins(40), max_states=500)
    assert report.method == "sampled"
    assert abs(report.expected_cost - 60) < 2 * report.error < 2
    assert 55 < report.quantile(0.5) < 65
    with pytest.raises(LimitReached):
        evaluate(*coins(40), time_limit=0)


def test_a_plan_is_judged_on_the_problem_given():
    plan = solve(SlipperyVacuum(), guarantee="strong-cyclic").plan
    assert evaluate(SlipperyVacuum(slip=0.9), plan).expected_cost == pytest.approx(12)
    plan = first_choices(Table({0: {"a": [1]}}))
    assert evaluate(Table({0: {"a": [1, 2]}, 2: {}}), plan).probability == 0.5
    with pytest.raises(InvalidPlan, match="a is not applicable in the state 0"):
        evaluate(Table({0: {"b": [1]}}), plan)
    with pytest.raises(ModelError, match=r"'go' in state 0 .* add up to 0\.5"):
        evaluate(Markov({0: [(1, 0.5, 1)]}), Markov({0: [(1, 1, 1)]}).plan())


@pytest.mark.parametrize("options", [{"runs": 0}, {"runs": 2.5}, {"seed": []}, {"max_states": -1}])
def test_bad_options_are_named(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        evaluated({}, **options)


@pytest.mark.parametrize("q", [-0.1, 99, math.nan, "half"])
def test_a_quantile_is_a_share(q):
    with pytest.raises(UsageError, match="from 0 to 1"):
        evaluated({}).quantile(q)
