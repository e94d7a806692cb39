"""A policy acting in a problem. Checking, evaluating and simulating a plan all follow this."""

from collections.abc import Callable, Sequence
from functools import cached_property
from random import Random
from typing import Any

import attrs

from planner.dynamics import Dynamics, Odds
from planner.model.contract import no_outcome
from planner.model.keys import ordered
from planner.model.problem import Problem
from planner.plans.policies.policy import NotApplicable, Policy
from planner.plans.wording import Wording, brief_state, wording_for
from planner.support.errors import GoalReached, InvalidPlan, StateNotCovered, UsageError
from planner.support.numbers import plain_number
from planner.support.wording import counted, printable

SHOWN_STEPS = 20  # at each end of a long run

Pair = tuple[Any, Any]  # a state, and the policy's memory
Run = list[tuple[Pair, Any]]  # each pair with its action, which the last may lack


@attrs.define(weakref_slot=False)
class Decision:
    """The action that the policy takes in a state, and what it remembers afterwards."""

    pair: Pair
    action: Any
    memory: Any


class FailingRun(tuple[tuple[Any, Any], ...]):
    """The (state, action) pairs of an `InvalidPlan`. `described()` gives them as text."""

    described: Callable[[], list[tuple[str, str | None]]]

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


class Execution:
    """The product of a problem and a policy that sees its states.

    The policy is asked only for its choice of actions. All else comes from the problem.
    """

    start_count = 1

    def __init__(self, problem: Problem[Any, Any], policy: Policy) -> None:
        self.problem, self.policy = problem, policy
        self.dynamics = Dynamics(problem)

    @cached_property
    def words(self) -> Wording:
        return wording_for(self.problem)

    def starts(self) -> list[Pair]:
        """The pairs in which a run may begin, all equally likely."""
        return [self._first(self.problem.initial)]

    def random_start(self, random: Random) -> Pair:
        return self._first(self.problem.initial)

    def named_start(self, text: str) -> Pair:
        raise UsageError("--start is for a random run of a plan for hidden facts")

    def _first(self, state: Any) -> Pair:
        return state, self.policy.start()

    def is_goal(self, pair: Pair) -> bool:
        return self.problem.is_goal(pair[0])

    def decide(self, pair: Pair) -> Decision | None:
        """The policy's choice, or None at a goal. `StateNotCovered` if it has none, or gives up."""
        state, memory = pair
        if self.problem.is_goal(state):
            return None
        try:
            action, memory = self.policy.act(memory, state)
        except GoalReached:
            shown = brief_state(self.problem, state)
            raise StateNotCovered(
                f"the plan stops in the state {shown}, which is no goal"
            ) from None
        return Decision(pair, action, memory)

    def outcomes(self, decision: Decision) -> list[Pair]:
        """The distinct pairs that may follow. `NotApplicable` if the action cannot be taken."""
        state, action, memory = decision.pair[0], decision.action, decision.memory
        self._require_applicable(state, action)
        states = dict.fromkeys(ordered(self.dynamics.results(state, action), self.problem))
        if not states:
            shown = brief_state(self.problem, state)
            raise NotApplicable(f"{action} has no outcome in the state {shown}")
        return [(outcome, memory) for outcome in states]

    def odds(self, decision: Decision) -> Odds:
        """The `outcomes` that have a chance, each with that chance and its mean cost."""
        state, action, memory = decision.pair[0], decision.action, decision.memory
        self._require_applicable(state, action)
        if not (odds := self.dynamics.odds(state, action)):
            raise no_outcome(state, action)
        return [((outcome, memory), chance, cost) for outcome, chance, cost in odds]

    def cost(self, pair: Pair, action: Any, outcome: Pair) -> float:
        cost = self.dynamics.cost
        return 1 if cost is None else plain_number(cost(pair[0], action, outcome[0]))

    def _require_applicable(self, state: Any, action: Any) -> None:
        if action not in self.problem.actions(state):
            shown = brief_state(self.problem, state)
            raise NotApplicable(f"{action} is not applicable in the state {shown}")

    def node(self, pair: Pair) -> Any:
        """What the policy's own graph has as the state of this pair."""
        return pair[0]

    def start_text(self, pair: Pair) -> str:
        return f"start: {self.words.state(pair[0])}"

    def action_text(self, pair: Pair, action: Any) -> str:
        return self.words.action(pair[0], action)

    def outcome_text(self, decision: Decision, outcome: Pair) -> str:
        return self.words.change(decision.pair[0], outcome[0])

    def conditions(self, decision: Decision, outcomes: Sequence[Pair]) -> list[str]:
        """For each outcome, what tells it from the others."""
        nodes = [*map(self.node, outcomes)]
        return self.policy.words.conditions(self.node(decision.pair), decision.action, nodes)

    def failure(self, fault: str, run: Run) -> InvalidPlan:
        """The error that tells the fault, and shows the run that leads to it."""
        states = [state for (state, _), _ in run]
        lines = [fault, "the run that fails:"]
        first = f"state {brief_state(self.problem, states[0])}"
        for place, (pair, action) in enumerate(run):
            if place < SHOWN_STEPS or place >= len(run) - SHOWN_STEPS:
                arrival = self.words.arrival(states[place - 1], states[place]) if place else first
                lines.append(f"  {arrival}")
                if place < len(run) - 1:
                    lines.append(f"    do {printable(self.action_text(pair, action))}")
            elif place == SHOWN_STEPS:
                lines.append(f"  ... {counted(len(run) - 2 * SHOWN_STEPS, 'more step')} ...")
        steps = FailingRun([(state, action) for (state, _), action in run])
        steps.described = lambda: [
            (self.words.state(pair[0]), None if action is None else self.action_text(pair, action))
            for pair, action in run
        ]
        return InvalidPlan("\n".join(lines), steps)
