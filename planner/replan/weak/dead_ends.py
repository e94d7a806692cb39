"""What is known of states without a plan, and of the actions that risk them.

A dead end is generalised to a partial state. Regressed through an outcome, that gives the
condition under which the whole action is forbidden. The action then gets the negation as one more
precondition, a clause, so the heuristic plans for it: it fetches the key before the door can shut.
"""

from functools import cached_property

from planner.factored.ground import GroundAction, literals_of
from planner.factored.matching import any_holds
from planner.replan.space import Move, Space
from planner.replan.tuning import SPREAD_BUDGET
from planner.replan.weak.likeness import Likeness, Outdone
from planner.replan.weak.mutexes import Mutexes
from planner.replan.weak.relaxed_dead_ends import Rescues


class DeadEnds:
    def __init__(self, space: Space) -> None:
        self.space = space
        # Those that only an exhausted search could prove dead.
        self.states: set[bytes] | Outdone = set()
        self._banned: set[int] = set()
        self._rescues = Rescues(space.exploration)

    def forbid(self, move: Move, successor: bytes) -> None:
        """Learn from a move that leads to a state from which the relaxation reaches no goal."""
        state, action, number = move
        outcome = action.outcomes[number]
        literals = self._rescues.unreached(successor)
        # What the action rules out anyway costs its clause nothing, so that is what to keep.
        free = self._mutexes.excluded_by(action.precondition, literals)
        free.update([literal ^ 1 for literal in literals_of(outcome)])
        literals.sort(key=free.__contains__)
        dead = {literal ^ 1 for literal in self._rescues.among(literals)}
        self._add_clause(action, [], list(self.space.regression.before(dead, outcome, state)))
        if self.space.techniques.spreading:
            self._spread(dead)

    def remember(self, states: list[bytes]) -> None:
        """Learn from a search that was exhausted."""
        if not self.states and self.likeness:
            self.states = Outdone(self.likeness)
        self.states.update(states)

    def forbids(self, state: bytes, action: int) -> bool:
        exploration = self.space.exploration
        for number in exploration.clauses_of.get(action, ()):
            if not any_holds(state, exploration.clauses[number]):
                return True
        return False

    def _spread(self, dead: set[int]) -> None:
        """Forbid the other actions where chance can lead into this dead end."""
        literals = list(dead)
        opposites = {literal ^ 1 for literal in literals}
        budget = SPREAD_BUDGET
        for literal in sorted(dead.intersection(self._risks)):
            for action, achieved in self._risks[literal]:
                if action.index not in self._banned and opposites.isdisjoint(achieved):
                    self._add_clause(action, achieved, literals)
                    budget -= len(literals)
                    if budget < 0:
                        return

    def _add_clause(self, action: GroundAction, achieved: list[int], dead: list[int]) -> None:
        clause = self._mutexes.escapes(action.precondition, achieved, dead)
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
    def likeness(self) -> Likeness:
        return Likeness(self.space)

    @cached_property
    def _mutexes(self) -> Mutexes:
        return Mutexes(self.space.task, self.space.limits, self.space.techniques.mutexes)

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
