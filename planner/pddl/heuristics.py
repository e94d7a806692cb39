"""The named heuristics for factored problems. All let the agent pick the outcomes."""

from collections.abc import Callable

from planner.errors import UsageError
from planner.model.factored import FactoredProblem
from planner.pddl.exploration import Exploration
from planner.pddl.relaxed_graph import RelaxedGraph
from planner.pddl.relevance import find_relevant

NAMES = ("blind", "hmax", "hadd", "ff")
ADMISSIBLE = frozenset({"blind", "hmax"})


def make_heuristic(task: FactoredProblem, name: str) -> Callable[[bytes], float]:
    """A function of the state. It gives inf only where no goal can be reached at all."""
    if name not in NAMES:
        raise UsageError(f"unknown heuristic {name!r}; choose from {', '.join(NAMES)}")
    if name == "blind":
        return lambda state: 0
    ground = task.ground
    literals, useful = find_relevant(ground)
    outcomes = [action.outcomes if useful[action.index] else () for action in ground.actions]
    graph = RelaxedGraph(ground, literals, outcomes)
    prices = [min([outcome.cost for outcome in action.outcomes]) for action in ground.actions]
    if name not in ADMISSIBLE:
        # Free actions would leave the search without a slope to follow.
        least = min([price for price in prices if price], default=1)
        prices = [price or least for price in prices]
    exploration = Exploration(graph, prices, name != "hmax")
    estimate = exploration.relaxed_plan_cost if name == "ff" else exploration.explore
    goal = (graph.goal,)
    return lambda state: estimate(state, goal)
