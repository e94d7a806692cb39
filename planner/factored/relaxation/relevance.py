"""Which literals and actions can matter to the goal.

Making an irrelevant literal true never helps, so an action that achieves nothing relevant leads
only to states that are no better than the one it left. No plan needs such an action.
"""

from collections.abc import Iterable

from planner.factored.ground import Condition, Effect, GroundTask, Outcome
from planner.support.limits import Limits


class Relevance:
    def __init__(self, ground: GroundTask, limits: Limits) -> None:
        self._ground = ground
        self._achievers: list[list[int]] = [[] for _ in range(2 * len(ground.facts))]
        self._needs: list[Condition] = []  # by action
        for action in ground.actions:
            limits.check()
            number, read = action.index, []
            for outcome in action.outcomes:
                _note(self._achievers, number, outcome)
                for effect in outcome.conditional:
                    _note(self._achievers, number, effect)
                    # The effect may be wanted or feared, so both values matter.
                    read += [*effect.condition, *[part ^ 1 for part in effect.condition]]
            self._needs.append((*action.precondition, *set(read)) if read else action.precondition)
        self._supports: dict[int, list[int]] = {}
        for head, bodies in ground.bodies.items():
            self._supports[2 * head] = [x for body in bodies for x in body]
            self._supports[2 * head + 1] = [x ^ 1 for body in bodies for x in body]

    def find(
        self,
        possible: bytearray | None = None,
        settled: Iterable[int] = (),
        goal: Iterable[int] | None = None,
    ) -> tuple[bytearray, bytearray]:
        """A flag for each literal, and a flag for each action.

        Only `possible` actions count, and none is needed for a literal that holds for good.
        """
        literals, actions = bytearray(len(self._achievers)), bytearray(len(self._needs))
        for literal in settled:
            literals[literal] = 1
        todo = list(self._ground.goal if goal is None else goal)
        while todo:
            literal = todo.pop()
            if literals[literal]:
                continue
            literals[literal] = 1
            if self._supports:
                todo.extend(self._supports.get(literal, ()))
            for number in self._achievers[literal]:
                if not actions[number] and (possible is None or possible[number]):
                    actions[number] = 1
                    todo.extend(self._needs[number])
        return literals, actions


def _note(achievers: list[list[int]], number: int, change: Outcome | Effect) -> None:
    for fact in change.adds:
        achievers[2 * fact].append(number)
    for fact in change.deletes:
        achievers[2 * fact + 1].append(number)
