"""What the relaxation says of tasks with numbers, against brute force."""

from functools import cache
from math import inf

import pytest

from planner.factored.ground import holds
from planner.factored.reduction import Reduction
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.relaxation.heuristics import make_heuristic
from planner.factored.relaxation.nogoods import NogoodFinder
from planner.factored.relaxation.reachability import is_out_of_reach
from planner.factored.relaxation.relevance import Relevance
from planner.support.limits import Limits
from tests.support.random_ground import luckiest_costs, moves_of, random_numeric_task

SEEDS = range(120)


@cache
def solved(seed):
    task = random_numeric_task(seed)
    moves = moves_of(task)
    return task, moves, luckiest_costs(task, moves)


@pytest.mark.parametrize("name", ["hmax", "lmcut", "hadd", "ff"])
def test_infinity_is_a_proof_and_the_admissible_ones_are_admissible(name):
    proved = exact = 0
    for seed in SEEDS:
        task, _, costs = solved(seed)
        estimate = make_heuristic(task.ground, name)
        for state, cost in costs.items():
            value = estimate(state)
            assert cost or not value, seed
            assert value < inf or cost == inf, seed
            assert value <= cost + 1e-9 or name in ("hadd", "ff"), seed
            proved += value == inf
            exact += 0 < value == cost < inf
    assert proved > 1000
    assert exact > 200


def test_no_cheapest_path_needs_a_useless_action():
    dropped = 0
    for seed in SEEDS:
        task, moves, costs = solved(seed)
        _, useful = Relevance(task.ground, Limits()).find()
        assert luckiest_costs(task, moves, lambda a, u=useful: u[a.index]) == costs, seed
        dropped += useful.count(0)
    assert dropped > 10


def test_a_reduced_state_is_as_far_from_the_goal():
    merged = 0
    for seed in SEEDS:
        task, _, costs = solved(seed)
        reduction, images = Reduction(task.ground, Limits()), {}
        for state, cost in costs.items():
            assert images.setdefault(reduction.reduced(state), cost) == cost, seed
        merged += len(costs) - len(images)
    assert merged > 10


def test_every_state_with_a_way_to_the_goal_satisfies_each_nogood_clause():
    compared = 0
    for seed in SEEDS:
        task, _, costs = solved(seed)
        ground = task.ground
        graph = RelaxedGraph(ground, *Relevance(ground, Limits()).find(), Limits())
        exploration = Exploration(graph, [1] * len(ground.actions), True)
        finder = NogoodFinder(exploration)
        for dead in [s for s in costs if exploration.explore(s, (graph.goal,)) == inf][:5]:
            clause = finder.clause(finder.unreached(dead))
            assert not any(holds(dead, x) for x in clause), seed
            for state, cost in costs.items():
                assert cost == inf or any(holds(state, x) for x in clause), seed
            compared += any(x >> 1 in ground.comparisons for x in clause)
    assert compared > 50


def test_intervals_prove_only_what_is_so_and_more_than_the_relaxation():
    beyond = 0
    for seed in SEEDS:
        task, _, costs = solved(seed)
        hmax = make_heuristic(task.ground, "hmax")
        for state in [state for state in costs if hmax(state) < inf][::7][:4]:
            if is_out_of_reach(task.ground, state, Limits()):
                assert costs[state] == inf, seed
                beyond += 1
    assert beyond > 3
