# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Pairs of facts that no reachable state has together, by reachability over pairs (h^2)."""

from array import array

from planner.factored.ground import GroundAction, Outcome
from planner.factored.task import Task
from planner.replan.tuning import MUTEX_FACTS, MUTEX_WORK
from planner.support.limits import Limits


class Mutexes:
    """The mutex pairs of a task. If it is too large for the analysis, none is known."""

    def __init__(self, task: Task, limits: Limits, wanted: bool = True) -> None:
        self.count = task.ground.basic_count
        self.words = (self.count + 63) >> 6
        self.known = False
        if wanted and self.count <= MUTEX_FACTS:
            # Row f has the facts seen together with f. One more row has all the facts seen.
            self.rows = array("Q", [0]) * ((self.count + 1) * self.words + 1)
            self.beside = array("Q", [0]) * (self.words + 1)
            self.after = array("Q", [0]) * (self.words + 1)
            self.known = self._reach(task, limits)

    def excluded_by(self, condition: tuple[int, ...], literals: list[int]) -> set[int]:
        """Those of the literals that are false wherever the condition holds."""
        excluded = {literal ^ 1 for literal in condition}.intersection(literals)
        if self.known:
            self._find_beside(condition)
            for literal in literals:
                fact = literal >> 1
                if fact < self.count and not literal & 1 and not _has(self.beside, 0, fact):
                    excluded.add(literal)
        return excluded

    def escapes(
        self, precondition: tuple[int, ...], achieved: list[int], dead: list[int]
    ) -> set[int] | None:
        """The ways for `dead` to fail after an outcome that contradicts none of it.

        Each is a literal that can hold with the precondition. None if `dead` is sure to fail.
        """
        if self.known:
            self._find_beside(precondition)
        found = set()
        for literal in dead:
            fact = literal >> 1
            if self.known and fact < self.count and not _has(self.beside, 0, fact):
                if not literal & 1 and literal not in achieved:
                    return None
            else:
                found.add(literal ^ 1)
        for literal in achieved:
            found.discard(literal ^ 1)
        for literal in precondition:
            if literal in found:
                return None
            found.discard(literal ^ 1)
        return found

    def _reach(self, task: Task, limits: Limits) -> bool:
        initial = [fact for fact in task.true_facts(task.initial) if fact < self.count]
        for fact in initial:
            _include(self.after, 0, fact)
        for fact in initial:
            self._join(fact)
        # Actions in the order in which they became possible: one pass then goes a long way.
        possible: list[GroundAction] = []
        waiting = list(task.ground.actions)
        work, self.grew = 0, True
        while self.grew:
            self.grew = False
            for action in possible:
                limits.check()
                work += self._try(action)
            blocked: list[GroundAction] = []
            for action in waiting:
                limits.check()
                spent = self._try(action)
                (possible if spent else blocked).append(action)
                work += spent + 20
            blocked.reverse()
            waiting = blocked
            if work > MUTEX_WORK:
                return False
        return True

    def _find_beside(self, condition: tuple[int, ...]) -> None:
        for word in range(self.words):
            self.beside[word] = self.rows[self.count * self.words + word]
        for literal in condition:
            fact = literal >> 1
            if fact < self.count and literal & 1:
                _exclude(self.beside, fact)
            elif fact < self.count:
                for word in range(self.words):
                    self.beside[word] &= self.rows[fact * self.words + word]

    def _try(self, action: GroundAction) -> int:
        """Apply the action if its precondition can hold; returns the work that this took, or 0."""
        condition = action.precondition
        for literal in condition:
            fact = literal >> 1
            if (
                fact < self.count
                and not literal & 1
                and not _has(self.rows, fact * self.words, fact)
            ):
                return 0
        self._find_beside(condition)
        for literal in condition:
            fact = literal >> 1
            if fact < self.count and not literal & 1 and not _has(self.beside, 0, fact):
                return 0
        for outcome in action.outcomes:
            self._apply(outcome)
        return (self.words + 20) * (len(condition) + 3 * len(action.outcomes))

    def _apply(self, outcome: Outcome) -> None:
        adds = list(outcome.adds)
        for effect in outcome.conditional:
            adds.extend(effect.adds)
        for word in range(self.words):
            self.after[word] = self.beside[word]
        for fact in outcome.deletes:
            _exclude(self.after, fact)
        for fact in adds:
            _include(self.after, 0, fact)
        for fact in adds:
            self._join(fact)

    def _join(self, fact: int) -> None:
        """The fact can hold together with each one in `after`."""
        _include(self.rows, self.count * self.words, fact)
        for word in range(self.words):
            fresh = self.after[word] & ~self.rows[fact * self.words + word]
            if fresh:
                self.grew = True
                self.rows[fact * self.words + word] |= fresh
                other = word << 6
                while fresh:
                    if fresh & 1:
                        _include(self.rows, other * self.words, fact)
                    fresh >>= 1
                    other += 1


def _has(bits: "array[int]", row: int, fact: int) -> bool:
    return (bits[row + (fact >> 6)] >> (fact & 63)) & 1 == 1


def _include(bits: "array[int]", row: int, fact: int) -> None:
    one = 1
    bits[row + (fact >> 6)] |= one << (fact & 63)


def _exclude(bits: "array[int]", fact: int) -> None:
    one = 1
    bits[fact >> 6] &= ~(one << (fact & 63))
