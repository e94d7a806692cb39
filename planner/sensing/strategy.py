"""`replan`, for a problem whose states are beliefs."""

from typing import Any

from planner.model.hidden import HiddenProblem
from planner.plan import Plan
from planner.plans.policies.controller import Arm, Controller, merged, node_for
from planner.plans.policies.steps import GOAL
from planner.search.solver import UNSOLVABLE, Progress, Request, Solver
from planner.sensing.beliefs import BeliefProblem
from planner.sensing.building import END, Builder, Scout, Vertex


class BeliefReplanner(Solver):
    """Finds a strong-cyclic plan in one turn, or proves that there is none.

    Its plans share their parts, and are not optimal.
    """

    def __init__(self, request: Request) -> None:
        self._request = request

    def advance(self, work: float) -> Progress:
        problem: Any = self._request.dynamics.problem
        first = Builder(problem, _scout(problem, self._request), self._request.limits).run()
        self.finished = True
        if first is None:
            return UNSOLVABLE
        plan = Plan[Any, Any](self._request.criterion.guarantee, _controller(problem, first))
        return Progress(lambda: plan)


def _scout(problem: Any, request: Request) -> Scout:
    if isinstance(problem, BeliefProblem):
        from planner.sensing.listed import ListedScout

        return ListedScout(
            problem, request.heuristic and request.heuristic.estimate, request.limits
        )
    from planner.sensing.guided.scout import GuidedScout

    return GuidedScout(problem, request.limits)


def _controller(problem: HiddenProblem[Any, Any], first: Vertex) -> Controller:
    order = [] if first is END else [first]
    numbers, nodes = {first: 0, END: GOAL}, []
    for vertex in order:
        arms = []
        for way in vertex.ways:
            assert way.target is not None
            if way.target not in numbers:
                numbers[way.target] = len(order)
                order.append(way.target)
            cost = problem.dearest(vertex.belief, vertex.action, way.belief)
            arms.append(Arm(way.seen, numbers[way.target], cost))
        nodes.append(node_for(problem, vertex.belief, vertex.action, tuple(arms)))
    beliefs = [vertex.belief for vertex in order]
    return merged(Controller(problem, nodes, problem.hiding is not None, beliefs=beliefs))
