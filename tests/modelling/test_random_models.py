"""A `Model` against the same task as a plain `Problem`, and against judges of its PDDL."""

import json
import runpy
from itertools import product

import pytest

from planner import Executor, ModelError, load_plan, parse_pddl, solve, verify
from planner.modelling import actions
from tests.support.random_models import Drawn

ASKS = [
    {"guarantee": "strong", "strategy": "astar"},
    {"guarantee": "strong-cyclic"},
    {"objective": "expected-cost"},
    {"guarantee": "best-effort"},
]


def pairs(seeds):
    for seed in seeds:
        plain = Drawn(seed)
        model, variables = plain.model()
        try:
            yield plain, model.task(plain.goal(variables))
        except ModelError:
            assert not any(map(plain.is_goal, product(*plain.kinds))), seed


def figure(result):
    value = result.bounds[1] if result.bounds else result.optimal and result.plan.worst_cost
    return [result.status, pytest.approx(value, rel=1e-4) if result.plan else None]


@pytest.mark.parametrize(
    "most_instances", [actions.MOST_INSTANCES, 0], ids=["instances", "conditional effects"]
)
def test_every_state_has_the_same_moves(monkeypatch, most_instances):
    monkeypatch.setattr(actions, "MOST_INSTANCES", most_instances)
    for plain, task in pairs(range(100)):
        for state in product(*plain.kinds):
            values = plain.as_dict(state)
            assert task.values(task.state_of(values)) == values
            assert task.is_goal(values) == plain.is_goal(state)
            assert sorted(map(str, task.actions(values))) == plain.actions(state)
            for action in plain.actions(state):
                after = {tuple(each.values()) for each in task.results(values, action)}
                assert after == set(plain.results(state, action))


@pytest.mark.parametrize(
    "most_instances", [actions.MOST_INSTANCES, 0], ids=["instances", "conditional effects"]
)
def test_verdicts_and_values_agree(monkeypatch, most_instances):
    monkeypatch.setattr(actions, "MOST_INSTANCES", most_instances)
    verdicts = set()
    for plain, task in pairs(range(80)):
        written = parse_pddl(*task.to_pddl(), strict=True)
        for ask in ASKS:
            result, wanted = solve(task, **ask), solve(plain, **ask)
            assert result.status == wanted.status == solve(written, **ask).status
            verdicts.add(result.status)
            if result.plan:
                verify(task, result.plan)
            if result.plan and ask != ASKS[1]:
                assert figure(result) == figure(wanted) == figure(solve(written, **ask))
    assert verdicts == {"solved", "unsolvable"}


def test_a_new_start_is_the_same_as_a_new_model():
    for plain, task in pairs(range(60)):
        plain.initial = plain.some_state()
        moved = task.replace(initial=plain.as_dict(plain.initial))
        for ask in ASKS[:2]:
            assert solve(moved, **ask).status == solve(plain, **ask).status


@pytest.mark.parametrize("ask", ASKS[:3], ids=str)
def test_saved_and_stand_alone_plans_take_dictionaries(tmp_path, ask):
    steps = 0
    for plain, task in pairs(range(120)):
        if (plan := solve(task, **ask).plan) is None:
            continue
        plan.save(tmp_path / "plan.json")
        exec(plan.to_python(), module := {})
        followers = [Executor(tmp_path / "plan.json", each).step for each in (None, task)]
        plan.to_html()
        str(load_plan(tmp_path / "plan.json"))
        state = plain.initial
        for _ in range(10):
            action = Executor(plan).step(plain.as_dict(state))
            for follow in [*followers, module["action"]]:
                assert str(follow(plain.as_dict(state))) == str(action)
            assert (action is None) == plain.is_goal(state)
            if action is None:
                break
            assert action in plain.actions(state)
            state, steps = plain.rng.choice(plain.results(state, action)), steps + 1
    assert steps > 10


@pytest.mark.shared
def test_the_judges_agree_about_its_pddl(shared, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(shared / "tools")
    referee, odds = (runpy.run_path(str(shared / "tools" / f"{x}.py")) for x in ("referee", "odds"))
    paths, plans = [tmp_path / "domain.pddl", tmp_path / "problem.pddl"], 0
    for _, task in pairs(range(150)):
        for path, text in zip(paths, task.to_pddl(), strict=True):
            path.write_text(text)
        truth, best = referee["truth"](referee["Task"](*paths)), odds["truth"](odds["Task"](*paths))
        strong, cyclic, cheap, likely = [solve(task, **ask) for ask in ASKS]
        assert (strong.plan and strong.plan.worst_cost) == truth["worst_cost"]
        assert bool(cyclic.plan) == truth["strong_cyclic"]
        cost = best["expected_cost"]
        assert (cheap.plan and cheap.bounds[1]) == (cost and pytest.approx(cost, rel=1e-4))
        assert (likely.bounds[0] if likely.plan else 0) == pytest.approx(best["probability"], 1e-4)
        found = [strong.plan, cyclic.plan, cheap.plan]
        for plan in filter(None, [] if task.ground.numbers else found):  # it reads no ranges
            plans += referee["check"](referee["Task"](*paths), json.loads(plan.to_json()))["valid"]
    assert plans > 5
