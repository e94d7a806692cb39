"""Runs jobs on a Dask cluster, which gives a lost worker's jobs to the others."""

import logging
import pickle
import uuid
import warnings
from collections.abc import Sequence
from contextlib import suppress
from threading import Event
from time import monotonic
from typing import Any

from planner.batch.job import Finished, Job
from planner.batch.journal import Record
from planner.support.errors import PlannerError, UsageError
from planner.support.extras import require_extra
from planner.support.version import __version__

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
    except (OSError, ValueError, RuntimeError, ImportError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
    batch, waiting = uuid.uuid4().hex, list(reversed(jobs))
    running: dict[Any, tuple[Job, float]] = {}
    try:
        while waiting or running:
            threads = sum(client.nthreads().values())
            if not threads:
                warnings.warn("the cluster has no workers; waiting for one", stacklevel=1)
            # Jobs carry their files, so only enough are sent to keep every worker busy.
            while waiting and len(running) < (parallel or 2 * threads + 1):
                job = waiting.pop()
                running[_submit(client, job, batch)] = job, monotonic()
            with suppress(TimeoutError), client.as_current():
                dask.wait(list(running), POLL_SECONDS, "FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                job, sent = running.pop(future)
                try:
                    fields = future.result()
                except dask.KilledWorker as error:
                    lost = f"each worker that ran it died; the last was {error.last_worker.address}"
                    fields = {"status": "crashed", "exit_code": None, "message": lost}
                    fields["seconds"] = round(monotonic() - sent, 3)
                if isinstance(fields, str):
                    raise UsageError(f"{fields}; then run the same command to resume")
                yield job, fields
    except PlannerError:
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        raise PlannerError(
            f"the cluster at {address} failed ({cause}). See that it is up; then run the same"
            " command to resume"
        ) from error
    finally:
        with suppress(Exception):  # the scheduler may be gone
            if client.status == "running":
                client.cancel(list(running))
                client.run(_end, batch, on_error="ignore", callback_timeout=CONNECT_SECONDS)
        with suppress(Exception):
            client.close(timeout=CONNECT_SECONDS)


def _submit(client: Any, job: Job, batch: str) -> Any:
    """A future of the job's result, or of a sentence on why the worker cannot run it."""
    wanted, parcel = __version__, pickle.dumps((_run, job.packed()))

    # A nested function travels as code, so a worker that cannot unpack the job can still run
    # this. Checking with each job covers the workers that join later too.
    def run_planner_job(parcel: bytes) -> Record | str:
        from distributed import get_worker

        try:
            import planner

            found = f"version {planner.__version__}"
        except (ImportError, AttributeError) as error:
            found = f"none that works ({error})"
        if found != f"version {wanted}":
            worker = get_worker().address
            return f"install andor-planner {wanted} on the worker {worker}, which has {found}"
        run, packed = pickle.loads(parcel)
        fields: Record = run(packed, batch)
        return fields

    return client.submit(run_planner_job, parcel, pure=False)


def _run(job: Job, batch: str) -> Record:
    return job.run(_stops.setdefault(batch, Event()))


def _end(batch: str) -> None:
    _stops.setdefault(batch, Event()).set()
