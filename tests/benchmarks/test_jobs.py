"""The default on everyday jobs, against costs that were worked out apart from it."""

import pytest

from benchmarks import jobs, more_jobs
from planner import evaluate, solve, verify


@pytest.mark.compiled
def test_a_strong_plan_recovers_cheaply_in_every_branch():
    task = jobs.database(30)
    plan = solve(task, strategy="replan", guarantee="strong").plan
    assert plan.worst_cost == 8 * 30 + 3 + 9 * 2
    assert verify(task, plan).method == "certificate"


@pytest.mark.parametrize(
    "make",
    [
        jobs.fetch,
        lambda: more_jobs.shop(5, 50),
        lambda: more_jobs.queues(6, 3),
        lambda: more_jobs.errands(4, 15),
        lambda: more_jobs.drone(8, 60),
    ],
)
def test_the_default_costs_what_value_iteration_says(make):
    pytest.importorskip("scipy")
    from benchmarks.baseline import Listed

    result = solve(task := make())
    assert (result.optimal, verify(task, result.plan).method) == (True, "certificate")
    least = Listed(task).least_mean_cost()
    assert evaluate(task, result.plan).expected_cost == pytest.approx(least, rel=2e-6)
