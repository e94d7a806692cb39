"""Paths for the builder: searched for stage by stage, and then rid of the looks that do not matter.

Each look that stays makes a branch, which needs a path of its own.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

from planner.factored.ground import GroundAction
from planner.factored.transitions import satisfies
from planner.sensing.building import Move, Scout, Vertex
from planner.sensing.guided.guide import Guide
from planner.sensing.guided.regions import Regions
from planner.sensing.guided.search import PathSearch, Step
from planner.sensing.logic import mask_of
from planner.sensing.task import Belief, HiddenTask
from planner.support.bdds import Bdd
from planner.support.limits import Limits

SHORTENING_EFFORT = 1_000_000  # steps, times the nodes that each makes


class GuidedScout(Scout):
    def __init__(self, task: HiddenTask, limits: Limits) -> None:
        self._task, self._logic, self._limits = task, task.logic, limits
        self.may_loop = any(task.hiding.sensors) and any(
            len(action.outcomes) > 1 for action in task.ground.actions
        )
        self._guide, self._regions = Guide(task, limits), Regions(task, limits)
        self._search = PathSearch(task, self._guide, limits)
        self._stages = self._guide.stages() if any(task.hiding.sensors) else [task.ground.goal]

    def is_dead(self, belief: Belief) -> bool:
        return belief in self._guide.dead

    def keep(self, vertices: Sequence[Vertex]) -> None:
        self._regions.add(vertices)

    def kept_for(self, belief: Belief) -> Vertex | None:
        return self._regions.holding(belief)

    def leading_to(self, belief: Belief, action: GroundAction, after: Belief) -> Belief:
        worlds = self._logic.false
        for change in self._logic.changes(action, belief.plain):
            worlds |= self._logic.preimage(after.worlds, change, belief.worlds)
        return belief.where(worlds)

    def path(
        self, belief: Belief, among: Belief | None, join: Callable[[Any], Any]
    ) -> list[Move] | None:
        while not self.is_dead(belief):
            moves: list[Move] = []
            here = belief
            for goal in self._stages if among is None else self._stages[-1:]:
                if not mask_of(goal) & ~here.known:
                    continue
                if (leg := self._leg(here, among, goal, join)) is None:
                    break
                moves += leg
                here = moves[-1].percepts[moves[-1].taken][1]
                if join(here):
                    return _without_circles(belief, moves) if among is None else moves
        return None

    def _leg(
        self, belief: Belief, among: Belief | None, goal: Any, join: Callable[[Any], Any]
    ) -> list[Move] | None:
        state = self._guide.luckiest(among or belief, goal)
        errand = self._guide.nearest(state, self._regions.elsewhere(belief), self._stages[-1])
        end = self._search.run(belief, state, goal, errand, join)
        if end is None:
            self._guide.give_up(belief, state)
            return None
        vertex, steps = join(end.belief), end.trail()
        if not any(self._task.hiding.sensors):
            return self._moves(belief, self._shortened(belief, steps))
        if vertex and (goal is self._stages[-1] or mask_of(goal) & ~end.belief.known):
            target = self._regions.of(vertex, end.belief).worlds
        else:
            target = self._logic.holds(goal, end.belief.plain)
        needed = self._thinned(belief, steps, target)
        moves = self._moves(belief, self._looking_last(belief, needed, end.samples[0], target))
        if self._guide.dead and any(self.is_dead(b) for m in moves for _, b in m.percepts):
            return self._moves(belief, steps)
        return moves

    def _thinned(self, belief: Belief, steps: list[Step], target: Bdd) -> list[Step]:
        """A look can go if the steps after it reach the target without what it shows."""
        task, logic = self._task, self._logic
        if not any(task.idle[step.action.index] for step in steps):
            return steps
        beliefs = list(accumulate(steps, self._next, initial=belief))
        enough = [target]  # after each step, from the last
        for place in range(len(steps) - 1, 0, -1):
            self._limits.check()
            action, seen = steps[place]
            after = ~logic.holds(seen, beliefs[place + 1].plain) | enough[-1]
            enough.append(self._regions.before(action, beliefs[place], after))
        kept = []
        for step, worlds in zip(steps, reversed(enough), strict=True):
            if not (task.idle[step.action.index] and belief.worlds <= worlds):
                kept.append(step)
                belief = self._next(belief, step)
        return kept

    def _looking_last(
        self, belief: Belief, steps: list[Step], end: bytes, target: Bdd
    ) -> list[Step]:
        """The looks on which no step depends go to the end, if they can. Made early, each would
        have the steps after it repeated in both its branches.
        """
        if any(len(step.action.outcomes) > 1 for step in steps):
            return steps  # a slip is mended best at once
        doing = self._thinned(belief, steps, self._logic.true)
        if len(doing) == len(steps) or not any(not self._task.idle[s.action.index] for s in doing):
            return steps
        looks = [step for step in steps if not any(step is each for each in doing)]
        belief = reduce(self._next, doing, belief)
        for action, seen in looks:
            if mask_of(action.precondition) & ~belief.known or not satisfies(end, seen):
                return steps
            belief = self._next(belief, Step(action, seen))
        return doing + looks if belief.worlds <= target else steps

    def _shortened(self, belief: Belief, steps: list[Step]) -> list[Step]:
        """A sequence without each step that can go, together with those that then do not apply."""
        beliefs = list(accumulate(steps, self._next, initial=belief))
        effort, size = SHORTENING_EFFORT, 50 + max([each.worlds.node_count() for each in beliefs])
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
                    changes = self._logic.changes(steps[later].action, reached[-2].plain)
                    effort -= size * (1 + sum([len(change.relation) for change in changes]))
            if self._task.is_goal(reached[-1]):
                steps, beliefs = kept, reached
            else:
                place += 1
        return steps

    def _next(self, belief: Belief, step: Step) -> Belief:
        self._limits.check()
        after = self._task.after(belief, step.action)
        return after.where(self._logic.holds(step.seen, after.plain))

    def _moves(self, belief: Belief, steps: list[Step]) -> list[Move]:
        moves = []
        for action, seen in steps:
            self._limits.check()
            percepts = self._task.percepts(belief, action)
            fits = [set(seen).issuperset(self._task.literals(each)) for each, _ in percepts]
            moves.append(Move(action, percepts, fits.index(True)))
            belief = percepts[moves[-1].taken][1]
        return moves


def _without_circles(start: Belief, moves: list[Move]) -> list[Move]:
    """A walk to where a look was then dropped comes back with nothing new."""
    arrivals: dict[Belief, Move | None] = {start: None}
    for move in moves:
        belief = move.percepts[move.taken][1]
        if belief in arrivals:
            while next(reversed(arrivals)) != belief:
                arrivals.popitem()
        else:
            arrivals[belief] = move
    return [move for move in arrivals.values() if move]
