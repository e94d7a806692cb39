"""Exact Connect Four scores: `decide` against bitbully (C++, no opening book), in CPU time.

    python benchmarks/connect_four.py ../shared/games/connect4

Our time is one whole `decide(game, state, time_limit=20)` a position, set-up and principal
variation included. The peer's is its search alone: clearing its table is not counted.
"""

import argparse
import random
from pathlib import Path
from time import process_time

from bitbully.bitbully_core import BitBullyCore, BoardCore

from domains import ConnectFour
from planner import decide

SETS = ("Test_L3_R1", "Test_L2_R1", "Test_L1_R1", "Test_L2_R2")
GAME = ConnectFour()


def random_positions(count, seed):
    """Positions after 15 to 20 random plies in which the mover cannot win at once."""
    rng, found = random.Random(seed), []
    while len(found) < count:
        state, moves = GAME.initial, ""
        for _ in range(rng.randint(15, 20)):
            column = rng.choice(GAME.actions(state))
            state, moves = GAME.result(state, column), moves + str(column)
            if GAME.is_terminal(state):
                break
        else:
            if not any(GAME.result(state, column).won for column in GAME.actions(state)):
                found.append((moves, None))
    return found


def compare(name, cases, peer):
    """Print one row, and return the number of scores that are wrong or not exact."""
    ours = theirs = nodes = wrong = 0
    for moves, score in cases:
        state = GAME.parse(moves)
        started = process_time()
        decision = decide(GAME, state, time_limit=20)
        ours += process_time() - started
        nodes += decision.stats.nodes

        board = BoardCore()
        board.setBoard([int(column) - 1 for column in moves])
        peer.resetTranspositionTable()
        started = process_time()
        their_score = peer.mtdf(board, 0)
        theirs += process_time() - started

        expected = their_score if score is None else int(score)
        wrong += not decision.exact or decision.value * GAME.to_move(state) != expected
    count = len(cases)
    print(
        f"{name:<13} {count - wrong:>5}/{count:<5} {nodes / count:>9,.0f}"
        f" {1000 * ours / count:>9.3f} {1000 * theirs / count:>12.3f} {ours / theirs:>6.2f}"
    )
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where Pons's test sets are")
    parser.add_argument("--positions", type=int, default=1000, help="from each set")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sets = {
        name: [line.split() for line in (arguments.folder / name).read_text().splitlines()]
        for name in SETS
    }
    sets["random 15-20"] = random_positions(arguments.positions, arguments.seed)
    print(
        f"{'set':<13} {'exact':^11} {'nodes':>9} {'ours, ms':>9} {'bitbully, ms':>12} {'ratio':>6}"
    )
    peer = BitBullyCore()
    wrong = sum(compare(name, cases[: arguments.positions], peer) for name, cases in sets.items())
    if wrong:
        raise SystemExit(f"{wrong} scores are wrong or not exact")


if __name__ == "__main__":
    main()
