"""A plan with no branch, in the `sas_plan` form of classical planners."""

from collections.abc import Callable
from typing import Any

from planner.model.contract import step_cost
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP
from planner.support.errors import StateNotCovered, UsageError
from planner.support.wording import number_text, printable

MOST_STATES = 1_000_000


def sas_plan(policy: Policy) -> str:
    """Outcomes may differ, as long as the same actions follow. The cost is that of the worst."""
    if policy.document is not None and policy.compact:
        raise UsageError("this plan's file holds only its rules: use load_plan(path, task)")
    act: Callable[[Any], Any]
    if isinstance(policy, Controller):
        problem, act = policy.outline, [node.action for node in policy.nodes].__getitem__
    else:
        table = {step.state: step.action for step in (not policy.compact and policy.steps) or ()}
        problem, act = policy.problem, table.__getitem__ if table else policy.action  # type: ignore[assignment]
    vocabulary = policy.task and policy.task.ground.vocabulary
    atoms = list(vocabulary.actions) if vocabulary else []
    lines: list[str] = []
    costs, seen, count = {problem.initial: 0.0}, set(), 0
    while not all(map(problem.is_goal, costs)):
        count, states = count + len(costs), frozenset(costs)
        try:
            actions = {state: act(state) for state in costs if not problem.is_goal(state)}
        except StateNotCovered:
            actions = {}
        names = {
            atoms[action.index] if atoms else policy.words.action(state, action)
            for state, action in actions.items()
        }
        ends = len(actions) < len(costs) or any(action is GIVE_UP for action in actions.values())
        if ends or len(names) > 1 or states in seen or count > MOST_STATES:
            fault = f"this plan branches or loops at step {len(lines) + 1}"
            raise UsageError(f"a sas_plan is one sequence, and {fault}")
        seen.add(states)
        name = printable(names.pop())
        lines.append(name if name.startswith("(") else f"({name})")
        before, costs = costs, {}
        for state, action in actions.items():
            for outcome in problem.results(state, action):
                cost = before[state] + step_cost(problem, state, action, outcome)
                costs[outcome] = max(cost, costs.get(outcome, 0))
    cost = max(costs.values())
    kind = "unit" if cost == len(lines) else "general"
    return "\n".join([*lines, f"; cost = {number_text(cost)} ({kind} cost)"]) + "\n"
