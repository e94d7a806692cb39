"""The conditional plan."""

from collections.abc import Callable, Sequence
from typing import Any, Generic

from planner.limits import Limits
from planner.model.factored import FactoredProblem, GroundAction
from planner.model.problem import Action, Guarantee, Problem, State
from planner.plans.steps import GOAL, Branch, Rule, Step


class Plan(Generic[State, Action]):
    """An immutable graph of steps with shared sub-plans, usable as a policy."""

    def __init__(
        self,
        problem: Problem[State, Action],
        guarantee: Guarantee,
        steps: Sequence[Step] = (),
        rules: Sequence[Rule] | None = None,
    ) -> None:
        self.problem, self.guarantee = problem, guarantee
        self.steps = tuple(steps)
        self.rules = None if rules is None else tuple(rules)

    @classmethod
    def from_policy(
        cls,
        problem: Problem[State, Action],
        guarantee: Guarantee,
        policy: Callable[[State], Action],
        limits: Limits | None = None,
    ) -> "Plan[State, Action]":
        """The plan that follows `policy` from the initial state."""
        states = [] if problem.is_goal(problem.initial) else [problem.initial]
        numbers: dict[Any, int] = dict.fromkeys(states, 0)
        steps = []
        for state in states:
            if limits is not None:
                limits.check()
            action, branches = policy(state), []
            for outcome in dict.fromkeys(problem.results(state, action)):
                if outcome not in numbers:
                    numbers[outcome] = GOAL if problem.is_goal(outcome) else len(states)
                    if numbers[outcome] != GOAL:
                        states.append(outcome)
                cost = problem.cost(state, action, outcome)
                branches.append(Branch(outcome, cost, numbers[outcome]))
            steps.append(Step(state, action, tuple(branches)))
        return cls(problem, guarantee, steps)

    @staticmethod
    def from_rules(
        problem: FactoredProblem, guarantee: Guarantee, rules: Sequence[Rule]
    ) -> "Plan[bytes, GroundAction]":
        """The plan that an ordered list of rules over partial states describes."""
        return Plan(problem, guarantee, rules=rules)
