"""Decision-list induction: a short list of rules that acts as an explicit plan does."""

from collections.abc import Sequence

from planner.factored.ground import GroundAction, GroundTask, holds
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GIVE_UP
from planner.support.limits import Limits
from planner.support.numbers import set_bits

CAREFUL_RULES = 1000  # later rules take the first literal that helps, to keep a huge plan quick
CANDIDATES = 8  # literals of each sign that a careful rule compares
FEW_USES = 64  # the states of an action with no more are not worth a stored mask


class _Columns(dict[int, int]):
    """For each literal, the states in which it holds: one bit a state, made on first use."""

    def __init__(self, states: Sequence[bytes]) -> None:
        self._table, self._width = b"".join(reversed(states)), len(states[0])
        self._digits = [
            bytes(ord("0") + ((byte >> (low >> 1) & 1) ^ (low & 1)) for byte in range(256))
            for low in range(16)
        ]

    def __missing__(self, literal: int) -> int:
        digits = self._table[literal >> 4 :: self._width].translate(self._digits[literal & 15])
        self[literal] = int(digits, 2)
        return self[literal]

    def narrow(self, states: int, literals: Sequence[int]) -> int:
        for literal in literals:
            states &= self[literal]
        return states


class _Vague(_Columns):
    """Where a fact is not known, both its literals count as `holding`."""

    def __init__(self, values: _Columns, known: _Columns, holding: bool) -> None:
        self._values, self._known, self._holding = values, known, holding

    def __missing__(self, literal: int) -> int:
        holds_in, unknown_in = self._values[literal], self._known[literal | 1]
        self[literal] = holds_in | unknown_in if self._holding else holds_in & ~unknown_in
        return self[literal]


def rules_of(policy: Policy) -> Sequence[Rule]:
    """The rules of a policy over facts, which are induced from its steps if it has any."""
    assert policy.ground is not None
    states, actions = [s.state for s in policy.steps], [s.action for s in policy.steps]
    return policy.rules or induce_rules(policy.ground, states, actions)


def induce_rules(
    task: GroundTask,
    states: Sequence[bytes],
    actions: Sequence[GroundAction],
    known: Sequence[bytes] | None = None,
    limits: Limits | None = None,
) -> list[Rule]:
    """Rules that give each state its action.

    Each rule starts from its action's precondition, and takes on basic literals until it matches no
    state that wants another action and that no earlier rule has caught.
    With `known`, each state stands for all that agree with it on those facts.
    """
    if not states:
        return []
    sure = possible = _Columns(states)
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
    while waiting:
        if limits is not None:
            limits.check()
        place = waiting.bit_length() - 1
        state, action, (own, cared) = states[place], actions[place], bits(place)
        needed = [x for x in action.precondition if x >> 1 < task.basic_count and holds(state, x)]
        matched = possible.narrow(waiting, needed)
        friends = matched & (masks.get(action) or sum([1 << number for number in users[action]]))
        rivals = left = matched ^ friends
        added, careful = [], len(rules) < CAREFUL_RULES
        while left:
            other, also_cared = bits(left.bit_length() - 1)
            differing = (own ^ other) & cared & also_cared
            if careful:
                options = [2 * fact for fact in set_bits(differing & own)[:CANDIDATES]]
                options += [2 * fact + 1 for fact in set_bits(differing & ~own)[:CANDIDATES]]
                added.append(_best(options, possible, friends, left))
            else:
                fact = (differing & own or differing).bit_length() - 1
                added.append(2 * fact + 1 - (own >> fact & 1))
            left &= possible[added[-1]]
        for literal in added[:-1] if careful else ():
            if not possible.narrow(rivals, [other for other in added if other != literal]):
                added.remove(literal)
        waiting ^= sure.narrow(friends, added if sure is possible else needed + added)
        rules.append(Rule(tuple(sorted(needed + added)), action))
    return rules


def acts_alike(
    rules: Sequence[Rule],
    states: Sequence[bytes],
    actions: Sequence[GroundAction],
    known: Sequence[bytes],
) -> bool:
    """Whether the rules give each state's action in all that agree with it on the `known` facts."""
    values, cared = _Columns(states), _Columns(known)
    sure, possible = _Vague(values, cared, False), _Vague(values, cared, True)
    masks = {action: _mask(numbers) for action, numbers in _users(actions).items()}
    waiting = (1 << len(states)) - 1
    for rule in rules:
        if (matched := possible.narrow(waiting, rule.condition)) & ~masks.get(rule.action, 0):
            return False
        waiting ^= sure.narrow(matched, rule.condition)
    return not waiting & ~masks.get(GIVE_UP, 0)


def _users(actions: Sequence[GroundAction]) -> dict[GroundAction, list[int]]:
    """For each action, the numbers of the states that take it."""
    users: dict[GroundAction, list[int]] = {}
    for number, action in enumerate(actions):
        users.setdefault(action, []).append(number)
    return users


def _best(options: list[int], columns: _Columns, friends: int, rivals: int) -> int:
    """The literal that keeps the most friends for each rival that it keeps."""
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
