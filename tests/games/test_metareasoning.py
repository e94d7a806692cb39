import json
import math
from statistics import NormalDist, mean

import pytest
from click.testing import CliRunner

from domains import ConnectFour, Pig
from planner import MonteCarlo, Player, decide
from planner.cli import main
from planner.games.mcts import metareasoning
from planner.games.mcts import player as mcts
from tests.support.mcts_games import Bandit


def runs(game, seeds=4, **options):
    return [decide(game, algorithm="mcts", seed=seed, **options) for seed in range(seeds)]


def effort(game, **options):
    return mean(decision.stats.simulations for decision in runs(game, **options))


def test_close_choices_and_cheap_simulations_get_more_thought():
    close, clear = Bandit([0.5, 0.52, 0.1]), Bandit([0.1, 0.9, 0.1])
    assert effort(close, simulation_cost=2e-4) > 2 * effort(clear, simulation_cost=2e-4) > 0
    assert effort(close, simulation_cost=2e-4) > 2 * effort(close, simulation_cost=1e-2)
    assert effort(close, simulation_cost=10) == 0


@pytest.mark.parametrize(("mover", "best"), [(Player.MAX, 1), (Player.MIN, 2)])
@pytest.mark.parametrize("declared", [True, False])
def test_it_finds_the_best_move_and_says_why_it_stopped(mover, best, declared):
    game = Bandit([0.5, 0.85, 0.15, 0.5], mover, declared=declared)
    for decision in runs(game, simulation_cost=1e-4):
        assert (decision.action, decision.stop_reason, decision.exact) == (best, "time-cost", False)


def test_costs_are_in_the_units_of_utility_and_a_seed_fixes_the_result():
    small, large = Bandit([0.4, 0.6]), Bandit([0.4, 0.6], pays=(-1024, 1024))
    assert effort(small, simulation_cost=1e-3) == effort(large, simulation_cost=1.024)


def test_time_is_charged_at_the_measured_speed(monkeypatch):
    clock = [0.0]

    class Slow(Bandit):
        def playout(self, state, rng):
            clock[0] += 0.25
            return super().playout(state, rng)

    for module in (mcts, metareasoning):
        monkeypatch.setattr(module, "monotonic", lambda: clock[0])
    game = Slow([0.4, 0.6])
    assert effort(game, time_cost=0.004) == effort(game, simulation_cost=0.001) > 10


def test_budgets_still_cap_it():
    game = Bandit([0.5, 0.5])
    (decision,) = runs(game, 1, simulation_cost=0, simulations=33)
    assert (decision.stats.simulations, decision.stop_reason) == (33, "simulations")
    assert runs(game, 1, time_cost=0, time_limit=0)[0].stop_reason == "time"


def test_no_thought_is_spent_where_there_is_no_choice():
    (decision,) = runs(Bandit([0.5]), 1, time_cost=1e-9)
    assert (decision.stats.simulations, decision.stop_reason) == (0, "forced")
    game = ConnectFour()
    decision = MonteCarlo(game, time_cost=1e-9).decide(game.parse("41424"))
    assert (decision.action, decision.stats.simulations, decision.stop_reason) == (4, 0, "settled")


def test_a_chance_node_gets_its_value_whatever_the_cost():
    game = Pig(target=2)
    state = game.result(game.initial, next(iter(game.actions(game.initial))))
    decision = decide(game, state, "mcts", seed=0, simulation_cost=1)
    assert decision.action is None
    assert decision.value == pytest.approx(2 * 6 / 7 - 1, abs=0.1)


@pytest.mark.parametrize(("gap", "spread"), [(0, 1), (0.3, 0.2), (0.05, 0.4)])
def test_the_expected_gain_is_the_integral_that_it_stands_for(gap, spread):
    step, belief = spread / 200, NormalDist(0, spread)
    integral = math.fsum(k * step * belief.pdf(gap + k * step) * step for k in range(2000))
    assert metareasoning._overtaking(gap, spread) == pytest.approx(integral, rel=1e-3)


def test_the_commands_reach_it(tmp_path):
    def planner(line):
        result = CliRunner().invoke(main, line.split())
        assert result.exit_code == 0, result.output
        return result

    command = "decide connect-four 44 --algorithm mcts --seed 1 --json"
    assert (
        json.loads(planner(f"{command} --simulation-cost 0.05").stdout)["stop_reason"]
        == "time-cost"
    )
    drawn = planner(f"{command} --simulations 20 --evaluation -o {tmp_path / 'tree.dot'}")
    assert json.loads(drawn.stdout)["stats"]["simulations"] == 20
    assert "/20" in (tmp_path / "tree.dot").read_text()
    played = planner(
        "play tic-tac-toe --max alphabeta --min mcts:exploration=1 --simulations 3000 --seed 0"
    )
    assert "A draw" in played.stdout
    assert "simulations is used only by the algorithm mcts" in played.stderr
