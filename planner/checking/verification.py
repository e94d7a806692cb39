"""Judges a plan against a problem. It trusts nothing but the plan's choice of actions."""

import math
from contextlib import suppress
from typing import Any, Protocol

import attrs

from planner.checking.execution import Execution
from planner.checking.percepts import BeliefExecution, TrueExecution
from planner.checking.walk import Walk
from planner.dynamics import Dynamics, Kind, Trust, is_constrained
from planner.model.contract import require_problem
from planner.model.criteria import MOST_REWARD, STRONG, Criterion, criterion_of
from planner.model.hidden import HiddenProblem
from planner.model.problem import Guarantee, Problem
from planner.plans.binding import bind
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import GUARANTEES, Policy
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import unfold
from planner.plans.wording import chance_text
from planner.support.errors import InvalidPlan, LimitReached, StateNotCovered, UsageError
from planner.support.limits import Limits, share_of
from planner.support.wording import counted, number_text

MOST_STATES = 250_000  # for rules without a certificate, which can reach exponentially many
FEW_STATES = 2000  # are worth a walk for a cost that the certificate's ranges do not bound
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
    ending: str | None = (
        None  # of a plan for rewards: "always ends", "may never end" or "never ends"
    )

    def __str__(self) -> str:
        exact = self.states is not None
        how = f"all {counted(self.states or 0, 'state')}" if exact else _HOW[self.method]
        if self.ending is not None:
            return f"valid reward plan: checked {how}; it {self.ending}"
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
    """As `verify`, under limits that have already started."""
    require_pair("verify", problem, plan)
    if guarantee not in (None, *Guarantee):
        raise UsageError(f"guarantee must be {GUARANTEES}, not {guarantee!r}")
    # Where retrying is unsound, a plan that retries proves nothing.
    criterion = STRONG if problem.strong_only else criterion_of(guarantee or plan.guarantee)
    if guarantee is None and plan.policy.objective == "reward":
        from planner.checking.earning import timed_execution

        most = max(MOST_STATES, 2 * plan.policy.explicit_size) if plan.policy.compact else math.inf
        timed = timed_execution(execution_of(problem, plan.policy))
        return _exhaustive(timed, MOST_REWARD, limits, most)
    policy, dynamics = bind(plan.policy, problem), Dynamics(problem)
    if isinstance(policy, RuleList):
        return _of_rules(policy, criterion, limits, plan.policy.explicit_size)
    if policy.inner is not None and dynamics.beliefs is None:
        from planner.checking.ruled_execution import with_invariants

        rules = with_invariants(problem, policy)
        if rules is not None and rules.certificate_fault(criterion, limits) is None:
            with suppress(LimitReached):  # only a walk gives exact figures
                few = share_of(limits, min(limits.max_states, FEW_STATES))
                return _exhaustive(execution_of(problem, policy), criterion, few)
            return Report(criterion.guarantee, "certificate", None, *rules.certified_bounds())
        most = max(MOST_STATES, 2 * policy.explicit_size) if policy.compact else math.inf
        return _exhaustive(execution_of(problem, policy), criterion, limits, most)
    if (beliefs := dynamics.beliefs) is None:
        return _exhaustive(Execution(problem, policy), criterion, limits)
    if dynamics.kind is Kind.HIDDEN_TASK:
        return _symbolic(beliefs, _controller(beliefs, policy), criterion, limits)
    if isinstance(policy, Controller):
        return _exhaustive(_truly(beliefs, policy), criterion, limits)
    report = _exhaustive(Execution(beliefs, policy), criterion, limits)
    # The search relied on these beliefs, so the plan must also hold without them.
    _exhaustive(_truly(beliefs, policy), criterion, share_of(limits))
    return report


def _of_rules(rules: RuleList, criterion: Criterion, limits: Limits, known_states: int) -> Report:
    """The report from the rules' certificate if that will do, and otherwise from their states."""
    certified = None
    if (fault := rules.certificate_fault(criterion, limits)) is None:
        certified = Report(criterion.guarantee, "certificate", None, *rules.certified_bounds())
        # A bound on the depth alone means that the task has costs of its own, which a walk finds.
        if math.isfinite(certified.worst_cost) or math.isinf(certified.depth):
            return certified
    most = limits.max_states if math.isfinite(limits.max_states) else max(MOST_STATES, known_states)
    if certified and rules.dynamics.trust >= Trust.COSTS:
        most = min(most, FEW_STATES)
    walk = Walk(Execution(rules.problem, rules), criterion)
    if walk.explore(limits, most):
        return _report(walk, limits)
    if certified:
        return certified
    walk.sample(limits)
    reason = f": {fault}, and the plan reaches more than {counted(int(most), 'state')}"
    raise TooManyStates("states", reason)


def _exhaustive(
    execution: Execution, criterion: Criterion, limits: Limits, most: float = math.inf
) -> Report:
    walk = Walk(execution, criterion)
    if walk.explore(limits, limits.max_states if math.isfinite(limits.max_states) else most):
        return _report(walk, limits)
    walk.sample(limits)
    raise TooManyStates("states")


def _report(walk: Walk, limits: Limits) -> Report:
    bounds, chance = walk.judge(), walk.probability(limits)
    assumed = chance not in (0, 1) and walk.execution.dynamics.assumes_odds
    figures = len(walk.pairs), *bounds, chance, assumed
    return Report(walk.criterion.guarantee, "exhaustive", *figures, walk.ending)


def _symbolic(
    task: HiddenProblem[Any, Any], controller: Controller, criterion: Criterion, limits: Limits
) -> Report:
    from planner.checking.symbolic import SymbolicCheck

    check = SymbolicCheck
    if task.ruled is not None:
        from planner.checking.ruled_percepts import RuledCheck

        check = RuledCheck
    try:
        bounds = check(task, controller, limits).judge(criterion)
    except MemoryError:
        raise TooManyStates("memory") from None
    return Report(criterion.guarantee, "symbolic", None, *bounds)


def execution_of(problem: Problem[Any, Any], policy: Policy, truly: bool = True) -> Execution:
    """The policy acting in a problem that need not be its own.

    Where facts are hidden, it acts in the true states, or in beliefs if not `truly`.
    """
    policy, beliefs = bind(policy, problem), Dynamics(problem).beliefs
    if beliefs is not None and truly:
        return _truly(beliefs, policy)
    if policy.inner is not None:
        from planner.checking.ruled_execution import RememberingExecution, RuledExecution

        return (RuledExecution if is_constrained(problem) else RememberingExecution)(
            problem, policy
        )
    return (BeliefExecution if isinstance(policy, Controller) else Execution)(problem, policy)


def _truly(beliefs: HiddenProblem[Any, Any], policy: Policy) -> Execution:
    if beliefs.ruled is None:
        return TrueExecution(beliefs, _controller(beliefs, policy))
    from planner.checking.ruled_percepts import RuledTrueExecution

    return RuledTrueExecution(beliefs, _controller(beliefs, policy))


def _controller(beliefs: HiddenProblem[Any, Any], policy: Policy) -> Controller:
    """The same choices, made by percepts."""
    if isinstance(policy, Controller):
        return policy
    try:
        controller: Controller = StepTable(beliefs, unfold(beliefs, policy.action)).controller
    except StateNotCovered as error:
        raise InvalidPlan(str(error)) from None
    return controller


def require_pair(function: str, problem: object, plan: object) -> None:
    """Refuse arguments that are not a problem and a plan, in that order."""
    if not isinstance(getattr(plan, "policy", None), Policy) or not hasattr(problem, "is_goal"):
        given = f"{type(problem).__name__} and {type(plan).__name__}"
        raise UsageError(f"{function} takes a problem and then a plan, not {given}")
    require_problem(problem)


def rebound(problem: Problem[Any, Any], plan: Planned, limits: Limits) -> Policy:
    """The same choices as a policy for another problem, once they are proved to hold there."""
    verify_within(problem, plan, limits)
    policy = bind(plan.policy, problem)
    if isinstance(policy, Controller) or policy.inner is not None:
        return policy
    if not isinstance(policy, RuleList):
        policy = StepTable(problem, unfold(problem, policy.action))
    return policy.aiming(plan.guarantee, plan.policy.objective)
