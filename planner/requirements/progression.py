"""What requirements mean: each state of a run turns them into what the rest of it must meet.

The searches use automata instead (transforms/automata.py). This is written apart from those on
purpose, since it checks their plans: a mistake that both shared would pass.
"""

from collections.abc import Callable, Sequence
from itertools import starmap
from typing import Any

import attrs

from planner.requirements.formulas import Requirement, worded
from planner.support.errors import StateNotCovered

# A demand on the rest of the run: the number of a formula, whether it is to hold or to fail, and
# for "within", the steps that are left.
Demand = tuple[int, bool, int]
Cases = frozenset[frozenset[Demand]]  # all the demands of one case must be met

MOST_KNOWN = 50_000  # steps that are remembered

MET: Cases = frozenset([frozenset()])
BROKEN: Cases = frozenset()


class Progression:
    """The memory is what each of the requirements still demands, from the latest state on.

    `holds` tells whether a requirement's test holds in a state.
    """

    def __init__(self, requirements: Sequence[Requirement], holds: Callable[[Any, Any], bool]):
        self._holds, self._formulas = holds, list[Requirement]()
        self._numbers: dict[int, int] = {}
        tests = dict.fromkeys([part.test for each in requirements for part in each.tests()])
        self._tests = {test: place for place, test in enumerate(tests)}
        self._known: dict[Any, tuple[Cases, ...]] = {}
        self._last: tuple[Any, tuple[bool, ...]] = self, ()
        # Conjuncts are followed apart, since their cases would multiply.
        self.parts = [(each, part) for each in requirements for part in conjuncts(each)]
        self.first = tuple([self._demand(part, True, part.steps) for _, part in self.parts])

    def after(self, memory: tuple[Cases, ...], state: Any) -> tuple[Cases, ...] | None:
        """The memory for the state after this one, or None if no such run can meet them."""
        rest = self._passed(memory, state, False)
        return None if BROKEN in rest else rest

    def accepts(self, memory: tuple[Cases, ...], state: Any) -> bool:
        """Whether the run meets the requirements if it ends in this state."""
        return BROKEN not in self._passed(memory, state, True)

    def unmet(self, memory: tuple[Cases, ...], state: Any, is_last: bool) -> list[Requirement]:
        """Those that the run breaks if it ends in this state, or else if it goes on from there."""
        if BROKEN not in (passed := self._passed(memory, state, is_last)):
            return []
        rest = zip(self.parts, passed, strict=True)
        return list({id(whole): whole for (whole, _), cases in rest if not cases}.values())

    def left(self, memory: tuple[Cases, ...]) -> tuple[Requirement, ...]:
        """What the rest of the run must meet, as requirements with the old wording."""

        def demanded(number: int, wanted: bool, steps: int) -> Requirement:
            formula = attrs.evolve(self._formulas[number], steps=steps)
            return formula if wanted else Requirement("not", (formula,))

        def joined(word: str, parts: list[Requirement]) -> Requirement:
            return parts[0] if len(parts) == 1 else Requirement(word, tuple(parts))

        rest = []
        for (whole, _), cases in zip(self.parts, memory, strict=True):
            ways = [joined("and", [*starmap(demanded, x)]) for x in sorted(map(sorted, cases))]
            rest += [] if cases == MET else [worded(joined("or", ways), whole.text)]
        return tuple(rest)

    def carried(self, other: "Progression", memory: tuple[Cases, ...]) -> tuple[Cases, ...]:
        """The other's memory, for the requirements that both have. The others have their first."""
        theirs: dict[str, list[tuple[Requirement, Cases]]] = {}
        for (whole, part), cases in zip(other.parts, memory, strict=True):
            theirs.setdefault(whole.text, []).append((part, cases))
        carried = list(self.first)
        for place, (whole, part) in enumerate(self.parts):
            if theirs.get(whole.text):
                old, cases = theirs[whole.text].pop(0)
                if (same := _counterparts(old, part)) is None:
                    raise StateNotCovered(f"{whole} has changed its meaning: call reset()")
                carried[place] = frozenset(
                    frozenset((self._number(same[id(other._formulas[x[0]])]), *x[1:]) for x in case)
                    for case in cases
                )
        return tuple(carried)

    def _passed(self, memory: tuple[Cases, ...], state: Any, is_last: bool) -> tuple[Cases, ...]:
        last, truths = self._last  # each state is asked about several times in a row
        if state is not last:
            truths = tuple([self._holds(test, state) for test in self._tests])
            self._last = state, truths
        if (found := self._known.get(key := (memory, truths, is_last))) is None:
            if len(self._known) > MOST_KNOWN:
                self._known.clear()
            found = self._known[key] = self._progressed(*key)
        return found

    def _progressed(
        self, memory: tuple[Cases, ...], truths: tuple[bool, ...], is_last: bool
    ) -> tuple[Cases, ...]:
        known: dict[Demand, Cases] = {}

        def rest(formula: Requirement, wanted: bool, steps: int | None = None) -> Cases:
            key = self._number(formula), wanted, formula.steps if steps is None else steps
            if key not in known:
                known[key] = unfolded(formula, wanted, key[2])
            return known[key]

        def later(formula: Requirement, wanted: bool, steps: int) -> Cases:
            if is_last or steps < 0:
                return BROKEN if wanted else MET
            return self._demand(formula, wanted, steps)

        def unfolded(formula: Requirement, wanted: bool, steps: int) -> Cases:
            word, parts = formula.operator, formula.parts
            every, some = (_all, _any) if wanted else (_any, _all)
            if word == "now":
                return MET if truths[self._tests[formula.test]] == wanted else BROKEN
            if word == "not":
                return rest(parts[0], not wanted)
            if word == "next":
                return later(parts[0], wanted, parts[0].steps)
            if word == "within":
                return some([rest(parts[0], wanted), later(formula, wanted, steps - 1)])
            found = [rest(part, wanted) for part in parts]
            if word == "until":
                return some([found[1], every([found[0], later(formula, wanted, 0)])])
            return (every if word == "and" else some)(found)

        return tuple(
            [
                _any([_all([rest(self._formulas[n], x, y) for n, x, y in case]) for case in cases])
                for cases in memory
            ]
        )

    def _number(self, formula: Requirement) -> int:
        if id(formula) not in self._numbers:
            self._numbers[id(formula)] = len(self._formulas)
            self._formulas.append(formula)
        return self._numbers[id(formula)]

    def _demand(self, formula: Requirement, wanted: bool, steps: int) -> Cases:
        return frozenset([frozenset([(self._number(formula), wanted, steps)])])


def conjuncts(formula: Requirement) -> list[Requirement]:
    if formula.operator != "and":
        return [formula]
    return [each for part in formula.parts for each in conjuncts(part)]


def _counterparts(old: Requirement, new: Requirement) -> dict[int, Requirement] | None:
    """The new formula's part for the `id` of each old one; or None, if their shapes differ."""
    pairs, same = [(old, new)], {}
    for one, other in pairs:
        if (one.operator, len(one.parts)) != (other.operator, len(other.parts)):
            return None
        if id(one) not in same:
            same[id(one)] = other
            pairs += zip(one.parts, other.parts, strict=True)
    return same


def always_test(formula: Requirement) -> Any:
    """The test of one state, if the formula says no more than that it always holds; or None."""
    for operator in "not", "until", "not":
        if formula.operator != operator:
            return None
        if operator == "until" and (formula.parts[0].operator != "and" or formula.parts[0].parts):
            return None
        formula = formula.parts[-1]
    return formula.test


def _all(parts: list[Cases]) -> Cases:
    whole = MET
    for part in parts:
        whole = _least({_tightest(one | other) for one in whole for other in part})
    return whole


def _any(parts: list[Cases]) -> Cases:
    return _least(set().union(*parts))


def _tightest(case: frozenset[Demand]) -> frozenset[Demand]:
    """Of several deadlines for one formula, only the first matters; or, to avoid it, the last."""
    ordered = sorted(case, key=lambda demand: -demand[2] if demand[1] else demand[2])
    return frozenset({demand[:2]: demand for demand in ordered}.values())


def _least(cases: set[frozenset[Demand]]) -> Cases:
    return frozenset([case for case in cases if not any(other < case for other in cases)])
