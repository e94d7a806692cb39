"""A plan in words: the graph that text, pictures and the HTML page all draw."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from planner.factored.problem import FactoredProblem
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GOAL, Step, distances
from planner.plans.wording import chance_text, differences, value_text

MERGING_EFFORT = 200_000  # steps times rounds; a plan that needs more is shown unmerged


class Arm(NamedTuple):
    """All the outcomes of a step that lead on to the same step. A lone arm has no condition."""

    condition: str
    target: int
    chance: str = ""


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
    targets = [branch.target for branch in step.branches]
    if len(set(targets)) <= 1:
        return [Arm("", target) for target in targets[:1]]
    alternatives: dict[int, dict[str, None]] = {}
    conditions = policy.words.conditions(step.state, step.action, step.outcomes, targets)
    for target, condition in zip(targets, conditions, strict=True):
        alternatives.setdefault(target, {})[condition] = None
    chances = chance_texts(policy, step, targets)
    return [Arm(" or ".join(texts), to, chances.get(to, "")) for to, texts in alternatives.items()]


def merged(policy: Policy, task: FactoredProblem, steps: Sequence[Step]) -> list[Step]:
    """One step for each class of steps that act, tell their outcomes apart and show odds alike."""
    patterns = [differences(task, step.outcomes) for step in steps]
    # Starting from the distance to the goal saves a round for each link of a long chain.
    looks = [(step.action, worth(policy, step)) for step in steps]
    classes = _numbered(list(zip(looks, distances(steps), strict=True)))
    for _ in range(3 + MERGING_EFFORT // max(len(steps), 1)):
        signatures: list[Hashable] = []
        for own, step, (rows, varying) in zip(classes, steps, patterns, strict=True):
            targets = [GOAL if b.target == GOAL else classes[b.target] for b in step.branches]
            arms: Hashable = tuple(targets[:1])
            if len(set(targets)) > 1:
                chances = frozenset(chance_texts(policy, step, targets).items())
                arms = varying, frozenset(zip(rows, targets, strict=True)), chances
            signatures.append((own, arms))
        refined = _numbered(signatures)
        if refined == classes:
            break
        classes = refined
    else:
        return list(steps)
    first: dict[int, Step] = {}
    for own, step in zip(classes, steps, strict=True):
        first.setdefault(own, step)
    classes.append(GOAL)
    return [
        step._replace(branches=tuple(b._replace(target=classes[b.target]) for b in step.branches))
        for step in first.values()
    ]


def _numbered(signatures: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(signature, len(numbers)) for signature in signatures]
