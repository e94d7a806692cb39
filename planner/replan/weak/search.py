# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Greedy search with FF for a weak plan: one path, with one outcome for each of its actions."""

import math
from collections.abc import Container

from planner.factored.ground import GroundAction, Outcome
from planner.factored.matching import ConditionIndex
from planner.factored.transitions import satisfies
from planner.replan.space import Move, Option
from planner.replan.tuning import LANDMARK
from planner.replan.weak.dead_ends import DeadEnds
from planner.replan.weak.frontier import Frontier
from planner.replan.weak.landmarks import Landmarks
from planner.replan.weak.likeness import Outdone

UNNEEDED, SERVED, PLANNED = 0, 1, 2


class WeakSearch:
    """One search from `start` toward the `aim`: nodes of the relaxed graph.

    It arrives in a goal or in a state that one of the `havens` matches. It takes no action that is
    forbidden, or that can lead to a state in `avoid`. For a strong plan it is cautious: it follows
    each action's worst outcome, not the most convenient one. If no path is then left, the world
    can keep the agent from the goal for ever.

    Before the first `run`, set `only_certain` to take only actions with one outcome, `enough`
    to end also where that condition holds, `landmarks` to count those before FF's estimate,
    or `worth_of_level` to count the fuel that is left against that estimate.
    """

    def __init__(
        self,
        dead_ends: DeadEnds,
        havens: list[ConditionIndex],
        avoid: Container[bytes],
        start: bytes,
        aim: tuple[int, ...],
    ) -> None:
        self.dead_ends, self.havens, self.avoid = dead_ends, havens, avoid
        self.start, self.aim = start, aim
        self.space = space = dead_ends.space
        self.task, self.exploration, self.useful = space.task, space.exploration, space.useful
        self.options = space.options
        self.retries = space.criterion.retries
        self.cautious = not self.retries and space.techniques.caution
        self.only_certain = False
        self.enough: tuple[int, ...] | None = None
        self.landmarks: Landmarks | None = None
        self.landmarks_left: dict[bytes, int] = {}
        self.frontier = Frontier(space)
        self.reached_by: dict[bytes, Move | None] = {}
        self.inside: list[bytes] = []  # the states that were expanded
        self.estimates: dict[bytes, float] = {}  # of outcomes, for a cautious search
        self.followed: set[tuple[bytes, int]] = set()  # and the actions that it has taken
        self.worth_of_level = 0.0
        self.outdone: Outdone | None = None
        self.end: bytes | None = None
        self.arrived = self.exhausted = False
        self.avoided = False  # whether `avoid` made a difference

    def run(self, budget: float) -> bool:
        """Go on until `end` is found, no state is left, or `budget` states have been seen."""
        if not self.reached_by:
            self._visit(self.start, None)
        while self.end is None and len(self.reached_by) < budget:
            move = self.frontier.take(self.reached_by)
            if move is None:
                self.exhausted = True
                break
            state, action, _ = move
            successor = self.frontier.successor
            forks = self.cautious and len(action.outcomes) > 1
            if forks and (state, action.index) in self.followed:
                continue  # whichever outcome is offered, the same one is the worst
            if forks:
                self.followed.add((state, action.index))
            if self._allowed(state, action):
                if forks:
                    move = (state, action, self._worst_outcome(state, action))
                    successor = self.task.apply(*move)
                if successor not in self.reached_by and not self._is_outdone(successor):
                    self._visit(successor, move)
        return self.end is not None

    def skip_outdone(self) -> None:
        """From now on, enter no state that is no better than one seen. The aim must be the goal."""
        if self.outdone is None and self.dead_ends.likeness:
            self.outdone = Outdone(self.dead_ends.likeness)
            self.outdone.update([self.start, *self.inside])

    def _is_outdone(self, state: bytes) -> bool:
        if self.outdone is None:
            return False
        self.space.limits.check()
        return not self.outdone.add(state)

    def retreats(self) -> int:
        """How often it turned back since the estimate last fell. A long climb needs no retreat."""
        return self.frontier.retreats

    def plan(self) -> list[Move]:
        moves, state = [], self.end
        while state != self.start:
            assert state is not None
            move = self.reached_by[state]
            assert move is not None
            moves.append(move)
            state = move[0]
        moves.reverse()
        return moves

    def mildest(self, moves: list[Move]) -> list[Move]:
        """The same path, each step by the action whose other outcomes leave the least to do."""
        passed = {move[0] for move in moves}
        result = []
        for move in moves:
            if len(move[1].outcomes) > 1:
                twins = self._twins(move)
                if len(twins) > 1:
                    efforts = [self._effort(twin, passed) for twin in twins]
                    move = twins[efforts.index(min(efforts))]
            result.append(move)
        return result

    def _twins(self, move: Move) -> list[Move]:
        """The move, and the other allowed ones that make its change as cheaply and as often."""
        state, action, number = move
        meant, twins = action.outcomes[number], [move]
        for other in self.task.actions(state):
            if other is not action and self.useful[other.index]:
                for number, outcome in enumerate(other.outcomes):
                    if (
                        outcome.adds == meant.adds
                        and outcome.deletes == meant.deletes
                        and outcome.conditional == meant.conditional
                        and outcome.cost <= meant.cost
                        and outcome.chance >= meant.chance
                        and self._allowed(state, other)
                    ):
                        twins.append((state, other, number))
        return twins

    def _effort(self, move: Move, passed: set[bytes]) -> float:
        state, action, _ = move
        effort = 0.0
        for successor in self.task.results(state, action):
            if successor not in passed and not self._arrives(successor):
                if successor not in self.estimates:
                    self.estimates[successor] = self._estimate(successor)
                effort += self.estimates[successor]
        return effort

    def _allowed(self, state: bytes, action: GroundAction) -> bool:
        if self.dead_ends.forbids(state, action.index):
            return False
        if not self.retries or self.dead_ends.states:
            for outcome in range(len(action.outcomes)):
                successor = self.task.apply(state, action, outcome)
                if not self.retries and successor in (state, self.start):
                    return False
                if successor in self.dead_ends.states:
                    return False
                if successor in self.avoid:
                    self.avoided = True
                    return False
        return True

    def _worst_outcome(self, state: bytes, action: GroundAction) -> int:
        outcomes: dict[bytes, int] = {}
        for outcome in range(len(action.outcomes)):
            outcomes.setdefault(self.task.apply(state, action, outcome), outcome)
        unsolved = [successor for successor in outcomes if not self._arrives(successor)]
        if len(unsolved) < 2:
            return outcomes[unsolved[0] if unsolved else next(iter(outcomes))]
        for successor in unsolved:
            if successor not in self.estimates:
                self.estimates[successor] = self._estimate(successor)
                if self.estimates[successor] == math.inf and self.aim is self.space.goal:
                    self.dead_ends.forbid((state, action, outcomes[successor]), successor)
        worst = max(unsolved, key=self.estimates.__getitem__)
        return outcomes[worst]

    def _arrives(self, state: bytes) -> bool:
        for haven in self.havens:
            if haven.first_match(state) >= 0:
                return True
        return self.task.is_goal(state)

    def _estimate(self, state: bytes) -> float:
        self.space.limits.check()
        return self.exploration.relaxed_plan_cost(state, self.aim)

    def _visit(self, state: bytes, move: Move | None) -> None:
        self.reached_by[state] = move
        self.space.limits.check(0, 1)
        self.arrived = state != self.start and self._arrives(state)
        if self.arrived or (self.enough is not None and satisfies(state, self.enough)):
            self.end = state
            return
        estimate = self._estimate(state)
        if estimate < math.inf:
            self.inside.append(state)
            self.space.limits.check(1, 0)
            if self.landmarks is not None:
                before = self.landmarks.all if move is None else self.landmarks_left[move[0]]
                left = self.landmarks_left[state] = self.landmarks.left(before, state)
                estimate += LANDMARK * left.bit_count()
            if self.worth_of_level:
                estimate -= self.worth_of_level * sum(self.dead_ends.likeness.levels(state))
            self._expand(state, estimate)

    def _expand(self, state: bytes, estimate: float) -> None:
        preferred: list[Option] = []
        helpful: list[Option] = []
        every: list[Option] = []
        for action in self.task.actions(state):
            number, count = action.index, len(action.outcomes)
            if self.useful[number] and (count == 1 or not self.only_certain):
                options = self.options.get(number) or self.space.options_of(action)
                for outcome in range(count):
                    option = options[outcome]
                    every.append(option)
                    merit = self._merit(number, action.outcomes[outcome])
                    if merit == PLANNED:
                        preferred.append(option)
                    elif merit == SERVED:
                        helpful.append(option)
        techniques = self.space.techniques
        if not techniques.preferred:
            preferred = helpful = []
        elif techniques.risk:
            # Sure steps first. Slips that are left for later pile up, and each set needs a plan.
            preferred.sort(key=_outcome_count)
        helpful = preferred + helpful if techniques.helpful else []
        self.frontier.add(state, estimate, preferred, helpful, every)

    def _merit(self, action: int, outcome: Outcome) -> int:
        """Whether the outcome gives what the relaxed plan needs, and is how that plan gets it."""
        merit = UNNEEDED
        for fact in outcome.adds:
            merit = max(merit, self._merit_of(action, 2 * fact))
        for fact in outcome.deletes:
            merit = max(merit, self._merit_of(action, 2 * fact + 1))
        return PLANNED if outcome.conditional and self.exploration.chosen[action] else merit

    def _merit_of(self, action: int, literal: int) -> int:
        supporter = self.exploration.supporter[literal]
        if not self.exploration.needed[literal] or supporter < 0:
            return UNNEEDED
        return PLANNED if supporter == action else SERVED


def _outcome_count(option: Option) -> int:
    return len(option[0].outcomes)
