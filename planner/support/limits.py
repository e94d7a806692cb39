"""Time, state and memory limits, and the progress reports that ride on their checks."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real
from time import monotonic
from typing import Any

import attrs

from planner.support.errors import LimitReached, UsageError
from planner.support.numbers import as_float
from planner.support.wording import brief

MEMORY_CHECK_SECONDS = 0.01
PROGRESS_SECONDS = 0.1


@attrs.frozen
class Stats:
    """The work done so far: states expanded, distinct states generated, and wall time.

    In a search for the best odds, `best` is the expected cost or the chance of the plan in hand.
    """

    expanded: int = 0
    generated: int = 0
    seconds: float = 0.0
    best: float | None = None


class Limits:
    """What one run may spend. The clock starts when this object is made.

    `time_limit` is in seconds. `memory_limit` is in MB of resident memory beyond what the process
    held at that moment, or in all with `whole_process`. `keep_graph` lets the result hold on to
    the explored graph.
    """

    def __init__(
        self,
        *,
        time_limit: float | None = None,
        max_states: int | None = None,
        memory_limit: float | None = None,
        progress: Callable[[Stats], object] | None = None,
        keep_graph: bool = False,
        whole_process: bool = False,
    ) -> None:
        self.started = monotonic()
        self.deadline = self.started + _bound("time_limit", time_limit)
        self.max_states = _bound("max_states", max_states)
        self.keep_graph = keep_graph
        self._reached: str | None = None  # the limit that was passed, even if its error was caught
        self._interrupted = False  # an alarm has rung in a callback, whose answer is then void
        self.expanded = 0
        self.generated = 0
        self.best: float | None = None
        self._recorder: Any = None  # of a trace; it rides here so as to pass through any strategy
        self._max_resident = _bound("memory_limit", memory_limit)
        if memory_limit is not None and not whole_process:
            self._max_resident += resident_megabytes()
        require_function("progress", progress, "the statistics")
        self._progress = progress
        self._next_check = self._next_report = self.started

    def check(self, expanded: int = 0, generated: int = 0) -> None:
        """Add this much work to the counters, and raise `LimitReached` if a limit is passed.

        It is cheap enough to call once an expansion, and from any loop that can run for long.
        """
        self.expanded += expanded
        self.generated += generated
        if self.generated > self.max_states:
            raise self._stop("states")
        if self.deadline > 1e308 and self._max_resident > 1e308 and self._progress is None:
            return  # nothing needs the clock
        now = monotonic()
        if now >= self._next_check:
            self._check_slowly(now)

    def _check_slowly(self, now: float) -> None:
        self._next_check = min(now + MEMORY_CHECK_SECONDS, self.deadline)
        if now >= self.deadline:
            raise self._stop("time")
        if self._max_resident < math.inf and _holds_more_than(self._max_resident):
            raise self._stop("memory")
        if self._progress is not None and now >= self._next_report:
            self._next_report = now + PROGRESS_SECONDS
            self._progress(self.stats())

    def _stop(self, limit: str) -> LimitReached:
        self._reached = limit
        return LimitReached(limit)

    def stats(self) -> Stats:
        return Stats(self.expanded, self.generated, monotonic() - self.started, self.best)


def share_of(limits: Limits, most_states: float = math.inf, of_time: float = 1.0) -> Limits:
    """Limits for one part of the work, with counters of its own. The whole's hold in it too."""
    part = Limits(progress=lambda _: limits.check(), keep_graph=limits.keep_graph)
    part.deadline = part.started + max(limits.deadline - part.started, 0) * of_time
    part.max_states = most_states
    return part


@contextmanager
def charged_to(limits: Limits, share: Limits) -> Iterator[None]:
    """Within the block, the share may use all the states that are left, and they count."""
    expanded, generated = share.expanded, share.generated
    share.max_states = generated + limits.max_states - limits.generated
    try:
        yield
    finally:
        limits.check(share.expanded - expanded, share.generated - generated)


@contextmanager
def reserving(limits: Limits, fraction: float) -> Iterator[None]:
    """Within the block, the deadline comes sooner by this share of the time that is left."""
    deadline = limits.deadline
    if deadline < math.inf:
        limits.deadline -= fraction * max(deadline - monotonic(), 0)
    try:
        yield
    finally:
        limits.deadline = deadline


def last_moments(limits: Limits, least_seconds: float) -> Limits:
    """A limit on time alone, for putting in order what was found before `limits` were reached."""
    return Limits(time_limit=max(limits.deadline - monotonic(), least_seconds))


def _bound(name: str, value: object) -> float:
    return math.inf if value is None else amount(name, value)


def amount(name: str, value: object) -> float:
    """The value of the option with this name, which must be a number, zero or more."""
    number = as_float(value) if isinstance(value, (float, int, Real)) else -1
    if isinstance(value, bool) or not number >= 0:
        raise UsageError(f"{name} must be a number, zero or more, not {brief(value)}")
    return number


def require_function(name: str, value: object, argument: str) -> None:
    """Refuse a callback that is given, but cannot be called."""
    if value is not None and not callable(value):
        raise UsageError(f"{name} must be a function of {argument}, not {brief(value)}")


def resident_megabytes() -> float:
    """The memory that this process holds now."""
    import psutil

    return float(psutil.Process().memory_info().rss / 2**20)


def _holds_more_than(megabytes: float) -> bool:
    # Importing psutil takes longer than an easy search, and the peak so far usually settles it.
    if sys.platform == "linux":
        import resource

        if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss <= 1024 * megabytes:
            return False
    return resident_megabytes() > megabytes
