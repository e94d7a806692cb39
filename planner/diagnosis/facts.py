"""The facts that tell outcomes apart, and those that nothing achieves."""

import math
from collections.abc import Callable

from planner.factored.derived import formula_text
from planner.factored.ground import literal_in
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.task import Task
from planner.support.limits import Limits
from planner.support.numbers import amount_text

MOST_FACTS = 6


class Facts:
    """What can be said of a factored task beyond what can be said of any problem."""

    def __init__(self, task: Task, hmax: Callable[[bytes], float], limits: Limits) -> None:
        self._task, self._ground, self._limits = task, task.ground, limits
        self._hmax = hmax
        self._exploration: Exploration | None = None

    def differences(self, outcome: bytes, outcomes: list[bytes]) -> str:
        """The literals and values of one outcome on which the outcomes differ, true facts first."""
        sets = [set(self._task.true_facts(state)) for state in outcomes]
        varying = set.union(*sets) - set.intersection(*sets)
        literals = [
            literal_in(outcome, fact) for fact in varying if fact < self._ground.basic_count
        ]
        literals.sort(key=lambda literal: (literal & 1, literal))
        columns = zip(*map(self._task.numbers, outcomes), strict=True)
        numbers = zip(self._ground.number_names, self._task.numbers(outcome), columns, strict=True)
        values = [
            f"{name} = {amount_text(own)}" for name, own, seen in numbers if len(set(seen)) > 1
        ]
        return " and ".join([*map(self._text, literals[:MOST_FACTS]), *values[:MOST_FACTS]])

    def unreachable(self, state: bytes) -> list[str]:
        """The goal facts that cannot be reached even if nothing is ever deleted."""
        ground = self._ground
        if self._hmax(state) < math.inf:
            return []
        if self._exploration is None:
            relevant = bytearray(b"\1" * 2 * len(ground.facts))
            useful = bytearray(b"\1" * len(ground.actions))
            graph = RelaxedGraph(ground, relevant, useful, self._limits)
            self._exploration = Exploration(graph, [1] * len(ground.actions), False)
        if self._exploration.explore(state, ground.goal) < math.inf:
            return []
        return [
            self._text(literal)
            for literal in ground.goal
            if self._exploration.explore(state, (literal,)) == math.inf
        ]

    def _text(self, literal: int) -> str:
        return formula_text(self._ground, literal, MOST_FACTS)
