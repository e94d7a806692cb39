"""Judges a plan against a problem. It trusts nothing but the plan's choice of actions."""

import math
from collections.abc import Callable
from typing import Any

import attrs

from planner.factored.problem import FactoredProblem
from planner.model.contract import require_problem
from planner.model.keys import ordered
from planner.model.problem import Guarantee, Problem
from planner.plans.loading import check_kind
from planner.plans.plan import Plan
from planner.plans.policies.certificate import certificate_fault
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.steps import unfold
from planner.plans.storage.stored_rules import bound_rules
from planner.plans.storage.stored_states import StoredStates
from planner.plans.storage.writing import to_document
from planner.plans.views.outline import change_text
from planner.plans.wording import action_text, brief_state
from planner.support.errors import (
    GoalReached,
    InvalidPlan,
    LimitReached,
    StateNotCovered,
    UsageError,
)
from planner.support.limits import Limits
from planner.support.wording import counted, number_text, printable

MOST_STATES = 250_000  # for rules without a certificate, which can reach exponentially many
SAMPLED_RUNS, SAMPLED_STEPS = 20, 2000
SHOWN_STEPS = 20  # at each end of a long run

Policy = Callable[[Any], Any]
Run = list[tuple[Any, Any]]


@attrs.frozen
class Report:
    """What `verify` found out about a valid plan.

    `method` is "exhaustive", with exact figures, or "certificate", with upper bounds and no count
    of states.
    """

    guarantee: Guarantee
    method: str
    states: int | None
    worst_cost: float
    depth: float
    valid: bool = True

    def __str__(self) -> str:
        exact = self.states is not None
        how = f"all {counted(self.states or 0, 'state')}" if exact else "its certificate"
        bound = "" if exact or math.isinf(self.worst_cost) else "at most "
        cost = bound + number_text(self.worst_cost)
        return f"valid {self.guarantee} plan: checked {how}, worst-case cost {cost}"


class TooManyStates(LimitReached):
    def __init__(self, limit: str, reason: str = "") -> None:
        super().__init__(limit)
        self.reason = reason

    def __str__(self) -> str:
        return f"{super().__str__()}, so the plan is neither proved nor refuted{self.reason}"


def verify(
    problem: Problem[Any, Any],
    plan: Plan[Any, Any],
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
    plan: Plan[Any, Any],
    limits: Limits,
    guarantee: Guarantee | str | None = None,
) -> Report:
    if not isinstance(plan, Plan) or not hasattr(problem, "is_goal"):
        given = f"{type(problem).__name__} and {type(plan).__name__}"
        raise UsageError(f"verify takes a problem and then a plan, not {given}")
    require_problem(problem)
    if guarantee not in (None, *Guarantee):
        raise UsageError(f'guarantee must be "strong" or "strong-cyclic", not {guarantee!r}')
    promise = Guarantee(guarantee or plan.guarantee)
    if problem.strong_only:  # retrying proves nothing there
        promise = Guarantee.STRONG
    policy, most, reason = _policy_for(problem, plan), limits.max_states, ""
    if isinstance(policy, RuleList):
        fault = certificate_fault(policy, promise == Guarantee.STRONG, limits)
        if fault is None:
            return Report(promise, "certificate", None, *policy.certified_bounds())
        if math.isinf(most):
            most = max(MOST_STATES, _explicit_size(plan))
        reason = f": {fault}, and the plan reaches more than {counted(int(most), 'state')}"
        policy = policy.action
    walk = _Walk(problem, policy)
    if not walk.explore(limits, most):
        walk.sample(limits, promise)
        raise TooManyStates("states", reason)
    report = walk.judge(promise)
    if check_true_runs := getattr(problem, "check_true_runs", None):  # the states are beliefs
        check_true_runs(unfold(problem, policy, limits), limits)
    return report


def _policy_for(problem: Problem[Any, Any], plan: Plan[Any, Any]) -> RuleList | Policy:
    """The plan's choices, for the states of this problem, which need not be its own."""
    policy = plan.policy
    if plan.problem is problem:
        return policy if isinstance(policy, RuleList) else policy.action
    if isinstance(problem, FactoredProblem) or isinstance(plan.problem, FactoredProblem):
        document = to_document(plan)
        check_kind(document, problem, "the plan")
        assert isinstance(problem, FactoredProblem)
        return bound_rules(document, problem)
    if isinstance(policy, StoredStates):
        return lambda state: policy.action_in(problem, state)
    return policy.action


def _explicit_size(plan: Plan[Any, Any]) -> int:
    size = getattr(plan.policy, "document", {}).get("explicit")
    return size if type(size) is int else len(plan.steps)


class _Walk:
    """The states that a policy reaches, numbered breadth first so that failing runs are short."""

    def __init__(self, problem: Problem[Any, Any], policy: Policy) -> None:
        self.problem, self.policy = problem, policy
        self.states, self.parents = [problem.initial], [-1]
        self.actions: list[Any] = []
        self.edges: list[list[int]] = []  # empty at a goal

    def _step(self, state: Any, run_to: Callable[[], Run]) -> tuple[Any, list[Any]]:
        problem, action = self.problem, None
        try:
            action = self.policy(state)
        except StateNotCovered as error:
            fault = str(error)
        except GoalReached:
            fault = f"the plan stops in the state {brief_state(problem, state)}, which is no goal"
        else:
            if action not in problem.actions(state):
                fault = f"{action} is not applicable in the state {brief_state(problem, state)}"
            elif outcomes := ordered(problem.results(state, action), problem):
                return action, outcomes
            else:
                fault = f"{action} has no outcome in the state {brief_state(problem, state)}"
        raise self._invalid(fault, [*run_to(), (state, action)])

    def explore(self, limits: Limits, most: float) -> bool:
        """False if there are more than `most` states that are not goals."""
        numbers, decisions = {self.states[0]: 0}, 0
        for number, state in enumerate(self.states):
            limits.check()
            action = None
            outcomes: list[Any] = []
            if not self.problem.is_goal(state):
                if (decisions := decisions + 1) > most:
                    return False
                action, outcomes = self._step(state, lambda: self._run_to(len(self.edges)))
            for outcome in outcomes:
                if numbers.setdefault(outcome, len(self.states)) == len(self.states):
                    self.states.append(outcome)
                    self.parents.append(number)
            self.actions.append(action)
            self.edges.append([numbers[outcome] for outcome in outcomes])
        return True

    def sample(self, limits: Limits, guarantee: Guarantee) -> None:
        """Random runs reach faults that lie too deep for `explore`. They prove nothing else."""
        from random import Random

        choose = Random(0).choice
        for _ in range(SAMPLED_RUNS):
            run: dict[Any, Any] = {}
            trail: Run = []
            state = self.states[0]
            while len(trail) < SAMPLED_STEPS and not self.problem.is_goal(state):
                limits.check()
                if state in run and guarantee == Guarantee.STRONG:
                    raise self._looping([*trail, (state, run[state])])
                run[state], outcomes = self._step(state, trail.copy)
                trail.append((state, run[state]))
                state = choose(outcomes)

    def judge(self, guarantee: Guarantee) -> Report:
        sources: list[list[int]] = [[] for _ in self.states]
        for number, targets in enumerate(self.edges):
            for target in targets:
                sources[target].append(number)
        hopeful = self._settle(sources, [min(len(targets), 1) for targets in self.edges])
        if len(hopeful) < len(self.states):
            run = self._lasso(set(range(len(self.states))).difference(hopeful))
            state = brief_state(self.problem, run[-1][0])
            raise self._invalid(f"no goal can be reached from the loop at the state {state}", run)
        sure = self._settle(sources, [len(targets) for targets in self.edges])
        if len(sure) == len(self.states):
            return Report(guarantee, "exhaustive", len(self.states), *self._worst_case(sure))
        if guarantee == Guarantee.STRONG:
            raise self._looping(self._lasso(set(range(len(self.states))).difference(sure)))
        return Report(guarantee, "exhaustive", len(self.states), math.inf, math.inf)

    @staticmethod
    def _settle(sources: list[list[int]], needed: list[int]) -> list[int]:
        """The goals, and then each state as soon as the needed number of its outcomes is in."""
        order = [number for number, count in enumerate(needed) if not count]
        for number in order:
            for source in sources[number]:
                needed[source] -= 1
                if not needed[source]:
                    order.append(source)
        return order

    def _worst_case(self, order: list[int]) -> tuple[float, int]:
        costs: list[float] = [0] * len(order)
        depths = [0] * len(order)
        for number in order:
            for target in self.edges[number]:
                cost = self.problem.cost(
                    self.states[number], self.actions[number], self.states[target]
                )
                costs[number] = max(costs[number], cost + costs[target])
                depths[number] = max(depths[number], 1 + depths[target])
        return costs[0], depths[0]

    def _run_to(self, number: int) -> Run:
        run = []
        while (number := self.parents[number]) >= 0:
            run.append((self.states[number], self.actions[number]))
        return run[::-1]

    def _lasso(self, stuck: set[int]) -> Run:
        """A run that enters the set, and stays in it until a state repeats."""
        number = min(stuck)
        run, seen = self._run_to(number), set()
        while True:
            run.append((self.states[number], self.actions[number]))
            if number in seen:
                return run
            seen.add(number)
            number = next(target for target in self.edges[number] if target in stuck)

    def _looping(self, run: Run) -> InvalidPlan:
        state = brief_state(self.problem, run[-1][0])
        return self._invalid(f"the plan can loop back to the state {state}, so is not strong", run)

    def _arrival(self, run: Run, place: int) -> str:
        """A state of the run. Where its facts are too many to show, those that changed."""
        problem, state = self.problem, run[place][0]
        text = brief_state(problem, state)
        if place and text.endswith("...") and isinstance(problem, FactoredProblem):
            return f"then {printable(change_text(problem, run[place - 1][0], state))}"
        return f"state {text}"

    def _invalid(self, fault: str, run: Run) -> InvalidPlan:
        lines = [fault, "the run that fails:"]
        for place, (state, action) in enumerate(run):
            if place < SHOWN_STEPS or place >= len(run) - SHOWN_STEPS:
                lines.append(f"  {self._arrival(run, place)}")
                if place < len(run) - 1:
                    lines.append(f"    do {printable(action_text(self.problem, state, action))}")
            elif place == SHOWN_STEPS:
                lines.append(f"  ... {counted(len(run) - 2 * SHOWN_STEPS, 'more step')} ...")
        return InvalidPlan("\n".join(lines), tuple(run))
