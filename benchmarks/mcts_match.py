"""Connect Four against OpenSpiel's C++ MCTSBot at equal time a move, from the empty board.

The peer has its solver on. Needs open-spiel.
"""

import argparse
import random
from math import sqrt

import pyspiel

from domains import ConnectFour
from planner import match

GAME, PEER_GAME = ConnectFour(), pyspiel.load_game("connect_four")


def peer(seconds, uct_c):
    """It follows the game by finding the one move that was made since its own."""
    last, theirs = None, None

    def choose(state):
        nonlocal last, theirs
        if state.plies < 2:
            last, theirs = GAME.initial, PEER_GAME.new_initial_state()
        for column in GAME.actions(last):
            if GAME.result(last, column) == state:
                theirs.apply_action(column - 1)
        seed = random.getrandbits(31)
        evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(
            PEER_GAME, evaluator, uct_c, 10**9, 1000, True, seed, False, max_wall_clock_time=seconds
        )
        theirs.apply_action(move := bot.step(theirs))
        last = GAME.result(state, move + 1)
        return move + 1

    return choose


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seconds", type=float, default=0.02, help="for each move")
    parser.add_argument("--uct-c", type=float, default=sqrt(2), help="the peer's exploration")
    parser.add_argument("--options", default="", help="ours, such as careful=true")
    parser.add_argument("--processes", type=int, default=2)
    given = parser.parse_args()
    ours = f"mcts:time_limit={given.seconds},{given.options}"
    theirs = peer(given.seconds, given.uct_c)
    print(f"Our score: {match(GAME, ours, theirs, given.games, 0, processes=given.processes)}")


if __name__ == "__main__":
    main()
