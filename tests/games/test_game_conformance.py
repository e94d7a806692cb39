import itertools
import math

import pytest

from domains import ConnectFour, TicTacToe
from planner import Game, ModelError, Player, check_game


class Race(Game):
    """Add 1 or 2 to the count; whoever reaches 6 wins."""

    initial = (0, Player.MAX)
    utility_bounds = (-1, 1)

    def to_move(self, state):
        return state[1]

    def actions(self, state):
        return [1, 2]

    def result(self, state, action):
        return (state[0] + action, Player(-state[1]))

    def is_terminal(self, state):
        return state[0] >= 6

    def utility(self, state):
        return -state[1]


def race(**hooks):
    return type("Faulty", (Race,), hooks)()


def in_place(self, state, action):
    state[0] += action
    return state


def at_three(fault, usual):
    return lambda self, state: fault if state[0] == 3 else usual


CHANCE = {"to_move": lambda self, state: Player.CHANCE}
STORED, FRESH = iter([1, 2]), itertools.count()


def test_a_sound_game_is_checked_in_full():
    assert check_game(TicTacToe()) == (5_478, True)
    assert check_game(race(key=lambda self, state: (state[0] % 3, state[1]))).complete


def test_a_game_without_end_is_sampled():
    checked = check_game(race(is_terminal=lambda self, state: False), max_states=50)
    assert not checked.complete
    assert 0 < checked.states <= 100


def test_the_sample_reaches_the_ends_of_long_games():
    game = race(is_terminal=lambda self, state: state[0] > 100, utility=lambda self, state: 2)
    with pytest.raises(ModelError, match="outside the utility_bounds"):
        check_game(game, max_states=150)


@pytest.mark.parametrize(
    ("hooks", "message"),
    [
        ({"initial": [0, Player.MAX]}, "not hashable"),
        ({"to_move": at_three("MAX", Player.MAX)}, "to_move returned 'MAX' in the state .3"),
        ({"actions": at_three([], [1, 2])}, "no moves in the state .3"),
        ({"actions": at_three(None, [1, 2])}, "actions returned None"),
        ({"actions": lambda self, state: itertools.count(1)}, "without end"),
        ({"actions": lambda self, state: STORED}, "different answer"),
        ({"result": lambda self, state, action: (next(FRESH), state[1])}, "different state"),
        ({"result": lambda self, state, action: None}, "result returned None"),
        ({"initial": [0, 1], "key": lambda self, s: tuple(s), "result": in_place}, "in place"),
        ({"utility": lambda self, state: math.nan}, "NaN"),
        ({"evaluate": at_three(5, 0)}, "evaluate returned 5"),
        ({"playout": lambda self, state, rng: 7}, "playout returned 7"),
        ({**CHANCE, "chances": lambda self, state: [(1, 0.5), (2, 0.4)]}, "add up to 0.9"),
        (CHANCE, "define Faulty.chances"),
        ({"key": lambda self, state: state[0]}, "different players are to move"),
        ({"key": lambda self, state: state[1]}, "same key, yet their values are"),
        ({"key": lambda self, state: list(state)}, "key is not hashable"),
        ({"order": lambda self, state, actions: actions[:1]}, "dropped a move"),
        ({"noisy_actions": at_three([3], [])}, "noisy_actions gave 3"),
        ({"value_bounds": at_three((0, 0), None)}, r"value_bounds gave \(0, 0\) for the value"),
        ({"value_bounds": at_three((1, 0), None)}, r"return \(lower, upper\)"),
        ({"plies_left": at_three(2, 6)}, "gave 2 where 3 moves can follow"),
        ({"describe_action": lambda self, state, action: "go"}, "read back as another move"),
    ],
)
def test_each_fault_is_named(hooks, message):
    with pytest.raises(ModelError, match=message):
        check_game(race(**hooks))


def test_a_cursor_must_agree_with_its_game():
    class Astray(ConnectFour):
        def cursor(self, state):
            return super().cursor(self.initial)

    with pytest.raises(ModelError, match="the cursor's"):
        check_game(Astray(4, 4), max_states=100)
