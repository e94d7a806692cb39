"""From a plan to its file."""

from planner.checking.coverage import proof_of
from planner.model.problem import Guarantee
from planner.plans.files.stored_proof import with_proof
from planner.plans.files.writing import to_document
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import Document, Policy
from planner.plans.tracking import with_known


def to_file(guarantee: Guarantee, policy: Policy) -> Document:
    """The document, with what the plan needs in order to act safely without its task."""
    if policy.document is None and isinstance(policy, Controller) and policy.by_facts:
        policy = with_known(policy)
    document = to_document(guarantee, policy)
    if policy.document is not None or policy.task is None:
        return document
    return with_proof(document, policy.task, proof_of(policy, guarantee))
