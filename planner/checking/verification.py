"""Judges a plan against a problem. It trusts nothing but the plan's choice of actions."""

import math
import sys
from functools import partial
from typing import Any, Protocol

import attrs

from planner.checking.true_runs import TrueRuns
from planner.checking.walk import Chooser, Walk
from planner.dynamics import Dynamics
from planner.factored.problem import as_factored, costs_as_ground
from planner.model.contract import require_problem
from planner.model.criteria import STRONG, STRONG_CYCLIC, Criterion, criterion_of
from planner.model.hidden import HiddenProblem, as_hidden
from planner.model.problem import Guarantee, Problem
from planner.plans.files.reading import GUARANTEES, check_kind
from planner.plans.files.stored_nodes import stored_controller
from planner.plans.files.stored_rules import bound_rules
from planner.plans.files.stored_states import StoredStates
from planner.plans.files.writing import to_document
from planner.plans.policies.controller import Controller, controller_of
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import unfold
from planner.plans.wording import chance_text
from planner.support.errors import InvalidPlan, LimitReached, StateNotCovered, UsageError
from planner.support.limits import Limits, share_of
from planner.support.wording import counted, number_text

MOST_STATES = 250_000  # for rules without a certificate, which can reach exponentially many
_HOW = {"certificate": "its certificate", "symbolic": "every initial state at once"}


class Planned(Protocol):
    """What the checker reads of a `Plan`, which is itself built on the checker."""

    guarantee: Guarantee
    policy: Policy


@attrs.frozen
class Report:
    """What `verify` found out about a valid plan.

    `method` is "exhaustive", with exact figures; or "certificate" or "symbolic", with upper bounds
    and no count of states. `probability` is the chance of arriving: None only if the plan can give
    up, and its loops are too tangled to solve exactly.
    """

    guarantee: Guarantee
    method: str
    states: int | None
    worst_cost: float
    depth: float
    probability: float | None = 1.0
    assumes_odds: bool = False

    def __str__(self) -> str:
        exact = self.states is not None
        how = f"all {counted(self.states or 0, 'state')}" if exact else _HOW[self.method]
        bound = "" if exact or math.isinf(self.worst_cost) else "at most "
        cost = bound + number_text(self.worst_cost)
        if self.guarantee == Guarantee.BEST_EFFORT:
            chance = "unknown" if self.probability is None else chance_text(self.probability)
            how += f", chance of arriving {chance}"
            how += " assuming equal odds" if self.assumes_odds else ""
        return f"valid {self.guarantee} plan: checked {how}, worst-case cost {cost}"


class TooManyStates(LimitReached):
    def __init__(self, limit: str, reason: str = "") -> None:
        super().__init__(limit)
        self.reason = reason

    def __str__(self) -> str:
        return f"{super().__str__()}, so the plan is neither proved nor refuted{self.reason}"


def verify(
    problem: Problem[Any, Any],
    plan: Planned,
    *,
    guarantee: Guarantee | str | None = None,
    max_states: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> Report:
    """Prove that the plan keeps its guarantee (or the one given) on this problem.

    Raises `InvalidPlan`, with the run that fails, or `LimitReached` if there is no answer in time.
    """
    limits = Limits(max_states=max_states, time_limit=time_limit, memory_limit=memory_limit)
    return verify_within(problem, plan, limits, guarantee)


def verify_within(
    problem: Problem[Any, Any],
    plan: Planned,
    limits: Limits,
    guarantee: Guarantee | str | None = None,
) -> Report:
    require_pair("verify", problem, plan)
    if guarantee not in (None, *Guarantee):
        raise UsageError(f"guarantee must be {GUARANTEES}, not {guarantee!r}")
    # Where retrying is unsound, a plan that retries proves nothing.
    criterion, hidden = criterion_of(guarantee or plan.guarantee), as_hidden(problem)
    if problem.strong_only and not (hidden and criterion is STRONG_CYCLIC):
        criterion = STRONG
    if hidden and (hidden.hiding or isinstance(plan.policy, Controller)):
        return _of_controller(hidden, controller_for(hidden, plan), criterion, limits)
    choose, rules = choices_for(problem, plan)
    most, reason, certified = limits.max_states, "", None
    if rules is not None:
        fault = rules.certificate_fault(criterion, limits)
        if fault is None:
            certified = Report(criterion.guarantee, "certificate", None, *rules.certified_bounds())
            if costs_as_ground(rules.problem) or math.isinf(certified.depth):
                return certified
        if math.isinf(most):
            most = max(MOST_STATES, explicit_size(plan))
        reason = f": {fault}, and the plan reaches more than {counted(int(most), 'state')}"
    walk = Walk(problem, choose, criterion)
    if not walk.explore(limits, most):
        if certified:
            return certified
        walk.sample(limits)
        raise TooManyStates("states", reason)
    bounds = walk.judge()
    if hidden:
        TrueRuns(hidden, controller_for(hidden, plan)).judge(criterion, share_of(limits))
    chance = walk.probability(limits)
    report = Report(criterion.guarantee, "exhaustive", len(walk.states), *bounds)
    assumed = chance not in (0, 1) and Dynamics(problem).assumes_odds
    return attrs.evolve(report, probability=chance, assumes_odds=assumed)


def _of_controller(
    problem: HiddenProblem[Any, Any], controller: Controller, criterion: Criterion, limits: Limits
) -> Report:
    if problem.hiding is None:
        count, bounds = TrueRuns(problem, controller).judge(criterion, limits)
        return Report(criterion.guarantee, "exhaustive", count, *bounds)
    from planner.checking.true_sets import TrueSets

    try:
        bounds = TrueSets(problem, controller, limits).judge(criterion)
    except MemoryError:
        raise TooManyStates("memory") from None
    return Report(criterion.guarantee, "symbolic", None, *bounds)


def controller_for(problem: HiddenProblem[Any, Any], plan: Planned) -> Controller:
    """The plan's, in terms of a problem that need not be its own."""
    if isinstance(plan.policy, Controller) and plan.policy.problem is problem:
        return plan.policy
    if isinstance(plan.policy, Controller) or problem.hiding:
        document = to_document(plan.guarantee, plan.policy)
        check_kind(document, problem, "the plan")
        return stored_controller(document, problem)
    try:
        return controller_of(problem, unfold(problem, choices_for(problem, plan)[0]))
    except StateNotCovered as error:
        raise InvalidPlan(str(error)) from None


def require_pair(function: str, problem: object, plan: object) -> None:
    if not isinstance(getattr(plan, "policy", None), Policy) or not hasattr(problem, "is_goal"):
        given = f"{type(problem).__name__} and {type(plan).__name__}"
        raise UsageError(f"{function} takes a problem and then a plan, not {given}")
    require_problem(problem)


def choices_for(problem: Problem[Any, Any], plan: Planned) -> tuple[Chooser, RuleList | None]:
    """The plan's action in each state of a problem that need not be its own; and its rules."""
    policy = plan.policy
    factored = (policy.task, as_factored(problem)) != (None, None)
    if plan.policy.problem is not problem and (factored or isinstance(policy, Controller)):
        document = to_document(plan.guarantee, policy)
        task = check_kind(document, problem, "the plan")
        assert task is not None
        policy = bound_rules(document, task)
    if isinstance(policy, StoredStates) and plan.policy.problem is not problem:
        return partial(policy.action_in, problem), None
    return policy.action, policy if isinstance(policy, RuleList) else None


def rebound(problem: Problem[Any, Any], plan: Planned, limits: Limits) -> Policy:
    """The same choices as a policy for another problem, once they are proved to hold there."""
    verify_within(problem, plan, limits)
    if (hidden := as_hidden(problem)) and (hidden.hiding or isinstance(plan.policy, Controller)):
        return controller_for(hidden, plan)
    choose, rules = choices_for(problem, plan)
    policy = StepTable(problem, unfold(problem, choose)) if rules is None else rules
    return policy.aiming(plan.guarantee, plan.policy.objective)


def explicit_size(plan: Planned) -> int:
    size = (plan.policy.document or {}).get("explicit")
    if type(size) is int:
        return min(size, sys.maxsize)
    return 0 if plan.policy.compact else len(plan.policy)
