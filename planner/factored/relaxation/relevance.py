"""Which literals and actions can matter to the goal.

Making an irrelevant literal true never helps, so an action that achieves nothing relevant leads
only to states that are no better than the one it left. No plan needs such an action.

A *move* is the rise or the fall of a number, and counts as a literal here. Moves are negative, so
that their flags come last: -1 is the rise of number 0, -2 its fall, -3 the rise of number 1.
"""

from collections.abc import Iterable

from planner.factored.expressions import Expression
from planner.factored.ground import Condition, Effect, GroundTask, Outcome, literals_of
from planner.support.limits import Limits


class Relevance:
    def __init__(self, ground: GroundTask, limits: Limits) -> None:
        self._ground = ground
        count = 2 * (len(ground.facts) + len(ground.numbers))
        self._achievers: list[list[int]] = [[] for _ in range(count)]
        self._needs: list[Condition] = []  # by action
        for action in ground.actions:
            limits.check()
            number = action.index
            read: list[int] = []
            for outcome in action.outcomes:
                _note(self._achievers, number, outcome, read)
                if outcome.varying_chance is not None:
                    read += _either_way(outcome.varying_chance)
                for effect in outcome.conditional:
                    _note(self._achievers, number, effect, read)
                    # The effect may be wanted or feared, so both values matter.
                    read += [*effect.condition, *[part ^ 1 for part in effect.condition]]
            self._needs.append((*action.precondition, *set(read)) if read else action.precondition)
        self._supports = supports_of(ground)

    def find(
        self,
        possible: bytearray | None = None,
        settled: Iterable[int] = (),
        goal: Iterable[int] | None = None,
    ) -> tuple[bytearray, bytearray]:
        """A flag for each literal and move, and a flag for each action.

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


def supports_of(ground: GroundTask) -> dict[int, list[int]]:
    """For each derived literal, the literals and moves that may make it true."""
    supports = {}
    for head, bodies in ground.bodies.items():
        supports[2 * head] = [x for body in bodies for x in body]
    for head, comparison in ground.comparisons.items():
        supports[2 * head] = leanings(comparison.expression)
    return supports | {literal ^ 1: [x ^ 1 for x in parts] for literal, parts in supports.items()}


def behind(literals: Iterable[int], supports: dict[int, list[int]]) -> set[int]:
    """The literals, with all the literals and moves that support them at any remove."""
    found, todo = set(), list(literals)
    while todo:
        literal = todo.pop()
        if literal not in found:
            found.add(literal)
            todo += supports.get(literal, ())
    return found


def leanings(expression: Expression) -> list[int]:
    """The literals and moves that may raise the expression. Their opposites may lower it."""
    found = []
    for term, weight in expression.terms:
        if isinstance(term, int):
            rising = [~(2 * term)]
        elif term.operator in ("where", "min", "max"):
            one, other = term.operands
            rising = leanings(one) + leanings(other)
            if one.terms or other.terms or one.constant > other.constant:
                rising += term.condition
            if one.terms or other.terms or one.constant < other.constant:
                rising += [x ^ 1 for x in term.condition]
        else:
            rising = _either_way(term.operands[0]) + _either_way(term.operands[1])
        found += rising if weight > 0 else [x ^ 1 for x in rising]
    return found


def results_of(change: Outcome | Effect) -> list[int]:
    """The literals that the change makes true, and the moves that it may make."""
    return literals_of(change) + _moves(change) if change.assignments else literals_of(change)


def _moves(change: Outcome | Effect) -> list[int]:
    moves = []
    for number, amount, relative in change.assignments:
        if amount.terms or not relative or amount.constant > 0:
            moves.append(~(2 * number))
        if amount.terms or not relative or amount.constant < 0:
            moves.append(~(2 * number + 1))
    return moves


def _either_way(expression: Expression) -> list[int]:
    rising = leanings(expression)
    return rising + [x ^ 1 for x in rising]


def _note(
    achievers: list[list[int]], number: int, change: Outcome | Effect, read: list[int]
) -> None:
    """Note what the change achieves, and add to `read` what its amounts and its cost depend on."""
    for fact in change.adds:
        achievers[2 * fact].append(number)
    for fact in change.deletes:
        achievers[2 * fact + 1].append(number)
    if change.extra_cost is not None:
        read.extend(_either_way(change.extra_cost))
    if change.assignments:
        for move in _moves(change):
            achievers[move].append(number)
        for assignment in change.assignments:
            read.extend(_either_way(assignment.expression))
