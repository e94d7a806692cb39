"""A `PolicyGraph` in words, with one condition for all outcomes that lead to the same node."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from planner.plans.policies.graph import PolicyGraph, equal_nodes
from planner.plans.wording import Transition, Wording, chance_text, value_text

MERGING_EFFORT = 200_000  # steps times rounds; a plan that needs more is shown unmerged
ALMOST_SURE = math.nextafter(1, 0)  # rounding must not make one of several outcomes certain


class Arm(NamedTuple):
    """All the outcomes of a step that lead on to the same step. A lone arm has no condition.

    `transitions` are those outcomes, as a `Wording` takes them. The condition is `news` if
    it names only what they changed.
    """

    condition: str
    target: int
    share: float | None = None
    transitions: Sequence[Any] = ()
    news: bool = True

    @property
    def chance(self) -> str:
        return "" if self.share is None else chance_text(self.share)


class Fork(NamedTuple):
    """A node in words. Where the plan gives up, it has no arm."""

    action: str
    arms: list[Arm]
    value: str = ""


def outline(graph: PolicyGraph) -> list[Fork]:
    nodes = range(len(graph.steps))
    return [Fork(action_text(graph, n), _arms(graph, n), worth(graph, n)) for n in nodes]


def action_text(graph: PolicyGraph, node: int) -> str:
    state, action, branches = graph.steps[node]
    return graph.words.action(state, action) if branches else str(action)


def worth(graph: PolicyGraph, node: int) -> str:
    """The node's value in words, if the plan shows odds."""
    shown = graph.objective and graph.steps[node].branches
    return value_text(graph.objective, graph.value(node)) if shown else ""


def shares(graph: PolicyGraph, node: int, groups: Sequence[int]) -> dict[int, float]:
    """The chance of each group of the node's edges, if the plan shows odds."""
    totals: dict[int, float] = {}
    for group, chance in zip(groups, graph.chances(node) or (), strict=False):
        totals[group] = totals.get(group, 0.0) + chance
    return dict(zip(totals, _as_shown(*totals.values()), strict=True))


@lru_cache(1024)
def _as_shown(*chances: float) -> list[float]:
    if sum(map(bool, chances)) == 1:
        return [float(bool(chance)) for chance in chances]
    return [min(chance, ALMOST_SURE) for chance in chances]


def _own_shares(graph: PolicyGraph, node: int) -> Sequence[float | None]:
    chances = graph.chances(node)
    return [None] * len(graph.steps[node].branches) if chances is None else _as_shown(*chances)


def chance_texts(graph: PolicyGraph, node: int) -> list[str]:
    """The chance of each of the node's edges. They are empty unless the plan shows odds."""
    return ["" if share is None else chance_text(share) for share in _own_shares(graph, node)]


def _arms(graph: PolicyGraph, node: int) -> list[Arm]:
    state, action, branches = graph.steps[node]
    if len(branches) > 1 and len({branch[2] for branch in branches}) == len(branches):
        rows = zip(branches, graph.conditions(node), _own_shares(graph, node), strict=False)
        return [
            Arm(found.text, target, share, [(state, action, outcome)], found.news)
            for (outcome, _, target), found, share in rows
        ]
    transitions: dict[int, list[Transition]] = {}
    for outcome, _, target in branches:
        transitions.setdefault(target, []).append((state, action, outcome))
    has_odds = graph.objective and len(transitions) > 1
    odds = shares(graph, node, [branch.target for branch in branches]) if has_odds else {}
    return worded([Arm("", to, odds.get(to), own) for to, own in transitions.items()], graph.words)


def worded(arms: list[Arm], wording: Wording) -> list[Arm]:
    """The arms of one step, with their conditions."""
    if len(arms) <= 1:
        return [Arm("", arm.target, None, arm.transitions) for arm in arms]
    found = wording.branches(*pooled(arms))
    return [
        Arm(found[to].text, to, share, transitions, found[to].news)
        for _, to, share, transitions, _ in arms
    ]


def pooled(arms: Sequence[Arm]) -> tuple[list[Any], list[int]]:
    """The arms' outcomes, and the target of each."""
    transitions = [transition for arm in arms for transition in arm.transitions]
    return transitions, [arm.target for arm in arms for _ in arm.transitions]


def total_share(arms: Sequence[Arm]) -> float | None:
    """The chance that a step takes one of these arms, if the plan shows odds."""
    known = [arm.share for arm in arms if arm.share is not None]
    if len(known) <= 1:
        return known[0] if known else None
    return min(sum(known), ALMOST_SURE)


def by_target(arms: Iterable[Arm], classes: Sequence[int] | None = None) -> dict[int, list[Arm]]:
    groups: dict[int, list[Arm]] = {}
    for arm in arms:
        groups.setdefault(classes[arm.target] if classes else arm.target, []).append(arm)
    return groups


def merged(forks: list[Fork], wording: Wording) -> list[Fork]:
    """One fork for each class of forks that act, tell their outcomes apart and show odds alike."""
    kinds = [(fork.action, fork.value) for fork in forks]
    if len(set(kinds)) == len(kinds):
        return forks
    edges = [[((arm.condition, arm.chance), arm.target) for arm in fork.arms] for fork in forks]
    classes = equal_nodes(kinds, edges, 3 + MERGING_EFFORT // max(len(forks), 1))
    if classes is None:
        return forks
    members: dict[int, list[Fork]] = {}
    for own, fork in zip(classes, forks, strict=False):
        members.setdefault(own, []).append(fork)
    kept = []
    for first, *others in members.values():
        if not others and len({classes[arm.target] for arm in first.arms}) == len(first.arms):
            arms = [Arm(arm[0], classes[arm.target], *arm[2:]) for arm in first.arms]
            kept.append(Fork(first.action, arms, first.value))
            continue
        transitions = by_target([arm for fork in (first, *others) for arm in fork.arms], classes)
        arms = [
            Arm(
                alike[0].condition,
                to,
                total_share(alike),
                pooled(transitions[to])[0],
                alike[0].news,
            )
            for to, alike in by_target(first.arms, classes).items()
        ]
        same = all(len(fork.arms) == len(arms) for fork in (first, *others))
        kept.append(Fork(first.action, arms if same else worded(arms, wording), first.value))
    return kept
