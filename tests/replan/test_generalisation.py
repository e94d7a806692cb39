"""A plan that lists its states becomes rules that are certified, and cost no more."""

import os
from random import Random

import pytest

from benchmarks.jobs import lab
from planner import Model, Outcome, Plan, Task, evaluate, maximum, parse_pddl, solve, verify
from planner.model.criteria import BEST_EFFORT, EXPECTED_COST, WORST_COST, WORST_DEPTH
from planner.replan.generalisation import as_rules
from planner.support.limits import Limits
from tests.replan import numeric_tasks
from tests.replan.numeric_tasks import all_states, check_rules, options_of, winning
from tests.support import random_pddl, small_pddl

SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", "80")))

pytestmark = pytest.mark.filterwarnings("ignore::planner.PddlWarning")


def some_plan(task, guarantee, random):
    """A plan that is seldom the best: each state takes any action that gets on. None if none."""
    options = options_of(task, [task.initial])
    safe, test = winning(task, options, guarantee), all if guarantee == "strong" else any
    if task.initial not in safe or task.is_goal(task.initial):
        return None
    won, choices = dict.fromkeys(filter(task.is_goal, options)), {}
    waiting = [state for state in options if state in safe and state not in won]
    while waiting := [state for state in waiting if state not in won]:
        for state in random.sample(waiting, len(waiting)):
            pairs = zip(task.actions(state), options[state], strict=True)
            if good := [a for a, x in pairs if safe.issuperset(x) and test(to in won for to in x)]:
                won[state] = choices[state] = random.choice(good)
    return Plan.from_policy(task, guarantee, choices.__getitem__)


def value_of(task, plan, criterion):
    listed = Plan.from_policy(task, plan.guarantee, plan.action)
    if criterion is EXPECTED_COST:
        return evaluate(task, listed).expected_cost
    return listed.depth if criterion is WORST_DEPTH else listed.worst_cost


@pytest.mark.parametrize("criterion", [EXPECTED_COST, WORST_COST, WORST_DEPTH], ids=lambda x: x[0])
@pytest.mark.parametrize("has_numbers", [True, False])
def test_rules_are_certified_and_no_dearer(criterion, has_numbers):
    count = 0
    for seed in SEEDS:
        if has_numbers:
            task = numeric_tasks.random_task(seed, priced=True)
        else:
            task = parse_pddl(*random_pddl.random_task(seed))
        if plan := some_plan(task, criterion.guarantee, Random(seed)):
            rules = as_rules(plan, criterion, Limits())
            assert rules.policy.certificate_fault(criterion) is None, seed
            before, after = [value_of(task, each, criterion) for each in (plan, rules)]
            assert after <= before * (1 + 1e-9), seed
            if has_numbers:
                check_rules(task, rules.rules, Random(seed).sample(list(all_states(task)), 50))
            count += 1
    assert count > len(SEEDS) / 20


def test_a_rule_does_not_reach_states_where_its_step_is_dearer_or_less_likely():
    for odds_vary in (False, True):
        model = Model("ferry")
        wind = model.variable("wind", range(10), initial=5)
        stage = model.variable("stage", ["start", "shore", "over"], initial="start")
        gusts = {str(n): Outcome({wind: n, stage: "shore"}) for n in (0, 9)}
        model.action("wait", when=stage == "start", outcomes=gusts)
        model.action("walk", when=stage == "shore", effect={stage: "over"}, cost=5)
        chance = (10 - wind) / 11 if odds_vary else 0.5
        ends = {"over": Outcome({stage: "over"}, chance), "back": Outcome({}, 1 - chance)}
        model.action(
            "sail", when=stage == "shore", outcomes=ends, cost=1 if odds_vary else 1 + wind
        )
        task = model.task(goal=stage == "over")
        plan = solve(task, strategy="ucs", objective="expected-cost").plan
        rules = as_rules(
            Plan.from_policy(task, plan.guarantee, plan.action), EXPECTED_COST, Limits()
        )
        assert evaluate(task, rules).expected_cost == pytest.approx(4.05 if odds_vary else 4.5)


def test_a_rule_does_not_reach_states_where_a_conditional_effect_makes_it_dearer():
    task = small_pddl.task(
        """(:predicates (start) (shore) (over) (storm)) (:functions (total-cost))
        (:action wait :precondition (start)
          :effect (and (not (start)) (shore) (oneof (and) (storm))))
        (:action walk :precondition (shore) :effect (and (over) (increase (total-cost) 5)))
        (:action sail :precondition (shore)
          :effect (and (over) (when (storm) (increase (total-cost) 9))))""",
        "(:metric minimize (total-cost))",
        "(start) (= (total-cost) 0)",
        "(over)",
    )
    plan = solve(task, strategy="ucs", objective="expected-cost").plan
    rules = as_rules(Plan.from_policy(task, plan.guarantee, plan.action), EXPECTED_COST, Limits())
    assert evaluate(task, rules).expected_cost == 2.5


def test_a_plan_with_no_certificate_is_left_as_it_is():
    model = Model("leap")
    at = model.variable("at", ["here", "there", "down"], initial="here")
    ends = {"up": Outcome({at: "there"}), "down": Outcome({at: "down"})}
    model.action("leap", when=at == "here", outcomes=ends)
    plan = solve(model.task(goal=at == "there"), guarantee="best-effort").plan
    assert as_rules(plan, BEST_EFFORT, Limits()) is plan

    class Tolled(Task):
        def cost(self, state, action, outcome):
            return 7

    task = Tolled(model.task(goal=at != "here").ground)
    plan = Plan.from_policy(task, "strong", lambda state: "leap")
    assert as_rules(plan, WORST_COST, Limits()) is plan


@pytest.mark.compiled
def test_the_cheapest_plan_for_a_robot_serves_when_the_battery_lasts_longer():
    task, random = lab(), Random(0)
    best = solve(task, strategy="ucs", objective="expected-cost").plan
    plan = as_rules(best, EXPECTED_COST, Limits())
    assert len(plan) < len(best) / 5
    assert evaluate(task, plan).expected_cost == pytest.approx(45.568451)
    for _ in range(50):
        state = task.values(task.initial)
        while not task.is_goal(state):
            afters, chances = zip(*task.chances(state, plan.action(state)), strict=True)
            (after,) = random.choices(afters, chances)
            after["battery"] += after["battery"] < state["battery"] and random.random() < 0.3
            state = after


def test_the_worst_cost_of_rules_is_that_of_the_cheapest_plan():
    task = small_pddl.task(
        """(:predicates (shore) (over) (storm)) (:functions (total-cost))
        (:action wait :precondition (not (shore)) :effect (and (shore) (increase (total-cost) 1)))
        (:action brew :effect (storm))
        (:action sail :precondition (shore)
          :effect (and (over) (increase (total-cost) 2)
                       (when (storm) (increase (total-cost) 9))))""",
        "(:metric minimize (total-cost))",
        "(= (total-cost) 0)",
        "(over)",
    )
    result = solve(task, guarantee="strong")
    assert (result.optimal, result.plan.worst_cost) == (True, 3)
    assert result.plan.rules
    assert verify(task, result.plan).worst_cost == 3


def test_the_worst_cost_of_rules_is_exact_where_intervals_are_not():
    model = Model()
    lane = model.variable("lane", [1, 2, 5], initial=1)
    there = model.variable("there", [False, True], initial=False)
    model.action("swerve", effect={lane: 5})
    model.action("drive", effect={there: True}, cost=1 + maximum(lane, 2))
    result = solve(model.task(there), guarantee="strong")
    assert (result.optimal, result.plan.worst_cost) == (True, 3)
