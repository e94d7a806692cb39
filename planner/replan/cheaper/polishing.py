"""Makes a line cheaper by large neighbourhood search: one window after another is solved afresh."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from random import Random

from planner.factored.ground import Condition, holds
from planner.factored.transitions import Transitions
from planner.replan.cheaper.detours import Detour
from planner.replan.cheaper.effort import Effort
from planner.replan.cheaper.legs import Leg, Legs, price_of
from planner.replan.cheaper.lines import Course
from planner.replan.cheaper.parts import Parts
from planner.replan.cheaper.tuning import (
    CURIOSITY,
    LONGEST_ERRAND,
    MEMORY,
    SIZES,
    STATES_PER_LEG,
    WEIGHTS,
)
from planner.replan.cheaper.windows import pick_window
from planner.replan.weak.dead_ends import DeadEnds

ROUNDING = 1e-9


class Frozen(Enum):
    """Of the facts that a window leaves true, those that a detour may not delete either."""

    ALL = auto()
    NEEDED = auto()
    MOST = auto()  # at random


# What is frozen, and how many facts from outside the window's own states an action may need.
ANY = 1000
SCOPES = [
    *[(Frozen.ALL, unseen) for unseen in (0, 1, ANY)],
    *[(frozen, unseen) for frozen in (Frozen.NEEDED, Frozen.MOST) for unseen in (1, ANY)],
]


class _Choice:
    """Gives each option a share of the work that grows with what it has lately saved."""

    def __init__(self, count: int) -> None:
        self._spent, self._saved = [0.0] * count, [0.0] * count

    def pick(self, handicaps: Sequence[float]) -> int:
        """One of the first options. A handicap divides the share."""
        return min(
            range(len(handicaps)),
            key=lambda n: handicaps[n] * self._spent[n] / (CURIOSITY + self._saved[n]),
        )

    def record(self, option: int, work: float, share_saved: float) -> None:
        self._spent = [MEMORY * each for each in self._spent]
        self._saved = [MEMORY * each for each in self._saved]
        self._spent[option] += work
        self._saved[option] += share_saved


class Polisher:
    def __init__(self, dead_ends: DeadEnds, legs: Legs, effort: Effort) -> None:
        self._dead_ends, self._space, self._effort = dead_ends, dead_ends.space, effort
        self._random = Random(0)
        self._transitions = Transitions(self._space.ground)
        self._parts = Parts(self._space, legs, effort)
        self._sizes, self._scopes = _Choice(len(SIZES)), _Choice(len(SCOPES) + 1)
        self._tried = [0] * len(SIZES)

    def course(self, start: bytes, end: Condition) -> Course:
        return Course(start, end, self._transitions, self._dead_ends, self._effort)

    def polished(
        self, course: Course, line: list[Leg], patience: float, worth: float
    ) -> Iterator[list[Leg]]:
        """Lines that are each no dearer than the last, until so many windows bring no gain.

        `worth` is the share of the plan's cost that a unit of this line's price is.
        """
        failures, better = 0, course.without_needless(line)
        while True:
            saved = price_of(line) - price_of(better)
            if saved > ROUNDING * price_of(line):
                self._effort.earn(saved * worth)
                failures = 0
            yield (line := better)
            if failures >= patience or self._effort.left() <= 0 or not price_of(line):
                return
            failures += 1
            better = self._attempt(course, line)

    def _attempt(self, course: Course, line: list[Leg]) -> list[Leg]:
        spent = self._effort.spent
        sizes = [size for size in SIZES if size < 2 * len(line)] or SIZES[:1]
        # A size is not tried before the one below it has been a few times.
        handicaps = [1 + s / 50 for n, s in enumerate(sizes) if not n or self._tried[n - 1] >= 4]
        size, scope = self._sizes.pick(handicaps), self._scopes.pick([1.0] * len(SCOPES) + [2.0])
        if scope < len(SCOPES):
            better = self._with_detour(course, line, SIZES[size], *SCOPES[scope]) or line
        else:
            better = self._with_errand_last(course, line) or line
        saved = max(1 - price_of(better) / price_of(line), 0)
        if scope < len(SCOPES):
            self._tried[size] += 1
            self._sizes.record(size, self._effort.spent - spent, saved)
        self._scopes.record(scope, self._effort.spent - spent, saved)
        return better

    def _with_detour(
        self, course: Course, line: list[Leg], size: int, which: Frozen, most_unseen: int
    ) -> list[Leg] | None:
        space, random = self._space, self._random
        before, inside, after = pick_window(line, size, space.ground.basic_count, random)
        self._effort.spend(60 + 0.7 * len(line))
        states = course.states(before + inside + after)
        start, goal = states[len(before)], course.needed_for(after, states)
        seen = 0
        for state in states[len(before) : len(states) - len(after)]:
            seen |= int.from_bytes(state, "little")
        frozen = self._frozen(start, inside, goal, which)
        legs = self._parts.legs(
            start, goal, frozen, seen.to_bytes(len(start), "little"), most_unseen
        )
        found = self._detour(start, goal, legs, price_of(inside), len(inside))
        if found is None or course.moves(before + found + after) is None:
            return None
        return before + found + after

    def _with_errand_last(self, course: Course, line: list[Leg]) -> list[Leg] | None:
        """Drop a leg with all that rests on it or served it, and reach the lost goals at the end.

        No window holds an errand that is begun early and finished much later.
        """
        self._effort.spend(60)
        place = self._random.randrange(len(line))
        kept, state = course.without(line, place, course.states(line)[place])
        met = tuple([literal for literal in course.end if holds(state, literal)])
        if len(line) - len(kept) > LONGEST_ERRAND or not met:
            return None
        kept = self.course(course.start, met).without_needless(kept)
        start = course.states(kept)[-1]
        frozen = self._frozen(start, [], met, Frozen.NEEDED)
        legs = self._parts.legs(start, course.end, frozen, start, ANY)
        saved, dropped = price_of(line) - price_of(kept), len(line) - len(kept)
        found = self._detour(start, course.end, legs, saved, dropped)
        return None if found is None or course.moves(kept + found) is None else kept + found

    def _detour(
        self, start: bytes, goal: Condition, legs: list[Leg] | None, price: float, length: int
    ) -> list[Leg] | None:
        """One that is no dearer than the stretch of this price and length that it replaces."""
        if legs is None:
            return None
        random = self._random
        most = int(STATES_PER_LEG * (length + 3) / (0.05 + random.random()) ** 0.7)
        detour = Detour(self._space, self._transitions, self._effort, goal, legs, random)
        return detour.search(start, price * (1 + ROUNDING) + 1e-300, random.choice(WEIGHTS), most)

    def _frozen(self, start: bytes, inside: list[Leg], goal: Condition, which: Frozen) -> bytes:
        """Facts that the window leaves alone, such as where the other vehicles and parcels are."""
        random = self._random
        facts = int.from_bytes(start, "little") & (1 << self._space.ground.basic_count) - 1
        outcomes = [outcome for leg in inside for outcome in leg.action.outcomes]
        facts &= ~sum({1 << fact for outcome in outcomes for fact in outcome.deletes})
        if which is Frozen.NEEDED:
            facts &= sum([1 << (x >> 1) for x in goal if not x & 1])
        if which is Frozen.MOST:
            size = 8 * len(start)
            facts &= random.getrandbits(size) | random.getrandbits(size) | random.getrandbits(size)
        return facts.to_bytes(len(start), "little")
