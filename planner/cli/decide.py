"""`planner decide`: analyse one position."""

import math
from typing import Any

import attrs
import click

from planner.cli import engines
from planner.cli.exits import show
from planner.cli.loading import load_game
from planner.cli.options import given, json_option, print_json
from planner.games.decide import ALGORITHMS
from planner.games.decision import Decision
from planner.games.features import WeightedFeatures
from planner.matches.players import has_budget, make_engine
from planner.model.game import Game, Player
from planner.support.errors import UsageError
from planner.support.files import check_apart, protected
from planner.support.inputs import source_files, watching
from planner.support.wording import counted
from planner.views.trace.trace import check_trace_destination

DEFAULT_SECONDS = 5.0


@click.command()
@click.argument("game_name", metavar="GAME")
@click.argument("position", nargs=-1)
@click.option("--algorithm", type=click.Choice(ALGORITHMS), default="alphabeta", show_default=True)
@engines.search_options
@click.option("--all-moves", is_flag=True, default=None, help="Give the value of every move.")
@click.option("--features", is_flag=True, help="Show each feature's share of the evaluation.")
@click.option(
    "-o",
    "--output",
    "--trace",
    "pictures",
    metavar="FILE",
    multiple=True,
    help="Save the search as a page (.html), a table (.txt), or a .dot, .svg, .png or .pdf tree.",
)
@json_option
def command(
    game_name: str,
    position: tuple[str, ...],
    features: bool,
    pictures: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Find the best move in a position of a game.

    GAME is a name or FILE.py:Class, and POSITION is in that game's notation. Given no budget,
    alpha-beta stops after 5 seconds. Minimax, and alpha-beta without its table or ordering, go on
    to the end of the game, as in the textbook.
    """
    if pictures:
        protected.update(source_files([game_name]), filter(None, [options["network"]]))
        click.get_current_context().with_resource(watching(game_name))
        check_apart(dict.fromkeys(pictures))
    game, options = load_game(game_name), given(options)
    state = engines.position_of(game, position)
    evaluator = _evaluator(game) if features else None
    for path in pictures:
        check_trace_destination(path)
        options["trace"] = True
    tuned = all(options.get(name, not game.searched_as_by_hand) for name in ("table", "ordering"))
    if options["algorithm"] == "alphabeta" and tuned and not has_budget(options):
        options["time_limit"] = DEFAULT_SECONDS
    decision = make_engine(game, options)(state)
    if as_json:
        data = _as_data(game, state, decision)
        if evaluator:
            data["features"] = {name: _number(x) for name, x in evaluator.shares(state).items()}
        print_json(data)
    else:
        show(_as_text(game, state, decision))
        if evaluator:
            show(f"\n{evaluator.explain(state)}")
    if pictures and decision.trace is None:
        raise UsageError("no search finished, so there is no tree to draw: allow more time")
    for path in pictures:
        decision.trace.save(path)


def _evaluator(game: Game[Any, Any]) -> WeightedFeatures[Any]:
    evaluate: object = game.evaluate
    if not isinstance(evaluate, WeightedFeatures):
        raise UsageError(f"--features needs {type(game).__name__}.evaluate to be WeightedFeatures")
    return evaluate


def _line(game: Game[Any, Any], state: Any, decision: Decision[Any]) -> list[str]:
    names = []
    for action in decision.line:
        names.append(str(game.describe_action(state, action)))
        state = game.result(state, action)
    return names


def _move(game: Game[Any, Any], state: Any, decision: Decision[Any]) -> str | None:
    if game.to_move(state) == Player.CHANCE:
        return None
    return str(game.describe_action(state, decision.action))


def _number(value: float) -> float | str:
    """The number, or its name if it is not finite, since JSON has no infinity."""
    return value if math.isfinite(value) else str(value)


def _as_data(game: Game[Any, Any], state: Any, decision: Decision[Any]) -> dict[str, Any]:
    values = [
        {"action": str(game.describe_action(state, action)), "value": _number(value)}
        for action, value in (decision.values or {}).items()
    ]
    return {
        "player": Player(game.to_move(state)).name,
        "action": _move(game, state, decision),
        "value": _number(decision.value),
        **({} if decision.values is None else {"values": values}),
        "plies_to_end": decision.plies_to_end,
        "exact": decision.exact,
        "line": _line(game, state, decision),
        "stop_reason": decision.stop_reason,
        "stats": attrs.asdict(decision.stats),
    }


def _as_text(game: Game[Any, Any], state: Any, decision: Decision[Any]) -> str:
    stats, move, plies = decision.stats, _move(game, state, decision), decision.plies_to_end
    mover = Player(game.to_move(state)).name
    work = counted(
        *((stats.simulations, "simulation") if stats.simulations else (stats.nodes, "node"))
    )
    rows = {
        "move": "none, as chance moves next" if move is None else f"{move} (by {mover})",
        "value": engines.value_text(decision),
        "line": ", ".join(_line(game, state, decision)),
        "ends": plies and f"in {plies} {'ply' if plies == 1 else 'plies'}",
        "moves": engines.values_text(game, state, decision),
        "search": f"{work}, depth {stats.depth}, {stats.seconds:.2f} s",
        "stopped": decision.stop_reason,
    }
    table = [f"{label + ':':<8} {text}" for label, text in rows.items() if text]
    return "\n".join([str(game.describe(state)), "", *table])
