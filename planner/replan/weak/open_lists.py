# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""The open lists of a weak search. The longer it stalls, the more of them take turns."""

from heapq import heappop, heappush
from typing import Any

from planner.factored.ground import GroundAction, Outcome
from planner.factored.novelty import Novelty
from planner.replan.space import Choice, SearchSpace, WeakStep
from planner.replan.tuning import COUNTING_TRIES, EVERY_AFTER, HELPFUL_AFTER, NOVELTY_TRIES
from planner.replan.weak.landmarks import Landmarks
from planner.support.vectors import NONE

# By FF's estimate, the queues hold: what the relaxed plan does; anything that gives what the
# relaxed plan needs; everything; and everything again, for states with a new fact or a new pair.
PREFERRED, HELPFUL, EVERY, NEW_FACT, NEW_PAIR = 0, 1, 2, 3, 4
# By the landmark count, they hold what the relaxed plan does, and everything.
COUNTED_PREFERRED, COUNTED_EVERY = 5, 6

# Which queues take turns, once the search has stalled for so many states.
_ALL_BY_FF = (PREFERRED, HELPFUL, EVERY, NEW_FACT, NEW_PAIR)
_BOTH_PREFERRED = (PREFERRED, COUNTED_PREFERRED)
BY_FF = ((EVERY_AFTER, _ALL_BY_FF), (HELPFUL_AFTER, (PREFERRED, HELPFUL)), (0, (PREFERRED,)))
BY_BOTH = (
    (10 * EVERY_AFTER, (*_ALL_BY_FF, COUNTED_PREFERRED, COUNTED_EVERY)),
    (EVERY_AFTER, (*_BOTH_PREFERRED, *_BOTH_PREFERRED, HELPFUL, NEW_FACT, COUNTED_EVERY)),
    (0, _BOTH_PREFERRED),
)


class OpenLists:
    """Queues of choices. Evaluation is deferred: each waits under its parent's estimate.

    An entry is a key, a serial number, a state, its choices and how many of them have been taken.
    All the choices of a state are listed only when it comes to the front, as few states do.
    """

    def __init__(self, space: SearchSpace) -> None:
        self.space = space
        self.queues: list[list[list[Any]]] = [[], [], [], [], [], [], []]
        self.filters: dict[int, Novelty] = {}
        self.landmarks: Landmarks | None = None
        self.landmarks_left: dict[bytes, bytes] = {}
        self.taken_from = self.favourite = NONE  # the last queue, and the last that ended a stall
        self.only_certain = self.only_preferred = False
        self.best = self.fewest = float("inf")
        self.serial = self.turn = 0
        self.stalled = 0  # states expanded since an estimate last fell
        self.retreats = 0  # how many of those did not follow on from the one before
        self.latest = self.successor = b""
        self.novelty_tries = NOVELTY_TRIES
        self.paired_bytes = 0  # how much of a state the novelty of pairs looks at

    def add(
        self, state: bytes, estimate: float, preferred: list[Choice], helpful: list[Choice]
    ) -> None:
        self.latest = state
        self.stalled += 1
        if estimate < self.best:
            self.best = estimate
            self._note_progress()
        if preferred:
            self._push(PREFERRED, estimate, state, preferred)
        if helpful:
            self._push(HELPFUL, estimate, state, helpful)
        self._push(EVERY, estimate, state, None)
        for number in self.filters:
            self._push(number, estimate, state, None)

    def add_counted(self, state: bytes, step: WeakStep | None, preferred: list[Choice]) -> None:
        """Queue the state that was just added by its landmark count too."""
        assert self.landmarks is not None
        before = self.landmarks.all if step is None else self.landmarks_left[step[0]]
        left = self.landmarks_left[state] = self.landmarks.left(before, state)
        count = left.count(1)
        if count < self.fewest:
            self.fewest = count
            self._note_progress()
        if preferred:
            self._push(COUNTED_PREFERRED, count, state, preferred)
        self._push(COUNTED_EVERY, count, state, None)

    def _note_progress(self) -> None:
        if self.landmarks is not None and self.stalled >= HELPFUL_AFTER:
            self.favourite = self.taken_from
        self.stalled = self.retreats = 0

    def _push(self, number: int, key: float, state: bytes, choices: list[Choice] | None) -> None:
        self.serial += 1
        heappush(self.queues[number], [key, self.serial, state, choices, 0])

    def take(self, seen: dict[bytes, Any]) -> WeakStep | None:
        """The next step to a state not yet seen, which is left in `successor`; None at the end."""
        while self.queues[PREFERRED if self.only_preferred else EVERY]:
            number = self.taken_from = self._next_queue()
            queue, novelty = self.queues[number], self.filters.get(number)
            tries = COUNTING_TRIES if number == COUNTED_EVERY else self.novelty_tries
            while queue and tries:
                self.space.limits.check()
                entry = queue[0]
                estimate, _, state, choices, place = entry
                if choices is None:
                    choices = entry[3] = self._choices(state)
                entry[4] = place + 1
                if place + 1 >= len(choices):
                    heappop(queue)
                    if not choices:
                        continue
                action, outcome = choices[place]
                if _changes_nothing(action.outcomes[outcome]):
                    continue
                is_uncounted = number == COUNTED_EVERY and len(choices) > 1
                if is_uncounted and self._defers(state, choices[place], estimate):
                    tries -= 1
                    continue
                self.successor = shown = self.space.task.apply(state, action, outcome)
                if number == NEW_PAIR:
                    shown = shown[: self.paired_bytes]
                if novelty is not None and not novelty.admits(shown, state, estimate):
                    tries -= 1
                elif self.only_preferred or self.successor not in seen:
                    self.retreats += state is not self.latest
                    return state, action, outcome
        return None

    def _defers(self, state: bytes, choice: Choice, count: float) -> bool:
        """Queue the choice alone, by its own count, unless that falls. Counting is cheap."""
        assert self.landmarks is not None
        outcome = choice[0].outcomes[choice[1]]
        after = self.landmarks.count_after(self.landmarks_left[state], state, outcome)
        if after >= count:
            self._push(COUNTED_EVERY, after, state, [choice])
        return after >= count

    def may_take(self, action: GroundAction) -> bool:
        if self.only_certain and len(action.outcomes) > 1:
            return False
        return bool(self.space.useful[action.index])

    def _choices(self, state: bytes) -> list[Choice]:
        space = self.space
        choices: list[Choice] = []
        for action in space.task.actions(state):
            if self.may_take(action):
                choices += space.choices.get(action.index) or space.choices_of(action)
        return choices

    def _next_queue(self) -> int:
        if self.only_preferred:
            return PREFERRED
        if self.favourite not in (NONE, self.taken_from) and self.queues[self.favourite]:
            return self.favourite
        turns: tuple[int, ...] = ()
        for least_stalled, turns in BY_FF if self.landmarks is None else BY_BOTH:  # noqa: B007
            if self.stalled >= least_stalled:
                break
        for _ in range(len(turns)):
            self.turn = (self.turn + 1) % len(turns)
            number = turns[self.turn]
            if NEW_FACT <= number <= NEW_PAIR and number not in self.filters:
                self._begin_novelty(number)
            if self.queues[number]:
                return number
        if self.stalled % 2 and self.queues[COUNTED_EVERY]:
            return COUNTED_EVERY
        return HELPFUL if self.queues[HELPFUL] else EVERY

    def _begin_novelty(self, number: int) -> None:
        space, ground = self.space, self.space.ground
        if space.techniques.novelty:
            self.queues[number] = [list(entry) for entry in self.queues[EVERY]]
            self.filters[number] = Novelty(1 if number == NEW_FACT else 2)
            self.paired_bytes = len(space.task.initial)
            if len(ground.facts) > 2 * ground.basic_count and not ground.numbers:
                # Derived facts make too many pairs, and a state about as dear as its estimate.
                self.paired_bytes, self.novelty_tries = (ground.basic_count + 7) >> 3, 2


def _changes_nothing(outcome: Outcome) -> bool:
    return not (outcome.adds or outcome.deletes or outcome.conditional or outcome.assignments)
