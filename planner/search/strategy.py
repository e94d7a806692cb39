"""The one interface that every search strategy has."""

from typing import Protocol, runtime_checkable

from planner.model.problem import Action, Guarantee, Problem, State
from planner.search.result import Result
from planner.support.limits import Limits


@runtime_checkable
class Strategy(Protocol):
    def search(
        self, problem: Problem[State, Action], guarantee: Guarantee, limits: Limits
    ) -> Result[State, Action]:
        """Find a plan or prove that there is none.

        Call `limits.check` as the work goes on; `solve` turns its error into a "limit" result.
        """
        ...
