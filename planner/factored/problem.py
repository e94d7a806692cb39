"""What a problem offers when its states are sets of facts."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from planner.model.problem import Problem
from planner.support.limits import Limits

if TYPE_CHECKING:  # a Python problem starts sooner without these
    from planner.factored.ground import GroundAction, GroundTask

HEURISTIC_NAMES = ("blind", "hmax", "lmcut", "hadd", "ff")  # for any factored problem


class FactoredProblem(Problem[bytes, "GroundAction"]):
    """A `GroundTask` that can be searched."""

    ground: "GroundTask"

    @cached_property
    def fingerprint(self) -> str:
        """Names the task in plan files, unless it is empty."""
        return ""

    @property
    def assumes_odds(self) -> bool:  # type: ignore[override]
        return self.ground.assumes_odds

    @cached_property
    def kept_facts(self) -> list[str]:
        """See `GroundTask.kept_facts`. An observed state lists them, but a packed one need not."""
        return self.ground.kept_facts()

    def prepare(self, limits: Limits) -> None:
        """Build now, under these limits, what would otherwise be built on first use."""

    def overridden(self) -> set[str]:
        """The methods whose answers may differ from what `ground` says."""
        return set()

    @abstractmethod
    def apply(self, state: bytes, action: "GroundAction", outcome: int) -> bytes:
        """The state after the action's outcome of that number."""

    @abstractmethod
    def true_facts(self, state: bytes) -> list[int]:
        """The numbers of the facts that hold, in order."""

    @abstractmethod
    def state_of(self, atoms: Iterable[str]) -> bytes:
        """The state in which these atoms hold. Static and derived atoms may be left out."""


def as_factored(problem: Problem[Any, Any]) -> FactoredProblem | None:
    # `isinstance` is slow on abstract classes, and every solve asks this several times.
    return problem if FactoredProblem in type(problem).__mro__ else None  # type: ignore[return-value]


def moves_as_ground(task: FactoredProblem) -> bool:
    """Whether `ground` tells what applies, what follows and what is a goal. Subclasses may not."""
    return task.overridden() <= {"cost"}


def costs_as_ground(task: FactoredProblem) -> bool:
    """Whether `ground` tells the costs as well."""
    return not task.overridden()


def ends_as_ground(task: FactoredProblem) -> bool:
    return "is_goal" not in task.overridden()
