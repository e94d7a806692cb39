"""A line on the terminal that shows how a long run is going."""

import sys
from typing import TYPE_CHECKING

from planner.support.limits import Stats

if TYPE_CHECKING:
    from rich.status import Status

QUIET_SECONDS = 0.5  # a short run never pays for importing rich


class Progress:
    """A `progress` callback, and a context manager that clears the line. Silent off a terminal."""

    def __init__(self, title: str = "searching") -> None:
        self.title = title
        self._wanted = sys.stderr.isatty()
        self._status: Status | None = None

    def __call__(self, stats: Stats) -> None:
        if not self._wanted or stats.seconds < QUIET_SECONDS:
            return
        from rich.console import Console
        from rich.text import Text

        counts = f"{stats.expanded:,} expanded, {stats.generated:,} generated"
        if stats.best is not None:
            counts += f", best so far {stats.best:.6g}"
        line = Text(f"{self.title}: {counts}, {stats.seconds:.1f} s")
        if self._status is None:
            self._status = Console(stderr=True).status(line)
            self._status.start()
        self._status.update(line)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._status is not None:
            self._status.stop()
            self._status = None
