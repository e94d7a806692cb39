# cython: infer_types=True
"""Legs, which are actions with one outcome picked, and what each costs with its slips mended."""

from collections.abc import Mapping
from typing import Any

from planner.factored.ground import GroundAction, Outcome, literals_of
from planner.replan.controller import Node, Target
from planner.replan.space import Space

DEAREST = 1e200  # sums of prices stay finite


class Leg:
    """`bare` is the mean cost of trying until it works, and `price` adds that of the slips.

    `operator` is the action as a heuristic should see it: with the gains of this outcome alone.
    """

    def __init__(self, action: GroundAction, number: int, bare: float) -> None:
        self.action, self.number, self.outcome = action, number, action.outcomes[number]
        self.precondition = action.precondition
        self.bare = self.price = min(bare, DEAREST)
        self.operator: GroundAction | None = action
        self.kind: object = None  # the same for this outcome with other arguments, if it can slip
        self._footprint: tuple[int, int] | None = None

    def footprint(self) -> tuple[int, int]:
        """The facts that it reads and those that it changes, as bits."""
        if self._footprint is None:
            read, changed = list(self.precondition), literals_of(self.outcome)
            for effect in self.outcome.conditional:
                read += effect.condition
                changed += literals_of(effect)
            self._footprint = _bits(read), _bits(set(changed).difference(self.precondition))
        return self._footprint


class Legs:
    """Makes legs on demand. A slip is free until a controller shows what it costs."""

    def __init__(self, space: Space) -> None:
        self._relevant, self._retries = space.relevant, space.criterion.retries
        self._made: list[list[Leg] | None] = [None] * len(space.ground.actions)
        self._slippery: list[Leg] = []
        self._surcharges: dict[object, float] = {}
        self.count = 0

    def of(self, action: GroundAction) -> list[Leg]:
        """One for each outcome. Those that can gain nothing have no operator."""
        legs = self._made[action.index]
        if legs is None:
            legs = self._made[action.index] = self._make(action)
            self.count += len(legs)
        return legs

    def learn(self, values: Mapping[Target | None, float]) -> None:
        """A leg costs what the value falls by along it. Legs of one kind share the lesson."""
        seen: dict[object, list[float]] = {}
        for node, value in values.items():
            if isinstance(node, Node) and value < DEAREST:
                for leg in self.of(node.action):
                    if leg.kind is not None:
                        fall = value - values.get(node.targets[leg.number], 0.0)
                        seen.setdefault(leg.kind, []).append(max(fall - leg.bare, 0.0))
        for kind, extras in seen.items():
            self._surcharges[kind] = sum(extras) / len(extras)
        for leg in self._slippery:
            leg.price = leg.bare + self._surcharges.get(leg.kind, 0.0)

    def _make(self, action: GroundAction) -> list[Leg]:
        outcomes = action.outcomes
        if len(outcomes) == 1:
            return [Leg(action, 0, mean_cost(outcomes[0]))]
        spent, gains, changing = 0.0, [], 0
        for outcome in outcomes:
            spent += outcome.chance * mean_cost(outcome)
            gains.append(self._gains(action.precondition, outcome))
            changing += bool(outcome.adds or outcome.deletes or outcome.conditional)
        legs = []
        for number in range(len(outcomes)):
            outcome, works = outcomes[number], 0.0
            for other in range(len(outcomes)):
                if gains[other] >= gains[number]:
                    works += outcomes[other].chance
            leg = Leg(action, number, spent / works if self._retries else outcome.cost)
            if not gains[number] and not outcome.conditional:
                leg.operator = None
            elif changing > 1:
                leg.operator = GroundAction("", None, action.index, leg.precondition, (outcome,))
                leg.kind = action.name.partition(" ")[0], len(outcomes), number
                leg.price += self._surcharges.get(leg.kind, 0.0)
                self._slippery.append(leg)
            legs.append(leg)
        return legs

    def _gains(self, known: tuple[int, ...], outcome: Outcome) -> set[int]:
        gains = set()
        for fact in outcome.adds:
            if self._relevant[2 * fact] and 2 * fact not in known:
                gains.add(2 * fact)
        for fact in outcome.deletes:
            if self._relevant[2 * fact + 1] and 2 * fact + 1 not in known:
                gains.add(2 * fact + 1)
        return gains


def mean_cost(outcome: Outcome) -> float:
    return outcome.cost if outcome.mean_cost is None else outcome.mean_cost


def price_of(legs: list[Leg]) -> float:
    price = 0.0
    for leg in legs:
        price += leg.price
    return price


def _bits(literals: Any) -> int:
    bits = 0
    for literal in literals:
        bits |= 1 << (literal >> 1)
    return bits
