"""A controller as the `nodes` of a plan file, and back."""

from contextlib import suppress
from typing import Any

from planner.model.hidden import HiddenProblem, Seen
from planner.model.keys import canonical_key
from planner.plans.files.keys import decoded
from planner.plans.policies.controller import Arm, Controller, Node
from planner.plans.policies.policy import Document
from planner.plans.policies.steps import GOAL
from planner.plans.wording import parse_literal, plain_atom
from planner.support.errors import StateNotCovered, UsageError
from planner.support.wording import json_number


def node_entries(controller: Controller) -> list[Document]:
    entries = []
    for node in controller.nodes:
        entry: Document = {"then": str(node.action)}
        if not controller.by_facts:
            entry = {"then": canonical_key(node.action, controller.problem), "then_text": node.text}
        if getattr(node.action, "schema", None) is not None and controller.by_facts:
            entry["schema"] = node.action.schema
        if node.observed is not None:
            entry["observes"] = list(node.observed)
        entry["next"] = [
            _percept_entry(controller, arm) | {"to": arm.target, "cost": json_number(arm.cost)}
            for arm in node.arms
        ]
        entries.append(entry)
    return entries


def _percept_entry(controller: Controller, arm: Arm) -> Document:
    if controller.by_facts:
        return {"seen": _texts(arm.seen)} | ({"known": _texts(arm.known)} if arm.known else {})
    key = arm.seen if controller.keyed else canonical_key(arm.seen, controller.problem)
    return {"percept": key, "if": controller.arm_text(arm)}


def _texts(pairs: Seen) -> list[str]:
    return [atom if true else f"(not {atom})" for atom, true in pairs]


def _pairs(texts: list[str]) -> Seen:
    return tuple([(atom, not negated) for atom, negated in map(parse_literal, texts)])


def is_by_facts(document: Document) -> bool:
    entries = document["nodes"]
    return "seen" in entries[0]["next"][0] if entries else "problem" not in document


def stored_controller(document: Document, problem: HiddenProblem[Any, Any] | None) -> Controller:
    """With a problem, actions become its own where it has them. Nothing else is checked."""
    by_facts, entries = is_by_facts(document), document["nodes"]
    nodes = [_by_facts(entry) if by_facts else _by_keys(entry) for entry in entries]
    controller = Controller(problem, nodes, by_facts, keyed=not by_facts)
    controller.trusted = False
    if problem is None:
        controller.document = document
    elif by_facts:
        for number, (node, entry) in enumerate(zip(nodes, entries, strict=True)):
            with suppress(UsageError):
                action = problem.world.action_named(node.action, entry.get("schema"))  # type: ignore[attr-defined]
                arms = tuple([arm._replace(known=()) for arm in node.arms])  # the task tells
                nodes[number] = Node(action, arms, problem.observed(action))
    else:
        _find_actions(problem, controller, nodes, [entry["then"] for entry in entries])
    return controller


def _by_facts(entry: Document) -> Node:
    arms = [
        Arm(_pairs(way["seen"]), way["to"], way.get("cost", 1), "", _pairs(way.get("known", [])))
        for way in entry["next"]
    ]
    observed = tuple(map(plain_atom, entry["observes"])) if "observes" in entry else None
    return Node(plain_atom(entry["then"]), tuple(arms), observed)


def _by_keys(entry: Document) -> Node:
    arms = [
        Arm(w["percept"], w["to"], w.get("cost", 1), str(w.get("if", ""))) for w in entry["next"]
    ]
    return Node(decoded(entry["then"]), tuple(arms), None, str(entry.get("then_text", "")))


def _find_actions(
    problem: HiddenProblem[Any, Any], controller: Controller, nodes: list[Node], keys: list[str]
) -> None:
    """An action is known by its key only among those of a state."""
    pairs = [(0, problem.initial)] if nodes else []
    met = set(pairs)
    for number, belief in pairs:
        for action in problem.actions(belief):
            if canonical_key(action, problem) == keys[number]:
                nodes[number] = nodes[number]._replace(action=action)
                for percept, after in problem.percepts(belief, action):
                    with suppress(StateNotCovered):
                        pair = controller.following(number, percept), after
                        pairs += [pair] * (pair[0] != GOAL and pair not in met)
                        met.add(pair)
                break
