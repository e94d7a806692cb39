"""The search options that `planner decide` and `planner play` share, and what they select."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from planner.games.abilities import starting_state
from planner.games.decide import NOT_FOR_MCTS, ONLY_FOR_MCTS, decide
from planner.games.decision import Decision
from planner.games.mcts.player import OPTIONS, MonteCarlo
from planner.games.settings import warn_unused
from planner.model.game import Game
from planner.support.errors import UsageError
from planner.support.wording import printable

Command = TypeVar("Command", bound=Callable[..., None])
Engine = Callable[[Any], Decision[Any]]

BUDGETS = ("depth", "time_limit", "time_cost")
MCTS_BUDGETS = ("simulations", "time_limit", "time_cost", "simulation_cost")


def _switch(name: str, purpose: str) -> Any:
    return click.option(f"--{name}/--no-{name}", default=None, help=purpose)


# Each is named after the argument of `decide` that it sets, and is None when left out.
_OPTIONS = [
    click.option("--depth", type=int, metavar="PLIES", help="Cut the search off here."),
    click.option("--time-limit", type=float, metavar="SECONDS", help="For each decision."),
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
    _switch("careful", "Let the playouts of mcts avoid blunders, where the game can tell."),
    _switch("evaluation", "Let mcts evaluate its leaves instead of playing them out."),
]


def search_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def has_budget(options: Mapping[str, Any]) -> bool:
    budgets = MCTS_BUDGETS if options.get("algorithm") == "mcts" else BUDGETS
    return any(name in options for name in budgets)


def make_engine(game: Game[Any, Any], options: Mapping[str, Any]) -> Engine:
    """A function that decides in any state of the game, with these arguments of `decide`."""
    known = list(inspect.signature(decide).parameters)[2:-1]
    mcts_only = [name for name in OPTIONS if name not in known]
    known += mcts_only
    for name in options:
        if name not in known:
            raise UsageError(f"an engine has no option {name!r}; choose from {', '.join(known)}")
    options = dict(options)
    if "network" in options:
        from planner.learn import load_predictor

        options["network"] = load_predictor(str(options["network"]))
    is_mcts = options.get("algorithm") == "mcts"
    if is_mcts:
        unused = options.keys() - {"algorithm", "trace", *MCTS_BUDGETS, *OPTIONS}
    else:
        unused = options.keys() & {"simulations", *mcts_only}
    warn_unused(NOT_FOR_MCTS if is_mcts else ONLY_FOR_MCTS, dict.fromkeys(sorted(unused), True))
    options = {name: value for name, value in options.items() if name not in unused}
    if is_mcts and "trace" not in options:
        # One player for the whole game, so that its tree is reused.
        player = MonteCarlo(game, **{name: options[name] for name in OPTIONS if name in options})
        budget: dict[str, Any] = {name: options.get(name) for name in ("simulations", "time_limit")}
        return lambda state: player.decide(state, **budget)
    return lambda state: decide(game, state, **options)


def position_of(game: Game[Any, Any], words: tuple[str, ...]) -> Any:
    return game.parse(" ".join(words)) if words else starting_state(game, None)


def show(text: object) -> None:
    """Print a game's own text, with any control characters spelled out."""
    click.echo("\n".join(map(printable, str(text).expandtabs().split("\n"))))


def value_text(decision: Decision[Any]) -> str:
    return f"{decision.value + 0.0:.6g} for MAX ({'exact' if decision.exact else 'estimate'})"
