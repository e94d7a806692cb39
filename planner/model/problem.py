"""The interface of a planning problem whose actions have several possible outcomes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from enum import StrEnum
from typing import Generic, TypeVar

State = TypeVar("State")
Action = TypeVar("Action")


class Guarantee(StrEnum):
    """What a plan promises."""

    STRONG = "strong"  # the goal in a bounded number of steps, whatever happens
    STRONG_CYCLIC = "strong-cyclic"  # the goal, if no outcome is avoided forever


class Problem(ABC, Generic[State, Action]):
    """The agent picks an action (OR), and the world picks one of its outcomes (AND).

    Set `initial` to any hashable state, and define `actions`, `results` and `is_goal`.
    """

    initial: State

    # Search asks for this flag, and not just the method, as many classes have a `successors`.
    fast_successors = False

    # Why retries are unsound here, if they are. "strong-cyclic" is then refused with this reason.
    strong_only: str | None = None

    @abstractmethod
    def actions(self, state: State) -> Iterable[Action]:
        """The actions that apply in the state."""

    @abstractmethod
    def results(self, state: State, action: Action) -> Iterable[State]:
        """The states that the action can lead to: at least one. Repeats merge."""

    @abstractmethod
    def is_goal(self, state: State) -> bool:
        """Whether a run ends here with success."""

    def cost(self, state: State, action: Action, outcome: State) -> float:
        """The cost of one step: finite, and zero or more."""
        return 1

    def heuristic(self, state: State) -> float:
        """A lower bound on the worst-case cost to a goal; inf if no plan of any kind exists."""
        return 0

    def describe(self, state: State) -> str:
        """The state as people read it, in plans, pictures and errors."""
        return str(state)

    def encode(self, value: object) -> object:
        """A stand-in for a state or action (or a part of one) that has no canonical key.

        Return primitives and tuples, equal exactly when the values are equal.
        """
        return NotImplemented
