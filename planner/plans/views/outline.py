"""A plan in words: the graph that text, pictures and the HTML page all draw."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from planner.factored.problem import FactoredProblem
from planner.plans.policies.steps import GOAL, Step, distances
from planner.plans.wording import Wording, differences

MERGING_EFFORT = 200_000  # steps times rounds; a plan that needs more is shown unmerged


class Arm(NamedTuple):
    """All the outcomes of a step that lead on to the same step. A lone arm has no condition."""

    condition: str
    target: int


class Fork(NamedTuple):
    action: str
    arms: list[Arm]


def outline(words: Wording, steps: Sequence[Step]) -> list[Fork]:
    return [Fork(words.action(s.state, s.action), _arms(words, s)) for s in steps]


def _arms(words: Wording, step: Step) -> list[Arm]:
    targets = [branch.target for branch in step.branches]
    if len(set(targets)) == 1:
        return [Arm("", targets[0])]
    alternatives: dict[int, dict[str, None]] = {}
    conditions = words.conditions(step.state, step.action, step.outcomes, targets)
    for target, condition in zip(targets, conditions, strict=True):
        alternatives.setdefault(target, {})[condition] = None
    return [Arm(" or ".join(texts), target) for target, texts in alternatives.items()]


def merged(task: FactoredProblem, steps: Sequence[Step]) -> list[Step]:
    """One step for each class of steps that act alike, and then tell their outcomes apart alike."""
    patterns = [differences(task, step.outcomes) for step in steps]
    # Starting from the distance to the goal saves a round for each link of a long chain.
    classes = _numbered(list(zip([s.action for s in steps], distances(steps), strict=True)))
    for _ in range(3 + MERGING_EFFORT // max(len(steps), 1)):
        signatures: list[Hashable] = []
        for own, step, (rows, varying) in zip(classes, steps, patterns, strict=True):
            targets = [GOAL if b.target == GOAL else classes[b.target] for b in step.branches]
            forks = len(set(targets)) > 1
            arms = (varying, frozenset(zip(rows, targets, strict=True))) if forks else targets[0]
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
