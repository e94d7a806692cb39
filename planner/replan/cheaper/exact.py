"""The best plan of a small task, by `astar` with a budget, as a controller."""

from math import inf
from typing import Any, NamedTuple

from planner.factored.relaxation.heuristics import make_heuristic
from planner.model.criteria import EXPECTED_COST, STRONG
from planner.plans.plan import Plan
from planner.plans.policies.steps import unfold
from planner.replan.cheaper.tuning import GAIN
from planner.replan.controller import Controller, Node, settle
from planner.replan.space import Space
from planner.search.odds.anytime import OddsSearch
from planner.search.request import ask, plain_request
from planner.search.strategies import STRATEGIES
from planner.support.errors import LimitReached
from planner.support.limits import share_of


class Exact(NamedTuple):
    floor: float  # no plan is cheaper
    root: Node | None = None


def solve_exactly(space: Space, in_hand: float, most_states: int) -> Exact:
    """It gives a root only if that is cheaper than the plan in hand."""
    task, retries = space.task, space.criterion.retries
    bound = make_heuristic(task, "lmcut", space.limits, on_average=retries)
    floor = bound(task.initial)
    if in_hand <= floor * (1 + GAIN) or not most_states:
        return Exact(floor)

    def estimate(state: bytes) -> float:
        return inf if space.is_known_dead(state) else bound(state)

    share = share_of(space.limits, most_states)
    request = plain_request(task, EXPECTED_COST if retries else STRONG, share, estimate)
    try:
        if retries:
            result = OddsSearch(request, to_beat=in_hand * (1 - GAIN)).result()
        else:
            result = ask(STRATEGIES["astar"], request)
    except LimitReached:
        return Exact(floor)
    finally:
        space.limits.check(share.expanded, share.generated)
    floor, cost = result.bounds or (floor, in_hand)
    if result.plan is not None and not retries:
        floor = cost = result.plan.worst_cost
    if result.plan is None or cost >= in_hand * (1 - GAIN):
        return Exact(floor)
    return Exact(floor, _as_controller(space, result.plan, most_states))


def _as_controller(space: Space, plan: Plan[bytes, Any], most_states: int) -> Node | None:
    """A node for each state that the plan reaches, or None if they are too many."""
    try:
        steps = unfold(space.task, plan.policy.action, most=most_states)
    except LimitReached:
        return None
    nodes = {step.state: Node(space, step.state, step.action, 0) for step in steps}
    goals = Controller(space)
    for node in nodes.values():
        node.targets = [nodes.get(state) or goals.match(state) for state in node.successors]
    settle(space, list(reversed(nodes.values())))
    return nodes[space.task.initial]
