"""Chances, labels and random initial states. Random tasks are in test_random_tasks."""

import pytest

from planner import PddlError, PddlWarning, solve
from planner.factored.transitions import Transitions
from tests.support.small_pddl import task

PREDICATES = "(:predicates (a) (b) (c))"
both_paths = pytest.mark.parametrize("extra", ["", "(forall (?x) (and))"])


def throw(effect, problem=""):
    return task(f"{PREDICATES} (:action throw :effect (and {effect}))", problem)


def first_odds(loaded):
    [action] = loaded.actions(loaded.initial)
    odds = Transitions(loaded.ground).odds(loaded.initial, action)
    return {loaded.describe(after): pytest.approx((chance, cost)) for after, chance, cost in odds}


@both_paths
def test_outcomes_have_chances_and_labels(extra):
    loaded = throw(
        f"""{extra} (labeled-oneof x (outcome one (a)) (outcome two (probabilistic 1/4 (b))))
        (labeled-oneof y (outcome only (c)))"""
    )
    outcomes = loaded.ground.actions[0].outcomes
    assert [outcome.chance for outcome in outcomes] == [0.5, 0.125, 0.375]
    assert [sorted(outcome.label.split(", ")) for outcome in outcomes] == [
        ["one", "only"],
        ["only", "two"],
        ["only", "two"],
    ]


@both_paths
def test_merged_outcomes_have_the_largest_cost_and_odds_the_mean(extra):
    effect = "(oneof (a) (a) (and (a) (increase (total-cost) 6)) (b))"
    loaded = throw(extra + effect, "(:metric minimize (total-cost))")
    assert [cost for _, cost in loaded.successors(loaded.initial)[0][1]] == [6, 0]
    assert first_odds(loaded) == {"(a)": (0.75, 2), "(b)": (0.25, 0)}


@both_paths
def test_what_can_happen_never_has_the_chance_zero(extra):
    loaded = throw(f"{extra} (probabilistic 1e-999 (a)) (probabilistic 1e-200 (b))")
    assert [outcome.chance > 0 for outcome in loaded.ground.actions[0].outcomes] == [True] * 4


def test_chances_are_not_in_the_fingerprint():
    effect = "(when (a) (probabilistic {} (b))) (when (not (a)) (probabilistic 0.5 (a)))"
    assert throw(effect.format(0.5)).fingerprint == throw(effect.format(0.1)).fingerprint


@pytest.mark.parametrize(
    ("weight", "count", "outcomes", "advice"),
    [
        ("0.33", 3, 2, "leaves 0.01"),
        ("0.16", 6, 2, "leaves 0.04"),
        ("0.13", 8, 1, "1.04"),
        ("0.1666667", 6, 1, "1.0000002"),
    ],
)
def test_rounded_probabilities_get_advice_even_under_strict(weight, count, outcomes, advice):
    with pytest.warns(PddlWarning, match=f"the action 'throw'.*{advice}"):
        loaded = throw(f"(probabilistic {f'{weight} (a) ' * count})")
    chances = [outcome.chance for outcome in loaded.ground.actions[0].outcomes]
    assert (len(chances), sum(chances)) == (outcomes, pytest.approx(1))


def test_advice_does_not_crowd_out_what_strict_refuses():
    thirds = "(probabilistic 0.33 (a) 0.33 (b) 0.33 (c))"
    actions = " ".join(f"(:action a{i} :effect {thirds})" for i in range(30))
    with pytest.warns(PddlWarning), pytest.raises(PddlError, match="'d' is not declared"):
        task(PREDICATES + actions, goal="(d)")


@pytest.mark.parametrize("branches", ["0.6 (a) 0.5 (b)", "-0.1 (a)", "half (a)", "0.5"])
def test_a_bad_probability_names_its_owner(branches):
    with pytest.raises(PddlError, match=r"<domain>:1:.*the action 'throw'"):
        throw(f"(probabilistic {branches})")
    with pytest.raises(PddlError, match=r"<problem>:1:.*:init"):
        task(PREDICATES, init=f"(probabilistic 0 (c) {branches})")


def test_a_random_start_is_one_free_step_before_all_else():
    loaded = task(
        f"{PREDICATES} (:action start :effect (c))",
        init="(and (probabilistic 0.5 (and (a) (not (c)) (probabilistic 0.2 (b)))))"
        "(probabilistic 1/2 (a))",
        goal="(not (b))",
    )
    assert not loaded.is_goal(loaded.initial)
    assert first_odds(loaded) == {"(a) (b)": (0.1, 0), "(a)": (0.65, 0), "(and)": (0.25, 0)}
    assert [action.name for action in loaded.actions(loaded.state_of([]))] == ["(start)"]
    assert loaded.is_goal(loaded.state_of([]))
    assert solve(loaded).status == "unsolvable"


@pytest.mark.parametrize("branch", ["(oneof (a) (b))", "(when (a) (b))", "(= (f) 1)"])
def test_a_draw_holds_only_facts_and_draws(branch):
    with pytest.raises(PddlError, match=r"<problem>:1:"):
        task(PREDICATES, init=f"(probabilistic 0.5 {branch})")
