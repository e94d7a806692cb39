"""Chess: MCTS with a trained network against plain MCTS at equal simulations, colours alternated.

First: planner train ../shared/games/chess/human-games.pgn -o network.pt
That prints the held-out move accuracy. Games are played to their end by the rules, with no
adjudication; each pair of them starts from the same two random plies.
"""

import argparse
from functools import partial
from multiprocessing import Pool
from random import Random

import torch
from match_scores import summary

from domains import Chess
from planner import MonteCarlo, Player
from planner.learn import load_predictor


def play(number, network, simulations):
    """The network's points in one game, and its length in plies."""
    torch.set_num_threads(1)
    game, side = Chess(), (Player.MAX, Player.MIN)[number % 2]
    guided = MonteCarlo(game, seed=number, network=load_predictor(network))
    plain = MonteCarlo(game, seed=number)
    state, opening, plies = game.initial, Random(number // 2), 0
    while not game.is_terminal(state):
        if plies < 2:
            move = opening.choice(game.actions(state))
        else:
            player = guided if game.to_move(state) is side else plain
            move = player.decide(state, simulations=simulations).action
        state, plies = game.result(state, move), plies + 1
    return (side * game.utility(state) + 1) / 2, plies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network")
    parser.add_argument("--games", type=int, default=48)
    parser.add_argument("--simulations", type=int, default=50, help="for each move")
    parser.add_argument("--processes", type=int, default=2)
    arguments = parser.parse_args()
    one_game = partial(play, network=arguments.network, simulations=arguments.simulations)
    with Pool(arguments.processes) as pool:
        points, plies = zip(*pool.map(one_game, range(arguments.games), 1), strict=True)
    print(f"The network's score at {arguments.simulations} simulations a move: {summary(points)}")
    print(f"Mean length: {sum(plies) / len(plies):.0f} plies")


if __name__ == "__main__":
    main()
