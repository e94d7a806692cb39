"""Finds the states from which a plan keeps its guarantee, so that it acts in no others."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from planner.checking.walk import Numbering
from planner.dynamics import Dynamics, Trust
from planner.factored.transitions import satisfies
from planner.model.criteria import STRONG, Criterion, criterion_of
from planner.model.keys import ordered
from planner.model.problem import Problem
from planner.plans.policies.certificate import certified_rules
from planner.plans.policies.induction import acts_alike
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP, GOAL, Branch, Step, StepColumns, edges_of
from planner.plans.runtime import Proof
from planner.support.errors import GaveUp, LimitReached, StateNotCovered
from planner.support.limits import Limits

FEW_STATES = 2000  # past these, states that differ in nothing that matters are taken together
MOST_STATES = 250_000  # of rules that no search vouches for


def guarded(policy: Policy, guarantee: str) -> Policy:
    """The policy, but raising `StateNotCovered` wherever the guarantee is not proved."""
    if isinstance(policy, RuleList):
        return policy.within(proof_of(policy, guarantee))
    if isinstance(policy, StepTable) and policy.objective == "reward":
        return policy  # it promises no goal
    if isinstance(policy, StepTable):
        proved = proved_choices(policy.problem, policy.columns, guarantee, policy.ambiguous)
        has_numbers = policy.task is not None and policy.task.ground.numbers
        find = partial(boxes_of, policy, guarantee, proved)
        return policy.within(proved, Nearby(policy.problem, find) if has_numbers else None)
    if policy.inner is not None:
        return policy.around(guarded(policy.inner, guarantee))  # type: ignore[attr-defined,no-any-return]
    return policy


class Nearby:
    """Gives the action for a state that differs from a step's only within its slack, or None."""

    def __init__(self, task: Any, find: Callable[[], dict[int, Any]]) -> None:
        self._task, self._find = task, find

    @cached_property
    def _proof(self) -> Proof:
        return Proof(0, (), {}, self._find())

    def __call__(self, state: bytes) -> Any:
        bits = int.from_bytes(state, "little") & (1 << self._task.ground.basic_count) - 1
        return self._proof.near(bits, self._task.numbers(state))


def boxes_of(policy: StepTable, guarantee: str, proved: dict[Any, Any]) -> dict[int, Any]:
    """The slack of the steps, if they are all proved and all arrive."""
    task = policy.problem
    if not (task.ground.numbers and _holds_off_the_path(task) and len(policy)):
        return {}
    if len(proved) < len(policy) or any(action is GIVE_UP for action in proved.values()):
        return {}
    from planner.checking.slack import slack_boxes

    # A strong plan must come nearer by every outcome, and a strong-cyclic one by some.
    edges, costs = edges_of(policy.columns)
    far: Sequence[float] = edges.distances(range(edges.count, edges.size))
    if not _criterion(task, guarantee).retries:
        far = edges.worst_cases(edges.ending(), costs)[1]
    return slack_boxes(task, policy.columns, sorted(range(len(policy)), key=far.__getitem__))


def _holds_off_the_path(task: Any) -> bool:
    """Whether the ground actions are right even in states that the start does not lead to."""
    return _has_ground_moves(task) and bool(task.ground.exclusive or not task.ground.bound_to_start)


def proof_of(policy: Policy, guarantee: str) -> Proof:
    """Where the plan of a factored task may act."""
    task = policy.task
    assert task is not None
    if not isinstance(policy, RuleList):
        assert isinstance(policy, StepTable)
        if policy.objective == "reward":
            return Proof(0, (), by_action(task, policy.actions))
        proved = proved_choices(task, policy.columns, guarantee)
        return Proof(0, (), by_action(task, proved), boxes_of(policy, guarantee, proved))
    if guarantee not in policy.proofs:
        policy.proofs[guarantee] = _proof_of_rules(policy, guarantee)
    return policy.proofs[guarantee]


def proved_choices(
    problem: Problem[Any, Any] | None,
    steps: Sequence[Step] | StepColumns,
    guarantee: str,
    broken: Container[Any] = (),
) -> dict[Any, Any]:
    """The action in each state from which the steps keep the guarantee, and avoid `broken` ones.

    Where a best-effort plan has no chance left, it is `GIVE_UP`. Without a problem, every action
    is taken to apply.
    """
    criterion, applies = _criterion(problem, guarantee), _applicability(problem)
    columns = steps if isinstance(steps, StepColumns) else StepColumns.of(steps)
    edges, states, actions = edges_of(columns)[0], columns.states, columns.actions
    ends = [number for number, action in enumerate(actions) if action is GIVE_UP]
    to_goal = edges.distances(goals := range(edges.count, edges.size))
    may_give_up = criterion.guarantee == "best-effort" and ends
    to_end = edges.distances([*goals, *ends]) if may_give_up else to_goal
    faults = [
        number
        for number, (state, action, far) in enumerate(zip(states, actions, to_end, strict=False))
        if far == math.inf or state in broken or not (action is GIVE_UP or applies(state, action))
    ]
    if not criterion.retries:
        faults += set(range(edges.count)).difference(edges.ending())
    rows = zip(states, actions, to_goal, edges.distances(faults), strict=False)
    return {
        state: action if far < math.inf else GIVE_UP
        for state, action, far, to_fault in rows
        if to_fault == math.inf
    }


def _criterion(problem: Problem[Any, Any] | None, guarantee: str) -> Criterion:
    return STRONG if problem is not None and problem.strong_only else criterion_of(guarantee)


def _has_ground_moves(problem: Problem[Any, Any]) -> bool:
    return Dynamics(problem).trust >= Trust.MOVES


def _applicability(problem: Problem[Any, Any] | None) -> Callable[[Any, Any], bool]:
    if problem is None:
        return lambda state, action: True
    if _has_ground_moves(problem):
        return lambda state, action: satisfies(state, action.precondition)
    return lambda state, action: action in problem.actions(state)


def _proof_of_rules(policy: RuleList, guarantee: str) -> Proof:
    """The rules that the certificate proves; and if a run begins past them, its proved states."""
    task, ground, count = policy.problem, policy.problem.ground, 0
    if _holds_off_the_path(task):
        count = _certified(policy, guarantee)
    proof = Proof(count, [sum([1 << fact for fact in group]) for group in ground.exclusive], {})
    if policy.first_rule == GOAL or (policy.first_rule is not None and policy.first_rule < count):
        return proof
    for most in FEW_STATES, math.inf if policy.trusted else MOST_STATES:
        with suppress(LimitReached):
            classes = _proved_classes(policy, guarantee, most) if most > FEW_STATES else None
            proof.states = classes or _proved_states(policy, guarantee, min(most, MOST_STATES))
            break
    return proof


def _certified(policy: RuleList, guarantee: str) -> int:
    """How many rules, from the first on, are proved in every state that they match."""
    rules = policy.rules
    if policy.trusted and all(rule.targets for rule in rules):
        return len(rules)
    criterion = _criterion(policy.problem, guarantee)
    return certified_rules(policy.problem.ground, rules, policy.choices, criterion)


def _followed(
    policy: RuleList,
    initial: bytes,
    results: Callable[[bytes, Any], Iterable[bytes]],
    broken: set[bytes],
    most: float,
) -> Iterator[Step]:
    """A step for each state that the rules reach. One for which they have none is `broken`."""
    numbers = Numbering([initial], policy.problem.is_goal)
    for state in numbers.breadth_first(Limits(), most):
        try:
            action = policy.action(state)
        except StateNotCovered as error:
            if not isinstance(error, GaveUp):
                broken.add(state)
            yield Step(state, GIVE_UP, ())
        else:
            outcomes = ordered(results(state, action), policy.problem)
            yield Step(state, action, tuple([Branch(o, 0, numbers[o]) for o in outcomes]))


def _proved_states(policy: RuleList, guarantee: str, most: float) -> dict[str, Any]:
    task, broken = policy.problem, set[bytes]()
    steps = list(_followed(policy, task.initial, Dynamics(task).results, broken, most))
    return by_action(task, proved_choices(task, steps, guarantee, broken))


def _proved_classes(policy: RuleList, guarantee: str, most: float) -> dict[str, Any] | None:
    """The proved states as a reduction groups them; None if the rules tell a group apart."""
    from planner.factored.reduction import Reduction

    task, broken, steps = policy.problem, set[bytes](), []
    if not _has_ground_moves(task):
        return None
    most = MOST_STATES if task.ground.numbers else most  # they may have no end
    reduction = Reduction(task.ground, Limits())

    def results(state: bytes, action: Any) -> list[bytes]:
        return [outcome for outcome, _, _ in reduction.odds(state, action)]

    for step in _followed(policy, reduction.reduced(task.initial), results, broken, most):
        if step.branches and step.action not in reduction.actions(step.state):
            return None
        steps.append(step)
    known = {step.state: reduction.remembered(step.state) for step in steps}
    if any(0 in mask[task.ground.fact_bytes :] for mask in set(known.values())):
        return None  # a proof lists every number
    actions = [step.action for step in steps]
    if not acts_alike(task.ground, policy.rules, [*known], actions, [*known.values()]):
        return None
    return by_action(task, proved_choices(task, steps, guarantee, broken), known.__getitem__)


def by_action(
    task: Any, choices: dict[bytes, Any], known: Callable[[bytes], bytes] | None = None
) -> dict[str, Any]:
    """The states, as a `Proof` lists them. `known` gives the facts that matter in each."""
    basic = (1 << task.ground.basic_count) - 1
    found: dict[str, dict[int, set[Any]]] = {}
    values = task.ground.numbers and task.transitions.layout.values
    for state, action in choices.items():
        free = basic & ~int.from_bytes(known(state), "little") if known else 0
        states = found.setdefault("" if action is GIVE_UP else action.name, {})
        bits = int.from_bytes(state, "little") & basic & ~free
        states.setdefault(free, set()).add((bits, *values(state)) if values else bits)
    return found
