"""Verdicts and plans agree with an oracle that shares no code with the planner."""

import json
import os
import random

import attrs
import pytest

from planner import parse_pddl, solve, verify
from planner.portfolio import replanning
from planner.portfolio.strategies import Replan
from planner.replan import tuning
from planner.replan.replanner import Replanner
from planner.replan.techniques import Techniques
from planner.replan.weak import planner
from planner.search.solver import NOTHING_NEW
from tests.support.pddl_oracle import Oracle
from tests.support.random_pddl import random_task
from tests.support.random_worlds import random_world

SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", "80")))

pytestmark = pytest.mark.filterwarnings("ignore::planner.PddlWarning")


def agrees(texts, replanners, folder, methods=("certificate",)):
    """Returns the pair of verdicts."""
    task, oracle = parse_pddl(*texts), Oracle(*texts)
    for guarantee in ("strong", "strong-cyclic"):
        for replanner in replanners:
            result = solve(task, strategy=replanner, guarantee=guarantee, time_limit=60)
            assert result.status == ("solved" if oracle.solvable(guarantee) else "unsolvable"), (
                texts
            )
            if result.plan:
                assert verify(task, result.plan).method in methods, texts
                result.plan.save(folder / "plan.json")
                oracle.check(json.loads((folder / "plan.json").read_text())["rules"], guarantee)
                if guarantee == "strong":
                    assert result.plan.worst_cost >= oracle.worst_cost - 1e-9
    return oracle.strong, oracle.strong_cyclic


def some_techniques(seed):
    rng = random.Random(seed)
    return Techniques(**{name: rng.random() < 0.6 for name in attrs.fields_dict(Techniques)})


@pytest.mark.parametrize("generate", [random_task, random_world])
def test_any_choice_of_techniques_is_right(generate, tmp_path):
    verdicts = {
        agrees(generate(seed), ["replan", Replan(some_techniques(seed), seed)], tmp_path)
        for seed in SEEDS
    }
    assert verdicts == {(True, True), (False, True), (False, False)}


def test_it_is_right_when_every_budget_runs_out(monkeypatch, tmp_path):
    """Small tasks then take the paths of large ones: agenda, landmarks and restarts."""
    monkeypatch.setattr(planner, "SEARCH_STATES", 1)
    monkeypatch.setattr(planner, "REJOIN_STATES", range(1, 2))
    monkeypatch.setattr(tuning, "FIRST_ALLOWANCE", 1)
    monkeypatch.setattr(tuning, "FIRST_TURN", 3)
    replanners = ["replan", Replan(Techniques(explicit_states=False))]
    verdicts = {agrees(random_world(-1 - seed), replanners, tmp_path) for seed in SEEDS}
    assert len(verdicts) == 3


@pytest.mark.parametrize("most_edges", [10, 10_000])
@pytest.mark.parametrize("generate", [random_task, random_world])
def test_it_is_right_however_often_the_two_searches_change_turns(
    generate, most_edges, monkeypatch, tmp_path
):
    """A search that lost a tip at the end of a turn would call a solvable task unsolvable."""
    greedy_verdicts = set()
    plan_weakly, search_greedily = Replanner.advance, replanning._Greedy.advance

    def dawdle(self, work):
        self.states += 1
        return plan_weakly(self, work) if self.states % 40 == 0 else NOTHING_NEW

    def note_the_verdict(self, work):
        found = search_greedily(self, work)
        if found is not NOTHING_NEW:
            greedy_verdicts.add((self._query.criterion.retries, found.unsolvable))
        return found

    monkeypatch.setattr(tuning, "FIRST_TURN", 0)
    monkeypatch.setattr(tuning, "TURN_GROWTH", 1)
    monkeypatch.setattr(tuning, "MOST_EDGES", most_edges)
    monkeypatch.setattr(Replanner, "advance", dawdle)
    monkeypatch.setattr(replanning._Greedy, "advance", note_the_verdict)
    for seed in SEEDS:
        agrees(generate(seed), ["replan"], tmp_path)
    assert len(greedy_verdicts) == 4


@pytest.mark.parametrize("most_adopted", [0, 1000])
@pytest.mark.parametrize("generate", [random_task, random_world])
def test_the_plans_of_the_prp_policy_are_right(generate, most_adopted, monkeypatch, tmp_path):
    swept, adopt = [], Replanner.adopt
    monkeypatch.setattr(Replanner, "adopt", lambda *given: swept.append(1) or adopt(*given))
    monkeypatch.setattr(tuning, "FIRST_PRP_TURN", 1)
    monkeypatch.setattr(tuning, "MOST_ADOPTED", most_adopted)
    methods = ["certificate", "certificate" if most_adopted else "exhaustive"]
    for seed in SEEDS:
        agrees(generate(seed), ["replan"], tmp_path, methods)
    assert len(swept) > len(SEEDS) // 10


@pytest.mark.parametrize("generate", [random_task, random_world])
def test_the_verdicts_of_blind_search_are_right(generate, monkeypatch, tmp_path):
    begun, begin = [], replanning._Greedy._begin
    monkeypatch.setattr(replanning._Greedy, "_begin", lambda self: begun.append(1) or begin(self))
    monkeypatch.setattr(tuning, "FIRST_TURN", 0)
    monkeypatch.setattr(tuning, "BLIND_STATE", 0.01)
    for seed in SEEDS:
        agrees(generate(seed), [Replan(Techniques(explicit_states=False))], tmp_path)
    assert len(begun) > len(SEEDS) // 4
