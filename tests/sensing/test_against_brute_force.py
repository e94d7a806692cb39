"""Verdicts, depths and the verifier, on random tasks with hidden facts."""

import json
import math
import os
import random
from collections import Counter

import pytest

from planner import (
    BeliefProblem,
    InvalidPlan,
    PddlError,
    Problem,
    evaluate,
    load_plan,
    parse_pddl,
    solve,
    verify,
)
from planner.checking import evaluation
from tests.support.random_hidden import Hidden, has_cyclic_plan, least_depth, verdict
from tests.support.strategies import STRATEGIES

SEEDS = int(os.environ.get("PLANNER_TEST_SEEDS", 600))


def tasks(count, chancy=True):
    for seed in range(count):
        if (model := Hidden(seed, chancy)).starts():
            yield seed, model, parse_pddl(model.pddl())
        else:
            with pytest.raises(PddlError, match="no state satisfies :init"):
                parse_pddl(model.pddl())


def nodes_of(plan):
    return json.loads(plan.to_json())["nodes"]


@pytest.mark.parametrize("chancy", [False, True])
@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_the_default_strategy_is_sound_and_complete(guarantee, chancy):
    counts = Counter()
    for seed, model, task in tasks(SEEDS, chancy):
        assert task.count_starts() == len(model.starts()), seed
        plan = solve(task, guarantee=guarantee).plan
        exists = least_depth(model) < math.inf if guarantee == "strong" else has_cyclic_plan(model)
        assert (plan is not None) == exists, seed
        if plan is not None:
            counts[kind := verdict(model, nodes_of(plan))] += 1
            assert kind in ("strong", guarantee), seed
            assert verify(task, plan).depth >= least_depth(model), seed
            assert evaluate(task, plan).probability == 1, seed
    assert counts["strong"] > SEEDS / 10
    assert counts["strong-cyclic"] or guarantee == "strong" or not chancy


def test_odds_over_sets_of_states_agree_with_those_over_single_ones(monkeypatch):
    checked = 0
    for seed, _, task in tasks(SEEDS):
        if (plan := solve(task).plan) is not None:
            listed = evaluate(task, plan)
            with monkeypatch.context() as patch:
                patch.setattr(evaluation, "MANY_STARTS", 0)
                patch.delattr(evaluation._Evaluator, "exact")
                by_sets = evaluate(task, plan)
            assert by_sets.expected_cost == pytest.approx(listed.expected_cost), seed
            assert by_sets.quantile(0.77) == listed.quantile(0.77), seed
            checked += 1
    assert checked > SEEDS / 10


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_keeps_its_promises(strategy):
    for seed, model, task in tasks(SEEDS // 4):
        result, depth = solve(task, strategy=strategy, guarantee="strong"), least_depth(model)
        assert (result.plan is not None) == (depth < math.inf), seed
        if result.plan is not None:
            assert verdict(model, nodes_of(result.plan)) == "strong", seed
            assert result.optimal == (strategy not in ("dfs", "greedy"))
            assert not result.optimal or result.plan.depth == depth, seed


def test_the_verifier_judges_changed_plans_as_brute_force_does(tmp_path):
    counts = Counter()
    for seed, model, task in tasks(SEEDS):
        plan, rng = solve(task).plan, random.Random(seed)
        for _ in range(4 if plan and len(plan) else 0):
            nodes = nodes_of(plan)
            node = rng.choice(nodes)
            if rng.random() < 0.2 and len(node["next"]) > 1:
                node["next"].pop(0)
            elif rng.random() < 0.2:
                node |= {"then": rng.choice([*model.actions]), "next": [{"seen": [], "to": 0}]}
            else:
                rng.choice(node["next"])["to"] = rng.randrange(-1, len(nodes))
            guarantee = rng.choice(["strong", "strong-cyclic"])
            (tmp_path / "plan.json").write_text(
                json.dumps({"guarantee": guarantee, "nodes": nodes})
            )
            valid = verdict(model, nodes) in ("strong", guarantee)
            counts[valid] += 1
            if valid:
                verify(task, load_plan(tmp_path / "plan.json"))
                continue
            with pytest.raises(InvalidPlan) as refuted:
                verify(task, load_plan(tmp_path / "plan.json"))
            run = [(true_state(model, task, s), action) for s, action in refuted.value.run]
            assert run[0][0] in model.starts(), seed
            for (state, action), (following, _) in zip(run, run[1:], strict=False):  # noqa: RUF007
                assert following in [to for to, _ in model.after(state, str(action))], seed
    assert min(counts.values()) > SEEDS / 10


def true_state(model, task, state):
    return model.complete(atom[1:-1] for atom in [*task.world.atoms(state), *task.ground.static])


class World(Problem):
    """The same task in Python. A state is the atoms, and what the last action showed."""

    def __init__(self, model):
        self.model = model

    def actions(self, state):
        return [name for name in self.model.actions if self.model.after(state[0], name)]

    def results(self, state, action):
        return self.model.after(state[0], action)

    def is_goal(self, state):
        return self.model.is_goal(state[0])


def test_retries_for_a_belief_problem_are_sound_and_complete():
    looping = 0
    for seed in range(SEEDS):
        model = Hidden(seed)
        if starts := [(state, frozenset()) for state in model.starts()]:
            beliefs = BeliefProblem(World(model), starts, lambda state: state[1])
            plan = solve(beliefs, guarantee="strong-cyclic").plan
            assert (plan is not None) == has_cyclic_plan(model), seed
            looping += plan is not None and verify(beliefs, plan).depth == math.inf
    assert looping
