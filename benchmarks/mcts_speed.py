"""Connect Four simulations a CPU second from the empty board, beside OpenSpiel's two bots.

Every bot runs UCT with one random playout a simulation and the same exploration. The peers run
without their solver.
Needs open-spiel.
"""

import argparse
from math import sqrt
from statistics import median
from time import process_time

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

from domains import ConnectFour
from planner import Game, decide

UCT_C = sqrt(2)  # on utilities from -1 to 1, and so half of it on wins from 0 to 1


class WithoutPlayoutHook(ConnectFour):
    playout = Game.playout


def ours(game, **options):
    def run(simulations, seed):
        decision = decide(
            game,
            algorithm="mcts",
            simulations=simulations,
            seed=seed,
            exploration=UCT_C / 2,
            **options,
        )
        return decision.stats.simulations

    return run


def native_bot(simulations, seed):
    game = pyspiel.load_game("connect_four")
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(game, evaluator, UCT_C, simulations, 1000, False, seed, False)
    return bot.mcts_search(game.new_initial_state()).explore_count


def python_bot(simulations, seed):
    game, rng = pyspiel.load_game("connect_four"), np.random.RandomState(seed)
    evaluator = mcts.RandomRolloutEvaluator(1, rng)
    bot = mcts.MCTSBot(game, UCT_C, simulations, evaluator, solve=False, random_state=rng)
    return bot.mcts_search(game.new_initial_state()).explore_count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=41)
    arguments = parser.parse_args()
    bots = {
        "OpenSpiel C++": native_bot,
        "OpenSpiel Python": python_bot,
        "ours, playout hook": ours(ConnectFour(), prove=False),
        "ours, playout hook, proofs on": ours(ConnectFour()),
        "ours, no hook": ours(WithoutPlayoutHook(), prove=False),
        "ours, no hook, proofs on": ours(WithoutPlayoutHook()),
    }
    rates = {name: [] for name in bots}
    for seed in range(1, arguments.repeats + 1):  # interleaved, so that drift hits all alike
        for name, run in bots.items():
            started = process_time()
            rates[name].append(run(arguments.simulations, seed) / (process_time() - started))
    for name, runs in rates.items():
        line = f"{name:30} {median(runs):9,.0f} a second ({min(runs):,.0f} to {max(runs):,.0f})"
        if name.startswith("ours"):
            peer = "OpenSpiel Python" if "no hook" in name else "OpenSpiel C++"
            line += f", {median(runs) / median(rates[peer]):.1f} times {peer}"
        print(line)


if __name__ == "__main__":
    main()
