"""What `decide` returns."""

from enum import StrEnum
from typing import Any, Generic

import attrs

from planner.model.problem import Action


class StopReason(StrEnum):
    """Why the search stopped."""

    PROVED = "proved"  # more search could change nothing
    DEPTH = "depth"
    TIME = "time"
    NODES = "nodes"
    STOPPED = "stopped"  # by the caller
    RUNNING = "running"  # not yet: this is a report of progress
    SIMULATIONS = "simulations"
    FORCED = "forced"  # there is only one legal move
    SETTLED = "settled"  # proofs fix the move, though not its value
    TIME_COST = "time-cost"  # more search was expected to gain less than its time costs


@attrs.frozen
class GameStats:
    """The work done. `depth` is the deepest finished iteration, or else the longest line seen."""

    nodes: int = 0
    leaves: int = 0
    simulations: int = 0
    depth: int = 0
    seconds: float = 0.0


@attrs.frozen
class Decision(Generic[Action]):
    """A move and its value for MAX. At a chance node there is a value, and the action is None.

    `exact` means that no cut-off or sampling affected the value. `line` is the principal
    variation: the actions of best play, as far as the cut-off or the first chance node.
    `values` has each move's value for MAX, best first, if `all_moves` was asked for.
    `plies_to_end` is how long a game with a proved result lasts under best play, if that is known.
    """

    action: Action
    value: float
    exact: bool
    line: tuple[Action, ...] = ()
    stats: GameStats = attrs.field(factory=GameStats)
    stop_reason: StopReason = StopReason.PROVED
    trace: Any = attrs.field(default=None, repr=False, eq=False)  # a `Trace`, if asked for
    values: dict[Action, float] | None = attrs.field(default=None, hash=False)
    plies_to_end: int | None = None

    def _repr_html_(self) -> str:
        from planner.views.notebook import shown

        kind = "exact" if self.exact else "an estimate"
        move = "Chance moves next" if self.action is None else f"Play {self.action}"
        work = f"{self.stats.nodes:,} nodes to depth {self.stats.depth}, {self.stats.seconds:.2f} s"
        return shown(f"{move}. The value for MAX is {self.value:.6g} ({kind}). {work}.", self.trace)
