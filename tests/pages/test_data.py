"""The data in a plan's page, followed as its script does, against the problem and the executor."""

import json
import random
import re
from contextlib import suppress

import pytest

from domains import ErraticVacuum
from planner import (
    Executor,
    Model,
    ModelError,
    always,
    limit_faults,
    load_plan,
    parse_pddl,
    require,
    solve,
)
from planner.views.page import runs
from tests.pages.tasks import courier, shop
from tests.support.random_hidden import Hidden
from tests.support.random_models import Drawn


def data_of(plan):
    return json.loads(re.search(r'application/json">(.*?)</script>', plan.to_html())[1])


class Run:
    """What the page shows, after each pick of an outcome."""

    def __init__(self, data):
        self.data, self.steps, self.node = data, data["steps"], 0
        self.true = {fact for fact in data["initial"] if fact < len(data["facts"])}

    @property
    def action(self):
        return [*self.steps["actions"][self.node :], None][0]

    def outcomes(self):
        edges = range(*self.steps["starts"][self.node : self.node + 2])
        return {self.steps["labels"][edge]: edge for edge in edges}

    def take(self, edge):
        adds, deletes = self.steps["changes"][edge]
        self.true, self.node = self.true - {*deletes} | {*adds}, self.steps["targets"][edge]

    def chips(self):
        data = self.data
        texts = {data["facts"][fact] for fact in self.true}
        texts |= {data["denials"][x] for x in data.get("twoValued", ()) if x not in self.true}
        values = self.steps["values"][self.node].split() if "values" in self.steps else ()
        return texts | {
            f"{x[0]} = {y}" for x, y in zip(data.get("numbers", ()), values, strict=True)
        }


def knowledge(belief, atom):
    truths = {atom in state for state in belief}
    return (
        f"unknown: ({atom})"
        if len(truths) > 1
        else f"({atom})"
        if all(truths)
        else f"(not ({atom}))"
    )


def hidden_plans(count):
    for seed in range(count):
        if (model := Hidden(seed)).starts():
            task = parse_pddl(model.pddl())
            if (plan := solve(task, guarantee="strong-cyclic").plan) and len(plan):
                yield random.Random(seed), model, task, plan


def test_a_hidden_run_knows_just_what_its_percepts_leave():
    checked = 0
    for rng, model, task, plan in hidden_plans(300):
        data = data_of(plan)
        atoms = [x for x in [*model.atoms, "d"] if f"({x})" in task.ground.fact_numbers]
        for _ in range(4):
            run, executor, belief = Run(data), Executor(plan), model.starts()
            action = executor.start()
            for _ in range(12):
                assert run.action == (action and str(action))
                assert run.chips() == {knowledge(belief, atom) for atom in atoms}
                if action is None:
                    break
                pairs = [pair for state in belief for pair in model.after(state, str(action))]
                percepts = sorted({seen for _, seen in pairs}, key=sorted)
                assert len(run.outcomes()) == len(percepts)
                seen = rng.choice(percepts)
                belief = {state for state, percept in pairs if percept == seen}
                told = {f"({atom})" for atom in seen}
                (edge,) = [
                    edge
                    for label, edge in run.outcomes().items()
                    if {*re.findall(r"(?<!not )\(\w+\)", label)} == told
                ]
                run.take(edge)
                action, checked = executor.observe(told), checked + 1
    assert checked > 300


def test_past_its_limit_a_run_says_that_it_shows_what_all_runs_know(monkeypatch):
    monkeypatch.setattr(runs, "MOST_BELIEFS", -1000)
    for _, _, _, plan in hidden_plans(60):
        steps = data_of(plan)["steps"]
        assert "0" not in steps["shared"]
        assert steps["shared"]
        assert all(text.startswith(("known", "unknown")) for text in steps["shared"].values())


def chip(name, value, kind):
    if kind[0] is False:
        return {name} if value else {f"not {name}"}
    return {f"{name} = {value}"}


def test_a_models_run_has_every_variable_and_each_outcome_by_name():
    checked = 0
    for seed in range(150):
        drawn, plan = Drawn(seed), None
        with suppress(ModelError):  # its goal can never hold
            model, at = drawn.model()
            plan = solve(model.task(goal=drawn.goal(at)), guarantee="best-effort").plan
        if not plan or not len(plan) or "steps" not in (data := data_of(plan)):
            continue
        run, executor, state = Run(data), Executor(plan), drawn.initial
        while run.action not in (None, "give up") and checked % 15 != 14:
            assert run.action == executor.step(drawn.as_dict(state))
            shown = {re.sub(r"[\"']", "", text) for text in run.chips()}
            assert shown == set().union(*map(chip, drawn.names, state, drawn.kinds)), seed
            leaf = data["tree"]["leafOf"][run.node]
            (line,) = [x[1] for x in data["tree"]["lines"] if x[2] == "action" and x[3] == leaf]
            assert run.action in line
            ways = drawn.moves[run.action][1]
            assert sorted(run.outcomes()) == [f"way {number}" for number in range(len(ways))], seed
            effect, chance = ways[number := drawn.rng.randrange(len(ways))]
            edge = run.outcomes()[f"way {number}"]
            assert float(run.steps["odds"][edge][:-1]) == pytest.approx(100 * chance, abs=0.01)
            run.take(edge)
            state = tuple([effect[i](state) if i in effect else x for i, x in enumerate(state)])
            assert drawn.is_goal(state) == (run.action is None)
            checked += 1
        checked += 1
    assert checked > 150


def test_names_with_commas_stay_whole():
    model = Model("upload")
    stage = model.variable("stage", ["new", "lost", "sent"], initial="new")
    outcomes = {"failed, will retry": {}, "failed, file lost": {stage: "lost"}}
    model.action("send", when=stage == "new", outcomes=outcomes)
    model.action("report", when=stage == "lost", effect={stage: "sent"})
    data = data_of(solve(model.task(goal=stage == "sent")).plan)
    assert data["steps"]["labels"][:2] == list(outcomes)
    assert "failed, file lost" in data["lines"][0][1]


def test_a_goal_is_whole_and_in_its_own_words():
    task = parse_pddl(
        """(define (domain d) (:predicates (a) (b) (c) (wet))
          (:action go :effect (and (c) (when (wet) (a)) (when (not (wet)) (b)))))
        (define (problem p) (:domain d) (:init (unknown (wet))) (:goal (and (c) (or (a) (b)))))"""
    )
    assert data_of(solve(task).plan)["goal"] == [["(c)"], ["(or (a) (b))"]]
    model = Model("charger")
    battery = model.variable("battery", range(101), initial=79)
    door = model.variable("door", ["open", "shut"], initial=["open", "shut"], hidden=True)
    model.action("charge", effect={battery: 100, door: "shut"})
    task = model.task(goal=[battery >= 80, door == "shut"])
    data = data_of(solve(task).plan)
    assert [part[0] for part in data["goal"]] == ["battery >= 80", "door == 'shut'"]
    assert Run(data).chips() == {"battery = 79", "unknown: door (open or shut)"}
    goal = data_of(solve(require(task, always(battery >= 5))).plan)["goal"]
    assert goal[-1] == ["always(battery >= 5)"]


def test_a_run_counts_its_faults():
    run = Run(data_of(solve(limit_faults(courier(), 1), guarantee="strong").plan))
    run.take(run.outcomes()["failed, will retry"])
    assert run.chips() == {"at = dock", "battery = 4", "faults = 1"}
    assert list(run.outcomes()) == ["ok"]


def test_outcomes_that_differ_only_in_reward_are_two():
    steps = data_of(solve(shop(), objective="reward", discount=0.5).plan)["steps"]
    assert (steps["labels"][:2], steps["costs"][:2]) == (["sold", "returned"], [8, -2])


@pytest.mark.parametrize(
    "plan",
    [
        lambda: solve(ErraticVacuum()).plan,
        lambda: solve(limit_faults(courier(), 1), guarantee="strong").plan,
        lambda: solve(shop(), objective="reward", horizon=2).plan,
        lambda: next(hidden_plans(60))[3],
    ],
)
def test_a_plan_has_a_page_without_its_problem(plan, tmp_path):
    (made := plan()).save(tmp_path / "plan.json")
    text = " ".join([line[1] for line in data_of(load_plan(tmp_path / "plan.json"))["lines"]])
    assert data_of(made)["steps"]["actions"][0] in text
