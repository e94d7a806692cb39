import json
import re
import signal
import subprocess
from pathlib import Path
from threading import Event

import pytest
from click.testing import CliRunner

from planner.batch.folders import find_tasks
from planner.batch.solve_job import PLANNER, solve_jobs
from planner.batch.tasks import read_tasks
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
        (["tasks.tsv", "-o", "tasks.tsv"], "overwrite the input"),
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


DATA = """
import glob, os, sqlite3, warnings
from pathlib import Path
from mine import Count

def goal(number):
    problem = Count()
    problem.is_goal = lambda state: state == number
    return problem

def opened():
    return goal(int(open("data/goal.txt").read()))

def listed():
    return goal(1 + len(glob.glob("data/*")))

def optional():
    return goal(3 if Path("closed.txt").exists() else 2)

def noisy():
    warnings.warn("mind\\nthe gap")
    os.write(2, b"chatter\\n" * 100_000)
    return Count()
"""


def test_a_verdict_is_resumed_only_while_its_data_is_the_same(tmp_path):
    tasks = write_list(tmp_path, "data.py:opened", "data.py:listed")
    Path("data.py").write_text(DATA)
    Path("data").mkdir()

    def new_statuses():
        before = len(results(RESULTS)) if RESULTS.exists() else 0
        batch(tasks, "--plans", "plans")
        return [record["status"] for record in results(RESULTS)[before:]]

    assert new_statuses() == ["error", "solved"]
    Path("data/goal.txt").write_text("2")
    assert new_statuses() == ["solved", "solved"]
    assert new_statuses() == []
    Path("data/goal.txt").write_text("3")
    assert new_statuses() == ["unsolvable"]
    plans = [record["plan"] for record in results(RESULTS) if "plan" in record]
    assert sorted(plans) == sorted(map(str, Path("plans").iterdir()))  # none took another's place


def test_a_file_that_was_only_looked_for_counts_too(tmp_path):
    tasks = write_list(tmp_path, "data.py:optional")
    Path("data.py").write_text(DATA)
    batch(tasks, "--plans", "plans")
    Path("closed.txt").touch()
    batch(tasks, "--plans", "plans")
    assert [record["status"] for record in results(RESULTS)] == ["solved", "unsolvable"]
    assert results(RESULTS)[0]["files"] == {"closed.txt": None}


def test_a_worker_that_lacks_the_data_gives_no_verdict(tmp_path):
    tasks = write_list(tmp_path, "data.py:listed")
    Path("data.py").write_text(DATA)
    Path("data").mkdir()
    [job] = solve_jobs(read_tasks(Path(tasks)), {"time_limit": 30, "memory_limit": 1000})
    record = job.finish(job.packed().run(Event()))
    assert (record["status"], "reads data" in record["message"]) == ("error", True)


def test_warnings_are_kept_and_shown_again_on_resuming(tmp_path):
    tasks = write_list(tmp_path, "data.py:noisy")
    Path("data.py").write_text(DATA)
    for _ in range(2):
        assert "warning: data.py:noisy: mind\nthe gap" in batch(tasks).stderr
    assert [record["warnings"] for record in results(RESULTS)] == [["mind\nthe gap"]]


@pytest.mark.parametrize(
    ("row", "words", "message"),
    [
        ("p.pddl,,", "--guarantee strong --objective expected-cost", "leave one of them out"),
        ("p.pddl,,", "--strategy astar,dfs --guarantee best-effort", "cannot serve"),
        ("p.pddl,,", "--tolerance 2", "tolerance must be"),
        ("p.pddl,,", "--strict --lenient", "exclude each other"),
        ("p.pddl,strong,", "--objective expected-cost", ":3: .*leave one of them out"),
        ("p.pddl,stronk,", "", ":3: unknown guarantee"),
        ("p.pddl,,a-star", "", ":3: unknown strategy"),
        ("vacuum,,replan", "", ":3: .*needs a factored task"),
        ("vacuum:squares=3,,", "--heuristic ff", ":3: .*needs a PDDL task"),
        ("mine.py:Count,,", "--unit-cost", ":3: unit_cost is for PDDL"),
    ],
)
def test_a_run_that_is_bound_to_be_refused_stops_the_batch_before_it_starts(row, words, message):
    Path("tasks.csv").write_text(f"problem,guarantee,strategy\nfirst.pddl\n{row}\n")
    done = CliRunner().invoke(main, ["batch", "tasks.csv", *words.split()])
    assert (done.exit_code, RESULTS.exists()) == (2, False)
    assert re.search(message, done.stderr)


def test_each_way_to_read_a_task_has_its_own_result():
    Path("p.pddl").write_text(
        "(define (domain d) (:predicates (g)) (:functions (total-cost))"
        " (:action a :effect (and (g) (increase (total-cost) 7))))"
        "(define (problem p) (:domain d) (:goal (g)) (:metric minimize (total-cost)))"
    )
    Path("tasks.csv").write_text("problem,Unit cost\np.pddl,\np.pddl,FALSE\n")
    batch("tasks.csv", "--strategy", "astar", "--guarantee", "strong", "--unit-cost")
    assert [record["worst_cost"] for record in results(RESULTS)] == [1, 7]


def test_a_folder_is_searched_through_links_but_not_in_circles(tmp_path):
    for folder in "all", "far":
        Path(folder).mkdir()
        Path(folder, "p.pddl").touch()
    Path("all/link").symlink_to("../far")
    Path("far/back").symlink_to("../all")
    assert [task.problem for task in find_tasks(Path("all"))] == ["link/p.pddl", "p.pddl"]
