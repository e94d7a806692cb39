"""A plan with no branch, in the `sas_plan` form of classical planners."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from planner.factored.ground import GroundTask
from planner.factored.problem import as_factored
from planner.model.contract import step_cost
from planner.model.hidden import as_hidden
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP
from planner.support.errors import StateNotCovered, UsageError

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
    hidden = as_hidden(policy.problem)
    task = as_factored(hidden.world) if hidden else policy.task
    ground = task.ground if task else None
    vocabulary = ground and ground.vocabulary
    atoms = list(vocabulary.actions) if vocabulary else []
    lines: list[str] = []
    is_unit, draw = True, None
    costs: dict[Any, float]
    costs, seen, count = {problem.initial: 0}, set(), 0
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
        name = names.pop()
        line = name if ground and not atoms else _as_atom(name)
        before, costs, prices = costs, {}, set()
        for state, action in actions.items():
            for outcome in problem.results(state, action):
                prices.add(price := step_cost(problem, state, action, outcome))
                costs[outcome] = max(before[state] + price, costs.get(outcome, 0))
        if len(seen) == 1 and prices == {0} and _is_draw(policy, ground, line):
            draw = line
            continue
        lines.append(line)
        is_unit &= prices == {1}
        for state in () if ground else actions:
            for other in problem.actions(state):
                ends_of = problem.results(state, other)
                is_unit &= all(step_cost(problem, state, other, end) == 1 for end in ends_of)
                if (text := policy.words.action(state, other)) != name and _as_atom(text) == line:
                    raise UsageError(f"a sas_plan would spell both {name} and {text} as {line}")
    if ground:  # as for classical planners, unit cost is said of the task, and not of the plan
        outcomes = [x for each in ground.actions if each != draw for x in each.outcomes]
        is_unit &= all(x.cost == 1 and not any(y.cost for y in x.conditional) for x in outcomes)
    cost, kind = _numeral(max(costs.values())), "unit" if is_unit else "general"
    return "\n".join([*lines, f"; cost = {cost} ({kind} cost)"]) + "\n"


def _as_atom(text: str) -> str:
    """`Move(a, 2)` as `(Move a 2)`: readers of plans take only letters, digits, `-` and `_`."""

    def spelled(symbol: re.Match[str]) -> str:
        return f" {unicodedata.name(symbol[0], '').lower().replace(' ', '-')} "

    text = re.sub(r"""[()\[\]{},;:='"]""", " ", text).replace(".", "_")
    words = re.sub(r"[^\w\s-]", spelled, text).split()
    return f"({' '.join(words) or '_'})"


def _is_draw(policy: Policy, ground: GroundTask | None, line: str) -> bool:
    """Whether this first step only draws the initial state, and is no action of the domain."""
    if not re.fullmatch(r"\(start_*\)", line):
        return False
    if ground and ground.source:
        domain = ground.source.to_pddl(ground)[0]
        return not re.search(rf":action\s+{line[1:-1]}(?![^\s()])", domain, re.IGNORECASE)
    if policy.document is not None or isinstance(policy, Controller):
        raise UsageError(f"{line} may be the draw of the initial state: use load_plan(path, task)")
    return False


def _numeral(cost: float) -> str:
    """With no exponent, and no point in a whole number."""
    return str(int(cost)) if cost == int(cost) else f"{Decimal(f'{float(cost):.15g}'):f}"
