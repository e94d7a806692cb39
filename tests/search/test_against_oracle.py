import math
import os

import pytest

from planner import FrontierSearch, solve
from tests.support.random_problems import (
    cyclic_states,
    every_policy,
    policy_table,
    random_problem,
    strong_values,
)

OBJECTIVES = {"bfs": "depth", "ids": "depth", "ucs": "cost", "astar": "cost", "idastar": "cost"}
STRATEGIES = [
    *OBJECTIVES,
    "dfs",
    "greedy",
    pytest.param(FrontierSearch(lambda node: (-node.h, node.state % 3, -node.g)), id="perverse"),
]
ROUNDS = int(os.environ.get("PLANNER_TEST_ROUNDS", "400"))


@pytest.fixture(scope="module")
def cases():
    problems = [random_problem(seed, 14 if seed % 4 else 70) for seed in range(ROUNDS)]
    return [
        (
            seed,
            problem,
            {"cost": strong_values(problem)[0], "depth": strong_values(problem, unit=True)[0]},
            0 in cyclic_states(problem),
        )
        for seed, problem in enumerate(problems)
    ]


def test_the_cases_are_of_every_kind(cases):
    kinds = [(best["cost"] < math.inf, cyclic) for _, _, best, cyclic in cases]
    for kind in (True, True), (False, True), (False, False):
        assert kinds.count(kind) > len(cases) / 10


def test_the_oracle_agrees_with_trying_every_policy():
    for seed in range(60):
        problem = random_problem(seed, 5)
        policies = list(every_policy(problem))
        assert strong_values(problem)[0] == min(strong_values(each)[0] for each in policies)
        assert (0 in cyclic_states(problem)) == any(0 in cyclic_states(each) for each in policies)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_strong_plans(strategy, cases):
    objective = OBJECTIVES.get(strategy)
    for seed, problem, best, _ in cases:
        result = solve(problem, strategy=strategy, guarantee="strong")
        assert result.status == ("solved" if best["cost"] < math.inf else "unsolvable"), seed
        if result.plan is None:
            assert not result.optimal
            continue
        followed = policy_table(problem, result.plan.action)
        value = strong_values(followed, unit=objective == "depth")[0]
        assert value < math.inf, seed
        assert (result.optimal, result.objective) == (objective is not None, objective)
        if objective:
            assert value == pytest.approx(best[objective], rel=1e-12, abs=0), seed


def test_astar_is_still_optimal_when_it_expands_in_batches(cases, monkeypatch):
    monkeypatch.setattr("planner.search.aostar.FREE_WORK", -100)
    monkeypatch.setattr("planner.search.aostar.WORK_PER_EDGE", 1e-9)
    test_strong_plans("astar", cases)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_strong_cyclic_plans(strategy, cases):
    for seed, problem, _, solvable in cases:
        result = solve(problem, strategy=strategy, guarantee="strong-cyclic")
        assert result.status == ("solved" if solvable else "unsolvable"), seed
        assert (result.optimal, result.objective) == (False, None)
        if solvable:
            assert 0 in cyclic_states(policy_table(problem, result.plan.action)), seed
