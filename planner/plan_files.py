"""Loads a plan, and makes sure that a plan was made for the problem that it is given."""

import os
from contextlib import suppress
from functools import cache, partial
from typing import Any

from planner.checking.walk import Numbering
from planner.dynamics import is_constrained
from planner.factored import is_task
from planner.factored.ground import GroundTask
from planner.model.contract import require_problem
from planner.model.keys import ordered
from planner.model.problem import Guarantee, Problem
from planner.plan import Plan
from planner.plans.binding import bind, require_same_kind, was_for_rules
from planner.plans.files.keys import keyed_atoms
from planner.plans.files.stored import stored_policy
from planner.plans.files.stored_rules import StoredRules
from planner.plans.files.writing import task_entry
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GOAL, unfold
from planner.plans.wording import brief_state
from planner.support.errors import (
    GaveUp,
    GoalReached,
    InvalidPlan,
    LimitReached,
    StateNotCovered,
    WrongTask,
)
from planner.support.files import FilePath
from planner.support.limits import Limits
from planner.support.process import few_collections
from planner.support.version import __version__

MOST_SOUGHT = 100_000  # states that have no step, since a changed problem may have no end of them
MOST_RECHECKED = 20_000  # states; past that, a new plan is quicker than a proof of the old one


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
    if is_constrained(problem) or policy.inner is not None or was_for_rules(policy):
        return _ruled_plan_for(problem, plan, name)
    require_same_kind(policy, problem, name)
    if isinstance(policy, StepTable) and policy.ground is None:
        return Plan(plan.guarantee, _replayed(policy, problem, fault))
    if problem.ground is None:
        doubt = "it fails on this one"  # only a ground task has a fingerprint
    else:
        doubt = _compare_fingerprints(policy, problem, fault)
    if getattr(problem, "ruled", None) is not None:
        doubt = doubt or "it does not keep these rules"
    try:
        return _bound(problem, plan, bool(doubt), Limits())
    except WrongTask:
        raise
    except InvalidPlan:
        raise WrongTask(f"{fault}: {doubt or 'a model with other names or values'}") from None


def _bound(problem: Any, plan: Plan[Any, Any], in_doubt: bool, limits: Limits) -> Plan[Any, Any]:
    """The plan in the task's own terms. If there is any doubt, it is proved; or `InvalidPlan`."""
    bound = bind(policy := plan.policy, problem)
    if isinstance(bound, RuleList):
        if not _means_the_same(policy, problem.ground):
            in_doubt = True
        elif isinstance(policy, StoredRules) and policy.is_proved and len(bound) == len(policy):
            bound.adopt_proof(plan.guarantee, policy.file["proof"])
        is_whole = policy.everywhere or "everywhere" in (policy.file or ())
        if ("explicit" in policy.file if policy.file else not policy.compact) and not is_whole:
            with suppress(LimitReached, StateNotCovered):  # edited since; `verify` says how
                steps = unfold(problem, bound.action, most=policy.explicit_size)
                bound = StepTable(problem, steps).aiming(plan.guarantee, plan.objective)
    plan = Plan(plan.guarantee, bound)
    if in_doubt:
        from planner.checking.verification import verify_within

        verify_within(problem, plan, limits)
    return plan


def _ruled_plan_for(problem: Any, plan: Plan[Any, Any], name: str) -> Plan[Any, Any]:
    """As `plan_for`, where the plan or the problem has rules on the whole run."""
    from planner.checking.verification import verify_within
    from planner.plans.policies.memory import Relayed

    given, fault = problem.given if is_constrained(problem) else problem, f"{name} was made for"
    require_same_kind(plan.policy, given, name)
    if is_task(given):
        _compare_fingerprints(plan.policy, given, f"{fault} a different task")
    try:
        if given is not problem and plan.objective != "reward":
            return adopted(problem, plan, Limits())
        relayed = Relayed(problem, plan.policy)
        if given is not problem:
            verify_within(problem, plan, Limits())
        with suppress(GoalReached, GaveUp):
            relayed.act(relayed.start(), problem.initial)
    except (InvalidPlan, StateNotCovered) as error:
        raise WrongTask(f"{fault} a different task, or for other rules: {error}") from None
    return Plan(plan.guarantee, relayed)


def adopted(problem: Any, plan: Plan[Any, Any], limits: Limits) -> Plan[Any, Any]:
    """Any plan as one for a problem with rules, if it keeps them. Otherwise `InvalidPlan`."""
    from planner.checking.verification import verify_within
    from planner.plans.policies.memory import Remembering
    from planner.transforms.products import product_of, replayed

    guarantee, shown = plan.guarantee, plan.policy.shown
    product, memory = product_of(problem, guarantee != Guarantee.BEST_EFFORT, limits)
    relayed = bind(plan.policy, problem)
    with suppress(InvalidPlan, LimitReached, StateNotCovered, GoalReached, WrongTask):
        if not is_task(product):
            inner = replayed(product, relayed, MOST_RECHECKED + shown.explicit_size)
            verify_within(product, own := Plan[Any, Any](guarantee, inner), limits)
            return Plan(guarantee, Remembering(problem, own.policy, memory))
        if shown.ground is not None:
            proved_for = shown.task and shown.task.fingerprint
            if isinstance(shown, StoredRules) and shown.is_proved:
                proved_for = shown.file["proof"]["fingerprint"]
            own = _bound(product, Plan(guarantee, shown), proved_for != product.fingerprint, limits)
            return Plan(guarantee, Remembering(problem, own.policy, memory))
    verify_within(problem, plan, limits)
    return Plan(guarantee, relayed)


def _compare_fingerprints(policy: Policy, task: Any, fault: str) -> str:
    """Why only a proof can tell that the plan is for this task, or "". `WrongTask` if it is not."""
    own = policy.problem.given if is_constrained(policy.problem) else policy.problem
    made_for = policy.file.get("task", {}) if policy.file else task_entry(own)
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
    also = _states_of(table, problem) if table.everywhere else ()
    try:
        steps = unfold(problem, lambda state: table.action_in(problem, state), also=also)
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
    replayed.objective, replayed.everywhere = table.objective, table.everywhere
    return replayed


def _states_of(table: StepTable, problem: Problem[Any, Any]) -> list[Any]:
    """The problem's own states for the steps, as far as any actions lead to them."""
    wanted, found = {step.state for step in table.steps}, []
    numbers = Numbering([problem.initial], problem.is_goal)
    for state in numbers.nodes:
        found += [state] if table.own_state(problem, state) in wanted else []
        if len(found) == len(wanted) or len(numbers) > MOST_SOUGHT + 100 * len(wanted):
            break
        for action in problem.actions(state):
            for outcome in ordered(problem.results(state, action), problem):
                numbers[outcome]
    return found
