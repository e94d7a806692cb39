"""Proves a controller for a PDDL task without listing states: a diagram holds those at each node.

Of the search it has nothing but the order of the facts, on which no answer depends.
"""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from typing import Any

from planner.checking.execution import Execution
from planner.checking.state_sets import StateSets
from planner.factored.formulas import literal_of
from planner.factored.ground import GroundAction, Outcome
from planner.model.criteria import Criterion
from planner.model.hidden import HiddenProblem
from planner.plans.policies.controller import Controller
from planner.plans.policies.steps import GOAL, UNBOUNDED, Bounds, Branch, Step, worst_cases
from planner.support.bdds import Bdd
from planner.support.graphs import postorder, strong_components
from planner.support.limits import Limits
from planner.support.process import Heeding


class SymbolicCheck:
    """The sets of the true states that can be at each node of a controller."""

    def __init__(
        self, problem: HiddenProblem[Any, Any], controller: Controller, limits: Limits
    ) -> None:
        self._controller, self._limits, self._knowledge = controller, limits, problem.knowledge
        self._nodes = controller.over_atoms().nodes
        self._task: Any = problem.world
        self._ground = problem.ground
        self._numbers = {atom: fact for fact, atom in enumerate(self._ground.facts)}
        actions = {node.action for node in self._nodes if isinstance(node.action, GroundAction)}
        with Heeding(limits):
            self.sets = StateSets(self._ground, actions, limits)
        self._first = 0 if self._nodes else GOAL
        self._at = [self.sets.nothing] * (len(self._nodes) + 1)  # the last place is GOAL's
        self._history: list[tuple[int, Bdd]] = []  # the states that were new at a node, in order
        self._costs: list[dict[int, float]] = [{} for _ in self._nodes]  # by target that is reached

    def judge(self, criterion: Criterion) -> Bounds:
        """Upper bounds on the worst run; or `InvalidPlan`, with a true run that fails."""
        with Heeding(self._limits):
            return self._judged(criterion, self._spread())

    def _judged(self, criterion: Criterion, order: list[int]) -> Bounds:
        steps = [
            Step(number, None, tuple([Branch(to, cost, to) for to, cost in costs.items()]))
            for number, costs in enumerate(self._costs)
        ]
        if (figures := worst_cases(steps)) is not None:
            return Bounds(figures[0][self._first], figures[1][self._first])
        self._require_arrival(order, False, "from here on, no run ever reaches the goal")
        if criterion.retries:
            return UNBOUNDED
        sweeps = self._require_arrival(order, True, "a run can loop from here, so is not strong")
        dearest = max([cost for costs in self._costs for cost in costs.values()])
        return Bounds(sweeps * len(order) * dearest, sweeps * len(order))

    def _spread(self) -> list[int]:
        """Find the states at each node, checking every step. Returns the nodes, earliest first."""
        order = [*reversed(postorder([GOAL, self._first], self._successors))]
        rank = {number: place for place, number in enumerate(order)}
        waiting, ahead = {self._first: self.sets.initial}, [0]
        while ahead:
            self._limits.check()
            number = order[heappop(ahead)]
            if not (fresh := waiting.pop(number) - self._at[number]):
                continue
            self._at[number] |= fresh
            self._history.append((number, fresh))
            for target, states in self._step(number, fresh):
                if target not in waiting:
                    heappush(ahead, rank[target])
                waiting[target] = waiting.get(target, states) | states
        return order[:-1]

    def known(self) -> list[str]:
        """By node, and last for `GOAL`: what holds in every true state there."""
        with Heeding(self._limits):
            self._spread()
            return [self._knowledge(self.sets.sure(states)) for states in self._at]

    def _successors(self, number: int) -> list[int]:
        return [] if number == GOAL else [arm.target for arm in reversed(self._nodes[number].arms)]

    def _step(self, number: int, states: Bdd) -> Iterator[tuple[int, Bdd]]:
        """Check the node in these states, and give each next node with the states that go there."""
        self._require_ready(number, states)
        if number == GOAL:
            return
        sets, action = self.sets, self._nodes[number].action
        for outcome in action.outcomes:
            after = left = sets.after(states, outcome)
            for target, part in self.parts(number, after):
                left -= part
                cost = outcome.cost + sum(self.extra_costs(outcome, states))
                self._costs[number][target] = max(cost, self._costs[number].get(target, 0))
                yield target, part
            if left:
                fault = f"after {action}, the plan has no branch for what may be seen"
                self._forbid(sets.before(states, outcome, left), fault)

    def _require_ready(self, number: int, states: Bdd) -> None:
        """The node's action must apply in these states, or else the goal must hold."""
        if number == GOAL:
            short = states - self.sets.where(self._ground.goal, states)
            self._forbid(short, "the plan ends short of the goal")
            return
        action = self._nodes[number].action
        if not isinstance(action, GroundAction):
            self._forbid(states, f"{action} is unknown, or can never apply in this task")
        unready = states - self.sets.where(action.precondition, states)
        self._forbid(unready, f"{action} is not applicable")

    def extra_costs(self, outcome: Outcome, states: Bdd) -> Iterable[float]:
        priced = [effect for effect in outcome.conditional if effect.cost]
        return [e.cost for e in priced if self.sets.where(e.condition, states)]

    def parts(self, number: int, after: Bdd) -> Iterator[tuple[int, Bdd]]:
        """The states that take each arm."""
        node, left = self._nodes[number], after
        for arm in node.arms:
            part = left
            for atom, true in arm.seen:
                if atom not in (node.observed or ()):
                    self._forbid(self._history[-1][1], f"{node.action} does not observe {atom}")
                if atom in self._numbers:
                    part &= self.sets.where([literal_of(self._numbers[atom], true)], after)
                elif true != (atom in self._ground.static):
                    part = self.sets.nothing
            if part:
                left -= part
                yield arm.target, part

    def _into(self, number: int, states: Bdd, wanted: Sequence[Bdd]) -> Bdd:
        """Those of the states at the node that may go on to a node, and be wanted there."""
        found = self.sets.nothing
        for outcome in self._nodes[number].action.outcomes:
            ends = self.sets.nothing
            for target, part in self.parts(number, self.sets.after(states, outcome)):
                ends |= part & wanted[target]
            found |= self.sets.before(states, outcome, ends)
        return found

    def _require_arrival(self, order: list[int], surely: bool, fault: str) -> int:
        """Prove that some run arrives from each state, or `surely` all do. Gives the most sweeps
        that one strongly connected part has needed.
        """
        arrives = [self.sets.nothing] * len(self._nodes) + [self._at[GOAL]]
        fails = [*self._at[:-1], self.sets.nothing]
        rank, most = {number: place for place, number in enumerate(order)}, 0
        for part in strong_components(order, self._successors):
            part.sort(key=lambda number: -rank.get(number, 0))
            sweeps, changed = 0, True
            while changed:
                sweeps, changed = sweeps + 1, False
                for number in part:
                    self._limits.check()
                    if open_ := fails[number]:
                        more = self._into(number, open_, fails if surely else arrives)
                        more = open_ - more if surely else more
                        arrives[number], fails[number] = arrives[number] | more, open_ - more
                        changed |= bool(more)
            most = max(most, sweeps)
        for moment, (number, states) in enumerate(self._history):
            self._forbid(states & fails[number], fault, moment)
        return most

    def _forbid(self, states: Bdd, fault: str, moment: int | None = None) -> None:
        """Raise the fault, with a run to one of the states, if there is any.

        They came at that `moment` of the history, or else at the latest.
        """
        if not states:
            return
        sets, moment = self.sets, len(self._history) - 1 if moment is None else moment
        number, state = self._history[moment][0], sets.one_of(states)
        run = [(state, self._nodes[number].action if number != GOAL else None)]
        for earlier, there in reversed(self._history[:moment]):
            if number == self._first and state.meets(sets.initial):
                break
            if number in self._successors(earlier):
                wanted = [sets.nothing] * len(self._at)
                wanted[number] = state
                if sources := self._into(earlier, there, wanted):
                    number, state = earlier, sets.one_of(sources)
                    run.append((state, self._nodes[number].action))
        named = [((self._task.state_of(sets.atoms(x)), None), action) for x, action in run[::-1]]
        fault += ", in a run from one of the true states"
        raise Execution(self._task, self._controller).failure(fault, named)
