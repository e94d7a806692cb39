"""Random tasks with numeric fluents against interpreters of the lifted text."""

import os
import runpy
from collections import Counter
from contextlib import suppress
from math import isclose

import pytest

from planner import parse_pddl, solve, verify
from planner.factored import transitions
from planner.pddl.grounding import conditional, effects, grounder, occurring
from tests.pddl.test_random_tasks import assert_contract
from tests.support.pddl_oracle import Oracle, TooLarge, values_in
from tests.support.random_numeric_pddl import random_numeric_task

SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", "60")))
MOST_STATES = 150
SETTINGS = {
    "multiplied": [],
    "pruned": [(effects, "MAX_UNPRUNED", 1)],
    "drawn": [(effects, "MAX_UNPRUNED", 1), (transitions, "MANY_OUTCOMES", 0)],
    "visited": [(conditional, "WIDE", 1), (occurring, "MAX_STEPS", 3000)],
}

pytestmark = pytest.mark.filterwarnings("ignore::planner.PddlWarning")


def without_scores(state):
    return frozenset([atom for atom in state if not atom.startswith("(= (worn")])


class Unscored(Oracle):
    """Forgets `worn` after each step, which only the metric reads."""

    def _close(self, basic):
        return super()._close(without_scores(basic) | {"(= (worn a) 0)", "(= (worn b) 0)"})


def assert_same_steps(pair):
    """In the first states that the oracle reaches. Gives their number."""
    task, oracle = parse_pddl(*pair), Unscored(*pair)
    assert_contract(task.ground)
    assert task.state_of(oracle.initial) == task.initial, pair
    states = [oracle.initial]
    for expected in states:
        state = task.state_of(expected)
        assert task.is_goal(state) == oracle.is_goal(expected), pair
        assert {x for x in task.atoms(state) if "has-value" not in x} <= expected, pair
        actions = {(action.name, 0): action for action in task.actions(state)}
        assert actions.keys() == oracle.odds(expected).keys(), pair
        options = oracle.options(expected)
        for key, results in oracle.odds(expected).items():
            chances, means, costs = Counter(), Counter(), Counter()
            for after, (chance, mean) in results.items():
                packed = task.state_of(after)
                chances[packed] += chance
                means[packed] += chance * mean
                costs[packed] = max(costs[packed], options[key][after])
                small = all(
                    abs(x.numerator) + x.denominator < 99 for x in values_in(after).values()
                )
                if small and len(states) < 12 and after not in states:
                    states.append(after)
            action = actions[key]
            assert dict(task.transitions.results(state, action)) == pytest.approx(costs), pair
            assert {task.transitions.apply(state, x) for x in action.outcomes} == set(costs), pair
            for after, chance, mean in task.priced_outcomes(state, action):
                assert isclose(chance, chances[after]), pair
                assert isclose(chance * mean, means[after]), pair
    return len(states)


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_states_have_the_same_actions_outcomes_odds_and_costs(monkeypatch, settings):
    for setting in settings:
        monkeypatch.setattr(*setting)
    counts = [assert_same_steps(random_numeric_task(seed)) for seed in SEEDS[::2]]
    assert sum(counts) > 4 * len(counts)


def assert_verdicts(pair, strong, strong_cyclic, worst_cost):
    task = parse_pddl(*pair)
    for guarantee, solvable in (("strong", strong), ("strong-cyclic", strong_cyclic)):
        for strategy in ({}, {"strategy": "astar"}):
            result = solve(task, guarantee=guarantee, time_limit=60, **strategy)
            assert result.status == ("solved" if solvable else "unsolvable"), (strategy, pair)
            if solvable:
                verify(task, result.plan)
            if solvable and guarantee == "strong" and (strategy or result.optimal):
                assert result.optimal, pair
                assert result.plan.worst_cost == pytest.approx(worst_cost), pair
    return strong, strong_cyclic


@pytest.mark.parametrize("wide", [grounder.WIDE, 0], ids=["whole", "narrowed"])
def test_verdicts_and_least_costs_are_the_oracles(monkeypatch, wide):
    monkeypatch.setattr(grounder, "WIDE", wide)
    verdicts = Counter()
    for pair in map(random_numeric_task, SEEDS):
        oracle = Unscored(*pair, limit=MOST_STATES)
        with suppress(TooLarge):
            verdicts[
                assert_verdicts(pair, oracle.strong, oracle.strong_cyclic, oracle.worst_cost)
            ] += 1
    assert len(verdicts) == 3, "the generator should give strong, cyclic and unsolvable tasks"


@pytest.mark.shared
def test_verdicts_and_least_costs_are_the_judges(shared, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(shared / "tools")
    judge, verdicts = runpy.run_path(str(shared / "tools" / "runs.py")), Counter()
    paths = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
    for seed in SEEDS:
        pair = random_numeric_task(seed, among=("decimals", "products", "when", "quantifiers"))
        for path, text in zip(paths, pair, strict=True):
            path.write_text(text)
        truth = judge["truth"](judge["Task"](*paths), MOST_STATES)
        if "too_large" not in truth:
            verdicts[assert_verdicts(pair, **truth)] += 1
    assert len(verdicts) == 3
