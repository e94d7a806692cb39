"""Options, limits and progress."""

import gc
import itertools
import signal
import time

import pytest

from domains import ErraticVacuum, SlipperyVacuum
from planner import Result, Status, UsageError, solve
from planner.search import graph_solver
from tests.support.unbounded import Unbounded

ALL = ["dfs", "bfs", "ucs", "ids", "greedy", "astar", "idastar"]


def altered(**methods):
    return type("Altered", (Unbounded,), methods)()


def test_the_defaults_are_the_textbooks():
    result = solve(ErraticVacuum())
    assert (result.status, result.guarantee) == ("solved", "strong")
    assert (result.optimal, result.objective) == (True, "cost")
    assert str(result.plan) == "Suck\nif state 5:\n    Right\n    Suck\nelse:\n    done"


def test_no_strong_plan_suggests_retries():
    assert "strong-cyclic" in str(solve(SlipperyVacuum()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "A*"}, 'did you mean "astar"'),
        ({"strategy": "replan"}, "needs a factored task"),
        ({"strategy": lambda node: 0}, "FrontierSearch"),
        ({"strategy": 3}, "unknown strategy 3"),
        ({"guarantee": "cyclic"}, "choose from strong, strong-cyclic"),
        ({"heuristic": "ff"}, "needs a PDDL task"),
        ({"heuristic": 0}, "unknown heuristic"),
        ({"time_limit": -1}, "time_limit"),
        ({"progress": True}, "progress must be a function"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(UsageError, match=message):
        solve(ErraticVacuum(), **options)


def test_a_class_is_not_a_problem():
    with pytest.raises(UsageError, match=r"pass an instance: ErraticVacuum\(\)"):
        solve(ErraticVacuum)


def test_a_heuristic_replaces_the_problems_own_for_one_run():
    problem = ErraticVacuum(squares=6)
    own = solve(problem).stats.expanded
    for heuristic in "blind", lambda state: 0:
        result = solve(problem, heuristic=heuristic)
        assert result.stats.expanded > own
        assert result.plan.problem is problem
    assert solve(problem).stats.expanded == own


def test_any_object_that_can_search_is_a_strategy():
    class GivesUp:
        def search(self, problem, guarantee, limits):
            assert isinstance(problem, ErraticVacuum)
            assert (problem.squares, problem.heuristic(1)) == (2, 42)
            limits.check(expanded=3, generated=9)
            return Result(Status.UNSOLVABLE, guarantee)

    result = solve(ErraticVacuum(), strategy=GivesUp(), heuristic=lambda _: 42, max_states=5)
    assert (result.status, result.limit, result.stats.expanded) == ("limit", "states", 3)


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
@pytest.mark.parametrize("strategy", ALL)
def test_limits_give_statistics(strategy, guarantee):
    options = {"strategy": strategy, "guarantee": guarantee}
    result = solve(Unbounded(), max_states=200, **options)
    assert (result.status, result.limit, result.plan) == ("limit", "states", None)
    assert result.stats.expanded > 0
    assert result.stats.generated == 201
    assert solve(Unbounded(), time_limit=0.01, **options).limit == "time"
    assert solve(Unbounded(), time_limit=0, **options).stats.expanded == 0


@pytest.mark.parametrize(
    "methods",
    [
        {"actions": lambda self, state: itertools.count()},
        {"results": lambda self, state, action: itertools.count()},
        {"results": lambda self, state, action: itertools.repeat(2)},
    ],
)
def test_a_callback_that_yields_without_end_is_stopped(methods):
    assert solve(altered(**methods), time_limit=0.02).limit == "time"


@pytest.mark.compiled
def test_endless_repeats_reach_the_state_limit():
    problem = altered(results=lambda self, state, action: itertools.repeat(2))
    assert solve(problem, max_states=10).limit == "states"


@pytest.mark.parametrize("method", ["is_goal", "cost", "heuristic"])
def test_the_clock_is_read_between_slow_callbacks(method):
    calls = []

    def slow(self, *arguments):
        calls.append(time.sleep(0.02))
        return 0

    problem = altered(results=lambda *_: list(range(2, 99)), **{method: slow})
    assert solve(problem, time_limit=0.05).limit == "time"
    assert len(calls) <= 4


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_a_callback_that_never_returns_is_interrupted(monkeypatch):
    monkeypatch.setattr("planner.support.process.GRACE_SECONDS", 0.01)
    problem = altered(actions=lambda self, state: time.sleep(20) or [])
    assert solve(problem, time_limit=0.05).limit == "time"
    assert signal.getsignal(signal.SIGALRM) == signal.SIG_DFL


def test_the_memory_limit_holds():
    problem = altered(
        results=lambda self, state, action: [(state, bytes([n]) * 99_999) for n in (1, 2)]
    )
    assert solve(problem, strategy="bfs", memory_limit=20, max_states=20_000).limit == "memory"


def test_progress_is_reported_and_ctrl_c_passes_through():
    def progress(stats):
        if stats.expanded:
            raise KeyboardInterrupt

    thresholds = gc.get_threshold()
    with pytest.raises(KeyboardInterrupt):
        solve(Unbounded(), strategy="bfs", progress=progress, time_limit=20)
    assert gc.get_threshold() == thresholds


def test_a_graph_too_large_to_free_at_once_is_freed_later(monkeypatch):
    import threading

    freed = []

    class State(int):
        def __del__(self):
            freed.append(threading.current_thread().name)

    monkeypatch.setattr("planner.support.process.RELEASE_SECONDS", 0)
    monkeypatch.setattr(graph_solver, "_RELEASE_BATCH", 10)
    problem = altered(results=lambda self, state, action: [State(2 * state), State(2 * state + 1)])
    solve(problem, strategy="bfs", max_states=100)
    for thread in threading.enumerate():
        if thread.name == "planner-release":
            thread.join()
    assert len(freed) == 100
    assert freed.count("planner-release") > 80
