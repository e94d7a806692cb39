"""The search options that `planner decide` and `planner play` share, and how they print."""

from typing import Any

import click

from planner.cli.options import together
from planner.games.abilities import starting_state
from planner.games.decision import Decision
from planner.model.game import Game


def _switch(name: str, purpose: str) -> Any:
    return click.option(f"--{name}/--no-{name}", default=None, help=purpose)


# Each is named after the argument of `decide` that it sets, and is None when left out.
search_options = together(
    click.option("--depth", type=int, metavar="PLIES", help="Cut the search off here."),
    click.option("--time-limit", type=float, metavar="SECONDS", help="For each decision."),
    click.option("--node-limit", type=int, metavar="N", help="For each decision."),
    click.option("--margin", type=float, metavar="UTILITY", help="Pick among moves this good."),
    click.option("--seed", type=int, help="Fixes every random choice."),
    _switch("table", "Use the transposition table (on by default, like the next three)."),
    _switch("ordering", "Try promising moves first."),
    _switch("quiescence", "Follow the game's noisy moves past a cut-off."),
    _switch("prefer-quick", "Among equal results, win quickly and lose slowly."),
    click.option("--time-cost", type=float, metavar="UTILITY", help="What a second is worth."),
    click.option("--network", metavar="FILE", help="Guide the search with a trained network."),
    click.option("--simulations", type=int, help="For each decision of mcts."),
    click.option("--simulation-cost", type=float, metavar="UTILITY", help="What one is worth."),
    click.option("--exploration", type=float, metavar="C", help="The constant of mcts."),
    _switch("prove", "Let mcts back up proved values (on by default)."),
    _switch("careful", "Let the playouts of mcts avoid blunders, where the game can tell."),
    _switch("evaluation", "Let mcts evaluate its leaves instead of playing them out."),
)


def position_of(game: Game[Any, Any], words: tuple[str, ...]) -> Any:
    return game.parse(" ".join(words)) if words else starting_state(game, None)


def value_text(decision: Decision[Any]) -> str:
    return f"{decision.value + 0.0:.6g} for MAX ({'exact' if decision.exact else 'estimate'})"


def values_text(game: Game[Any, Any], state: Any, decision: Decision[Any]) -> str:
    pairs = (decision.values or {}).items()
    return ", ".join([f"{game.describe_action(state, move)} ({x + 0.0:.6g})" for move, x in pairs])
