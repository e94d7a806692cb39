"""A plan as a behaviour tree, ticked by py_trees against simulated worlds."""

import random
from collections import Counter

import pytest

from benchmarks.jobs import fetch, lab
from benchmarks.workloads import lamps_contingent
from domains import ErraticVacuum, SlipperyGrid
from planner import (
    Executor,
    Model,
    Problem,
    UsageError,
    before,
    eventually,
    limit_cost,
    load_plan,
    require,
    solve,
)

py_trees = pytest.importorskip("py_trees")
Status = py_trees.common.Status


class World:
    """Each action takes a few ticks, and then says at random that it has failed or succeeded."""

    def __init__(self, problem, seen=None):
        self.problem, self.rng, self.seen = problem, random.Random(0), seen or (lambda x: x)
        self.reset()

    def reset(self):
        self.state, self.running, self.history = self.problem.initial, None, []

    def look(self):
        assert self.running is None
        return self.seen(self.state)

    def act(self, action):
        assert self.running in (None, action)
        self.running = action
        if self.rng.random() < 0.3:
            return Status.RUNNING
        own = next(x for x in self.problem.actions(self.state) if x == action)
        self.history.append((self.seen(self.state), action))
        self.state, self.running = (
            self.rng.choice(list(self.problem.results(self.state, own))),
            None,
        )
        return self.rng.choice([Status.SUCCESS, Status.FAILURE])


def finish(root, leaves=None):
    for _ in range(10_000):
        for node in root.tick():
            if leaves is not None and not node.children and node.status is not Status.FAILURE:
                leaves[node.name] += 1
        if root.status is not Status.RUNNING:
            return root.status
    raise AssertionError("the tree never ends")


def check_runs(plan, world, runs):
    """Each run arrives by the plan's actions, all of which the tree's own conditions select."""
    root, leaves = plan.to_py_trees(world.act, world.look), Counter()
    for _ in range(runs):
        world.reset()
        assert finish(root, leaves) is Status.SUCCESS
        assert world.problem.is_goal(world.state)
        executor = Executor(plan)
        assert all(executor.step(seen) == action for seen, action in world.history)
    assert not any("off its own runs" in name for name in leaves)
    return root


def test_the_lab_robot_arrives_in_every_run():
    task = lab()
    root = check_runs(solve(task).plan, World(task, task.values), 200)
    drawn = py_trees.display.unicode_tree(root)
    assert "at = dock?" in drawn
    assert "grasp" in drawn
    assert "charge" in py_trees.display.dot_tree(root).to_string()


def round_trip():
    model = Model("round trip")
    at = model.variable("at", range(4), 1)
    model.action("up", at < 3, outcomes={"moves": {at: at + 1}, "stalls": {}})
    model.action("down", at > 0, {at: at - 1})
    task = model.task(at == 0)
    return task, require(task, eventually(at == 3), before(at == 3, at == 0)), task.values


def both_rooms():
    problem = ErraticVacuum()
    return problem, require(problem, eventually(lambda state: state == 2)), None


def plain_fetch():
    task = fetch()
    return task, task, task.values


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize(
    "job", [round_trip, both_rooms, plain_fetch, lambda: (ErraticVacuum(),) * 2 + (None,)]
)
def test_plans_run_with_their_memory_and_without_their_problem(job, alone, tmp_path):
    original, problem, seen = job()
    plan = solve(problem, guarantee="strong-cyclic").plan
    if alone:
        plan.save(tmp_path / "plan.json")
        plan = load_plan(tmp_path / "plan.json")
    check_runs(plan, World(original, seen), 10)


def test_the_tree_of_a_plan_with_a_budget_fails_where_that_gives_up():
    problem = SlipperyGrid("#O# S~G", slip=0.2)
    plan = solve(limit_cost(problem, 4), guarantee="best-effort").plan
    world, ends = World(problem), Counter()
    root = plan.to_py_trees(world.act, world.look)
    for _ in range(40):
        world.reset()
        ends[finish(root)] += 1
        assert (root.status is Status.SUCCESS) == problem.is_goal(world.state)
        assert len(world.history) <= 4
    assert len(ends) == 2


def test_a_plan_over_percepts_mends_just_the_broken_lamps():
    plan, rng = solve(lamps_contingent(4)).plan, random.Random(0)
    done, works, leaves = [], set(), Counter()

    def act(action):
        done.append(str(action))
        return Status.SUCCESS

    def look():
        return {done[-1].replace("look", "works")} & works if "look" in done[-1] else set()

    root = plan.to_py_trees(act, look)
    for _ in range(10):
        done[:], broken = [], rng.sample(range(4), 2)
        works.clear()
        works.update(f"(works l{n})" for n in range(4) if n not in broken)
        assert finish(root, leaves) is Status.SUCCESS
        assert {x for x in done if "mend" in x} == {f"(mend l{n})" for n in broken}
    assert not any("off its own runs" in name for name in leaves)
    assert plan.to_text("tree").splitlines()[1] == "    if just begun: 1. (look l0)"


def test_off_its_runs_the_tree_acts_only_as_the_plan_is_proved_to():
    task = fetch()
    plan, rng, acted = solve(task).plan, random.Random(0), Counter()
    state, done = {}, []
    root = plan.to_py_trees(lambda x: done.append(x) or Status.RUNNING, lambda: state)
    for _ in range(300):
        place, held = rng.choice(["dock", "shelf", "aisle"]), rng.random() < 0.5
        state.update(at=place, battery=rng.randrange(101), held=held)
        done.clear()
        root.stop(Status.INVALID)
        root.tick_once()
        acted[root.status] += 1
        assert done == ([plan.action(state)] if root.status is Status.RUNNING else [])
        assert (root.status is Status.FAILURE) == ("does not cover" in root.feedback_message)
    assert len(acted) == 3


def test_an_action_must_give_a_status():
    plan = solve(ErraticVacuum()).plan
    with pytest.raises(UsageError, match="act gave None for Suck"):
        plan.to_py_trees(lambda action: None, lambda: 1).tick_once()
    with pytest.raises(UsageError, match="look must be a function"):
        plan.to_py_trees(print, 1)


class Shop(Problem):
    initial = 0

    def actions(self, stock):
        return range(9 - stock)

    def chances(self, stock, order):
        return [(max(stock + order - asked, 0), 0.25) for asked in range(4)]

    def reward(self, stock, order, left):
        return 8 * (stock + order - left) - (6 + 3 * order if order else 0) - 0.2 * left


def test_a_plan_with_a_horizon_tests_the_steps_left_and_ends_there():
    shop = Shop()
    plan, world, leaves = solve(shop, horizon=12).plan, World(shop), Counter()
    assert "if steps left <= " in plan.to_text("tree")
    assert finish(plan.to_py_trees(world.act, world.look), leaves) is Status.SUCCESS
    executor = Executor(plan)
    assert [executor.step(seen) for seen, _ in world.history] == [x for _, x in world.history]
    assert len(world.history) == 12
    assert not any("off its own runs" in name for name in leaves)
