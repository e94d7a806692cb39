"""A task with hidden facts stops at its limits, and harms neither the process nor other tasks."""

import copy
import gc
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from planner import LimitReached, Limits, parse_pddl, process_effects, solve, verify
from planner.support import bdd_store, limits, process
from planner.support.bdds import Bdd


def text(predicates, actions, size, init, goal="(g)"):
    objects = [f"o{number}" for number in range(size)]
    clauses = " ".join(init.replace("?o", name) for name in objects)
    return f"""(define (domain d) (:predicates {predicates} (g)) {actions})
        (define (problem p) (:domain d) (:objects {" ".join(objects)})
         (:init {clauses}) (:goal {goal}))"""


# It keeps the x together, and the y, so a diagram that pairs them has 2 ** size nodes.
MIX = """(:action mix :parameters (?a ?b) :precondition (g)
    :effect (and (when (x ?a) (x ?b)) (when (y ?a) (y ?b))))"""


def large_at_the_start(size):
    return text("(x ?o) (y ?o)", MIX + "(:action end :effect (g))", size, "(oneof (x ?o) (y ?o))")


def large_after_a_step(size):
    end = "(:action end :effect (and (g) (forall (?o) (when (x ?o) (y ?o)))))"
    return text("(x ?o) (y ?o)", MIX + end, size, "(unknown (x ?o))")


def lamps(size):
    actions = """(:action look :parameters (?o) :observe (on ?o))
        (:action light :parameters (?o) :precondition (not (on ?o)) :effect (on ?o))"""
    return text("(on ?o)", actions, size, "(unknown (on ?o))", "(forall (?o) (on ?o))")


@pytest.fixture
def work(monkeypatch):
    """A clock that ticks once for each stretch of work on diagrams. No signal stops that work."""
    ticks, check = [0], process.check_heeded

    def tick():
        ticks[0] += 1
        check()

    monkeypatch.setattr(bdd_store, "STEPS_AT_A_TIME", 100)
    monkeypatch.setattr("planner.support.bdds.check_heeded", tick)
    monkeypatch.setattr(limits, "monotonic", lambda: ticks[0])
    before = process_effects(signals=False)
    yield ticks
    process_effects(**before)


def test_loading_stops_at_the_time_limit(work):
    with pytest.raises(LimitReached, match="time"):
        parse_pddl(large_at_the_start(30), limits=Limits(time_limit=300))
    assert work == [300]


@pytest.mark.parametrize("strategy", ["replan", "bfs"])
def test_a_search_stops_at_the_time_limit(work, strategy):
    task = parse_pddl(large_after_a_step(30))
    started = work[0]
    assert solve(task, strategy=strategy, time_limit=300).limit == "time"
    assert work == [started + 300]


def test_a_search_stops_at_the_memory_limit(work, monkeypatch):
    task = parse_pddl(large_after_a_step(30))
    started = work[0]
    monkeypatch.setattr(bdd_store, "MOST_NODES", 2**20)
    monkeypatch.setattr(limits, "_holds_more_than", lambda _: work[0] >= started + 300)
    assert solve(task, memory_limit=1).limit == "memory"
    assert work == [started + 300]


def test_verify_stops_at_the_time_limit(work):
    task = parse_pddl(large_after_a_step(10))
    plan = solve(task).plan
    started = work[0]
    with pytest.raises(LimitReached, match="time"):
        verify(task, plan, time_limit=50)
    assert work == [started + 50]


def test_ctrl_c_stops_an_operation_and_leaves_the_task_sound(work):
    task = parse_pddl(large_after_a_step(10))
    started = work[0]

    def press(_):
        if work[0] > started + 50:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(task, progress=press)
    assert work == [started + 51]
    assert verify(task, solve(task).plan).depth == 1


def test_a_page_is_written_without_what_is_known_if_that_is_too_much(work, monkeypatch, tmp_path):
    plan = solve(parse_pddl(large_after_a_step(10))).plan
    started = work[0]
    monkeypatch.setattr("planner.sensing.task.KNOWING_SECONDS", 50)
    monkeypatch.setattr("planner.views.page.runs.FOLLOWING_SECONDS", 0)
    plan.save(tmp_path / "plan.html")
    assert started + 50 <= work[0] <= started + 55
    assert "(end)" in (tmp_path / "plan.html").read_text()


def test_a_task_that_is_too_large_spoils_no_other(monkeypatch):
    monkeypatch.setattr(bdd_store, "MOST_NODES", 2**14)
    earlier, large = parse_pddl(lamps(4)), parse_pddl(large_after_a_step(30))
    with pytest.raises(LimitReached, match="memory"):
        parse_pddl(large_at_the_start(30))
    assert solve(large).limit == "memory"
    for task in earlier, parse_pddl(lamps(4)):
        assert verify(task, solve(task).plan).depth == 8


def test_finished_tasks_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(process, "_MANY_BYTES", 100_000)
    gc.disable()
    try:
        held = []
        for _ in range(20):
            task = parse_pddl(lamps(3))
            assert solve(task).plan is not None
            held.append(weakref.ref(task.encoding.true))
    finally:
        gc.enable()
    assert sum(isinstance(each(), Bdd) for each in held) < 8


def test_threads_may_solve_one_task_at_once(monkeypatch):
    monkeypatch.setattr(bdd_store, "STEPS_AT_A_TIME", 20)
    monkeypatch.setattr(bdd_store, "LEAST_COLLECTED", 1)
    task = parse_pddl(lamps(8))
    with ThreadPoolExecutor(4) as pool:
        depths = pool.map(lambda _: verify(task, solve(task).plan).depth, range(8))
    assert set(depths) == {16}


@pytest.mark.parametrize(
    "twin", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_of_a_task_takes_the_same_plans(twin):
    task = parse_pddl(lamps(3))
    plan, other = solve(task).plan, twin(task)
    assert verify(other, plan).depth == verify(task, solve(other).plan).depth == 6
    assert verify(task, twin(plan)).depth == 6


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
@pytest.mark.compiled
def test_a_small_address_space_and_a_small_stack_end_no_process():
    deep = text(
        "(p ?o)",
        "(:action end :effect (and (g) (forall (?o) (not (p ?o)))))",
        3000,
        "(unknown (p ?o))",
    )
    program = f"""
import resource, threading, psutil
from planner import parse_pddl, solve, verify
def work():
    task = parse_pddl({deep!r})
    print(verify(task, solve(task).plan).depth)
threading.stack_size(128 * 1024)
(thread := threading.Thread(target=work)).start()
thread.join()
large = parse_pddl({large_after_a_step(30)!r})
most = psutil.Process().memory_info().vms + 2**25
resource.setrlimit(resource.RLIMIT_AS, (most, most))
print(solve(large).limit, solve(parse_pddl({lamps(3)!r})).status)
"""
    done = subprocess.run([sys.executable, "-"], input=program, capture_output=True, text=True)
    assert done.stdout.split() == ["1", "memory", "solved"], done.stderr


def test_the_facts_of_each_part_of_a_formula_are_kept_together():
    options = " ".join(f"(and (p o{n}) (q o{n}) (r o{n}))" for n in range(60))
    whole = text("(p ?o) (q ?o) (r ?o)", "(:action end :effect (g))", 60, "")
    task = parse_pddl(whole.replace("(:init", f"(:init (oneof {options})"))
    assert task.count_starts() == 60 * 7**59
    assert task.initial.bdd.node_count() < 1000
