"""The bundled domains with their known answers, as pytest fixtures.

pytest_plugins = ["domains.fixtures"]

def test_my_strategy(known_problem):
    known_problem.check(solve(known_problem.problem, strategy=Mine(), guarantee="strong"))
"""

import math
from collections.abc import Callable
from typing import Any

import attrs
import pytest

from domains.game_fixtures import *  # noqa: F403
from domains.graph import GraphProblem
from domains.grid import SlipperyGrid
from domains.tireworld import TriangleTireworld
from domains.vacuum import ErraticVacuum, SlipperyVacuum, Vacuum
from planner import BeliefProblem, Guarantee, Problem, Result, Status, evaluate, verify


@attrs.frozen
class KnownProblem:
    """A problem and its answers. The least worst-case cost and depth are inf if no plan is strong.

    `strong_cyclic` is None where that guarantee is refused.
    """

    problem: Problem[Any, Any]
    worst_cost: float
    depth: float
    strong_cyclic: bool | None = True

    @property
    def strong(self) -> bool:
        return self.depth < math.inf

    def check(self, result: Result[Any, Any]) -> None:
        """Assert that the verdict is right, the plan valid, and any claim to be optimal true."""
        solvable = self.strong if result.guarantee == Guarantee.STRONG else self.strong_cyclic
        if result.guarantee == Guarantee.BEST_EFFORT and not solvable:
            solvable = result.plan is not None  # whether there is any chance is not recorded
        expected = Status.SOLVED if solvable else Status.UNSOLVABLE
        assert result.status == expected, f"the status is {result.status}, not {expected}"
        assert (result.plan is not None) == bool(solvable), (
            "a plan goes with 'solved', and only then"
        )
        if result.plan is None:
            return
        verify(self.problem, result.plan)
        if result.bounds is not None:
            report, (lower, upper) = evaluate(self.problem, result.plan), result.bounds
            value = (
                report.probability if result.objective == "probability" else report.expected_cost
            )
            slack = 3 * report.error + 1e-9 * lower
            assert lower - slack <= value <= upper + slack, f"{value} is not in {result.bounds}"
        elif result.optimal:
            by_depth = result.objective == "depth"
            found = result.plan.depth if by_depth else result.plan.worst_cost
            best = self.depth if by_depth else self.worst_cost
            assert math.isclose(found, best), f"called optimal at {found}, but {best} is possible"


def _detour() -> GraphProblem:
    """The shallowest plan is not the cheapest, and the cheapest passes a loop that is free."""
    import networkx

    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    graph.add_edge("home", "work", action="taxi", cost=9)
    graph.add_edge("home", "stop", action="walk", cost=0)
    graph.add_edge("stop", "home", action="walk", cost=0)
    graph.add_edge("stop", "work", action="bus", cost=0.7)
    graph.add_edge("stop", "depot", action="bus", cost=0.1)
    graph.add_edge("depot", "work", action="walk", cost=0.7)
    return GraphProblem(graph, "home", ["work"])


def _sensorless_vacuum() -> BeliefProblem[int]:
    world = Vacuum()
    return BeliefProblem(world, world.states())


def _local_sensing_vacuum() -> BeliefProblem[int]:
    world = Vacuum()
    return BeliefProblem(world, {1, 3}, world.local_percept)


KNOWN_PROBLEMS: dict[str, Callable[[], KnownProblem]] = {
    "vacuum": lambda: KnownProblem(Vacuum(), 3, 3),
    "clean-vacuum": lambda: KnownProblem(Vacuum(initial=7), 0, 0),
    "erratic-vacuum": lambda: KnownProblem(ErraticVacuum(), 3, 3),
    "erratic-vacuum-5": lambda: KnownProblem(ErraticVacuum(squares=5), 9, 9),
    "slippery-vacuum": lambda: KnownProblem(SlipperyVacuum(), math.inf, math.inf),
    "slippery-grid": lambda: KnownProblem(SlipperyGrid(), 10, 10),
    "icy-bridge": lambda: KnownProblem(SlipperyGrid("#O# S~G"), math.inf, math.inf, False),
    "triangle-tireworld": lambda: KnownProblem(TriangleTireworld(size=2), 15, 15),
    "detour": lambda: KnownProblem(_detour(), 0.8, 1),
}

KNOWN_BELIEF_PROBLEMS: dict[str, Callable[[], KnownProblem]] = {
    "sensorless-vacuum": lambda: KnownProblem(_sensorless_vacuum(), 4, 4, None),
    "local-sensing-vacuum": lambda: KnownProblem(_local_sensing_vacuum(), 3, 3, None),
}


@pytest.fixture(params=KNOWN_PROBLEMS)
def known_problem(request: pytest.FixtureRequest) -> KnownProblem:
    """Each bundled problem in turn, with its answers under both guarantees."""
    return KNOWN_PROBLEMS[request.param]()


@pytest.fixture(params=KNOWN_BELIEF_PROBLEMS)
def known_belief_problem(request: pytest.FixtureRequest) -> KnownProblem:
    """The textbook's belief problems, which take only the strong guarantee."""
    return KNOWN_BELIEF_PROBLEMS[request.param]()


@pytest.fixture
def vacuum() -> Vacuum:
    return Vacuum()


@pytest.fixture
def erratic_vacuum() -> ErraticVacuum:
    return ErraticVacuum()


@pytest.fixture
def slippery_vacuum() -> SlipperyVacuum:
    return SlipperyVacuum()


@pytest.fixture
def slippery_grid() -> SlipperyGrid:
    return SlipperyGrid()


@pytest.fixture
def triangle_tireworld() -> TriangleTireworld:
    return TriangleTireworld(size=2)
