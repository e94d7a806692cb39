"""A policy as a graph: the one shape in which views read every kind of plan."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import Any

from planner.plans.conditions import BranchCondition
from planner.plans.policies.steps import GOAL, Edges, Step
from planner.plans.wording import Wording

StepOdds = list[tuple[float, float]]  # the chance and the mean cost of each branch


class PolicyGraph:
    """Node `n` is `steps[n]`, and its edges are that step's branches. A run starts at node 0.

    A graph with no node is the plan that has nothing to do in the state `initial`. Labels, chances
    and values are worked out when they are first asked for.
    """

    def __init__(
        self,
        steps: Sequence[Step],
        initial: Any,
        words: Wording,
        objective: str | None,
        odds_of: Callable[[Step], StepOdds],
    ) -> None:
        self.steps, self.initial, self.words = steps, initial, words
        self.objective, self._odds_of = objective, odds_of
        self._conditions: dict[int, Sequence[BranchCondition]] = {}

    def labels(self, node: int) -> list[str]:
        """For each edge of the node, its name, or else what tells it from the others."""
        step = self.steps[node]
        if len(step.branches) > 1 and not self.words.names_outcomes:
            return [condition.text for condition in self.conditions(node)]
        return (
            self.words.conditions(step.state, step.action, step.outcomes) if step.branches else []
        )

    def conditions(self, node: int) -> Sequence[BranchCondition]:
        """For each of the node's several edges, what holds after it and after no other."""
        if (found := self._conditions.get(node)) is None:
            state, action, branches = self.steps[node]
            outcomes = [branch[0] for branch in branches]
            found = self._conditions[node] = self.words.apart(state, action, outcomes)
        return found

    def chances(self, node: int) -> list[float] | None:
        """The chance of each edge of the node, or None if the plan has no objective."""
        return [chance for chance, _ in self._odds[node]] if self.objective else None

    def value(self, node: int) -> float | None:
        """The mean cost from the node, or the chance of arriving, as the objective says."""
        return self._value(node) if self._value else None

    @cached_property
    def _odds(self) -> list[StepOdds]:
        return list(map(self._odds_of, self.steps))

    @cached_property
    def _value(self) -> Callable[[int], float] | None:
        if self.objective in (None, "reward"):
            return None
        from planner.plans.policies.chain import EFFORT, Chain, TooTangled

        rows = [
            [(branch[2], p, cost) for branch, (p, cost) in zip(step[2], row, strict=True) if p]
            for step, row in zip(self.steps, self._odds, strict=True)
        ]
        with suppress(TooTangled):
            chain = Chain(rows, effort=EFFORT // 4)
            return chain.probability if self.objective == "probability" else chain.expected_cost
        return None


def equal_nodes(
    kinds: Sequence[Hashable], edges: Sequence[Sequence[tuple[Hashable, int]]], most_rounds: int
) -> list[int] | None:
    """Each node's class, and last `GOAL`'s, such that the nodes of a class act alike from there on.

    This is partition refinement. Nodes are alike if they are of one kind, and their edges, given as
    (label, target), lead to the same classes. Labels do not count where all lead to one class.
    The answer is None if no two nodes are alike, or if the rounds run out.
    """
    starts, goal = [0, *accumulate(map(len, edges))], len(kinds)
    graph = Edges(starts, [goal if to == GOAL else to for row in edges for _, to in row], goal + 1)
    # Starting from the distance to the goal saves a round for each link of a long chain.
    classes = _numbered(list(zip(kinds, graph.distances([goal]), strict=False)))
    sizes, unsettled = Counter(classes[:-1]), set(range(goal))
    for _ in range(most_rounds):
        if len(sizes) == goal:
            break
        parts: dict[tuple[int, Hashable], list[int]] = {}
        for node in unsettled:
            if sizes[own := classes[node]] > 1:
                tests = [(label, classes[to]) for label, to in edges[node]]
                is_one = len({target for _, target in tests}) == 1
                parts.setdefault((own, tests[0][1] if is_one else frozenset(tests)), []).append(
                    node
                )
        # What is left of a class keeps its number, so only nodes before the rest may split next.
        moved: list[int] = []
        for (own, _), part in sorted(parts.items(), key=lambda each: len(each[1])):
            if len(part) < sizes[own]:
                sizes[own] -= len(part)
                sizes[new := len(sizes)] = len(part)
                for node in part:
                    classes[node] = new
                moved += part
        if not moved:
            return _numbered(classes[:-1])
        unsettled = graph.sources(moved)
    return None


def _numbered(signatures: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [*[numbers.setdefault(signature, len(numbers)) for signature in signatures], GOAL]
