"""`planner match`: which of two players is stronger."""

import sys
from typing import Any

import click

from planner.cli.exits import say, show
from planner.cli.loading import load_game
from planner.cli.options import json_option, print_json
from planner.matches.match import match
from planner.matches.outcome import MatchOutcome


@click.command()
@click.argument("game_name", metavar="GAME")
@click.argument("first")
@click.argument("second")
@click.option("--games", type=int, default=200, show_default=True, help="An even number.")
@click.option("--opening-plies", type=int, default=2, show_default=True, help="Played at random.")
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes every random choice.")
@click.option(
    "-j", "--jobs", "--processes", "processes", type=int, default=1, help="Games at once."
)
@click.option("--max-plies", type=int, default=2000, show_default=True, help="Then it is a draw.")
@json_option
def command(game_name: str, first: str, second: str, as_json: bool, **options: Any) -> None:
    """Play many games between two players, and give the first one's score.

    A player is random, or an algorithm with its options, as in alphabeta:depth=4. An engine that
    is given no budget takes 1 second a move.
    """
    so_far: list[MatchOutcome] = []

    def report(outcome: MatchOutcome) -> None:
        so_far[:] = [outcome]
        if sys.stderr.isatty():
            click.echo(f"\r{len(outcome.points)} games: {outcome.score:.1%} ", nl=False, err=True)

    try:
        outcome = match(load_game(game_name), first, second, progress=report, **options)
    except KeyboardInterrupt:
        for partial in so_far:
            say(f"so far: {partial}")
        raise
    finally:
        if so_far and sys.stderr.isatty():
            click.echo(err=True)
    if as_json:
        names = ("score", "interval", "wins", "draws", "losses", "unfinished", "points")
        print_json({name: getattr(outcome, name) for name in names})
    else:
        show(f"{first} against {second}: {outcome}")
