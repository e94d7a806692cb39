import attrs
import pytest

from domains.game_fixtures import *  # noqa: F403
from planner import check_game, decide


def test_every_bundled_game_conforms(bundled_game):
    assert check_game(bundled_game, max_states=250).states > 10


def test_every_bundled_game_parses_its_start(bundled_game):
    start = bundled_game.parse("")
    assert bundled_game.describe(start) == bundled_game.describe(bundled_game.initial)


def test_the_known_values_hold(known_game):
    game, state = known_game.game, known_game.state
    found = decide(game, state, depth=known_game.depth)
    known_game.check(found)
    with pytest.raises(AssertionError, match="the value is"):
        known_game.check(attrs.evolve(found, value=found.value + 1))
    others = [
        a
        for a in game.actions(state)
        if game.describe_action(state, a) not in known_game.best_moves
    ]
    with pytest.raises(AssertionError, match="not among"):
        known_game.check(attrs.evolve(found, action=others[0]))


def test_the_named_fixtures_are_games(tic_tac_toe, nim, pig, connect_four, backgammon):
    games = [tic_tac_toe, nim, pig, connect_four, backgammon]
    assert [len(game.actions(game.initial)) for game in games] == [9, 16, 1, 7, 30]
