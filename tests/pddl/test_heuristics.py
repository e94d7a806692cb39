import math

import pytest

from planner import UsageError, parse_pddl
from planner.factored import HEURISTIC_NAMES
from planner.factored.relaxation.heuristics import make_heuristic
from tests.support.pddl_oracle import Oracle
from tests.support.random_pddl import random_task

pytestmark = pytest.mark.filterwarnings("ignore::planner.PddlWarning")

# Both goals need `key`: hmax sees the dearer goal, hadd pays for the key twice, and FF once.
SHARED_STEP = """(define (domain d) (:predicates (key) (a) (b) (locked)) (:functions (total-cost))
  (:action fetch :effect (and (increase (total-cost) 2) (oneof (key) (and))))
  (:action first :precondition (key) :effect (and (a) (increase (total-cost) 3)))
  (:action unlock :precondition (key) :effect (and (not (locked)) (increase (total-cost) 1)))
  (:action second :precondition (not (locked)) :effect (and (b) (increase (total-cost) 4))))
(define (problem p) (:domain d) (:init (locked)) (:goal (and (a) (b)))
  (:metric minimize (total-cost)))"""


@pytest.mark.parametrize(("name", "value"), [("hmax", 7), ("lmcut", 10), ("hadd", 12), ("ff", 10)])
def test_the_values_worked_out_by_hand(name, value):
    task = parse_pddl(SHARED_STEP)
    assert make_heuristic(task.ground, name)(task.initial) == value


def test_bytes_that_are_too_short_for_a_state_are_refused():
    with pytest.raises(UsageError, match="not a state"):
        make_heuristic(parse_pddl(SHARED_STEP).ground, "ff")(b"")


def test_sums_that_double_along_a_chain_stay_finite():
    length = 1100
    steps = " ".join(
        f"(:action s{n} :precondition (and (l{n}) (r{n})) :effect (and (l{n + 1}) (r{n + 1})))"
        for n in range(length)
    )
    facts = " ".join(f"(l{n}) (r{n})" for n in range(length + 1))
    task = parse_pddl(
        f"(define (domain d) (:predicates {facts}) {steps})",
        f"(define (problem p) (:domain d) (:init (l0) (r0)) (:goal (l{length})))",
    )
    assert make_heuristic(task.ground, "hadd")(task.initial) < math.inf
    assert make_heuristic(task.ground, "ff")(task.initial) == length


def test_hmax_is_admissible_and_infinity_is_a_proof():
    hopeless = informative = 0
    for seed in range(80):
        texts = random_task(seed)
        task, oracle = parse_pddl(*texts), Oracle(*texts)
        values = {
            name: make_heuristic(task.ground, name)(task.initial) for name in HEURISTIC_NAMES[1:]
        }
        assert values["hmax"] <= values["ff"] + 1e-9 <= values["hadd"] + 2e-9, seed
        if oracle.strong:
            assert values["hmax"] <= oracle.worst_cost + 1e-9, seed
            informative += values["hmax"] > 0
        if math.inf in values.values():
            assert not oracle.strong_cyclic, seed
            hopeless += 1
    assert min(hopeless, informative) > 5


def test_long_preconditions_with_a_common_part_cost_what_they_would_apart():
    common = [f"(c{n})" for n in range(6)]
    own = [f"(o{n})" for n in range(5)]
    makers = " ".join(f"(:action make{n} :effect {fact})" for n, fact in enumerate(common + own))
    users = " ".join(
        f"(:action use{n} :precondition (and {' '.join(common)} {fact}) :effect (g{n}))"
        for n, fact in enumerate(own)
    )
    goals = " ".join(f"(g{n})" for n in range(5))
    task = parse_pddl(
        f"(define (domain d) (:predicates {' '.join(common + own)} {goals}) {makers} {users})",
        f"(define (problem p) (:domain d) (:init) (:goal (and {goals})))",
    )
    values = [make_heuristic(task.ground, name)(task.initial) for name in ("hmax", "hadd", "ff")]
    assert values == [2, 5 * (6 + 1 + 1), 6 + 5 + 5]
