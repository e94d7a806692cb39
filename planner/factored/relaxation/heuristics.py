"""The named heuristics for factored problems. All let the agent pick the outcomes."""

from collections.abc import Callable

import attrs

from planner.factored.ground import GroundAction, GroundTask, literals_of
from planner.factored.problem import (
    HEURISTIC_NAMES,
    FactoredProblem,
    costs_as_ground,
    moves_as_ground,
)
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.relaxation.relevance import Relevance
from planner.support.errors import UsageError
from planner.support.limits import Limits

ADMISSIBLE = frozenset({"blind", "hmax", "lmcut"})
MOST_SPLIT = 8  # an action with more outcomes stays one operator, which gives them all
DEAREST = 1e290  # sums of prices stay finite


def make_heuristic(
    task: FactoredProblem, name: str, limits: Limits | None = None, on_average: bool = False
) -> Callable[[bytes], float]:
    """A function of the state. It gives inf only where no goal can be reached at all.

    It estimates the worst case, or `on_average` the expected cost.
    """
    if name not in HEURISTIC_NAMES:
        raise UsageError(f"unknown heuristic {name!r}; choose from {', '.join(HEURISTIC_NAMES)}")
    if name == "blind":
        return lambda state: 0
    ground, limits = task.ground, limits or Limits()
    relevant, useful = Relevance(ground, limits).find()
    prices = []
    for action in ground.actions:
        limits.check()
        if not on_average:
            prices.append(min([outcome.cost for outcome in action.outcomes]))
        elif action.draw is None:
            prices.append(mean_price(action, relevant))
        else:  # its chances are only nominal
            prices.append(min([x.cost if x.mean_cost is None else 0 for x in action.outcomes]))
    if name == "lmcut":
        estimate = _landmark_cut(ground, relevant, useful, prices, limits)
    else:
        if name not in ADMISSIBLE:
            # Free actions would leave the search without a slope to follow.
            least = min([price for price in prices if price], default=1)
            prices = [price or least for price in prices]
        graph = RelaxedGraph(ground, relevant, useful, limits)
        exploration = Exploration(graph, prices, name != "hmax")
        explore = exploration.relaxed_plan_cost if name == "ff" else exploration.explore
        goal = (graph.goal,)

        def estimate(state: bytes) -> float:
            return explore(state, goal)

    if moves_as_ground(task):
        return estimate
    # A subclass may have a way on where the ground task has none, so this can only guide.
    far = 1 + sum(prices)
    return lambda state: min(estimate(state), far)


def mean_price(action: GroundAction, relevant: bytearray) -> float:
    """Of trying until something is gained. An outcome that gains nothing is no better than none."""
    spent = gaining = 0.0
    for outcome in action.outcomes:
        spent += outcome.chance * (outcome.cost if outcome.mean_cost is None else outcome.mean_cost)
        gains = [x for x in literals_of(outcome) if relevant[x] and x not in action.precondition]
        gaining += outcome.chance * bool(gains or outcome.conditional)
    return min(spent / gaining, DEAREST) if gaining else 0.0


def _landmark_cut(
    ground: GroundTask, relevant: bytearray, useful: bytearray, prices: list[float], limits: Limits
) -> Callable[[bytes], float]:
    """Each outcome is an action of its own, so that one step cannot pay for the gains of two."""
    from planner.factored.relaxation.lmcut import LandmarkCut

    actions: list[GroundAction] = []
    split_prices = []
    for action in ground.actions:
        limits.check()
        whole = len(action.outcomes) > MOST_SPLIT
        for outcomes in [action.outcomes] if whole else zip(action.outcomes):
            if useful[action.index]:
                actions.append(GroundAction("", None, len(actions), action.precondition, outcomes))
                split_prices.append(prices[action.index])
    split = attrs.evolve(ground, actions=tuple(actions))
    graph = RelaxedGraph(split, relevant, bytearray([1]) * len(actions), limits)
    return LandmarkCut(graph, split_prices).estimate


def is_admissible(task: FactoredProblem, name: str) -> bool:
    return name == "blind" or (name in ADMISSIBLE and costs_as_ground(task))
