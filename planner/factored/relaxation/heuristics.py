"""The named heuristics for factored problems. All let the agent pick the outcomes."""

from collections.abc import Callable

from planner.factored.ground import HEURISTIC_NAMES
from planner.factored.problem import FactoredProblem, costs_as_ground, moves_as_ground
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.relaxation.relevance import find_relevant
from planner.support.errors import UsageError
from planner.support.limits import Limits

ADMISSIBLE = frozenset({"blind", "hmax"})


def make_heuristic(
    task: FactoredProblem, name: str, limits: Limits | None = None
) -> Callable[[bytes], float]:
    """A function of the state. It gives inf only where no goal can be reached at all."""
    if name not in HEURISTIC_NAMES:
        raise UsageError(f"unknown heuristic {name!r}; choose from {', '.join(HEURISTIC_NAMES)}")
    if name == "blind":
        return lambda state: 0
    ground, limits = task.ground, limits or Limits()
    graph = RelaxedGraph(ground, *find_relevant(ground, limits), limits)
    prices = []
    for action in ground.actions:
        limits.check()
        prices.append(min([outcome.cost for outcome in action.outcomes]))
    if name not in ADMISSIBLE:
        # Free actions would leave the search without a slope to follow.
        least = min([price for price in prices if price], default=1)
        prices = [price or least for price in prices]
    exploration = Exploration(graph, prices, name != "hmax")
    estimate = exploration.relaxed_plan_cost if name == "ff" else exploration.explore
    goal = (graph.goal,)
    if moves_as_ground(task):
        return lambda state: estimate(state, goal)
    # A subclass may have a way on where the ground task has none, so this can only guide.
    far = 1 + sum(prices)
    return lambda state: min(estimate(state, goal), far)


def is_admissible(task: FactoredProblem, name: str) -> bool:
    return name == "blind" or (name in ADMISSIBLE and costs_as_ground(task))
