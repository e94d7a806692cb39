"""Dominance between states, by symmetric objects and by numbers.

A state dominates another that is the same but for a permutation of symmetric objects, or for worse
levels of numbers such as fuel. The other then has a plan only if this one has, and no shorter a
one. So a search need not enter it, and a dead end is learned for all that it dominates.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import ge

from planner.factored.formulas import fact_of, literal_of, words_of
from planner.factored.ground import GroundAction, GroundTask, literals_of
from planner.replan.space import SearchSpace

LEAST_SYMMETRIC = 3  # with fewer, comparing states costs more than it saves
MOST_RIVALS = 32  # the latest states, alike but for their levels, that a new one is compared with

Symmetric = list[list[int]]  # for each object, its facts, in corresponding order


class Dominance:
    """A task's resources, and its symmetric objects, which names suggest and the actions prove."""

    def __init__(self, space: SearchSpace) -> None:
        self._space, self._ground, self._limits = space, space.ground, space.limits
        self._levels: list[tuple[int, int]] = []  # the mask of a field, and its better way
        self._resources: dict[int, int] = {}  # the better way of each number that actions use up
        self.burned: dict[int, float] = {}  # by action, how much of them it takes at worst
        self._symmetric: list[tuple[int, int, dict[int, tuple[int, int]]]] = []
        self._taken = 0  # the bits of both
        if space.techniques.resource_levels and space.ground.numbers:
            self._find_levels()
        if space.techniques.symmetry and (space.ground.numbers or not space.ground.strata):
            self._touching: dict[int, list[GroundAction]] = defaultdict(list)
            for action in space.ground.actions:
                space.limits.check()
                for fact in _facts_of(action):
                    self._touching[fact].append(action)
            self._find_symmetric(_patterns(space.ground))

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
        return tuple(key), [(bits & mask) * way for mask, way in self._levels]

    def levels(self, state: bytes) -> list[float]:
        """How much is left of each number that actions use up."""
        value = self._space.task.transitions.layout.value
        return [float(value(state, number)) * way for number, way in self._resources.items()]

    def _find_levels(self) -> None:
        from planner.replan.weak.resources import better_ways, burned_by

        ground, fields = self._ground, self._space.task.transitions.layout.fields
        ways = better_ways(self._space)
        self._resources, self.burned = burned_by(ground.actions, ways)
        for number, way in ways.items():
            if ground.numbers[number].denominator:  # so its bits are in the order of its values
                mask = (1 << 8 * fields[number].width) - 1 << 8 * fields[number].offset
                self._taken |= mask
                self._levels += [(mask, way)] if way else []
        if self._taken:  # what is derived follows from the rest
            self._taken |= _mask(range(ground.basic_count, len(ground.facts)))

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
    """A set that has the states which were added, and most of those that they dominate."""

    def __init__(self, dominance: Dominance) -> None:
        self._form = dominance.form
        self._best: dict[object, list[list[int]]] = {}
        self._added: set[bytes] = set()

    def __bool__(self) -> bool:
        return bool(self._best)

    def __contains__(self, state: bytes) -> bool:
        if state in self._added:
            return True
        key, levels = self._form(state)
        return any(all(map(ge, best, levels)) for best in self._best.get(key, ()))

    def add(self, state: bytes) -> bool:
        """Add the state. False if it is found to be dominated already."""
        key, levels = self._form(state)
        self._added.add(state)
        known = self._best.get(key, ())
        if any(all(map(ge, best, levels)) for best in known):
            return False
        rivals = [old for old in known if not all(map(ge, levels, old))]
        self._best[key] = [levels, *rivals[: MOST_RIVALS - 1]]
        return True

    def update(self, states: Iterable[bytes]) -> None:
        for state in states:
            self.add(state)


def _patterns(ground: GroundTask) -> dict[str, dict[str, int]]:
    """For each atom with one argument left open, the fact for each object there."""
    patterns: dict[str, dict[str, int]] = defaultdict(dict)
    fixed = _facts_in_formulas(ground)
    for fact, name in enumerate(ground.facts[: ground.basic_count]):
        words = () if fact in fixed else words_of(name)
        for place in range(1, len(words)):
            patterns[" ".join([*words[:place], "?", *words[place + 1 :]])][words[place]] = fact
    return patterns


def _facts_in_formulas(ground: GroundTask) -> set[int]:
    """Those that axioms and expressions read, which no permutation is checked on."""
    literals = [literal for axiom in ground.axioms for literal in axiom.body]
    expressions = [comparison.expression for comparison in ground.comparisons.values()]
    for action in ground.actions if ground.numbers else ():
        for outcome in action.outcomes:
            expressions += [each.expression for each in outcome.all_assignments()]
    literals += [literal for expression in expressions for literal in expression.literals()]
    return set(map(fact_of, literals))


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
            outcome.assignments,
            frozenset(
                Counter(
                    (moved(x.condition), moved(literals_of(x)), x.assignments)
                    for x in outcome.conditional
                ).items()
            ),
        )
        for outcome in action.outcomes
    )
