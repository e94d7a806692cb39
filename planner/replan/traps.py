"""Generalising a trap: a set of states from which a search found no way to a goal.

The aim is a set of facts such that the trap, seen through those facts alone, is still closed.
Then any state that agrees with one of its states on those facts has no plan either.
"""

from planner.model.factored import GroundAction, holds
from planner.replan.dead_ends import DeadEnds
from planner.replan.matching import all_hold
from planner.replan.regression import changes_of, failing, literal_in
from planner.replan.space import Move

MAX_STATES = 300
MAX_CHECKS = 1_000_000  # pairs of a state and an action


class Trap:
    """`inside` has the states that were expanded, and `rim` the dead ends that they lead to."""

    def __init__(self, dead_ends: DeadEnds, inside: list[bytes], rim: list[bytes]) -> None:
        self._dead_ends, self._space = dead_ends, dead_ends.space
        self._inside, self._rim = inside, rim
        self._facts: set[int] = set()

    def generalise(self, cause: Move | None) -> bool:
        """Record partial states for the trap. False if it is too large for that to pay."""
        space = self._space
        if len(self._inside) + len(self._rim) > MAX_STATES:
            return False
        for state in self._rim:
            dead = self._dead_ends.explain(state, cause)
            assert dead is not None
            self._facts.update([literal >> 1 for literal in dead])
        for state in self._inside:
            self._keep_failing(space.ground.goal, state)
        # An action that changes none of the facts is a self-loop as far as they can tell.
        others = [action for action in space.ground.actions if space.useful[action.index]]
        checks, size = 0, -1
        while size < len(self._facts):
            size, pending, others = len(self._facts), others, []
            for action in pending:
                space.limits.check()
                checks += 1
                if not self._changes_facts(action):
                    others.append(action)
                    continue
                checks += len(self._inside)
                if checks > MAX_CHECKS:
                    return False
                for state in self._inside:
                    self._contain(action, state)
        for condition in dict.fromkeys([self._project(state) for state in self._inside]):
            self._dead_ends.add(condition)
        return True

    def _changes_facts(self, action: GroundAction) -> bool:
        for outcome in action.outcomes:
            for change in changes_of(outcome):
                if not self._facts.isdisjoint(change.adds + change.deletes):
                    return True
        return False

    def _contain(self, action: GroundAction, state: bytes) -> None:
        """Keep the facts that stop the action here, or that decide where it leads."""
        if not all_hold(state, action.precondition):
            self._keep_failing(action.precondition, state)
            return
        clause = self._dead_ends.violated_clause(state, action.index)
        if clause is not None:
            self._facts.update([literal >> 1 for literal in clause])
            return
        for outcome in action.outcomes:
            for effect in outcome.conditional:
                if all_hold(state, effect.condition):
                    self._keep(effect.condition, state)
                else:
                    self._keep_failing(effect.condition, state)

    def _keep_failing(self, condition: tuple[int, ...], state: bytes) -> None:
        for literal in condition:
            if literal >> 1 in self._facts and not holds(state, literal):
                return
        self._keep((failing(condition, state),), state)

    def _keep(self, literals: tuple[int, ...], state: bytes) -> None:
        self._facts.update([part >> 1 for part in self._space.regression.reasons(literals, state)])

    def _project(self, state: bytes) -> frozenset[int]:
        # Where the other value of a fact is no help to anyone, the state is as dead with it.
        literals = [literal_in(state, fact) for fact in self._facts]
        return frozenset([literal for literal in literals if self._space.relevant[literal ^ 1]])
