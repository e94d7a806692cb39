"""A small network that learns moves and values from recorded games, and guides search."""

# ruff: noqa: E402

from planner.support.extras import require_extra

require_extra("learning", "learn", "torch", "numpy", "chess")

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
