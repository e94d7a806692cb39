"""The order in which a compact plan's rules fire, found without unfolding its states.

This is constant propagation. What is known where a rule fires is what holds on every way there.
If that always settles which rule is the first to match next, the rules are the plan's steps.
"""

import heapq
import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from planner.factored.ground import literal_in
from planner.plans.conditions import Conditions, FactChange, conditions_by_facts
from planner.plans.policies.certificate import Logic
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL
from planner.plans.wording import Wording, labels_of
from planner.views.outline import Arm, Fork, worded

if TYPE_CHECKING:
    from planner.factored.task import Task

EFFORT = 4_000_000  # rules and literals looked at; a plan that needs more is shown as its rules


class _Unsettled(Exception):
    """What comes next depends on more than is known."""


def rule_outline(policy: Policy) -> tuple[list[Fork], Wording] | None:
    """A fork for each rule that can fire, and what words their outcomes; or None."""
    flow = _settled(policy)
    return (flow.forks(), flow) if flow else None


def known_at_rules(policy: Policy) -> dict[int, set[int]]:
    """For each rule that can fire, the literals that hold whenever it does; or an empty answer."""
    flow = _settled(policy)
    return flow.known if flow else {}


def _settled(policy: Policy) -> "_Flow | None":
    task = policy.rule_task()
    if task is None or policy.choices or task.ground.numbers or task.ground.comparisons:
        return None
    flow = _Flow(policy, task)
    try:
        flow.settle()
    except _Unsettled:
        return None
    return flow


class _Flow(Wording):
    """What is known where each rule fires. It words branches by that, in place of states."""

    def __init__(self, policy: Policy, task: "Task") -> None:
        super().__init__(task)
        self._policy, self._task, self._logic = policy, task, Logic(task.ground)
        self._tests = [task.ground.goal, *[rule.condition for rule in policy.rules]]
        self._denials = [frozenset([literal ^ 1 for literal in test]) for test in self._tests]
        first_derived = 2 * task.ground.basic_count
        self._derived = tuple({x for test in self._tests for x in test if x >= first_derived})
        self.known: dict[int, set[int]] = {}  # by rule, in the order of their discovery
        self._ways: dict[int, list[tuple[int, FactChange]]] = {}
        self._effort = 0

    def settle(self) -> None:
        task, rules = self._task, self._policy.rules
        start = {literal_in(task.initial, fact) for fact in range(len(task.ground.facts))}
        first = self._first_match(start)
        self.known[first] = start
        # Rules lie in the order of their distance from the goal, so the last comes soonest.
        todo, waiting = [-first], {first}
        while todo:
            number = -heapq.heappop(todo)
            waiting.remove(number)
            action = rules[number].action if number < len(rules) else GIVE_UP
            before = set(self.known[number])
            if not self._logic.entails(before, action.precondition):
                raise _Unsettled
            self._ways[number] = []
            for outcome, label in zip(action.outcomes, labels_of(action), strict=True):
                after = self._logic.progress(before, outcome)
                target = self._first_match(after)
                self._ways[number].append((target, self._change(label, before, after)))
                known = self.known.get(target)
                if target != GOAL and (known is None or not known <= after):
                    self.known[target] = after if known is None else known & after
                    if target not in waiting:
                        waiting.add(target)
                        heapq.heappush(todo, -target)

    def _first_match(self, known: set[int]) -> int:
        """`GOAL`, a rule, or the place after the last, where a best-effort plan gives up."""
        self._logic.entails(known, self._derived)
        open_tests = (n for n, denial in enumerate(self._denials) if known.isdisjoint(denial))
        place = next(open_tests, len(self._tests))
        self._effort += place + len(known)
        sure = known.issuperset(self._tests[place]) if place < len(self._tests) else None
        if self._effort > EFFORT or not (self._policy.best_effort if sure is None else sure):
            raise _Unsettled
        return place - 1 if place else GOAL

    def _change(self, label: str | None, before: set[int], after: set[int]) -> FactChange:
        basic = self._task.ground.basic_count
        rows = [bytearray(b"0" * basic), bytearray(b"0" * basic)]
        for literal in after:
            if literal < 2 * basic:
                rows[literal & 1][~(literal >> 1)] = ord("1")
        changed = sum([1 << (literal >> 1) for literal in after - before if literal < 2 * basic])
        return FactChange(label, int(b"0" + rows[0], 2), int(b"0" + rows[1], 2), changed)

    def forks(self) -> list[Fork]:
        places = {rule: place for place, rule in enumerate(self.known)} | {GOAL: GOAL}
        rules, forks = self._policy.rules, []
        for number in self.known:
            transitions: dict[int, list[FactChange]] = {}
            for target, change in self._ways[number]:
                transitions.setdefault(places[target], []).append(change)
            arms = [Arm("", target, None, changes) for target, changes in transitions.items()]
            forks.append(Fork(str(rules[number].action if arms else GIVE_UP), worded(arms, self)))
        return forks

    def separate(
        self,
        transitions: Sequence[Any],
        groups: Sequence[int],
        wanted: Collection[int] | None = None,
        most: float = math.inf,
        mixed: bool = False,
    ) -> Conditions | None:
        return conditions_by_facts(self._task.ground.spelling, transitions, groups, wanted, most)

    def _whole(self, transition: Any) -> str:
        return str(transition)
