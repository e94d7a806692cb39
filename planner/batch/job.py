"""What the runners, here and on a cluster, need of a piece of work."""

import hashlib
import json
from collections.abc import Generator
from threading import Event
from typing import Protocol

from planner.batch.journal import Record


class Job(Protocol):
    @property
    def id(self) -> str:
        """A name for the work, which is equal only for the same input and the same options."""

    def run(self, stop: Event) -> Record:
        """Do the work in other processes, ending them if `stop` is set. Gives a "status"."""

    def packed(self) -> "Job":
        """The same job, with all that it needs to run on another machine."""

    def finish(self, fields: Record) -> Record:
        """What to record, given what `run` gave. This runs where the journal is."""

    def is_kept(self, record: Record) -> bool:
        """Whether what was saved beside this record, and what it rests on, is as it was."""


Finished = Generator[tuple[Job, Record], None, None]


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]
