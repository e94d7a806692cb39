"""The policy of a compact plan: an ordered list of rules over partial states."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from planner.factored.ground import GroundAction
from planner.factored.matching import RuleIndex
from planner.factored.problem import FactoredProblem, costs_as_ground, moves_as_ground
from planner.factored.transitions import satisfies
from planner.model.criteria import STRONG, Criterion
from planner.plans.policies.certificate import certificate_fault
from planner.plans.policies.policy import NotApplicable, Policy
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GIVE_UP, GOAL, UNBOUNDED, Bounds, Step, unfold, worst_case
from planner.plans.runtime import Proof
from planner.plans.wording import brief_state
from planner.support.errors import LimitReached, StateNotCovered
from planner.support.limits import Limits

MOST_UNFOLDED = 1000  # states; a policy that reaches more is shown as its rules
FEW_RULES = 200  # up to here, a finite bound is worth an attempt at unfolding


class RuleList(Policy):
    """`choices` gives, for the rules of a file that do not name exactly one of the task's
    actions, the actions that they may mean. `trusted` says that the certificate needs no check.
    """

    compact = True
    problem: FactoredProblem

    def __init__(
        self,
        problem: FactoredProblem,
        rules: Sequence[Rule],
        choices: Mapping[int, Sequence[GroundAction]] | None = None,
        trusted: bool = True,
    ) -> None:
        super().__init__(problem)
        self.rules = tuple(rules)
        self.choices, self.trusted = choices or {}, trusted
        self.proofs: dict[str, Proof] = {}  # by guarantee, once it has been worked out

    def __len__(self) -> int:
        return len(self.rules)

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.problem, self.rules, self.choices, self.trusted
        return type(self), parts, {"objective": self.objective}

    @cached_property
    def index(self) -> RuleIndex:
        return RuleIndex([rule.condition for rule in self.rules])

    def action(self, state: Any, proof: Proof | None = None) -> Any:
        """With a proof, it acts and gives up only where that says so."""
        state = self.observed(state)
        if self.problem.is_goal(state):
            raise self._refusal(state, at_goal=True)
        number = self.index.first_match(state)
        if proof is not None and (proof.exclusive or not 0 <= number < proof.rules):
            self._require(proof, state, number)
        return self._chosen(state, number)

    def _require(self, proof: Proof, state: bytes, number: int) -> None:
        bits = int.from_bytes(state, "little") & (1 << self.problem.ground.basic_count) - 1
        action = self.rules[number].action if number >= 0 else GIVE_UP
        if proof.certifies(number, bits) or (
            action is not GIVE_UP and proof.lists(action.name, bits)
        ):
            return
        if proof.lists("", bits):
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
            if satisfies(state, action.precondition) or not moves_as_ground(self.problem):
                return action
        raise NotApplicable(
            f"the plan's action {self.rules[number].action} is not applicable in the state "
            f"{brief_state(self.problem, state)}"
        )

    @cached_property
    def steps(self) -> tuple[Step, ...] | None:
        """The exact graph of the policy, or None if it is large or leaves a state uncovered."""
        try:
            return unfold(self.problem, self.action, most=MOST_UNFOLDED)
        except (LimitReached, StateNotCovered):
            return None

    @cached_property
    def first_rule(self) -> int | None:
        initial = self.problem.initial
        if self.problem.is_goal(initial):
            return GOAL
        matches = (n for n, rule in enumerate(self.rules) if satisfies(initial, rule.condition))
        return next(matches, None)

    def rank(self, state: Any) -> int:
        """Rules are ordered by their distance from the goal, and having no action is the worst."""
        number = self.index.first_match(state)
        return 1 + (len(self) if number < 0 or self.rules[number].action is GIVE_UP else number)

    def certificate_fault(self, criterion: Criterion, limits: Limits | None = None) -> str | None:
        """Why the certificate proves nothing, or None if it proves the criterion's guarantee."""
        if not moves_as_ground(self.problem):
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
        certified = (whole and moves_as_ground(self.problem)) or not self.certificate_fault(STRONG)
        bounds = self.certified_bounds() if certified else UNBOUNDED
        # Rules that point down the list need not loop, which only their states can show.
        if bounds.cost == math.inf and len(self.rules) <= FEW_RULES and self.steps is not None:
            return worst_case(self.steps)
        return bounds

    def certified_bounds(self) -> Bounds:
        """Upper bounds, if the certificate is right.

        Any earlier rule may pre-empt a target, so each rule's figures cover all before it.
        """
        if self.first_rule is None:
            return UNBOUNDED
        costs: list[float] = [0]  # one place late, which puts GOAL at 0
        depths = [0]
        for number, rule in enumerate(self.rules[: self.first_rule + 1]):
            if not rule.targets or max(rule.targets) >= number:
                return UNBOUNDED
            cost = max(
                outcome.cost + sum(effect.cost for effect in outcome.conditional) + costs[to + 1]
                for outcome, to in zip(rule.action.outcomes, rule.targets, strict=True)
            )
            depth = 1 + depths[max(rule.targets) + 1]
            if number == self.first_rule:
                return Bounds(cost if costs_as_ground(self.problem) else math.inf, depth)
            costs.append(max(costs[-1], cost))
            depths.append(max(depths[-1], depth))
        return Bounds(0, 0)
