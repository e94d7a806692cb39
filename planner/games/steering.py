"""What a caller can do to a search while it runs, for any algorithm."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, Protocol

from planner.games.decision import Decision, StopReason
from planner.games.options import whole_number
from planner.support.errors import UsageError
from planner.support.process import holding_many_objects
from planner.support.wording import brief

Progress = Callable[[Decision[Any]], object]

REASONS = {"time": StopReason.TIME, "nodes": StopReason.NODES, "stop": StopReason.STOPPED}


class Stop(Protocol):
    """What tells a search to end, such as a `threading.Event`."""

    def is_set(self) -> bool: ...


class Steering(NamedTuple):
    node_limit: int | None
    progress: Progress | None
    stop: Stop | None


def steering(node_limit: int | None, progress: Progress | None, stop: Stop | None) -> Steering:
    if progress is not None and not callable(progress):
        raise UsageError(f"progress must be a function of a Decision, not {brief(progress)}")
    if stop is not None and (isinstance(stop, type) or not hasattr(stop, "is_set")):
        raise UsageError(f"stop must be a threading.Event, not {brief(stop)}")
    if node_limit is not None:
        node_limit = min(whole_number("node_limit", node_limit, 0), 2**62)
    return Steering(node_limit, progress, stop)


def prompt(
    stop: Stop | None, free_some: Callable[[], bool] = bool
) -> AbstractContextManager[object]:
    """A context in which a stopped search waits neither for the collector nor to free memory."""
    return nullcontext() if stop is None else holding_many_objects(free_some, seconds=0.005)


def require_hashable(actions: Iterable[Any]) -> None:
    for action in actions:
        try:
            hash(action)
        except TypeError:
            raise UsageError(
                f"all_moves gives a dictionary, and the action {brief(action)} cannot be a key"
            ) from None
