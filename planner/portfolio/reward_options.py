"""What the options of `solve` mean for a problem that has rewards, or is asked for them."""

from functools import partial
from typing import Any

from planner.dynamics import Dynamics, is_constrained
from planner.model.criteria import BEST_EFFORT, MOST_REWARD, Criterion
from planner.model.problem import no_goal
from planner.model.rewards import loss, refusal_of_gains, rewards_of, total_of
from planner.portfolio.query import Query
from planner.support.errors import UsageError
from planner.support.wording import brief


def default_criterion(dynamics: Dynamics, is_guided: bool) -> Criterion | None:
    """What a problem with rewards asks for, unless that is as if it had none.

    Where only the goal pays, a strategy or a rule is taken to ask for the likeliest plan.
    """
    problem, rewards = _original(dynamics), rewards_of(dynamics.problem)
    if rewards is None:
        has_costs = dynamics.task is None and _function(problem.cost) is not loss
        return None if has_costs and _function(problem.is_goal) is not no_goal else MOST_REWARD
    only_the_goal = not rewards.weight and rewards.prize > 0 and total_of(problem) == (1, None)
    is_likeliest = is_guided or problem is not dynamics.problem or not rewards.is_default
    return BEST_EFFORT if only_the_goal and is_likeliest else MOST_REWARD


def with_total(query: Query, discount: Any, horizon: Any) -> Query:
    """Under rewards, the query with its total. Otherwise losses are costs, and gains refused."""
    problem = query.dynamics.problem
    rewards = rewards_of(problem)
    if query.criterion is MOST_REWARD:
        if (
            is_constrained(problem)
            and problem.rules.budget is not None
            and rewards
            and rewards.gain
        ):
            raise UsageError(f"a budget is refused: the task states no costs, and {rewards.gain}")
        return query._replace(total=total_of(problem).changed(discount, horizon))
    if discount is not None or horizon is not None:
        raise UsageError(
            f'a {"horizon" if discount is None else "discount"} goes with the objective "reward", '
            f'not with "{query.criterion.name}"; leave one of them out'
        )
    if rewards is not None and rewards.gain:
        raise refusal_of_gains(rewards.gain)
    if _function(_original(query.dynamics).cost) is loss:
        query.dynamics.actions = partial(_without_gains, query.dynamics, query.dynamics.actions)
    return query


def _without_gains(dynamics: Dynamics, actions_of: Any, state: Any) -> Any:
    """The actions, if none of them gains, but for a table's reward at its goal."""
    problem, actions = dynamics.problem, actions_of(state)
    if isinstance(actions, str | bytes) or not hasattr(actions, "__iter__"):
        return actions  # the search says what is wrong with these
    actions = actions if isinstance(actions, set | frozenset) else list(actions)
    has_prize = _original(dynamics)._plain_table is not None
    for action in actions:
        for outcome, _, cost in dynamics.odds(state, action):
            reward = 0 if cost else problem.reward(state, action, outcome)
            if reward > 0 and not (has_prize and problem.is_goal(outcome)):
                shown = problem.describe(state)
                raise refusal_of_gains(f"{brief(action)} gains {reward} in the state {shown}")
    return actions


def _original(dynamics: Dynamics) -> Any:
    return dynamics.problem.original if is_constrained(dynamics.problem) else dynamics.problem


def _function(method: Any) -> Any:
    return getattr(method, "__func__", None)
