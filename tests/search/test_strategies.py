"""What the strategies promise beyond small finite graphs."""

import math
import os
import subprocess
import sys
from unittest import mock

import pytest

from domains import ErraticVacuum, SlipperyGrid, SlipperyVacuum
from planner import FrontierSearch, ModelError, Problem, solve
from tests.support.random_problems import Table

ALL = ["dfs", "bfs", "ucs", "ids", "greedy", "astar", "idastar"]
GUARANTEES = ["strong", "strong-cyclic"]


class Endless(Problem):
    """An infinite tree whose first action always leads away from the plan."""

    initial = ""

    def __init__(self, retry):
        self.retry = retry

    def actions(self, state):
        return ["away", "toward"]

    def results(self, state, action):
        if action == "away":
            return [state + "x", state + "y"]
        return [state + "a", state[:-1] if self.retry else state + "b"]

    def is_goal(self, state):
        return len(state) == 3 and set(state) <= set("ab")


class Corridor(Problem):
    """Each cell offers a gamble whose failure shows only two steps later."""

    initial = 0

    def __init__(self, length):
        self.length = length

    def actions(self, state):
        return ["fall"] * (state == -1) if state < 0 else ["gamble", "step"]

    def results(self, state, action):
        return {"gamble": [state + 1, -1], "step": [state + 1], "fall": [-2]}[action]

    def is_goal(self, state):
        return state == self.length


@pytest.mark.parametrize("strategy", ["bfs", "ucs", "ids", "astar", "idastar"])
@pytest.mark.parametrize("guarantee", GUARANTEES)
def test_a_shallow_plan_is_found_in_an_infinite_space(strategy, guarantee):
    problem = Endless(retry=guarantee == "strong-cyclic")
    result = solve(problem, strategy=strategy, guarantee=guarantee, max_states=2000)
    assert result.plan.action("") == "toward"
    assert result.plan.depth == (3 if guarantee == "strong" else math.inf)


@pytest.mark.parametrize(
    ("strategy", "guarantee", "length"),
    [
        *[(name, kind, 3000) for name in ("dfs", "bfs", "greedy") for kind in GUARANTEES],
        pytest.param("dfs", "strong", 100_000, marks=pytest.mark.compiled),
        pytest.param("bfs", "strong", 100_000, marks=pytest.mark.compiled),
        pytest.param("greedy", "strong-cyclic", 100_000, marks=pytest.mark.compiled),
    ],
)
def test_depth_is_no_obstacle(strategy, guarantee, length):
    assert solve(Corridor(length), strategy=strategy, guarantee=guarantee).plan.depth == length


@pytest.mark.parametrize("strategy", ["dfs", "greedy"])
def test_a_chain_of_traps_is_refuted_in_linear_work(strategy):
    """Each rung dies only once the next has. There is a pause every 1,024 steps of work."""
    moves = {("top", 0): {}}
    for rung in range(1500):
        above = (rung + 1, 0) if rung < 1499 else ("top", 0)
        moves[rung, 0] = {"flip": {(rung, 1): 1}, "gamble": {"goal": 1, above: 1}}
        moves[rung, 1] = {"flip": {(rung, 0): 1}}
    with mock.patch("planner.search.rows.allow_interrupt") as pauses:
        result = solve(Table(moves, ["goal"], (0, 0)), strategy=strategy, guarantee="strong-cyclic")
    assert result.status == "unsolvable"
    assert 0 < pauses.call_count < 300


def test_astar_crosses_a_corridor_in_linear_work():
    moves = {cell: {"back": {max(cell - 1, 0): 1}, "on": {cell + 1: 1}} for cell in range(2000)}
    with mock.patch("planner.search.rows.allow_interrupt") as pauses:
        assert solve(Table(moves, [2000]), strategy="astar").plan.depth == 2000
    assert 0 < pauses.call_count < 100


def test_astar_crosses_a_field_of_uneven_costs_in_linear_work(monkeypatch):
    monkeypatch.setattr("planner.search.aostar.FREE_WORK", 0)
    cells = {(x, y) for x in range(60) for y in range(60)}
    moves = {
        (x, y): {
            to: {to: 1 + (7919 * x + 104729 * y) % 97 / 97}
            for to in sorted(cells & {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)})
        }
        for x, y in cells
    }
    field = Table(moves, [(59, 59)], (0, 0))
    with mock.patch("planner.search.rows.allow_interrupt") as pauses:
        plan = solve(field, strategy="astar").plan
    assert plan.worst_cost == pytest.approx(solve(field, strategy="ucs").plan.worst_cost)
    assert 0 < pauses.call_count < 400


@pytest.mark.parametrize("strategy", ["ucs", "astar", "idastar"])
def test_costs_whose_sum_overflows_do_not_pass_for_a_dead_end(strategy):
    moves = {cell: {"on": {cell + 1: sys.float_info.max}} for cell in range(2)}
    with pytest.raises(ModelError, match="too large to add up"):
        solve(Table(moves, [2]), strategy=strategy)


@pytest.mark.parametrize("strategy", ["bfs", "ids"])
def test_the_first_plan_is_not_taken_for_the_shallowest(strategy):
    # Every state of the long chain is one step from the root, so it is solved first.
    moves = {
        0: {"wide": {1: 1, 2: 1, 3: 1, 4: 1}, "narrow": {5: 1}},
        **{state: {"on": {state + 1: 1}} for state in (1, 2, 3)},
        4: {"on": {9: 1}},
        5: {"on": {6: 1}},
        6: {"on": {9: 1}},
    }
    assert solve(Table(moves, [9]), strategy=strategy).plan.depth == 3


def test_astar_expands_only_the_tips_of_its_best_plan():
    # State 3 has a small g + h, but its sibling shows that the action is dear.
    moves = {
        0: {"dear": {2: 1, 3: 1}, "cheap": {1: 1}},
        1: {"on": {9: 4}},
        2: {"on": {9: 50}},
        3: {"on": {9: 1}},
    }
    problem = Table(moves, [9], estimates={1: 2, 2: 40})
    assert solve(problem, strategy="astar").plan.worst_cost == 5
    assert problem.expanded == [0, 1]


@pytest.mark.parametrize("strategy", ["greedy", "astar", "idastar"])
def test_a_good_heuristic_keeps_the_search_linear(strategy):
    result = solve(ErraticVacuum(squares=60), strategy=strategy)
    assert result.stats.expanded < 10 * 60
    assert strategy == "greedy" or result.plan.worst_cost == 119


def test_a_priority_sees_the_state_and_its_path():
    seen = {}

    def priority(node):
        seen[node.state] = node.g, node.h, node.depth
        return -node.depth, node.g

    moves = {0: {"a": {1: 2.5}}, 1: {"a": {2: 1}}, 2: {"a": {9: 1}}}
    result = solve(Table(moves, [9], estimates={1: 2}), strategy=FrontierSearch(priority))
    assert seen == {0: (0, 0, 0), 1: (2.5, 2, 1), 2: (3.5, 0, 2)}
    assert not result.optimal


def test_the_plan_is_the_cheapest_in_what_was_explored():
    marsh = SlipperyGrid("S.33333G  ..3333..  ........  ........")
    assert solve(marsh, strategy=FrontierSearch(lambda n: (n.g + n.h, n.h))).plan.worst_cost == 11


def test_a_priority_that_does_not_sort_is_reported():
    with pytest.raises(ModelError, match="priority of state 1 is None"):
        solve(ErraticVacuum(), strategy=FrontierSearch(lambda node: None))
    with pytest.raises(ModelError, match="priorities do not sort"):
        solve(ErraticVacuum(), strategy=FrontierSearch(lambda node: (0, node)))


@pytest.mark.parametrize("strategy", ALL)
def test_the_explored_graph_is_kept_on_request(strategy):
    assert solve(ErraticVacuum(), strategy=strategy).graph is None
    graph = solve(ErraticVacuum(), strategy=strategy, keep_graph=True).graph
    action, outcomes = graph.connectors[0][0]
    assert (action, [graph.states[number] for number in outcomes]) == ("Suck", [5, 7])
    assert {graph.states[number] for number in graph.goals} <= {7, 8}
    for status, options in ("unsolvable", {}), ("limit", {"max_states": 2}):
        result = solve(SlipperyVacuum(), strategy=strategy, keep_graph=True, **options)
        assert result.status == status
        assert result.graph.to_dot().startswith("digraph")


SETS_OF_STRINGS = """
from planner import Problem, solve

class Chores(Problem):
    initial = frozenset()
    def actions(self, state):
        return {"wash", "dry", "fold", "iron"} - state
    def results(self, state, action):
        return {state | {action}, state | {action, "dry"}, state | {action, "iron"}}
    def is_goal(self, state):
        return len(state) == 4

for strategy in "dfs bfs ucs ids greedy astar idastar".split():
    for guarantee in "strong", "strong-cyclic":
        result = solve(Chores(), strategy=strategy, guarantee=guarantee)
        print(result.plan, result.stats.expanded)
"""


def test_plans_do_not_depend_on_the_hash_seed():
    outputs = {
        subprocess.run(
            [sys.executable, "-c", SETS_OF_STRINGS],
            env={**os.environ, "PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed in "123"
    }
    assert len(outputs) == 1
    assert b"wash" in outputs.pop()
