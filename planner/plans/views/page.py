"""A plan as one HTML page. The page's script is in viewer/, and the plan is its data."""

import html
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from planner.factored.ground import GroundTask
from planner.factored.problem import moves_as_ground
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL, Step
from planner.plans.views.outline import action_text, chance_texts, worth
from planner.plans.views.text import plan_lines
from planner.plans.wording import changes
from planner.support.wording import printable

_VIEWER = Path(__file__).with_name("viewer")


def to_html(policy: Policy, summary: str) -> str:
    task, steps = policy.task, policy.steps  # not merged, so that each step has one state to show
    data: dict[str, Any] = {"version": 1, "summary": summary}
    data["lines"] = [(x.depth, x.shown, x.kind, x.step) for x in plan_lines(policy, steps)]
    title = (policy.document or {}).get("problem", type(policy.problem).__name__)
    if task is not None:
        title = task.ground.problem_name or "PDDL task"
        data["facts"] = policy.facts[: task.ground.named_count]
        data["initial"] = task.true_facts(task.initial)
    if steps is not None:
        data["nodes"] = _nodes(policy, steps)
    elif task is not None and policy.start is not None and moves_as_ground(task):
        data["machine"] = _machine(policy, task.ground)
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


def _nodes(policy: Policy, steps: Sequence[Step]) -> list[dict[str, Any]]:
    """The steps, then the goal states. For PDDL, outcomes hold changes instead of whole states."""
    task, words = policy.task, policy.words
    goals = {} if steps else {policy.problem.initial: 0}
    nodes: list[dict[str, Any]] = []
    for step in steps:
        outcomes: list[dict[str, Any]] = []
        texts = words.conditions(step.state, step.action, step.outcomes) if step.branches else []
        for (outcome, cost, to), text in zip(step.branches, texts, strict=True):
            to = to if to != GOAL else goals.setdefault(outcome, len(steps) + len(goals))
            outcomes.append({"label": text, "to": to, "cost": cost})
            if task is not None:
                outcomes[-1]["adds"], outcomes[-1]["deletes"] = changes(task, step.state, outcome)
        for place, text in chance_texts(policy, step, range(len(outcomes))).items():
            outcomes[place]["odds"] = text
        nodes.append({"action": action_text(policy, step), "outcomes": outcomes})
        if value := worth(policy, step):
            nodes[-1]["value"] = value
    nodes += [{} for _ in goals]
    if task is None:
        for node, state in zip(nodes, [*(step.state for step in steps), *goals], strict=True):
            node["state"] = words.state(state)
    return nodes


def _machine(policy: Policy, task: GroundTask) -> dict[str, Any]:
    """The rules and what their actions do, so that the page can follow the policy by itself."""
    numbers: dict[Any, int] = {}
    rules = []
    for number, rule in enumerate(policy.rules):
        meant = policy.choices.get(number, [rule.action])
        rules.append([rule.condition, [numbers.setdefault(a, len(numbers)) for a in meant]])
    if policy.best_effort:
        rules.append([(), [numbers.setdefault(GIVE_UP, len(numbers))]])
    actions: list[dict[str, Any]] = [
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
    for action, entry in zip(numbers, actions, strict=True):
        if policy.objective and action.draw is None:  # with a draw, these chances are only nominal
            entry["chances"] = [outcome.chance for outcome in action.outcomes]
    strata = [[[axiom.body, axiom.head] for axiom in stratum] for stratum in task.strata]
    logic = {"goal": task.goal, "basic": task.basic_count, "strata": strata}
    return {"rules": rules, "actions": actions, **logic}
