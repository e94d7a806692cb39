"""Lazy greedy search for a weak plan among beliefs, where one true state decides each percept.

Sensing never hurts, so the search senses all that it can after every step, and need only choose
among the actions that have effects. If that finds no weak plan, the belief has no plan.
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
SMALLEST_TURN = 3  # from then on, one turn in so many goes to the smallest belief


class SensedAction(NamedTuple):
    """An action, and the literals that it then shows."""

    action: GroundAction
    seen: tuple[int, ...]


class SearchNode(NamedTuple):
    """A belief with `samples` of its states, of which the first is the true one.

    Whenever all have reached the goal and the belief has not, others are drawn: a new `round`.
    """

    belief: Belief
    samples: list[bytes]
    round: int
    parent: "SearchNode | None"
    steps: list[SensedAction]
    subgoal: Condition | None = None  # where to go and sense, before the goal is taken up again

    def trail(self) -> list[SensedAction]:
        nodes, node = [], self
        while node.parent is not None:
            nodes.append(node)
            node = node.parent
        return [step for each in (node, *nodes[::-1]) for step in each.steps]


class BeliefWeakSearch:
    def __init__(self, task: HiddenTask, heuristic: SampleHeuristic, limits: Limits) -> None:
        self._task, self._heuristic, self._limits = task, heuristic, limits
        self._conformant = not task.has_sensors

    def run(
        self,
        belief: Belief,
        state: bytes,
        goal: Condition,
        subgoal: Condition | None,
        match: Callable[[Belief], Any],
    ) -> SearchNode | None:
        """The first node whose belief entails the goal or has a `match`; None if there is none."""
        wanted, seen, order = mask_of(goal), set[object](), count()
        helpful: list[Any] = []
        others: list[Any] = []
        smallest: list[Any] = []
        best, credit, turn = (0, inf), 0, 0
        node = self._sense_all(SearchNode(belief, [state], 0, None, [], subgoal))
        while True:
            key = node and (node.belief, self._conformant or node.samples[0], node.subgoal)
            if node is not None and key not in seen:
                seen.add(key)
                self._limits.check(1, 1)
                if not wanted & ~node.belief.known or match(node.belief):
                    return node
                node, estimate, operators = self._estimated(node, goal)
                if estimate < inf:
                    rank = -node.round, estimate
                    credit, best = (BOOST, rank) if rank < best else (credit, best)
                    first, rest = self._options(node, operators)
                    heappush(helpful, (rank, next(order), first))
                    heappush(others, (rank, next(order), rest))
                    if turn >= PATIENCE:  # ties go deep, to where something may happen
                        size = node.belief.count()
                        entry = size, estimate if size == 1 else 0
                        heappush(
                            smallest, (entry, -next(order), chain(self._again(node), first, rest))
                        )
            turn, credit = turn + 1, credit - 1
            queues = (helpful, others) if credit > 0 or turn % 2 else (others, helpful)
            option = _next(smallest) if turn % SMALLEST_TURN == 0 else None
            if (option := option or _next(queues[0]) or _next(queues[1])) is None:
                return None
            self._limits.check()
            node = self._after(*option)

    def _estimated(self, node: SearchNode, goal: Condition) -> tuple[SearchNode, float, set[int]]:
        """The node, its estimate and the operators of its relaxed plans.

        If the samples need nothing, or only actions that the belief forbids, the node first gets a
        sensing subgoal or more samples.
        """
        heuristic, later = self._heuristic, node.round + 1
        if node.subgoal is not None:
            estimate, operators = heuristic.estimate(node.samples[:1], node.subgoal)
            if operators and estimate < inf and not self._obstacle(node, operators):
                return node, estimate, operators
            node = node._replace(subgoal=None, round=later if not operators else node.round)
        estimate, operators = heuristic.estimate(node.samples, goal)
        if estimate == inf:
            return node, estimate, operators
        wanted = self._obstacle(node, operators) if operators else goal
        if not wanted:
            return node, estimate, operators
        if (
            operators
            and not self._conformant
            and (subgoal := heuristic.subgoal(node.belief, node.samples[0], wanted))
        ):
            detour = heuristic.estimate(node.samples[:1], subgoal)
            if 0 < detour[0] < inf:
                return node._replace(subgoal=subgoal, round=later), *detour
        more = heuristic.counterexamples(node.belief, wanted, MOST_SAMPLES if node.round else 1)
        kept = node.samples[: MOST_SAMPLES if operators else 1]
        samples = list(dict.fromkeys([*kept, *more]))
        return node._replace(samples=samples, round=later), *heuristic.estimate(samples, goal)

    def _obstacle(self, node: SearchNode, operators: set[int]) -> Condition | None:
        """The precondition of a helpful action that may apply; None if one is known to apply."""
        actions, found = self._task.ground.actions, None
        for number in sorted(operators):
            if number < len(actions) and satisfies(node.samples[0], actions[number].precondition):
                precondition = actions[number].precondition
                if node.belief.entails(precondition):
                    return None
                if found is None and all(satisfies(each, precondition) for each in node.samples):
                    found = precondition
        return found

    def _options(
        self, node: SearchNode, operators: set[int]
    ) -> tuple[Iterator[Any], Iterator[Any]]:
        doing = [a for a in self._task.actions(node.belief) if not self._task.no_effect[a.index]]

        def options(helpful: bool) -> Iterator[tuple[SearchNode, GroundAction, int]]:
            for action in doing:
                if (action.index in operators) == helpful:
                    for outcome in range(1 if self._conformant else len(action.outcomes)):
                        yield node, action, outcome

        return options(True), options(False)

    def _again(self, node: SearchNode) -> Iterator[tuple[SearchNode, GroundAction, int]]:
        """The node's last action once more. Repeating often narrows a belief, as at a wall."""
        for action, _ in node.steps[:1]:
            if node.belief.entails(action.precondition):
                yield node, action, 0

    def _after(self, node: SearchNode, action: GroundAction, outcome: int) -> SearchNode | None:
        task = self._task
        belief = task.after(node.belief, action)
        if self._conformant and belief == node.belief:
            return None
        samples = [task.transitions.apply(each, action.outcomes[outcome]) for each in node.samples]
        if self._is_risky(node.belief, action):
            return None
        step = self._step(action, samples[0])
        if step.seen:
            belief = belief.satisfying(step.seen)
        return self._sense_all(SearchNode(belief, samples, node.round, node, [step], node.subgoal))

    def _is_risky(self, belief: Belief, action: GroundAction) -> bool:
        dead = self._heuristic.dead
        return bool(dead) and any(after in dead for _, after in self._task.percepts(belief, action))

    def _step(self, action: GroundAction, state: bytes) -> SensedAction:
        facts = self._task.sensors[action.index]
        return SensedAction(action, tuple([literal_in(state, fact) for fact in facts]))

    def _sense_all(self, node: SearchNode) -> SearchNode | None:
        """The node after all sensing that applies; None if a percept can lead to a dead end."""
        task, belief, before, indirect = self._task, node.belief, None, self._heuristic.indirect
        while belief is not before and not self._conformant:
            before = belief
            for action in sorted(task.actions(belief), key=lambda x: x.index in indirect):
                if task.no_effect[action.index] and before.unknown(task.sensors[action.index]):
                    if self._is_risky(belief, action):
                        return None
                    step = self._step(action, node.samples[0])
                    if (part := belief.satisfying(step.seen)) is not belief:
                        belief = part
                        node.steps.append(step)
        seen = [literal for step in node.steps for literal in step.seen]
        samples = [each for each in dict.fromkeys(node.samples) if satisfies(each, seen)]
        return node._replace(belief=belief, samples=samples)


def _next(queue: list[Any]) -> Any:
    """The next option of the best node that has one left. The queues share their options."""
    while queue:
        if (option := next(queue[0][2], None)) is not None:
            return option
        heappop(queue)
    return None
