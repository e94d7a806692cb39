"""The greatest expected reward: list the states, and value them.

Where they are too many, the plan is the best one that stays among those listed. A sure plan for the
task's goal is added to them, so that there is one.
"""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from math import inf
from typing import Any

import attrs

from planner.dynamics import Dynamics, is_constrained
from planner.model.criteria import BEST_EFFORT, STRONG_CYCLIC
from planner.model.rewards import REWARD, Aim, rewards_of
from planner.plan import Plan
from planner.plans.policies.choices import Choices, Schedule
from planner.plans.policies.policy import Policy
from planner.plans.wording import brief_state
from planner.portfolio.query import Query, has_own, task_of
from planner.portfolio.result import Result, Status
from planner.portfolio.scheduler import LAST_MOMENTS, Portfolio
from planner.search.rewards.induction import Induction
from planner.search.rewards.process import Process, RewardExpander
from planner.search.rewards.solver import EndlessReward, Valued, best_without_horizon, endless_error
from planner.support.errors import LimitReached, UsageError
from planner.support.limits import Limits, last_moments, share_of
from planner.support.process import few_collections
from planner.support.vectors import NONE

FIRST_EDGES, MOST_EDGES = 500_000, 30_000_000  # before a plan for the goal is sought; some 2 GB
MOST_SOUGHT = 1_000_000  # states, for finding that plan and again for following it
LAST_RESERVE = 0.2  # of the time that is then left, where there is an answer to fall back on
SEEKING_SHARE, RESERVE = 0.4, 0.5  # of a time limit: for that plan, and for valuing the states

Run = Callable[[Query], Result[Any, Any]]  # the default portfolio of a query


def greatest_reward(query: Query, run: Run) -> Result[Any, Any]:
    if query.is_for_the_prize():
        return _by_chance(query, run)
    with few_collections():
        return _Search(query, run).result()


def _by_chance(query: Query, run: Run) -> Result[Any, Any]:
    """Only the goal pays, so the likeliest plan is the best."""
    prize = rewards_of(query.dynamics.problem).prize
    result = run(query._replace(criterion=BEST_EFFORT, guide=None))  # the listing's was blind
    low, high = result.bounds or (0, 1)
    if result.status is not Status.UNSOLVABLE:
        bounds = low * prize, high * prize
        return attrs.evolve(result, objective=REWARD, bounds=bounds, total=query.total)
    plan = Plan.from_rules(task_of(query.dynamics), result.guarantee, ())  # it gives up at once
    figures: Any = {"objective": REWARD, "bounds": (0.0, 0.0), "total": query.total}
    return Result(Status.SOLVED, result.guarantee, plan, result.stats, True, **figures)


def _process_of(dynamics: Dynamics, limits: Limits) -> Process:
    task, problem, weight, prize = dynamics.task, dynamics.problem, 1.0, 0.0
    expander: Any
    if task and dynamics.follows_ground_task() and not has_own(dynamics, "reward"):
        from planner.search.packed_expansion import PackedExpander

        task.by_rewards.prepare(limits)
        expander = PackedExpander(Dynamics(task.by_rewards), limits.max_states)
        prize, weight = (task.ground.rewards or (prize, weight))[:2]
    else:
        expander = RewardExpander(dynamics.changed(outcomes=None), limits.max_states)
    process = Process(expander, dynamics.initial, limits, weight, prize)
    process.draws = problem.draws_start
    return process


class _Search:
    def __init__(self, query: Query, run: Run) -> None:
        self._query, self._run = query, run
        self._problem: Any = query.dynamics.problem
        self._portfolio, self._aim = Portfolio(query, anytime=True), Aim.of(query.total)
        self._process = _process_of(query.dynamics, query.limits)
        self._seed: Plan[Any, Any] | None = None
        self._changed: list[int] = []  # under a horizon, what the induction has `noted`
        self._best: Valued | None = None
        self._is_bounded = False  # whether that was made from all the states

    def result(self) -> Result[Any, Any]:
        query, portfolio, process = self._query, self._portfolio, self._process
        is_whole = is_valued = False
        with portfolio.stoppable(RESERVE):
            is_whole = self._list()
        process.limits = last_moments(query.limits, LAST_MOMENTS) if not is_whole else query.limits
        if portfolio.limit == "interrupt":
            process.limits = Limits(time_limit=LAST_MOMENTS)
        with portfolio.stoppable(LAST_RESERVE if self._best else 0, process.limits):
            self._value(is_whole)
            is_valued = True
        process.limits, best, stats = Limits(), self._best, query.limits.stats()
        optimal = bool(self._is_bounded and best and best.is_optimal)
        plan, status = self._seed, Status.SOLVED
        if best is not None:
            plan = Plan(query.criterion.guarantee, self._policy(best))
        elif plan is not None:
            plan = Plan(query.criterion.guarantee, plan.policy)
            plan.policy.objective = self._aim
        elif portfolio.limit == "interrupt":
            raise KeyboardInterrupt
        else:
            status = Status.UNSOLVABLE if is_whole and is_valued else Status.LIMIT
        low = best.lower if best else -inf
        high = best.upper if best and self._is_bounded else max(self._most(), low)
        optimal = optimal or bool(best and high - low <= query.tolerance * abs(low) < inf)
        return Result(
            status,
            query.criterion.guarantee,
            plan,
            stats,
            optimal,
            REWARD,
            None if optimal else portfolio.limit or (None if is_whole else "states"),
            bounds=(low + 0.0, high + 0.0) if status is not Status.UNSOLVABLE else None,
            assumes_odds=query.dynamics.assumes_odds and process.edge_count > process.action_count,
            total=query.total,
        )

    def _list(self) -> bool:
        query, horizon = self._query, self._query.total.horizon
        depth = inf if horizon is None or query.everywhere else horizon
        try:
            if self._process.list_within(depth, FIRST_EDGES):
                return True
        except LimitReached as reached:
            if reached.limit != "states":
                raise
        if query.dynamics.task is not None and not query.everywhere:
            self._start_from_a_sure_plan()
        return self._process.list_within(depth, MOST_EDGES)

    def _start_from_a_sure_plan(self) -> None:
        """Value its states with those that are listed, so that there is an answer at any limit."""
        query, process = self._query, self._process
        most, whole = min(query.limits.max_states, MOST_SOUGHT), query.limits
        if whole.generated > whole.max_states:  # this part has as many states again
            whole = last_moments(whole, 0)
        with suppress(LimitReached):
            limits = share_of(whole, most, SEEKING_SHARE)
            self._seed = self._run(Query(query.dynamics, STRONG_CYCLIC, limits)).plan
        if self._seed is None:
            return
        process.limits = share_of(whole, most)
        try:
            with suppress(LimitReached):
                process.list_along(self._seed.policy.action)
                self._value(is_whole=False)
        finally:
            process.limits = query.limits

    def _most(self) -> float:
        """What no run can earn more than, as far as that is known without the states."""
        task = self._query.dynamics.task
        if not self._problem._states_rewards:
            return 0.0
        if task is None or not (rewards := task.ground.rewards) or rewards.actions:
            return inf
        return max(rewards.prize, 0)

    def _value(self, is_whole: bool) -> None:
        process, (discount, horizon) = self._process, self._query.total
        process.forbid(self._broken() if is_constrained(self._problem) else [])
        if horizon is not None:
            found = Induction(process, discount)
            found.solve_horizon(horizon)
            if found.lower > -inf:
                self._best, self._changed = (
                    Valued(found.choice, found.lower, found.upper),
                    found.noted(),
                )
                self._is_bounded = is_whole
        elif process.keep_safe():
            try:
                for best in best_without_horizon(process, discount, self._query.tolerance):
                    if best.is_optimal or not self._best or best.lower >= self._best.lower:
                        self._best, self._is_bounded = best, is_whole
            except EndlessReward as endless:
                loops, gains = endless.args
                if is_whole or gains:
                    raise endless_error(process, self._problem, loops, gains) from None

    def _broken(self) -> list[int]:
        """The nodes where a run has broken a rule. None may leave something still to be done."""
        problem, nodes = self._problem, []
        for node, state in enumerate(self._process.states()):
            self._process.tick()
            if not problem.is_goal(state) and problem.broken(state):
                nodes.append(node)
            elif unmet := problem.broken(state, is_last=True):
                raise UsageError(
                    '"reward" is refused: it serves only requirements that forbid, as always and '
                    f"before do, but a run that ends in the state {brief_state(problem, state)} "
                    f"{unmet}"
                )
        return nodes

    def _policy(self, best: Valued) -> Policy:
        problem, everywhere, horizon = (
            self._problem,
            self._query.everywhere,
            self._aim.total.horizon,
        )
        if (task := self._query.dynamics.task) is not None and task.by_rewards is not task:
            listed = self._process.problem_actions  # they are those with the rewards as costs
            for action in {*best.choice, *self._changed[2::3]} - {NONE}:
                listed[action] = task.ground.actions[listed[action].index]
        policy: Policy
        if horizon is None:
            policy = Choices(problem, self._process.choices(best.choice, everywhere), everywhere)
        else:
            from planner.requirements.timed import Timed

            problem = Timed(problem, horizon)
            policy = Schedule(problem, self._changes(best), everywhere)
        policy.objective = self._aim
        if not is_constrained(problem):
            return policy
        from planner.plans.policies.memory import Remembering

        memory = copy(problem)
        memory.is_empty = horizon is None and len({state[1:] for state in policy.actions}) < 2
        return Remembering(problem, policy, memory)

    def _changes(self, best: Valued) -> dict[Any, tuple[list[int], list[Any]]]:
        process = self._process
        noted, states = self._changed, process.states()
        noted += [process.root, 0, best.choice[process.root]] if process.draws else []
        found: dict[int, tuple[list[int], list[Any]]] = {}
        for node, count, action in zip(noted[::3], noted[1::3], noted[2::3], strict=True):
            counts, actions = found.setdefault(node, ([], []))
            counts.append(count)
            actions.append([] if action == NONE else [process.problem_actions[action]])
        return {states[node]: own for node, own in found.items()}
