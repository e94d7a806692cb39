"""Sets of a ground task's states as diagrams, for the verifier alone.

Belief search has such diagrams too (sensing/encoding.py). These are written apart from them on
purpose: a mistake that both shared would pass its own check.
"""

from collections.abc import Collection, Iterable

from planner.factored.formulas import literal_of
from planner.factored.ground import GroundAction, GroundTask, Outcome, literals_of
from planner.factored.uncertainty import MOST_UNCERTAIN
from planner.support.bdds import Bdd, Diagrams
from planner.support.errors import LimitReached
from planner.support.limits import Limits


class StateSets:
    """Each fact that is hidden, or that the actions change, has a variable and a next one."""

    def __init__(self, task: GroundTask, actions: Collection[GroundAction], limits: Limits) -> None:
        self._task, self._limits, model = task, limits, task.sensor_model
        assert model is not None
        changes = [x for action in actions for each in action.outcomes for x in each.changes()]
        hidden = {x >> 1 for clause in model.clauses for x in clause.literals}
        varying = hidden.union([x >> 1 for change in changes for x in literals_of(change)])
        if len(varying) > 2 * MOST_UNCERTAIN:
            raise LimitReached("memory")
        self._facts = sorted(varying.difference(model.uncertain))
        self._facts += [fact for fact in model.uncertain if fact in varying]
        diagrams = Diagrams(2 * len(self._facts))
        pairs, self._conjoined = diagrams.variables, diagrams.conjoined
        self._now = dict(zip(self._facts, pairs[::2], strict=True))
        self._next = dict(zip(self._facts, pairs[1::2], strict=True))
        self.nothing, self._all, self._true = diagrams.false, diagrams.true, set(task.initial)
        self._latest: tuple[Bdd | None, dict[int, Bdd]] = (None, {})
        parts = [self._basic(literal_of(f, f in self._true)) for f in varying - hidden]
        parts += [diagrams.where(clause.stated(), self._basic) for clause in model.clauses]
        self.initial = self.where(model.assumed, self._conjoined(parts))

    def _basic(self, literal: int) -> Bdd:
        fact = literal >> 1
        value = self._now.get(fact, self._all if fact in self._true else self.nothing)
        return ~value if literal & 1 else value

    def where(
        self, condition: Iterable[int], states: Bdd, derived: dict[int, Bdd] | None = None
    ) -> Bdd:
        """Those of the states in which the condition holds."""
        found = states
        for literal in condition:
            if literal >> 1 < self._task.basic_count:
                found &= self._basic(literal)
            else:
                derived = self._derived(states) if derived is None else derived
                value = derived.get(literal >> 1, self.nothing)
                found &= ~value if literal & 1 else value
        return found

    def _derived(self, states: Bdd) -> dict[int, Bdd]:
        if self._latest[0] != states:
            derived: dict[int, Bdd] = {}
            for stratum in self._task.strata:
                before = None
                while before != derived:
                    before = dict(derived)
                    for axiom in stratum:
                        self._limits.check()
                        body = self.where(axiom.body, states, derived)
                        derived[axiom.head] = derived.get(axiom.head, self.nothing) | body
            self._latest = states, derived
        return self._latest[1]

    def _pairs(self, states: Bdd, outcome: Outcome) -> tuple[Bdd, list[int]]:
        """Each state with the next values of the facts that may change; and those facts."""
        causes = dict.fromkeys(literals_of(outcome), self._all)
        for effect in outcome.conditional:
            derived = any(x >> 1 >= self._task.basic_count for x in effect.condition)
            fires = self.where(effect.condition, states if derived else self._all)
            for literal in literals_of(effect):
                causes[literal] = causes.get(literal, self.nothing) | fires
        facts = list({literal >> 1 for literal in causes})
        sure = []
        for fact in facts:
            kept = self._now[fact] - causes.get(2 * fact + 1, self.nothing)
            value, following = causes.get(2 * fact, self.nothing) | kept, self._next[fact]
            if value in (self._all, self.nothing):
                sure.append(following if value else ~following)
            else:
                states &= following.equiv(value)
        return states & self._conjoined(sure), facts

    def after(self, states: Bdd, outcome: Outcome) -> Bdd:
        pairs, facts = self._pairs(states, outcome)
        now, following = self._cubes(facts)
        return pairs.and_exists(self._all, now).renamed(following)

    def before(self, states: Bdd, outcome: Outcome, ends: Bdd) -> Bdd:
        """Those of the states that the outcome takes to one of the ends."""
        pairs, facts = self._pairs(states, outcome)
        now, following = self._cubes(facts)
        return pairs.and_exists(ends.renamed(now), following)

    def alike(self, states: Bdd, one: Outcome, other: Outcome) -> Bdd:
        """Those of the states that both outcomes take to the same one."""
        (pairs, facts), (more, others) = self._pairs(states, one), self._pairs(states, other)
        pairs &= more
        for fact in set(facts).symmetric_difference(others):
            pairs &= self._next[fact].equiv(self._now[fact])
        return pairs.and_exists(self._all, self._cubes(list({*facts, *others}))[1])

    def _cubes(self, facts: list[int]) -> list[Bdd]:
        return [self._conjoined([each[fact] for fact in facts]) for each in (self._now, self._next)]

    def one_of(self, states: Bdd) -> Bdd:
        true = {self._facts[variable >> 1] for variable in states.first()}
        return self._conjoined([v if fact in true else ~v for fact, v in self._now.items()])

    def atoms(self, state: Bdd) -> list[str]:
        known, names = self.sure(state), self._task.facts[: self._task.basic_count]
        return [name for fact, name in enumerate(names) if known >> literal_of(fact) & 1]

    def sure(self, states: Bdd) -> int:
        """A bit for each literal of a named fact that holds in all the states."""
        self._limits.check()
        known = 0
        for fact in range(self._task.named_count):
            part = self.where([2 * fact], states)
            known |= (part == states) << 2 * fact | (part == self.nothing) << 2 * fact + 1
        return known
