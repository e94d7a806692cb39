"""Backgammon: a search that looks one reply ahead, against random play and without pruning."""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from random import Random
from time import process_time

from domains import Backgammon
from planner import Player, decide

DEPTH = 2  # our play, the opponent's roll, and the reply
COMPARED_EVERY = 20  # of our decisions, one in so many is searched again without pruning


def play(seed):
    """Whether we won, and (nodes, seconds) with and without pruning for some decisions."""
    game, rng = Backgammon(), Random(seed)
    state, ours = game.initial, Player.MIN if seed % 2 else Player.MAX
    decisions, compared = seed, []
    while not game.is_terminal(state):
        actions = game.actions(state)
        if game.to_move(state) is Player.CHANCE:
            [action] = rng.choices(*zip(*game.chances(state), strict=True))
        elif game.to_move(state) is not ours or len(actions) == 1:
            action = rng.choice(actions)
        else:
            decisions += 1
            pruned, seconds = timed(game, state, "alphabeta")
            action = pruned.action
            if decisions % COMPARED_EVERY == 0:
                plain, plain_seconds = timed(game, state, "minimax", table=False)
                if not math.isclose(pruned.value, plain.value, abs_tol=1e-9):
                    raise SystemExit(f"pruning changed the value of {state}")
                compared.append((pruned.stats.nodes, seconds, plain.stats.nodes, plain_seconds))
        state = game.result(state, action)
    return game.utility(state) * ours > 0, compared


def timed(game, state, algorithm, **options):
    started = process_time()
    return decide(game, state, algorithm, depth=DEPTH, **options), process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        wins, compared = zip(*pool.map(play, range(arguments.games)), strict=True)
    print(f"Against random play: {sum(wins)} of {len(wins)} won, {sum(wins) / len(wins):.1%}")
    rows = [row for game in compared for row in game]
    nodes, seconds, plain_nodes, plain_seconds = (
        sum(c) / len(rows) for c in zip(*rows, strict=True)
    )
    print(f"A decision, on average over {len(rows)} positions:")
    print(f"  expectiminimax {plain_nodes:9,.0f} nodes {1000 * plain_seconds:7.1f} ms")
    print(f"  with pruning   {nodes:9,.0f} nodes {1000 * seconds:7.1f} ms")
    print(f"  pruning saves {1 - nodes / plain_nodes:.0%} of the nodes", end=" ")
    print(f"and {1 - seconds / plain_seconds:.0%} of the time")


if __name__ == "__main__":
    main()
