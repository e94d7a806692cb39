"""Plans from an environment's table, run in the environment itself."""

import statistics
from types import SimpleNamespace

import pytest

from planner import Executor, ModelError, UsageError, evaluate, from_gymnasium, load_plan, solve

gymnasium = pytest.importorskip("gymnasium")


def make(name, **options):
    """The newest version of it, with no step limit."""
    newest = max(key for key in gymnasium.registry if key.startswith(f"{name}-v"))
    return gymnasium.make(newest, max_episode_steps=-1, **options)


def episode(env, step, seed, discount, most):
    (observation, _), total = env.reset(seed=seed), 0
    for count in range(most):
        observation, reward, ended, _, _ = env.step(step(observation))
        total += discount**count * reward
        if ended:
            break
    return total


@pytest.mark.parametrize(("discount", "horizon"), [(0.95, None), (1, 40)])
@pytest.mark.parametrize("slips", [False, True])
@pytest.mark.parametrize("name", ["FrozenLake", "Taxi", "CliffWalking"])
def test_plans_earn_their_bounds(name, slips, discount, horizon):
    env = make(name, **{"is_rainy" if name == "Taxi" else "is_slippery": slips})
    problem = from_gymnasium(env)
    result = solve(problem, objective="reward", discount=discount, horizon=horizon)
    assert result.optimal
    assert evaluate(problem, result.plan).expected_reward == pytest.approx(result.bounds[0], 2e-6)
    executor, totals = Executor(result.plan), []
    for seed in range(200):
        executor.reset()
        totals.append(episode(env, executor.step, seed, discount, horizon or 400))
    error = 4 * statistics.stdev(totals) / len(totals) ** 0.5
    assert statistics.mean(totals) == pytest.approx(result.bounds[0], rel=1e-5, abs=error)


def test_a_step_limit_changes_the_best_plan():
    lake = from_gymnasium(make("FrozenLake", map_name="8x8"))
    likeliest, timely = solve(lake, guarantee="best-effort"), solve(lake, horizon=100)
    assert "never ends" not in str(solve(lake, discount=0.9).plan)
    assert likeliest.bounds == pytest.approx((1, 1))
    assert solve(lake).bounds == pytest.approx((1, 1), 2e-6)
    assert evaluate(lake, likeliest.plan, horizon=100).expected_reward < 0.6
    assert timely.bounds == pytest.approx((0.6407, 0.6407), abs=1e-4)


@pytest.mark.parametrize("horizon", [None, 14])
def test_saved_plans_take_every_start(tmp_path, horizon):
    env = make("Taxi")
    plan = solve(problem := from_gymnasium(env), discount=0.9, horizon=horizon).plan
    plan.save(path := tmp_path / "taxi.json")
    exec(plan.to_python(), export := {})
    agents = [Executor(plan), Executor(path), Executor(load_plan(path, problem)), export["Agent"]()]
    for seed in range(20):
        for agent in agents:
            agent.reset()
        assert len({episode(env, agent.step, seed, 0.9, 14) for agent in agents}) == 1


@pytest.mark.parametrize(
    ("env", "message"),
    [
        (lambda: make("CartPole"), "CartPole-v. has no table"),
        (lambda: make("Taxi", fickle_passenger=True), "fickle"),
        (lambda: gymnasium.wrappers.TransformReward(make("Taxi"), abs), "TransformReward"),
        (lambda: "Taxi", "gymnasium.make"),
    ],
)
def test_refusals(env, message):
    with pytest.raises(UsageError, match=message):
        from_gymnasium(env())


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([(0.5, 0, 1, False)], "add up to 0.5"),
        ([(1.0, 0, float("nan"), False)], "finite"),
        ([(1.0, 0, 1)], r"P\[0\]\[0\]"),
        ([(1.0, 7, 1, False)], "no state 7"),
    ],
)
def test_a_faulty_table_is_named(row, message):
    env = SimpleNamespace(P={0: {0: row}}, initial_state_distrib=[1.0])
    env.unwrapped = env
    with pytest.raises(ModelError, match=message):
        solve(from_gymnasium(env), discount=0.5)
