"""Transformations that make a factored task smaller, and leave the values of its states alone."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from planner.dynamics import Dynamics
from planner.factored.ground import GroundAction
from planner.model.criteria import Criterion
from planner.plan import Plan
from planner.support.limits import Limits
from planner.transforms.transformation import Choices, TooManySteps, Transformation

if TYPE_CHECKING:
    from planner.factored.pruning import Pruning
    from planner.factored.task import Task

MOST_STEPS = 10_000  # a plan with more becomes rules


class WithoutUselessActions(Transformation):
    """The task with only the actions that `useful` flags, each of cost 1."""

    def __init__(self, original: Dynamics, useful: bytearray) -> None:
        super().__init__(original)
        actions, results = original.actions, original.results

        def successors(state: bytes) -> list[tuple[GroundAction, list[tuple[bytes, float]]]]:
            return [
                (action, [(successor, 1.0) for successor in results(state, action)])
                for action in actions(state)
                if useful[action.index]
            ]

        self.transformed = original.changed(successors=successors)


class WithoutSpentFacts(Transformation):
    """The task without useless actions, whose states forget the facts that no longer matter."""

    def __init__(self, original: Dynamics, task: "Task", limits: Limits) -> None:
        from planner.factored.reduction import Reduction

        super().__init__(original)
        self._task, self._reduction = task, Reduction(task.ground, limits)
        self.transformed = original.changed(
            initial=self._reduction.reduced(original.initial),
            actions=self._reduction.actions,
            outcomes=self._reduction.odds,
            image=self._reduction.reduced,
        )

    def image(self, state: bytes) -> bytes:
        return self._reduction.reduced(state)

    def lift(self, choices: Choices, criterion: Criterion, limits: Limits) -> Plan[Any, Any]:
        """A step for each state if they are few, and otherwise rules that tell the images apart."""
        from planner.plans.policies.induction import induce_rules

        if len(choices) <= MOST_STEPS:
            with suppress(TooManySteps):
                return self._step_by_step(choices, criterion, limits, MOST_STEPS)
        states, actions = list(choices), list(choices.values())
        known = list(map(self._reduction.remembered, states))
        rules = induce_rules(self._task.ground, states, actions, known, limits)
        return Plan.from_rules(
            self._task, criterion.guarantee, rules, objective=criterion.objective
        )


class Pruned(Transformation):
    """Another transformation's task with fewer actions. It keeps the greatest chance, not costs."""

    def __init__(self, inner: Transformation, pruning: "Pruning") -> None:
        super().__init__(inner.original)
        self._inner, actions, kept = inner, inner.transformed.actions, pruning.kept
        self.transformed = inner.transformed.changed(
            actions=lambda state: kept(actions(state)), image=inner.transformed.image or inner.image
        )

    def image(self, state: bytes) -> Any:
        return self._inner.image(state)

    def lift(self, choices: Choices, criterion: Criterion, limits: Limits) -> Plan[Any, Any]:
        return self._inner.lift(choices, criterion, limits)
