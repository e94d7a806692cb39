"""Variables as facts, and conditions as conjunctions of their literals."""

import re
from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from itertools import groupby

from planner.factored import ground
from planner.factored.derived import DerivedFacts, conjunction
from planner.modelling.expressions import Condition, Junction, Values, Variable

FEW_EXCLUDED = 2  # values; more are clearer to the heuristics as a choice among the rest
_RESERVED = """and or not imply implies when forall exists oneof probabilistic increase decrease
    assign either object number define domain problem unknown observe outcome nil total-cost
    reward"""


class FreshNames:
    """Names that any PDDL reader takes, each used for one thing."""

    def __init__(self) -> None:
        self._uses = dict.fromkeys(_RESERVED.split(), 1)

    def fresh(self, text: object) -> str:
        name = re.sub(r"[^a-z0-9_]+", "-", re.sub(r"^-(?=\d)", "minus", str(text).lower()[:80]))
        name = base = re.sub(r"^(?![a-z])", "n", name.strip("-"))
        while name in self._uses:
            self._uses[base] += 1
            name = f"{base}-{self._uses[base]}"
        self._uses[name] = 1
        return name


class Encoding:
    """A fact for each value; but a variable with two values has one fact, for the second."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.names = FreshNames()
        self.facts: list[str] = []
        self.atoms: dict[str, dict[Hashable, str | None]] = {}
        self._literals: dict[Variable, list[int]] = {}
        predicates = {variable: self.names.fresh(variable.name) for variable in variables}
        constants: dict[str, str] = {}
        for variable, predicate in predicates.items():
            first, atoms = 2 * len(self.facts), list[str | None]()
            if len(variable.values) == 2:
                atoms, self._literals[variable] = [None, f"({predicate})"], [first + 1, first]
            else:
                for text in map(repr, variable.values):
                    if text not in constants:
                        constants[text] = self.names.fresh(text)
                    atoms.append(f"({predicate} {constants[text]})")
                self._literals[variable] = list(range(first, first + 2 * len(atoms), 2))
            self.facts += filter(None, atoms)
            self.atoms[variable.name] = dict(zip(variable.values, atoms, strict=True))
        self.derived = DerivedFacts(len(self.facts), len(self.facts))
        self._chains: dict[tuple[Variable, int], list[ground.Condition]] = {}

    def for_a_goal(self, first: int) -> "Encoding":
        """A copy whose auxiliary facts are its own, from this one on."""
        own = copy(self)
        own.derived, own._chains = DerivedFacts(len(self.facts), first), {}
        return own

    def literal(self, variable: Variable, value: Hashable) -> int:
        return self._literals[variable][variable.places[value]]

    def literals(self, values: Values) -> list[int]:
        return [self.literal(variable, value) for variable, value in values.items()]

    def change(self, variable: Variable, value: Hashable, before: Sequence[Hashable]) -> list[int]:
        """The literals to make true, where it had one of the values `before`."""
        left = [self.literal(variable, old) ^ 1 for old in before if old != value]
        return list({self.literal(variable, value), *left}) if left else []

    def condition(self, condition: Condition, given: Values) -> ground.Condition | None:
        """The condition on the variables that are not `given`, or None if it cannot hold."""
        free = [variable for variable in condition.variables if variable not in given]
        if not free:
            return () if condition.holds(given) else None
        if len(free) == 1:
            return self._among(free[0], allowed(condition, free[0], given), shared=len(given) > 0)
        if not isinstance(condition, Junction):
            free.sort(key=lambda variable: len(variable.values))
            ways = []
            for value in free[0].values:
                rest = self.condition(condition, {**given, free[0]: value})
                ways.append(None if rest is None else (self.literal(free[0], value), *rest))
            return self.derived.disjunction(ways)
        parts = [self.condition(part, given) for part in condition.parts]
        return conjunction(parts) if condition.conjunctive else self.derived.disjunction(parts)

    def _among(
        self, variable: Variable, places: list[int], shared: bool
    ) -> ground.Condition | None:
        literals, count = self._literals[variable], len(variable.values)
        if len(places) > 1 and count - len(places) <= FEW_EXCLUDED:
            return tuple(sorted([literals[p] ^ 1 for p in set(range(count)).difference(places)]))
        if not shared or len(places) <= FEW_EXCLUDED:
            return self.derived.disjunction([(literals[place],) for place in places])
        # Compared with another variable, it is asked for a stretch for each value of that one.
        runs = [[p for _, p in run] for _, run in groupby(enumerate(places), lambda x: x[1] - x[0])]
        ends = [
            (self._beyond(variable, run[0], 1), self._beyond(variable, run[-1], -1)) for run in runs
        ]
        return self.derived.disjunction([conjunction(pair) for pair in ends])

    def _beyond(self, variable: Variable, place: int, step: int) -> ground.Condition:
        """That its value is at this place, or further on in this direction."""
        literals = self._literals[variable][::-step]
        index = len(literals) - 1 - place if step > 0 else place
        chain = self._chains.setdefault((variable, step), [(literals[0],)])
        while len(chain) <= index < len(literals) - 1:
            chain.append(self.derived.disjunction([(literals[len(chain)],), chain[-1]]) or ())
        return chain[index] if index < len(literals) - 1 else ()


def allowed(condition: Condition, variable: Variable, given: Values) -> list[int]:
    """The places of the values at which a condition holds, that has no other variable left."""
    values, places = dict(given), []
    for place, value in enumerate(variable.values):
        values[variable] = value
        if condition.holds(values):
            places.append(place)
    return places
