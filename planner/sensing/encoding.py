"""Sets of states as binary decision diagrams (BDDs), and their images under actions.

Only the *uncertain* facts are variables. The rest are *certain*: the same in every state of any
belief. They are kept as a mask with a bit for each literal that holds, as is all that is known.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from planner.factored.formulas import literal_of
from planner.factored.ground import (
    Axiom,
    Condition,
    Effect,
    GroundAction,
    GroundTask,
    Outcome,
    literals_of,
)
from planner.factored.sensor_model import InitialClause
from planner.factored.uncertainty import supports
from planner.support.bdds import Bdd, Diagrams, lowest_first
from planner.support.process import check_heeded

LARGEST_CLUSTER = 1000  # nodes; a larger relation is applied piece by piece
MOST_REMEMBERED = 500_000
BOTH_LITERALS = 0b11  # of fact 0, as a mask
_MANY_LITERALS = 32


def mask_of(literals: Iterable[int]) -> int:
    distinct = set(literals)
    if len(distinct) < _MANY_LITERALS:
        return sum([1 << literal for literal in distinct])
    packed = bytearray(max(distinct) // 8 + 1)  # a sum would take quadratic time and memory
    for literal in distinct:
        packed[literal >> 3] |= 1 << (literal & 7)
    return int.from_bytes(packed, "little")


def both_ways(facts: Iterable[int]) -> int:
    return BOTH_LITERALS * mask_of([2 * fact for fact in facts])


class Change(NamedTuple):
    """The transition relation of one outcome, given the certain facts that it reads."""

    cleared: int  # both literals of each fact that it sets for sure
    made: int
    fixed: Bdd  # the uncertain ones among those, as a cube
    touched: Bdd  # the variables of all the uncertain facts that it may change
    relation: Sequence[Bdd]  # from the present state to the next values of the other such facts
    present: Bdd  # the variables of these others
    following: Bdd  # and their next variables
    triggers: Sequence[int]  # one of these masks must be possible for those to change
    costs: Sequence[tuple[Bdd, float]]


class BddEncoding:
    """A task's conditions and outcomes as BDDs.

    Variable 2i is the i-th uncertain fact, and 2i + 1 is its next value.
    """

    def __init__(self, ground: GroundTask, uncertain: Sequence[int]) -> None:
        self.ground, self.uncertain = ground, uncertain
        diagrams = Diagrams(2 * len(self.uncertain))
        self.true, self.false, pairs = diagrams.true, diagrams.false, diagrams.variables
        self.conjoined, self._where = diagrams.conjoined, diagrams.where
        self.variable = dict(zip(self.uncertain, pairs[::2], strict=True))
        self._next = dict(zip(self.uncertain, pairs[1::2], strict=True))
        self.supports = supports(ground)
        self.certain_mask = both_ways(set(range(ground.basic_count)).difference(self.uncertain))
        self.positive_mask = (1 << 2 * len(ground.facts)) // BOTH_LITERALS
        self._under_derived = self.reads([2 * fact for fact in self.supports])
        self._derived: dict[int, dict[int, Bdd]] = {}
        self._changes: dict[tuple[int, int], list[Change]] = {}
        self._effects: dict[int, list[tuple[int, Effect]]] = {}  # see `_strata`; by outcome's id
        self._action_reads: dict[int, int] = {}
        self._implied: dict[Bdd, int] = {}

    def opposite(self, mask: int) -> int:
        return (mask & self.positive_mask) << 1 | (mask >> 1) & self.positive_mask

    def reads(self, literals: Iterable[int]) -> int:
        """Both literals of each certain fact on which these depend."""
        facts = [fact for x in literals for fact in self.supports.get(x >> 1, (x >> 1,))]
        return both_ways(facts) & self.certain_mask

    def action_reads(self, action: GroundAction) -> int:
        if action.index not in self._action_reads:
            tested = [x for o in action.outcomes for e in o.conditional for x in e.condition]
            self._action_reads[action.index] = self.reads(tested)
        return self._action_reads[action.index]

    def holds(self, condition: Iterable[int], certain: int) -> Bdd:
        whole = self.true
        for literal in condition:
            whole &= self.literal(literal, certain)
        return whole

    def literal(self, literal: int, certain: int, derived: dict[int, Bdd] | None = None) -> Bdd:
        fact = literal >> 1
        if (value := self.variable.get(fact)) is None:
            if fact < self.ground.basic_count:
                return self.true if certain >> literal & 1 else self.false
            value = (derived or self.derived(certain))[fact]
        return ~value if literal & 1 else value

    @cached_property
    def _strata(self) -> list[list[tuple[int, tuple[Axiom, Bdd]]]]:
        """Each axiom, after the certain literals that it needs, and with the states that matter.

        Those give each variable that it reads one value at most. Over all states, a comparison of
        two variables would take exponential space.
        """
        model, valid = self.ground.sensor_model, {}
        for group in model.exclusive if model else ():
            one = InitialClause("oneof", tuple([2 * fact for fact in group]))
            valid.update(dict.fromkeys(group, self.clause(one, or_none=True)))

        def entry(axiom: Axiom) -> tuple[int, tuple[Axiom, Bdd]]:
            among = [valid[x >> 1] for x in axiom.body if x >> 1 in valid]
            return mask_of(axiom.body) & self.certain_mask, (axiom, self.conjoined(among))

        return [list(map(entry, stratum)) for stratum in self.ground.strata]

    def derived(self, certain: int) -> dict[int, Bdd]:
        if (values := self._derived.get(certain & self._under_derived)) is not None:
            return values
        values = dict.fromkeys(self.supports, self.false)
        false = ~certain
        for stratum in self._strata:
            possible, grown = [x for needed, x in stratum if not needed & false], True
            while grown:
                grown = False
                for axiom, body in possible:
                    for literal in axiom.body:
                        body &= self.literal(literal, certain, values)
                    before, values[axiom.head] = values[axiom.head], values[axiom.head] | body
                    grown |= before != values[axiom.head]
        if len(self._derived) * len(values) > MOST_REMEMBERED:
            self._derived.clear()
        self._derived[certain & self._under_derived] = values
        return values

    def clause(self, clause: InitialClause, or_none: bool = False) -> Bdd:
        formula = clause.stated()
        if or_none and clause.kind == "oneof":
            formula = "or", (formula, ("not", (("or", clause.literals),)))
        return self._where(formula, lambda literal: self.literal(literal, 0))

    def implied(self, bdd: Bdd) -> int:
        """The uncertain literals that hold throughout the set: all of them, if it is empty."""
        if (known := self._implied.get(bdd)) is None:
            if len(self._implied) > MOST_REMEMBERED // 100:
                self._implied.clear()
            literals = [2 * self.uncertain[x >> 2] + (x & 1) for x in bdd.implied()]
            known = self._implied[bdd] = mask_of(literals) if bdd else -1
        return known

    def derived_known(self, certain: int, bdd: Bdd) -> int:
        known = 0
        for fact, value in self.derived(certain).items():
            if not bdd.meets(value):
                known |= 2 << 2 * fact
            elif bdd <= value:
                known |= 1 << 2 * fact
        return known

    def changes(self, action: GroundAction, certain: int) -> list[Change]:
        key = action.index, certain & self.action_reads(action)
        if (found := self._changes.get(key)) is None:
            if len(self._changes) > MOST_REMEMBERED // 10:
                self._changes.clear()
            found = self._changes[key] = [self._change(each, certain) for each in action.outcomes]
        return found

    def _change(self, outcome: Outcome, certain: int) -> Change:
        causes = dict.fromkeys(literals_of(outcome), self.true)
        conditions: list[Condition] = []
        costs = [(self.true, outcome.cost)]
        if (effects := self._effects.get(id(outcome)) if outcome.conditional else []) is None:
            effects = [(mask_of(x.condition) & self.certain_mask, x) for x in outcome.conditional]
            self._effects[id(outcome)] = effects
        false = ~certain
        for effect in [effect for needed, effect in effects if not needed & false]:
            if fires := self.holds(effect.condition, certain):
                conditions.append(effect.condition)
                if effect.cost:
                    costs.append((fires, effect.cost))
                for literal in literals_of(effect):
                    causes[literal] = causes.get(literal, self.false) | fires
        made, values = [], {}
        for fact in {literal >> 1 for literal in causes}:
            added, deleted = causes.get(2 * fact, self.false), causes.get(2 * fact + 1, self.false)
            value = added | (self.variable.get(fact, self.true) - deleted)
            if value in (self.true, self.false):
                made.append(literal_of(fact, value == self.true))
            elif value != self.variable[fact]:
                values[fact] = value
        fixed = [literal for literal in made if literal >> 1 in self.variable]
        triggers = [self.opposite(mask_of(condition)) for condition in conditions]
        if any(causes.get(2 * fact + 1) == self.true for fact in values):
            triggers.append(0)  # such a fact is deleted even if no conditional effect fires
        return Change(
            both_ways([literal >> 1 for literal in made]),
            mask_of(made),
            self.conjoined([self.literal(literal, 0) for literal in fixed]),
            self.conjoined([self.variable[fact] for fact in (*values, *[x >> 1 for x in fixed])]),
            self._clusters([self._next[fact].equiv(value) for fact, value in values.items()]),
            self.conjoined([self.variable[fact] for fact in values]),
            self.conjoined([self._next[fact] for fact in values]),
            triggers if values else (),
            costs,
        )

    def _clusters(self, parts: list[Bdd]) -> list[Bdd]:
        clusters: list[Bdd] = []
        for part in lowest_first(parts):
            if clusters and (joined := clusters[-1] & part).node_count() <= LARGEST_CLUSTER:
                clusters[-1] = joined
            else:
                clusters.append(part)
        return clusters

    def image(self, bdd: Bdd, change: Change) -> Bdd:
        if not change.relation:
            return bdd.and_exists(self.true, change.touched) & change.fixed
        for cluster in change.relation[:-1]:
            bdd &= cluster
        bdd = bdd.and_exists(change.relation[-1], change.touched)
        return bdd.renamed(change.following) & change.fixed

    def preimage(self, target: Bdd, change: Change, among: Bdd) -> Bdd:
        """Those of some states that the change takes into the target."""
        if change.relation:
            target = target.renamed(change.present)
        target = target.and_exists(change.fixed, change.touched)
        if not change.relation:
            return target & among
        for cluster in change.relation:
            among &= cluster
        return among.and_exists(target, change.following)


def minimal_conflict(core: Bdd, clauses: Sequence[Bdd]) -> list[int]:
    """The numbers of a minimal subset of the clauses that is unsatisfiable with `core`.

    The list is empty if all of them together can be satisfied.
    """
    needed: list[int] = []
    while core:
        trial = core
        for place in range(min(needed, default=len(clauses))):
            check_heeded()
            if not (trial := trial & clauses[place]):
                needed.append(place)
                core &= clauses[place]
                break
        else:
            break
    return sorted(needed)
