# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Lazy greedy best-first search with FF, in the all-outcomes determinisation, for a weak plan."""

import math
from collections.abc import Callable, Container

from planner.factored.ground import GroundAction, Outcome
from planner.factored.matching import ConditionIndex
from planner.factored.transitions import satisfies
from planner.replan.space import Choice, WeakStep
from planner.replan.tuning import LONGEST_LEAP, MOST_LESSONS, STATES_A_LESSON, STEPS_A_STATE
from planner.replan.weak.dead_ends import DeadEnds
from planner.replan.weak.dominance import Dominated
from planner.replan.weak.landmarks import Landmarks
from planner.replan.weak.open_lists import OpenLists

UNNEEDED, SERVED, PLANNED = 0, 1, 2


class WeakSearch:
    """One search from `start` toward the `aim`: nodes of the relaxed graph.

    It arrives in a goal or in a state that an index in `solved` matches. It takes no action that is
    forbidden, or that can lead to a state in `avoid`. For a strong plan it is cautious: it follows
    each action's worst outcome, not the most convenient one. If no path is then left, the world
    can keep the agent from the goal for ever.

    Before the first `run`, set `only_certain` to take only actions with one outcome, `enough`
    to end also where that condition holds, `landmarks` to take turns with their count,
    `guide` to make another estimate of a state and FF's, or `only_leaps` to take only the relaxed
    plan's actions, each as often as it is needed. The last is incomplete.
    """

    def __init__(
        self,
        dead_ends: DeadEnds,
        solved: list[ConditionIndex],
        avoid: Container[bytes],
        start: bytes,
        aim: tuple[int, ...],
    ) -> None:
        self.dead_ends, self.solved, self.avoid = dead_ends, solved, avoid
        self.start, self.aim = start, aim
        self.space = space = dead_ends.space
        self.task, self.exploration, self.useful = space.task, space.exploration, space.useful
        self.choices = space.choices
        self.retries = space.criterion.retries
        self.cautious = not self.retries and space.techniques.caution
        self.only_certain = self.only_leaps = False
        self.guide: Callable[[bytes, float], float] | None = None
        self.enough: tuple[int, ...] | None = None
        self.landmarks: Landmarks | None = None
        self.open_lists = OpenLists(space)
        self.reached_by: dict[bytes, WeakStep | None] = {}
        self.expanded: list[bytes] = []
        self.estimates: dict[bytes, float] = {}  # of outcomes, for a cautious search
        self.followed: set[tuple[bytes, int]] = set()  # and the actions that it has taken
        self.leaps: dict[tuple[bytes, int], int] = {}  # how often a relaxed plan repeats a step
        self.leapt: dict[bytes, int] = {}  # and how often that in `reached_by` was repeated
        self.passed = 0.0  # states that leaps have passed through
        self.lessons = 0  # dead ends that it has learned from
        self.dominated: Dominated | None = None
        self.end: bytes | None = None
        self.arrived = self.exhausted = False
        self.avoided = False  # whether `avoid` made a difference

    def run(self, budget: float) -> bool:
        """Go on until `end` is found, no state is left, or `budget` states have been seen."""
        if not self.reached_by:
            self.open_lists.only_certain = self.only_certain
            self.open_lists.only_preferred = self.only_leaps
            self.open_lists.landmarks = self.landmarks
            self._visit(self.start, None)
        while self.end is None and len(self.reached_by) + self.passed / STEPS_A_STATE < budget:
            step = self.open_lists.take(self.reached_by)
            if step is None:
                self.exhausted = True
                break
            state, action, _ = step
            successor = self.open_lists.successor
            forks = self.cautious and len(action.outcomes) > 1
            if forks and (state, action.index) in self.followed:
                continue  # whichever outcome is offered, the same one is the worst
            if forks:
                self.followed.add((state, action.index))
            if self._allowed(state, action):
                if forks:
                    step = (state, action, self._worst_outcome(state, action))
                    successor = self.task.apply(*step)
                leaps = self.leaps and not forks and (state, action.index) in self.leaps
                if not (leaps and self.only_leaps):
                    self._enter(successor, step)
                if leaps and self.end is None:
                    self._leap(step, successor)
        return self.end is not None

    def _leap(self, step: WeakStep, state: bytes) -> None:
        """Repeat the step, which has led to this state, and visit only where that ends."""
        origin, action, number = step
        wanted, times = self.leaps.pop((origin, action.index), 0), 1
        while times < wanted and satisfies(state, action.precondition):
            if self._arrives(state) or not self._allowed(state, action):
                break
            self.space.limits.check()
            state, times = self.task.apply(state, action, number), times + 1
        self.passed += times - 1
        self._enter(state, step, times)

    def _enter(self, state: bytes, step: WeakStep, times: int = 1) -> None:
        if state not in self.reached_by and not self._is_dominated(state):
            if times > 1:
                self.leapt[state] = times
            self._visit(state, step)

    def reject_end(self) -> None:
        """Go on as if `end` were a dead end."""
        self.end = None

    def prune_dominated(self) -> None:
        """From now on, enter no state that one already seen dominates. The aim must be the goal."""
        if self.dominated is None and self.dead_ends.dominance:
            self.dominated = Dominated(self.dead_ends.dominance)
            self.dominated.update([self.start, *self.expanded])

    def _is_dominated(self, state: bytes) -> bool:
        if self.dominated is None:
            return False
        self.space.limits.check()
        return not self.dominated.add(state)

    def retreats(self) -> int:
        """How often it turned back since the estimate last fell. A long climb needs no retreat."""
        return self.open_lists.retreats

    def plan(self) -> list[WeakStep]:
        steps, state = [], self.end
        while state != self.start:
            assert state is not None
            step = self.reached_by[state]
            assert step is not None
            repeated = [step]
            for _ in range(1, self.leapt.get(state, 1)):
                repeated.insert(0, (self.task.apply(*repeated[0]), step[1], step[2]))
            steps += repeated
            state = step[0]
        steps.reverse()
        if not self.leapt:
            return steps
        # A leap may pass through a state of the path. The last step from there cuts the loop.
        last = {step[0]: step for step in steps}
        steps = []
        while state != self.end:
            steps.append(last[state])
            state = self.task.apply(*last[state])
        return steps

    def mildest(self, steps: list[WeakStep]) -> list[WeakStep]:
        """The same path, each step by the action whose other outcomes leave the least to do."""
        passed = {step[0] for step in steps}
        result = []
        for step in steps:
            if len(step[1].outcomes) > 1:
                equivalents = self._equivalents(step)
                if len(equivalents) > 1:
                    efforts = [self._effort(other, passed) for other in equivalents]
                    step = equivalents[efforts.index(min(efforts))]
            result.append(step)
        return result

    def _equivalents(self, step: WeakStep) -> list[WeakStep]:
        """The step, and the other allowed ones that make its change as cheaply and as often."""
        state, action, number = step
        meant, equivalents = action.outcomes[number], [step]
        for other in self.task.actions(state):
            if other is not action and self.useful[other.index]:
                for number, outcome in enumerate(other.outcomes):
                    if (
                        outcome.adds == meant.adds
                        and outcome.deletes == meant.deletes
                        and outcome.conditional == meant.conditional
                        and outcome.assignments == meant.assignments
                        and outcome.extra_cost == meant.extra_cost
                        and outcome.varying_chance == meant.varying_chance
                        and outcome.cost <= meant.cost
                        and outcome.chance >= meant.chance
                        and self._allowed(state, other)
                    ):
                        equivalents.append((state, other, number))
        return equivalents

    def _effort(self, step: WeakStep, passed: set[bytes]) -> float:
        """The sum of the estimates of the step's outcomes that would need plans of their own."""
        state, action, _ = step
        effort = 0.0
        for successor in self.task.results(state, action):
            if successor not in passed and not self._arrives(successor):
                if successor not in self.estimates:
                    self.estimates[successor] = self._estimate(successor)
                effort += self.estimates[successor]
        return effort

    def _allowed(self, state: bytes, action: GroundAction) -> bool:
        """Whether no outcome of the action is known to be dead, or is to be avoided."""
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
        for index in self.solved:
            if index.first_match(state) >= 0:
                return True
        return self.task.is_goal(state)

    def _estimate(self, state: bytes) -> float:
        self.space.limits.check()
        return self.exploration.relaxed_plan_cost(state, self.aim)

    def _visit(self, state: bytes, step: WeakStep | None) -> None:
        self.reached_by[state] = step
        self.space.limits.check(0, 1)
        self.arrived = state != self.start and self._arrives(state)
        if self.arrived or (self.enough is not None and satisfies(state, self.enough)):
            self.end = state
            return
        estimate = self._estimate(state)
        if estimate < math.inf:
            self.expanded.append(state)
            self.space.limits.check(1, 0)
            if self.guide is not None:
                estimate = self.guide(state, estimate)
            preferred = self._expand(state, estimate)
            if self.landmarks is not None:
                self.open_lists.add_counted(state, step, preferred)
        elif step is not None and self.landmarks is not None and state not in self.leapt:
            self._learn(step, state)

    def _learn(self, step: WeakStep, dead_end: bytes) -> None:
        """Forbid a step to a dead end, now and then, so that FF stops counting on its like."""
        if self.lessons < min(MOST_LESSONS, len(self.expanded) / STATES_A_LESSON):
            self.lessons += 1
            self.dead_ends.forbid(step, dead_end)

    def _expand(self, state: bytes, estimate: float) -> list[Choice]:
        """Queue the state, and give its preferred choices."""
        preferred: list[Choice] = []
        helpful: list[Choice] = []
        for action in self.task.actions(state):
            number = action.index
            if self._may_serve(number) and self.open_lists.may_take(action):
                for choice in self.choices.get(number) or self.space.choices_of(action):
                    merit = self._merit(number, action.outcomes[choice[1]])
                    if merit == PLANNED:
                        preferred.append(choice)
                    elif merit == SERVED:
                        helpful.append(choice)
                times = min(self.exploration.surcharges.leap(number), LONGEST_LEAP)
                if times > 1 and self.space.techniques.leaps:
                    self.leaps[state, number] = int(times)
        techniques = self.space.techniques
        if not techniques.preferred:
            preferred = helpful = []
        elif techniques.risk:
            # Sure steps first. Unintended outcomes pile up, and each set of them needs a plan.
            preferred.sort(key=_outcome_count)
        helpful = preferred + helpful if techniques.helpful else []
        self.open_lists.add(state, estimate, preferred, helpful)
        return preferred

    def _may_serve(self, action: int) -> bool:
        """A quick test, which most actions without merit fail."""
        graph = self.exploration.graph
        for place in range(graph.output_start[action], graph.output_start[action + 1]):
            if self._merit_of(action, graph.outputs[place]) != UNNEEDED:
                return True
        return bool(self.exploration.chosen[action])

    def _merit(self, action: int, outcome: Outcome) -> int:
        """Whether the outcome gives what the relaxed plan needs, and is how that plan gets it."""
        merit = UNNEEDED
        for fact in outcome.adds:
            merit = max(merit, self._merit_of(action, 2 * fact))
        for fact in outcome.deletes:
            merit = max(merit, self._merit_of(action, 2 * fact + 1))
        is_indirect = outcome.conditional or outcome.assignments
        return PLANNED if is_indirect and self.exploration.chosen[action] else merit

    def _merit_of(self, action: int, literal: int) -> int:
        supporter = self.exploration.supporter[literal]
        if not self.exploration.needed[literal] or supporter < 0:
            return UNNEEDED
        return PLANNED if supporter == action else SERVED


def _outcome_count(choice: Choice) -> int:
    return len(choice[0].outcomes)
