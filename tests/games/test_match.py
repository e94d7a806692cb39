import json

import pytest
from click.testing import CliRunner

from domains import Pig, TicTacToe
from planner import AlphaBeta, MatchOutcome, UsageError, match
from planner.cli import main


def test_a_perfect_player_never_loses_whichever_way_it_is_given():
    game = TicTacToe()
    for player in ("alphabeta:depth=9", AlphaBeta(game), AlphaBeta(game, seed=1).decide):
        outcome = match(game, player, "random", games=20, opening_plies=0)
        assert outcome.losses == 0
        assert 0.5 < outcome.interval[0] < outcome.score <= outcome.interval[1] <= 1


def test_a_pair_has_one_opening_and_the_same_dice_with_the_sides_swapped():
    game = Pig(20)

    def cautious(state):
        return game.actions(state)[hash(state) % len(game.actions(state))]

    points = match(game, cautious, cautious, games=40, opening_plies=3).points
    assert {a + b for a, b in zip(points[::2], points[1::2], strict=True)} == {1}
    assert set(points[::2]) == {0, 1}


def test_processes_change_nothing():
    game = TicTacToe()
    players = "mcts:simulations=20", lambda state: game.actions(state)[0]
    outcome = match(game, *players, games=12, seed=3)
    assert outcome == match(game, *players, games=12, seed=3, processes=2)


def test_the_interval_is_wilsons_and_wider_for_pairs_that_agree():
    assert MatchOutcome((1, 0) * 50).interval == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert MatchOutcome((1, 1, 0, 0) * 25).interval == pytest.approx((0.3664, 0.6336), abs=1e-4)
    assert match(TicTacToe(), "random", "random", 4, max_plies=1).unfinished == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 3}, "must be even"),
        ({"second": "human"}, "not a player"),
        ({"second": AlphaBeta}, "not a player"),
        ({"second": lambda state: "up"}, "second player chose 'up'"),
        ({"second": lambda state: "up", "processes": 2}, "second player chose 'up'"),
        ({"opening_plies": 9}, "use fewer"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(UsageError, match=message):
        match(TicTacToe(), **{"first": "random", "second": "random"} | options)


def run(words, typed=None):
    done = CliRunner().invoke(main, words.split(), input=typed)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_the_commands():
    words = "match tic-tac-toe alphabeta:depth=9 random --games 6 --opening-plies 0"
    assert json.loads(run(f"{words} --json"))["losses"] == 0
    assert "over 6 games" in run(words)
    values = json.loads(run("decide connect-four 112233 --all-moves --depth 2 --json"))["values"]
    assert (values[0], len(values)) == ({"action": "4", "value": 18}, 7)


def test_undo_and_hint():
    printed = run("play connect-four:4,4 --depth 1", "undo\n1\nundo\nhint\nquit\n")
    assert "no move of yours" in printed
    start, after = printed.partition("Your move")[0], printed.partition("Taken back.\n")[2]
    assert after.startswith(start)
    assert "All moves: " in after
