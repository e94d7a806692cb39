"""A plan in words: the graph that text, pictures and the HTML page all draw."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GOAL, Step
from planner.plans.wording import ConditionWriter, Transition, chance_text, value_text

MERGING_EFFORT = 200_000  # steps times rounds; a plan that needs more is shown unmerged


class Arm(NamedTuple):
    """All the outcomes of a step that lead on to the same step. A lone arm has no condition.

    `transitions` are those outcomes, as a `ConditionWriter` takes them. The condition is `news` if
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
    """Where the plan gives up, it has no arm."""

    action: str
    arms: list[Arm]
    value: str = ""


def outline(policy: Policy, steps: Sequence[Step]) -> list[Fork]:
    return [Fork(action_text(policy, s), _arms(policy, s), worth(policy, s)) for s in steps]


def action_text(policy: Policy, step: Step) -> str:
    return policy.words.action(step.state, step.action) if step.branches else str(step.action)


def worth(policy: Policy, step: Step) -> str:
    """The step's value in words, if the plan shows odds."""
    figures = policy.figures.get(step.state)
    return value_text(policy.objective, figures.value) if figures and step.branches else ""


def shares(policy: Policy, step: Step, groups: Sequence[int]) -> dict[int, float]:
    """The chance of each group of branches, if the plan shows odds."""
    totals: dict[int, float] = {}
    if figures := policy.figures.get(step.state):
        for group, chance in zip(groups, figures.chances, strict=True):
            totals[group] = totals.get(group, 0.0) + chance
    if sum(map(bool, totals.values())) == 1:
        return {group: float(bool(total)) for group, total in totals.items()}
    return {group: min(total, math.nextafter(1, 0)) for group, total in totals.items()}


def chance_texts(policy: Policy, step: Step, groups: Sequence[int]) -> dict[int, str]:
    return {group: chance_text(share) for group, share in shares(policy, step, groups).items()}


def _arms(policy: Policy, step: Step) -> list[Arm]:
    transitions: dict[int, list[Transition]] = {}
    for outcome, _, target in step.branches:
        transitions.setdefault(target, []).append((step.state, step.action, outcome))
    odds = shares(policy, step, [branch.target for branch in step.branches])
    return worded(
        [Arm("", to, odds.get(to), seen) for to, seen in transitions.items()], policy.words
    )


def worded(arms: list[Arm], wording: ConditionWriter) -> list[Arm]:
    """The arms of one step, with their conditions."""
    if len(arms) <= 1:
        return [Arm("", arm.target, None, arm.transitions) for arm in arms]
    told = wording.branches(*pooled(arms))
    return [
        Arm(told[to].text, to, share, transitions, told[to].news)
        for _, to, share, transitions, _ in arms
    ]


def pooled(arms: Sequence[Arm]) -> tuple[list[Any], list[int]]:
    """The arms' outcomes, and the target of each."""
    transitions = [transition for arm in arms for transition in arm.transitions]
    return transitions, [arm.target for arm in arms for _ in arm.transitions]


def total_share(arms: Sequence[Arm]) -> float | None:
    """Of some of the arms of one step."""
    known = [arm.share for arm in arms if arm.share is not None]
    if len(known) <= 1:
        return known[0] if known else None
    return min(sum(known), math.nextafter(1, 0))


def by_target(arms: Iterable[Arm], classes: Sequence[int] | None = None) -> dict[int, list[Arm]]:
    groups: dict[int, list[Arm]] = {}
    for arm in arms:
        groups.setdefault(classes[arm.target] if classes else arm.target, []).append(arm)
    return groups


def merged(forks: list[Fork], wording: ConditionWriter) -> list[Fork]:
    """One fork for each class of forks that act, tell their outcomes apart and show odds alike."""
    classes = _classes(forks)
    if classes is None:
        return forks
    members: dict[int, list[Fork]] = {}
    for own, fork in zip(classes, forks, strict=False):
        members.setdefault(own, []).append(fork)
    kept = []
    for first, *others in members.values():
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


def _classes(forks: Sequence[Fork]) -> list[int] | None:
    """Each fork's class, and last `GOAL`'s. None if nothing merges, or it takes too long to say."""
    # Starting from the distance to the goal saves a round for each link of a long chain.
    distance = _distances(forks)
    classes = _numbered([(f.action, f.value, distance.get(n)) for n, f in enumerate(forks)])
    for _ in range(3 + MERGING_EFFORT // max(len(forks), 1)):
        if max(classes) == len(forks) - 1:
            break
        signatures: list[Hashable] = []
        for own, fork in zip(classes, forks, strict=False):
            targets = frozenset([classes[arm.target] for arm in fork.arms])
            tests = [(x.condition, x.chance, classes[x.target]) for x in fork.arms if x.condition]
            signatures.append((own, frozenset(tests) if len(targets) > 1 else targets))
        refined = _numbered(signatures)
        if refined == classes:
            return classes
        classes = refined
    return None


def _distances(forks: Sequence[Fork]) -> dict[int, int]:
    sources: dict[int, list[int]] = {}
    for number, fork in enumerate(forks):
        for arm in fork.arms:
            sources.setdefault(arm.target, []).append(number)
    distance, order = {GOAL: 0}, [GOAL]
    for number in order:
        for source in sources.get(number, ()):
            if source not in distance:
                distance[source] = distance[number] + 1
                order.append(source)
    return distance


def _numbered(signatures: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [*[numbers.setdefault(signature, len(numbers)) for signature in signatures], GOAL]
