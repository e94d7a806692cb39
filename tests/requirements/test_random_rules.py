"""Random models with random rules, against whole runs and against counters in plain Python."""

import os
from functools import cache
from random import Random

import pytest

from planner import (
    Model,
    Outcome,
    Problem,
    evaluate,
    limit_cost,
    limit_faults,
    require,
    solve,
    verify,
)
from planner.requirements.progression import Progression
from planner.transforms.monitored import _Tracker
from tests.support.random_rules import formula_of, holds_on, random_formula

SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", 60)))


def test_both_readings_agree_with_the_definition_on_whole_runs():
    random = Random(0)
    tests = [lambda state, bit=bit: bool(state >> bit & 1) for bit in range(3)]
    for _ in range(400):
        tree = random_formula(random, 3, random.randint(1, 3))
        given = [formula_of(tree, tests)]
        for reader in Progression(given, lambda test, state: test(state)), _Tracker(given):
            for _ in range(6):
                run, memory = [random.randrange(8) for _ in range(6)], reader.first
                for end, state in enumerate(run, 1):
                    accepts = memory is not None and reader.accepts(memory, state)
                    assert accepts == holds_on(tree, run[:end], tests), (tree, run[:end])
                    memory = None if memory is None else reader.after(memory, state)


class World:
    """Two flags and a counter, as a `Model` and as plain data."""

    def __init__(self, random):
        model, self.actions = Model(), {}
        a, b = [model.variable(name, [False, True], False) for name in "ab"]
        n = model.variable("n", range(4), 1)
        self.conditions = [a, ~b | (n >= 3), n >= 2]
        self.tests = [lambda s: s[0], lambda s: not s[1] or s[2] >= 3, lambda s: s[2] >= 2]
        for name in "pqrst":
            ways, outcomes = [], {}
            for label, chance in enumerate(random.choice([[1], [0.75, 0.25], [0.25, 0.5, 0.25]])):
                flags = {x: random.random() < 0.5 for x in (0, 1) if random.random() < 0.5}
                step, cost = random.choice([-1, 0, 0, 1]), random.choice([1, 1, 2, 0.5])
                ways.append((flags, step, chance, cost))
                effect = {(a, b)[x]: value for x, value in flags.items()} | {n: n + step}
                outcomes[f"way {label}"] = Outcome(effect, chance, cost)
            needs = random.choice([None, 0, 1, 2])
            when = [n + step >= 0 for _, step, *_ in ways] + [n + x[1] <= 3 for x in ways]
            when += [] if needs is None else [self.conditions[needs]]
            model.action(name, when, outcomes=outcomes)
            self.actions[name] = needs, ways
        self.goal = random.randrange(3)
        self.task = model.task(self.conditions[self.goal])


class ByHand(Problem):
    """The world with a count of faults and of cost in its states."""

    def __init__(self, world, faults=None, budget=None):
        self.world, self.faults, self.budget = world, faults, budget
        self.initial = (False, False, 1), 0, 0

    def actions(self, state):
        own, _, spent = state
        return [
            name
            for name, (needs, ways) in self.world.actions.items()
            if (needs is None or self.world.tests[needs](own))
            and all(0 <= own[2] + way[1] <= 3 for way in ways)
            and (self.budget is None or spent <= self.budget)
        ]

    def chances(self, state, action):
        (own, faults, spent), ways, found = state, self.world.actions[action][1], {}
        normal = max(ways, key=lambda way: way[2])
        for way in [normal] if faults == self.faults else ways:
            after = way[0].get(0, own[0]), way[0].get(1, own[1]), own[2] + way[1]
            found.setdefault(after, []).append(way)
        total = sum(way[2] for each in found.values() for way in each)
        return [
            (
                (
                    after,
                    faults + (self.faults is not None and all(x is not normal for x in each)),
                    0 if self.budget is None else spent + max(x[3] for x in each),
                ),
                sum(way[2] for way in each) / total,
            )
            for after, each in found.items()
        ]

    def is_goal(self, state):
        in_budget = self.budget is None or state[2] <= self.budget
        return in_budget and self.world.tests[self.world.goal](state[0])


def best_chance(problem, tree, tests):
    """By trying every run, of which a budget leaves finitely many."""

    @cache
    def value(state, run):
        if problem.is_goal(state) and holds_on(tree, run, tests):
            return 1
        ways = [problem.chances(state, action) for action in problem.actions(state)]
        return max([sum(p * value(to, (*run, to[0])) for to, p in way) for way in ways], default=0)

    return value(problem.initial, (problem.initial[0],))


def by_values(test):
    return lambda values: test((values["a"], values["b"], values["n"]))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_best_chance_under_all_three_rules(seed):
    random = Random(seed)
    world, tree = World(random), random_formula(random, 3, random.randint(1, 3))
    faults, budget = random.choice([None, 0, 1, 2]), random.choice([2, 2.5, 3])
    wanted = best_chance(ByHand(world, faults, budget), tree, world.tests)
    for tests in world.conditions, list(map(by_values, world.tests)):
        problem = limit_cost(require(world.task, formula_of(tree, tests)), budget)
        problem = problem if faults is None else limit_faults(problem, faults)
        result = solve(problem, guarantee="best-effort")
        assert result.bounds == pytest.approx((wanted, wanted), abs=1e-5)
        if wanted:
            assert evaluate(problem, result.plan).probability == pytest.approx(wanted, abs=1e-5)
        for guarantee in "strong", "strong-cyclic":
            plan = solve(problem, guarantee=guarantee).plan
            assert (plan is not None) == (wanted > 1 - 1e-9)
            assert plan is None or verify(problem, plan).worst_cost <= budget


@pytest.mark.parametrize("seed", SEEDS)
def test_the_ground_product_agrees_with_the_one_over_states(seed):
    random = Random(-seed)
    world = World(random)
    for _ in range(4):
        trees = [
            random_formula(random, 3, random.randint(1, 3)) for _ in range(random.randint(1, 2))
        ]
        ground, listed = [
            require(world.task, *[formula_of(tree, tests) for tree in trees])
            for tests in (world.conditions, list(map(by_values, world.tests)))
        ]
        if (faults := random.choice([None, 0, 1])) is not None:
            ground, listed = limit_faults(ground, faults), limit_faults(listed, faults)
        for options in {"objective": "cost"}, {"objective": "expected-cost"}, {}:
            one, other = solve(ground, **options), solve(listed, **options)
            assert one.status == other.status
            if "expected-cost" in options.values():
                assert one.bounds == pytest.approx(other.bounds, rel=1e-5)
            if one.plan is not None:
                reports = verify(ground, one.plan), verify(listed, other.plan)
                assert "cost" not in options.values() or len({x.worst_cost for x in reports}) == 1
