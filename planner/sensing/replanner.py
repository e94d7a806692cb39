"""`replan`, for a problem whose states are beliefs."""

from typing import Any

from planner.model.hidden import HiddenProblem
from planner.plan import Plan
from planner.plans.policies.controller import Arm, Controller, merged, node_for
from planner.plans.policies.steps import GOAL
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
    order = [] if first is GOAL_NODE else [first]
    numbers, nodes = {first: 0, GOAL_NODE: GOAL}, []
    for node in order:
        arms = []
        for edge in node.edges:
            assert edge.target is not None
            if edge.target not in numbers:
                numbers[edge.target] = len(order)
                order.append(edge.target)
            cost = problem.dearest(node.belief, node.action, edge.belief)
            arms.append(Arm(edge.seen, numbers[edge.target], cost))
        nodes.append(node_for(problem, node.belief, node.action, tuple(arms)))
    beliefs = [node.belief for node in order]
    return merged(Controller(problem, nodes, problem.hiding is not None, beliefs=beliefs))
