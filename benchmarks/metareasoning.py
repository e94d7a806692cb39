"""Metareasoning against fixed-budget UCT on Pons's Connect Four positions.

A choice is right if it keeps the position's win or draw. Positions where every move does, or none,
are left out. Both searches run with proofs off and on, which separates the gain from the value of
computation from that of proofs. The constants in planner/games/mcts/metareasoning.py were tuned on
the start of Test_L1_R2, so the figures come from another set. Needs bitbully and matplotlib.
"""

import argparse
from functools import partial
from math import exp, log, sqrt
from multiprocessing import Pool
from pathlib import Path
from statistics import fmean, stdev

from bitbully.bitbully_core import BitBullyCore, BoardCore

from domains import ConnectFour
from planner import decide

ROOT = Path(__file__).resolve().parents[1]
GAME = ConnectFour()
BUDGETS = (100, 300, 1000, 3000)
COSTS = (3e-2, 1e-2, 3e-3, 3e-4, 3e-5)  # utility a simulation
MOST_SIMULATIONS = 20_000
BASELINE = "fixed budget"
CURVES = {
    BASELINE: [{"simulations": n, "prove": False} for n in BUDGETS],
    "fixed budget, proofs": [{"simulations": n} for n in BUDGETS],
    "value of computation": [{"simulation_cost": c, "prove": False} for c in COSTS],
    "value of computation, proofs": [{"simulation_cost": c} for c in COSTS],
}


def labelled(lines):
    """Each position in which the choice matters, with the columns that keep its value."""
    solver = BitBullyCore()
    for line in lines:
        moves, score = line.split()
        if int(score) < 0:
            continue
        board = BoardCore()
        for column in moves:
            board.play(int(column) - 1)
        scores, legal = solver.scoreMoves(board), GAME.actions(GAME.parse(moves))
        if max(scores[column - 1] for column in legal) != int(score):
            raise SystemExit(f"the solver disagrees with Pons about {moves}")
        right = [column for column in legal if scores[column - 1] >= min(int(score), 1)]
        if len(right) < len(legal):
            yield moves, right


def try_position(position, seeds):
    """For each point of each curve, the share of right choices and the mean simulations."""
    (moves, right), results = position, {}
    state = GAME.parse(moves)
    for name, points in CURVES.items():
        for point, options in enumerate(points):
            options = {"simulations": MOST_SIMULATIONS} | options
            runs = [decide(GAME, state, "mcts", seed=int(moves) + k, **options) for k in seeds]
            accuracy = fmean(run.action in right for run in runs)
            results[name, point] = accuracy, fmean(run.stats.simulations for run in runs)
    return results


def margin(samples):
    """Half the width of a 95% interval for the mean, over positions."""
    return 1.96 * stdev(samples) / sqrt(len(samples))


def simulations_to_reach(curve, accuracy):
    """Where the curve first gets there, on a log scale; at most its first point; or None."""
    before = None
    for simulations, reached, _ in curve:
        if reached >= accuracy:
            if before is None:
                return simulations
            way = (accuracy - before[1]) / (reached - before[1])
            return before[0] * exp(way * log(simulations / before[0]))
        before = simulations, reached
    return None


def plot(curves, title, path):
    import matplotlib

    matplotlib.use("svg")
    matplotlib.rcParams["svg.hashsalt"] = "metareasoning"
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7, 4.2), layout="constrained")
    for name, curve in curves.items():
        simulations, accuracy, _ = zip(*curve, strict=True)
        colour = "#8793a1" if name.startswith(BASELINE) else "#1d4ed8"
        style = "s--" if "proofs" in name else "o-"
        axes.plot(simulations, [100 * a for a in accuracy], style, color=colour, label=name)
    axes.set(xscale="log", xlabel="mean simulations", ylabel="value-keeping moves (%)", title=title)
    axes.grid(alpha=0.3)
    axes.legend()
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/games/connect4")
    parser.add_argument("--set", default="Test_L2_R2")
    parser.add_argument("--lines", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--plot", type=Path, default=ROOT / "docs/images/metareasoning.svg")
    arguments = parser.parse_args()
    lines = (arguments.data / arguments.set).read_text().splitlines()[: arguments.lines]
    with Pool(arguments.processes) as pool:
        trial = partial(try_position, seeds=range(arguments.seeds))
        results = list(pool.imap(trial, labelled(lines), 4))
    title = f"{arguments.set}: {len(results)} positions, {arguments.seeds} seeds each"
    print(title)
    curves = {name: [] for name in CURVES}
    for name, point in results[0]:
        accuracy, simulations = zip(*(result[name, point] for result in results), strict=True)
        curves[name].append((fmean(simulations), fmean(accuracy), margin(accuracy)))
        setting = next(iter(CURVES[name][point].values()))
        print(
            f"{name:29} {setting:<7g} {fmean(simulations):6.0f} simulations, "
            f"{fmean(accuracy):.1%} +/- {margin(accuracy):.1%}"
        )
    for budget, accuracy, _ in curves[BASELINE][1:]:
        print(f"To match the {accuracy:.1%} of UCT with {budget:.0f} simulations:")
        for name in list(CURVES)[1:]:
            needed = simulations_to_reach(curves[name], accuracy)
            change = f"{needed:6.0f} ({needed / budget - 1:+.0%})" if needed else "not reached"
            print(f"  {name:29} {change}")
    plot(curves, title, arguments.plot)


if __name__ == "__main__":
    main()
