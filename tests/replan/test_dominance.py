"""Fuel and interchangeable objects: what counts as no better is no better, and it saves search."""

import os

import pytest

from planner import parse_pddl, solve, verify
from planner.model.criteria import STRONG
from planner.portfolio.strategies import Replan
from planner.replan.space import SearchSpace
from planner.replan.techniques import Techniques
from planner.replan.weak import planner
from planner.replan.weak.dominance import Dominance, Dominated
from planner.support.limits import Limits
from tests.replan.numeric_tasks import random_task
from tests.support import small_pddl
from tests.support.random_worlds import random_expedition

pytestmark = pytest.mark.filterwarnings("ignore::planner.PddlWarning")
SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", "80")))


def steps_at_worst(task):
    """For each reachable state, by value iteration."""
    options, waiting = {}, [task.initial]
    for state in waiting:
        if state not in options:
            options[state] = [task.results(state, action) for action in task.actions(state)]
            waiting += [result for results in options[state] for result in results]
    steps = {state: 0 if task.is_goal(state) else float("inf") for state in options}
    while lower := {
        state: value
        for state in options
        for results in options[state]
        if (value := 1 + max(map(steps.get, results))) < steps[state]
    }:
        steps.update(lower)
    return steps


@pytest.mark.parametrize("generate", [lambda x: parse_pddl(*random_expedition(x)), random_task])
def test_a_dominated_state_is_no_nearer_to_the_goal(generate):
    pairs = 0
    for seed in SEEDS:
        task = generate(seed)
        dominance = Dominance(SearchSpace(task, STRONG, Limits(), Techniques(), 0))
        steps, farther = steps_at_worst(task), Dominated(dominance)
        for value in sorted(set(steps.values()), reverse=True):
            layer = [state for state in steps if steps[state] == value]
            assert not any(state in farther for state in layer), seed
            pairs += sum(not farther.add(state) for state in layer)
    assert pairs > 5 * len(SEEDS)


def test_verdicts_are_those_of_a_search_through_every_state(monkeypatch):
    monkeypatch.setattr(planner, "SEARCH_STATES", 1)
    replanner, verdicts = Replan(Techniques(explicit_states=False, improvement=False)), set()
    for seed in SEEDS:
        task = parse_pddl(*random_expedition(seed))
        for guarantee in ("strong", "strong-cyclic"):
            result = solve(task, strategy=replanner, guarantee=guarantee)
            assert result.status == solve(task, strategy="bfs", guarantee=guarantee).status, seed
            assert result.plan is None or verify(task, result.plan).method == "certificate"
            verdicts.add((guarantee, result.status))
    assert len(verdicts) == 4


def fuses(stages, stock):
    return small_pddl.task(
        """(:types fuse stage) (:constants s0 - stage)
        (:predicates (stock ?f) (bag ?f) (at ?s) (next ?a ?b) (ok))
        (:action take :parameters (?f - fuse) :precondition (and (at s0) (stock ?f))
          :effect (and (bag ?f) (not (stock ?f))))
        (:action go :parameters (?a ?b - stage) :precondition (and (at ?a) (next ?a ?b) (ok))
          :effect (and (not (at ?a)) (at ?b) (oneof (and) (not (ok)))))
        (:action mend :parameters (?f - fuse) :precondition (and (bag ?f) (not (ok)))
          :effect (and (ok) (not (bag ?f))))""",
        f"""(:objects {" ".join(f"f{n}" for n in range(stock))} - fuse
          {" ".join(f"s{n + 1}" for n in range(stages))} - stage)""",
        " ".join(
            ["(ok) (at s0)"]
            + [f"(stock f{n})" for n in range(stock)]
            + [f"(next s{n} s{n + 1})" for n in range(stages)]
        ),
        f"(and (ok) (at s{stages}))",
    )


@pytest.mark.parametrize(("stock", "status"), [(16, "solved"), (9, "unsolvable")])
def test_a_dead_end_is_learned_once_for_all_interchangeable_objects(stock, status):
    task = fuses(10, stock)
    result = solve(task, strategy=Replan(Techniques(improvement=False)), max_states=25_000)
    assert result.status == status
    assert result.plan is None or verify(task, result.plan).method == "certificate"
    assert solve(task, strategy=Replan(Techniques(symmetry=False)), max_states=25_000).plan is None


@pytest.mark.compiled
def test_a_place_is_not_searched_again_with_less_fuel():
    """One ticket cannot pay for two gates, but the relaxation never spends it."""
    ring = [f"(road c{n} c{(n + step) % 12})" for n in range(12) for step in (1, 11)]
    task = small_pddl.task(
        """(:types cell) (:predicates (at ?c) (road ?a ?b) (gate ?c) (open ?c) (ticket))
        (:functions (fuel))
        (:action go :parameters (?a ?b - cell) :precondition (and (at ?a) (road ?a ?b) (> (fuel) 0))
          :effect (and (not (at ?a)) (at ?b) (decrease (fuel) 1)))
        (:action pay :parameters (?c - cell) :precondition (and (at ?c) (gate ?c) (ticket))
          :effect (and (open ?c) (not (ticket))))""",
        f"(:objects {' '.join(f'c{n}' for n in range(12))} - cell)",
        " ".join(["(at c0) (= (fuel) 600) (ticket) (gate c4) (gate c8)", *ring]),
        "(and (open c4) (open c8))",
    )
    # The search with landmarks would learn its way to the verdict, whatever the levels.
    # The incomplete searches would add about as many states to either count.
    alone = {"landmarks": False, "leaps": False, "sweep": False}
    without = solve(task, strategy=Replan(Techniques(**alone, resource_levels=False)))
    result = solve(task, strategy=Replan(Techniques(**alone)))
    assert result.status == without.status == "unsolvable"
    assert result.stats.generated < without.stats.generated / 2


def test_a_round_with_just_enough_fuel_is_found_by_saving_it():
    """The fast roads save steps, and burn twice the fuel."""
    towns, parcels, full = range(13), range(8), 24
    burns = {1: 1, 3: 6}
    roads = [
        f"(road t{a} t{b}) (= (burn t{a} t{b}) {burns[abs(a - b)]})"
        for a in towns
        for b in towns
        if abs(a - b) in burns
    ]
    task = small_pddl.task(
        """(:types town parcel) (:predicates (at ?t) (in ?p ?t) (held ?p) (road ?a ?b))
        (:functions (fuel) (burn ?a ?b))
        (:action go :parameters (?a ?b - town)
          :precondition (and (at ?a) (road ?a ?b) (>= (fuel) (burn ?a ?b)))
          :effect (and (not (at ?a)) (at ?b) (decrease (fuel) (burn ?a ?b))))
        (:action load :parameters (?p - parcel ?t - town) :precondition (and (at ?t) (in ?p ?t))
          :effect (and (held ?p) (not (in ?p ?t))))
        (:action drop :parameters (?p - parcel ?t - town) :precondition (and (at ?t) (held ?p))
          :effect (and (in ?p ?t) (not (held ?p))))""",
        f"""(:objects {" ".join(f"t{n}" for n in towns)} - town
          {" ".join(f"p{n}" for n in parcels)} - parcel)""",
        " ".join(
            [f"(at t0) (= (fuel) {full})", *roads, *[f"(in p{n} t{12 - n})" for n in parcels]]
        ),
        f"(and {' '.join(f'(in p{n} t{n // 2})' for n in parcels)})",
    )
    verify(task, solve(task, strategy="replan", max_states=25_000).plan)
    assert (
        solve(task, strategy=Replan(Techniques(resource_levels=False)), max_states=25_000).plan
        is None
    )
