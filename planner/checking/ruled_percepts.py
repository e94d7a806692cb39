"""A controller under rules on the whole run, which are read here on the original's true states.

Neither check sees the monitors or the counters that the search had.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from planner.checking.execution import Decision, Pair
from planner.checking.percepts import TrueExecution
from planner.checking.symbolic import SymbolicCheck
from planner.dynamics import Dynamics
from planner.factored.expressions import Rational
from planner.factored.ground import GroundAction, Outcome
from planner.model.criteria import Criterion
from planner.plans.policies.controller import Controller
from planner.plans.policies.steps import GOAL, Bounds
from planner.plans.wording import brief_state
from planner.requirements.constrained import exact_cost, fault_marks, faults_among
from planner.requirements.progression import Progression
from planner.support.bdds import Bdd
from planner.support.errors import StateNotCovered
from planner.support.limits import Limits
from planner.support.process import Heeding


class RuledTrueExecution(TrueExecution):
    """One true run at a time. Its states are those of `problem.ruled`."""

    def __init__(self, problem: Any, controller: Controller) -> None:
        self._is_task = problem.ground is not None
        beliefs = problem.original if self._is_task else problem
        super().__init__(beliefs, controller.bound_to(beliefs) if self._is_task else controller)
        self.problem, self.dynamics = problem.ruled, Dynamics(problem.ruled)

    def _first(self, state: Any) -> Pair:
        ruled: Any = self.problem
        return super()._first(ruled.initial._replace(state=state if self._is_task else state.state))

    def _seen(self, action: Any, state: Any) -> Any:
        return super()._seen(action, state.state if self._is_task else state)

    def decide(self, pair: Pair) -> Decision | None:
        ruled: Any = self.problem
        state, is_last = pair[0], pair[1] == GOAL
        looks = pair[1] in self._actions and self._beliefs.only_looks(self._actions[pair[1]])
        if not looks and (broken := ruled.broken(state, is_last)):
            raise StateNotCovered(f"the run {broken} in the state {brief_state(ruled, state)}")
        return super().decide(pair)


class _Place(NamedTuple):
    """A node of the controller, with what the rules remember of the run before it."""

    node: int
    memories: tuple[Any, ...]  # by requirement
    faults: int = 0
    spent: Rational = 0


class _Way(NamedTuple):
    """Some states take an outcome, and then an arm. `fault` says which rule that breaks, if any."""

    states: Bdd
    outcome: Outcome
    cost: float
    after: Bdd
    target: _Place
    fault: str


class RuledCheck(SymbolicCheck):
    """The same proof over sets of states, for a controller that has a node for each `_Place`."""

    def __init__(self, problem: Any, controller: Controller, limits: Limits) -> None:
        super().__init__(problem.original, controller.bound_to(problem.original), limits)
        self._rules, self._own_nodes = problem.ruled.rules, self._nodes
        self._readers = [
            Progression([each], lambda test, truths: truths[test.condition])
            for each in self._rules.requirements
        ]
        self._start = _Place(self._first, tuple([reader.first for reader in self._readers]))
        self._numbers_of = {self._start: self._first}
        self._places = [self._start] if self._nodes else []
        self._targets: list[dict[int, None]] = []

    def judge(self, criterion: Criterion) -> Bounds:
        with Heeding(self._limits):
            self._history = [(0, self.sets.nothing)]  # so that nothing is forbidden yet
            self._unroll()
            self._history = []
        self._at = [self.sets.nothing] * (len(self._places) + 1)
        self._costs = [{} for _ in self._places]
        return super().judge(criterion)

    def _unroll(self) -> None:
        """Find the places that a run can come to. The proof itself finds what is wrong there."""
        places, nodes, nothing = self._places, [*self._own_nodes[:1]], self.sets.nothing
        self._nodes, self._targets = nodes, [{} for _ in places]
        reached, waiting = {0: nothing}, {0: self.sets.initial} if places else {}
        while waiting:
            self._limits.check()
            fresh = waiting.pop(number := min(waiting)) - reached[number]
            reached[number] |= fresh
            for way in self._ways(number, fresh) if fresh else ():
                if way.target.node != GOAL and not way.fault and way.target not in self._numbers_of:
                    self._limits.check(0, 1)
                    reached[len(places)], self._numbers_of[way.target] = nothing, len(places)
                    places.append(way.target)
                    nodes.append(self._own_nodes[way.target.node])
                    self._targets.append({})
                self._targets[number][target := self._number(way)] = None
                if target != GOAL:
                    waiting[target] = waiting.get(target, nothing) | way.after

    def _number(self, way: _Way) -> int:
        return GOAL if way.fault else self._numbers_of.get(way.target, GOAL)

    def _successors(self, number: int) -> list[int]:
        return [] if number == GOAL else list(self._targets[number])

    def _step(self, number: int, states: Bdd) -> Iterator[tuple[int, Bdd]]:
        if number != GOAL or not self._places:
            memories = self._places[number].memories if self._places else self._start.memories
            for part, _, fault in self._read(memories, states, number == GOAL):
                self._forbid(part if fault else self.sets.nothing, f"the run {fault}")
        self._require_ready(number, states)
        for way in self._ways(number, states) if number != GOAL else ():
            if way.fault:
                fault = f"after {self._nodes[number].action}, {way.fault}"
                self._forbid(self.sets.before(way.states, way.outcome, way.after), fault)
            costs, target = self._costs[number], self._number(way)
            costs[target] = max(way.cost, costs.get(target, 0))
            yield target, way.after

    def _into(self, number: int, states: Bdd, wanted: Sequence[Bdd]) -> Bdd:
        found = self.sets.nothing
        for way in self._ways(number, states):
            if not way.fault and (ends := way.after & wanted[self._number(way)]):
                found |= self.sets.before(way.states, way.outcome, ends)
        return found

    def _ways(self, number: int, states: Bdd) -> Iterator[_Way]:
        place, action, budget = self._places[number], self._nodes[number].action, self._rules.budget
        if not isinstance(action, GroundAction):
            return
        states = self.sets.where(action.precondition, states)
        for part, memories, broken in self._read(place.memories, states, False):
            steps = () if broken else self._steps(action, part, place.faults)
            for some, outcome, cost, is_fault in steps:
                spent = 0 if budget is None else place.spent + exact_cost(cost)
                target = _Place(GOAL, memories, place.faults + is_fault, spent)
                way = partial(_Way, some, outcome, cost)
                after = left = self.sets.after(some, outcome)
                if budget is not None and spent > budget:
                    yield way(after, target, f"the run passes its budget of {float(budget):g}")
                    continue
                for node, seen in self.parts(number, after):
                    left -= seen
                    if node != GOAL:
                        yield way(seen, target._replace(node=node), "")
                        continue
                    for ends, _, unmet in self._read(memories, seen, True):
                        yield way(ends, target, unmet and f"the plan ends, and the run {unmet}")
                if left:
                    yield way(left, target, "the plan has no branch for what may be seen")

    def _read(
        self, memories: tuple[Any, ...], states: Bdd, is_last: bool
    ) -> list[tuple[Bdd, tuple[Any, ...], str]]:
        """The states, in parts: each with its next memories, or with the requirement it fails."""
        parts: dict[tuple[Any, ...], Bdd] = {(): states} if states else {}
        failed: list[tuple[Bdd, tuple[Any, ...], str]] = []
        each_one = zip(self._rules.requirements, self._readers, memories, strict=True)
        for requirement, reader, memory in each_one:
            todo, parts = [(own, part, dict[Any, bool]()) for own, part in parts.items()], {}
            while todo:
                self._limits.check()
                own, part, truths = todo.pop()
                try:
                    rest = (reader.accepts if is_last else reader.after)(memory, truths)
                except KeyError as asked:  # the states are cut only by the tests that matter now
                    [test] = asked.args
                    true = self.sets.nothing if test is None else self.sets.where(test, part)
                    halves = (True, true), (False, part - true)
                    todo += [(own, half, {**truths, test: x}) for x, half in halves if half]
                    continue
                if rest is None or rest is False:
                    verb = "does not meet" if is_last else "breaks"
                    failed.append((part, (), f"{verb} the requirement {requirement}"))
                else:
                    parts[(*own, rest)] = parts.get((*own, rest), part) | part
        return failed + [(part, own, "") for own, part in parts.items()]

    def _steps(
        self, action: GroundAction, states: Bdd, faults: int
    ) -> Iterator[tuple[Bdd, Outcome, float, bool]]:
        """The states that may take each outcome, by what it costs and whether it is a fault.

        Where several outcomes lead to one state, the dearest counts, and a fault only if all are.
        """
        most, chances = self._rules.faults, [outcome.chance for outcome in action.outcomes]
        marks = faults_among(fault_marks(self._ground, action), chances)
        possible = [
            (outcome, is_fault and most is not None, self._by_cost(outcome, states))
            for outcome, is_fault in zip(action.outcomes, marks, strict=True)
            if not is_fault or most is None or faults < most
        ]
        for outcome, is_fault, costs in possible:
            parts = {(cost, is_fault): part for cost, part in costs.items()}
            for other, other_is_fault, prices in possible:
                if other is outcome or not (is_fault > other_is_fault or max(prices) > min(costs)):
                    continue
                same, old, parts = self.sets.alike(states, outcome, other), parts, {}
                for (cost, fault), part in old.items():
                    _add(parts, (cost, fault), part - same)
                    for price, priced in prices.items():
                        kind = max(cost, price), fault and other_is_fault
                        _add(parts, kind, part & same & priced)
            yield from [(part, outcome, cost, fault) for (cost, fault), part in parts.items()]

    def _by_cost(self, outcome: Outcome, states: Bdd) -> dict[float, Bdd]:
        parts = {outcome.cost: states}
        for effect in [effect for effect in outcome.conditional if effect.cost]:
            if fires := self.sets.where(effect.condition, states):
                old, parts = parts, {}
                for cost, part in old.items():
                    _add(parts, cost, part - fires)
                    _add(parts, cost + effect.cost, part & fires)
        return parts


def _add(parts: dict[Any, Bdd], key: Any, states: Bdd) -> None:
    if states:
        parts[key] = parts.get(key, states) | states
