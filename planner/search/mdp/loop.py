# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""One strongly connected component as a sparse matrix, and Gauss-Seidel sweeps of its bounds.

Each backup is rounded outward by the most that its sum can be wrong, so no bound rests on how many
steps a run takes.
"""

from math import inf, isqrt, nextafter

from planner.search.rows import Rows
from planner.support.vectors import NONE, Columns, IntColumn, RealColumn

UNBOUNDED = inf
LEAST_GAIN = 1e-14  # relative: for less, a node keeps its action
TINY = 1e-306  # what underflow may lose
OVERSHOOT = 0.03  # of the precision of the upper bounds
REPEATS = 8  # full sweeps of one window in a row
FOLLOWINGS = 3  # sweeps of the choices alone, after each of those


class Loop:
    """Its nodes have *places*, in the order of a sweep. Each action is a *row* of *entries*.

    The entries are the outcomes within the component. The others have the chance `leaving`, and
    `gain` is the action's price plus their part of its mean value.
    """

    # By place:
    first_row: IntColumn
    choice: IntColumn  # a row
    lower: RealColumn
    upper: RealColumn
    # By row:
    action: IntColumn
    first_entry: IntColumn
    gain: RealColumn
    leaving: RealColumn
    # By entry:
    column: IntColumn  # a place
    chance: RealColumn

    def __init__(self, graph: Rows, goal: float) -> None:
        self.graph, self.goal = graph, goal
        self._by_place = Columns(self, first_row=0, choice=NONE, lower=0.0, upper=0.0)
        self._by_row = Columns(self, action=NONE, first_entry=0, gain=0.0, leaving=0.0)
        self._by_entry = Columns(self, column=NONE, chance=0.0)
        self.size = self.switches = 0  # the latter counts the changes of a choice
        self.root = NONE  # its place, if it is here
        self.rounding = 0.0  # of a row's sum, as a share of the sizes of its terms
        self.work = self.budget = 0.0

    def reserve(self, places: int, rows: int, entries: int) -> None:
        self._by_place.fit(self, places + 1)
        self._by_row.fit(self, rows + 1)
        self._by_entry.fit(self, entries)

    def work_of(self, start: int, stop: int) -> float:
        """That of one sweep of these places."""
        first, end = self.first_row[start], self.first_row[stop]
        return 0.5 * (end - first + self.first_entry[end] - self.first_entry[first])

    def descend_until_still(self, precision: float, gap: float) -> bool:
        """Whether, within the budget, the upper bounds come to fall by no more than this share.

        One that is within `gap` of the goal's value is as low as it needs to be.
        """
        self._precision, self._low_enough = precision, self.goal * (1 - gap)
        return self._sweep_until_still(False)

    def prove(self, gap: float) -> bool:
        """Whether, within the budget, backups show lower bounds that are within twice this gap.

        They start one gap under the upper bounds. Values that no backup can lower are below the
        true ones, traps or none.
        """
        for place in range(self.size):
            self.lower[place] = max(self.upper[place] - gap * abs(self.upper[place]), self.goal)
        self._gap, self._has_failed = gap, False
        return self._sweep_until_still(True)

    def root_is_near_goal(self, gap: float) -> bool:
        """Whether its value is so near to the least possible that no other bound matters."""
        return self.root != NONE and self.upper[self.root] < self.goal * (1 - gap)

    def _sweep_until_still(self, proving: bool) -> bool:
        """Sweep overlapping windows, so that each stretch is settled before much is built on it.

        Whole sweeps would carry an error along for as many rounds as a run has slips.
        """
        window, moving = max(256, 8 * isqrt(self.size)), True
        while moving:
            moving, start, stop = False, 0, 0
            while stop < self.size:
                stop = min(start + 2 * window, self.size)
                for _ in range(REPEATS):
                    if not (self._lower(start, stop) if proving else self.descend(start, stop)):
                        break
                    moving = True
                    if proving and self._has_failed:
                        return False
                    if not proving:
                        self._follow_choices(start, stop)
                start += window
            if not proving and self.root != NONE and self.upper[self.root] < self._low_enough:
                return True
            if moving and self.work > self.budget:
                return False
        return True

    def _q(self, row: int) -> float:
        total = self.gain[row]
        for entry in range(self.first_entry[row], self.first_entry[row + 1]):
            total += self.chance[entry] * self.upper[self.column[entry]]
        return total

    def _rounded_up(self, value: float) -> float:
        return value + self.rounding * abs(value) + TINY if value else value

    def descend(self, start: int, stop: int) -> bool:
        """Back up the upper bounds, and tell whether one fell far.

        A bound that falls stays above the backup of its choice, so the choices close no trap.
        """
        fell = False
        for place in range(start, stop):
            if not place & 7:
                self.graph.tick()
            best = self.choice[place]
            least = self._q(best)
            bar = least * (1 - LEAST_GAIN if least > 0 else 1 + LEAST_GAIN)
            for row in range(self.first_row[place], self.first_row[place + 1]):
                if row != self.choice[place]:
                    value = self._q(row)
                    if value < bar:
                        best, least, bar = row, value, value
            least = self._rounded_up(least)
            fall = self.upper[place] - least
            if fall > 0:
                self.switches += best != self.choice[place]
                self.upper[place], self.choice[place] = least, best
                if fall > self._precision * abs(least) + 1e-299 and least >= self._low_enough:
                    fell = True
        self.work += self.work_of(start, stop)
        return fell

    def _follow_choices(self, start: int, stop: int) -> None:
        """A few sweeps that weigh no other action: most of the fall, for a part of the work."""
        for _ in range(FOLLOWINGS):
            for place in range(start, stop):
                value = self._rounded_up(self._q(self.choice[place]))
                self.upper[place] = min(self.upper[place], value)
        rows = self.first_row[stop] - self.first_row[start]
        self.work += FOLLOWINGS * self.work_of(start, stop) * (stop - start) / rows

    def excess(self, row: int, place: int, values: RealColumn, gain: float) -> float:
        """The row's backup less the value of its place. `error` becomes the most that it is off.

        Taking differences first keeps equal values equal, and the error small in a long loop.
        """
        own = values[place]
        total, size = gain - self.leaving[row] * own, abs(gain) + self.leaving[row] * abs(own)
        for entry in range(self.first_entry[row], self.first_entry[row + 1]):
            term = self.chance[entry] * (values[self.column[entry]] - own)
            total += term
            size += abs(term)
        self.error = self.rounding * size if size < UNBOUNDED else 0.0
        return total

    def _lower(self, start: int, stop: int) -> bool:
        """Back up the lower bounds, and tell whether one fell.

        One that falls goes a little further, but not past all of its outcomes. A stretch of nearly
        equal values is then soon level, where it would otherwise only tend to that.
        """
        fell = False
        for place in range(start, stop):
            if not place & 7:
                self.graph.tick()
            own, least, best = self.lower[place], 0.0, NONE
            if own <= self.goal:
                continue
            for row in range(self.first_row[place], self.first_row[place + 1]):
                excess = self.excess(row, place, self.lower, self.gain[row])
                if excess - self.error < least:
                    least, best = excess - self.error, row
            if best == NONE:
                continue
            lowest = own
            for entry in range(self.first_entry[best], self.first_entry[best + 1]):
                lowest = min(lowest, self.lower[self.column[entry]])
            further = own + least - OVERSHOOT * self._precision * abs(own)
            value = min(own + least, max(further, lowest))
            value = max(value if value < own else nextafter(own, -UNBOUNDED), self.goal)
            self.lower[place], fell = value, True
            if self.upper[place] - value > 2 * self._gap * abs(value) + 1e-299:
                self._has_failed = True
        self.work += 2 * self.work_of(start, stop)
        return fell
