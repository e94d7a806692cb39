"""A game's own cursor, written against the public base class."""

import pytest

from planner import Cursor, ModelError, Player, decide
from tests.support.random_games import GraphGame, minimax, random_game


class Walk(Cursor):
    def __init__(self, game, state):
        self.game, self.path = game, [state]

    def to_move(self):
        return self.game.to_move(self.path[-1])

    def is_terminal(self):
        return self.game.is_terminal(self.path[-1])

    def utility(self):
        return self.game.utility(self.path[-1])

    def evaluate(self):
        return self.game.evaluate(self.path[-1])

    def list_moves(self, moves, selective):
        if self.to_move() is Player.CHANCE:
            for move, probability in self.game.chances(self.path[-1]):
                moves.add(move, probability)
        else:
            for move in self.game.actions(self.path[-1]):
                moves.add(move)

    def play(self, move):
        self.game.played += 1
        self.path.append(self.game.result(self.path[-1], move))

    def undo(self, move):
        self.path.pop()

    def code(self):
        return self.path[-1]


class Walked(GraphGame):
    played = 0

    def cursor(self, state):
        return Walk(self, state)


def test_a_cursor_gives_the_values_of_its_game():
    for seed in range(80):
        game, depth = random_game(seed, kind=Walked), [None, 2, 3, 4][seed % 4]
        assert decide(game, depth=depth).value == pytest.approx(minimax(game)(0, depth)[0]), seed
        assert game.played > 0


def test_repetition_is_noticed_by_code():
    with pytest.raises(ModelError, match="repeats"):
        decide(Walked({0: (Player.MAX, [1]), 1: (Player.MIN, [0])}, [0, 0]))
