"""The one table that says what runs: by the kind of problem, the criterion and the strategy."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from planner.dynamics import Dynamics, Kind
from planner.model.criteria import (
    BEST_EFFORT,
    EXPECTED_COST,
    MOST_REWARD,
    STRONG,
    STRONG_CYCLIC,
    WORST_COST,
    WORST_DEPTH,
    Criterion,
)
from planner.portfolio.combined import (
    by_true_states,
    cheapest_first,
    replan_listed,
    replan_symbolic,
    strong_first,
    then_cheapest,
    then_proving,
)
from planner.portfolio.query import Query, has_own_heuristic
from planner.portfolio.result import Result
from planner.portfolio.scheduler import Recipe
from planner.portfolio.single import OnGraph
from planner.search import strategies as on
from planner.support.errors import UsageError
from planner.support.process import interrupting

STRATEGY_NAMES = ("dfs", "bfs", "ucs", "ids", "greedy", "astar", "idastar", "replan")
UNINFORMED = ("dfs", "bfs", "ucs", "ids")


class Row(NamedTuple):
    """The strategies that serve one criterion for one kind of problem."""

    default: str
    recipes: dict[str, Recipe]
    adapt: Callable[[Recipe], Recipe] = lambda recipe: recipe  # makes a user's strategy serve
    unnamed: Recipe | None = None  # runs `default` among other solvers, if no strategy is named


# The larger portfolios are imported when they run, so that a small solve starts sooner.


def _replan(query: Query) -> Result[Any, Any]:
    from planner.portfolio.replanning import replan

    return replan(query)


def _odds(query: Query, **options: bool) -> Result[Any, Any]:
    from planner.portfolio.odds import greatest_chance, least_expected_cost

    return (least_expected_cost if query.criterion == EXPECTED_COST else greatest_chance)(
        query, **options
    )


def _most_reward(query: Query) -> Result[Any, Any]:
    from planner.portfolio.rewards import greatest_reward

    return greatest_reward(query, partial(run, is_alone=False))


def _default(query: Query) -> Result[Any, Any]:
    by_replan = query.dynamics.kind is Kind.TASK and _suits_replan(query)
    if not (by_replan or query.criterion.objective or query.is_priced()):
        return TABLE[query.dynamics.kind][query.criterion].recipes["greedy"](query)
    from planner.portfolio.default import default

    return default(query, by_replan)


def _suits_replan(query: Query) -> bool:
    if query.criterion.objective:
        return not (query.criterion.retries and callable(query.guide))
    return chosen_name(query, None) == "replan"


def _likeliest(query: Query) -> Result[Any, Any]:
    return _odds(query, lists=True, plan_first=query.dynamics.kind is Kind.TASK)


_COST: dict[str, Any] = {
    "ucs": OnGraph(on.cheapest_plan, WORST_COST),
    "astar": OnGraph(on.ao_star, WORST_COST),
    "idastar": OnGraph(on.bounded_cost, WORST_COST),
}
_DEPTH: dict[str, Any] = {
    "bfs": OnGraph(on.shallowest_plan, WORST_DEPTH),
    "ids": OnGraph(on.bounded_depth, WORST_DEPTH),
}
_STRONG: dict[str, Recipe] = {
    "dfs": OnGraph(on.recursion),
    "greedy": OnGraph(on.greedy),
    **_COST,
    **_DEPTH,
}
_CYCLIC: dict[str, Recipe] = {
    "dfs": OnGraph(on.depth_first),
    "bfs": OnGraph(on.breadth_first),
    "ucs": OnGraph(on.uniform_cost),
    "ids": OnGraph(on.rising_depth),
    "greedy": OnGraph(on.greedy),
    "astar": OnGraph(on.best_first),
    "idastar": OnGraph(on.rising_cost),
}
_ODDS: dict[str, Recipe] = {"bfs": partial(_odds, breadth_first=True), "ucs": _odds, "astar": _odds}
_ODDS_OF_A_TASK: dict[str, Recipe] = {**_ODDS, "replan": partial(_odds, plan_first=True)}


def _proving(replan: Recipe, unnamed: Recipe | None = None) -> dict[Criterion, Row]:
    """The rows of the worst-case objectives, where `replan` gives a plan to fall back on."""
    cost: Recipe = partial(then_proving, replan, _COST["astar"])
    depth: Recipe = partial(then_proving, replan, _DEPTH["bfs"])
    return {
        WORST_COST: Row("replan", {**_COST, "replan": cost}, unnamed=unnamed),
        WORST_DEPTH: Row("replan", {**_DEPTH, "replan": depth}, unnamed=unnamed),
    }


def _over_beliefs(replan: Recipe, for_strong_plans: str) -> dict[Criterion, Row]:
    def adapt(recipe: Recipe) -> Recipe:
        return partial(strong_first, replan, recipe)

    cyclic = {name: adapt(recipe) for name, recipe in _STRONG.items()}
    improved: Recipe = partial(then_cheapest, replan)
    if for_strong_plans == "replan":
        improved = partial(by_true_states, replan, improved)
    strong: Recipe = improved if for_strong_plans == "replan" else partial(cheapest_first, replan)
    return {
        STRONG: Row(for_strong_plans, {**_STRONG, "replan": replan}, unnamed=strong),
        STRONG_CYCLIC: Row("replan", {**cyclic, "replan": replan}, adapt, improved),
        **_proving(replan),
    }


_REWARDS = Row("bfs", {"bfs": _most_reward})
_PLAIN = {
    STRONG: Row("astar", _STRONG),
    STRONG_CYCLIC: Row("greedy", _CYCLIC, unnamed=_default),
    WORST_COST: Row("astar", _COST),
    WORST_DEPTH: Row("bfs", _DEPTH),
    EXPECTED_COST: Row("astar", _ODDS, unnamed=_default),
    BEST_EFFORT: Row("astar", _ODDS, unnamed=_likeliest),
    MOST_REWARD: _REWARDS,
}
TABLE: dict[Kind, dict[Criterion, Row]] = {
    Kind.PROBLEM: _PLAIN,
    Kind.TASK: {
        STRONG: Row("replan", {**_STRONG, "replan": _replan}, unnamed=_default),
        STRONG_CYCLIC: Row("replan", {**_CYCLIC, "replan": _replan}, unnamed=_default),
        **_proving(_replan, _default),
        EXPECTED_COST: Row("astar", _ODDS_OF_A_TASK, unnamed=_default),
        BEST_EFFORT: Row("astar", _ODDS_OF_A_TASK, unnamed=_likeliest),
        MOST_REWARD: _REWARDS,
    },
    Kind.VARIANT: {
        **_PLAIN,
        STRONG: Row("greedy", _STRONG, unnamed=_default),
        WORST_COST: Row("astar", _COST, unnamed=_default),
        WORST_DEPTH: Row("bfs", _DEPTH, unnamed=_default),
    },
    Kind.BELIEFS: _over_beliefs(replan_listed, for_strong_plans="astar"),
    Kind.HIDDEN_TASK: _over_beliefs(replan_symbolic, for_strong_plans="replan"),
}


def has_weaker_guarantees(dynamics: Dynamics) -> bool:
    """Whether every guarantee can be asked of this problem, and so suggested."""
    return dynamics.problem.strong_only is None and BEST_EFFORT in TABLE[dynamics.kind]


def row_for(query: Query) -> Row:
    """What can serve the query. Raises `UsageError` if nothing can."""
    criterion, reason = query.criterion, query.dynamics.problem.strong_only
    if criterion.retries and reason is not None:
        raise UsageError(f'"{criterion.name}" is refused: {reason}; use "strong"')
    row = TABLE[query.dynamics.kind].get(criterion)
    if row is None:
        raise UsageError(
            f'"{criterion.name}" is refused: with hidden facts, the best odds are those of a '
            'POMDP; use "strong" or "strong-cyclic"'
        )
    return row


def serving(query: Query) -> list[str]:
    """The names of the strategies that can serve the query."""
    recipes = row_for(query).recipes
    return [name for name in STRATEGY_NAMES if name in recipes]


def chosen_name(query: Query, name: str | None) -> str:
    """The strategy that runs if this one is asked for, or the default for None."""
    row, dynamics = row_for(query), query.dynamics
    if name is None:
        # `replan` has a heuristic of its own, so another one calls for `greedy`.
        guided = dynamics.kind is Kind.TASK and "greedy" in row.recipes
        if guided and (has_own_heuristic(dynamics) or not uses_heuristic(query, "replan")):
            return "greedy"
        return row.default
    if name in row.recipes:
        return name
    if name == "replan" and dynamics.kind is Kind.VARIANT:
        cause = f'"replan" cannot obey the methods that {type(dynamics.problem).__name__} overrides'
        warnings.warn(f'{cause}, so "{row.default}" runs in its place', stacklevel=5)
        return row.default
    others = ", ".join(serving(query))
    if query.criterion is MOST_REWARD:
        raise UsageError(
            f'the strategy "{name}" cannot serve "reward"; leave it out, or name a guarantee'
        )
    if name == "replan":
        raise UsageError(
            'the strategy "replan" needs a factored task, such as load_pddl gives; '
            f"for this problem use one of {others}"
        )
    raise UsageError(f'the strategy "{name}" cannot serve "{query.criterion.name}"; use {others}')


def uses_heuristic(query: Query, name: str) -> bool:
    """Whether the strategy searches as the query's heuristic says."""
    guide = query.guide
    if guide is None:
        return True
    if name != "replan" or query.criterion.objective or query.dynamics.kind is Kind.BELIEFS:
        blind = name in UNINFORMED or query.criterion == WORST_DEPTH
        return guide == "blind" or not blind
    return guide == "ff"  # a form of its own, which learns from dead ends


def run(query: Query, name: str | None = None, is_alone: bool = True) -> Result[Any, Any]:
    """The answer of a strategy that `chosen_name` has given, or of the default one.

    Unless it `is_alone`, the default strategy runs among the solvers that make its plan the best.
    """
    name, row = name or chosen_name(query, None), TABLE[query.dynamics.kind][query.criterion]
    if name in UNINFORMED or query.criterion == WORST_DEPTH:
        query = query._replace(guide="blind")
    if (task := query.dynamics.task) is not None:
        with interrupting(query.limits):
            task.prepare(query.limits)
    if query.everywhere and query.criterion is not MOST_REWARD:
        from planner.portfolio.everywhere import best_everywhere

        return best_everywhere(query)
    return (row.recipes[name] if is_alone or row.unnamed is None else row.unnamed)(query)
