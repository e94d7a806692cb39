"""Executions of a policy that sees only percepts. A pair's memory is the controller's node."""

from random import Random
from typing import Any

from planner.checking.execution import Decision, Execution, Pair, Run
from planner.dynamics import Odds
from planner.model.hidden import HiddenProblem
from planner.model.problem import Problem
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GOAL
from planner.plans.wording import brief_state
from planner.support.errors import GoalReached, InvalidPlan, StateNotCovered

LOST = -2  # in place of a node: the controller has no branch for the last percept


class _PerceptExecution(Execution):
    """The policy acts as soon as a percept comes, so that no pair needs to hold one."""

    def __init__(self, problem: Problem[Any, Any], policy: Policy) -> None:
        super().__init__(problem, policy)
        self._actions: dict[Any, Any] = {}

    def _node_after(self, memory: Any, percept: Any) -> Any:
        try:
            action, node = self.policy.act(memory, percept)
        except GoalReached:
            return GOAL
        self._actions[node] = action
        return node

    def _first(self, state: Any) -> Pair:
        return state, self._node_after(self.policy.start(), None)

    def is_goal(self, pair: Pair) -> bool:
        return pair[1] == GOAL and self.problem.is_goal(pair[0])

    def decide(self, pair: Pair) -> Decision | None:
        state, node = pair
        if node in self._actions:
            return Decision(pair, self._actions[node], node)
        if self.is_goal(pair):
            return None
        fault = "ends, but this is not a goal" if node == GOAL else "has no branch for what is seen"
        raise StateNotCovered(f"{brief_state(self.problem, state)}: the plan {fault}")

    def node(self, pair: Pair) -> Any:
        return pair[1]


class TrueExecution(_PerceptExecution):
    """Runs from the true states, by the world's own rules and percepts, and with no belief."""

    def __init__(self, beliefs: HiddenProblem[Any, Any], policy: Policy) -> None:
        super().__init__(beliefs.world, policy)
        self._beliefs, self.start_count = beliefs, beliefs.count_starts()

    def starts(self) -> list[Pair]:
        return [*map(self._first, self._beliefs.starts())]

    def random_start(self, random: Random) -> Pair:
        return self._first(self._beliefs.random_start(random))

    def named_start(self, text: str) -> Pair:
        return self._first(self._beliefs.start_with(text))

    def outcomes(self, decision: Decision) -> list[Pair]:
        only_looks = self._beliefs.only_looks(decision.action)
        pairs = [decision.pair] if only_looks else super().outcomes(decision)
        return [self._perceiving(decision, state) for state, _ in pairs]

    def odds(self, decision: Decision) -> Odds:
        only_looks = self._beliefs.only_looks(decision.action)
        odds = [(decision.pair, 1.0, 0.0)] if only_looks else super().odds(decision)
        return [(self._perceiving(decision, state), p, cost) for (state, _), p, cost in odds]

    def _seen(self, action: Any, state: Any) -> Any:
        return self._beliefs.seen_in(action, state)

    def _perceiving(self, decision: Decision, state: Any) -> Pair:
        percept = self._seen(decision.action, state)
        try:
            return state, self._node_after(decision.memory, percept)
        except StateNotCovered:
            return state, LOST

    def cost(self, pair: Pair, action: Any, outcome: Pair) -> float:
        return 0 if self._beliefs.only_looks(action) else super().cost(pair, action, outcome)

    def start_text(self, pair: Pair) -> str:
        return f"start, hidden from the agent: {self.words.state(pair[0])}"

    def action_text(self, pair: Pair, action: Any) -> str:
        only_looks = self._beliefs.only_looks(action)
        return str(action) if only_looks else super().action_text(pair, action)

    def outcome_text(self, decision: Decision, outcome: Pair) -> str:
        change = super().outcome_text(decision, outcome)
        seen = self._beliefs.percept_text(decision.action, self._seen(decision.action, outcome[0]))
        return change if seen is None else f"{change}; sees {seen}"

    def failure(self, fault: str, run: Run) -> InvalidPlan:
        return super().failure(f"true states: {fault}", run)


class BeliefExecution(_PerceptExecution):
    """Runs over beliefs. An outcome is a percept that some true state could still give."""

    problem: HiddenProblem[Any, Any]

    def outcomes(self, decision: Decision) -> list[Pair]:
        (belief, node), action = decision.pair, decision.action
        self._require_applicable(belief, action)
        beliefs: dict[Any, Any] = {}
        for percept, after in self.problem.whole_percepts(belief, action):
            beliefs.setdefault(self._node_after(node, percept), after)
        return [(after, target) for target, after in beliefs.items()]

    def action_text(self, pair: Pair, action: Any) -> str:
        return self.policy.words.action(pair[1], action)

    def outcome_text(self, decision: Decision, outcome: Pair) -> str:
        return self.conditions(decision, [outcome])[0]
