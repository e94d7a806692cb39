"""The policy of a compact plan: an ordered list of rules over partial states."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any

from planner.dynamics import Trust
from planner.factored.arithmetic import Layout
from planner.factored.ground import GroundAction
from planner.factored.matching import ConditionIndex, RuleIndex
from planner.factored.transitions import satisfies
from planner.model.criteria import STRONG, Criterion
from planner.plans.policies.certificate import Logic, certificate_fault
from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy, not_applicable
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GIVE_UP, GOAL, UNBOUNDED, Bounds, unfold, worst_case
from planner.plans.runtime import Proof
from planner.support.errors import LimitReached, StateNotCovered
from planner.support.limits import Limits

if TYPE_CHECKING:
    from planner.factored.task import Task

MOST_UNFOLDED = 1000  # states; a policy that reaches more is shown as its rules
LITERALS_A_STEP, STEPS_A_RULE = 100, 4  # unless those are so long that its steps are still shorter
FEW_RULES = 200  # up to here, a finite bound is worth an attempt at unfolding


class RuleList(Policy):
    """The first rule that matches a state gives the action.

    `choices` gives, for the rules of a file that do not name exactly one of the task's actions, the
    actions that they may mean. `trusted` says that the certificate needs no check.
    """

    compact = True
    problem: "Task"
    _proof: Proof | None = None  # if given, it acts and gives up only where this says so

    def __init__(
        self,
        problem: "Task",
        rules: Sequence[Rule],
        choices: Mapping[int, Sequence[GroundAction]] | None = None,
        trusted: bool = True,
    ) -> None:
        super().__init__(problem)
        self.rules, self._size = tuple(rules), len(problem.initial)
        self.choices, self.trusted = choices or {}, trusted
        self.proofs: dict[str, Proof] = {}  # by guarantee, once it has been worked out

    def __len__(self) -> int:
        return len(self.rules)

    @cached_property
    def index(self) -> RuleIndex | ConditionIndex:
        return rule_index(self.rules, self.problem.transitions.layout)

    def prepare(self) -> None:
        super().prepare()
        _ = self.index

    def adopt_proof(self, guarantee: str, stored: Mapping[str, Any]) -> None:
        """Take a file's proof of these rules, if it is for this very task."""
        if stored["fingerprint"] == self.problem.fingerprint and self._ground_is_exact:
            self.proofs[guarantee] = Proof.read({**stored, "boxes": None})  # those of steps

    def within(self, proof: Proof) -> "RuleList":
        """The same rules, but acting only where they are proved."""
        if proof.rules == len(self) and not (proof.exclusive or self.best_effort):
            return self
        guarded = copy(self)
        guarded._proof = proof
        return guarded

    def action(self, state: Any) -> Any:
        if type(state) is not bytes or len(state) != self._size:
            state = self.observer.state_of(state)
        if self.problem.is_goal(state):
            raise self._refusal(state, at_goal=True)
        number, proof = self.index.first_match(state), self._proof
        if proof is not None and (proof.exclusive or not 0 <= number < proof.rules):
            self._require(proof, state, number)
        return self._chosen(state, number)

    def _require(self, proof: Proof, state: bytes, number: int) -> None:
        bits = int.from_bytes(state, "little") & (1 << self.problem.ground.basic_count) - 1
        action = self.rules[number].action if number >= 0 else GIVE_UP
        if proof.certifies(number, bits):
            return
        values = self.problem.numbers(state) if self.problem.ground.numbers else ()
        if action is not GIVE_UP and proof.lists(action.name, bits, values):
            return
        if proof.lists("", bits, values):
            raise self._giving_up(state)
        if action is GIVE_UP:
            raise self._refusal(state, at_goal=False)
        self._chosen(state, number)  # it tells more, if the action does not even apply
        raise self._unproved(state)

    def _chosen(self, state: bytes, number: int) -> Any:
        if number < 0 and not self.best_effort:
            raise self._refusal(state, at_goal=False)
        if number < 0 or self.rules[number].action is GIVE_UP:
            raise self._giving_up(state)
        for action in self.choices.get(number, (self.rules[number].action,)):
            if satisfies(state, action.precondition) or not self._ground_is_exact:
                return action
        raise not_applicable(self.rules[number].action, self.problem, state)

    def rule_task(self) -> "Task | None":
        return self.task if self.first_rule is not None and self._ground_is_exact else None

    @property
    def _ground_is_exact(self) -> bool:
        """Whether the ground task tells what applies and what follows. A subclass's may not."""
        return self.dynamics.trust >= Trust.MOVES

    @cached_property
    def _graph(self) -> PolicyGraph | None:
        literals = sum([len(rule.condition) for rule in self.rules])
        most = max(MOST_UNFOLDED, min(literals // LITERALS_A_STEP, STEPS_A_RULE * len(self)))
        follower = self
        if "index" not in vars(self):  # for so few states, building it would take the longest
            follower, scan = copy(self), ConditionIndex(self.problem.transitions.layout)
            for rule in self.rules:
                scan.add(rule.condition, rule.ranges)
            follower.index = scan
        try:
            return self._graph_of(unfold(self.problem, follower.action, most=most))
        except (LimitReached, StateNotCovered):
            return None

    @cached_property
    def first_rule(self) -> int | None:  # type: ignore[override]
        initial = self.problem.initial
        if self.problem.is_goal(initial):
            return GOAL
        values = self.problem.numbers(initial)
        matches = (
            number
            for number, rule in enumerate(self.rules)
            if satisfies(initial, rule.condition)
            and all(low <= values[place] <= high for place, low, high in rule.ranges)
        )
        return next(matches, None)

    def rank(self, state: Any) -> int:
        """Rules are ordered by their distance from the goal, and having no action is the worst."""
        number = self.index.first_match(state)
        return 1 + (len(self) if number < 0 or self.rules[number].action is GIVE_UP else number)

    def certificate_fault(self, criterion: Criterion, limits: Limits | None = None) -> str | None:
        """Why the certificate proves nothing, or None if it proves the criterion's guarantee."""
        if not self._ground_is_exact:
            return f"no certificate covers what {type(self.problem).__name__} overrides"
        if self.first_rule is None:
            return "no rule matches the initial state"
        ground = self.problem.ground
        return certificate_fault(
            ground, self.rules, self.first_rule, self.choices, criterion, limits
        )

    @cached_property
    def bounds(self) -> Bounds:
        whole = self.trusted and all(rule.targets is not None for rule in self.rules)
        certified = (whole and self._ground_is_exact) or not self.certificate_fault(STRONG)
        bounds = self.certified_bounds() if certified else UNBOUNDED
        # Rules that point down the list need not loop, which only their states can show.
        if bounds.cost == math.inf and len(self.rules) <= FEW_RULES and (graph := self.graph()):
            return worst_case(graph.steps)
        return bounds

    def certified_bounds(self) -> Bounds:
        """Upper bounds, if the certificate is right.

        Any earlier rule may pre-empt a target, so each rule's figures cover all before it.
        """
        if self.first_rule is None:
            return UNBOUNDED
        costs: list[float] = [0]  # one place late, which puts GOAL at 0
        depths, logic = [0], Logic(self.problem.ground)
        for number, rule in enumerate(self.rules[: self.first_rule + 1]):
            if not rule.targets or max(rule.targets) >= number:
                return UNBOUNDED
            prices = zip(logic.worst_costs(rule), rule.targets, strict=True)
            cost = max(price + costs[to + 1] for price, to in prices)
            depth = 1 + depths[max(rule.targets) + 1]
            if number == self.first_rule:
                return Bounds(cost if self.dynamics.trust >= Trust.COSTS else math.inf, depth)
            costs.append(max(costs[-1], cost))
            depths.append(max(depths[-1], depth))
        return Bounds(0, 0)


def rule_index(rules: Sequence[Rule], layout: Layout) -> RuleIndex:
    return RuleIndex([rule.condition for rule in rules], [rule.ranges for rule in rules], layout)
