"""A plan in words: the graph that text, pictures and the HTML page all draw."""

import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from planner.factored.ground import set_bits
from planner.factored.problem import FactoredProblem
from planner.model.problem import Problem
from planner.plans.policies.steps import GOAL, Step, distances
from planner.plans.wording import action_text, literal_text, state_text

MERGING_EFFORT = 200_000  # steps times rounds; a plan that needs more is shown unmerged
_PHRASE = re.compile(r"[^\W\d]\w* ")  # such as "at 3" or "state 5", which can follow "if" as it is


class Arm(NamedTuple):
    """All the outcomes of a step that lead on to the same step. A lone arm has no condition."""

    condition: str
    target: int


class Fork(NamedTuple):
    action: str
    arms: list[Arm]


def outline(problem: Problem[Any, Any], steps: Sequence[Step]) -> list[Fork]:
    return [Fork(action_text(problem, s.state, s.action), _arms(problem, s)) for s in steps]


def _arms(problem: Problem[Any, Any], step: Step) -> list[Arm]:
    targets = [branch.target for branch in step.branches]
    if len(set(targets)) == 1:
        return [Arm("", targets[0])]
    alternatives: dict[int, dict[str, None]] = {}
    for target, condition in zip(targets, conditions(problem, step, targets), strict=True):
        alternatives.setdefault(target, {})[condition] = None
    return [Arm(" or ".join(texts), target) for target, texts in alternatives.items()]


def conditions(
    problem: Problem[Any, Any], step: Step, groups: Sequence[int] | None = None
) -> list[str]:
    """For each outcome, what tells it from the outcomes of other groups (by default, all)."""
    outcomes = [branch.outcome for branch in step.branches]
    describe = getattr(problem, "describe_outcome", None)
    if describe is not None:
        return [str(describe(step.state, step.action, outcome)) for outcome in outcomes]
    if not isinstance(problem, FactoredProblem):
        texts = [state_text(problem, outcome) for outcome in outcomes]
        return [text if _PHRASE.match(text) else f"state {text}" for text in texts]
    rows, _ = _differences(problem, step)
    facts = problem.ground.facts
    return [
        " and ".join([literal_text(facts, literal) for literal in literals])
        for literals in _telling_literals(rows, groups or range(len(rows)))
    ]


def changes(problem: FactoredProblem, before: bytes, after: bytes) -> tuple[list[int], list[int]]:
    """The named facts that became true, and those that became false."""
    old, new = int.from_bytes(before, "little"), int.from_bytes(after, "little")
    changed = (old ^ new) & (1 << problem.ground.named_count) - 1
    return set_bits(changed & new), set_bits(changed & old)


def change_text(problem: FactoredProblem, before: bytes, after: bytes) -> str:
    added, deleted = changes(problem, before, after)
    literals = [2 * fact for fact in added] + [2 * fact + 1 for fact in deleted]
    return " ".join([literal_text(problem.ground.facts, x) for x in literals]) or "no change"


def _differences(problem: FactoredProblem, step: Step) -> tuple[list[int], int]:
    """Each outcome's bits among the basic facts on which the outcomes differ, and those facts."""
    rows = [int.from_bytes(branch.outcome, "little") for branch in step.branches]
    varying = 0
    for row in rows:
        varying |= row ^ rows[0]
    varying &= (1 << problem.ground.basic_count) - 1
    return [row & varying for row in rows], varying


def _telling_literals(rows: list[int], groups: Sequence[int]) -> list[list[int]]:
    """A greedy cover: each literal rules out as many rival rows as it can, positive ones first."""
    everyone = (1 << len(rows)) - 1
    columns: dict[int, int] = {}  # for each fact, the rows in which it is true
    members: dict[int, int] = {}
    for place, row in enumerate(rows):
        members[groups[place]] = members.get(groups[place], 0) | 1 << place
        for fact in set_bits(row):
            columns[fact] = columns.get(fact, 0) | 1 << place
    chosen: list[list[int]] = []
    for place, row in enumerate(rows):
        rivals, literals = everyone ^ members[groups[place]], []
        options = {2 * fact: columns[fact] for fact in set_bits(row)}
        if len(columns) < 64 or _any_left(rivals, options):  # spares a wide oneof n * n work
            options |= {2 * f + 1: everyone ^ c for f, c in columns.items() if not row >> f & 1}
        while rivals and options:
            best = min(options, key=lambda x: ((rivals & options[x]).bit_count(), x & 1))
            rivals &= options.pop(best)
            literals.append(best)
        chosen.append(sorted(literals, key=lambda literal: (literal & 1, literal)))
    return chosen


def _any_left(rivals: int, options: dict[int, int]) -> bool:
    for column in options.values():
        rivals &= column
    return bool(rivals)


def merged(problem: FactoredProblem, steps: Sequence[Step]) -> list[Step]:
    """One step for each class of steps that act alike, and then tell their outcomes apart alike."""
    patterns = [_differences(problem, step) for step in steps]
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
