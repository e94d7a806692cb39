"""Runs jobs on a Dask cluster, which gives a lost worker's jobs to the others."""

import logging
import uuid
import warnings
from collections.abc import Sequence
from contextlib import suppress
from threading import Event
from typing import Any

from planner.batch.journal import Record
from planner.batch.runner import Finished, Job
from planner.support.errors import PlannerError, UsageError
from planner.support.extras import require_extra

CONNECT_SECONDS = 10
POLL_SECONDS = 0.5

_stops: dict[str, Event] = {}  # on a worker: the stop signal of each batch


def run_on_cluster(jobs: Sequence[Job], address: str, parallel: int | None) -> Finished:
    """Each job with its result, as they end. At most `parallel` are on the cluster at a time."""
    require_extra("Running on a cluster", "cluster", "distributed")
    import distributed

    dask: Any = distributed  # its functions have no annotations
    for name in ("distributed", "distributed.client"):  # its failures are reported here, in a line
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
    batch, waiting = uuid.uuid4().hex, list(reversed(jobs))
    running: dict[Any, Job] = {}
    try:
        while waiting or running:
            threads = sum(client.nthreads().values())
            if not threads:
                warnings.warn("the cluster has no workers; waiting for one", stacklevel=1)
            # Jobs carry their files, so only enough are sent to keep every worker busy.
            while waiting and len(running) < (parallel or 2 * threads + 1):
                job = waiting.pop()
                running[client.submit(_run, job.packed(), batch, pure=False)] = job
            with suppress(TimeoutError), client.as_current():
                dask.wait(list(running), POLL_SECONDS, "FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                yield running.pop(future), future.result()
    except PlannerError:
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        raise PlannerError(
            f"the cluster at {address} failed ({cause}). See that it is up, with this version of"
            " andor-planner on its scheduler and workers; then run the same command to resume"
        ) from error
    finally:
        with suppress(Exception):  # the scheduler may be gone
            if client.status == "running":
                client.cancel(list(running))
                client.run(_end, batch, on_error="ignore", callback_timeout=CONNECT_SECONDS)
            client.close(timeout=CONNECT_SECONDS)


def _run(job: Job, batch: str) -> Record:
    return job.run(_stops.setdefault(batch, Event()))


def _end(batch: str) -> None:
    _stops.setdefault(batch, Event()).set()
