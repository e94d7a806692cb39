"""The task as every part of the replanner sees it."""

import math

from planner.factored.ground import GroundAction, Outcome
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.relaxation.heuristics import mean_price
from planner.factored.relaxation.relevance import Relevance, results_of
from planner.factored.task import Task
from planner.model.criteria import Criterion
from planner.replan.regression import Regression
from planner.replan.techniques import Techniques
from planner.replan.tuning import JITTER, LEAST_PRICE, MOST_PRICE, RISK
from planner.support.limits import Limits

Choice = tuple[GroundAction, int]  # an action, and the number of one of its outcomes
WeakStep = tuple[bytes, GroundAction, int]  # a step of a weak plan: a state, and the choice there


class RuleSpace:
    """What it takes to make rules for a task."""

    def __init__(self, task: Task, criterion: Criterion, limits: Limits) -> None:
        self.task, self.ground, self.criterion, self.limits = task, task.ground, criterion, limits
        if self.ground.numbers or self.ground.comparisons:
            from planner.replan.numeric_regression import NumericRegression

            self.regression: Regression = NumericRegression(self.ground, task.transitions.layout)
        else:
            self.regression = Regression(self.ground)


class SearchSpace(RuleSpace):
    """The task with its relaxation, and the prices and clauses that the heuristic has learned.

    `useful` flags the actions that a plan may need. The others are never tried.
    """

    def __init__(
        self,
        task: Task,
        criterion: Criterion,
        limits: Limits,
        techniques: Techniques,
        seed: int,
    ) -> None:
        super().__init__(task, criterion, limits)
        self.techniques = techniques
        actions = self.ground.actions
        self.relevant, self.useful = Relevance(self.ground, limits).find()
        if not techniques.relevance:
            self.relevant = bytearray([1]) * len(self.relevant)
            self.useful = bytearray([1]) * len(actions)
        if not criterion.retries:
            # If the world can answer with no gain at all, a strong plan is as well off without.
            for action in actions:
                limits.check()
                if not all(self._gains(action, outcome) for outcome in action.outcomes):
                    self.useful[action.index] = 0
        graph = RelaxedGraph(self.ground, self.relevant, self.useful, limits)
        risk = RISK if techniques.risk else 0
        self._prices = [1.0 + risk if len(action.outcomes) > 1 else 1.0 for action in actions]
        self.choices: dict[int, list[Choice]] = {}
        self._shuffles = seed << 32
        self.exploration = Exploration(graph, self._prices, True)
        self.goal = (graph.goal,)
        if seed:
            self.shuffle()

    def choices_of(self, action: GroundAction) -> list[Choice]:
        """The action with each of its outcomes. A search queues millions, so each is made once."""
        if action.index not in self.choices:
            self.choices[action.index] = [(action, k) for k in range(len(action.outcomes))]
        return self.choices[action.index]

    def is_known_dead(self, state: bytes) -> bool:
        """Whether the clauses learned so far show that the state has no sure plan."""
        return bool(self.exploration.clauses) and self.is_dead(state)

    def is_dead(self, state: bytes) -> bool:
        """Whether the goal is out of the relaxation's reach."""
        return self.exploration.explore(state, self.goal) == math.inf

    def penalise(self, action: GroundAction, steps: float) -> None:
        self._prices[action.index] += steps
        self.exploration.prices[action.index] += steps

    def count_costs(self) -> None:
        """From now on the heuristic counts mean costs in place of steps."""
        self._prices = _prices_by_cost(self.ground.actions, self.relevant, self.useful)
        # The branches of a strong plan share their ends only if they break ties alike.
        self.shuffle(JITTER if self.criterion.retries else 0.0)

    def shuffle(self, jitter: float = JITTER) -> None:
        """Make the heuristic break its ties another way, the same on every run."""
        from random import Random

        self._shuffles += 1
        noise = Random(self._shuffles).random
        for number, price in enumerate(self._prices):
            self.exploration.prices[number] = price + jitter * noise()

    def _gains(self, action: GroundAction, outcome: Outcome) -> bool:
        """Whether the outcome can make a relevant literal newly true, or a relevant move."""
        for change in outcome.changes():
            for literal in results_of(change):
                if self.relevant[literal] and literal not in action.precondition:
                    return True
        return False


def _prices_by_cost(
    actions: tuple[GroundAction, ...], relevant: bytearray, useful: bytearray
) -> list[float]:
    """Mean costs, scaled so that a cheap action is about a step, as penalties and noise assume."""
    prices = [mean_price(action, relevant) for action in actions]
    paid = sorted([price for price, wanted in zip(prices, useful, strict=True) if price and wanted])
    step = paid[len(paid) // 4] if paid else 1.0
    return [LEAST_PRICE + min(price / step, MOST_PRICE) for price in prices]
