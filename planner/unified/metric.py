"""A metric on the final state, as what each step adds to it."""

from collections.abc import Container
from typing import Any

from planner.factored.expressions import Expression, combined, value_of
from planner.pddl.reading.syntax import Amount, Increase, Key, Literal, Number, Update
from planner.support.errors import PlannerError
from planner.unified.formulas import FormulaTranslator
from planner.unified.start import InitialValues

WEIGHT = "weight "  # before a fluent's word: the function that gives each instance's weight


class NotAdditive(PlannerError):
    """The metric is no sum of costs that the search can use."""


class Weights(dict[Key, Number]):
    """What one unit of each fluent adds to the metric. It is empty for any other kind of metric."""

    def read(
        self,
        metric: Any,
        formulas: FormulaTranslator,
        start: InitialValues,
        changing: Container[str],
    ) -> None:
        keys: dict[Key, int] = {}

        def linear(amount: Amount) -> Expression:
            if isinstance(amount, Literal) and amount.predicate in changing:
                return value_of(keys.setdefault(amount.key({}), len(keys)))
            if isinstance(amount, Literal):
                if (value := start.value(*amount.key({}))) is None:
                    raise NotAdditive("a fluent in it has no value")
                return Expression(value)
            if not isinstance(amount, tuple):
                return Expression(amount)
            total, *others = map(linear, amount[1])
            for other in others:
                total = combined(amount[0], total, other)
            return total

        if formulas.worked_out(formulas.arguments(metric.expression), {})[0]:
            raise NotAdditive("a fluent in it is an argument of another")
        whole = linear(formulas.amount(metric.expression, {}))
        if not whole.is_linear:
            raise NotAdditive("it is not a weighted sum")
        sign = 1 if metric.is_minimize_expression_on_final_state() else -1
        weights = dict(whole.terms)
        self.update({(WEIGHT + w, row): sign * weights.get(n, 0) for (w, row), n in keys.items()})

    def costs_of(self, update: Update) -> list[Increase]:
        weight = Literal(WEIGHT + update.target.predicate, update.target.terms)
        if all(word != weight.predicate for word, _ in self):
            return []
        if update.operator == "assign":
            raise NotAdditive("an action assigns to a fluent in it")
        sign = 1 if update.operator == "increase" else -1
        return [Increase(("*", [sign, weight, update.amount]), update.place)]
