"""The parts of a plan file that tell a plan without its task where it may act."""

import json
from binascii import b2a_base64
from zlib import compress, crc32

from planner.factored.problem import FactoredProblem, moves_as_ground
from planner.plans.policies.policy import Document
from planner.plans.runtime import Proof


def with_proof(document: Document, task: FactoredProblem, proof: Proof) -> Document:
    states = {}
    for action in sorted(proof.states):
        listed = proof.listed(action)
        lines = sorted([f"{free:x} {state:x}" for free in listed for state in listed[free]])
        states[action] = b2a_base64(compress("\n".join(lines).encode()), newline=False).decode()
    entry: Document = {
        "fingerprint": task.fingerprint if moves_as_ground(task) else None,
        "rules": proof.rules,
        "exclusive": [f"{group:x}" for group in proof.exclusive],
        "states": states,
    }
    document = document | {"world": task.ground.assumptions(), "proof": entry}
    entry["checksum"] = _checksum(document)
    return document


def has_proof(document: Document) -> bool:
    """Others may use the key for something else."""
    return isinstance(document.get("proof"), dict) and "checksum" in document["proof"]


def is_as_proved(document: Document) -> bool:
    """Whether the file has a proof, and all that it rests on is as it was written."""
    return has_proof(document) and document["proof"]["checksum"] == _checksum(document)


def _checksum(document: Document) -> str:
    parts = [document.get(key) for key in ("guarantee", "goal", "axioms", "model", "world")]
    parts.append([(rule["if"], rule["then"], rule.get("schema")) for rule in document["rules"]])
    parts.append(document["proof"] | {"checksum": None})
    return f"{crc32(json.dumps(parts, sort_keys=True).encode()):08x}"
