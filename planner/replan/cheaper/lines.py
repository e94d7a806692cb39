# cython: infer_types=True
"""A line is one run of a plan: a classical plan, from a state to a condition."""

from planner.factored.ground import Condition, holds
from planner.factored.transitions import Transitions, satisfies
from planner.replan.cheaper.effort import Effort
from planner.replan.cheaper.legs import Leg
from planner.replan.space import Move
from planner.replan.weak.dead_ends import DeadEnds


class Course:
    """Where lines start and end, and what can be told by walking one."""

    def __init__(
        self,
        start: bytes,
        end: Condition,
        transitions: Transitions,
        dead_ends: DeadEnds,
        effort: Effort,
    ) -> None:
        self.start, self.end, self._transitions = start, end, transitions
        self._dead_ends, self._space, self._effort = dead_ends, dead_ends.space, effort

    def states(self, line: list[Leg]) -> list[bytes]:
        states = [self.start]
        for leg in line:
            states.append(self._transitions.apply(states[-1], leg.outcome))
        self._effort.spend(0.3 * len(line))
        return states

    def moves(self, line: list[Leg]) -> list[Move] | None:
        """With loops cut out. None if the line misses its end, or takes a known fatal risk."""
        states, dead_ends = self.states(line), self._dead_ends
        wary = bool(dead_ends.states or self._space.exploration.clauses)
        last = {}
        for place in range(len(states)):
            last[states[place]] = place
        moves, place = [], last[self.start]
        while place < len(line):
            state, leg = states[place], line[place]
            if not satisfies(state, leg.precondition) or (wary and self._is_fatal(state, leg)):
                return None
            moves.append((state, leg.action, leg.number))
            place = last[states[place + 1]]
        return moves if satisfies(states[-1], self.end) else None

    def _is_fatal(self, state: bytes, leg: Leg) -> bool:
        self._effort.spend(1)
        for outcome in leg.action.outcomes:
            if self._transitions.apply(state, outcome) in self._dead_ends.states:
                return True
        return self._dead_ends.forbids(state, leg.action.index)

    def without(self, line: list[Leg], place: int, state: bytes) -> tuple[list[Leg], bytes]:
        """The line less the leg from this state, and less all that then fail; and where it ends."""
        kept = line[:place]
        for leg in line[place + 1 :]:
            if satisfies(state, leg.precondition):
                kept.append(leg)
                state = self._transitions.apply(state, leg.outcome)
        self._effort.spend(0.03 * len(line) + 0.2 * (len(kept) - place))
        return kept, state

    def without_needless(self, line: list[Leg]) -> list[Leg]:
        """Leave out each leg in turn, if the end is reached all the same."""
        state, place = self.start, 0
        while place < len(line) and self._effort.left() > 0:
            self._space.limits.check()
            kept, reached = self.without(line, place, state)
            if satisfies(reached, self.end) and self.moves(kept) is not None:
                line = kept
            else:
                leg = line[place]
                state, place = self._transitions.apply(state, leg.outcome), place + 1
        return line

    def needed_for(self, rest: list[Leg], states: list[bytes]) -> Condition:
        """What makes the last legs of a line, which has these states, reach the end."""
        if not rest:
            return self.end
        regression, exploration = self._space.regression, self._space.exploration
        derives = bool(self._space.ground.strata)
        needed = regression.reasons(self.end, states[-1])
        for back in range(1, len(rest) + 1):
            state, leg = states[-1 - back], rest[-back]
            if leg.outcome.conditional or derives:
                needed = regression.before(needed, leg.outcome, state)
                needed |= regression.reasons(leg.precondition, state)
                self._effort.spend(5 + len(leg.outcome.conditional))
            else:
                for fact in leg.outcome.adds:
                    needed.discard(2 * fact)
                for fact in leg.outcome.deletes:
                    needed.discard(2 * fact + 1)
                needed.update(leg.precondition)
            for number in exploration.clauses_of.get(leg.action.index, ()):
                needed.update([x for x in exploration.clauses[number] if holds(state, x)][:1])
        return tuple(needed)
