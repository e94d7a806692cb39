"""PDDL3's constraints, LTLf goals, and PDDL text that is given to `require`."""

import pickle

import pytest

from planner import (
    Model,
    PddlError,
    UsageError,
    always,
    before,
    eventually,
    limit_cost,
    limit_faults,
    require,
    solve,
    verify,
)
from planner.pddl.grounding import grounder
from tests.support.small_pddl import objects, task

DOMAIN = """
(:predicates (at ?p) (next ?a ?b) (until ?p) (lit)) (:functions (steps))
(:action go :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b))
  :effect (and (not (at ?a)) (at ?b) (increase (steps) 1)))
(:action wait)
"""
ROADS = "(next a b) (next b d) (next a c) (next c e) (next e d) (until c) (= (steps) 0)"


def roads(constraints="", goal="(at d)", start="(at a)"):
    """From a to d, by b in two steps or by c and e in three."""
    return task(DOMAIN, f"(:objects a b c d e) {constraints}", f"{start} {ROADS}", goal)


def least_cost(problem):
    plan = solve(problem, objective="cost", max_states=1000).plan
    return None if plan is None else verify(problem, plan).worst_cost


@pytest.mark.parametrize("wide", [grounder.WIDE, 0], ids=["whole", "narrowed"])
@pytest.mark.parametrize(
    ("formula", "cost"),
    [
        ("(always (not (at b)))", 3),
        ("(forall (?p) (imply (until ?p) (sometime (at ?p))))", 3),
        ("(exists (?p) (and (next a ?p) (not (until ?p)) (always (not (at ?p)))))", 3),
        ("(until (not (at d)) (at e))", 3),
        ("(sometime-before (at d) (at c))", 3),
        ("(within 1 (at e))", None),
        ("(within 2.5 (at e))", 3),
        ("(next (next (next (at a))))", 5),
        ("(at end (>= (steps) 3))", 3),
        ("(always (< (steps) 2))", None),
        ("(sometime (lit))", None),
        ("(always (and (not (lit)) (next a b)))", 2),
        ("(at b)", None),
        ("(at a)", 2),
    ],
)
def test_a_constraint_means_the_same_in_a_file_and_as_text(monkeypatch, wide, formula, cost):
    monkeypatch.setattr(grounder, "WIDE", wide)
    assert least_cost(roads(f"(:constraints {formula})")) == cost
    assert least_cost(require(roads(), formula.upper())) == cost
    assert least_cost(roads(goal=f"(and {formula} (at end (at d)))")) == cost


def test_text_nests_in_the_functions_and_can_be_added_again():
    first = require(roads("(:constraints (sometime (at d)))"), always("(<= (steps) 3)"))
    assert least_cost(first) == 2
    second = require(pickle.loads(pickle.dumps(first)), before("(at c)", "(at d)"))
    assert least_cost(second) == 3
    assert least_cost(require(second, eventually(lambda atoms: "(at b)" in atoms))) is None
    assert least_cost(first) == 2


def test_requirements_follow_a_new_start_or_goal():
    avoiding = require(roads(), "(always (imply (until c) (not (at b))))")
    rules, original = avoiding.rules.requirements, avoiding.original
    assert least_cost(require(original.replace(goal="(at b)"), *rules)) is None
    moved = original.replace(initial=original.initial_facts - {"(until c)"})
    assert least_cost(require(moved, *rules)) == 2
    assert least_cost(require(roads().replace(goal="(at e)"), *rules, "(next (at a))")) == 3
    with pytest.raises(PddlError, match=r"<goal>:1:1: .*`require`"):
        original.replace(goal="(eventually (at b))")


def test_a_run_begins_after_the_draw_of_its_start():
    drawn = roads(start="(probabilistic 0.6 (at c) 0.4 (at e))")
    somewhere = require(drawn, "(always (exists (?p) (at ?p)))", "(or (at c) (at e))")
    assert least_cost(require(somewhere, "(within 2 (at d))")) == 2
    assert least_cost(require(somewhere, "(within 1 (at d))")) is None
    assert least_cost(limit_faults(require(drawn, "(at c)"), 0)) is None


def test_each_part_keeps_its_words():
    problem = roads("(:constraints (and (Sometime (at c)) (forall (?p) (at-most-once (at ?p)))))")
    one, other = problem.rules.requirements
    assert [one.text, other.text] == ["(sometime (at c))", "(forall (?p) (at-most-once (at ?p)))"]
    assert other.parts[1].text == "(at-most-once (at b))"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("(always (at a)", r"<requirement>:1:1: unbalanced"),
        ("always (at a)", r"<requirement>:1:1: a requirement is one formula"),
        ("(at a) (at b)", r"<requirement>:1:8: a requirement is one formula"),
        ("(always\n (not (at z)))", r"<requirement>:2:11: .*'z' is not declared"),
        ("(always (not (lid)))", r"<requirement>:1:15: .*'lid' is not declared"),
        ("(always (< (step) 2))", r"<requirement>:1:13: .*'step' is not declared"),
        ("(next " * 150 + "(lit)" + ")" * 150, r"<requirement>:1:\d+: .*limit of 100 nested"),
        ("(next " * 5000 + "(lit)" + ")" * 5000, r"<requirement>:1:\d+: .*limit of 100 nested"),
        ("(at-most-once " * 30 + "(lit)" + ")" * 30, r"<requirement>:1:1: .*limit of 1,000,000"),
    ],
    ids=lambda text: text[:24],
)
def test_text_that_cannot_be_read_is_named_with_its_place(text, message):
    with pytest.raises((PddlError, UsageError), match=message):
        require(roads(), text)


def test_too_many_instances_are_refused_before_they_are_made():
    formula = "(forall (?a ?b) (exists (?c ?d) (sometime (p ?a ?d))))"
    with pytest.raises(PddlError, match=r"<problem>:1:\d+: .*limit of 100,000 parts"):
        task("(:predicates (p ?a ?b))", f"{objects(100)} (:constraints {formula})")


def test_a_models_condition_is_not_for_pddl():
    with pytest.raises(UsageError, match="is for a Model"):
        require(roads(), always(Model().variable("n", range(3), 0) > 1))


@pytest.mark.parametrize(
    ("formula", "is_solvable"),
    [
        ("(always (< (x) 2))", False),
        ("(always (< (x) 3))", True),
        ("(sometime (>= (x) 5))", False),
        ("(sometime (or (p) (q)))", True),
        ("(sometime (q))", False),
    ],
)
def test_constraints_on_numbers_with_hidden_facts(formula, is_solvable):
    domain = """(:predicates (p) (q) (g)) (:functions (x)) (:action look :observe (p))
      (:action a :precondition (and (p) (< (x) 3)) :effect (and (g) (increase (x) 1)))
      (:action b :precondition (and (not (p)) (< (x) 3)) :effect (and (q) (g) (increase (x) 2)))"""
    start = "(unknown (p)) (= (x) 0)"
    stated = task(domain, f"(:constraints {formula})", start, "(g)")
    for problem in stated, require(task(domain, "", start, "(g)"), formula):
        assert (solve(problem).plan is not None) == is_solvable


@pytest.mark.parametrize(
    ("cost", "budget"),
    [
        ("(increase (total-cost) 0.1) (when (>= (x) 0) (increase (total-cost) 0.2))", 0.9),
        ("(increase (total-cost) (/ 5 (+ 3 (y))))", 5),
    ],
)
def test_a_budget_is_met_exactly_by_costs_that_no_float_holds(cost, budget):
    domain = f"""(:functions (x) (y) (total-cost))
      (:action step :precondition (< (x) 3) :effect (and (increase (x) 1) {cost}))
      (:action spoil :precondition (> (x) 5) :effect (increase (y) 1))"""
    plain = task(domain, "(:metric minimize (total-cost))", "(= (x) 0) (= (y) 0)", "(= (x) 3)")
    for guarantee in "strong", "best-effort":
        limited = limit_cost(plain, budget)
        assert verify(limited, solve(limited, guarantee=guarantee).plan)
        assert solve(limit_cost(plain, budget - 1e-6), guarantee=guarantee).plan is None
