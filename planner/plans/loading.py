"""From a plan file to a plan, with or without its problem."""

import os
from contextlib import suppress
from typing import Any

from planner import __version__
from planner.factored.problem import FactoredProblem
from planner.model.contract import require_problem
from planner.model.problem import Guarantee, Problem
from planner.plans.plan import Plan
from planner.plans.storage.reading import read_document
from planner.plans.storage.stored_rules import StoredRules, bound_policy
from planner.plans.storage.stored_states import StoredStates
from planner.plans.storage.writing import Document, to_document
from planner.support.errors import InvalidPlan
from planner.support.files import FilePath


class WrongTask(InvalidPlan):
    """A plan was made for a different task."""


def load_plan(path: FilePath, problem: Problem[Any, Any] | None = None) -> Plan[Any, Any]:
    """The plan in a JSON file. With a problem, `WrongTask` refuses a plan made for another.

    Without one, the plan still prints, draws and acts. It then takes a PDDL state as the set of
    its true facts, and gives actions by name, or by key unless they are primitives or tuples.
    """
    document = read_document(path)
    if problem is not None:
        return _bound(document, problem, os.fspath(path))
    policy = StoredRules(document) if "rules" in document else StoredStates(document)
    return Plan(Guarantee(document["guarantee"]), policy)


def bind(plan: Plan[Any, Any], problem: Problem[Any, Any]) -> Plan[Any, Any]:
    """The plan in terms of this problem, which must be the one that it was made for."""
    return plan if plan.problem is problem else _bound(to_document(plan), problem, "the plan")


def check_kind(document: Document, problem: Problem[Any, Any], name: str) -> None:
    if ("rules" in document) != isinstance(problem, FactoredProblem):
        kind = "a PDDL task" if "rules" in document else "a Python problem"
        raise WrongTask(f"{name} was made for a different task: it is for {kind}")


def _bound(document: Document, problem: Problem[Any, Any], name: str) -> Plan[Any, Any]:
    require_problem(problem)
    check_kind(document, problem, name)
    guarantee = Guarantee(document["guarantee"])
    if not isinstance(problem, FactoredProblem):
        table = StoredStates(document).bound_to(problem)
        if isinstance(table, str):
            raise WrongTask(f"{name} was made for a different task: {table}")
        return Plan(guarantee, table)
    made_for, ours = document.get("task"), getattr(problem, "fingerprint", None)
    if not ours or not isinstance(made_for, dict) or made_for.get("fingerprint", ours) == ours:
        return Plan(guarantee, bound_policy(document, problem))
    theirs = made_for.get("problem"), made_for.get("domain")
    same_names = theirs == (problem.ground.problem_name, problem.ground.domain_name)
    if same_names and made_for.get("release", __version__) != __version__:
        # Another release may ground the same files differently, so only a proof can decide.
        from planner.plans.checking.verification import verify

        plan: Plan[Any, Any] = Plan(guarantee, bound_policy(document, problem))
        with suppress(InvalidPlan):
            verify(problem, plan)
            return plan
    raise WrongTask(
        f"{name} was made for a different task: {'another version of ' * same_names}"
        f"the problem {theirs[0]} in the domain {theirs[1]}"
    )
