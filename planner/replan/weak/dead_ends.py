"""Dead ends: states without a plan, and the clauses that keep actions from risking them.

A dead end is generalised to a partial state, a nogood. Regressed through an outcome, that gives the
condition under which the whole action is forbidden. The action then gets the negation as one more
precondition, a clause, so the heuristic plans for it: it fetches the key before the door can shut.
"""

from functools import cached_property

from planner.factored.formulas import negation
from planner.factored.ground import GroundAction, literals_of
from planner.factored.matching import any_holds
from planner.factored.relaxation.nogoods import NogoodFinder
from planner.replan.space import SearchSpace, WeakStep
from planner.replan.tuning import SPREAD_BUDGET
from planner.replan.weak.dominance import Dominance, Dominated
from planner.replan.weak.mutexes import Mutexes


class DeadEnds:
    def __init__(self, space: SearchSpace) -> None:
        self.space = space
        # Those that only an exhausted search could prove dead.
        self.states: set[bytes] | Dominated = set()
        self._banned: set[int] = set()
        self._nogoods = NogoodFinder(space.exploration)

    def forbid(self, step: WeakStep, successor: bytes) -> None:
        """Learn a clause from a step that leads to a dead end of the delete relaxation."""
        state, action, number = step
        outcome = action.outcomes[number]
        literals = self._nogoods.unreached(successor)
        # What the action rules out anyway costs its clause nothing, so that is what to keep.
        free = self._mutexes.excluded_by(action.precondition, literals)
        free.update(map(negation, literals_of(outcome)))
        literals.sort(key=free.__contains__)
        dead = set(map(negation, self._nogoods.clause(literals)))
        self._add_clause(action, [], list(self.space.regression.before(dead, outcome, state)))
        if self.space.techniques.spreading:
            self._spread(dead)

    def remember(self, states: list[bytes]) -> None:
        """Record the states of a search that was exhausted, with all that they dominate."""
        if not self.states and self.dominance:
            self.states = Dominated(self.dominance)
        self.states.update(states)

    def forbids(self, state: bytes, action: int) -> bool:
        """Whether the state violates one of the action's learned clauses."""
        exploration = self.space.exploration
        for number in exploration.clauses_of.get(action, ()):
            if not any_holds(state, exploration.clauses[number]):
                return True
        return False

    def _spread(self, dead: set[int]) -> None:
        """Forbid the other actions where chance can lead into this dead end."""
        literals = list(dead)
        opposites = set(map(negation, literals))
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
    def dominance(self) -> Dominance:
        return Dominance(self.space)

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
