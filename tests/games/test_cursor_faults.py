"""Whatever a cursor in Python returns, the search gives the right value or a clear error."""

import math

import pytest

from planner import Cursor, ModelError, Player, decide
from tests.support.random_games import GraphGame

MAX, MIN, CHANCE = Player.MAX, Player.MIN, Player.CHANCE


class Walk(Cursor):
    def __init__(self, game, state):
        self.game, self.path = game, [state]

    def to_move(self):
        return self.game.to_move(self.path[-1])

    def is_terminal(self):
        return self.game.is_terminal(self.path[-1])

    def utility(self):
        return self.game.utility(self.path[-1])

    def list_moves(self, moves, selective):
        _, children, *odds = self.game.nodes[self.path[-1]]
        for move in range(len(children)):
            moves.add(move, odds[0][move] if odds else 0)

    def play(self, move):
        self.path.append(self.game.result(self.path[-1], move))

    def undo(self, move):
        self.path.pop()

    def code(self):
        return self.path[-1]


def walked(middle=(MIN, [3, 4]), hooks=(), **methods):
    """With the default middle node, the game is worth 2."""
    kind = type("Faulty", (Walk,), methods)
    hooks = {"cursor": lambda self, state: kind(self, state), **dict(hooks)}
    nodes = {0: (MAX, [1, 2]), 1: middle, 2: (MIN, [5, 3])}
    return type("Walked", (GraphGame,), hooks)(nodes, [0, 0, 0, 2, 3, 1], (-5, 5))


@pytest.mark.parametrize("algorithm", ["alphabeta", "minimax"])
@pytest.mark.parametrize("player", [2, -2, 0, -(10**9), 2**40, None, "MIN"])
def test_a_bad_player_is_refused(algorithm, player):
    game = walked(to_move=lambda self: player if self.path[-1] else 1)
    with pytest.raises(ModelError, match=r"to_move|sum to 0"):
        decide(game, algorithm=algorithm)


def test_the_cursor_starts_with_the_games_player():
    with pytest.raises(ModelError, match="MAX is to move"):
        decide(walked(to_move=lambda self: -1))


def test_a_careful_playout_refuses_a_bad_player():
    game = walked(hooks={"chances": None}, to_move=lambda self: 2)
    with pytest.raises(ModelError, match="to_move returned 2"):
        decide(game, algorithm="mcts", careful=True)


@pytest.mark.parametrize("odds", [(0.5, 0.4), (1.5, -0.5), (math.nan, 1), (math.inf, 0), (0, 0)])
def test_bad_probabilities_are_refused(odds):
    with pytest.raises(ModelError, match="probabilit"):
        decide(walked((CHANCE, [3, 4], odds)))


def test_an_impossible_event_is_left_out():
    assert decide(walked((CHANCE, [3, 4], (0, 1)))).value == 3


@pytest.mark.parametrize(
    "methods",
    [
        {"tag": lambda self, move: 2**31 - 1},
        {"tag": lambda self, move: -7},
        {"tag": lambda self, move: 65535 - move},
        {"priority": lambda self, move: math.nan},
        {"lower_bound": lambda self: math.nan, "upper_bound": lambda self: math.nan},
        {"list_moves": lambda self, moves, _: (moves.__init__(), Walk.list_moves(self, moves, _))},
    ],
)
def test_odd_advice_leaves_the_value_alone(methods):
    decision = decide(walked(hooks={"value_bounds": lambda self, state: None}, **methods))
    assert (decision.action, decision.value, decision.exact) == (0, 2, True)


def test_a_move_that_fits_no_integer_is_explained():
    with pytest.raises(ModelError, match="unusable value in add"):
        decide(walked(list_moves=lambda self, moves, _: moves.add(2**40)))


def test_the_cursors_own_exception_passes():
    with pytest.raises(TypeError, match="has no len"):
        decide(walked(utility=lambda self: len(self)))


def test_what_is_no_cursor_is_refused():
    with pytest.raises(ModelError, match="cursor returned 'board'"):
        decide(walked(hooks={"cursor": lambda self, state: "board"}))
