"""A trained network at work: predictions for search, and its checkpoint file."""

import io
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from planner.learn.chess_encoding import ChessEncoding
from planner.learn.encoding import Encoding, number_actions, pack_planes
from planner.learn.network import ResidualNetwork
from planner.support.errors import UsageError
from planner.support.files import FilePath, write_atomically
from planner.support.wording import brief

FORMAT = "andor-network"
VERSION = 1
CACHED_POSITIONS = 4096


class Predictor:
    """Scores moves and positions. Pass it to `decide` or `MonteCarlo` as `network`."""

    def __init__(self, network: ResidualNetwork, encoding: Encoding[Any, Any]) -> None:
        self.encoding = encoding
        self._network = network.eval()
        # Search asks for a position's value first, and for its priors on a later visit.
        self._cached_run = lru_cache(CACHED_POSITIONS)(self._run)

    def predict(self, state: Any, actions: Sequence[Any]) -> tuple[Sequence[float], float]:
        """Each action's probability, and the value for the player to move, from -1 to 1."""
        planes = pack_planes(self.encoding, state)
        return self._cached_run(planes, tuple(number_actions(self.encoding, state, actions)))

    @torch.inference_mode()
    def _run(self, planes: bytes, numbers: tuple[int, ...]) -> tuple[tuple[float, ...], float]:
        boards = self._network.unpack(np.frombuffer(planes, np.uint8)[None])
        scores, values = self._network(boards, torch.tensor([numbers], dtype=torch.long))
        return tuple(scores[0].softmax(0).tolist()), values.item()

    def save(self, path: FilePath) -> None:
        """Write a checkpoint. A file that is already there is replaced only by a complete one."""
        checkpoint = {
            "format": FORMAT,
            "version": VERSION,
            "encoding": self.encoding.name,
            "sizes": self._network.sizes,
            "weights": self._network.state_dict(),
        }
        content = io.BytesIO()
        torch.save(checkpoint, content)
        write_atomically(path, content.getvalue())


def load_predictor(path: FilePath, encoding: Encoding[Any, Any] | None = None) -> Predictor:
    """Read a checkpoint, without running any code from it. The encoding defaults to chess."""
    encoding = encoding or ChessEncoding()
    checkpoint = _read(path)
    if checkpoint.get("encoding") != encoding.name:
        raise UsageError(
            f"{path} was trained with the encoding {brief(checkpoint.get('encoding'))}, "
            f"not {encoding.name!r}: pass that encoding to load_predictor"
        )
    try:
        sizes, weights = checkpoint["sizes"], checkpoint["weights"]
        if sizes["blocks"] > len(weights):
            raise ValueError("more blocks than weights")
        with torch.device("meta"):  # allocates nothing, whatever sizes the file claims
            network = ResidualNetwork(encoding, sizes["channels"], sizes["blocks"])
        if network.sizes != sizes:
            raise UsageError(f"{path} has the sizes {sizes}, which do not fit {encoding.name!r}")
        network.load_state_dict(weights, assign=True)
        if not all(tensor.float().isfinite().all() for tensor in weights.values()):
            raise ValueError("weights that are not finite")
    except UsageError:
        raise
    except Exception as error:  # PyTorch raises nearly anything on absurd sizes
        raise UsageError(f"{path} is damaged: its weights do not make a network") from error
    return Predictor(network.float(), encoding)


def _read(path: FilePath) -> dict[str, Any]:
    foreign = f"{path} is damaged, or is not a network that `planner train` wrote"
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    try:
        with file, warnings.catch_warnings(action="ignore"):
            checkpoint = torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:  # the unpickler raises nearly anything on a foreign file
        raise UsageError(foreign) from error
    if not isinstance(checkpoint, dict) or checkpoint.get("format") != FORMAT:
        raise UsageError(foreign)
    if type(version := checkpoint.get("version")) is not int or version < 1:
        raise UsageError(foreign)
    if version > VERSION:
        raise UsageError(
            f"{path} has format version {brief(version)}, and this release reads up to {VERSION}:"
            " upgrade andor-planner"
        )
    return checkpoint
