"""What a subclass overrides, and what `solve` is passed, is obeyed or warned of."""

import pickle

import pytest

from domains import ErraticVacuum
from planner import (
    Executor,
    FrontierSearch,
    InvalidPlan,
    Plan,
    Problem,
    Task,
    load_plan,
    parse_pddl,
    solve,
    verify,
)
from planner.portfolio.selection import STRATEGY_NAMES

BASE = parse_pddl("""
    (define (domain trip) (:predicates (halfway) (there) (fenced))
      (:action drive :precondition (not (fenced)) :effect (there))
      (:action stroll :effect (halfway))
      (:action fence :effect (fenced))
      (:action walk :precondition (halfway) :effect (there)))
    (define (problem p) (:domain trip) (:goal (there)))""")
pytestmark = pytest.mark.filterwarnings("ignore:.*runs in its place")


class Tolled(Task):
    def __init__(self, ground, toll):
        super().__init__(ground)
        self.toll = toll

    def cost(self, state, action, outcome):
        return self.toll if action == "(drive)" else 0.25


class NoCar(Task):
    def actions(self, state):
        return [action for action in super().actions(state) if action != "(drive)"]


class Stalling(Task):
    def results(self, state, action):
        return super().results(state, action) + [state] * (action == "(drive)")


class Broken(Task):
    def apply(self, state, action, outcome):
        return state if action == "(drive)" else super().apply(state, action, outcome)


class Picky(Task):
    def is_goal(self, state):
        return {"(halfway)", "(there)"} <= set(self.atoms(state))


@pytest.mark.parametrize("strategy", [None, *STRATEGY_NAMES])
@pytest.mark.parametrize("kind", [NoCar, Stalling, Broken, Picky])
def test_every_strategy_obeys_an_override(kind, strategy, tmp_path):
    task = kind(BASE.ground)
    plan = solve(task, strategy=strategy, guarantee="strong").plan
    assert verify(task, plan).worst_cost >= 2
    plan.save(tmp_path / "plan.json")
    assert verify(task, load_plan(tmp_path / "plan.json", task)).worst_cost == plan.worst_cost


@pytest.mark.parametrize("kind", [NoCar, Stalling, Broken, Picky])
def test_a_certificate_does_not_outweigh_an_override(kind):
    plan = solve(BASE, guarantee="strong").plan
    task = kind(BASE.ground)
    for same in plan, Plan.from_rules(task, "strong", plan.rules):
        with pytest.raises(InvalidPlan):
            verify(task, same)


def test_overridden_costs_are_minimised_and_reported():
    task = Tolled(BASE.ground, 100)
    for strategy in ("ucs", "astar", "idastar"):
        result = solve(task, strategy=strategy, guarantee="strong")
        assert (result.plan.worst_cost, result.optimal) == (0.5, True)
    assert not solve(task, strategy="astar", guarantee="strong", heuristic="hmax").optimal
    for strategy, cost in (None, 0.5), ("replan", 100):
        plan = solve(task, strategy=strategy, guarantee="strong").plan
        assert plan.worst_cost == verify(task, plan).worst_cost == cost
    assert task.heuristic(task.initial) <= 0.5


def test_a_dead_end_of_the_ground_task_is_none_for_a_subclass():
    class Content(Task):
        def is_goal(self, state):
            return "(b)" in self.atoms(state)

    task = parse_pddl("""
        (define (domain d) (:predicates (a) (b)) (:action x :effect (b)))
        (define (problem p) (:domain d) (:goal (a)))""")
    for heuristic in (None, "ff", "hmax"):
        assert solve(Content(task.ground), heuristic=heuristic).status == "solved"


def test_a_subclass_keeps_its_attributes_when_copied_for_replanning():
    task = Tolled(BASE.ground, 7)
    assert pickle.loads(pickle.dumps(task)).toll == 7
    executor = Executor(solve(task, strategy="bfs").plan, replan=solve)
    assert executor.step({"(fenced)"}) == "(stroll)"
    assert executor.plan.problem.toll == 7


def test_a_tasks_own_heuristic_is_used():
    asked = []

    class Guided(Task):
        def heuristic(self, state):
            asked.append(state)
            return 0

    assert solve(Guided(BASE.ground), guarantee="strong").plan
    assert asked


def test_an_inherited_shortcut_gives_way_to_an_override():
    class Fast(Problem):
        initial, fast_successors = 0, True

        def actions(self, state):
            return "a", "b"

        def results(self, state, action):
            return [1]

        def is_goal(self, state):
            return state == 1

        def successors(self, state):
            return [(action, [(1, 1)]) for action in "ab"]

    class Priced(Fast):
        def cost(self, state, action, outcome):
            return 9 if action == "a" else 2

    assert solve(Priced()).plan.worst_cost == 2


@pytest.mark.parametrize("strategy", ["replan", "dfs", "bfs", "ucs", "ids"])
@pytest.mark.parametrize("heuristic", ["hadd", lambda state: 0])
def test_a_heuristic_that_is_not_used_is_warned_of(strategy, heuristic):
    with pytest.warns(UserWarning, match=f'"{strategy}" does not use the heuristic'):
        assert solve(BASE, strategy=strategy, heuristic=heuristic).plan


def test_a_strategy_of_the_users_own_gets_the_heuristic_on_a_true_instance():
    problem, seen = ErraticVacuum(), []

    class Own(FrontierSearch):
        def search(self, given, guarantee, limits):
            seen.append((type(given), given.heuristic(given.initial)))
            return super().search(given, guarantee, limits)

    assert solve(problem, strategy=Own(lambda node: node.h), heuristic=lambda state: 0.5).plan
    assert seen == [(ErraticVacuum, 0.5)]
    assert problem.heuristic(problem.initial) != 0.5
