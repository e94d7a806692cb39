"""Follows a policy through every state that it reaches, and finds a run that fails."""

from collections.abc import Callable
from typing import Any

from planner.dynamics import Dynamics
from planner.model.contract import step_cost
from planner.model.criteria import Criterion
from planner.model.keys import ordered
from planner.model.problem import Guarantee, Problem
from planner.plans.policies.steps import GIVE_UP, GOAL, UNBOUNDED, Bounds, odds_among
from planner.plans.wording import brief_state, wording_for
from planner.support.errors import GaveUp, GoalReached, InvalidPlan, StateNotCovered
from planner.support.limits import Limits
from planner.support.wording import counted, printable

SAMPLED_RUNS, SAMPLED_STEPS = 20, 2000
SHOWN_STEPS = 20  # at each end of a long run

Chooser = Callable[[Any], Any]
Run = list[tuple[Any, Any]]


class Walk:
    """The states that a policy reaches, numbered breadth first so that failing runs are short."""

    def __init__(self, problem: Problem[Any, Any], policy: Chooser, criterion: Criterion) -> None:
        self.criterion = criterion
        self.problem, self.policy = problem, policy
        self._results = Dynamics(problem).results
        self.states, self.parents = [problem.initial], [-1]
        self.actions: list[Any] = []
        self.edges: list[list[int]] = []  # empty at a goal, and where the plan gives up

    def _step(self, state: Any, run_to: Callable[[], Run]) -> tuple[Any, list[Any]]:
        problem, action = self.problem, None
        try:
            action = self.policy(state)
        except GaveUp as error:
            if self.criterion.guarantee is Guarantee.BEST_EFFORT:
                return GIVE_UP, []
            fault = f"{error}, so is not {self.criterion.guarantee}"
        except StateNotCovered as error:
            fault = str(error)
        except GoalReached:
            fault = f"the plan stops in the state {brief_state(problem, state)}, which is no goal"
        else:
            if action not in problem.actions(state):
                fault = f"{action} is not applicable in the state {brief_state(problem, state)}"
            elif outcomes := ordered(self._results(state, action), problem):
                return action, outcomes
            else:
                fault = f"{action} has no outcome in the state {brief_state(problem, state)}"
        raise self._invalid(fault, [*run_to(), (state, action)])

    def explore(self, limits: Limits, most: float) -> bool:
        """False if there are more than `most` states that are not goals."""
        numbers, decisions = {self.states[0]: 0}, 0
        for number, state in enumerate(self.states):
            limits.check()
            action = None
            outcomes: list[Any] = []
            if not self.problem.is_goal(state):
                if (decisions := decisions + 1) > most:
                    return False
                action, outcomes = self._step(state, lambda: self._run_to(len(self.edges)))
            for outcome in outcomes:
                if numbers.setdefault(outcome, len(self.states)) == len(self.states):
                    self.states.append(outcome)
                    self.parents.append(number)
            self.actions.append(action)
            self.edges.append(list(dict.fromkeys([numbers[outcome] for outcome in outcomes])))
        return True

    def sample(self, limits: Limits) -> None:
        """Random runs reach faults that lie too deep for `explore`. They prove nothing else."""
        from random import Random

        choose = Random(0).choice
        for _ in range(SAMPLED_RUNS):
            run: dict[Any, Any] = {}
            trail: Run = []
            state = self.states[0]
            while len(trail) < SAMPLED_STEPS and not self.problem.is_goal(state):
                limits.check()
                if state in run and not self.criterion.retries:
                    raise self._looping([*trail, (state, run[state])])
                run[state], outcomes = self._step(state, trail.copy)
                if not outcomes:
                    break
                trail.append((state, run[state]))
                state = choose(outcomes)

    def judge(self) -> Bounds:
        """The worst case, if the policy meets the criterion. Otherwise `InvalidPlan`."""
        sources: list[list[int]] = [[] for _ in self.states]
        for number, targets in enumerate(self.edges):
            for target in targets:
                sources[target].append(number)
        hopeful = self._settle(sources, [min(len(targets), 1) for targets in self.edges])
        if len(hopeful) < len(self.states):
            run = self._lasso(set(range(len(self.states))).difference(hopeful))
            state = brief_state(self.problem, run[-1][0])
            raise self._invalid(f"no goal can be reached from the loop at the state {state}", run)
        sure = self._settle(sources, [len(targets) for targets in self.edges])
        if len(sure) == len(self.states):
            return self._worst_case(sure)
        if not self.criterion.retries:
            raise self._looping(self._lasso(set(range(len(self.states))).difference(sure)))
        return UNBOUNDED

    def probability(self, limits: Limits) -> float | None:
        """The chance of arriving, once the policy is judged. None if it is too hard to find."""
        if not any(action is GIVE_UP for action in self.actions):
            return 1.0
        from planner.plans.policies.chain import Chain, TooTangled

        odds, rows = Dynamics(self.problem), []
        for state, action, edges in zip(self.states, self.actions, self.edges, strict=True):
            limits.check()
            if edges:
                found = odds_among(odds, state, action, [self.states[to] for to in edges])
                rows.append([(to, p, 0.0) for to, (p, _) in zip(edges, found, strict=True) if p])
            else:
                rows.append([] if action is GIVE_UP else [(GOAL, 1.0, 0.0)])
        try:
            return Chain(rows, limits).probability(0)
        except TooTangled:
            return None

    @staticmethod
    def _settle(sources: list[list[int]], needed: list[int]) -> list[int]:
        """Where runs end, and then each state once the needed number of its outcomes is in."""
        order = [number for number, count in enumerate(needed) if not count]
        for number in order:
            for source in sources[number]:
                needed[source] -= 1
                if not needed[source]:
                    order.append(source)
        return order

    def _worst_case(self, order: list[int]) -> Bounds:
        costs: list[float] = [0] * len(order)
        depths = [0] * len(order)
        for number in order:
            for target in self.edges[number]:
                cost = step_cost(
                    self.problem, self.states[number], self.actions[number], self.states[target]
                )
                costs[number] = max(costs[number], cost + costs[target])
                depths[number] = max(depths[number], 1 + depths[target])
        return Bounds(costs[0], depths[0])

    def _run_to(self, number: int) -> Run:
        run = []
        while (number := self.parents[number]) >= 0:
            run.append((self.states[number], self.actions[number]))
        return run[::-1]

    def _lasso(self, stuck: set[int]) -> Run:
        """A run that enters the set, and stays in it until a state repeats."""
        number = min(stuck)
        run, seen = self._run_to(number), set()
        while True:
            run.append((self.states[number], self.actions[number]))
            if number in seen:
                return run
            seen.add(number)
            number = next(target for target in self.edges[number] if target in stuck)

    def _looping(self, run: Run) -> InvalidPlan:
        state = brief_state(self.problem, run[-1][0])
        return self._invalid(f"the plan can loop back to the state {state}, so is not strong", run)

    def _invalid(self, fault: str, run: Run) -> InvalidPlan:
        return failing_run(self.problem, fault, run)


def failing_run(problem: Problem[Any, Any], fault: str, run: Run) -> InvalidPlan:
    words = wording_for(problem)
    lines = [fault, "the run that fails:"]
    first = f"state {brief_state(problem, run[0][0])}"
    for place, (state, action) in enumerate(run):
        if place < SHOWN_STEPS or place >= len(run) - SHOWN_STEPS:
            lines.append(f"  {words.arrival(run[place - 1][0], state) if place else first}")
            if place < len(run) - 1:
                lines.append(f"    do {printable(words.action(state, action))}")
        elif place == SHOWN_STEPS:
            lines.append(f"  ... {counted(len(run) - 2 * SHOWN_STEPS, 'more step')} ...")
    return InvalidPlan("\n".join(lines), tuple(run))
