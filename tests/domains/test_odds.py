import networkx
import pytest

from domains import ErraticVacuum, GraphProblem, SlipperyGrid, SlipperyVacuum, TriangleTireworld
from planner import ModelError, UsageError, evaluate, solve
from planner.dynamics import Dynamics

MAKERS = [
    lambda chance: ErraticVacuum(4, erratic=chance),
    lambda chance: SlipperyVacuum(3, slip=chance),
    lambda chance: SlipperyGrid(slip=chance),
    lambda chance: TriangleTireworld(2, flat=chance),
]


@pytest.mark.parametrize("make", MAKERS)
def test_chances_agree_with_results_and_estimates_with_every_step(make):
    problem = make(0.3)
    odds, states = Dynamics(problem), [problem.initial]
    estimate = getattr(problem, "expected_heuristic", lambda state: 0)
    for state in states:
        if problem.is_goal(state):
            assert estimate(state) == 0
            continue
        for action in problem.actions(state):
            found = odds.odds(state, action)
            assert [o for o, _, _ in found] == list(dict.fromkeys(problem.results(state, action)))
            assert found[0][1] == pytest.approx(0.7 if found[1:] else 1)
            assert all(estimate(state) <= cost + estimate(o) for o, _, cost in found)
            states += [o for o, _, _ in found if o not in states]


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("chance", [0, 1, "often", float("nan")])
def test_a_mishap_is_neither_sure_nor_impossible(make, chance):
    with pytest.raises(UsageError, match="above 0 and below 1"):
        make(chance)


def test_a_subclass_with_other_rules_inherits_no_odds_and_no_estimate():
    class Leaping(SlipperyVacuum):
        def results(self, state, action):
            return [7, 8]

    problem = Leaping(slip=0.1)
    assert evaluate(problem, solve(problem).plan).expected_cost == 1
    assert [p for _, p, _ in Dynamics(problem).odds(1, "Suck")] == [0.5, 0.5]
    assert problem.expected_heuristic(1) == 0


def test_a_graphs_edges_give_odds_that_are_checked():
    def problem(chance):
        graph = networkx.MultiDiGraph()
        graph.add_edge("home", "work", action="bus", cost=2, probability=chance)
        graph.add_edge("home", "depot", action="bus", cost=1)
        graph.add_edge("depot", "work", cost=5)
        return GraphProblem(graph, "home", ["work"])

    plan = solve(problem(None)).plan
    assert evaluate(problem(0.75), plan).expected_cost == 3
    assert evaluate(problem(None), plan).expected_cost == 4
    with pytest.raises(ModelError, match="'bus' in state 'home'"):
        problem("high")
