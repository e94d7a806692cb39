"""A small network that learns moves and values from recorded games, and guides search."""

# ruff: noqa: E402

from importlib.util import find_spec

from planner.errors import UsageError


class MissingExtra(UsageError, ImportError):
    """Either kind of handler catches it: bad usage for the command, a failed import for code."""


if _missing := [name for name in ("torch", "numpy", "chess") if find_spec(name) is None]:
    raise MissingExtra(
        f"learning needs {', '.join(_missing)}: run pip install 'andor-planner[learn]'"
    )

from planner.learn.chess_encoding import ChessEncoding
from planner.learn.encoding import Encoding, Example, replay
from planner.learn.pgn import PgnFile
from planner.learn.predictor import Predictor, load_predictor
from planner.learn.training import Progress, TrainingReport, train

__all__ = [
    "ChessEncoding",
    "Encoding",
    "Example",
    "PgnFile",
    "Predictor",
    "Progress",
    "TrainingReport",
    "load_predictor",
    "replay",
    "train",
]
