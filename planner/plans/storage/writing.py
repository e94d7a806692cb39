"""A plan as the JSON document that docs/plans.md describes."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from planner import __version__
from planner.factored.ground import GroundTask
from planner.factored.problem import FactoredProblem
from planner.model.keys import canonical_key
from planner.model.problem import Problem
from planner.plans.policies.certificate import axioms_behind
from planner.plans.policies.steps import GOAL, Rule, Step
from planner.plans.storage.telling_rules import telling_rules
from planner.plans.views.outline import conditions
from planner.plans.wording import action_text, literal_text, state_text
from planner.support.errors import ModelError
from planner.support.wording import json_number

if TYPE_CHECKING:
    from planner.plans.plan import Plan

FORMAT, VERSION = "andor-plan", 1

Document = dict[str, Any]


def to_document(plan: "Plan[Any, Any]") -> Document:
    problem = plan.problem
    document: Document = {"format": FORMAT, "version": VERSION, "guarantee": str(plan.guarantee)}
    if stored := getattr(plan.policy, "document", None):
        return document | dict(stored)
    document |= {"worst_cost": json_number(plan.worst_cost), "depth": json_number(plan.depth)}
    if not isinstance(problem, FactoredProblem):
        states = _state_entries(problem, plan.steps)
        return document | {"problem": type(problem).__name__, "states": states}
    task = problem.ground
    document["task"] = {"domain": task.domain_name, "problem": task.problem_name}
    if fingerprint := getattr(problem, "fingerprint", None):
        document["task"] |= {"fingerprint": fingerprint, "release": __version__}
    if plan.rules is None:
        document["explicit"] = len(plan)
    return document | _rule_entries(task, plan.rules or telling_rules(task, plan.steps))


def to_json(document: Document) -> str:
    """One rule or state a line, which suits people and `diff`."""
    encode, lines = json.JSONEncoder(check_circular=False).encode, []
    for key, value in document.items():
        if key in ("rules", "states") and isinstance(value, list) and value:
            lines.append(f' "{key}": [\n  ' + ",\n  ".join(map(encode, value)) + "\n ]")
        else:
            lines.append(f" {encode(key)}: {encode(value)}")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _rule_entries(task: GroundTask, rules: Sequence[Rule]) -> Document:
    facts = [*task.facts[: task.named_count]]
    facts += [f"(?{number})" for number in range(len(task.facts) - task.named_count)]
    used = set(task.goal).union(*[rule.condition for rule in rules])
    strata = axioms_behind(task, used)
    used.update(*[axiom.body for stratum in strata for axiom in stratum])
    name = {literal: literal_text(facts, literal) for literal in used}.__getitem__
    document: Document = {"goal": list(map(name, task.goal))}
    if strata:
        document["axioms"] = [
            [{"if": list(map(name, axiom.body)), "then": facts[axiom.head]} for axiom in stratum]
            for stratum in strata
        ]
    entries: list[Document] = []
    document["rules"] = entries
    for rule in rules:
        entries.append({"if": list(map(name, rule.condition)), "then": rule.action.name})
        if rule.action.schema is not None:
            entries[-1]["schema"] = rule.action.schema
    if any(rule.targets is not None for rule in rules):
        document["certificate"] = [rule.targets and list(rule.targets) for rule in rules]
    return document


def _state_entries(problem: Problem[Any, Any], steps: Sequence[Step]) -> list[Document]:
    """The steps in order, and then the goal states."""
    goals = {} if steps else {problem.initial: 0}
    entries = []
    for step in steps:
        entry = _state_entry(problem, step.state)
        entry["then"] = canonical_key(step.action, problem)
        if (text := action_text(problem, step.state, step.action)) != entry["then"].strip("'"):
            entry["then_text"] = text
        entry["outcomes"] = [
            {
                "to": to if to != GOAL else goals.setdefault(outcome, len(steps) + len(goals)),
                "cost": json_number(cost),
            }
            for outcome, cost, to in step.branches
        ]
        if hasattr(problem, "describe_outcome"):
            for outcome, text in zip(entry["outcomes"], conditions(problem, step), strict=True):
                outcome["if"] = text
        entries.append(entry)
    entries += [_state_entry(problem, state) | {"goal": True} for state in goals]
    seen: set[str] = set()
    for entry in entries:
        if entry["state"] in seen:
            raise ModelError(
                f"two different states have the key {entry['state']}: "
                f"{type(problem).__name__}.encode and the states' fields must tell them apart"
            )
        seen.add(entry["state"])
    return entries


def _state_entry(problem: Problem[Any, Any], state: Any) -> Document:
    key, text = canonical_key(state, problem), state_text(problem, state)
    return {"state": key} if text == key.strip("'") else {"state": key, "text": text}
