"""Runs the jobs that a journal does not have yet."""

import hashlib
import json
from collections.abc import Callable, Collection, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from threading import Event
from typing import Protocol

from planner.batch.journal import Journal, Record


class Job(Protocol):
    @property
    def id(self) -> str:
        """Equal ids promise the same work: the same input, under the same options."""

    def run(self, stop: Event) -> Record:
        """Do the work in other processes, ending them if `stop` is set. Gives a "status"."""

    def packed(self) -> "Job":
        """The same job, with all that it needs to run on another machine."""

    def finish(self, fields: Record) -> Record:
        """What to record, given what `run` gave. This runs where the journal is."""


Finished = Generator[tuple[Job, Record], None, None]


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def run_jobs(
    jobs: Sequence[Job],
    journal: Journal,
    *,
    parallel: int | None = None,
    scheduler: str | None = None,
    redo: Collection[str] = (),
    progress: Callable[[Record, int], object] | None = None,
) -> list[Record]:
    """Every job's record, in the order of the jobs, which is also the order that they start in.

    A job is run if the journal has no record of it, or one with a status in `redo`. `progress`
    gets each new record and the number of jobs now done. On any exception, Ctrl-C included, the
    running jobs are ended and left unrecorded.
    """
    waiting = [
        job
        for job in jobs
        if job.id not in journal.records or journal.records[job.id]["status"] in redo
    ]
    if scheduler is None or not waiting:
        finished = _run_here(waiting, parallel or 1)
    else:
        from planner.batch.cluster import run_on_cluster

        finished = run_on_cluster(waiting, scheduler, parallel)
    with closing(finished):
        for done, (job, fields) in enumerate(finished, len(jobs) - len(waiting) + 1):
            record = journal.append(job.id, job.finish(fields))
            if progress is not None:
                progress(record, done)
    return [journal.records[job.id] for job in jobs]


def _run_here(jobs: Sequence[Job], parallel: int) -> Finished:
    stop, pool = Event(), ThreadPoolExecutor(parallel)
    try:
        futures = {pool.submit(job.run, stop): job for job in jobs}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        stop.set()
        pool.shutdown()
