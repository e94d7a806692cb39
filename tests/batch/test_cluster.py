import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest
from click.testing import CliRunner

from planner.batch.solve_job import PLANNER, solve_jobs
from planner.batch.tasks import read_tasks
from planner.cli import main
from tests.support.batches import results, write_list
from tests.support.processes import eventually, is_gone, written_pids

# Without an address, Dask would serve its status pages on every interface.
NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


def test_a_packed_job_needs_none_of_the_original_files(tmp_path):
    (tmp_path / "home").mkdir()
    tasks = write_list(tmp_path / "home/list", "../list/mine.py:Count")
    [job] = solve_jobs(read_tasks(Path(tasks)), {"time_limit": 30, "memory_limit": 1000})
    packed = job.packed()
    shutil.rmtree(tmp_path / "home")
    assert packed.run(Event())["status"] == "solved"


def test_without_the_extra_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    words = [write_list(tmp_path, "mine.py:Count"), "-o", str(tmp_path / "out")]
    done = CliRunner().invoke(main, ["batch", *words, "--scheduler", "unused"])
    assert (done.exit_code, "andor-planner[cluster]" in done.stderr) == (2, True)


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes that listen on loopback alone."""
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=NO_DASHBOARD
    ) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path / "dask"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            eventually(lambda: len(local.scheduler.workers) == 2, seconds=60)
            for pid in (os.getpid(), *(worker.pid for worker in workers)):
                sockets = psutil.Process(pid).net_connections()
                assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {
                    "127.0.0.1"
                }
            yield local.scheduler_address, [worker.pid for worker in workers]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_lost_worker_loses_no_task_and_ctrl_c_reaches_the_others(tmp_path, cluster):
    address, workers = cluster
    output, lost, stopped = tmp_path / "out.jsonl", tmp_path / "lost", tmp_path / "stopped"

    def start(*rows):
        tasks = write_list(tmp_path / "list", *rows)
        return subprocess.Popen(
            [*PLANNER, "batch", tasks, "--scheduler", address, "-o", output, "--plans", tmp_path],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    rows = [f"mine.py:hang_once:{lost}", "mine.py:Count", "mine.py:crash"]
    with start(*rows) as batch:
        task, worker = written_pids(lost)
        assert worker in workers
        os.kill(worker, signal.SIGKILL)
        assert batch.wait(60) == 0
    eventually(lambda: is_gone(task))
    found = {record["problem"]: record for record in results(output)}
    assert [found[row]["status"] for row in rows] == ["solved", "solved", "crashed"]
    assert Path(found[rows[0]]["plan"]).is_file()

    with start(*rows, f"mine.py:hang_once:{stopped}") as batch:
        task, _ = written_pids(stopped)
        batch.send_signal(signal.SIGINT)
        assert batch.wait(60) == 130
    eventually(lambda: is_gone(task))
    assert len(results(output)) == 3


@pytest.fixture
def client(cluster):
    with pytest.importorskip("distributed").Client(cluster[0], set_as_default=False) as client:
        yield client


def run_batch(tmp_path, address, *rows):
    words = [write_list(tmp_path / "list", *rows), "-o", tmp_path / "out", "--scheduler", address]
    return subprocess.run([*PLANNER, "batch", *words], capture_output=True, text=True, timeout=120)


def test_a_task_that_kills_its_workers_is_one_crash(tmp_path, cluster, client):
    client.run_on_scheduler(lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", 0))
    (tmp_path / "killer.py").write_text("import os\nos.kill(os.getppid(), 9)\n")
    done = run_batch(tmp_path, cluster[0], "../killer.py", "mine.py:Count")
    assert (done.returncode, done.stdout.partition(";")[0]) == (0, "1 solved, 1 crashed")
    found = {record["problem"]: record for record in results(tmp_path / "out")}
    assert "died; the last was tcp://127.0.0.1" in found["../killer.py"]["message"]


def test_a_worker_with_another_version_or_none_is_named(tmp_path, cluster, client):
    for change, said in [
        ("import planner; planner.__version__ = '0.1.0'", "has version 0.1.0"),
        ("import sys; sys.modules['planner'] = None", "has none"),
    ]:
        client.run(lambda change=change: exec(change))
        done = run_batch(tmp_path, cluster[0], "mine.py:Count")
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert "on the worker tcp://127.0.0.1" in done.stderr
        assert said in done.stderr
        assert results(tmp_path / "out") == []


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("planner.batch.cluster.CONNECT_SECONDS", 0.2)
    words = [write_list(tmp_path, "mine.py:Count"), "-o", str(tmp_path / "out")]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = CliRunner().invoke(main, ["batch", *words, "--scheduler", address])
    assert (done.exit_code, f"scheduler at '{address}'" in done.stderr) == (2, True)
