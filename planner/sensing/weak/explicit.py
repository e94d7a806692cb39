"""The weak planner for beliefs that list their states."""

from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import Any

from planner.model.contract import checked_estimate
from planner.model.keys import ordered
from planner.sensing.beliefs import BeliefProblem
from planner.sensing.cyclic import BeliefNode, BeliefStep, BeliefWeakPlanner
from planner.support.limits import Limits

Belief = frozenset[Any]


class ExplicitWeakPlanner(BeliefWeakPlanner):
    """Greedy best-first search over pairs of a belief and a true state in it."""

    def __init__(
        self,
        problem: BeliefProblem[Any],
        heuristic: Callable[[Belief], float] | None,
        limits: Limits,
    ) -> None:
        self._problem, self._heuristic, self._limits = problem, heuristic, limits
        self._dead: set[Belief] = set()
        self._kept: dict[Belief, BeliefNode] = {}

    def is_dead(self, belief: Belief) -> bool:
        return belief in self._dead

    def close(self, nodes: Sequence[BeliefNode]) -> None:
        self._kept.update({node.belief: node for node in nodes})

    def match(self, belief: Belief) -> BeliefNode | None:
        return self._kept.get(belief)

    def leading_to(self, belief: Belief, action: Any, after: Belief) -> Belief:
        steps = self._problem.true_steps
        return frozenset([s for s in belief if any(to in after for to, _ in steps(s, action))])

    def find(
        self, belief: Belief, among: Any, match: Callable[[Any], Any]
    ) -> list[BeliefStep] | None:
        problem, order = self._problem, count()
        start = belief, ordered(among or belief, problem)[0]
        came: dict[tuple[Belief, Any], tuple[Any, BeliefStep] | None] = {start: None}
        frontier = [(0.0, next(order), start)]
        while frontier:
            pair = heappop(frontier)[2]
            self._limits.check(1, 0)
            for action in problem.actions(pair[0]):
                percepts = problem.percepts(pair[0], action)
                if any(after in self._dead for _, after in percepts):
                    continue
                for state, _ in problem.true_steps(pair[1], action):
                    intended = next(at for at, (_, after) in enumerate(percepts) if state in after)
                    if (new := (percepts[intended][1], state)) in came:
                        continue
                    self._limits.check(0, 1)
                    came[new] = pair, BeliefStep(action, percepts, intended)
                    if match(new[0]):
                        return _steps(came, new)
                    if (estimate := self._estimate(new[0])) < inf:
                        heappush(frontier, (estimate, next(order), new))
        self._dead.update([each for each, _ in came])
        return None

    def _estimate(self, belief: Belief) -> float:
        return checked_estimate(self._heuristic(belief), belief) if self._heuristic else 0.0


def _steps(came: dict[Any, tuple[Any, BeliefStep] | None], pair: Any) -> list[BeliefStep]:
    steps = []
    while (link := came[pair]) is not None:
        pair = link[0]
        steps.append(link[1])
    return steps[::-1]
