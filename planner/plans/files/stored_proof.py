"""The parts of a plan file that tell a plan without its task where it may act."""

import json
from binascii import b2a_base64
from typing import TYPE_CHECKING, Any
from zlib import compress, crc32

from planner.plans.runtime import Proof

if TYPE_CHECKING:
    from planner.plans.records import PlanFile


def add_proof(file: "PlanFile", proof: Proof, fingerprint: str | None) -> None:
    """Add the proof, which holds for the task of that fingerprint, to a file that is complete."""
    states = {}
    for action in sorted(proof.states):
        listed = proof.listed(action)
        lines = sorted([f"{free:x} {_text(state)}" for free in listed for state in listed[free]])
        states[action] = _packed(lines)
    file["proof"] = {
        "fingerprint": fingerprint,
        "rules": proof.rules,
        "exclusive": [f"{group:x}" for group in proof.exclusive],
        "states": states,
    }
    if proof.boxes:
        places: dict[str, int] = {}
        lines = [
            f"{bits:x} {places.setdefault(action.name, len(places))} "
            + " ".join(["*" if end is None else str(end) for end in ends])
            for bits, boxes in proof.boxes.items()
            for action, ends in boxes
        ]
        file["proof"]["boxes"] = {"actions": list(places), "lines": _packed(lines)}
    file["proof"]["checksum"] = _checksum(file)


def _packed(lines: list[str]) -> str:
    return b2a_base64(compress("\n".join(lines).encode()), newline=False).decode()


def _text(state: int | tuple[Any, ...]) -> str:
    if isinstance(state, int):
        return f"{state:x}"
    return " ".join([f"{state[0]:x}", *map(str, state[1:])])


def is_as_proved(file: "PlanFile") -> bool:
    """Whether the file has a proof, and all that it rests on is as it was written."""
    return "proof" in file and file["proof"]["checksum"] == _checksum(file)


def _checksum(file: "PlanFile") -> str:
    parts = [file.get(key) for key in ("guarantee", "goal", "axioms", "model", "world")]
    parts.append([(rule["if"], rule["then"], rule.get("schema")) for rule in file["rules"]])
    if any(ranges := [rule.get("ranges") for rule in file["rules"]]):
        parts.append(ranges)
    if "memory" in file:
        parts.append(file["memory"])
    parts.append(file["proof"] | {"checksum": None})
    return f"{crc32(json.dumps(parts, sort_keys=True).encode()):08x}"
