"""`replan`, for a problem whose states are beliefs."""

from typing import Any

import attrs

from planner.model.criteria import STRONG
from planner.model.hidden import HiddenProblem, as_hidden
from planner.plans.plan import Plan
from planner.plans.policies.controller import Arm, Controller, merged, node_for
from planner.plans.policies.steps import GOAL, UNBOUNDED
from planner.search.request import Request, Searcher, ask
from planner.search.result import Result, Status
from planner.search.strategies import STRATEGIES
from planner.sensing.beliefs import BeliefProblem
from planner.sensing.building import END, Builder, Scout, Vertex
from planner.support.process import interrupting


class BeliefReplan(Searcher):
    """Sound and complete for both guarantees. Its plans share their parts, and are not optimal."""

    def _answer(self, request: Request) -> Result[Any, Any]:
        problem, limits = as_hidden(request.problem), request.limits
        guarantee = request.criterion.guarantee
        assert problem is not None
        with interrupting(limits):
            first = Builder(problem, _scout(problem, request), limits).run()
        if first is None:
            return Result(Status.UNSOLVABLE, guarantee, stats=limits.stats())
        controller = _controller(problem, first)
        if request.criterion is STRONG and controller.bounds == UNBOUNDED:
            # Only a search of all that the belief space offers can rule out the loops.
            return attrs.evolve(ask(STRATEGIES["greedy"], request), graph=None)
        return Result(Status.SOLVED, guarantee, Plan(guarantee, controller), limits.stats())


def _scout(problem: Any, request: Request) -> Scout:
    if isinstance(problem, BeliefProblem):
        from planner.sensing.listed import ListedScout

        return ListedScout(problem, request.heuristic, request.limits)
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
