import pytest
from click.testing import CliRunner

from planner.cli import main


def play(*words, typed=""):
    return CliRunner().invoke(main, ["play", *words], input=typed)


def test_an_illegal_move_is_explained_and_asked_again():
    done = play("connect-four", "--min", "human", typed="1\n9\nhelp\n2\n1\n2\n1\n2\n1\n")
    assert done.exit_code == 0
    assert done.stdout.count("Your move (MIN)") == 5
    assert "Type quit, or one of:" in done.stdout
    assert done.stdout.count(" plays ") == 7
    assert "MAX wins" in done.stdout


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("", "the input ended"), ("quit\n", "you quit"), (b"\xff\x1b[2J\n", "the input ended")],
)
def test_a_person_can_leave(typed, reason):
    done = play("tic-tac-toe", "--max", "engine", "--min", "human", typed=typed)
    assert done.exit_code == 0
    assert done.stdout.count("MAX plays") == 1
    assert done.stdout.endswith(f"unfinished: {reason}.\n")
    assert "\x1b" not in done.stdout


def test_two_engines_draw_at_tic_tac_toe():
    done = play("tic-tac-toe", "--max", "alphabeta:table=false", "--depth", "9")
    assert done.stdout.endswith("A draw (utility 0 for MAX).\n")


def test_a_seed_fixes_the_dice():
    words = ["backgammon", "--max", "random", "--min", "engine:depth=1", "--seed"]
    first, again, other = (play(*words, seed).stdout for seed in "112")
    assert first == again != other
    assert "Chance gives" in first
    assert "MIN wins" in first


def test_a_game_can_be_cut_short():
    done = play("backgammon", "--max", "random", "--min", "random", "--max-moves", "3")
    assert (done.stdout.count(" plays "), "unfinished" in done.stdout) == (3, True)


@pytest.mark.parametrize(
    ("player", "message"),
    [("oracle", "not a player"), ("alphabeta:3", "not a player"), ("engine:dept=3", "no option")],
)
def test_a_bad_player_is_refused_before_the_game(player, message):
    done = play("tic-tac-toe", "--min", player)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
