"""Heuristics with numbers: repetitions, balances, counts, leaps and endless searches."""

from math import inf

import pytest

import planner
from planner import Model, parse_pddl, solve
from planner.factored.relaxation.distance import Distance
from planner.factored.relaxation.heuristics import make_heuristic
from planner.model.criteria import STRONG_CYCLIC
from planner.replan.space import SearchSpace
from planner.replan.techniques import Techniques
from planner.replan.weak.dead_ends import DeadEnds
from planner.replan.weak.search import WeakSearch
from planner.replan.weak.sweep import Sweep
from planner.support.limits import Limits
from tests.support.random_ground import luckiest_costs, moves_of, random_numeric_task


def task_of(actions, goal, **start):
    """Each action is a precondition and an effect, over the numbers x, y and z."""
    steps = [
        f"(:action a{n} :precondition (and {needs}) :effect (and {effect}))"
        for n, (needs, effect) in enumerate(actions)
    ]
    values = [f"(= ({name}) {start.get(name, 0)})" for name in "xyz"]
    return parse_pddl(
        f"(define (domain d) (:requirements :fluents) (:functions (x) (y) (z)) {' '.join(steps)})",
        f"(define (problem p) (:domain d) (:init {' '.join(values)}) (:goal (and {goal})))",
    )


def estimates(task):
    return [make_heuristic(task.ground, x)(task.initial) for x in ("hmax", "lmcut", "hadd", "ff")]


def test_repetitions_are_counted():
    task = task_of([("", "(increase (x) 3)"), ("", "(increase (y) 0.5)")], "(>= (x) 10) (> (y) 1)")
    assert estimates(task) == [4, 7, 7, 7]


def test_a_relaxed_plan_produces_what_it_consumes():
    make, spend = ("", "(increase (y) 1)"), ("(>= (y) 2)", "(decrease (y) 2) (increase (x) 1)")
    assert estimates(task_of([make, spend], "(>= (x) 5)", y=2)) == [5, 5, 5, 13]


def test_a_rate_of_nothing_is_raised_first():
    task = task_of([("", "(increase (x) (y))"), ("", "(increase (y) 1)")], "(>= (x) 6)")
    assert estimates(task) == [1, 1, 7, 7]
    assert make_heuristic(task.ground, "ff")(task.state_of("(= (x) 0) (= (y) 3)")) == 2


def test_each_term_of_a_count_serves_once():
    model = Model("lamps")
    lamps = [model.variable(f"lamp {n}", [False, True], n == 0) for n in range(5)]
    for n, lamp in enumerate(lamps):
        model.action(f"light {n}", [], {lamp: True}, cost=1 + n)
    task = model.task(planner.count([lamp == True for lamp in lamps]) >= 4)  # noqa: E712
    hmax, lmcut, hadd, ff = estimates(task)
    assert 3 <= hmax <= 9
    assert 3 <= lmcut <= 9
    assert hadd == ff == 2 + 3 + 4


MINING = ("", "(increase (z) 1)"), ("", "(decrease (z) 1)")  # the states have no end
HOPELESS = {
    "only grows": ([("", "(increase (x) 1)")], "(< (x) 0)"),
    "guarded": ([("(< (x) 5)", "(increase (x) 1)")], "(> (x) 5)"),
    "set too low": ([("", "(assign (x) 3)"), ("", "(decrease (x) 1)")], "(> (x) 5)"),
    "never refilled": ([("(>= (y) 2)", "(decrease (y) 2) (increase (x) 3)")], "(> (x) 10.5)"),
    "outrun": ([("(< (x) 5)", "(increase (x) 1)"), ("", "(increase (y) 1)")], "(> (x) (y))"),
    "a square": ([("", "(increase (x) (* (y) (y)))"), ("", "(increase (y) 1)")], "(< (x) 0)"),
}


@pytest.mark.parametrize("strategy", [None, "astar"])
@pytest.mark.parametrize("case", HOPELESS)
def test_an_endless_search_ends_in_a_proof(case, strategy):
    actions, goal = HOPELESS[case]
    task = task_of([*actions, *MINING], f"{goal} (= (z) 7)", y=7)
    assert solve(task, strategy=strategy, max_states=200_000).status == "unsolvable"


def test_a_resource_that_just_lasts_is_enough():
    task = task_of([*HOPELESS["never refilled"][0], *MINING], "(>= (x) 9) (= (z) 7)", y=6)
    assert solve(task).status == "solved"


def search_of(task):
    space = SearchSpace(task, STRONG_CYCLIC, Limits(), Techniques(), 0)
    return space, WeakSearch(DeadEnds(space), [], (), task.initial, space.goal)


def assert_is_a_path(task, steps):
    states = [task.initial, *[task.apply(*step) for step in steps]]
    assert states[:-1] == [step[0] for step in steps]
    assert all(action in task.actions(state) for state, action, _ in steps)
    assert len(set(states)) == len(states)
    assert task.is_goal(states[-1])


def test_a_long_way_takes_few_estimates():
    task = task_of([("", "(increase (x) 1)"), ("", "(decrease (y) 1)")], "(= (x) 900) (= (y) -70)")
    _, search = search_of(task)
    assert search.run(100)
    assert len(search.expanded) < 10
    assert len(search.plan()) == 970
    assert_is_a_path(task, search.plan())


def test_leaps_and_the_sweep_give_paths_without_loops():
    found = 0
    for seed in range(120):
        task = random_numeric_task(seed)
        cost = luckiest_costs(task, moves_of(task))[task.initial]
        if cost:
            space, search = search_of(task)
            assert search.run(inf) == (cost < inf), seed
            swept = Sweep(search_of(task)[1], Distance(space.exploration.graph)).run(inf)
            assert (swept is not None) == (cost < inf), seed
            for steps in (search.plan(), swept) if swept else ():
                assert_is_a_path(task, steps)
                found += 1
    assert found > 30
