"""What `solve` accepts and refuses under the criteria of odds."""

import json
import math

import pytest
from click.testing import CliRunner

from domains import ErraticVacuum, SlipperyVacuum
from planner import (
    BeliefProblem,
    FrontierSearch,
    ModelError,
    Problem,
    UsageError,
    check_problem,
    solve,
)
from planner.cli import main

CRITERIA = [{"objective": "expected-cost"}, {"guarantee": "best-effort"}]


def coin(chances, **members):
    methods = {
        "initial": "tails",
        "actions": lambda self, state: ["toss"] * (state == "tails"),
        "is_goal": lambda self, state: state == "heads",
        "chances": lambda self, state, action: chances,
    }
    return type("Coin", (Problem,), methods | members)()


@pytest.mark.parametrize("options", CRITERIA)
@pytest.mark.parametrize("strategy", ["dfs", "ids", "greedy", "idastar", FrontierSearch(id)])
def test_a_strategy_that_cannot_serve_says_so(strategy, options):
    name = strategy if isinstance(strategy, str) else "FrontierSearch"
    with pytest.raises(UsageError, match=f'"{name}" cannot serve "{next(iter(options.values()))}"'):
        solve(SlipperyVacuum(), strategy=strategy, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "expected-cost", "guarantee": "strong"}, 'not with "strong"'),
        ({"objective": "expected_cost"}, 'did you mean "expected-cost"'),
        ({"objective": "expected-cost", "tolerance": -1}, "tolerance"),
        ({"objective": "expected-cost", "tolerance": math.nan}, "tolerance"),
    ],
)
def test_senseless_options_are_named(options, message):
    with pytest.raises(UsageError, match=message):
        solve(SlipperyVacuum(), **options)


@pytest.mark.parametrize("options", CRITERIA)
def test_beliefs_are_refused(options):
    with pytest.raises(UsageError, match="refused"):
        solve(BeliefProblem(ErraticVacuum()), **options)


def test_options_without_effect_are_warned_of():
    with pytest.warns(UserWarning, match="tolerance"):
        solve(ErraticVacuum(), tolerance=0.1)
    with pytest.warns(UserWarning, match="expected_heuristic"):
        result = solve(coin([("heads", 1)]), objective="expected-cost", heuristic=lambda s: 99)
    assert result.bounds == pytest.approx((1, 1))


@pytest.mark.parametrize(
    "chances",
    [
        [("heads", 0.25), ("tails", 0.75)],
        [("heads", 0.125), ("tails", 0.75), ("heads", 0.125), ("edge", 0)],
        {"heads": 0.25, "tails": 0.75},
        {("heads", 0.25), ("tails", 0.75)},
    ],
)
def test_chances_in_any_usual_form(chances):
    assert solve(coin(chances), objective="expected-cost").bounds == pytest.approx((4, 4))
    assert solve(coin(chances), guarantee="strong-cyclic").plan.objective is None


@pytest.mark.parametrize(
    ("chances", "cause"),
    [
        ([("heads", 0.5)], "add up to 0.5"),
        ([("heads", 1.5), ("tails", -0.5)], "probability 1.5"),
        ([("heads", math.nan)], "probability nan"),
        ([(1, "heads")], "probability 'heads'"),
        (["heads"], "not an .outcome, probability. pair"),
        (None, "returned None"),
        ([(["heads"], 1)], "unhashable"),
    ],
)
def test_bad_chances_name_the_state_and_the_action(chances, cause):
    for attempt in lambda p: solve(p, objective="expected-cost"), solve, check_problem:
        with pytest.raises(ModelError, match=cause) as raised:
            attempt(coin(chances))
        assert "action 'toss' in state 'tails'" in str(raised.value)


def test_a_problem_with_neither_results_nor_chances_is_abstract():
    with pytest.raises(TypeError, match="results"):
        type("Bare", (Problem,), {"actions": id, "is_goal": id, "chances": {}})()


def test_no_sure_plan_points_to_best_effort():
    problem = coin([("heads", 0.7), ("lost", 0.3)])
    for options in {"guarantee": "strong-cyclic"}, {"objective": "expected-cost"}:
        result = solve(problem, **options)
        assert "best-effort" in result.summary()
        assert "best-effort" in result.explain()
    assert "is 0.7, and no plan is better" in solve(problem, guarantee="best-effort").summary()
    hopeless = solve(coin([("lost", 1)]), guarantee="best-effort")
    assert (hopeless.status, hopeless.bounds) == ("unsolvable", (0, 0))
    assert "dead end" in hopeless.explain()


def test_an_endless_problem_gets_its_best_plan_so_far():
    class Haggle(Problem):
        initial = 1

        def actions(self, state):
            return ["haggle", "pay"]

        def chances(self, state, action):
            return [(0, 1)] if action == "pay" else [(state + 1, 1)]

        def cost(self, state, action, outcome):
            return 1 + 1 / state if action == "pay" else 0

        def is_goal(self, state):
            return state == 0

    for limit in {"max_states": 500}, {"time_limit": 0.2}:
        result = solve(Haggle(), objective="expected-cost", **limit)
        assert (result.status, result.optimal) == ("solved", False)
        assert result.limit in next(iter(limit))
        assert result.bounds[0] <= 1 < result.plan.worst_cost <= result.bounds[1] < 1.1


def test_the_command_line_from_solving_to_evaluating(tmp_path):
    def planner(*words):
        done = CliRunner().invoke(main, [*words, "--json"], catch_exceptions=False)
        return json.loads(done.stdout)

    plan = str(tmp_path / "plan.json")
    solved = planner("solve", "slippery-vacuum:slip=0.5", "--objective=expected-cost", "-o", plan)
    assert solved["bounds"] == pytest.approx([4, 4])
    assert planner("evaluate", "slippery-vacuum:slip=0.5", plan)["expected_cost"] == 4
    table = planner("compare", "slippery-vacuum", "--guarantee=best-effort")
    assert [row["strategy"] for row in table] == ["bfs", "ucs", "astar"]
    assert {tuple(row["bounds"]) for row in table} == {(1, 1)}
