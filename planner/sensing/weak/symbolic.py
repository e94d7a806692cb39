"""Paths for the builder: searched for stage by stage, and then rid of the looks that do not matter.

Each look that stays makes a branch, which needs a path of its own.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

from planner.factored.ground import GroundAction
from planner.factored.transitions import satisfies
from planner.sensing.cyclic import BeliefNode, BeliefStep, BeliefWeakPlanner
from planner.sensing.encoding import mask_of
from planner.sensing.task import Belief, HiddenTask
from planner.sensing.weak.heuristic import SampleHeuristic
from planner.sensing.weak.regions import Regions
from planner.sensing.weak.search import BeliefWeakSearch, SensedAction
from planner.support.bdds import Bdd
from planner.support.limits import Limits

SHORTENING_EFFORT = 1_000_000  # steps, times the nodes that each makes


class SymbolicWeakPlanner(BeliefWeakPlanner):
    def __init__(self, task: HiddenTask, limits: Limits) -> None:
        self._task, self._encoding, self._limits = task, task.encoding, limits
        self.may_loop = any(task.hiding.sensors) and any(
            len(action.outcomes) > 1 for action in task.ground.actions
        )
        self._heuristic, self._regions = SampleHeuristic(task, limits), Regions(task, limits)
        self._search = BeliefWeakSearch(task, self._heuristic, limits)
        self._stages = self._heuristic.stages() if any(task.hiding.sensors) else [task.ground.goal]

    def is_dead(self, belief: Belief) -> bool:
        return belief in self._heuristic.dead

    def close(self, nodes: Sequence[BeliefNode]) -> None:
        self._regions.add(nodes)

    def match(self, belief: Belief) -> BeliefNode | None:
        return self._regions.match(belief)

    def leading_to(self, belief: Belief, action: GroundAction, after: Belief) -> Belief:
        bdd = self._encoding.false
        for change in self._encoding.changes(action, belief.certain):
            bdd |= self._encoding.preimage(after.bdd, change, belief.bdd)
        return belief.where(bdd)

    def find(
        self, belief: Belief, among: Belief | None, match: Callable[[Any], Any]
    ) -> list[BeliefStep] | None:
        while not self.is_dead(belief):
            moves: list[BeliefStep] = []
            here = belief
            for goal in self._stages if among is None else self._stages[-1:]:
                if not mask_of(goal) & ~here.known:
                    continue
                if (leg := self._stage(here, among, goal, match)) is None:
                    break
                moves += leg
                here = moves[-1].percepts[moves[-1].taken][1]
                if match(here):
                    return _without_loops(belief, moves) if among is None else moves
        return None

    def _stage(
        self, belief: Belief, among: Belief | None, goal: Any, match: Callable[[Any], Any]
    ) -> list[BeliefStep] | None:
        state = self._heuristic.optimistic_state(among or belief, goal)
        subgoal = self._heuristic.nearest(state, self._regions.elsewhere(belief), self._stages[-1])
        end = self._search.run(belief, state, goal, subgoal, match)
        if end is None:
            self._heuristic.give_up(belief, state)
            return None
        node, steps = match(end.belief), end.trail()
        if not any(self._task.hiding.sensors):
            return self._moves(belief, self._shortened(belief, steps))
        if node and (goal is self._stages[-1] or mask_of(goal) & ~end.belief.known):
            target = self._regions.of(node, end.belief).bdd
        else:
            target = self._encoding.holds(goal, end.belief.certain)
        needed = self._without_needless_sensing(belief, steps, target)
        moves = self._moves(belief, self._sensing_last(belief, needed, end.samples[0], target))
        if self._heuristic.dead and any(self.is_dead(b) for m in moves for _, b in m.percepts):
            return self._moves(belief, steps)
        return moves

    def _without_needless_sensing(
        self, belief: Belief, steps: list[SensedAction], target: Bdd
    ) -> list[SensedAction]:
        """A look can go if the steps after it reach the target without what it shows."""
        task, encoding = self._task, self._encoding
        if not any(task.no_effect[step.action.index] for step in steps):
            return steps
        beliefs = list(accumulate(steps, self._next, initial=belief))
        enough = [target]  # after each step, from the last
        for place in range(len(steps) - 1, 0, -1):
            self._limits.check()
            action, seen = steps[place]
            after = ~encoding.holds(seen, beliefs[place + 1].certain) | enough[-1]
            enough.append(self._regions.before(action, beliefs[place], after))
        kept = []
        for step, bdd in zip(steps, reversed(enough), strict=True):
            if not (task.no_effect[step.action.index] and belief.bdd <= bdd):
                kept.append(step)
                belief = self._next(belief, step)
        return kept

    def _sensing_last(
        self, belief: Belief, steps: list[SensedAction], end: bytes, target: Bdd
    ) -> list[SensedAction]:
        """The looks on which no step depends go to the end, if they can. Made early, each would
        have the steps after it repeated in both its branches.
        """
        if any(len(step.action.outcomes) > 1 for step in steps):
            return steps  # a slip is mended best at once
        doing = self._without_needless_sensing(belief, steps, self._encoding.true)
        if len(doing) == len(steps) or not any(
            not self._task.no_effect[s.action.index] for s in doing
        ):
            return steps
        looks = [step for step in steps if not any(step is each for each in doing)]
        belief = reduce(self._next, doing, belief)
        for action, seen in looks:
            if mask_of(action.precondition) & ~belief.known or not satisfies(end, seen):
                return steps
            belief = self._next(belief, SensedAction(action, seen))
        return doing + looks if belief.bdd <= target else steps

    def _shortened(self, belief: Belief, steps: list[SensedAction]) -> list[SensedAction]:
        """A sequence without each step that can go, together with those that then do not apply."""
        beliefs = list(accumulate(steps, self._next, initial=belief))
        effort, size = SHORTENING_EFFORT, 50 + max([each.bdd.node_count() for each in beliefs])
        place = 0
        while place < len(steps) and effort > 0:
            kept, reached = steps[:place], beliefs[: place + 1]
            for later in range(place + 1, len(steps)):
                if reached[-1] == beliefs[later]:
                    kept, reached = kept + steps[later:], reached + beliefs[later + 1 :]
                    break
                if not mask_of(steps[later].action.precondition) & ~reached[-1].known:
                    kept.append(steps[later])
                    reached.append(self._next(reached[-1], steps[later]))
                    changes = self._encoding.changes(steps[later].action, reached[-2].certain)
                    effort -= size * (1 + sum([len(change.relation) for change in changes]))
            if self._task.is_goal(reached[-1]):
                steps, beliefs = kept, reached
            else:
                place += 1
        return steps

    def _next(self, belief: Belief, step: SensedAction) -> Belief:
        self._limits.check()
        after = self._task.after(belief, step.action)
        return after.where(self._encoding.holds(step.seen, after.certain))

    def _moves(self, belief: Belief, steps: list[SensedAction]) -> list[BeliefStep]:
        moves = []
        for action, seen in steps:
            self._limits.check()
            percepts = self._task.percepts(belief, action)
            fits = [set(seen).issuperset(self._task.literals(each)) for each, _ in percepts]
            moves.append(BeliefStep(action, percepts, fits.index(True)))
            belief = percepts[moves[-1].taken][1]
        return moves


def _without_loops(start: Belief, moves: list[BeliefStep]) -> list[BeliefStep]:
    """A walk to where a look was then dropped comes back with nothing new."""
    arrivals: dict[Belief, BeliefStep | None] = {start: None}
    for move in moves:
        belief = move.percepts[move.taken][1]
        if belief in arrivals:
            while next(reversed(arrivals)) != belief:
                arrivals.popitem()
        else:
            arrivals[belief] = move
    return [move for move in arrivals.values() if move]
