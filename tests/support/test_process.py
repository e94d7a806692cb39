"""Time limits that users' code catches, and what a search leaves behind in the process."""

import gc
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from domains import TicTacToe
from planner import (
    LimitReached,
    Limits,
    Problem,
    Result,
    UsageError,
    decide,
    parse_pddl,
    process_effects,
    solve,
)
from planner.support import process
from tests.support.strategies import STRATEGIES

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")


class Line(Problem):
    initial = 0

    def actions(self, state):
        return ["step"]

    def results(self, state, action):
        return [state + 1]

    def is_goal(self, state):
        return state == 3


def line(**methods):
    return type("Altered", (Line,), methods)()


def stalling(caught, answer):
    def method(*_):
        with suppress(caught):
            time.sleep(20)
        return answer

    return method


@pytest.fixture(autouse=True)
def _short_grace(monkeypatch):
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.01)
    before = process_effects()
    yield
    process_effects(**before)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("caught", [Exception, BaseException])
def test_a_swallowed_time_limit_proves_nothing(strategy, caught):
    result = solve(line(actions=stalling(caught, [])), strategy=strategy, time_limit=0.01)
    assert (result.status, result.limit) == ("limit", "time")


@pytest.mark.parametrize(
    ("method", "answer"), [("heuristic", float("inf")), ("is_goal", True), ("results", None)]
)
@pytest.mark.parametrize("guarantee", ["strong", "best-effort"])
def test_no_answer_given_after_the_interruption_counts(method, answer, guarantee):
    problem = line(**{method: stalling(BaseException, answer)})
    result = solve(problem, guarantee=guarantee, time_limit=0.05)
    assert (result.status, result.plan) == ("limit", None)


def test_a_callback_that_carries_on_is_interrupted_again():
    def actions(self, state):
        stalling(BaseException, None)()
        time.sleep(20)

    assert solve(line(actions=actions), time_limit=0.01).stats.seconds < 20


@pytest.mark.parametrize("inner_limit", [None, 100])
def test_a_limit_that_rings_in_a_nested_run_stops_the_outer_one(inner_limit):
    def actions(self, state):
        inner = solve(line(actions=stalling(Exception, ["step"])), time_limit=inner_limit)
        return ["step"] if inner.plan else []

    assert solve(line(actions=actions), time_limit=0.02).status == "limit"


def test_a_nested_run_has_a_limit_of_its_own():
    def actions(self, state):
        assert solve(line(actions=stalling(Exception, [])), time_limit=0.01).status == "limit"
        return ["step"]

    assert solve(line(actions=actions), time_limit=100).plan.depth == 3
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
    assert signal.getsignal(signal.SIGALRM) == signal.SIG_DFL


def test_a_strategy_that_swallows_a_limit_proves_nothing():
    class Careless:
        def search(self, problem, guarantee, limits):
            with suppress(LimitReached):
                limits.check(1, 10)
            return Result("unsolvable", guarantee)

    assert solve(Line(), strategy=Careless(), max_states=5).limit == "states"


def test_settings_that_the_host_changes_meanwhile_stay():
    def is_goal(self, state):
        gc.set_threshold(123, 45)
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, 1000)
        return state == 3

    before = gc.get_threshold()
    try:
        solve(line(is_goal=is_goal), time_limit=100)
        assert gc.get_threshold() == (123, 45, before[2])
        assert signal.getsignal(signal.SIGALRM) == signal.SIG_IGN
        assert signal.getitimer(signal.ITIMER_REAL)[0] > 900
    finally:
        gc.set_threshold(*before)
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


def test_every_effect_can_be_switched_off(monkeypatch):
    monkeypatch.setattr(process, "RELEASE_SECONDS", 0)
    monkeypatch.setattr("planner.search.graph_solver._RELEASE_BATCH", 1)
    monkeypatch.setattr(threading.Thread, "start", lambda self: pytest.fail("a thread started"))

    def settings(*_):
        return gc.isenabled(), gc.get_threshold(), signal.getsignal(signal.SIGALRM)

    seen = set()
    assert all(process_effects(signals=False, collector=False, threads=False).values())
    solve(Line(), time_limit=100, progress=lambda _: seen.add(settings()))
    text = "(define (domain d) (:predicates (a))) (define (problem p) (:domain d) (:goal (a)))"
    parse_pddl(text, limits=Limits(progress=lambda _: seen.add(settings())))
    assert seen == {settings()}
    with pytest.raises(UsageError, match="signals must be True or False"):
        process_effects(signals="no")


@pytest.mark.parametrize("hurry", [{"time_limit": 60}, {"stop": threading.Event()}])
def test_monte_carlo_search_lets_garbage_pile_up_only_when_nobody_waits(hurry):
    def threshold_during(**options):
        seen = set()

        def evaluation(state):
            seen.add(gc.get_threshold()[0])
            return 0

        decide(TicTacToe(), algorithm="mcts", simulations=5, evaluation=evaluation, **options)
        return seen.pop()

    before = gc.get_threshold()
    gc.set_threshold(700)  # an earlier test may have run the command, which sets its own
    try:
        with ThreadPoolExecutor() as pool:
            in_a_worker = pool.submit(threshold_during).result()
        assert 700 < threshold_during(**hurry) == in_a_worker < threshold_during()
        assert gc.get_threshold() == (700, *before[1:])
    finally:
        gc.set_threshold(*before)
