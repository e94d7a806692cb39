"""Gives their outcomes to the actions that have `when`, `forall` or many choices.

This comes last, because proving that conditions exclude each other takes every action.
"""

import attrs

from planner.factored.ground import Condition, GroundAction, GroundTask, Outcome
from planner.pddl.grounding.conditions import Conditions
from planner.pddl.grounding.effects import WIDE, Flattener, TooManyOutcomes, check_total
from planner.pddl.grounding.invariants import MutexInvariants
from planner.pddl.grounding.occurring import occurring_outcomes
from planner.pddl.grounding.trees import EffectGrounder, EffectTree, Options, draw_of, least_cost
from planner.pddl.reading.syntax import LiftedTask, Row, Schema
from planner.support.limits import Limits


def with_outcomes(
    ground: GroundTask,
    pending: list[tuple[int, Schema, Row]],
    lifted: LiftedTask,
    conditions: Conditions,
) -> GroundTask:
    """The task with outcomes for the `pending` actions, less those whose effect has no meaning."""
    actions, limits = list(ground.actions), conditions.limits
    trees: dict[int, EffectTree] = {}

    def bar(index: int, exceptions: list[Condition]) -> None:
        if exceptions:
            precondition = conditions.unless(actions[index].precondition, exceptions)
            if precondition is None:
                del trees[index]
            else:
                actions[index] = attrs.evolve(actions[index], precondition=precondition)

    for index, schema, row in pending:
        limits.check()
        grounder = EffectGrounder(conditions, actions[index].precondition)
        binding = dict(zip(schema.parameters, row, strict=True))
        trees[index] = grounder.add(EffectTree(), schema.effect, binding)
        if any(least_cost(trees[index], condition) < 0 for condition in grounder.gains):
            conditions.arithmetic.note_gain()
        bar(index, grounder.undefined)
    invariants = MutexInvariants(actions, trees, conditions, ground.initial)
    if conditions.arithmetic.changing:
        from planner.pddl.grounding.clashes import settle_updates

        for index, tree in list(trees.items()):
            bar(index, settle_updates(tree, conditions, invariants.partition))
    flatteners = {}
    for index, schema, _ in pending:
        if index in trees:
            cost = int(not lifted.has_costs and schema is not lifted.start)
            known = actions[index].precondition
            flatteners[index] = Flattener(
                trees[index], known, cost, schema.place, invariants.partition, limits.check
            )
    visited = _flatten(conditions.derived.added_to(ground), actions, flatteners, limits)
    groups = () if visited else invariants.groups()
    if len(trees) < len(pending):
        kept = [action for action in actions if action.outcomes]
        actions = [attrs.evolve(action, index=index) for index, action in enumerate(kept)]
    bound = visited or bool(groups)
    return attrs.evolve(ground, actions=tuple(actions), bound_to_start=bound, exclusive=groups)


def _flatten(
    ground: GroundTask,
    actions: list[GroundAction],
    flatteners: dict[int, Flattener],
    limits: Limits,
) -> bool:
    """Put the outcomes into `actions`, and say whether that took a visit to the task's states."""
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
    so_far = attrs.evolve(ground, actions=tuple(actions))
    found = occurring_outcomes(so_far, wide, limits) if wide else {}
    for index in sorted(wide, key=factors.__contains__):  # first those that will be refused
        if found:
            finish(index, found[index], False)
        else:
            multiply(index)
    return bool(found)
