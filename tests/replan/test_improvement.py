"""Improving a plan keeps it valid, never makes it dearer, and finds what is known to be best."""

import json
import os
from itertools import pairwise

import pytest

from planner import Task, evaluate, parse_pddl, solve, verify
from planner.model.criteria import STRONG_CYCLIC
from planner.portfolio.strategies import Replan
from planner.replan.improvement import improver, tuning
from planner.replan.replanner import Replanner
from planner.replan.space import SearchSpace
from planner.replan.techniques import Techniques
from planner.support.limits import Limits
from tests.support import small_pddl, warehouse
from tests.support.pddl_oracle import Oracle
from tests.support.random_pddl import random_task
from tests.support.random_worlds import random_trail, random_world

pytestmark = pytest.mark.filterwarnings("ignore::planner.PddlWarning")
SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", "80")))
GENERATORS = pytest.mark.parametrize("generate", [random_trail, random_world, random_task])
UNIMPROVED = Replan(Techniques(improvement=False))


@pytest.fixture
def no_proofs(monkeypatch):
    """Small tasks then take the path of large ones."""
    monkeypatch.setattr(improver.Improver, "states_for_a_proof", lambda *_: None)


def cost_of(task, plan):
    assert verify(task, plan).method == "certificate"
    return plan.worst_cost if plan.guarantee == "strong" else evaluate(task, plan).expected_cost


@GENERATORS
@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_polished_plans_are_valid_and_cheaper_on_the_whole(
    generate, guarantee, no_proofs, tmp_path
):
    before = after = 0
    for seed in SEEDS:
        texts = generate(seed)
        task = parse_pddl(*texts)
        first = solve(task, strategy=UNIMPROVED, guarantee=guarantee).plan
        if first is not None:
            plan = solve(task, strategy="replan", guarantee=guarantee).plan
            plan.save(tmp_path / "plan.json")
            Oracle(*texts).check(
                json.loads((tmp_path / "plan.json").read_text())["rules"], guarantee
            )
            before, after = before + cost_of(task, first), after + cost_of(task, plan)
    assert 0 < after <= before


@GENERATORS
def test_small_tasks_get_nearly_the_least_cost(generate):
    ratios = []
    for seed in SEEDS:
        texts = generate(seed)
        task = parse_pddl(*texts)
        if plan := solve(task, guarantee="strong").plan:
            ratios.append((plan.worst_cost + 1) / (Oracle(*texts).worst_cost + 1))
        if plan := solve(task).plan:
            least = solve(task, strategy="bfs", objective="expected-cost").bounds[0]
            ratios.append((cost_of(task, plan) + 1) / (least + 1))
    assert min(ratios) > 1 - 1e-5
    # A rule's cost counts every conditional effect, and a larger plan must earn its size.
    assert sum(ratio > 1.001 for ratio in ratios) <= len(ratios) / 25


@GENERATORS
def test_endless_rounds_give_valid_plans_within_falling_bounds(generate, monkeypatch):
    monkeypatch.setattr(tuning, "FIRST_ROUND", 2000)
    monkeypatch.setattr(tuning, "LATER_ROUNDS", 2000)
    plans = 0
    for seed in SEEDS:
        task = parse_pddl(*generate(seed))
        replanner = Replanner(SearchSpace(task, STRONG_CYCLIC, Limits(), Techniques(), 0))
        bounds = []
        while not replanner.finished:
            replanner.advance(1)
        if rounds := replanner.improver():
            rounds.begin_endless_rounds()
        for _ in range(8 if rounds else 0):
            if (progress := rounds.advance(1)).plan is not None:
                bounds.append(progress.value)
                assert verify(task, progress.plan()).method == "certificate"
        assert all(later < earlier for earlier, later in pairwise(bounds))
        plans += len(bounds)
    assert plans > len(SEEDS) // 10


@pytest.mark.parametrize("parcels", [1, 3, 8, 20])
def test_the_default_plan_leaves_no_parcel_to_a_person(parcels):
    task = parse_pddl(*warehouse.texts(parcels))
    plan = solve(task).plan
    assert cost_of(task, plan) == pytest.approx(warehouse.least_cost(parcels), rel=0.02)
    assert len(plan) <= 10 * parcels


def test_a_strong_plan_heeds_the_worst_case(no_proofs):
    task = small_pddl.task(
        """(:predicates (done ?x) (ready ?x) (broken ?x)) (:functions (total-cost))
        (:action force :parameters (?x) :precondition (not (broken ?x))
          :effect (and (oneof (done ?x) (broken ?x)) (increase (total-cost) 1)))
        (:action replace :parameters (?x) :precondition (broken ?x)
          :effect (and (done ?x) (increase (total-cost) 50)))
        (:action prepare :parameters (?x) :effect (and (ready ?x) (increase (total-cost) 2)))
        (:action fit :parameters (?x) :precondition (ready ?x)
          :effect (and (done ?x) (increase (total-cost) 2)))""",
        f"{small_pddl.objects(12)} (:metric minimize (total-cost))",
        goal="(forall (?x) (done ?x))",
    )
    assert cost_of(task, solve(task, guarantee="strong").plan) == 12 * 4


@pytest.mark.compiled
def test_a_task_always_gets_the_same_plan():
    texts = warehouse.texts(9)
    options = [{}, {"time_limit": 600}, {"progress": lambda _: sum(range(10**6))}]
    assert len({str(solve(parse_pddl(*texts), **each).plan) for each in options}) == 1


@pytest.mark.compiled
def test_a_limit_that_cuts_the_improvement_short_keeps_the_plan():
    task = parse_pddl(*warehouse.texts(9))
    first, whole = (solve(task, strategy=x).stats.generated for x in (UNIMPROVED, "replan"))
    for states in range(first, whole, (whole - first) // 7):
        result = solve(task, strategy="replan", max_states=states)
        assert (result.status, result.limit) == ("solved", "states")
        assert verify(task, result.plan).method == "certificate"
    assert "limit stopped the search for a better one" in result.summary()


def test_costs_that_a_subclass_changes_are_not_taken_from_the_pddl():
    class Free(Task):
        def cost(self, state, action, outcome):
            return 0

    task = Free(parse_pddl(*warehouse.texts(2)).ground)
    first, whole = (solve(task, strategy=x).stats.generated for x in (UNIMPROVED, "replan"))
    assert first == whole


def interrupt_once_there_is_a_plan(stats):
    if stats.best is not None:
        raise KeyboardInterrupt


def test_ctrl_c_keeps_the_best_plan():
    task = parse_pddl(*warehouse.texts(20))
    result = solve(task, objective="expected-cost", progress=interrupt_once_there_is_a_plan)
    assert (result.status, result.limit, result.optimal) == ("solved", "interrupt", False)
    assert result.bounds[0] <= warehouse.least_cost(20) <= cost_of(task, result.plan) * 1.02
    assert "Ctrl-C stopped" in result.summary()


def test_ctrl_c_before_any_plan_passes_through():
    def interrupt(stats):
        if stats.generated:
            raise KeyboardInterrupt

    class Endless(Task):
        def is_goal(self, state):
            return False

    task = Endless(parse_pddl(*warehouse.texts(20)).ground)
    with pytest.raises(KeyboardInterrupt):
        solve(task, objective="expected-cost", heuristic="blind", progress=interrupt)


@pytest.mark.compiled
def test_the_search_for_the_least_mean_goes_on_improving_where_it_cannot_prove():
    task = parse_pddl(*warehouse.texts(20))
    result = solve(task, objective="expected-cost", max_states=150_000)
    assert (result.optimal, result.limit) == (False, "states")
    assert result.bounds[1] == pytest.approx(warehouse.least_cost(20), rel=0.02)
    assert result.stats.best == pytest.approx(result.bounds[1])


@pytest.mark.parametrize("first_turn", [1, 1e7])
def test_the_statistics_have_the_value_of_the_plan_that_is_returned(first_turn, monkeypatch):
    monkeypatch.setattr("planner.portfolio.odds.FIRST_TURN", first_turn)
    task = parse_pddl(*warehouse.texts(2))
    assert solve(task, guarantee="best-effort").stats.best == 1
    cheapest = solve(task, objective="expected-cost")
    assert cheapest.stats.best == pytest.approx(warehouse.least_cost(2))


def test_one_dear_action_among_thousands_earns_the_larger_budget():
    task = small_pddl.task(
        """(:predicates (done ?x) (bought)) (:functions (total-cost))
        (:action do :parameters (?x) :effect (and (done ?x) (increase (total-cost) 1)))
        (:action get :effect (and (bought) (increase (total-cost) 9)))""",
        f"{small_pddl.objects(2999)} (:metric minimize (total-cost))",
        goal="(and (bought) (forall (?x) (done ?x)))",
    )
    assert improver._is_priced(task.ground, on_average=False)
