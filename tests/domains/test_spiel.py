import sys

import pytest

from domains import OpenSpielGame
from planner import MissingExtra, Player, UsageError, decide


@pytest.fixture
def pyspiel():
    return pytest.importorskip("pyspiel")


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(MissingExtra, match=r"andor-planner\[spiel\]"):
        OpenSpielGame("tic_tac_toe")


def test_tic_tac_toe_has_the_known_node_count(pyspiel):
    game = OpenSpielGame(pyspiel.load_game("tic_tac_toe"))
    plain = decide(game, table=False, ordering=False, prefer_quick=False)
    assert (plain.value, plain.stats.nodes) == (0, 18_297)


def test_transpositions_are_merged_only_on_request(pyspiel):
    for merge in (False, True):
        game = OpenSpielGame("tic_tac_toe", transpositions=merge)
        assert (game.key(game.parse("0 4 1")) == game.key(game.parse("1,4,0"))) == merge


def test_chance_nodes_give_openspiels_own_value(pyspiel):
    from open_spiel.python.algorithms.minimax import expectiminimax

    game = OpenSpielGame("pig(winscore=3)", horizon=5, diceoutcomes=3)
    expected, _ = expectiminimax(game.initial.native, 50, None, 0)
    assert 0 < expected < 1
    assert decide(game).value == pytest.approx(expected)


def test_moves_are_read_by_name_or_number(pyspiel):
    game = OpenSpielGame("tic_tac_toe")
    state = game.parse("x(1,1) o(0,0) 8")
    assert (state.history, game.to_move(state)) == ((4, 0, 8), Player.MIN)
    with pytest.raises(UsageError, match="not a legal move"):
        game.parse("4 4")
    with pytest.raises(UsageError, match="over before the move '8'"):
        game.parse("0 3 1 4 2 8")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("kuhn_poker", "imperfect information"),
        ("matrix_rps", "simultaneously"),
        ("pig(players=3)", "for 3, not two"),
        ("matrix_pd", "not zero-sum"),
        ("tic-tac-toe", "did you mean tic_tac_toe"),
        ("pig(sides=3)", "cannot load pig"),
        (7, "expected a game's name"),
    ],
)
def test_other_kinds_of_game_are_refused_with_the_reason(pyspiel, name, reason):
    with pytest.raises(UsageError, match=reason):
        OpenSpielGame(name)


def test_a_changed_list_of_actions_makes_no_move_legal(pyspiel):
    game = OpenSpielGame("tic_tac_toe")
    game.actions(game.initial).append(99)
    with pytest.raises(UsageError, match="not a legal action"):
        game.result(game.initial, 99)
