import itertools
import math
import random

import pytest

from domains import ErraticVacuum, Vacuum
from planner import (
    BeliefProblem,
    Executor,
    InvalidPlan,
    ModelError,
    Plan,
    Problem,
    StateNotCovered,
    UsageError,
    load_plan,
    solve,
    verify,
)
from tests.support.random_problems import Table, random_problem

ALL = ["dfs", "bfs", "ucs", "ids", "greedy", "astar", "idastar"]


@pytest.mark.parametrize("strategy", ALL)
def test_the_sensorless_vacuum_takes_four_steps(strategy):
    blind = BeliefProblem(Vacuum(), range(1, 9))
    result = solve(blind, strategy=strategy)
    assert verify(blind, result.plan).depth >= 4
    if result.optimal:
        assert str(result.plan).split() in (
            ["Right", "Suck", "Left", "Suck"],
            ["Left", "Suck", "Right", "Suck"],
        )


def test_the_plan_under_local_sensing_branches_on_the_percept():
    world = Vacuum()
    sensing = BeliefProblem(world, {1, 3}, world.local_percept)
    plan = solve(sensing).plan
    assert str(plan) == "Suck\nRight\nif percept (1, 'Dirty'):\n    Suck\nelse:\n    done"
    belief = sensing.update(sensing.initial, "Suck", (0, "Clean"))
    assert (belief, plan.action(belief)) == ({5, 7}, "Right")
    assert sensing.update(belief, "Right", (1, "Dirty")) == {6}
    with pytest.raises(StateNotCovered, match=r"cannot follow Right in \{5, 7\}"):
        sensing.update(belief, "Right", (0, "Dirty"))


def test_initial_states_that_look_different_are_told_apart_first():
    world = Vacuum()
    sensing = BeliefProblem(world, {3, 6}, world.local_percept)
    plan = solve(sensing).plan
    assert plan.action(sensing.initial) is BeliefProblem.OBSERVE
    assert plan.worst_cost == 1
    assert verify(sensing, plan).worst_cost == 1
    assert plan.action({3, 6}) is BeliefProblem.OBSERVE
    assert Executor(plan, replan=solve).step({1}) == "Suck"


def test_the_erratic_world_cannot_be_cleaned_blind():
    result = solve(BeliefProblem(ErraticVacuum(), range(1, 9)))
    assert result.status == "unsolvable"
    assert "strong-cyclic" not in str(result) + result.explain()


def test_the_best_odds_are_refused_with_the_reason():
    beliefs = BeliefProblem(Vacuum(), {1, 3})
    with pytest.raises(UsageError, match="POMDP"):
        solve(beliefs, guarantee="best-effort")


def test_an_action_must_apply_in_every_member():
    moves = {0: {"jump": {2: 1}, "walk": {2: 5}}, 1: {"walk": {2: 7}}, 2: {}}
    plan = solve(BeliefProblem(Table(moves, [2]), {0, 1})).plan
    assert (str(plan), plan.worst_cost) == ("walk", 7)


def test_a_plan_that_fails_in_one_true_state_is_refuted(tmp_path):
    class Hopeful(BeliefProblem):
        def is_goal(self, state):
            return any(map(self.world.is_goal, state))

    hopeful = Hopeful(Vacuum(), {1, 3})
    solve(hopeful).plan.save(tmp_path / "plan.json")
    with pytest.raises(InvalidPlan, match=r"true states: .* not a goal") as refuted:
        verify(hopeful, load_plan(tmp_path / "plan.json"))
    assert refuted.value.run == ((1, "Suck"), (5, None))


def test_a_plan_that_loops_is_refuted():
    blind = BeliefProblem(Vacuum(), {1})
    with pytest.raises(InvalidPlan, match="loop"):
        verify(blind, Plan.from_policy(blind, "strong", lambda belief: "Left"))


@pytest.mark.parametrize("initial", [[], 5, "ab", [[1]]])
def test_bad_initial_states_are_refused(initial):
    with pytest.raises(UsageError, match="initial must"):
        BeliefProblem(Vacuum(), initial)


def least_depth(problem, initial, percept):
    """By backward induction over every subset of the states."""
    states = list(problem.moves)
    subsets = [
        frozenset(subset) for n in states for subset in itertools.combinations(states, n + 1)
    ]
    won = {belief for belief in subsets if belief <= problem.goals}

    def wins(belief, action):
        if any(action not in problem.moves[state] for state in belief):
            return False
        after = {outcome for state in belief for outcome in problem.moves[state][action]}
        return all(frozenset(s for s in after if percept(s) == percept(t)) in won for t in after)

    depth = 0
    while initial not in won:
        more = {b for b in subsets if b not in won and any(wins(b, f"a{n}") for n in range(4))}
        if not more:
            return math.inf
        won |= more
        depth += 1
    return depth


def test_random_belief_problems_agree_with_brute_force():
    solved = 0
    for seed in range(150):
        problem, kinds = random_problem(seed, 6), random.Random(seed).randint(1, 3)

        def percept(state, kinds=kinds):
            return state % kinds

        initial = frozenset({0, kinds} & set(problem.moves))
        depth = least_depth(problem, initial, percept)
        beliefs = BeliefProblem(problem, initial, percept)
        for strategy in ALL:
            result = solve(beliefs, strategy=strategy)
            assert (result.plan is not None) == (depth < math.inf), seed
            if result.plan:
                verify(beliefs, result.plan)
                solved += 1
                assert result.objective != "depth" or result.plan.depth == depth, seed
    assert solved > 100


class Tolls(Problem):
    """Each of the two short steps is dear in one world, and the long one in both."""

    initial = ("a", 0)

    def actions(self, state):
        return ["short", "long"] if state[1] == 0 else ["short"]

    def results(self, state, action):
        return [(state[0], state[1] + 1 if action == "short" else 2)]

    def cost(self, state, action, outcome):
        return 15 if action == "long" else 10 * (state in [("a", 0), ("b", 1)])

    def is_goal(self, state):
        return state[1] == 2


@pytest.mark.parametrize("heuristic", [None, "blind", lambda belief: 0])
def test_no_plan_is_called_optimal_where_the_dearest_steps_are_of_no_one_run(heuristic):
    """The short way costs 10 in either world, though its steps cost 20 in the beliefs."""
    result = solve(BeliefProblem(Tolls(), [("a", 0), ("b", 0)]), heuristic=heuristic)
    assert (result.plan.worst_cost, result.optimal) == (15, False)
    assert solve(BeliefProblem(Tolls(), [("a", 0)]), heuristic=heuristic).optimal


def test_results_and_chances_of_the_world_must_agree():
    class Slipping(Tolls):
        def results(self, state, action):
            return [(state[0], 2)]

        def chances(self, state, action):
            return {(state[0], 2): 0.5, (state[0], 3): 0.5}

    with pytest.raises(ModelError, match="chances"):
        solve(BeliefProblem(Slipping()))


@pytest.mark.parametrize("name", ["goal_test", "path_cost", "action_cost"])
def test_a_world_whose_goal_or_cost_would_be_ignored_is_refused(name):
    world = type("Mine", (Vacuum,), {name: lambda self, *arguments: 1})()
    with pytest.raises(ModelError, match=rf"Mine\.{name} would be ignored"):
        BeliefProblem(world, initial=world.states())
