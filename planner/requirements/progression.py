"""What requirements mean: each state of a run turns them into what the rest of it must meet.

The searches use automata instead (transforms/automata.py). This is written apart from those on
purpose, since it checks their plans: a mistake that both shared would pass.
"""

from collections.abc import Callable, Sequence
from typing import Any

from planner.requirements.formulas import Requirement

# A demand on the rest of the run: the number of a formula, whether it is to hold or to fail, and
# for "within", the steps that are left.
Demand = tuple[int, bool, int]
Cases = frozenset[frozenset[Demand]]  # all the demands of one case must be met

MET: Cases = frozenset([frozenset()])
BROKEN: Cases = frozenset()


class Progression:
    """The memory is what each of the requirements still demands, from the latest state on.

    `holds` tells whether a requirement's test holds in a state.
    """

    def __init__(self, requirements: Sequence[Requirement], holds: Callable[[Any, Any], bool]):
        self._holds, self._formulas = holds, list[Requirement]()
        self._numbers: dict[int, int] = {}
        # Conjuncts are followed apart, since their cases would multiply.
        self.parts = [(each, part) for each in requirements for part in _conjuncts(each)]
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
        rest = zip(self.parts, self._passed(memory, state, is_last), strict=True)
        return list({id(whole): whole for (whole, _), cases in rest if not cases}.values())

    def _passed(self, memory: tuple[Cases, ...], state: Any, is_last: bool) -> tuple[Cases, ...]:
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
                return MET if self._holds(formula.test, state) == wanted else BROKEN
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
                _any([_all([rest(self._formulas[n], *how) for n, *how in case]) for case in cases])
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


def _conjuncts(formula: Requirement) -> list[Requirement]:
    if formula.operator != "and":
        return [formula]
    return [each for part in formula.parts for each in _conjuncts(part)]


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
