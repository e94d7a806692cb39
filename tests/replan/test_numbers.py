"""`replan` on tasks with numbers: true verdicts, true certificates, and wide ranges."""

import os
from math import inf
from random import Random

import attrs
import pytest

from planner import ModelError, Plan, solve, verify
from planner.factored.expressions import Assignment, Expression, Number, Range, value_of
from planner.factored.ground import Outcome
from planner.model.criteria import STRONG_CYCLIC, criterion_of
from planner.portfolio.strategies import Replan
from planner.replan import cyclic
from planner.replan.prp import PrpPolicy
from planner.replan.replanner import Replanner
from planner.replan.space import SearchSpace
from planner.replan.techniques import Techniques
from planner.support.limits import Limits
from tests.replan.numeric_tasks import (
    Maker,
    all_states,
    check_rules,
    combine,
    options_of,
    random_task,
    shifting,
    winning,
)

SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", "80")))
X, Y = value_of(0), value_of(1)
ALONE = Techniques(explicit_states=False, blind=False, prp=False, improvement=False)


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_verdicts_and_certificates_are_true(guarantee):
    verdicts, ranged = set(), 0
    for seed in SEEDS:
        task, random = random_task(seed), Random(seed)
        solvable = task.initial in winning(task, options_of(task, [task.initial]), guarantee)
        some = Techniques(**{name: random.random() < 0.6 for name in attrs.fields_dict(Techniques)})
        states = random.sample(list(all_states(task)), 150) if solvable else []
        for strategy in (Replan(ALONE), Replan(some, seed), "replan"):
            result = solve(task, strategy=strategy, guarantee=guarantee, time_limit=60)
            assert result.status == ("solved" if solvable else "unsolvable"), seed
            if solvable:
                assert verify(task, result.plan).method == "certificate", seed
                check_rules(task, result.plan.rules, states)
                ranged += any(rule.ranges for rule in result.plan.rules)
        verdicts.add(solvable)
    assert verdicts == {True, False}
    assert ranged > len(SEEDS) / 5


def test_what_is_forbidden_or_remembered_as_dead_is_so(monkeypatch):
    """A detour is sought at the first retry, so that small tasks take that path too."""
    monkeypatch.setattr(cyclic, "MOST_RETRIES", 1)
    forbidden = 0
    for seed in SEEDS:
        task = random_task(seed, draining=True)
        options = options_of(task, [task.initial])
        safe = winning(task, options, "strong-cyclic")
        replanner = Replanner(SearchSpace(task, STRONG_CYCLIC, Limits(), ALONE, 0))
        while not replanner.finished:
            found = replanner.advance(inf)
        assert found.unsolvable == (task.initial not in safe), seed
        assert found.unsolvable or verify(task, found.plan()).method == "certificate", seed
        dead_ends = replanner._planner.dead_ends
        assert not any(state in dead_ends.states for state in safe), seed
        for state, results in options.items():
            for action, afters in zip(task.actions(state), results, strict=False):
                if dead_ends.forbids(state, action.index):
                    assert not safe.issuperset(afters), seed
                    forbidden += action.index in dead_ends.forbidden
    assert forbidden


def test_a_prp_policy_over_numbers_becomes_certified_rules():
    adopted = 0
    for seed in SEEDS:
        task = random_task(seed)
        space = SearchSpace(task, STRONG_CYCLIC, Limits(), ALONE, 0)
        if (found := PrpPolicy(space).advance(inf)).plan is not None:
            plan = Replanner(space).adopt(found.plan()).plan()
            assert verify(task, plan).method == "certificate", seed
            adopted += any(rule.ranges for rule in plan.rules)
    assert adopted > len(SEEDS) / 20


def test_it_is_right_with_costs_and_chances_that_vary():
    solved = 0
    for seed in SEEDS[::2]:
        task = random_task(-1 - seed, priced=True)
        for guarantee in ("strong", "strong-cyclic"):
            result = solve(task, strategy="replan", guarantee=guarantee)
            solvable = task.initial in winning(task, options_of(task, [task.initial]), guarantee)
            assert result.status == ("solved" if solvable else "unsolvable"), seed
            if solvable:
                assert result.plan.policy.certificate_fault(criterion_of(guarantee)) is None, seed
                listed = Plan.from_policy(task, guarantee, result.plan.action)
                assert result.plan.worst_cost >= listed.worst_cost, seed
                solved += 1
    assert solved > len(SEEDS) / 10


def planned(task, guarantee="strong-cyclic", **limits):
    plan = solve(task, strategy=Replan(ALONE), guarantee=guarantee, **limits).plan
    assert verify(task, plan).method == "certificate"
    return plan


def test_a_shift_moves_a_bound_and_what_is_declared_is_left_out():
    maker = Maker([Number("(battery)", 0, 100), Number("(unread)")])
    maker.action("(a)", [(1,), maker.compare(X, ">=", 13)], shifting({0: -3, 1: 1}, (0,)))
    maker.action("(b)", [(0,), maker.compare(X, ">=", 16)], shifting({0: -6}, (1,)))
    plan = planned(maker.task([60, 0], [(2,)]))
    assert [rule.ranges for rule in plan.rules] == [(Range(0, 16),), (Range(0, 19),)]


def test_the_slack_of_a_sum_is_shared_and_none_is_wasted():
    maker = Maker([Number("(x)"), Number("(y)"), Number("(z)", 0, 9)])
    total = combine("+", combine("-", X, combine("*", 2, Y)), value_of(2))
    maker.action("(a)", [maker.compare(total, ">=", 0)], shifting({}, (0,)))
    (rule,) = planned(maker.task([110, 5, 1], [(0,)])).rules
    assert rule.ranges == (Range(0, 60), Range(1, -inf, 30))


@pytest.mark.parametrize("failure", [{}, {1: 1}, {0: 1, 1: -2}])
def test_a_failure_that_does_no_harm_is_one_loop_however_large_the_numbers(failure):
    maker = Maker([Number("(x)"), Number("(y)")])
    needs = [maker.compare(combine("-", X, Y) if 0 in failure else X, ">=", 3)]
    maker.action("(try)", needs, shifting({}, (0,)), shifting(failure))
    assert len(planned(maker.task([7, 0], [(0,)]), max_states=100)) == 1


def retrying():
    maker = Maker([Number("(battery)", 0, 10**9)])
    maker.action("(try)", [maker.compare(X, ">=", 1)], shifting({}, (0,)), shifting({0: -1}))
    return maker


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_retries_end_with_the_battery(guarantee):
    maker = retrying()
    result = solve(
        maker.task([10**9], [(0,)]), strategy="replan", guarantee=guarantee, max_states=99
    )
    assert result.status == "unsolvable"
    maker.action("(walk)", [maker.compare(X, "==", 0)], shifting({}, (0,)))
    assert len(planned(maker.task([60], [(0,)]), guarantee)) == 61


@pytest.mark.parametrize("way_out", ["(charge)", "(walk)"])
def test_retries_on_a_vast_battery_need_no_rule_for_each_level(way_out):
    maker = retrying()
    if way_out == "(charge)":
        maker.action(way_out, [], Outcome((), (), assignments=(Assignment(0, Expression(10**9)),)))
    else:
        maker.action("(set out)", [(3,)], shifting({}, (1,)))
        maker.action("(cross)", [(2,)], shifting({}, (2,)))
        maker.action(way_out, [(4,)], shifting({}, (0,)))
    task = maker.task([10**9 - 5], [(0,)])
    assert len(planned(task, max_states=2000)) < 40
    plan = solve(task, strategy="replan").plan
    assert len(plan) < 400
    assert plan.action(task.state_of("(= (battery) 1000)")) == "(try)"


def test_a_retry_that_must_overflow_is_an_error_and_no_plan():
    maker = Maker([Number("(tries)", 0, 20)])
    maker.action("(try)", [], shifting({}, (0,)), shifting({0: 1}))
    with pytest.raises(ModelError, match=r"'\(try\)'.*would become 21"):
        solve(maker.task([0], [(0,)]), strategy="replan")
