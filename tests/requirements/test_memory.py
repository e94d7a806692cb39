"""Plans for random rules, followed by an executor, from a file and as an export."""

import json
import pickle
import re
from functools import partial
from random import Random

import pytest

from planner import (
    Executor,
    GaveUp,
    Problem,
    UsageError,
    evaluate,
    limit_cost,
    limit_faults,
    load_plan,
    require,
    solve,
    verify,
)
from tests.requirements.test_random_rules import SEEDS, ByHand, World, by_values
from tests.support.random_rules import formula_of, holds_on, random_formula


class Plain(Problem):
    """The world as a Python problem."""

    def __init__(self, world):
        self.hand, self.initial = ByHand(world), (False, False, 1)

    def actions(self, state):
        return self.hand.actions((state, 0, 0))

    def chances(self, state, action):
        return [(to[0], chance) for to, chance in self.hand.chances((state, 0, 0), action)]

    def cost(self, state, action, outcome):
        priced = ByHand(self.hand.world, budget=100).chances((state, 0, 0), action)
        return next(to[2] for to, _ in priced if to[0] == outcome)

    def is_fault(self, state, action, outcome):
        counted = ByHand(self.hand.world, faults=1).chances((state, 0, 0), action)
        return next(to[1] == 1 for to, _ in counted if to[0] == outcome)

    def is_goal(self, state):
        return self.hand.is_goal((state, 0, 0))


def exported(plan):
    names = {}
    exec(plan.to_python(), names)
    return names


def run_of(agent, hand, random, shown):
    """The states of one run in the world with hand-made counters, and whether it arrived."""
    state, run = hand.initial, []
    agent.reset()
    for _ in range(2000):
        run.append(state[0])
        try:
            action = agent.step(shown(state[0]))
        except (LookupError, GaveUp) as error:
            if "gives up" not in str(error):
                raise
            return run, False
        if action is None:
            assert hand.is_goal(state)
            return run, True
        assert action in hand.actions(state)
        state = random.choice(hand.chances(state, str(action)))[0]
    raise AssertionError("the run does not end")


@pytest.mark.parametrize("kind", ["model", "rules", "functions", "plain"])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_to_follow_a_plan_keeps_the_rules(seed, kind, tmp_path):
    random = Random(seed)
    world, tree = World(random), random_formula(random, 3, random.randint(1, 3))
    faults, budget = random.choice([None, None, 0, 1, 2]), random.choice([None, None, 4, 6.5])
    guarantee = random.choice(["strong", "strong-cyclic", "strong-cyclic", "best-effort"])
    given = Plain(world) if kind == "plain" else world.task
    tests = {"model": world.conditions, "rules": world.conditions, "plain": world.tests}.get(kind)
    shown = tuple if kind == "plain" else lambda state: dict(zip("abn", state, strict=True))

    def made():
        problem = require(given, formula_of(tree, tests or list(map(by_values, world.tests))))
        problem = problem if faults is None else limit_faults(problem, faults)
        return problem if budget is None else limit_cost(problem, budget)

    strategy = "replan" if kind == "rules" else None
    if (plan := solve(problem := made(), guarantee=guarantee, strategy=strategy).plan) is None:
        return
    plan.save(path := tmp_path / "plan.json")
    module, bare, loaded = exported(plan), load_plan(path), load_plan(path, made())
    assert json.loads(bare.to_json()) == json.loads(plan.to_json())
    for each in plan, bare, loaded:
        assert verify(problem, each).probability == pytest.approx(verify(problem, plan).probability)
        for text in str(each), each.to_dot(), each.to_html(), each.summary():
            assert not re.search("#memory|#faults|#spent|Tracked", text)
    agents = [Executor(plan), Executor(bare), Executor(loaded), module["Agent"]()]
    agents += [exported(bare)["Agent"](), Executor(plan, replan=solve)]
    agents += [Executor(pickle.loads(pickle.dumps(plan)))] if kind == "model" else []
    follow = partial(run_of, hand=ByHand(world, faults, budget), shown=shown)
    for luck in range(6):
        runs = [follow(agent, random=Random(luck)) for agent in agents]
        assert runs == runs[:1] * len(runs)
        run, has_arrived = runs[0]
        assert holds_on(tree, run, world.tests) if has_arrived else guarantee == "best-effort"
    if "action" in module:
        for each in plan, bare, loaded:
            assert len(run) == 1 or each.action(shown(run[0])) == module["action"](shown(run[0]))
    else:
        assert json.loads(plan.to_json())["version"] == 3
        for each in plan, bare, loaded:
            with pytest.raises(UsageError, match="Executor"):
                each.action(shown(run[0]))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_chance_within_a_cost_is_the_chance_under_that_budget(seed):
    task = World(Random(seed)).task
    if (plan := solve(task, guarantee="best-effort").plan) is not None:
        report = evaluate(task, plan)
        for cost in 0.5, 2, 3.5:
            wanted = evaluate(limit_cost(task, cost), plan).probability
            assert report.chance_within(cost) == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_least_budget_is_the_first_that_has_a_plan(seed):
    random = Random(seed)
    task = limit_faults(World(random).task, random.randint(0, 3))
    guarantee = random.choice(["strong", "strong-cyclic", "best-effort"])
    budgets = [half / 2 for half in range(16)]
    enough = (b for b in budgets if solve(limit_cost(task, b), guarantee=guarantee).plan)
    if least := next(enough, None):
        text = solve(limit_cost(task, 0), guarantee=guarantee).explain(time_limit=60)
        assert float(re.search(r"least budget .* is ([\d.]+)\.", text)[1]) == least
