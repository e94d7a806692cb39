"""The named heuristics for factored problems. All let the agent pick the outcomes."""

from collections.abc import Callable
from math import inf

import attrs

from planner.factored.ground import GroundAction, GroundTask
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.relaxation.relevance import Relevance, results_of
from planner.support.limits import Limits

ADMISSIBLE = frozenset({"hmax", "lmcut"})
MOST_SPLIT = 8  # an action with more outcomes stays one operator, which gives them all
DEAREST = 1e290  # sums of prices stay finite


def make_heuristic(
    ground: GroundTask,
    name: str,
    limits: Limits | None = None,
    on_average: bool = False,
    finite: bool = False,
) -> Callable[[bytes], float]:
    """The heuristic of this name: "hmax", "lmcut", "hadd" or "ff".

    It estimates the worst case, or `on_average` the expected cost. It gives inf only where no goal
    can be reached at all, and if `finite`, not even there.
    """
    limits = limits or Limits()
    relevant, useful = Relevance(ground, limits).find()
    prices = []
    for action in ground.actions:
        limits.check()
        if not on_average:
            prices.append(min([outcome.cost for outcome in action.outcomes]))
        elif action.has_fixed_odds:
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

    if not finite:
        return estimate
    far = 1 + sum(prices)
    return lambda state: min(estimate(state), far)


def with_a_proof(
    estimate: Callable[[bytes], float], ground: GroundTask, start: bytes, limits: Limits
) -> Callable[[bytes], float]:
    """The same estimate, for a search from `start`. If that drags on, it tries intervals."""
    from planner.factored.relaxation.reachability import is_out_of_reach, states_worth_a_proof

    calls, due, is_dead = 0, states_worth_a_proof(ground), False

    def patient(state: bytes) -> float:
        nonlocal calls, is_dead
        calls += 1
        if calls == due:
            is_dead = is_out_of_reach(ground, start, limits)
        return inf if is_dead else estimate(state)

    return patient


def mean_price(action: GroundAction, relevant: bytearray) -> float:
    """Of trying until something is gained. An outcome that gains nothing is no better than none."""
    spent = gaining = 0.0
    for outcome in action.outcomes:
        spent += outcome.chance * outcome.cost_on_average
        gains = [x for x in results_of(outcome) if relevant[x] and x not in action.precondition]
        gaining += outcome.chance * bool(gains or outcome.conditional)
    return min(spent / gaining, DEAREST) if gaining else 0.0


def _landmark_cut(
    ground: GroundTask, relevant: bytearray, useful: bytearray, prices: list[float], limits: Limits
) -> Callable[[bytes], float]:
    """LM-cut with an action for each outcome, so that one step cannot pay for the gains of two."""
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


def cost_of_one_call(ground: GroundTask, name: str) -> float:
    """The work of one estimate, in readings of an edge. LM-cut explores the task several times."""
    return (16.0 if name == "lmcut" else 2.0) * (len(ground.actions) + 100)
