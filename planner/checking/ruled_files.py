"""The file of a plan for a problem with rules. It has a memory only if the plan needs one."""

from typing import TYPE_CHECKING, Any

from planner.checking.coverage import by_action, proof_of, proved_choices
from planner.checking.forgetting import Forgetful
from planner.plans.files.stored_memory import add_step_memory
from planner.plans.files.writing import task_entry, to_file
from planner.plans.policies.policy import Policy
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GOAL
from planner.plans.runtime import Proof
from planner.support.wording import json_number

if TYPE_CHECKING:
    from planner.plans.records import PlanFile


def ruled_file(policy: Policy, acting: Policy, guarantee: str) -> "PlanFile":
    """`acting` is the same policy as it is run, which may be without its memory."""
    problem, product = policy.problem, policy.shown
    stands_alone = isinstance(acting, Forgetful) and _stands_alone(acting.table, guarantee)
    if isinstance(acting, Forgetful) and (stands_alone or acting.table.task):
        table = acting.table
        task = table.task
        proof = Proof(0, (), by_action(task, table.actions), acting.boxes) if task else None
        file = to_file(guarantee, table, proof)
        file["worst_cost"], file["depth"] = map(json_number, policy.bounds)
        if not stands_alone:
            del file["explicit"]
    else:
        file = to_file(guarantee, product, proof_of(product, guarantee) if product.task else None)
        if product.task is None:
            add_step_memory(file, _states(product), problem, acting.remembers)
    if problem.inner.task is not None:
        file["task"] = task_entry(problem.given)
    return file


def _stands_alone(table: StepTable, guarantee: str) -> bool:
    """Whether the steps are a plan for the original, as they may not be past a limit on faults."""
    results = table.dynamics.results
    return proved_choices(table.problem, table.steps, guarantee) == table.actions and all(
        len(set(results(state, action))) == len(branches)
        for state, action, branches in table.steps
        if branches
    )


def _states(policy: Policy) -> list[Any]:
    """In the order of a file: those of the steps, and then the goals."""
    goals = {b.outcome: None for step in policy.steps for b in step.branches if b.target == GOAL}
    return [*[step.state for step in policy.steps], *goals] or [policy.initial]
