# cython: infer_types=True
"""The all-outcomes determinisation, with prices that allow for the unintended outcomes."""

from collections.abc import Iterable, Mapping
from typing import Any

from planner.factored.ground import GroundAction, Outcome, literals_of
from planner.factored.relaxation.relevance import behind, leanings, results_of, supports_of
from planner.replan.controller import RuleNode, Target
from planner.replan.space import SearchSpace

DEAREST = 1e200  # sums of prices stay finite


class Operator:
    """A determinised operator: an action with one intended outcome.

    `bare` is the mean cost of trying until it works, and `price` adds that of recovering from the
    other outcomes. `relaxed` is the action as a heuristic should see it: with this outcome alone.
    """

    def __init__(self, action: GroundAction, number: int, bare: float) -> None:
        self.action, self.number, self.outcome = action, number, action.outcomes[number]
        self.precondition = action.precondition
        self.bare = self.price = min(bare, DEAREST)
        self.relaxed: GroundAction | None = action
        self.kind: object = None  # the same for this outcome with other arguments, if it can fail
        self._footprint: tuple[int, int] | None = None

    def footprint(self) -> tuple[int, int]:
        """What it reads and what it changes, as bits: the basic facts, and then any numbers."""
        if self._footprint is None:
            read, changed = list(self.precondition), literals_of(self.outcome)
            for effect in self.outcome.conditional:
                read += effect.condition
                changed += literals_of(effect)
            self._footprint = _bits(read), _bits(set(changed).difference(self.precondition))
        return self._footprint


class Determinisation:
    """Makes operators on demand. Recovery is free until a controller shows what it costs."""

    def __init__(self, space: SearchSpace) -> None:
        self._relevant, self._retries = space.relevant, space.criterion.retries
        self._made: list[list[Operator] | None] = [None] * len(space.ground.actions)
        self._branching: list[Operator] = []
        self._surcharges: dict[object, float] = {}
        self.count = 0
        self._task, self._has_numbers = space.task, bool(space.ground.numbers)
        self._supports = supports_of(space.ground) if self._has_numbers else {}

    def of(self, action: GroundAction) -> list[Operator]:
        """The action's operators, by outcome. Those that can gain nothing have no `relaxed`."""
        operators = self._made[action.index]
        if operators is None:
            operators = self._made[action.index] = self._make(action)
            self.count += len(operators)
            for operator in operators if self._has_numbers else ():
                self._add_numbers(operator)
        return operators

    def plan(self, run: Iterable[tuple[GroundAction, int]]) -> list[Operator]:
        """The operators for these actions and numbers of outcomes."""
        return [self.of(action)[number] for action, number in run]

    def learn(self, values: Mapping[Target | None, float]) -> None:
        """Price each operator by the fall in a controller's value along it, averaged by kind."""
        seen: dict[object, list[float]] = {}
        for node, value in values.items():
            if isinstance(node, RuleNode) and value < DEAREST:
                for operator in self.of(node.action):
                    if operator.kind is not None:
                        fall = value - values.get(node.targets[operator.number], 0.0)
                        seen.setdefault(operator.kind, []).append(max(fall - operator.bare, 0.0))
        for kind, extras in seen.items():
            self._surcharges[kind] = sum(extras) / len(extras)
        for operator in self._branching:
            operator.price = operator.bare + self._surcharges.get(operator.kind, 0.0)

    def _make(self, action: GroundAction) -> list[Operator]:
        outcomes = action.outcomes
        if len(outcomes) == 1:
            price = outcomes[0].cost_on_average + self._extra_cost(outcomes[0])
            return [Operator(action, 0, price)]
        spent, gains, changing = 0.0, [], 0
        for outcome in outcomes:
            spent += outcome.chance * (outcome.cost_on_average + self._extra_cost(outcome))
            gains.append(self._gains(action.precondition, outcome))
            changing += bool(
                outcome.adds or outcome.deletes or outcome.conditional or outcome.assignments
            )
        operators = []
        for number in range(len(outcomes)):
            outcome, works = outcomes[number], 0.0
            for other in range(len(outcomes)):
                if gains[other] >= gains[number]:
                    works += outcomes[other].chance
            at_worst = outcome.cost + self._extra_cost(outcome)
            operator = Operator(action, number, spent / works if self._retries else at_worst)
            if not gains[number] and not outcome.conditional:
                operator.relaxed = None
            elif changing > 1:
                operator.relaxed = GroundAction(
                    "", None, action.index, operator.precondition, (outcome,)
                )
                operator.kind = action.name.partition(" ")[0], len(outcomes), number
                operator.price += self._surcharges.get(operator.kind, 0.0)
                self._branching.append(operator)
            operators.append(operator)
        return operators

    def _gains(self, known: tuple[int, ...], outcome: Outcome) -> set[int]:
        gains = set()
        for fact in outcome.adds:
            if self._relevant[2 * fact] and 2 * fact not in known:
                gains.add(2 * fact)
        for fact in outcome.deletes:
            if self._relevant[2 * fact + 1] and 2 * fact + 1 not in known:
                gains.add(2 * fact + 1)
        if outcome.assignments:
            gains.update([x for x in results_of(outcome) if x < 0 and self._relevant[x]])
        return gains

    def _extra_cost(self, outcome: Outcome) -> float:
        """A price is fixed, so a cost that varies is taken as it is at the start."""
        if outcome.extra_cost is None:
            return 0.0
        formula = self._task.transitions.layout.formula(outcome.extra_cost)
        return max(formula.real(self._task.initial), 0.0)

    def _add_numbers(self, operator: Operator) -> None:
        """Give it a footprint with the facts and numbers that are behind its comparisons."""
        read, changed = list(operator.precondition), []
        for change in operator.outcome.changes():
            read += change.condition
            changed += results_of(change)
            for number, amount, _ in change.assignments:
                read += [~(2 * number), *leanings(amount)]
        read = list(behind(read, self._supports))
        first = 2 * self._task.ground.basic_count
        operator._footprint = _with_moves(read, first), _with_moves(changed, first)


def _with_moves(literals: list[int], first_derived: int) -> int:
    """The bits of the basic literals, and after them those of the moves' numbers."""
    return _bits([x if x >= 0 else first_derived + ~x for x in literals if x < first_derived])


def price_of(operators: list[Operator]) -> float:
    price = 0.0
    for operator in operators:
        price += operator.price
    return price


def _bits(literals: Any) -> int:
    bits = 0
    for literal in literals:
        bits |= 1 << (literal >> 1)
    return bits
