"""`planner train`: learn a move predictor from a PGN file."""

import os
from itertools import islice
from time import monotonic
from typing import TYPE_CHECKING, Any

import attrs
import click

from planner.cli.exits import say
from planner.cli.options import given, json_option, print_json
from planner.support.errors import UsageError
from planner.support.files import check_writable, protected, unused_name
from planner.support.statistics import Z

if TYPE_CHECKING:
    from planner.learn import Progress, TrainingReport

SECONDS_BETWEEN_LINES = 5
DEFAULT_OUTPUT = "network.pt"


@click.command()
@click.argument("pgn", type=click.Path())
@click.option("-o", "--output", help=f"The checkpoint.  [default: {DEFAULT_OUTPUT}, if it is new]")
@click.option("--epochs", type=float, help="Passes over the training games.  [default: 2]")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Fit the run into this time.")
@click.option("--held-out", type=float, help="The share of games to test on.  [default: 0.05]")
@click.option("--max-games", type=click.IntRange(1, 2**31), help="Read only so many games.")
@click.option("--channels", type=int, help="The network's width.  [default: 32]")
@click.option("--blocks", type=int, help="Its residual blocks.  [default: 3]")
@click.option("--seed", type=int, help="Fixes the split and the training.  [default: 0]")
@click.option("--threads", type=click.IntRange(1, 1024), help="For PyTorch.  [default: all cores]")
@json_option
def train(
    pgn: str,
    output: str | None,
    max_games: int | None,
    threads: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a network on the chess games in a PGN file.

    It learns to predict the moves and the results. Use it with `planner decide chess --network`.
    """
    protected.add(pgn)
    if output is None and os.path.lexists(DEFAULT_OUTPUT):
        raise UsageError(
            f"{DEFAULT_OUTPUT} is there already: name another file with -o,"
            f" or replace it with -o {DEFAULT_OUTPUT}"
        )
    check_writable(DEFAULT_OUTPUT if output is None else output)
    from planner import learn

    if threads is not None:
        import torch

        torch.set_num_threads(threads)
    games = learn.PgnFile(pgn)
    predictor, report = learn.train(
        islice(games, max_games), learn.ChessEncoding(), progress=_ProgressLines(), **given(options)
    )
    output = output or unused_name(DEFAULT_OUTPUT)  # another run may have taken it meanwhile
    predictor.save(output)
    if games.skipped:
        say(f"warning: {games.describe_skipped()}")
    if as_json:
        print_json(attrs.asdict(report) | {"skipped": games.skipped, "output": output})
    else:
        click.echo(f"{_summary(report)}\nSaved {output}")


class _ProgressLines:
    """Whole lines, so that a run of many minutes can be followed in a log too."""

    def __init__(self) -> None:
        self._next_line = 0.0

    def __call__(self, progress: "Progress") -> None:
        if monotonic() < self._next_line and progress.done != progress.total:
            return
        self._next_line = monotonic() + SECONDS_BETWEEN_LINES
        if progress.total is None:
            say(f"reading: game {progress.done:,}")
        else:
            share = progress.done / progress.total
            say(f"training: {share:.0%}, {progress.done:,} positions, loss {progress.loss:.3f}")


def _summary(report: "TrainingReport") -> str:
    trained = (
        f"Trained on {report.training_games:,} games ({report.training_positions:,} positions) "
        f"for {report.epochs:.2f} epochs in {report.seconds:.0f} s"
    )
    if report.accuracy is None:
        return f"{trained}\nNo games were held out, so the accuracy is not known"
    margin = "" if report.accuracy_error is None else f" +/- {Z * report.accuracy_error:.1%}"
    return (
        f"{trained}\nHeld-out move accuracy: {report.accuracy:.1%}{margin} "
        f"on {report.held_out_games:,} games ({report.held_out_positions:,} positions)"
    )
