"""A turn for greedy search over whole states, which wins where states are few but tangled."""

from planner.errors import LimitReached
from planner.limits import Limits
from planner.model.guided import guided
from planner.model.problem import Guarantee
from planner.replan.controller import Controller, Node, settle
from planner.replan.space import Space
from planner.search.result import Status
from planner.search.strategies import STRATEGIES


def search_whole_states(space: Space, controller: Controller, budget: int) -> Status:
    """Search within `budget` states. A plan that is found becomes part of the controller."""
    limits, exploration = space.limits, space.exploration
    # Progress reports come often enough to carry the other limits.
    share = Limits(
        max_states=int(min(budget, limits.max_states - limits.generated)),
        progress=lambda _: limits.check(),
    )
    result = STRATEGIES["greedy"].search(
        guided(space.task, lambda state: exploration.relaxed_plan_cost(state, space.goal)),
        Guarantee.STRONG if space.strong else Guarantee.STRONG_CYCLIC,
        share,
    )
    limits.check(share.expanded, share.generated)
    if result.limit is not None and result.limit != "states":
        raise LimitReached(result.limit)  # the memory is free again, so the check above may pass
    if result.plan is not None:
        nodes = {step.state: Node(space, step.state, step.action, 0) for step in result.plan.steps}
        for node in nodes.values():
            limits.check()
            node.targets = [
                nodes.get(state) or controller.match(state) for state in node.successors
            ]
        part = list(reversed(nodes.values()))
        settle(space, part)
        controller.close(part)
    return result.status
