"""`planner play`: a game in the terminal, with a person or an engine on each side."""

import sys
from collections.abc import Callable, Mapping
from random import Random
from typing import Any

import click

from planner.cli import engines
from planner.cli.exits import show
from planner.cli.loading import load_game
from planner.cli.options import given
from planner.games import contract
from planner.games.abilities import Abilities
from planner.games.decide import ALGORITHMS, decide
from planner.games.options import warn_unused
from planner.matches.players import engine_options, make_engine
from planner.model.game import Game, Player
from planner.support.errors import UsageError

HINT_SECONDS = 1.0
_PEOPLE = ("human", "person")

# From a state to the action, and a remark on it.
Chooser = Callable[[Any], tuple[Any, str]]


class _Unfinished(Exception):
    """The game stops before its end."""


class _Undo(Exception):
    """A person takes back their last move, and all that followed it."""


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
    takes 1 second a move. At the prompt, `help` lists the moves, `hint` rates them, `undo` takes
    yours back, and `quit` stops.
    """
    game, options = load_game(game_name), given(options)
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
        warn_unused("is used only by the player `engine`", algorithm=chosen)
    if names.isdisjoint({"engine", *ALGORITHMS}):
        unused = {name: name not in ("algorithm", "seed") for name in options}
        warn_unused("is not used, as no engine plays", **unused)
    try:
        sides = {Player.MAX: max_player, Player.MIN: min_player}
        people = [side for side, player in sides.items() if player in _PEOPLE]
        state = _play(game, state, choosers, people, max_moves)
    except _Unfinished as reason:
        click.echo(f"The game is unfinished: {reason}.")
        return
    abilities = Abilities(game)
    utility, draw = abilities.utility(state), abilities.draw
    verdict = "A draw" if utility == draw else "MAX wins" if utility > draw else "MIN wins"
    show(f"\n{game.describe(state)}\n\n{verdict} (utility {utility + 0.0:g} for MAX).")


def _play(
    game: Game[Any, Any],
    state: Any,
    choosers: Mapping[Player, Chooser],
    people: list[Player],
    max_moves: int | None,
) -> Any:
    moves = 0
    earlier: list[tuple[Any, int]] = []  # where a person was to move
    while not game.is_terminal(state):
        player = contract.checked_player(game.to_move(state), state)
        if player is not Player.CHANCE:
            show(f"\n{game.describe(state)}\n")
            if moves == max_moves:
                raise _Unfinished("the limit on moves was reached")
            moves += 1
        try:
            action, remark = choosers[player](state)
        except _Undo:
            click.echo("Taken back." if earlier else "There is no move of yours to take back.")
            state, moves = earlier.pop() if earlier else (state, moves - 1)
            continue
        if player in people:
            earlier.append((state, moves - 1))
        who = "Chance gives" if player is Player.CHANCE else f"{player.name} plays"
        show(f"{who} {game.describe_action(state, action)}{remark}")
        state = game.result(state, action)
    return state


def _dice(game: Game[Any, Any], rng: Random) -> Chooser:
    return lambda state: (rng.choices(*contract.checked_chances(game, state))[0], "")


def _chooser(game: Game[Any, Any], spec: str, shared: Mapping[str, Any], rng: Random) -> Chooser:
    if spec in _PEOPLE:
        return lambda state: (_ask(game, state), "")
    if spec == "random":
        return lambda state: (rng.choice(contract.checked_actions(game, state)), "")
    engine = make_engine(game, engine_options(spec, shared, "human, random"))

    def choose(state: Any) -> tuple[Any, str]:
        decision = engine(state)
        return decision.action, f"; value {engines.value_text(decision)}"

    return choose


def _hint(game: Game[Any, Any], state: Any) -> str:
    try:
        decision = decide(game, state, time_limit=HINT_SECONDS, all_moves=True)
    except UsageError:  # actions that cannot be keys
        decision = decide(game, state, time_limit=HINT_SECONDS)
    values = engines.values_text(game, state, decision)
    move = game.describe_action(state, decision.action)
    advice = f"Try {move}; value {engines.value_text(decision)}"
    return f"{advice}\nAll moves: {values}" if values else advice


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
            show(text)  # as a terminal would have
        try:
            return game.parse_action(state, text)
        except ValueError as error:  # UsageError, or what `int` raises in a user's own parser
            if text.lower() in ("quit", "exit", "q"):
                raise _Unfinished("you quit") from None
            if text.lower() == "undo":
                raise _Undo from None
            if text.lower() == "hint":
                show(_hint(game, state))
            elif text.lower() in ("help", "moves", "?", ""):
                names = (str(game.describe_action(state, action)) for action in actions)
                show(f"Type quit, or one of: {', '.join(names)}")
                click.echo("`hint` rates the moves, and `undo` takes back your last.")
            else:
                show(error)
