"""Ready problems and games, written against the public API of `planner`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from domains.chess.game import Chess as Chess
    from domains.chess.state import ChessState as ChessState
    from domains.connect_four.game import ConnectFour as ConnectFour
    from domains.graph import GraphProblem as GraphProblem
    from domains.grid import SlipperyGrid as SlipperyGrid
    from domains.tictactoe import TicTacToe as TicTacToe
    from domains.tireworld import TriangleTireworld as TriangleTireworld
    from domains.vacuum import ErraticVacuum as ErraticVacuum
    from domains.vacuum import SlipperyVacuum as SlipperyVacuum
    from domains.vacuum import Vacuum as Vacuum

# Loaded on first use: some games need an extra that may not be installed.
_HOMES: dict[str, str] = {
    "Chess": "chess.game",
    "ChessState": "chess.state",
    "ConnectFour": "connect_four.game",
    "ErraticVacuum": "vacuum",
    "GraphProblem": "graph",
    "SlipperyGrid": "grid",
    "SlipperyVacuum": "vacuum",
    "TriangleTireworld": "tireworld",
    "TicTacToe": "tictactoe",
    "Vacuum": "vacuum",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'domains' has no attribute {name!r}")
        return getattr(import_module(f"domains.{_HOMES[name]}"), name)
