"""Mutex invariants: proofs that conditions exclude each other, so their choices can be one.

Without that, `(forall (?l) (when (at ?l) (oneof ...)))` has exponentially many outcomes. The proof
is by induction: at most one fact of a group holds at first, and no action can make that two.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

from planner.factored.formulas import literal_of
from planner.factored.ground import GroundAction
from planner.pddl.grounding.conditions import Conditions
from planner.pddl.grounding.trees import EffectTree

# A change with what it takes: literals that hold, and the branch taken at each choice above it.
GuardedChange = tuple[int, frozenset[int], frozenset[tuple[int, int]]]


class MutexInvariants:
    """Proves invariants on demand. `trees` has the effects of the actions that lack outcomes."""

    def __init__(
        self,
        actions: list[GroundAction],
        trees: Mapping[int, EffectTree],
        conditions: Conditions,
        initial: Iterable[int],
    ) -> None:
        self._actions = actions
        self._trees = trees
        self._atoms = conditions.atoms[: conditions.basic_count]
        self._initial = set(map(literal_of, initial))
        self._check = conditions.limits.check
        self._adders: defaultdict[int, list[int]] | None = None
        self._tree_leaves: dict[int, list[GuardedChange]] = {}
        self._tried: set[frozenset[int]] = set()
        self._groups_of: defaultdict[int, set[int]] = defaultdict(set)  # by positive literal

    def partition(self, guards: list[frozenset[int]]) -> list[list[int]]:
        """The guards' indices, in classes within which no two guards hold in a reachable state."""
        if sum(map(bool, guards)) < 2:
            return [[index] for index in range(len(guards))]
        for candidate in self._candidates(guards):
            self._try_group(candidate)
        classes: list[list[int]] = []
        for index, guard in enumerate(guards):
            for members in classes if guard else ():
                self._check()
                if all(self._exclusive(guard, guards[member]) for member in members):
                    members.append(index)
                    break
            else:
                classes.append([index])
        return classes

    def groups(self) -> tuple[tuple[int, ...], ...]:
        """The groups of facts that were proved: at most one of each holds in a reachable state."""
        members: defaultdict[int, list[int]] = defaultdict(list)
        for literal, numbers in sorted(self._groups_of.items()):
            for number in numbers:
                members[number].append(literal >> 1)
        return tuple(sorted(map(tuple, members.values())))

    def _exclusive(self, first: frozenset[int], second: frozenset[int]) -> bool:
        groups = self._groups_of
        return any(
            x ^ 1 in second
            or (
                x in groups
                and any(y != x and not groups[x].isdisjoint(groups.get(y, ())) for y in second)
            )
            for x in first
        )

    def _candidates(self, guards: list[frozenset[int]]) -> Iterator[frozenset[int]]:
        """Sets of the guards' facts that look like the values of one variable."""
        alike: defaultdict[object, set[int]] = defaultdict(set)
        for literal in sorted(set().union(*guards) - set(guards[0]).intersection(*guards)):
            if not literal & 1 and literal >> 1 < len(self._atoms):
                predicate, row = self._atoms[literal >> 1]
                alike[None].add(literal)
                alike[predicate].add(literal)
                for position in range(len(row)):
                    alike[predicate, position, row[position]].add(literal)
                    alike[predicate, row[:position], row[position + 1 :]].add(literal)
        return (frozenset(group) for group in alike.values() if len(group) > 1)

    def _try_group(self, seed: frozenset[int]) -> None:
        if seed in self._tried or set.intersection(*[self._groups_of.get(x, set()) for x in seed]):
            return
        self._tried.add(seed)
        group = self._grown(seed)
        if group is not None and self._is_invariant(group):
            for literal in group:
                self._groups_of[literal].add(len(self._tried))

    def _grown(self, seed: frozenset[int]) -> set[int] | None:
        """The seed and the facts that are given up for its members; None if two hold at first."""
        group, todo = set(seed), sorted(seed)
        true_at_first = len(seed & self._initial)
        while todo and true_at_first < 2:
            member = todo.pop()
            for index in self._adders_of(member):
                self._check()
                leaves = self._leaves(index)
                for leaf in leaves:
                    if leaf[0] == member and member not in leaf[1]:
                        spent = _deleted_with(leaf, leaves) & leaf[1]
                        if spent and group.isdisjoint(spent):
                            source = max(sorted(spent), key=lambda x: self._similarity(x, member))
                            group.add(source)
                            todo.append(source)
                            true_at_first += source in self._initial
        return group if true_at_first < 2 else None

    def _is_invariant(self, group: set[int]) -> bool:
        for index in {index for member in group for index in self._adders_of(member)}:
            leaves = self._leaves(index)
            adds = [leaf for leaf in leaves if leaf[0] in group and len(leaf[1] & group) < 2]
            for leaf in adds:
                self._check()
                # The one member that may hold beforehand is this one, or is deleted.
                suspects = leaf[1] & group or {x for x in group if x ^ 1 not in leaf[1]}
                if not suspects - {leaf[0]} <= _deleted_with(leaf, leaves):
                    return False
            for first, second in combinations(adds, 2):
                self._check()
                if first[0] != second[0] and _compatible(first, second, group):
                    return False
        return True

    def _similarity(self, first: int, second: int) -> tuple[bool, int]:
        (name, row), (other_name, other_row) = self._atoms[first >> 1], self._atoms[second >> 1]
        return name == other_name, len(set(row) & set(other_row))

    def _adders_of(self, literal: int) -> list[int]:
        if self._adders is None:
            self._adders = defaultdict(list)
            for index in range(len(self._actions)):
                self._check()
                for added in {leaf[0] for leaf in self._leaves(index) if not leaf[0] & 1}:
                    self._adders[added].append(index)
        return self._adders[literal]

    def _leaves(self, index: int) -> list[GuardedChange]:
        if index in self._trees and index not in self._tree_leaves:
            self._tree_leaves[index] = self._find_leaves(index)
        return self._tree_leaves.get(index) or self._find_leaves(index)

    def _find_leaves(self, index: int) -> list[GuardedChange]:
        action = self._actions[index]
        known = frozenset(action.precondition)
        leaves: list[GuardedChange] = []
        if index not in self._trees:
            for branch, outcome in enumerate(action.outcomes):
                path = frozenset([(0, branch)])
                leaves += [(2 * fact, known, path) for fact in outcome.adds]
                leaves += [(2 * fact + 1, known, path) for fact in outcome.deletes]
            return leaves
        todo: list[tuple[EffectTree, frozenset[tuple[int, int]]]] = [
            (self._trees[index], frozenset())
        ]
        choices = 0
        while todo:
            tree, path = todo.pop()
            leaves += [(x, known.union(condition), path) for condition, x in sorted(tree.changes)]
            for branches in tree.choices:
                choices += 1
                todo += [(inner, path | {(choices, i)}) for i, inner in enumerate(branches)]
        return leaves


def _deleted_with(leaf: GuardedChange, leaves: list[GuardedChange]) -> set[int]:
    """The positive literals that are deleted, if they hold, whenever the leaf takes effect."""
    _, known, path = leaf
    return {
        x ^ 1
        for x, needs, other_path in leaves
        if x & 1 and other_path <= path and needs - known <= {x ^ 1}
    }


def _compatible(first: GuardedChange, second: GuardedChange, group: set[int]) -> bool:
    """Whether both may take effect in a state where at most one member of the group holds."""
    needs, path = first[1] | second[1], first[2] | second[2]
    return (
        len(needs & group) < 2
        and not any(literal ^ 1 in needs for literal in needs)
        and len(dict(path)) == len(path)
    )
