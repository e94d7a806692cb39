"""What a caller can do to a search while it runs, for any algorithm."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from itertools import filterfalse
from typing import Any, NamedTuple, Protocol

from planner.games.decision import Decision, StopReason
from planner.games.options import whole_number
from planner.model.contract import is_hashable
from planner.model.game import Game
from planner.support.errors import UsageError
from planner.support.limits import require_function
from planner.support.process import holding_many_objects
from planner.support.wording import brief

OnProgress = Callable[[Decision[Any]], object]

MOST_NODES = 2**62  # a compiled counter can hold it
REASONS = {"time": StopReason.TIME, "nodes": StopReason.NODES, "stop": StopReason.STOPPED}


class Stop(Protocol):
    """What tells a search to end, such as a `threading.Event`."""

    def is_set(self) -> bool: ...


class Steering(NamedTuple):
    """The ways to watch or end a search, beside its depth and time."""

    node_limit: int | None
    progress: OnProgress | None
    stop: Stop | None


def steering(node_limit: int | None, progress: OnProgress | None, stop: Stop | None) -> Steering:
    """The caller's means of steering a search, checked."""
    require_function("progress", progress, "a Decision")
    if stop is not None and (isinstance(stop, type) or not hasattr(stop, "is_set")):
        raise UsageError(f"stop must be a threading.Event, not {brief(stop)}")
    if node_limit is not None:
        node_limit = min(whole_number("node_limit", node_limit, 0), MOST_NODES)
    return Steering(node_limit, progress, stop)


def stopping_promptly(
    stop: Stop | None, free_some: Callable[[], bool] = bool
) -> AbstractContextManager[object]:
    """A context in which a stopped search waits neither for the collector nor to free memory."""
    return nullcontext() if stop is None else holding_many_objects(free_some, seconds=0.005)


def require_hashable(actions: Iterable[Any]) -> None:
    """Refuse actions that cannot be the keys of `Decision.values`."""
    for action in filterfalse(is_hashable, actions):
        raise UsageError(
            f"all_moves gives a dictionary, and the action {brief(action)} cannot be a key"
        )


def require_unfinished(game: Game[Any, Any], state: Any) -> None:
    if game.is_terminal(state):
        raise UsageError(f"the game is over in the state {state!r}: there is no move to decide")
