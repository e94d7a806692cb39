"""Dominance between states, by symmetric objects and by resource levels.

A state dominates another that is the same but for a permutation of symmetric objects, or for lower
levels of resources such as fuel. The other then has a plan only if this one has, and no shorter a
one. So a search need not enter it, and a dead end is learned for all that it dominates.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import ge

from planner.factored.formulas import fact_of, is_positive, literal_of, words_of
from planner.factored.ground import GroundAction, GroundTask, literals_of
from planner.replan.space import SearchSpace

LEAST_LEVELS, LEAST_SYMMETRIC = 4, 3  # with fewer, comparing states costs more than it saves

Levels = list[int]  # facts of which exactly one holds, the worst first
Rest = tuple[frozenset[int], tuple[frozenset[int], ...]]  # of an action: needs and effects
Symmetric = list[list[int]]  # for each object, its facts, in corresponding order


class Dominance:
    """A task's resources and symmetric objects. Names suggest them, and the actions prove them."""

    def __init__(self, space: SearchSpace) -> None:
        self._ground, self._limits = space.ground, space.limits
        self._levels: list[tuple[int, dict[int, int]]] = []  # a mask, and the rank by fact
        self._symmetric: list[tuple[int, int, dict[int, tuple[int, int]]]] = []
        self._taken = 0  # the facts of both
        if not space.ground.strata and not space.ground.numbers:
            self._touching: dict[int, list[GroundAction]] = defaultdict(list)
            for action in space.ground.actions:
                space.limits.check()
                for fact in _facts_of(action):
                    self._touching[fact].append(action)
            patterns = _patterns(space.ground)
            self._find_levels(patterns if space.techniques.resource_levels else {})
            self._find_symmetric(patterns if space.techniques.symmetry else {})

    def __bool__(self) -> bool:
        return bool(self._taken)

    def form(self, state: bytes) -> tuple[object, list[int]]:
        """The state's canonical key and its levels. Under one key, higher levels dominate."""
        bits = int.from_bytes(state, "little")
        key: list[object] = [bits & ~self._taken]
        for mask, count, owners in self._symmetric:
            roles, rest = [0] * count, bits & mask
            while rest:
                fact = rest.bit_length() - 1
                rest ^= 1 << fact
                owner, role = owners[fact]
                roles[owner] |= role
            key += sorted(roles)
        return tuple(key), self.levels(state)

    def levels(self, state: bytes) -> list[int]:
        bits = int.from_bytes(state, "little")
        return [ranks[(bits & mask).bit_length() - 1] for mask, ranks in self._levels]

    @cached_property
    def burned(self) -> dict[int, int]:
        """For each action that can lower a level, by how many at worst."""
        burned: dict[int, int] = defaultdict(int)
        for _, ranks in self._levels:
            for action in {a.index: a for fact in ranks for a in self._touching[fact]}.values():
                step = _level_step(action, ranks)
                if step is not None and min(step[2]) < step[0]:
                    burned[action.index] += step[0] - min(step[2])
        return burned

    def _find_levels(self, patterns: dict[str, dict[str, int]]) -> None:
        initial, wanted = set(self._ground.initial), set(map(fact_of, self._ground.goal))
        for members in patterns.values():
            facts = members.values()
            if len(facts) < LEAST_LEVELS or len(initial.intersection(facts)) != 1:
                continue
            if wanted.isdisjoint(facts) and not _mask(facts) & self._taken:
                rising = [members[name] for name in sorted(members, key=_as_numbered)]
                for levels in (rising, rising[::-1]):
                    if self._rise(levels):
                        self._levels.append((_mask(levels), {x: n for n, x in enumerate(levels)}))
                        self._taken |= _mask(levels)
                        break

    def _rise(self, levels: Levels) -> bool:
        """Whether each level can copy every action of the one below, and end no lower."""
        ranks = {fact: rank for rank, fact in enumerate(levels)}
        below: dict[Rest, list[list[int]]] = {}
        for rank, fact in enumerate(levels):
            here = defaultdict(list)
            for action in self._touching[fact]:
                self._limits.check()
                step = _level_step(action, ranks)
                if step is None:
                    return False
                start, rest, ends = step
                if start == rank:
                    here[rest].append(ends)
            for rest, all_ends in below.items():
                for ends in all_ends:
                    needless = not any(rest[1]) and max(ends) <= rank  # it only gains what is there
                    if not needless and not any(all(map(ge, x, ends)) for x in here[rest]):
                        return False
            below = dict(here)
        return True

    def _find_symmetric(self, patterns: dict[str, dict[str, int]]) -> None:
        goal, owned = set(self._ground.goal), defaultdict(list)
        for pattern, members in patterns.items():
            for name, fact in members.items():
                wanted = literal_of(fact) in goal, literal_of(fact, False) in goal
                role = pattern, wanted, len(self._touching[fact])
                owned[name].append((role, fact))
        classes: dict[object, Symmetric] = defaultdict(list)
        for pairs in owned.values():
            roles, facts = zip(*pairs, strict=True)
            classes[roles].append(list(facts))
        for symmetric in sorted(classes.values(), key=len, reverse=True):
            mask = _mask([fact for facts in symmetric for fact in facts])
            distinct = (
                mask.bit_count() == len(symmetric) * len(symmetric[0]) and not mask & self._taken
            )
            if len(symmetric) >= LEAST_SYMMETRIC and distinct and self._can_swap(symmetric):
                owners = {
                    fact: (owner, 1 << place)
                    for owner, facts in enumerate(symmetric)
                    for place, fact in enumerate(facts)
                }
                self._symmetric.append((mask, len(symmetric), owners))
                self._taken |= mask

    def _can_swap(self, symmetric: Symmetric) -> bool:
        """Whether every permutation of the objects maps the actions to themselves.

        One swap and one rotation generate all permutations, so only they are checked.
        """
        facts = [fact for own in symmetric for fact in own]
        actions = {a.index: a for fact in facts for a in self._touching[fact]}.values()
        shapes = {_shape(action, {}) for action in actions}
        for moved in ([symmetric[1], symmetric[0], *symmetric[2:]], [*symmetric[1:], symmetric[0]]):
            renamed = dict(zip(facts, [fact for own in moved for fact in own], strict=True))
            for action in actions:
                self._limits.check()
                if _shape(action, renamed) not in shapes:
                    return False
        return True


class Dominated:
    """The set of the states that those added dominate."""

    def __init__(self, dominance: Dominance) -> None:
        self._form = dominance.form
        self._best: dict[object, list[list[int]]] = {}

    def __bool__(self) -> bool:
        return bool(self._best)

    def __contains__(self, state: bytes) -> bool:
        key, levels = self._form(state)
        return any(all(map(ge, best, levels)) for best in self._best.get(key, ()))

    def add(self, state: bytes) -> bool:
        """Add the state. False if it was dominated already."""
        key, levels = self._form(state)
        known = self._best.get(key, ())
        if any(all(map(ge, best, levels)) for best in known):
            return False
        self._best[key] = [levels, *[old for old in known if not all(map(ge, levels, old))]]
        return True

    def update(self, states: Iterable[bytes]) -> None:
        for state in states:
            self.add(state)


def _patterns(ground: GroundTask) -> dict[str, dict[str, int]]:
    """For each atom with one argument left open, the fact for each object there."""
    patterns: dict[str, dict[str, int]] = defaultdict(dict)
    for fact, name in enumerate(ground.facts):
        words = words_of(name)
        for place in range(1, len(words)):
            patterns[" ".join([*words[:place], "?", *words[place + 1 :]])][words[place]] = fact
    return patterns


def _as_numbered(name: str) -> tuple[list[tuple[int, str]], str]:
    return [(len(digits), digits) for digits in re.findall(r"[1-9]\d*|0(?!\d)", name)], name


def _mask(facts: Iterable[int]) -> int:
    return sum({1 << fact for fact in facts})


def _facts_of(action: GroundAction) -> set[int]:
    literals = list(action.precondition)
    for outcome in action.outcomes:
        literals += literals_of(outcome)
        for effect in outcome.conditional:
            literals += [*effect.condition, *literals_of(effect)]
    return set(map(fact_of, literals))


def _shape(action: GroundAction, renamed: dict[int, int]) -> object:
    """The action's precondition and effects, with these facts renamed."""

    def moved(literals: Iterable[int]) -> frozenset[int]:
        return frozenset([2 * renamed.get(x >> 1, x >> 1) + (x & 1) for x in literals])

    return moved(action.precondition), frozenset(
        (
            moved(literals_of(outcome)),
            frozenset((moved(x.condition), moved(literals_of(x))) for x in outcome.conditional),
        )
        for outcome in action.outcomes
    )


def _level_step(action: GroundAction, ranks: dict[int, int]) -> tuple[int, Rest, list[int]] | None:
    """The level that the action needs, all else that it needs and does, and each level after it.

    None unless it needs one level, and each outcome keeps that or trades it for one other.
    """
    needed = [literal for literal in action.precondition if fact_of(literal) in ranks]
    if len(needed) != 1 or not is_positive(needed[0]):
        return None
    start, effects, ends = fact_of(needed[0]), [], []
    for outcome in action.outcomes:
        added = [fact for fact in outcome.adds if fact in ranks] or [start]
        deleted = [fact for fact in outcome.deletes if fact in ranks]
        if (
            outcome.conditional
            or len(added) > 1
            or deleted != ([] if added == [start] else [start])
        ):
            return None
        effects.append(frozenset([x for x in literals_of(outcome) if fact_of(x) not in ranks]))
        ends.append(ranks[added[0]])
    return ranks[start], (frozenset(action.precondition).difference(needed), tuple(effects)), ends
