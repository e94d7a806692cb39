"""A problem with rules on the whole run, as a problem whose states remember what the rules need."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from planner.dynamics import Dynamics, Trust
from planner.factored.expressions import Rational, parse_number
from planner.factored.ground import GroundAction, GroundTask, holds
from planner.model.problem import Problem
from planner.requirements.formulas import Requirement
from planner.requirements.progression import Progression


class Rules(NamedTuple):
    """What a run must keep to. A requirement's tests are functions of a state, or `Literals`."""

    requirements: tuple[Requirement, ...] = ()
    faults: int | None = None
    budget: "Rational | None" = None


class Literals(NamedTuple):
    """A test of a ground task's state: all of the literals hold. None never does."""

    condition: tuple[int, ...] | None
    written: Any = None  # for a front end that must ground it again

    def __call__(self, state: bytes) -> bool:
        return self.condition is not None and all(holds(state, x) for x in self.condition)


class Tracked(NamedTuple):
    """A state of the original problem, with what the run before it has left to remember.

    `memory` is None once a requirement is broken, or the budget passed.
    """

    state: Any
    memory: Any
    faults: int = 0
    spent: Rational = 0


class Way(NamedTuple):
    """An outcome, with its chance, its mean and its greatest cost, and whether it is a fault."""

    outcome: Any
    chance: float
    mean: float
    worst: float
    is_fault: bool = False


class Reader(Protocol):
    """Follows requirements along a run: see `Progression`."""

    first: Any

    def after(self, memory: Any, state: Any) -> Any: ...

    def accepts(self, memory: Any, state: Any) -> bool: ...


class Constrained(Problem[Tracked, Any]):
    """What `require`, `limit_faults` and `limit_cost` give. Its plans act on `original`'s states.

    This class defines what the rules mean, and the checker runs plans on it. `solve` searches a
    product that means the same, and is quicker: see transforms/products.py.
    """

    prices_outcomes = needs_product = True

    def __init__(self, original: Problem[Any, Any], rules: Rules) -> None:
        self.original, self.rules = original, rules
        self.initial = Tracked(original.initial, self.reader.first)
        self.strong_only = original.strong_only
        self.assumes_odds = self.inner.assumes_odds

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.original, self.rules)

    def __repr__(self) -> str:
        faults, budget = self.rules.faults, self.rules.budget
        parts = [repr(self.original), *map(repr, self.rules.requirements)]
        parts += [] if faults is None else [f"at most {faults} faults"]
        parts += [] if budget is None else [f"a budget of {float(budget):g}"]
        return f"<{', '.join(parts)}>"

    @cached_property
    def inner(self) -> Dynamics:
        return Dynamics(self.original)

    @cached_property
    def reader(self) -> Reader:
        return Progression(self.rules.requirements, lambda test, state: bool(test(state)))

    def actions(self, state: Tracked) -> list[Any]:
        if state.memory is None or self.reader.after(state.memory, state.state) is None:
            return []
        return list(self.inner.actions(state.state))

    def is_goal(self, state: Tracked) -> bool:
        if state.memory is None or not self.inner.is_goal(state.state):
            return False
        return self.reader.accepts(state.memory, state.state)

    def chances(self, state: Tracked, action: Any) -> list[tuple[Tracked, float]]:
        return [(outcome, chance) for outcome, chance, _ in self.priced_outcomes(state, action)]

    def priced_outcomes(self, state: Tracked, action: Any) -> list[tuple[Tracked, float, float]]:
        """Each distinct next state, with its chance and the mean cost of the ways to it."""
        memory = self.reader.after(state.memory, state.state)
        ways = self.ways(state, action)
        return [(self.following(state, memory, way), way.chance, way.mean) for way in ways]

    def cost(self, state: Tracked, action: Any, outcome: Tracked) -> float:
        if self.rules.faults is None or self.inner.task is None:
            return self.original.cost(state.state, action, outcome.state)
        return next(way.worst for way in self.ways(state, action) if way.outcome == outcome.state)

    def following(self, state: Tracked, memory: Any, way: Way) -> Tracked:
        budget, spent = self.rules.budget, state.spent
        if budget is not None and (spent := spent + exact_cost(way.worst)) > budget:
            return Tracked(way.outcome, None)
        return Tracked(way.outcome, memory, state.faults + way.is_fault, spent)

    def ways(self, state: Tracked, action: Any) -> list[Way]:
        """One for each state that may follow. The agent cannot tell apart the ways to one state."""
        ways, most = self._written(state.state, action), self.rules.faults
        if most is not None and state.faults >= most:
            normal = [way for way in ways if not way.is_fault]
            total = sum([way.chance for way in normal])
            ways = [way._replace(chance=way.chance / total) for way in normal]
        merged: dict[Any, Way] = {}
        for way in ways:
            if (old := merged.setdefault(way.outcome, way)) is not way:
                chance = old.chance + way.chance
                mean = (old.chance * old.mean + way.chance * way.mean) / chance
                worst, is_fault = max(old.worst, way.worst), old.is_fault and way.is_fault
                merged[way.outcome] = Way(way.outcome, min(chance, 1.0), mean, worst, is_fault)
        return list(merged.values())

    def _written(self, state: Any, action: Any) -> list[Way]:
        inner, task, counts = self.inner, self.inner.task, self.rules.faults is not None
        if counts and task is not None and inner.trust >= Trust.ODDS and action.draw is None:
            kernel, marks = task.transitions, fault_marks(task.ground, action)
            parts = (kernel.apply, kernel.chance, kernel.mean_step_cost, kernel.step_cost)
            rows: list[Any] = [[part(state, each) for part in parts] for each in action.outcomes]
        else:
            cost, marked = self.original.cost, self.original.is_fault
            rows = [
                [*x, cost(state, action, x[0]) if task else x[2]] for x in inner.odds(state, action)
            ]
            marks = [marked(state, action, row[0]) for row in rows] if counts else []
        faults = faults_among(marks, [row[1] for row in rows]) if counts else [False] * len(rows)
        return [Way(*row, is_fault) for row, is_fault in zip(rows, faults, strict=True)]  # type: ignore[call-arg]

    def describe(self, state: Tracked) -> str:
        return self.original.describe(state.state)

    def encode(self, value: object) -> object:
        return self.original.encode(value)


def fault_marks(task: GroundTask, action: GroundAction) -> list[bool | None]:
    marks = task.fault_marks.get(action.name, {})
    return [marks.get(outcome.label) for outcome in action.outcomes]


def faults_among(marks: Sequence[bool | None], chances: Sequence[float]) -> list[bool]:
    """Which outcomes are faults. Without marks, or if all are marked, all but the likeliest."""
    if any(mark is not None for mark in marks) and not all(marks):
        return [bool(mark) for mark in marks]
    least = max(chances) * (1 - 1e-9)  # equal chances may differ by rounding
    normal = next(place for place, chance in enumerate(chances) if chance >= least)
    return [place != normal for place in range(len(chances))]


def exact_cost(cost: Any) -> Rational:
    """A cost as the decimal that it prints as, so that 0.1 and 0.2 keep within a budget of 0.3."""
    return cost if type(cost) is int else parse_number(str(cost)) or 0
