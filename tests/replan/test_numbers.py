"""`replan` on tasks with numbers: true verdicts, true certificates, and wide ranges."""

import os
from random import Random

import attrs
import pytest

from planner import solve, verify
from planner.portfolio.strategies import Replan
from planner.replan.techniques import Techniques
from tests.replan.numeric_tasks import all_states, check_rules, options_of, random_task, winning

SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", "80")))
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
            result = solve(task, strategy=strategy, guarantee=guarantee, time_limit=10)
            assert result.status == ("solved" if solvable else "unsolvable"), seed
            if solvable:
                assert verify(task, result.plan).method == "certificate", seed
                check_rules(task, result.plan.rules, states)
                ranged += any(rule.ranges for rule in result.plan.rules)
        verdicts.add(solvable)
    assert verdicts == {True, False}
    assert ranged > len(SEEDS) / 5
