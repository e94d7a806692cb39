"""Runs the jobs that a journal does not have yet."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from threading import Event

from planner.batch.job import Finished, Job
from planner.batch.journal import Journal, Record


def is_done(job: Job, journal: Journal, redo: Collection[str] = ()) -> bool:
    """Whether the job has a whole result, with a status that is not in `redo`."""
    record = journal.records.get(job.id)
    return record is not None and record["status"] not in redo and job.is_kept(record)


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

    A job is run unless it `is_done`. `progress` gets each new record and the number of jobs now
    done. On any exception, Ctrl-C included, the running jobs are ended and left unrecorded.
    """
    waiting = [job for job in jobs if not is_done(job, journal, redo)]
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
