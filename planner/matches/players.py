"""From options, or from text such as "alphabeta:depth=4", to a player."""

from collections.abc import Callable, Mapping
from typing import Any

from planner.games.decide import ALGORITHMS, NOT_FOR_MCTS, ONLY_FOR_MCTS, decide
from planner.games.decision import Decision
from planner.games.mcts.player import OPTIONS, MonteCarlo
from planner.games.minimax.player import AlphaBeta
from planner.games.options import DEFAULTS, refuse_unknown, warn_unused
from planner.model.game import Game
from planner.support.arguments import parse_arguments
from planner.support.errors import UsageError

Engine = Callable[[Any], Decision[Any]]

DEFAULT_SECONDS = 1.0
BUDGETS = ("depth", "time_limit", "node_limit", "time_cost")
MCTS_BUDGETS = ("simulations", "time_limit", "node_limit", "time_cost", "simulation_cost")
_FOR_ONE_MOVE = ("simulations", "depth", "time_limit", "node_limit", "trace", "all_moves")
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}


def has_budget(options: Mapping[str, Any]) -> bool:
    """Whether one of the options ends the algorithm's search."""
    budgets = MCTS_BUDGETS if options.get("algorithm") == "mcts" else BUDGETS
    return any(name in options for name in budgets)


def engine_options(text: str, shared: Mapping[str, Any], others: str) -> dict[str, Any]:
    """The options that the text gives, over the shared ones. `others` are named in an error."""
    name, _, arguments = text.partition(":")
    unnamed, own = parse_arguments(arguments)
    if name not in ("engine", *ALGORITHMS) or unnamed:
        raise UsageError(
            f"{text!r} is not a player: choose from {others}, engine, {', '.join(ALGORITHMS)},"
            " and give an engine's options as in alphabeta:depth=4,table=false"
        )
    own = {
        key: _SWITCHES.get(value.lower(), value) if isinstance(value, str) else value
        for key, value in own.items()
    }
    unused = {name: own.pop(name, False) for name in ("trace", "all_moves")}
    warn_unused("is not used by planner play, or in a match", **unused)
    options = {**shared, **({} if name == "engine" else {"algorithm": name}), **own}
    return options if has_budget(options) else options | {"time_limit": DEFAULT_SECONDS}


def make_engine(game: Game[Any, Any], options: Mapping[str, Any]) -> Engine:
    """A player that keeps its table or tree for a whole game. The options are as for `decide`."""
    mcts_only = [name for name in OPTIONS if name not in DEFAULTS]
    refuse_unknown("an engine", options, ["algorithm", *_FOR_ONE_MOVE, *DEFAULTS, *mcts_only])
    options = dict(options)
    if "network" in options:
        from planner.learn import load_predictor

        options["network"] = load_predictor(str(options["network"]))
    algorithm = options.pop("algorithm", "alphabeta")
    if algorithm == "mcts":
        unused = options.keys() - {"trace", "all_moves", *MCTS_BUDGETS, *OPTIONS}
    else:
        unused = options.keys() & {"simulations", *mcts_only}
    reason = NOT_FOR_MCTS if algorithm == "mcts" else ONLY_FOR_MCTS
    warn_unused(reason, **dict.fromkeys(sorted(unused), True))
    options = {name: value for name, value in options.items() if name not in unused}
    if algorithm not in ("alphabeta", "mcts"):
        return lambda state: decide(game, state, algorithm, **options)
    budget = {name: options.pop(name) for name in _FOR_ONE_MOVE if name in options}
    player = (MonteCarlo if algorithm == "mcts" else AlphaBeta)(game, **options)
    return lambda state: player.decide(state, **budget)
