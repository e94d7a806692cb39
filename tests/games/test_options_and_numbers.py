"""No option is ignored in silence, and no number wraps around or overflows."""

import math

import pytest
from click.testing import CliRunner

from domains import ConnectFour, Pig, TicTacToe, TreeGame
from planner import (
    ModelError,
    Player,
    UsageError,
    WeightedFeatures,
    as_problem,
    check_game,
    decide,
    solve,
)
from planner.cli import main
from tests.support.random_games import GraphGame

numpy = pytest.importorskip("numpy")

HUGE = 10**5000  # too long even to print


@pytest.mark.parametrize(
    ("algorithm", "name", "value", "others"),
    [
        ("mcts", "depth", 2, {}),
        ("mcts", "table", False, {}),
        ("mcts", "table_size", 9, {}),
        ("mcts", "ordering", False, {}),
        ("mcts", "prefer_quick", False, {}),
        ("mcts", "quiescence", False, {}),
        ("mcts", "value_bounds", False, {}),
        ("mcts", "playout_limit", 3, {}),
        ("mcts", "careful", True, {"evaluation": True}),
        ("mcts", "margin_weight", 0.5, {"evaluation": True}),
        ("alphabeta", "simulations", 5, {}),
        ("alphabeta", "table_size", 9, {"table": False}),
        ("minimax", "ordering", ["killers"], {}),
        ("minimax", "value_bounds", True, {}),
    ],
)
def test_an_unused_option_gives_a_warning(algorithm, name, value, others):
    with pytest.warns(UserWarning, match=f"^{name} is"):
        decide(ConnectFour(3, 2), algorithm=algorithm, **{name: value}, **others)


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("decide nim 2 --algorithm mcts --depth 2", "depth is not used by mcts"),
        ("play nim 2 --max mcts:table=no --min random", "table is not used by mcts"),
        ("play nim 2 --max random --min random --depth 2", "depth is not used, as no engine"),
        ("play nim 2 --max minimax --min random --algorithm mcts", "algorithm is used only"),
    ],
)
def test_the_commands_warn_too(line, warning):
    done = CliRunner().invoke(main, line.split())
    assert (done.exit_code, done.stderr.count(warning)) == (0, 1)


def test_narrow_features_do_not_wrap():
    features = WeightedFeatures(count=(numpy.int8(100), lambda state: numpy.int8(3)))
    assert (features(None), features.shares(None)) == (300, {"count": 300})


def test_narrow_priors_do_not_wrap():
    def priors(state, actions):
        return numpy.array([56, 200], numpy.uint8)

    game = TreeGame([[[1, 2]], [[1, 2]]])
    assert decide(game, algorithm="mcts", priors=priors, simulations=0, prove=False).action == 1


def test_narrow_value_bounds_do_not_wrap():
    game = GraphGame({0: (Player.MIN, [1])}, [0, -128])
    game.value_bounds = lambda state: numpy.array([-128, 0], numpy.int8)
    assert solve(as_problem(game, at_least=100)).plan.action(0) == 0
    assert check_game(game).complete


def test_numpy_seeds_are_seeds():
    lines = [decide(TicTacToe(), None, "mcts", seed=seed).line for seed in (3, numpy.uint8(3))]
    assert lines[0] == lines[1]


@pytest.mark.parametrize("name", ["depth", "time_limit", "table_size"])
def test_a_huge_budget_is_no_limit(name):
    assert decide(TreeGame(), **{name: HUGE}).value == 3
    with pytest.raises(UsageError, match=name):
        decide(TreeGame(), **{name: -HUGE})


@pytest.mark.parametrize("name", ["exploration", "margin_weight"])
@pytest.mark.parametrize("value", [HUGE, math.inf, math.nan], ids=["huge", "inf", "nan"])
def test_an_absurd_option_is_refused(name, value):
    with pytest.raises(UsageError, match=name):
        decide(TreeGame(), algorithm="mcts", **{name: value})


def test_a_huge_depth_does_not_follow_a_loop_until_memory_ends():
    with pytest.raises(ModelError, match="repeats"):
        decide(Pig(5), algorithm="minimax", depth=HUGE)


def test_a_huge_goal_is_out_of_reach():
    assert solve(as_problem(TreeGame(), at_least=HUGE)).status == "unsolvable"


@pytest.mark.parametrize("algorithm", ["alphabeta", "mcts"])
@pytest.mark.parametrize(
    "game",
    [
        GraphGame({0: (Player.MAX, [1])}, [0, HUGE]),
        GraphGame({0: (Player.CHANCE, [1], [HUGE])}, [0, 0]),
        GraphGame({0: (Player.CHANCE, [1, 1], [1e308, 1e308])}, [0, 0]),
        TreeGame([10**400]),
    ],
)
def test_a_games_absurd_number_is_its_fault(game, algorithm):
    with pytest.raises(ModelError, match=r"in the state|leaf"):
        decide(game, algorithm=algorithm)


@pytest.mark.parametrize("max_states", [300, 10_000])
@pytest.mark.parametrize(("estimate", "winner"), [(5, "MAX"), (-5, "MIN")])
def test_an_evaluation_that_outweighs_a_win_is_found(estimate, winner, max_states):
    game = TicTacToe()
    game.utility_bounds, game.evaluate = None, lambda state: estimate
    with pytest.raises(ModelError, match=f"outweighs a win for {winner}"):
        check_game(game, max_states=max_states)


def test_an_estimate_may_exceed_a_narrow_win():
    assert check_game(GraphGame({0: (Player.MAX, [1, 2])}, [5, 1, 9])).complete
