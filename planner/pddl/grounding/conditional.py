"""Gives their outcomes to the actions that have `when`, `forall` or many choices.

This comes last, because proving that conditions exclude each other takes every action.
"""

from collections.abc import Callable

import attrs

from planner.factored.ground import Condition, GroundAction, GroundTask, Outcome
from planner.pddl.grounding.conditions import Conditions
from planner.pddl.grounding.drafts import Options
from planner.pddl.grounding.effects import WIDE, Flattener, TooManyOutcomes, check_total
from planner.pddl.grounding.invariants import MutexInvariants
from planner.pddl.grounding.occurring import occurring_outcomes
from planner.pddl.grounding.trees import EffectGrounder, EffectTree, draw_of
from planner.pddl.reading.syntax import LiftedTask, Row, Schema


def with_outcomes(
    actions: list[GroundAction],
    conditional: list[tuple[int, Schema, Row]],
    task: LiftedTask,
    conditions: Conditions,
    assemble: Callable[[list[GroundAction], Condition], GroundTask],
) -> tuple[list[GroundAction], bool, tuple[tuple[int, ...], ...]]:
    """The actions, of which the `conditional` had no outcomes, less those whose cost has no value.

    Then whether those outcomes rest on the start, and the exclusive groups if they rest on no more.
    `assemble` makes a task of actions and a goal.
    """
    limits, trees = conditions.limits, {}
    for index, schema, row in conditional:
        limits.check()
        grounder = EffectGrounder(conditions, actions[index].precondition)
        tree = grounder.add(
            EffectTree(), schema.effect, dict(zip(schema.parameters, row, strict=True))
        )
        if grounder.unpriced:
            precondition = conditions.unless(actions[index].precondition, grounder.unpriced)
            if precondition is None:
                continue
            actions[index] = attrs.evolve(actions[index], precondition=precondition)
        trees[index] = tree
    invariants = MutexInvariants(actions, trees, conditions, task.initial)
    flatteners = {}
    for index, schema, _ in conditional:
        if index in trees:
            cost = int(not task.has_costs and schema is not task.start)
            known = actions[index].precondition
            flatteners[index] = Flattener(
                trees[index], known, cost, schema.place, invariants.partition, limits.check
            )
    visited = _flatten(actions, flatteners, conditions, assemble)
    groups = () if visited else invariants.groups()
    if len(trees) < len(conditional):
        kept = [action for action in actions if action.outcomes]
        actions = [attrs.evolve(action, index=index) for index, action in enumerate(kept)]
    return actions, visited or bool(groups), groups


def _flatten(
    actions: list[GroundAction],
    flatteners: dict[int, Flattener],
    conditions: Conditions,
    assemble: Callable[[list[GroundAction], Condition], GroundTask],
) -> bool:
    """True if it took a visit to the states."""
    factors: dict[int, list[Options]] = {}
    wide: dict[int, Flattener] = {}
    least_total = total = 0

    def finish(index: int, outcomes: tuple[Outcome, ...], exact: bool) -> None:
        nonlocal total
        flattener, action = flatteners[index], actions[index]
        total += len(outcomes)
        check_total(total, flattener.place)
        draw = None if exact else draw_of(flattener.tree, flattener.base_cost)
        actions[index] = attrs.evolve(action, outcomes=outcomes, draw=draw)

    def multiply(index: int) -> None:
        flattener = flatteners[index]
        parts = factors.pop(index, None) or flattener.factors(flattener.tree)[0]
        finish(index, flattener.outcomes(flattener.product(parts)), flattener.exact)

    # All are counted first, so that too many outcomes are refused before any is made.
    for index, flattener in flatteners.items():
        try:
            factors[index], least = flattener.factors(flattener.tree)
        except TooManyOutcomes:
            wide[index] = flattener
            continue
        least_total += least
        check_total(least_total, flattener.place)
        if least > WIDE:
            wide[index] = flattener
    for index in [index for index in factors if index not in wide]:
        try:
            multiply(index)
        except TooManyOutcomes:
            wide[index] = flatteners[index]
    found = occurring_outcomes(assemble(actions, ()), wide, conditions.limits) if wide else {}
    for index in sorted(wide, key=factors.__contains__):  # first those that will be refused
        if found:
            finish(index, found[index], False)
        else:
            multiply(index)
    return bool(found)
