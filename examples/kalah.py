"""Kalah, a mancala game with extra turns and captures: analyse it, play it, and plan an endgame."""

import random
from typing import NamedTuple

from planner import Game, Player, WeightedFeatures, as_problem, decide, solve

PITS = 6


class Board(NamedTuple):
    mine: tuple[int, ...]  # the mover's six pits, and last the store
    theirs: tuple[int, ...]
    player: Player


def stored(board):
    return board.player * (board.mine[PITS] - board.theirs[PITS])


def in_pits(board):
    return board.player * (sum(board.mine[:PITS]) - sum(board.theirs[:PITS]))


class Kalah(Game):
    """An action is a pit. The utility is the margin in seeds by which MAX wins."""

    initial = Board((4,) * PITS + (0,), (4,) * PITS + (0,), Player.MAX)
    utility_bounds = (-48, 48)
    evaluate = WeightedFeatures(stored=(1.0, stored), in_pits=(0.25, in_pits))

    def to_move(self, state):
        return state.player

    def actions(self, state):
        return [pit for pit in range(PITS) if state.mine[pit]]

    def result(self, state, action):
        ring = [*state.mine, *state.theirs[:PITS]]  # sowing skips the opponent's store
        seeds, ring[action], last = ring[action], 0, action
        for _ in range(seeds):
            last = (last + 1) % len(ring)
            ring[last] += 1
        opposite = 2 * PITS - last
        if last < PITS and ring[last] == 1 and ring[opposite]:
            ring[PITS] += 1 + ring[opposite]
            ring[last] = ring[opposite] = 0
        mine, theirs = tuple(ring[: PITS + 1]), (*ring[PITS + 1 :], state.theirs[PITS])
        if last == PITS:  # ending in one's own store earns another turn
            return Board(mine, theirs, state.player)
        return Board(theirs, mine, Player(-state.player))

    def is_terminal(self, state):
        return not any(state.mine[:PITS]) or not any(state.theirs[:PITS])

    def utility(self, state):
        return stored(state) + in_pits(state)

    def order(self, state, actions):
        """Extra turns first, then the pits nearest the store."""
        return sorted(actions, key=lambda pit: (pit + state.mine[pit] != PITS, -pit))

    def describe_action(self, state, action):
        return f"pit {action + 1}"


game = Kalah()

opening = decide(game, depth=6)
print("Opening:", game.describe_action(game.initial, opening.action), "worth", opening.value)
print(game.evaluate.explain(game.result(game.initial, opening.action)))

rng, state = random.Random(1), game.initial
while not game.is_terminal(state):
    if game.to_move(state) is Player.MAX:
        action = decide(game, state, depth=4).action
    else:
        action = rng.choice(game.actions(state))
    state = game.result(state, action)
print("\nAgainst random play, the margin is", game.utility(state))

endgame = Board((0, 0, 1, 2, 0, 1, 20), (0, 1, 0, 2, 0, 1, 20), Player.MAX)
margin = decide(game, endgame).value
print(f"\nThis plan makes sure of a margin of {margin:g} in the endgame:")
print(solve(as_problem(game, endgame, at_least=margin)).plan)
