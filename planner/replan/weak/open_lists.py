# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""The open lists of a weak search. The longer it stalls, the more of them take turns."""

from heapq import heappop, heappush
from typing import Any

from planner.factored.novelty import Novelty
from planner.replan.space import Choice, SearchSpace, WeakStep
from planner.replan.tuning import EVERY_AFTER, HELPFUL_AFTER

# The queues hold: what the relaxed plan does; anything that gives what the relaxed plan needs;
# everything; and everything again, for states with a new fact or a new pair of facts.
PREFERRED, HELPFUL, EVERY, NEW_FACT = 0, 1, 2, 3


class OpenLists:
    """Queues of choices. Evaluation is deferred: each waits under its parent's estimate."""

    def __init__(self, space: SearchSpace) -> None:
        self.space = space
        self.queues: list[list[list[Any]]] = [[], [], []]
        self.filters: list[Novelty | None] = [None, None, None]
        self.best = float("inf")
        self.count = self.turn = 0
        self.stalled = 0  # states expanded since the estimate last fell
        self.retreats = 0  # how many of those did not follow on from the one before
        self.successor = b""

    def add(
        self,
        state: bytes,
        estimate: float,
        preferred: list[Choice],
        helpful: list[Choice],
        every: list[Choice],
    ) -> None:
        self.count += 1
        self.stalled += 1
        if estimate < self.best:
            self.best, self.stalled, self.retreats = estimate, 0, 0
        for number in range(len(self.queues)):
            choices = preferred if number == PREFERRED else helpful if number == HELPFUL else every
            if choices:
                heappush(self.queues[number], [estimate, self.count, state, choices, 0])

    def take(self, seen: dict[bytes, Any]) -> WeakStep | None:
        """The next step to a state not yet seen, which is left in `successor`; None at the end."""
        while self.queues[EVERY]:
            number = self._next_queue()
            queue, novelty = self.queues[number], self.filters[number]
            while queue:
                self.space.limits.check()
                entry = queue[0]
                estimate, count, state, choices, place = entry
                entry[4] = place + 1
                if place + 1 == len(choices):
                    heappop(queue)
                action, outcome = choices[place]
                self.successor = self.space.task.apply(state, action, outcome)
                if novelty is not None and not novelty.admits(self.successor, state, estimate):
                    continue
                if self.successor not in seen:
                    self.retreats += count != self.count
                    return state, action, outcome
        return None

    def _next_queue(self) -> int:
        if self.stalled >= EVERY_AFTER:
            if len(self.queues) == NEW_FACT and self.space.techniques.novelty:
                for width in (1, 2):
                    self.queues.append([list(entry) for entry in self.queues[EVERY]])
                    self.filters.append(Novelty(width))
            in_play = len(self.queues)
        else:
            in_play = 1 if self.stalled < HELPFUL_AFTER else 2
        for _ in range(in_play):
            self.turn = (self.turn + 1) % in_play
            if self.queues[self.turn]:
                return self.turn
        return HELPFUL if self.queues[HELPFUL] else EVERY
