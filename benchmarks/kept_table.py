"""Nodes over whole games at a fixed depth: `AlphaBeta`, over fresh calls to `decide`.

Each side has a player of its own, and both ways search the same positions.
"""

from random import Random

from domains import Chess, ConnectFour
from planner import AlphaBeta, Player, decide


def ratio(game, depth, games, most_plies):
    kept = fresh = 0
    for seed in range(games):
        players = {side: AlphaBeta(game, depth=depth) for side in (Player.MAX, Player.MIN)}
        state, rng = game.initial, Random(seed)
        for ply in range(most_plies):
            if game.is_terminal(state):
                break
            action = rng.choice(game.actions(state))
            if ply >= 2:
                decision = decide(game, state, depth=depth)
                action, fresh = decision.action, fresh + decision.stats.nodes
                kept += players[game.to_move(state)].decide(state).stats.nodes
            state = game.result(state, action)
    return kept / fresh


if __name__ == "__main__":
    for depth in (6, 8, 10, 12):
        print(f"Connect Four, depth {depth}: {ratio(ConnectFour(), depth, 10, 42):.2f}")
    for depth in (3, 4, 5):
        print(f"Chess, depth {depth}, 40 plies: {ratio(Chess(), depth, 1, 40):.2f}")
