"""The policy that a plan file holds, without its problem."""

from typing import TYPE_CHECKING

from planner.plans.files.stored_nodes import stored_controller
from planner.plans.files.stored_rules import StoredRules
from planner.plans.files.stored_states import StoredStates
from planner.plans.policies.policy import Policy

if TYPE_CHECKING:
    from planner.plans.records import PlanFile


def stored_policy(file: "PlanFile") -> Policy:
    policy: Policy
    if "rules" in file:
        policy = StoredRules(file)
    else:
        policy = StoredStates(file) if "states" in file else stored_controller(file)
    policy.file, policy.objective = file, file.get("objective")
    policy.assumes_odds = file.get("assumes_odds", False)
    policy.name = file.get("task", {}).get("problem") or file.get("problem", "an unnamed problem")
    return policy
