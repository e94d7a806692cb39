"""Chess: MCTS with a trained network against plain MCTS at equal simulations, colours alternated.

First: planner train ../shared/games/chess/human-games.pgn -o network.pt
That prints the held-out move accuracy. Games are played to their end by the rules, with no
adjudication; each pair of them starts from the same two random plies.
"""

import argparse

import torch

from domains import Chess
from planner import match


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network")
    parser.add_argument("--games", type=int, default=48)
    parser.add_argument("--simulations", type=int, default=50, help="for each move")
    parser.add_argument("--processes", type=int, default=2)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    plain = f"mcts:simulations={arguments.simulations}"
    guided = f"{plain},network={arguments.network!r}"
    outcome = match(Chess(), guided, plain, arguments.games, processes=arguments.processes)
    print(f"The network's score at {arguments.simulations} simulations a move: {outcome}")


if __name__ == "__main__":
    main()
