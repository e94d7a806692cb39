import json
import signal
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from planner.batch.solve_job import PLANNER
from planner.cli import main
from tests.support.batches import results, write_list
from tests.support.processes import eventually, is_gone, written_pids

RESULTS = Path("tasks.results.jsonl")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def batch(*words):
    done = CliRunner().invoke(main, ["batch", *words])
    assert done.exit_code == 0, done.output
    return done


def test_every_kind_of_ending_is_recorded_and_the_rest_go_on(tmp_path):
    tasks = write_list(
        tmp_path / "list",
        "\tmine.py:crash",
        "\tmine.py:hog\t150",
        "\tmissing.py:Mine",
        "\tslippery-vacuum",
        "\tmine.py:chatty",
        header="domain\tproblem\tmemory_limit",
    )
    done = batch(tasks, "--jobs", "2", "--plans", "plans")
    found = {record["problem"]: record for record in results(RESULTS)}
    assert "signal 9" in found["mine.py:crash"]["message"]
    assert found["mine.py:hog"]["limit"] == "memory"
    assert "no file missing.py" in found["missing.py:Mine"]["message"]
    assert found["slippery-vacuum"]["status"] == "unsolvable"
    assert (found["mine.py:chatty"]["status"], found["mine.py:chatty"]["worst_cost"]) == (
        "solved",
        2,
    )
    assert json.loads(Path(found["mine.py:chatty"]["plan"]).read_text())["format"] == "andor-plan"
    assert done.stdout.startswith("1 solved, 1 unsolvable, 1 limit, 1 error, 1 crashed")
    assert "[5/5]" in done.stderr


def test_a_result_counts_only_for_the_same_files_and_options(tmp_path):
    tasks = write_list(tmp_path / "list", "mine.py:Count")
    batch(tasks)
    assert "has results for 1 of the 1" in batch(tasks, "--retry", "--jobs", "2").stderr
    batch(tasks, "--strategy", "bfs")
    (tmp_path / "list/neighbour.py").write_text("GOAL = 30\n")
    batch(tasks)
    assert [record["status"] for record in results(RESULTS)] == ["solved", "solved", "unsolvable"]


def test_a_task_that_hangs_is_ended_and_runs_again_only_on_request(tmp_path):
    tasks = write_list(tmp_path, "mine.py:stubborn")
    for more in ([], [], ["--retry"]):
        batch(tasks, "--time-limit", "0.1", *more)
    assert [(r["status"], r.get("limit")) for r in results(RESULTS)] == [("limit", "time")] * 2


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_batch_leaves_no_process_and_resumes(tmp_path, how, code):
    tasks = write_list(tmp_path, "mine.py:Count", "mine.py:hang_once:marker")
    with subprocess.Popen(
        [*PLANNER, "batch", tasks],
        stderr=subprocess.PIPE,
        text=True,
        # A shell that runs the tests in the background tells them to ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        task, _ = written_pids(tmp_path / "marker")
        running.send_signal(how)
        assert "Traceback" not in running.communicate(timeout=30)[1]
    assert running.returncode == code
    eventually(lambda: is_gone(task))
    assert len(results(RESULTS)) == 1
    batch(tasks)
    assert [record["status"] for record in results(RESULTS)] == ["solved", "solved"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere.tsv"], "cannot read nowhere.tsv"),
        (["tasks.tsv", "-o", "tasks.tsv"], "not a batch result"),
        (["tasks.tsv", "--time-limit", "nan"], "above 0"),
        (["tasks.tsv", "--jobs", "0"], "--jobs"),
        (["tasks.tsv", "--strategy", "luck"], "luck"),
        (["tasks.tsv", "--plans", "mine.py/plans"], "cannot save plans"),
    ],
)
def test_bad_usage_is_refused_before_any_work(tmp_path, words, message):
    write_list(tmp_path, "mine.py:Count")
    done = CliRunner().invoke(main, ["batch", *words])
    assert (done.exit_code, message in done.stderr) == (2, True)
    assert not RESULTS.exists()


def test_a_task_whose_plan_is_gone_runs_again(tmp_path, monkeypatch):
    tasks = write_list(tmp_path, "mine.py:Count")
    batch(tasks, "--plans", "plans")
    [plan] = Path("plans").iterdir()
    saved = plan.read_text()
    plan.unlink()
    assert "has results" not in batch(tasks, "--plans", "plans").stderr
    assert plan.read_text() == saved
    monkeypatch.chdir("plans")
    batch(tasks, "--plans", ".", "-o", f"../{RESULTS}")
    assert len(results(tmp_path / RESULTS)) == 2


@pytest.mark.parametrize(("more", "named"), [([], RESULTS.name), (["--plans", "plans"], "plans/")])
def test_a_failed_write_names_its_file_and_leaves_nothing(tmp_path, monkeypatch, more, named):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    done = CliRunner().invoke(main, ["batch", write_list(tmp_path, "mine.py:Count"), *more])
    assert (done.exit_code, named in done.stderr, "No space" in done.stderr) == (2, True, True)
    assert (RESULTS.read_text(), list(tmp_path.glob("plans/*"))) == ("", [])


def test_the_largest_limits_are_obeyed(tmp_path):
    limits = ["--time-limit", "1e308", "--memory-limit", "1e308", "--jobs", str(10**400)]
    assert batch(write_list(tmp_path, "mine.py:Count"), *limits).stdout.startswith("1 solved")


def test_a_folder_is_paired_run_with_each_strategy_and_summed_up():
    def write(path, text):
        Path("all", path).parent.mkdir(parents=True, exist_ok=True)
        Path("all", path).write_text(text)

    def domain(name):
        return f"(define (domain {name}) (:predicates (p) (q)) (:action a :effect (p)))"

    def problem(name, goal):
        return f"; (define (domain no)\r\n(DEFINE (problem x) (:domain {name}) (:goal ({goal})))"

    write("=one/domain.pddl", domain("one"))
    write("=one/sub/p1.pddl", problem("one", "p"))
    for number, goal in [(2, "p"), (10, "q")]:
        write(f"two/d{number}.pddl", domain("two"))
        write(f"two/p{number}.pddl", problem("two", goal))
    done = batch("all", "--strategy", "bfs,replan", "--csv", "table.csv", "-j", "2")
    pairs = {(each["domain"], each["problem"]) for each in results(Path("all.results.jsonl"))}
    assert pairs == {
        ("=one/domain.pddl", "=one/sub/p1.pddl"),
        ("two/d2.pddl", "two/p2.pddl"),
        ("two/d10.pddl", "two/p10.pddl"),
    }
    rows = [line.split(",") for line in Path("table.csv").read_text().splitlines()]
    assert rows[1][:4] == ["'=one", "bfs", "1", "1"]
    assert rows[-1][:6] + rows[-1][7:] == ["(all)", "replan", "3", "2", "1", "2", "1.0", "1.0"]
    assert done.stdout.splitlines()[-1].split() == rows[-1]
