"""The interface of a planning problem whose actions have several possible outcomes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from planner.model.aima import explain_if_abstract
from planner.model.chances import checked_chances

State = TypeVar("State")
Action = TypeVar("Action")
_STAR = 4  # the flag of a function that takes *arguments

# To a type checker `results` is optional, since it cannot know that `chances` will supply it.
if TYPE_CHECKING:

    def _abstract_without_chances(method: State) -> State: ...

else:
    _abstract_without_chances = abstractmethod


class Guarantee(StrEnum):
    """What a plan promises."""

    STRONG = "strong"  # the goal in a bounded number of steps, whatever happens
    STRONG_CYCLIC = "strong-cyclic"  # the goal, if no outcome is avoided forever
    BEST_EFFORT = "best-effort"  # the goal with some chance; it gives up where there is none


class Problem(ABC, Generic[State, Action]):
    """The agent picks an action (OR), and the world picks one of its outcomes (AND).

    Set `initial` to any hashable state, and define `actions`, `results` and `is_goal`.

    To give odds, define `chances(state, action)`, which returns (outcome, probability) pairs;
    `results` then follows from it. `expected_heuristic(state)` may bound the mean cost from below.
    With a `reward`, `is_goal` may be left out, and a step costs what it loses.
    `draw_state(state)` may give pages a picture of a state, as one SVG document.
    """

    initial: State

    # Search asks for this flag, and not just the method, as many classes have a `successors`.
    fast_successors = False

    # Why retries are unsound here, if they are. "strong-cyclic" is then refused with this reason.
    strong_only: str | None = None

    # Whether `chances` makes some outcomes equally likely only because nobody gave their odds.
    assumes_odds = False

    # Whether the one action of `initial` only draws the start. Under rewards, that is no step.
    draws_start = False

    _states_rewards = False
    _plain_table: Any = None  # all of its transitions, as Gymnasium lays them out

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.results is Problem.results and callable(getattr(cls, "chances", None)):
            cls.results = _possible_outcomes  # type: ignore[method-assign]
        if cls.reward is not Problem.reward and not cls._states_rewards:
            _complete_for_rewards(cls)
        explain_if_abstract(cls)

    @abstractmethod
    def actions(self, state: State) -> Iterable[Action]:
        """The actions that apply in the state."""

    @_abstract_without_chances
    def results(self, state: State, action: Action) -> Iterable[State]:
        """The states that the action can lead to: at least one. Repeats merge."""
        raise NotImplementedError

    @abstractmethod
    def is_goal(self, state: State) -> bool:
        """Whether a run ends here with success."""

    def cost(self, state: State, action: Action, outcome: State) -> float:
        """The cost of one step: finite, and zero or more."""
        return 1

    def reward(self, state: State, action: Action, outcome: State) -> float:
        """The reward of one step: any finite number. By default it is minus the cost."""
        return -self.cost(state, action, outcome)

    def heuristic(self, state: State) -> float:
        """A lower bound on the worst-case cost to a goal; inf if no plan of any kind exists."""
        return 0

    def is_fault(self, state: State, action: Action, outcome: State) -> bool | None:
        """Whether `limit_faults` counts the outcome. If none of an action's outcomes has an answer,
        each but the likeliest is a fault.
        """
        return None

    def describe(self, state: State) -> str:
        """The state as people read it, in plans, pictures and errors."""
        return str(state)

    def encode(self, value: object) -> object:
        """A stand-in for a state or action (or a part of one) that has no canonical key.

        Return primitives and tuples, equal exactly when the values are equal.
        """
        return NotImplemented


def _complete_for_rewards(cls: Any) -> None:
    from planner.model.rewards import loss

    code = getattr(cls.reward, "__code__", None)
    if not callable(cls.reward) or (code and code.co_argcount < 4 and not code.co_flags & _STAR):
        return  # it cannot take a step, and so is something else of that name
    cls._states_rewards = True
    if cls.cost is Problem.cost:
        cls.cost = loss
    if cls.is_goal is Problem.is_goal:
        cls.is_goal = no_goal


def no_goal(self: Any, state: Any) -> bool:
    return False


def _possible_outcomes(self: Any, state: Any, action: Any) -> list[Any]:
    return list(checked_chances(self, state, action, self.chances(state, action)))


def results_follow_from_chances(problem: Problem[Any, Any]) -> bool:
    return getattr(problem.results, "__func__", None) is _possible_outcomes
