"""Ready problems and games, written against the public API of `planner`."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from domains.backgammon.game import Backgammon as Backgammon
    from domains.backgammon.state import BackgammonState as BackgammonState
    from domains.chess.game import Chess as Chess
    from domains.chess.state import ChessState as ChessState
    from domains.connect_four.game import ConnectFour as ConnectFour
    from domains.graph import GraphProblem as GraphProblem
    from domains.grid import SlipperyGrid as SlipperyGrid
    from domains.nim import Nim as Nim
    from domains.pig import Pig as Pig
    from domains.sensing_vacuum import SensingVacuum as SensingVacuum
    from domains.sensing_vacuum import SensorlessVacuum as SensorlessVacuum
    from domains.spiel import OpenSpielGame as OpenSpielGame
    from domains.tictactoe import TicTacToe as TicTacToe
    from domains.tireworld import TriangleTireworld as TriangleTireworld
    from domains.tree import TreeGame as TreeGame
    from domains.vacuum import ErraticVacuum as ErraticVacuum
    from domains.vacuum import SlipperyVacuum as SlipperyVacuum
    from domains.vacuum import Vacuum as Vacuum

# Loaded on first use: some games need an extra that may not be installed.
_HOMES: dict[str, str] = {
    "Backgammon": "backgammon.game",
    "BackgammonState": "backgammon.state",
    "Chess": "chess.game",
    "ChessState": "chess.state",
    "ConnectFour": "connect_four.game",
    "ErraticVacuum": "vacuum",
    "GraphProblem": "graph",
    "Nim": "nim",
    "OpenSpielGame": "spiel",
    "Pig": "pig",
    "SensingVacuum": "sensing_vacuum",
    "SensorlessVacuum": "sensing_vacuum",
    "SlipperyGrid": "grid",
    "SlipperyVacuum": "vacuum",
    "TicTacToe": "tictactoe",
    "TreeGame": "tree",
    "TriangleTireworld": "tireworld",
    "Vacuum": "vacuum",
}

if not TYPE_CHECKING:
    # `from domains import *` must work without the extra.
    __all__ = [name for name, home in _HOMES.items() if "chess" not in home or find_spec("chess")]

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'domains' has no attribute {name!r}")
        return getattr(import_module(f"domains.{_HOMES[name]}"), name)
