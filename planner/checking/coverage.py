"""Finds the states from which a plan keeps its guarantee, so that it acts in no others."""

import math
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from typing import Any

from planner.factored.problem import as_factored, moves_as_ground
from planner.factored.transitions import satisfies
from planner.model.criteria import STRONG, STRONG_CYCLIC, Criterion, criterion_of
from planner.model.hidden import as_hidden
from planner.model.problem import Problem
from planner.plans.policies.certificate import certified_rules
from planner.plans.policies.induction import acts_alike
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP, GOAL, Branch, Step, distances, unfold
from planner.plans.runtime import Proof
from planner.support.errors import GaveUp, LimitReached, StateNotCovered
from planner.support.limits import Limits

FEW_STATES = 2000  # past these, states that differ in nothing that matters are taken together
MOST_STATES = 250_000  # of rules that no search vouches for


def guarded(policy: Policy, guarantee: str) -> Callable[[Any], Any]:
    """`policy.action`, but raising `StateNotCovered` wherever the guarantee is not proved."""
    if isinstance(policy, RuleList) and policy.document is None:
        proof = proof_of(policy, guarantee)
        if proof.rules == len(policy) and not (proof.exclusive or policy.best_effort):
            return policy.action
        return lambda state: policy.action(state, proof)
    if isinstance(policy, StepTable):
        choices = proved_choices(policy.problem, policy.steps, guarantee, policy.ambiguous)
        return lambda state: policy.action(state, choices)
    return policy.action


def proof_of(policy: Policy, guarantee: str) -> Proof:
    """Where the plan of a factored task may act."""
    task = policy.task
    assert task is not None
    if not isinstance(policy, RuleList):
        return Proof(0, (), _by_action(task, proved_choices(task, policy.steps or (), guarantee)))
    if guarantee not in policy.proofs:
        policy.proofs[guarantee] = _proof_of_rules(policy, guarantee)
    return policy.proofs[guarantee]


def proved_choices(
    problem: Problem[Any, Any], steps: Sequence[Step], guarantee: str, broken: Container[Any] = ()
) -> dict[Any, Any]:
    """The action in each state from which the steps keep the guarantee, and avoid `broken` ones.

    Where a best-effort plan has no chance left, it is `GIVE_UP`.
    """
    criterion, applies = _criterion(problem, guarantee), _applicability(problem)
    ends = [number for number, step in enumerate(steps) if step.action is GIVE_UP]
    to_goal = distances(steps)
    to_end = (
        distances(steps, [GOAL, *ends])
        if criterion.guarantee == "best-effort" and ends
        else to_goal
    )
    faults = [
        number
        for number, (state, action, _) in enumerate(steps)
        if to_end[number] == math.inf
        or state in broken
        or not (action is GIVE_UP or applies(state, action))
    ]
    faults += [] if criterion.retries else _looping(steps)
    to_fault = distances(steps, faults) if faults else [math.inf] * len(steps)
    return {
        step.state: step.action if to_goal[number] < math.inf else GIVE_UP
        for number, step in enumerate(steps)
        if to_fault[number] == math.inf
    }


def _criterion(problem: Problem[Any, Any], guarantee: str) -> Criterion:
    return STRONG if problem.strong_only and not as_hidden(problem) else criterion_of(guarantee)


def _applicability(problem: Problem[Any, Any]) -> Callable[[Any, Any], bool]:
    if (task := as_factored(problem)) and moves_as_ground(task):
        return lambda state, action: satisfies(state, action.precondition)
    return lambda state, action: action in problem.actions(state)


def _looping(steps: Sequence[Step]) -> list[int]:
    """The steps from which a run can go on for ever."""
    sources: dict[int, list[int]] = {}
    for number, step in enumerate(steps):
        for branch in step.branches:
            sources.setdefault(branch.target, []).append(number)
    open_branches = [len(step.branches) for step in steps]
    ending = [GOAL, *[number for number, count in enumerate(open_branches) if not count]]
    for number in ending:
        for source in sources.get(number, ()):
            open_branches[source] -= 1
            if not open_branches[source]:
                ending.append(source)
    return [number for number, count in enumerate(open_branches) if count]


def _proof_of_rules(policy: RuleList, guarantee: str) -> Proof:
    task, ground, count = policy.problem, policy.problem.ground, 0
    if moves_as_ground(task) and (ground.exclusive or not ground.bound_to_start):
        count = _certified(policy, guarantee)
    proof = Proof(count, [sum([1 << fact for fact in group]) for group in ground.exclusive], {})
    if policy.first_rule == GOAL or (policy.first_rule is not None and policy.first_rule < count):
        return proof
    for most in FEW_STATES, math.inf if policy.trusted else MOST_STATES:
        with suppress(LimitReached):
            if most > FEW_STATES and (states := _classes(policy, guarantee, most)):
                proof.states = states
            else:
                proof.states = _by_action(task, _walked(policy, guarantee, min(most, MOST_STATES)))
            break
    return proof


def _certified(policy: RuleList, guarantee: str) -> int:
    """How many rules, from the first on, are proved in every state that they match."""
    rules = policy.rules
    if policy.trusted and all(rule.targets for rule in rules):
        return len(rules)
    retries = _criterion(policy.problem, guarantee).retries
    criterion = STRONG_CYCLIC if retries else STRONG
    return certified_rules(policy.problem.ground, rules, policy.choices, criterion)


def _chooser(policy: RuleList, broken: set[Any]) -> Callable[[Any], Any]:
    """The rules' choice. Where they have none, the state is added to `broken`."""

    def choose(state: bytes) -> Any:
        try:
            return policy.action(state)
        except StateNotCovered as error:
            if not isinstance(error, GaveUp):
                broken.add(state)
            raise GaveUp from None

    return choose


def _walked(policy: RuleList, guarantee: str, most: float) -> dict[Any, Any]:
    broken: set[Any] = set()
    steps = unfold(policy.problem, _chooser(policy, broken), most=most)
    return proved_choices(policy.problem, steps, guarantee, broken)


def _classes(policy: RuleList, guarantee: str, most: float) -> dict[str, Any] | None:
    """The states as a reduction groups them; None if the rules tell apart what it does not."""
    from planner.factored.reduction import Reduction

    task, broken = policy.problem, set[Any]()
    if not moves_as_ground(task):
        return None
    reduction, choose, steps = Reduction(task.ground, Limits()), _chooser(policy, broken), []
    states = [reduction.reduced(task.initial)]
    numbers = {states[0]: 0}
    for state in states:
        if len(states) > most:
            raise LimitReached("states")
        try:
            action = choose(state)
        except GaveUp:
            steps.append(Step(state, GIVE_UP, ()))
            continue
        if action not in reduction.actions(state):
            return None
        outcomes = [outcome for outcome, _, _ in reduction.odds(state, action)]
        for outcome in outcomes:
            if outcome not in numbers:
                numbers[outcome] = GOAL if task.is_goal(outcome) else len(states)
                if numbers[outcome] != GOAL:
                    states.append(outcome)
        steps.append(Step(state, action, tuple([Branch(o, 0, numbers[o]) for o in outcomes])))
    known = {state: reduction.remembered(state) for state in states}
    if not acts_alike(policy.rules, states, [step.action for step in steps], [*known.values()]):
        return None
    return _by_action(task, proved_choices(task, steps, guarantee, broken), known.__getitem__)


def _by_action(
    task: Any, choices: dict[bytes, Any], known: Callable[[bytes], bytes] | None = None
) -> dict[str, Any]:
    """The states, as a `Proof` lists them. `known` gives the facts that matter in each."""
    basic = (1 << task.ground.basic_count) - 1
    found: dict[str, dict[int, set[int]]] = {}
    for state, action in choices.items():
        free = basic & ~int.from_bytes(known(state), "little") if known else 0
        states = found.setdefault("" if action is GIVE_UP else action.name, {})
        states.setdefault(free, set()).add(int.from_bytes(state, "little") & basic & ~free)
    return found
