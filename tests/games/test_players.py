"""`all_moves`, steering, and a player that keeps its table, against plain minimax."""

import random
import threading
from collections import Counter

import pytest

from domains import ConnectFour, Nim, Pig, TicTacToe
from planner import AlphaBeta, MonteCarlo, Player, UsageError, decide
from tests.support.random_games import GraphGame, minimax, random_game

WAYS = [{}, {"algorithm": "minimax"}, {"table_size": 4}, {"ordering": False}, {"seed": 1}]


def by_definition(game, score, state, depth):
    below = depth and depth - 1
    return {action: score(game.result(state, action), below)[0] for action in game.actions(state)}


@pytest.mark.parametrize("cyclic", [False, True])
def test_every_value_is_the_definitions(cyclic):
    for seed in range(150):
        game = random_game(seed, cyclic=cyclic)
        depth = 1 + seed % 5 if cyclic or seed % 2 else None
        wanted, side = by_definition(game, minimax(game), 0, depth), game.to_move(0)
        for way in [*WAYS, {"time_limit": 60}] if depth else [{}, {"seed": 1}, {"time_limit": 60}]:
            decision = decide(game, depth=depth, all_moves=True, **way)
            assert decision.values == pytest.approx(wanted), (seed, way)
            ranked = [side * value for value in decision.values.values()]
            assert ranked == sorted(ranked, reverse=True)
            assert next(iter(decision.values)) == decision.action


def test_every_value_is_right_with_value_bounds_and_a_cursor():
    game, rng = ConnectFour(4, 4), random.Random(0)
    score = minimax(game)
    for _ in range(40):
        state = game.initial
        for _ in range(6):
            state = game.result(state, rng.choice(game.actions(state)))
        decision = decide(game, state, all_moves=True)
        assert decision.values == by_definition(game, score, state, None)
        assert decision.plies_to_end == len(decision.line)


@pytest.mark.parametrize("size", [(4, 4), (5, 3), (3, 5), (4, 5), (5, 4), (6, 3)], ids=str)
def test_the_bounds_of_connect_four_hold(size):
    game, rng, sharp = ConnectFour(*size), random.Random(0), 0
    score = minimax(game)
    for _ in range(150):
        state = game.initial
        while not game.is_terminal(state):
            if game.plies_left(state) <= 9:
                least, most = game.value_bounds(state)
                cursor = game.cursor(state)
                assert (cursor.lower_bound(), cursor.upper_bound()) == (least, most)
                assert least <= score(state, None)[0] <= most, game.describe(state)
                sharp += least < most and 0 in (least, most)
            state = game.result(state, rng.choice(game.actions(state)))
    assert sharp


def test_a_kept_table_never_gives_a_wrong_value():
    for seed in range(150):
        game, rng = random_game(seed), random.Random(seed)
        score = minimax(game)
        player = AlphaBeta(game, table_size=rng.choice([16, 4096]), seed=rng.choice([None, 1]))
        for _ in range(25):
            state, depth = rng.choice(list(game.nodes)), rng.choice([1, 2, 3, 5, None])
            nodes = rng.choice([None, None, 7, 40]) if depth or len(game.nodes) < 20 else 200
            decision = player.decide(state, depth=depth, node_limit=nodes)
            if decision.exact:
                assert decision.value == pytest.approx(score(state, None)[0]), seed
            if nodes is None:
                assert decision.value == pytest.approx(score(state, depth)[0]), seed
            if nodes is None and decision.line:
                after = by_definition(game, score, state, depth)[decision.action]
                assert after == pytest.approx(decision.value), seed


def test_the_table_is_kept():
    player = AlphaBeta(ConnectFour(), depth=7)
    assert player.decide().stats.nodes > 10 * player.decide().stats.nodes


def test_plies_to_end_is_that_of_best_play():
    proved = 0
    for seed in range(200):
        game = random_game(seed, chance=0)
        value, pace = minimax(game)(0, None)
        for decision in (decide(game), decide(game, depth=3), MonteCarlo(game, seed=0).decide()):
            if value and decision.plies_to_end is not None:
                assert decision.plies_to_end == 1000 - abs(pace), seed
                proved += 1
    assert proved > 200
    assert decide(TicTacToe()).plies_to_end == 9
    assert decide(ConnectFour(), depth=4).plies_to_end is None


def test_a_seed_chooses_evenly_among_equal_moves_and_a_margin_among_near_ones():
    game = GraphGame({0: (Player.MIN, [1, 2, 3, 4], None)}, [0, -5, -4, -5, 0])
    for options, moves in [({}, {0, 2}), ({"margin": 1}, {0, 1, 2})]:
        decisions = [decide(game, seed=seed, **options) for seed in range(300)]
        counts = Counter(decision.action for decision in decisions)
        assert counts.keys() == moves
        assert max(counts.values()) < 1.4 * min(counts.values())
        assert {decision.value for decision in decisions} == {-5}
    assert decide(TicTacToe(), seed=5).line == decide(TicTacToe(), seed=5).line


@pytest.mark.parametrize("algorithm", ["alphabeta", "minimax", "mcts"])
@pytest.mark.parametrize("limit", [8, 100, 5000])
def test_a_node_limit_is_kept_and_repeats(algorithm, limit):
    first, again = (decide(ConnectFour(), None, algorithm, node_limit=limit, seed=0) for _ in "12")
    assert (first.stop_reason, first.line) == ("nodes", again.line)
    assert limit // 2 < first.stats.nodes <= limit


@pytest.mark.parametrize("algorithm", ["alphabeta", "mcts"])
@pytest.mark.parametrize("game", [ConnectFour(), Pig()], ids=["cursor", "plain"])
def test_progress_has_a_move_in_hand_and_another_thread_can_stop(game, algorithm):
    stop, heard, reports, answers = threading.Event(), threading.Event(), [], []

    def progress(decision):
        reports.append(decision)
        if len(reports) > 1:
            heard.set()

    def think():
        answers.append(decide(game, None, algorithm, progress=progress, stop=stop, all_moves=True))

    worker = threading.Thread(target=think, daemon=True)
    worker.start()
    assert heard.wait(60)
    stop.set()
    worker.join(60)
    assert (reports[0].stop_reason, answers[0].stop_reason) == ("running", "stopped")
    assert answers[0].stats.nodes >= reports[-1].stats.nodes > reports[0].stats.nodes
    assert answers[0].values.keys() == set(game.actions(game.initial))


def test_a_search_that_may_be_stopped_still_solves():
    game = ConnectFour()
    state = game.parse("52753311433677442422121")
    decision = decide(game, state, stop=threading.Event())
    assert (decision.value, decision.exact) == (decide(game, state).value, True)


@pytest.mark.parametrize(
    "options", [{"stop": True}, {"progress": 1}, {"node_limit": -1}, {"margin": -1}, {"seed": "a"}]
)
def test_a_senseless_option_is_refused(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        decide(Nim(), **options)
