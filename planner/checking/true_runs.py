"""A controller together with the true state, as a problem in which there is nothing to choose."""

from collections.abc import Sequence
from random import Random
from typing import Any

from planner.checking.walk import Walk
from planner.dynamics import Dynamics
from planner.model.contract import checked_results
from planner.model.criteria import Criterion
from planner.model.hidden import HiddenProblem
from planner.model.problem import Problem
from planner.plans.policies.controller import Controller
from planner.plans.policies.steps import GOAL, Bounds
from planner.plans.wording import Wording, brief_state, state_text
from planner.support.errors import InvalidPlan, LimitReached, StateNotCovered
from planner.support.limits import Limits

Pair = tuple[int, Any]  # a node, and the true state
BEFORE, LOST = -2, -3  # in place of a node: no state is drawn yet; a percept had no arm
_DRAW = "the world picks the initial state"


class TrueRuns(Problem[Pair, Any]):
    """It uses the world's own rules and percepts, and none of the beliefs that search relied on."""

    initial = (BEFORE, None)

    def __init__(self, problem: HiddenProblem[Any, Any], controller: Controller) -> None:
        self._problem, self._world, self._controller = problem, problem.world, controller
        self._first = 0 if controller.nodes else GOAL
        self._results = Dynamics(self._world).results

    def drawn(self, random: Random) -> Pair:
        return self._first, self._problem.random_start(random)

    def choose(self, pair: Pair) -> Any:
        if pair[0] in (GOAL, LOST):
            fault = "the plan ends, but this is not a goal"
            fault = fault if pair[0] == GOAL else "the plan has no branch for what is seen"
            raise StateNotCovered(f"{brief_state(self._world, pair[1])}: {fault}")
        return _DRAW if pair[0] == BEFORE else self._controller.nodes[pair[0]].action

    def actions(self, state: Pair) -> list[Any]:
        action = self.choose(state)
        is_own = action is _DRAW or self._problem.only_looks(action)
        return [action] if is_own else list(self._world.actions(state[1]))

    def results(self, state: Pair, action: Any) -> list[Pair]:
        if action is _DRAW:
            return [(self._first, start) for start in self._problem.starts()]
        outcomes: Any = [state[1]]
        if not self._problem.only_looks(action):
            outcomes = self._results(state[1], action)
            outcomes = checked_results(self._world, state[1], action, outcomes)
        return [self._after(state[0], action, outcome) for outcome in outcomes]

    def odds(self, state: Pair, action: Any) -> Sequence[tuple[Pair, float, float]]:
        if action is _DRAW or self._problem.only_looks(action):
            pairs = self.results(state, action)
            return [(pair, 1 / len(pairs), 0.0) for pair in pairs]
        odds = Dynamics(self._world).odds(state[1], action)
        return [(self._after(state[0], action, outcome), p, cost) for outcome, p, cost in odds]

    def _after(self, number: int, action: Any, outcome: Any) -> Pair:
        try:
            return self._controller.following(
                number, self._problem.seen_in(action, outcome)
            ), outcome
        except StateNotCovered:
            return LOST, outcome

    def cost(self, state: Pair, action: Any, outcome: Pair) -> float:
        is_own = action is _DRAW or self._problem.only_looks(action)
        return 0 if is_own else self._world.cost(state[1], action, outcome[1])

    def is_goal(self, state: Pair) -> bool:
        return state[0] == GOAL and self._world.is_goal(state[1])

    def describe(self, state: Pair) -> str:
        return "not yet picked" if state[0] == BEFORE else state_text(self._world, state[1])

    def describe_action(self, state: Pair, action: Any) -> str:
        is_own = action is _DRAW or self._problem.only_looks(action)
        return str(action) if is_own else Wording(self._world).action(state[1], action)

    def judge(self, criterion: Criterion, limits: Limits) -> tuple[int, Bounds]:
        """The number of pairs and the worst case; or `InvalidPlan`, with the true run."""
        walk = Walk(self, self.choose, criterion)
        try:
            if not walk.explore(limits, limits.max_states):
                raise LimitReached("states")
            cost, depth = walk.judge()
        except InvalidPlan as error:
            run = [(pair[1], action) for pair, action in error.run[1:] if action is not None]
            raise InvalidPlan(f"true states: {error}", tuple(run)) from None
        return len(walk.states) - 1, Bounds(cost, depth - 1)
