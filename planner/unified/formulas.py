"""The library's conditions, effects and numbers, as those of a `LiftedTask`."""

from collections.abc import Callable, Container, Iterator
from fractions import Fraction
from math import prod
from typing import Any

from unified_planning.model import OperatorKind as Kind

from planner.pddl.reading.syntax import (
    COMPARISONS,
    NOTHING,
    Change,
    Formula,
    Junction,
    Literal,
    Number,
    Quantified,
    Schema,
    Variables,
    When,
    variables_in,
)
from planner.support.limits import Limits
from planner.unified.symbols import Symbols, Unsupported, place

Scope = dict[Any, str]  # from the expression of a parameter or a variable to its word

_NEVER = Junction(False, ())
_RELATIONS = {Kind.LT: "<", Kind.LE: "<=", Kind.EQUALS: "="}
_OPERATIONS: dict[Any, Callable[[list[Any]], "Number | None"]] = {
    Kind.PLUS: sum,
    Kind.TIMES: prod,
    Kind.MINUS: lambda pair: pair[0] - pair[1],
    Kind.DIV: lambda pair: Fraction(*pair) if pair[1] else None,
}


class FormulaTranslator:
    """Translates expressions. An `inverted` predicate holds where its fluent is false."""

    def __init__(self, symbols: Symbols, inverted: Container[str], limits: Limits) -> None:
        self._symbols, self._inverted, self._limits = symbols, inverted, limits
        self.axioms: list[Schema] = []  # the definitions that `_both_ways` has made
        self._ranges: Variables = {}
        self._defined: dict[object, Literal] = {}

    def bound(self, declared: Any, scope: Scope) -> tuple[Variables, Scope]:
        variables, inner = self._symbols.bound(declared, scope)
        self._ranges |= variables
        return variables, inner

    def all_of(self, nodes: list[Any], scope: Scope) -> Formula:
        return self._junction(True, [(node, True) for node in nodes], scope)

    def condition(self, node: Any, scope: Scope, positive: bool = True) -> Formula:
        """The expression or its negation, with `not` pushed down to the atoms."""
        self._limits.check()
        node, positive = unnegated(node, positive)
        kind = node.node_type
        if kind is Kind.FLUENT_EXP and node.fluent().type.is_bool_type():
            return self.literal(node, scope, positive)
        if kind is Kind.BOOL_CONSTANT:
            return _constant(node.is_true() == positive)
        if kind in (Kind.AND, Kind.OR, Kind.IMPLIES):
            return self._junction((kind is Kind.AND) == positive, [(node, positive)], scope)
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
        if kind is Kind.EQUALS and node.arg(0).type.is_user_type():
            return Literal("=", tuple([self._symbols.term(x, scope) for x in node.args]), positive)
        if kind in _RELATIONS:
            left_value, right_value = [value_of(side, lambda _: None) for side in node.args]
            if left_value is not None and right_value is not None:
                return _constant(COMPARISONS[_RELATIONS[kind]](left_value, right_value) == positive)
        raise Unsupported(f"the condition {node} is not supported")

    def literal(self, node: Any, scope: Scope, positive: bool = True) -> Literal:
        predicate, terms = self._symbols.atom(node, scope)
        return Literal(predicate, terms, positive != (predicate in self._inverted))

    def changes(self, effect: Any, scope: Scope) -> Iterator[Change]:
        """What an assignment does. As in the library, a fact both set and cleared ends true."""
        for value in values_given(effect):
            variables, inner = self.bound(effect.forall, scope)
            tests = [(effect.condition, True), (effect.value, value)]
            condition = self._junction(True, tests, inner)
            change: Change = self.literal(effect.fluent, inner, value)
            if condition is not NOTHING:
                change = When(condition, change)
            yield Quantified(True, variables, change, place("forall")) if variables else change

    def _junction(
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
            free = {x: self._ranges[x] for x in sorted(variables_in(body) & {*scope.values()})}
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
