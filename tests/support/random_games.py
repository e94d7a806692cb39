"""Small random games, and a plain recursive minimax that shares nothing with the search."""

import functools
import random

from planner import Game, Player


class GraphGame(Game):
    """`nodes[state]` is (player, successors, probabilities); a terminal state has no entry."""

    initial = 0

    def __init__(self, nodes, values, utility_bounds=None):
        self.nodes, self.values, self.utility_bounds = nodes, values, utility_bounds

    def to_move(self, state):
        return self.nodes[state][0]

    def actions(self, state):
        return list(range(len(self.nodes[state][1])))

    def chances(self, state):
        return list(enumerate(self.nodes[state][2]))

    def result(self, state, action):
        return self.nodes[state][1][action]

    def is_terminal(self, state):
        return state not in self.nodes

    def utility(self, state):
        return self.values[state]

    def evaluate(self, state):
        return self.values[state]

    def order(self, state, actions):
        return sorted(actions, key=lambda action: (action * 7 + state) % 5)


def random_game(seed, *, chance=None, cyclic=False, kind=GraphGame):
    """A game with transpositions at unequal depths, extra turns, ties and (maybe) chance."""
    rng = random.Random(seed)
    size, reach = rng.randint(4, 36), rng.randint(3, 9)
    chance = rng.choice([0, 0, 0.3, 0.5]) if chance is None else chance
    scale = rng.choice([(-1, 1), (-1, 0, 1), (-3, -2, -1, 0, 1, 2, 3), None])
    values = [rng.choice(scale) if scale else rng.uniform(-3, 3) for _ in range(size + reach + 1)]
    nodes = {}
    for state in range(size):
        if state and rng.random() < 0.12:
            continue
        rolls = state and rng.random() < chance
        player = Player.CHANCE if rolls else rng.choice([Player.MAX, Player.MIN])
        back = -min(state, 3) if cyclic and not rolls else 1
        successors = [state + rng.randint(back, reach) for _ in range(rng.randint(1, 4))]
        weights = [rng.choice([1, 1, 2, 7]) for _ in successors]
        nodes[state] = player, successors, [weight / sum(weights) for weight in weights]
    edge = max(scale) if scale else 3
    return kind(nodes, values, rng.choice([None, (-edge, edge), (-edge, edge), (-5, 4)]))


def minimax(game):
    """A function of (state, depth) that gives (value, pace); the winner wants a high pace."""

    @functools.cache
    def score(state, depth):
        if game.is_terminal(state):
            value = game.utility(state)
            return value, 1000 * ((value > 0) - (value < 0))
        if depth == 0:
            return game.evaluate(state), 0
        if game.to_move(state) is Player.CHANCE:
            events = game.chances(state)
            return sum(p * score(game.result(state, e), depth)[0] for e, p in events), 0
        best = max if game.to_move(state) is Player.MAX else min
        below = None if depth is None else depth - 1
        value, pace = best(score(game.result(state, a), below) for a in game.actions(state))
        return value, pace - ((pace > 0) - (pace < 0))

    return score
