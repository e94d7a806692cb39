"""Everything that the library does to the process around it: a signal, the collector, a thread.

Each effect is undone only as far as it is still ours, and `process_effects` switches it off.
This module must stay interpreted, for the sake of `allow_interrupt`.
"""

from __future__ import annotations

import atexit
import gc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic, sleep
from typing import TYPE_CHECKING

from planner.support.errors import LimitReached, UsageError

if TYPE_CHECKING:  # the command tunes the collector before it imports anything large
    from planner.support.limits import Limits

GRACE_SECONDS = 0.5  # ordinary checks get this long to stop the work in good order
_SELDOM = 25_000  # new objects between collections, each of which then takes a few milliseconds
RELEASE_SECONDS = 0.2  # what a caller waits for memory to be freed
_RING_AGAIN_SECONDS = 0.25  # for a callback that swallowed the interruption and went on
_LONGEST_TIMER = 1e8
_NEVER = 2**30
_MANY_OBJECTS = 20_000
_MANY_BYTES = 2**27

_allowed = {"signals": True, "collector": True, "threads": True}
_unseen_bytes = 0
_heeded: ContextVar[Limits | None] = ContextVar("heeded", default=None)


def process_effects(
    *, signals: bool | None = None, collector: bool | None = None, threads: bool | None = None
) -> dict[str, bool]:
    """Allow or forbid what the library does to the whole process. Returns the earlier settings.

    `signals`: SIGALRM interrupts a callback that outlasts a time limit. `collector`: garbage
    collection is held back during large jobs, and run between large tasks with hidden facts.
    `threads`: a huge graph is freed in the background. No setting changes a plan or a verdict.
    """
    before = dict(_allowed)
    given = {"signals": signals, "collector": collector, "threads": threads}
    for name, value in given.items():
        if value is not None and not isinstance(value, bool):
            raise UsageError(f"{name} must be True or False, not {value!r}")
    _allowed.update({name: value for name, value in given.items() if value is not None})
    return before


def allow_interrupt() -> None:
    """Let Ctrl-C and other threads into a compiled loop.

    It does nothing: the interpreter handles pending signals whenever it enters a function.
    """


class Heeding:
    """Within the block, and in this thread, `check_heeded` checks these limits."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def __enter__(self) -> None:
        self._token = _heeded.set(self._limits)

    def __exit__(self, *_: object) -> None:
        _heeded.reset(self._token)


def check_heeded() -> None:
    """Check the limits of `Heeding`, in work that cannot be handed them, such as `&`."""
    if (limits := _heeded.get()) is not None:
        limits.check()


class _Overtime(BaseException):
    """What the alarm raises. As it is no `Exception`, it passes through users' handlers."""


def interrupting(limits: Limits) -> AbstractContextManager[None]:
    """Stop whatever is still running shortly after the deadline, with `LimitReached`.

    A callback can swallow the interruption and then give a wrong answer, so the block ends in
    that error even then. This needs the main thread of a POSIX process, and stands back if the
    host uses SIGALRM. The limits are heeded in any case.
    """
    return _interrupting(limits) if limits.deadline < inf else Heeding(limits)


@contextmanager
def _interrupting(limits: Limits) -> Iterator[None]:
    try:
        with Heeding(limits), _alarm(limits):
            yield
    except _Overtime as overtime:
        if overtime.args[0] is not limits:
            raise
    except Exception:
        if not limits._interrupted:  # otherwise the interruption is the likely cause
            raise
    if limits._interrupted:
        raise LimitReached("time") from None


class _Alarm:
    """The SIGALRM handler. Nested runs share it, and the earliest deadline rings."""

    def __init__(self) -> None:
        self.runs: list[Limits] = []

    def __call__(self, *_: object) -> None:
        for limits in self.runs:
            if monotonic() >= limits.deadline:
                limits._interrupted = True
                raise _Overtime(limits)

    def set(self) -> None:
        import signal

        wait = again = 0.0
        if self.runs:
            left = min(limits.deadline for limits in self.runs) - monotonic()
            wait, again = min(max(left, 0) + GRACE_SECONDS, _LONGEST_TIMER), _RING_AGAIN_SECONDS
        signal.setitimer(signal.ITIMER_REAL, wait, again)


@contextmanager
def _alarm(limits: Limits) -> Iterator[None]:
    alarm = _claim_signal() if _allowed["signals"] else None
    if alarm is None or limits in alarm.runs:
        yield
        return
    import signal

    try:
        alarm.runs.append(limits)
        alarm.set()
        yield
    finally:
        alarm.runs.remove(limits)
        if signal.getitimer(signal.ITIMER_REAL)[1] == _RING_AGAIN_SECONDS:
            alarm.set()
        if not alarm.runs and signal.getsignal(signal.SIGALRM) is alarm:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _claim_signal() -> _Alarm | None:
    import signal

    if not hasattr(signal, "setitimer"):
        return None
    alarm = signal.getsignal(signal.SIGALRM)
    if alarm == signal.SIG_DFL and not signal.getitimer(signal.ITIMER_REAL)[0]:
        alarm = _Alarm()
    if not isinstance(alarm, _Alarm):
        return None
    try:
        signal.signal(signal.SIGALRM, alarm)
    except ValueError:  # not the main thread
        return None
    return alarm


@contextmanager
def no_collections() -> Iterator[None]:
    """Switch the collector off while many objects are built that will stay alive."""
    if not (_allowed["collector"] and gc.isenabled()):
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
            gc.freeze()  # this pair moves the new objects to the oldest generation, unscanned
            gc.unfreeze()
        gc.enable()


def allocated(size: int) -> None:
    """Note bytes in arrays, which the collector does not count as it does objects."""
    global _unseen_bytes
    _unseen_bytes += size


def collect_if_due() -> None:
    """Collect garbage after many such bytes, which a cycle of a few old objects may be holding."""
    global _unseen_bytes
    if _unseen_bytes > _MANY_BYTES and _allowed["collector"]:
        _unseen_bytes = 0
        gc.collect()


@contextmanager
def few_collections(hurried: bool = True) -> Iterator[None]:
    """Collect seldom, in a search whose objects stay alive but whose callbacks leave garbage.

    Pauses are kept short if it is `hurried`, or runs beside the main thread.
    """
    from threading import current_thread, main_thread

    young, middle, _ = gc.get_threshold()
    if not (_allowed["collector"] and 0 < young < _SELDOM):
        yield
        return
    seldom = _SELDOM if hurried or current_thread() is not main_thread() else 10 * _SELDOM
    gc.set_threshold(seldom, 0)  # ten times as many in the middle generation would be a stall
    try:
        yield
    finally:
        if gc.get_threshold()[0] == seldom:
            gc.set_threshold(young, middle)


def _put_off_full_collections() -> Callable[[], None]:
    """Stop full collections, and give the function that lets them run again."""
    young, middle, old = gc.get_threshold()
    if not _allowed["collector"] or old == _NEVER:  # another search has done this, and undoes it
        return lambda: None
    gc.set_threshold(young, middle, _NEVER)

    def resume() -> None:
        young, middle, now = gc.get_threshold()
        if now == _NEVER:
            gc.set_threshold(young, middle, old)

    return resume


@contextmanager
def holding_many_objects(
    free_some: Callable[[], bool], seconds: float | None = None
) -> Iterator[None]:
    """Put off full collections, which would stall a search of millions of states past its limit.

    Afterwards `free_some` is called until it returns False. That can take seconds, so what is
    left after a moment goes to a thread.
    """
    resume = _put_off_full_collections()
    try:
        yield
    finally:
        in_background = False
        try:
            stop = monotonic() + (RELEASE_SECONDS if seconds is None else seconds)
            while not in_background and free_some():
                if monotonic() > stop and _allowed["threads"]:
                    _free_later(free_some, resume)
                    in_background = True
        finally:
            if not in_background:
                resume()


def _free_later(free_some: Callable[[], bool], then: Callable[[], None]) -> None:
    from threading import Thread

    def free_rest() -> None:
        try:
            while free_some():
                sleep(0)
        finally:
            then()

    if _allowed["collector"]:
        _skip_last_collections()
    Thread(target=free_rest, name="planner-release", daemon=True).start()


def _skip_last_collections() -> None:
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)


def own_the_process() -> None:
    """Tune the collector for the `planner` command, which makes many objects and few cycles."""
    gc.set_threshold(100_000)
    _skip_last_collections()
