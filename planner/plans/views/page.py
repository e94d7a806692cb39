"""A plan as one HTML page. The page's script is in viewer/, and the plan is its data."""

import html
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planner.factored.problem import FactoredProblem
from planner.model.problem import Problem
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.steps import GOAL, Step
from planner.plans.views.outline import changes, conditions
from planner.plans.views.text import plan_lines
from planner.plans.wording import action_text, state_text
from planner.support.wording import printable

if TYPE_CHECKING:
    from planner.plans.plan import Plan

_VIEWER = Path(__file__).with_name("viewer")


def to_html(plan: "Plan[Any, Any]") -> str:
    policy, problem = plan.policy, plan.problem
    steps = policy.steps  # not merged, so that each step has one state to show
    data: dict[str, Any] = {"version": 1, "summary": plan.summary()}
    data["lines"] = [line._replace(text=printable(line.text)) for line in plan_lines(policy, steps)]
    title = getattr(policy, "document", {}).get("problem", type(problem).__name__)
    if isinstance(problem, FactoredProblem):
        task = problem.ground
        title = task.problem_name or "PDDL task"
        data["facts"] = task.facts[: task.named_count]
        data["initial"] = problem.true_facts(problem.initial)
    if steps is not None:
        data["nodes"] = _nodes(problem, steps)
    elif isinstance(policy, RuleList) and policy.start is not None:
        data["machine"] = _machine(policy)
    parts = {
        "TITLE": html.escape(printable(str(title))),
        "STYLE": _read("page.css"),
        "SCRIPT": "".join(map(_read, ["worlds.js", "listing.js", "stepper.js"])),
        # With no "<" in it, nothing in the data can end its element.
        "DATA": json.dumps(data, separators=(",", ":"), default=float).replace("<", "\\u003c"),
    }
    pieces = _read("page.html").split("@@")
    return "".join([parts[piece] if place % 2 else piece for place, piece in enumerate(pieces)])


def _read(name: str) -> str:
    return (_VIEWER / name).read_text("utf-8")


def _nodes(problem: Problem[Any, Any], steps: Sequence[Step]) -> list[dict[str, Any]]:
    """The steps, then the goal states. For PDDL, outcomes hold changes instead of whole states."""
    goals = {} if steps else {problem.initial: 0}
    nodes: list[dict[str, Any]] = []
    for step in steps:
        outcomes = []
        for (outcome, cost, to), text in zip(step.branches, conditions(problem, step), strict=True):
            to = to if to != GOAL else goals.setdefault(outcome, len(steps) + len(goals))
            outcomes.append({"label": text, "to": to, "cost": cost})
            if isinstance(problem, FactoredProblem):
                outcomes[-1]["adds"], outcomes[-1]["deletes"] = changes(
                    problem, step.state, outcome
                )
        nodes.append(
            {"action": action_text(problem, step.state, step.action), "outcomes": outcomes}
        )
    nodes += [{} for _ in goals]
    if not isinstance(problem, FactoredProblem):
        for node, state in zip(nodes, [*(step.state for step in steps), *goals], strict=True):
            node["state"] = state_text(problem, state)
    return nodes


def _machine(policy: RuleList) -> dict[str, Any]:
    """The rules and what their actions do, so that the page can follow the policy by itself."""
    task = policy.problem.ground
    numbers: dict[Any, int] = {}
    rules = []
    for number, rule in enumerate(policy.rules):
        meant = policy.choices.get(number, [rule.action])
        rules.append([rule.condition, [numbers.setdefault(a, len(numbers)) for a in meant]])
    actions = [
        {
            "name": action.name,
            "precondition": action.precondition,
            "outcomes": [
                [
                    [(), outcome.adds, outcome.deletes, outcome.cost],
                    *([e.condition, e.adds, e.deletes, e.cost] for e in outcome.conditional),
                ]
                for outcome in action.outcomes
            ],
        }
        for action in numbers
    ]
    strata = [[[axiom.body, axiom.head] for axiom in stratum] for stratum in task.strata]
    logic = {"goal": task.goal, "basic": task.basic_count, "strata": strata}
    return {"rules": rules, "actions": actions, **logic}
