"""What a search is asked, and the one interface that every strategy has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, runtime_checkable

from planner.factored.problem import FactoredProblem, as_factored
from planner.model.criteria import Criterion, criterion_of
from planner.model.offers import Offers, overrides, variant
from planner.model.problem import Action, Guarantee, Problem, State
from planner.plans.plan import Plan
from planner.search.result import Result
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.process import interrupting


class Request(NamedTuple):
    """`heuristic` is the one to search with, whatever the problem's own is; None is blind."""

    problem: Problem[Any, Any]
    criterion: Criterion
    limits: Limits
    heuristic: Callable[[Any], float] | None
    offers: Offers
    task: FactoredProblem | None
    # Only the criteria of odds read the rest.
    tolerance: float = 1e-6
    estimate_work: float = 0.0  # of one call of the heuristic, in readings of an edge
    sure_plan: Callable[[Limits], Result[Any, Any]] | None = None  # a quick search for any
    # Then rounds of improving that plan: each gives its work, and the plan if it is a new one.
    cheaper_plans: Iterator[tuple[Plan[Any, Any] | None, float]] | None = None
    for_expected_cost: "Callable[[], Request] | None" = None


def plain_request(
    problem: Problem[Any, Any],
    criterion: Criterion,
    limits: Limits,
    heuristic: Callable[[Any], float] | None = None,
) -> Request:
    """A request with what the problem offers, found once."""
    return Request(problem, criterion, limits, heuristic, Offers(problem), as_factored(problem))


@runtime_checkable
class Strategy(Protocol):
    def search(
        self, problem: Problem[State, Action], guarantee: Guarantee, limits: Limits
    ) -> Result[State, Action]:
        """Find a plan or prove that there is none.

        Call `limits.check` as the work goes on; `solve` turns its error into a "limit" result.
        """
        ...


class Searcher(ABC):
    """A strategy of our own. It takes the whole request, and sees to `interrupting` itself."""

    @abstractmethod
    def _answer(self, request: Request) -> Result[Any, Any]: ...

    def _serves(self, criterion: Criterion) -> bool:
        return criterion.objective is None

    def search(
        self, problem: Problem[State, Action], guarantee: Guarantee, limits: Limits
    ) -> Result[State, Action]:
        criterion = criterion_of(guarantee)
        if not self._serves(criterion):
            raise UsageError(f'{type(self).__name__} cannot serve "{criterion.name}"')
        own = None if criterion.objective else Offers(problem).heuristic
        return self._answer(plain_request(problem, criterion, limits, own))


def serves(strategy: Strategy, criterion: Criterion) -> bool:
    """The three arguments of a user's `search` can name a guarantee, and no more."""
    if isinstance(strategy, Searcher):
        return strategy._serves(criterion)
    return criterion == criterion_of(criterion.guarantee)


def ask(strategy: Strategy, request: Request) -> Result[Any, Any]:
    """Put the request to any strategy."""
    if isinstance(strategy, Searcher) and not overrides(strategy, Searcher, "search"):
        return strategy._answer(request)
    problem = request.problem
    if request.heuristic != request.offers.heuristic:
        # The three arguments of `search` leave no other way to hand over a heuristic.
        problem = variant(problem, heuristic=request.heuristic or (lambda state: 0.0))
    with interrupting(request.limits):
        return strategy.search(problem, request.criterion.guarantee, request.limits)
