"""One run of a policy, against an environment that picks the outcome of each action."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from random import Random
from typing import TypeVar

from planner.checking.execution import Decision, Execution, Pair
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import Step, distances, worst_cases
from planner.support.errors import LimitReached, StateNotCovered

MOST_STATES = 50_000  # up to here, the worst outcomes of a compact plan are worked out exactly

Node = TypeVar("Node")
Choice = TypeVar("Choice")
Lottery = tuple[list[tuple[Node, float]], list[float]]  # outcomes with costs, and where each ends
Environment = Callable[[Decision], Pair]


def simulate(
    policy: Callable[[Node], Choice | None],
    environment: Callable[[Choice], tuple[Node, float]],
    node: Node,
) -> Iterator[tuple[Node, float]]:
    """Where each step of a run from this node leads, and what it costs.

    The policy makes a choice, and the environment answers it, until the policy gives None.
    """
    while (choice := policy(node)) is not None:
        yield (step := environment(choice))
        node = step[0]


def lottery(odds: Sequence[tuple[Node, float, float]]) -> Lottery[Node] | None:
    """Outcomes with chances and costs, made ready for drawing. None if there is no outcome."""
    if not odds:
        return None
    *sums, total = accumulate([chance for _, chance, _ in odds])
    return [(outcome, cost) for outcome, _, cost in odds], [part / total for part in sums]


def drawing(random: Random) -> Callable[[Lottery[Node]], tuple[Node, float]]:
    """The environment that draws from a lottery."""
    luck = random.random
    return lambda lottery: lottery[0][bisect(lottery[1], luck())]


def random_environment(execution: Execution, random: Random) -> Environment:
    """The environment that draws by the odds, or evenly if the problem gives none."""

    def draw(decision: Decision) -> Pair:
        outcomes, chances, _ = zip(*execution.odds(decision), strict=True)
        outcome: Pair = random.choices(outcomes, chances)[0]
        return outcome

    return draw


class WorstEnvironment:
    """Makes the plan give up if it can, and otherwise makes the run as costly as it can be.

    Where the plan can loop that would never end, so this is fair there: it takes the outcome
    farthest from the goal among those that it has taken least often.
    """

    def __init__(self, execution: Execution, policy: Policy) -> None:
        self._execution, self._policy = execution, policy
        steps: Sequence[Step] = ()
        with suppress(LimitReached, StateNotCovered):
            steps = policy.unfolded(MOST_STATES).steps
        nodes, figures = [step.state for step in steps], worst_cases(steps)
        self._values = dict(zip(nodes, figures[0] if figures else distances(steps), strict=False))
        ends = [number for number, step in enumerate(steps) if not step.branches]
        self._to_defeat = dict(zip(nodes, distances(steps, ends), strict=True))
        self._costs_count = bool(steps and figures)
        self._taken: Counter[object] = Counter()

    def __call__(self, decision: Decision) -> Pair:
        execution, here = self._execution, self._execution.node(decision.pair)

        def badness(outcome: Pair) -> tuple[int, float, float]:
            node, value = execution.node(outcome), self._value(outcome)
            if self._costs_count:
                value += execution.cost(decision.pair, decision.action, outcome)
            return -self._taken[here, node], -self._to_defeat.get(node, math.inf), value

        worst = max(execution.outcomes(decision), key=badness)
        self._taken[here, execution.node(worst)] += 1
        return worst

    def _value(self, pair: Pair) -> float:
        if self._execution.is_goal(pair):
            return 0
        node = self._execution.node(pair)
        return self._values.get(node, math.inf) if self._values else self._policy.rank(node)
