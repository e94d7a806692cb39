"""The library's effects, as those of a `LiftedTask`, with what its simulator forbids them to do.

A step is not allowed if it takes a number out of its type, or gives a fluent two objects. Where one
effect alone decides that, it is a precondition. Otherwise the state after the step is `broken`.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from planner.pddl.reading.syntax import (
    NOTHING,
    Amount,
    Change,
    Formula,
    Junction,
    Literal,
    Quantified,
    Update,
    Variables,
    When,
)
from planner.unified.formulas import FormulaTranslator, Scope, negation, somewhere, values_given
from planner.unified.metric import Weights
from planner.unified.symbols import Symbols, place


class EffectTranslator:
    """Translates the effects of one action after another. `needs` gathers their preconditions."""

    def __init__(self, symbols: Symbols, formulas: FormulaTranslator, weights: Weights) -> None:
        self._symbols, self._formulas, self._weights = symbols, formulas, weights
        self._watched: dict[Any, None] = {}
        self.may_clash = False  # the library refuses some assignments that agree, and this does not
        self.needs: list[Formula] = []

    def changes(self, action: Any, scope: Scope) -> Iterator[Change]:
        formulas, self.needs = self._formulas, []
        counts = Counter([effect.fluent.fluent() for effect in action.effects])
        for effect in action.effects:
            target, value = effect.fluent, effect.value
            variables, inner = formulas.bound(effect.forall, scope)
            is_alone = counts[target.fluent()] == 1 and all(
                x in [inner.get(each) for each in target.args] for x in variables
            )
            arguments = formulas.arguments(target)
            if not target.type.is_bool_type():
                is_object = target.type.is_user_type()
                arguments += [(value, target.type)] if is_object else formulas.arguments(value)
            more, tests, inner = formulas.worked_out(arguments, inner)
            variables |= more
            if target.type.is_bool_type():  # as in the library, one both set and cleared ends true
                for true in values_given(effect):
                    when = formulas.junction(True, [(effect.condition, True), (value, true)], inner)
                    yield guarded(variables, [*tests, when], formulas.literal(target, inner, true))
                continue
            tests.append(formulas.condition(effect.condition, inner))
            self.may_clash |= effect.is_assignment() and not is_alone
            if target.type.is_user_type():
                change = self._object(action, effect, inner, is_alone)
            else:
                change = self._number(effect, inner, is_alone, variables, tests)
            yield guarded(variables, tests, change)

    def _object(self, action: Any, effect: Any, scope: Scope, is_alone: bool) -> Change:
        formulas, target = self._formulas, effect.fluent
        if not is_alone:
            self._watched[target.fluent()] = None
        new = formulas.has_value(target, scope, self._symbols.term(effect.value, scope))
        for need in action.preconditions:
            if need.is_equals() and target in need.args and not effect.forall:
                other = need.arg(need.arg(0) == target)
                if other.is_object_exp() or other.is_parameter_exp():
                    old = formulas.has_value(target, scope, self._symbols.term(other, scope), False)
                    return Junction(True, (old, new))
        each = self._symbols.fresh()
        cleared = formulas.has_value(target, scope, each, False)
        values = {each: self._symbols.members(target.type)}
        return Junction(True, (guarded(values, [], cleared), new))

    def _number(
        self, effect: Any, scope: Scope, is_alone: bool, variables: Variables, tests: list[Formula]
    ) -> Change:
        formulas, fluent = self._formulas, effect.fluent.fluent()
        target, amount = (
            formulas.literal(effect.fluent, scope),
            formulas.amount(effect.value, scope),
        )
        word = (
            "increase" if effect.is_increase() else "decrease" if effect.is_decrease() else "assign"
        )
        if word == "assign" or is_alone:
            sign = "+" if word == "increase" else "-"
            new: Amount = amount if word == "assign" else (sign, [target, amount])
            if (outside := self._outside(new, fluent.type)).parts:
                self.needs.append(negation(somewhere(variables, *tests, outside)))
        elif (fluent.type.lower_bound, fluent.type.upper_bound) != (None, None):
            self._watched[fluent] = None
        update = Update(word, target, amount, place(word, str(effect.fluent)))
        return Junction(True, (update, *self._weights.costs_of(update)))

    def _outside(self, amount: Amount, kind: Any) -> Junction:
        formulas, low, high = self._formulas, kind.lower_bound, kind.upper_bound
        pairs: list[tuple[Amount, Amount]] = []
        pairs += [] if low is None else [(formulas.decimal(low), amount)]
        pairs += [] if high is None else [(amount, formulas.decimal(high))]
        within = [formulas.comparison(pair, "<=", True, kind.is_real_type()) for pair in pairs]
        return Junction(False, tuple(map(negation, within)))

    def broken(self) -> Iterator[Formula]:
        """Conditions that hold in a state to which no step that is allowed could have led."""
        symbols = self._symbols
        for fluent in self._watched:
            variables = {symbols.fresh(): symbols.members(x.type) for x in fluent.signature}
            word, terms = symbols.predicate(fluent), tuple(variables)
            if fluent.type.is_user_type():
                values = {symbols.fresh(): symbols.members(fluent.type) for _ in range(2)}
                both = [Literal(word, (*terms, value)) for value in values]
                yield somewhere(variables | values, *both, Literal("=", tuple(values), False))
            else:
                yield somewhere(variables, self._outside(Literal(word, terms), fluent.type))


def guarded(variables: Variables, tests: list[Formula], change: Change) -> Change:
    """The change, for all values of the variables that pass the tests."""
    if any(test is not NOTHING for test in tests):
        change = When(somewhere({}, *tests), change)
    return Quantified(True, variables, change, place("forall")) if variables else change
