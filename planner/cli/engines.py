"""The search options that `planner decide` and `planner play` share, and what they select."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from planner.errors import UsageError
from planner.games.contract import starting_state
from planner.games.decide import decide
from planner.games.decision import Decision
from planner.model.game import Game
from planner.plans.wording import printable

Command = TypeVar("Command", bound=Callable[..., None])
Engine = Callable[[Any], Decision[Any]]

BUDGETS = ("depth", "time_limit", "simulations", "time_cost")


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
]


def search_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def has_budget(options: Mapping[str, Any]) -> bool:
    return any(name in options for name in BUDGETS)


def make_engine(game: Game[Any, Any], options: Mapping[str, Any]) -> Engine:
    """A function that decides in any state of the game, with these arguments of `decide`."""
    known = list(inspect.signature(decide).parameters)[2:]
    for name in options:
        if name not in known:
            raise UsageError(f"an engine has no option {name!r}; choose from {', '.join(known)}")
    return lambda state: decide(game, state, **options)


def position_of(game: Game[Any, Any], words: tuple[str, ...]) -> Any:
    return game.parse(" ".join(words)) if words else starting_state(game, None)


def show(text: object) -> None:
    """Print a game's own text, with any control characters spelled out."""
    click.echo("\n".join(map(printable, str(text).expandtabs().split("\n"))))


def value_text(decision: Decision[Any]) -> str:
    return f"{decision.value + 0.0:.6g} for MAX ({'exact' if decision.exact else 'estimate'})"
