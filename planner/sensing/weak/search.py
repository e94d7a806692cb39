"""Greedy search among beliefs, while one true state decides what is seen.

Looking never hurts, so the search looks at all that it can after every step, and need only choose
among the actions that do something. If that finds no path, the belief has no plan.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import chain, count
from math import inf
from typing import Any, NamedTuple

from planner.factored.ground import Condition, GroundAction, literal_in
from planner.factored.transitions import satisfies
from planner.sensing.encoding import mask_of
from planner.sensing.task import Belief, HiddenTask
from planner.sensing.weak.heuristic import SampleHeuristic
from planner.support.limits import Limits

MOST_SAMPLES = 128
BOOST = 20  # turns that helpful actions get ahead, each time that the estimate falls
PATIENCE = 300  # steps, before beliefs are also tried for being small


class SensedAction(NamedTuple):
    """An action, and the literals that it then shows."""

    action: GroundAction
    seen: tuple[int, ...]


class SearchNode(NamedTuple):
    """`samples` are states of the belief, and the first is the true one.

    Whenever all have reached the goal and the belief has not, others are drawn: a new `round`.
    """

    belief: Belief
    samples: list[bytes]
    round: int
    parent: "SearchNode | None"
    steps: list[SensedAction]
    subgoal: Condition | None = None  # where to go and look, before the goal is taken up again

    def trail(self) -> list[SensedAction]:
        visits, visit = [], self
        while visit.parent is not None:
            visits.append(visit)
            visit = visit.parent
        return [step for each in (visit, *visits[::-1]) for step in each.steps]


class BeliefWeakSearch:
    def __init__(self, task: HiddenTask, heuristic: SampleHeuristic, limits: Limits) -> None:
        self._task, self._heuristic, self._limits = task, heuristic, limits
        self._blind = not any(task.hiding.sensors)

    def run(
        self,
        belief: Belief,
        state: bytes,
        goal: Condition,
        subgoal: Condition | None,
        match: Callable[[Belief], Any],
    ) -> SearchNode | None:
        """The first visit that knows the goal to hold, or can join. Successors are made late."""
        wanted, seen, order = mask_of(goal), set[object](), count()
        helpful: list[Any] = []
        others: list[Any] = []
        smallest: list[Any] = []
        best, credit, turn = (0, inf), 0, 0
        visit = self._sense_all(SearchNode(belief, [state], 0, None, [], subgoal))
        while True:
            key = visit and (visit.belief, self._blind or visit.samples[0], visit.subgoal)
            if visit is not None and key not in seen:
                seen.add(key)
                self._limits.check(1, 1)
                if not wanted & ~visit.belief.known or match(visit.belief):
                    return visit
                visit, estimate, operators = self._estimated(visit, goal)
                if estimate < inf:
                    rank = -visit.round, estimate
                    credit, best = (BOOST, rank) if rank < best else (credit, best)
                    first, rest = self._options(visit, operators)
                    heappush(helpful, (rank, next(order), first))
                    heappush(others, (rank, next(order), rest))
                    if turn >= PATIENCE:  # ties go deep, to where something may happen
                        size = visit.belief.count()
                        entry = size, estimate if size == 1 else 0
                        heappush(
                            smallest, (entry, -next(order), chain(self._again(visit), first, rest))
                        )
            turn, credit = turn + 1, credit - 1
            queues = (helpful, others) if credit > 0 or turn % 2 else (others, helpful)
            option = _next(smallest) if turn % 3 == 0 else None
            if (option := option or _next(queues[0]) or _next(queues[1])) is None:
                return None
            self._limits.check()
            visit = self._after(*option)

    def _estimated(self, visit: SearchNode, goal: Condition) -> tuple[SearchNode, float, set[int]]:
        """Where the samples see nothing to do, or only what the belief forbids, aim anew."""
        heuristic, later = self._heuristic, visit.round + 1
        if visit.subgoal is not None:
            estimate, operators = heuristic.estimate(visit.samples[:1], visit.subgoal)
            if operators and estimate < inf and not self._obstacle(visit, operators):
                return visit, estimate, operators
            visit = visit._replace(subgoal=None, round=later if not operators else visit.round)
        estimate, operators = heuristic.estimate(visit.samples, goal)
        if estimate == inf or not (
            wanted := self._obstacle(visit, operators) if operators else goal
        ):
            return visit, estimate, operators
        if (
            operators
            and not self._blind
            and (subgoal := heuristic.subgoal(visit.belief, visit.samples[0], wanted))
        ):
            detour = heuristic.estimate(visit.samples[:1], subgoal)
            if 0 < detour[0] < inf:
                return visit._replace(subgoal=subgoal, round=later), *detour
        more = heuristic.counterexamples(visit.belief, wanted, MOST_SAMPLES if visit.round else 1)
        kept = visit.samples[: MOST_SAMPLES if operators else 1]
        samples = list(dict.fromkeys([*kept, *more]))
        return visit._replace(samples=samples, round=later), *heuristic.estimate(samples, goal)

    def _obstacle(self, visit: SearchNode, operators: set[int]) -> Condition | None:
        """If no helpful action is known to apply: the precondition of one that may."""
        actions, unknown, found = self._task.ground.actions, ~visit.belief.known, None
        for number in sorted(operators):
            if number < len(actions) and satisfies(visit.samples[0], actions[number].precondition):
                precondition = actions[number].precondition
                if not mask_of(precondition) & unknown:
                    return None
                if found is None and all(satisfies(each, precondition) for each in visit.samples):
                    found = precondition
        return found

    def _options(
        self, visit: SearchNode, operators: set[int]
    ) -> tuple[Iterator[Any], Iterator[Any]]:
        doing = [a for a in self._task.actions(visit.belief) if not self._task.no_effect[a.index]]

        def options(helpful: bool) -> Iterator[tuple[SearchNode, GroundAction, int]]:
            for action in doing:
                if (action.index in operators) == helpful:
                    for outcome in range(1 if self._blind else len(action.outcomes)):
                        yield visit, action, outcome

        return options(True), options(False)

    def _again(self, visit: SearchNode) -> Iterator[tuple[SearchNode, GroundAction, int]]:
        """What is repeated often narrows a belief in the end, as walking does at a wall."""
        for action, _ in visit.steps[:1]:
            if not mask_of(action.precondition) & ~visit.belief.known:
                yield visit, action, 0

    def _after(self, visit: SearchNode, action: GroundAction, outcome: int) -> SearchNode | None:
        task = self._task
        belief = task.after(visit.belief, action)
        if self._blind and belief == visit.belief:
            return None
        samples = [task.transitions.apply(each, action.outcomes[outcome]) for each in visit.samples]
        if self._is_risky(visit.belief, action):
            return None
        step = self._step(action, samples[0])
        if step.seen:
            belief = belief.where(task.encoding.holds(step.seen, belief.certain))
        return self._sense_all(
            SearchNode(belief, samples, visit.round, visit, [step], visit.subgoal)
        )

    def _is_risky(self, belief: Belief, action: GroundAction) -> bool:
        dead = self._heuristic.dead
        return bool(dead) and any(after in dead for _, after in self._task.percepts(belief, action))

    def _step(self, action: GroundAction, state: bytes) -> SensedAction:
        facts = self._task.hiding.sensors[action.index]
        return SensedAction(action, tuple([literal_in(state, fact) for fact in facts]))

    def _sense_all(self, visit: SearchNode) -> SearchNode | None:
        """None if something that might be seen is dead, for then so is the belief."""
        task, belief, before = self._task, visit.belief, None
        while belief is not before and not self._blind:
            before, known = belief, belief.known
            for action in task.actions(belief):
                if task.no_effect[action.index] and any(
                    not known >> 2 * fact & 3 for fact in task.hiding.sensors[action.index]
                ):
                    if self._is_risky(belief, action):
                        return None
                    step = self._step(action, visit.samples[0])
                    if (
                        part := belief.where(task.encoding.holds(step.seen, belief.certain))
                    ) is not belief:
                        belief = part
                        visit.steps.append(step)
        seen = [literal for step in visit.steps for literal in step.seen]
        samples = [each for each in dict.fromkeys(visit.samples) if satisfies(each, seen)]
        return visit._replace(belief=belief, samples=samples)


def _next(queue: list[Any]) -> Any:
    """The next option of the best visit that has one left. The queues share their options."""
    while queue:
        if (option := next(queue[0][2], None)) is not None:
            return option
        heappop(queue)
    return None
