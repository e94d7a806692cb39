"""Plan neighbourhood search: one window of a weak plan after another is solved afresh."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from random import Random

from planner.factored.formulas import fact_of, is_positive
from planner.factored.ground import Condition, holds
from planner.factored.matching import Bounds
from planner.replan.improvement import tuning
from planner.replan.improvement.determinisation import Determinisation, Operator, price_of
from planner.replan.improvement.effort import Effort
from planner.replan.improvement.subproblem import Subproblem
from planner.replan.improvement.subtasks import Subtasks
from planner.replan.improvement.window_repair import WindowRepair
from planner.replan.improvement.windows import pick_window
from planner.replan.weak.dead_ends import DeadEnds

ROUNDING = 1e-9
Sequential = list[Operator]  # a weak plan, as a classical plan in the determinisation


class Frozen(Enum):
    """Of the facts that a window leaves true, those that its repair may not delete either."""

    ALL = auto()
    NEEDED = auto()
    MOST = auto()  # at random


# What is frozen, and how many facts from outside the window's own states an action may need.
ANY = 1000
SCOPES = [
    *[(Frozen.ALL, unseen) for unseen in (0, 1, ANY)],
    *[(frozen, unseen) for frozen in (Frozen.NEEDED, Frozen.MOST) for unseen in (1, ANY)],
]


class _Bandit:
    """Gives each option a share of the work that grows with what it has lately saved."""

    def __init__(self, count: int) -> None:
        self._spent, self._saved = [0.0] * count, [0.0] * count

    def pick(self, handicaps: Sequence[float]) -> int:
        """One of the first options. A handicap divides the share."""
        return min(
            range(len(handicaps)),
            key=lambda n: handicaps[n] * self._spent[n] / (tuning.CURIOSITY + self._saved[n]),
        )

    def record(self, option: int, work: float, share_saved: float) -> None:
        self._spent = [tuning.MEMORY * each for each in self._spent]
        self._saved = [tuning.MEMORY * each for each in self._saved]
        self._spent[option] += work
        self._saved[option] += share_saved


class NeighbourhoodSearch:
    def __init__(
        self, dead_ends: DeadEnds, determinisation: Determinisation, effort: Effort
    ) -> None:
        self.dead_ends, self.determinisation, self.effort = dead_ends, determinisation, effort
        self._space, self._random = dead_ends.space, Random(0)
        self._subtasks = Subtasks(self._space, determinisation, effort)
        self._sizes, self._scopes = _Bandit(len(tuning.SIZES)), _Bandit(len(SCOPES) + 1)
        self._tried = [0] * len(tuning.SIZES)

    def subproblem(
        self, start: bytes, end: Condition, ranges: dict[int, Bounds] | None = None
    ) -> Subproblem:
        return Subproblem(start, end, ranges or {}, self.dead_ends, self.effort)

    def improved(
        self, subproblem: Subproblem, plan: Sequential, patience: float, worth: float
    ) -> Iterator[Sequential]:
        """Plans that are each no dearer than the last, until so many windows bring no gain.

        `worth` is the share of the controller's cost that a unit of this plan's price is.
        """
        failures, better = 0, subproblem.eliminated(plan)
        while True:
            saved = price_of(plan) - price_of(better)
            if saved > ROUNDING * price_of(plan):
                self.effort.earn(saved * worth)
                failures = 0
            yield (plan := better)
            if failures >= patience or self.effort.left() <= 0 or not price_of(plan):
                return
            failures += 1
            better = self._attempt(subproblem, plan)

    def _attempt(self, subproblem: Subproblem, plan: Sequential) -> Sequential:
        spent = self.effort.spent
        sizes = [size for size in tuning.SIZES if size < 2 * len(plan)] or tuning.SIZES[:1]
        # A size is not tried before the one below it has been a few times.
        handicaps = [1 + s / 50 for n, s in enumerate(sizes) if not n or self._tried[n - 1] >= 4]
        size, scope = self._sizes.pick(handicaps), self._scopes.pick([1.0] * len(SCOPES) + [2.0])
        if scope < len(SCOPES):
            better = self._repaired(subproblem, plan, tuning.SIZES[size], SCOPES[scope]) or plan
        else:
            better = self._with_dependent_steps_last(subproblem, plan) or plan
        saved = max(1 - price_of(better) / price_of(plan), 0)
        if scope < len(SCOPES):
            self._tried[size] += 1
            self._sizes.record(size, self.effort.spent - spent, saved)
        self._scopes.record(scope, self.effort.spent - spent, saved)
        return better

    def _repaired(
        self, subproblem: Subproblem, plan: Sequential, size: int, scope: tuple[Frozen, int]
    ) -> Sequential | None:
        """The plan with a window of this size solved afresh, at no higher price; or None."""
        which, most_unseen = scope
        ground, random = self._space.ground, self._random
        width = ground.basic_count + len(ground.numbers)
        before, inside, after = pick_window(plan, size, width, random)
        self.effort.spend(60 + 0.7 * len(plan))
        states = subproblem.states(before + inside + after)
        start = states[len(before)]
        window = subproblem.up_to(start, after, states)
        seen = 0
        for state in states[len(before) : len(states) - len(after)]:
            seen |= int.from_bytes(state, "little")
        frozen = self._frozen(start, inside, window.end, which)
        operators = self._subtasks.operators(
            start, window.wanted(), frozen, seen.to_bytes(len(start), "little"), most_unseen
        )
        found = self._repair(window, operators, price_of(inside), len(inside))
        if found is None or subproblem.steps(before + found + after) is None:
            return None
        return before + found + after

    def _with_dependent_steps_last(
        self, subproblem: Subproblem, plan: Sequential
    ) -> Sequential | None:
        """The plan less one step and all that depend on it or serve it, with its lost goals last.

        No window holds a job that is begun early and finished much later.
        """
        self.effort.spend(60)
        place = self._random.randrange(len(plan))
        kept, state = subproblem.without(plan, place, subproblem.states(plan)[place])
        met = tuple([literal for literal in subproblem.end if holds(state, literal)])
        if len(plan) - len(kept) > tuning.MOST_DEPENDENT or not met:
            return None
        kept = self.subproblem(subproblem.start, met).eliminated(kept)
        start = subproblem.states(kept)[-1]
        frozen = self._frozen(start, [], met, Frozen.NEEDED)
        operators = self._subtasks.operators(start, subproblem.wanted(), frozen, start, ANY)
        saved, dropped = price_of(plan) - price_of(kept), len(plan) - len(kept)
        found = self._repair(subproblem.up_to(start, [], []), operators, saved, dropped)
        return None if found is None or subproblem.steps(kept + found) is None else kept + found

    def _repair(
        self, window: Subproblem, operators: Sequential | None, price: float, length: int
    ) -> Sequential | None:
        """Steps that are no dearer than the stretch of this price and length that they replace."""
        if operators is None:
            return None
        random = self._random
        luck = (0.05 + random.random()) ** 0.7  # a few windows get up to eight times the states
        most = int(tuning.STATES_PER_STEP * (length + tuning.SPARE_STEPS) / luck)
        repair = WindowRepair(self._space, self.effort, window, operators, random)
        bound = price * (1 + ROUNDING) + 1e-300  # an equal price will do, even if it is 0
        return repair.search(bound, random.choice(tuning.WEIGHTS), most)

    def _frozen(self, start: bytes, inside: Sequential, goal: Condition, which: Frozen) -> bytes:
        """Facts that the window leaves alone, such as where the other vehicles and parcels are."""
        random = self._random
        facts = int.from_bytes(start, "little") & (1 << self._space.ground.basic_count) - 1
        outcomes = [outcome for operator in inside for outcome in operator.action.outcomes]
        facts &= ~sum({1 << fact for outcome in outcomes for fact in outcome.deletes})
        if which is Frozen.NEEDED:
            facts &= sum([1 << fact_of(x) for x in goal if is_positive(x)])
        if which is Frozen.MOST:
            size = 8 * len(start)
            facts &= random.getrandbits(size) | random.getrandbits(size) | random.getrandbits(size)
        return facts.to_bytes(len(start), "little")
