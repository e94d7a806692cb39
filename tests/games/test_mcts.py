import math
from functools import cache
from random import Random

import pytest

from domains import ConnectFour, Pig, TicTacToe
from planner import ModelError, MonteCarlo, Player, UsageError, decide
from tests.support.mcts_games import Bandit, RandomGame, Treadmill


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.filterwarnings("ignore:margin_weight is used only")
def test_exact_is_the_true_value_on_any_budget_and_is_reached_in_the_end(seed):
    rng = Random(seed)
    for _ in range(25):
        game = RandomGame(rng)
        options = rng.choice(
            [
                {},
                {"margin_weight": 0.1},
                {"evaluation": lambda state, game=game: game.utilities[state % 3]},
                {"priors": lambda state, actions: [1 + i for i in range(len(actions))]},
                {"simulation_cost": 0},
            ]
        )
        player = MonteCarlo(game, seed=seed, **options)
        for budget in (0, 1, 3, 10, 30, 5000):
            decision = player.decide(simulations=budget)
            assert decision.stats.simulations <= budget
            assert (decision.action is None) == (game.to_move(0) is Player.CHANCE)
            if decision.exact:
                assert decision.value == pytest.approx(game.value(0))
                assert decision.stop_reason == "proved"
                state = 0
                for action in decision.line:
                    state = game.result(state, action)
                    assert game.value(state) == pytest.approx(game.value(0))
        assert decision.exact or game.has_chance or "simulation_cost" in options


@pytest.mark.parametrize("max_nodes", [1, 8, 30, 10_000])
def test_proofs_stay_true_as_the_tree_is_reused_and_cut_back(max_nodes):
    rng, proofs = Random(max_nodes), 0
    for seed in range(60):
        game = RandomGame(rng)
        player, state = MonteCarlo(game, seed=seed, max_nodes=max_nodes), 0
        while not game.is_terminal(state):
            decision = player.decide(state, simulations=60)
            assert player.size <= max(max_nodes, 4)
            if decision.exact and decision.action is not None:
                proofs += 1
                assert decision.value == pytest.approx(game.value(state))
                assert game.value(game.result(state, decision.action)) == pytest.approx(
                    decision.value
                )
            state = game.result(state, rng.choice(game.actions(state)))
    assert proofs > 30


def test_tic_tac_toe_is_proved_a_draw():
    decision = decide(
        TicTacToe(), TicTacToe().result(TicTacToe().initial, 4), "mcts", simulations=10**5, seed=0
    )
    assert (decision.value, decision.exact) == (0, True)
    assert decision.action in (0, 2, 6, 8)


@pytest.mark.shared
def test_connect_four_scores_are_proved_not_just_their_signs(shared):
    game = ConnectFour()
    for line in (shared / "games/connect4/Test_L3_R1").read_text().splitlines()[:40]:
        moves, score = line.split()
        state = game.parse(moves)
        decision = decide(game, state, "mcts", simulations=50_000, seed=0)
        assert (decision.exact, decision.value * game.to_move(state)) == (True, int(score))


@pytest.mark.parametrize("bounds", [(-1, 1), None])
@pytest.mark.parametrize("budget", [{"simulations": 0}, {"simulations": 50}, {"time_limit": 0}])
def test_a_win_in_one_is_never_missed(bounds, budget):
    game = TicTacToe()
    game.utility_bounds = bounds
    state = game.initial
    for cell in (0, 3, 1, 4):
        state = game.result(state, cell)
    for seed in range(5):
        decision = decide(game, state, "mcts", seed=seed, **budget)
        assert (decision.action, decision.value) == (2, 1)


def test_a_proved_win_is_played_out_in_a_game_that_could_go_on_for_ever():
    game = Treadmill(exit_at=4)
    player, state = MonteCarlo(game, seed=0, playout_limit=5), game.initial
    for _ in range(4):
        decision = player.decide(state, simulations=2000)
        assert decision.exact
        state = game.result(state, decision.action)
    assert game.is_terminal(state)


def test_endless_playouts_count_as_draws_and_heed_the_clock():
    game = Treadmill(exit_at=None)
    decision = decide(game, algorithm="mcts", simulations=20, playout_limit=50)
    assert (decision.value, decision.exact, decision.stop_reason) == (0, False, "simulations")
    decision = decide(game, algorithm="mcts", time_limit=0.01, playout_limit=10**15)
    assert (decision.stop_reason, decision.stats.simulations) == ("time", 0)
    assert decision.action in game.actions(game.initial)


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("mover", [Player.MAX, Player.MIN])
@pytest.mark.parametrize("pays", [(-1, 1), (1000, 1000.001), (-5e6, -1e6)])
def test_the_scale_of_utility_does_not_matter(declared, mover, pays):
    game = Bandit([0.5, 0.8, 0.2, 0.6], mover, pays, declared)
    decision = decide(game, algorithm="mcts", simulations=800, seed=1)
    odds = 0.8 if mover is Player.MAX else 0.2
    assert game.odds[decision.action] == odds
    assert (decision.value - pays[0]) / (pays[1] - pays[0]) == pytest.approx(odds, abs=0.07)


def test_selection_follows_the_textbook_rule():
    game = Bandit([1, 0], pays=(0, 1))
    player = MonteCarlo(game, seed=0, exploration=1.5)
    player.decide(simulations=200)
    visits = [1, 1]
    while (total := sum(visits)) < 200:
        bounds = [game.odds[arm] + 1.5 * math.sqrt(math.log(total) / visits[arm]) for arm in (0, 1)]
        visits[bounds.index(max(bounds))] += 1
    picture = player.to_dot(depth=1)
    assert f'"{visits[0]}/{visits[0]}"' in picture
    assert f'"0/{visits[1]}"' in picture


def test_the_picture_counts_wins_for_the_chooser_and_draws_as_half():
    class Quoted(Bandit):
        def describe_action(self, state, action):
            return 'say "hi"'

    player = MonteCarlo(Quoted([0], Player.MIN), seed=0)
    with pytest.raises(UsageError, match="no tree"):
        player.to_dot()
    player.decide(simulations=7)
    assert '"7/7"' in player.to_dot(depth=1)
    assert r'" say \"hi\" "' in player.to_dot()
    player = MonteCarlo(Treadmill(None), playout_limit=1)
    player.decide(simulations=7)
    assert '"3.5/7"' in player.to_dot()


def test_a_seed_fixes_the_result():
    def run(seed):
        decision = decide(ConnectFour(), algorithm="mcts", simulations=200, seed=seed)
        return decision.value, decision.line, decision.stats.nodes

    assert run(1) == run(1) != run(2)


@pytest.mark.compiled
def test_a_very_deep_tree_is_searched_and_freed_without_recursion():
    decision = decide(Bandit([0.5]), algorithm="mcts", simulations=1100)
    assert len(decision.line) == 1100


def test_careful_playouts_see_what_random_ones_miss():
    game = ConnectFour()
    state = game.parse("44556")  # X has an open three

    def value(careful, seed):
        return decide(
            game, state, "mcts", simulations=1, seed=seed, prove=False, careful=careful
        ).value

    assert {value(True, seed) for seed in range(20)} == {18}
    assert len({value(False, seed) for seed in range(20)}) > 1


def test_the_tree_is_kept_between_moves():
    game = ConnectFour()
    player = MonteCarlo(game, seed=0)
    first, reply = player.decide(simulations=1000).line[:2]
    player.decide(game.parse(f"{first}{reply}"), simulations=0)
    assert player.size > 30
    player.decide(game.initial, simulations=0)
    assert player.size == 8


def test_priors_steer_the_search_and_an_evaluation_replaces_the_playout():
    class Steered(Bandit):
        def priors(self, state, actions):
            return [90 if action == 2 else 1 for action in actions]

        def evaluate(self, state):
            return 0.25

        def playout(self, state, rng):
            raise AssertionError("no playout was wanted")

    decision = decide(Steered([0.5] * 5), algorithm="mcts", simulations=20, evaluation=True)
    assert (decision.action, decision.value) == (2, 0.25)


class Oracle:
    """A network that knows tic-tac-toe."""

    @cache  # noqa: B019
    def value(self, state):
        return (
            decide(TicTacToe(), state).value
            if not TicTacToe().is_terminal(state)
            else TicTacToe().utility(state)
        )

    def predict(self, state, actions):
        game = TicTacToe()
        values = [game.to_move(state) * self.value(game.result(state, move)) for move in actions]
        return [1.01 + value for value in values], max(values)


def test_a_network_is_asked_only_about_players_turns():
    class Hopeful:
        def predict(self, state, actions):
            assert game.to_move(state) is not Player.CHANCE
            return [1] * len(actions), 0.5

    game = Pig(target=100)
    decision = decide(game, algorithm="mcts", simulations=1, network=Hopeful())
    chosen = game.result(game.initial, decision.action)
    assert game.to_move(chosen) is Player.CHANCE
    assert decision.value == pytest.approx(0.5 * 5 / 6 - 0.5 / 6)  # a 1 passes the turn


def test_a_network_guides_both_searches():
    game = TicTacToe()
    state = game.initial
    for cell in (8, 7, 6):
        state = game.result(state, cell)
    assert decide(game, state, "mcts", simulations=1, network=Oracle()).action == 4
    plain, guided = (
        decide(game, state, ordering=["game"], table=False, network=network)
        for network in (None, Oracle())
    )
    assert guided.value == plain.value
    assert guided.stats.nodes < plain.stats.nodes
    assert "order" not in vars(game)


@pytest.mark.parametrize(
    ("hook", "answer", "message"),
    [
        ("playout", math.nan, "NaN"),
        ("playout", 2, "outside the utility_bounds"),
        ("playout", "1", "return a number"),
        ("actions", [], "no moves"),
        ("to_move", 2, "to_move"),
        ("priors", [1], "2 numbers"),
        ("priors", [1, -1], "none negative"),
        ("value_bounds", (1, -1), "value_bounds"),
    ],
)
def test_a_faulty_hook_is_named(hook, answer, message):
    game = Bandit([0.5, 0.5])
    setattr(game, hook, lambda *_: answer)
    with pytest.raises(ModelError, match=message):
        decide(game, algorithm="mcts", simulations=5)


@pytest.mark.parametrize(
    "option",
    [
        {"simulations": -1},
        {"simulations": 1.5},
        {"time_limit": math.nan},
        {"exploration": -1},
        {"margin_weight": 2},
        {"max_nodes": 0},
        {"simulation_cost": -1},
        {"seed": "x"},
        {"network": "net.pt"},
        {"priors": 3},
        {"careful": True},
        {"misspelt": 1},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(UsageError, match=next(iter(option))):
        decide(Bandit([0.5]), algorithm="mcts", **option)
