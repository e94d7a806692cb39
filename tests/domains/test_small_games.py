import functools
import itertools
import operator

import pytest

from domains import Nim, Pig, TicTacToe, TreeGame
from planner import Player, UsageError, decide


def test_tic_tac_toe_has_the_known_positions():
    game, seen, todo = TicTacToe(), set(), [TicTacToe.initial]
    while todo:
        state = todo.pop()
        if state not in seen:
            seen.add(state)
            if not game.is_terminal(state):
                todo += [game.result(state, cell) for cell in game.actions(state)]
    results = [game.utility(state) for state in seen if game.is_terminal(state)]
    assert (len(seen), *map(results.count, (1, -1, 0))) == (5478, 626, 316, 16)
    assert all(game.parse(game.describe(state)) == state for state in seen)


@pytest.mark.parametrize("misere", [False, True])
def test_nim_follows_boutons_rule(misere):
    for heaps in [*itertools.combinations_with_replacement(range(5), 3), (1, 3, 5, 7), (3, 4, 5)]:
        if any(heaps):
            wins = functools.reduce(operator.xor, heaps) != 0
            wins ^= misere and max(heaps) == 1
            assert decide(Nim(heaps, misere)).value == (1 if wins else -1), heaps


@pytest.mark.parametrize(
    ("target", "depth", "chance"),
    [
        (2, 12, 6 / 7),
        (10, 10, 0.7094243226),
        pytest.param(20, 16, 0.6155585498, marks=pytest.mark.compiled),
    ],
)
def test_pig_comes_close_to_its_known_values(target, depth, chance):
    decision = decide(Pig(target), depth=depth)
    assert (decision.value + 1) / 2 == pytest.approx(chance, abs=0.001)
    assert not decision.exact


def test_notations():
    assert TicTacToe().parse("408") == TicTacToe().parse("o--/-x-/--x") == "O...X...X"
    assert Nim().parse("3, 4 5") == Nim([3, 4, 5]).initial
    assert Nim().parse_action(Nim().initial, "2 from heap 1") == (1, 2)
    state = Pig().parse("12 30 5 min")
    assert Pig().describe(state) == "MAX 12, MIN 30\nMIN to move, turn total 5"
    assert Pig().describe(Pig().result(state, "hold")).startswith("MAX 12, MIN 35\nMAX to move")
    assert decide(TreeGame(), TreeGame().parse('[{"max": [1, 7]}, [9, 5]]')).value == 7
    assert decide(TreeGame(first=Player.MIN)).value == 6


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        (TicTacToe(), "XX.......", "cannot arise"),
        (TicTacToe(), "XXXOO.O..", "play went on"),
        (TicTacToe(), "XO", "nine of"),
        (TicTacToe(), "44", "not an empty cell"),
        (TicTacToe(), "9", "not an empty cell"),
        (TicTacToe(), "031425", "over before"),
        (Nim(), "3,-1", "heap sizes"),
        (Pig(20), "20 3", "below the target"),
        (Pig(), "7", "both scores"),
        (TreeGame(), "[[1, 2], [3", "not a tree"),
        (TreeGame(), "[" * 5000, "not a tree"),
        (TreeGame(), "[1, []]", "not a subtree"),
        (TreeGame(), "[1, 'a']", "not a subtree"),
        (TreeGame(), "{'chance': [1, 2]}", "pairs"),
    ],
    ids=lambda value: str(value)[:12] if isinstance(value, str) else type(value).__name__,
)
def test_bad_positions_are_explained(game, text, message):
    with pytest.raises(UsageError, match=message):
        game.parse(text)
