# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The nodes of binary decision diagrams, in arrays, and the loops over them. See `bdds`.

An *edge* is twice the number of a node, plus 1 if it negates that node. Node 0 is "true", and no
high edge negates, so each function has one edge. A node always comes after those below it.

Interpreted, an exception from a signal can come at any call or turn of a loop. So a table is
made aside and put in place whole, and there is no call between the writes of one entry.
"""

from collections.abc import Sequence
from typing import Any

from planner.support.errors import LimitReached
from planner.support.process import allocated
from planner.support.vectors import Columns, IntColumn, Ints, ints

MOST_NODES = 2**25  # about 1.2 GB at the peak
LEAST_COLLECTED = 2**18  # nodes; a smaller store keeps its dead ones
STEPS_AT_A_TIME = 2**14
_LEAST_SLOTS, _USUAL_RESULTS, _MOST_RESULTS = 2**10, 2**18, 2**22

# The names with an underscore are C numbers when compiled, which cannot be imported.
TRUE, FALSE = _TRUE, _FALSE = 0, 1
MEET, RENAME = _MEET, _RENAME = -1, -2
_UNKNOWN, _JOINING = -1, -2


def _hashed(first: int, second: int, third: int) -> int:
    mixed = first * 1_640_531_527 + second * 2_066_422_711 + third * 1_274_126_177
    return ((mixed ^ mixed >> 31) & 0x7FFFFFFF) * 1_597_334_677 >> 24


class Store:
    nodes: IntColumn  # four numbers each: variable, high edge, low edge, and the latest visit
    stack: IntColumn  # five numbers a call: its three arguments, its variable, its high result

    def __init__(self, variables: int, size: int = 0) -> None:
        """`size` is the number of nodes to expect."""
        self.variables, self.size, self._visit = variables, 1, 0
        self._columns = Columns(self, nodes=0)
        self.nodes[0] = variables
        self.stack, self.top = ints(5 * variables + 10, 0), 0
        self._rehash(max(1 << (2 * size - 1).bit_length(), _LEAST_SLOTS))
        self._remember(_LEAST_SLOTS)
        self.steps_left = STEPS_AT_A_TIME
        self.crowded_at = min(max(2 * size, LEAST_COLLECTED), (size + MOST_NODES) // 2)
        self.paused = 0  # operations, whose stacks hold edges
        self.handles: dict[int, Any] = {}  # by edge, a weak reference to its `Bdd`
        self.counts = {_TRUE: 1 << variables, _FALSE: 0}  # by edge, its assignments

    def variable(self, edge: int) -> int:
        return self.nodes[edge >> 1 << 2]

    def half(self, edge: int, variable: int, value: bool) -> int:
        """What is left of the function once this variable, or none above it, has a value."""
        at = edge >> 1 << 2
        return self.nodes[at + 2 - value] ^ edge & 1 if self.nodes[at] == variable else edge

    def node(self, variable: int, high: int, low: int) -> int:
        if high == low:
            return high
        if 2 * self.size > self._last_slot:
            self._rehash(2 * self._last_slot + 2)
        negated = high & 1
        high, low = high ^ negated, low ^ negated
        slot = _hashed(variable, high, low) & self._last_slot
        while self._slots[slot]:
            at = self._slots[slot] << 2
            same = self.nodes[at + 1] == high and self.nodes[at + 2] == low
            if same and self.nodes[at] == variable:
                return at >> 1 | negated
            slot = slot + 1 & self._last_slot
        at = self.size << 2
        if at + 4 > self._columns.room:
            self._columns.fit(self, at + 4)
        self.nodes[at], self.nodes[at + 1], self.nodes[at + 2] = variable, high, low
        self.size += 1
        self._slots[slot] = at >> 2
        return at >> 1 | negated

    def _rehash(self, room: int) -> None:
        if self.size >= MOST_NODES:
            raise LimitReached("memory")
        allocated(8 * room)  # with the nodes that will fill it
        slots, last = ints(room, 0), room - 1
        for number in range(1, self.size):
            at = number << 2
            slot = _hashed(self.nodes[at], self.nodes[at + 1], self.nodes[at + 2]) & last
            while slots[slot]:
                slot = slot + 1 & last
            slots[slot] = number
        self._slots, self._last_slot = slots, last

    def _remember(self, room: int) -> None:
        """Four numbers a result: the three arguments, and the edge. A newer one takes its place."""
        allocated(16 * room)
        self._results, self._last_result = ints(4 * room, _UNKNOWN), room - 1

    def renew(self) -> None:
        """Allow more steps. The more work there has been, the more results are worth keeping."""
        self.steps_left = STEPS_AT_A_TIME
        if self._last_result + 1 < min(max(self.size // 2, _USUAL_RESULTS), _MOST_RESULTS):
            self._remember(4 * self._last_result + 4)

    def run(self, top: int, first: int, second: int, how: int) -> int:
        """The edge that answers a call, and then all those in `stack[:top]` that wait for it.

        If `how` is a cube of variables, the call is for the conjunction, with those quantified
        away. `MEET` asks only whether that is satisfiable. `RENAME` gives the first with each
        variable v of the second, a cube, turned into v ^ 1.

        Once the steps are used up it gives -1, and leaves the next call at `stack[self.top]`.
        """
        while self.steps_left > 0:
            self.steps_left -= 1
            result = variable = _UNKNOWN
            if how == _RENAME:
                variable = self.variable(first)
                second = self._from(second, variable)
                if second == _TRUE:
                    result = first
            else:
                if first > second:
                    first, second = second, first
                if first == _FALSE or first == second ^ 1:
                    result = _FALSE
                else:
                    first = _TRUE if first == second else first
                    variable = min(self.variable(first), self.variable(second))
                    if how > _TRUE:
                        how = self._from(how, variable)
                    if first == _TRUE and how <= _TRUE:
                        result = second if how == _TRUE else _TRUE
            if result == _UNKNOWN:
                at = (_hashed(first, second, how) & self._last_result) << 2
                if (
                    self._results[at] != first
                    or self._results[at + 1] != second
                    or self._results[at + 2] != how
                ):
                    self._put(top, first, second, how)
                    self.stack[top + 3], self.stack[top + 4] = variable, _UNKNOWN
                    top += 5
                    first = self.half(first, variable, True)
                    second = self.half(second, variable, True)
                    continue
                result = self._results[at + 3]
            while True:  # hand the result up, until some call needs another
                if not top:
                    return result
                first, second, how = self.stack[top - 5], self.stack[top - 4], self.stack[top - 3]
                variable, high = self.stack[top - 2], self.stack[top - 1]
                either = how == _MEET or (how > _TRUE and self.variable(how) == variable)
                if high == _UNKNOWN:
                    if not (either and result == _TRUE):
                        self.stack[top - 1] = result
                        first = self.half(first, variable, False)
                        if how != _RENAME:
                            second = self.half(second, variable, False)
                        break
                elif high == _JOINING:
                    result ^= 1
                elif not either:
                    if how == _RENAME and self.variable(second) == variable:
                        variable ^= 1
                    result = self.node(variable, high, result)
                elif high != _FALSE:
                    self.stack[top - 1] = _JOINING
                    first, second, how = high ^ 1, result ^ 1, _TRUE
                    break
                at = (_hashed(first, second, how) & self._last_result) << 2
                self._results[at], self._results[at + 1] = first, second
                self._results[at + 2], self._results[at + 3] = how, result
                top -= 5
        self._put(top, first, second, how)
        self.top = top
        return _UNKNOWN

    def _put(self, top: int, first: int, second: int, how: int) -> None:
        self.stack[top], self.stack[top + 1], self.stack[top + 2] = first, second, how

    def _from(self, cube: int, variable: int) -> int:
        """The cube without the variables above this one."""
        if variable == self.variables:
            return _TRUE
        while self.nodes[cube << 1] < variable:
            cube = self.nodes[(cube << 1) + 1]
        return cube

    def _reached(self, root: int) -> Ints:
        """Each edge from this one down, but for the constants. A node's visit tells its signs."""
        if self._visit > 1 << 30:
            for number in range(self.size):
                self.nodes[4 * number + 3] = 0
            self._visit = 0
        self._visit += 4
        edges = Ints()
        self._enter(root, edges)
        while edges.has_next():
            edge = edges.take()
            self._enter(self.half(edge, self.variable(edge), True), edges)
            self._enter(self.half(edge, self.variable(edge), False), edges)
        self.steps_left = max(self.steps_left - edges.size, 0)
        return edges

    def _enter(self, edge: int, edges: Ints) -> None:
        at, sign = (edge >> 1 << 2) + 3, 1 << (edge & 1)
        visit = max(self.nodes[at], self._visit)
        if edge > _FALSE and not visit & sign:
            self.nodes[at] = visit | sign
            edges.push(edge)

    def node_count(self, root: int) -> int:
        edges, count = self._reached(root), 1
        for place in range(edges.size):
            edge = edges.items[place]
            count += not (edge & 1 and self.nodes[(edge >> 1 << 2) + 3] & 1)
        return count

    def implied(self, root: int) -> list[int]:
        """2v for each variable v that must be true, and 2v + 1 for each that must be false."""
        edges = self._reached(root)
        values = ints(self.variables, 0)  # 1 if some path makes it true, plus 2 if one false
        furthest = ints(self.variables, 0)  # that an edge leads from it, leaving the rest free
        for place in range(edges.size):
            edge = edges.items[place]
            variable = self.variable(edge)
            for side in range(2):
                below = self.half(edge, variable, not side)
                if below != _FALSE:
                    values[variable] |= 1 << side
                    furthest[variable] = max(furthest[variable], self.variable(below))
        literals, free_until = [], 0
        for variable in range(self.variables):
            if variable >= free_until and 0 < values[variable] < 3:
                literals.append(2 * variable + values[variable] - 1)
            free_until = max(free_until, furthest[variable])
        return literals

    def first(self, edge: int) -> list[int]:
        """The true variables of the assignment that makes each false if it can, from the top."""
        true = []
        while edge > _FALSE:
            variable = self.variable(edge)
            value = self.half(edge, variable, False) == _FALSE
            if value:
                true.append(variable)
            edge = self.half(edge, variable, value)
        return true

    def copied(self, roots: Sequence[int]) -> tuple["Store", list[int]]:
        """A store with only the nodes that these edges need; and the edges there."""
        moved, size = ints(self.size, 0), 1  # first 1 for a node that is needed, then its new edge
        for root in roots:
            moved[root >> 1] = 1
        for number in range(self.size - 1, 0, -1):
            if moved[number]:
                moved[self.nodes[4 * number + 1] >> 1] = 1
                moved[self.nodes[4 * number + 2] >> 1] = 1
                size += 1
        store, moved[0] = Store(self.variables, size), _TRUE
        for number in range(1, self.size):
            if moved[number]:
                high, low = self.nodes[4 * number + 1], self.nodes[4 * number + 2]
                low = moved[low >> 1] ^ low & 1
                moved[number] = store.node(self.nodes[4 * number], moved[high >> 1], low)
        return store, [moved[root >> 1] ^ root & 1 for root in roots]
