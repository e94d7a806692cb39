# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Finding the first of many conditions that a state satisfies.

`ConditionIndex` is for a list that changes all the time, as in `replan`. `RuleIndex` takes longer
to build, and is for the fixed list of a plan. A condition is literals and ranges. Only an index
with ranges needs the `Layout` of the task's states.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from math import ceil, floor
from typing import Any

from planner.factored.arithmetic import Field, Layout
from planner.factored.expressions import Range
from planner.support.vectors import Columns, IntColumn

Bounds = tuple[int, Any, Any]  # a `Range`, or a plain tuple like it, which is quicker to make

ALWAYS, RETIRED, RANGES = -1, -2, -3  # in place of the literal that a condition watches
BLOCK = 64  # rules that are tested at once, as the bits of a word
_BITS = [1 << place for place in list(range(BLOCK + 1))]  # from a list: C would overflow a range


class RangeTest:
    """A range, as bounds on the word in its number's field, if the number has a denominator."""

    field: Field | None

    def __init__(self, layout: Layout, wanted: Bounds) -> None:
        self.layout, self.wanted, self.field = layout, wanted, None
        number, low, high = wanted
        if scale := layout.numbers[number].denominator:
            field = self.field = layout.fields[number]
            self.low = ceil(min(max(low * scale, field.low), field.high + 1))
            self.high = floor(max(min(high * scale, field.high), field.low - 1))

    def passes(self, state: bytes) -> bool:
        if self.field is None:
            number, low, high = self.wanted
            return bool(low <= self.layout.value(state, number) <= high)
        return self.low <= self.field.read(state) <= self.high


class RangeTests(dict[Bounds, RangeTest]):
    """The test of each range, made once, since neighbouring conditions share most of theirs."""

    def __init__(self, layout: Layout | None) -> None:
        self.layout = layout

    def __missing__(self, wanted: Bounds) -> RangeTest:
        assert self.layout is not None
        test = self[wanted] = RangeTest(self.layout, wanted)
        return test


def _all_pass(tests: list[RangeTest], state: bytes) -> bool:
    """The one that fails is moved to the front, as it is likely to fail the next state too."""
    for place in range(len(tests)):
        test = tests[place]
        if not test.passes(state):
            if place:
                tests[place], tests[0] = tests[0], test
            return False
    return True


class ConditionIndex:
    """Numbered conjunctions of literals and ranges.

    Each watches the literal that last failed it. States come in runs of near neighbours, so that
    one literal usually rejects the condition again.
    """

    literals: IntColumn
    start: IntColumn
    watched: IntColumn

    def __init__(self, layout: Layout | None = None) -> None:
        self.size = 0
        self._known = RangeTests(layout)
        self._ranges: list[list[RangeTest] | None] = []
        self._by_literal = Columns(self, literals=0)
        self._by_condition = Columns(self, start=0, watched=ALWAYS)

    def add(self, condition: Iterable[int], ranges: Iterable[Bounds] = ()) -> int:
        number, end = self.size, self.start[self.size]
        self._by_condition.fit(self, number + 2)
        self.watched[number] = ALWAYS
        for literal in condition:
            self._by_literal.fit(self, end + 1)
            self.literals[end] = self.watched[number] = literal
            end += 1
        self.start[number + 1] = end
        self._ranges.append([self._known[each] for each in ranges] if ranges else None)
        self.size += 1
        return number

    def retire(self, number: int) -> None:
        """The condition matches nothing from now on."""
        self.watched[number] = RETIRED
        while self.size and self.watched[self.size - 1] == RETIRED:
            self.size -= 1
            self._ranges.pop()

    def first_match(self, state: bytes) -> int:
        """The lowest number whose condition holds, or -1."""
        bits = state
        for number in range(self.size):
            watched = self.watched[number]
            if watched >= 0:
                if not _holds(bits, watched):
                    continue
            elif watched == RETIRED or (watched == RANGES and not self._in_range(number, state)):
                continue
            for place in range(self.start[number], self.start[number + 1]):
                if not _holds(bits, self.literals[place]):
                    self.watched[number] = self.literals[place]
                    break
            else:
                if watched == RANGES or self._in_range(number, state):
                    return number
                self.watched[number] = RANGES
        return -1

    def _in_range(self, number: int, state: bytes) -> bool:
        tests = self._ranges[number]
        return tests is None or _all_pass(tests, state)


def _holds(bits: bytes, literal: int) -> bool:
    return (bits[literal >> 4] >> ((literal >> 1) & 7)) & 1 != literal & 1


def any_holds(state: bytes, clause: Iterable[int]) -> bool:
    bits = state
    for literal in clause:  # noqa: SIM110 (a generator would not compile to a C loop)
        if _holds(bits, literal):
            return True
    return False


class RuleIndex:
    """Finds the first rule that holds. Each is filed under its rarest fact, so most are skipped.

    Shelf `f` holds the rules filed under the fact `f`, and the last shelf those that need no fact
    to be true. A shelf is a run of blocks, and a block is a run of tests. Test `t` reads the fact
    `_facts[t]`, and keeps the block's rules in `_keep[2 * t]` if it is false, or else those in
    `_keep[2 * t + 1]`. `ranges` has those of each rule, if any has some. They are tested last,
    unless the state is outside the hull of the block's.
    """

    def __init__(
        self,
        conditions: Sequence[Sequence[int]],
        ranges: Sequence[Sequence[Range]] = (),
        layout: Layout | None = None,
    ) -> None:
        known, self._has_ranges = RangeTests(layout), any(ranges)
        self._ranges = [[known[each] for each in own] for own in ranges if self._has_ranges]
        self._hulls: list[list[RangeTest]] = []
        uses = Counter(chain.from_iterable(conditions))
        if min(uses, default=0) < 0:
            raise ValueError("a literal is never negative")
        self._count = len(conditions)
        self._width = max(uses, default=-1) // 16 + 1
        self._least_size = layout.size if layout and self._has_ranges else self._width
        rarity = {x: count + (x & 1) * len(conditions) for x, count in uses.items()}
        shelves: list[list[int]] = [[] for _ in range(8 * self._width + 1)]
        for number, condition in enumerate(conditions):
            rarest = min(condition, key=rarity.__getitem__, default=1)
            shelves[8 * self._width if rarest & 1 else rarest >> 1].append(number)
        # Each list starts with one entry, since a view of an empty array cannot be made.
        first_block, first_test, first_rule = [0], [1], [1]
        facts, keep, rules = [0], [0, 0], [0]
        for shelf in shelves:
            for start in range(0, len(shelf), BLOCK):
                block = shelf[start : start + BLOCK]
                for _, fact, if_false, if_true in _tests([conditions[n] for n in block]):
                    facts.append(fact)
                    keep += if_false, if_true
                if self._has_ranges:
                    self._hulls.append([known[x] for x in _hull([ranges[n] for n in block])])
                rules += block
                first_test.append(len(facts))
                first_rule.append(len(rules))
            first_block.append(len(first_test) - 1)
        self._first_block, self._first_test = array("i", first_block), array("i", first_test)
        self._first_rule, self._rules = array("i", first_rule), array("i", rules)
        self._facts, self._keep = array("i", facts), array("Q", keep)

    def first_match(self, state: bytes) -> int:
        """The number of the first rule whose condition holds, or -1."""
        if len(state) < self._least_size:
            return -1
        bits = state
        best = self._search(8 * self._width, state, self._count)
        for place in range(self._width):
            byte, fact = bits[place], 8 * place
            while byte:
                if byte & 1:
                    best = self._search(fact, state, best)
                byte >>= 1
                fact += 1
        return best if best < self._count else -1

    def _search(self, shelf: int, state: bytes, best: int) -> int:
        """The first match on the shelf, or `best` if that comes earlier."""
        bits = state
        for block in range(self._first_block[shelf], self._first_block[shelf + 1]):
            place = self._first_rule[block]
            if self._rules[place] >= best:
                break
            if self._has_ranges and not _all_pass(self._hulls[block], state):
                continue
            alive = 0xFFFF_FFFF_FFFF_FFFF
            alive >>= 64 - (self._first_rule[block + 1] - place)
            for test in range(self._first_test[block], self._first_test[block + 1]):
                fact = self._facts[test]
                alive &= self._keep[2 * test + ((bits[fact >> 3] >> (fact & 7)) & 1)]
                if not alive:
                    break
            while alive:
                if alive & 1:
                    rule = self._rules[place]
                    if not self._has_ranges or _all_pass(self._ranges[rule], state):
                        return min(best, rule)
                alive >>= 1
                place += 1
        return best


def _hull(boxes: list[Sequence[Range]]) -> list[Range]:
    """Ranges that hold wherever those of one of the boxes do."""
    by_number: dict[int, list[Range]] = {}
    for each in chain.from_iterable(boxes):
        by_number.setdefault(each.number, []).append(each)
    return [
        Range(number, min([x.low for x in ranges]), max([x.high for x in ranges]))
        for number, ranges in by_number.items()
        if len(ranges) == len(boxes)
    ]


def _tests(conditions: list[Sequence[int]]) -> list[tuple[int, int, int, int]]:
    """For each fact: a rank, the fact, and the rules that survive if it is false, or true."""
    needing: dict[int, int] = {}
    for bit, condition in zip(_BITS, conditions, strict=False):
        for literal in condition:
            needing[literal] = needing.get(literal, 0) | bit
    everyone, tests = _BITS[len(conditions)] - 1, []
    for fact in {literal >> 1 for literal in needing}:
        true, false = needing.get(2 * fact, 0), needing.get(2 * fact + 1, 0)
        # Most facts are false, and what all the rules need is likely to hold.
        likely_out = 0 if true == everyone else true.bit_count()
        rank = -likely_out - min(true.bit_count(), false.bit_count())
        tests.append((rank, fact, everyone ^ true, everyone ^ false))
    return sorted(tests)
