"""A strong plan as numbered steps, and those as one of the library's plans."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from unified_planning.plans import (
    ActionInstance,
    ContingentPlan,
    ContingentPlanNode,
    SequentialPlan,
)

from planner.model.hidden import Seen
from planner.plan import Plan
from planner.plans.policies.steps import GOAL, unfold
from planner.support.graphs import postorder
from planner.unified.symbols import Symbols
from planner.unified.translation import Translation


class PlanStep(NamedTuple):
    """An arm is a percept and the next step's number, or `GOAL`. The first that fits is taken."""

    action: Any
    arms: list[tuple[Seen, int]]


def steps_of(plan: Plan[Any, Any], translation: Translation) -> list[PlanStep]:
    if (controller := plan.policy.controller) is None:
        return steps_along(plan, translation, lambda state: state)
    return [
        PlanStep(x.action, [(arm.seen, arm.target) for arm in x.arms]) for x in controller.nodes
    ]


def steps_along(
    plan: Plan[Any, Any], translation: Translation, inner: Callable[[Any], Any]
) -> list[PlanStep]:
    """A step for each state that the plan reaches. `inner` gives the task's state within one."""
    steps = []
    for state, action, branches in unfold(plan.problem, plan.action):
        pairs = zip(translation.percepts(inner(state), action), branches, strict=True)
        steps.append(PlanStep(action, [(seen, branch.target) for seen, branch in pairs]))
    return steps


def worst_cost(steps: list[PlanStep], cost: Callable[[Any], int]) -> int:
    """The exact cost of the plan's dearest run."""
    targets = {number: [target for _, target in x.arms] for number, x in enumerate(steps)}
    costs = {GOAL: 0}
    for number in postorder(targets, lambda number: targets.get(number, ())):
        if number != GOAL:
            costs[number] = cost(steps[number].action) + max([costs[x] for x in targets[number]])
    return costs.get(0, 0)


def sequential_plan(steps: list[PlanStep], symbols: Symbols, environment: Any) -> Any:
    return SequentialPlan([ActionInstance(*symbols.meaning(x.action)) for x in steps], environment)


def contingent_plan(
    steps: list[PlanStep], symbols: Symbols, inverted: set[str], environment: Any
) -> Any:
    expressions = environment.expression_manager
    nodes = [ContingentPlanNode(ActionInstance(*symbols.meaning(x.action))) for x in steps]
    for node, step in zip(nodes, steps, strict=True):
        for seen, target in _exclusive(step.arms):
            shown = {}
            for atom, true in seen.items():
                fluent, arguments = symbols.meaning(atom)
                value = true != (symbols.predicate(fluent) in inverted)
                shown[expressions.FluentExp(fluent, arguments)] = expressions.Bool(value)
            node.add_child(shown, nodes[target])
    return ContingentPlan(nodes[0] if nodes else None, environment)


def _exclusive(arms: list[tuple[Seen, int]]) -> Iterator[tuple[dict[str, bool], int]]:
    """The arms that go on, split so that no percept fits two, nor one and an arm that ends.

    The library's plans have no order among children, and no child for the end.
    """
    for number, (seen, target) in enumerate(arms):
        cases = [] if target == GOAL else [dict(seen)]
        for earlier, _ in arms[:number]:
            cases = [part for case in cases for part in _without(case, earlier)]
        yield from [(case, target) for case in cases]


def _without(case: dict[str, bool], other: Seen) -> Iterator[dict[str, bool]]:
    if any(case.get(atom, true) != true for atom, true in other):
        yield case
        return
    for atom, true in other:
        if atom not in case:
            yield case | {atom: not true}
            case = case | {atom: true}
