import json
import os
import signal
import subprocess
import sys

import attrs
import pytest
from click.testing import CliRunner

from domains import ErraticVacuum
from planner import __version__, load_pddl, load_plan, verify
from planner.cli import main, progress
from planner.cli.loading import PROBLEMS
from planner.support.arguments import parse_arguments
from tests.support import warehouse
from tests.support.plans import TYRES_DOMAIN, TYRES_PROBLEM

MINE = """\
import sys
from planner import Problem

class Walk(Problem):
    initial = 0
    def __init__(self, length=3): self.length = length
    def actions(self, state): return ["step"]
    def results(self, state, action): return [state + 1]
    def is_goal(self, state): return state == self.length

class Faulty(Walk):
    def results(self, state, action): return [1 / state]

class Misspelt(Walk):
    def actions(self): return []

class Unfinished(Problem): pass

class Opaque(Walk):
    initial = object()

ready = Walk(2)
"""
PLANNER = [sys.executable, "-m", "planner"]
PDDL = "domain.pddl problem.pddl"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "typo.py").write_text("\nclass (:\n")
    (tmp_path / "domain.pddl").write_text(TYRES_DOMAIN)
    (tmp_path / "problem.pddl").write_text(TYRES_PROBLEM)
    return tmp_path


def planner(line, code=0, typed=None):
    result = CliRunner().invoke(main, line.split(), input=typed, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_the_plan_alone_goes_to_standard_output():
    result = planner("solve erratic-vacuum")
    assert result.stdout == "Suck\nif state 5:\n    Right\n    Suck\nelse:\n    done\n"
    assert not result.stderr


def test_long_or_saved_plans_are_summarised(folder):
    assert planner("solve mine.py:Walk:200").stdout == "repeat step until state >= 200\n"
    assert "201 decision points" in planner("solve mine.py:Walk:length=201").stdout
    assert "step" not in planner("solve mine.py:ready -o a.txt -o a.html --graph g.dot").stdout
    assert (folder / "a.txt").read_text() == "step\nstep\n"
    assert (folder / "g.dot").read_text().startswith("digraph explored")


@pytest.mark.parametrize(
    ("line", "code", "status", "cost"),
    [
        ("erratic-vacuum:squares=5", 0, "solved", 9),
        (f"{PDDL} --strategy astar --guarantee strong", 0, "solved", 5),
        ("erratic-vacuum:initial=7", 0, "solved", 0),
        ("slippery-vacuum --guarantee strong-cyclic", 0, "solved", None),
        ("slippery-vacuum", 10, "unsolvable", None),
        ("mine.py:Walk:-1 --max-states 50", 11, "limit", None),
        (f"{PDDL} --time-limit 0", 11, "limit", None),
    ],
)
def test_json_and_exit_codes(line, code, status, cost):
    report = json.loads(planner(f"solve {line} --json", code).stdout)
    assert (report["status"], report["worst_cost"]) == (status, cost)
    assert report.keys() >= {"guarantee", "optimal", "stats"}


def test_no_plan_leaves_the_output_file_alone_and_can_be_explained(folder):
    (folder / "old.json").write_text("old")
    assert "strong-cyclic" in planner("solve slippery-vacuum -o old.json", 10).stdout
    assert (folder / "old.json").read_text() == "old"
    assert json.loads(planner("solve slippery-vacuum --explain --json", 10).stdout)["explanation"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve eratic-vacuum", "did you mean erratic-vacuum"),
        ("solve erratic-vacuum:size=3", "size"),
        ("solve erratic-vacuum --strategy a", "astar"),
        ("solve erratic-vacuum --time-limit -1", "--time-limit"),
        ("solve absent.py:A", "no file absent.py"),
        ("solve absent.pddl problem.pddl", "absent.pddl"),
        ("solve a b c", "name one problem"),
        ("solve mine.py:Walks", "Walk, Faulty"),
        ("solve mine.py:sys", "not a planner.Problem"),
        ("solve mine.py:Unfinished", "actions, is_goal, results"),
        ("solve mine.py:Faulty", "mine.py:12: in results: ZeroDivisionError"),
        ("solve mine.py:Misspelt", "Misspelt.actions"),
        ("solve typo.py:A", "typo.py:2: SyntaxError"),
        # This search would never end, so these faults must be found before it.
        ("solve mine.py:Walk:-1 -o plan.docx", "extension"),
        ("solve mine.py:Walk:-1 -o absent/plan.json", "no folder absent"),
        ("solve mine.py:Walk:-1 -o mine.py", "overwrite"),
        ("solve mine.py:Opaque -o plan.json", "Opaque.encode"),
        ("verify erratic-vacuum absent.json", "absent.json"),
        (f"verify {PDDL}", "PLAN.json"),
        ("compare erratic-vacuum --strategy bfs,best", "'best'"),
    ],
)
def test_bad_input_is_named(line, message):
    result = planner(line, 2)
    assert message in result.stderr
    assert not result.stdout


def test_pddl_warnings_are_one_clean_line(folder):
    (folder / "problem.pddl").write_text(TYRES_PROBLEM.replace("(:init", "(:init (= (weight a) 1)"))
    warning, verdict = planner(f"solve {PDDL}").stderr.splitlines()
    assert warning.startswith("warning: problem.pddl:3:")
    assert "Its expected cost is 4, and no plan is better" in verdict
    planner(f"solve {PDDL} --strict", 2)


def test_arguments_are_literals_or_else_strings():
    named = {"size": (2, 4), "my_name": "big", "text": "a,b=c", "wet": True}
    assert parse_arguments("3,size=(2,4), my-name=big,text='a,b=c',wet=true") == ([3], named)


def test_another_package_can_add_a_problem(folder):
    (folder / "other-1.0.dist-info").mkdir()
    (folder / "other-1.0.dist-info/METADATA").write_text("Name: other\nVersion: 1.0\n")
    (folder / "other-1.0.dist-info/entry_points.txt").write_text(
        f"[{PROBLEMS}]\nwalk = theirs:Walk"
    )
    (folder / "theirs.py").write_text(MINE)
    sys.path.append(str(folder))
    assert "vacuum, walk" in planner("solve run", code=2).stderr
    assert planner("solve walk:1").stdout == "step\n"


def test_compare_has_a_row_for_each_strategy():
    rows = [line.split()[:5] for line in planner("compare erratic-vacuum").stdout.splitlines()[3:]]
    names = ["dfs", "bfs", "ucs", "ids", "greedy", "astar", "idastar"]
    assert rows == [[name, "solved", "3", "3", "3"] for name in names]
    rows = json.loads(planner("compare slippery-vacuum --strategy dfs,bfs --json", 10).stdout)
    assert [row["status"] for row in rows] == ["unsolvable"] * 2


def test_verify(folder):
    planner("solve erratic-vacuum -o plan.json")
    assert planner("verify erratic-vacuum plan.json").stdout.startswith("valid strong plan")
    assert "do Right" in planner("verify slippery-vacuum plan.json", 10).stdout
    report = json.loads(planner("verify slippery-vacuum plan.json --json", 10).stdout)
    assert [step["action"] for step in report["run"]] == ["Suck", "Right", "Right"]
    planner("verify erratic-vacuum plan.json --max-states 2", 11)
    planner(f"verify {PDDL} plan.json", 10)


def test_run_against_each_world():
    planner(f"solve {PDDL} --strategy astar --guarantee strong -o plan.json")
    run = f"run {PDDL} plan.json"
    assert planner(f"{run} --outcomes worst").stdout.endswith("after 5 steps, at cost 5\n")
    assert planner(f"{run} --seed 1").stdout == planner(f"{run} --seed 1").stdout
    typed = planner(f"{run} --outcomes ask", typed="9\n(flat)\n1\n1\n")
    assert "2. (change b)" in typed.stdout
    assert "a number from 1 to 2" in typed.stderr
    planner(f"{run} --outcomes ask", 2, typed="1\n")
    planner(f"{run} --max-steps 2", 11)
    assert "different task" in planner("run erratic-vacuum plan.json", 2).stderr


def test_the_worst_world_is_fair_to_a_plan_that_loops():
    planner("solve slippery-vacuum --guarantee strong-cyclic -o plan.json")
    assert planner("run slippery-vacuum plan.json --outcomes worst").stdout.count("Right") == 2


def test_a_run_that_leaves_the_plan_fails(folder):
    (folder / "plan.json").write_text('{"guarantee": "strong", "rules": []}')
    assert "does not cover" in planner(f"run {PDDL} plan.json --outcomes worst", 10).stderr


def test_a_run_takes_no_step_from_a_state_that_is_not_proved(folder):
    planner("solve slippery-vacuum --guarantee strong-cyclic -o plan.json")
    path = folder / "plan.json"
    path.write_text(path.read_text().replace("strong-cyclic", "strong"))
    failed = planner("run slippery-vacuum plan.json", 10)
    assert "not proved" in failed.stderr
    assert "1. " not in failed.stdout


def test_a_run_that_fails_in_a_true_state_is_reported_as_json(folder):
    (folder / "hopeful.py").write_text(
        "from domains import ErraticVacuum\n"
        "from planner import BeliefProblem\n"
        "class Hopeful(BeliefProblem):\n"
        "    def __init__(self):\n"
        "        super().__init__(ErraticVacuum(), {1, 7})\n"
        "    def is_goal(self, belief):\n"
        "        return 7 in belief\n"
    )
    planner("solve hopeful.py:Hopeful --strategy bfs -o plan.json")
    report = json.loads(planner("verify hopeful.py:Hopeful plan.json --json", 10).stdout)
    assert report["run"] == [{"state": ErraticVacuum().describe(1), "action": None}]


def test_version_and_help():
    version = planner("--version").stdout
    assert version in [f"planner {__version__} ({mode})\n" for mode in ("compiled", "interpreted")]
    assert "verify" in planner("--help").stdout


def test_a_short_run_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "planner", "solve", *PDDL.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"networkx", "pydot", "rich", "numpy", "importlib.metadata"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal and signals")
def test_a_long_run_shows_progress_and_ends_cleanly_on_ctrl_c():
    reader, terminal = os.openpty()
    command = [*PLANNER, "solve", "mine.py:Walk:-1", "--time-limit", "60"]
    with subprocess.Popen(
        command,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b"expanded" not in shown:
            shown += os.read(reader, 4096)
        process.send_signal(signal.SIGINT)
        while b"interrupted" not in shown:
            shown += os.read(reader, 4096)
    os.close(reader)
    assert process.returncode == 130
    assert b"Traceback" not in shown


def test_a_closed_pipe_is_no_error_message():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*PLANNER, "solve", "erratic-vacuum"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_saves_the_best_plan_whose_cost_progress_has_shown(tmp_path, monkeypatch):
    show = progress.Progress.__call__

    def show_then_interrupt(self, stats):
        if stats.best is not None:
            self._wanted = True
            show(self, attrs.evolve(stats, seconds=1.0))
            shown.append(str(self._status.status))
            raise KeyboardInterrupt

    shown, files = [], [tmp_path / "domain.pddl", tmp_path / "problem.pddl"]
    monkeypatch.setattr(progress.Progress, "__call__", show_then_interrupt)
    for path, text in zip(files, warehouse.texts(20), strict=True):
        path.write_text(text)
    words = [*map(str, files), "--objective", "expected-cost", "-o", str(tmp_path / "plan.json")]
    result = CliRunner().invoke(main, ["solve", *words])
    assert result.exit_code == 0
    assert "Ctrl-C stopped" in result.output
    assert "best so far" in shown[0]
    task = load_pddl(*files)
    verify(task, load_plan(tmp_path / "plan.json", task))
