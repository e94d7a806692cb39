"""The costs of a metric: exact, and as the whole numbers that a search adds without rounding."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from math import floor, gcd, lcm
from typing import Any

from planner.factored.formulas import atom_text, words_of
from planner.pddl.reading.syntax import Increase, Literal, Number, Row, Schema
from planner.unified.formulas import Scope, value_of
from planner.unified.start import InitialValues
from planner.unified.symbols import Symbols

DEAREST = 2**40  # of a step in the search, so that floats add thousands of such steps exactly

Key = tuple[str, Row]  # an action, and the arguments on which its cost depends


class Costs(Mapping[Key, Number]):
    """The `values` of the task: each cost times `scale`, rounded down, and never below zero.

    A cost is computed when the grounder asks for it, so a table need cover only what can be done.
    `exact` has those that it asked for, and None for any that has no value.
    """

    def __init__(self, metric: Any, symbols: Symbols, start: InitialValues) -> None:
        self._metric, self._symbols, self._start = metric, symbols, start
        self.scale: Number = 1
        self.exact: dict[Key, Number | None] = {}
        self._scaled: dict[Key, Number] = {}
        self._formulas: dict[str, tuple[Any, Scope, list[int]]] = {}
        self._constants: list[tuple[Increase, Key]] = []

    def increase(self, schema: Schema, scope: Scope) -> Increase:
        """The effect by which an action pays. `scope` has its parameters."""
        node = self._metric.get_action_cost(self._symbols.actions[schema.name])
        fluents = () if node is None else node.environment.free_vars_extractor.get(node)
        used = {term for each in fluents for term in self._symbols.atom(each, scope)[1]}
        positions = [number for number, x in enumerate(schema.parameters) if x in used]
        scope = {parameter: x for parameter, x in scope.items() if x in used}
        self._formulas[schema.name] = node, scope, positions
        increase = Increase(Literal(schema.name, tuple(scope.values())), schema.place)
        if not scope and node is not None and (schema.name, ()) in self:
            self._constants.append((increase, (schema.name, ())))
        return increase

    def rescale(self) -> bool:
        """Fit the scale to the costs met so far, and say whether it changed."""
        costs, earlier = self._positive(), self.scale
        if not self.are_whole() or max(costs, default=0) * self.scale > DEAREST:
            self.scale = Fraction(DEAREST, max(costs))
            below, least = 1, min(costs)
            for cost in costs:  # the multiple of many denominators could grow very long
                if (below := lcm(below, cost.denominator)) * least > DEAREST**2:
                    break
            else:
                self.scale = min(self.scale, Fraction(below, gcd(*[x.numerator for x in costs])))
            self._scaled.clear()
        for increase, key in self._constants:
            increase.amount = self[key]
        return self.scale != earlier

    def are_whole(self) -> bool:
        """Whether the scale rounds no cost."""
        return all((cost * self.scale).denominator == 1 for cost in self._positive())

    def may_be_negative(self) -> bool:
        """Whether any cost could be, of those that the grounder never asked for too."""
        todo = [node for node, _, _ in self._formulas.values() if node is not None]
        for node in todo:
            if node.is_fluent_exp():
                word = self._symbols.predicate(node.fluent())
                values = [self._start.defaults.get(word, 0), *self._start.given[word].values()]
            else:
                values = [node.constant_value()] if node.is_constant() else []
                todo += node.args
            if node.is_minus() or min(values, default=0) < 0:
                return True
        return False

    def in_full(self) -> tuple[Callable[[object], int], int]:
        """The exact cost of a ground action as a whole number, and how many of those make 1."""
        scaled = {cost: cost * self.scale for cost in self._positive()}
        unit = lcm(*[cost.denominator for cost in scaled.values()])

        @cache
        def whole(action: object) -> int:
            name, *row = words_of(str(action))
            cost = self.exact[name, tuple([row[number] for number in self._formulas[name][2]])]
            return int(scaled[cost] * unit) if cost else 0

        return whole, unit

    def spelt(self, key: Key) -> str:
        """A cost in the user's words."""
        (node, scope, _), name = self._formulas[key[0]], self._symbols.actions[key[0]].name
        if not scope:
            return f"the cost of {name}"
        arguments = self._symbols.meaning(atom_text(*key))[1]
        where = ", ".join([f"{x} = {value}" for x, value in zip(scope, arguments, strict=True)])
        return f"the cost of {name}, {node}, for {where}"

    def _positive(self) -> set[Number]:
        return {cost for cost in set(self.exact.values()) if cost and cost > 0}

    def _computed(self, name: str, row: Row) -> "Number | None":
        node, scope, _ = self._formulas[name]
        if node is None:
            return None
        binding = dict(zip(scope, row, strict=True))
        return value_of(node, lambda x: self._start.value(*self._symbols.atom(x, binding)))

    def __getitem__(self, key: Key) -> Number:
        if key not in self._scaled:
            if key not in self.exact:
                self.exact[key] = self._computed(*key)
            if (cost := self.exact[key]) is None:
                raise KeyError(key)
            self._scaled[key] = min(max(floor(cost * self.scale), 0), DEAREST)
        return self._scaled[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._scaled)

    def __len__(self) -> int:
        return len(self._scaled)
