"""The criteria of odds on PDDL: the reduced task and its heuristics, against the plain graph."""

import math
import os

import pytest

from planner import Problem, evaluate, load_plan, parse_pddl, solve, verify
from planner.factored.relaxation.heuristics import make_heuristic
from planner.portfolio.scheduler import Portfolio
from tests.support.random_pddl import random_task
from tests.support.random_worlds import random_trail, random_world
from tests.support.small_pddl import objects
from tests.support.small_pddl import task as small_task

pytestmark = pytest.mark.filterwarnings("ignore::planner.PddlWarning")
SEEDS = int(os.environ.get("PLANNER_TEST_SEEDS", 80))
CRITERIA = {"objective": "expected-cost"}, {"guarantee": "best-effort"}


class Opaque(Problem):
    """The same graph, with nothing of its facts to go by."""

    def __init__(self, task, initial=None):
        self.task, self.initial = task, task.initial if initial is None else initial

    def actions(self, state):
        return self.task.actions(state)

    def chances(self, state, action):
        return self.task.chances(state, action)

    def cost(self, state, action, outcome):
        return next(
            mean for to, _, mean in self.task.priced_outcomes(state, action) if to == outcome
        )

    def is_goal(self, state):
        return self.task.is_goal(state)


def tasks(generator):
    for seed in range(SEEDS):
        task = parse_pddl(*generator(seed))
        if solve(Opaque(task), strategy="bfs", max_states=1500, **CRITERIA[1]).limit is None:
            yield task


GENERATORS = pytest.mark.parametrize("generator", [random_trail, random_world, random_task])


@GENERATORS
@pytest.mark.parametrize("way", ["steps", "rules", "replan first"])
def test_values_and_plans_are_those_of_the_plain_graph(generator, way, monkeypatch, tmp_path):
    if way == "rules":
        monkeypatch.setattr("planner.transforms.reductions.MOST_STEPS", 0)
    if way == "replan first":
        monkeypatch.setattr("planner.portfolio.odds.FIRST_TURN", 1)
    solved = 0
    for task in tasks(generator):
        for options in CRITERIA:
            plain, result = solve(Opaque(task), strategy="bfs", **options), solve(task, **options)
            assert (result.status, result.optimal) == (plain.status, plain.optimal)
            assert result.bounds == pytest.approx(plain.bounds, rel=2e-6)
            if result.plan:
                solved += 1
                result.plan.save(tmp_path / "plan.json")
                plan = load_plan(tmp_path / "plan.json", task)
                report = evaluate(task, plan)
                worth = report.expected_cost if "objective" in options else report.probability
                assert result.bounds[0] * (1 - 1e-9) <= worth <= result.bounds[1] * (1 + 1e-9)
                assert verify(task, plan).guarantee == result.guarantee
    assert solved > SEEDS // 8


@GENERATORS
def test_lmcut_lies_between_hmax_and_the_true_cost(generator):
    for task in tasks(generator):
        hmax, worst = make_heuristic(task.ground, "hmax"), make_heuristic(task.ground, "lmcut")
        mean, state = make_heuristic(task.ground, "lmcut", on_average=True), task.initial
        for _ in range(3):
            strong = solve(Opaque(task, state), strategy="ucs").plan
            assert hmax(state) - 1e-9 <= worst(state) <= (strong.worst_cost if strong else math.inf)
            best = solve(Opaque(task, state), objective="expected-cost").bounds[1]
            assert mean(state) <= best * (1 + 1e-9)
            for action in task.actions(state)[:1]:
                state = task.results(state, action)[-1]


def road(length):
    """A tyre may burst on each stretch, and a spare lies at each stop."""
    stops = [f"l{n}" for n in range(length + 1)]
    return small_task(
        """(:predicates (at ?l) (road ?a ?b) (spare ?l) (whole) (carrying))
        (:action drive :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b) (whole))
          :effect (and (not (at ?a)) (at ?b) (probabilistic 0.5 (not (whole)))))
        (:action load :parameters (?l) :precondition (and (at ?l) (spare ?l))
          :effect (and (carrying) (not (spare ?l))))
        (:action change :precondition (carrying) :effect (and (whole) (not (carrying))))""",
        f"(:objects {' '.join(stops)})",
        "(at l0) (whole) "
        + " ".join(f"(road l{n} l{n + 1}) (spare l{n + 1})" for n in range(length)),
        f"(at l{length})",
    )


def test_spent_supplies_are_forgotten_and_the_plan_is_rules():
    task = road(40)
    result = solve(task, strategy="astar", objective="expected-cost")
    assert result.optimal
    assert result.bounds[1] == pytest.approx(40 + 39)
    assert result.stats.generated < 500
    assert evaluate(task, result.plan, runs=300).expected_cost == pytest.approx(79, rel=0.03)


def test_at_a_limit_the_plan_is_replans_with_a_true_bound(monkeypatch):
    monkeypatch.setattr("planner.portfolio.odds.FIRST_TURN", 0)
    monkeypatch.setattr("planner.portfolio.scheduler.Portfolio.is_settled", Portfolio.has_plan)
    task = road(8)
    result = solve(task, strategy="astar", objective="expected-cost")
    assert verify(task, result.plan).method == "certificate"
    assert result.bounds[0] <= 15 <= evaluate(task, result.plan).expected_cost <= result.bounds[1]
    assert result.bounds[1] < math.inf


def test_a_task_too_large_to_prove_gets_a_plan_that_heeds_costs():
    task = small_task(
        """(:predicates (done ?x) (ready ?x) (half ?x)) (:functions (total-cost))
        (:action buy :parameters (?x) :effect (and (done ?x) (increase (total-cost) 30)))
        (:action make :parameters (?x)
          :effect (and (probabilistic 0.5 (ready ?x) 0.3 (half ?x)) (increase (total-cost) 1)))
        (:action mend :parameters (?x) :precondition (half ?x)
          :effect (and (probabilistic 0.5 (ready ?x)) (increase (total-cost) 1)))
        (:action fit :parameters (?x) :precondition (ready ?x)
          :effect (and (done ?x) (increase (total-cost) 1)))""",
        f"{objects(20)} (:metric minimize (total-cost))",
        goal="(forall (?x) (done ?x))",
    )
    result = solve(task, objective="expected-cost", max_states=30_000)
    assert (result.optimal, result.limit) == (False, "states")
    assert result.bounds[1] == pytest.approx(20 * 3)


def test_a_task_of_many_actions_gets_a_plan_before_the_search_for_the_best():
    task = small_task(
        """(:predicates (done ?x) (tried ?x))
        (:action try :parameters (?x ?y) :precondition (not (tried ?y))
          :effect (probabilistic 0.5 (done ?x) 0.5 (and (done ?y) (tried ?y))))
        (:action rest :parameters (?x) :effect (not (tried ?x)))""",
        objects(60),
        goal="(forall (?x) (done ?x))",
    )
    result = solve(task, objective="expected-cost", heuristic="hmax", max_states=170)
    assert (result.status, result.limit) == ("solved", "states")
    assert 60 <= result.bounds[1] < math.inf
