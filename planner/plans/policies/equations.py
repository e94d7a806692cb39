# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The equations of one strongly connected part of a Markov chain.

Nothing here subtracts, so a loop that is left once in 1e40 rounds loses no digit. The numbers have
exponents of their own, since a chance along a long path would underflow a float.

The search eliminates states in the same way (search/mdp). This is written apart from that on
purpose, since it checks the search's figures: a shared mistake would pass.
"""

from math import inf

from planner.support.errors import PlannerError
from planner.support.limits import Limits
from planner.support.vectors import Columns, Heap, IntColumn, Ints, RealColumn, reals

STEP = 2.0**256  # a mantissa is within this factor of 1, so the product of three is a float
ACCURACY = 1e-12  # relative, where a part is solved by iteration
FIRST_SHARE = 50  # multiplications for each move, before iteration gets its first turn


class TooTangled(PlannerError):
    """Solving the chain exactly would take more than the effort allowed."""


class Wides:
    """A column of numbers of any size, none negative. Each is `mantissa * STEP ** exponent`."""

    mantissa: RealColumn
    exponent: IntColumn

    def __init__(self, size: int = 0) -> None:
        self._columns = Columns(self, mantissa=0.0, exponent=0)
        self.fit(size)

    def fit(self, size: int) -> None:
        self._columns.fit(self, size)

    def put(self, place: int, mantissa: float, exponent: int) -> None:
        while STEP < mantissa < 1.797e308:
            mantissa, exponent = mantissa / STEP, exponent + 1
        while 0 < mantissa * STEP < 1:
            mantissa, exponent = mantissa * STEP, exponent - 1
        self.mantissa[place], self.exponent[place] = mantissa, exponent if mantissa else 0

    def add(self, place: int, mantissa: float, exponent: int) -> None:
        if not mantissa:
            return
        own, scale = self.mantissa[place], self.exponent[place]
        if own and scale < exponent:
            own = _scaled(own, scale - exponent)
        elif own and scale > exponent:
            mantissa, exponent = _scaled(mantissa, exponent - scale), scale
        self.put(place, own + mantissa, exponent)

    def add_product(self, place: int, one: "Wides", at: int, other: "Wides", by: int) -> None:
        self.add(
            place, one.mantissa[at] * other.mantissa[by], one.exponent[at] + other.exponent[by]
        )

    def put_quotient(self, place: int, one: "Wides", at: int, other: "Wides", by: int) -> None:
        self.put(
            place, one.mantissa[at] / other.mantissa[by], one.exponent[at] - other.exponent[by]
        )

    def real(self, place: int) -> float:
        return _scaled(self.mantissa[place], self.exponent[place])


def _scaled(mantissa: float, exponent: int) -> float:
    for _ in range(min(abs(exponent), 8)):  # by then it is 0 or infinite
        mantissa = mantissa * STEP if exponent > 0 else mantissa / STEP
    return mantissa


class Equations:
    """For each state: value = (constant + sum of weight * value) / (leaving + sum of weights).

    The moves of a state are a run of places in `target` and `weight`, with room to grow. States
    are bypassed one by one, first those that add the fewest moves. That fills a tangled part in;
    but runs mix quickly in such a part, so iteration on the rest takes turns with it.
    """

    first: IntColumn
    length: IntColumn
    room: IntColumn
    place_of: IntColumn  # of the move to this state, in the row that is being changed
    entries: IntColumn  # how many states that remain move here; -1 once it is bypassed
    last_link: IntColumn
    target: IntColumn
    source: IntColumn  # by link; the links into one state are a list
    earlier_link: IntColumn

    def __init__(self, limits: Limits, effort: float) -> None:
        self.limits, self.effort = limits, effort
        self._by_state = Columns(
            self, first=0, length=0, room=0, place_of=0, entries=0, last_link=0
        )
        self._by_move = Columns(self, target=0)
        self._by_link = Columns(self, source=0, earlier_link=0)
        self.weight, self.share, self.leaving, self.total = Wides(), Wides(), Wides(), Wides()
        self.values = Wides()  # the constants, until `solve` has replaced them
        self._pivots, self._queue = Ints(), Heap()

    def reset(self, size: int) -> None:
        """Start anew, with the states below `size` and no moves."""
        self.size, self._moves, self._links = size, 1, 1  # place 0 stands for none
        self._by_state.fit(self, size)
        self.leaving.fit(size)
        self.total.fit(size)
        self.values.fit(size)
        self._pivots.clear()
        self._queue.clear()
        for state in range(size):
            self.length[state] = self.room[state] = self.entries[state] = self.last_link[state] = 0
            self.leaving.put(state, 0, 0)

    def move(self, state: int, target: int) -> int:
        """The place of the move, which is made if need be. `mark` the state when it is complete."""
        if self.place_of[target]:
            return self.place_of[target]
        if self.length[state] == self.room[state]:
            self._relocate(state)
        place = self.place_of[target] = self.first[state] + self.length[state]
        self.length[state] += 1
        self.target[place] = target
        self.weight.put(place, 0, 0)
        link = self._links
        self._links += 1
        self._by_link.fit(self, self._links)
        self.source[link], self.earlier_link[link] = state, self.last_link[target]
        self.last_link[target] = link
        self.entries[target] += 1
        return place

    def mark(self, state: int, changing: bool) -> None:
        """Fill `place_of` for the moves of this state, or else empty it again."""
        for place in range(self.first[state], self.first[state] + self.length[state]):
            self.place_of[self.target[place]] = place if changing else 0

    def _relocate(self, state: int) -> None:
        old, new = self.first[state], self._moves
        self.first[state], self.room[state] = new, 2 * self.length[state] + 4
        self._moves += self.room[state]
        self._by_move.fit(self, self._moves)
        self.weight.fit(self._moves)
        for step in range(self.length[state]):
            self._copy(old + step, new + step)

    def _copy(self, old: int, new: int) -> None:
        self.target[new] = self.target[old]
        self.weight.put(new, self.weight.mantissa[old], self.weight.exponent[old])
        self.place_of[self.target[new]] = new

    def solve(self) -> None:
        """Replace the constants in `values` by the solution. It may be called again."""
        values, passed, budget = self.values, 0, float(FIRST_SHARE * self._moves)
        if not self._pivots.size and not self._queue.size:
            for state in range(self.size):
                self._queue.push(self._work(state), state)
            self.effort += budget
            self._eliminate(budget)
        while True:
            for turn in range(passed, self._pivots.size):
                state = self._pivots.items[turn]
                link = self.last_link[state]
                while link:
                    if self.source[link] >= 0:
                        values.add_product(self.source[link], self.share, link, values, state)
                    link = self.earlier_link[link]
            passed = self._pivots.size
            if not self._queue.size or self._iterate(budget):
                break
            if self.effort < 0:
                raise TooTangled("the plan's loops are too tangled to solve exactly")
            budget = min(2 * budget, self.effort + 1)
            self._eliminate(4 * budget)
        for turn in range(passed - 1, -1, -1):
            state = self._pivots.items[turn]
            for place in range(self.first[state], self.first[state] + self.length[state]):
                values.add_product(state, self.weight, place, values, self.target[place])
            values.put_quotient(state, values, state, self.total, state)

    def _work(self, state: int) -> float:
        return 1.0 * self.entries[state] * self.length[state]

    def _eliminate(self, budget: float) -> None:
        queue, least = self._queue, self.effort - budget
        while queue.size and self.effort > least:
            expected = queue.least()
            state = queue.pop()
            if self._work(state) > expected:
                queue.push(self._work(state), state)
            else:
                self.limits.check()
                self.effort -= self._work(state) + 1
                self._bypass(state)

    def _add_up(self, state: int) -> None:
        self.total.put(state, self.leaving.mantissa[state], self.leaving.exponent[state])
        for place in range(self.first[state], self.first[state] + self.length[state]):
            self.total.add(state, self.weight.mantissa[place], self.weight.exponent[place])

    def _bypass(self, state: int) -> None:
        """Let each state that moves here move on at once. Its link keeps the share that did."""
        weight, share, link = self.weight, self.share, self.last_link[state]
        self._add_up(state)
        share.fit(link + 1)
        while link:
            source = self.source[link]
            if self.entries[source] < 0:
                self.source[link] = -1
            else:
                self.mark(source, True)
                place = self.place_of[state]
                share.put_quotient(link, weight, place, self.total, state)
                self.length[source] -= 1
                self._copy(self.first[source] + self.length[source], place)
                self.place_of[state] = 0
                self.leaving.add_product(source, share, link, self.leaving, state)
                for place in range(self.first[state], self.first[state] + self.length[state]):
                    if self.target[place] != source:  # a step that stays cancels on both sides
                        joined = self.move(source, self.target[place])
                        weight.add_product(joined, share, link, weight, place)
                self.mark(source, False)
            link = self.earlier_link[link]
        for place in range(self.first[state], self.first[state] + self.length[state]):
            self.entries[self.target[place]] -= 1
        self.entries[state] = -1
        self._pivots.push(state)

    def _iterate(self, budget: float) -> bool:
        """Sweep the rest in floats until an upper and a lower bound meet. True if they did.

        A value is what has been gained so far, plus the chance of being still inside times some
        mean of the part's values. Those lie between the least and the greatest gained / left.
        """
        rest, least = self._queue, self.effort - budget
        gained, left, staying = reals(self.size, 0), reals(self.size, 0), reals(self.size, 1)
        for turn in range(1, rest.size + 1):
            state = rest.items[turn]
            self._add_up(state)
            if self.total.exponent[state] or self.values.exponent[state]:
                return False
        while self.effort > least:
            self.limits.check()
            low, high = inf, 0.0
            for turn in range(1, rest.size + 1):
                state = rest.items[turn]
                gain, out, stay = self.values.real(state), self.leaving.real(state), 0.0
                for place in range(self.first[state], self.first[state] + self.length[state]):
                    weight, target = self.weight.real(place), self.target[place]
                    gain += weight * gained[target]
                    out += weight * left[target]
                    stay += weight * staying[target]
                self.effort -= self.length[state] + 1
                total = out + stay
                gained[state], left[state], staying[state] = gain / total, out / total, stay / total
                low = min(low, gain / out if out * STEP > 1 else 0)
                high = max(high, gain / out if out * STEP > 1 else inf)
            for turn in range(1, rest.size + 1):
                state = rest.items[turn]
                gain = gained[state] + staying[state] * low
                if not staying[state] * (high - low) <= ACCURACY * gain or gain * STEP < 1:
                    break
            else:
                for turn in range(1, rest.size + 1):
                    state = rest.items[turn]
                    self.values.put(state, gained[state] + staying[state] * low, 0)
                return True
        return False
