"""A problem with rules on the whole run, as a problem whose states remember what the rules need."""

from collections.abc import Sequence
from functools import cached_property
from math import ulp
from typing import Any, NamedTuple, Protocol

from planner.dynamics import Dynamics, Trust
from planner.factored.expressions import Rational, parse_number, simplest
from planner.factored.ground import Condition, GroundAction, GroundTask
from planner.factored.transitions import satisfies
from planner.model.overrides import variant
from planner.model.problem import Problem
from planner.requirements.formulas import Requirement
from planner.requirements.progression import Progression, always_test, conjuncts
from planner.requirements.stand_in import Origin as Origin
from planner.requirements.stand_in import StandIn
from planner.requirements.stand_in import Tracked as Tracked
from planner.support.numbers import amount_text, counter_text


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
        return self.condition is not None and satisfies(state, self.condition)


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


class Constrained(StandIn, Problem[Tracked, Any]):
    """What `require`, `limit_faults` and `limit_cost` give. Its plans act on `original`'s states.

    This class defines what the rules mean, and the checker runs plans on it. `solve` searches a
    product that means the same, and is quicker: see transforms/products.py.
    """

    needs_product, is_empty = True, False
    _states_rewards = True  # so that its `reward` is not taken for a user's
    original: Problem[Any, Any]

    def __init__(
        self, original: Problem[Any, Any], rules: Rules, origin: Origin | None = None
    ) -> None:
        self.original, self.rules = original, rules
        self.origin = origin or Origin(original, None)
        self.given = self.origin.given  # `original` may have more facts, for the requirements
        self.initial = Tracked(original.initial, self.reader.first)
        self.strong_only = original.strong_only
        self.assumes_odds = self.inner.assumes_odds
        self.draws_start, self._states_rewards = original.draws_start, original._states_rewards

    def __reduce__(self) -> tuple[Any, ...]:
        task, origin = self.inner.task, self.origin
        if task is not None and task.ground.vocabulary:  # a pickled task takes no conditions
            origin = origin._replace(calls=None)
        return type(self), (self.original, self.rules, origin)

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
        return self.progression

    @cached_property
    def progression(self) -> Progression:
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
        if self.rules[1:] == (None, None):
            odds = self.inner.odds(state.state, action)
            return [(Tracked(to, memory), chance, mean) for to, chance, mean in odds]
        ways = self.ways(state, action)
        return [(self._after(state, memory, way), way.chance, way.mean) for way in ways]

    def cost(self, state: Tracked, action: Any, outcome: Tracked) -> float:
        if self.rules.faults is None or self.inner.task is None:
            return self.original.cost(state.state, action, outcome.state)
        return next(way.worst for way in self.ways(state, action) if way.outcome == outcome.state)

    def reward(self, state: Tracked, action: Any, outcome: Tracked) -> float:
        reward, task = self.original.reward(state.state, action, outcome.state), self.inner.task
        if self.rules.faults is None or state.faults < self.rules.faults or task is None:
            return reward
        # Faults have stopped, so those that lead to the same state leave the mean.
        priced, rewards = task.by_rewards, task.ground.rewards
        own = priced.ground.actions[action.index]
        means = [
            next(way.mean for way in ways if way.outcome == outcome.state)
            for rules in (Rules(), Rules(faults=0))
            for ways in [Constrained(priced, rules).ways(state, own)]
        ]
        return reward + (rewards.weight if rewards else 1) * (means[0] - means[1])

    def seen_after(self, before: Tracked, action: Any, state: Any) -> Tracked:
        """What an agent makes of the state after an action. It may be off the model, or None.

        For the counts, the nearest outcome is taken to have happened; of several, the dearest.
        """
        if before.memory is None:
            return Tracked(state, None)
        task, way = self.inner.task, Way(state, 0, 0, 0)

        def order(way: Way) -> Any:
            if task is None or state is None:
                return way.outcome != state, -way.worst, -way.is_fault
            apart = int.from_bytes(state, "little") ^ int.from_bytes(way.outcome, "little")
            pairs = zip(task.numbers(state), task.numbers(way.outcome), strict=True)
            facts = (apart & (1 << task.ground.basic_count) - 1).bit_count()
            gaps: list[Any] = [abs(x - y) for x, y in pairs]
            return facts, sum(gaps), -way.worst, -way.is_fault

        if self.rules[1:] != (None, None):
            own = next((x for x in self.inner.actions(before.state) if x == action), action)
            way = min(self.ways(before, own), key=order)._replace(outcome=state)
        return self._after(before, self.reader.after(before.memory, before.state), way)

    def _after(self, state: Tracked, memory: Any, way: Way) -> Tracked:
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

    def broken(self, state: Tracked, is_last: bool = False) -> str:
        """How the run has failed if it goes on from this state, or else ends there; or ""."""
        if state.memory is None:
            budget = self.rules.budget
            return "has failed" if budget is None else f"passes its budget of {amount_text(budget)}"
        unmet = self.progression.unmet(state.memory, state.state, is_last)
        verb = "does not meet" if is_last else "breaks"
        return f"{verb} the requirement {' and '.join(map(str, unmet))}" if unmet else ""

    def invariants(self) -> list[Condition | None]:
        """What the requirements of the form always(condition) ask of every state of a task."""
        tests = [always_test(part) for each in self.rules.requirements for part in conjuncts(each)]
        return [test.condition for test in tests if type(test) is Literals]

    def remembered(self, state: Tracked) -> list[str]:
        """What the run so far has used up, in words."""
        if state.memory is None:
            return ["failed" if self.rules.budget is None else "over budget"]
        counts = zip(("(#faults)", "(#spent)"), state[2:], strict=True)
        return [counter_text(name, count, count) for name, count in counts if count]

    def describe(self, state: Any) -> str:
        if type(state) is not Tracked:
            return self.given.describe(state)  # type: ignore[no-any-return]
        return ", ".join([str(self.original.describe(state.state)), *self.remembered(state)])

    def encode(self, value: object) -> object:
        return self.original.encode(value)

    # As a `Memory`

    def first(self, state: Any) -> Tracked:
        return self.initial._replace(state=state)

    def following(self, before: Tracked, action: Any, state: Any) -> Tracked:
        return self.seen_after(before, action, state)

    def own_state(self, whole: Tracked) -> Any:
        return whole.state

    def own_action(self, action: Any) -> Any:
        return action

    def starting_at(self, state: Any) -> "Constrained":
        """The same rules, for a run that begins in this state of `original`."""
        task = self.inner.task
        if task is None:
            return Constrained(variant(self.original, initial=state), self.rules)
        if task.ground.source and (task.ground.bound_to_start or task.ground.narrowed):
            return self.replace(initial=self.initial._replace(state=state))
        return Constrained(task.starting_at(state), self.rules)

    def carried(self, other: "Constrained", state: Tracked) -> Tracked:
        """The state with what a run under other rules has done. New requirements begin here."""
        if other is self or state.memory is None:
            return state
        if self.rules.budget is not None and state.spent > self.rules.budget:
            return Tracked(state.state, None)
        return state._replace(memory=self.progression.carried(other.progression, state.memory))

    def resumed(self, state: Tracked) -> "Constrained":
        """The problem for the rest of a run that has come to this state."""
        moved, (_, faults, budget) = self.starting_at(state.state), self.rules
        rules = Rules(
            moved.progression.left(moved.carried(self, state).memory),
            None if faults is None else max(faults - state.faults, 0),
            None if budget is None else budget - state.spent,
        )
        return Constrained(moved.original, rules)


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
    if type(cost) is int:
        return cost
    exact = parse_number(str(cost)) or 0
    if isinstance(cost, float) and len(f"{exact.numerator}{exact.denominator}") > 24:
        simple = exact.limit_denominator(10**6) if not isinstance(exact, int) else exact
        error: Any = simple - exact
        if abs(error) <= 4 * ulp(cost):  # a step's own sum or quotient, rounded
            return simplest(simple)
    return exact
