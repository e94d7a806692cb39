"""The problems and games that come with the planner, which live in the package `domains`."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from types import ModuleType

import planner

PACKAGE = "domains"
PROBLEMS, GAMES = "planner.problems", "planner.games"

# Our own entry points, since importing importlib.metadata takes longer than an easy search.
NAMES = {
    PROBLEMS: {
        "erratic-vacuum": "ErraticVacuum",
        "sensing-vacuum": "SensingVacuum",
        "sensorless-vacuum": "SensorlessVacuum",
        "slippery-grid": "SlipperyGrid",
        "slippery-vacuum": "SlipperyVacuum",
        "triangle-tireworld": "TriangleTireworld",
        "vacuum": "Vacuum",
    },
    GAMES: {
        "backgammon": "Backgammon",
        "chess": "Chess",
        "connect-four": "ConnectFour",
        "nim": "Nim",
        "openspiel": "OpenSpielGame",
        "pig": "Pig",
        "tic-tac-toe": "TicTacToe",
        "tree": "TreeGame",
    },
}


def package() -> ModuleType:
    """The package beside `planner`. It takes the name from any module of the user's own."""
    spec = PathFinder.find_spec(PACKAGE, [os.path.dirname(planner.__path__[0])])
    if spec is None or spec.loader is None:
        raise ImportError(f"the package {PACKAGE} is missing: install andor-planner again")
    if getattr(sys.modules.get(PACKAGE), "__file__", None) != spec.origin:
        for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
            del sys.modules[name]
        module = sys.modules[PACKAGE] = module_from_spec(spec)
        spec.loader.exec_module(module)
    return sys.modules[PACKAGE]
