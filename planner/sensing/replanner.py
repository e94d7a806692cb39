"""`replan`, for a problem whose states are beliefs."""

from typing import Any

from planner.model.hidden import HiddenProblem
from planner.plan import Plan
from planner.plans.policies.controller import Controller, PerceptArm, new_controller
from planner.plans.policies.steps import numbering
from planner.search.solver import UNSOLVABLE, Progress, Request, Solver
from planner.sensing.cyclic import GOAL_NODE, BeliefCyclicSearch, BeliefNode, BeliefWeakPlanner


class BeliefReplanner(Solver):
    """Finds a strong-cyclic plan in one turn, or proves that there is none.

    Its plans share their parts, and are not optimal.
    """

    def __init__(self, request: Request, planner: BeliefWeakPlanner) -> None:
        self._request, self._planner = request, planner

    def advance(self, work: float) -> Progress:
        dynamics, criterion, limits, _ = self._request
        problem: Any = dynamics.problem
        first = BeliefCyclicSearch(problem, self._planner, limits).run()
        self.finished = True
        if first is None:
            return UNSOLVABLE
        plan = Plan[Any, Any](criterion.guarantee, _controller(problem, first))
        return Progress(lambda: plan)


def _controller(problem: HiddenProblem[Any, Any], first: BeliefNode) -> Controller:
    """The controller of the nodes that the first leads to."""
    order, numbers = numbering(first, lambda node: [e.target for e in node.edges], [GOAL_NODE])
    arms = [
        [
            PerceptArm(
                e.seen, numbers[e.target], problem.dearest(node.belief, node.action, e.belief)
            )
            for e in node.edges
        ]
        for node in order
    ]
    beliefs, actions = [node.belief for node in order], [node.action for node in order]
    return new_controller(problem, beliefs, actions, arms).merged()
