"""Which literals and actions can matter to the goal.

Making an irrelevant literal true never helps, so an action that achieves nothing relevant leads
only to states that are no better than the one it left. No plan needs such an action.
"""

from planner.factored.ground import Effect, GroundTask, Outcome
from planner.support.limits import Limits


def find_relevant(ground: GroundTask, limits: Limits) -> tuple[bytearray, bytearray]:
    """A flag for each literal, and a flag for each action."""
    achievers = _achievers(ground, limits)
    supports: dict[int, list[int]] = {}
    for stratum in ground.strata:
        for axiom in stratum:
            supports.setdefault(2 * axiom.head, []).extend(axiom.body)
            supports.setdefault(2 * axiom.head + 1, []).extend([part ^ 1 for part in axiom.body])

    literals, actions = bytearray(2 * len(ground.facts)), bytearray(len(ground.actions))
    todo = list(ground.goal)
    while todo:
        literal = todo.pop()
        if literals[literal]:
            continue
        literals[literal] = 1
        limits.check()
        todo.extend(supports.get(literal, ()))
        for number in achievers[literal]:
            if not actions[number]:
                actions[number] = 1
                action = ground.actions[number]
                todo.extend(action.precondition)
                for outcome in action.outcomes:
                    for effect in outcome.conditional:
                        # The effect may be wanted or feared, so both values matter.
                        todo.extend(effect.condition)
                        todo.extend([part ^ 1 for part in effect.condition])
    return literals, actions


def _achievers(ground: GroundTask, limits: Limits) -> list[list[int]]:
    achievers: list[list[int]] = [[] for _ in range(2 * len(ground.facts))]
    for action in ground.actions:
        limits.check()
        number = action.index
        for outcome in action.outcomes:
            _note(achievers, number, outcome)
            for effect in outcome.conditional:
                _note(achievers, number, effect)
    return achievers


def _note(achievers: list[list[int]], number: int, change: Outcome | Effect) -> None:
    for fact in change.adds:
        achievers[2 * fact].append(number)
    for fact in change.deletes:
        achievers[2 * fact + 1].append(number)
