"""From one of the library's problems to a ground task, by way of a `LiftedTask`."""

from collections.abc import Callable, Iterator, Mapping
from math import lcm
from typing import Any

from planner.factored.task import Task
from planner.model.hidden import Seen
from planner.pddl.grounding.grounder import ground
from planner.pddl.reading.syntax import (
    NOTHING,
    Change,
    Increase,
    Junction,
    Key,
    LiftedTask,
    Literal,
    Number,
    Schema,
)
from planner.support.limits import Limits
from planner.support.process import no_collections
from planner.unified.costs import Costs
from planner.unified.effects import EffectTranslator, guarded
from planner.unified.formulas import INTEGER, FormulaTranslator, Scope, negation, unnegated
from planner.unified.metric import WEIGHT, NotAdditive, Weights
from planner.unified.start import InitialValues
from planner.unified.symbols import Symbols, Unsupported, place
from planner.unified.trajectories import Trajectories, is_temporal

MOST_QUOTED = 12  # constraints
LARGEST_SCALE = 10**6  # by which costs that are not `Costs` are multiplied, to make them whole


class Translation:
    """One of the library's problems as a `task`, whose costs are those of the `metric`.

    `costs` is set where each step's cost is fixed from the start, and `is_priced` wherever a step
    may cost other than 1. The task is a `HiddenTask` if the problem hides anything, and only then
    `may_branch`. For `margin`, see `FormulaTranslator`.
    """

    def __init__(self, problem: Any, metric: Any, limits: Limits, margin: bool = False) -> None:
        self._problem, self._metric, self._limits = problem, metric, limits
        with no_collections():
            self.symbols = symbols = Symbols(problem)
            self.start = InitialValues(problem, symbols, limits)
            self.formulas = FormulaTranslator(symbols, self.start.inverted, limits, margin)
            self.formulas.rounds = not self.start.clauses  # only a sequence is validated
            effects = [effect for action in problem.actions for effect in action.effects]
            self._changing = {symbols.predicate(effect.fluent.fluent()) for effect in effects}
            self._weights, self._scale = Weights(), 1
            self._effects = EffectTranslator(symbols, self.formulas, self._weights)
            self._reads_undefined = False
            self.is_priced = metric is not None and not metric.is_minimize_sequential_plan_length()
            self.costs = self._read_metric() if self.is_priced else None
            lifted, self.may_branch = self._lifted(), bool(self.start.clauses)
            if self.costs is not None:
                self.costs.rescale()
            self.task = self._grounded(lifted)
            while self.costs is not None and self.costs.rescale():  # for the costs of tables
                self.task = self._grounded(lifted)

    def percepts(self, state: Any, action: Any) -> list[Seen]:
        """What tells each outcome of a step from the others."""
        return [seen for seen, _ in self.task.percepts(state, action)] if self.may_branch else [()]

    def may_be_lenient(self) -> bool:
        """Whether the task may have plans that the library would not accept."""
        return self.formulas.has_rounded or self._reads_undefined or self._effects.may_clash

    def _read_metric(self) -> Costs | None:
        metric, symbols, actions = self._metric, self.symbols, self._problem.actions

        def is_fixed(node: Any) -> bool:
            if node.is_fluent_exp():
                is_plain = all(x.is_constant() or x.is_parameter_exp() for x in node.args)
                return is_plain and symbols.predicate(node.fluent()) not in self._changing
            return not node.is_parameter_exp() and all(map(is_fixed, node.args))

        if not metric.is_minimize_action_costs():
            self._weights.read(metric, self.formulas, self.start, self._changing)
        elif all(is_fixed(x) for x in map(metric.get_action_cost, actions) if x is not None):
            return Costs(metric, symbols, self.start)
        return None

    def _lifted(self) -> LiftedTask:
        formulas = self.formulas
        actions = [self._schema(word, action) for word, action in self.symbols.actions.items()]
        goal = formulas.all_of(self._problem.goals, {})
        plain = [x for x in self._problem.state_invariants if not is_temporal(x)]
        invariants = [formulas.condition(x, {}) for x in plain]
        self._trajectories = Trajectories(self._problem, formulas, self._limits)
        if faults := (*self._effects.broken(), *map(negation, invariants)):
            broken, sound = Literal("broken", ()), Literal("broken", (), False)
            formulas.axioms.append(Schema("broken", {}, Junction(False, faults), broken, place()))
            goal = Junction(True, (sound, goal))
            for action in actions:
                action.condition = Junction(True, (sound, action.condition))
        if self.is_priced and self.costs is None:
            given = [x for values in self.start.given.values() for x in values.values()]
            numbers = [*given, *self.start.defaults.values(), *self._weights.values()]
            below = {formulas.decimal(x).denominator for x in numbers if not isinstance(x, str)}
            common = lcm(*below, *formulas.denominators)
            self._scale = common**2 if common**2 <= LARGEST_SCALE else min(common, LARGEST_SCALE)
        return LiftedTask(
            domain_name="unified-planning",
            problem_name=str(self._problem.name),
            actions=actions,
            axioms=formulas.axioms,
            levels={axiom.name: level for level, axiom in enumerate(formulas.axioms)},
            initial=self.start.facts(),
            values=_Computed(self._value),
            goal=goal,
            has_costs=self.is_priced,
            timeless=[],
            clauses=self.start.clauses,
            tests=self._trajectories.tests,
        )

    def _value(self, key: Key) -> "Number | None":
        word, row = key
        if word in self.symbols.fluents:
            value = self.start.value(word, row)
            self._reads_undefined |= value is None
            return None if value is None else self.formulas.decimal(value)
        if word == INTEGER:
            return int(self.symbols.constant(row[0]))
        if word.startswith(WEIGHT):
            return self._scale * (1 if word == WEIGHT else self._weights.get(key, 0))
        return None if self.costs is None else self.costs.get(key)

    def _schema(self, word: str, action: Any) -> Schema:
        formulas = self.formulas
        parameters, scope = formulas.bound(action.parameters, {})
        condition = formulas.all_of(action.preconditions, scope)
        changes = list(self._effects.changes(action, scope))
        if self._effects.needs:
            condition = Junction(True, (condition, *self._effects.needs))
        schema = Schema(word, parameters, condition, NOTHING, place(":action", action.name))
        if self.costs is not None:
            changes.append(self.costs.increase(schema, scope))
        elif self.is_priced and self._metric.is_minimize_action_costs():
            changes.append(self._varying_cost(action, scope))
        schema.effect = Junction(True, tuple(changes))
        promote = action.environment.expression_manager.auto_promote
        for node, _ in map(unnegated, promote(getattr(action, "observed_fluents", []))):
            if not node.is_fluent_exp():
                raise Unsupported(f"{action.name} observes {node}, which is no fluent")
            if node.type.is_bool_type():
                schema.observed.append(formulas.literal(node, scope))
            elif self.symbols.predicate(node.fluent()) in self._changing:
                raise Unsupported(f"{action.name} observes {node}, which is not Boolean")
        return schema

    def _varying_cost(self, action: Any, scope: Scope) -> Change:
        if (node := self._metric.get_action_cost(action)) is None:
            raise NotAdditive(f"{action.name} has no cost")
        variables, tests, inner = self.formulas.worked_out(self.formulas.arguments(node), scope)
        amount = self.formulas.amount(node, inner)
        cost = Increase(("*", [Literal(WEIGHT, ()), amount]), place(str(node)))
        return guarded(variables, tests, cost)

    def _grounded(self, lifted: LiftedTask) -> Any:
        """The task. The grounder's warnings are of costs with no value, which `costs` keeps."""
        limits = self._limits
        if not self.may_branch:
            return Task(self._trajectories.product(ground(lifted, limits, lambda *_, **__: None)))
        if lifted.tests:
            raise Unsupported("with hidden fluents, the only trajectory constraints are invariants")
        from planner.pddl.grounding.hidden import ground_hidden
        from planner.sensing.task import HiddenTask

        task = HiddenTask(ground_hidden(lifted, limits, lambda *_, **__: None), limits)
        if not task.initial:
            numbers = task.clashing_clauses(limits)[:MOST_QUOTED]
            named = ", ".join([lifted.clauses[number].place.text() for number in numbers])
            raise Unsupported(f"there is no initial state, as these clash: {named}")
        return task


class _Computed(Mapping[Key, Number]):
    """Values that are worked out when the grounder asks, since a default may cover very many."""

    def __init__(self, value: Callable[[Key], "Number | None"]) -> None:
        self._value = value

    def __getitem__(self, key: Key) -> Number:
        if (value := self._value(key)) is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[Key]:
        raise TypeError("these values cannot be listed")

    def __len__(self) -> int:
        raise TypeError("these values cannot be listed")
