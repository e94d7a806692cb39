"""One command under hard limits. Whatever it starts is measured and ended with it."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from time import monotonic
from typing import IO

import attrs
import psutil

from planner.support.errors import UsageError

POLL_SECONDS = 0.02
KEPT_BYTES = 2**24  # of each stream, from its end

# Its input closes when we die, however that happens; then it ends the group that we named.
_LIFELINE = ["/bin/sh", "-c", 'read group || exit; read rest; kill -s KILL -- "-$group"']


@attrs.frozen
class Exit:
    """How a command ended. `code` is minus the signal that ended it, if one did."""

    code: int
    seconds: float
    limit: str | None  # the limit that it passed: "time" or "memory"
    stdout: str
    stderr: str

    def complaint(self) -> str:
        """The end of what it said about its failure, and the signal or exit code."""
        said = "\n".join((self.stderr.strip() or self.stdout.strip()).splitlines()[-10:])[-2000:]
        if self.code >= 0:
            return said or f"exit code {self.code}"
        return f"{said}\nended by signal {-self.code} ({signal.strsignal(-self.code)})".lstrip()


def run_limited(
    command: Sequence[str],
    *,
    folder: Path,
    seconds: float,
    megabytes: float,
    stop: Event,
    variables: Mapping[str, str] | None = None,
) -> Exit:
    """Run the command in the folder, until it ends, passes a limit, or `stop` is set.

    The limits are on wall time and on the resident memory of all its processes together.
    """
    if os.name != "posix":
        raise UsageError("running tasks under limits needs Linux, macOS or WSL")
    with (
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
        subprocess.Popen(
            _LIFELINE,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            bufsize=0,
        ) as lifeline,
    ):
        started = monotonic()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        watchdog = _Watchdog(process.pid, started + seconds, megabytes, stop)
        try:
            assert lifeline.stdin is not None
            lifeline.stdin.write(b"%d\n" % process.pid)
            watchdog.start()
            process.wait()
            elapsed = monotonic() - started
        finally:
            watchdog.over.set()
            _kill_session(process.pid)
            process.wait()
            lifeline.kill()
        watchdog.join()
        limit = watchdog.limit or ("time" if elapsed > seconds else None)
        return Exit(process.returncode, elapsed, limit, _tail(stdout), _tail(stderr))


class _Watchdog(Thread):
    """A thread that enforces the limits, so that the caller can wait for the exit alone."""

    def __init__(self, leader: int, deadline: float, megabytes: float, stop: Event) -> None:
        super().__init__(daemon=True)
        self.leader, self.deadline, self.megabytes, self.stop = leader, deadline, megabytes, stop
        self.over = Event()
        self.limit: str | None = None

    def run(self) -> None:
        while not self.over.wait(min(POLL_SECONDS, self.deadline - monotonic())):
            if monotonic() >= self.deadline:
                self.limit = "time"
            elif sum(map(_megabytes, _members(self.leader))) > self.megabytes:
                self.limit = "memory"
            if self.limit or self.stop.is_set():
                _kill_session(self.leader)
                return


def _members(leader: int) -> Iterator[int]:
    """The processes of a session. Unlike a tree of children, it keeps those that lost a parent."""
    for pid in psutil.pids():
        with suppress(OSError):  # it may end while we look
            if pid and os.getsid(pid) == leader:
                yield pid


def _megabytes(pid: int) -> float:
    with suppress(psutil.Error):
        return float(psutil.Process(pid).memory_info().rss / 2**20)
    return 0.0


def _kill_session(leader: int) -> None:
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    for pid in _members(leader):  # wrappers such as `timeout` make groups of their own
        with suppress(OSError):
            os.killpg(os.getpgid(pid), signal.SIGKILL)


def _tail(stream: IO[bytes]) -> str:
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - KEPT_BYTES))
    return stream.read().decode(errors="replace")
