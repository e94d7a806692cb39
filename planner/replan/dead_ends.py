"""What is known of states without a plan, and of the actions that risk them.

A dead end is generalised to a partial state. Regressed through an outcome, that gives the
condition under which the whole action is forbidden. The action then gets the negation as one more
precondition, a clause, so the heuristic plans for it: it fetches the key before the door can shut.
"""

import math
from functools import cached_property

from planner.model.factored import GroundAction
from planner.replan.matching import ConditionIndex, any_holds
from planner.replan.mutexes import Mutexes
from planner.replan.regression import literals_of
from planner.replan.relaxed_dead_ends import Rescues
from planner.replan.space import Move, Space

SPREAD_BUDGET = 2_000_000  # literals handled in carrying one dead end over to other actions


class DeadEnds:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.states: set[bytes] = set()  # those too costly to generalise
        self.index = ConditionIndex()  # those that the relaxation does not see
        self.conditions: list[frozenset[int]] = []
        self.lessons = 0
        self._banned: set[int] = set()
        self._rescues = Rescues(space.exploration)

    def explain(self, state: bytes, cause: Move | None) -> frozenset[int] | None:
        """A partial state without a plan that this state meets, if one is known or quickly seen."""
        number = self.index.first_match(state)
        if number >= 0:
            return self.conditions[number]
        if self.space.exploration.explore(state, self.space.goal) < math.inf:
            return None
        literals = self._rescues.unreached()
        if cause is not None:
            # What the action rules out anyway costs its clause nothing, so that is what to keep.
            _, action, outcome = cause
            free = self.mutexes.excluded_by(action.precondition, literals)
            free.update([literal ^ 1 for literal in literals_of(action.outcomes[outcome])])
            literals.sort(key=free.__contains__)
        return frozenset([literal ^ 1 for literal in self._rescues.among(literals)])

    def add(self, condition: frozenset[int]) -> None:
        self.index.add(condition)
        self.conditions.append(condition)

    def condemns(self, move: Move, successor: bytes) -> bool:
        """Whether the move leads to a state that plainly has no plan. If so, it is forbidden."""
        if successor in self.states:
            return True
        dead = self.explain(successor, move)
        if dead is None:
            return False
        self.lessons += 1
        state, action, outcome = move
        before = self.space.regression.before(dead, action.outcomes[outcome], state)
        self._forbid(action, [], list(before))
        if self.space.techniques.spreading:
            self._spread(dead)
        return True

    def violated_clause(self, state: bytes, action: int) -> tuple[int, ...] | None:
        """The clause that forbids the action in this state, if any does."""
        exploration = self.space.exploration
        for number in exploration.clauses_of.get(action, ()):
            if not any_holds(state, exploration.clauses[number]):
                return exploration.clauses[number]
        return None

    def _spread(self, dead: frozenset[int]) -> None:
        """Forbid the other actions where chance can lead into this dead end."""
        literals = list(dead)
        opposites = {literal ^ 1 for literal in literals}
        budget = SPREAD_BUDGET
        for literal in sorted(dead.intersection(self._risks)):
            for action, achieved in self._risks[literal]:
                if action.index not in self._banned and opposites.isdisjoint(achieved):
                    self._forbid(action, achieved, literals)
                    budget -= len(literals)
                    if budget < 0:
                        return

    def _forbid(self, action: GroundAction, achieved: list[int], dead: list[int]) -> None:
        clause = self.mutexes.escapes(action.precondition, achieved, dead)
        if clause is None:
            return
        exploration = self.space.exploration
        for number in exploration.clauses_of.get(action.index, ()):
            if clause.issuperset(exploration.clauses[number]):
                return
        exploration.require(action.index, tuple(sorted(clause)))
        if not clause:
            self._banned.add(action.index)

    @cached_property
    def mutexes(self) -> Mutexes:
        return Mutexes(self.space.ground, self.space.limits, self.space.techniques.mutexes)

    @cached_property
    def _risks(self) -> dict[int, list[tuple[GroundAction, list[int]]]]:
        """For each literal, the unconditional outcomes that achieve it while a sibling does not."""
        risks: dict[int, list[tuple[GroundAction, list[int]]]] = {}
        for action in self.space.ground.actions:
            if len(action.outcomes) > 1 and self.space.useful[action.index]:
                self.space.limits.check()
                changes = [literals_of(outcome) for outcome in action.outcomes]
                certain = set(changes[0]).intersection(*changes)
                for outcome, achieved in zip(action.outcomes, changes, strict=True):
                    for literal in () if outcome.conditional else achieved:
                        if literal not in certain:
                            risks.setdefault(literal, []).append((action, achieved))
        return risks
