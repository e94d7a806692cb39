"""A plan as one HTML page. The page's script is in viewer/, and the plan is its data."""

from collections.abc import Sequence
from typing import Any

from planner.factored.ground import GroundTask
from planner.factored.problem import moves_as_ground
from planner.factored.vocabulary import Spelled
from planner.model.hidden import as_hidden
from planner.model.overrides import own_method
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL, Step
from planner.plans.wording import changes
from planner.views.outline import action_text, chance_texts, outline, worth
from planner.views.page import picture as page_picture
from planner.views.page.document import assemble
from planner.views.page.geometry import Gallery
from planner.views.page.lines import Formulas, rule_rows, step_rows

MOST_GOALS = 6  # states that the page names

_SCRIPTS = ("worlds", "run", "listing", "stepper", "plan")


def to_html(policy: Policy, summary: str) -> str:
    task, steps = policy.task, policy.steps  # not merged, so that each step has one state to show
    if isinstance(policy, Controller) and (hidden := as_hidden(policy.problem)):
        policy.outline.known = hidden.known_at(policy)
    gallery = Gallery(policy.words.picture)
    pictured = len(policy if steps is None else steps) <= page_picture.LARGEST_PICTURED
    data: dict[str, Any] = {"summary": summary}
    if task is not None:
        formulas = Formulas(task.ground)
        data["facts"] = policy.facts[: task.ground.named_count]
        if isinstance(policy.facts, Spelled):
            denials, implied = policy.facts.denials, policy.facts.implied
            data["denials"] = ["" if f in implied else text for f, text in enumerate(denials)]
        data["initial"] = task.true_facts(task.initial)
        data["goal"] = [(formulas.text(literal), literal) for literal in task.ground.goal]
    if steps is None:
        assert task is not None  # only rules over facts have no steps
        data["lines"] = list(rule_rows(policy, formulas))
        if policy.first_rule is not None and moves_as_ground(task):
            data["machine"] = _machine(policy, task.ground)
        if pictured:
            data["diagram"] = page_picture.of_rules(policy, gallery)
    else:
        nodes = _nodes(policy, steps, gallery)
        data["lines"], data["nodes"] = step_rows(policy, steps), nodes
        if task is None:
            data["goal"] = [[text] for text in _goal_texts(policy, nodes[len(steps) :])]
        if pictured and policy.shows_states:
            data["diagram"] = page_picture.of_states(nodes, policy.words.names_outcomes, gallery)
        elif pictured:
            data["diagram"] = page_picture.of_actions(outline(policy, steps), len(nodes), gallery)
    data["drawings"] = gallery.drawings
    return assemble("plan", _SCRIPTS, _title(policy), data)


def _title(policy: Policy) -> str:
    if policy.task is not None:
        return f"Plan for {policy.task.ground.problem_name or 'PDDL task'}"
    if headline := own_method(policy.problem, "_headline"):
        return str(headline()[0])
    document = policy.document or {}
    names = document["task"] if isinstance(document.get("task"), dict) else document
    return f"Plan for {names.get('problem', type(policy.problem).__name__)}"


def _goal_texts(policy: Policy, ends: Sequence[dict[str, Any]]) -> list[str]:
    """A problem's goal is only a test, so the goal states that the plan reaches stand for it."""
    if headline := own_method(policy.problem, "_headline"):
        return [headline()[1]]
    texts = [end["state"] for end in ends[:MOST_GOALS]]
    if len(ends) > MOST_GOALS:
        texts.append(f"one of {len(ends) - MOST_GOALS:,} more")
    return ["\nor\n".join(texts) if "\n" in "".join(texts) else " or ".join(texts)] if ends else []


def _nodes(policy: Policy, steps: Sequence[Step], gallery: Gallery) -> list[dict[str, Any]]:
    """The steps, then the goal states. For PDDL, outcomes hold changes instead of whole states."""
    task, words = policy.task, policy.words
    goals = {} if steps else {getattr(policy, "outline", policy.problem).initial: 0}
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
            if (drawing := gallery.place_of(state)) is not None:
                node["drawing"] = drawing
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
