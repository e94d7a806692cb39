"""A plan as the JSON document that docs/plans.md describes."""

import json
from collections.abc import Sequence
from contextlib import suppress

from planner.factored.ground import GroundTask
from planner.factored.problem import ends_as_ground
from planner.factored.vocabulary import Vocabulary
from planner.model.hidden import as_hidden
from planner.model.keys import NoCanonicalKey, canonical_key
from planner.model.problem import Guarantee
from planner.plans.files.namesakes import tell_from_namesakes
from planner.plans.files.stored_nodes import node_entries
from planner.plans.policies.certificate import Definitions
from planner.plans.policies.controller import Controller
from planner.plans.policies.induction import induce_rules
from planner.plans.policies.policy import Document, Policy
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GIVE_UP, GOAL
from planner.plans.wording import literal_text
from planner.support.errors import ModelError
from planner.support.version import __version__
from planner.support.wording import json_number

FORMAT, NEWEST_VERSION = "andor-plan", 2


def to_document(guarantee: Guarantee, policy: Policy) -> Document:
    """It has the oldest version that can hold it, so that older releases read what they can."""
    parts = policy.rules if policy.compact else policy.steps or ()
    gives_up = guarantee == Guarantee.BEST_EFFORT or any(part.action is GIVE_UP for part in parts)
    document: Document = {"format": FORMAT, "version": 1 + gives_up, "guarantee": str(guarantee)}
    if policy.document is not None:
        return document | policy.document
    if policy.objective:
        document["objective"] = policy.objective
        document |= {"assumes_odds": True} if policy.assumes_odds else {}
    cost, depth = map(json_number, policy.bounds)
    document |= {"worst_cost": cost, "depth": depth}
    hidden = as_hidden(policy.problem)
    if isinstance(policy, Controller):
        document |= {"version": 2, "problem": type(policy.problem).__name__}
        if hidden and hidden.hiding:
            del document["problem"]
            document["task"] = _task_entry(hidden.ground, hidden.fingerprint)
        return document | {"nodes": node_entries(policy)}
    if policy.task is None:
        states = _state_entries(policy)
        document["version"] = 1 + (gives_up or any("then_type" in entry for entry in states))
        document["problem"] = type(policy.problem).__name__
        if hidden:
            with suppress(NoCanonicalKey):  # then it runs only with its problem at hand
                for entry, node in zip(states, node_entries(policy.controller), strict=False):
                    for outcome, way in zip(entry["outcomes"], node["next"], strict=True):
                        outcome["percept"] = way["percept"]
                document["beliefs"] = True
        return document | {"states": states}
    ground = policy.task.ground
    document["task"] = _task_entry(ground, policy.task.fingerprint)
    if not policy.compact:
        document["explicit"] = len(policy)
    steps = () if policy.compact else policy.steps or ()
    rules = policy.rules or induce_rules(
        ground, [s.state for s in steps], [s.action for s in steps]
    )
    document |= _rule_entries(ground, rules)
    if ground.vocabulary:
        used = {entry["then"] for entry in document["rules"]}
        document |= {"version": 2, "model": _model_entry(ground.vocabulary, used)}
    if not ends_as_ground(policy.task):
        del document["goal"]  # only the subclass can tell
    return document


def _task_entry(ground: GroundTask, fingerprint: str) -> Document:
    names = {"domain": ground.domain_name, "problem": ground.problem_name}
    return names | ({"fingerprint": fingerprint, "release": __version__} if fingerprint else {})


def _model_entry(vocabulary: Vocabulary, used: set[str]) -> Document:
    variables = {
        name: {
            canonical_key(value) if type(value) is not bool else str(value): atom
            for value, atom in atoms.items()
        }
        for name, atoms in vocabulary.variables.items()
    }
    actions = {atom: name for atom, name in vocabulary.actions.items() if atom in used}
    return {"variables": variables, "actions": actions}


def to_json(document: Document) -> str:
    """One rule or state a line, which suits people and `diff`."""
    encode, lines = json.JSONEncoder(check_circular=False).encode, []
    for key, value in document.items():
        if key in ("rules", "states", "nodes") and isinstance(value, list) and value:
            lines.append(f' "{key}": [\n  ' + ",\n  ".join(map(encode, value)) + "\n ]")
        else:
            lines.append(f" {encode(key)}: {encode(value)}")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _rule_entries(task: GroundTask, rules: Sequence[Rule]) -> Document:
    facts = [*task.facts[: task.named_count]]
    facts += [f"(?{number})" for number in range(len(task.facts) - task.named_count)]
    used = set(task.goal).union(*[rule.condition for rule in rules])
    strata = Definitions(task).behind(used)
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
    atoms = list(task.vocabulary.actions) if task.vocabulary else None
    for rule in rules:
        then = None
        if rule.action is not GIVE_UP:
            then = rule.action.name
            if atoms is not None:
                then = atoms[rule.action.index] if rule.action.index >= 0 else "(unknown)"
        entries.append({"if": list(map(name, rule.condition)), "then": then})
        if rule.action.schema is not None and atoms is None:
            entries[-1]["schema"] = rule.action.schema
    if any(rule.targets is not None for rule in rules):
        document["certificate"] = [rule.targets and list(rule.targets) for rule in rules]
    return document


def _state_entries(policy: Policy) -> list[Document]:
    """The steps in order, and then the goal states."""
    problem, words, steps = policy.problem, policy.words, policy.steps or ()
    goals = {} if steps else {problem.initial: 0}
    entries, odds = [], policy.odds() if policy.objective else None
    for number, step in enumerate(steps):
        entry = _state_entry(policy, step.state)
        if step.action is GIVE_UP:
            entries.append(entry | {"then": None})
            continue
        entry["then"] = canonical_key(step.action, problem)
        if (text := words.action(step.state, step.action)) != entry["then"].strip("'"):
            entry["then_text"] = text
        entry["outcomes"] = [
            {
                "to": to if to != GOAL else goals.setdefault(outcome, len(steps) + len(goals)),
                "cost": json_number(cost),
            }
            for outcome, cost, to in step.branches
        ]
        if odds is not None:
            for outcome, (_, chance, _) in zip(entry["outcomes"], odds[number], strict=True):
                outcome["chance"] = chance
        if words.names_outcomes:
            texts = words.conditions(step.state, step.action, step.outcomes)
            for outcome, text in zip(entry["outcomes"], texts, strict=True):
                outcome["if"] = text
        elif changes := words.changed_parts(step.state, step.action, step.outcomes):
            for outcome, text in zip(entry["outcomes"], changes, strict=True):
                outcome["change"] = text
        entries.append(entry)
    entries += [_state_entry(policy, state) | {"goal": True} for state in goals]
    seen: set[str] = set()
    for entry in entries:
        if entry["state"] in seen:
            raise ModelError(
                f"two different states have the key {entry['state']}: "
                f"{type(problem).__name__}.encode and the states' fields must tell them apart"
            )
        seen.add(entry["state"])
    for step, entry in zip(steps, entries, strict=False):
        if step.action is not GIVE_UP:
            tell_from_namesakes(problem, step, entry, entries)
    return entries


def _state_entry(policy: Policy, state: object) -> Document:
    key, text = canonical_key(state, policy.problem), policy.words.state(state)
    return {"state": key} if text == key.strip("'") else {"state": key, "text": text}
