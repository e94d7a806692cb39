"""A controller as the `nodes` of a plan file, and back."""

from typing import TYPE_CHECKING, Any, cast

from planner.factored.formulas import parse_literal, plain_atom
from planner.model.hidden import Seen
from planner.model.keys import canonical_key
from planner.plans.files.keys import decoded
from planner.plans.policies.controller import AtomController, Controller, ControllerNode, PerceptArm
from planner.plans.policies.value_controller import ValueController
from planner.support.wording import json_number

if TYPE_CHECKING:
    from planner.plans.records import ArmEntry, NodeEntry, PlanFile


def atom_entry(node: ControllerNode) -> "NodeEntry":
    """The entry for a node of an `AtomController`."""
    entry: Any = {"then": str(node.action)}  # the optional keys stand before "next"
    if node.schema is not None:
        entry["schema"] = node.schema
    if node.observed is not None:
        entry["observes"] = list(node.observed)
    entry["next"] = []
    for arm in node.arms:
        known = {"known": _texts(arm.known)} if arm.known else {}
        entry["next"].append(
            {"seen": _texts(arm.seen), **known, "to": arm.target, "cost": json_number(arm.cost)}
        )
    return cast("NodeEntry", entry)


def value_entry(node: ControllerNode) -> "NodeEntry":
    """The entry for a node of a `ValueController`."""
    arms: Any = [
        {"values": dict(arm.seen), "if": arm.text, "sure": dict(arm.known), "to": arm.target}
        | {"cost": json_number(arm.cost)}
        for arm in node.arms
    ]
    return {"then": str(node.action), "shows": list(node.observed or ()), "next": arms}


def keyed_entry(controller: Controller, node: ControllerNode) -> "NodeEntry":
    """The entry for a node of any other controller, whose actions and percepts go by their keys."""
    problem = controller.problem
    arms: list[ArmEntry] = [
        {
            "percept": arm.seen if controller.keyed else canonical_key(arm.seen, problem),
            "if": controller.arm_text(arm),
            "to": arm.target,
            "cost": cast(float, json_number(arm.cost)),
        }
        for arm in node.arms
    ]
    return {"then": canonical_key(node.action, problem), "then_text": node.text, "next": arms}


def _texts(pairs: Seen) -> list[str]:
    return [atom if true else f"(not {atom})" for atom, true in pairs]


def stored_controller(file: "PlanFile") -> Controller:
    """The file's controller, without its problem."""
    entries = file["nodes"]
    if "visible" in file:
        controller = ValueController(None, list(map(_value_node, entries)))
        controller.stored_visible = file["visible"]
        return controller
    if "seen" in entries[0]["next"][0] if entries else "problem" not in file:
        return AtomController(None, list(map(_atom_node, entries)))
    return Controller(None, list(map(_keyed_node, entries)), keyed=True)


def _atom_node(entry: "NodeEntry") -> ControllerNode:
    arms = [
        PerceptArm(_pairs(x["seen"]), x["to"], x.get("cost", 1), known=_pairs(x.get("known", [])))
        for x in entry["next"]
    ]
    observed = tuple(map(plain_atom, entry["observes"])) if "observes" in entry else None
    return ControllerNode(plain_atom(entry["then"]), tuple(arms), observed, "", entry.get("schema"))


def _value_node(entry: "NodeEntry") -> ControllerNode:
    arms = []
    for x in entry["next"]:
        seen, known = tuple(x["values"].items()), tuple(x.get("sure", {}).items())
        arms.append(PerceptArm(seen, x["to"], x.get("cost", 1), x.get("if", ""), known))
    tested = [name for arm in arms for name, _ in arm.seen]
    return ControllerNode(
        entry["then"], tuple(arms), (*dict.fromkeys(entry.get("shows", []) + tested),)
    )


def _keyed_node(entry: "NodeEntry") -> ControllerNode:
    arms = [
        PerceptArm(x["percept"], x["to"], x.get("cost", 1), x.get("if", "")) for x in entry["next"]
    ]
    return ControllerNode(decoded(entry["then"]), tuple(arms), text=entry.get("then_text", ""))


def _pairs(texts: list[str]) -> Seen:
    return tuple([(atom, not negated) for atom, negated in map(parse_literal, texts)])
