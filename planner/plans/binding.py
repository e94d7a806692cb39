"""Puts a policy into the terms of a problem that need not be its own."""

from typing import Any

from planner.factored.problem import as_factored
from planner.model.hidden import as_hidden
from planner.model.problem import Guarantee, Problem
from planner.plans.files.reading import check_kind
from planner.plans.files.stored_nodes import stored_controller
from planner.plans.files.stored_rules import bound_rules
from planner.plans.files.stored_states import KeyedChoices, StoredStates
from planner.plans.files.writing import to_document
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import Policy


def bind(policy: Policy, problem: Problem[Any, Any]) -> Policy:
    """The same choices, for the problem's own states and with its own actions.

    Nothing is proved. `WrongTask` refuses only a problem of another kind.
    """
    if policy.problem is problem:
        return policy
    hidden = as_hidden(problem)
    by_names = policy.task or as_factored(problem) or (hidden and hidden.hiding)
    if by_names or isinstance(policy, Controller):
        guarantee = Guarantee.BEST_EFFORT if policy.best_effort else Guarantee.STRONG_CYCLIC
        document = to_document(guarantee, policy)
        task = check_kind(document, problem, "the plan")
        return bound_rules(document, task) if task else stored_controller(document, hidden)
    return KeyedChoices(policy, problem) if isinstance(policy, StoredStates) else policy
