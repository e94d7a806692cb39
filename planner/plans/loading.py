"""From a plan file to a plan, with or without its problem."""

import os
from collections.abc import Callable
from typing import Any

from planner.factored.ground import GroundTask
from planner.model.contract import require_problem
from planner.model.hidden import as_hidden
from planner.model.problem import Guarantee, Problem
from planner.plan import Plan
from planner.plans.files.reading import check_kind, holds_nodes, read_document
from planner.plans.files.stored_nodes import stored_controller
from planner.plans.files.stored_rules import StoredRules, bound_policy, means_the_same
from planner.plans.files.stored_states import StoredStates
from planner.plans.files.writing import to_document
from planner.plans.policies.policy import Document
from planner.support.errors import InvalidPlan, WrongTask
from planner.support.files import FilePath
from planner.support.version import __version__


def load_plan(path: FilePath, problem: Problem[Any, Any] | None = None) -> Plan[Any, Any]:
    """The plan in a JSON file. With a problem, `WrongTask` refuses a plan made for another.

    Without one, the plan still prints, draws and acts. It then takes a PDDL state as the set of
    its true facts, and gives actions by name, or by key unless they are primitives or tuples.
    """
    document = read_document(path)
    if problem is not None:
        return _bound(document, problem, os.fspath(path))
    guarantee = Guarantee(document["guarantee"])
    if holds_nodes(document):
        return Plan(guarantee, stored_controller(document, None))
    return Plan(guarantee, StoredRules(document) if "rules" in document else StoredStates(document))


def bind(plan: Plan[Any, Any], problem: Problem[Any, Any]) -> Plan[Any, Any]:
    """The plan in terms of this problem, which must be the one that it was made for."""
    if plan.problem is problem:
        return plan
    return _bound(to_document(plan.guarantee, plan.policy), problem, "the plan")


def _bound(document: Document, problem: Problem[Any, Any], name: str) -> Plan[Any, Any]:
    require_problem(problem)
    task = check_kind(document, problem, name)
    guarantee = Guarantee(document["guarantee"])
    if hidden := as_hidden(problem) if holds_nodes(document) else None:
        plan: Plan[Any, Any] = Plan(guarantee, stored_controller(document, hidden))
        if hidden.hiding is None:
            return _proved(plan, f"{name} was made for a different task: it fails on this one")
        return _if_made_for(lambda: plan, document, hidden.fingerprint, hidden.ground, name)
    if task is None:
        table = StoredStates(document).bound_to(problem)
        if isinstance(table, str):
            raise WrongTask(f"{name} was made for a different task: {table}")
        return Plan(guarantee, table)
    plan = _if_made_for(
        lambda: Plan(guarantee, bound_policy(document, task)),
        document,
        task.fingerprint,
        task.ground,
        name,
    )
    if means_the_same(document, task.ground):
        return plan
    # A fingerprint tells nothing of the names that a model gives its facts and actions.
    return _proved(
        plan, f"{name} was made for a different task: a model with other names or values"
    )


def _if_made_for(
    bound: Callable[[], Plan[Any, Any]],
    document: Document,
    ours: str,
    ground: GroundTask,
    name: str,
) -> Plan[Any, Any]:
    made_for = document.get("task")
    if not ours or not isinstance(made_for, dict) or made_for.get("fingerprint", ours) == ours:
        return bound()
    theirs = made_for.get("problem"), made_for.get("domain")
    same_names = theirs == (ground.problem_name, ground.domain_name)
    fault = (
        f"{name} was made for a different task: {'another version of ' * same_names}"
        f"the problem {theirs[0]} in the domain {theirs[1]}"
    )
    if same_names and made_for.get("release", __version__) != __version__:
        # Another release may ground the same files differently, so only a proof can decide.
        return _proved(bound(), fault)
    raise WrongTask(fault)


def _proved(plan: Plan[Any, Any], fault: str) -> Plan[Any, Any]:
    from planner.checking.verification import verify

    try:
        verify(plan.problem, plan)
    except InvalidPlan:
        raise WrongTask(fault) from None
    return plan
