# cython: infer_types=True
"""Walks a weak plan as a classical one: checks it, drops steps from it, and regresses it."""

from planner.factored.ground import Condition, holds
from planner.factored.transitions import Transitions, satisfies
from planner.replan.improvement.determinisation import Operator
from planner.replan.improvement.effort import Effort
from planner.replan.space import WeakStep
from planner.replan.weak.dead_ends import DeadEnds


class Subproblem:
    """A classical problem in the determinisation, from the state `start` to the condition `end`."""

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

    def states(self, plan: list[Operator]) -> list[bytes]:
        states = [self.start]
        for operator in plan:
            states.append(self._transitions.apply(states[-1], operator.outcome))
        self._effort.spend(0.3 * len(plan))
        return states

    def steps(self, plan: list[Operator]) -> list[WeakStep] | None:
        """The plan's steps, less its loops; None if it misses the end or risks a known dead end."""
        states, dead_ends = self.states(plan), self._dead_ends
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
        return steps if satisfies(states[-1], self.end) else None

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
            if satisfies(reached, self.end) and self.steps(kept) is not None:
                plan = kept
            else:
                operator = plan[place]
                state, place = self._transitions.apply(state, operator.outcome), place + 1
        return plan

    def needed_for(self, rest: list[Operator], states: list[bytes]) -> Condition:
        """The regression of the end through the last steps of a plan that has these states."""
        if not rest:
            return self.end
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
