"""The weak planner for a `HiddenTask`: it searches stage by stage, and drops needless sensing.

Each sensing action that stays makes a branch, which needs a weak plan of its own.
"""

from collections.abc import Callable, Container, Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

from planner.factored.ground import Condition, GroundAction
from planner.factored.transitions import satisfies
from planner.sensing.cyclic import BeliefNode, BeliefStep, BeliefWeakPlanner
from planner.sensing.task import Belief, HiddenTask
from planner.sensing.weak.heuristic import SampleHeuristic
from planner.sensing.weak.regions import Regions
from planner.sensing.weak.search import BeliefWeakSearch, SensedAction
from planner.support.bdds import Bdd
from planner.support.limits import Limits

SHORTENING_EFFORT = 1_000_000  # steps, times the nodes that each makes
STEP_NODES = 50  # a step takes as long as making this many, however small its belief


class SymbolicWeakPlanner(BeliefWeakPlanner):
    def __init__(self, task: HiddenTask, limits: Limits) -> None:
        self._task, self._encoding, self._limits = task, task.encoding, limits
        self.may_loop = task.has_sensors and any(
            len(action.outcomes) > 1 for action in task.ground.actions
        )
        self._heuristic, self._regions = SampleHeuristic(task, limits), Regions(task, limits)
        self._search = BeliefWeakSearch(task, self._heuristic, limits)
        # The goal agenda. The first weak plan settles its order, so that all branches can share.
        self._agenda: list[tuple[int, Condition]] = []  # each stage, as a mask and as literals
        self._unplaced = self._heuristic.goal_groups() if task.has_sensors else {}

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
            plan: list[BeliefStep] = []
            here = belief
            while not here.entails(whole := self._task.ground.goal):
                goal = self._next_stage(here) if among is None else whole
                if (part := self._stage(here, among, goal, match)) is None:
                    break
                plan += part
                here = plan[-1].percepts[plan[-1].intended][1]
                if match(here):
                    return _without_loops(belief, plan) if among is None else plan
        return None

    def _next_stage(self, belief: Belief) -> Condition:
        """The first stage that the belief does not entail. A new one adds the nearest part."""
        agenda, unplaced, unknown = self._agenda, self._unplaced, ~belief.known
        while (stage := next((goal for mask, goal in agenda if mask & unknown), None)) is None:
            if len(unplaced) < 2:
                return self._task.ground.goal
            mask, goal = agenda[-1] if agenda else (0, ())
            nearest = self._heuristic.nearest_group(belief, unplaced)
            agenda.append((mask | nearest, goal + unplaced.pop(nearest)))
        return stage

    def _stage(
        self, belief: Belief, among: Belief | None, goal: Any, match: Callable[[Any], Any]
    ) -> list[BeliefStep] | None:
        """A weak plan for one stage of the goal; None if the belief proves to be a dead end."""
        state = self._heuristic.optimistic_state(among or belief, goal)
        whole = self._task.ground.goal
        subgoal = self._heuristic.nearest(state, self._regions.elsewhere(belief), whole)
        end = self._search.run(belief, state, goal, subgoal, match)
        if end is None:
            self._heuristic.give_up(belief, state)
            return None
        node, steps = match(end.belief), end.trail()
        if not self._task.has_sensors:
            return self._with_percepts(belief, self._shortened(belief, steps))
        if node and (goal is whole or not end.belief.entails(goal)):
            target = self._regions.of(node, end.belief).bdd
        else:
            target = self._encoding.holds(goal, end.belief.certain)
        needed, indirect = steps, self._heuristic.indirect
        looks = {step.action.index for step in steps if step.seen}
        if (
            looks & indirect and looks - indirect
        ):  # a look at what matters settles it in all branches
            needed = self._without_needless_sensing(belief, needed, target, looks - indirect)
        needed = self._without_needless_sensing(belief, needed, target)
        plan = self._with_percepts(
            belief, self._sensing_last(belief, needed, end.samples[0], target)
        )
        if self._heuristic.dead and any(self.is_dead(b) for m in plan for _, b in m.percepts):
            return self._with_percepts(belief, steps)
        return plan

    def _without_needless_sensing(
        self, belief: Belief, steps: list[SensedAction], target: Bdd, spared: Container[int] = ()
    ) -> list[SensedAction]:
        """The steps, less each sensing action whose percept is not needed to reach the target."""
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
            number = step.action.index
            if number in spared or not (task.no_effect[number] and belief.bdd <= bdd):
                kept.append(step)
                belief = self._next(belief, step)
        return kept

    def _sensing_last(
        self, belief: Belief, steps: list[SensedAction], end: bytes, target: Bdd
    ) -> list[SensedAction]:
        """The steps, with the sensing on which none of them depends moved to the end, if it can be.

        Done early, it would have the steps after it repeated in both of its branches.
        """
        if any(len(step.action.outcomes) > 1 for step in steps):
            return steps  # an unintended outcome is best seen at once
        doing = self._without_needless_sensing(belief, steps, self._encoding.true)
        if len(doing) == len(steps) or all(self._task.no_effect[s.action.index] for s in doing):
            return steps
        looks = [step for step in steps if not any(step is each for each in doing)]
        belief = reduce(self._next, doing, belief)
        for action, seen in looks:
            if not belief.entails(action.precondition) or not satisfies(end, seen):
                return steps
            belief = self._next(belief, SensedAction(action, seen))
        return doing + looks if belief.bdd <= target else steps

    def _shortened(self, belief: Belief, steps: list[SensedAction]) -> list[SensedAction]:
        """A conformant plan after action elimination.

        Each step is left out in turn, with those that then do not apply, if the goal still holds.
        """
        beliefs = list(accumulate(steps, self._next, initial=belief))
        effort, size = (
            SHORTENING_EFFORT,
            STEP_NODES + max([each.bdd.node_count() for each in beliefs]),
        )
        place = 0
        while place < len(steps) and effort > 0:
            kept, reached = steps[:place], beliefs[: place + 1]
            for later in range(place + 1, len(steps)):
                if reached[-1] == beliefs[later]:
                    kept, reached = kept + steps[later:], reached + beliefs[later + 1 :]
                    break
                if reached[-1].entails(steps[later].action.precondition):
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
        return self._task.after(belief, step.action).satisfying(step.seen)

    def _with_percepts(self, belief: Belief, steps: list[SensedAction]) -> list[BeliefStep]:
        plan = []
        for action, seen in steps:
            self._limits.check()
            percepts = self._task.percepts(belief, action)
            fits = [set(seen).issuperset(self._task.literals(each)) for each, _ in percepts]
            plan.append(BeliefStep(action, percepts, fits.index(True)))
            belief = percepts[plan[-1].intended][1]
        return plan


def _without_loops(start: Belief, plan: list[BeliefStep]) -> list[BeliefStep]:
    """The plan without its returns to an earlier belief, which dropped sensing leaves behind."""
    arrivals: dict[Belief, BeliefStep | None] = {start: None}
    for step in plan:
        belief = step.percepts[step.intended][1]
        if belief in arrivals:
            while next(reversed(arrivals)) != belief:
                arrivals.popitem()
        else:
            arrivals[belief] = step
    return [step for step in arrivals.values() if step]
