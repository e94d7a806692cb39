"""`dfs` against the textbook's recursion, which is in examples/."""

import runpy
from pathlib import Path

import pytest

from planner import solve, verify
from tests.support.random_problems import Table, random_problem

or_search = runpy.run_path(str(Path(__file__).parents[2] / "examples/textbook_search.py"))[
    "or_search"
]


def acyclic(problem):
    moves = {
        state: {
            action: {to if to > state else state + 1: 1 for to in outcomes}
            for action, outcomes in actions.items()
        }
        for state, actions in problem.moves.items()
    }
    return Table(moves, problem.goals)


def as_tree(problem, plan, state):
    if problem.is_goal(state):
        return []
    action = plan.action(state)
    return [action, {to: as_tree(problem, plan, to) for to in problem.results(state, action)}]


@pytest.mark.parametrize("first_seed", range(0, 1200, 200))
def test_without_cycles_the_whole_plan_is_the_recursions(first_seed):
    solved = 0
    for seed in range(first_seed, first_seed + 200):
        problem = acyclic(random_problem(seed, most_states=10))
        plan = solve(problem, strategy="dfs").plan
        assert (plan and as_tree(problem, plan, 0)) == or_search(problem, 0), seed
        solved += plan is not None
    assert 40 < solved < 200


@pytest.mark.parametrize("first_seed", range(0, 1200, 200))
def test_with_cycles_the_verdict_and_first_action_are_the_recursions(first_seed):
    for seed in range(first_seed, first_seed + 200):
        problem = random_problem(seed, most_states=9)
        plan, expected = solve(problem, strategy="dfs").plan, or_search(problem, 0)
        assert (plan and plan.action(0)) == (expected and expected[0]), seed
        if plan:
            verify(problem, plan)


def test_a_failure_is_taken_back_when_its_cause_is_solved():
    moves = {
        0: {"both": {1: 1, 2: 1}},
        1: {"first": {2: 1}, "second": {3: 1}},
        2: {"back": {1: 1}},
    }
    plan = solve(Table(moves, {3}), strategy="dfs").plan
    assert [plan.action(state) for state in (0, 1, 2)] == ["both", "second", "back"]


def test_each_state_is_expanded_once_where_the_recursion_would_try_every_path():
    problem = Table({a: {f"to {b}": {b: 1} for b in range(60)} for a in range(60)}, {99})
    assert solve(problem, strategy="dfs").status == "unsolvable"
    assert problem.expanded == list(range(60))
