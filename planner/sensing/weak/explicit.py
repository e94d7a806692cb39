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

# Work, in members of the beliefs that are expanded.
PATIENCE = 2000  # before ties are also broken by size
IN_ORDER_SHARE = 0.1  # after that, for ties in the order of age, which keeps the search complete


class ExplicitWeakPlanner(BeliefWeakPlanner):
    """Greedy best-first search over pairs of a belief and a true state in it.

    In a long search, most ties go to the smallest belief, which is the one that knows most.
    """

    def __init__(
        self,
        problem: BeliefProblem[Any],
        heuristic: Callable[[Belief], float] | None,
        limits: Limits,
    ) -> None:
        self._problem, self._heuristic, self._limits = problem, heuristic, limits
        self._credit: float = PATIENCE
        self._dead: set[Belief] = set()
        self._kept: dict[Belief, BeliefNode] = {}
        self._outcomes: dict[Belief, tuple[Any, list[tuple[Any, list[Any]]]]] = {}  # of open nodes

    def is_dead(self, belief: Belief) -> bool:
        return belief in self._dead

    def close(self, nodes: Sequence[BeliefNode]) -> None:
        for node in nodes:
            self._kept[node.belief] = node
            self._outcomes.pop(node.belief, None)

    def match(self, belief: Belief) -> BeliefNode | None:
        return self._kept.get(belief)

    def leading_to(self, belief: Belief, action: Any, after: Belief) -> Belief:
        known = self._outcomes.get(belief)
        if known is None or known[0] is not action:  # this is asked again at each new link below
            steps = self._problem.true_steps
            outcomes = [(state, [to for to, _ in steps(state, action)]) for state in belief]
            known = self._outcomes[belief] = action, outcomes
        return frozenset([state for state, own in known[1] if not after.isdisjoint(own)])

    def find(
        self, belief: Belief, among: Any, match: Callable[[Any], Any]
    ) -> list[BeliefStep] | None:
        problem, order = self._problem, count()
        start = belief, ordered(among or belief, problem)[0]
        came: dict[tuple[Belief, Any], tuple[Any, BeliefStep] | None] = {start: None}
        best, smallest = [(0.0, next(order), start)], list[Any]()
        expanded = set[tuple[Belief, Any]]()
        while best:
            by_size = bool(smallest) and self._credit < 0
            if (pair := heappop(smallest if by_size else best)[-1]) in expanded:
                continue
            expanded.add(pair)
            self._credit += len(pair[0]) * (IN_ORDER_SHARE if by_size else -1)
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
                        heappush(best, (estimate, next(order), new))
                        heappush(smallest, (estimate, len(new[0]), next(order), new))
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
