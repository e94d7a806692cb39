"""Connect Four against OpenSpiel's C++ MCTSBot at equal time a move, colours alternated.

The peer has its solver on. Needs open-spiel.
"""

import argparse
from collections import Counter
from functools import partial
from math import sqrt
from multiprocessing import Pool
from time import process_time

import pyspiel
from match_scores import summary

from domains import ConnectFour
from planner import MonteCarlo, Player


def play(number, seconds, uct_c, careful):
    """Our points in one game, and each side's moves and CPU seconds."""
    game, peer_game = ConnectFour(), pyspiel.load_game("connect_four")
    evaluator = pyspiel.RandomRolloutEvaluator(1, number)
    peer = pyspiel.MCTSBot(
        peer_game, evaluator, uct_c, 10**9, 1000, True, number, False, max_wall_clock_time=seconds
    )
    player, side = (
        MonteCarlo(game, seed=number, careful=careful),
        (Player.MAX, Player.MIN)[number % 2],
    )
    state, peer_state, work = game.initial, peer_game.new_initial_state(), Counter()
    while not game.is_terminal(state):
        started = process_time()
        if game.to_move(state) is side:
            mover, column = "ours", player.decide(state, time_limit=seconds).action
        else:
            mover, column = "peer", peer.step(peer_state) + 1
        work.update({(mover, "seconds"): process_time() - started, (mover, "moves"): 1})
        state = game.result(state, column)
        peer_state.apply_action(column - 1)
    return (peer_state.returns()[number % 2] + 1) / 2, work


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seconds", type=float, default=0.02, help="for each move")
    parser.add_argument("--uct-c", type=float, default=sqrt(2), help="the peer's exploration")
    parser.add_argument("--careful", action="store_true", help="use our careful playouts")
    parser.add_argument("--processes", type=int, default=2)
    arguments = parser.parse_args()
    one_game = partial(
        play, seconds=arguments.seconds, uct_c=arguments.uct_c, careful=arguments.careful
    )
    with Pool(arguments.processes) as pool:
        points, works = zip(*pool.map(one_game, range(arguments.games), 1), strict=True)
    print(f"Our score: {summary(points)}")
    print(f"  moving first: {summary(points[0::2])}\n  moving second: {summary(points[1::2])}")
    work = sum(works, Counter())
    for side in ("ours", "peer"):
        print(f"CPU a move, {side}: {1000 * work[side, 'seconds'] / work[side, 'moves']:.1f} ms")


if __name__ == "__main__":
    main()
