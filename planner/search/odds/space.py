"""The states that are searched, and the way from a choice in each back to a plan."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from math import inf
from typing import TYPE_CHECKING, Any

from planner.factored.problem import FactoredProblem, costs_as_ground
from planner.model import contract
from planner.model.offers import Odds, Offers
from planner.model.problem import Problem
from planner.plans.plan import Plan
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP
from planner.search.graph import Graph
from planner.search.odds.averages import Averages
from planner.search.odds.unfolding import reached, steps_of
from planner.search.request import Request
from planner.support.errors import GaveUp
from planner.support.vectors import NONE, IntColumn

if TYPE_CHECKING:
    from planner.factored.reduction import Reduction

MOST_STEPS = 10_000  # a factored task's plan with more becomes rules


class Space:
    """The problem's own states."""

    def __init__(self, request: Request) -> None:
        self.request = self.searched = request

    def plan(self, averages: Averages, choice: IntColumn) -> Plan[Any, Any]:
        """It gives up where `choice` is NONE."""
        problem, criterion = self.request.problem, self.request.criterion
        if Odds(problem).priced:  # then the graph has mean costs, and steps hold the largest
            return self._followed(averages.graph, choice, lambda state: state, inf)
        table = StepTable(problem, steps_of(averages, choice))
        return Plan(criterion.guarantee, table.aiming(criterion.guarantee, criterion.objective))

    def _followed(
        self, graph: Graph, choice: IntColumn, reduced: Callable[[Any], Any], most: float
    ) -> Plan[Any, Any]:
        problem, criterion, steps = self.request.problem, self.request.criterion, count()

        def policy(state: Any) -> Any:
            node = graph.numbers.get(reduced(state))
            if node is None:
                raise contract.unrepeatable(state)
            if next(steps) > most:
                raise _TooManySteps
            if choice[node] == NONE:
                raise GaveUp
            return graph.problem_actions[choice[node]]

        return Plan.from_policy(
            problem, criterion.guarantee, policy, graph.limits, objective=criterion.objective
        )


class _ReducedProblem(Problem[bytes, Any]):
    def __init__(self, task: FactoredProblem, reduction: "Reduction") -> None:
        self.initial, self._task, self._reduction = reduction.reduced(task.initial), task, reduction
        # Search calls these for every state, so they are bound to the kernels themselves.
        vars(self).update(
            actions=reduction.actions, is_goal=task.is_goal, _priced_chances=reduction.odds
        )

    def actions(self, state: bytes) -> list[Any]:
        return self._reduction.actions(state)

    def results(self, state: bytes, action: Any) -> list[bytes]:
        return [outcome for outcome, _, _ in self._reduction.odds(state, action)]

    def is_goal(self, state: bytes) -> bool:
        return self._task.is_goal(state)

    def describe(self, state: bytes) -> str:
        return self._task.describe(state)


class ReducedSpace(Space):
    """A factored task's states, less the facts that no longer matter."""

    def __init__(self, request: Request, task: FactoredProblem) -> None:
        from planner.factored.reduction import Reduction

        self.request, self._task = request, task
        self._reduction = Reduction(task.ground, request.limits)
        problem = _ReducedProblem(task, self._reduction)
        self.searched = request._replace(problem=problem, offers=Offers(problem))

    def plan(self, averages: Averages, choice: IntColumn) -> Plan[Any, Any]:
        from planner.plans.storage.telling_rules import telling_rules

        graph, found = averages.graph, reached(averages, choice)
        if found.size <= MOST_STEPS:
            with suppress(_TooManySteps):
                return self._followed(graph, choice, self._reduction.reduced, MOST_STEPS)
        nodes = memoryview(found.items)[: found.size].tolist()
        states = [graph.states[node] for node in nodes]
        actions = [
            graph.problem_actions[choice[n]] if choice[n] != NONE else GIVE_UP for n in nodes
        ]
        known = list(map(self._reduction.remembered, states))
        rules = telling_rules(self._task.ground, states, actions, known, graph.limits)
        criterion = self.request.criterion
        return Plan.from_rules(
            self._task, criterion.guarantee, rules, objective=criterion.objective
        )


class _TooManySteps(Exception):
    pass


def space_for(request: Request) -> Space:
    task = request.task
    plain = task is not None and costs_as_ground(task) and Odds(task).priced is not None
    if task is None or not plain or request.limits.keep_graph:
        return Space(request)
    # A draw may read facts that its action's outcomes do not.
    if all(action.draw is None for action in task.ground.actions):
        return ReducedSpace(request, task)
    return Space(request)
