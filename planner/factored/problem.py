"""What a problem offers when its states are sets of facts."""

from abc import abstractmethod
from collections.abc import Iterable

from planner.factored.ground import GroundAction, GroundTask
from planner.model.problem import Problem
from planner.support.limits import Limits


class FactoredProblem(Problem[bytes, GroundAction]):
    """A `GroundTask` that can be searched."""

    ground: GroundTask

    def prepare(self, limits: Limits) -> None:
        """Build now, under these limits, what would otherwise be built on first use."""

    @abstractmethod
    def apply(self, state: bytes, action: GroundAction, outcome: int) -> bytes:
        """The state after the action's outcome of that number."""

    @abstractmethod
    def true_facts(self, state: bytes) -> list[int]:
        """The numbers of the facts that hold, in order."""

    @abstractmethod
    def state_of(self, atoms: Iterable[str]) -> bytes:
        """The state in which these atoms hold. Static and derived atoms may be left out."""
