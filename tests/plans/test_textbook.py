"""The textbook's forms of a plan and of the explored graph."""

import pytest
from click.testing import CliRunner

from domains import ErraticVacuum, SlipperyVacuum
from planner import UsageError, load_plan, solve
from planner.cli import main
from tests.support.random_problems import Table, random_problem


def diamonds(count):
    moves = {n: {"toss": {(n, "heads"): 1, (n, "tails"): 1}} for n in range(count)}
    moves |= {(n, side): {"on": {n + 1: 1}} for n in range(count) for side in ("heads", "tails")}
    return Table(moves, {count})


def test_the_erratic_vacuum_reads_as_in_the_textbook(tmp_path):
    plan = solve(ErraticVacuum()).plan
    plan.save(tmp_path / "plan.json")
    for each in plan, load_plan(tmp_path / "plan.json"):
        assert each.to_text("textbook") == "[Suck, if State = 5 then [Right, Suck] else []]"
        assert each.to_list() == ["Suck", {5: ["Right", "Suck"], 7: []}]
    assert plan.to_text() == str(plan)
    with pytest.raises(UsageError, match="not 'book'"):
        plan.to_text("book")


def test_a_loop_takes_a_label():
    plan = solve(SlipperyVacuum(), guarantee="strong-cyclic").plan
    assert plan.to_text("textbook") == "[Suck, L1: Right, if State = 5 then L1 else [Suck]]"
    assert plan.to_list() == ["Suck", "L1:", "Right", {6: ["Suck"], 5: ["L1"]}]


def follows(problem, plan, items, state, labels):
    for item in items:
        if isinstance(item, dict):
            assert set(item) == set(state)
            return all(follows(problem, plan, rest, [to], labels) for to, rest in item.items())
        (here,) = state
        if item.endswith(":"):
            labels = labels | {item[:-1]: here}
        elif item in labels:
            return labels[item] == here
        else:
            assert item == plan.action(here)
            state = problem.results(here, item)
    return problem.is_goal(*state)


def test_nested_lists_do_what_the_plan_does():
    for seed in range(150):
        problem = random_problem(seed, most_states=8)
        if plan := solve(problem, guarantee="strong-cyclic").plan:
            assert follows(problem, plan, plan.to_list(), [0], {}), seed


def test_the_tree_has_goal_and_loop_leaves():
    graph = solve(ErraticVacuum(), strategy="dfs", keep_graph=True).graph
    dot = graph.to_dot(tree=True)
    assert (dot.count("GOAL"), dot.count("LOOP")) == (2, 6)
    assert graph.tree(depth=1).to_dot().count("LOOP") == 1


def test_what_would_unfold_too_far_is_refused():
    result = solve(diamonds(40), keep_graph=True)
    for unfold in result.plan.to_list, lambda: result.plan.to_text("textbook"), result.graph.tree:
        with pytest.raises(UsageError, match="more than 10,000"):
            unfold()


def test_the_command_prints_and_saves_the_style(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "[Suck, if State = 5 then [Right, Suck] else []]\n"

    def run(words):
        return CliRunner().invoke(main, f"solve erratic-vacuum {words}")

    assert run("--style textbook --graph g.dot --tree").stdout == text
    assert "LOOP" in (tmp_path / "g.dot").read_text()
    assert run("--style textbook -o p.txt").stdout.startswith("Solved.")
    assert (tmp_path / "p.txt").read_text() == text
    assert "--tree needs --graph" in run("--tree").stderr
    assert "--style needs -o FILE.txt" in run("--style textbook --json").stderr
