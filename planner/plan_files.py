"""Loads a plan, and makes sure that a plan was made for the problem that it is given."""

import os
from contextlib import suppress
from functools import cache, partial
from typing import Any

from planner.factored.ground import GroundTask
from planner.model.contract import require_problem
from planner.model.problem import Guarantee, Problem
from planner.plan import Plan
from planner.plans.binding import bind, require_same_kind
from planner.plans.files.keys import keyed_atoms
from planner.plans.files.stored import stored_policy
from planner.plans.files.stored_rules import StoredRules
from planner.plans.files.writing import task_entry
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GOAL, unfold
from planner.plans.wording import brief_state
from planner.support.errors import InvalidPlan, LimitReached, StateNotCovered, WrongTask
from planner.support.files import FilePath
from planner.support.process import few_collections
from planner.support.version import __version__


@few_collections()
def load_plan(path: FilePath, problem: Problem[Any, Any] | None = None) -> Plan[Any, Any]:
    """The plan in a JSON file. With a problem, `WrongTask` refuses a plan made for another.

    Without one, the plan still prints, draws and acts. It then takes a PDDL state as the set of
    its true facts, and gives actions by name, or by key unless they are primitives or tuples.
    """
    from planner.plans.files.reading import read_file

    file = read_file(path)
    plan: Plan[Any, Any] = Plan(Guarantee(file["guarantee"]), stored_policy(file))
    return plan if problem is None else plan_for(problem, plan, os.fspath(path))


def plan_for(problem: Any, plan: Plan[Any, Any], name: str = "the plan") -> Plan[Any, Any]:
    """The plan in terms of this problem. `WrongTask` refuses one that was made for another."""
    if plan.problem is problem:
        return plan
    require_problem(problem)
    policy, fault = plan.policy, f"{name} was made for a different task"
    require_same_kind(policy, problem, name)
    if isinstance(policy, StepTable) and policy.ground is None:
        return Plan(plan.guarantee, _replayed(policy, problem, fault))
    if problem.ground is None:
        doubt = "it fails on this one"  # only a ground task has a fingerprint
    else:
        doubt = _compare_fingerprints(policy, problem, fault)
    bound = bind(policy, problem)
    if isinstance(bound, RuleList):
        if not _means_the_same(policy, problem.ground):
            doubt = doubt or "a model with other names or values"
        elif isinstance(policy, StoredRules) and policy.is_proved and len(bound) == len(policy):
            bound.adopt_proof(plan.guarantee, policy.file["proof"])
        if "explicit" in policy.file if policy.file else not policy.compact:
            with suppress(LimitReached, StateNotCovered):  # edited since; `verify` says how
                steps = unfold(problem, bound.action, most=policy.explicit_size)
                bound = StepTable(problem, steps).aiming(plan.guarantee, plan.objective)
    plan = Plan(plan.guarantee, bound)
    if doubt:
        from planner.checking.verification import verify

        try:
            verify(problem, plan)
        except InvalidPlan:
            raise WrongTask(f"{fault}: {doubt}") from None
    return plan


def _compare_fingerprints(policy: Policy, task: Any, fault: str) -> str:
    """Why only a proof can tell that the plan is for this task, or "". `WrongTask` if it is not."""
    made_for = policy.file.get("task", {}) if policy.file else task_entry(policy.problem)
    if made_for.get("fingerprint", task.fingerprint) == task.fingerprint:
        return ""
    names = made_for.get("problem"), made_for.get("domain")
    theirs = f"the problem {names[0]} in the domain {names[1]}"
    if names != (task.ground.problem_name, task.ground.domain_name):
        raise WrongTask(f"{fault}: {theirs}")
    if made_for.get("release", __version__) == __version__:
        raise WrongTask(f"{fault}: another version of {theirs}")
    return f"another version of {theirs}"  # another release may ground the same files differently


def _means_the_same(policy: Policy, task: GroundTask) -> bool:
    """Whether two `Model`s mean the same by each atom, which their fingerprints do not tell."""
    theirs = policy.ground
    if theirs is None or theirs.vocabulary is None or task.vocabulary is None:
        return True
    same_actions = theirs.vocabulary.actions.items() <= task.vocabulary.actions.items()
    same_numbers = theirs.vocabulary.numbers == task.vocabulary.numbers
    return same_actions and same_numbers and keyed_atoms(theirs) == keyed_atoms(task)


def _replayed(table: StepTable, problem: Problem[Any, Any], fault: str) -> StepTable:
    """The same steps with the problem's own values. `WrongTask` says how the problem differs."""
    if table.own_state(problem, problem.initial) != table.initial:
        theirs, ours = table.brief(table.initial), brief_state(problem, problem.initial)
        raise WrongTask(f"{fault}: it starts in the state {theirs}, not in {ours}")
    if problem.is_goal(problem.initial) != (not table.steps):
        raise WrongTask(f"{fault}: its goal differs")
    try:
        steps = unfold(problem, lambda state: table.action_in(problem, state))
    except StateNotCovered as error:
        raise WrongTask(f"{fault}: {error}") from None
    planned = {step.state: step.branches for step in table.steps}
    own_state = cache(partial(table.own_state, problem))
    for state, action, branches in steps:
        ends = {own_state(outcome): target == GOAL for outcome, _, target in branches}
        if ends != {outcome: target == GOAL for outcome, _, target in planned[own_state(state)]}:
            shown = brief_state(problem, state)
            raise WrongTask(f"{fault}: {action} has other outcomes in the state {shown}")
    replayed = StepTable(problem, steps)
    replayed.objective = table.objective
    return replayed
