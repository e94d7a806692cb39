# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Policy iteration in floats, for loops so long that sweeps would take as long as a run.

Elimination only proposes values. Each is kept in two floats, a `base` and a small `shift`, which is
solved for so that every backup has a margin over its own rounding. A bound is what passes those
backups, so an error in the elimination can cost a proof, but cannot give a wrong one.
"""

from planner.search.mdp.elimination import Factors
from planner.search.mdp.loop import Loop
from planner.support.vectors import NONE, Columns, IntColumn, RealColumn

LAST_DIGIT = 2.3e-16
ABOVE, BELOW = 1.0, -1.0
ATTEMPTS = 4  # at a margin that is wide enough
RETRY = 5  # how many times the work, after an elimination has run out of it
ROUNDS, SWEEPS = 3, 3  # of valuing and choosing, and then of the upper bounds, in turn
CLEAR_GAIN = 1e-12  # relative


class PolicyIteration:
    """Improves the choices and the bounds of a loop, within its budget. It can be run again."""

    # By place:
    policy: IntColumn
    base: RealColumn
    shift: RealColumn
    margin: RealColumn

    def __init__(self, loop: Loop) -> None:
        self._loop, self._factors = loop, Factors(loop)
        self._by_place = Columns(self, policy=NONE, base=0.0, shift=0.0, margin=0.0)
        self.is_stuck = False  # floats were too short for the last policy

    def begin(self, unknown: float) -> None:
        """Start on the component that the loop now holds. A bound above this tells nothing yet."""
        self._by_place.fit(self, self._loop.size)
        self._least_work, self._unknown = 0.0, unknown  # less work is not worth a try

    def _steadiest(self, place: int) -> int:
        """Of the rows that can get nearer to an exit, the one that does so most on average.

        A luckiest run may go against the drift, and then its values pass the range of the floats.
        """
        loop, best, least = self._loop, self._loop.choice[place], 1e300
        for row in range(loop.first_row[place], loop.first_row[place + 1]):
            leads_on = loop.gain[row] < 0 if loop.goal else loop.leaving[row] > 0
            mean = loop.size * (loop.leaving[row] + loop.gain[row]) if loop.goal else 0.0
            for entry in range(loop.first_entry[row], loop.first_entry[row + 1]):
                mean += loop.chance[entry] * loop.column[entry]
                leads_on = leads_on or loop.column[entry] < place
            if leads_on and mean < least:
                best, least = row, mean
        return best

    def improve(self) -> bool:
        """Whether the choices become the best that floats can tell, with their values as bounds."""
        loop, self.is_stuck, rounds = self._loop, False, 0
        while loop.budget - loop.work >= self._least_work:
            if not rounds:
                for place in range(loop.size):
                    is_known = loop.upper[place] < self._unknown
                    self.policy[place] = loop.choice[place] if is_known else self._steadiest(place)
            if not self._evaluate():
                break
            rounds += 1
            if rounds < ROUNDS and self._choose_greedily():
                continue
            if not self._adopt():
                break
            # Sweeps carry a gain along a whole run, where each round may take it only one step.
            loop.switches, self._unknown, rounds = 0, 1e301, 0
            for _ in range(SWEEPS):
                loop.descend(0, loop.size)
                if not loop.switches:
                    return True
        return False

    def _choose_greedily(self) -> bool:
        """Take each action that is clearly better by `base`, and tell whether there was one."""
        loop, is_changed = self._loop, False
        for place in range(loop.size):
            least = -CLEAR_GAIN * abs(self.base[place]) - 1e-300
            for row in range(loop.first_row[place], loop.first_row[place + 1]):
                excess = loop.excess(row, place, self.base, loop.gain[row])
                if excess < least and row != self.policy[place]:
                    least, self.policy[place], is_changed = excess, row, True
        loop.work += 2 * loop.work_of(0, loop.size)
        return is_changed

    def prove(self, gap: float) -> bool:
        """Whether the loop gets lower bounds within this gap. It follows `improve`."""
        loop, is_changed = self._loop, False
        while self._shift(BELOW):
            if not self._switch():
                for place in range(loop.size):
                    loop.lower[place] = max(self._value(place, BELOW), loop.goal)
                if (not is_changed or self._adopt()) and self._is_within(gap):
                    return True
                self.is_stuck = True
                break
            is_changed = True
            if not self._evaluate():
                break
        return False

    def _is_within(self, gap: float) -> bool:
        loop = self._loop
        for place in range(loop.size):
            if loop.upper[place] - loop.lower[place] > gap * abs(loop.upper[place]) + 1e-290:
                return False
        return True

    def _evaluate(self) -> bool:
        """Whether `base` becomes the policy's values."""
        loop = self._loop
        before, allowance = loop.work, loop.budget - loop.work
        if not self._factors.factor(self.policy):
            self.is_stuck = self._factors.is_singular
            self._least_work = 0.0 if self.is_stuck else RETRY * allowance
            return False
        self._least_work = loop.work - before
        for place in range(loop.size):
            self.base[place] = loop.gain[self.policy[place]]
        self._factors.solve(self.base)
        return True

    def _adopt(self) -> bool:
        """Whether the policy's values pass as upper bounds. They and it are then the loop's."""
        loop = self._loop
        if not self._shift(ABOVE):
            return False
        for place in range(loop.size):
            value = self._value(place, ABOVE)
            # An old bound on a chance is a true one, but one on a cost may be only a ceiling.
            if value <= loop.upper[place] or loop.goal == 0:
                loop.upper[place], loop.choice[place] = value, self.policy[place]
        return True

    def _value(self, place: int, side: float) -> float:
        value = self.base[place] + self.shift[place]
        return value + side * LAST_DIGIT * abs(value)

    def _shift(self, side: float) -> bool:
        """Whether the values can be shifted to this side of the backups of the policy."""
        loop = self._loop
        for place in range(loop.size):
            self.margin[place] = 0.0
        for _ in range(ATTEMPTS):
            for place in range(loop.size):
                row = self.policy[place]
                excess = loop.excess(row, place, self.base, loop.gain[row])
                self.shift[place] = excess + side * (3 * loop.error + self.margin[place])
            self._factors.solve(self.shift)
            loop.work += loop.work_of(0, loop.size)
            if self._passes(side):
                return True
            for place in range(loop.size):
                self._widen(place)
        self.is_stuck = True
        return False

    def _passes(self, side: float) -> bool:
        for place in range(self._loop.size):
            if not (self._slack(self.policy[place], place, side) >= 0 and self.base[place] < 1e299):
                return False
        return True

    def _widen(self, place: int) -> None:
        """Make the margin cover the rounding of the shifts themselves."""
        loop, row, size = self._loop, self.policy[place], abs(self.shift[place])
        for entry in range(loop.first_entry[row], loop.first_entry[row + 1]):
            size += loop.chance[entry] * abs(self.shift[loop.column[entry]])
        self.margin[place] = 8 * self.margin[place] + 4 * loop.rounding * size + 1e-305

    def _slack(self, row: int, place: int, side: float) -> float:
        """The least by which the shifted value of the place is to this side of the row's backup."""
        loop = self._loop
        excess = loop.excess(row, place, self.base, loop.gain[row])
        error = loop.error
        excess += loop.excess(row, place, self.shift, 0.0)
        return -side * excess - error - loop.error

    def _switch(self) -> bool:
        """Take each action that refutes a lower bound, and tell whether there was one."""
        loop, is_refuted = self._loop, False
        for place in range(loop.size):
            loop.graph.tick()
            least = 0.0
            for row in range(loop.first_row[place], loop.first_row[place + 1]):
                slack = self._slack(row, place, BELOW)
                if slack < least:
                    least, self.policy[place], is_refuted = slack, row, True
        loop.work += 2 * loop.work_of(0, loop.size)
        return is_refuted
