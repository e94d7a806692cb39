"""`planner play`: a game in the terminal, with a person or an engine on each side."""

import sys
from collections.abc import Callable, Mapping
from random import Random
from typing import Any

import click

from planner.cli import engines
from planner.cli.loading import load_game, parse_arguments
from planner.games import contract
from planner.games.abilities import Abilities
from planner.games.decide import ALGORITHMS
from planner.games.settings import warn_unused
from planner.model.game import Game, Player
from planner.support.errors import UsageError

DEFAULT_SECONDS = 1.0
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}

# From a state to the action, and a remark on it.
Chooser = Callable[[Any], tuple[Any, str]]


class _Unfinished(Exception):
    """The game stops before its end."""


@click.command()
@click.argument("game_name", metavar="GAME")
@click.argument("position", nargs=-1)
@click.option("--max", "max_player", metavar="PLAYER", default="human", show_default=True)
@click.option("--min", "min_player", metavar="PLAYER", default="engine", show_default=True)
@click.option(
    "--algorithm",
    type=click.Choice(ALGORITHMS),
    default="alphabeta",
    show_default=True,
    help="What `engine` stands for.",
)
@engines.search_options
@click.option("--max-moves", type=click.IntRange(min=0), help="Stop after this many plies.")
def command(
    game_name: str,
    position: tuple[str, ...],
    max_player: str,
    min_player: str,
    max_moves: int | None,
    **options: Any,
) -> None:
    """Play a game against an engine, or watch two engines play.

    A PLAYER is human, random, engine, or an algorithm with options of its own, as in
    alphabeta:depth=4. MAX moves first in the bundled games. An engine that is given no budget
    takes 1 second a move. At the prompt, `help` lists the moves and `quit` stops.
    """
    game, options = load_game(game_name), engines.given(options)
    state = engines.position_of(game, position)
    rng = Random(options.get("seed"))
    choosers = {
        Player.MAX: _chooser(game, max_player, options, rng),
        Player.MIN: _chooser(game, min_player, options, rng),
        Player.CHANCE: _dice(game, rng),
    }
    names = {player.partition(":")[0] for player in (max_player, min_player)}
    if "engine" not in names:
        chosen = options["algorithm"] != "alphabeta" and options["algorithm"] not in names
        warn_unused("is used only by the player `engine`", {"algorithm": chosen})
    if names.isdisjoint({"engine", *ALGORITHMS}):
        unused = {name: name not in ("algorithm", "seed") for name in options}
        warn_unused("is not used, as no engine plays", unused)
    try:
        state = _play(game, state, choosers, max_moves)
    except _Unfinished as reason:
        click.echo(f"The game is unfinished: {reason}.")
        return
    known = Abilities(game)
    utility = contract.checked_utility(
        game.utility(state), "utility", state, known.floor, known.ceiling
    )
    draw = known.draw
    verdict = "A draw" if utility == draw else "MAX wins" if utility > draw else "MIN wins"
    engines.show(f"\n{game.describe(state)}\n\n{verdict} (utility {utility + 0.0:g} for MAX).")


def _play(
    game: Game[Any, Any], state: Any, choosers: Mapping[Player, Chooser], max_moves: int | None
) -> Any:
    moves = 0
    while not game.is_terminal(state):
        player = contract.checked_player(game.to_move(state), state)
        if player is not Player.CHANCE:
            engines.show(f"\n{game.describe(state)}\n")
            if moves == max_moves:
                raise _Unfinished("the limit on moves was reached")
            moves += 1
        action, remark = choosers[player](state)
        who = "Chance gives" if player is Player.CHANCE else f"{player.name} plays"
        engines.show(f"{who} {game.describe_action(state, action)}{remark}")
        state = game.result(state, action)
    return state


def _dice(game: Game[Any, Any], rng: Random) -> Chooser:
    return lambda state: (rng.choices(*contract.checked_chances(game, state))[0], "")


def _chooser(game: Game[Any, Any], spec: str, shared: Mapping[str, Any], rng: Random) -> Chooser:
    if spec in ("human", "person"):
        return lambda state: (_ask(game, state), "")
    if spec == "random":
        return lambda state: (rng.choice(contract.checked_actions(game, state)), "")
    name, _, arguments = spec.partition(":")
    unnamed, own = parse_arguments(arguments)
    if name not in ("engine", *ALGORITHMS) or unnamed:
        raise UsageError(
            f"{spec!r} is not a player: choose from human, random, engine, {', '.join(ALGORITHMS)},"
            " and give an engine's options as in alphabeta:depth=4,table=false"
        )
    own = {
        key: _SWITCHES.get(value.lower(), value) if isinstance(value, str) else value
        for key, value in own.items()
    }
    warn_unused("is not used by planner play", {"trace": own.pop("trace", False)})
    options = {**shared, **({} if name == "engine" else {"algorithm": name}), **own}
    if not engines.has_budget(options):
        options["time_limit"] = DEFAULT_SECONDS
    engine = engines.make_engine(game, options)

    def choose(state: Any) -> tuple[Any, str]:
        decision = engine(state)
        return decision.action, f"; value {engines.value_text(decision)}"

    return choose


def _ask(game: Game[Any, Any], state: Any) -> Any:
    """The move that a person types. Whatever is not a legal move is explained and asked again."""
    actions = contract.checked_actions(game, state)
    if hasattr(sys.stdin, "reconfigure") and sys.stdin.errors != "replace":
        sys.stdin.reconfigure(errors="replace")
    while True:
        try:
            text = input(f"Your move ({Player(game.to_move(state)).name}): ").strip()
        except EOFError:
            click.echo()
            raise _Unfinished("the input ended") from None
        if not sys.stdin.isatty():
            engines.show(text)  # as a terminal would have
        try:
            return game.parse_action(state, text)
        except ValueError as error:  # UsageError, or what `int` raises in a user's own parser
            if text.lower() in ("quit", "exit", "q"):
                raise _Unfinished("you quit") from None
            if text.lower() in ("help", "moves", "?", ""):
                names = (str(game.describe_action(state, action)) for action in actions)
                engines.show(f"Type quit, or one of: {', '.join(names)}")
            else:
                engines.show(error)
