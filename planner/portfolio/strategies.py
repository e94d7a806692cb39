"""Strategies as objects: the interface for a user's own, and the two that take options."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import attrs

from planner.dynamics import Dynamics
from planner.model.criteria import criterion_of
from planner.model.overrides import overrides, own_method, variant
from planner.model.problem import Action, Guarantee, Problem, State
from planner.portfolio.query import Query
from planner.portfolio.result import Result
from planner.portfolio.scheduler import Recipe
from planner.portfolio.selection import row_for, serving
from planner.portfolio.single import OnGraph
from planner.search.strategies import Tip, by_priority
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.process import interrupting
from planner.support.wording import brief

if TYPE_CHECKING:
    from planner.replan.techniques import Techniques


@runtime_checkable
class Strategy(Protocol):
    def search(
        self, problem: Problem[State, Action], guarantee: Guarantee, limits: Limits
    ) -> Result[State, Action]:
        """Find a plan or prove that there is none.

        Call `limits.check` as the work goes on; `solve` turns its error into a "limit" result.
        """
        ...


class _BuiltIn(ABC):
    """A recipe behind the interface of a strategy. It finds any plan, under either guarantee."""

    @abstractmethod
    def recipe(self, query: Query) -> Result[Any, Any]: ...

    def search(
        self, problem: Problem[State, Action], guarantee: Guarantee, limits: Limits
    ) -> Result[State, Action]:
        guide = own_method(problem, "heuristic") or "blind"
        query = Query(Dynamics(problem), criterion_of(guarantee), limits, guide)
        return _serving(self, self.recipe, query)(query)


class FrontierSearch(_BuiltIn):
    """Expands the node of least `priority(node)` first, and the oldest among equals.

    A priority is a number, a tuple or anything else that sorts. Whatever it is, the search is
    sound, and complete on finite problems. It stops as soon as it has a plan.
    """

    def __init__(self, priority: Callable[[Tip], Any]) -> None:
        if not callable(priority):
            raise UsageError(f"priority must be a function of a node, not {brief(priority)}")
        self.priority = priority

    def recipe(self, query: Query) -> Result[Any, Any]:
        return OnGraph(partial(by_priority, self.priority))(query)


class Replan(_BuiltIn):
    """`replan` with some techniques switched off. A `seed` other than 0 breaks ties another way."""

    def __init__(self, techniques: "Techniques | None" = None, seed: int = 0) -> None:
        self.techniques, self.seed = techniques, seed

    def recipe(self, query: Query) -> Result[Any, Any]:
        from planner.portfolio.replanning import replan

        return replan(query, self.techniques, self.seed)


def recipe_of(strategy: object, query: Query) -> Recipe:
    """The recipe for a strategy that is given as an object."""
    if isinstance(strategy, type) and hasattr(strategy, "search"):
        raise UsageError(f"{strategy.__name__} is a class; pass an instance as the strategy")
    if isinstance(strategy, _BuiltIn) and not overrides(strategy, _BuiltIn, "search"):
        return _serving(strategy, strategy.recipe, query)
    if not isinstance(strategy, Strategy):
        raise UsageError("a function is not a strategy; wrap it: FrontierSearch(priority)")
    return _serving(strategy, partial(_ask, strategy), query, own=True)


def _serving(strategy: object, recipe: Recipe, query: Query, own: bool = False) -> Recipe:
    """The recipe, if it can serve. The arguments of `search` name a guarantee, and no more."""
    criterion, others = query.criterion, ", ".join(serving(query))
    if criterion.objective and not (own and criterion == criterion_of(criterion.guarantee)):
        name = type(strategy).__name__
        raise UsageError(f'the strategy "{name}" cannot serve "{criterion.name}"; use {others}')
    return row_for(query).adapt(recipe)


def _ask(strategy: Strategy, query: Query) -> Result[Any, Any]:
    """Call a user's `search`, on a copy of the problem if that has to carry the heuristic."""
    problem, limits = query.dynamics.problem, query.limits
    with interrupting(limits):
        heuristic = query.guidance_by_odds() if query.criterion.objective else query.guidance()
        estimate = heuristic.estimate if heuristic else None
        if estimate != own_method(problem, "heuristic"):
            problem = variant(problem, heuristic=estimate or (lambda state: 0.0))
        result = strategy.search(problem, query.criterion.guarantee, limits)
    if not isinstance(result, Result):
        raise UsageError(f"the strategy's search() returned {brief(result)}, not a planner.Result")
    if query.criterion.objective:
        return result
    misled = heuristic is not None and not heuristic.admissible
    loose = result.objective == "cost" and not query.dynamics.has_exact_costs()
    return attrs.evolve(result, optimal=False) if misled or loose else result
