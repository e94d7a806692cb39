"""Formulas in a hidden :init, against their truth tables."""

import random
from itertools import product

import pytest

from planner import PddlError, UsageError, parse_pddl, solve, verify
from tests.support.small_pddl import task

ATOMS = "abcd"
DOMAIN = "(:predicates (a) (b) (c) (d) (g)) (:action look :observe (a))"
TRUTH = {
    "and": all,
    "or": any,
    "not": lambda values: not values[0],
    "imply": lambda values: not values[0] or values[1],
    "oneof": lambda values: sum(values) == 1,
}


def formula(rng, depth):
    if not depth or rng.random() < 0.2:
        return (rng.choice(ATOMS),)
    head = rng.choice(list(TRUTH))
    count = {"not": 1, "imply": 2}.get(head) or rng.randint(1, 3)
    return (head, *{formula(rng, depth - 1): 0 for _ in range(50)})[: count + 1]


def text(node):
    return f"({' '.join([node[0], *map(text, node[1:])])})"


def holds(node, true):
    return TRUTH[node[0]]([holds(part, true) for part in node[1:]]) if node[1:] else node[0] in true


def is_start(loaded, true):
    try:
        loaded.start_with(" ".join(f"({atom})" for atom in true))
    except UsageError:
        return False
    return True


@pytest.mark.filterwarnings("ignore::planner.PddlWarning")
def test_the_initial_states_are_the_models_of_the_formula():
    rng, nested = random.Random(0), 0
    worlds = [{*filter(None, row)} for row in product(*[("", atom) for atom in ATOMS])]
    for _ in range(150):
        node = formula(rng, 3)
        init = "".join(f"(unknown ({atom}))" for atom in ATOMS) + text(node)
        models = [true for true in worlds if holds(node, true)]
        if not models:
            with pytest.raises(PddlError, match=r"no state satisfies|true as well|ruled out"):
                task(DOMAIN, "", init, strict=False)
            continue
        loaded = task(DOMAIN, "", init, strict=False, lenient=True)
        assert [true for true in worlds if is_start(loaded, true)] == models, init
        nested += any(doubt.kind == "formula" for doubt in loaded.sensor_model.clauses)
    assert nested > 50


def test_a_plan_uses_what_a_formula_ties_together():
    domain = f"""{DOMAIN} (:action x :precondition (b) :effect (g))
        (:action y :precondition (and (c) (d)) :effect (g))"""
    loaded = task(domain, "", "(oneof (and (a) (b)) (and (not (a)) (c) (d)))", "(g)")
    plan = solve(loaded, guarantee="strong").plan
    assert verify(loaded, plan).worst_cost == 2
    assert parse_pddl(*loaded.to_pddl()).fingerprint == loaded.fingerprint
    other = task(domain, "", "(oneof (and (a) (b)) (or (not (a)) (c) (d)))", "(g)")
    assert other.fingerprint != loaded.fingerprint
    assert solve(other).status == "unsolvable"


def test_a_formula_that_leaves_no_doubt_hides_nothing():
    loaded = task("(:predicates (a) (b))", "", "(not (or (a) (not (b))))", "(and (b) (not (a)))")
    assert not hasattr(loaded, "sensor_model")
    assert loaded.is_goal(loaded.initial)


@pytest.mark.parametrize(
    ("init", "cause"),
    [
        ("(oneof (a) (and (a) (b)))", "ruled out"),
        ("(oneof (and) (a))", "ruled out"),
        ("(unknown (or (a) (b)))", "takes atoms"),
        ("(or (a) (imply (b)))", "takes two formulas"),
        ("(or (a) (not (b) (c)))", "takes one formula"),
        ("(or (a) (exists (?x) (b)))", "cannot stand in a formula of :init"),
        ("(or (a) (and (b) " * 150 + "))" * 150, "nested deeper"),
    ],
    ids=lambda given: given[:30],
)
def test_a_faulty_formula_is_refused_with_its_place(init, cause):
    with pytest.raises(PddlError, match=rf"^<problem>:1:\d+: .*{cause}"):
        task(DOMAIN, "", init)
