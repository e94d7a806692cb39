"""A `Model` with hidden variables, and rules with hidden facts, as their users meet them."""

import json
import pickle
import runpy

import pytest
from click.testing import CliRunner

from domains import Vacuum
from planner import (
    BeliefProblem,
    Executor,
    InvalidPlan,
    Model,
    ModelError,
    Outcome,
    StateNotCovered,
    UsageError,
    WrongTask,
    always,
    before,
    count,
    evaluate,
    eventually,
    limit_cost,
    limit_faults,
    load_pddl,
    load_plan,
    parse_pddl,
    require,
    solve,
    verify,
    where,
)
from planner.cli import main

FLAG = [False, True]


def office():
    model = Model("office")
    at = model.variable("at", ["dock", "hall", "lab"], "dock")
    door = model.variable("door", ["open", "locked", "stuck"], ["open", "locked"], hidden=True)
    battery = model.variable("battery", range(20), 9)
    ends = {"moves": {at: "hall", battery: battery - 1}, "slips": Outcome(chance=0.2)}
    model.action("drive", [at == "dock", battery >= 1], outcomes=ends)
    model.action("try handle", at == "hall", observe=[door])
    model.action("unlock", [at == "hall", door == "locked"], {door: "open"}, cost=3)
    model.action("enter", [at == "hall", door == "open"], {at: "lab"})
    return model.task(at == "lab"), at, door, battery


def office_task():
    return office()[0]


def test_the_plan_speaks_of_variables():
    task = office_task()
    plan = solve(task).plan
    assert "if door = locked:\n    unlock\nenter" in str(plan)
    assert "unknown: door (open or locked)" in plan.to_html()
    assert evaluate(task, plan).expected_cost == pytest.approx(1.25 + 1 + 1.5 + 1)
    assert json.loads(plan.to_json())["nodes"][1]["shows"] == ["door"]


def test_every_form_of_the_plan_takes_values(tmp_path):
    task = office_task()
    plan, path = solve(task).plan, tmp_path / "plan.json"
    plan.save(path)
    plan.save(tmp_path / "plan.py")
    assert str(load_plan(path)) == str(plan)
    verify(task, load_plan(path))
    agents = [Executor(plan), Executor(path), Executor(path, task)]
    agents += [Executor(pickle.loads(pickle.dumps(plan)))]
    for agent in [*agents, runpy.run_path(tmp_path / "plan.py")["Agent"]()]:
        assert agent.start() == "drive"
        assert agent.observe({"at": "hall", "battery": 8}) == "try handle"
        for percept, fault in [
            ({"at": "dock", "door": "open"}, "cannot follow try handle"),
            ({"door": "stuck"}, "cannot follow try handle"),
            ({"at": "hall"}, "must give a value for 'door'"),
            ({"door": "open", "dor": 1}, "'dor' is no visible variable"),
            ("open", "give a dictionary"),
        ]:
            with pytest.raises((StateNotCovered, UsageError, LookupError), match=fault):
                agent.observe(percept)
        assert agent.observe({"at": "hall", "door": "open"}) == "enter"
        assert agent.observe() is None


def test_a_plan_may_not_test_what_it_does_not_see(tmp_path):
    task = office_task()
    file = json.loads(solve(task).plan.to_json())
    file["nodes"][1]["then"] = "enter"
    file["nodes"][0]["next"] = [{"values": {"door": "'open'"}, "to": 1}]
    (tmp_path / "plan.json").write_text(json.dumps(file))
    with pytest.raises(InvalidPlan, match="drive does not observe door"):
        verify(task, load_plan(tmp_path / "plan.json"))


def test_a_change_in_mid_run_keeps_what_was_learned():
    model = Model()
    key, safe = [model.variable(name, range(3), hidden=True) for name in ("key", "safe")]
    held = model.variable("held", [None, "key", "gold"], None)
    model.assume(key == safe)
    model.action("ask", held == None, observe={"first": key == 0})  # noqa: E711
    model.action("look", held == None, observe=[safe])  # noqa: E711
    for place in range(3):
        model.action(f"take {place}", key == place, {held: "key"})
        model.action(f"open {place}", safe == place, {held: "gold"})
    task = model.task(held == "key")
    agent = Executor(solve(task).plan, replan=solve)
    assert (agent.start(), agent.observe({"safe": 2})) == ("look", "take 2")
    assert not agent.update(task.replace(goal=held == "gold"))
    assert agent.start() == "open 2"


def test_two_hidden_numbers_can_be_compared():
    model = Model()
    x, y = [model.variable(name, range(40), hidden=True) for name in "xy"]
    done = model.variable("done", FLAG, False)
    model.assume(x + y == 39)
    model.action("weigh", observe=[x > y])
    model.action("left", x >= 20, {done: True})
    model.action("right", y >= 20, {done: True})
    task = model.task(done)
    assert task.count_starts() == 40
    assert verify(task, solve(task).plan).worst_cost == 2


def test_rules_are_checked_without_listing_the_starts():
    model = Model()
    mines = [model.variable(f"mine {n}", FLAG, hidden=True) for n in range(40)]
    at = model.variable("at", range(41), 0)
    hurt = model.variable("hurt", FLAG, False)
    for n, mine in enumerate(mines):
        model.action(f"walk {n}", at == n, {at: n + 1, hurt: where(mine, True, hurt)})
        model.action(f"clear {n}", at == n, {mine: False})
    model.assume(count(mines) >= 2)
    task = model.task(at == 40)
    safe = require(task, always(~hurt))
    assert safe.count_starts() == 2**40 - 41
    assert verify(safe, solve(safe).plan).worst_cost == 80
    with pytest.raises(InvalidPlan, match="breaks the requirement always"):
        verify(safe, solve(task).plan)


def test_a_fault_need_not_be_seen():
    model = Model()
    shut = model.variable("shut", FLAG, False, hidden=True)
    model.action("push", outcomes={"shuts": {shut: True}, "sticks": Outcome(fault=True)})
    task = model.task(shut)
    assert solve(task).status == "unsolvable"
    assert str(solve(limit_faults(task, 2)).plan).split() == ["push"] * 3


def test_a_cost_that_reads_a_hidden_number_is_counted_exactly():
    model = Model()
    x = model.variable("x", range(3), hidden=True)
    model.action("go", effect={x: where(x > 0, x - 1, 0)}, cost=0.1 + 0.1 * x)
    task = model.task(x == 0)
    assert solve(limit_cost(task, 0.49)).status == "unsolvable"
    enough = limit_cost(task, 0.5)
    assert verify(enough, solve(enough).plan).worst_cost == pytest.approx(0.5)


def test_a_clash_is_explained():
    task, at, door, battery = office()
    assert "door = stuck" in solve(task.replace(initial={"door": ["open", "stuck"]})).explain()
    robust = limit_faults(task, 2)
    assert "least budget that will do is 8" in solve(limit_cost(robust, 5)).explain()
    assert "can be survived is 1" in solve(limit_cost(robust, 7)).explain()
    clash = require(task, always(battery >= 3), before(door == "stuck", at == "lab"))
    assert solve(clash).explain().endswith("alone:\n  before(door == 'stuck', at == 'lab')")


def test_a_plan_is_held_to_the_rules_that_it_is_loaded_with(tmp_path):
    task, at, *_ = office()
    robust, path = limit_faults(require(task, eventually(at == "hall")), 1), tmp_path / "plan.json"
    plan = solve(limit_cost(robust, 7)).plan
    plan.save(path)
    assert "(#" not in "".join(plan.policy.known_at())
    assert Executor(path, pickle.loads(pickle.dumps(robust))).start() == "drive"
    assert solve(robust.replace(initial={"door": "open"})).plan.worst_cost == 3
    with pytest.raises(WrongTask, match="does not keep these rules"):
        load_plan(path, limit_cost(robust, 6))
    with pytest.raises(InvalidPlan, match="passes its budget of 6"):
        verify(limit_cost(robust, 6), plan)
    agent = Executor(plan, replan=solve)
    agent.start(), agent.observe({"at": "hall", "battery": 8})
    with pytest.raises(InvalidPlan, match="call reset"):
        agent.update(robust)


def test_pddl_and_belief_problems_take_rules():
    printer = load_pddl("examples/printer/domain.pddl", "examples/printer/problem.pddl")
    tidy = require(limit_faults(printer, 1), "(sometime (lid-open))")
    plan = solve(tidy, guarantee="strong").plan
    assert all("#" not in text for text in plan.policy.known_at())
    with pytest.raises(InvalidPlan, match=r"does not meet the requirement \(sometime"):
        verify(tidy, solve(printer).plan)
    blind = BeliefProblem(Vacuum(), initial=Vacuum().states())
    assert "least budget that will do is 4" in solve(limit_cost(blind, 3)).explain()
    with pytest.raises(UsageError, match="put the rules on the BeliefProblem"):
        BeliefProblem(limit_cost(Vacuum(), 3))
    with pytest.raises(UsageError, match="cannot be a requirement"):
        require(printer, always(lambda state: True))
    with pytest.raises(UsageError, match="the budget would need"):
        limit_cost(printer, 10**8)


def test_a_model_is_written_as_contingent_pddl():
    written = parse_pddl(*office_task().to_pddl(), strict=True)
    assert "(door locked)" in str(solve(written).plan)


def test_the_commands_take_a_hidden_model(tmp_path):
    words, path = [f"{__file__}:office_task"], str(tmp_path / "plan.json")
    rules = ["--require", "always(battery >= 3)", "--faults", "1"]

    def output(*arguments):
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0, result.output
        return result.output

    output("solve", *words, *rules, "-o", path)
    assert "worst-case cost at most 7" in output("verify", *words, path, *rules)
    run = output("run", *words, path, *rules, "--start", "door = locked")
    assert "sees door = locked" in run
    assert "goal reached" in output("run", *words, path, *rules, "--outcomes", "worst")


@pytest.mark.parametrize(
    ("mistake", "fault"),
    [
        (lambda m, x: m.variable("y", FLAG), "needs an initial value"),
        (lambda m, x: m.variable("y", FLAG, [], hidden=True), "no value that it may start with"),
        (lambda m, x: m.variable("y", ["ab"], ["c"], hidden=True), "cannot be 'c'"),
        (lambda m, x: m.variable("y", range(10**6), hidden=True), "at most 10,000 values"),
        (lambda m, x: m.assume(m.variable("y", FLAG, True)), "reads no hidden variable"),
        (lambda m, x: m.action("look", observe=[x + 1]), "is not a condition"),
        (lambda m, x: m.action("look", observe={"x": x > 1}), "second variable named 'x'"),
        (lambda m, x: m.action("a", outcomes={"b": Outcome(fault=True)}), "one must be normal"),
        (lambda m, x: m.action("a", outcomes={"b": Outcome(fault="no")}), "True or False"),
        (lambda m, x: (m.assume([x > 1, x != 0, x < 1]), m.task(x == 0)), "meets x > 1 and x < 1"),
    ],
)
def test_a_mistake_is_named(mistake, fault):
    model = Model()
    with pytest.raises(ModelError, match=fault):
        mistake(model, model.variable("x", range(3), hidden=True))
