"""Follows a policy through every state that it reaches, and finds a run that fails.

Search labels its graph in much the same way (search/labelling.py). This is written apart from
that on purpose: a mistake that both shared would pass its own check.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice, repeat
from random import Random
from typing import Any

from planner.checking.execution import Execution, Pair, Run
from planner.checking.simulation import simulate
from planner.dynamics import Trust
from planner.factored.transitions import satisfies
from planner.model.criteria import MOST_REWARD, Criterion
from planner.model.problem import Guarantee
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP, GOAL, UNBOUNDED, Bounds, Edges, odds_among
from planner.plans.wording import brief_state
from planner.support.errors import GaveUp, InvalidPlan, LimitReached, StateNotCovered
from planner.support.limits import Limits
from planner.support.process import few_collections

SAMPLED_RUNS, SAMPLED_STEPS = 20, 2000


class Numbering(dict[Any, int]):
    """Gives a node the next number when it is first looked up, or `GOAL` if it `is_goal`."""

    def __init__(self, starts: Iterable[Hashable], is_goal: Callable[[Any], bool] | None) -> None:
        self.nodes: list[Any] = []
        self._is_goal = is_goal
        self.starts = [self[start] for start in starts]

    def __missing__(self, node: Hashable) -> int:
        if self._is_goal and self._is_goal(node):
            return self.setdefault(node, GOAL)
        number = self[node] = len(self.nodes)
        self.nodes.append(node)
        return number

    def breadth_first(self, limits: Limits, most: float = math.inf) -> Iterator[Any]:
        """Each node, with those that are looked up meanwhile. `LimitReached` past `most`."""
        for node in self.nodes:
            limits.check()
            if len(self.nodes) > most:
                raise LimitReached("states")
            yield node


class Walk:
    """The pairs that an execution reaches, breadth first so that failing runs are short."""

    def __init__(self, execution: Execution, criterion: Criterion) -> None:
        self.execution, self.criterion = execution, criterion
        # Goals get numbers too, since the cost of a step depends on the goal that it reaches.
        self._numbers = Numbering(execution.starts(), None)
        self.pairs: list[Pair] = self._numbers.nodes
        self.ending = "always ends" if criterion is MOST_REWARD else None  # until it is judged
        self._actions: list[Any] = []
        # The edges, as in `StepColumns`. A goal has none, nor a pair where the plan gives up.
        self._starts, self._targets = [0], list[int]()
        self._costs: Sequence[float] | None = None

    def _edges(self, number: int) -> list[int]:
        return self._targets[self._starts[number] : self._starts[number + 1]]

    def _step(self, pair: Pair, run_to: Callable[[], Run]) -> tuple[Any, list[Pair]]:
        """The action and its outcomes; or `InvalidPlan`, with the run that `run_to` gives."""
        action = None
        try:
            if (decision := self.execution.decide(pair)) is None:
                return None, []
            action = decision.action
            return action, self.execution.outcomes(decision)
        except GaveUp as error:
            if self.criterion.guarantee is Guarantee.BEST_EFFORT:
                return GIVE_UP, []
            fault = f"{error}, so is not {self.criterion.guarantee}"
        except StateNotCovered as error:
            fault = str(error)
        raise self.execution.failure(fault, [*run_to(), (pair, action)])

    @few_collections()
    def explore(self, limits: Limits, most: float) -> bool:
        """Check every step. The answer is False if more than `most` pairs are not goals."""
        if self._follows_its_table(limits, most):
            return True
        number_of, decisions = self._numbers.__getitem__, 0

        def run_to() -> Run:
            return self._run_to(len(self._actions))

        for pair in self._numbers.breadth_first(limits):
            if decisions >= most and not self.execution.is_goal(pair):
                return False
            action, outcomes = self._step(pair, run_to)
            if outcomes or action is GIVE_UP:
                decisions += 1
            self._actions.append(action)
            self._targets += map(number_of, outcomes)
            self._starts.append(len(self._targets))
        return True

    def _follows_its_table(self, limits: Limits, most: float) -> bool:
        """Take a step table's graph for the walk, if the ground task bears out all of it.

        That saves looking up each state. Where anything differs, the walk finds out what.
        """
        task, table = self.execution.dynamics.task, self.execution.policy
        if task is None or type(table) is not StepTable or type(self.execution) is not Execution:
            return False
        if self.execution.dynamics.trust < Trust.COSTS or not 0 < len(table) <= most:
            return False
        states, actions, starts, targets, _ = table.columns
        own, results = task.ground.actions, task.transitions.results
        found: list[tuple[bytes, float]] = []
        for state, action, end in zip(states, actions, starts[1:], strict=False):
            limits.check()
            if action is GIVE_UP:
                is_right = self.criterion.guarantee is Guarantee.BEST_EFFORT
            elif is_right := action in own[action.index : action.index + 1]:
                is_right = satisfies(state, own[action.index].precondition)
                found += results(state, own[action.index]) if is_right else ()
            if not is_right or len(found) != end:
                return False
        goals = [*map(satisfies, states, repeat(task.ground.goal))]
        if states[0] != task.initial or any(goals[: len(table)]) or not all(goals[len(table) :]):
            return False
        if [to for to, _ in found] != [*map(states.__getitem__, targets)]:
            return False
        if len(table.actions) < len(table) or len({0, *targets}) < len(states):
            return False
        self.pairs[:] = zip(states, repeat(None))
        self._actions = [*actions, *repeat(None, len(states) - len(table))]
        self._starts = [*starts, *repeat(len(found), len(states) - len(table))]
        self._targets, self._costs = list(targets), [cost for _, cost in found]
        return True

    def sample(self, limits: Limits) -> None:
        """Check a few random runs, which can reach faults that lie too deep for `explore`."""
        random = Random(0)
        for _ in range(SAMPLED_RUNS):
            for _ in islice(self._checked_run(random), SAMPLED_STEPS):
                limits.check()

    def _checked_run(self, random: Random) -> Iterator[object]:
        run: Run = []
        actions: dict[Pair, Any] = {}

        def outcomes_at(pair: Pair) -> list[Pair] | None:
            if pair in actions and not self.criterion.retries:
                raise self._looping([*run, (pair, actions[pair])])
            actions[pair], outcomes = self._step(pair, run.copy)
            run.append((pair, actions[pair]))
            return outcomes or None

        start = self.execution.random_start(random)
        return simulate(outcomes_at, lambda outcomes: (random.choice(outcomes), 0), start)

    @few_collections()
    def judge(self) -> Bounds:
        """The worst case, if the policy meets the criterion. Otherwise `InvalidPlan`."""
        edges = Edges(self._starts, self._targets, len(self.pairs))
        if len(sure := edges.ending()) == len(self.pairs):
            costs, depths = edges.worst_cases(sure, self._costs or self._asked_costs())
            starts = self._numbers.starts
            return Bounds(max([costs[n] for n in starts]), max([depths[n] for n in starts]))
        if math.inf in (far := edges.distances(sure)):
            if self.criterion is MOST_REWARD:
                is_endless = all(far[start] == math.inf for start in self._numbers.starts)
                self.ending = "never ends" if is_endless else "may never end"
                return UNBOUNDED
            run = self._lasso([number for number, steps in enumerate(far) if steps < math.inf])
            fault = f"no goal can be reached from the loop at the state {self._last_state(run)}"
            raise self.execution.failure(fault, run)
        if not self.criterion.retries:
            raise self._looping(self._lasso(sure))
        return UNBOUNDED

    def probability(self, limits: Limits) -> float | None:
        """The chance of arriving, once the policy is judged. None if it is too hard to find."""
        is_sure = self.criterion is not MOST_REWARD  # or else it has not been judged to arrive
        if is_sure and not any(action is GIVE_UP for action in self._actions):
            return 1.0
        from planner.plans.policies.chain import Chain, TooTangled

        dynamics, rows = self.execution.dynamics, []
        for number, ((state, _), action) in enumerate(zip(self.pairs, self._actions, strict=True)):
            limits.check()
            if edges := self._edges(number):
                found = odds_among(dynamics, state, action, [self.pairs[to][0] for to in edges])
                rows.append([(to, p, 0.0) for to, (p, _) in zip(edges, found, strict=True) if p])
            else:
                rows.append([] if action is GIVE_UP else [(GOAL, 1.0, 0.0)])
        rows.append([(start, 1.0, 0.0) for start in self._numbers.starts])
        try:
            return Chain(rows, limits).probability(len(rows) - 1)
        except TooTangled:
            return None

    def _asked_costs(self) -> list[float]:
        pairs, cost_of = self.pairs, self.execution.cost
        return [
            cost_of(pairs[number], action, pairs[target])
            for number, action in enumerate(self._actions)
            for target in self._edges(number)
        ]

    def _run_to(self, number: int) -> Run:
        """A shortest run to the pair with this number, without that pair."""
        parents: dict[int, int | None] = dict.fromkeys(self._numbers.starts)
        for source in range(len(self._actions)):
            for target in self._edges(source):
                parents.setdefault(target, source)
        run = []
        while (parent := parents[number]) is not None:
            number = parent
            run.append((self.pairs[number], self._actions[number]))
        return run[::-1]

    def _lasso(self, avoided: list[int]) -> Run:
        """A run that leaves these pairs behind, and stays among the others until one repeats."""
        stuck = set(range(len(self.pairs))).difference(avoided)
        number = min(stuck)
        run, seen = self._run_to(number), set()
        while True:
            run.append((self.pairs[number], self._actions[number]))
            if number in seen:
                return run
            seen.add(number)
            number = next(target for target in self._edges(number) if target in stuck)

    def _looping(self, run: Run) -> InvalidPlan:
        fault = f"the plan can loop back to the state {self._last_state(run)}, so is not strong"
        return self.execution.failure(fault, run)

    def _last_state(self, run: Run) -> str:
        (state, _), _ = run[-1]
        return brief_state(self.execution.problem, state)
