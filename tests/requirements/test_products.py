"""What the products are made to be quick at, by counts of work."""

import os
import runpy
from math import comb
from pathlib import Path
from random import Random

import pytest

from planner import (
    Model,
    Outcome,
    PddlError,
    Problem,
    always,
    evaluate,
    limit_cost,
    limit_faults,
    parse_pddl,
    require,
    solve,
    verify,
)
from planner.transforms.monitored import Monitored
from tests.support.random_numeric_pddl import Generator, random_numeric_task
from tests.support.small_pddl import task

QUORUM = Path(__file__).parents[2] / "examples" / "quorum.py"


@pytest.mark.compiled
def test_a_quorum_and_two_faults_cost_no_more_than_one_node_at_a_time():
    problem = runpy.run_path(str(QUORUM))["database"](30)
    result = solve(problem, guarantee="strong")
    assert result.plan.worst_cost == 8 * 30 + 3 + 9 * 2
    assert result.stats.expanded < 30_000


def stairs(cost=1):
    """Ten steps up, each of which works half of the time; or a fall from which none leads on."""
    model = Model()
    height = model.variable("height", range(-1, 11), 0)
    ends = {"up": Outcome({height: height + 1}, 0.5), "slip": {}}
    model.action("climb", [height >= 0, height < 10], outcomes=ends, cost=cost)
    model.action("jump", height >= 0, {height: -1})
    return model.task(height == 10), height


class Stairs(Problem):
    initial = 0

    def actions(self, state):
        return ["climb"]

    def chances(self, state, action):
        return [(state + 1, 0.5), (state, 0.5)]

    def is_goal(self, state):
        return state == 10


@pytest.mark.parametrize(
    ("problem", "budget"),
    [
        (stairs()[0], 25),
        (stairs(0.1)[0], 2.5),
        (Stairs(), 25.9),
        (require(Stairs(), always(lambda state: state < 11)), 25),
    ],
)
def test_a_budget_does_not_multiply_the_states_that_are_expanded(problem, budget):
    limited, chance = limit_cost(problem, budget), sum(comb(25, n) for n in range(10, 26)) / 2**25
    result = solve(limited, guarantee="best-effort")
    assert result.optimal
    assert result.bounds[0] <= chance <= result.bounds[1]
    assert evaluate(limited, result.plan).probability == pytest.approx(chance)
    assert result.stats.expanded < 20
    assert solve(limit_cost(problem, budget / 3), guarantee="best-effort").status == "unsolvable"


def test_a_budget_is_searched_where_steps_cost_nothing():
    result = solve(limit_cost(stairs(0)[0], 0), guarantee="best-effort")
    assert result.bounds == pytest.approx((1, 1))


def test_a_fault_that_cannot_happen_breaks_no_requirement():
    model = Model()
    at = model.variable("at", ["bank", "river", "home"], "bank")
    model.action("leap", outcomes={"ok": {at: "home"}, "fall": Outcome({at: "river"}, 0.1)})
    dry = require(model.task(at == "home"), always(at != "river"))
    assert verify(limit_faults(dry, 0), solve(limit_faults(dry, 0)).plan).worst_cost == 1
    assert solve(limit_faults(dry, 1)).plan is None


def test_a_formula_that_splits_without_end_is_refused_at_its_place():
    formula = "(p)"
    for _ in range(24):
        formula = f"(until (and (next (p)) (next (q))) (or (next (q)) {formula}))"
        formula = f"(release (or (next (p)) (next (q))) (and (next (p)) {formula}))"
    domain = "(:predicates (p) (q)) (:action a :effect (oneof (p) (q) (and (not (p)) (not (q)))))"
    with pytest.raises(PddlError, match=r"<problem>:1:\d+: the requirement .* past the limit"):
        solve(task(domain, goal=formula))


@pytest.mark.filterwarnings("ignore::planner.PddlWarning")
def test_regression_through_derived_facts_and_conditional_effects_is_exact():
    verdicts = set()
    for seed in range(int(os.environ.get("PLANNER_TEST_SEEDS", 60))):
        domain, problem = random_numeric_task(seed, ("when", "derived", "quantifiers"))
        generator = Generator(random := Random(seed), {"quantifiers", "products"})
        generator.atoms += ["(fit {})"] * (3 if "(fit" in domain else 0)
        form = random.choice(["(always (or {} {}))", "(sometime-before {} {})", "(until {} {})"])
        text = form.format(generator.condition([]), generator.condition([]))
        ruled = require(parse_pddl(domain, problem), text)
        listed = Monitored(ruled.original, ruled.rules)
        wanted = solve(listed, guarantee="strong-cyclic", strategy="bfs", max_states=200)
        if wanted.limit is None:
            found = solve(ruled, max_states=20_000)
            assert found.status == wanted.status, seed
            assert found.plan is None or verify(ruled, found.plan), seed
            verdicts.add(found.status)
    assert len(verdicts) == 2
