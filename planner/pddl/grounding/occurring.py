"""Finds which choices are ever made together, by visiting the states of a small task.

This is the last resort for an action with very many combinations, of which few may occur.
"""

from collections.abc import Mapping

from planner.factored.arithmetic import NumberTooLarge
from planner.factored.ground import Condition, GroundTask, Outcome
from planner.factored.transitions import ActionIndex, Transitions, satisfies
from planner.pddl.grounding.effects import Flattener, TooManyOutcomes
from planner.pddl.grounding.trees import Draft, EffectTree, below, evenly, literals_in
from planner.support.limits import Limits

MAX_STEPS = 300_000  # outcomes applied and choices tested, before the visit is given up


class _WideAction:
    def __init__(self, flattener: Flattener) -> None:
        self.flattener = flattener
        self.drafts: list[Draft] = []
        self._outcomes: dict[frozenset[int], tuple[Outcome, ...]] = {}  # by the choices that matter
        tree = flattener.tree
        made = set(literals_in([tree]))
        # By the identity of a choice, the conditions of which one holds if it can do anything.
        self.triggers: dict[int, set[Condition]] = {}
        for branches in [choice for node in below([tree]) for choice in node.choices]:
            triggers = self.triggers[id(branches)] = set()
            for node in below(branches):
                triggers.update([condition for condition, _ in (*node.costs, *node.assignments)])
                for condition, x in node.changes:
                    beats_delete = not x & 1 and x ^ 1 in made
                    triggers.add(condition if beats_delete else (*condition, x ^ 1))

    def outcomes_in(self, state: bytes) -> tuple[Outcome, ...]:
        triggers = self.triggers.items()
        live = frozenset([key for key, each in triggers if any(satisfies(state, c) for c in each)])
        return self.outcomes_of(live)

    def outcomes_of(self, live: frozenset[int]) -> tuple[Outcome, ...]:
        if live not in self._outcomes:
            options = self.flattener.few_options(_restricted(self.flattener.tree, live))
            self.drafts += options
            self._outcomes[live] = self.flattener.outcomes(options)
        return self._outcomes[live]


def occurring_outcomes(
    task: GroundTask, wide: Mapping[int, Flattener], limits: Limits
) -> dict[int, tuple[Outcome, ...]]:
    """Outcomes for the `wide` actions that give every successor of every reachable state.

    Nothing if the task is too large to visit.
    """
    transitions, index = Transitions(task), ActionIndex(task, limits)
    actions = {number: _WideAction(flattener) for number, flattener in wide.items()}
    todo = [transitions.pack(task.initial, task.initial_numbers)]
    seen, steps = set(todo), 0
    try:
        for state in todo:
            for action in index.applicable(state):
                limits.check()
                outcomes = action.outcomes
                if action.index in actions:
                    outcomes = actions[action.index].outcomes_in(state)
                    steps += len(actions[action.index].triggers)
                steps += len(outcomes)
                if steps > MAX_STEPS:
                    return {}
                fresh = {transitions.apply(state, outcome): None for outcome in outcomes}
                todo += [after for after in fresh if after not in seen]
                seen.update(fresh)
    except (TooManyOutcomes, NumberTooLarge):
        return {}
    return {
        number: each.flattener.outcomes(evenly(each.drafts))
        if each.drafts
        else each.outcomes_of(frozenset())
        for number, each in actions.items()
    }


def _restricted(tree: EffectTree, live: frozenset[int]) -> EffectTree:
    """The tree in which each choice that is not `live` takes its first branch."""
    copy = EffectTree(tree.chance, tree.label)
    copy.changes, copy.costs, copy.assignments = tree.changes, tree.costs, tree.assignments
    for branches in tree.choices:
        kept = [
            _restricted(branch, live) for branch in branches[: None if id(branches) in live else 1]
        ]
        if len(kept) == 1:
            kept[0].chance = 1.0
        copy.choices.append(kept)
    return copy
