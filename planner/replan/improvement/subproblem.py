# cython: infer_types=True
"""Walks a weak plan as a classical one: checks it, drops steps from it, and regresses it."""

from math import inf

from planner.factored.ground import Condition, Outcome, holds
from planner.factored.matching import Bounds
from planner.factored.transitions import Transitions, satisfies
from planner.replan.controller import Target
from planner.replan.improvement.determinisation import Operator
from planner.replan.improvement.effort import Effort
from planner.replan.improvement.tuning import RANGED_STEP_WORK
from planner.replan.regression import PartialState
from planner.replan.space import WeakStep
from planner.replan.weak.dead_ends import DeadEnds

_NO_CHANGE = Outcome((), ())


class Subproblem:
    """A classical problem in the determinisation: to get from `start` to `end` and `ranges`."""

    def __init__(
        self,
        start: bytes,
        end: Condition,
        ranges: dict[int, Bounds],
        dead_ends: DeadEnds,
        effort: Effort,
    ) -> None:
        self.start, self.end, self._within = start, end, PartialState()
        self._within.ranges = self.ranges = ranges
        self._dead_ends, self._space, self._effort = dead_ends, dead_ends.space, effort
        self._transitions: Transitions = self._space.task.transitions
        self._has_numbers = bool(self._space.ground.numbers)

    def is_end(self, state: bytes) -> bool:
        if not satisfies(state, self.end):
            return False
        return not self.ranges or self._space.regression.meets(state, self._within)

    def wanted(self) -> Condition:
        """The literals of the end, and the moves that lead into its ranges."""
        moves = []
        for number, low, high in self._space.regression.ranges_of(self._within):
            moves += [~(2 * number)] if low > -inf else []
            moves += [~(2 * number + 1)] if high < inf else []
        return (*self.end, *moves)

    def states(self, plan: list[Operator]) -> list[bytes]:
        """With numbers they stop at a step that does not apply, as it could leave their bounds."""
        states = [self.start]
        for operator in plan:
            if self._has_numbers and not satisfies(states[-1], operator.precondition):
                break
            states.append(self._transitions.apply(states[-1], operator.outcome))
        self._effort.spend(0.3 * len(plan))
        return states

    def steps(self, plan: list[Operator]) -> list[WeakStep] | None:
        """The plan's steps, less its loops; None if it misses the end or risks a known dead end."""
        states, dead_ends = self.states(plan), self._dead_ends
        if len(states) <= len(plan):
            return None
        wary = bool(dead_ends.states or dead_ends.forbidden or self._space.exploration.clauses)
        last = {}
        for place in range(len(states)):
            last[states[place]] = place
        steps, place = [], last[self.start]
        while place < len(plan):
            state, operator = states[place], plan[place]
            if not satisfies(state, operator.precondition) or (
                wary and self._is_fatal(state, operator)
            ):
                return None
            steps.append((state, operator.action, operator.number))
            place = last[states[place + 1]]
        return steps if self.is_end(states[-1]) else None

    def _is_fatal(self, state: bytes, operator: Operator) -> bool:
        self._effort.spend(1)
        for outcome in operator.action.outcomes:
            if self._transitions.apply(state, outcome) in self._dead_ends.states:
                return True
        return self._dead_ends.forbids(state, operator.action.index)

    def without(
        self, plan: list[Operator], place: int, state: bytes
    ) -> tuple[list[Operator], bytes]:
        """The plan less one step and all that then do not apply, and the state where it ends."""
        kept = plan[:place]
        for operator in plan[place + 1 :]:
            if satisfies(state, operator.precondition):
                kept.append(operator)
                state = self._transitions.apply(state, operator.outcome)
        self._effort.spend(0.03 * len(plan) + 0.2 * (len(kept) - place))
        return kept, state

    def eliminated(self, plan: list[Operator]) -> list[Operator]:
        """The plan after action elimination: each step goes if the end is reached all the same."""
        state, place = self.start, 0
        while place < len(plan) and self._effort.left() > 0:
            self._space.limits.check()
            kept, reached = self.without(plan, place, state)
            if self.is_end(reached) and self.steps(kept) is not None:
                plan = kept
            else:
                operator = plan[place]
                state, place = self._transitions.apply(state, operator.outcome), place + 1
        return plan

    def up_to(self, start: bytes, rest: list[Operator], states: list[bytes]) -> "Subproblem":
        """The problem of making ready for the last steps of a plan that has these states."""
        end, ranges = self.end, self.ranges
        if rest and (self._has_numbers or self._space.ground.comparisons):
            end, ranges = self._ranges_for(rest, states)
        elif rest:
            end = self._needed_for(rest, states)
        return Subproblem(start, end, ranges, self._dead_ends, self._effort)

    def _ranges_for(
        self, rest: list[Operator], states: list[bytes]
    ) -> tuple[Condition, dict[int, Bounds]]:
        """The heuristic knows no ranges, so it is given the later comparisons that hold already."""
        space, read = self._space, set(self.end)
        needed = Target(space, self.end, states[-1])
        space.regression.regress(needed, self._within, _NO_CHANGE, states[-1])
        for back in range(1, len(rest) + 1):
            state, operator, after = states[-1 - back], rest[-back], needed
            needed = Target(space, operator.precondition, state)
            space.regression.regress(needed, after, operator.outcome, state)
            read.update(operator.precondition)
        self._effort.spend(RANGED_STEP_WORK * len(rest))
        guides = [x for x in read if x >> 1 in space.ground.comparisons and holds(state, x)]
        return (*needed.condition, *guides), needed.ranges

    def _needed_for(self, rest: list[Operator], states: list[bytes]) -> Condition:
        regression, exploration = self._space.regression, self._space.exploration
        derives = bool(self._space.ground.strata)
        needed = regression.reasons(self.end, states[-1])
        for back in range(1, len(rest) + 1):
            state, operator = states[-1 - back], rest[-back]
            if operator.outcome.conditional or derives:
                needed = regression.before(needed, operator.outcome, state)
                needed |= regression.reasons(operator.precondition, state)
                self._effort.spend(5 + len(operator.outcome.conditional))
            else:
                for fact in operator.outcome.adds:
                    needed.discard(2 * fact)
                for fact in operator.outcome.deletes:
                    needed.discard(2 * fact + 1)
                needed.update(operator.precondition)
            for number in exploration.clauses_of.get(operator.action.index, ()):
                needed.update([x for x in exploration.clauses[number] if holds(state, x)][:1])
        return tuple(needed)
