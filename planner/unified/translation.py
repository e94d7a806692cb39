"""From one of the library's problems to a ground task, by way of a `LiftedTask`."""

from typing import Any

from planner.factored.task import Task
from planner.model.hidden import Seen
from planner.pddl.grounding.grounder import ground
from planner.pddl.reading.syntax import NOTHING, Junction, LiftedTask, Schema
from planner.support.limits import Limits
from planner.support.process import no_collections
from planner.unified.costs import Costs
from planner.unified.formulas import FormulaTranslator, unnegated
from planner.unified.start import InitialValues
from planner.unified.symbols import Symbols, Unsupported, place

MOST_QUOTED = 12  # constraints


class Translation:
    """One of the library's problems as a `task`. `costs` is None where every step costs 1.

    The task is a `HiddenTask` if the problem hides anything, and only then `may_branch`.
    """

    def __init__(self, problem: Any, limits: Limits) -> None:
        self._problem, self._limits = problem, limits
        with no_collections():
            self.symbols = Symbols(problem)
            self.start = InitialValues(problem, self.symbols, limits)
            self._formulas = FormulaTranslator(self.symbols, self.start.inverted, limits)
            priced = [x for x in problem.quality_metrics[:1] if x.is_minimize_action_costs()]
            self.costs = Costs(priced[0], self.symbols, self.start) if priced else None
            lifted, self.may_branch = self._lifted(), bool(self.start.clauses)
            if self.costs is not None:
                self.costs.rescale()
            self.task = self._grounded(lifted)
            while self.costs is not None and self.costs.rescale():  # for the costs of tables
                self.task = self._grounded(lifted)

    def percepts(self, state: Any, action: Any) -> list[Seen]:
        """What tells each outcome of a step from the others."""
        return [seen for seen, _ in self.task.percepts(state, action)] if self.may_branch else [()]

    def _lifted(self) -> LiftedTask:
        formulas = self._formulas
        actions = [self._schema(word, action) for word, action in self.symbols.actions.items()]
        goal = formulas.all_of(self._problem.goals, {})
        return LiftedTask(
            domain_name="unified-planning",
            problem_name=str(self._problem.name),
            actions=actions,
            axioms=formulas.axioms,
            levels={axiom.name: level for level, axiom in enumerate(formulas.axioms)},
            initial=self.start.facts(),
            values={} if self.costs is None else self.costs,
            goal=goal,
            has_costs=self.costs is not None,
            timeless=[],
            clauses=self.start.clauses,
        )

    def _schema(self, word: str, action: Any) -> Schema:
        formulas = self._formulas
        parameters, scope = formulas.bound(action.parameters, {})
        condition = formulas.all_of(action.preconditions, scope)
        schema = Schema(word, parameters, condition, NOTHING, place(":action", action.name))
        changes = [x for effect in action.effects for x in formulas.changes(effect, scope)]
        if self.costs is not None:
            changes.append(self.costs.increase(schema, scope))
        schema.effect = Junction(True, tuple(changes))
        promote = action.environment.expression_manager.auto_promote
        for node, _ in map(unnegated, promote(getattr(action, "observed_fluents", []))):
            if not node.is_fluent_exp():
                raise Unsupported(f"{action.name} observes {node}, which is no fluent")
            if node.type.is_bool_type():  # a number is known already
                schema.observed.append(formulas.literal(node, scope))
        return schema

    def _grounded(self, lifted: LiftedTask) -> Any:
        """The task. The grounder's warnings are of costs with no value, which `costs` keeps."""
        limits = self._limits
        if not self.may_branch:
            return Task(ground(lifted, limits, lambda *_, **__: None))
        from planner.pddl.grounding.hidden import ground_hidden
        from planner.sensing.task import HiddenTask

        task = HiddenTask(ground_hidden(lifted, limits, lambda *_, **__: None), limits)
        if not task.initial:
            numbers = task.clashing_clauses(limits)[:MOST_QUOTED]
            named = ", ".join([lifted.clauses[number].place.text() for number in numbers])
            raise Unsupported(f"there is no initial state, as these clash: {named}")
        return task
