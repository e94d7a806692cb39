import math

import networkx
import pytest

from domains import (
    ErraticVacuum,
    GraphProblem,
    SlipperyGrid,
    SlipperyVacuum,
    TriangleTireworld,
    Vacuum,
)
from domains.fixtures import known_belief_problem, known_problem  # noqa: F401
from planner import UsageError, check_problem, solve

ALL = ["dfs", "bfs", "ucs", "ids", "greedy", "astar", "idastar"]


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_every_strategy_finds_the_known_answers(known_problem, guarantee):  # noqa: F811
    for strategy in ALL:
        known_problem.check(solve(known_problem.problem, strategy=strategy, guarantee=guarantee))


def test_every_strategy_finds_the_known_answers_on_beliefs(known_belief_problem):  # noqa: F811
    assert check_problem(known_belief_problem.problem).complete
    for strategy in ALL:
        known_belief_problem.check(solve(known_belief_problem.problem, strategy=strategy))


def test_the_domains_conform(known_problem):  # noqa: F811
    assert check_problem(known_problem.problem).complete


def test_a_wrong_answer_fails_the_check():
    from domains.fixtures import KnownProblem

    with pytest.raises(AssertionError, match="called optimal at 3"):
        KnownProblem(Vacuum(), 2, 2).check(solve(Vacuum()))
    with pytest.raises(AssertionError, match="not solved"):
        KnownProblem(SlipperyVacuum(), 3, 3).check(solve(SlipperyVacuum()))


def test_two_squares_have_the_textbooks_numbers():
    world = ErraticVacuum()
    sucked = {state: set(world.results(state, "Suck")) for state in world.states()}
    assert sucked == {
        **{1: {5, 7}, 2: {4, 8}, 3: {7}, 4: {2, 4}},
        **{5: {1, 5}, 6: {8}, 7: {3, 7}, 8: {6, 8}},
    }
    assert [world.results(state, "Left") for state in (1, 2, 6)] == [[1], [1], [5]]
    assert [state for state in world.states() if world.is_goal(state)] == [7, 8]
    assert set(SlipperyVacuum().results(1, "Right")) == {1, 2}


def test_suck_may_clean_either_neighbour_but_not_both():
    world = ErraticVacuum(squares=4)
    outcomes = world.results(world.state(1, [0, 1, 2, 3]), "Suck")
    assert [world.dirty(state) for state in outcomes] == [[0, 2, 3], [2, 3], [0, 3]]
    assert world.describe(outcomes[0]) == "at 1, dirty 0 2-3"


@pytest.mark.parametrize("size", [1, 3, 25])
def test_the_safe_way_round_the_triangle(size):
    assert solve(TriangleTireworld(size)).plan.worst_cost == 8 * size - 1


@pytest.mark.shared
def test_the_triangle_has_the_roads_and_spares_of_the_benchmark(shared):
    import re

    text = (shared / "fond/triangle-tireworld/p2.pddl").read_text()
    world, roads, spares = TriangleTireworld(2), set(), set()
    cars = [world.initial]
    for car in cars:
        for action in world.actions(car):
            end = world.results(car, action)[0]
            roads.add((f"{car.row}-{car.column}", f"{end.row}-{end.column}"))
            spares |= {f"{end.row}-{end.column}"} if end.spare else set()
            cars += [] if end in cars else [end]
    assert roads == set(re.findall(r"\(road l-(\S+) l-(\S+?)\)", text))
    assert spares == set(re.findall(r"\(spare-in l-(\S+?)\)", text))


def test_ice_slips_sideways_and_rough_ground_costs():
    grid = SlipperyGrid(["S~4G", "#O##"])
    assert grid.results((0, 1), "East") == [(0, 2), (0, 1), (1, 1)]
    assert (grid.cost((0, 1), "East", (0, 2)), grid.heuristic((1, 1))) == (4, math.inf)
    assert solve(SlipperyGrid("S~4G")).status == "unsolvable"
    assert solve(SlipperyGrid("S~4G"), guarantee="strong-cyclic").status == "solved"


def test_a_plain_graph_gives_shortest_paths():
    graph = networkx.gnm_random_graph(30, 70, seed=1)
    for start, end in graph.edges:
        graph[start][end]["weight"] = (start * end) % 7
    plan = solve(GraphProblem(graph, 3, [29])).plan
    assert plan.worst_cost == networkx.dijkstra_path_length(graph, 3, 29)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ErraticVacuum(squares=0), "squares must"),
        (lambda: Vacuum(initial=9), "not the number of a state"),
        (lambda: TriangleTireworld("big"), "size must"),
        (lambda: SlipperyGrid("S.x.G"), "row 1, column 3"),
        (lambda: SlipperyGrid("..G"), "exactly one S"),
        (lambda: GraphProblem(networkx.path_graph(3), 0, [7]), "7 is not a node"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises(UsageError, match=message):
        make()
