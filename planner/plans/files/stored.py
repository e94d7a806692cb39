"""The policy that a plan file holds, without its problem."""

from typing import TYPE_CHECKING, TypeVar

from planner.model.rewards import Aim, Total
from planner.plans.files.stored_nodes import stored_controller
from planner.plans.files.stored_rules import StoredRules
from planner.plans.files.stored_states import StoredStates
from planner.plans.policies.policy import Policy

if TYPE_CHECKING:
    from planner.plans.records import PlanFile

Stored = TypeVar("Stored", bound=Policy)


def stored_policy(file: "PlanFile") -> Policy:
    policy: Policy
    if "memory" in file:
        from planner.plans.files.stored_memory import ProductRules, ProductStates, remembering

        product = ProductRules(file) if "rules" in file else ProductStates(file)
        return remembering(_headed(product, file))
    if "rules" in file:
        policy = StoredRules(file)
    else:
        policy = StoredStates(file) if "states" in file else stored_controller(file)
    return _headed(policy, file)


def _headed(policy: Stored, file: "PlanFile") -> Stored:
    policy.file, policy.objective = file, file.get("objective")
    if rewards := file.get("rewards"):
        policy.objective = Aim.of(Total(rewards["discount"], rewards["horizon"]))
    policy.assumes_odds = file.get("assumes_odds", False)
    policy.name = file.get("task", {}).get("problem") or file.get("problem", "an unnamed problem")
    return policy
