"""Numbers the facts, and turns formulas into conjunctions of their literals."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from planner.factored.derived import DerivedFacts, conjunction
from planner.factored.expressions import Expression
from planner.factored.formulas import atom_text
from planner.factored.ground import Condition
from planner.pddl.grounding.arithmetic import Arithmetic, Need
from planner.pddl.grounding.joins import Join, Operand, Relation, covering, sorted_rows
from planner.pddl.grounding.reachability import MAX_JOINED
from planner.pddl.reading.syntax import (
    COMPARISONS,
    NOTHING,
    Change,
    Comparison,
    Junction,
    Literal,
    Quantified,
    Row,
    Variables,
    When,
    bound_text,
    conjuncts,
    has_value,
    literals,
    variables_in,
)
from planner.support.limits import Limits

Binding = dict[str, str]
# What stands for a literal whose value never changes. As with literals, `code ^ 1` negates.
TRUE = -2
FALSE = -1
_NEGATIONS = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
MAX_QUOTED = 100  # parts of an impossible goal
MAX_WAYS = 16  # joins for one quantifier
FEW_OBJECTS = 64  # so few are not worth several joins


class Conditions:
    """Grounds formulas, each to a conjunction, or to None if it cannot hold.

    `possible` has the facts that may hold, by predicate; those in `always` hold in every state.
    """

    def __init__(
        self,
        possible: Mapping[str, set[Row]],
        always: Mapping[str, set[Row]],
        levels: dict[str, int],
        relations: Mapping[str, Relation],
        arithmetic: Arithmetic,
        limits: Limits,
    ) -> None:
        self.arithmetic = arithmetic
        self.limits = limits
        self.atoms: list[tuple[str, Row]] = []
        self.names: list[str] = []
        self.basic_count = 0
        fact_levels = {}
        lowest = 1 if arithmetic.numbers else 0  # any axiom may negate a comparison
        self._codes: dict[str, dict[Row, int]] = {}
        for predicate in sorted(possible, key=lambda name: (name in levels, name)):
            fixed = always.get(predicate, set())
            codes = self._codes[predicate] = dict.fromkeys(fixed, TRUE)
            for row in sorted_rows(possible[predicate] - fixed, limits):
                limits.check()
                codes[row] = 2 * len(self.atoms)
                if predicate in levels:
                    fact_levels[len(self.atoms)] = lowest + levels[predicate]
                else:
                    self.basic_count += 1
                self.atoms.append((predicate, row))
                self.names.append(atom_text(predicate, row))
        self.derived = DerivedFacts(len(self.names), len(self.names), arithmetic.numbers)
        self.derived.levels |= fact_levels
        self._relations = relations
        self._derived_predicates = levels.keys()
        self._compared: dict[tuple[Expression, str], Condition | None] = {}
        self._tries: dict[str, Any] = {}
        self._joins: dict[Quantified, tuple[Row, list[Join]]] = {}
        self._memos: dict[Change, tuple[Row, dict[Row, Condition | None]]] = {}

    def code(self, literal: Literal, binding: Binding) -> int:
        """The literal's number, or TRUE or FALSE."""
        codes = self._codes.get(literal.predicate)
        terms = literal.terms
        code = codes.get(tuple([binding.get(x, x) for x in terms]), FALSE) if codes else FALSE
        return code if literal.positive else code ^ 1

    def trie(self, predicate: str) -> Any:
        """The codes of a predicate's atoms in nested dictionaries, one level an argument."""
        if predicate not in self._tries:
            root: dict[str, Any] = {}
            for row, code in self._codes.get(predicate, {}).items():
                self.limits.check()
                node = root
                for name in row[:-1]:
                    node = node.get(name) or node.setdefault(name, {})
                node[row[-1]] = code
            self._tries[predicate] = root
        return self._tries[predicate]

    def ground(self, formula: Change, binding: Binding) -> Condition | None:
        if isinstance(formula, Literal):
            code = self.code(formula, binding)
            return (code,) if code >= 0 else () if code == TRUE else None
        self.limits.check()
        if isinstance(formula, Junction) and formula.conjunctive:
            return self._conjoin(formula.parts, [binding])
        if formula not in self._memos:
            self._memos[formula] = tuple(variables_in(formula) & binding.keys()), {}
        free, memo = self._memos[formula]
        key = tuple([binding[name] for name in free])
        if key not in memo:
            if isinstance(formula, Comparison):
                memo[key] = self._comparison(formula, binding)
            elif isinstance(formula, Quantified) and formula.universal:
                memo[key] = self._conjoin(conjuncts(formula.body), self.bindings(formula, binding))
            else:
                memo[key] = self._disjoin(self.options(formula, binding))
        return memo[key]

    def _comparison(self, test: Comparison, binding: Binding) -> Condition | None:
        """Where a side has no value, neither the test nor its negation holds."""
        difference = self.arithmetic.difference(test, binding)
        sign = test.place.head if test.positive else _NEGATIONS[test.place.head]
        if isinstance(difference, Expression):
            key = difference, "==" if sign == "=" else sign
            if key not in self._compared:
                self._compared[key] = self.derived.comparison(*key)
            condition = self._compared[key]
        elif difference is not None and COMPARISONS[sign](difference, 0):
            condition = ()
        else:
            return None
        needs = self.arithmetic.needs
        return conjunction([condition, self.meeting(needs)]) if needs else condition

    def meeting(self, needs: Iterable[Need]) -> Condition | None:
        """The condition that these divisors are not 0, and that these functions have values."""
        return conjunction(
            self.derived.comparison(need, "!=")
            if isinstance(need, Expression)
            else self.ground(Literal(has_value(need[0]), need[1]), {})
            for need in needs
        )

    def options(self, formula: Change, binding: Binding) -> list[Condition]:
        """Conjunctions of which one holds exactly when the formula does."""
        self.limits.check()
        found: dict[Condition, None] = {}
        todo = [(formula, binding)]
        while todo:
            formula, binding = todo.pop()
            if isinstance(formula, Junction) and not formula.conjunctive:
                todo += [(part, binding) for part in reversed(formula.parts)]
            elif isinstance(formula, Quantified) and not formula.universal:
                todo += [(formula.body, inner) for inner in self.bindings(formula, binding)]
            elif (option := self.ground(formula, binding)) == ():
                return [()]
            elif option is not None:
                found[option] = None
        if len(found) < 2:
            return list(found)
        alone = {option[0] for option in found if len(option) == 1}
        if any(literal ^ 1 in alone for literal in alone):
            return [()]
        return sorted(option for option in found if len(option) == 1 or alone.isdisjoint(option))

    def bindings(
        self, quantifier: Quantified, binding: Binding, *, effect: bool = False
    ) -> Iterable[Binding]:
        """The bindings under which the body can matter, found by a join and not by trying all."""
        if quantifier not in self._joins:
            self._joins[quantifier] = self._plan(quantifier, binding, effect)
        given, joins = self._joins[quantifier]
        start = tuple([binding[name] for name in given])
        rows = {row for join in joins for row in join.run([start], self.limits)}
        for row in sorted_rows(rows, self.limits):
            self.limits.check()
            yield binding | dict(zip(quantifier.variables, row, strict=True))

    def _plan(
        self, quantifier: Quantified, binding: Binding, effect: bool
    ) -> tuple[Row, list[Join]]:
        """The outer variables that are used, and a join for each way that the body can matter."""
        body, sign = quantifier.body, effect or not quantifier.universal
        if effect and isinstance(body, When):
            body = body.condition
        elif effect:
            body, sign = body if isinstance(body, Literal) else NOTHING, False
        everything = self._relations["="].facts
        # A recursive predicate often holds of most objects, and is then no guard by itself.
        deep = len(everything) > FEW_OBJECTS and any(
            x.predicate in self._derived_predicates for x in literals(body)
        )
        types = dict(quantifier.variables)
        ways = [atoms[:MAX_JOINED] for atoms in _guards(body, sign, types, deep)]
        terms = {term for atoms in ways for atom in atoms for term in atom.terms}
        given = tuple([name for name in binding if name in terms])
        types |= dict.fromkeys(given, frozenset([row[0] for row in everything] if given else ()))
        joins = []
        for atoms in ways:
            operands = [
                Operand(atom, self._relations[atom.predicate], types, True)
                for atom in covering(atoms, quantifier.variables)
            ]
            joins.append(Join(given, operands, (), tuple(quantifier.variables), quantifier.place))
        return given, joins

    def unless(self, condition: Condition, exceptions: list[Condition]) -> Condition | None:
        """The condition, where none of the exceptions holds."""
        negations = (self._disjoin([(x ^ 1,) for x in exception]) for exception in exceptions)
        return conjunction(chain([condition], negations))

    def impossible(self, goal: Change) -> Condition:
        """A conjunction that never holds, for a goal that cannot.

        Each part at fault becomes a fact that has no axiom and is named after that part, so that
        an explanation can quote it.
        """
        found: set[int] = set()
        faults: dict[str, None] = {}
        todo: list[tuple[Change, Binding]] = [(goal, {})]
        while todo:
            self.limits.check()
            part, binding = todo.pop()
            if (condition := self.ground(part, binding)) is not None:
                found.update(condition)
            elif isinstance(part, Literal):
                atom = part.atom(binding)
                faults[atom if part.positive else f"(not {atom})"] = None
            elif isinstance(part, Comparison):
                test = bound_text(part.place, binding)
                faults[test if part.positive else f"(not {test})"] = None
            elif isinstance(part, Junction):
                todo += [(each, binding) for each in reversed(part.parts)]
            elif isinstance(part, Quantified) and part.universal:
                todo += [(part.body, inner) for inner in self.bindings(part, binding)][::-1]
            elif isinstance(part, Quantified):
                atoms = [each.atom({}) for each in literals(part.body)]
                faults[f"(exists ({' '.join(part.variables)}) {' '.join(atoms)})"] = None
        found = {literal for literal in found if literal ^ 1 not in found}
        for name in list(faults)[:MAX_QUOTED] or ["the goal as a whole, which contradicts itself"]:
            found.add(2 * self.derived.new_fact(name))
        return tuple(sorted(found))

    def _conjoin(self, parts: tuple[Change, ...], bindings: Iterable[Binding]) -> Condition | None:
        found: set[int] = set()
        for binding in bindings:
            for part in parts:
                if isinstance(part, Literal):
                    if (code := self.code(part, binding)) == FALSE:
                        return None
                    found.add(code)
                elif (condition := self.ground(part, binding)) is None:
                    return None
                else:
                    found.update(condition)
        found.discard(TRUE)
        return tuple(found) if len(found) < 2 else conjunction([tuple(found)])

    def _disjoin(self, options: list[Condition]) -> Condition | None:
        """The condition that one of the options holds. What they share stays in plain sight."""
        if len(options) < 2:
            return options[0] if options else None
        common = set(options[0]).intersection(*options)
        rests = [tuple([x for x in option if x not in common]) for option in options]
        return tuple(sorted(common.union(self.derived.disjunction(rests) or ())))


def _guards(formula: Change, value: bool, types: Variables, deep: bool) -> list[list[Literal]]:
    """Sets of atoms, of which one must be reachable for the formula to have this value.

    Only a `deep` search looks into disjunctions and quantifiers, whose variables join `types`.
    """
    if isinstance(formula, Literal):
        return [[formula] if formula.positive == value else []]
    if isinstance(formula, Junction) and formula.conjunctive == value:
        ways: list[list[Literal]] = [[]]
        for part in formula.parts:
            if deep or isinstance(part, Literal):
                more = _guards(part, value, types, deep)
                if len(ways) * len(more) <= MAX_WAYS:
                    ways = [way + other for way in ways for other in more]
        return ways
    if deep and isinstance(formula, Junction):
        ways = [way for part in formula.parts for way in _guards(part, value, types, deep)]
        return ways if all(ways) and len(ways) <= MAX_WAYS else [[]]
    if deep and isinstance(formula, Quantified) and formula.universal != value:
        types |= formula.variables
        return _guards(formula.body, value, types, deep)
    return [[]]
