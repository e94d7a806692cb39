"""A plan as the JSON file that docs/plans.md describes."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from planner.dynamics import Trust
from planner.factored.formulas import Spelling
from planner.factored.ground import Axiom, GroundTask
from planner.factored.vocabulary import Vocabulary
from planner.model.keys import NoCanonicalKey, canonical_key
from planner.model.rewards import total_of
from planner.plans.files.key_collisions import mark_collision
from planner.plans.files.stored_nodes import atom_entry, keyed_entry, value_entry
from planner.plans.files.stored_numbers import expression_entry, ranges_entry
from planner.plans.files.stored_proof import add_proof
from planner.plans.policies.certificate import Definitions
from planner.plans.policies.controller import AtomController, Controller
from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.induction import rules_of
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule import Rule
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP, GOAL
from planner.plans.policies.value_controller import ValueController
from planner.plans.runtime import Proof
from planner.support.errors import ModelError
from planner.support.version import __version__
from planner.support.wording import json_number

if TYPE_CHECKING:
    from planner.plans.records import AxiomEntry, ModelEntry, PlanFile, StateEntry, TaskEntry

FORMAT, NEWEST_VERSION = "andor-plan", 3
BODIES = ("rules", "states", "nodes")  # the first of these keys that a file has holds its plan


def to_file(guarantee: str, policy: Policy, proof: Proof | None) -> "PlanFile":
    """The file, in the oldest version that can hold it, so that older releases read what they can.

    A plan over facts needs its `proof`, to act safely without its task.
    """
    if isinstance(policy, StepTable):
        actions = policy.columns.actions
    else:
        actions = [part.action for part in policy.rules or policy.steps]
    can_quit = guarantee == "best-effort" or any(action is GIVE_UP for action in actions)
    file: PlanFile = {"format": FORMAT, "version": 2 if can_quit else 1, "guarantee": guarantee}
    if policy.objective:
        file["objective"] = policy.objective
        if policy.assumes_odds:
            file["assumes_odds"] = True
    if policy.everywhere:
        file["everywhere"] = True
    file["worst_cost"], file["depth"] = map(json_number, policy.bounds)
    if isinstance(policy, ValueController):
        file["version"], file["task"] = 3, task_entry(policy.problem)
        file["visible"] = list(policy.visible)
        file["nodes"] = list(map(value_entry, policy.with_known().nodes))
    elif isinstance(policy, AtomController):
        file["version"], file["task"] = 2, task_entry(policy.problem)
        file["nodes"] = list(map(atom_entry, policy.with_known().nodes))
    elif isinstance(policy, Controller):
        file["version"], file["problem"] = 2, policy.name
        file["nodes"] = [keyed_entry(policy, node) for node in policy.nodes]
    elif proof is None:
        _add_states(file, policy)
    else:
        _add_task(file, policy, proof)
    if policy.objective == "reward":
        discount, horizon = total_of(None, policy.objective)
        file["version"], file["objective"] = 3, "reward"
        file["rewards"] = {"discount": discount, "horizon": horizon}
    return file


def task_entry(task: Any) -> "TaskEntry":
    """What names a ground task, with or without hidden facts."""
    return {
        "domain": task.ground.domain_name,
        "problem": task.ground.problem_name,
        "fingerprint": task.fingerprint,
        "release": __version__,
    }


def _add_task(file: "PlanFile", policy: Policy, proof: Proof) -> None:
    task, trust = policy.problem, policy.dynamics.trust
    file["task"] = task_entry(task)
    if not policy.compact:
        file["explicit"] = len(policy)
    _add_rules(file, task.ground, rules_of(policy))
    if vocabulary := task.ground.vocabulary:
        used = {entry["then"] for entry in file["rules"]}
        file["version"], file["model"] = 2, _model_entry(vocabulary, used)
    if (
        task.ground.numbers
        or "memory" in file
        or any("compare" in x for own in file.get("axioms", ()) for x in own)
    ):
        file["version"] = 3
    if trust < Trust.GOAL:
        del file["goal"]  # only the subclass can tell
    file["world"] = task.ground.assumptions()
    add_proof(file, proof, task.fingerprint if trust >= Trust.MOVES else None)


def _model_entry(vocabulary: Vocabulary, used: set[str | None]) -> "ModelEntry":
    variables = {
        name: {
            canonical_key(value) if type(value) is not bool else str(value): atom
            for value, atom in atoms.items()
        }
        for name, atoms in vocabulary.variables.items()
    }
    actions = {atom: name for atom, name in vocabulary.actions.items() if atom in used}
    entry: ModelEntry = {"variables": variables, "actions": actions}
    if vocabulary.numbers:
        entry["numbers"] = dict(vocabulary.numbers)
    return entry


def to_json(file: "PlanFile") -> str:
    """The text, with one rule or state a line, which suits people and `diff`."""
    head = {"format": FORMAT, "version": 2 if file["guarantee"] == "best-effort" else 1}
    encode, lines = json.JSONEncoder(check_circular=False).encode, []
    for key, value in (head | dict(file.get("as_read", file))).items():
        if key in BODIES and isinstance(value, list) and value:
            lines.append(f' "{key}": [\n  ' + ",\n  ".join(map(encode, value)) + "\n ]")
        else:
            lines.append(f" {encode(key)}: {encode(value)}")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _add_rules(file: "PlanFile", task: GroundTask, rules: Sequence[Rule]) -> None:
    facts = Spelling(task.facts[: task.named_count])
    facts += [f"(?{number})" for number in range(len(task.facts) - task.named_count)]
    used = set(task.goal).union(*[rule.condition for rule in rules])
    name = cache(facts.literal)
    if task.seen_counts != (task.basic_count, len(task.numbers)):
        from planner.plans.files.memory_entry import memory_entry

        def noted(literal: int) -> str:
            used.add(literal)
            return name(literal)

        file["memory"] = memory_entry(task, {rule.action.name for rule in rules}, noted)
    strata = Definitions(task).behind(used)

    def axiom_entry(axiom: Axiom) -> "AxiomEntry":
        entry: AxiomEntry = {"if": list(map(name, axiom.body)), "then": facts[axiom.head]}
        if axiom.comparison:
            expression, strict = axiom.comparison
            written = expression_entry(expression, task.numbers, name)
            entry["compare"] = ">" if strict else ">=", written
        return entry

    file["goal"] = list(map(name, task.goal))
    if strata:
        file["axioms"] = [list(map(axiom_entry, stratum)) for stratum in strata]
    entries = file["rules"] = []
    for rule in rules:
        then = None if rule.action is GIVE_UP else rule.atom_in(task)
        if then and task.vocabulary and rule.action.index < 0:
            then = "(unknown)"
        test = list(map(name, rule.condition))
        if rule.ranges:
            ranges = ranges_entry(rule.ranges, task.numbers)
            entries.append({"if": test, "ranges": ranges, "then": then})
        else:
            entries.append({"if": test, "then": then})
        if rule.action.schema is not None and task.vocabulary is None:
            entries[-1]["schema"] = rule.action.schema
    if any(rule.targets is not None for rule in rules):
        file["certificate"] = [None if r.targets is None else list(r.targets) for r in rules]


def _add_states(file: "PlanFile", policy: Policy) -> None:
    graph = policy._graph_of(policy.steps) if policy.everywhere else policy.unfolded(len(policy))
    entries = _state_entries(graph, policy.problem)
    if any("then_type" in entry for entry in entries):
        file["version"] = 2
    file["problem"] = policy.name
    if (controller := policy.controller) is not None:
        with suppress(NoCanonicalKey):  # then it runs only with its problem at hand
            nodes = [keyed_entry(controller, node) for node in controller.nodes]
            for entry, node in zip(entries, nodes, strict=False):
                for outcome, arm in zip(entry["outcomes"] or (), node["next"], strict=True):
                    outcome["percept"] = arm["percept"]
            file["beliefs"] = True
    file["states"] = entries


def _state_entries(graph: PolicyGraph, problem: Any) -> list["StateEntry"]:
    """The steps in order, and then the goal states."""
    words, steps = graph.words, graph.steps
    goals = {} if steps else {graph.initial: 0}

    def entry_for(state: object) -> "StateEntry":
        key, text = canonical_key(state, problem), words.state(state)
        return {"state": key} if text == key.strip("'") else {"state": key, "text": text}

    entries = [entry_for(step.state) for step in steps]
    for number, (step, entry) in enumerate(zip(steps, entries, strict=True)):
        if step.action is GIVE_UP:
            entry["then"] = None
            continue
        entry["then"] = key = canonical_key(step.action, problem)
        if (text := words.action(step.state, step.action)) != key.strip("'"):
            entry["then_text"] = text
        outcomes = entry["outcomes"] = []
        for outcome, cost, to in step.branches:
            place = goals.setdefault(outcome, len(steps) + len(goals)) if to == GOAL else to
            outcomes.append({"to": place, "cost": cast(float, json_number(cost))})
        for each, chance in zip(outcomes, graph.chances(number) or (), strict=False):
            each["chance"] = chance
        # Keys do not show which parts of a state have changed.
        if words.names_outcomes or (len(outcomes) > 1 and words.splits(step.branches[0].outcome)):
            for each, label in zip(outcomes, graph.labels(number), strict=True):
                each["if" if words.names_outcomes else "change"] = label
    entries += [{**entry_for(state), "goal": True} for state in goals]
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
            mark_collision(problem, step, entry, entries)
    return entries
