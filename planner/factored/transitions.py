# cython: initializedcheck=False, infer_types=True
"""Kernels on packed states: which actions apply, what they lead to, and what is derived."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from planner.factored.arithmetic import Layout, Update
from planner.factored.derivation import Derivation
from planner.factored.expressions import Assignment, Expression, Rational
from planner.factored.ground import LEAST_CHANCE, Draw, Effect, GroundAction, GroundTask, Outcome
from planner.support.errors import UsageError
from planner.support.limits import Limits

MANY_OUTCOMES = 64  # past this, following an action's draw is quicker than applying each outcome


def satisfies(state: bytes, condition: Iterable[int]) -> bool:
    for literal in condition:
        if (state[literal >> 4] >> ((literal >> 1) & 7)) & 1 == literal & 1:
            return False
    return True


def true_facts(state: bytes) -> list[int]:
    """The places of the bits that are set. A state's numbers must have been cut off."""
    facts = []
    for position in range(len(state)):
        byte = state[position]
        fact = 8 * position
        while byte:
            if byte & 1:
                facts.append(fact)
            byte >>= 1
            fact += 1
    return facts


def flatten(actions: tuple[GroundAction, ...]) -> list[object]:
    """All that the actions consist of, as built-in values."""
    values: list[object] = []
    for action in actions:
        values.extend((action.name, action.schema, action.precondition))
        for outcome in action.outcomes:
            values.extend((outcome.adds, outcome.deletes, outcome.cost))
            for effect in outcome.conditional:
                values.append([effect.condition, effect.adds, effect.deletes, effect.cost])
                _flatten_numeric(effect, values)
            _flatten_numeric(outcome, values)
    return values


def _flatten_numeric(change: Outcome | Effect, values: list[object]) -> None:
    if change.assignments or change.extra_cost is not None:
        values.append(repr((change.assignments, change.extra_cost)))


class Tally:
    """The ways to one result: their chance in all, their mean cost and their largest cost."""

    chance: float
    mean: float
    worst: float


def _count(
    tallies: dict[Any, Tally], key: object, chance: float, mean: float, worst: float
) -> None:
    tally = tallies.get(key)
    if tally is None:
        tally = tallies[key] = Tally.__new__(Tally)
        tally.chance, tally.mean, tally.worst = chance, mean, worst
        return
    total = tally.chance + chance
    if mean != tally.mean:
        tally.mean = tally.mean * (tally.chance / total) + mean * (chance / total)
    tally.chance = total
    if worst > tally.worst:
        tally.worst = worst


class Transitions:
    """Applies outcomes and axioms. It takes no time to build unless there are many axioms."""

    def __init__(self, task: GroundTask) -> None:
        self.layout = Layout(task)
        self.size, self.fact_bytes = self.layout.size, task.fact_bytes
        self.derivation = Derivation(task, self.layout)

    def pack(self, facts: Sequence[int], numbers: Sequence[Rational] = ()) -> bytes:
        """The state with these basic facts, and this value for each number."""
        bits = bytearray(self.size)
        if self.layout.numbers:
            self.layout.store_all(bits, numbers)
        for fact in facts:
            bits[fact >> 3] |= 1 << (fact & 7)
        return self._derive(bits)

    def pack_names(
        self, names: Iterable[str], known: dict[str, int], read: Callable[[str], list[int]]
    ) -> bytes:
        """As `pack`, with no numbers. `known` has a fact or -1 for a name, or else `read` has."""
        bits = bytearray(self.size)
        for name in names:
            number = known.get(name) if isinstance(name, str) else None
            if number is None:
                for fact in read(name):
                    bits[fact >> 3] |= 1 << (fact & 7)
            else:
                fact = number
                if fact >= 0:
                    bits[fact >> 3] |= 1 << (fact & 7)
        return self._derive(bits)

    def apply(self, state: bytes, outcome: Outcome) -> bytes:
        if len(state) < self.size or (self.layout.numbers and len(state) > self.size):
            raise UsageError("this is not a state of the task")
        bits = bytearray(state)
        updates = self.layout.updates(outcome.assignments) if self.layout.numbers else ()
        self.change(state, bits, outcome.deletes, outcome.adds, outcome.conditional, updates)
        return self._derive(bits)

    def change(
        self,
        state: bytes,
        bits: bytearray,
        deletes: Sequence[int],
        adds: Sequence[int],
        conditional: tuple[Effect, ...],
        updates: tuple[Update, ...],
    ) -> None:
        """Make an outcome's changes to `bits`, a copy of the state. It derives nothing."""
        for fact in deletes:
            bits[fact >> 3] &= 255 ^ (1 << (fact & 7))
        if conditional:
            fired = []
            for effect in conditional:
                if satisfies(state, effect.condition):
                    fired.append(effect)
                    for fact in effect.deletes:
                        bits[fact >> 3] &= 255 ^ (1 << (fact & 7))
            for effect in fired:
                for fact in effect.adds:
                    bits[fact >> 3] |= 1 << (fact & 7)
                if self.layout.numbers and effect.assignments:
                    updates += self.layout.updates(effect.assignments)
        for fact in adds:
            bits[fact >> 3] |= 1 << (fact & 7)
        if updates:
            self.layout.assign(updates, state, bits)

    def step_cost(self, state: bytes, outcome: Outcome) -> float:
        """The most that the outcome costs in this state."""
        return self._with_effects(outcome.cost, state, outcome)

    def mean_step_cost(self, state: bytes, outcome: Outcome) -> float:
        mean = outcome.mean_cost
        return self._with_effects(outcome.cost if mean is None else mean, state, outcome)

    def chance(self, state: bytes, outcome: Outcome) -> float:
        """The chance of the outcome in this state, if its action has no `draw`."""
        if outcome.varying_chance is None:
            return outcome.chance
        return max(self.layout.formula(outcome.varying_chance).real(state), LEAST_CHANCE)

    def _with_effects(self, cost: float, state: bytes, outcome: Outcome) -> float:
        if outcome.extra_cost is not None:
            cost += self._extra(state, outcome.extra_cost)
        for effect in outcome.conditional:
            is_priced = effect.cost or effect.extra_cost is not None
            if is_priced and satisfies(state, effect.condition):
                cost += effect.cost
                if effect.extra_cost is not None:
                    cost += self._extra(state, effect.extra_cost)
        return cost

    def _extra(self, state: bytes, extra_cost: Expression) -> float:
        formula = self.layout.formula(extra_cost)
        cost = formula.exact(state) if formula.scale == 1 else formula.real(state)
        if cost < 0 and not self.layout.task.has_signed_costs:
            raise self.layout.blame(extra_cost, "the cost would be negative")
        return cost  # type: ignore[return-value]

    def results(self, state: bytes, action: GroundAction) -> list[tuple[bytes, float]]:
        """Each distinct next state with its largest cost.

        They come in the order of the outcomes, unless the action has very many and a `draw`.
        """
        outcomes = action.outcomes
        if len(outcomes) == 1:
            return [(self.apply(state, outcomes[0]), self.step_cost(state, outcomes[0]))]
        if action.draw is not None and len(outcomes) > MANY_OUTCOMES:
            found = []
            for after, tally in self._drawn(state, action.draw).items():
                found.append((after, tally.worst))
            return found
        costs: dict[bytes, float] = {}
        for outcome in outcomes:
            successor = self.apply(state, outcome)
            cost = self.step_cost(state, outcome)
            if cost > costs.setdefault(successor, cost):
                costs[successor] = cost
        return list(costs.items())

    def odds(self, state: bytes, action: GroundAction) -> list[tuple[bytes, float, float]]:
        """Each next state, in the order of `results`, with its probability and its mean cost."""
        outcomes = action.outcomes
        tallies: dict[Any, Tally] = {}
        if action.draw is not None:
            tallies = self._drawn(state, action.draw)
            if len(outcomes) <= MANY_OUTCOMES:
                order = [self.apply(state, outcome) for outcome in outcomes]
                tallies = {key: tallies[key] for key in order if key in tallies} | tallies
        else:
            for outcome in outcomes:
                cost = self.mean_step_cost(state, outcome)
                if len(outcomes) == 1:
                    return [(self.apply(state, outcome), 1.0, float(cost))]
                _count(tallies, self.apply(state, outcome), self.chance(state, outcome), cost, cost)
        found = []
        for after, tally in tallies.items():
            found.append((after, 1.0 if len(tallies) == 1 else min(tally.chance, 1.0), tally.mean))
        return found

    def _drawn(self, state: bytes, draw: Draw) -> dict[bytes, Tally]:
        start: dict[Any, Tally] = {}
        _count(start, (int.from_bytes(state, "little"), 0, ()), 1.0, 0.0, 0)
        tallies: dict[bytes, Tally] = {}
        for (facts, _, assignments), tally in self._follow(state, draw, start).items():
            bits = bytearray(facts.to_bytes(self.size, "little"))
            if assignments:
                updates = tuple([Update(self.layout, each) for each in assignments])
                self.layout.assign(updates, state, bits)
            _count(tallies, self._derive(bits), tally.chance, tally.mean, tally.worst)
        return tallies

    def _follow(self, state: bytes, draw: Draw, before: dict[Any, Tally]) -> dict[Any, Tally]:
        """Carries a distribution through a draw.

        Its keys are the facts that hold, those that were added, and the assignments to make.
        """
        adds = deletes = 0
        cost: float = 0
        assigned: tuple[Assignment, ...] = ()
        for condition, more, fewer, price in draw.changes:
            if satisfies(state, condition):
                adds, deletes, cost = adds | more, deletes | fewer, cost + price
        for effect in draw.numeric:
            if satisfies(state, effect.condition):
                assigned += effect.assignments
                if effect.extra_cost is not None:
                    cost += self._extra(state, effect.extra_cost)
        after: dict[Any, Tally] = {}
        share, least = draw.chance, LEAST_CHANCE
        for (facts, added, made), tally in before.items():
            key = (facts & ~(deletes & ~added) | adds, added | adds, made + assigned)
            chance = max(tally.chance * share, least)
            _count(after, key, chance, tally.mean + cost, tally.worst + cost)
        for branches, exposed in draw.choices:
            before, after = after, {}
            for branch in branches:
                for (facts, added, made), tally in self._follow(state, branch, before).items():
                    key = (facts, added & exposed, made)
                    _count(after, key, tally.chance, tally.mean, tally.worst)
        return after

    def successors(
        self, state: bytes, actions: list[GroundAction]
    ) -> list[tuple[GroundAction, list[tuple[bytes, float]]]]:
        return [(action, self.results(state, action)) for action in actions]

    def _derive(self, bits: bytearray) -> bytes:
        if len(bits) < self.size:
            raise UsageError("this is not a state of the task")
        self.derivation.derive(bits)
        return bytes(bits)


class ActionIndex:
    """A trie of the preconditions, so that one false literal rules out all actions below it.

    Positive literals come first, as most are false, and among them the common ones, which many
    actions can share. Node 0 is the root, and also ends a walk. A walk needs no stack: it goes to
    `onward[node]` if the node's literal holds, and else to `past[node]`. One starts at each true
    fact's `entry`, so a state with few of very many facts is quick too.
    """

    def __init__(self, task: GroundTask, limits: Limits) -> None:
        self.actions, self.fact_bytes = task.actions, task.fact_bytes
        self._build(2 * len(task.facts), limits)

    def _build(self, width: int, limits: Limits) -> None:
        uses = array("i", [0]) * width
        for action in self.actions:
            for literal in action.precondition:
                uses[literal] += 1
        order = sorted([(literal & 1, -uses[literal], literal) for literal in range(width)])
        order_literals = [entry[2] for entry in order]
        rank = [0] * width
        for position in range(width):
            rank[order_literals[position]] = position
        literals, parents, child, sibling, first_action = [0], [0], [0], [0], [-1]
        self.entry = array("i", [0]) * (width // 2)
        self.entered = array("B", [0]) * self.fact_bytes  # the facts that have an entry
        next_action = []
        nodes: dict[int, int] = {}
        for action in self.actions:
            limits.check()
            node = 0
            ranks = [rank[literal] for literal in action.precondition]
            ranks.sort()
            for position in ranks:
                literal = order_literals[position]
                parent = node
                node = nodes.setdefault(parent * width + literal, len(literals))
                if node == len(literals):
                    literals.append(literal)
                    parents.append(parent)
                    child.append(0)
                    first_action.append(-1)
                    if parent or literal & 1:
                        sibling.append(child[parent])
                        child[parent] = node
                    else:
                        sibling.append(0)
                        self.entry[literal >> 1] = node
                        self.entered[literal >> 4] |= 1 << ((literal >> 1) & 7)
            next_action.append(first_action[node])
            first_action[node] = len(next_action) - 1
        self.literals = array("i", literals)
        self.onward, self.past = array("i", child), array("i", sibling)
        for node in range(1, len(literals)):
            self.past[node] = self.past[node] or self.past[parents[node]]
            self.onward[node] = self.onward[node] or self.past[node]
        self.first_action = array("i", first_action)
        self.next_action = array("i", next_action)

    def applicable(self, state: bytes) -> list[GroundAction]:
        """The actions whose preconditions hold, in the order of their indices."""
        if len(state) < self.fact_bytes:
            raise UsageError("this is not a state of the task")
        found: list[Any] = []
        bits = state
        self._collect(bits, 0, found)
        for place in range(self.fact_bytes):
            byte, fact = bits[place] & self.entered[place], 8 * place
            while byte:
                if byte & 1:
                    self._collect(bits, self.entry[fact], found)
                byte, fact = byte >> 1, fact + 1
        found.sort()
        for place in range(len(found)):
            found[place] = self.actions[found[place]]
        return found

    def _collect(self, bits: bytes, node: int, found: list[int]) -> None:
        """Add the indices of the actions that apply at or below a node whose literal holds."""
        while True:
            index = self.first_action[node]
            while index >= 0:
                found.append(index)
                index = self.next_action[index]
            node = self.onward[node]
            while node:
                literal = self.literals[node]
                if (bits[literal >> 4] >> ((literal >> 1) & 7)) & 1 != literal & 1:
                    break
                node = self.past[node]
            if not node:
                return
