"""Settles the updates that one step may make to the same function.

Increases and decreases add up, and scalings multiply. Any other two clash, unless they assign the
same value. As in PDDL 2.1, an action does not apply where its updates may clash.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from planner.factored.derived import conjunction
from planner.factored.expressions import Expression, chosen, combined
from planner.factored.formulas import atom_text
from planner.factored.ground import Condition
from planner.pddl.grounding.conditions import Conditions
from planner.pddl.grounding.effects import Partition
from planner.pddl.grounding.fluents import ADD, ASSIGN, SCALE, GroundUpdate
from planner.pddl.grounding.trees import EffectTree
from planner.pddl.reading.syntax import Key


class _Placed(NamedTuple):
    update: GroundUpdate
    condition: Condition
    tree: EffectTree
    path: frozenset[tuple[int, int]]  # the branch that is taken at each choice above it


def settle_updates(
    tree: EffectTree, conditions: Conditions, partition: Partition
) -> list[Condition]:
    """Turn the tree's `updates` into assignments, and give the conditions under which two clash."""
    by_key: defaultdict[Key, list[_Placed]] = defaultdict(list)
    for placed in _placed(tree, frozenset()):
        by_key[placed.update.key].append(placed)
    clashes = []
    for group in by_key.values():
        shared: set[GroundUpdate] = set()
        for first, second in _meeting(group, partition):
            conditions.limits.check()
            shared.update((first.update, second.update))
            clashes.append(_clash(first, second, conditions))
        for update, condition, node, _ in group:
            made = update.assignments(alone=update not in shared)
            node.assignments += [(condition, each) for each in made]
    return [clash for clash in clashes if clash is not None]


def _placed(tree: EffectTree, path: frozenset[tuple[int, int]]) -> Iterator[_Placed]:
    """The updates in the tree. The scalings of one function in one branch come as one."""
    scalings: defaultdict[Key, list[tuple[Condition, GroundUpdate]]] = defaultdict(list)
    for condition, update in tree.updates:
        if update.kind == SCALE:
            scalings[update.key].append((condition, update))
        else:
            yield _Placed(update, condition, tree, path)
    for group in scalings.values():
        condition, update = group[0]
        if len(group) > 1:
            factor = one = Expression(1)
            for each, other in group:
                factor = combined("*", factor, chosen(each, other.amount, one))
            update = update._replace(amount=factor)
            condition = tuple(sorted(set(condition).intersection(*[each for each, _ in group])))
        yield _Placed(update, condition, tree, path)
    for branches in tree.choices:
        for index, branch in enumerate(branches):
            yield from _placed(branch, path | {(id(branches), index)})


def _meeting(group: list[_Placed], partition: Partition) -> Iterator[tuple[_Placed, _Placed]]:
    """The pairs that one step may make together, but for those that add up."""
    if len(group) < 2 or all(each.update.kind == ADD for each in group):
        return
    classes = partition([frozenset(each.condition) for each in group])
    for some, others in combinations(classes, 2):
        for first, second in [(group[one], group[other]) for one in some for other in others]:
            path = first.path | second.path
            if len(dict(path)) == len(path) and not first.update.kind == second.update.kind == ADD:
                yield first, second


def _clash(first: _Placed, second: _Placed, conditions: Conditions) -> Condition | None:
    one, other = first.update, second.update
    clash = conjunction([first.condition, second.condition])
    if clash is not None and one.kind == other.kind == SCALE:
        raise other.source.place.error(
            f"scaling {atom_text(*one.key)} twice in one step is not supported "
            "where the two are in different choices"
        )
    if clash is not None and one.kind == other.kind == ASSIGN:
        difference = combined("-", one.amount, other.amount)
        clash = conjunction([clash, conditions.derived.comparison(difference, "!=")])
    if clash == () and other.source.place.head == "=":
        raise other.source.place.error(f"two draws give {atom_text(*one.key)} different values")
    if clash == ():
        cause = f"one step changes {one.key[0]!r} in two ways that disagree"
        warning = f"{cause}; such an action does not apply", other.source.place
        conditions.arithmetic.warnings.setdefault(cause, warning)
    return clash
