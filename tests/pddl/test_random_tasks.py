"""Reader, grounder and kernels together against an interpreter of the lifted text."""

from collections import Counter
from math import isclose

import pytest

from planner import parse_pddl
from planner.factored import transitions
from planner.pddl.grounding import conditional, conditions, effects
from tests.support.pddl_oracle import Oracle
from tests.support.random_pddl import random_choices, random_task


def assert_contract(ground):
    """What `planner.factored.ground` promises of the plain data."""
    level = {axiom.head: i for i, stratum in enumerate(ground.strata) for axiom in stratum}
    conditions = [ground.goal]
    for number, stratum in enumerate(ground.strata):
        for axiom in stratum:
            conditions.append(axiom.body)
            assert axiom.head >= ground.basic_count
            assert level[axiom.head] == number
            assert all(level.get(x >> 1, -1) + (x & 1) <= number for x in axiom.body)
    for index, action in enumerate(ground.actions):
        assert action.index == index
        assert len(set(action.outcomes)) == len(action.outcomes) > 0
        assert sum(outcome.chance for outcome in action.outcomes) == pytest.approx(1)
        conditions.append(action.precondition)
        for outcome in action.outcomes:
            conditions += [effect.condition for effect in outcome.conditional]
            for change in (outcome, *outcome.conditional):
                assert set(change.adds).isdisjoint(change.deletes)
                assert all(fact < ground.basic_count for fact in change.adds + change.deletes)
                assert isinstance(change.cost, int) == (change.cost == int(change.cost))
    for condition in conditions:
        assert list(condition) == sorted(condition)
        assert len({literal >> 1 for literal in condition}) == len(condition)
    assert ground.static.isdisjoint(ground.facts)


def assert_same_graph(domain, problem):
    task, oracle = parse_pddl(domain, problem, strict=True), Oracle(domain, problem)
    assert_contract(task.ground)
    kernel = transitions.Transitions(task.ground)

    def atoms(state):
        return task.ground.static.union(task.atoms(state))

    assert atoms(task.initial) == oracle.initial
    for expected, options in oracle.graph.items():
        state = task.state_of(expected)
        assert atoms(state) == expected
        assert task.is_goal(state) == oracle.is_goal(expected)
        if not task.is_goal(state):
            assert options == {
                (action.name, action.schema or 0): {atoms(after): cost for after, cost in results}
                for action, results in task.successors(state)
            }
            exact = oracle.odds(expected)
            for action in task.actions(state):
                odds, results = kernel.odds(state, action), task.results(state, action)
                assert [after for after, _, _ in odds] == results
                assert {kernel.apply(state, each) for each in action.outcomes} == set(results)
                for after, chance, cost in odds:
                    wanted = exact[action.name, action.schema or 0][atoms(after)]
                    assert all(map(isclose, (chance, cost), wanted))
    return oracle


@pytest.mark.parametrize("first", range(0, 100, 50))
def test_every_reachable_state_has_the_same_atoms_actions_outcomes_and_costs(first):
    oracles = [assert_same_graph(*random_task(seed)) for seed in range(first, first + 50)]
    verdicts = Counter((oracle.strong, oracle.strong_cyclic) for oracle in oracles)
    assert len(verdicts) == 3, "the generator should give strong, cyclic and unsolvable tasks"


@pytest.mark.parametrize(
    "settings",
    [
        [],
        [(effects, "MAX_UNPRUNED", 1)],
        [(effects, "MAX_UNPRUNED", 1), (transitions, "MANY_OUTCOMES", 0)],
        [(conditional, "WIDE", 1)],
    ],
    ids=["multiplied", "pruned", "drawn", "visited"],
)
def test_each_way_to_combine_choices_keeps_the_distribution(monkeypatch, settings):
    for setting in settings:
        monkeypatch.setattr(*setting)
    oracles = [assert_same_graph(*random_choices(seed)) for seed in range(25)]
    assert sum(len(oracle.graph) for oracle in oracles) > 100


def test_guards_inside_disjunctions_and_quantifiers_lose_no_instance(monkeypatch):
    monkeypatch.setattr(conditions, "FEW_OBJECTS", 0)
    features = ("negation", "disjunction", "quantifiers", "derived")
    oracles = [assert_same_graph(*random_task(seed, features)) for seed in range(15)]
    assert sum(len(oracle.graph) for oracle in oracles) > 50
