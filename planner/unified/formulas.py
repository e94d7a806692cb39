"""The library's conditions and numbers, as those of a `LiftedTask`.

An object fluent is a predicate with one more argument, its value. An argument that must first be
worked out, such as another fluent, becomes a variable that is tested to be equal to it.
"""

from collections.abc import Callable, Container
from fractions import Fraction
from math import prod
from typing import Any

from unified_planning.model import OperatorKind as Kind

from planner.pddl.reading.syntax import (
    COMPARISONS,
    NOTHING,
    Amount,
    Comparison,
    Formula,
    Junction,
    Literal,
    Number,
    Quantified,
    Schema,
    Variables,
    variables_in,
)
from planner.support.limits import Limits
from planner.unified.symbols import Symbols, Unsupported, place

Scope = dict[Any, str]  # from the expression of a parameter or a variable to its word

INTEGER = "integer"  # the function that gives the value of an integer that is an object
BINARY = 2**24  # a larger power of 2 in a denominator comes from a float

_NEVER = Junction(False, ())
_RELATIONS = {Kind.LT: "<", Kind.LE: "<=", Kind.EQUALS: "="}
_SIGNS = {Kind.PLUS: "+", Kind.TIMES: "*", Kind.MINUS: "-", Kind.DIV: "/"}
_OPERATIONS: dict[Any, Callable[[list[Any]], "Number | None"]] = {
    Kind.PLUS: sum,
    Kind.TIMES: prod,
    Kind.MINUS: lambda pair: pair[0] - pair[1],
    Kind.DIV: lambda pair: Fraction(*pair) if pair[1] else None,
}


class FormulaTranslator:
    """Translates expressions. An `inverted` predicate holds where its fluent is false.

    With a `margin`, a real number must pass a bound, and not merely meet it.
    """

    def __init__(
        self, symbols: Symbols, inverted: Container[str], limits: Limits, margin: bool = False
    ) -> None:
        self.rounds = self.has_rounded = False
        self.denominators: set[int] = set()
        self._margin = margin
        self._symbols, self._inverted, self._limits = symbols, inverted, limits
        self.axioms: list[Schema] = []  # the definitions that `_both_ways` has made
        self.ranges: Variables = {}
        self._defined: dict[object, Literal] = {}

    def bound(self, declared: Any, scope: Scope) -> tuple[Variables, Scope]:
        variables, inner = self._symbols.bound(declared, scope)
        self.ranges |= variables
        return variables, inner

    def all_of(self, nodes: list[Any], scope: Scope) -> Formula:
        return self.junction(True, [(node, True) for node in nodes], scope)

    def condition(self, node: Any, scope: Scope, positive: bool = True) -> Formula:
        """The expression or its negation, with `not` pushed down to the atoms."""
        self._limits.check()
        node, positive = unnegated(node, positive)
        kind = node.node_type
        if kind is Kind.BOOL_CONSTANT:
            return _constant(node.is_true() == positive)
        if kind in (Kind.AND, Kind.OR, Kind.IMPLIES):
            return self.junction((kind is Kind.AND) == positive, [(node, positive)], scope)
        if kind is Kind.IFF:
            (left, not_left), (right, not_right) = [self._both_ways(x, scope) for x in node.args]
            ways = (
                ((left, right), (not_left, not_right))
                if positive
                else ((left, not_right), (not_left, right))
            )
            return Junction(False, tuple([Junction(True, way) for way in ways]))
        if kind in (Kind.FORALL, Kind.EXISTS):
            variables, inner = self.bound(node.variables(), scope)
            body = self.condition(node.arg(0), inner, positive)
            universal = (kind is Kind.FORALL) == positive
            return Quantified(universal, variables, body, place(kind.name.lower()))
        variables, tests, inner = self.worked_out(self._open_in(node, scope), scope)
        test = self._plain_test(node, inner, positive)
        return somewhere(variables, *tests, test) if variables else test

    def _open_in(self, node: Any, scope: Scope) -> list[tuple[Any, Any]]:
        """The arguments in an atom or a comparison that must be worked out, with their types."""
        if node.is_equals() and node.arg(0).type.is_user_type():
            left, right = sorted(node.args, key=lambda side: not side.is_fluent_exp())
            return self.arguments(left) + ([(right, right.type)] if right.is_fluent_exp() else [])
        return self.arguments(node)

    def arguments(self, node: Any) -> list[tuple[Any, Any]]:
        """The arguments of the outermost fluents in the expression, each with its declared type."""
        if node.is_fluent_exp():
            return list(zip(node.args, [x.type for x in node.fluent().signature], strict=True))
        return [pair for each in node.args for pair in self.arguments(each)]

    def worked_out(
        self, arguments: list[tuple[Any, Any]], scope: Scope
    ) -> tuple[Variables, list[Formula], Scope]:
        """A variable for each argument that is no plain term, its test, and the scope with it."""
        variables: Variables = {}
        tests: list[Formula] = []
        for node, kind in arguments:
            if (
                node in scope
                or node in self._symbols.objects
                or not (node.args or node.is_fluent_exp())
            ):
                continue
            word = self._symbols.fresh()
            variables[word] = self.ranges[word] = self._symbols.members(kind)
            if kind.is_bool_type():
                ways = [(self.condition(node, scope, x), _is(word, x)) for x in (False, True)]
                tests.append(Junction(False, tuple([Junction(True, way) for way in ways])))
            else:
                more, earlier, scope = self.worked_out(self.arguments(node), scope)
                variables, tests = more | variables, tests + earlier
                if kind.is_user_type():
                    tests.append(self.has_value(node, scope, word))
                else:
                    sides = self.amount(node, scope), Literal(INTEGER, (word,))
                    tests.append(Comparison(sides, True, place("=")))
            scope = {**scope, node: word}
        return variables, tests, scope

    def _plain_test(self, node: Any, scope: Scope, positive: bool) -> Formula:
        kind = node.node_type
        if kind is Kind.FLUENT_EXP:
            return self.literal(node, scope, positive)
        if kind in (Kind.PARAM_EXP, Kind.VARIABLE_EXP):
            return _is(self._symbols.term(node, scope), positive)
        if kind is Kind.EQUALS and node.arg(0).type.is_user_type():
            left, right = sorted(node.args, key=lambda side: not side.is_fluent_exp())
            value = self._symbols.term(right, scope)
            if left.is_fluent_exp():
                return self.has_value(left, scope, value, positive)
            return Literal("=", (self._symbols.term(left, scope), value), positive)
        if kind not in _RELATIONS:
            raise Unsupported(f"the condition {node} is not supported")
        if all(side.is_constant() for side in node.args):
            values = [side.constant_value() for side in node.args]
            return _constant(COMPARISONS[_RELATIONS[kind]](*values) == positive)
        sides = tuple([self.amount(side, scope) for side in node.args])
        is_real = any(side.type.is_real_type() for side in node.args)
        return self.comparison(sides, _RELATIONS[kind], positive, is_real)

    def comparison(
        self, sides: tuple[Amount, ...], sign: str, positive: bool, is_real: bool
    ) -> Comparison:
        if self._margin and is_real and sign != "=":
            sign = "<" if positive else "<="
        return Comparison(sides, positive, place(sign))

    def literal(self, node: Any, scope: Scope, positive: bool = True) -> Literal:
        predicate, terms = self._symbols.atom(node, scope)
        return Literal(predicate, terms, positive != (predicate in self._inverted))

    def has_value(self, node: Any, scope: Scope, value: str, positive: bool = True) -> Literal:
        predicate, terms = self._symbols.atom(node, scope)
        return Literal(predicate, (*terms, value), positive)

    def amount(self, node: Any, scope: Scope) -> Amount:
        """A number, whose fluents' arguments have been `worked_out`."""
        kind = node.node_type
        if kind is Kind.FLUENT_EXP:
            return Literal(*self._symbols.atom(node, scope))
        if kind in (Kind.INT_CONSTANT, Kind.REAL_CONSTANT):
            return self.decimal(node.constant_value())
        if kind in (Kind.PARAM_EXP, Kind.VARIABLE_EXP):
            return Literal(INTEGER, (self._symbols.term(node, scope),))
        if kind not in _SIGNS:
            raise Unsupported(f"the number {node} is not supported")
        return _SIGNS[kind], [self.amount(each, scope) for each in node.args]

    def decimal(self, value: Number) -> Number:
        """The decimal that was written, if the value came from a float and this `rounds`.

        The library takes 0.1 as a fraction of 55 bits, whose sums would soon outgrow a state.
        """
        if self.rounds and value.denominator % BINARY == 0 and value == float(value):
            written = Fraction(repr(float(value)))
            value, self.has_rounded = written, self.has_rounded or written != value
        self.denominators.add(value.denominator)
        return value

    def junction(
        self, conjunctive: bool, operands: list[tuple[Any, bool]], scope: Scope
    ) -> Formula:
        """One junction of the operands, with any chain such as `a & b & c` flattened into it."""
        parts: list[Formula] = []
        todo, seen = operands[::-1], set()
        while todo:
            node, positive = operand = unnegated(*todo.pop())
            if operand in seen:
                continue
            seen.add(operand)
            kind = node.node_type
            if kind is (Kind.AND if conjunctive == positive else Kind.OR):
                todo += [(each, positive) for each in reversed(node.args)]
            elif kind is Kind.IMPLIES and conjunctive != positive:
                todo += [(node.arg(1), positive), (node.arg(0), not positive)]
            elif (part := self.condition(node, scope, positive)) is _constant(not conjunctive):
                return part
            elif part is not _constant(conjunctive):
                parts.append(part)
        if len(parts) < 2:
            return parts[0] if parts else _constant(conjunctive)
        parts.sort(key=lambda part: not isinstance(part, Literal))  # these often settle it
        return Junction(conjunctive, tuple(parts))

    def _both_ways(self, node: Any, scope: Scope) -> tuple[Formula, Formula]:
        """A side of an `Iff`, and its negation. Written out twice, each level would double it."""
        if not _has_iff(node):
            return self.condition(node, scope), self.condition(node, scope, False)
        key = (node, *scope.values())
        if key not in self._defined:
            body = self.condition(node, scope)
            free = {x: self.ranges[x] for x in sorted(variables_in(body) & {*scope.values()})}
            head = self._defined[key] = Literal(f"d{len(self.axioms)}", tuple(free))
            self.axioms.append(Schema(head.predicate, free, body, head, place("iff")))
        head = self._defined[key]
        return head, Literal(head.predicate, head.terms, False)


def value_of(node: Any, look_up: Callable[[Any], "Number | None"]) -> "Number | None":
    """The exact value of a number: None if it divides by zero, or `look_up` gives None."""
    kind = node.node_type
    if kind is Kind.FLUENT_EXP:
        return look_up(node)
    if kind in (Kind.INT_CONSTANT, Kind.REAL_CONSTANT):
        return node.constant_value()
    if kind not in _OPERATIONS:
        raise Unsupported(f"the number {node} is not supported")
    operands = [value_of(each, look_up) for each in node.args]
    return None if None in operands else _OPERATIONS[kind](operands)


def values_given(effect: Any) -> tuple[bool, ...]:
    """The values that a Boolean assignment may give."""
    return (effect.value.is_true(),) if effect.value.is_bool_constant() else (True, False)


def unnegated(node: Any, positive: bool = True) -> tuple[Any, bool]:
    while node.node_type is Kind.NOT:
        node, positive = node.arg(0), not positive
    return node, positive


def negation(formula: Any) -> Formula:
    if isinstance(formula, Literal):
        return Literal(formula.predicate, formula.terms, not formula.positive)
    if isinstance(formula, Comparison):
        return Comparison(formula.sides, not formula.positive, formula.place)
    if isinstance(formula, Junction):
        return Junction(not formula.conjunctive, tuple(map(negation, formula.parts)))
    body = negation(formula.body)
    return Quantified(not formula.universal, formula.variables, body, formula.place)


def somewhere(variables: Variables, *tests: Formula) -> Formula:
    """The condition that all the tests hold for some values of the variables."""
    parts = tuple([test for test in tests if test is not NOTHING])
    body = parts[0] if len(parts) == 1 else Junction(True, parts)
    return Quantified(False, variables, body, place("exists")) if variables else body


def _is(term: str, value: bool) -> Literal:
    return Literal("=", (term, "ctrue"), value)


def _constant(value: bool) -> Formula:
    return NOTHING if value else _NEVER


def _has_iff(node: Any) -> bool:
    todo, seen = [node], {node}
    while todo:
        if (node := todo.pop()).node_type is Kind.IFF:
            return True
        todo += (fresh := set(node.args) - seen)
        seen |= fresh
    return False
