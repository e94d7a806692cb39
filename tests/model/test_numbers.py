"""Numbers that wrap around, and numbers beyond the floats."""

import json
from decimal import Decimal
from fractions import Fraction

import pytest
from click.testing import CliRunner

from domains import SlipperyVacuum
from planner import BeliefProblem, PlannerError, Problem, check_problem, load_plan, solve, verify
from planner.cli import main

HUGE = 10**5000


class Steps(Problem):
    initial = 0

    def __init__(self, price=1, estimate=0):
        self.price, self.estimate = price, estimate

    def actions(self, state):
        return ["step"]

    def results(self, state, action):
        return [state + 1]

    def is_goal(self, state):
        return state == 3

    def cost(self, state, action, outcome):
        return self.price

    def heuristic(self, state):
        return self.estimate


@pytest.mark.parametrize(
    ("kind", "price"), [("uint8", 100), ("int8", 100), ("int64", 2**62), ("float16", 32768)]
)
def test_narrow_costs_add_up(kind, price):
    numpy = pytest.importorskip("numpy")
    narrow = Steps(getattr(numpy, kind)(price))
    for problem in narrow, BeliefProblem(narrow), Steps(numpy.array(price, kind)):
        plan = solve(problem).plan
        assert plan.worst_cost == verify(problem, plan).worst_cost == 3 * price
        assert json.loads(plan.to_json())["worst_cost"] == 3 * price


@pytest.mark.parametrize("price", [Fraction(1, 3), Decimal("0.1")])
def test_exact_costs_stay_exact(price):
    assert solve(Steps(price)).plan.worst_cost == 3 * price


@pytest.mark.parametrize("estimate", [HUGE, Decimal("1e400")], ids=["int", "decimal"])
def test_a_huge_estimate_is_no_dead_end(estimate):
    assert solve(Steps(estimate=estimate), strategy="greedy").status == "solved"


@pytest.mark.parametrize("name", ["time_limit", "max_states", "memory_limit"])
def test_a_huge_limit_is_no_limit(name):
    assert verify(Steps(), solve(Steps(), **{name: HUGE}).plan, **{name: HUGE}).depth == 3
    with pytest.raises(PlannerError, match=name):
        solve(Steps(), **{name: -HUGE})


def test_other_huge_arguments_are_taken_or_named():
    assert check_problem(Steps(), max_states=HUGE).complete
    assert "No strong plan" in solve(SlipperyVacuum()).explain(time_limit=HUGE)
    with pytest.raises(PlannerError, match="too large"):
        solve(Steps(HUGE))
    done = CliRunner().invoke(main, ["solve", "vacuum", f"--max-states=-{10**400}"])
    assert (done.exit_code, "--max-states must be" in done.output) == (2, True)


@pytest.mark.parametrize("key", ['"cost": 1', '"version": 1'])
def test_a_huge_number_in_a_plan_file_is_named(key, tmp_path):
    path = tmp_path / "plan.json"
    path.write_text(solve(Steps()).plan.to_json().replace(key, key + "0" * 400))
    with pytest.raises(PlannerError, match=key.split('"')[1]):
        load_plan(path)
