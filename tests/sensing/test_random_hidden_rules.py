"""Hidden variables and rules on the whole run, against oracles that list every true state."""

import math
import os
import random
from unittest.mock import patch

import pytest

from planner import (
    BeliefProblem,
    InvalidPlan,
    ModelError,
    Problem,
    evaluate,
    limit_cost,
    limit_faults,
    parse_pddl,
    require,
    solve,
    verify,
)
from tests.support.hidden_rules import HiddenModel, Ruled, verdict_of
from tests.support.random_hidden import Hidden, has_cyclic_plan, least_depth
from tests.support.random_rules import formula_of, random_formula

SEEDS = range(int(os.environ.get("HIDDEN_SEEDS", "9")))
LONGEST = 3  # steps, of a run whose every state the oracle keeps


class Pddl(Hidden):
    def ways(self, state, action):
        steps = self.after(state, action)
        return steps and [(to, seen, 1, place > 0) for place, (to, seen) in enumerate(steps)]


class Listed(Problem):
    """The true states of a random model, each with the percept that came with it."""

    def __init__(self, oracle):
        self.oracle = oracle

    def actions(self, state):
        return [action for action in self.oracle.actions if self.oracle.ways(state[0], action)]

    def _ways(self, state, action, outcome):
        return [way for way in self.oracle.ways(state[0], action) if way[:2] == outcome]

    def results(self, state, action):
        return list(dict.fromkeys(self.oracle.after(state[0], action)))

    def is_goal(self, state):
        return self.oracle.is_goal(state[0])

    def cost(self, state, action, outcome):
        return max(way[2] for way in self._ways(state, action, outcome))

    def is_fault(self, state, action, outcome):
        return all(way[3] for way in self._ways(state, action, outcome))


def made(kind, seed):
    """An oracle, its problem, two tests with their meanings, and how to give a percept."""
    if kind == "pddl":
        oracle = Pddl(seed)
        tests = [(f"({atom})", lambda state, x=atom: x in state) for atom in oracle.atoms[:2]]
    else:
        oracle = HiddenModel(seed)
        tests = [oracle.test(), oracle.test()]
    if not oracle.starts():
        return made(kind, seed + 1000)
    if kind == "pddl":
        return oracle, parse_pddl(oracle.pddl()), tests, lambda seen: {f"({x})" for x in seen}
    if kind == "model":
        try:
            return oracle, oracle.model.task(oracle.goal), tests, dict
        except ModelError as error:
            if "the goal can never hold" not in str(error):
                raise
            return made(kind, seed + 1000)
    starts = [(state, ()) for state in oracle.starts()]
    tests = [(lambda state, x=holds: x(state[0]), holds) for _, holds in tests]
    return oracle, BeliefProblem(Listed(oracle), starts, lambda state: state[1]), tests, tuple


@pytest.fixture(autouse=True)
def no_first_turn(monkeypatch):
    """So that the verdicts of the default are those of its listing, and not those of `replan`."""
    monkeypatch.setattr("planner.portfolio.combined.FIRST_BELIEFS", 0)


def agent_class(plan):
    exec(plan.to_python(), names := {"__name__": "exported"})
    return names["Agent"]


def verdict_elsewhere(oracle, plan, percept_of):
    """For other rules than the plan's own. Its export must then take no value for granted."""
    with patch("planner.plans.policies.controller.MOST_BELIEFS", -math.inf):
        return verdict_of(oracle, agent_class(plan), percept_of)


def checked(problem, plan):
    """The guarantee that `verify` proves, or None."""
    for guarantee in "strong", "strong-cyclic":
        try:
            return verify(problem, plan, guarantee=guarantee) and guarantee
        except InvalidPlan:
            pass
    return None


def require_same_answers(oracle, problem, percept_of):
    plans = []
    for guarantee, exists in [
        ("strong", least_depth(oracle) < math.inf),
        ("strong-cyclic", has_cyclic_plan(oracle)),
    ]:
        result = solve(problem, guarantee=guarantee)
        other = solve(problem, guarantee=guarantee, strategy="replan")
        assert result.status == other.status == ("solved" if exists else "unsolvable")
        if exists:
            kept = verdict_of(oracle, agent_class(result.plan), percept_of)
            assert kept in ("strong", guarantee)
            assert checked(problem, result.plan) == kept
            assert checked(problem, other.plan) in ("strong", guarantee)
            assert evaluate(problem, result.plan).probability == 1
            assert "#" not in str(result.plan) + result.plan.to_json()
            plans.append(result.plan)
    return plans


@pytest.mark.parametrize("seed", SEEDS)
def test_a_model_means_what_it_says(seed):
    oracle, task, _, _ = made("model", seed)
    assert task.count_starts() == len(oracle.starts())
    plans = require_same_answers(oracle, task, dict)
    written = parse_pddl(*task.to_pddl())
    assert written.count_starts() == task.count_starts()
    assert (solve(written).status == "solved") == bool(plans)


@pytest.mark.parametrize("kind", ["pddl", "model", "beliefs"])
@pytest.mark.parametrize("seed", SEEDS)
def test_faults_and_budgets_are_counted_in_the_true_state(kind, seed):
    oracle, problem, _, percept_of = made(kind, seed)
    plans = []
    for faults, budget in (seed % 3, None), (None, 2 + seed % 4), (1, 4):
        ruled = problem if faults is None else limit_faults(problem, faults)
        ruled = ruled if budget is None else limit_cost(ruled, budget)
        expected = Ruled(oracle, faults, budget)
        for plan in plans:  # which were made for other rules
            assert checked(ruled, plan) == verdict_elsewhere(expected, plan, percept_of)
        plans += require_same_answers(expected, ruled, percept_of)


@pytest.mark.parametrize("kind", ["pddl", "model", "beliefs"])
@pytest.mark.parametrize("seed", SEEDS)
def test_requirements_are_judged_on_the_true_run(kind, seed):
    oracle, problem, tests, percept_of = made(kind, seed)
    rng, (written, meanings) = random.Random(seed), zip(*tests, strict=True)
    plans = []
    for depth in 1, 1, 2:
        tree, faults = random_formula(rng, 2, depth), rng.choice([None, 0, 1])
        ruled = limit_cost(require(problem, formula_of(tree, written)), LONGEST)
        ruled = ruled if faults is None else limit_faults(ruled, faults)
        expected = Ruled(oracle, faults, LONGEST, tree, meanings, LONGEST)
        for plan in plans:
            assert checked(ruled, plan) == verdict_elsewhere(expected, plan, percept_of)
        plans += require_same_answers(expected, ruled, percept_of)
        # Without the budget, a plan is judged as far as the oracle can follow it.
        free = require(problem, formula_of(tree, written))
        expected = Ruled(oracle, None, None, tree, meanings, LONGEST)
        plan = solve(free).plan
        assert plan or least_depth(expected) == math.inf
        assert not plan or checked(free, plan)
        if plan and plan.depth <= LONGEST:
            assert verdict_of(expected, agent_class(plan), percept_of) == "strong"
