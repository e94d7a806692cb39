"""What a solver is asked, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

from planner.dynamics import Dynamics
from planner.model.criteria import Criterion
from planner.plan import Plan
from planner.support.limits import Limits


class Heuristic(NamedTuple):
    """An estimate of a state's value. Infinity says that the state has no plan."""

    estimate: Callable[[Any], float]
    admissible: bool = True  # whether a proof may rest on it
    cost_of_one_call: float = 0.0  # in readings of an edge, as `Graph.work` is


class Request(NamedTuple):
    """`heuristic` is the one to search with, whatever the problem's own is. None is blind."""

    dynamics: Dynamics
    criterion: Criterion
    limits: Limits
    heuristic: Heuristic | None = None


class Progress(NamedTuple):
    """What is known of a problem: a plan, a bound, or a proof that there is no plan.

    Values are the criterion's, so the least is the best.
    """

    plan: Callable[[], Plan[Any, Any]] | None = None  # makes it, as only the last one is needed
    value: float = inf  # the plan is proved to be worth this or less
    bound: float = -inf  # no plan is worth less
    unsolvable: bool = False
    exact: bool = False  # the value follows from the plan's shape, with no sum to round
    overestimate: str | None = None  # where the plan refutes the heuristic, and so every bound


NOTHING_NEW = Progress()
UNSOLVABLE = Progress(unsolvable=True)


class Solver(ABC):
    """A search that can stop and go on. A portfolio gives it turns until it is `finished`."""

    finished = False

    @abstractmethod
    def advance(self, work: float) -> Progress:
        """Do about this much work, in the solver's own unit, and give what it has found."""

    def conclude(self, limits: Limits) -> Progress:
        """The best that can be made of the work so far within these limits, after the last turn."""
        return NOTHING_NEW
