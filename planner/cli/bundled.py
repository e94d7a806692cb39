"""The problems and games that come with the planner, which live in the package `domains`."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from types import ModuleType

import planner

PACKAGE = "domains"
PROBLEMS, GAMES = "planner.problems", "planner.games"

# These are no entry points, since importing importlib.metadata takes longer than an easy search.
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


def problem_in(word: str) -> str | None:
    """The bundled problem that `NAME` or `NAME:arguments` names, if any."""
    return name if (name := word.partition(":")[0]) in NAMES[PROBLEMS] else None


def package() -> ModuleType:
    """The package beside `planner`, even if the user has a module of its name on the path."""
    spec = PathFinder.find_spec(PACKAGE, [os.path.dirname(planner.__path__[0])])
    if spec is None or spec.loader is None:
        raise ImportError(f"the package {PACKAGE} is missing: install andor-planner again")
    if PACKAGE not in sys.modules:
        sys.modules[PACKAGE] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[PACKAGE])
    return sys.modules[PACKAGE]
