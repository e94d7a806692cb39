import enum
import json
import pickle

import pytest

from planner import (
    Executor,
    Model,
    ModelError,
    Outcome,
    StateNotCovered,
    UsageError,
    load_plan,
    parse_pddl,
    solve,
    verify,
)


def courier():
    model = Model("courier")
    at = model.variable("at", ["dock", "shelf"], initial="dock")
    battery = model.variable("battery", range(6), initial=5)
    outcomes = {
        "arrived": Outcome({"at": "shelf", "battery": battery - 1}, chance=0.9),
        "blocked": Outcome({"battery": battery - 1}, chance=0.1, cost=5),
    }
    model.action("drive", when=[at == "dock", battery >= 1], cost=2, outcomes=outcomes)
    model.action("charge", when=[at == "dock"], effect={"battery": 5})
    return model, at, battery


@pytest.mark.parametrize("strategy", [None, "dfs", "bfs", "astar", "greedy"])
def test_a_plan_speaks_the_users_words(strategy):
    model, at, _ = courier()
    plan = solve(model.task(goal=[at == "shelf"]), strategy=strategy).plan
    assert plan.action({"at": "dock", "battery": 5}) == "drive"
    for view in (str(plan), plan.to_dot(), plan.to_html()):
        assert "arrived" in view or "blocked" in view
        assert "(battery" not in view


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda m, at, b: at == "dok", "did you mean 'dock'"),
        (lambda m, at, b: b == 9, "battery cannot be 9"),
        (lambda m, at, b: at < b, "compares by size"),
        (lambda m, at, b: at == b, "no value in common"),
        (lambda m, at, b: at + 1, "not a whole number"),
        (lambda m, at, b: at == "dock" and b > 1, "Python's if, and"),
        (lambda m, at, b: 0 < b < 3, "two conditions"),
        (lambda m, at, b: at in ["dock"], "among"),
        (lambda m, at, b: b == 1 & b, "bind before"),
        (lambda m, at, b: m.variable("at", [1, 2], 1), "second variable"),
        (lambda m, at, b: m.variable("x", [1, 1], 1), "a value twice"),
        (lambda m, at, b: m.variable("x", [1, 2], 3), "at first, x cannot be 3"),
        (lambda m, at, b: m.variable("x", range(10**12), 3), "from 1 to 10,000"),
        (lambda m, at, b: m.action("a", effect={"batery": 1}), "'a'.*did you mean 'battery'"),
        (lambda m, at, b: m.action("a", effect={b: b - 1}), "'a'.*would become -1"),
        (lambda m, at, b: m.action("a", effect={b: 6}), "'a'.*cannot be 6"),
        (lambda m, at, b: m.action("a", when=[True], effect={}), "not a condition"),
        (lambda m, at, b: m.action("a"), "either an effect or outcomes"),
        (lambda m, at, b: m.action("a", effect={}, cost=-1), "a cost is"),
        (lambda m, at, b: m.action("a", outcomes={"x": Outcome({}, 0.5)}), "add up to 0.5"),
        (lambda m, at, b: m.action("drive", effect={}), "second action"),
        (lambda m, at, b: m.task(courier()[1] == "dock"), "another model's"),
        (lambda m, at, b: m.task([b > 3, b < 2]), "can never hold"),
    ],
)
def test_a_mistake_is_reported_where_it_is_made(mistake, message):
    with pytest.raises(ModelError, match=message):
        mistake(*courier())


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"at": "dock"}, "battery"),
        ({"at": "dock", "battery": 7}, "cannot be 7"),
        ({"at": "dock", "battery": 5, "mood": 1}, "mood"),
    ],
)
def test_no_part_of_a_state_is_ignored(tmp_path, state, message):
    model, at, _ = courier()
    plan = solve(model.task(at == "shelf")).plan
    plan.save(tmp_path / "plan.json")
    for each in (plan, load_plan(tmp_path / "plan.json")):
        with pytest.raises(StateNotCovered, match=message):
            each.action(state)
    exec(plan.to_python(), module := {})
    with pytest.raises(LookupError, match=message):
        module["action"](state)


def test_enums_tuples_and_odd_names_survive_the_files(tmp_path):
    Light = enum.Enum("Light", "RED AMBER GREEN")
    model = Model('"); (')
    light = model.variable("</script>", Light, Light.RED)
    cell = model.variable("cell", [(0, 0), (0, 1)], (0, 0))
    model.action("it's\ngreen", effect={light: Light.GREEN, cell: (0, 1)})
    task = model.task([light == Light.GREEN, cell == (0, 1)])
    plan, state = solve(task).plan, {"</script>": Light.RED, "cell": (0, 0)}
    plan.save(tmp_path / "plan.json")
    exec(plan.to_python(), module := {})
    assert json.loads(plan.to_json())["version"] == 2
    assert module["action"](state) == Executor(tmp_path / "plan.json").step(state) == "it's\ngreen"
    assert plan.to_html().count("</script>") == plan.to_html().count("<script")


@pytest.mark.compiled
def test_a_variable_with_a_thousand_values():
    model = Model()
    level = model.variable("level", range(1000), 0)
    model.action("pump", when=level < 999, outcomes={"rose": {level: level + 1}, "stuck": {}})
    task = model.task(level == 999)
    plan = solve(task).plan
    assert len(plan) == 999
    verify(task, plan)


def test_a_task_takes_a_new_goal_and_can_be_pickled():
    model, at, battery = courier()
    task = model.task(at == "shelf")
    later = task.replace(initial={"battery": 0}, goal=(battery == 5) | (at == "shelf"))
    assert solve(later).plan.to_sas_plan() == "(charge)\n; cost = 1 (general cost)\n"
    assert task.values(task.initial) == {"at": "dock", "battery": 5}
    assert solve(pickle.loads(pickle.dumps(later))).plan.depth == 1
    with pytest.raises(UsageError, match="cannot be"):
        task.replace(initial={"battery": 9})


@pytest.mark.parametrize(
    ("toss", "other", "word", "assumed"),
    [
        (0.5, 0.5, "oneof", True),  # FOND planners can read this
        (0.5, 0.25, "probabilistic", False),
        (None, 0.25, "oneof", True),
    ],
)
def test_equal_chances_that_were_given_stay_given_in_pddl_with_odds(toss, other, word, assumed):
    model = Model()
    done = model.variable("done", [False, True], initial=False)
    for name, chance in ("toss", toss), ("other", other):
        model.action(name, outcomes={"won": Outcome({done: True}, chance), "lost": Outcome()})
    domain, problem = pickle.loads(pickle.dumps(model.task(done))).to_pddl()
    assert domain.split(":effect (")[1].startswith(word)
    assert parse_pddl(domain, problem).ground.assumes_odds == assumed
