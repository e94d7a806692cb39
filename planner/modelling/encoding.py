"""Variables as facts or as numbers, and conditions as conjunctions of literals."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Sequence
from copy import copy
from typing import Any, TypeVar, cast

from planner.factored import expressions as numeric
from planner.factored import ground
from planner.factored.derived import DerivedFacts, conjunction
from planner.factored.vocabulary import Vocabulary
from planner.modelling.expressions import (
    COMPARISONS,
    Choice,
    Comparison,
    Condition,
    Constant,
    Expression,
    Junction,
    Operation,
    Sum,
    Symbolic,
    Values,
    Variable,
    combinations,
)
from planner.modelling.values import MOST_FACTS, exact_number
from planner.modelling.witnesses import bounds

T = TypeVar("T")

FEW_VALUES = 64  # a variable with more is facts only if the actions name half of them
FEW_COMBINATIONS = 256  # a comparison of facts with no more is spelled out, case by case
FEW_EXCLUDED = 2  # values; more are clearer to the heuristics as a choice among the rest
_SEPARATORS = re.compile(r"[^a-z0-9_]+")
_RESERVED = """and or not imply implies when forall exists oneof probabilistic increase decrease
    assign either object number define domain problem unknown observe outcome nil total-cost
    reward"""


class FreshNames:
    """Names that any PDDL reader takes, each used for one thing."""

    def __init__(self) -> None:
        self._uses = dict.fromkeys(_RESERVED.split(), 1)

    def fresh(self, text: object) -> str:
        name = str(text).lower()[:80]
        name = f"minus{name[1:]}" if name[:1] == "-" and name[1:2].isdecimal() else name
        name = _SEPARATORS.sub("-", name).strip("-")
        name = base = name if name[:1].isalpha() else f"n{name}"
        while name in self._uses:
            self._uses[base] += 1
            name = f"{base}-{self._uses[base]}"
        self._uses[name] = 1
        return name


def numeric_variables(
    variables: Iterable[Variable],
    changes: Iterable[tuple[Variable, Expression]],
    formulas: Iterable[Symbolic],
) -> set[Variable]:
    """The variables to keep as numbers, given all that the actions assign and read.

    Facts suit the heuristics better for one that is only compared with constants and set to them.
    """
    if not (spans := {each: each.span for each in variables if each.span}):
        return set()
    computed: set[Variable] = set()
    named: Counter[Variable] = Counter()
    todo = list(formulas)
    for variable, new in changes:
        named[variable] += 1
        if not isinstance(new, Constant):
            computed.add(variable)
            todo.append(new)
    seen: set[Symbolic] = set()
    while todo:
        part = todo.pop()
        if isinstance(part, Variable) and len(part.values) > 2:
            computed.add(part)
        elif isinstance(part, Comparison) and _is_plain(part):
            named.update(part.variables)
        elif part not in seen:
            seen.add(part)
            todo += part.operands
    return {
        each
        for each, span in spans.items()
        if each in computed or len(span) > min(max(FEW_VALUES, 2 * named[each]), MOST_FACTS)
    }


def _is_plain(comparison: Comparison) -> bool:
    """Whether it compares a variable with a constant, or tests two for equality."""
    others = Constant | Variable if comparison.sign in ("==", "!=") else Constant
    return isinstance(comparison.left, Variable) and isinstance(comparison.right, others)


class Encoding:
    """A number, or else a fact for each value. One with two values has one fact, for the second."""

    def __init__(self, variables: Iterable[Variable], numbers: Container[Variable]) -> None:
        self.names = FreshNames()
        self.facts: list[str] = []
        self.numbers: dict[Variable, int] = {}
        self.fields: list[numeric.Number] = []
        self._atoms: dict[str, dict[Hashable, str | None]] = {}
        self._literals: dict[Variable, list[int]] = {}
        self._predicates = {variable: self.names.fresh(variable.name) for variable in variables}
        constants: dict[str, str] = {}
        for variable, predicate in self._predicates.items():
            if variable in numbers and (span := variable.span):
                self.numbers[variable] = len(self.fields)
                self.fields.append(numeric.Number(f"({predicate})", span[0], span[-1]))
                continue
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
            self._atoms[variable.name] = dict(zip(variable.values, atoms, strict=True))
        self.derived = DerivedFacts(len(self.facts), len(self.facts), self.fields)
        self._known: dict[Hashable, Any] = {}  # since many actions may share a long formula

    def vocabulary(self, actions: dict[str, str]) -> Vocabulary:
        names = {each.name: self.fields[place].name for each, place in self.numbers.items()}
        spans = {each.name: each.span for each in self.numbers if each.span}
        return Vocabulary(self._atoms, actions, names, spans, [x.name for x in self._predicates])

    def for_a_goal(self, first: int) -> "Encoding":
        """A copy whose auxiliary facts are its own, from this one on."""
        own = copy(self)
        own.derived, own._known = DerivedFacts(len(self.facts), first, self.fields), {}
        return own

    def atom_for(self, condition: Condition) -> str:
        """The name of a new auxiliary fact, which holds where the condition does."""
        body, levels = self.condition(condition, {}), self.derived.levels
        level = max([levels.get(x >> 1, -1) + 1 for x in body or ()], default=0)
        fact = self.derived.new_fact(atom := f"({self.names.fresh('condition')})", level)
        self.derived.define(fact, [] if body is None else [body])
        return atom

    def are_facts(self, variables: Iterable[Variable]) -> bool:
        return self.numbers.keys().isdisjoint(variables)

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
        return self._once(self._condition, condition, given)

    def _once(self, encode: Callable[[Any, Values], T], formula: Hashable, given: Values) -> T:
        if given:
            return encode(formula, given)
        if formula not in self._known:
            self._known[formula] = encode(formula, given)
        return cast(T, self._known[formula])

    def _condition(self, condition: Condition, given: Values) -> ground.Condition | None:
        free = [variable for variable in condition.variables if variable not in given]
        if not free:
            return () if condition.holds(given) else None
        are_facts = self.are_facts(free)
        if len(free) == 1 and are_facts:
            return self._among(free[0], allowed(condition, free[0], given))
        if isinstance(condition, Junction):
            parts = [self.condition(part, given) for part in condition.parts]
            return conjunction(parts) if condition.conjunctive else self.derived.disjunction(parts)
        assert isinstance(condition, Comparison)
        listed = [each for each in free if are_facts or not each.is_number]
        is_few = _is_plain(condition) or combinations(free) <= FEW_COMBINATIONS
        if not listed or (condition.is_numeric and not (is_few and condition.is_polynomial)):
            right = condition.right  # `total > 3` is often written anew for each action
            key = (
                condition.left,
                condition.sign,
                right.number if isinstance(right, Constant) else right,
            )
            return self._once(lambda *_: self._compared(condition, given), key, given)
        variable = min(listed, key=lambda each: len(each.values))
        ways = []
        for value in variable.values:
            rest = self.condition(condition, {**given, variable: value})
            ways.append(None if rest is None else (self.literal(variable, value), *rest))
        return self.derived.disjunction(ways)

    def _among(self, variable: Variable, places: Collection[int]) -> ground.Condition | None:
        literals, count = self._literals[variable], len(variable.values)
        if len(places) > 1 and count - len(places) <= FEW_EXCLUDED:
            return tuple(sorted([literals[p] ^ 1 for p in set(range(count)).difference(places)]))
        return self.derived.disjunction([(literals[place],) for place in places])

    def _compared(self, comparison: Comparison, given: Values) -> ground.Condition | None:
        """A comparison of numbers, less what the ranges of its variables settle."""
        sign, sides = comparison.sign, (comparison.left, comparison.right)
        if any(not x.is_number and exact_number(x.value(given)) is None for x in sides):
            return None if sign == "==" else ()
        difference = self.number(comparison.difference, given)
        low, high = bounds(comparison.difference, {}) if comparison.is_numeric else (-1, 1)

        def side(sign: str) -> ground.Condition | None:
            settled = {COMPARISONS[sign](low, 0), COMPARISONS[sign](high, 0)}
            if len(settled) == 1:
                return () if True in settled else None
            return self.derived.comparison(difference, sign)

        if sign == "!=":
            return self.derived.disjunction([side("<"), side(">")])
        return conjunction([side(">="), side("<=")]) if sign == "==" else side(sign)

    def number(self, expression: Expression, given: Values) -> numeric.Expression:
        """The expression in the ground task. What is no number counts as 0, and is never read."""
        return self._once(self._number, expression, given)

    def _number(self, expression: Expression, given: Values) -> numeric.Expression:
        if isinstance(expression, Constant) or expression in given:
            return numeric.Expression(exact_number(expression.value(given)) or 0)
        if isinstance(expression, Variable):
            return self._variable(expression)
        if isinstance(expression, Sum):
            constant, terms = expression.linear
            parts = [(self.number(term, given), weight) for term, weight in terms.items()]
            return numeric.weighted_sum(parts, constant)
        if isinstance(expression, Choice):
            ways = [self.number(each, given) for each in (expression.then, expression.other)]
            return numeric.chosen(self.condition(expression.condition, given), *ways)
        assert isinstance(expression, Operation)
        return balanced(expression.sign, [self.number(part, given) for part in expression.parts])

    def _variable(self, variable: Variable) -> numeric.Expression:
        if variable in self.numbers:
            return numeric.value_of(self.numbers[variable])
        one, zero = numeric.Expression(1), numeric.Expression(0)
        values = variable.whole_values
        least = min(values, default=0)
        tests = [numeric.chosen((self.literal(variable, value),), one, zero) for value in values]
        return numeric.weighted_sum(zip(tests, [x - least for x in values], strict=True), least)


def balanced(sign: str, parts: list[numeric.Expression]) -> numeric.Expression:
    """An operation on any number of parts, as a balanced tree."""
    if not (half := len(parts) // 2):
        return parts[0]
    return numeric.combined(sign, balanced(sign, parts[:half]), balanced(sign, parts[half:]))


def allowed(condition: Condition, variable: Variable, given: Values) -> Collection[int]:
    """The places of the values at which a condition holds, that has no other variable left."""
    if isinstance(condition, Junction):
        parts = [allowed(part, variable, given) for part in condition.parts]
        return common(parts, variable) if condition.conjunctive else set().union(*parts)
    assert isinstance(condition, Comparison)
    if condition.sign == "==":  # which spares trying every value
        for one, other in (condition.left, condition.right), (condition.right, condition.left):
            if one is variable and all(map(given.__contains__, other.variables)):
                value = other.value(given)
                return [variable.places[value]] if value in variable.places else []
    pairs = enumerate(variable.values)
    return {place for place, value in pairs if condition.holds({**given, variable: value})}


def common(parts: Sequence[Collection[int]], variable: Variable) -> Collection[int]:
    """The places of the variable's values that are in all the parts."""
    if len(parts) < 2:
        return parts[0] if parts else range(len(variable.values))
    return set(parts[0]).intersection(*parts[1:])
