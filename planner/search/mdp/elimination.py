# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The values of one policy in a loop, by sparse Gaussian elimination in floats.

Places are taken out one at a time, those that fill the fewest new entries first. A pivot is the sum
of its row's chances, as in the method of Grassmann, Taksar and Heyman, so nothing is subtracted.
"""

from planner.search.mdp.loop import Loop
from planner.support.vectors import NONE, Columns, IntColumn, RealColumn

PLACE_WORK, ENTRY_WORK = 16, 1.5  # in the unit of `Graph.work`
MOST_FILL = 20  # entries for each of the loop's own; more would take too much memory
FREE_FILL = 2e7


class Factors:
    """`factor` records the elimination for a policy, and `solve` repeats it on any gains."""

    # By place. Its row is a stretch of the entries, with room to grow.
    start: IntColumn
    length: IntColumn
    room: IntColumn
    exits: RealColumn  # the chance of leaving; once the place is out, the pivot
    first_link: IntColumn  # to the rows that have an entry for it
    sources: IntColumn  # how many of those are still in; NONE once it is out itself
    spot: IntColumn  # its entry in the row that is being taken out, or NONE
    met_in: IntColumn  # the last step that found it in the row which is being changed
    # By turn:
    order: IntColumn
    end_of_steps: IntColumn
    waiting: IntColumn
    # By entry:
    column: IntColumn
    weight: RealColumn
    # By link:
    source: IntColumn
    next_link: IntColumn
    # By step, which adds a share of one row to another:
    changed: IntColumn
    share: RealColumn

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        names = "start", "length", "room", "first_link", "sources", "spot", "met_in"
        places = dict.fromkeys((*names, "order", "end_of_steps", "waiting"), NONE)
        self._by_place = Columns(self, exits=0.0, **places)
        self._by_entry = Columns(self, column=NONE, weight=0.0)
        self._by_link = Columns(self, source=NONE, next_link=NONE)
        self._by_step = Columns(self, changed=NONE, share=0.0)
        self.is_singular = False  # the last policy has a trap, as far as floats can tell

    def factor(self, policy: IntColumn) -> bool:
        """Whether the policy, a row for each place, is eliminated within the loop's budget."""
        loop = self._loop
        self._load(policy)
        most_entries = min(FREE_FILL + MOST_FILL * float(self._entries), 1e9)
        count, most_fill = loop.size, 4.0
        while count:
            kept = 0
            for turn in range(count):
                loop.graph.tick()
                place = self.waiting[turn]
                if self.sources[place] * float(self.length[place]) > most_fill:
                    self.waiting[kept] = place
                    kept += 1
                elif not self._take_out(place):
                    self.is_singular = True
                    return False
                elif loop.work > loop.budget or self._entries > most_entries:
                    return False
            loop.work += count
            if loop.work + 2 * ENTRY_WORK * kept * most_fill > loop.budget:
                return False  # each that is left costs about that, or more
            count, most_fill = kept, 1.5 * most_fill
        return True

    def _load(self, policy: IntColumn) -> None:
        loop = self._loop
        self._by_place.fit(self, loop.size + 1)
        self._entries = self._links = self._steps = self._turns = 0
        self.is_singular = False
        for place in range(loop.size):
            self.first_link[place] = self.spot[place] = self.met_in[place] = NONE
            self.sources[place] = self.length[place] = self.room[place] = 0
            self.waiting[place] = place
        for place in range(loop.size):
            row = policy[place]
            self.exits[place] = loop.leaving[row]
            self._move(place, loop.first_entry[row + 1] - loop.first_entry[row])
            for entry in range(loop.first_entry[row], loop.first_entry[row + 1]):
                self._append(place, loop.column[entry], loop.chance[entry])
        loop.work += PLACE_WORK * float(loop.size) + self._entries

    def _move(self, place: int, room: int) -> None:
        """Give the place's row this much room, after all the others."""
        old, new = self.start[place], self._entries
        self._entries += room
        self._by_entry.fit(self, self._entries)
        for offset in range(self.length[place]):
            self.column[new + offset] = self.column[old + offset]
            self.weight[new + offset] = self.weight[old + offset]
        self.start[place], self.room[place] = new, room

    def _append(self, place: int, column: int, weight: float) -> None:
        if self.length[place] == self.room[place]:
            self._move(place, 2 * self.room[place] + 2)
        entry, link = self.start[place] + self.length[place], self._links
        self.column[entry], self.weight[entry] = column, weight
        self.length[place] += 1
        if link == self._by_link.room:
            self._by_link.fit(self, link + 1)
        self.source[link], self.next_link[link] = place, self.first_link[column]
        self.first_link[column] = link
        self.sources[column] += 1
        self._links += 1

    def _take_out(self, place: int) -> bool:
        """Put the place's row in each row that leads to it. False if it leads nowhere."""
        first, end = self.start[place], self.start[place] + self.length[place]
        pivot = self.exits[place]
        for entry in range(first, end):
            pivot += self.weight[entry]
            self.spot[self.column[entry]] = entry
            self.sources[self.column[entry]] -= 1
        if pivot < 1e-290:
            return False
        self._by_step.fit(self, self._steps + self.sources[place])
        self.sources[place], link = NONE, self.first_link[place]
        while link != NONE:
            if self.sources[self.source[link]] != NONE:
                self._substitute(self.source[link], place, pivot)
            link = self.next_link[link]
        for entry in range(first, end):
            self.spot[self.column[entry]] = NONE
        self.exits[place], self.order[self._turns] = pivot, place
        self.end_of_steps[self._turns] = self._steps
        self._turns += 1
        return True

    def _substitute(self, other: int, place: int, pivot: float) -> None:
        step, entry = self._steps, self.start[other]
        self.length[other] -= 1
        last = entry + self.length[other]
        while self.column[entry] != place:
            entry += 1
        share = self.weight[entry] / pivot
        self.column[entry], self.weight[entry] = self.column[last], self.weight[last]
        self.changed[step], self.share[step] = other, share
        self._steps += 1
        self.exits[other] += share * self.exits[place]
        self.met_in[other] = step  # a way back to itself is dropped: the pivots make up for it
        for entry in range(self.start[other], last):
            column = self.column[entry]
            if self.spot[column] != NONE:
                self.weight[entry] += share * self.weight[self.spot[column]]
                self.met_in[column] = step
        for entry in range(self.start[place], self.start[place] + self.length[place]):
            if self.met_in[self.column[entry]] != step:
                self._append(other, self.column[entry], share * self.weight[entry])
        self._loop.work += ENTRY_WORK * (8 + self.length[other] + self.length[place])

    def solve(self, values: RealColumn) -> None:
        """Replace the gain of each place by the mean sum of the gains of a run from there."""
        first = 0
        for turn in range(self._turns):
            gain = values[self.order[turn]]
            for step in range(first, self.end_of_steps[turn]):
                values[self.changed[step]] += self.share[step] * gain
            first = self.end_of_steps[turn]
        for turn in range(self._turns - 1, -1, -1):
            self._loop.graph.tick()
            place = self.order[turn]
            total = values[place]
            for entry in range(self.start[place], self.start[place] + self.length[place]):
                total += self.weight[entry] * values[self.column[entry]]
            values[place] = total / self.exits[place]
        self._loop.work += 2.0 * self._turns + self._steps
