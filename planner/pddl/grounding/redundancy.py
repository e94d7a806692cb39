"""Drops the combinations of choices that, in every state, only repeat what another one does."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod

from planner.pddl.grounding.trees import (
    Draft,
    EffectTree,
    Options,
    evenly,
    joined,
    literals_in,
    merged,
)
from planner.support.graphs import strong_components

MAX_TABLE = 4096  # drafts times valuations in one truth table
_NOTHING: Draft = (frozenset(), (), ())

Choice = tuple[Options, list[EffectTree]]  # with the branches that the options were made from


def pruned(
    choices: list[Options],
    path: Sequence[EffectTree],
    known: frozenset[int],
    check: Callable[[], None],
) -> Iterator[Options]:
    """Independent choices with the same successors as these, wherever the `known` literals hold.

    They are those of the last tree in `path`, which leads down from the action's whole effect.
    """
    sure = {literal for tree in path for condition, literal in tree.changes if not condition}
    everywhere = Counter(literals_in([path[0]]))
    todo = _components(_pooled(list(zip(choices, path[-1].choices, strict=True))))[::-1]
    while todo:
        check()
        group = todo.pop()
        factors = [options for options, _ in group]
        own = Counter(literals_in([tree for _, branches in group for tree in branches]))
        touched = {x & ~1 for x in own}
        tested = {x & ~1 for f in factors for d in f for part in d for c, _ in part for x in c}
        cases = [[x for x in (y, y + 1) if x ^ 1 not in known] for y in touched | tested]
        if prod(map(len, factors)) * prod(map(len, cases)) <= MAX_TABLE:
            # An add of a fact that holds does something only if it can beat a delete.
            exposed = {x for x in touched if everywhere[x + 1] > own[x + 1] and x + 1 not in sure}
            drafts = [merged(parts) for parts in product(*factors)]
            states = [frozenset(case) for case in product(*cases)]
            yield evenly(
                _cover(drafts, states, sure & (touched | {x + 1 for x in touched}), exposed)
            )
        elif len(group) > 1:
            todo += [[choice] for choice in reversed(group)]
        else:
            yield factors[0]


def _pooled(choices: list[Choice]) -> list[Choice]:
    """The choices, with those that may make one literal true as one: all of them, or none."""
    pools: dict[object, list[Choice]] = {}
    for choice in choices:
        drafts = [draft for draft in choice[0] if draft != _NOTHING]
        made = {literal for draft in drafts for _, literal in draft[0]}
        simple = len(choice[0]) == 2 and len(drafts) == len(made) == 1 and not any(drafts[0][1:])
        pools.setdefault(made.pop() if simple else object(), []).append(choice)
    return [
        pool[0]
        if len(pool) == 1
        else (
            evenly([merged([draft for options, _ in pool for draft in options]), _NOTHING]),
            [tree for _, branches in pool for tree in branches],
        )
        for pool in pools.values()
    ]


def _components(choices: list[Choice]) -> list[list[Choice]]:
    """The choices, in groups between which no changed fact is shared."""
    links: defaultdict[int, list[int]] = defaultdict(list)  # of each index, and each `~fact`
    for index, (_, branches) in enumerate(choices):
        for fact in {x >> 1 for x in literals_in(branches)}:
            links[index].append(~fact)
            links[~fact].append(index)
    groups = strong_components(range(len(choices)), links.__getitem__)
    return [[choices[index] for index in sorted(group) if index >= 0] for group in groups]


def _cover(
    drafts: list[Draft], states: list[frozenset[int]], sure: set[int], exposed: set[int]
) -> list[Draft]:
    """Few of the drafts, which in each of the states do all that any of them does."""

    def result(draft: Draft, state: frozenset[int]) -> object:
        made = sure.union([x for condition, x in draft[0] if state.issuperset(condition)])
        changes = [x for x in made if x not in state or x in exposed]
        cost = sum([cost for condition, cost in draft[1] if state.issuperset(condition)])
        numeric = joined(
            [((), each) for condition, each in draft[2] if state.issuperset(condition)]
        )
        return (
            state,
            frozenset([x for x in changes if not x & 1 or x ^ 1 not in made]),
            cost,
            numeric,
        )

    missing = {draft: {result(draft, state) for state in states} for draft in drafts}
    kept = set()
    while any(missing.values()):
        best = max(missing, key=lambda draft: len(missing[draft]))
        kept.add(best)
        done = missing.pop(best)
        for results in missing.values():
            results -= done
    return [draft for draft in drafts if draft in kept]
