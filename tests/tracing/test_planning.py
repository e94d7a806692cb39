"""A trace of `solve` tells the real search, and changes nothing in it."""

import json
import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner

from domains import ErraticVacuum, SlipperyGrid
from planner import FrontierSearch, UsageError, load_pddl, solve
from planner.cli import main
from planner.views.trace import sketch
from tests.support.random_problems import Table, cyclic_states, random_problem, strong_values
from tests.support.strategies import STRATEGIES
from tests.support.unbounded import Unbounded

ROBOT = [
    Path(__file__).parents[2] / f"examples/robot/{name}.pddl" for name in ("domain", "problem")
]
PLAIN = [{"guarantee": "strong"}, {"guarantee": "strong-cyclic"}]
ODDS = [{"objective": "expected-cost"}, {"guarantee": "best-effort"}]
RUNS = [(name, aim) for name in STRATEGIES for aim in PLAIN]
RUNS += [(name, aim) for name in ("bfs", "astar") for aim in ODDS]
RUNS += [(FrontierSearch(lambda node: (node.h, -node.g)), aim) for aim in PLAIN]


def of_kind(trace, kind):
    return [event for event in trace.events if event.kind == kind]


def facts(result):
    return result.status, result.plan, result.stats.expanded, result.stats.generated


@pytest.mark.parametrize(("strategy", "aim"), RUNS)
def test_a_trace_changes_nothing_and_every_label_is_true(strategy, aim):
    for seed in range(120):
        plain, problem = random_problem(seed), random_problem(seed)
        traced = solve(problem, strategy=strategy, trace=True, **aim)
        assert facts(traced) == facts(solve(plain, strategy=strategy, **aim)), seed
        assert problem.expanded == plain.expanded
        trace = traced.trace
        assert len(of_kind(trace, "expand")) == traced.stats.expanded, seed
        assert (trace.events[0].kind, trace.events[-1].kind) == ("start", "finish")
        if aim in PLAIN:
            assert list(dict.fromkeys(e.state for e in of_kind(trace, "expand"))) == plain.expanded
            values, strong = strong_values(problem), aim["guarantee"] == "strong"
            alive = {s for s in values if values[s] < 1e300} if strong else cyclic_states(problem)
            assert {event.state for event in of_kind(trace, "solved")} <= alive, seed
            assert not {event.state for event in of_kind(trace, "lost")} & alive, seed
        for event in trace.events:
            shown = [event.vertex, *(m.vertex for m in event.marks)]
            assert max(shown + [row.vertex for row in event.frontier or ()]) < event.vertex_count


@pytest.mark.parametrize("strategy", ["bfs", "ucs", "greedy", "astar", "ids"])
def test_the_frontier_is_in_the_order_in_which_it_is_taken(strategy):
    for seed in range(60):
        result = solve(random_problem(seed), strategy=strategy, trace=True, **PLAIN[1])
        events = result.trace.events
        for before, event in zip(events, events[1:], strict=False):  # noqa: RUF007
            if event.kind in ("expand", "skip"):
                assert before.frontier[0].state == event.state
            if strategy in ("ucs", "astar"):
                keys = [row.numbers.get("f", row.numbers["g"]) for row in event.frontier or ()]
                assert keys == sorted(keys), seed


def test_the_numbers_and_reasons_of_a_small_search():
    moves = {"S": {"risk": {"pit": 1, "G": 1}, "walk": {"A": 2}}, "A": {"go": {"G": 5}}}
    trace = solve(Table(moves, {"G"}, "S", {"S": 1, "A": 3}), trace=True).trace
    assert [event.numbers for event in of_kind(trace, "expand")] == [
        {"g": 0, "h": 1, "f": 1},
        {"g": 1, "h": 0, "f": 1},
        {"g": 2, "h": 3, "f": 5},
    ]
    assert str(of_kind(trace, "lost")[0]) == "pit is lost: it is not a goal, and has no action."
    assert of_kind(trace, "revise")[0].numbers == {"before": 1, "value": 5}


def test_rounds_and_loops_are_told():
    trace = solve(ErraticVacuum(), strategy="ids", trace=True).trace
    assert [event.numbers["bound"] for event in of_kind(trace, "bound")] == [1, 2, 3]
    (loop,) = of_kind(solve(ErraticVacuum(), strategy="dfs", trace=True).trace, "loop")
    assert (loop.action, loop.text[:19]) == ("Suck", "Cut Suck at state 5")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_an_expansion_that_a_limit_stops_is_told_too(strategy):
    result = solve(Unbounded(), strategy=strategy, max_states=30, trace=True)
    assert len(of_kind(result.trace, "expand")) == result.stats.expanded
    assert "Stopped at the state limit" in result.trace.events[-1].text


@pytest.mark.parametrize("size", ["MOST_EVENTS", "MOST_PARTS"])
@pytest.mark.parametrize(("strategy", "aim"), RUNS)
def test_a_trace_past_its_size_is_cut_off_and_says_so(strategy, aim, size, monkeypatch):
    plain = solve(SlipperyGrid(), strategy=strategy, **aim)
    for most in (3, 4, 5, 6):
        monkeypatch.setattr(sketch, size, most)
        result = solve(SlipperyGrid(), strategy=strategy, trace=True, **aim)
        assert facts(result) == facts(plain)
        if result.trace.truncated or most == 3:
            assert f"at most {most} " in result.trace.events[-2].text
            assert "cut off" in result.trace.to_text()


def test_pddl_is_traced_and_replan_says_that_it_is_not():
    task = load_pddl(*ROBOT)
    result = solve(task, strategy="greedy", trace=True)
    assert len(of_kind(result.trace, "expand")) == result.stats.expanded
    assert "Expand s0: (" in result.trace.to_text()
    with pytest.warns(UserWarning, match='"replan" records no steps'):
        result = solve(task, trace=True)
    assert facts(result) == facts(solve(task))
    assert "Not shown" in result.trace.events[-1].text


def test_one_step_is_a_picture():
    trace = solve(ErraticVacuum(), strategy="dfs", trace=True).trace
    assert ("state 6" in trace.step(3).to_dot(), "state 6" in trace.step(4).to_dot()) == (0, 1)
    with pytest.raises(UsageError, match="steps 1 to 12, not 0"):
        trace.step(0)


def test_a_notebook_shows_the_trace_or_else_the_plan():
    assert "astar on ErraticVacuum" in solve(ErraticVacuum(), trace=True)._repr_html_()
    assert "Plan for ErraticVacuum" in solve(ErraticVacuum())._repr_html_()
    assert "iframe" not in solve(Table({}, {1}))._repr_html_()


def test_the_command_saves_a_trace_with_or_without_a_plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings(action="error"):
        done = CliRunner().invoke(main, "solve slippery-vacuum --trace t.txt --json")
    assert json.loads(done.stdout)["status"] == "unsolvable"
    assert "State 1 is lost" in (tmp_path / "t.txt").read_text("utf-8")
    for words, fault in ("t.json", "end its name in .html"), ("a.html -o a.html", "named twice"):
        assert fault in CliRunner().invoke(main, f"solve vacuum --trace {words}").stderr
