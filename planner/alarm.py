"""The last resort of a time limit: interrupting a user's callback that does not return."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

from planner.errors import LimitReached
from planner.limits import Limits

GRACE_SECONDS = 0.5  # ordinary checks get this long to stop the work in good order
_LONGEST_TIMER = 1e8


@contextmanager
def interrupting(limits: Limits) -> Iterator[None]:
    """Raise `LimitReached` in whatever is still running shortly after the deadline.

    This needs the main thread of a POSIX process, and stands back if SIGALRM is in use.
    """
    if limits.deadline == inf or not _arm(limits.deadline):
        yield
        return
    import signal

    try:
        yield
    finally:
        try:
            signal.setitimer(signal.ITIMER_REAL, 0)
        finally:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _arm(deadline: float) -> bool:
    import signal

    if not hasattr(signal, "setitimer") or signal.getsignal(signal.SIGALRM) != signal.SIG_DFL:
        return False
    if signal.getitimer(signal.ITIMER_REAL)[0]:
        return False
    try:
        signal.signal(signal.SIGALRM, _ring)
    except ValueError:  # not the main thread
        return False
    wait = max(deadline - monotonic(), 0) + GRACE_SECONDS
    signal.setitimer(signal.ITIMER_REAL, min(wait, _LONGEST_TIMER))
    return True


def _ring(*_: object) -> None:
    raise LimitReached("time")
