"""A policy acting in a problem with rules, which are read here on the original's own states."""

from collections.abc import Sequence
from typing import Any

import attrs

from planner.checking.execution import Decision, Execution, Pair
from planner.dynamics import Odds, Trust, is_constrained
from planner.factored.derived import conjunction
from planner.plans.binding import bind
from planner.plans.policies.memory import Remembering
from planner.plans.policies.policy import NotApplicable, Policy
from planner.plans.policies.rule_list import RuleList
from planner.plans.wording import brief_state
from planner.support.errors import GaveUp, GoalReached, StateNotCovered


def with_invariants(problem: Any, policy: Policy) -> RuleList | None:
    """The rules for a task whose actions and goal all need what must always hold.

    Their certificate then proves the plan. None if the problem asks for more than that.
    """
    if not is_constrained(problem) or policy.remembers or not policy.compact:
        return None
    task, invariants = problem.inner.task, problem.invariants()
    if problem.rules[1:] != (None, None) or len(invariants) < len(problem.progression.parts):
        return None
    goal = conjunction([task.ground.goal, *invariants])
    if goal is None or problem.inner.trust < Trust.COSTS:
        return None
    needs = {literal for invariant in invariants for literal in invariant}
    actions = [
        attrs.evolve(action, precondition=tuple(sorted(needs.union(action.precondition))))
        for action in task.ground.actions
    ]
    strict = task._on(attrs.evolve(task.ground, goal=goal, actions=tuple(actions)))
    rules = bind(policy.shown, strict)
    return rules if isinstance(rules, RuleList) else None


class RememberingExecution(Execution):
    """The policy takes note of each outcome at once, so that runs which meet share one pair."""

    def _first(self, state: Any) -> Pair:
        return self._noted((state, self.policy.start()))

    def _noted(self, pair: Pair) -> Pair:
        try:
            return pair[0], self.policy.noted(pair[1], pair[0])
        except StateNotCovered:
            return pair  # it is raised again if the run must go on

    def outcomes(self, decision: Decision) -> list[Pair]:
        return list(map(self._noted, super().outcomes(decision)))

    def odds(self, decision: Decision) -> Odds:
        return [(self._noted(pair), chance, cost) for pair, chance, cost in super().odds(decision)]

    def node(self, pair: Pair) -> Any:
        if not isinstance(policy := self.policy, Remembering):
            return pair
        return pair[1][0] if pair[1] else policy.memory.first(policy.state_of(pair[0]))

    def conditions(self, decision: Decision, outcomes: Sequence[Pair]) -> list[str]:
        return self.words.conditions(decision.pair[0], decision.action, [x for x, _ in outcomes])


class RuledExecution(RememberingExecution):
    """Where a run has broken a rule, its error names that rule."""

    problem: Any

    def decide(self, pair: Pair) -> Decision | None:
        (state, memory), problem = pair, self.problem
        if problem.is_goal(state):
            return None
        if broken := problem.broken(state):
            lost = GaveUp if self._may_fail(pair) else StateNotCovered
            raise lost(f"the run {broken} in the state {brief_state(problem, state)}")
        try:
            action, memory = self.policy.act(memory, state)
        except GoalReached:
            why = problem.broken(state, is_last=True) if problem.inner.is_goal(state.state) else ""
            fault = f"where the run {why}" if why else "which is no goal"
            shown = brief_state(problem, state)
            raise StateNotCovered(f"the plan stops in the state {shown}, {fault}") from None
        own = [each for each in problem.actions(state) if each == action]
        if not own:
            raise NotApplicable(
                f"{action} is not applicable in the state {brief_state(problem, state)}"
            )
        return Decision(pair, own[0], memory)

    def _may_fail(self, pair: Pair) -> bool:
        """Whether the plan gives up here, as a best-effort plan may where its luck has run out."""
        try:
            self.policy.act(pair[1], pair[0])
        except (StateNotCovered, GoalReached) as error:
            return isinstance(error, GaveUp)
        return False

    def _require_applicable(self, state: Any, action: Any) -> None:
        """`decide` has seen to that."""
