"""Decision-list induction: a short list of rules that acts as an explicit plan does."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import count
from math import inf
from typing import Any

from planner.factored.arithmetic import Layout
from planner.factored.expressions import Range
from planner.factored.ground import GroundAction, GroundTask, holds
from planner.factored.number_text import range_of
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule import Rule
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP
from planner.support.limits import Limits
from planner.support.numbers import set_bits

CAREFUL_RULES = 1000  # later rules take the first literal that helps, to keep a huge plan quick
CANDIDATES = 8  # literals of each sign, and numbers, that a careful rule compares
FEW_USES = 64  # the states of an action with no more are not worth a stored mask
KEPT_THRESHOLDS = 512  # masks of each number
# A rule takes time in proportion to the whole plan. So where rules catch only a few states each, a
# large plan or one over numbers has only so many of them, and then a rule for each state left.
LARGE_PLAN, MOST_RULES, FREE_RULES, STATES_A_RULE = 20_000, 2000, 100, 16

Test = int | Range  # a literal, or a range

_DIGITS = [
    bytes([ord("0") + ((byte >> (low >> 1) & 1) ^ (low & 1)) for byte in range(256)])
    for low in range(16)
]


class _Scale:
    """The distinct `values` of a number, in order; each state's place among them; and its bits."""

    def __init__(self, column: Sequence[Any]) -> None:
        self.values = sorted(set(column))
        places = {value: place for place, value in enumerate(self.values)}
        self.ranks = array("i", map(places.__getitem__, column))
        words = [place.to_bytes(4, "little") for place in range(len(places))]
        self.bits = _Columns([*map(words.__getitem__, self.ranks)])
        self.from_rank = lru_cache(KEPT_THRESHOLDS)(self._from_rank)

    def _from_rank(self, rank: int) -> int:
        """The states whose rank is at least this one. Its bits are compared from the lowest."""
        states = (1 << len(self.ranks)) - 1
        for bit in range(len(self.values).bit_length()):
            states = states & self.bits[2 * bit] if rank >> bit & 1 else states | self.bits[2 * bit]
        return states


class _Columns(dict[Test, int]):
    """For each test, the states in which it holds: one bit a state, made on first use."""

    def __init__(self, states: Sequence[bytes], task: GroundTask | None = None) -> None:
        self._table, self._width = b"".join(reversed(states)), len(states[0])
        rows = map(Layout(task).values, states) if task and task.numbers else ()
        self.scales = list(map(_Scale, zip(*rows, strict=True)))

    def __missing__(self, test: Test) -> int:
        if isinstance(test, int):
            digits = self._table[test >> 4 :: self._width].translate(_DIGITS[test & 15])
            self[test] = int(digits, 2)
        else:
            scale = self.scales[test.number]
            first, end = bisect_left(scale.values, test.low), bisect_right(scale.values, test.high)
            self[test] = scale.from_rank(first) & ~scale.from_rank(end)
        return self[test]

    def narrow(self, states: int, tests: Iterable[Test]) -> int:
        for test in tests:
            states &= self[test]
        return states

    def thresholds(self, own: int, other: int) -> list[Range]:
        """Ranges that have the one state and not the other: the narrowest and the widest."""
        found: list[Range] = []
        for number, scale in enumerate(self.scales):
            values, mine, theirs = scale.values, scale.ranks[own], scale.ranks[other]
            if mine > theirs:
                found += [Range(number, values[rank], inf) for rank in (theirs + 1, mine)]
            elif mine < theirs:
                found += [Range(number, -inf, values[rank]) for rank in (theirs - 1, mine)]
        return found[: 2 * CANDIDATES]

    def widened(self, test: Range, rivals: int) -> Range:
        """The threshold, moved out as far as it can go and still have none of the rivals."""
        scale = self.scales[test.number]
        ranks = range(len(scale.values))
        if test.high == inf:
            rank = bisect_left(ranks, True, key=lambda x: not rivals & scale.from_rank(x))
            return test._replace(low=scale.values[rank])
        rank = bisect_left(ranks, True, key=lambda x: bool(rivals & ~scale.from_rank(x + 1)))
        return test._replace(high=scale.values[rank - 1])


class _Vague(_Columns):
    """Where a fact is not known, both its literals count as `holding`."""

    def __init__(self, values: _Columns, known: _Columns, holding: bool) -> None:
        self._values, self._known, self._holding = values, known, holding
        self.scales = values.scales

    def __missing__(self, test: Test) -> int:
        holds_in = self._values[test]
        unknown_in = self._known[test | 1] if isinstance(test, int) else 0
        self[test] = holds_in | unknown_in if self._holding else holds_in & ~unknown_in
        return self[test]


def rules_of(policy: Policy) -> Sequence[Rule]:
    """The rules of a policy over facts, which are induced from its steps if it has any."""
    assert policy.ground is not None
    if not isinstance(policy, StepTable):
        return policy.rules
    states, actions, *_ = policy.columns
    return induce_rules(policy.ground, states[: len(actions)], actions)


def induce_rules(
    task: GroundTask,
    states: Sequence[bytes],
    actions: Sequence[GroundAction],
    known: Sequence[bytes] | None = None,
    limits: Limits | None = None,
    most: int | None = None,
) -> list[Rule]:
    """Rules that give each state its action.

    Each rule starts from its action's precondition, and takes on basic literals and thresholds
    until it matches no state that wants another action and that no earlier rule has caught.
    With `known`, each state stands for all that agree with it on those facts.
    With `most`, it never resorts to a rule for each state, and gives none if it needs more.
    """
    if not states:
        return []
    sure = possible = _Columns(states, task)
    if known is not None and len(set(known)) > 1:
        sure, possible = _Vague(sure, _Columns(known), False), _Vague(sure, _Columns(known), True)
    basic = (1 << task.basic_count) - 1

    def bits(place: int) -> tuple[int, int]:
        cared = basic if known is None else basic & int.from_bytes(known[place], "little")
        return int.from_bytes(states[place], "little"), cared

    users = _users(actions)
    masks = {action: _mask(numbers) for action, numbers in users.items() if len(numbers) > FEW_USES}
    rules: list[Rule] = []
    waiting = (1 << len(states)) - 1
    is_bounded = known is None and most is None and (task.numbers or len(states) > LARGE_PLAN)
    worth = max(STATES_A_RULE, len(states) // MOST_RULES)
    while waiting:
        if limits is not None:
            limits.check()
        if len(rules) == most:
            return []
        if is_bounded and (len(rules) - FREE_RULES) * worth > len(states) - waiting.bit_count():
            left_over = [at for at, digit in enumerate(f"{waiting:b}"[::-1]) if digit == "1"]
            return rules + _one_each(task, [(states[at], actions[at]) for at in left_over])
        place = waiting.bit_length() - 1
        state, action, (own, cared) = states[place], actions[place], bits(place)
        met = [x for x in action.precondition if holds(state, x)]
        needed: list[Test] = [x for x in met if x >> 1 < task.basic_count]
        needed += filter(None, [range_of(task, x) for x in met if task.numbers])
        matched = possible.narrow(waiting, needed)
        friends = matched & (masks.get(action) or sum([1 << number for number in users[action]]))
        rivals = left = matched ^ friends
        added: list[Test] = []
        careful = len(rules) < CAREFUL_RULES
        while left:
            other, also_cared = bits(left.bit_length() - 1)
            differing = (own ^ other) & cared & also_cared
            if careful or not differing:
                options: list[Test] = [2 * fact for fact in set_bits(differing & own)[:CANDIDATES]]
                options += [2 * fact + 1 for fact in set_bits(differing & ~own)[:CANDIDATES]]
                options += possible.thresholds(place, left.bit_length() - 1)
                added.append(_best(options, possible, friends, left))
            else:
                fact = (differing & own or differing).bit_length() - 1
                added.append(2 * fact + 1 - (own >> fact & 1))
            left &= possible[added[-1]]
        for literal in added[:-1] if careful else ():
            if not possible.narrow(rivals, [other for other in added if other != literal]):
                added.remove(literal)
        for at, test in enumerate(added):
            others = added[:at] + added[at + 1 :]
            if isinstance(test, Range) and (let_in := possible.narrow(rivals, others)):
                added[at] = possible.widened(test, let_in)
        waiting ^= sure.narrow(friends, added if sure is possible else needed + added)
        rules.append(_rule(needed + added, action))
    return rules


def _one_each(task: GroundTask, steps: list[tuple[bytes, GroundAction]]) -> list[Rule]:
    """A rule for each state, with its true facts. A state comes before any that has fewer."""
    basic, values_of, rules = (1 << task.basic_count) - 1, Layout(task).values, []
    exactly = cache(lambda number, value: Range(number, value, value))
    literals = cache(lambda bits: tuple([2 * fact for fact in set_bits(bits)]))
    for state, action in steps:
        ranges = tuple(map(exactly, count(), values_of(state)))
        rules.append(Rule(literals(int.from_bytes(state, "little") & basic), action, None, ranges))
    return sorted(rules, key=lambda rule: -len(rule.condition))


def _rule(tests: list[Test], action: GroundAction) -> Rule:
    ranges: dict[int, Range] = {}
    for test in tests:
        if isinstance(test, Range):
            _, low, high = ranges.get(test.number, test)
            ranges[test.number] = Range(test.number, max(low, test.low), min(high, test.high))
    literals = sorted([test for test in tests if isinstance(test, int)])
    return Rule(tuple(literals), action, None, tuple(sorted(ranges.values())))


def acts_alike(
    task: GroundTask,
    rules: Sequence[Rule],
    states: Sequence[bytes],
    actions: Sequence[GroundAction],
    known: Sequence[bytes],
) -> bool:
    """Whether the rules give each state's action in all that agree with it on the `known` facts."""
    values, cared = _Columns(states, task), _Columns(known)
    sure, possible = _Vague(values, cared, False), _Vague(values, cared, True)
    masks = {action: _mask(numbers) for action, numbers in _users(actions).items()}
    waiting = (1 << len(states)) - 1
    for rule in rules:
        tests: list[Test] = [*rule.condition, *rule.ranges]
        if (matched := possible.narrow(waiting, tests)) & ~masks.get(rule.action, 0):
            return False
        waiting ^= sure.narrow(matched, tests)
    return not waiting & ~masks.get(GIVE_UP, 0)


def _users(actions: Sequence[GroundAction]) -> dict[GroundAction, list[int]]:
    """For each action, the numbers of the states that take it."""
    users: dict[GroundAction, list[int]] = {}
    for number, action in enumerate(actions):
        users.setdefault(action, []).append(number)
    return users


def _best(options: list[Test], columns: _Columns, friends: int, rivals: int) -> Test:
    """The test that keeps the most friends for each rival that it keeps."""
    return max(
        options,
        key=lambda x: (
            (friends & columns[x]).bit_count() / ((rivals & columns[x]).bit_count() + 0.5)
        ),
    )


def _mask(numbers: list[int]) -> int:
    bits = bytearray(numbers[-1] // 8 + 1)
    for number in numbers:
        bits[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(bits, "little")
